/* An idiom becomes a call of a routine with the same arithmetic. Where that is how WGSL defines a function of its own,
 * and no guard was needed, the routine is that function.
 *
 * The guards have already been chosen, and that is what keeps their promises: an operation that had to be hidden or
 * fenced is a call by now, and so part of no idiom, and one that is still plain has no operand that needs care. */
#include "pass/floats/idioms.h"

#include "ir/construct.h"
#include "ir/eval.h"
#include "pass/floats/sweep.h"

#define FARTHEST_USE 200 /* in instructions, of a length's reciprocal */
#define MOST_USES 8U
#define TWO 0x40000000U
#define MINUS_TWO 0xc0000000U
#define THREE 0x40400000U
#define LOG2_OF_E 0x3fb8aa3bU
#define SIGN 0x80000000U

/* ---- Operands ---- */

static bool is(const struct sweep *s, ir_ref ref, enum ir_op op)
{
    return sweep_insn(s, ref)->op == op;
}

static bool has_one_use(const struct sweep *s, ir_ref ref)
{
    return s->values[ir_value(ref)].uses == 1;
}

static bool is_word(const struct sweep *s, ir_ref ref, uint32_t word)
{
    for (unsigned i = 0; is(s, ref, IR_CONST) && i < ir_width(ref); i++) {
        if (ir_constant_word(s->program, ref, i) != word)
            return false;
    }
    return is(s, ref, IR_CONST);
}

/* Whether `a` is minus `b`, which is as wide. */
static bool is_opposite(const struct sweep *s, ir_ref a, ir_ref b)
{
    if (!is(s, a, IR_CONST) || !is(s, b, IR_CONST))
        return is(s, a, IR_FNEG) && sweep_operand(s, a, 0) == b;
    for (unsigned i = 0; i < ir_width(a); i++) {
        if ((ir_constant_word(s->program, a, i) ^ SIGN) != ir_constant_word(s->program, b, i))
            return false;
    }
    return true;
}

/* The x of x * word in an operand that is a mul or a mad, or IR_NONE. */
static ir_ref scaled_by(const struct sweep *s, ir_ref product, uint32_t word)
{
    bool is_first = is_word(s, sweep_operand(s, product, 0), word);
    return is_word(s, sweep_operand(s, product, !is_first), word) ? sweep_operand(s, product, is_first) : IR_NONE;
}

/* The x of x + x or x * 2, or IR_NONE. */
static ir_ref doubled(const struct sweep *s, ir_ref ref)
{
    if (is(s, ref, IR_FADD) && sweep_operand(s, ref, 0) == sweep_operand(s, ref, 1))
        return sweep_operand(s, ref, 0);
    return is(s, ref, IR_FMUL) ? scaled_by(s, ref, TWO) : IR_NONE;
}

/* The v of dot(v, v), for the first component of an operand; or IR_NONE. */
static ir_ref squared_vector(const struct sweep *s, ir_ref ref)
{
    const struct ir_insn *dot = sweep_insn(s, ir_component_source(s->program, ref, 0));
    return dot->op == IR_DOT && dot->x == dot->y && !ir_is_splat(dot->x) ? dot->x : IR_NONE;
}

/* ---- normalize ---- */

/* Which of its functions a reciprocal square root makes, or ROUTINE_NONE. */
static enum routine normalizer_of(const struct sweep *s, const struct ir_insn *rsq)
{
    if (rsq->op == IR_RSQ)
        return ROUTINE_OWN_NORMALIZE;
    return sweep_routine(s, rsq) == ROUTINE_UNSIGNED_RSQ ? ROUTINE_NORMALIZE : ROUTINE_NONE;
}

