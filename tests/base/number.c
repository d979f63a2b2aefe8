/* The C library's strtof, strtod and printf are the judges. */
#include "../support/support.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/number.h"

static const char *printed(struct work *work, uint32_t bits)
{
    work_reset(work);
    struct text text = text_new(work, 0);
    text_float(&text, bits);
    return text_finish(&text).data;
}

static void prints_in_the_usual_style(void **state)
{
    static const struct {
        float value;
        const char *text;
    } cases[] = {
        {0.0F, "0.0"},        {-0.0F, "-0.0"},
        {1.0F, "1.0"},        {-0.5F, "-0.5"},
        {0.1F, "0.1"},        {255.0F, "255.0"},
        {12.75F, "12.75"},    {1e-4F, "0.0001"},
        {1e-5F, "1e-05"},     {1e8F, "100000000.0"},
        {1e9F, "1e+09"},      {0x1p32F, "4.2949673e+09"},
        {0x1p-149F, "1e-45"}, {0x1.fffffep127F, "3.4028234e+38"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(printed(*state, float_to_bits(cases[i].value)), cases[i].text);
}

static int significant_digits(const char *text)
{
    int count = 0;
    int last = 0;
    for (text += strspn(text, "0."); *text && *text != 'e'; text++) {
        count += *text != '.';
        if (*text > '0')
            last = count;
    }
    return last;
}

static void check_float(struct work *work, uint32_t bits)
{
    const char *text = printed(work, bits);
    uint32_t parsed;
    assert_int_equal(number_parse_float(text, strlen(text), &parsed), strlen(text));
    assert_int_equal(parsed, bits);
    assert_int_equal(float_to_bits(strtof(text, NULL)), bits);
    assert_int_equal(float_to_bits((float)strtod(text, NULL)), bits);

    int digits = significant_digits(text);
    if (digits < 2)
        return;
    char shorter[32];
    snprintf(shorter, sizeof shorter, "%.*e", digits - 2, bits_to_float(bits));
    double value = strtod(shorter, NULL);
    /* Only a decimal on the edge of the float's interval may be shorter and still read back. */
    if (float_to_bits((float)(value * (1 - 1e-12))) == bits && float_to_bits((float)(value * (1 + 1e-12))) == bits)
        fail_msg("%s is longer than %s", text, shorter);
}

static void prints_the_shortest_that_reads_back(void **state)
{
    const uint32_t stride = getenv("DXL_FULL") ? 101 : 20011;
    for (uint32_t bits = 0; bits < 0x7f800000; bits += stride)
        check_float(*state, bits);
    for (uint32_t power = 1U << 23; power < 0x7f800000; power += 1U << 23) {
        for (uint32_t bits = power - 2; bits <= power + 2; bits++)
            check_float(*state, bits);
    }
    check_float(*state, 0x15ae43fd); /* its shortest form, 7.038531e-26, is rounded wrongly by way of a double */
}

static void check_parse(const char *text)
{
    char *end;
    uint32_t narrow;
    uint64_t wide;
    float expected = strtof(text, &end);
    assert_int_equal(number_parse_float(text, strlen(text), &narrow), end - text);
    assert_int_equal(number_parse_double(text, strlen(text), &wide), end - text);
    if (narrow != float_to_bits(expected) || wide != double_to_bits(strtod(text, NULL)))
        fail_msg("%s was misread", text);
}

static void parses_every_form(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "",
        "-",
        ".",
        "e5",
        "0",
        "-0",
        "+1",
        "1.",
        ".5",
        "1.2.3",
        "1e",
        "1e+",
        "1E+2x",
        "007.50",
        "inf",
        "-Infinity",
        "infinite",
        "NaN",
        "1e39",
        "1e309",
        "1e400",
        "1e-46",
        "7.1e-46",
        "2.4e-324",
        "2.5e-324",
        "1e-400",
        "1e99999999999999999999999",
        "0e99999999999",
        "16777217",
        "16777219",
        "9007199254740993",
        "3.4028235677e38",
        "3.4028235678e38",
        "1.7976931348623158e308",
        "2.2250738585072011e-308",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        check_parse(texts[i]);

    uint32_t bits;
    assert_int_equal(number_parse_float("2.51", 3, &bits), 3);
    assert_int_equal(bits, float_to_bits(2.5F));
}

static void parses_ties_and_long_numbers(void **state)
{
    (void)state;
    char text[1100];
    uint64_t random = 1;
    for (int i = 0; i < 2000; i++) {
        random = random * 6364136223846793005U + 1442695040888963407U;
        snprintf(text, sizeof text, "%.*e", i % 20, bits_to_double(random % 0x7ff0000000000000));
        check_parse(text);

        /* Halfway between two floats, and then above that by a digit far down. */
        uint32_t bits = (uint32_t)(random >> 32) % 0x7f7fffff;
        snprintf(text, sizeof text, "%.1000e", ((double)bits_to_float(bits) + bits_to_float(bits + 1)) / 2);
        check_parse(text);
        text[1000] = '1';
        check_parse(text);
    }
    memset(text, '9', 1000);
    memcpy(text + 1000, "e-1323", sizeof "e-1323");
    check_parse(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORK_TEST(prints_in_the_usual_style),
        WORK_TEST(prints_the_shortest_that_reads_back),
        cmocka_unit_test(parses_every_form),
        cmocka_unit_test(parses_ties_and_long_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
