/* The elementary functions against libm's double versions, and Direct3D's tables of special cases. */
#include "../support/support.h"

#include <math.h>

#include "base/elementary.h"

#define PRIME_STEP 4099U

static void exp2_is_accurate(void **state)
{
    (void)state;
    for (uint64_t bits = 0; bits <= UINT32_MAX; bits += PRIME_STEP) {
        float x = bits_to_float((uint32_t)bits);
        if (x >= -126 && x < 128)
            assert_true(fabs(elementary_exp2(x) / exp2((double)x) - 1) < 0x1p-22);
    }
}

static void log2_is_accurate(void **state)
{
    (void)state;
    for (uint32_t bits = ELEMENTARY_LEAST_NORMAL; bits < ELEMENTARY_INFINITY; bits += PRIME_STEP) {
        double exact = log2((double)bits_to_float(bits));
        assert_true(fabs(elementary_log2(bits_to_float(bits)) - exact) <= fabs(exact) * 0x1p-21);
    }
}

static void powers_of_two_are_exact(void **state)
{
    (void)state;
    for (int n = -126; n < 128; n++) {
        assert_int_equal(float_to_bits(elementary_exp2((float)n)), float_to_bits(ldexpf(1, n)));
        assert_int_equal(float_to_bits(elementary_log2(ldexpf(1, n))), float_to_bits((float)n));
    }
}

static void sin_and_cos_are_accurate_and_bounded(void **state)
{
    (void)state;
    for (uint64_t bits = 0; bits <= UINT32_MAX; bits += PRIME_STEP) {
        float x = bits_to_float((uint32_t)bits);
        if (isfinite(x))
            assert_true(fabsf(elementary_sin(x)) <= 1 && fabsf(elementary_cos(x)) <= 1);
        if (fabsf(x) <= 6000) {
            assert_true(fabs(elementary_sin(x) - sin((double)x)) < 0x1p-22);
            assert_true(fabs(elementary_cos(x) - cos((double)x)) < 0x1p-22);
        }
    }
}

static void special_cases_are_exact(void **state)
{
    (void)state;
    const uint32_t one = 0x3f800000;
    const uint32_t nan = ELEMENTARY_NAN;
    const struct {
        uint32_t x, exp2, log2, sin, cos;
    } cases[] = {
        {0xff800000, 0, nan, nan, nan},
        {0x80000001, one, 0xff800000, 0x80000000, one},
        {0x80000000, one, 0xff800000, 0x80000000, one},
        {0x00000000, one, 0xff800000, 0, one},
        {0x007fffff, one, 0xff800000, 0, one},
        {0x7f800000, 0x7f800000, 0x7f800000, nan, nan},
        {0x7f800001, nan, nan, nan, nan},
        {0xffffffff, nan, nan, nan, nan},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        float x = bits_to_float(cases[i].x);
        assert_int_equal(float_to_bits(elementary_exp2(x)), cases[i].exp2);
        assert_int_equal(float_to_bits(elementary_log2(x)), cases[i].log2);
        assert_int_equal(float_to_bits(elementary_sin(x)), cases[i].sin);
        assert_int_equal(float_to_bits(elementary_cos(x)), cases[i].cos);
    }
    assert_int_equal(float_to_bits(elementary_log2(-1)), nan);
    assert_int_equal(float_to_bits(elementary_exp2(-126.5F)), 0);
    assert_int_equal(float_to_bits(elementary_exp2(128)), ELEMENTARY_INFINITY);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exp2_is_accurate),        cmocka_unit_test(log2_is_accurate),
        cmocka_unit_test(powers_of_two_are_exact), cmocka_unit_test(sin_and_cos_are_accurate_and_bounded),
        cmocka_unit_test(special_cases_are_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