/* The components of `whole` that are those of `part`, as a swizzle of `value`; or IR_NONE. */
static ir_ref picked(ir_ref whole, ir_ref part, uint32_t value)
{
    unsigned swizzle = 0;
    if (ir_value(whole) != ir_value(part) || ir_named_mask(part) & ~ir_named_mask(whole))
        return IR_NONE;
    for (unsigned i = 0; i < ir_width(part); i++) {
        unsigned at = 0;
        while (ir_component(whole, at) != ir_component(part, i))
            at++;
        swizzle |= at << 2 * i;
    }
    return ir_ref_of(value, swizzle, ir_width(part));
}

/* For a mul or mad ahead of the sweep that has `rsq` as one factor. */
static struct sweep_value scaling_of(const struct sweep *s, const struct ir_insn *insn, ir_ref vector, uint32_t rsq)
{
    ir_ref factor = sweep_followed(s, insn->arg[ir_value(insn->x) == rsq]);
    bool negates = insn->op == IR_FMAD && ir_value(factor) != ir_value(vector) && is(s, factor, IR_FNEG);
    if (negates && ir_value(factor) > rsq)
        factor = sweep_followed(s, sweep_operand(s, factor, 0));
    else if (negates)
        factor = sweep_operand(s, factor, 0);
    struct sweep_value value = s->values[sweep_index(s, insn)];
    value.unit = picked(vector, factor, rsq);
    value.negates = negates;
    return value;
}

/* If a reciprocal length only ever scales its vector, the unit vector takes its place. */
static void match_unit_vector(struct sweep *s, struct ir_insn *rsq, enum routine normalizer)
{
    uint32_t index = sweep_index(s, rsq), count = s->values[index].uses, users[MOST_USES], found = 0;
    ir_ref vector = rsq->width == 1 && count <= MOST_USES ? squared_vector(s, rsq->x) : IR_NONE;
    uint32_t end = vector ? min_u32(s->program->insns.count, index + FARTHEST_USE) : 0;
    for (uint32_t at = index + 1; found < count && at < end; at++) {
        const struct ir_insn *insn = &s->program->insns.items[at];
        if ((insn->op != IR_FMUL && insn->op != IR_FMAD) || (ir_value(insn->x) != index && ir_value(insn->y) != index))
            continue;
        if (!scaling_of(s, insn, vector, index).unit)
            return;
        users[found++] = at;
    }
    if (!vector || found < count)
        return;
    while (found--)
        s->values[users[found]] = scaling_of(s, &s->program->insns.items[users[found]], vector, index);
    sweep_call(s, rsq, normalizer, ir_width(vector), SWEEP_OPERANDS(vector));
}

/* Returns whether the mul or mad is one of those uses. */
static bool use_unit_vector(struct sweep *s, struct ir_insn *insn)
{
    struct sweep_value value = s->values[sweep_index(s, insn)];
    if (!value.unit)
        return false;
    if (insn->op == IR_FMUL)
        sweep_forward(s, insn, value.unit);
    else if (value.negates)
        sweep_change(s, insn, IR_FSUB, SWEEP_OPERANDS(insn->z, value.unit));
    else
        sweep_change(s, insn, IR_FADD, SWEEP_OPERANDS(value.unit, insn->z));
    return true;
}

static bool match_normalize(struct sweep *s, struct ir_insn *product, ir_ref vector, ir_ref scale)
{
    enum routine normalizer = normalizer_of(s, sweep_insn(s, scale));
    if (!normalizer || !ir_is_splat(scale) || squared_vector(s, sweep_operand(s, scale, 0)) != vector)
        return false;
    sweep_call(s, product, normalizer, product->width, SWEEP_OPERANDS(vector));
    return true;
}

/* ---- Products ---- */

/* The t of t * -2 + 3 or of 3 - t * 2, or IR_NONE. */
static ir_ref slope_of(const struct sweep *s, ir_ref slope)
{
    if (is(s, slope, IR_FSUB) && is_word(s, sweep_operand(s, slope, 0), THREE))
        return doubled(s, sweep_operand(s, slope, 1));
    return is(s, slope, IR_FMAD) && is_word(s, sweep_operand(s, slope, 2), THREE) ? scaled_by(s, slope, MINUS_TWO)
                                                                                  : IR_NONE;
}

