/* What the parts of the validator share. */
#ifndef IR_VALIDATOR_H
#define IR_VALIDATOR_H

#include "ir/ir.h"

struct ir_validator {
    struct work *work;
    const struct ir_program *program;
    dxl_status status;
    bool finished;

    /* What is being checked, for the message: "block" and 3, say. */
    const char *subject;
    uint32_t number;
};

static inline void ir_validating(struct ir_validator *v, const char *subject, uint32_t number)
{
    v->subject = subject;
    v->number = number;
}

_Noreturn void ir_invalid(const struct ir_validator *v, const char *fault);

static inline void ir_demand(const struct ir_validator *v, bool holds, const char *fault)
{
    if (!holds)
        ir_invalid(v, fault);
}

static inline bool ir_is_plain_kind(enum ir_kind kind)
{
    return kind == IR_U32 || kind == IR_I32 || kind == IR_F32;
}

/* The stage's own fields, the varyings, the resources, the overrides and the arrays. */
void ir_validate_declarations(struct ir_validator *v);

/* The rules of one operation. The declarations and the earlier instructions are valid, and so are the operands,
 * each taken alone. */
void ir_validate_operation(const struct ir_validator *v, const struct ir_insn *insn);

#endif
