#include "cli/run/pattern.h"

#include <math.h>
#include <stdlib.h>

#include "base/cpu.h"
#include "base/directx.h"
#include "exec/resource/channel.h"
#include "exec/resource/texels.h"

#define SPAN TEXELS_BLOCK            /* texels that are worked out together, in loops that vectorise */
#define MOST_EAGER_TEXELS (1U << 19) /* for a run that draws no picture */
#define FIRST_KEPT_MIP 2U

/* ---- Mips ---- */

void run_paint_mip(const struct resource *texture, uint32_t mip, run_painter *paint, const void *user)
{
    const struct resource_mip *level = &texture->mip[mip];
    struct texel_address at = {.mip = mip};
    for (uint32_t slice = 0; slice < texture->layers * level->depth; slice++) {
        at.layer = slice / level->depth;
        at.z = slice % level->depth;
        for (uint32_t i = 0; i < level->width * level->height; i++) {
            at.x = i % level->width;
            at.y = i / level->width;
            uint32_t texel[4];
            paint(user, texture, &at, texel);
            for (at.sample = 0; at.sample < texture->samples; at.sample++)
                resource_store_texel(texture, &at, texel);
        }
    }
}

/* One of the eight texels of the larger level that lie above this one. */
static struct texel_address texel_above(const struct resource *texture, const struct texel_address *at, unsigned i)
{
    const struct resource_mip *above = &texture->mip[at->mip - 1];
    return (struct texel_address){min_u32(2 * at->x + i % 2, above->width - 1),
                                  min_u32(2 * at->y + i / 2 % 2, above->height - 1),
                                  min_u32(2 * at->z + i / 4, above->depth - 1),
                                  at->layer,
                                  at->mip - 1,
                                  0};
}

/* The mean of the texels above; in an integer format, the first of them. */
static void paint_mean(const void *user, const struct resource *texture, const struct texel_address *at,
                       uint32_t texel[4])
{
    (void)user;
    unsigned count = format_is_integer(texture->format) ? 1 : texture->mip[at->mip - 1].depth > 1 ? 8 : 4;
    float sum[4] = {0};
    for (unsigned i = 0; i < count; i++) {
        struct texel_address from = texel_above(texture, at, i);
        resource_load_texel(texture, &from, texel);
        for (unsigned c = 0; c < 4; c++)
            sum[c] += bits_to_float(texel[c]);
    }
    for (unsigned c = 0; c < 4 && count > 1; c++)
        texel[c] = float_to_bits(sum[c] / (float)count);
}

/* The usual texture, for which the general code is ten times too slow. */
static bool is_usual(const struct resource *texture)
{
    return texture->format->dxgi == DXGI_FORMAT_R8G8B8A8_UNORM && texture->samples == 1 && texture->mip[0].depth == 1;
}

static uint8_t to_byte(float value)
{
    return (uint8_t)(int32_t)((double)value * 255 + 0.5);
}

/* The same bits as paint_mean(), which rounds an exact half as the sum of the floats happens to lie. */
static void paint_usual_mip(const struct resource *texture, uint32_t mip)
{
    float values[256];
    for (uint32_t i = 0; i < 256; i++)
        values[i] = bits_to_float(channel_from_unorm(i, 8));
    const struct resource_mip level = texture->mip[mip], above = texture->mip[mip - 1];
    size_t right = above.width > 1 ? 4 : 0, down = above.height > 1 ? above.row_pitch : 0;
    for (size_t row = 0; row < (size_t)texture->layers * level.height; row++) {
        uint8_t *layer = texture->data + row / level.height * texture->layer_pitch;
        const uint8_t *from = layer + above.offset + row % level.height * 2 * above.row_pitch;
        uint8_t *to = layer + level.offset + row % level.height * level.row_pitch;
        for (size_t x = 0; x < level.width; x++, from += 8, to += 4) {
            float sums[4];
            for (size_t c = 0; c < 4; c++)
                sums[c] =
                    values[from[c]] + values[from[c + right]] + values[from[c + down]] + values[from[c + down + right]];
            for (size_t c = 0; c < 4; c++)
                to[c] = to_byte(sums[c] / 4);
        }
    }
}

