/* Operations of one operand whose Direct3D result SPIR-V does not promise, spelled out in ones that it does.
 *
 * A long recipe that the program uses more than once at the same width becomes a function. */
#include "emit/spirv/emitter.h"

#define SIGN 0x80000000U
#define INFINITE 0x7f800000U
#define NOT_A_NUMBER 0x7fc00000U
#define LEAST_NORMAL 0x00800000U

/* All values of a recipe have the same width. */
struct mix {
    struct spirv *s;
    unsigned lanes;
};

static uint32_t unary(struct mix m, SpvOp op, enum ir_kind kind, uint32_t x)
{
    return SPIRV_RESULT(m.s, op, spirv_type(m.s, kind, m.lanes), x);
}

static uint32_t binary(struct mix m, SpvOp op, enum ir_kind kind, uint32_t x, uint32_t y)
{
    return SPIRV_RESULT(m.s, op, spirv_type(m.s, kind, m.lanes), x, y);
}

static uint32_t call(struct mix m, enum GLSLstd450 op, uint32_t x)
{
    uint32_t type = spirv_type(m.s, IR_F32, m.lanes);
    return SPIRV_GLSL(m.s, op, type, x);
}

static uint32_t word(struct mix m, uint32_t bits)
{
    return spirv_splat(m.s, IR_U32, bits, m.lanes);
}

static uint32_t real(struct mix m, float number)
{
    return spirv_splat(m.s, IR_F32, float_to_bits(number), m.lanes);
}

static uint32_t with_word(struct mix m, SpvOp op, uint32_t x, uint32_t bits)
{
    return binary(m, op, IR_U32, x, word(m, bits));
}

static uint32_t is_below(struct mix m, uint32_t x, uint32_t bound)
{
    return binary(m, SpvOpULessThan, IR_BOOL, x, word(m, bound));
}

static uint32_t at_most(struct mix m, uint32_t x, uint32_t bound)
{
    uint32_t limit = word(m, bound);
    uint32_t type = spirv_type(m.s, IR_U32, m.lanes);
    return SPIRV_GLSL(m.s, GLSLstd450UMin, type, x, limit);
}

static uint32_t choose(struct mix m, enum ir_kind kind, uint32_t condition, uint32_t if_true, uint32_t if_false)
{
    return SPIRV_RESULT(m.s, SpvOpSelect, spirv_type(m.s, kind, m.lanes), condition, if_true, if_false);
}

/* `x`, but `bits` where the condition holds. */
static uint32_t replace(struct mix m, enum ir_kind kind, uint32_t x, uint32_t condition, uint32_t bits)
{
    return choose(m, kind, condition, spirv_splat(m.s, kind, bits, m.lanes), x);
}

/* NaN gives `low`. */
static uint32_t clamp(struct mix m, uint32_t x, float low, float high)
{
    uint32_t least = real(m, low);
    uint32_t most = real(m, high);
    uint32_t type = spirv_type(m.s, IR_F32, m.lanes);
    return SPIRV_GLSL(m.s, GLSLstd450NClamp, type, x, least, most);
}

static uint32_t clamp_double(struct spirv *s, uint32_t x, double low, double high)
{
    uint32_t bounds[2];
    for (unsigned i = 0; i < 2; i++) {
        uint64_t bits = double_to_bits(i ? high : low);
        bounds[i] = spirv_constant(s, IR_F64, (const uint32_t[]){(uint32_t)bits, (uint32_t)(bits >> 32)}, 2);
    }
    uint32_t type = spirv_type(s, IR_F64, 2);
    return SPIRV_GLSL(s, GLSLstd450NClamp, type, x, bounds[0], bounds[1]);
}

/* ---- Always ---- */

static uint32_t saturate(struct mix m, uint32_t x)
{
    return clamp(m, x, 0, 1);
}

