/* The DXGI formats that a storage texture or a typed buffer may have in WGSL. */
#ifndef BASE_WGSL_FORMAT_H
#define BASE_WGSL_FORMAT_H

#include "base/common.h"

enum wgsl_number { WGSL_UNORM, WGSL_SNORM, WGSL_FLOAT, WGSL_UINT, WGSL_SINT };

/* What a device needs to use a format in a storage texture. */
enum wgsl_tier { WGSL_CORE, WGSL_TIER1, WGSL_TIER2, WGSL_BGRA, WGSL_NEVER };

struct wgsl_format {
    const char *name; /* WebGPU's, or NULL */
    uint8_t dxgi;
    uint8_t number;
    uint8_t bits[4]; /* of each channel, from the lowest bit on; red is first, unless blue is */
    uint8_t one_way; /* enum wgsl_tier, to read or to write */
    uint8_t both_ways;
    bool blue_first;
};

/* NULL for a format that is not in the table. */
const struct wgsl_format *wgsl_format_of(uint32_t dxgi);

/* Lists what a device needs for a storage texture of that format, and gives the count. */
#define WGSL_STORAGE_FEATURES 3
unsigned wgsl_storage_features(const struct wgsl_format *format, bool reads, bool writes,
                               const char *features[WGSL_STORAGE_FEATURES]);

static inline unsigned wgsl_format_bits(const struct wgsl_format *format)
{
    return (unsigned)format->bits[0] + format->bits[1] + format->bits[2] + format->bits[3];
}

#endif