/* paint_mean() for an integer format, a row at a time and with no decoding. */
static void copy_first_texels(const struct resource *texture, uint32_t mip)
{
    const struct resource_mip level = texture->mip[mip];
    size_t size = (size_t)texture->format->bytes * texture->samples;
    for (uint32_t row = 0; row < texture->layers * level.depth * level.height; row++) {
        uint32_t y = row % level.height, z = row / level.height % level.depth, layer = row / level.height / level.depth;
        struct texel_address start = {0, y, z, layer, mip, 0}, above = texel_above(texture, &start, 0);
        uint8_t *to = resource_texel(texture, &start);
        const uint8_t *from = resource_texel(texture, &above);
        for (size_t x = 0; x < level.width; x++)
            memcpy(to + x * size, from + 2 * x * size, size);
    }
}

void run_paint_mips(const struct resource *texture)
{
    for (uint32_t mip = 1; mip < texture->mips; mip++) {
        if (is_usual(texture))
            paint_usual_mip(texture, mip);
        else if (format_is_integer(texture->format))
            copy_first_texels(texture, mip);
        else
            run_paint_mip(texture, mip, paint_mean, NULL);
    }
}

/* ---- The pattern ---- */

/* A chequerboard of 8 by 8 under a wash of colour, with a ring that shows distortion. Each register, layer and slice
 * has its own hue. It gives red, green and blue of `count` texels from `at` to the right; alpha is 1. */
static inline void pattern_span(const struct run_slot *slot, const struct texel_address *at, unsigned count,
                                float colors[3][SPAN])
{
    const struct resource_mip *level = &slot->contents.mip[0];
    float width = (float)level->width, v = ((float)at->y + 0.5F) / (float)level->height;
    float own = 0.17F * (float)(slot->binding.register_index % 6 + at->layer);
    float deep = 0.5F * (float)at->z / (float)level->depth;
    int32_t first = (int32_t)at->x;
    for (int32_t c = 0; c < 3; c++) {
        for (int32_t i = 0; i < (int32_t)count; i++) {
            float u = ((float)(first + i) + 0.5F) / width;
            float phase = 0.45F * u + 0.25F * v + own + deep + (float)c / 3;
            float wave = fabsf(2 * (phase - (float)(int32_t)phase) - 1);
            uint32_t shade =
                elementary_select(((int32_t)(8 * u) + (int32_t)(8 * v)) & 1, float_to_bits(0.6F), CHANNEL_ONE);
            bool is_ring = fabsf((u - 0.5F) * (u - 0.5F) + (v - 0.5F) * (v - 0.5F) - 0.1F) < 0.012F;
            colors[c][i] = bits_to_float(
                elementary_select(is_ring, CHANNEL_ONE, float_to_bits(bits_to_float(shade) * (0.15F + 0.85F * wave))));
        }
    }
}

static inline uint32_t to_word(bool is_integer, float value)
{
    return is_integer ? (uint32_t)(int32_t)(255 * value) : float_to_bits(value);
}

static void paint_texel(const void *user, const struct resource *texture, const struct texel_address *at,
                        uint32_t texel[4])
{
    float colors[3][SPAN];
    pattern_span(user, at, 1, colors);
    for (unsigned c = 0; c < 4; c++)
        texel[c] = to_word(format_is_integer(texture->format), c < 3 ? colors[c][0] : 1);
}

/* Stores what texels_encode() gave in every sample, and returns the end. */
static uint8_t *store_span(const struct resource *texture, uint8_t *bytes, const uint32_t *words, uint32_t count)
{
    uint32_t size = texture->format->bytes, samples = texture->samples;
    if (size == 4 && samples == 1 && count == SPAN) {
        for (size_t i = 0; i < SPAN; i++)
            store_u32(bytes + 4 * i, words[i]);
        return bytes + 4 * (size_t)SPAN;
    }
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t sample = 0; sample < samples; sample++, bytes += size)
            texels_put(bytes, size, words + i, SPAN);
    }
    return bytes;
}