/* No float is as large as the largest integer, so that one takes a selection. */
static uint32_t float_to_int(struct mix m, uint32_t x)
{
    uint32_t result = unary(m, SpvOpConvertFToS, IR_U32, clamp(m, x, -0x1p31F, 0x1.fffffep30F));
    result = replace(m, IR_U32, result, binary(m, SpvOpFOrdGreaterThanEqual, IR_BOOL, x, real(m, 0x1p31F)), INT32_MAX);
    return replace(m, IR_U32, result, unary(m, SpvOpIsNan, IR_BOOL, x), 0);
}

static uint32_t float_to_uint(struct mix m, uint32_t x)
{
    uint32_t result = unary(m, SpvOpConvertFToU, IR_U32, clamp(m, x, 0, 0x1.fffffep31F));
    return replace(m, IR_U32, result, binary(m, SpvOpFOrdGreaterThanEqual, IR_BOOL, x, real(m, 0x1p32F)), UINT32_MAX);
}

static uint32_t double_to_int(struct mix m, uint32_t x)
{
    uint32_t result = unary(m, SpvOpConvertFToS, IR_U32, clamp_double(m.s, x, INT32_MIN, INT32_MAX));
    return replace(m, IR_U32, result, unary(m, SpvOpIsNan, IR_BOOL, x), 0);
}

static uint32_t double_to_uint(struct mix m, uint32_t x)
{
    return unary(m, SpvOpConvertFToU, IR_U32, clamp_double(m.s, x, 0, UINT32_MAX));
}

/* PackHalf2x16 may round either way, and UnpackHalf2x16 may flush. */
enum {
    HALF_SIGN = 0x8000,
    HALF_INFINITE = 0x7c00,
    HALF_NOT_A_NUMBER = 0x7e00,
    HALF_LEAST_NORMAL = 0x400,
    HALF_SHIFT = 13,               /* the bits of the fraction that a half lacks */
    HALF_REBIAS = (127 - 15) << 23 /* between the exponents */
};

static uint32_t float_to_half(struct mix m, uint32_t bits)
{
    const uint32_t least_normal = float_to_bits(0x1p-14F);
    uint32_t size = with_word(m, SpvOpBitwiseAnd, bits, ~SIGN);
    uint32_t normal = with_word(m, SpvOpISub, at_most(m, size, float_to_bits(65504.0F)), HALF_REBIAS);
    normal = with_word(m, SpvOpShiftRightLogical, normal, HALF_SHIFT);
    uint32_t small = unary(m, SpvOpBitcast, IR_F32, at_most(m, size, least_normal));
    small = unary(m, SpvOpConvertFToU, IR_U32, binary(m, SpvOpFMul, IR_F32, small, real(m, 0x1p24F)));

    uint32_t half = choose(m, IR_U32, is_below(m, size, least_normal), small, normal);
    uint32_t infinite = word(m, INFINITE);
    half = replace(m, IR_U32, half, binary(m, SpvOpIEqual, IR_BOOL, size, infinite), HALF_INFINITE);
    half = replace(m, IR_U32, half, binary(m, SpvOpUGreaterThan, IR_BOOL, size, infinite), HALF_NOT_A_NUMBER);
    uint32_t sign = with_word(m, SpvOpBitwiseAnd, with_word(m, SpvOpShiftRightLogical, bits, 16), HALF_SIGN);
    return binary(m, SpvOpBitwiseOr, IR_U32, half, sign);
}

static uint32_t half_to_float(struct mix m, uint32_t half)
{
    uint32_t size = with_word(m, SpvOpBitwiseAnd, half, HALF_SIGN - 1);
    uint32_t rebias = word(m, 2 * HALF_REBIAS);
    rebias = replace(m, IR_U32, rebias, is_below(m, size, HALF_INFINITE), HALF_REBIAS);
    uint32_t normal = binary(m, SpvOpIAdd, IR_U32, with_word(m, SpvOpShiftLeftLogical, size, HALF_SHIFT), rebias);
    uint32_t small = unary(m, SpvOpConvertUToF, IR_F32, size);
    small = unary(m, SpvOpBitcast, IR_U32, binary(m, SpvOpFMul, IR_F32, small, real(m, 0x1p-24F)));

    uint32_t bits = choose(m, IR_U32, is_below(m, size, HALF_LEAST_NORMAL), small, normal);
    uint32_t sign = with_word(m, SpvOpShiftLeftLogical, with_word(m, SpvOpBitwiseAnd, half, HALF_SIGN), 16);
    return unary(m, SpvOpBitcast, IR_F32, binary(m, SpvOpBitwiseOr, IR_U32, bits, sign));
}

