/* The instructions that compute. In every product of theirs, zero times anything is zero. */
#include "lift/sm1/sm1.h"

#define SCALAR 8U /* the mask with which a scalar instruction reads: without a replicating swizzle that gives w */
#define LARGEST_SHININESS 128.0F

static ir_ref source(struct lifter *l, const struct d3d9_instruction *insn, unsigned number, unsigned mask)
{
    return sm1_source(l, &insn->sources[number], mask);
}

/* Those of four scalars that `mask` names. */
static ir_ref pick(struct lifter *l, ir_ref x, ir_ref y, ir_ref z, ir_ref w, unsigned mask)
{
    return lift_gather(l, &(struct lift_vector){{x, y, z, w}}, lift_mask_picks(mask));
}

ir_ref sm1_move(struct lifter *l, const struct d3d9_instruction *insn, unsigned mask, unsigned argument)
{
    (void)argument;
    return source(l, insn, 0, mask);
}

/* A factor, with zeros wherever the other is a constant zero. The product then needs no guard for those. fxc makes
 * `float4(v.xyz, 1)` so. */
static ir_ref with_zeros_of(struct lifter *l, ir_ref factor, ir_ref other)
{
    ir_ref components[4] = {0};
    for (unsigned i = 0; i < ir_width(factor); i++)
        components[i] = ir_constant_word(l->program, other, i) ? sm1_component(factor, i) : lift_word(l, 0);
    return ir_join(&l->b, components, ir_width(factor));
}

static inline ir_ref beside(struct lifter *l, ir_ref factor, ir_ref other)
{
    return ir_is_constant(l->program, other) && !ir_is_constant(l->program, factor) ? with_zeros_of(l, factor, other)
                                                                                    : factor;
}

ir_ref sm1_componentwise(struct lifter *l, const struct d3d9_instruction *insn, unsigned mask, unsigned argument)
{
    ir_ref x = source(l, insn, 0, mask);
    ir_ref y = insn->source_count > 1 ? source(l, insn, 1, mask) : IR_NONE;
    ir_ref z = insn->source_count > 2 ? source(l, insn, 2, mask) : IR_NONE;
    if (argument == IR_LEGACY_MUL || argument == IR_LEGACY_MAD) {
        x = beside(l, x, y);
        y = beside(l, y, x);
    }
    return ir_ternary(&l->b, argument, x, y, z);
}

/* ---- Products. `argument` is the number of components in each ---- */

ir_ref sm1_dot(struct lifter *l, const struct d3d9_instruction *insn, unsigned mask, unsigned argument)
{
    (void)mask;
    ir_ref x = source(l, insn, 0, lift_full_mask(argument)), y = source(l, insn, 1, lift_full_mask(argument));
    x = beside(l, x, y);
    return ir_binary(&l->b, IR_LEGACY_DOT, x, beside(l, y, x));
}

ir_ref sm1_dot_add(struct lifter *l, const struct d3d9_instruction *insn, unsigned mask, unsigned argument)
{
    (void)argument;
    ir_ref product = sm1_dot(l, insn, mask, 2);
    return ir_binary(&l->b, IR_FADD, product, source(l, insn, 2, SCALAR));
}

ir_ref sm1_matrix(struct lifter *l, const struct d3d9_instruction *insn, unsigned mask, unsigned argument)
{
    ir_ref vector = source(l, insn, 0, lift_full_mask(argument)), products[4] = {0};
    struct d3d9_operand row = insn->sources[1];
    for (unsigned i = 0; i < 4; i++, row.number++) {
        if (mask >> i & 1)
            products[i] = ir_binary(&l->b, IR_LEGACY_DOT, vector, sm1_source(l, &row, lift_full_mask(argument)));
    }
    return pick(l, products[0], products[1], products[2], products[3], mask);
}

ir_ref sm1_blend(struct lifter *l, const struct d3d9_instruction *insn, unsigned mask, unsigned argument)
{
    (void)argument;
    ir_ref share = source(l, insn, 0, mask), to = source(l, insn, 1, mask), from = source(l, insn, 2, mask);
    return ir_ternary(&l->b, IR_LEGACY_MAD, share, ir_binary(&l->b, IR_FSUB, to, from), from);
}

