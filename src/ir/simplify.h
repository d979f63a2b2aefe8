/* The builder's algebra. */
#ifndef IR_SIMPLIFY_H
#define IR_SIMPLIFY_H

#include "ir/builder.h"

struct ir_rule {
    /* Something simpler with the same bits as `insn`, which has an operand that is not constant; or IR_NONE. NULL for
     * an operation without a rule. */
    ir_ref (*apply)(struct ir_builder *b, const struct ir_insn *insn);

    /* Unless this is IR_NOP, the rule needs a first or second operand that this operation made. */
    uint8_t needs;
};

extern const struct ir_rule ir_rules[IR_OP_COUNT];

#endif
