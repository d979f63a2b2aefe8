#include "base/map.h"

static void grow(struct work *work, struct map *map)
{
    struct map old = *map;
    map->capacity = max_u32(old.capacity * 4, 16);
    map->entries = WORK_ZEROED(work, struct map_entry, map->capacity);
    for (uint32_t i = 0; i < old.capacity; i++) {
        if (old.entries[i].filled)
            *map_probe(map, old.entries[i].key) = old.entries[i];
    }
}

bool map_add(struct work *work, struct map *map, uint64_t key, uint32_t value)
{
    if (map->count >= map->capacity / 2)
        grow(work, map);
    struct map_entry *entry = map_probe(map, key);
    if (entry->filled)
        return false;
    *entry = (struct map_entry){key, value, true};
    map->count++;
    return true;
}
