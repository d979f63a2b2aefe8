/* Operands and arithmetic, with only the parentheses and casts that WGSL needs.
 *
 * The recursion is as deep as values are printed in place, which the plan bounds by the length of a line. */
#include "emit/wgsl/memory.h"
#include "emit/wgsl/varyings.h"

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

/* The level of each operator that takes a scalar beside a vector. Any other is LOOSE here. */
static const uint8_t arithmetic_levels[IR_OP_COUNT] = {
    [IR_FADD] = WGSL_SUM,     [IR_FSUB] = WGSL_SUM,     [IR_IADD] = WGSL_SUM,
    [IR_ISUB] = WGSL_SUM,     [IR_FMUL] = WGSL_PRODUCT, [IR_FDIV] = WGSL_PRODUCT,
    [IR_IMUL] = WGSL_PRODUCT, [IR_UDIV] = WGSL_PRODUCT, [IR_UREM] = WGSL_PRODUCT,
};

/* The comparison that holds exactly when another does not. Floats have none, because of NaN, but for this one. */
static const uint8_t opposites[IR_OP_COUNT] = {
    [IR_FNE] = IR_FEQ, [IR_IEQ] = IR_INE, [IR_INE] = IR_IEQ, [IR_ILT] = IR_IGE,
    [IR_IGE] = IR_ILT, [IR_ULT] = IR_UGE, [IR_UGE] = IR_ULT,
};

static inline void put_spelling(struct wgsl_writer *w, enum ir_op op)
{
    wgsl_put_field(w, spellings[op].text, sizeof spellings[op].text, spellings[op].size);
}

static inline bool open_group(struct wgsl_writer *w, enum wgsl_level own, enum wgsl_level needed)
{
    if (own < needed)
        wgsl_put(w, "(");
    return own < needed;
}

static inline void close_group(struct wgsl_writer *w, bool opened)
{
    if (opened)
        wgsl_put(w, ")");
}

/* ---- Operands ---- */

/* The letters of each four components. */
#define LETTERS_1(rest) "x" rest, "y" rest, "z" rest, "w" rest
#define LETTERS_2(rest) LETTERS_1("x" rest), LETTERS_1("y" rest), LETTERS_1("z" rest), LETTERS_1("w" rest)
#define LETTERS_3(rest) LETTERS_2("x" rest), LETTERS_2("y" rest), LETTERS_2("z" rest), LETTERS_2("w" rest)
static const char component_letters[256][sizeof "xyzw"] = {LETTERS_3("x"), LETTERS_3("y"), LETTERS_3("z"),
                                                           LETTERS_3("w")};

/* Whether a swizzle is needed is hard to predict, so it is always written, and then kept or not. */
static inline char *write_swizzle(char *out, unsigned swizzle, unsigned whole)
{
    out[0] = '.';
    memcpy(out + 1, component_letters[swizzle & 0xff], 4);
    return out + ((1 + ir_width(swizzle)) & (0U - (swizzle != whole)));
}

void wgsl_swizzle(struct wgsl_writer *w, ir_ref ref, unsigned width)
{
    wgsl_advance(w, write_swizzle(w->at, ref & WGSL_SWIZZLE, ir_ref_of(0, IR_XYZW, width)));
}

static inline char *write_spelling(const struct wgsl_writer *w, struct wgsl_spelling spelling)
{
    char *out = w->at;
    char chars[WGSL_SHORT]; /* the two places may overlap */
    memcpy(chars, w->text.chars.items + spelling.start, sizeof chars);
    memcpy(out, chars, sizeof chars);
    return out + spelling.size;
}

void wgsl_value_name(struct wgsl_writer *w, uint32_t value)
{
    uint32_t named = w->values[value].variable ? w->values[value].variable : value;
    wgsl_advance(w, write_spelling(w, w->values[named].spelling));
}

