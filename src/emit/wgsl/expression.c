/* Operands and arithmetic, with only the parentheses and casts that WGSL needs.
 *
 * The recursion is as deep as values are printed in place, which the plan bounds by the length of a line. */
#include "emit/wgsl/writer.h"

#define SIGN 0x80000000U

enum style { STYLE_OWN, STYLE_PREFIX, STYLE_INFIX, STYLE_CALL, STYLE_CONVERT };

struct spelling {
    char text[16]; /* with no NUL if it is full */
    uint8_t size;
    uint8_t style;
};

/* clang-format off */
#define OWN {"", 0, STYLE_OWN}
#define CONVERT {"", 0, STYLE_CONVERT}
#define PREFIX(text) {text, sizeof(text) - 1, STYLE_PREFIX}
#define CALL(text) {text, sizeof(text) - 1, STYLE_CALL}
#define INFIX(text) {" " text " ", sizeof(text) + 1, STYLE_INFIX}
/* clang-format on */

static const struct spelling spellings[IR_OP_COUNT] = {
#define X(name, text, kind, operands, traits, spirv, wgsl) wgsl,
    IR_OPS(X)
#undef X
};

/* The operations that are a call of a helper function: always, and under --exact. */
static const uint8_t helpers[2][IR_OP_COUNT] = {
    {
        [IR_IMUL_HI] = WGSL_IMUL_HI,
        [IR_UMUL_HI] = WGSL_UMUL_HI,
        [IR_FTOI] = WGSL_FTOI,
        [IR_FTOU] = WGSL_FTOU,
        [IR_F32TOF16] = WGSL_F32TOF16,
        [IR_F16TOF32] = WGSL_F16TOF32,
    },
    {
        [IR_SATURATE] = WGSL_EXACT_SATURATE,
        [IR_FMIN] = WGSL_EXACT_MIN,
        [IR_FMAX] = WGSL_EXACT_MAX,
        [IR_FEQ] = WGSL_EXACT_EQ,
        [IR_FNE] = WGSL_EXACT_NE,
        [IR_FLT] = WGSL_EXACT_LT,
        [IR_FGE] = WGSL_EXACT_GE,
        [IR_FRACT] = WGSL_EXACT_FRACT,
        [IR_SIN] = WGSL_EXACT_SIN,
        [IR_COS] = WGSL_EXACT_COS,
        [IR_SQRT] = WGSL_EXACT_SQRT,
        [IR_RSQ] = WGSL_EXACT_RSQ,
        [IR_LOG2] = WGSL_EXACT_LOG2,
    },
};

/* The comparison that holds exactly when another does not. Floats have none, because of NaN, but for this one. */
static const uint8_t opposites[IR_OP_COUNT] = {
    [IR_FNE] = IR_FEQ, [IR_IEQ] = IR_INE, [IR_INE] = IR_IEQ, [IR_ILT] = IR_IGE,
    [IR_IGE] = IR_ILT, [IR_ULT] = IR_UGE, [IR_UGE] = IR_ULT,
};

static void put_spelling(struct wgsl_writer *w, enum ir_op op)
{
    wgsl_put_field(w, spellings[op].text, sizeof spellings[op].text, spellings[op].size);
}

static bool open_group(struct wgsl_writer *w, enum wgsl_level own, enum wgsl_level needed)
{
    if (own < needed)
        wgsl_put(w, "(");
    return own < needed;
}

static void close_group(struct wgsl_writer *w, bool opened)
{
    if (opened)
        wgsl_put(w, ")");
}

/* ---- Operands ---- */

void wgsl_swizzle(struct wgsl_writer *w, ir_ref ref, unsigned lanes)
{
    if ((ref & 0x1ff) == ir_ref_of(0, IR_XYZW, lanes))
        return;
    char *out = text_reserve(&w->text, 5);
    w->text.chars.count += 1 + ir_width(ref);
    out[0] = '.';
    for (unsigned i = 0; i < 4; i++)
        out[1 + i] = "xyzw"[ir_lane(ref, i)];
}

static void put_constant(struct wgsl_writer *w, ir_ref ref, enum ir_kind kind, bool negate)
{
    uint32_t words[4] = {0};
    for (unsigned i = 0; i < ir_width(ref); i++) {
        words[i] = ir_constant_word(w->program, ref, i);
        if (negate)
            words[i] = kind == IR_F32 ? words[i] ^ SIGN : 0U - words[i];
    }
    wgsl_literal(w, words, ir_width(ref), kind);
}

