/* Chooses for each instruction the shortest routine that covers what its operands can be, or none. All choices are made
 * before the first is applied, since they look at the instructions around them. */
#include "pass/floats/guards.h"

#include "ir/construct.h"
#include "ir/eval.h"
#include "pass/floats/origins.h"
#include "pass/floats/precise.h"
#include "pass/floats/range.h"
#include "pass/floats/routines.h"

#define LEAST_NORMAL 0x00800000U
#define HALF_TURN 3.1415927F

/* Why an operation may need a routine. */
enum concern {
    ALWAYS = 1,
    IN_WGSL = 2,
    IF_EXACT = 4,
    IF_SUSPECT = 8,          /* exactness is asked for, and the driver may know something of an operand */
    IF_SPECIALS_UNKEPT = 16, /* exactness is asked for, of a target that may assume that no float is NaN or infinite */
    NEVER = 32               /* but it is a suspect if an operand is */
};

struct choice {
    uint8_t routine;
    bool swaps; /* the first two operands */
};

struct guards {
    const struct ir_program *program;
    struct float_ranges ranges;
    unsigned concerns;
    bool unrolls; /* the program has a loop, which a driver may unroll */
};

struct rule {
    uint8_t concerns;
    uint8_t routines[3];
    bool is_source; /* it may be a suspect in itself: see find_suspects() */
    struct choice (*choose)(struct guards *g, const struct ir_insn *insn, const uint8_t *routines); /* or the first */
};

static struct choice chosen(enum routine routine)
{
    return (struct choice){routine, false};
}

static struct float_range range_of(struct guards *g, const struct ir_insn *insn, unsigned operand)
{
    return float_range_of(&g->ranges, insn->arg[operand]);
}

/* ---- NaN ---- */

static struct choice if_nan(struct guards *g, const struct ir_insn *insn, const uint8_t *routines)
{
    return chosen(range_of(g, insn, 0).may_be_nan ? routines[0] : ROUTINE_NONE);
}

/* The routines are for a NaN in either operand, in the first alone, and in the second alone, which then comes first. */
static struct choice by_nans(struct guards *g, const struct ir_insn *insn, const uint8_t *routines)
{
    bool first = range_of(g, insn, 0).may_be_nan, second = range_of(g, insn, 1).may_be_nan;
    if (first != second)
        return (struct choice){routines[first ? 1 : 2], second};
    if (first && insn->x == insn->y && (insn->op == IR_FNE || insn->op == IR_FEQ))
        return chosen(insn->op == IR_FNE ? ROUTINE_IS_NAN : ROUTINE_IS_NUMBER);
    return chosen(first ? routines[0] : ROUTINE_NONE);
}

static struct choice for_maximum(struct guards *g, const struct ir_insn *insn, const uint8_t *routines)
{
    struct choice choice = by_nans(g, insn, routines);
    ir_ref limit = insn->arg[!choice.swaps];
    if (choice.routine == ROUTINE_AT_LEAST && ir_is_splat(limit) && !ir_constant_or(g->program, limit, 1))
        choice.routine = ROUTINE_POSITIVE_PART;
    return choice;
}

/* ---- Domains ---- */

/* The routines are for an operand that may be negative, and for one that may only be zero. */
static struct choice by_sign(struct guards *g, const struct ir_insn *insn, const uint8_t *routines)
{
    float least = range_of(g, insn, 0).least;
    return chosen(least > 0 ? ROUTINE_NONE : routines[least == 0]);
}

static struct choice for_fraction(struct guards *g, const struct ir_insn *insn, const uint8_t *routines)
{
    struct float_range x = range_of(g, insn, 0);
    return chosen(x.least >= 0 ? ROUTINE_NONE : routines[range_is_finite(x)]);
}

static struct choice for_angle(struct guards *g, const struct ir_insn *insn, const uint8_t *routines)
{
    struct float_range x = range_of(g, insn, 0);
    return chosen(x.least >= -HALF_TURN && x.greatest <= HALF_TURN ? ROUTINE_NONE : routines[0]);
}

