/* The resources, class instances and arrays that operands name. */
#ifndef LIFT_SM4_RESOURCES_H
#define LIFT_SM4_RESOURCES_H

#include "lift/resources.h"
#include "lift/sm4/sm4.h"

sm4_rule sm4_declare_binding;

/* The resource that an operand of `insn` names. Shared memory passes for a buffer, with nothing but its shape. */
struct lift_binding sm4_binding(struct lifter *l, const struct dxbc_instruction *insn,
                                const struct dxbc_operand *operand);
uint32_t sm4_resource_index(struct lifter *l, const struct dxbc_instruction *insn, const struct dxbc_operand *operand);

/* What an instruction's extended tokens say about a resource that it names. */
struct ir_resource sm4_implied_resource(struct lifter *l, const struct dxbc_instruction *insn, unsigned type,
                                        uint32_t reg);
ir_ref sm4_constant_register(struct lifter *l, const struct dxbc_operand *operand);

/* The same for constant indices, if the buffer is declared alone and has the register; else IR_NONE. */
static inline ir_ref sm4_plain_constant(struct lifter *l, uint32_t id, uint32_t reg)
{
    uint32_t resource = lift_find_resource(l, DXL_CLASS_CBV, id);
    if (resource == MAP_ABSENT || !l->handles.items[resource] || reg >= l->interface->resources.items[resource].size)
        return IR_NONE;
    return lift_load_register(l, l->handles.items[resource], lift_word(l, reg));
}

/* The resources that an operand may name. Before 5.1 only class linkage gives a choice, by the value `reg`. */
struct sm4_choice {
    ir_ref reg;
    ARRAY_OF(uint32_t) resources;
};

static inline bool sm4_is_chosen(const struct lifter *l, const struct dxbc_operand *operand)
{
    return sm4(l)->code.model < DXBC_MODEL_5_1 && dxbc_is_binding(operand->type) && dxbc_relative(operand, 0);
}

struct sm4_choice sm4_choice(struct lifter *l, const struct dxbc_instruction *insn, const struct dxbc_operand *operand);

ir_ref sm4_chosen_constant(struct lifter *l, const struct dxbc_operand *operand, ir_ref index);

/* The first register of an interface slot's record, or with `part` 1 the second: see IR_ROLE_CLASS_INSTANCES. */
ir_ref sm4_instance(struct lifter *l, ir_ref slot, unsigned part);

sm4_rule sm4_declare_array;
ir_ref sm4_shared_handle(struct lifter *l, const struct dxbc_operand *operand, bool *raw);
ir_ref sm4_array_source(struct lifter *l, const struct dxbc_operand *operand, ir_ref picks);
void sm4_array_store(struct lifter *l, const struct dxbc_operand *operand, ir_ref index,
                     const struct lift_vector *vector);

#endif
