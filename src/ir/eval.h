/* What each operation computes, on the bits of one lane. The folder and the executor both expand these rules.
 *
 * Where Direct3D allows a choice, it is made here once, so that every machine gives the same bits: arithmetic flushes
 * denormals on the way in and out, mad is fused, a NaN result is 0x7fc00000, and -0 lies below +0 in min and max.
 * Every rule is total, also for operands that ir/ops.h rules out. Booleans are 0 and ~0. */
#ifndef IR_EVAL_H
#define IR_EVAL_H

#include <math.h>

#include "base/elementary.h"
#include "ir/ir.h"

#define EVAL_SIGN 0x80000000U
#define EVAL_INFINITY 0x7f800000U
#define EVAL_NAN 0x7fc00000U
#define EVAL_ONE 0x3f800000U

static inline uint32_t eval_bool(bool condition)
{
    return 0U - condition;
}

static inline bool eval_is_nan(uint32_t x)
{
    return (x & ~EVAL_SIGN) > EVAL_INFINITY;
}

static inline uint32_t eval_flush(uint32_t x)
{
    return x & EVAL_INFINITY ? x : x & EVAL_SIGN;
}

static inline float eval_in(uint32_t x)
{
    return bits_to_float(eval_flush(x));
}

static inline uint32_t eval_out(float value)
{
    uint32_t x = float_to_bits(value);
    return eval_is_nan(x) ? EVAL_NAN : eval_flush(x);
}

/* Maps floats that are not NaN to unsigned numbers in the same order. */
static inline uint32_t eval_order(uint32_t x)
{
    return x ^ (x & EVAL_SIGN ? ~0U : EVAL_SIGN);
}

static inline uint32_t eval_extreme(uint32_t a, uint32_t b, bool greatest)
{
    a = eval_flush(a);
    b = eval_flush(b);
    uint32_t chosen = (eval_order(a) < eval_order(b)) == greatest ? b : a;
    return eval_is_nan(a) ? (eval_is_nan(b) ? EVAL_NAN : b) : eval_is_nan(b) ? a : chosen;
}

static inline uint32_t eval_fract(uint32_t x)
{
    uint32_t result = eval_out(eval_in(x) - floorf(eval_in(x)));
    return result == EVAL_ONE ? EVAL_ONE - 1 : result;
}

static inline uint32_t eval_extract(uint32_t x, uint32_t offset, uint32_t count, bool is_signed)
{
    uint32_t top = x << ((0U - offset - count) & 31);
    uint32_t down = (0U - count) & 31;
    return !count ? 0 : is_signed ? (uint32_t)((int32_t)top >> down) : top >> down;
}

static inline uint32_t eval_insert(uint32_t base, uint32_t insert, uint32_t offset, uint32_t count)
{
    uint32_t mask = (count >= 32 ? ~0U : (1U << count) - 1) << (offset & 31);
    return (insert << (offset & 31) & mask) | (base & ~mask);
}

static inline uint32_t eval_reverse(uint32_t x)
{
    x = (x >> 1 & 0x55555555) | (x & 0x55555555) << 1;
    x = (x >> 2 & 0x33333333) | (x & 0x33333333) << 2;
    x = (x >> 4 & 0x0f0f0f0f) | (x & 0x0f0f0f0f) << 4;
    return __builtin_bswap32(x);
}

static inline uint32_t eval_msb(uint32_t x)
{
    return x ? highest_bit(x) : ~0U;
}

static inline uint32_t eval_to_int(double x)
{
    return isnan(x) ? 0 : x >= 2147483647.0 ? INT32_MAX : x <= -2147483648.0 ? EVAL_SIGN : (uint32_t)(int32_t)x;
}

static inline uint32_t eval_to_uint(double x)
{
    return x >= 4294967295.0 ? UINT32_MAX : x > 0 ? (uint32_t)x : 0;
}

static inline uint32_t eval_to_half(uint32_t x)
{
    uint32_t sign = x >> 16 & 0x8000;
    uint32_t size = x & ~EVAL_SIGN;
    if (size >= EVAL_INFINITY)
        return sign | (size == EVAL_INFINITY ? 0x7c00 : 0x7e00);
    if (size >= 0x38800000) /* 2^-14, the least normal half */
        return sign | min_u32((size - 0x38000000) >> 13, 0x7bff);
    return sign | (uint32_t)(int32_t)(bits_to_float(size) * 0x1p24F);
}

static inline uint32_t eval_from_half(uint32_t x)
{
    uint32_t sign = (x & 0x8000) << 16;
    uint32_t size = x & 0x7fff;
    if (size >= 0x7c00)
        return size == 0x7c00 ? sign | EVAL_INFINITY : EVAL_NAN;
    return sign | (size >= 0x400 ? (size << 13) + 0x38000000 : float_to_bits((float)(int32_t)size * 0x1p-24F));
}

/* X(operation, result), from the lanes a, b, c and d of its operands. A scalar operand serves every lane.
 * IR_DOT is IR_FMUL on the first lanes, and then IR_FMAD on each of the others in turn. */