ir_ref sm1_cross(struct lifter *l, const struct d3d9_instruction *insn, unsigned mask, unsigned argument)
{
    (void)argument;
    const ir_ref yzx = ir_swizzle(0x09, lift_mask_picks(mask)), zxy = ir_swizzle(0x12, lift_mask_picks(mask));
    ir_ref a = source(l, insn, 0, 7), b = source(l, insn, 1, 7);
    ir_ref plus = ir_binary(&l->b, IR_LEGACY_MUL, ir_swizzle(a, yzx), ir_swizzle(b, zxy));
    return ir_binary(&l->b, IR_FSUB, plus, ir_binary(&l->b, IR_LEGACY_MUL, ir_swizzle(a, zxy), ir_swizzle(b, yzx)));
}

ir_ref sm1_normalize(struct lifter *l, const struct d3d9_instruction *insn, unsigned mask, unsigned argument)
{
    (void)argument;
    ir_ref direction = source(l, insn, 0, 7);
    ir_ref scale = ir_unary(&l->b, IR_RSQ, ir_binary(&l->b, IR_LEGACY_DOT, direction, direction));
    return ir_binary(&l->b, IR_LEGACY_MUL, source(l, insn, 0, mask), ir_splat(scale, mask_width(mask)));
}

ir_ref sm1_distance(struct lifter *l, const struct d3d9_instruction *insn, unsigned mask, unsigned argument)
{
    (void)argument;
    ir_ref a = source(l, insn, 0, 2), b = source(l, insn, 1, 2);
    ir_ref y = ir_binary(&l->b, IR_LEGACY_MUL, a, b), z = source(l, insn, 0, 4), w = source(l, insn, 1, 8);
    return pick(l, sm1_float(l, 1, 1), y, z, w, mask);
}

/* ---- Functions of a scalar ---- */

/* A sum of squares, or what is saturated, is its own. */
static ir_ref magnitude(struct lifter *l, ir_ref x)
{
    const struct ir_insn *insn = ir_insn_of(l->program, x);
    bool has_no_sign =
        (insn->op == IR_LEGACY_DOT && insn->x == insn->y) || insn->op == IR_SATURATE || insn->op == IR_FABS;
    return has_no_sign ? x : ir_unary(&l->b, IR_FABS, x);
}

ir_ref sm1_scalar(struct lifter *l, const struct d3d9_instruction *insn, unsigned mask, unsigned argument)
{
    (void)mask;
    ir_ref x = source(l, insn, 0, SCALAR);
    if (argument == IR_FDIV)
        return ir_binary(&l->b, IR_FDIV, sm1_float(l, 1, 1), x);
    return ir_unary(&l->b, argument, argument == IR_EXP2 ? x : magnitude(l, x));
}

/* The product is 0 for an exponent of 0, and so the power 1, whatever the base. */
static ir_ref power(struct lifter *l, ir_ref base, ir_ref exponent)
{
    ir_ref logarithm = ir_unary(&l->b, IR_LOG2, magnitude(l, base));
    return ir_unary(&l->b, IR_EXP2, ir_binary(&l->b, IR_LEGACY_MUL, logarithm, exponent));
}

ir_ref sm1_power(struct lifter *l, const struct d3d9_instruction *insn, unsigned mask, unsigned argument)
{
    (void)mask, (void)argument;
    ir_ref base = source(l, insn, 0, SCALAR);
    return power(l, base, source(l, insn, 1, SCALAR));
}

ir_ref sm1_expp(struct lifter *l, const struct d3d9_instruction *insn, unsigned mask, unsigned argument)
{
    ir_ref exact = sm1_scalar(l, insn, mask, argument);
    if (!sm1_is(l, D3D9_VS1))
        return exact;
    ir_ref x = source(l, insn, 0, SCALAR);
    ir_ref whole = ir_unary(&l->b, IR_EXP2, ir_unary(&l->b, IR_FLOOR, x)), rest = ir_unary(&l->b, IR_FRACT, x);
    return pick(l, whole, rest, exact, sm1_float(l, 1, 1), mask);
}

ir_ref sm1_sincos(struct lifter *l, const struct d3d9_instruction *insn, unsigned mask, unsigned argument)
{
    (void)argument;
    ir_ref angle = source(l, insn, 0, SCALAR);
    ir_ref cosine = ir_unary(&l->b, IR_COS, angle);
    return pick(l, cosine, ir_unary(&l->b, IR_SIN, angle), IR_NONE, IR_NONE, mask);
}