static void paint_top_mip(const struct run_slot *slot, bool avx2)
{
    const struct resource *texture = &slot->contents;
    const struct resource_mip *top = &texture->mip[0];
    bool is_integer = format_is_integer(texture->format);
    uint32_t channels[4][SPAN], words[4 * SPAN];
    for (unsigned i = 0; i < SPAN; i++)
        channels[3][i] = to_word(is_integer, 1);
    for (uint32_t row = 0; row < texture->layers * top->depth * top->height; row++) {
        uint32_t slice = row / top->height;
        struct texel_address at = {0, row % top->height, slice % top->depth, slice / top->depth, 0, 0};
        for (uint8_t *bytes = resource_texel(texture, &at); at.x < top->width; at.x += SPAN) {
            float colors[3][SPAN];
            pattern_span(slot, &at, SPAN, colors);
            memcpy(channels, colors, sizeof colors);
            for (unsigned c = 0; c < 3 && is_integer; c++) {
                for (unsigned i = 0; i < SPAN; i++)
                    channels[c][i] = to_word(true, colors[c][i]);
            }
            texels_encode(texture->format, (const uint32_t *[]){channels[0], channels[1], channels[2], channels[3]},
                          SPAN, words, avx2);
            bytes = store_span(texture, bytes, words, min_u32(SPAN, top->width - at.x));
        }
    }
}

#ifdef CPU_AVX2
CPU_AVX2 static void paint_top_mip_with_avx2(const struct run_slot *slot, bool avx2)
{
    paint_top_mip(slot, avx2);
}
#else
#define paint_top_mip_with_avx2 paint_top_mip
#endif

/* ---- A texture that is painted where it is read ---- */

struct lazy_texture {
    struct painted_format painted;
    const struct format *stored;
    const struct run_slot *slot;
};

static struct texel_address address_at(const struct resource *texture, uint32_t offset)
{
    struct texel_address at = {.layer = offset / texture->layer_pitch};
    offset %= texture->layer_pitch;
    while (at.mip + 1 < texture->mips && offset >= texture->mip[at.mip + 1].offset)
        at.mip++;
    const struct resource_mip *level = &texture->mip[at.mip];
    offset -= level->offset;
    at.z = offset / level->slice_pitch;
    at.y = offset % level->slice_pitch / level->row_pitch;
    at.x = offset % level->row_pitch / (texture->format->bytes * texture->samples);
    return at;
}

/* A texel of a small mip is the mean of very many, so it is kept: in its place, where zeros mean not yet. */
static void read_lazily(const struct painted_format *painted, const uint8_t *bytes, uint32_t texel[4])
{
    const struct lazy_texture *lazy = (const struct lazy_texture *)painted;
    const struct resource *texture = &lazy->slot->contents;
    struct texel_address at = address_at(texture, (uint32_t)(bytes - texture->data));
    uint8_t spare[16] = {0};
    uint8_t *place = at.mip >= FIRST_KEPT_MIP ? texture->data + (bytes - texture->data) : spare;
    if (!memcmp(place, spare, lazy->stored->bytes)) {
        (at.mip ? paint_mean : paint_texel)(lazy->slot, texture, &at, texel);
        format_write(lazy->stored, place, texel);
    }
    format_read(lazy->stored, place, 0, texel);
}

/* The system gives a page of this memory only when it is written. */
void run_clear_contents(struct run *run, struct run_slot *slot)
{
    slot->contents.data = slot->sparse = calloc(max_u32(slot->contents.size, 1), 1);
    if (!slot->sparse)
        run_refuse(run, NULL, "out of memory for %s: make it smaller with --extent", slot->label);
}

void run_paint_pattern(struct run *run, struct run_slot *slot)
{
    struct resource *texture = &slot->contents;
    run_clear_contents(run, slot);
    bool is_read_little = !run->png && run->reflection->stage != DXL_STAGE_COMPUTE && !slot->changes.count;
    if (is_read_little && texture->size / texture->format->bytes > MOST_EAGER_TEXELS) {
        struct lazy_texture *lazy = WORK_NEW(run->work, struct lazy_texture, 1);
        *lazy = (struct lazy_texture){{*texture->format, read_lazily}, texture->format, slot};
        lazy->painted.format.layout = FORMAT_PAINTED;
        texture->format = &lazy->painted.format;
        return;
    }
    bool avx2 = cpu_has_avx2();
    (avx2 ? paint_top_mip_with_avx2 : paint_top_mip)(slot, avx2);
    run_paint_mips(texture);
}
