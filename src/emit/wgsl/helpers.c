/* The helper functions that belong to no resource. Each is defined once for each width in which it is called.
 *
 * In a template, $f, $u, $i and $b are the types of that width, and $n is the width as the end of a name. */
#include "emit/wgsl/writer.h"

struct helper {
    const char *name;
    const char *text; /* from its first parameter to its last statement */
    uint8_t calls[2]; /* in the same width, unless they are scalar */
};

#define FLOAT_FUNCTION(body) "x: $f) -> $f {\n" body
#define EXTREME(name)         \
    "a: $f, b: $f) -> $f {\n" \
    "    return select(select(" name "(a, b), a, is_nan$n(b)), b, is_nan$n(a));\n"
#define ORDERED(operator)     \
    "a: $f, b: $f) -> $b {\n" \
    "    return (a "          \
    operator" b) & !(is_nan$n(a) | is_nan$n(b));\n"

/* 2 pi in two parts, of which the first is short enough for its multiples to be exact. */
#define REDUCED(name)                                         \
    FLOAT_FUNCTION("    let turns = round(x * 0.15915494);\n" \
                   "    return " name "(fma(turns, $f(-0.0019353072), fma(turns, $f(-6.28125), x)));\n")

/* Sorts x by its bits: zeros and denormals give `at_zero`, and negative numbers and NaNs a NaN. */
#define ON_POSITIVES(name, at_zero, at_infinity)                                   \
    FLOAT_FUNCTION("    let bits = bitcast<$u>(x);\n"                              \
                   "    var y = bitcast<$u>(" name "(x));\n"                       \
                   "    y = select(y, " at_infinity ", bits == $u(0x7f800000));\n" \
                   "    y = select(y, $u(0x7fc00000), bits > $u(0x7f800000));\n"   \
                   "    return bitcast<$f>(select(y, " at_zero ", (bits & $u(0x7f800000)) == $u(0)));\n")

static const struct helper helpers[WGSL_HELPER_COUNT] = {
    [WGSL_AT_SAMPLE] = {"at_sample",
                        "value: $f, i: u32) -> $f {\n"
                        "    return at_offset$n(value, sample_offset(i));\n",
                        {WGSL_AT_OFFSET, WGSL_SAMPLE_OFFSET}},
    [WGSL_AT_OFFSET] = {"at_offset",
                        "value: $f, offset: vec2f) -> $f {\n"
                        "    return value + dpdxFine(value) * offset.x + dpdyFine(value) * offset.y;\n",
                        {0}},
    [WGSL_IMUL_HI] = {"imul_hi",
                      "a: $i, b: $i) -> $i {\n"
                      "    return $i(umul_hi$n($u(a), $u(b))) - (b & (a >> $u(31))) - (a & (b >> $u(31)));\n",
                      {WGSL_UMUL_HI}},
    [WGSL_UMUL_HI] = {"umul_hi",
                      "a: $u, b: $u) -> $u {\n"
                      "    let half = 0x10000u;\n"
                      "    let t = (a / half) * (b % half) + (a % half) * (b % half) / half;\n"
                      "    let u = (a % half) * (b / half) + t % half;\n"
                      "    return (a / half) * (b / half) + t / half + u / half;\n",
                      {0}},
    [WGSL_FTOI] = {"ftoi",
                   "x: $f) -> $i {\n"
                   "    return select(select($i(x), $i(0x7fffffff), x >= $f(2147483648.0)), $i(0), is_nan$n(x));\n",
                   {WGSL_IS_NAN}},
    [WGSL_FTOU] = {"ftou",
                   "x: $f) -> $u {\n"
                   "    return select(select($u(x), $u(0xffffffff), x >= $f(4294967296.0)), $u(0), is_nan$n(x));\n",
                   {WGSL_IS_NAN}},
    [WGSL_F32TOF16] = {"f32tof16",
                       "x: $f) -> $u {\n"
                       "    let a = bitcast<$u>(x) & $u(0x7fffffff);\n"
                       "    let shift = min(126u - (a >> $u(23)), $u(31));\n"
                       "    var half = ((a & $u(0x7fffff)) + 0x800000u) >> shift;\n"
                       "    half = select(half, min((a - 0x38000000u) >> $u(13), $u(0x7bff)), a >= $u(0x38800000));\n"
                       "    half = select(half, $u(0x7c00), a == $u(0x7f800000));\n"
                       "    half = select(half, $u(0x7e00), a > $u(0x7f800000));\n"
                       "    return half | ((bitcast<$u>(x) >> $u(16)) & $u(0x8000));\n",
                       {0}},
    [WGSL_F16TOF32] = {"f16tof32",
                       "half: $u) -> $f {\n"
                       "    let a = half & $u(0x7fff);\n"
                       "    var bits = (a << $u(13)) + select($u(0x38000000), $u(0x70000000), a >= $u(0x7c00));\n"
                       "    bits = select(bits, bitcast<$u>($f(a) * 0x1p-24), a < $u(0x400));\n"
                       "    return bitcast<$f>(bits | ((half & $u(0x8000)) << $u(16)));\n",
                       {0}},
    [WGSL_EXACT_SATURATE] = {"exact_saturate",
                             FLOAT_FUNCTION("    return select(saturate(x), $f(0.0), is_nan$n(x));\n"),
                             {WGSL_IS_NAN}},
    [WGSL_EXACT_MIN] = {"exact_min", EXTREME("min"), {WGSL_IS_NAN}},
    [WGSL_EXACT_MAX] = {"exact_max", EXTREME("max"), {WGSL_IS_NAN}},
    [WGSL_EXACT_EQ] = {"exact_eq", ORDERED("=="), {WGSL_IS_NAN}},
    [WGSL_EXACT_NE] = {"exact_ne",
                       "a: $f, b: $f) -> $b {\n"
                       "    return (a != b) | is_nan$n(a) | is_nan$n(b);\n",
                       {WGSL_IS_NAN}},
    [WGSL_EXACT_LT] = {"exact_lt", ORDERED("<"), {WGSL_IS_NAN}},
    [WGSL_EXACT_GE] = {"exact_ge", ORDERED(">="), {WGSL_IS_NAN}},
    [WGSL_EXACT_FRACT] = {"exact_fract",
                          FLOAT_FUNCTION("    let y = fract(x);\n"
                                         "    return select(y, $f(0.99999994), bitcast<$u>(y) == $u(0x3f800000));\n"),
                          {0}},
    [WGSL_EXACT_SIN] = {"exact_sin", REDUCED("sin"), {0}},
    [WGSL_EXACT_COS] = {"exact_cos", REDUCED("cos"), {0}},
    [WGSL_EXACT_SQRT] = {"exact_sqrt", ON_POSITIVES("sqrt", "bits & $u(0x80000000)", "bits"), {0}},
    [WGSL_EXACT_RSQ] = {"exact_rsq",
                        ON_POSITIVES("inverseSqrt", "(bits & $u(0x80000000)) | $u(0x7f800000)", "$u(0)"),
                        {0}},
    [WGSL_EXACT_LOG2] = {"exact_log", ON_POSITIVES("log2", "$u(0xff800000)", "bits"), {0}},
    [WGSL_IS_NAN] = {"is_nan",
                     "x: $f) -> $b {\n"
                     "    return (bitcast<$u>(x) & $u(0x7fffffff)) > $u(0x7f800000);\n",
                     {0}},
    /* Direct3D's standard patterns in sixteenths of a pixel. That of n samples starts at n. */
    [WGSL_SAMPLE_OFFSET] = {"sample_offset",
                            "i: u32) -> vec2f {\n"
                            "    const x = array(0, 0, 4, -4, -2, 6, -6, 2, 1, -1, 5, -3, -5, -7, 3, 7,\n"
                            "        1, -1, -3, 4, -5, 2, 5, 3, -2, 0, -4, -6, -8, 7, 6, -7);\n"
                            "    const y = array(0, 0, 4, -4, -6, -2, 2, 6, -3, 3, 1, -5, 5, -1, 7, -7,\n"
                            "        1, -3, 2, -1, -2, 5, 3, -5, 6, -7, -6, 4, 0, -4, 7, -8);\n"
                            "    let at = select(0u, (sample_count + i) % 32u, i < sample_count);\n"
                            "    return vec2f(f32(x[at]), f32(y[at])) / 16.0;\n",
                            {0}},
    [WGSL_FROM_BITS] = {"from_bits",
                        "bits: u32) -> f32 {\n"
                        "    return bitcast<f32>(bits);\n",
                        {0}},
    [WGSL_OPAQUE] = {"opaque",
                     "x: u32) -> u32 {\n"
                     "    return x; // but not as a constant expression, whose overflow would be an error\n",
                     {0}},
};

