/* A hash table from 64-bit keys to 32-bit values, in the work's arena. All zeros is empty. */
#ifndef BASE_MAP_H
#define BASE_MAP_H

#include "base/work.h"

#define MAP_ABSENT UINT32_MAX

struct map_entry {
    uint64_t key;
    uint32_t value;
    bool filled;
};

struct map {
    struct map_entry *entries;
    uint32_t count, capacity;
};

#ifdef __wasm__
/* Addresses are the same in every run there, so the host fills this with random bits: see web/module/instance.js. */
extern uint64_t host_salt;
#define MAP_SECRET host_salt
#else
#define MAP_SECRET 0
#endif

/* A file could hold keys that were chosen to collide. It cannot know this, since addresses are random. No result may
 * depend on the order of a table that uses it. */
static inline uint64_t map_salt(const void *table)
{
    return ((uintptr_t)table ^ MAP_SECRET) * UINT64_C(0x9e3779b97f4a7c15);
}

static inline uint64_t map_key(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* The entry that holds `key`, or the empty one where it belongs. The map has a capacity. */
static inline struct map_entry *map_probe(const struct map *map, uint64_t key)
{
    uint32_t slot = (uint32_t)((key ^ key >> 29 ^ map_salt(map->entries)) * UINT64_C(0x9e3779b97f4a7c15) >> 32);
    for (;; slot++) {
        struct map_entry *entry = &map->entries[slot & (map->capacity - 1)];
        if (!entry->filled || entry->key == key)
            return entry;
    }
}

static inline uint32_t map_get(const struct map *map, uint64_t key)
{
    const struct map_entry *entry = map->count ? map_probe(map, key) : NULL;
    return entry && entry->filled ? entry->value : MAP_ABSENT;
}

/* An empty map with room for `capacity` / 2 keys, which saves growing. `capacity` is a power of two. */
static inline struct map map_new(struct work *work, uint32_t capacity)
{
    return (struct map){WORK_ZEROED(work, struct map_entry, capacity), 0, capacity};
}

/* Returns false, and keeps the old value, if the key is already there. */
bool map_add(struct work *work, struct map *map, uint64_t key, uint32_t value);

#endif
