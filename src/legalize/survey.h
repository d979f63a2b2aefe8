/* What each statement of a tree holds. A statement is a whole construct, or any node outside one's punctuation. */
#ifndef LEGALIZE_SURVEY_H
#define LEGALIZE_SURVEY_H

#include "structure/tree.h"

struct limits {
    uint32_t depth;             /* the most that the constructs around a node may cost together */
    uint32_t cost, switch_cost; /* of an if or loop, and of a switch */
    uint32_t labels;            /* in one switch */
};

static inline uint32_t limits_cost(const struct limits *limits, enum tree_kind kind)
{
    return kind == TREE_SWITCH ? limits->switch_cost : limits->cost;
}

enum survey_trait {
    SURVEY_BREAKS = 1, /* these three: out of the statement */
    SURVEY_CONTINUES = 2,
    SURVEY_RETURNS = 4,
    SURVEY_LEAVES = SURVEY_BREAKS | SURVEY_CONTINUES | SURVEY_RETURNS,
    SURVEY_WAITS = 8,       /* at a barrier */
    SURVEY_WIDE_SWITCH = 16 /* with too many labels */
};

struct statement {
    uint32_t end;    /* the index after its last node */
    uint32_t height; /* the cost of its deepest nesting */
    uint32_t labels; /* of a switch */
    uint8_t traits;
};

/* Gives each statement at the index of its first node. */
const struct statement *survey_tree(struct work *work, const struct ir_program *program, const struct tree *tree,
                                    const struct limits *limits);

#endif
