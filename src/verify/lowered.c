#include "verify/lowered.h"

#include "ir/waves.h"
#include "pass/bind.h"
#include "pass/rewrite.h"

/* ---- The interface: a job binds by Direct3D's registers, so these must still mean the same ---- */

static bool has_resource(const struct ir_interface *lifted, const struct ir_resource *wanted)
{
    for (uint32_t i = 0; i < lifted->resources.count; i++) {
        const struct ir_resource *own = &lifted->resources.items[i];
        if (own->role == wanted->role && own->reg_class == wanted->reg_class && own->space == wanted->space &&
            own->reg == wanted->reg && own->count == wanted->count && own->shape == wanted->shape &&
            own->kind == wanted->kind)
            return true;
    }
    return false;
}

static bool has_varying(const struct ir_interface *lowered, const struct ir_varying *wanted)
{
    for (uint32_t i = 0; i < lowered->varyings.count; i++) {
        const struct ir_varying *own = &lowered->varyings.items[i];
        if (own->output == wanted->output && own->system == wanted->system && own->reg == wanted->reg &&
            own->component == wanted->component && own->width == wanted->width)
            return true;
    }
    return false;
}

/* Where a target lacks a kind of sample, another stands in for it, with fewer operands or a level of its own. */
static bool samples_alike(const struct ir_program *lifted, const struct ir_program *lowered)
{
    const struct ir_program *programs[] = {lifted, lowered};
    uint32_t widths[2][IR_OP_COUNT] = {0};
    for (unsigned p = 0; p < 2; p++) {
        for (uint32_t i = 0; i < programs[p]->insns.count; i++) {
            const struct ir_insn *insn = &programs[p]->insns.items[i];
            for (unsigned k = 0; ir_has(insn, IR_SAMPLER) && k < IR_MOST_OPERANDS; k++)
                widths[p][insn->op] += insn->arg[k] ? ir_width(insn->arg[k]) : 0;
        }
    }
    return !memcmp(widths[0], widths[1], sizeof widths[0]);
}

static const char *in_another_form(struct work *work, const struct ir_resource *resource)
{
    return work_format(work, "the host has to bind %s in another form", pass_slot_name(work, resource));
}

const char *lowered_array_obstacle(struct work *work, const struct ir_program *lifted)
{
    for (uint32_t i = 0; i < lifted->interface.resources.count; i++) {
        const struct ir_resource *resource = &lifted->interface.resources.items[i];
        if (resource->use.access && (resource->count != 1 || resource->shape == DXL_SHAPE_2D_MS_ARRAY))
            return in_another_form(work, resource);
    }
    return NULL;
}

const char *lowered_obstacle(struct work *work, const struct ir_program *lifted, const struct ir_program *lowered)
{
    const struct ir_interface *before = &lifted->interface, *after = &lowered->interface;
    if (after->stage != before->stage)
        return "it becomes a compute shader, with buffers for its inputs and outputs";
    if (lifted->traits & IR_WAVE && !(lowered->traits & IR_LANES))
        return "the target has no waves in this stage, so each invocation is alone in its own";
    for (uint32_t i = 0; i < after->resources.count; i++) {
        const struct ir_resource *resource = &after->resources.items[i];
        if (resource->use.access && resource->role != IR_ROLE_DRAW_BASES && !has_resource(before, resource))
            return in_another_form(work, resource);
    }
    for (uint32_t i = 0; i < before->varyings.count; i++) {
        const struct ir_varying *varying = &before->varyings.items[i];
        if ((varying->output || varying->used) && !has_varying(after, varying))
            return work_format(work, "the target lacks one of its %s system values",
                               varying->output ? "output" : "input");
    }
    return samples_alike(lifted, lowered) ? NULL : "the target lacks one of its kinds of sample, and only comes close";
}

/* ---- Calls ---- */

struct inlining {
    struct rewriter *r;
    const struct ir_program *body;
    const ir_ref *operands;
    ir_ref *values; /* for each of the body's */
    ir_ref result;
};

static ir_ref inline_call(struct rewriter *r, const struct ir_program *caller, const struct ir_insn *call);

static ir_ref mapped(const struct inlining *in, ir_ref ref)
{
    const struct ir_insn *insn = ir_insn_of(in->body, ref);
    return ir_swizzle(
        insn->op == IR_CONST ? ir_constants(&in->r->b, insn->words, insn->width) : in->values[ir_value(ref)], ref);
}

