/* Interval arithmetic, backwards from the value that is asked about. Rounding keeps the order of floats, so a bound
 * that is computed with the shader's own operation holds for its results. */
#include "pass/floats/range.h"

#include "ir/builder.h"
#include "ir/construct.h"
#include "ir/eval.h"

#define DEPTH 12              /* of the recursion. What lies further back may be anything */
#define MOST_PHI_SOURCES 8    /* that are looked at */
#define TINY 0x1p-120F        /* a result nearer to zero than this may be flushed */
#define SLACK 0x1p-10F        /* more than the relative error of any function */
#define LARGEST_PIXEL 0x1p16F /* past the edge of any render target */
#define LARGEST_ANGLE 0x1p20F /* that is still brought within a turn */
#define MODERATE_EXPONENT 100.0F

static const struct float_range anything = {-INFINITY, INFINITY, true, true};

/* Neither is NaN. */
static float lesser(float a, float b)
{
    return a < b ? a : b;
}

static float greater(float a, float b)
{
    return a > b ? a : b;
}

static struct float_range between(float least, float greatest, bool may_be_nan)
{
    least = isnan(least) ? -INFINITY : least > 0 && least < TINY ? 0 : least;
    greatest = isnan(greatest) ? INFINITY : greatest < 0 && greatest > -TINY ? 0 : greatest;
    return (struct float_range){least, greatest, may_be_nan, true};
}

/* For a function, which is not correctly rounded. */
static struct float_range roughly(float least, float greatest, bool may_be_nan)
{
    return between(least * (least < 0 ? 1 + SLACK : 1 - SLACK), greatest * (greatest < 0 ? 1 - SLACK : 1 + SLACK),
                   may_be_nan);
}

static struct float_range either(struct float_range a, struct float_range b)
{
    return between(lesser(a.least, b.least), greater(a.greatest, b.greatest), a.may_be_nan || b.may_be_nan);
}

/* ---- Arithmetic ---- */

static struct float_range negative(struct float_range x)
{
    return between(-x.greatest, -x.least, x.may_be_nan);
}

static struct float_range magnitude(struct float_range x)
{
    return between(greater(greater(x.least, -x.greatest), 0), greater(x.greatest, -x.least), x.may_be_nan);
}

static struct float_range sum(struct float_range a, struct float_range b)
{
    bool opposed = (a.greatest == INFINITY && b.least == -INFINITY) || (a.least == -INFINITY && b.greatest == INFINITY);
    return between(a.least + b.least, a.greatest + b.greatest, a.may_be_nan || b.may_be_nan || opposed);
}

static float corner(float a, float b)
{
    return a == 0 || b == 0 ? 0 : a * b;
}

static struct float_range product(struct float_range a, struct float_range b)
{
    float w = corner(a.least, b.least), x = corner(a.least, b.greatest);
    float y = corner(a.greatest, b.least), z = corner(a.greatest, b.greatest);
    bool undefined = (range_has_zero(a) && range_has_infinity(b)) || (range_has_infinity(a) && range_has_zero(b));
    return between(lesser(lesser(w, x), lesser(y, z)), greater(greater(w, x), greater(y, z)),
                   a.may_be_nan || b.may_be_nan || undefined);
}

static struct float_range square(struct float_range x)
{
    x = magnitude(x);
    return between(x.least * x.least, x.greatest * x.greatest, x.may_be_nan);
}

static struct float_range quotient(struct float_range a, struct float_range b)
{
    return range_has_zero(b) ? anything : product(a, roughly(1 / b.greatest, 1 / b.least, b.may_be_nan));
}

/* Where one operand is NaN, the result is the other. */
static struct float_range maximum(struct float_range a, struct float_range b)
{
    float least = greater(a.least, b.least);
    least = a.may_be_nan ? lesser(least, b.least) : least;
    least = b.may_be_nan ? lesser(least, a.least) : least;
    return between(least, greater(a.greatest, b.greatest), a.may_be_nan && b.may_be_nan);
}

