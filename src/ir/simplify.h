/* The builder's algebra. */
#ifndef IR_SIMPLIFY_H
#define IR_SIMPLIFY_H

#include "ir/builder.h"

/* Something simpler with the same bits as `insn`, which has an operand that is not constant; or IR_NONE. */
typedef ir_ref ir_rule(struct ir_builder *b, const struct ir_insn *insn);

/* NULL for an operation without one. */
extern ir_rule *const ir_rules[IR_OP_COUNT];

#endif
