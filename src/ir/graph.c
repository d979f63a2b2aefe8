/* Predecessors, and dominators by the simple form of Lengauer and Tarjan's algorithm (1979). */
#include "ir/graph.h"

/* Counts each block's predecessors into first[block + 2], or if there is room for them, lists them. */
static void sweep_edges(struct work *work, const struct ir_program *program, const struct ir_predecessors *found)
{
    uint32_t *last_from = WORK_ZEROED(work, uint32_t, program->blocks.count);
    for (uint32_t from = 0; from < program->blocks.count; from++) {
        const struct ir_block *block = &program->blocks.items[from];
        for (uint32_t i = 0; i < block->edge_count; i++) {
            const struct ir_edge *edge = &ir_edges_of(program, block)[i];
            if (last_from[edge->target] == from + 1)
                continue;
            last_from[edge->target] = from + 1;
            if (found->arrivals)
                found->arrivals[found->first[edge->target + 1]++] = (struct ir_arrival){from, edge->slot};
            else
                found->first[edge->target + 2]++;
        }
    }
}

struct ir_predecessors ir_find_predecessors(struct work *work, const struct ir_program *program)
{
    uint32_t count = program->blocks.count;
    struct ir_predecessors found = {.first = WORK_ZEROED(work, uint32_t, (size_t)count + 2)};
    sweep_edges(work, program, &found);
    for (uint32_t i = 0; i < count; i++)
        found.first[i + 2] += found.first[i + 1];
    found.arrivals = WORK_NEW(work, struct ir_arrival, found.first[count + 1]);
    sweep_edges(work, program, &found);
    return found;
}

/* Vertices are numbered from 1 in the order of a depth-first search, and 0 is none. */
struct vertex {
    uint32_t block, parent, edges_tried;
    uint32_t semidominator, dominator;
    uint32_t ancestor, best; /* the forest of linked vertices */
    uint32_t bucket, next_in_bucket;
    uint32_t next_place; /* for the next subtree that it dominates */
};

struct search {
    struct vertex *vertices;
    uint32_t count;
    uint32_t *number; /* of each block */
    uint32_t *path;
};

static uint32_t add_vertex(struct search *s, uint32_t block, uint32_t parent)
{
    uint32_t v = s->number[block] = ++s->count;
    s->vertices[v] = (struct vertex){.block = block, .parent = parent, .semidominator = v, .best = v};
    return v;
}

static void number_blocks(struct search *s, const struct ir_program *program)
{
    for (uint32_t v = add_vertex(s, 0, 0); v;) {
        struct vertex *vertex = &s->vertices[v];
        const struct ir_block *block = &program->blocks.items[vertex->block];
        if (vertex->edges_tried == block->edge_count) {
            v = vertex->parent;
            continue;
        }
        uint32_t target = ir_edges_of(program, block)[vertex->edges_tried++].target;
        if (!s->number[target])
            v = add_vertex(s, target, v);
    }
}

/* The vertex with the least semidominator between `v` and its root in the forest. Compresses that path. */
static uint32_t evaluate(const struct search *s, uint32_t v)
{
    struct vertex *vertices = s->vertices;
    uint32_t length = 0;
    for (uint32_t u = v; vertices[vertices[u].ancestor].ancestor; u = vertices[u].ancestor)
        s->path[length++] = u;
    while (length) {
        struct vertex *vertex = &vertices[s->path[--length]];
        const struct vertex *ancestor = &vertices[vertex->ancestor];
        if (vertices[ancestor->best].semidominator < vertices[vertex->best].semidominator)
            vertex->best = ancestor->best;
        vertex->ancestor = ancestor->ancestor;
    }
    return vertices[v].best;
}

static void find_dominators(const struct search *s, const struct ir_predecessors *predecessors)
{
    struct vertex *vertices = s->vertices;
    for (uint32_t w = s->count; w > 1; w--) {
        struct vertex *vertex = &vertices[w];
        for (uint32_t i = predecessors->first[vertex->block]; i < predecessors->first[vertex->block + 1]; i++) {
            uint32_t v = s->number[predecessors->arrivals[i].from];
            if (v)
                vertex->semidominator = min_u32(vertex->semidominator, vertices[evaluate(s, v)].semidominator);
        }
        vertex->next_in_bucket = vertices[vertex->semidominator].bucket;
        vertices[vertex->semidominator].bucket = w;
        vertex->ancestor = vertex->parent;
        for (uint32_t v = vertices[vertex->parent].bucket; v; v = vertices[v].next_in_bucket) {
            uint32_t u = evaluate(s, v);
            vertices[v].dominator = vertices[u].semidominator < vertices[v].semidominator ? u : vertex->parent;
        }
        vertices[vertex->parent].bucket = 0;
    }
    for (uint32_t w = 2; w <= s->count; w++) {
        if (vertices[w].dominator != vertices[w].semidominator)
            vertices[w].dominator = vertices[vertices[w].dominator].dominator;
    }
}

const struct ir_dominance *ir_find_dominance(struct work *work, const struct ir_program *program,
                                             const struct ir_predecessors *predecessors)
{
    uint32_t count = program->blocks.count;
    struct search s = {
        .vertices = WORK_ZEROED(work, struct vertex, (size_t)count + 1),
        .number = WORK_ZEROED(work, uint32_t, count),
        .path = WORK_NEW(work, uint32_t, count),
    };
    number_blocks(&s, program);
    find_dominators(&s, predecessors);

    struct ir_dominance *dominance = WORK_ZEROED(work, struct ir_dominance, count);
    for (uint32_t w = s.count; w > 0; w--) {
        uint32_t size = ++dominance[s.vertices[w].block].size;
        if (w > 1)
            dominance[s.vertices[s.vertices[w].dominator].block].size += size;
    }
    for (uint32_t w = 1; w <= s.count; w++) {
        struct vertex *vertex = &s.vertices[w];
        struct ir_dominance *own = &dominance[vertex->block];
        own->place = s.vertices[vertex->dominator].next_place;
        s.vertices[vertex->dominator].next_place += own->size;
        vertex->next_place = own->place + 1;
    }
    return dominance;
}
