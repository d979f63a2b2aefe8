/* Facts about any control flow graph whose edges lead to blocks. Translating needs neither. */
#ifndef IR_GRAPH_H
#define IR_GRAPH_H

#include "ir/ir.h"

struct ir_arrival {
    uint32_t from;
    uint32_t slot; /* of the first edge from there */
};

/* The distinct predecessors of block b, unreachable ones too, are arrivals[first[b]] up to arrivals[first[b + 1]], in
 * the order of their numbers. */
struct ir_predecessors {
    uint32_t *first;
    struct ir_arrival *arrivals;
};

struct ir_predecessors ir_find_predecessors(struct work *work, const struct ir_program *program);

/* A block's place in a preorder of the dominator tree, and how many blocks it dominates: none if it is unreachable. */
struct ir_dominance {
    uint32_t place, size;
};

const struct ir_dominance *ir_find_dominance(struct work *work, const struct ir_program *program,
                                             const struct ir_predecessors *predecessors);

/* Every block dominates an unreachable one. */
static inline bool ir_dominates(const struct ir_dominance *dominance, uint32_t a, uint32_t b)
{
    return !dominance[b].size || dominance[b].place - dominance[a].place < dominance[a].size;
}

#endif
