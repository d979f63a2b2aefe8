/* Formats against Direct3D's conversion rules, with texels packed by hand. */
#include "../support/support.h"

#include <math.h>

#include "base/directx.h"
#include "exec/resource/channel.h"

static void assert_texel(const struct format *format, const uint8_t *bytes, unsigned index, const float expected[4])
{
    uint32_t texel[4];
    format_read(format, bytes, index, texel);
    for (unsigned c = 0; c < 4; c++)
        if (fabsf(bits_to_float(texel[c]) - expected[c]) > 1e-6F)
            fail_msg("%s texel %u channel %u is %g, not %g", format->name, index, c, bits_to_float(texel[c]),
                     expected[c]);
}

static void packed_texels_are_read_and_written(void **state)
{
    (void)state;
    static const struct {
        const char *format;
        uint32_t word;
        float texel[4];
    } cases[] = {
        {"R8G8B8A8_UNORM", 0xff330066, {0.4F, 0, 0.2F, 1}},
        {"B8G8R8A8_UNORM", 0x00330066, {0.2F, 0, 0.4F, 0}},
        {"B8G8R8X8_UNORM", 0x00ff0000, {1, 0, 0, 1}},
        {"R8G8B8A8_UNORM_SRGB", 0x3300ffbc, {0.5028865F, 1, 0, 0.2F}},
        {"R8G8_SNORM", 0x817f, {1, -1, 0, 1}},
        {"A8_UNORM", 0x33, {0, 0, 0, 0.2F}},
        {"R16G16_FLOAT", 0xc1003c00, {1, -2.5F, 0, 1}},
        {"R10G10B10A2_UNORM", 1U << 30 | 341U << 20 | 1023, {1, 0, 1 / 3.0F, 1 / 3.0F}},
        {"R11G11B10_FLOAT", (14U << 5 | 16) << 22 | 16U << 17 | 15U << 6, {1, 2, 0.75F, 1}},
        {"R9G9B9E5_SHAREDEXP", 16U << 27 | 1U << 18 | 128U << 9 | 256, {1, 0.5F, 1 / 256.0F, 1}},
        {"B5G6R5_UNORM", 31U << 11 | 21U << 5, {1, 1 / 3.0F, 0, 1}},
        {"B5G5R5A1_UNORM", 0x801f, {0, 0, 1, 1}},
        {"B4G4R4A4_UNORM", 0x3f50, {1, 1 / 3.0F, 0, 0.2F}},
        {"D24_UNORM_S8_UINT", 0xffffff, {1, 0, 0, 1}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct format *format = format_from_name(cases[i].format);
        uint8_t bytes[4];
        store_u32(bytes, cases[i].word);
        assert_texel(format, bytes, 0, cases[i].texel);

        uint32_t texel[4];
        memcpy(texel, cases[i].texel, sizeof texel);
        memset(bytes, 0, sizeof bytes);
        format_write(format, bytes, texel);
        assert_int_equal(load_u32(bytes), cases[i].word);
    }
}

static void writes_clamp_and_round(void **state)
{
    (void)state;
    assert_int_equal(channel_write(FORMAT_UNORM, 8, float_to_bits(0.5F)), 128);
    assert_int_equal(channel_write(FORMAT_UNORM, 8, float_to_bits(7)), 255);
    assert_int_equal(channel_write(FORMAT_UNORM, 8, ELEMENTARY_NAN), 0);
    assert_int_equal(channel_write(FORMAT_SRGB, 8, ELEMENTARY_NAN), 0);
    assert_int_equal(channel_write(FORMAT_SNORM, 8, float_to_bits(-7)), 0x81);
    assert_int_equal(channel_write(FORMAT_UINT, 8, 300), 255);
    assert_int_equal(channel_write(FORMAT_SINT, 8, (uint32_t)-300), 0x80);
    assert_int_equal(channel_write(FORMAT_SINT, 32, 0x80000000), 0x80000000);
    assert_int_equal(channel_write(FORMAT_FLOAT, 16, float_to_bits(1e9F)), 0x7bff);
    assert_int_equal(channel_write(FORMAT_FLOAT, 11, float_to_bits(-1)), 0);
    assert_int_equal(channel_read(FORMAT_SNORM, 8, 0x80), float_to_bits(-1));
    assert_int_equal(channel_read(FORMAT_SINT, 16, 0xfffe), (uint32_t)-2);
}

static void every_code_survives_a_round_trip(void **state)
{
    (void)state;
    for (uint32_t code = 0; code < 256; code++) {
        double c = code / 255.0;
        assert_true(fabs(channel_srgb[code] - (c <= 0.04045 ? c / 12.92 : pow((c + 0.055) / 1.055, 2.4))) < 1e-7);
        assert_int_equal(channel_write(FORMAT_SRGB, 8, channel_read(FORMAT_SRGB, 8, code)), code);
    }
    for (uint32_t code = 0; code < 0x10000; code++)
        assert_int_equal(channel_write(FORMAT_UNORM, 16, channel_read(FORMAT_UNORM, 16, code)), code);
    for (uint32_t half = 0; half < 0x7c00; half++) {
        float exact =
            half < 0x400 ? ldexpf((float)half, -24) : ldexpf((float)(half % 0x400 + 0x400), (int)(half >> 10) - 25);
        assert_int_equal(channel_from_half(half), float_to_bits(exact));
        assert_int_equal(channel_to_half(float_to_bits(-exact)), half | 0x8000);
    }
}

static void blocks_interpolate_their_endpoints(void **state)
{
    (void)state;
    /* Red and blue, with the codes 0, 1, 2, 3 in the first row. The order of the endpoints chooses the mode. */
    static const uint8_t four[8] = {0x00, 0xf8, 0x1f, 0x00, 0xe4};
    static const uint8_t three[8] = {0x1f, 0x00, 0x00, 0xf8, 0xe4};
    const struct format *bc1 = format_from_name("BC1_UNORM");
    assert_texel(bc1, four, 0, (float[]){1, 0, 0, 1});
    assert_texel(bc1, four, 1, (float[]){0, 0, 1, 1});
    assert_texel(bc1, four, 2, (float[]){2 / 3.0F, 0, 1 / 3.0F, 1});
    assert_texel(bc1, three, 2, (float[]){128 / 255.0F, 0, 128 / 255.0F, 1});
    assert_texel(bc1, three, 3, (float[]){0, 0, 0, 0});

    uint8_t block[16] = {0x00, 0x30};
    memcpy(block + 8, three, 8);
    assert_texel(format_from_name("BC2_UNORM"), block, 3, (float[]){2 / 3.0F, 0, 1 / 3.0F, 0.2F});

    /* Codes 2, 6 and 7: in a ramp of eight, and in one of six with both extremes. */
    memcpy(block, (uint8_t[]){255, 0, 0xf2, 0x01}, 4);
    assert_texel(format_from_name("BC3_UNORM"), block, 0, (float[]){0, 0, 1, 6 / 7.0F});
    assert_texel(format_from_name("BC4_UNORM"), block, 2, (float[]){1 / 7.0F, 0, 0, 1});
    memcpy(block + 8, (uint8_t[]){0x80, 0x7f, 0xf2, 0x01, 0}, 5);
    assert_texel(format_from_name("BC4_SNORM"), block + 8, 0, (float[]){-0.6F, 0, 0, 1});
    assert_texel(format_from_name("BC5_SNORM"), block, 1, (float[]){-1, -1, 0, 1});
    assert_texel(format_from_name("BC5_SNORM"), block, 2, (float[]){1, 1, 0, 1});
}

static void the_table_is_consistent(void **state)
{
    (void)state;
    const struct format *format;
    for (size_t i = 0; (format = format_at(i)) != NULL; i++) {
        assert_ptr_equal(format_from_name(format->name), format);
        assert_ptr_equal(format_from_dxgi(format->dxgi), format);
        for (unsigned c = 0; c < 4; c++)
            if (format->bits[c])
                assert_true(format->offset[c] + format->bits[c] <= 8 * format->bytes &&
                            format->offset[c] % 32 + format->bits[c] <= 32);
    }
    assert_null(format_from_dxgi(DXGI_FORMAT_UNKNOWN));
    assert_null(format_from_name("R8"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(packed_texels_are_read_and_written),
        cmocka_unit_test(writes_clamp_and_round),
        cmocka_unit_test(every_code_survives_a_round_trip),
        cmocka_unit_test(blocks_interpolate_their_endpoints),
        cmocka_unit_test(the_table_is_consistent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