/* Keeps what has been printed from `start` on as the spelling of these components, if it is short. */
static void remember(const struct wgsl_writer *w, uint32_t start, ir_ref ref, enum ir_kind kind, bool takes_swizzle)
{
    struct wgsl_value *value = &w->values[ir_value(ref)];
    uint32_t size = wgsl_position(w) - start;
    if (size <= WGSL_SHORT) {
        value->spelling = (struct wgsl_spelling){start, ref & WGSL_SWIZZLE, (uint8_t)size, kind};
        value->takes_swizzle = takes_swizzle;
    }
}

static inline void put_constant(struct wgsl_writer *w, ir_ref ref, enum ir_kind kind, bool negate)
{
    const ir_ref *own = ir_insn_of(w->program, ref)->arg;
    uint32_t words[4] = {own[ir_component(ref, 0)], own[ir_component(ref, 1)], own[ir_component(ref, 2)],
                         own[ir_component(ref, 3)]};
    for (unsigned i = 0; negate && i < 4; i++)
        words[i] = kind == IR_F32 ? words[i] ^ SIGN : 0U - words[i];
    wgsl_literal(w, words, ir_width(ref), kind);
}

static void spell_constant(struct wgsl_writer *w, ir_ref ref, enum ir_kind kind)
{
    uint32_t start = wgsl_position(w);
    put_constant(w, ref, kind, false);
    remember(w, start, ref, kind, false);
}

/* Between the two kinds of integer a conversion keeps the bits. */
void wgsl_open_cast(struct wgsl_writer *w, enum ir_kind from, enum ir_kind to, unsigned width)
{
    if (from == IR_F32 || to == IR_F32) {
        wgsl_put(w, "bitcast<");
        wgsl_put_type(w, to, width);
        wgsl_put(w, ">(");
    } else {
        wgsl_open_constructor(w, to, width);
    }
}

/* Prints an operand in its own kind. Its value is declared with `width`. */
static void spell_value(struct wgsl_writer *w, ir_ref ref, unsigned width, enum wgsl_level level)
{
    const struct ir_insn *insn = ir_insn_of(w->program, ref);
    const struct wgsl_value *value = &w->values[ir_value(ref)];
    uint32_t start = wgsl_position(w);
    unsigned swizzle = ref & WGSL_SWIZZLE;
    bool repeats = true;
    if (insn->op == IR_INPUT) {
        const struct wgsl_port *port = &w->ports[insn->imm];
        wgsl_put_name(w, port->name);
        swizzle = ir_ref_of(0, (ref & 0xff) + port->first * 0x55U, ir_width(ref));
        repeats = !port->first;
    } else if (value->form != WGSL_IN_PLACE) {
        wgsl_value_name(w, ir_value(ref));
    } else if (insn->op == IR_LOAD_CONSTANT && ir_is_constant(w->program, insn->element)) {
        wgsl_fixed_register(w, insn);
    } else {
        wgsl_compute(w, ir_value(ref), swizzle == value->whole ? level : WGSL_PRIMARY);
        repeats = false;
    }
    ir_ref whole = ir_ref_of(ir_value(ref), IR_XYZW, width);
    if (repeats)
        remember(w, start, whole, value->kind, width > 1);
    wgsl_advance(w, write_swizzle(w->at, swizzle, whole & WGSL_SWIZZLE));
}

/* It stays out of line, so that the common cases of wgsl_operand() save no registers. */
static NEVER_INLINE void spell_operand(struct wgsl_writer *w, ir_ref ref, enum ir_kind kind, enum wgsl_level level)
{
    const struct ir_insn *insn = ir_insn_of(w->program, ref);
    const struct wgsl_value *value = &w->values[ir_value(ref)];
    unsigned count = insn->op == IR_INPUT ? w->ports[insn->imm].width : insn->width;
    unsigned width = ir_width(ref);
    if (value->is_path && value->form == WGSL_LET)
        count = ir_width(value->spelling.swizzle);
    if (insn->op == IR_CONST) {
        spell_constant(w, ref, kind);
    } else if (count == 1 && width > 1) {
        wgsl_open_constructor(w, kind, width);
        wgsl_operand(w, ir_slice(ref, 0, 1), kind, WGSL_LOOSE);
        wgsl_put(w, ")");
    } else if (value->kind == IR_VOID) {
        wgsl_constant_members(w, ref, kind);
    } else if (ir_value(ref) == w->bits && kind == IR_U32) {
        wgsl_put(w, "bits");
        wgsl_swizzle(w, ref, count);
    } else if (value->kind != kind) {
        wgsl_open_cast(w, value->kind, kind, width);
        wgsl_operand(w, ref, value->kind, WGSL_LOOSE);
        wgsl_put(w, ")");
    } else {
        spell_value(w, ref, count, level);
    }
}