/* (t * -2 + 3) * (t * t), of a saturated t. */
static bool match_smoothstep(struct sweep *s, struct ir_insn *product, ir_ref slope, ir_ref square)
{
    ir_ref t = is(s, square, IR_FMUL) ? slope_of(s, slope) : IR_NONE;
    if (!t || sweep_operand(s, square, 0) != t || sweep_operand(s, square, 1) != t ||
        (!is(s, t, IR_SATURATE) && sweep_routine(s, sweep_insn(s, t)) != ROUTINE_SATURATE))
        return false;

    /* The edges are still there unless they were constants: (x - low) * (1 / (high - low)). */
    ir_ref ramp = sweep_operand(s, t, 0);
    for (unsigned i = 0; is(s, ramp, IR_FMUL) && i < 2; i++) {
        ir_ref rise = sweep_operand(s, ramp, i), scale = sweep_operand(s, ramp, !i);
        if (!is(s, rise, IR_FSUB) || !is(s, scale, IR_FDIV) || !is_word(s, sweep_operand(s, scale, 0), EVAL_ONE))
            continue;
        ir_ref low = sweep_operand(s, rise, 1), run = sweep_operand(s, scale, 1);
        if (is(s, run, IR_FSUB) && sweep_operand(s, run, 1) == low) {
            sweep_call(s, product, ROUTINE_SMOOTHSTEP, product->width,
                       SWEEP_OPERANDS(low, sweep_operand(s, run, 0), sweep_operand(s, rise, 0)));
            return true;
        }
    }
    sweep_call(s, product, ROUTINE_UNIT_SMOOTHSTEP, product->width, SWEEP_OPERANDS(ramp));
    return true;
}

static void match_product(struct sweep *s, struct ir_insn *product)
{
    if (use_unit_vector(s, product))
        return;
    for (unsigned i = 0; i < 2; i++) {
        ir_ref a = product->arg[i], b = product->arg[!i];
        if (match_normalize(s, product, a, b) || match_smoothstep(s, product, a, b))
            return;
    }
}

/* exp2(x * log2(e)), and exp2(log2(x) * y). WGSL's pow is that too, but drivers give 1 for pow(0, 0) and pow(1,
 * infinity). */
static void match_power(struct sweep *s, struct ir_insn *power)
{
    for (unsigned i = 0; is(s, power->x, IR_FMUL) && i < 2; i++) {
        ir_ref logarithm = sweep_operand(s, power->x, i), exponent = sweep_operand(s, power->x, !i);
        enum routine guard = sweep_routine(s, sweep_insn(s, logarithm));
        if (is_word(s, exponent, LOG2_OF_E) && !is(s, logarithm, IR_CONST)) {
            sweep_call(s, power, ROUTINE_EXP, power->width, SWEEP_OPERANDS(logarithm));
            return;
        }
        if (!is(s, logarithm, IR_LOG2) && guard != ROUTINE_LOG && guard != ROUTINE_UNSIGNED_LOG)
            continue;
        bool is_own = !guard && (!s->exact || is(s, exponent, IR_CONST));
        sweep_call(s, power, is_own ? ROUTINE_OWN_POW : ROUTINE_POW, power->width,
                   SWEEP_OPERANDS(sweep_operand(s, logarithm, 0), exponent));
        return;
    }
}

/* ---- Sums ---- */