ir_ref sm1_lit(struct lifter *l, const struct d3d9_instruction *insn, unsigned mask, unsigned argument)
{
    (void)argument;
    ir_ref zero = lift_word(l, 0), one = sm1_float(l, 1, 1);
    ir_ref x = source(l, insn, 0, 1), y = source(l, insn, 0, 2), w = source(l, insn, 0, 8);
    ir_ref shininess = sm1_with(l, IR_FMIN, sm1_with(l, IR_FMAX, w, -LARGEST_SHININESS), LARGEST_SHININESS);
    ir_ref is_lit = ir_binary(&l->b, IR_FLT, zero, x);
    ir_ref shines = ir_binary(&l->b, IR_LAND, is_lit, ir_binary(&l->b, IR_FLT, zero, y));
    ir_ref specular = ir_select(&l->b, shines, power(l, y, shininess), zero);
    return pick(l, one, ir_select(&l->b, is_lit, x, zero), specular, one, mask);
}

/* ---- Comparisons ---- */

ir_ref sm1_compare(struct lifter *l, const struct d3d9_instruction *insn, unsigned mask, unsigned comparison)
{
    static const uint8_t ops[] = {[D3D9_GT] = IR_FLT, [D3D9_EQ] = IR_FEQ, [D3D9_GE] = IR_FGE,
                                  [D3D9_LT] = IR_FLT, [D3D9_NE] = IR_FNE, [D3D9_LE] = IR_FGE};
    ir_ref a = source(l, insn, 0, mask), b = source(l, insn, 1, mask);
    bool swaps = comparison == D3D9_GT || comparison == D3D9_LE;
    return ir_binary(&l->b, ops[comparison], swaps ? b : a, swaps ? a : b);
}

/* `value` where the condition holds. */
static ir_ref float_or(struct lifter *l, ir_ref condition, float value, ir_ref otherwise)
{
    return ir_select(&l->b, condition, sm1_float(l, value, ir_width(otherwise)), otherwise);
}

ir_ref sm1_quotient(struct lifter *l, ir_ref dividend, ir_ref divisor)
{
    ir_ref quotient = ir_binary(&l->b, IR_FDIV, dividend, ir_splat(divisor, ir_width(dividend)));
    return float_or(l, sm1_with(l, IR_FEQ, divisor, 0), 1, quotient);
}

ir_ref sm1_set(struct lifter *l, const struct d3d9_instruction *insn, unsigned mask, unsigned argument)
{
    ir_ref holds = sm1_compare(l, insn, mask, argument);
    return float_or(l, holds, 1, ir_constant(&l->b, 0, mask_width(mask)));
}

ir_ref sm1_set_predicate(struct lifter *l, const struct d3d9_instruction *insn, unsigned mask, unsigned argument)
{
    (void)argument;
    return sm1_compare(l, insn, mask, insn->control);
}

ir_ref sm1_sign(struct lifter *l, const struct d3d9_instruction *insn, unsigned mask, unsigned argument)
{
    (void)argument;
    ir_ref x = source(l, insn, 0, mask), zero = ir_constant(&l->b, 0, mask_width(mask));
    ir_ref unless_negative = float_or(l, ir_binary(&l->b, IR_FLT, zero, x), 1, zero);
    return float_or(l, ir_binary(&l->b, IR_FLT, x, zero), -1, unless_negative);
}

/* `cmp` and `cnd`. */
ir_ref sm1_choose(struct lifter *l, const struct d3d9_instruction *insn, unsigned mask, unsigned argument)
{
    (void)argument;
    ir_ref tested = source(l, insn, 0, mask), first = source(l, insn, 1, mask), second = source(l, insn, 2, mask);
    if (insn->opcode == D3D9_OP_CMP)
        return ir_select(&l->b, sm1_with(l, IR_FGE, tested, 0), first, second);
    if (insn->is_coissued && sm1_is(l, D3D9_PS11) && mask & 7) /* as Windows has it */
        return first;
    return ir_select(&l->b, ir_binary(&l->b, IR_FLT, sm1_float(l, 0.5F, mask_width(mask)), tested), first, second);
}
