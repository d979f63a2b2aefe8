/* What the caller asked for, as the steps read it. */
#ifndef BASE_OPTIONS_H
#define BASE_OPTIONS_H

#include "base/common.h"

/* The limits of the input contract. */
#define LIMIT_CONTAINER_SIZE ((uint32_t)64 << 20)
#define LIMIT_INSTRUCTIONS 1000000U /* also after inlining */
#define LIMIT_NESTING 256U
#define LIMIT_CALL_DEPTH 32U

struct dxl_options {
    uint32_t exact;
    uint32_t strict;
    uint32_t check_checksum;
    uint32_t debug_names;
    uint32_t sample_count;
    dxl_allocator allocator;
};

#endif