void wgsl_operand(struct wgsl_writer *w, ir_ref ref, enum ir_kind kind, enum wgsl_level level)
{
    const struct wgsl_value *value = &w->values[ir_value(ref)];
    unsigned swizzle = ref & WGSL_SWIZZLE;
    if (value->spelling.kind == kind && (value->takes_swizzle | (swizzle == value->spelling.swizzle))) {
        unsigned spelled = value->spelling.swizzle;
        wgsl_advance(w, write_swizzle(write_spelling(w, value->spelling), swizzle, spelled));
    } else if (value->is_inlined && value->kind == kind && swizzle == value->whole) {
        wgsl_compute(w, ir_value(ref), level);
    } else {
        spell_operand(w, ref, kind, level);
    }
}

void wgsl_argument(struct wgsl_writer *w, ir_ref ref, enum ir_kind kind)
{
    wgsl_put(w, ", ");
    wgsl_operand(w, ref, kind, WGSL_LOOSE);
}

/* The instruction whose whole result is printed in the place of `ref`, or NULL. */
static inline const struct ir_insn *in_place(const struct wgsl_writer *w, ir_ref ref)
{
    return w->values[ir_value(ref)].is_inlined && wgsl_is_whole(w, ref) ? ir_insn_of(w->program, ref) : NULL;
}

static bool repeats_one_word(const struct ir_program *program, ir_ref constant)
{
    for (unsigned i = 1; i < ir_width(constant); i++) {
        if (ir_constant_word(program, constant, i) != ir_constant_word(program, constant, 0))
            return false;
    }
    return true;
}

/* For the places where WGSL spreads a scalar over a vector by itself. */
static inline ir_ref narrowed(const struct wgsl_writer *w, ir_ref ref)
{
    unsigned mask = ir_named_mask(ref);
    if (!(mask & (mask - 1)) || (ir_is_constant(w->program, ref) && repeats_one_word(w->program, ref)))
        return ir_slice(ref, 0, 1);
    return ref;
}

/* ---- Operators ---- */

static bool is_negative(const struct wgsl_writer *w, ir_ref constant, enum ir_kind kind)
{
    for (unsigned i = 0; i < ir_width(constant); i++) {
        if (ir_constant_word(w->program, constant, i) < (kind == IR_U32 ? 0xffff0000U : SIGN))
            return false;
    }
    return true;
}

/* Prints " + term", or " - term" if that saves a sign. With `assigns` the operator is followed by "=". */
static inline void put_addend(struct wgsl_writer *w, ir_ref term, enum ir_kind kind, bool assigns)
{
    const struct ir_insn *insn = ir_insn_of(w->program, term);
    enum wgsl_level level = assigns ? WGSL_LOOSE : WGSL_PRODUCT;
    if ((insn->op == IR_FNEG || insn->op == IR_INEG) && insn->kind == kind && in_place(w, term)) {
        wgsl_put(w, assigns ? " -= " : " - ");
        wgsl_operand(w, insn->x, kind, level);
    } else if (insn->op == IR_CONST && is_negative(w, term, kind)) {
        wgsl_put(w, assigns ? " -= " : " - ");
        put_constant(w, term, kind, true);
    } else {
        wgsl_put(w, assigns ? " += " : " + ");
        wgsl_operand(w, term, kind, level);
    }
}