static struct choice for_conversion(struct guards *g, const struct ir_insn *insn, const uint8_t *routines)
{
    struct float_range x = range_of(g, insn, 0);
    bool fits = !x.may_be_nan && x.least >= (insn->op == IR_FTOI ? -0x1p31F : 0) && x.greatest < 0x1p31F;
    return chosen(fits ? ROUTINE_NONE : routines[0]);
}

/* ---- Operands that a driver knows ----
 *
 * Drivers take x * 0 and 0 / x for 0, x - x for 0 and x / x for 1, whatever x is, and may give anything for x / 0 or an
 * operand that is infinite or NaN. lavapipe does so even when it is told to keep such values. */

enum special { ZERO = 1, NOT_FINITE = 2 };

static unsigned special_of(uint32_t word)
{
    uint32_t exponent = word & EVAL_INFINITY;
    return !exponent ? ZERO : exponent == EVAL_INFINITY ? NOT_FINITE : 0;
}

/* The special values among the components that are constant. */
static unsigned written_specials(const struct ir_program *program, ir_ref ref)
{
    unsigned op = ir_insn_of(program, ref)->op, specials = 0;
    for (unsigned i = 0; (op == IR_CONST || op == IR_CONSTRUCT) && i < ir_width(ref); i++)
        specials |= special_of(ir_constant_or(program, ir_component_source(program, ref, i), EVAL_ONE));
    return specials;
}

static unsigned specials_in(struct float_range range)
{
    return (range_has_zero(range) ? ZERO : 0) | (range_is_finite(range) ? 0 : NOT_FINITE);
}

/* Those of the components that have a folded origin, and none of the `excluded` ones. */
static unsigned folded_specials(struct guards *g, ir_ref ref, unsigned excluded)
{
    unsigned specials = 0;
    for (unsigned i = 0; i < (ir_is_splat(ref) ? 1 : ir_width(ref)); i++) {
        if ((origins_of(g->program, ref, i, excluded ? excluded : ORIGIN_FOLDED) & (ORIGIN_FOLDED | excluded)) ==
            ORIGIN_FOLDED)
            specials |= specials_in(float_range_of(&g->ranges, ir_slice(ref, i, 1)));
    }
    return specials;
}

static unsigned known_specials(struct guards *g, const struct ir_insn *insn, unsigned operand)
{
    ir_ref ref = insn->arg[operand];
    bool has_overrides = g->program->interface.overrides.count;
    return written_specials(g->program, ref) | (has_overrides ? folded_specials(g, ref, ORIGIN_RUNNING) : 0);
}

/* Whether the factors are a table's entry and what is computed from such entries alone, as when one is normalized. */
static bool scales_table_entry(struct guards *g, const struct ir_insn *insn)
{
    unsigned op_x = ir_insn_of(g->program, insn->x)->op, op_y = ir_insn_of(g->program, insn->y)->op;
    return g->unrolls && (op_x == IR_LOAD) != (op_y == IR_LOAD) &&
           folded_specials(g, op_x == IR_LOAD ? insn->y : insn->x, ORIGIN_RUNNING) & NOT_FINITE &&
           folded_specials(g, op_x == IR_LOAD ? insn->x : insn->y, ORIGIN_RUNNING);
}

static bool may_be_infinite_or_nan(struct guards *g, const struct ir_insn *insn, unsigned operand)
{
    return !range_is_finite(range_of(g, insn, operand));
}

static struct choice for_sum(struct guards *g, const struct ir_insn *insn, const uint8_t *routines)
{
    bool folds = (known_specials(g, insn, 0) | known_specials(g, insn, 1)) & NOT_FINITE ||
                 (insn->op == IR_FSUB && insn->x == insn->y && may_be_infinite_or_nan(g, insn, 0));
    return chosen(folds ? routines[0] : ROUTINE_NONE);
}