/* ---- Under `exact` ---- */

/* Just below a whole number, x - floor(x) rounds to 1. */
static uint32_t exact_fract(struct mix m, uint32_t x)
{
    uint32_t result = call(m, GLSLstd450Fract, x);
    uint32_t whole = binary(m, SpvOpFOrdGreaterThanEqual, IR_BOOL, result, real(m, 1));
    return replace(m, IR_F32, result, whole, float_to_bits(1) - 1);
}

static uint32_t unfused(struct mix m, SpvOp op, uint32_t x, uint32_t y)
{
    uint32_t id = binary(m, op, IR_F32, x, y);
    SPIRV_DECORATE(m.s, id, SpvDecorationNoContraction);
    return id;
}

/* Vulkan bounds the error within pi alone. A turn is taken off in two parts, of which the first multiplies exactly. */
static uint32_t reduce_angle(struct mix m, uint32_t x)
{
    uint32_t turns = call(m, GLSLstd450RoundEven, binary(m, SpvOpFMul, IR_F32, x, real(m, 0.159154943F)));
    uint32_t rest = unfused(m, SpvOpFSub, x, unfused(m, SpvOpFMul, turns, real(m, 6.28125F)));
    rest = unfused(m, SpvOpFSub, rest, unfused(m, SpvOpFMul, turns, real(m, 1.93530717e-3F)));
    /* The subtraction would lose the sign of a zero. */
    return choose(m, IR_F32, binary(m, SpvOpFOrdEqual, IR_BOOL, turns, real(m, 0)), x, rest);
}

static uint32_t exact_sin(struct mix m, uint32_t x)
{
    return call(m, GLSLstd450Sin, reduce_angle(m, x));
}

static uint32_t exact_cos(struct mix m, uint32_t x)
{
    return call(m, GLSLstd450Cos, reduce_angle(m, x));
}

/* GLSL leaves these undefined outside the positive numbers. A negative gives NaN, and a zero or denormal gives its
 * sign together with `at_zero`. */
static uint32_t on_positives(struct mix m, enum GLSLstd450 op, uint32_t x, uint32_t at_zero)
{
    uint32_t bits = unary(m, SpvOpBitcast, IR_U32, x);
    uint32_t result = unary(m, SpvOpBitcast, IR_U32, call(m, op, x));
    result = replace(m, IR_U32, result, binary(m, SpvOpUGreaterThan, IR_BOOL, bits, word(m, INFINITE)), NOT_A_NUMBER);
    uint32_t is_zero = is_below(m, with_word(m, SpvOpBitwiseAnd, bits, ~SIGN), LEAST_NORMAL);
    uint32_t of_zero = with_word(m, SpvOpBitwiseOr, with_word(m, SpvOpBitwiseAnd, bits, SIGN), at_zero);
    return unary(m, SpvOpBitcast, IR_F32, choose(m, IR_U32, is_zero, of_zero, result));
}

static uint32_t exact_sqrt(struct mix m, uint32_t x)
{
    return on_positives(m, GLSLstd450Sqrt, x, 0);
}

static uint32_t exact_rsq(struct mix m, uint32_t x)
{
    return on_positives(m, GLSLstd450InverseSqrt, x, INFINITE);
}

static uint32_t exact_log2(struct mix m, uint32_t x)
{
    return on_positives(m, GLSLstd450Log2, x, SIGN | INFINITE);
}