void wgsl_step(struct wgsl_writer *w, ir_ref step, enum ir_kind kind)
{
    uint32_t word = ir_constant_word(w->program, step, 0);
    if (word == 1 || word == UINT32_MAX)
        wgsl_put(w, word == 1 ? "++" : "--");
    else
        put_addend(w, step, kind, true);
}

/* How tightly an operand of this kind binds, if it is arithmetic that is printed in place. Else LOOSE. */
static inline enum wgsl_level level_of(const struct wgsl_writer *w, ir_ref ref, enum ir_kind kind)
{
    const struct ir_insn *insn = in_place(w, ref);
    return !insn || insn->kind != kind ? WGSL_LOOSE : insn->op == IR_FMAD ? WGSL_SUM : arithmetic_levels[insn->op];
}

/* Two operands may change places without changing a bit, and a chain on the left needs no parentheses. */
static inline bool is_better_swapped(const struct wgsl_writer *w, const struct ir_insn *insn, enum wgsl_level own)
{
    return level_of(w, insn->y, insn->kind) == own && level_of(w, insn->x, insn->kind) != own;
}

static void put_arithmetic(struct wgsl_writer *w, const struct ir_insn *insn, enum wgsl_level level)
{
    enum wgsl_level own = arithmetic_levels[insn->op];
    bool commutes = insn->op == IR_FADD || insn->op == IR_FMUL || insn->op == IR_IADD || insn->op == IR_IMUL;
    bool swaps = commutes && is_better_swapped(w, insn, own);
    ir_ref left = insn->arg[swaps], right = insn->arg[!swaps];
    if (insn->width > 1) {
        right = narrowed(w, right);
        left = right == insn->arg[!swaps] ? narrowed(w, left) : left;
    }
    bool opened = open_group(w, own, level);
    wgsl_operand(w, left, insn->kind, own);
    if (insn->op == IR_FADD || insn->op == IR_IADD) {
        put_addend(w, right, insn->kind, false);
    } else {
        put_spelling(w, insn->op);
        wgsl_operand(w, right, insn->kind, own + 1);
    }
    close_group(w, opened);
}

/* The product of two literals would be a constant expression. */
static inline bool may_split(const struct wgsl_writer *w, const struct ir_insn *mad)
{
    return !(mad->flags & (IR_PRECISE | IR_SIZED)) &&
           !(ir_is_constant(w->program, mad->x) && ir_is_constant(w->program, mad->y));
}

/* The product in a mad. It may be a scalar if it is added to a vector. */
static inline void put_product(struct wgsl_writer *w, const struct ir_insn *mad, bool may_be_scalar)
{
    bool swaps = is_better_swapped(w, mad, WGSL_PRODUCT);
    ir_ref left = mad->arg[swaps], right = mad->arg[!swaps];
    if (mad->width > 1) {
        right = narrowed(w, right);
        left = may_be_scalar || right == mad->arg[!swaps] ? narrowed(w, left) : left;
    }
    wgsl_operand(w, left, IR_F32, WGSL_PRODUCT);
    wgsl_put(w, " * ");
    wgsl_operand(w, right, IR_F32, WGSL_UNARY);
}

/* Prints -a * b + c as c - a * b, if it has that form. */
static bool put_difference(struct wgsl_writer *w, const struct ir_insn *mad, ir_ref addend)
{
    const struct ir_insn *negation = ir_insn_of(w->program, mad->x);
    if (negation->op != IR_FNEG || !w->values[ir_value(mad->x)].is_inlined || ir_is_constant(w->program, negation->x))
        return false;
    struct ir_insn positive = *mad;
    positive.x = ir_swizzle(negation->x, mad->x);
    wgsl_operand(w, addend, IR_F32, WGSL_SUM);
    wgsl_put(w, " - ");
    put_product(w, &positive, addend == mad->z);
    return true;
}