static struct float_range of_function(enum ir_op op, struct float_range x)
{
    bool outside_domain = x.may_be_nan || x.least < 0;
    switch (op) {
    case IR_FNEG:
        return negative(x);
    case IR_FABS:
        return magnitude(x);
    case IR_SQRT:
        return roughly(sqrtf(greater(x.least, 0)), sqrtf(greater(x.greatest, 0)), outside_domain);
    case IR_RSQ: /* of -0 it is -infinity */
        return x.least > 0 ? roughly(1 / sqrtf(x.greatest), 1 / sqrtf(x.least), x.may_be_nan)
                           : between(-INFINITY, INFINITY, outside_domain);
    case IR_EXP2:
        return roughly(x.least > -MODERATE_EXPONENT ? 0x1p-100F : 0,
                       x.greatest <= 0                  ? 1
                       : x.greatest < MODERATE_EXPONENT ? 0x1p100F
                                                        : INFINITY,
                       x.may_be_nan);
    case IR_LOG2:
        return roughly(x.least > 0 ? -128 : -INFINITY, x.greatest < INFINITY ? 128 : INFINITY, outside_domain);
    case IR_SIN:
    case IR_COS:
        return roughly(-1, 1, x.may_be_nan || magnitude(x).greatest > LARGEST_ANGLE);
    case IR_FRACT:
        return between(0, 1, !range_is_finite(x));
    default: /* the four ways to round */
        return between(floorf(x.least), ceilf(x.greatest), x.may_be_nan);
    }
}

/* ---- Values ---- */

static struct float_range of_operand(struct float_ranges *ranges, ir_ref ref, unsigned depth);

static struct float_range of_word(uint32_t word)
{
    float value = eval_in(word);
    return isnan(value) ? anything : between(value, value, false);
}

/* Whether a glance shows that the operand may be anything, as then may its sums, products and quotients. */
static inline bool is_unknown(const struct float_ranges *ranges, ir_ref ref)
{
    const struct ir_insn *insn = ir_insn_of(ranges->program, ref);
    return ir_has(insn, IR_MEMORY) ||
           (insn->op == IR_INPUT && ranges->program->interface.varyings.items[insn->imm].system != IR_SYSTEM_POSITION);
}

/* Of the first two operands. */
static struct float_range of_product(struct float_ranges *ranges, const struct ir_insn *insn, unsigned depth)
{
    struct float_range a = of_operand(ranges, insn->x, depth);
    return insn->x == insn->y ? square(a) : product(a, of_operand(ranges, insn->y, depth));
}

static struct float_range of_dot(struct float_ranges *ranges, const struct ir_insn *dot, unsigned depth)
{
    struct float_range term = of_product(ranges, dot, depth), total = term;
    for (unsigned i = 1; i < ir_width(dot->x); i++)
        total = sum(total, term);
    return roughly(total.least, total.greatest, total.may_be_nan); /* the terms may be added in any order */
}

/* What comes round a loop may be anything. */
static struct float_range of_phi(struct float_ranges *ranges, const struct ir_insn *phi, unsigned depth)
{
    const ir_ref *sources = ir_phi_sources(ranges->program, phi);
    struct float_range all = anything;
    for (uint32_t i = 0; i < phi->source_count; i++) {
        if (i == MOST_PHI_SOURCES || ir_insn_of(ranges->program, sources[i]) >= phi)
            return anything;
        struct float_range source = of_operand(ranges, sources[i], depth);
        all = i ? either(all, source) : source;
    }
    return all;
}

static struct float_range of_pair(struct float_ranges *ranges, const struct ir_insn *insn, unsigned depth)
{
    const ir_ref *operands = insn->arg + (insn->op == IR_SELECT);
    struct float_range a = of_operand(ranges, operands[0], depth);
    struct float_range b = of_operand(ranges, operands[1], depth);
    switch (insn->op) {
    case IR_FADD:
        return sum(a, b);
    case IR_FSUB:
        return sum(a, negative(b));
    case IR_FDIV:
        return quotient(a, b);
    case IR_FMAX:
        return maximum(a, b);
    case IR_FMIN:
        return negative(maximum(negative(a), negative(b)));
    default:
        return either(a, b);
    }
}