/* t * (b - a) + a. WGSL's mix is a * (1 - t) + b * t, which rounds otherwise and need not give a where b is a. */
static bool match_mix(struct sweep *s, struct ir_insn *mad, ir_ref t, ir_ref difference)
{
    struct ir_insn *inner = sweep_insn(s, difference);
    ir_ref a = mad->z, b;
    if (inner->op == IR_FSUB ? sweep_operand(s, difference, 1) == a
                             : inner->op == IR_FADD && is_opposite(s, sweep_operand(s, difference, 1), a)) {
        b = sweep_operand(s, difference, 0);
    } else if (inner->op == IR_FADD && is_opposite(s, sweep_operand(s, difference, 0), a)) {
        b = sweep_operand(s, difference, 1);
    } else if (inner->op == IR_FMAD && has_one_use(s, difference) &&
               is_opposite(s, sweep_operand(s, difference, 2), a) &&
               !(is(s, inner->x, IR_CONST) && is(s, inner->y, IR_CONST))) {
        sweep_change(s, inner, IR_FMUL, SWEEP_OPERANDS(inner->x, inner->y));
        b = difference;
    } else {
        return false;
    }
    bool is_each = !ir_is_splat(t);
    sweep_call(s, mad, (s->exact ? ROUTINE_MIX : ROUTINE_OWN_MIX) + is_each, mad->width,
               SWEEP_OPERANDS(a, b, is_each ? t : ir_slice(t, 0, 1)));
    return true;
}

/* incident - normal * twice, where that is twice their dot product. */
static bool match_reflect(struct sweep *s, struct ir_insn *sum, ir_ref incident, ir_ref normal, ir_ref twice)
{
    if (!ir_is_splat(twice) || sum->width == 1)
        return false;
    const struct ir_insn *dot = sweep_insn(s, doubled(s, twice));
    if (dot->op != IR_DOT || !((dot->x == normal && dot->y == incident) || (dot->y == normal && dot->x == incident)))
        return false;
    sweep_call(s, sum, ROUTINE_REFLECT, sum->width, SWEEP_OPERANDS(incident, normal));
    return true;
}

/* left * right - product, as a.yzx * b.zxy - a.zxy * b.yzx. */
static bool match_cross(struct sweep *s, struct ir_insn *mad, ir_ref left, ir_ref right, ir_ref product)
{
    if (mad->width != 3 || ir_is_splat(left) || ir_is_splat(right))
        return false;
    ir_ref yzx = ir_ref_of(0, 0x09, 3), zxy = ir_ref_of(0, 0x12, 3);
    if (!is(s, product, IR_FMUL))
        return false;
    ir_ref a = ir_swizzle(left, zxy), b = ir_swizzle(right, yzx);
    bool swaps = sweep_operand(s, product, 0) != ir_swizzle(a, zxy);
    if (sweep_operand(s, product, swaps) != ir_swizzle(a, zxy) ||
        sweep_operand(s, product, !swaps) != ir_swizzle(b, yzx))
        return false;
    sweep_call(s, mad, ROUTINE_CROSS, 3, SWEEP_OPERANDS(a, b));
    return true;
}

/* A mad that is still one has no term that could cancel, and WGSL's fma promises no more than a * b + c. But
 * drivers that round the two differently do fuse fma, so a precise one stays where its last bit may pick a texel. */
static void match_mad(struct sweep *s, struct ir_insn *mad)
{
    bool stays = mad->flags & IR_PRECISE && s->values[sweep_index(s, mad)].picks_texel;
    if (!stays)
        mad->flags = 0;
    if (use_unit_vector(s, mad) || sweep_match_columns(s, mad))
        return;
    for (unsigned i = 0; i < 2; i++) {
        ir_ref a = mad->arg[i], b = mad->arg[!i];
        if ((!stays && match_mix(s, mad, a, b)) ||
            (is(s, b, IR_FNEG) && match_reflect(s, mad, mad->z, a, sweep_operand(s, b, 0))) ||
            (is(s, mad->z, IR_FNEG) && match_cross(s, mad, a, b, sweep_operand(s, mad->z, 0))))
            return;
    }
}

/* ---- Sums from a compiler that leaves fusing to the driver ---- */

static bool is_fusable(const struct sweep *s, ir_ref product)
{
    return is(s, product, IR_FMUL) && !sweep_insn(s, product)->flags && ir_value(product) >= s->block_start;
}