static struct choice for_product(struct guards *g, const struct ir_insn *insn, const uint8_t *routines)
{
    unsigned a = known_specials(g, insn, 0), b = known_specials(g, insn, 1);
    bool folds = (a | b | (insn->z ? known_specials(g, insn, 2) : 0)) & NOT_FINITE ||
                 (a && may_be_infinite_or_nan(g, insn, 1)) || (b && may_be_infinite_or_nan(g, insn, 0)) ||
                 scales_table_entry(g, insn);
    return chosen(folds ? routines[0] : ROUTINE_NONE);
}

/* What an operation is once it has no guard, where that is another. */
static const uint8_t plain_ops[IR_OP_COUNT] = {
    [IR_LEGACY_MUL] = IR_FMUL, [IR_LEGACY_MAD] = IR_FMAD, [IR_LEGACY_DOT] = IR_DOT};

/* Whether a glance shows that it may be anything. A legacy product is still one only if it has needed its guard. */
static bool is_unbounded(const struct ir_program *program, ir_ref ref)
{
    const struct ir_insn *insn = ir_insn_of(program, ref);
    return plain_ops[insn->op] || (!ir_has(insn, IR_FOLDS) && insn->op != IR_CONST && insn->op != IR_PHI);
}

/* Whether a zero among the components of a constant meets one that is not zero too. */
static bool meets_constant_zero(const struct ir_program *program, ir_ref constant, ir_ref other)
{
    for (unsigned i = 0; i < ir_width(constant); i++) {
        if (special_of(ir_constant_word(program, constant, i)) == ZERO &&
            ir_constant_or(program, ir_component_source(program, other, i), 1))
            return true;
    }
    return false;
}

/* The guard is needed where a zero may meet infinity or NaN. */
static struct choice for_legacy_product(struct guards *g, const struct ir_insn *insn, const uint8_t *routines)
{
    const struct ir_program *program = g->program;
    bool swaps = ir_is_constant(program, insn->x), meets;
    ir_ref x = swaps ? insn->y : insn->x, y = swaps ? insn->x : insn->y;
    if (ir_is_constant(program, y)) {
        meets = written_specials(program, y) & NOT_FINITE ||
                (meets_constant_zero(program, y, x) && !range_is_finite(float_range_of(&g->ranges, x)));
    } else if (x == y || is_unbounded(program, x) || is_unbounded(program, y)) {
        meets = x != y;
    } else {
        unsigned a = specials_in(range_of(g, insn, 0)), b = specials_in(range_of(g, insn, 1));
        meets = (a & ZERO && b & NOT_FINITE) || (b & ZERO && a & NOT_FINITE);
    }
    return chosen(meets ? routines[0] : ROUTINE_NONE);
}

/* One source is enough to make a divisor zero, as in the first round of a sum or a product with a loop's counter. */
static struct choice for_quotient(struct guards *g, const struct ir_insn *insn, const uint8_t *routines)
{
    unsigned divisor = known_specials(g, insn, 1);
    if (g->unrolls || g->program->interface.overrides.count)
        divisor |= folded_specials(g, insn->y, 0) & ZERO;
    if (divisor & ZERO || !(g->concerns & IF_EXACT))
        return chosen(divisor & ZERO ? routines[0] : ROUTINE_NONE);
    unsigned dividend = known_specials(g, insn, 0);
    bool folds =
        (dividend | divisor) & NOT_FINITE || ((dividend || insn->x == insn->y) && specials_in(range_of(g, insn, 1)));
    return chosen(folds ? routines[0] : ROUTINE_NONE);
}

/* ---- The rules ---- */

