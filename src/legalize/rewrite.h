/* Writes a new tree, with a variable of its own: the state. That is the jump variable if the old tree leaves it free,
 * and else a local array of one word. */
#ifndef LEGALIZE_REWRITE_H
#define LEGALIZE_REWRITE_H

#include "ir/builder.h"
#include "legalize/survey.h"

struct rewrite_frame {
    uint8_t kind;
    bool completes;     /* through an earlier arm or a BREAK, or for want of an ELSE */
    uint32_t breakable; /* the index of the innermost loop or switch, this one included */
};

struct rewrite {
    struct work *work;
    const struct limits *limits;
    struct ir_builder b; /* only to append */
    struct tree *tree;
    uint32_t depth; /* the cost of the open constructs */

    ARRAY_OF(struct rewrite_frame) frames;
    bool live; /* control can reach the end of the tree so far */

    bool jump_is_taken;
    uint32_t state_array, vote_array; /* 1 more than their index, once they exist */
};

struct rewrite rewrite_start(struct work *work, struct ir_program *program, const struct tree *old,
                             const struct limits *limits);

/* A rewrite may open paths that no thread takes. Where one would reach the end of a switch's body or of the tree,
 * these two close it. */
void rewrite_add(struct rewrite *r, struct tree_node node);
struct tree *rewrite_finish(struct rewrite *r);

static inline void rewrite_add_plain(struct rewrite *r, enum tree_kind kind)
{
    rewrite_add(r, (struct tree_node){.kind = kind});
}

/* The state starts as 0. */
void rewrite_set_state(struct rewrite *r, uint32_t value);

/* Opens an IF on the state, with TREE_JUMP_IS or TREE_JUMP_IS_NOT. */
void rewrite_if_state(struct rewrite *r, enum tree_test test, uint32_t value);

/* Opens an IF on whether no thread of the group has the state 0. All of them must come here together. */
void rewrite_if_no_state_is_zero(struct rewrite *r);

/* Ends a block before the instruction `value`, and gives a new one with the rest. */
uint32_t rewrite_split_block(struct rewrite *r, uint32_t block, uint32_t value);

#endif