static void put_multiply_add(struct wgsl_writer *w, const struct ir_insn *mad, enum wgsl_level level)
{
    ir_ref addend = mad->width > 1 ? narrowed(w, mad->z) : mad->z;
    bool opened = open_group(w, WGSL_SUM, level);
    if (put_difference(w, mad, addend)) {
        close_group(w, opened);
        return;
    }
    if (level_of(w, addend, IR_F32) != WGSL_LOOSE) { /* a sum of products, in the order in which they were added */
        wgsl_operand(w, addend, IR_F32, WGSL_SUM);
        wgsl_put(w, " + ");
        put_product(w, mad, addend == mad->z);
    } else {
        put_product(w, mad, addend == mad->z);
        put_addend(w, addend, IR_F32, false);
    }
    close_group(w, opened);
}

/* Compares the operands of `insn` by `op`, with a constant on the right. */
static void put_comparison(struct wgsl_writer *w, const struct ir_insn *insn, enum ir_op op, enum wgsl_level level)
{
    enum ir_kind kind = ir_operand_kind(w->program, insn, 0);
    bool mirrored = ir_is_constant(w->program, insn->x);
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

/* Prints (x >> offset) & mask as a bit field, if the mask is a run of low bits that all come from x. */
static bool put_bit_field(struct wgsl_writer *w, const struct ir_insn *and)
{
    const struct ir_insn *shift = in_place(w, and->x);
    if (!shift || shift->op != IR_USHR || and->kind != IR_U32 || and->width > 1 || shift->width > 1)
        return false;
    uint32_t mask = ir_constant_or(w->program, and->y, 0), offset = ir_constant_or(w->program, shift->y, 32);
    if (!mask || mask & (mask + 1) || offset + highest_bit(mask) >= 32)
        return false;
    wgsl_put(w, "extractBits(");
    wgsl_operand(w, shift->x, IR_U32, WGSL_LOOSE);
    wgsl_print(w, ", %uu, %uu)", offset, highest_bit(mask) + 1);
    return true;
}

/* A shift, or a bitwise or logical operator. Only a chain of one and the same needs no parentheses. */
static void put_loose(struct wgsl_writer *w, const struct ir_insn *insn, enum wgsl_level level)
{
    if (insn->op == IR_AND && put_bit_field(w, insn))
        return;
    bool is_shift = insn->op == IR_SHL || insn->op == IR_ISHR || insn->op == IR_USHR;
    bool is_logical = insn->kind == IR_BOOL && insn->width == 1;
    enum wgsl_level inner = is_logical ? WGSL_RELATION : WGSL_UNARY;
    bool left_chains = !is_shift && ir_insn_of(w->program, insn->x)->op == insn->op;
    bool right_chains = !is_shift && ir_insn_of(w->program, insn->y)->op == insn->op;
    bool opened = open_group(w, WGSL_LOOSE, level);
    wgsl_operand(w, insn->x, insn->kind, left_chains ? WGSL_LOOSE : inner);
    if (is_logical)
        wgsl_put(w, insn->op == IR_LAND ? " && " : " || ");
    else
        put_spelling(w, insn->op);
    wgsl_operand(w, insn->y, is_shift ? IR_U32 : insn->kind, right_chains ? WGSL_LOOSE : inner);
    close_group(w, opened);
}

void wgsl_condition(struct wgsl_writer *w, ir_ref ref, bool negate, enum wgsl_level level)
{
    const struct ir_insn *insn = negate ? in_place(w, ref) : NULL;
    if (!negate) {
        wgsl_operand(w, ref, IR_BOOL, level);
    } else if (insn && insn->op == IR_LNOT) {
        wgsl_operand(w, insn->x, IR_BOOL, level);
    } else if (insn && opposites[insn->op]) {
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
        wgsl_condition(w, insn->x, true, level);
        return;
    }
    bool opened = open_group(w, WGSL_UNARY, level);
    if (insn->op == IR_FNE) {
        /* Both Tint and naga make `!=` false for a NaN. */
        wgsl_put(w, "!");
        put_comparison(w, insn, IR_FEQ, WGSL_PRIMARY);
    } else {
        put_spelling(w, insn->op);
        wgsl_operand(w, insn->x, insn->kind, WGSL_PRIMARY);
    }
    close_group(w, opened);
}

static bool is_variable(const struct wgsl_writer *w, ir_ref ref, uint32_t variable)
{
    return w->values[ir_value(ref)].variable == variable && wgsl_is_whole(w, ref);
}

/* Prints " += term" or the like, if `insn` applies an operator to the variable. */
static bool put_compound(struct wgsl_writer *w, uint32_t variable, const struct ir_insn *insn)
{
    if (insn->op == IR_FMAD && may_split(w, insn) && is_variable(w, insn->z, variable)) {
        wgsl_put(w, " += ");
        put_product(w, insn, true);
        return true;
    }
    if (arithmetic_levels[insn->op] == WGSL_LOOSE)
        return false;
    bool adds = insn->op == IR_FADD || insn->op == IR_IADD;
    bool swaps = (adds || insn->op == IR_FMUL || insn->op == IR_IMUL) && is_variable(w, insn->y, variable);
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
    const char *letters = ir_ops[insn->op].operands;
    for (unsigned k = 0;; k++) {
        enum ir_kind kind =
            letters[k] == 'f' && !(insn->flags & IR_SIZED) ? IR_F32 : ir_operand_kind(w->program, insn, k);
        wgsl_operand(w, insn->arg[k], kind, WGSL_LOOSE);
        if (!insn->arg[k + 1])
            break;
        wgsl_put(w, ", ");
    }
    wgsl_put(w, ")");
}

static void put_call(struct wgsl_writer *w, const struct ir_insn *insn, enum wgsl_level level)
{
    (void)level;
    if (spellings[insn->op].style == STYLE_CONVERT)
        wgsl_put_type(w, insn->kind, insn->width);
    else
        put_spelling(w, insn->op);
    wgsl_put(w, "(");
    put_arguments(w, insn);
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
            if (k)
                wgsl_put(w, ",");
            wgsl_put(w, "\n");
            wgsl_indent(w);
        } else if (k) {
            wgsl_put(w, ", ");
        }
        wgsl_components(w, insn->arg[k], insn->kind);
    }
    w->depth--;
}