static const struct rule rules[IR_OP_COUNT] = {
    [IR_CONST] = {.is_source = true},
    [IR_LOAD] = {.is_source = true},
    [IR_CONSTRUCT] = {.concerns = NEVER},

    [IR_FADD] = {IF_SUSPECT, {ROUTINE_ADD}, .choose = for_sum},
    [IR_FSUB] = {IF_SUSPECT, {ROUTINE_SUB}, .choose = for_sum},
    [IR_FMUL] = {IF_SUSPECT, {ROUTINE_MUL}, .choose = for_product},
    [IR_FMAD] = {IF_SUSPECT, {ROUTINE_FMA}, .choose = for_product},
    [IR_DOT] = {IF_SUSPECT, {ROUTINE_DOT}, .choose = for_product},
    [IR_LEGACY_MUL] = {IF_EXACT, {ROUTINE_LEGACY_MUL}, .choose = for_legacy_product},
    [IR_LEGACY_MAD] = {IF_EXACT, {ROUTINE_LEGACY_MAD}, .choose = for_legacy_product},
    [IR_LEGACY_DOT] = {IF_EXACT, {ROUTINE_LEGACY_DOT}, .choose = for_legacy_product},
    [IR_FDIV] = {ALWAYS, {ROUTINE_DIV}, .choose = for_quotient},

    [IR_SATURATE] = {IF_SPECIALS_UNKEPT, {ROUTINE_SATURATE}, .choose = if_nan},
    [IR_FMIN] = {IF_SPECIALS_UNKEPT, {ROUTINE_MIN, ROUTINE_AT_MOST, ROUTINE_AT_MOST}, .choose = by_nans},
    [IR_FMAX] = {IF_SPECIALS_UNKEPT, {ROUTINE_MAX, ROUTINE_AT_LEAST, ROUTINE_AT_LEAST}, .choose = for_maximum},
    [IR_FEQ] = {IF_SPECIALS_UNKEPT, {ROUTINE_EQ, ROUTINE_IS_EQUAL, ROUTINE_IS_EQUAL}, .choose = by_nans},
    [IR_FNE] = {IF_SPECIALS_UNKEPT, {ROUTINE_NE, ROUTINE_IS_UNEQUAL, ROUTINE_IS_UNEQUAL}, .choose = by_nans},
    [IR_FLT] = {IF_SPECIALS_UNKEPT, {ROUTINE_LT, ROUTINE_IS_BELOW, ROUTINE_IS_ABOVE}, .choose = by_nans},
    [IR_FGE] = {IF_SPECIALS_UNKEPT, {ROUTINE_GE, ROUTINE_IS_AT_LEAST, ROUTINE_IS_AT_MOST}, .choose = by_nans},

    [IR_SQRT] = {IF_EXACT, {ROUTINE_SQRT, ROUTINE_NONE}, .choose = by_sign},
    [IR_RSQ] = {IF_EXACT, {ROUTINE_RSQ, ROUTINE_UNSIGNED_RSQ}, .choose = by_sign},
    [IR_LOG2] = {IF_EXACT, {ROUTINE_LOG, ROUTINE_UNSIGNED_LOG}, .choose = by_sign},
    [IR_FRACT] = {IF_EXACT, {ROUTINE_FRACT, ROUTINE_FINITE_FRACT}, .choose = for_fraction},
    [IR_SIN] = {IF_EXACT, {ROUTINE_SIN}, .choose = for_angle},
    [IR_COS] = {IF_EXACT, {ROUTINE_COS}, .choose = for_angle},

    [IR_FTOI] = {ALWAYS, {ROUTINE_FTOI}, .choose = for_conversion},
    [IR_FTOU] = {ALWAYS, {ROUTINE_FTOU}, .choose = for_conversion},
    [IR_F32TOF16] = {ALWAYS, {ROUTINE_F32TOF16}, .choose = NULL},
    [IR_F16TOF32] = {ALWAYS, {ROUTINE_F16TOF32}, .choose = NULL},
    [IR_UMUL_HI] = {IN_WGSL, {ROUTINE_UMUL_HI}, .choose = NULL},
    [IR_IMUL_HI] = {IN_WGSL, {ROUTINE_IMUL_HI}, .choose = NULL},
};

