/* Seeded control flow graphs, as compute shaders in IR text, with what a direct walk of each gives.
 *
 * Every node and edge is mixed into an accumulator, which each thread at last stores to its word of u0. Two more values
 * swap places on each edge, and each node reads one from a dominator, so phis and spills are tested too. */
#ifndef TESTS_STRUCTURE_GRAPH_H
#define TESTS_STRUCTURE_GRAPH_H

#include "ir/ir.h"

#define GRAPH_THREADS 4
#define GRAPH_WORDS (GRAPH_THREADS + 1) /* of u0, which starts as zeros */

enum graph_family {
    GRAPH_PLAIN,    /* any graph, some with hints at random. Each decision hashes the node's visit count */
    GRAPH_BARRIERS, /* with barriers anywhere, and decisions that are uniform, uniform in truth only, or divergent */
    GRAPH_DEEP,     /* ifs, loops and switches nested past WGSL's limits, with exits across them */
    GRAPH_WIDE,     /* a switch with more labels than WGSL allows */
    GRAPH_FAMILIES
};

struct graph_case {
    const char *text;
    uint32_t nodes;
    uint32_t expected[GRAPH_THREADS];
};

/* Each thread has a seed of its own, with which the walk ends. */
struct graph_case graph_case(struct work *work, enum graph_family family, uint32_t number);

#endif
