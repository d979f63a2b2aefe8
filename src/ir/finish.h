/* The two sweeps of ir_finish(), and what the first tells the second. */
#ifndef IR_FINISH_H
#define IR_FINISH_H

#include "ir/ir.h"

/* In `wanted`: how a value's users read it, directly or through instructions that only move it. */
enum ir_want {
    IR_WANT_F32 = 1,
    IR_WANT_I32 = 2,
    IR_WANT_U32 = 4,
    IR_WANT_BITS = 8, /* as an integer of either sign, or to store it */
    IR_WANT_ANY = 15,
    IR_WANT_LIVE = 16
};

/* Backward: sets `read` and `wanted` of every live instruction. */
void ir_find_uses(struct work *work, struct ir_program *program);

#endif
