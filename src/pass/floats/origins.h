/* What a driver may come to know of a value, once it has the pipeline's constants and has unrolled the loops. */
#ifndef PASS_FLOATS_ORIGINS_H
#define PASS_FLOATS_ORIGINS_H

#include "ir/ir.h"

enum origin {
    ORIGIN_FOLDED = 1, /* an override, a phi or an element of the program's own array */
    ORIGIN_RUNNING = 2 /* what is known only when the shader runs */
};

/* The origins, as a set, of one component of an operand. A literal has none. Only so many values are looked at,
 * and none once an origin of `enough` is found. */
unsigned origins_of(const struct ir_program *program, ir_ref operand, unsigned position, unsigned enough);

#endif
