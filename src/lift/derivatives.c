/* Derivatives.
 *
 * Direct3D defines the derivative of an input or a constant even where the quad has split (16.8.2), and with it a
 * sample at such coordinates. Neither target does. So those derivatives are taken in the entry block, for the inputs
 * that might need them, and dropped again as dead if the flow turns out uniform. */
#include "lift/flow.h"

#define KINDS (IR_DDY_FINE - IR_DDX_COARSE + 1)

struct lift_gradients {
    uint32_t registers; /* a mask of the inputs */
    struct lift_lanes *of[LIFT_IO_REGISTERS];
};

static bool is_plain_input(const struct dxbc_operand *operand)
{
    return operand->type == DXBC_OPERAND_INPUT && !operand->relative && operand->index[0] < LIFT_IO_REGISTERS &&
           !(operand->modifier & DXBC_MODIFIER_ABS);
}

static bool is_plain_constant(const struct dxbc_operand *operand)
{
    return !operand->relative &&
           (operand->type == DXBC_OPERAND_CONSTANT_BUFFER || operand->type == DXBC_OPERAND_IMMEDIATE32);
}

void lift_note_gradient(struct lifter *l, const struct dxbc_instruction *insn)
{
    switch (insn->opcode) {
    case DXBC_OP_DERIV_RTX:
    case DXBC_OP_DERIV_RTY:
    case DXBC_OP_DERIV_RTX_COARSE:
    case DXBC_OP_DERIV_RTY_COARSE:
    case DXBC_OP_DERIV_RTX_FINE:
    case DXBC_OP_DERIV_RTY_FINE:
    case DXBC_OP_SAMPLE:
    case DXBC_OP_SAMPLE_B:
    case DXBC_OP_SAMPLE_C:
    case DXBC_OP_SAMPLE_C_CL_S:
    case DXBC_OP_LOD:
    case DXBC_OP_SAMPLE_CL_S:
    case DXBC_OP_SAMPLE_B_CL_S:
        break;
    default:
        return;
    }
    const struct dxbc_operand *operand = dxbc_source(insn, 0);
    if (!is_plain_input(operand) && !is_plain_constant(operand))
        return;
    if (!l->gradients)
        l->gradients = WORK_ZEROED(l->work, struct lift_gradients, 1);
    if (is_plain_input(operand))
        l->gradients->registers |= 1U << operand->index[0];
}

void lift_hoist_gradients(struct lifter *l)
{
    for (uint32_t left = l->gradients->registers; left; left &= left - 1) {
        unsigned reg = lowest_bit(left);
        const struct lift_lanes *input = &l->registers.items[LIFT_INPUTS + reg];
        struct lift_lanes *derivatives = WORK_ZEROED(l->work, struct lift_lanes, KINDS);
        l->gradients->of[reg] = derivatives;
        for (unsigned lane = 0, width; lane < 4; lane += width) {
            const struct ir_insn *varying = ir_insn_of(l->program, input->at[lane]);
            width = max_u32(varying->lanes, 1);
            bool is_float = varying->kind == IR_F32;
            for (unsigned kind = 0; kind < KINDS && is_float; kind++) {
                ir_ref derivative =
                    ir_unary(&l->b, IR_DDX_COARSE + kind, ir_whole(l->program, ir_value(input->at[lane])));
                lift_assign(&derivatives[kind], lift_first_lanes(width) << lane, derivative);
            }
        }
    }
}

bool lift_quad_may_be_split(const struct lifter *l)
{
    return l->gradients && l->flow && l->flow->divergent != LIFT_UNIFORM;
}

ir_ref lift_kept_derivative(struct lifter *l, enum ir_op op, const struct dxbc_operand *operand, unsigned mask)
{
    if (!lift_quad_may_be_split(l))
        return IR_NONE;
    if (is_plain_constant(operand)) {
        ir_ref value = lift_float(l, operand, mask);
        return ir_binary(&l->b, IR_FSUB, value, value);
    }
    if (!is_plain_input(operand) || !l->gradients->of[operand->index[0]])
        return IR_NONE;
    ir_ref derivative =
        lift_gather(l, &l->gradients->of[operand->index[0]][op - IR_DDX_COARSE], lift_picks(operand, mask));
    return operand->modifier ? ir_binary(&l->b, IR_FSUB, ir_constant(&l->b, 0, ir_width(derivative)), derivative)
                             : derivative;
}

void lift_derivative(struct lifter *l, const struct dxbc_instruction *insn, unsigned op)
{
    const struct dxbc_operand *source = dxbc_source(insn, 0);
    unsigned mask = insn->operands[0].mask;
    ir_ref kept = lift_kept_derivative(l, op, source, mask);
    lift_result(l, insn, kept ? kept : ir_unary(&l->b, op, lift_float(l, source, mask)));
}