/* The sum of all components of v * v is dot(v, v). */
static bool match_squares(struct sweep *s, struct ir_insn *sum)
{
    const struct ir_insn *squares = sweep_insn(s, sum->y), *rest = sum;
    if (sum->width > 1 || !is_fusable(s, sum->y) || squares->x != squares->y)
        return false;
    unsigned added = ir_named_mask(sum->y);
    for (unsigned terms = 2; terms < squares->width; terms++) {
        rest = sweep_insn(s, rest->x);
        if (rest->op != IR_FADD || rest->width > 1 || rest->flags || sweep_insn(s, rest->y) != squares)
            return false;
        added |= ir_named_mask(rest->y);
    }
    if (squares->width == 1 || sweep_insn(s, rest->x) != squares ||
        mask_width(added | ir_named_mask(rest->x)) != squares->width)
        return false;
    sweep_change(s, sum, IR_DOT, SWEEP_OPERANDS(squares->x, squares->x));
    return true;
}

/* Whether a product scales the way from `start` to somewhere. */
static bool leads_from(const struct sweep *s, ir_ref product, ir_ref start)
{
    ir_ref x = sweep_operand(s, product, 0), y = sweep_operand(s, product, 1);
    return (is(s, x, IR_FSUB) && sweep_operand(s, x, 1) == start) ||
           (is(s, y, IR_FSUB) && sweep_operand(s, y, 1) == start);
}

/* A mad is printed as the product and the sum that it is made from here. */
static void fuse(struct sweep *s, struct ir_insn *sum)
{
    bool may[2];
    for (unsigned i = 0; i < 2; i++)
        may[i] = is_fusable(s, sum->arg[i]) && has_one_use(s, sum->arg[i]);
    unsigned fused = may[1] && !(may[0] && leads_from(s, sum->x, sum->y));
    if (!may[fused])
        return;
    ir_ref product = sum->arg[fused];
    sweep_change(s, sum, IR_FMAD,
                 SWEEP_OPERANDS(sweep_operand(s, product, 0), sweep_operand(s, product, 1), sum->arg[!fused]));
    match_mad(s, sum);
}

static void match_difference(struct sweep *s, struct ir_insn *difference)
{
    ir_ref x = difference->x, y = difference->y;
    for (unsigned i = 0; i < 2 && is_fusable(s, y); i++) {
        if (match_reflect(s, difference, x, sweep_operand(s, y, i), sweep_operand(s, y, !i)) ||
            (is_fusable(s, x) && match_cross(s, difference, sweep_operand(s, x, i), sweep_operand(s, x, !i), y)))
            return;
    }
}

/* ---- Conversions ---- */

/* A choice between 1 and 0 converts its condition. */
static bool is_conversion(const struct sweep *s, ir_ref select, uint32_t sign)
{
    const struct ir_insn *insn = sweep_insn(s, select);
    return insn->op == IR_SELECT && is_word(s, insn->if_true, EVAL_ONE | sign) && is_word(s, insn->if_false, sign) &&
           (insn->width == 1 || !ir_is_splat(insn->condition));
}

static void convert(struct sweep *s, struct ir_insn *select)
{
    sweep_call(s, select, ROUTINE_BOOL_TO_FLOAT, select->width, SWEEP_OPERANDS(select->condition));
}

/* The compiler subtracts such a choice by adding one between -1 and -0. */
static void match_sum(struct sweep *s, struct ir_insn *sum)
{
    for (unsigned i = 0; i < 2; i++) {
        ir_ref term = sum->arg[i];
        if (is_conversion(s, term, SIGN) && has_one_use(s, term)) {
            convert(s, sweep_insn(s, term));
            sweep_change(s, sum, IR_FSUB, SWEEP_OPERANDS(sum->arg[!i], term));
            return;
        }
    }
    if (!sweep_match_columns(s, sum) && s->program->is_scalar && !sum->flags && !match_squares(s, sum))
        fuse(s, sum);
}

