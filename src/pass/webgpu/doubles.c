/* A double is a pair of words. An operation on doubles takes a hundred lines on words, so it stays where it is, as the
 * call of a routine that the emitter prints once. */
#include "pass/webgpu/softfloat.h"
#include "pass/webgpu/webgpu.h"

static uint32_t add_varying(struct code *c, const char *name, enum ir_kind kind, bool output)
{
    struct ir_interface *interface = &c->b->program->interface;
    *ARRAY_PUSH(c->b->work, interface->varyings) = (struct ir_varying){.semantic = name,
                                                                       .reg = IR_NO_REGISTER,
                                                                       .lanes = kind == IR_F64 ? 2 : 1,
                                                                       .kind = kind == IR_F64 ? IR_U32 : kind,
                                                                       .output = output};
    return interface->varyings.count - 1;
}

static struct ir_program *build_routine(struct work *work, const struct ir_program *caller, const struct ir_insn *call)
{
    static const char *const names[] = {"a", "b", "c"};
    struct code *c = code_begin(work);
    ir_ref operands[COUNT_OF(names)] = {0};
    for (unsigned i = 0; i < COUNT_OF(names) && call->arg[i]; i++)
        operands[i] = code_input(c, add_varying(c, names[i], ir_operand_kind(caller, call, i), false));
    ir_ref result = softfloat_compute(c, call->op, operands);
    code_output(c, add_varying(c, "out", ir_ops[call->op].kind, true), result);
    return code_finish(c);
}

void webgpu_doubles(struct work *work, struct ir_program *program)
{
    struct ir_program **routines = program->interface.routines = WORK_ZEROED(work, struct ir_program *, IR_OP_COUNT);
    for (uint32_t i = 0; i < program->insns.count; i++) {
        struct ir_insn *insn = &program->insns.items[i];
        if (!(ir_ops[insn->op].traits & IR_DOUBLE))
            continue;
        if (!routines[insn->op])
            routines[insn->op] = build_routine(work, program, insn);
        if (insn->kind == IR_F64)
            insn->kind = IR_U32;
    }
}
