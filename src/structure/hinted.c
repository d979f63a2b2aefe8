/* The short way to a tree, for a graph that is nested just as its hints say, as fxc's are.
 *
 * One walk follows the edges and needs no dominators. Each edge must lead to a block that is new, to the end of the if
 * that it is in, or out of or back around the innermost construct. At anything else the walk gives up. Where it does
 * not, the tree is the one that the general method gives. */
#include "structure/nest.h"

/* Block 0 is the entry, which no edge leads to, so 0 also stands for no block. */
struct frame {
    uint8_t kind; /* TREE_IF, TREE_ELSE once that is begun, TREE_LOOP or TREE_SWITCH */
    bool default_taken;
    uint32_t header, merge;
    uint32_t edge; /* of an if's second arm, or a switch's next case */

    /* Where control comes by running on, by BREAK and by CONTINUE. */
    uint32_t tail, exit, loop;
};

enum state { UNSEEN, AWAITED, ARRIVED_AT, WRITTEN };

struct walk {
    struct work *work;
    const struct ir_program *program;
    struct tree *tree;
    uint8_t *states;
    struct frame *top; /* the first stands for the whole program */
    bool stuck;
};

static inline void add(struct walk *w, struct tree_node node)
{
    tree_add(w->work, w->tree, node);
}

/* Returns the block to write next, or 0 if the edge ends its arm. */
static uint32_t take_edge(struct walk *w, uint32_t index)
{
    const struct ir_edge *edge = &w->program->edges.items[index];
    const struct frame *top = w->top;
    uint32_t target = edge->target;
    bool copies = nest_has_phis(w->program, &w->program->blocks.items[target]);
    if (copies)
        add(w, (struct tree_node){.kind = TREE_EDGE, .block = target, .value = edge->slot});
    if (w->states[target] == UNSEEN) {
        w->stuck |= copies && !w->program->blocks.items[target].loop;
        return target;
    }
    if (target == top->loop) {
        if (top->kind != TREE_LOOP)
            add(w, (struct tree_node){.kind = TREE_CONTINUE});
        return 0;
    }
    if (target == top->exit)
        add(w, (struct tree_node){.kind = TREE_BREAK});
    else
        w->stuck |= target != top->merge;
    w->states[target] = ARRIVED_AT;
    return 0;
}

static struct frame *open_frame(struct walk *w, enum tree_kind kind, uint32_t header)
{
    const struct ir_program *program = w->program;
    const struct ir_block *block = &program->blocks.items[header];
    uint32_t merge = block->merge < program->blocks.count ? block->merge : 0;
    if (merge) {
        w->stuck |= w->states[merge] != UNSEEN || program->blocks.items[merge].loop;
        w->states[merge] = AWAITED;
    }
    const struct frame *outer = w->top++;
    *w->top = (struct frame){.kind = kind,
                             .header = header,
                             .merge = merge,
                             .edge = block->first_edge + 1,
                             .tail = kind == TREE_LOOP ? header
                                     : merge           ? merge
                                                       : outer->tail,
                             .exit = kind == TREE_IF ? outer->exit : merge,
                             .loop = kind == TREE_LOOP ? header : outer->loop};
    return w->top;
}

static uint32_t begin_if(struct walk *w, uint32_t header)
{
    const struct ir_block *block = &w->program->blocks.items[header];
    const struct ir_edge *edges = ir_edges_of(w->program, block);
    struct frame *frame = open_frame(w, TREE_IF, header);
    bool swap = nest_swaps_arms(edges[0].target, edges[1].target, edges[0].target == frame->tail,
                                edges[1].target == frame->tail);
    add(w, (struct tree_node){.kind = TREE_IF, .test = swap ? TREE_FALSE : TREE_TRUE, .condition = block->condition});
    frame->edge -= swap;
    return take_edge(w, block->first_edge + swap);
}