static struct float_range of_instruction(struct float_ranges *ranges, const struct ir_insn *insn, unsigned depth)
{
    static const bool spreads[IR_OP_COUNT] = {
        [IR_FADD] = true, [IR_FSUB] = true, [IR_FMUL] = true, [IR_FMAD] = true, [IR_DOT] = true, [IR_FDIV] = true};
    if (spreads[insn->op] && insn->x != insn->y &&
        (is_unknown(ranges, insn->x) || is_unknown(ranges, insn->y) || is_unknown(ranges, insn->z)))
        return anything;
    switch (insn->op) {
    case IR_SATURATE:
        return between(0, 1, false);
    case IR_ITOF:
    case IR_UTOF: {
        uint32_t bound = ir_upper_bound(ranges->program, insn->x);
        return insn->op == IR_UTOF || bound <= INT32_MAX ? roughly(0, (float)bound, false)
                                                         : between(-0x1p31F, 0x1p31F, false);
    }
    case IR_FMUL:
        return of_product(ranges, insn, depth);
    case IR_FMAD: {
        struct float_range term = of_product(ranges, insn, depth);
        return sum(term, of_operand(ranges, insn->z, depth));
    }
    case IR_DOT:
        return of_dot(ranges, insn, depth);
    case IR_PHI:
        return of_phi(ranges, insn, depth);
    case IR_FADD:
    case IR_FSUB:
    case IR_FDIV:
    case IR_FMIN:
    case IR_FMAX:
    case IR_SELECT:
        return of_pair(ranges, insn, depth);
    case IR_FNEG:
    case IR_FABS:
    case IR_SQRT:
    case IR_RSQ:
    case IR_EXP2:
    case IR_LOG2:
    case IR_SIN:
    case IR_COS:
    case IR_FRACT:
    case IR_ROUND:
    case IR_FLOOR:
    case IR_CEIL:
    case IR_TRUNC:
        return of_function(insn->op, of_operand(ranges, insn->x, depth));
    default:
        return anything;
    }
}

static bool is_pixel_position(const struct ir_program *program, const struct ir_insn *input, ir_ref ref)
{
    const struct ir_varying *varying = &program->interface.varyings.items[input->imm];
    return program->interface.stage == DXL_STAGE_PIXEL && varying->system == IR_SYSTEM_POSITION &&
           ir_named_mask(ref) << varying->component <= 3;
}

static struct float_range of_components(struct float_ranges *ranges, ir_ref ref, unsigned depth)
{
    const struct ir_program *program = ranges->program;
    struct float_range all = anything;
    for (unsigned i = 0; i < (ir_is_splat(ref) ? 1 : ir_width(ref)); i++) {
        struct float_range component = ir_is_constant(program, ref)
                                           ? of_word(ir_constant_word(program, ref, i))
                                           : of_operand(ranges, ir_component_source(program, ref, i), depth);
        all = i ? either(all, component) : component;
    }
    return all;
}

/* One range serves all components of a computed value. Those of a constant or a construct are told apart. */
static struct float_range of_operand(struct float_ranges *ranges, ir_ref ref, unsigned depth)
{
    const struct ir_insn *insn = ir_insn_of(ranges->program, ref);
    if (insn->op == IR_CONST)
        return of_components(ranges, ref, 0);
    if (insn->op == IR_INPUT && is_pixel_position(ranges->program, insn, ref))
        return between(0, LARGEST_PIXEL, false);
    if (!depth || insn->flags & IR_SIZED || (!(ir_ops[insn->op].traits & IR_FOLDS) && insn->op != IR_PHI))
        return anything;
    if (insn->op == IR_CONSTRUCT)
        return of_components(ranges, ref, depth / 2); /* which is not remembered, and so has to be short */

    if (!ranges->values)
        ranges->values = WORK_ZEROED(ranges->work, struct float_range, ranges->program->insns.count);
    struct float_range *known = &ranges->values[ir_value(ref)];
    if (!known->is_worked_out)
        *known = of_instruction(ranges, insn, depth - 1);
    return *known;
}

struct float_range float_range_of(struct float_ranges *ranges, ir_ref ref)
{
    return of_operand(ranges, ref, DEPTH);
}
