/* Direct3D's discard leaves a helper invocation running, as demotion does. That needs an extension, so OpKill stands in
 * wherever no derivative can follow. */
#include "emit/spirv/emitter.h"

/* One past the block's last instruction that depends on the quad, or 0. */
static uint32_t convergent_end(const struct ir_program *program, const struct ir_block *block)
{
    for (uint32_t end = block->end; end > block->first; end--) {
        if (ir_ops[program->insns.items[end - 1].op].traits & IR_CONVERGENT)
            return end;
    }
    return 0;
}

static void find_helpers_end(struct spirv *s)
{
    uint32_t loop_end = 0; /* of the outermost loop around a node: all of it may run again */
    for (uint32_t at = 0; at < s->tree->nodes.count; at++) {
        const struct tree_node *node = &s->tree->nodes.items[at];
        if (node->kind == TREE_LOOP)
            loop_end = max_u32(loop_end, node->next);
        uint32_t end = node->kind == TREE_CODE ? convergent_end(s->program, &s->program->blocks.items[node->block]) : 0;
        if (end) {
            s->helpers_end.node = max_u32(at, loop_end);
            s->helpers_end.value = end;
        }
    }
    s->helpers_end.known = true;
}

static bool needs_helper(struct spirv *s, uint32_t value)
{
    if (s->ordered)
        return true; /* to reach the end of the interlock */
    if (!(s->program->traits & IR_CONVERGENT))
        return false;
    if (!s->helpers_end.known)
        find_helpers_end(s);
    return s->node < s->helpers_end.node || (s->node == s->helpers_end.node && value < s->helpers_end.value);
}

void spirv_discard(struct spirv *s, uint32_t value, uint32_t when)
{
    uint32_t header;
    if (!needs_helper(s, value)) {
        /* The tree goes on after a discard, so the code that follows has to stay reachable. */
        uint32_t merge = spirv_begin_if(s, when ? when : spirv_scalar(s, IR_BOOL, true), &header);
        spirv_open(&s->code, SpvOpKill, 0);
        spirv_label(s, merge);
        return;
    }

    spirv_need(s, SPIRV_DEMOTE);
    uint32_t merge = when ? spirv_begin_if(s, when, &header) : 0;
    spirv_open(&s->code, SpvOpDemoteToHelperInvocation, 0);
    if (merge) {
        SPIRV_DO(s, SpvOpBranch, merge);
        spirv_label(s, merge);
    }
}