/* ---- clamp ---- */

static bool are_ordered_constants(const struct sweep *s, ir_ref low, ir_ref high)
{
    bool ordered = is(s, low, IR_CONST) && is(s, high, IR_CONST);
    for (unsigned i = 0; ordered && i < ir_width(low); i++)
        ordered = eval_in(ir_constant_word(s->program, low, i)) <= eval_in(ir_constant_word(s->program, high, i));
    return ordered;
}

/* min(max(x, low), high). WGSL's clamp may take the median instead, which is the same only if the bounds are in order.
 */
static void match_clamp(struct sweep *s, struct ir_insn *minimum)
{
    for (unsigned i = 0; i < 2; i++) {
        ir_ref maximum = minimum->arg[i], high = minimum->arg[!i];
        enum routine guard = sweep_routine(s, sweep_insn(s, maximum));
        if ((!is(s, maximum, IR_FMAX) && guard != ROUTINE_MAX && guard != ROUTINE_AT_LEAST) || !has_one_use(s, maximum))
            continue;
        bool swaps = is(s, sweep_operand(s, maximum, 0), IR_CONST);
        ir_ref x = sweep_operand(s, maximum, swaps), low = sweep_operand(s, maximum, !swaps);
        bool is_own = !guard && minimum->op == IR_FMIN && are_ordered_constants(s, low, high);
        if (is_own || guard || minimum->op == IR_CALL)
            sweep_call(s, minimum, is_own ? ROUTINE_OWN_CLAMP : ROUTINE_CLAMP, minimum->width,
                       SWEEP_OPERANDS(x, low, high));
        return;
    }
}

/* ---- The sweep ---- */

/* Parts that have become components of one value are joined. */
static void join_parts(struct sweep *s, struct ir_insn *construct)
{
    ir_ref parts[IR_MOST_OPERANDS] = {construct->x};
    unsigned count = 1, before = 1;
    for (; before < 4 && construct->arg[before]; before++) {
        ir_ref part = construct->arg[before], *last = &parts[count - 1];
        unsigned width = ir_width(*last);
        if (ir_value(part) == ir_value(*last))
            *last = ir_ref_of(ir_value(part), (*last & ((1U << 2 * width) - 1)) | part << 2 * width,
                              width + ir_width(part));
        else
            parts[count++] = part;
    }
    if (count == 1)
        sweep_forward(s, construct, parts[0]);
    else if (count < before)
        sweep_change(s, construct, IR_CONSTRUCT, parts);
}

static void match_call(struct sweep *s, struct ir_insn *call)
{
    enum routine id = sweep_routine(s, call);
    if (id == ROUTINE_UNSIGNED_RSQ)
        match_unit_vector(s, call, ROUTINE_NORMALIZE);
    else if (id == ROUTINE_MIN || id == ROUTINE_AT_MOST)
        match_clamp(s, call);
}

static void match(struct sweep *s, struct ir_insn *insn)
{
    switch (insn->op) {
    case IR_CONSTRUCT:
        if (s->has_forwarded)
            join_parts(s, insn);
        break;
    case IR_SELECT:
        if (insn->kind == IR_F32 && is_conversion(s, ir_ref_of(sweep_index(s, insn), 0, 1), 0))
            convert(s, insn);
        break;
    case IR_FADD:
        match_sum(s, insn);
        break;
    case IR_FSUB:
        if (s->program->is_scalar && !insn->flags)
            match_difference(s, insn);
        break;
    case IR_FMUL:
        match_product(s, insn);
        break;
    case IR_FMAD:
        match_mad(s, insn);
        break;
    case IR_FMIN:
        match_clamp(s, insn);
        break;
    case IR_SQRT:
        if (insn->width == 1 && squared_vector(s, insn->x)) {
            ir_ref vector = squared_vector(s, insn->x);
            sweep_call(s, insn, ROUTINE_LENGTH, ir_width(vector), SWEEP_OPERANDS(vector));
        }
        break;
    case IR_RSQ:
        match_unit_vector(s, insn, ROUTINE_OWN_NORMALIZE);
        break;
    case IR_EXP2:
        match_power(s, insn);
        break;
    case IR_CALL:
        match_call(s, insn);
        break;
    default:
        break;
    }
}

