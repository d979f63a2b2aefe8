#include "pass/floats/sweep.h"

static void release_operands(struct sweep *s, const struct ir_insn *insn);

/* An idiom keeps its leaves, so the recursion is no deeper than the idiom. */
static void release(struct sweep *s, ir_ref ref)
{
    struct ir_insn *insn = sweep_insn(s, ref);
    if (--s->values[ir_value(ref)].uses || !(ir_has(insn, IR_FOLDS) || insn->op == IR_CALL))
        return;
    release_operands(s, insn);
    *insn = (struct ir_insn){.op = IR_NOP};
}

static void release_operands(struct sweep *s, const struct ir_insn *insn)
{
    if (insn->op == IR_CALL)
        s->program->callees.items[insn->imm].calls--;
    for (unsigned i = 0; i < IR_MOST_OPERANDS && insn->arg[i]; i++)
        release(s, insn->arg[i]);
}

void sweep_change(struct sweep *s, struct ir_insn *insn, enum ir_op op, const ir_ref *operands)
{
    for (unsigned i = 0; i < IR_MOST_OPERANDS && operands[i]; i++)
        s->values[ir_value(operands[i])].uses++;
    release_operands(s, insn);
    insn->op = op;
    insn->flags = 0;
    insn->imm = 0;
    memcpy(insn->arg, operands, sizeof insn->arg);
}

void sweep_call(struct sweep *s, struct ir_insn *insn, enum routine id, unsigned width, const ir_ref *operands)
{
    struct ir_routine *routine = routine_get(s->work, id, width);
    const struct ir_varying *result = &ARRAY_LAST(routine->body->interface.varyings);
    sweep_change(s, insn, IR_CALL, operands);
    insn->imm = ir_count_call(s->work, s->program, routine);
    s->values[sweep_index(s, insn)].tags |= SWEEP_IDIOM;
    insn->kind = result->kind;
    insn->width = result->width;
    insn->read = (uint8_t)((1U << result->width) - 1);
}

void sweep_forward(struct sweep *s, struct ir_insn *insn, ir_ref to)
{
    struct sweep_value *value = &s->values[sweep_index(s, insn)];
    s->values[ir_value(to)].uses += value->uses;
    value->uses = 0;
    value->forward = to;
    value->tags |= SWEEP_FORWARDED;
    s->has_forwarded = true;
    release_operands(s, insn);
    *insn = (struct ir_insn){.op = IR_NOP};
}
