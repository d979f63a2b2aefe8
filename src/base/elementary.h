/* exp2, log2, sin and cos on floats, with the same bits on every machine.
 *
 * Only IEEE additions, multiplications and divisions are used, and nothing branches, so loops over these vectorise.
 * They follow Direct3D: denormal arguments and results are zeros. Every NaN result is ELEMENTARY_NAN. */
#ifndef BASE_ELEMENTARY_H
#define BASE_ELEMENTARY_H

#include "base/common.h"

#define ELEMENTARY_NAN 0x7fc00000U
#define ELEMENTARY_INFINITY 0x7f800000U
#define ELEMENTARY_SIGN 0x80000000U
#define ELEMENTARY_LEAST_NORMAL 0x00800000U

/* Adding this to a float below 2^22 rounds it to an integer, and leaves that integer in the sum's low bits. */
#define ELEMENTARY_ROUNDER 0x1.8p23F

/* A compiler keeps `?:` as a branch when an arm might raise a floating-point exception. */
static inline uint32_t elementary_select(bool condition, uint32_t if_true, uint32_t if_false)
{
    uint32_t mask = 0U - (uint32_t)condition;
    return (if_true & mask) | (if_false & ~mask);
}

/* Relative error below 2^-22; exact on integers. */
static inline float elementary_exp2(float x)
{
    float rounded = x + ELEMENTARY_ROUNDER;
    float f = x - (rounded - ELEMENTARY_ROUNDER);

    /* Taylor's series of 2^f, for f within 1/2. */
    float p = 1.52527338e-5F;
    p = p * f + 1.54035304e-4F;
    p = p * f + 1.33335581e-3F;
    p = p * f + 9.61812911e-3F;
    p = p * f + 5.55041087e-2F;
    p = p * f + 2.40226507e-1F;
    p = p * f + 6.93147181e-1F;
    p = p * f + 1.0F;

    uint32_t bits = float_to_bits(p) + (float_to_bits(rounded) << 23);
    bits = elementary_select(x < -126.0F, 0, bits);
    bits = elementary_select(x >= 128.0F, ELEMENTARY_INFINITY, bits);
    return bits_to_float(elementary_select(x != x, ELEMENTARY_NAN, bits));
}

/* Relative error below 2^-21; exact on powers of two. */
static inline float elementary_log2(float x)
{
    const uint32_t root_half = 0x3f3504f3;
    uint32_t bits = float_to_bits(x);
    uint32_t shifted = bits + (float_to_bits(1.0F) - root_half);
    float exponent = (float)((int32_t)(shifted >> 23) - 127);
    float m = bits_to_float((shifted & 0x7fffff) + root_half);

    /* log2(m) is 2 atanh(s) / ln 2, and s is within 0.172. */
    float s = (m - 1.0F) / (m + 1.0F);
    float z = s * s;
    float p = 0.320598898F;
    p = p * z + 0.412198583F;
    p = p * z + 0.577078016F;
    p = p * z + 0.961796694F;
    p = p * z + 2.88539008F;

    uint32_t result = float_to_bits(exponent + s * p);
    result = elementary_select(bits == ELEMENTARY_INFINITY, ELEMENTARY_INFINITY, result);
    result = elementary_select(bits > ELEMENTARY_INFINITY, ELEMENTARY_NAN, result);
    bool is_zero = (bits & ELEMENTARY_INFINITY) == 0;
    return bits_to_float(elementary_select(is_zero, ELEMENTARY_SIGN | ELEMENTARY_INFINITY, result));
}

/* The sine of abs(x) plus a number of quarter turns, times `sign`. Absolute error below 2^-22 up to 6000 radians;
 * beyond, it grows with the spacing of floats, and the result stays within [-1, 1]. */
static inline uint32_t elementary_sine(float x, uint32_t quarters, uint32_t sign)
{
    uint32_t magnitude = float_to_bits(x) & ~ELEMENTARY_SIGN;
    bool in_range = magnitude - ELEMENTARY_LEAST_NORMAL < float_to_bits(0x1p22F) - ELEMENTARY_LEAST_NORMAL;
    float a = bits_to_float(elementary_select(in_range, magnitude, 0));

    /* Cody and Waite's reduction: pi/2 in three parts, of which the first two multiply exactly. */
    float rounded = a * 0.636619772F + ELEMENTARY_ROUNDER;
    float n = rounded - ELEMENTARY_ROUNDER;
    float r = ((a - n * 0x1.92p0F) - n * 0x1.fb4p-12F) - n * 0x1.4442d2p-24F;
    float z = r * r;
    quarters += float_to_bits(rounded);

    float sine = 2.75573192e-6F;
    sine = sine * z - 1.98412698e-4F;
    sine = sine * z + 8.33333333e-3F;
    sine = sine * z - 1.66666667e-1F;
    sine = sine * z * r + r;

    float cosine = 2.48015873e-5F;
    cosine = cosine * z - 1.38888889e-3F;
    cosine = cosine * z + 4.16666667e-2F;
    cosine = cosine * z - 0.5F;
    cosine = cosine * z + 1.0F;

    uint32_t bits = elementary_select(quarters & 1, float_to_bits(cosine), float_to_bits(sine));
    bits ^= sign ^ ((quarters & 2) << 30);
    return elementary_select(magnitude >= ELEMENTARY_INFINITY, ELEMENTARY_NAN, bits);
}

static inline float elementary_sin(float x)
{
    return bits_to_float(elementary_sine(x, 0, float_to_bits(x) & ELEMENTARY_SIGN));
}

static inline float elementary_cos(float x)
{
    return bits_to_float(elementary_sine(x, 1, 0));
}

#endif
