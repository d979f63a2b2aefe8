/* The table of formats, and whole texels. No field crosses a 32-bit word. */
#include "exec/resource/format.h"

#include "base/directx.h"
#include "exec/resource/channel.h"
#include "exec/resource/compressed.h"

/* clang-format off */
#define ROW(name, layout, number, bytes, ...) \
    {#name, DXGI_FORMAT_##name, FORMAT_##layout, FORMAT_##number, bytes, __VA_ARGS__}

/* The first `n` of red, green, blue and alpha, each of `b` bits. */
#define PLAIN(channels, number, n, b) \
    ROW(channels##_##number, FIELDS, number, (n) * (b) / 8, \
        {b, ((n) > 1) * (b), ((n) > 2) * (b), ((n) > 3) * (b)}, {0, b, 2 * (b), 3 * (b)})
#define INTEGERS(channels, n, b) PLAIN(channels, UINT, n, b), PLAIN(channels, SINT, n, b)
#define OF_32_BITS(channels, n) PLAIN(channels, FLOAT, n, 32), INTEGERS(channels, n, 32)
#define OF_16_BITS(channels, n) \
    PLAIN(channels, FLOAT, n, 16), PLAIN(channels, UNORM, n, 16), PLAIN(channels, SNORM, n, 16), INTEGERS(channels, n, 16)
#define OF_8_BITS(channels, n) PLAIN(channels, UNORM, n, 8), PLAIN(channels, SNORM, n, 8), INTEGERS(channels, n, 8)

static const struct format formats[] = {
    OF_32_BITS(R32G32B32A32, 4), OF_32_BITS(R32G32B32, 3), OF_32_BITS(R32G32, 2), OF_32_BITS(R32, 1),
    OF_16_BITS(R16G16B16A16, 4), OF_16_BITS(R16G16, 2), OF_16_BITS(R16, 1),
    OF_8_BITS(R8G8B8A8, 4), OF_8_BITS(R8G8, 2), OF_8_BITS(R8, 1),
    ROW(R8G8B8A8_UNORM_SRGB,      FIELDS,          SRGB,  4,  {8, 8, 8, 8},    {0, 8, 16, 24}),
    ROW(B8G8R8A8_UNORM,           FIELDS,          UNORM, 4,  {8, 8, 8, 8},    {16, 8, 0, 24}),
    ROW(B8G8R8A8_UNORM_SRGB,      FIELDS,          SRGB,  4,  {8, 8, 8, 8},    {16, 8, 0, 24}),
    ROW(B8G8R8X8_UNORM,           FIELDS,          UNORM, 4,  {8, 8, 8},       {16, 8, 0}),
    ROW(B8G8R8X8_UNORM_SRGB,      FIELDS,          SRGB,  4,  {8, 8, 8},       {16, 8, 0}),
    ROW(A8_UNORM,                 FIELDS,          UNORM, 1,  {0, 0, 0, 8},    {0}),
    ROW(R10G10B10A2_UNORM,        FIELDS,          UNORM, 4,  {10, 10, 10, 2}, {0, 10, 20, 30}),
    ROW(R10G10B10A2_UINT,         FIELDS,          UINT,  4,  {10, 10, 10, 2}, {0, 10, 20, 30}),
    ROW(R11G11B10_FLOAT,          FIELDS,          FLOAT, 4,  {11, 11, 10},    {0, 11, 22}),
    ROW(B5G6R5_UNORM,             FIELDS,          UNORM, 2,  {5, 6, 5},       {11, 5, 0}),
    ROW(B5G5R5A1_UNORM,           FIELDS,          UNORM, 2,  {5, 5, 5, 1},    {10, 5, 0, 15}),
    ROW(B4G4R4A4_UNORM,           FIELDS,          UNORM, 2,  {4, 4, 4, 4},    {8, 4, 0, 12}),
    ROW(R9G9B9E5_SHAREDEXP,       SHARED_EXPONENT, FLOAT, 4,  {9, 9, 9},       {0, 9, 18}),
    /* A depth format reads as its depth view does. */
    ROW(D16_UNORM,                FIELDS,          UNORM, 2,  {16},            {0}),
    ROW(D24_UNORM_S8_UINT,        FIELDS,          UNORM, 4,  {24},            {0}),
    ROW(R24_UNORM_X8_TYPELESS,    FIELDS,          UNORM, 4,  {24},            {0}),
    ROW(X24_TYPELESS_G8_UINT,     FIELDS,          UINT,  4,  {0, 8},          {0, 24}),
    ROW(D32_FLOAT,                FIELDS,          FLOAT, 4,  {32},            {0}),
    ROW(D32_FLOAT_S8X24_UINT,     FIELDS,          FLOAT, 8,  {32},            {0}),
    ROW(R32_FLOAT_X8X24_TYPELESS, FIELDS,          FLOAT, 8,  {32},            {0}),
    ROW(X32_TYPELESS_G8X24_UINT,  FIELDS,          UINT,  8,  {0, 8},          {0, 32}),
    ROW(BC1_UNORM,                BC1,             UNORM, 8,  {8, 8, 8, 8},    {0}),
    ROW(BC1_UNORM_SRGB,           BC1,             SRGB,  8,  {8, 8, 8, 8},    {0}),
    ROW(BC2_UNORM,                BC2,             UNORM, 16, {8, 8, 8, 8},    {0}),
    ROW(BC2_UNORM_SRGB,           BC2,             SRGB,  16, {8, 8, 8, 8},    {0}),
    ROW(BC3_UNORM,                BC3,             UNORM, 16, {8, 8, 8, 8},    {0}),
    ROW(BC3_UNORM_SRGB,           BC3,             SRGB,  16, {8, 8, 8, 8},    {0}),
    ROW(BC4_UNORM,                BC4,             UNORM, 8,  {16},            {0}),
    ROW(BC4_SNORM,                BC4,             SNORM, 8,  {16},            {0}),
    ROW(BC5_UNORM,                BC5,             UNORM, 16, {16, 16},        {0}),
    ROW(BC5_SNORM,                BC5,             SNORM, 16, {16, 16},        {0}),
};
/* clang-format on */

const struct format *format_at(size_t index)
{
    return index < COUNT_OF(formats) ? &formats[index] : NULL;
}

const struct format *format_from_dxgi(uint32_t dxgi)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i].dxgi == dxgi)
            return &formats[i];
    return NULL;
}

