/* The builder's algebra. */
#ifndef IR_SIMPLIFY_H
#define IR_SIMPLIFY_H

#include "ir/builder.h"

/* Something simpler with the same bits as `insn`, which has an operand that is not constant; or IR_NONE. */
ir_ref ir_simplify(struct ir_builder *b, const struct ir_insn *insn);

#endif