static void open_constructor(struct wgsl_writer *w, enum ir_kind kind, unsigned lanes)
{
    wgsl_put_type(w, kind, lanes);
    wgsl_put(w, "(");
}

/* Between the two kinds of integer a conversion keeps the bits. */
void wgsl_open_cast(struct wgsl_writer *w, enum ir_kind from, enum ir_kind to, unsigned lanes)
{
    if (from == IR_F32 || to == IR_F32)
        wgsl_print(w, "bitcast<%s>(", wgsl_type(to, lanes));
    else
        open_constructor(w, to, lanes);
}

void wgsl_operand(struct wgsl_writer *w, ir_ref ref, enum ir_kind kind, enum wgsl_level level)
{
    const struct ir_insn *insn = ir_insn_of(w->program, ref);
    const struct wgsl_value *value = &w->values[ir_value(ref)];
    if (insn->op == IR_CONST) {
        put_constant(w, ref, kind, false);
        return;
    }
    const struct wgsl_port *port = insn->op == IR_INPUT ? &w->ports[insn->imm] : NULL;
    unsigned lanes = port ? port->lanes : insn->lanes;
    unsigned width = ir_width(ref);
    if (lanes == 1 && width > 1) {
        open_constructor(w, kind, width);
        wgsl_operand(w, ir_slice(ref, 0, 1), kind, WGSL_LOOSE);
        wgsl_put(w, ")");
    } else if (value->kind == IR_VOID) {
        wgsl_constant_members(w, ref, kind);
    } else if (value->kind != kind) {
        wgsl_open_cast(w, value->kind, kind, width);
        wgsl_operand(w, ref, value->kind, WGSL_LOOSE);
        wgsl_put(w, ")");
    } else if (port) {
        wgsl_put_name(w, port->name);
        wgsl_swizzle(w, ir_ref_of(0, (ref & 0xff) + port->first * 0x55U, width), lanes);
    } else {
        if (value->form != WGSL_IN_PLACE)
            wgsl_value_name(w, ir_value(ref));
        else
            wgsl_compute(w, ir_value(ref), ref == ir_whole(w->program, ir_value(ref)) ? level : WGSL_PRIMARY);
        wgsl_swizzle(w, ref, lanes);
    }
}

void wgsl_argument(struct wgsl_writer *w, ir_ref ref, enum ir_kind kind)
{
    wgsl_put(w, ", ");
    wgsl_operand(w, ref, kind, WGSL_LOOSE);
}

/* The instruction whose whole result is printed in the place of `ref`, or NULL. */
static const struct ir_insn *in_place(const struct wgsl_writer *w, ir_ref ref)
{
    bool whole = ref == ir_whole(w->program, ir_value(ref));
    return whole && w->values[ir_value(ref)].form == WGSL_IN_PLACE ? ir_insn_of(w->program, ref) : NULL;
}

static bool is_splat(const struct wgsl_writer *w, ir_ref ref)
{
    if (ref == ir_splat(ref, ir_width(ref)))
        return true;
    if (!ir_is_constant(w->program, ref))
        return false;
    for (unsigned i = 1; i < ir_width(ref); i++) {
        if (ir_constant_word(w->program, ref, i) != ir_constant_word(w->program, ref, 0))
            return false;
    }
    return true;
}

/* For the places where WGSL spreads a scalar over a vector by itself. */
static ir_ref narrowed(const struct wgsl_writer *w, ir_ref ref)
{
    return is_splat(w, ref) ? ir_slice(ref, 0, 1) : ref;
}

/* ---- Operators ---- */

static bool is_negative(const struct wgsl_writer *w, ir_ref ref, enum ir_kind kind)
{
    if (!ir_is_constant(w->program, ref))
        return false;
    for (unsigned i = 0; i < ir_width(ref); i++) {
        if (ir_constant_word(w->program, ref, i) < (kind == IR_U32 ? 0xffff0000U : SIGN))
            return false;
    }
    return true;
}

