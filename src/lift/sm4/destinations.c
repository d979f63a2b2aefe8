/* Writing an instruction's destinations. */
#include "lift/sm4/operands.h"
#include "lift/sm4/resources.h"
#include "lift/sm4/varyings.h"

static ir_ref destination_index(struct lifter *l, const struct dxbc_operand *destination)
{
    if (destination->type == DXBC_OPERAND_INDEXABLE_TEMP)
        return sm4_index(l, destination, 1);
    return destination->relative ? sm4_index(l, destination, 0) : IR_NONE;
}

static void write_at(struct lifter *l, const struct dxbc_operand *destination, ir_ref index,
                     const struct lift_vector *vector)
{
    if (destination->type == DXBC_OPERAND_TEMP && !index) {
        uint32_t slot = sm4_temp_slot(l, destination->index[0]);
        lift_copy_masked(&l->registers.items[slot], destination->mask, vector);
    } else if (destination->type == DXBC_OPERAND_INDEXABLE_TEMP) {
        sm4_array_store(l, destination, index, vector);
    } else if (destination->type != DXBC_OPERAND_NULL) {
        sm4_output(l, destination, index, vector);
    }
}

static inline struct lift_vector *plain_destination(const struct lifter *l, const struct dxbc_operand *destination)
{
    return destination->relative
               ? NULL
               : sm4_plain_destination(l, destination->type, destination->index[0], destination->mask);
}

void sm4_write_vector(struct lifter *l, const struct dxbc_operand *destination, const struct lift_vector *vector)
{
    struct lift_vector *to = plain_destination(l, destination);
    if (to)
        lift_copy_masked(to, destination->mask, vector);
    else
        write_at(l, destination, destination_index(l, destination), vector);
}

void sm4_write_both(struct lifter *l, const struct dxbc_instruction *insn, ir_ref first, ir_ref second)
{
    ir_ref values[2] = {first, second};
    ir_ref indices[2];
    for (unsigned i = 0; i < 2; i++)
        indices[i] = destination_index(l, &insn->operands[i]);
    for (unsigned i = 0; i < 2; i++) {
        struct lift_vector vector = {0};
        if (!insn->operands[i].mask)
            continue;
        lift_assign(&vector, insn->operands[i].mask, values[i]);
        write_at(l, &insn->operands[i], indices[i], &vector);
    }
}

ir_ref sm4_saturated(struct lifter *l, const struct dxbc_instruction *insn, ir_ref value)
{
    if (!dxbc_saturates(insn) || !value)
        return value;
    if (sm4_can_saturate(insn->opcode))
        return sm4_saturate(l, value);
    LIFT_REPAIR(l, "an integer cannot be saturated, so _sat is ignored");
    return value;
}

static void write_result(struct lifter *l, const struct dxbc_instruction *insn, ir_ref value)
{
    struct lift_vector vector = {0};
    lift_assign(&vector, insn->operands[0].mask, sm4_saturated(l, insn, value));
    sm4_write_vector(l, insn->operands, &vector);
}

void sm4_result(struct lifter *l, const struct dxbc_instruction *insn, ir_ref value)
{
    struct lift_vector *vector = dxbc_saturates(insn) ? NULL : plain_destination(l, insn->operands);
    if (vector)
        lift_assign(vector, insn->operands[0].mask, value);
    else
        write_result(l, insn, value);
}