#define IR_LANE_RULES(X)                                                       \
    X(SELECT, a ? b : c)                                                       \
    X(FNEG, a ^ EVAL_SIGN)                                                     \
    X(FABS, a & ~EVAL_SIGN)                                                    \
    X(FADD, eval_out(eval_in(a) + eval_in(b)))                                 \
    X(FSUB, eval_out(eval_in(a) - eval_in(b)))                                 \
    X(FMUL, eval_out(eval_in(a) * eval_in(b)))                                 \
    X(FDIV, eval_out(eval_in(a) / eval_in(b)))                                 \
    X(FMAD, eval_out(fmaf(eval_in(a), eval_in(b), eval_in(c))))                \
    X(FMIN, eval_extreme(a, b, false))                                         \
    X(FMAX, eval_extreme(a, b, true))                                          \
    X(SATURATE, a > EVAL_INFINITY ? 0 : min_u32(eval_flush(a), EVAL_ONE))      \
    X(SQRT, eval_out(sqrtf(eval_in(a))))                                       \
    X(RSQ, eval_out(1.0F / sqrtf(eval_in(a))))                                 \
    X(EXP2, float_to_bits(elementary_exp2(bits_to_float(a))))                  \
    X(LOG2, float_to_bits(elementary_log2(bits_to_float(a))))                  \
    X(SIN, float_to_bits(elementary_sin(bits_to_float(a))))                    \
    X(COS, float_to_bits(elementary_cos(bits_to_float(a))))                    \
    X(FRACT, eval_fract(a))                                                    \
    X(ROUND, eval_out(nearbyintf(eval_in(a))))                                 \
    X(FLOOR, eval_out(floorf(eval_in(a))))                                     \
    X(CEIL, eval_out(ceilf(eval_in(a))))                                       \
    X(TRUNC, eval_out(truncf(eval_in(a))))                                     \
    X(FEQ, eval_bool(eval_in(a) == eval_in(b)))                                \
    X(FNE, eval_bool(eval_in(a) != eval_in(b)))                                \
    X(FLT, eval_bool(eval_in(a) < eval_in(b)))                                 \
    X(FGE, eval_bool(eval_in(a) >= eval_in(b)))                                \
    X(IEQ, eval_bool(a == b))                                                  \
    X(INE, eval_bool(a != b))                                                  \
    X(ILT, eval_bool((int32_t)a < (int32_t)b))                                 \
    X(IGE, eval_bool((int32_t)a >= (int32_t)b))                                \
    X(ULT, eval_bool(a < b))                                                   \
    X(UGE, eval_bool(a >= b))                                                  \
    X(LAND, (a & b))                                                           \
    X(LOR, a | b)                                                              \
    X(LXOR, a ^ b)                                                             \
    X(LNOT, ~a)                                                                \
    X(INEG, 0U - a)                                                            \
    X(IADD, a + b)                                                             \
    X(ISUB, a - b)                                                             \
    X(IMUL, (a * b))                                                           \
    X(IMUL_HI, (uint32_t)((uint64_t)((int64_t)(int32_t)a * (int32_t)b) >> 32)) \
    X(UMUL_HI, (uint32_t)((uint64_t)a * b >> 32))                              \
    X(UDIV, a / max_u32(b, 1))                                                 \
    X(UREM, a % max_u32(b, 1))                                                 \
    X(IMIN, (int32_t)a < (int32_t)b ? a : b)                                   \
    X(IMAX, (int32_t)a > (int32_t)b ? a : b)                                   \
    X(UMIN, min_u32(a, b))                                                     \
    X(UMAX, max_u32(a, b))                                                     \
    X(AND, (a & b))                                                            \
    X(OR, a | b)                                                               \
    X(XOR, a ^ b)                                                              \
    X(NOT, ~a)                                                                 \
    X(SHL, a << (b & 31))                                                      \
    X(ISHR, (uint32_t)((int32_t)a >> (b & 31)))                                \
    X(USHR, a >> (b & 31))                                                     \
    X(UBFE, eval_extract(a, b, c, false))                                      \
    X(IBFE, eval_extract(a, b, c, true))                                       \
    X(BFI, eval_insert(a, b, c, d))                                            \
    X(BIT_REVERSE, eval_reverse(a))                                            \
    X(BIT_COUNT, (uint32_t)__builtin_popcount(a))                              \
    X(FIND_LSB, a ? lowest_bit(a) : ~0U)                                       \
    X(UFIND_MSB, eval_msb(a))                                                  \
    X(IFIND_MSB, eval_msb(a &EVAL_SIGN ? ~a : a))                              \
    X(ITOF, float_to_bits((float)(int32_t)a))                                  \
    X(UTOF, float_to_bits((float)a))                                           \
    X(FTOI, eval_to_int(bits_to_float(a)))                                     \
    X(FTOU, eval_to_uint(bits_to_float(a)))                                    \
    X(F32TOF16, eval_to_half(a))                                               \
    X(F16TOF32, eval_from_half(a))

#define X(name, result)                                                                   \
    static inline uint32_t ir_eval_##name(uint32_t a, uint32_t b, uint32_t c, uint32_t d) \
    {                                                                                     \
        (void)b, (void)c, (void)d;                                                        \
        return result;                                                                    \
    }
IR_LANE_RULES(X)
#undef X

/* An operation that reads or gives doubles. A 32-bit operand or result is in the low word. */
uint64_t ir_eval_double(enum ir_op op, uint64_t a, uint64_t b, uint64_t c);

/* Computes an instruction with IR_FOLDS whose operands are all constants, into its `lanes` words. */
void ir_evaluate(const struct ir_program *program, const struct ir_insn *insn, uint32_t result[4]);

#endif