/* Prints " + term", or " - term" if that saves a sign. With `assigns` the operator is followed by "=". */
static void put_addend(struct wgsl_writer *w, ir_ref term, enum ir_kind kind, bool assigns)
{
    const struct ir_insn *insn = in_place(w, term);
    bool is_negation = insn && insn->kind == kind && (insn->op == IR_FNEG || insn->op == IR_INEG);
    bool subtracts = is_negation || is_negative(w, term, kind);
    wgsl_put(w, subtracts ? " -" : " +");
    wgsl_put(w, assigns ? "= " : " ");
    if (subtracts && !is_negation)
        put_constant(w, term, kind, true);
    else
        wgsl_operand(w, is_negation ? insn->arg[0] : term, kind, assigns ? WGSL_LOOSE : WGSL_PRODUCT);
}

/* The level of an operator that takes a scalar beside a vector, or LOOSE for any other. */
static enum wgsl_level arithmetic_level(enum ir_op op)
{
    switch (op) {
    case IR_FADD:
    case IR_FSUB:
    case IR_IADD:
    case IR_ISUB:
        return WGSL_SUM;
    case IR_FMUL:
    case IR_FDIV:
    case IR_IMUL:
    case IR_UDIV:
    case IR_UREM:
        return WGSL_PRODUCT;
    default:
        return WGSL_LOOSE;
    }
}

static void put_arithmetic(struct wgsl_writer *w, const struct ir_insn *insn, enum wgsl_level own)
{
    ir_ref right = narrowed(w, insn->arg[1]);
    ir_ref left = ir_width(right) < insn->lanes ? insn->arg[0] : narrowed(w, insn->arg[0]);
    wgsl_operand(w, left, insn->kind, own);
    if (insn->op == IR_FADD || insn->op == IR_IADD) {
        put_addend(w, right, insn->kind, false);
    } else {
        put_spelling(w, insn->op);
        wgsl_operand(w, right, insn->kind, own + 1);
    }
}

/* The product of two literals would be a constant expression. */
static bool may_split(const struct wgsl_writer *w, const struct ir_insn *mad)
{
    return !(mad->flags & IR_PRECISE) &&
           !(ir_is_constant(w->program, mad->arg[0]) && ir_is_constant(w->program, mad->arg[1]));
}

/* The product in a mad. It may be a scalar if it is added to a vector. */
static void put_product(struct wgsl_writer *w, const struct ir_insn *mad, bool may_be_scalar)
{
    ir_ref right = narrowed(w, mad->arg[1]);
    ir_ref left = may_be_scalar || ir_width(right) == mad->lanes ? narrowed(w, mad->arg[0]) : mad->arg[0];
    wgsl_operand(w, left, IR_F32, WGSL_PRODUCT);
    wgsl_put(w, " * ");
    wgsl_operand(w, right, IR_F32, WGSL_UNARY);
}

static void put_multiply_add(struct wgsl_writer *w, const struct ir_insn *mad)
{
    ir_ref addend = narrowed(w, mad->arg[2]);
    put_product(w, mad, ir_width(addend) == mad->lanes);
    put_addend(w, addend, IR_F32, false);
}

/* Compares the operands of `insn` by `op`, with a constant on the right. */
static void put_comparison(struct wgsl_writer *w, const struct ir_insn *insn, enum ir_op op, enum wgsl_level level)
{
    enum ir_kind kind = ir_operand_kind(w->program, insn, 0);
    bool mirrored = ir_is_constant(w->program, insn->arg[0]);
    bool opened = open_group(w, WGSL_RELATION, level);
    wgsl_operand(w, insn->arg[mirrored], kind, WGSL_SUM);
    char sign = spellings[op].text[1];
    if (mirrored && (sign == '<' || sign == '>'))
        wgsl_put(w, sign == '<' ? " > " : " <= ");
    else
        put_spelling(w, op);
    wgsl_operand(w, insn->arg[!mirrored], kind, WGSL_SUM);
    close_group(w, opened);
}

/* A shift, or a bitwise or logical operator. Only a chain of one and the same needs no parentheses. */
static void put_loose(struct wgsl_writer *w, const struct ir_insn *insn)
{
    bool is_shift = insn->op >= IR_SHL;
    bool is_logical = insn->kind == IR_BOOL && insn->lanes == 1;
    enum wgsl_level level = is_logical ? WGSL_RELATION : WGSL_UNARY;
    for (unsigned k = 0; k < 2; k++) {
        if (k && is_logical)
            wgsl_put(w, insn->op == IR_LAND ? " && " : " || ");
        else if (k)
            put_spelling(w, insn->op);
        bool chains = !is_shift && ir_insn_of(w->program, insn->arg[k])->op == insn->op;
        wgsl_operand(w, insn->arg[k], k && is_shift ? IR_U32 : insn->kind, chains ? WGSL_LOOSE : level);
    }
}