void wgsl_components(struct wgsl_writer *w, ir_ref ref, enum ir_kind kind)
{
    const struct ir_insn *insn = in_place(w, ref);
    if (insn && insn->op == IR_CONSTRUCT && insn->kind == kind) {
        put_parts(w, insn);
    } else if (ir_is_constant(w->program, ref)) {
        for (unsigned i = 0; i < ir_width(ref); i++) {
            if (i)
                wgsl_put(w, ", ");
            wgsl_operand(w, ir_slice(ref, i, 1), kind, WGSL_LOOSE);
        }
    } else {
        wgsl_operand(w, ref, kind, argument_level(kind));
    }
}

static void put_construct(struct wgsl_writer *w, const struct ir_insn *insn, enum wgsl_level level)
{
    (void)level;
    wgsl_open_constructor(w, insn->kind, insn->width);
    put_parts(w, insn);
    wgsl_put(w, ")");
}

static void put_select(struct wgsl_writer *w, const struct ir_insn *insn, enum wgsl_level level)
{
    (void)level;
    wgsl_put(w, "select(");
    wgsl_operand(w, insn->if_false, insn->kind, argument_level(insn->kind));
    wgsl_put(w, ", ");
    wgsl_operand(w, insn->if_true, insn->kind, argument_level(insn->kind));
    wgsl_argument(w, narrowed(w, insn->condition), IR_BOOL);
    wgsl_put(w, ")");
}

