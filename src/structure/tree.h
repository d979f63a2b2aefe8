/* The structured program: nested ifs, loops and switches over the blocks of an ir_program.
 *
 * The tree is stored flat, in the order in which it prints, so that every reader is one loop with a small stack:
 *
 *     IF ... [ELSE ...] END_IF        LOOP ... END_LOOP        SWITCH (CASE | DEFAULT)+ ... END_SWITCH
 *
 * A loop repeats when control reaches its end. BREAK leaves the innermost loop or switch, and CONTINUE goes to the
 * start of the innermost loop, as in C. A switch has exactly one DEFAULT; labels in a row share a body, and control
 * never reaches the end of a body, nor the end of the tree. Nothing follows a statement that never completes, within
 * its arm or body. Each reachable block appears once, and unreachable ones not at all. */
#ifndef STRUCTURE_TREE_H
#define STRUCTURE_TREE_H

#include "ir/ir.h"

enum tree_kind {
    TREE_CODE, /* the instructions of `block` */
    TREE_EDGE, /* gives all phis of `block` their source at slot `value`, in parallel. Only for a block with phis */
    TREE_IF,
    TREE_ELSE,
    TREE_END_IF,
    TREE_LOOP,
    TREE_END_LOOP,
    TREE_SWITCH, /* on `condition`, or on the jump variable if that is IR_NONE */
    TREE_CASE,   /* for `value` */
    TREE_DEFAULT,
    TREE_END_SWITCH,
    TREE_BREAK,
    TREE_CONTINUE,
    TREE_RETURN,
    TREE_SET_JUMP /* sets the jump variable, a u32 that starts as 0, to `value` */
};

enum tree_test {
    TREE_TRUE,  /* `condition` holds */
    TREE_FALSE, /* `condition` does not hold */
    TREE_JUMP_IS,
    TREE_JUMP_IS_NOT,
    TREE_JUMP_ABOVE /* all three: the jump variable against `value` */
};

struct tree_node {
    uint8_t kind;
    uint8_t test; /* of an IF */
    /* From WGSL's legalizer, on an IF or SWITCH that the whole group reaches: what it tests is the same in every
     * invocation, but has to pass through workgroup memory for the target to see that. */
    bool broadcast;
    uint32_t block;
    uint32_t value;
    ir_ref condition;
    uint32_t next; /* of a node that opens or divides a construct: the index of its next ELSE, label or END */
};

struct tree {
    ARRAY_OF(struct tree_node) nodes;
    uint32_t depth; /* the deepest nesting of constructs */
    bool uses_jump;

    /* The tree's control flow is the graph's own, so SSA form holds in it: every value dominates its uses, and a
     * block with phis comes first in a LOOP or right after an END, where every way in has its EDGE as the last thing
     * before the LOOP, BREAK, CONTINUE, ELSE or END that takes it there. Otherwise phis, and values that are used
     * outside their block, have to live in variables. */
    bool direct;
};

/* Takes any finished program, honouring its hints. */
struct tree *structurize(struct work *work, const struct ir_program *program);

/* ---- For those who build trees ---- */

static inline bool tree_opens(enum tree_kind kind)
{
    return kind == TREE_IF || kind == TREE_LOOP || kind == TREE_SWITCH;
}

static inline bool tree_is_label(enum tree_kind kind)
{
    return kind == TREE_CASE || kind == TREE_DEFAULT;
}

static inline bool tree_divides(enum tree_kind kind)
{
    return kind == TREE_ELSE || tree_is_label(kind);
}

static inline bool tree_closes(enum tree_kind kind)
{
    return kind == TREE_END_IF || kind == TREE_END_LOOP || kind == TREE_END_SWITCH;
}

static inline void tree_add(struct work *work, struct tree *tree, struct tree_node node)
{
    *ARRAY_PUSH(work, tree->nodes) = node;
}

/* Works out every `next`, and `depth`, once all nodes are there. */
void tree_link(struct tree *tree);

#endif
