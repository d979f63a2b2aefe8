/* Reading an instruction's sources and writing its destinations. A source gives the components of `mask`, moved
 * together. */
#ifndef LIFT_SM4_OPERANDS_H
#define LIFT_SM4_OPERANDS_H

#include "lift/sm4/sm4.h"

ir_ref sm4_index(struct lifter *l, const struct dxbc_operand *operand, unsigned index);

/* The components of the register that an operand reads for `mask`, as the swizzle of an operand without a value. */
static inline ir_ref sm4_picks(const struct dxbc_operand *operand, unsigned mask)
{
    return swizzle_at(operand->swizzle, &mask_lists[mask]);
}

/* For each source that has components. The decoder has given one with a mask the swizzle xyzw. */
static inline void sm4_expect_swizzle(struct lifter *l, const struct dxbc_operand *operand)
{
    if (operand->selection == DXBC_SELECT_MASK)
        LIFT_REPAIR(l, "a source has a mask in place of a swizzle, and is read as .xyzw");
}

/* What a swizzle reads from a temp or an input, if that is components of one value, as it mostly is; else IR_NONE. */
static inline ir_ref sm4_plain_source(const struct lifter *l, bool is_input, uint32_t reg, uint8_t swizzle,
                                      unsigned mask)
{
    uint32_t first = is_input ? SM4_INPUTS : SM4_TEMPS, end = is_input ? SM4_TEMPS : l->registers.count;
    return reg < end - first ? lift_swizzle_of(&l->registers.items[first + reg], swizzle, mask) : IR_NONE;
}

/* The register that a destination names, if writing it is no more than noting its components; else NULL. */
static inline struct lift_vector *sm4_plain_destination(const struct lifter *l, unsigned type, uint32_t reg,
                                                        unsigned mask)
{
    if (type == DXBC_OPERAND_TEMP)
        return sm4_has_temp(l, reg) ? &l->registers.items[SM4_TEMPS + reg] : NULL;
    bool declared = type == DXBC_OPERAND_OUTPUT && reg < LIFT_IO_REGISTERS &&
                    sm4(l)->declared.registers[SM4_DECLARED_OUTPUTS] >> reg & 1 &&
                    !(mask & ~l->signatures[LIFT_FILE_OUTPUT].masks[reg]);
    return declared ? &l->registers.items[SM4_OUTPUTS + reg] : NULL;
}

/* Without its modifiers; it may be a boolean. */
ir_ref sm4_raw(struct lifter *l, const struct dxbc_operand *operand, unsigned mask);
ir_ref sm4_float_modifiers(struct lifter *l, unsigned modifier, ir_ref value);
ir_ref sm4_float(struct lifter *l, const struct dxbc_operand *operand, unsigned mask);

/* All of an instruction's sources, as floats or as integers. */
void sm4_sources(struct lifter *l, const struct dxbc_instruction *insn, bool floats, unsigned mask, ir_ref *sources);
ir_ref sm4_integer(struct lifter *l, const struct dxbc_operand *operand, unsigned mask);

/* A move's source: raw, unless a modifier makes it a float. */
ir_ref sm4_moved(struct lifter *l, const struct dxbc_operand *operand, unsigned mask);

/* Whether any bit is set, for each component. */
ir_ref sm4_test(struct lifter *l, const struct dxbc_operand *operand, unsigned mask);

sm4_rule sm4_move;

/* Writes the components of the destination's mask. An instruction with two destinations writes both at once, since the
 * first may be the other's index. */
void sm4_write_vector(struct lifter *l, const struct dxbc_operand *destination, const struct lift_vector *vector);
void sm4_write_both(struct lifter *l, const struct dxbc_instruction *insn, ir_ref first, ir_ref second);

static inline bool sm4_can_saturate(unsigned opcode)
{
    return dxbc_opcodes[opcode].operands[0] == 'f' || dxbc_opcodes[opcode].operands[0] == 'x';
}

static inline ir_ref sm4_saturate(struct lifter *l, ir_ref value)
{
    return ir_unary(&l->b, IR_SATURATE, ir_bits(&l->b, value));
}

/* `value`, saturated if the instruction says so; and the same written to the first destination. */
ir_ref sm4_saturated(struct lifter *l, const struct dxbc_instruction *insn, ir_ref value);
void sm4_result(struct lifter *l, const struct dxbc_instruction *insn, ir_ref value);

#endif
