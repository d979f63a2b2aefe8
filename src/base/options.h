/* What the caller asked for, as the steps read it. */
#ifndef BASE_OPTIONS_H
#define BASE_OPTIONS_H

#include "base/common.h"

/* The limits of the input contract. */
#define LIMIT_CONTAINER_SIZE ((uint32_t)64 << 20)
#define LIMIT_INSTRUCTIONS 1000000U /* also after inlining */
#define LIMIT_NESTING 256U
#define LIMIT_CALL_DEPTH 32U

struct slot_key {
    uint32_t stages; /* a bit for each dxl_stage */
    uint32_t reg_class, space, reg;
    uint32_t option; /* dxl_slot_option */
};

struct slot_setting {
    struct slot_key key;
    uint32_t value;
};

struct dxl_options {
    uint32_t exact;
    uint32_t strict;
    uint32_t check_checksum;
    uint32_t debug_names;
    uint32_t sample_count;
    struct {
        struct slot_setting *items; /* from the allocator, in the order in which they were set */
        uint32_t count, capacity;
    } slots;
    dxl_allocator allocator;
};

/* Finds the last setting that applies to one of the key's stages. */
static inline bool options_find_slot(const dxl_options *options, const struct slot_key *key, uint32_t *value)
{
    for (uint32_t i = options->slots.count; i--;) {
        const struct slot_key *set = &options->slots.items[i].key;
        if (set->stages & key->stages && set->reg_class == key->reg_class && set->space == key->space &&
            set->reg == key->reg && set->option == key->option) {
            *value = options->slots.items[i].value;
            return true;
        }
    }
    return false;
}

#endif