const struct format *format_from_name(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strcmp(formats[i].name, name) == 0)
            return &formats[i];
    return NULL;
}

void format_default(const struct format *format, uint32_t texel[4])
{
    memset(texel, 0, 4 * sizeof *texel);
    if (!format->bits[3])
        texel[3] = format_is_integer(format) ? 1 : CHANNEL_ONE;
}

/* The value of a mantissa's lowest bit under a shared exponent. */
static float shared_unit(uint32_t exponent)
{
    return bits_to_float((exponent + 127 - 15 - 9) << 23);
}

void format_read(const struct format *format, const uint8_t *bytes, unsigned in_block, uint32_t texel[4])
{
    format_default(format, texel);
    if (format_is_compressed(format)) {
        compressed_read(format, bytes, in_block, texel);
        return;
    }

    uint32_t words[4] = {0};
    for (unsigned i = 0; i < format->bytes; i++)
        words[i / 4] |= (uint32_t)bytes[i] << i % 4 * 8;
    for (unsigned c = 0; c < 4; c++) {
        if (!format->bits[c])
            continue;
        uint32_t field = words[format->offset[c] / 32] >> format->offset[c] % 32 & channel_max(format->bits[c]);
        texel[c] = format->layout == FORMAT_SHARED_EXPONENT
                       ? float_to_bits((float)field * shared_unit(words[0] >> 27))
                       : channel_read(channel_number(format, c), format->bits[c], field);
    }
}

/* Takes the least exponent under which the largest channel fits. */
static uint32_t pack_shared_exponent(const uint32_t texel[4])
{
    const float limit = 511 * shared_unit(31);
    float values[3];
    uint32_t exponent = 0;
    for (unsigned c = 0; c < 3; c++) {
        float value = bits_to_float(texel[c]);
        values[c] = value > limit ? limit : value > 0 ? value : 0;
        while (values[c] / shared_unit(exponent) >= 511.5F)
            exponent++;
    }
    uint32_t word = exponent << 27;
    for (unsigned c = 0; c < 3; c++)
        word |= (uint32_t)((double)values[c] / shared_unit(exponent) + 0.5) << 9 * c;
    return word;
}

void format_write(const struct format *format, uint8_t *bytes, const uint32_t texel[4])
{
    if (format_is_compressed(format))
        return;

    uint32_t words[4] = {0};
    if (format->layout == FORMAT_SHARED_EXPONENT)
        words[0] = pack_shared_exponent(texel);
    for (unsigned c = 0; c < 4 && format->layout == FORMAT_FIELDS; c++)
        if (format->bits[c])
            words[format->offset[c] / 32] |= channel_write(channel_number(format, c), format->bits[c], texel[c])
                                             << format->offset[c] % 32;
    for (unsigned i = 0; i < format->bytes; i++)
        bytes[i] = (uint8_t)(words[i / 4] >> i % 4 * 8);
}
