/* a * b + c with one rounding. MinGW's fmaf() and fma() round several times, so there we do it ourselves.
 *
 * The product is exact in a type twice as wide. The sum is rounded to odd in that type, after which the last rounding
 * is right: Boldo and Melquiond, "Emulation of FMA and correctly rounded sums". */
#ifndef BASE_FUSED_H
#define BASE_FUSED_H

#include <math.h>

#include "base/common.h"

#if defined(__MINGW32__) && defined(__SIZEOF_FLOAT128__)
#define FUSED_BY_HAND
#endif

#ifdef FUSED_BY_HAND
/* What rounding took from `sum`, which is x + y. It is a NaN if that is not finite. */
#define FUSED_LOST(x, y, sum) (((x) - ((sum) - ((sum) - (x)))) + ((y) - ((sum) - (x))))

static inline float fused_float(float a, float b, float c)
{
    double product = (double)a * b, sum = product + c, lost = FUSED_LOST(product, c, sum);
    uint64_t bits = double_to_bits(sum);
    if (lost < 0 || lost > 0)
        bits = (bits - ((lost < 0) != (sum < 0))) | 1;
    return (float)bits_to_double(bits);
}

static inline double fused_double(double a, double b, double c)
{
    __float128 product = (__float128)a * b, sum = product + c, lost = FUSED_LOST(product, c, sum);
    if (lost < 0 || lost > 0) {
        uint64_t halves[2], step = (lost < 0) != (sum < 0); /* the low one first */
        memcpy(halves, &sum, sizeof sum);
        halves[1] -= step > halves[0];
        halves[0] = (halves[0] - step) | 1;
        memcpy(&sum, halves, sizeof sum);
    }
    return (double)sum;
}
#else
#define fused_float fmaf
#define fused_double fma
#endif

#endif
