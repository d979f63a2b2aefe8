/* The two halves of ir_finish(), and what the first tells the second. */
#ifndef IR_FINISH_H
#define IR_FINISH_H

#include "ir/ir.h"

/* How a value's users read it, directly or through instructions that only move it. */
enum ir_want {
    IR_WANT_F32 = 0x10,
    IR_WANT_I32 = 0x20,
    IR_WANT_U32 = 0x40,
    IR_WANT_BITS = 0x80, /* as an integer of either sign, or to store it */
    IR_WANT_ANY = 0xf0,
    IR_WANT_LIVE = 0x100
};

/* The mask of the components that are read, and a set of enum ir_want. It is 0 for what is dead. */
typedef uint32_t ir_uses;

/* Gives the uses of each instruction. */
const ir_uses *ir_find_uses(struct work *work, struct ir_program *program);

#endif
