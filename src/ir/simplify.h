/* The builder's algebra. */
#ifndef IR_SIMPLIFY_H
#define IR_SIMPLIFY_H

#include "ir/builder.h"

struct ir_rule {
    /* Something simpler with the same bits as `insn`, which has an operand that is not constant; or IR_NONE. NULL for
     * an operation without a rule. */
    ir_ref (*apply)(struct ir_builder *b, const struct ir_insn *insn);

    /* The operations of which one must have made the first or second operand, as IR_MADE_BY() bits. */
    uint64_t needs;
};

/* Operations that share a bit only make a rule look in vain. */
#define IR_MADE_BY(op) (UINT64_C(1) << (op) % 64)

extern const struct ir_rule ir_rules[IR_OP_COUNT];

static inline bool ir_rule_may_apply(enum ir_op op, unsigned first, unsigned second)
{
    return (ir_rules[op].needs >> first % 64 | ir_rules[op].needs >> second % 64) & 1;
}

#endif
