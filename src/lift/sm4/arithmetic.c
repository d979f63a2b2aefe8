/* Arithmetic, comparisons, bit operations and conversions on 32-bit components. */
#include "lift/guards.h"
#include "lift/sm4/operands.h"
#include "lift/sm4/rules.h"

static unsigned result_mask(const struct dxbc_instruction *insn)
{
    return insn->operands[0].mask;
}

/* Reads every source for the components of `mask`, in the kind that the first operand of `op` has. */
static inline void read_sources(struct lifter *l, const struct dxbc_instruction *insn, enum ir_op op, unsigned mask,
                                ir_ref sources[4])
{
    sm4_sources(l, insn, ir_ops[op].operands[0] == 'f', mask, sources);
}

/* An instruction that is one operation of the IR. */
void sm4_one_op(struct lifter *l, const struct dxbc_instruction *insn, unsigned op)
{
    ir_ref in[4] = {0};
    read_sources(l, insn, sm4_operation(op), sm4_read_mask(op, result_mask(insn)), in);
    sm4_result(l, insn, ir_ternary(&l->b, sm4_operation(op), in[0], in[1], in[2]));
}

void sm4_extreme(struct lifter *l, const struct dxbc_instruction *insn, unsigned op)
{
    ir_ref in[4] = {0};
    read_sources(l, insn, op, result_mask(insn), in);
    sm4_result(l, insn, lift_extreme(&l->b, op, in[0], in[1]));
}

void sm4_reciprocal(struct lifter *l, const struct dxbc_instruction *insn, unsigned op)
{
    ir_ref x = sm4_float(l, dxbc_source(insn, 0), result_mask(insn));
    sm4_result(l, insn, ir_binary(&l->b, op, ir_constant(&l->b, float_to_bits(1), ir_width(x)), x));
}

static ir_ref logic_source(struct lifter *l, const struct dxbc_instruction *insn, unsigned number)
{
    const struct dxbc_operand *source = dxbc_source(insn, number);
    return (source->modifier ? sm4_integer : sm4_raw)(l, source, result_mask(insn));
}

/* Masks stay booleans through and, or, xor and not. One that meets other bits chooses between them. */
static ir_ref logic(struct ir_builder *b, enum ir_op op, ir_ref x, ir_ref y)
{
    if (op == IR_NOT)
        return ir_unary(b, ir_is_bool(b->program, x) ? IR_LNOT : IR_NOT, x);
    ir_ref boolean = ir_is_bool(b->program, x) ? x : y;
    ir_ref other = boolean == x ? y : x;
    if (!ir_is_bool(b->program, boolean))
        return ir_binary(b, op, x, y);
    if (ir_fits_bool(b->program, other))
        return ir_binary(b, op == IR_AND ? IR_LAND : op == IR_OR ? IR_LOR : IR_LXOR, x, y);
    if (op == IR_AND)
        return ir_select(b, boolean, other, ir_constant(b, 0, ir_width(x)));
    return ir_binary(b, op, ir_mask(b, boolean), other);
}

void sm4_logic(struct lifter *l, const struct dxbc_instruction *insn, unsigned op)
{
    ir_ref x = logic_source(l, insn, 0);
    ir_ref y = op == IR_NOT ? IR_NONE : logic_source(l, insn, 1);
    sm4_result(l, insn, logic(&l->b, op, x, y));
}

void sm4_shift(struct lifter *l, const struct dxbc_instruction *insn, unsigned op)
{
    /* One count may serve all components, as it must in Shader Model 4. */
    const struct dxbc_operand *counts = dxbc_source(insn, 1);
    ir_ref value = sm4_integer(l, dxbc_source(insn, 0), result_mask(insn));
    ir_ref count = counts->selection == DXBC_SELECT_SCALAR ? ir_splat(sm4_integer(l, counts, 1), ir_width(value))
                                                           : sm4_integer(l, counts, result_mask(insn));
    sm4_result(l, insn, lift_shift(&l->b, op, value, count));
}

void sm4_multiply_add(struct lifter *l, const struct dxbc_instruction *insn, unsigned op)
{
    ir_ref in[4] = {0};
    read_sources(l, insn, op, result_mask(insn), in);
    sm4_result(l, insn, ir_binary(&l->b, IR_IADD, ir_binary(&l->b, op, in[0], in[1]), in[2]));
}