/* ---- The table ---- */

static const struct recipe {
    uint32_t (*write)(struct mix m, uint32_t x);
    uint8_t operand_kind;
    bool is_long;
} recipes[IR_OP_COUNT] = {
    [IR_SATURATE] = {saturate, IR_F32, false},     [IR_FTOI] = {float_to_int, IR_F32, true},
    [IR_FTOU] = {float_to_uint, IR_F32, true},     [IR_DTOI] = {double_to_int, IR_F64, false},
    [IR_DTOU] = {double_to_uint, IR_F64, false},   [IR_F32TOF16] = {float_to_half, IR_U32, true},
    [IR_F16TOF32] = {half_to_float, IR_U32, true}, [IR_FRACT] = {exact_fract, IR_F32, false},
    [IR_SIN] = {exact_sin, IR_F32, true},          [IR_COS] = {exact_cos, IR_F32, true},
    [IR_SQRT] = {exact_sqrt, IR_F32, true},        [IR_RSQ] = {exact_rsq, IR_F32, true},
    [IR_LOG2] = {exact_log2, IR_F32, true},
};

static uint32_t write_function(struct mix m, const struct recipe *recipe, uint32_t result_type)
{
    struct spirv *s = m.s;
    uint32_t operand_type = spirv_type(s, recipe->operand_kind, m.lanes);
    uint32_t type = SPIRV_TYPE(s, SpvOpTypeFunction, result_type, operand_type);

    spirv_swap_code(s, &s->helpers);
    uint32_t function = SPIRV_RESULT(s, SpvOpFunction, result_type, SpvFunctionControlMaskNone, type);
    uint32_t parameter = spirv_id(s);
    SPIRV_DO(s, SpvOpFunctionParameter, operand_type, parameter);
    SPIRV_DO(s, SpvOpLabel, spirv_id(s));
    SPIRV_DO(s, SpvOpReturnValue, recipe->write(m, parameter));
    spirv_open(&s->code, SpvOpFunctionEnd, 0);
    spirv_swap_code(s, &s->helpers);
    return function;
}

static bool has_twin(const struct ir_program *program, const struct ir_insn *insn)
{
    for (const struct ir_insn *other = program->insns.items; other < program->insns.items + program->insns.count;
         other++) {
        if (other->op == insn->op && other->lanes == insn->lanes && other != insn)
            return true;
    }
    return false;
}

/* The function for this instruction, or 0 if it would have no other caller. */
static uint32_t function_for(struct mix m, const struct ir_insn *insn, uint32_t result_type)
{
    struct spirv *s = m.s;
    for (uint32_t i = 0; i < s->functions.count; i++) {
        if (s->functions.items[i].op == insn->op && s->functions.items[i].lanes == insn->lanes)
            return s->functions.items[i].id;
    }
    if (!has_twin(s->program, insn))
        return 0;

    uint32_t id = write_function(m, &recipes[insn->op], result_type);
    *ARRAY_PUSH(s->work, s->functions) = (struct spirv_function){id, insn->op, insn->lanes};
    if (s->options->debug_names)
        spirv_name(s, id, ir_ops[insn->op].name);
    return id;
}

bool spirv_recipe(struct spirv *s, uint32_t value)
{
    const struct ir_insn *insn = &s->program->insns.items[value];
    const struct recipe *recipe = &recipes[insn->op];
    if (!recipe->write)
        return false;

    struct mix m = {s, insn->lanes};
    enum ir_kind kind = spirv_kind(insn->kind);
    uint32_t x = spirv_operand(s, insn->arg[0], recipe->operand_kind);
    uint32_t type = spirv_type(s, kind, insn->lanes);
    uint32_t function = recipe->is_long ? function_for(m, insn, type) : 0;
    uint32_t id = function ? SPIRV_RESULT(s, SpvOpFunctionCall, type, function, x) : recipe->write(m, x);
    spirv_define(s, value, id, kind, insn->lanes);
    return true;
}