static void put_infix(struct wgsl_writer *w, const struct ir_insn *insn, enum wgsl_level level)
{
    if (insn->kind == IR_BOOL && insn->op != IR_LAND && insn->op != IR_LOR) {
        put_comparison(w, insn, insn->op, level);
        return;
    }
    enum wgsl_level own = arithmetic_level(insn->op);
    bool opened = open_group(w, own, level);
    if (own == WGSL_LOOSE)
        put_loose(w, insn);
    else
        put_arithmetic(w, insn, own);
    close_group(w, opened);
}

void wgsl_condition(struct wgsl_writer *w, ir_ref ref, bool negate, enum wgsl_level level)
{
    const struct ir_insn *insn = negate ? in_place(w, ref) : NULL;
    if (!negate) {
        wgsl_operand(w, ref, IR_BOOL, level);
    } else if (insn && insn->op == IR_LNOT) {
        wgsl_operand(w, insn->arg[0], IR_BOOL, level);
    } else if (insn && opposites[insn->op] && !(w->options->exact && helpers[1][insn->op])) {
        put_comparison(w, insn, opposites[insn->op], level);
    } else {
        bool opened = open_group(w, WGSL_UNARY, level);
        wgsl_put(w, "!");
        wgsl_operand(w, ref, IR_BOOL, WGSL_PRIMARY);
        close_group(w, opened);
    }
}

static void put_prefix(struct wgsl_writer *w, const struct ir_insn *insn, enum wgsl_level level)
{
    if (insn->op == IR_LNOT) {
        wgsl_condition(w, insn->arg[0], true, level);
        return;
    }
    bool opened = open_group(w, WGSL_UNARY, level);
    if (insn->op == IR_FNE) {
        /* Both Tint and naga make `!=` false for a NaN. */
        wgsl_put(w, "!");
        put_comparison(w, insn, IR_FEQ, WGSL_PRIMARY);
    } else {
        put_spelling(w, insn->op);
        wgsl_operand(w, insn->arg[0], insn->kind, WGSL_PRIMARY);
    }
    close_group(w, opened);
}

static bool is_variable(const struct wgsl_writer *w, ir_ref ref, uint32_t variable)
{
    return w->values[ir_value(ref)].variable == variable && ref == ir_whole(w->program, ir_value(ref));
}

/* Prints " += term" or the like, if `insn` applies an operator to the variable. */
static bool put_compound(struct wgsl_writer *w, uint32_t variable, const struct ir_insn *insn)
{
    if (insn->op == IR_FMAD && may_split(w, insn) && is_variable(w, insn->arg[2], variable)) {
        wgsl_put(w, " += ");
        put_product(w, insn, true);
        return true;
    }
    if (arithmetic_level(insn->op) == WGSL_LOOSE)
        return false;
    bool adds = insn->op == IR_FADD || insn->op == IR_IADD;
    bool swaps = (adds || insn->op == IR_FMUL || insn->op == IR_IMUL) && is_variable(w, insn->arg[1], variable);
    if (!is_variable(w, insn->arg[swaps], variable))
        return false;
    if (adds) {
        put_addend(w, narrowed(w, insn->arg[!swaps]), insn->kind, true);
    } else {
        wgsl_print(w, " %c= ", spellings[insn->op].text[1]);
        wgsl_operand(w, narrowed(w, insn->arg[!swaps]), insn->kind, WGSL_LOOSE);
    }
    return true;
}

void wgsl_update(struct wgsl_writer *w, uint32_t variable, ir_ref ref)
{
    const struct ir_insn *insn = in_place(w, ref);
    enum ir_kind kind = w->values[variable].kind;
    if (insn && insn->kind == kind && put_compound(w, variable, insn))
        return;
    wgsl_put(w, " = ");
    wgsl_operand(w, ref, kind, WGSL_LOOSE);
}

/* ---- Calls ---- */

static void put_arguments(struct wgsl_writer *w, const struct ir_insn *insn)
{
    wgsl_operand(w, insn->arg[0], ir_operand_kind(w->program, insn, 0), WGSL_LOOSE);
    for (unsigned k = 1; k < ir_ops[insn->op].operand_count; k++)
        wgsl_argument(w, insn->arg[k], ir_operand_kind(w->program, insn, k));
    wgsl_put(w, ")");
}

