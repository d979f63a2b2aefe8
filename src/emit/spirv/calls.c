/* Calls of routines. Each is straight code, which is written in place unless a function would be shorter. */
#include "emit/spirv/instructions.h"

#define MOST_OPERANDS 3
#define FUNCTION_OVERHEAD 4 /* its type, head and end, counted in operations */

static uint32_t operand_count(const struct ir_routine *routine)
{
    return routine->body->interface.varyings.count - 1;
}

static uint32_t type_of(struct spirv *s, const struct ir_routine *routine, uint32_t varying)
{
    const struct ir_varying *own = &routine->body->interface.varyings.items[varying];
    return spirv_type(s, spirv_kind(own->kind), own->width);
}

/* Gives the result. */
static uint32_t write_body(struct spirv *s, const struct ir_routine *routine, const uint32_t *operands)
{
    struct ir_program *caller = s->program, *body = routine->body;
    struct spirv_value *values = s->values;
    struct spirv_spill *spills = s->spills;
    s->program = body;
    s->values = WORK_ZEROED(s->work, struct spirv_value, body->insns.count);
    s->spills = NULL;
    s->routine_depth++;

    uint32_t first = 0, end = body->insns.count - 1;
    for (uint32_t i = 0; i < operand_count(routine); i++) {
        const struct ir_insn *input = &body->insns.items[++first];
        assert(input->op == IR_INPUT && input->imm == i);
        spirv_define(s, first, operands[i], spirv_kind(input->kind), input->width);
    }
    spirv_write_block(s, &(struct ir_block){.first = first + 1, .end = end});
    const struct ir_insn *output = &body->insns.items[end];
    uint32_t result = spirv_operand(s, output->written, spirv_kind(ir_operand_kind(body, output, 0)));

    s->routine_depth--;
    s->program = caller;
    s->values = values;
    s->spills = spills;
    return result;
}

static uint32_t write_function(struct spirv *s, const struct ir_routine *routine)
{
    uint32_t count = operand_count(routine);
    uint32_t types[1 + MOST_OPERANDS] = {type_of(s, routine, count)}, parameters[MOST_OPERANDS] = {0};
    for (uint32_t i = 0; i < count; i++)
        types[1 + i] = type_of(s, routine, i);
    uint32_t type = spirv_declare_type(s, SpvOpTypeFunction, types, 1 + count);

    spirv_swap_code(s, &s->helpers);
    uint32_t function = SPIRV_RESULT(s, SpvOpFunction, types[0], SpvFunctionControlMaskNone, type);
    for (uint32_t i = 0; i < count; i++) {
        parameters[i] = spirv_id(s);
        SPIRV_DO(s, SpvOpFunctionParameter, types[1 + i], parameters[i]);
    }
    SPIRV_DO(s, SpvOpLabel, spirv_id(s));
    uint32_t result = write_body(s, routine, parameters);
    SPIRV_DO(s, SpvOpReturnValue, result);
    spirv_open(&s->code, SpvOpFunctionEnd, 0);
    spirv_swap_code(s, &s->helpers);
    if (s->options->debug_names)
        spirv_name(s, function, routine->name);
    return function;
}

void spirv_call(struct spirv *s, uint32_t value, const struct ir_insn *insn)
{
    const struct ir_callee *callee = &s->program->callees.items[insn->imm];
    const struct ir_routine *routine = callee->routine;
    uint32_t count = operand_count(routine);
    uint32_t words[1 + MOST_OPERANDS] = {0}; /* the function, and the operands */
    for (uint32_t i = 0; i < count; i++)
        words[1 + i] = spirv_operand(s, insn->arg[i], spirv_kind(routine->body->interface.varyings.items[i].kind));

    uint32_t id;
    if (s->routine_depth || (uint64_t)(routine->length - 1) * (callee->calls - 1) <= FUNCTION_OVERHEAD) {
        id = write_body(s, routine, words + 1);
    } else {
        if (!s->functions)
            s->functions = WORK_ZEROED(s->work, uint32_t, s->program->callees.count);
        if (!s->functions[insn->imm])
            s->functions[insn->imm] = write_function(s, routine);
        words[0] = s->functions[insn->imm];
        id = spirv_result(s, SpvOpFunctionCall, type_of(s, routine, count), words, 1 + count);
    }
    spirv_define(s, value, id, spirv_kind(insn->kind), insn->width);
}
