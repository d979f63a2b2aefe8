/* IEEE 754's doubles in integer code: rounded to nearest even, with denormals, and bit for bit as ir/eval.c has them.
 */
#ifndef PASS_WEBGPU_SOFTFLOAT_H
#define PASS_WEBGPU_SOFTFLOAT_H

#include "pass/code.h"

/* Adds the code of an operation with IR_DOUBLE. */
ir_ref softfloat_compute(struct code *c, enum ir_op op, const ir_ref operands[3]);

#endif