static void inline_insn(struct inlining *in, uint32_t value)
{
    struct ir_insn insn = in->body->insns.items[value];
    if (insn.op == IR_NOP || insn.op == IR_CONST || insn.op == IR_PHI)
        return;
    insn.read = 0;
    for (unsigned i = 0; i < ir_ops[insn.op].operand_count; i++)
        insn.arg[i] = insn.arg[i] ? mapped(in, insn.arg[i]) : IR_NONE;

    /* The executor takes any angle, and one with its turns taken off would round differently from the bytecode's. */
    if (insn.op == IR_SIN || insn.op == IR_COS)
        insn.x = in->operands[0];
    if (insn.op == IR_OUTPUT)
        in->result = insn.written;
    else if (insn.op == IR_INPUT)
        in->values[value] = in->operands[insn.imm];
    else
        in->values[value] = insn.op == IR_CALL ? inline_call(in->r, in->body, &insn) : ir_build(&in->r->b, &insn);
}

/* Takes an edge: gives the phis of its target their sources, all at once. */
static const struct ir_block *take_edge(struct inlining *in, const struct ir_edge *edge)
{
    const struct ir_block *block = &in->body->blocks.items[edge->target];
    ir_ref *values = work_copy(in->r->b.work, in->values, in->body->insns.count, sizeof *values);
    for (uint32_t i = block->first; i < block->end; i++) {
        const struct ir_insn *insn = &in->body->insns.items[i];
        if (insn->op == IR_PHI)
            values[i] = mapped(in, ir_phi_sources(in->body, insn)[edge->slot]);
    }
    in->values = values;
    return block;
}

/* A routine only branches to count the rounds of a loop, so following its branches unrolls it. None calls itself. */
static ir_ref inline_call(struct rewriter *r, const struct ir_program *caller, const struct ir_insn *call)
{
    const struct ir_program *body = caller->callees.items[call->imm].routine->body;
    struct inlining in = {r, body, call->arg, WORK_ZEROED(r->b.work, ir_ref, body->insns.count), IR_NONE};
    for (const struct ir_block *block = body->blocks.items;;) {
        for (uint32_t i = block->first; i < block->end; i++)
            inline_insn(&in, i);
        if (block->exit == IR_EXIT_RETURN)
            return in.result;
        ir_ref condition = block->condition ? mapped(&in, block->condition) : IR_NONE;
        if (block->exit == IR_EXIT_SWITCH || (condition && !ir_is_constant(r->to, condition)))
            work_fail(r->b.work, DXL_ERROR_INTERNAL, "a routine branches on its operands");
        block = take_edge(&in, ir_edges_of(body, block) + (condition && !ir_constant_word(r->to, condition, 0)));
    }
}

/* The coverage by which WGSL tells a helper has no name, and a job need not have one. */
static bool is_added_coverage(const struct ir_varying *varying)
{
    return varying->system == IR_SYSTEM_COVERAGE && !*varying->semantic;
}

static ir_ref replace(struct rewriter *r, const struct ir_insn *insn)
{
    if (insn->op == IR_INPUT && is_added_coverage(&r->to->interface.varyings.items[insn->imm]))
        return ir_mask(&r->b, ir_unary(&r->b, IR_LNOT, ir_across(&r->b, IR_IS_HELPER, IR_NONE, IR_NONE)));
    return insn->op == IR_CALL ? inline_call(r, r->from, insn) : rewrite_copy(r, insn);
}

struct ir_program *lowered_for_executor(struct work *work, struct ir_program *program)
{
    /* A job's IDs have no bases, so these must read as 0, as what nothing binds does. */
    for (uint32_t i = 0; i < program->interface.resources.count; i++) {
        if (program->interface.resources.items[i].role == IR_ROLE_DRAW_BASES)
            program->interface.resources.items[i].space = DXL_SPACE_ADDED;
    }
    bool changes = program->callees.count;
    for (uint32_t i = 0; i < program->interface.varyings.count; i++)
        changes |= is_added_coverage(&program->interface.varyings.items[i]);
    return changes ? pass_rewrite(work, program, &(struct rewrite_rules){.replace = replace}) : program;
}