/* Among several arguments, `a < b, c > d` would be read as a template. */
static enum wgsl_level argument_level(enum ir_kind kind)
{
    return kind == IR_BOOL ? WGSL_UNARY : WGSL_LOOSE;
}

static void put_parts(struct wgsl_writer *w, const struct ir_insn *insn)
{
    bool is_tall = w->values[insn - w->program->insns.items].is_tall;
    w->depth++;
    for (unsigned k = 0; k < 4 && insn->arg[k]; k++) {
        if (is_tall) {
            wgsl_put(w, k ? ",\n" : "\n");
            wgsl_indent(w);
        } else if (k) {
            wgsl_put(w, ", ");
        }
        wgsl_lanes(w, insn->arg[k], insn->kind);
    }
    w->depth--;
}

void wgsl_lanes(struct wgsl_writer *w, ir_ref ref, enum ir_kind kind)
{
    const struct ir_insn *insn = in_place(w, ref);
    if (insn && insn->op == IR_CONSTRUCT && insn->kind == kind) {
        put_parts(w, insn);
    } else if (ir_is_constant(w->program, ref)) {
        for (unsigned i = 0; i < ir_width(ref); i++) {
            wgsl_put(w, i ? ", " : "");
            put_constant(w, ir_slice(ref, i, 1), kind, false);
        }
    } else {
        wgsl_operand(w, ref, kind, argument_level(kind));
    }
}

static void put_select(struct wgsl_writer *w, const struct ir_insn *insn)
{
    wgsl_put(w, "select(");
    wgsl_operand(w, insn->arg[2], insn->kind, argument_level(insn->kind));
    wgsl_put(w, ", ");
    wgsl_operand(w, insn->arg[1], insn->kind, argument_level(insn->kind));
    wgsl_argument(w, narrowed(w, insn->arg[0]), IR_BOOL);
    wgsl_put(w, ")");
}

static void put_irregular(struct wgsl_writer *w, const struct ir_insn *insn, enum wgsl_level level)
{
    switch (insn->op) {
    case IR_CONSTRUCT:
        open_constructor(w, insn->kind, insn->lanes);
        put_parts(w, insn);
        wgsl_put(w, ")");
        break;
    case IR_SELECT:
        put_select(w, insn);
        break;
    case IR_FNE:
        put_prefix(w, insn, level);
        break;
    case IR_AT_CENTROID:
    case IR_AT_SAMPLE:
    case IR_AT_OFFSET:
        wgsl_interpolate(w, insn);
        break;
    case IR_OVERRIDE:
        wgsl_put_name(w, w->overrides[insn->imm]);
        break;
    case IR_CLOCK:
        work_note(w->work, DXL_NOTE_APPROXIMATION, "WGSL has no clock: the cycle counter reads 0");
        open_constructor(w, IR_U32, insn->lanes);
        wgsl_call_helper(w, WGSL_OPAQUE, 1);
        wgsl_put(w, "0u))");
        break;
    default:
        if (ir_ops[insn->op].traits & IR_DOUBLE)
            wgsl_call_routine(w, insn);
        else if (insn->op >= IR_FETCH)
            wgsl_texture_operation(w, insn);
        else
            wgsl_access(w, insn);
    }
}

void wgsl_compute(struct wgsl_writer *w, uint32_t value, enum wgsl_level level)
{
    const struct ir_insn *insn = &w->program->insns.items[value];
    unsigned helper = helpers[0][insn->op] | (w->options->exact ? helpers[1][insn->op] : 0);
    enum style style = spellings[insn->op].style;
    if (helper) {
        wgsl_call_helper(w, helper, insn->lanes);
        put_arguments(w, insn);
    } else if (style == STYLE_INFIX) {
        put_infix(w, insn, level);
    } else if (insn->op == IR_FMAD && may_split(w, insn)) {
        bool opened = open_group(w, WGSL_SUM, level);
        put_multiply_add(w, insn);
        close_group(w, opened);
    } else if (style == STYLE_CALL) {
        put_spelling(w, insn->op);
        wgsl_put(w, "(");
        put_arguments(w, insn);
    } else if (style == STYLE_PREFIX) {
        put_prefix(w, insn, level);
    } else if (style == STYLE_CONVERT) {
        open_constructor(w, insn->kind, insn->lanes);
        put_arguments(w, insn);
    } else {
        put_irregular(w, insn, level);
    }
}