static ir_ref one_if(struct ir_builder *b, ir_ref condition)
{
    ir_ref one = ir_constant(b, 1, ir_width(condition));
    return ir_select(b, condition, one, ir_constant(b, 0, ir_width(condition)));
}

/* `op` gives the first result, and so tells which instruction it is. */
static ir_ref second_result(struct lifter *l, enum ir_op op, ir_ref x, ir_ref y)
{
    struct ir_builder *b = &l->b;
    switch (op) {
    case IR_SIN:
        return ir_unary(b, IR_COS, x);
    case IR_UDIV:
        return lift_divide(l, IR_UREM, x, y);
    case IR_IADD:
        return one_if(b, ir_binary(b, IR_ULT, ir_binary(b, IR_IADD, x, y), x));
    case IR_ISUB:
        return one_if(b, ir_binary(b, IR_ULT, x, y));
    default:
        return ir_binary(b, IR_IMUL, x, y);
    }
}

/* sincos, udiv, uaddc, usubb, imul and umul. Each destination has its own mask, or is null. */
void sm4_two_results(struct lifter *l, const struct dxbc_instruction *insn, unsigned op)
{
    ir_ref results[2] = {0};
    for (unsigned i = 0; i < 2; i++) {
        ir_ref in[4] = {0};
        if (!insn->operands[i].mask)
            continue;
        read_sources(l, insn, op, insn->operands[i].mask, in);
        if (i)
            results[i] = second_result(l, op, in[0], in[1]);
        else
            results[i] = op == IR_UDIV ? lift_divide(l, op, in[0], in[1]) : ir_binary(&l->b, op, in[0], in[1]);
        results[i] = sm4_saturated(l, insn, results[i]);
    }
    sm4_write_both(l, insn, results[0], results[1]);
}

static ir_ref choose(struct lifter *l, const struct dxbc_instruction *insn, unsigned mask, unsigned if_true,
                     unsigned if_false)
{
    if (!mask)
        return IR_NONE;
    ir_ref condition = sm4_test(l, dxbc_source(insn, 0), mask);
    ir_ref x = sm4_moved(l, dxbc_source(insn, if_true), mask);
    ir_ref y = sm4_moved(l, dxbc_source(insn, if_false), mask);
    return ir_select(&l->b, condition, x, y);
}

void sm4_select(struct lifter *l, const struct dxbc_instruction *insn, unsigned op)
{
    (void)op;
    sm4_result(l, insn, choose(l, insn, result_mask(insn), 1, 2));
}

void sm4_swap(struct lifter *l, const struct dxbc_instruction *insn, unsigned op)
{
    (void)op;
    ir_ref first = choose(l, insn, insn->operands[0].mask, 2, 1);
    ir_ref second = choose(l, insn, insn->operands[1].mask, 1, 2);
    sm4_write_both(l, insn, first, second);
}

void sm4_bit_field(struct lifter *l, const struct dxbc_instruction *insn, unsigned op)
{
    ir_ref in[4] = {0};
    read_sources(l, insn, op, result_mask(insn), in);
    sm4_result(l, insn, lift_bit_field(&l->b, op, in));
}

void sm4_first_bit(struct lifter *l, const struct dxbc_instruction *insn, unsigned op)
{
    ir_ref in[4] = {0};
    read_sources(l, insn, op, result_mask(insn), in);
    sm4_result(l, insn, lift_first_bit(&l->b, op, in[0]));
}

void sm4_msad(struct lifter *l, const struct dxbc_instruction *insn, unsigned op)
{
    ir_ref in[4] = {0};
    read_sources(l, insn, op, result_mask(insn), in);
    sm4_result(l, insn, lift_msad(&l->b, in));
}

/* The status of a tiled access is opaque to the shader, so ours is the answer itself. */
void sm4_mapped(struct lifter *l, const struct dxbc_instruction *insn, unsigned op)
{
    (void)op;
    sm4_result(l, insn, sm4_test(l, dxbc_source(insn, 0), result_mask(insn)));
}