/* Returns the block to write next, or 0 if control goes no further in this arm. */
static uint32_t write_block(struct walk *w, uint32_t number)
{
    const struct ir_block *block = &w->program->blocks.items[number];
    w->states[number] = WRITTEN;
    if (block->loop) {
        open_frame(w, TREE_LOOP, number);
        add(w, (struct tree_node){.kind = TREE_LOOP});
    }
    add(w, (struct tree_node){.kind = TREE_CODE, .block = number});
    if (block->exit == IR_EXIT_GOTO && (block->loop || block->merge == IR_NO_BLOCK))
        return take_edge(w, block->first_edge);
    if (block->loop || block->exit == IR_EXIT_GOTO) {
        w->stuck = true;
    } else if (block->exit == IR_EXIT_IF) {
        return begin_if(w, number);
    } else if (block->exit == IR_EXIT_SWITCH) {
        open_frame(w, TREE_SWITCH, number);
        add(w, (struct tree_node){.kind = TREE_SWITCH, .condition = block->condition});
    } else {
        w->stuck |= block->merge != IR_NO_BLOCK;
        add(w, (struct tree_node){.kind = TREE_RETURN});
    }
    return 0;
}

/* Writes the labels of a switch's next body, and returns one of their edges; or UINT32_MAX after the last body. The
 * cases must be in the order of their blocks. The default goes last among the labels of its body. */
static uint32_t write_labels(struct walk *w, struct frame *frame)
{
    const struct ir_block *block = &w->program->blocks.items[frame->header];
    const struct ir_edge *edges = w->program->edges.items;
    uint32_t end = block->first_edge + block->edge_count, taken = UINT32_MAX;
    uint32_t by_default = frame->default_taken ? UINT32_MAX : edges[block->first_edge].target;
    uint32_t body = min_u32(frame->edge < end ? edges[frame->edge].target : UINT32_MAX, by_default);
    for (; frame->edge < end && edges[frame->edge].target <= body; taken = frame->edge++) {
        w->stuck |= edges[frame->edge].target != body;
        add(w, (struct tree_node){.kind = TREE_CASE, .value = edges[frame->edge].value});
    }
    if (frame->default_taken || by_default != body)
        return taken;
    frame->default_taken = true;
    add(w, (struct tree_node){.kind = TREE_DEFAULT});
    return block->first_edge;
}

/* Goes on with the next arm of the innermost construct, or else after it. Returns as write_block() does. */
static uint32_t resume(struct walk *w)
{
    struct frame *frame = w->top;
    if (frame->kind == TREE_IF) {
        frame->kind = TREE_ELSE;
        add(w, (struct tree_node){.kind = TREE_ELSE});
        return take_edge(w, frame->edge);
    }
    uint32_t edge = frame->kind == TREE_SWITCH ? write_labels(w, frame) : UINT32_MAX;
    if (edge != UINT32_MAX)
        return take_edge(w, edge);

    w->tree->nodes.count -= ARRAY_LAST(w->tree->nodes).kind == TREE_ELSE;
    add(w, (struct tree_node){.kind = frame->kind == TREE_ELSE   ? TREE_END_IF
                                      : frame->kind == TREE_LOOP ? TREE_END_LOOP
                                                                 : TREE_END_SWITCH});
    w->top--;
    w->stuck |= frame->merge && w->states[frame->merge] != ARRIVED_AT;
    return frame->merge;
}

bool nest_by_hints(struct work *work, const struct ir_program *program, struct tree *tree)
{
    uint32_t count = program->blocks.count;
    struct frame *frames = WORK_NEW(work, struct frame, (size_t)count + 1);
    struct walk w = {work, program, tree, WORK_ZEROED(work, uint8_t, count), frames, false};
    frames[0] = (struct frame){.kind = TREE_CODE};
    ARRAY_START(work, tree->nodes, 2 * count + program->edges.count);
    for (uint32_t next = write_block(&w, 0); !w.stuck && (next || w.top != frames);)
        next = next ? write_block(&w, next) : resume(&w);
    return !w.stuck;
}