static const uint8_t fenced_routines[IR_OP_COUNT] = {
    [IR_FADD] = ROUTINE_PRECISE_ADD, [IR_FSUB] = ROUTINE_PRECISE_SUB, [IR_FMUL] = ROUTINE_PRECISE_MUL,
    [IR_FDIV] = ROUTINE_PRECISE_DIV, [IR_FMAD] = ROUTINE_PRECISE_FMA, [IR_DOT] = ROUTINE_PRECISE_DOT,
};

_Static_assert(ROUTINE_COUNT <= UINT8_MAX, "a routine's number is a byte");

struct substitution {
    struct ir_insn *insn;
    struct choice choice;
};

static unsigned concerns_of(dxl_target target, const dxl_options *options)
{
    bool is_wgsl = target == DXL_TARGET_WGSL;
    bool keeps_specials = !is_wgsl && options_keep_specials(options, 32);
    return ALWAYS | (is_wgsl ? IN_WGSL : 0) | (options->exact ? IF_EXACT | IF_SUSPECT : 0) |
           (options->exact && !keeps_specials ? IF_SPECIALS_UNKEPT : 0);
}

static bool has_loop(const struct ir_program *program)
{
    for (uint32_t i = 0; i < program->blocks.count; i++) {
        const struct ir_block *block = &program->blocks.items[i];
        for (uint32_t k = 0; k < block->edge_count; k++) {
            if (ir_edges_of(program, block)[k].target <= i)
                return true;
        }
    }
    return false;
}

/* No instruction calls these two: a typed buffer's accessors do. All that a vertex shader's atomic does is load. */
static void add_texel_routines(struct work *work, struct ir_program *program)
{
    for (const struct ir_insn *insn = program->insns.items; insn < program->insns.items + program->insns.count;
         insn++) {
        bool loads = insn->op == IR_FETCH || (insn->op == IR_ATOMIC && program->interface.stage == DXL_STAGE_VERTEX);
        const struct ir_resource *buffer = loads || insn->op == IR_WRITE ? ir_resource_of(program, insn->handle) : NULL;
        if (buffer && buffer->shape == DXL_SHAPE_TYPED_BUFFER)
            ir_count_call(work, program, routine_get(work, loads ? ROUTINE_TEXEL_DECODE : ROUTINE_TEXEL_ENCODE, 4));
    }
}

static bool has_typed_buffer(const struct ir_interface *interface)
{
    for (uint32_t i = 0; i < interface->resources.count; i++) {
        if (interface->resources.items[i].shape == DXL_SHAPE_TYPED_BUFFER)
            return true;
    }
    return false;
}

/* ---- Finding what to look at ----
 *
 * A value is a *suspect* if it may give arithmetic a special operand that the driver knows. Most arithmetic reads none
 * and needs no second look. A branch on the operation is hard to predict, so these loops fill their lists without one.
 */

struct values {
    uint32_t *items;
    uint32_t count;
};

/* There is room for one more either way. */
static inline void add_if(struct values *list, uint32_t value, bool belongs)
{
    list->items[list->count] = value;
    list->count += belongs;
}

static inline bool is_special(uint32_t word)
{
    return !((word + LEAST_NORMAL) & (EVAL_INFINITY - LEAST_NORMAL));
}

static inline bool has_special(const struct ir_insn *constant)
{
    const uint32_t *words = constant->words;
    unsigned mask =
        is_special(words[0]) | is_special(words[1]) << 1 | is_special(words[2]) << 2 | is_special(words[3]) << 3;
    return mask & ((1U << constant->width) - 1);
}

