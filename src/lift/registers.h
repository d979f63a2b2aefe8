/* Four components, each of which may come from another value. So moves and swizzles cost no instruction.
 *
 * A component may hold a boolean, which becomes a mask only if something reads its bits. `picks` is a choice of
 * components, as the swizzle of an operand without a value. */
#ifndef LIFT_REGISTERS_H
#define LIFT_REGISTERS_H

#include "lift/lifter.h"

/* The components of `mask`, in order. */
static inline ir_ref lift_mask_picks(unsigned mask)
{
    return mask_lists[mask].swizzle;
}

/* The components that `swizzle` names at the places of `mask`, if they all come from one value; else IR_NONE. */
static inline ir_ref lift_swizzle_of(const struct lift_vector *vector, uint8_t swizzle, unsigned mask)
{
    const struct mask_list *of = &mask_lists[mask];
    const uint8_t *from = swizzle_components[swizzle];
    ir_ref first = vector->at[from[of->at[0]]], x = first & ~3U;
    unsigned second = vector->at[from[of->at[1]]] ^ x;
    unsigned third = vector->at[from[of->at[2]]] ^ x;
    unsigned fourth = vector->at[from[of->at[3]]] ^ x;
    unsigned picks = swizzle_pack(first & 3, second, third, fourth);
    return (second | third | fourth) > 3 || !first ? IR_NONE : (first & ~0x1ffU) | of->top | (picks & (of->top - 1U));
}

/* The components of a register that `picks` names, with 0 for those never written. */
ir_ref lift_gather(struct lifter *l, const struct lift_vector *vector, ir_ref picks);

/* Spreads `value` over the components of `mask`. A value of one component goes to them all. */
static inline void lift_assign(struct lift_vector *vector, unsigned mask, ir_ref value)
{
    const struct mask_list *of = &mask_lists[mask];
    ir_ref x = ir_ref_of(ir_value(value), 0, 1);
    if (!mask)
        return;
    const uint8_t *from = swizzle_components[(value & 0x1f0 ? value : (value & 3) * 0x55) & 0xff];
    vector->at[of->at[3]] = x | from[3]; /* last to first, since the spare places name the first component again */
    vector->at[of->at[2]] = x | from[2];
    vector->at[of->at[1]] = x | from[1];
    vector->at[of->at[0]] = x | from[0];
}

static inline void lift_copy_masked(struct lift_vector *to, unsigned mask, const struct lift_vector *from)
{
    for (; mask; mask &= mask - 1)
        to->at[lowest_bit(mask)] = from->at[lowest_bit(mask)];
}

#endif