/* What the result of each operation is, and what an operand has to be for match() to do anything with it. */
struct interest {
    uint16_t is, needs;
};

static const struct interest interests[IR_OP_COUNT] = {
    [IR_CONST] = {.is = SWEEP_CONSTANT},
    [IR_LOAD] = {.is = SWEEP_LOADED},
    [IR_LOAD_CONSTANT] = {.is = SWEEP_LOADED},
    [IR_SELECT] = {SWEEP_CHOICE, .needs = SWEEP_CONSTANT},
    [IR_FADD] = {.needs = SWEEP_CHOICE | SWEEP_IDIOM | SWEEP_UNFUSED},
    [IR_FSUB] = {.needs = SWEEP_UNFUSED},
    [IR_FMUL] = {SWEEP_UNFUSED, .needs = SWEEP_RSQ | SWEEP_SQUARE},
    [IR_FMAD] = {.needs = SWEEP_ANYTHING},
    [IR_DOT] = {.needs = SWEEP_LOADED},
    [IR_FMAX] = {.is = SWEEP_MAXIMUM},
    [IR_FMIN] = {.needs = SWEEP_MAXIMUM},
    [IR_SQRT] = {.needs = SWEEP_ANYTHING},
    [IR_RSQ] = {SWEEP_RSQ, .needs = SWEEP_ANYTHING},
    [IR_EXP2] = {.needs = SWEEP_ANYTHING},
};

/* The guards that count as their operation there. */
static const uint8_t guarded_operations[UINT8_MAX + 1] = {
    [ROUTINE_UNSIGNED_RSQ] = IR_RSQ, [ROUTINE_MIN] = IR_FMIN,      [ROUTINE_AT_MOST] = IR_FMIN,
    [ROUTINE_MAX] = IR_FMAX,         [ROUTINE_AT_LEAST] = IR_FMAX,
};

/* An instruction that has code, and what it needs of an operand. */
struct stop {
    uint32_t index, needs;
};

struct stops {
    struct stop *first, *end;
    bool has_precise_mad;
};

/* That operation for each callee, after an entry for what is no call. */
static const uint8_t *list_guarded(const struct sweep *s)
{
    uint8_t *guarded = WORK_ZEROED(s->work, uint8_t, s->program->callees.count + 1);
    for (uint32_t i = 0; i < s->program->callees.count; i++)
        guarded[i + 1] = guarded_operations[s->program->callees.items[i].routine->id];
    return guarded;
}

/* Also tags the values, and counts their uses. */
static struct stops list_stops(const struct sweep *s)
{
    const struct ir_program *program = s->program;
    struct sweep_value *values = s->values;
    const uint8_t *guarded = list_guarded(s);
    struct stop *first = WORK_NEW(s->work, struct stop, program->insns.count), *stop = first;
    unsigned flags_of_mads = 0;
    const struct ir_insn *insn = program->insns.items;
    for (uint32_t i = 0, count = program->insns.count; i < count; i++, insn++) {
        unsigned op = insn->op, if_call = 0U - (op == IR_CALL);
        if (op == IR_NOP || op == IR_CONST || op == IR_PHI) {
            values[i].tags = interests[op].is;
            for (uint32_t k = 0; op == IR_PHI && k < insn->source_count; k++)
                values[ir_value(ir_phi_sources(program, insn)[k])].uses++;
            continue;
        }
        struct interest interest = interests[(op & ~if_call) | guarded[(insn->imm + 1U) & if_call]];
        values[i].tags = interest.is | ((op == IR_FMUL) & (ir_value(insn->x) == ir_value(insn->y))) * SWEEP_SQUARE;
        *stop++ = (struct stop){i, interest.needs};
        flags_of_mads |= insn->flags * (op == IR_FMAD);
        values[ir_value(insn->x)].uses++;
        values[ir_value(insn->y)].uses++;
        values[ir_value(insn->z)].uses++;
        if (insn->arg[3] | insn->arg[4] | insn->arg[5]) {
            stop[-1].needs = SWEEP_ANYTHING; /* the tags of these are not looked at */
            values[ir_value(insn->arg[3])].uses++;
            values[ir_value(insn->arg[4])].uses++;
            values[ir_value(insn->arg[5])].uses++;
        }
    }
    for (uint32_t i = 0; i < program->blocks.count; i++) {
        values[ir_value(program->blocks.items[i].condition)].uses++;
        values[program->blocks.items[i].first].starts_block = true;
    }
    return (struct stops){first, stop, flags_of_mads & IR_PRECISE};
}

