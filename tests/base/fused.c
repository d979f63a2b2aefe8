/* The fused multiply-add that MinGW gets, against this machine's C library. */
#if defined(__SIZEOF_FLOAT128__) && !defined(__MINGW32__)
#define FUSED_BY_HAND
#endif
#include "base/fused.h"
#include "../support/support.h"

#define TRIALS 300000

static uint64_t next(uint64_t *state)
{
    *state = *state * UINT64_C(6364136223846793005) + 1442695040888963407;
    return *state ^ *state >> 29;
}

/* Few set bits make ties, and a wide exponent makes denormals and overflows. */
static double operand(uint64_t *state, int digits, int range)
{
    uint64_t mantissa = next(state) % 2 ? next(state) : UINT64_C(1) << 63 | UINT64_C(1) << next(state) % 64;
    int exponent = next(state) % 4 ? (int)(next(state) % 128) - 64 : (int)(next(state) % (2 * range)) - range;
    return ldexp((double)(mantissa >> (64 - digits)), exponent - digits) * (next(state) % 2 ? 1 : -1);
}

static void floats_round_once(void **unused)
{
    (void)unused;
    uint64_t state = 1;
    for (unsigned i = 0; i < TRIALS; i++) {
        float a = (float)operand(&state, 24, 150), b = (float)operand(&state, 24, 150);
        float c = i % 4 ? (float)operand(&state, 24, 150) : -(a * b);
        float expected = fmaf(a, b, c), got = fused_float(a, b, c);
        assert_true(isnan(expected) ? isnan(got) : float_to_bits(got) == float_to_bits(expected));
    }
}

static void doubles_round_once(void **unused)
{
    (void)unused;
    uint64_t state = 1;
    for (unsigned i = 0; i < TRIALS; i++) {
        double a = operand(&state, 53, 1075), b = operand(&state, 53, 1075);
        double c = i % 4 ? operand(&state, 53, 1075) : -(a * b);
        double expected = fma(a, b, c), got = fused_double(a, b, c);
        assert_true(isnan(expected) ? isnan(got) : double_to_bits(got) == double_to_bits(expected));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(floats_round_once), cmocka_unit_test(doubles_round_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
