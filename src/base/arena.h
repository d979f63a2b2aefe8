/* A bump allocator whose memory is given back all at once.
 *
 * Chunks are kept across resets, searched in order and only ever added at the end. So any sequence of requests that
 * the arena has served before is served again without a call to the allocator. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include "base/common.h"

#define ARENA_ALIGNMENT 8

struct arena {
    uint8_t *next;
    size_t left; /* a multiple of ARENA_ALIGNMENT */
    struct arena_chunk *first, *current;
    dxl_allocator allocator;
};

/* A copy of `allocator`, or malloc and free if it is NULL. */
dxl_allocator allocator_or_default(const dxl_allocator *allocator);

void arena_init(struct arena *arena, const dxl_allocator *allocator);
void arena_reset(struct arena *arena);
void arena_release(struct arena *arena);

/* Moves on to a chunk with `size` bytes left. Returns false when out of memory. */
bool arena_advance(struct arena *arena, size_t size);

/* Takes `size` bytes, which the current chunk must have left. */
static inline void *arena_take(struct arena *arena, size_t size)
{
    void *memory = arena->next;
    size = (size + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);
    arena->next += size;
    arena->left -= size;
    return memory;
}

#endif
