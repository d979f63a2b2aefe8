#include "legalize/survey.h"

static unsigned own_traits(const struct ir_program *program, const struct tree_node *node)
{
    if (node->kind >= TREE_BREAK && node->kind <= TREE_RETURN)
        return SURVEY_BREAKS << (node->kind - TREE_BREAK);
    if (node->kind != TREE_CODE || !program->has_barrier)
        return 0;
    const struct ir_block *block = &program->blocks.items[node->block];
    for (uint32_t i = block->first; i < block->end; i++) {
        if (program->insns.items[i].op == IR_BARRIER && program->insns.items[i].imm & IR_BARRIER_WAIT)
            return SURVEY_WAITS;
    }
    return 0;
}

static void close_construct(struct statement *construct, enum tree_kind kind, const struct limits *limits)
{
    construct->height += limits_cost(limits, kind);
    if (kind != TREE_IF)
        construct->traits &= ~SURVEY_BREAKS;
    if (kind == TREE_LOOP)
        construct->traits &= ~SURVEY_CONTINUES;
    if (construct->labels > limits->labels)
        construct->traits |= SURVEY_WIDE_SWITCH;
}

const struct statement *survey_tree(struct work *work, const struct ir_program *program, const struct tree *tree,
                                    const struct limits *limits)
{
    /* One more stands for the whole tree. */
    struct statement *statements = WORK_ZEROED(work, struct statement, (size_t)tree->nodes.count + 1);
    uint32_t *open = WORK_NEW(work, uint32_t, (size_t)tree->depth + 1);
    *open = tree->nodes.count;
    for (uint32_t i = 0; i < tree->nodes.count; i++) {
        const struct tree_node *node = &tree->nodes.items[i];
        if (tree_opens(node->kind)) {
            *++open = i;
            continue;
        }
        struct statement *finished = &statements[i];
        if (tree_closes(node->kind)) {
            finished = &statements[*open];
            close_construct(finished, tree->nodes.items[*open--].kind, limits);
        }
        finished->traits |= own_traits(program, node);
        finished->end = i + 1;

        struct statement *parent = &statements[*open];
        parent->traits |= finished->traits;
        parent->height = max_u32(parent->height, finished->height);
        parent->labels += tree_is_label(node->kind);
    }
    return statements;
}
