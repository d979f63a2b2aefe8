/* Variables for a tree that is not direct.
 *
 * A value dominates the rest of the arm or body in which it is defined. One that is used anywhere else is stored to a
 * variable, and loaded again by each block that needs it. A phi has a second variable, which edges write and only the
 * phi reads, so that the copies on an edge cannot disturb each other. */
#include "emit/spirv/flow.h"

struct plan {
    struct spirv *s;
    uint32_t *reach; /* of each value that has been defined: the node that ends its arm */
    uint32_t node;
};

/* The zero is never read. Without it NVIDIA's compiler can lose a value that only some cases of a switch store. */
static uint32_t variable_for(struct spirv *s, const struct ir_insn *insn)
{
    enum ir_kind kind = spirv_kind(insn->kind);
    if (ir_is_sized(kind)) {
        uint32_t type = spirv_type(s, kind, insn->width);
        return spirv_variable(s, SpvStorageClassFunction, type, spirv_null(s, type));
    }
    uint32_t zero = spirv_splat(s, kind, 0, insn->width);
    return spirv_plain_variable(s, SpvStorageClassFunction, kind, insn->width, zero);
}

/* The ID of a spilled value is good in one block only, so it has no key by which to skip that check. */
static void hold(struct spirv *s, uint32_t value, uint32_t id, uint32_t label)
{
    const struct ir_insn *insn = &s->program->insns.items[value];
    spirv_define(s, value, id, spirv_kind(insn->kind), insn->width);
    s->values[value].key = 0;
    s->spills[value].label = label;
}

static void plan_use(struct plan *plan, ir_ref ref)
{
    struct spirv *s = plan->s;
    if (ir_insn_of(s->program, ref)->kind == IR_HANDLE)
        ref = ir_insn_of(s->program, ref)->index; /* a descriptor is loaded where it is used */
    uint32_t value = ir_value(ref);
    if (!ref || ir_is_constant(s->program, ref) || plan->node < plan->reach[value] || s->spills[value].variable)
        return;
    s->spills[value].variable = variable_for(s, ir_insn_of(s->program, ref));
    hold(s, value, 0, 0);
}

static void plan_code(struct plan *plan, const struct ir_block *block, uint32_t reach)
{
    for (uint32_t value = block->first; value < block->end; value++) {
        const struct ir_insn *insn = &plan->s->program->insns.items[value];
        for (unsigned i = 0; i < ir_ops[insn->op].operand_count; i++)
            plan_use(plan, insn->arg[i]);
        plan->reach[value] = reach;
    }
}

static void plan_edge(struct plan *plan, const struct tree_node *edge)
{
    struct spirv *s = plan->s;
    const struct spirv_phis *phis = spirv_phis_of(s, edge->block);
    for (uint32_t i = 0; i < phis->count; i++) {
        const struct ir_insn *phi = &s->program->insns.items[phis->items[i]];
        plan_use(plan, ir_phi_sources(s->program, phi)[edge->value]);
        if (!s->spills[phis->items[i]].second)
            s->spills[phis->items[i]].second = variable_for(s, phi);
    }
}

void spirv_plan_spills(struct spirv *s)
{
    s->spills = WORK_ZEROED(s->work, struct spirv_spill, s->program->insns.count);
    struct plan plan = {s, WORK_ZEROED(s->work, uint32_t, s->program->insns.count), 0};
    uint32_t *reach = WORK_NEW(s->work, uint32_t, s->tree->depth + 1);
    *reach = s->tree->nodes.count;

    for (; plan.node < s->tree->nodes.count; plan.node++) {
        const struct tree_node *node = &s->tree->nodes.items[plan.node];
        if (node->kind == TREE_CODE)
            plan_code(&plan, &s->program->blocks.items[node->block], *reach);
        else if (node->kind == TREE_EDGE)
            plan_edge(&plan, node);
        else if ((node->kind == TREE_IF || node->kind == TREE_SWITCH) && !spirv_tests_jump(node))
            plan_use(&plan, node->condition);

        if (tree_opens(node->kind))
            *++reach = node->next;
        else if (tree_divides(node->kind))
            *reach = node->next;
        else if (tree_closes(node->kind))
            reach--;
    }
}

void spirv_spill(struct spirv *s, uint32_t value)
{
    uint32_t variable = s->spills[value].variable;
    if (!variable)
        return;

    /* A load may have left out the components that nothing reads. */
    const struct ir_insn *insn = &s->program->insns.items[value];
    unsigned swizzle = 0;
    for (unsigned component = 0; component < insn->width; component++)
        swizzle |= (insn->read >> component & 1 ? component : lowest_bit(insn->read)) << 2 * component;

    /* For this one read, the value is still the one that was just computed. */
    s->spills[value].variable = 0;
    s->values[value].forms = 0;
    uint32_t id = spirv_operand(s, ir_ref_of(value, swizzle, insn->width), spirv_kind(insn->kind));
    s->spills[value].variable = variable;

    SPIRV_DO(s, SpvOpStore, variable, id);
    hold(s, value, id, s->label);
}

void spirv_reload(struct spirv *s, uint32_t value)
{
    if (s->spills[value].label == s->label)
        return;
    const struct ir_insn *insn = &s->program->insns.items[value];
    uint32_t type = spirv_type(s, spirv_kind(insn->kind), insn->width);
    hold(s, value, SPIRV_RESULT(s, SpvOpLoad, type, s->spills[value].variable), s->label);
}
