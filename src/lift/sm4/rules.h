/* The rules that only the table of opcodes names: those of arithmetic.c and doubles.c, then of memory.c. */
#ifndef LIFT_SM4_RULES_H
#define LIFT_SM4_RULES_H

#include "lift/sm4/sm4.h"

/* The argument of sm4_one_op() is an enum ir_op. That of a dot product also has the mask of the components it reads. */
#define SM4_DOT(width) (IR_DOT | ((1 << (width)) - 1) << 8)

static inline enum ir_op sm4_operation(unsigned argument)
{
    return argument & 0xff;
}

static inline unsigned sm4_read_mask(unsigned argument, unsigned written)
{
    return argument >> 8 ? argument >> 8 : written;
}

sm4_rule sm4_one_op, sm4_extreme, sm4_reciprocal, sm4_logic, sm4_shift, sm4_multiply_add, sm4_two_results;
sm4_rule sm4_select, sm4_swap, sm4_bit_field, sm4_first_bit, sm4_msad, sm4_mapped, sm4_double;

sm4_rule sm4_store, sm4_store_typed, sm4_atomic, sm4_counter, sm4_sync;

#endif