static void put_routine(struct wgsl_writer *w, const struct ir_insn *call, enum wgsl_level level)
{
    const struct ir_routine *routine = w->program->callees.items[call->imm].routine;
    if (routine->idiom >= IR_IDIOM_TIMES_MATRIX) {
        wgsl_matrix_product(w, call, level);
        return;
    }
    struct wgsl_name *name = &w->callees[call->imm];
    if (!name->size)
        *name =
            wgsl_own_name(w, routine->idiom == IR_IDIOM_CONVERSION ? wgsl_type(IR_F32, call->width) : routine->name);
    wgsl_put_name(w, *name);
    wgsl_put(w, "(");
    const struct ir_varying *parameters = routine->body->interface.varyings.items;
    wgsl_operand(w, call->x, parameters[0].kind, WGSL_LOOSE);
    for (unsigned k = 1; call->arg[k]; k++)
        wgsl_argument(w, call->arg[k], parameters[k].kind);
    wgsl_put(w, ")");
}

static void put_load(struct wgsl_writer *w, const struct ir_insn *insn, enum wgsl_level level)
{
    (void)level;
    wgsl_access(w, insn);
}

static void put_irregular(struct wgsl_writer *w, const struct ir_insn *insn, enum wgsl_level level)
{
    (void)level;
    switch (insn->op) {
    case IR_LITERAL:
        put_constant(w, insn->x, insn->kind, false);
        break;
    case IR_BITCAST: /* between a word and two halves, which naga cannot cast */
        wgsl_put(w, insn->kind == IR_F16 ? "vec2h(unpack2x16float(" : "pack2x16float(vec2f(");
        put_arguments(w, insn);
        wgsl_put(w, ")");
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
        wgsl_open_constructor(w, IR_U32, insn->width);
        wgsl_call_helper(w, WGSL_OPAQUE, 1);
        wgsl_put(w, "0u))");
        break;
    case IR_OPAQUE_ZERO:
        wgsl_call_helper(w, WGSL_OPAQUE, 1);
        wgsl_put(w, "0u)");
        break;
    default:
        if (ir_has(insn, IR_LANES))
            wgsl_wave(w, insn);
        else if (ir_has(insn, IR_TEXTURE) || insn->op == IR_RESIDENT)
            wgsl_texture_operation(w, insn);
        else
            wgsl_access(w, insn);
    }
}

static void put_mad(struct wgsl_writer *w, const struct ir_insn *mad, enum wgsl_level level)
{
    (may_split(w, mad) ? put_multiply_add : put_call)(w, mad, level);
}

static void put_infix(struct wgsl_writer *w, const struct ir_insn *insn, enum wgsl_level level)
{
    if (insn->kind == IR_BOOL && insn->op != IR_LAND && insn->op != IR_LOR)
        put_comparison(w, insn, insn->op, level);
    else
        put_loose(w, insn, level);
}

typedef void printer(struct wgsl_writer *w, const struct ir_insn *insn, enum wgsl_level level);

void wgsl_compute(struct wgsl_writer *w, uint32_t value, enum wgsl_level level)
{
    static printer *const by_operation[IR_OP_COUNT] = {
        [IR_FADD] = put_arithmetic, [IR_FSUB] = put_arithmetic,     [IR_FMUL] = put_arithmetic,
        [IR_FDIV] = put_arithmetic, [IR_IADD] = put_arithmetic,     [IR_ISUB] = put_arithmetic,
        [IR_IMUL] = put_arithmetic, [IR_UDIV] = put_arithmetic,     [IR_UREM] = put_arithmetic,
        [IR_FMAD] = put_mad,        [IR_CONSTRUCT] = put_construct, [IR_SELECT] = put_select,
        [IR_CALL] = put_routine,    [IR_FNE] = put_prefix,          [IR_LOAD] = put_load,
    };
    static printer *const by_style[] = {[STYLE_OWN] = put_irregular,
                                        [STYLE_PREFIX] = put_prefix,
                                        [STYLE_INFIX] = put_infix,
                                        [STYLE_CALL] = put_call,
                                        [STYLE_CONVERT] = put_call};
    const struct ir_insn *insn = &w->program->insns.items[value];
    /* One jump that is hard to predict costs less than a chain of tests. */
    printer *const choices[] = {by_operation[insn->op], by_style[spellings[insn->op].style]};
    choices[!choices[0]](w, insn, level);
}