/* Marks the constants and loads that are suspects, and lists the constructs and what has a rule. */
static struct values find_suspects(struct work *work, const struct ir_program *program, bool *suspects)
{
    const struct ir_insn *insns = program->insns.items;
    struct values sources = {WORK_NEW(work, uint32_t, program->insns.count), 0};
    struct values users = {WORK_NEW(work, uint32_t, program->insns.count), 0};
    for (uint32_t value = 1, count = program->insns.count; value < count; value++) {
        const struct rule *rule = &rules[insns[value].op];
        add_if(&sources, value, rule->is_source);
        add_if(&users, value, rule->concerns);
    }
    for (uint32_t i = 0; i < sources.count; i++) {
        const struct ir_insn *insn = &insns[sources.items[i]];
        suspects[sources.items[i]] =
            insn->op == IR_CONST ? has_special(insn) : ir_array_of(program, insn->handle) != NULL;
    }
    return users;
}

/* The instructions that may need a routine, and the legacy products, in order. `fences` may be NULL. */
static struct values find_candidates(struct work *work, const struct guards *g, const bool *fences)
{
    const struct ir_insn *insns = g->program->insns.items;
    bool *suspects = WORK_ZEROED(work, bool, g->program->insns.count);
    struct values users = find_suspects(work, g->program, suspects), found = {users.items, 0};
    unsigned if_suspect = g->concerns,
             otherwise = g->program->interface.overrides.count ? if_suspect : if_suspect & ~IF_SUSPECT;
    for (uint32_t i = 0; i < users.count; i++) {
        uint32_t value = users.items[i];
        const struct ir_insn *insn = &insns[value];
        unsigned op = insn->op;
        bool reads_suspect = (int)suspects[ir_value(insn->x)] | suspects[ir_value(insn->y)] |
                             suspects[ir_value(insn->z)] | suspects[ir_value(insn->w)];
        unsigned concerns =
            rules[op].concerns & (otherwise | (if_suspect & -(unsigned)(reads_suspect | (insn->x == insn->y))));
        suspects[value] = reads_suspect & (op == IR_CONSTRUCT);
        add_if(&found, value, concerns | plain_ops[op] | (fences ? fences[value] : 0));
    }
    return found;
}

/* ---- The pass ---- */

static struct choice choose(struct guards *g, const struct ir_insn *insn)
{
    const struct rule *rule = &rules[insn->op];
    if (!(rule->concerns & g->concerns))
        return chosen(ROUTINE_NONE);
    return rule->choose ? rule->choose(g, insn, rule->routines) : chosen(rule->routines[0]);
}

void pass_guards(struct work *work, struct ir_program *program, dxl_target target, const dxl_options *options)
{
    struct guards g = {program, {work, program, NULL}, concerns_of(target, options), has_loop(program)};
    bool lacks_precise = g.concerns & IN_WGSL || options_consumer(options, target);
    const bool *fences = lacks_precise ? precise_find_fences(work, program) : NULL;
    struct values candidates = find_candidates(work, &g, fences);
    ARRAY_OF(struct substitution) list = {0};
    ARRAY_START(work, list, candidates.count);
    for (uint32_t i = 0; i < candidates.count; i++) {
        struct ir_insn *insn = &program->insns.items[candidates.items[i]];
        struct choice choice = choose(&g, insn);
        if (fences && fences[candidates.items[i]] && !choice.routine)
            choice = chosen(fenced_routines[insn->op]);
        if (choice.routine && !(insn->flags & IR_SIZED)) { /* pass_sized() has seen to those */
            *ARRAY_PUSH(work, list) = (struct substitution){insn, choice};
        } else if (plain_ops[insn->op]) {
            insn->op = plain_ops[insn->op];
            program->traits |= ir_ops[insn->op].traits;
        }
    }

    for (uint32_t i = 0; i < list.count; i++) {
        struct ir_insn *insn = list.items[i].insn;
        if (list.items[i].choice.swaps) {
            ir_ref first = insn->x;
            insn->x = insn->y;
            insn->y = first;
        }
        routine_substitute(work, program, insn, list.items[i].choice.routine);
    }
    if (g.concerns & IN_WGSL && has_typed_buffer(&program->interface))
        add_texel_routines(work, program);
}