static void trace_coordinates(const struct sweep *s, struct stops stops)
{
    for (const struct stop *stop = stops.end; stop > stops.first;) {
        uint32_t i = (--stop)->index;
        const struct ir_insn *insn = &s->program->insns.items[i];
        if (ir_has(insn, IR_TAPS))
            s->values[ir_value(insn->coordinates)].picks_texel = true;
        if (!s->values[i].picks_texel || ir_has(insn, IR_MEMORY))
            continue;
        for (unsigned k = 0; k < ir_ops[insn->op].operand_count; k++)
            s->values[ir_value(insn->arg[k])].picks_texel = true;
    }
}

static void follow_edges(const struct sweep *s, struct ir_block *block)
{
    block->condition = sweep_followed(s, block->condition);
    for (const struct ir_insn *insn = &s->program->insns.items[block->first];
         insn < &s->program->insns.items[block->end] && ir_has(insn, IR_NO_CODE); insn++) {
        for (uint32_t i = 0; insn->op == IR_PHI && i < insn->source_count; i++)
            ir_phi_sources(s->program, insn)[i] = sweep_followed(s, ir_phi_sources(s->program, insn)[i]);
    }
}

void pass_idioms(struct work *work, struct ir_program *program, const dxl_options *options)
{
    if (!(program->traits & IR_FOLDS))
        return;
    struct sweep s = {work, program, WORK_ZEROED(work, struct sweep_value, program->insns.count + 1),
                      .exact = options->exact};
    struct stops stops = list_stops(&s);
    if (stops.has_precise_mad && program->traits & IR_TAPS)
        trace_coordinates(&s, stops);
    unsigned known_tags = program->is_scalar ? ~0U : ~(unsigned)SWEEP_UNFUSED;
    uint32_t searched = 0; /* for the start of a block */
    const struct sweep_value *values = s.values;
    struct ir_insn *insns = program->insns.items, *passed = insns;
    for (const struct stop *stop = stops.first; stop < stops.end; stop++) {
        struct ir_insn *insn = &insns[stop->index];
        unsigned tags =
            values[ir_value(insn->x)].tags | values[ir_value(insn->y)].tags | values[ir_value(insn->z)].tags;
        if (!(((tags & known_tags) | SWEEP_ANYTHING) & (stop->needs | SWEEP_FORWARDED)) || insn <= passed)
            continue;
        if (tags & SWEEP_FORWARDED || insn->arg[3] | insn->arg[4] | insn->arg[5])
            sweep_pass(&s, insn);
        for (; program->is_scalar && searched <= stop->index; searched++)
            s.block_start = values[searched].starts_block ? searched : s.block_start;
        if (insn->flags & IR_SIZED)
            continue;
        if (insn->op == IR_DOT)
            passed = sweep_match_dots(&s, insn);
        else
            match(&s, insn);
    }
    for (uint32_t i = 0; s.has_forwarded && i < program->blocks.count; i++)
        follow_edges(&s, &program->blocks.items[i]);
}
