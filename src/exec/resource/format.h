/* The DXGI formats that textures and typed buffers may have, and how a texel becomes four register words and back. */
#ifndef EXEC_RESOURCE_FORMAT_H
#define EXEC_RESOURCE_FORMAT_H

#include "base/common.h"

/* What a channel's bits mean. A shader sees the last two as integers, and all others as floats. */
enum format_number { FORMAT_UNORM, FORMAT_SRGB, FORMAT_SNORM, FORMAT_FLOAT, FORMAT_UINT, FORMAT_SINT };

enum format_layout {
    FORMAT_FIELDS,          /* each channel is a field of bits */
    FORMAT_SHARED_EXPONENT, /* three fields scaled by a fourth */
    FORMAT_BC1,             /* from here on, blocks of 4x4 texels, which can only be read */
    FORMAT_BC2,
    FORMAT_BC3,
    FORMAT_BC4,
    FORMAT_BC5
};

struct format {
    char name[28];     /* DXGI's, without the prefix: "R8G8B8A8_UNORM" */
    uint8_t dxgi;      /* DXGI_FORMAT */
    uint8_t layout;    /* enum format_layout */
    uint8_t number;    /* enum format_number */
    uint8_t bytes;     /* of a texel, or of a block */
    uint8_t bits[4];   /* of red, green, blue and alpha; 0 for a channel that is missing */
    uint8_t offset[4]; /* of each channel, in bits */
};

/* Each returns NULL if there is no such format. */
const struct format *format_at(size_t index);
const struct format *format_from_dxgi(uint32_t dxgi);
const struct format *format_from_name(const char *name);

static inline bool format_is_compressed(const struct format *format)
{
    return format->layout >= FORMAT_BC1;
}

static inline bool format_is_integer(const struct format *format)
{
    return format->number >= FORMAT_UINT;
}

/* What lies out of range: 0, except that a missing alpha is 1. */
void format_default(const struct format *format, uint32_t texel[4]);

/* Reads the texel at `bytes`; or, in a compressed format, texel 4 * y + x of the block there. */
void format_read(const struct format *format, const uint8_t *bytes, unsigned in_block, uint32_t texel[4]);

/* Converts as a store to a UAV or a render target does. Writes nothing in a compressed format. */
void format_write(const struct format *format, uint8_t *bytes, const uint32_t texel[4]);

#endif