void wgsl_call_helper(struct wgsl_writer *w, enum wgsl_helper helper, unsigned lanes)
{
    w->helpers[helper] |= 1U << lanes;
    wgsl_put(w, helpers[helper].name);
    wgsl_put_field(w, wgsl_width_suffix(lanes), 1, lanes > 1);
    wgsl_put(w, "(");
}

static void expand(struct wgsl_writer *w, const char *text, unsigned lanes)
{
    static const char letters[] = {[IR_BOOL] = 'b', [IR_U32] = 'u', [IR_I32] = 'i', [IR_F32] = 'f'};
    for (const char *mark; (mark = strchr(text, '$')); text = mark + 2) {
        wgsl_put_bytes(w, text, (size_t)(mark - text));
        const char *letter = memchr(letters, mark[1], sizeof letters);
        if (letter && lanes == 1 && mark[2] == '(' && mark[3] <= '9') {
            /* A scalar literal needs no constructor. */
            const char *end = strchr(mark, ')');
            wgsl_put_bytes(w, mark + 3, (size_t)(end - mark - 3));
            wgsl_put(w, mark[1] == 'u' ? "u" : "");
            mark = end - 1;
            continue;
        }
        wgsl_put(w, letter ? wgsl_type((enum ir_kind)(letter - letters), lanes) : wgsl_width_suffix(lanes));
    }
    wgsl_put(w, text);
}

void wgsl_define_helpers(struct wgsl_writer *w)
{
    for (unsigned i = 1; i < WGSL_HELPER_COUNT; i++) {
        for (unsigned widths = w->helpers[i]; widths; widths &= widths - 1) {
            unsigned lanes = lowest_bit(widths);
            wgsl_put(w, "\nfn ");
            wgsl_call_helper(w, i, lanes);
            expand(w, helpers[i].text, lanes);
            wgsl_put(w, "}\n");
            for (unsigned k = 0; k < COUNT_OF(helpers[i].calls); k++)
                w->helpers[helpers[i].calls[k]] |= 1U << (helpers[i].calls[k] >= WGSL_SAMPLE_OFFSET ? 1 : lanes);
        }
    }
}
