/* Writes the instructions of a block: the regular ones from the IR's table, and the others through their own files. */
#include "emit/spirv/instructions.h"
#include "emit/spirv/flow.h"

#define OWN SpvOpNop, 0
#define CORE(name) SpvOp##name, 0
#define GLSL(name) SpvOpExtInst, GLSLstd450##name

/* The words of a regular operation are filled in from its row, with no decision on its shape. */
struct op_template {
    uint32_t head;         /* the first word, which tells the size */
    uint8_t extended;      /* the instruction of GLSL.std.450, or 0 */
    uint8_t first_operand; /* among the words */
    uint8_t read_as;       /* the kind of all operands, since all integers have one type */
    uint8_t plain_below;   /* the width from which its writer has more to say */
};

#define MOST_TEMPLATE_WORDS 8
#define FIRST_OPERAND(extended) ((extended) ? 5 : 3)
#define READ_AS(letter) ((letter) == 'f' ? IR_F32 : (letter) == 'b' ? IR_BOOL : IR_U32)
#define PLAIN_BELOW(op, traits) ((op) == IR_SELECT || (op) == IR_BFI || (traits)&IR_QUAD ? 0 : (op) == IR_FMUL ? 2 : 5)
#define TEMPLATE(op, extended, operands, plain_below)                                             \
    {                                                                                             \
        (FIRST_OPERAND(extended) + sizeof(operands) - 1) << SpvWordCountShift | (op), extended,   \
            FIRST_OPERAND(extended), READ_AS((operands)[0]), (op) == SpvOpNop ? 0 : (plain_below) \
    }
#define EXPANDED_TEMPLATE(...) TEMPLATE(__VA_ARGS__)

static const struct op_template templates[IR_OP_COUNT] = {
#define X(name, text, kind, operands, traits, spirv, wgsl) \
    EXPANDED_TEMPLATE(spirv, operands, PLAIN_BELOW(IR_##name, traits)),
    IR_OPS(X)
#undef X
};

static inline void define_computed(struct spirv *s, uint32_t value, const struct ir_insn *insn, uint32_t id)
{
    spirv_define(s, value, id, spirv_kind(insn->kind), insn->width);
    if (insn->flags & IR_PRECISE && !s->options->consumer) /* which gets fences instead */
        SPIRV_DECORATE(s, id, SpvDecorationNoContraction);
}

static ALWAYS_INLINE void fill_template(struct spirv *s, uint32_t value, const struct ir_insn *insn,
                                        const struct op_template *row, const uint32_t operands[3])
{
    uint32_t type = spirv_type(s, spirv_kind(insn->kind), insn->width);
    uint32_t id = spirv_id(s);
    if (!s->glsl && row->extended)
        spirv_glsl(s);

    uint32_t *words = spirv_extend(&s->code, MOST_TEMPLATE_WORDS);
    s->code.next = words + (row->head >> SpvWordCountShift);
    words[0] = row->head;
    words[1] = type;
    words[2] = id;
    words[3] = s->glsl;
    words[4] = row->extended;
    words += row->first_operand;
    words[0] = operands[0];
    words[1] = operands[1];
    words[2] = operands[2];
    define_computed(s, value, insn, id);
}

static ALWAYS_INLINE void read_operands(struct spirv *s, const struct ir_insn *insn, uint32_t operands[3])
{
    enum ir_kind kind = templates[insn->op].read_as;
    operands[0] = spirv_operand(s, insn->x, kind);
    operands[1] = insn->y ? spirv_operand(s, insn->y, kind) : 0;
    operands[2] = insn->z ? spirv_operand(s, insn->z, kind) : 0;
}

static void put_operation(struct spirv *s, uint32_t value, const struct ir_insn *insn, const uint32_t operands[3])
{
    struct op_template row = templates[insn->op];
    if (s->options->consumer && (insn->op == IR_FMIN || insn->op == IR_FMAX)) /* NaN has its guard */
        row.extended = insn->op == IR_FMIN ? GLSLstd450FMin : GLSLstd450FMax;
    fill_template(s, value, insn, &row, operands);
}

static void write_regular(struct spirv *s, uint32_t value, const struct ir_insn *insn)
{
    uint32_t operands[3];
    read_operands(s, insn, operands);
    put_operation(s, value, insn, operands);
}

/* SPIRV-Cross takes a bitcast between doubles and words for a conversion, so each double is packed or unpacked. */
static uint32_t repack_doubles(struct spirv *s, const struct ir_insn *cast)
{
    bool packs = cast->kind == IR_F64;
    unsigned count = packs ? cast->width : ir_width(cast->x);
    uint32_t parts[2], type = packs ? spirv_type(s, IR_F64, 1) : spirv_type(s, IR_U32, 2);
    for (unsigned i = 0; i < count; i++) {
        uint32_t part = packs ? spirv_operand(s, ir_slice(cast->x, 2 * i, 2), IR_U32)
                              : spirv_operand(s, ir_slice(cast->x, i, 1), IR_F64);
        parts[i] = SPIRV_GLSL(s, packs ? GLSLstd450PackDouble2x32 : GLSLstd450UnpackDouble2x32, type, part);
    }
    type = spirv_type(s, packs ? IR_F64 : IR_U32, cast->width);
    return count == 1 ? parts[0] : spirv_result(s, SpvOpCompositeConstruct, type, parts, count);
}

/* Each has its operands in their own kinds, and is all in the table. */
static void write_sized(struct spirv *s, uint32_t value, const struct ir_insn *insn)
{
    if (insn->op == IR_LITERAL) {
        spirv_define(s, value, spirv_literal(s, ir_whole(s->program, value)), insn->kind, insn->width);
        return;
    }
    enum ir_kind from = ir_insn_of(s->program, insn->x)->kind;
    if (s->options->consumer && insn->op == IR_BITCAST &&
        (insn->kind == IR_F64 ? !ir_is_sized(from) : from == IR_F64 && !ir_is_sized(insn->kind))) {
        spirv_define(s, value, repack_doubles(s, insn), insn->kind == IR_F64 ? IR_F64 : IR_U32, insn->width);
        return;
    }
    uint32_t ids[3] = {0};
    for (unsigned i = 0; i < 3 && insn->arg[i]; i++)
        ids[i] = spirv_operand(s, insn->arg[i], spirv_kind(ir_operand_kind(s->program, insn, i)));
    put_operation(s, value, insn, ids);
}

/* The one operation with four operands. */
static void write_bit_insert(struct spirv *s, uint32_t value, const struct ir_insn *insn)
{
    uint32_t operands[4];
    for (unsigned i = 0; i < 4; i++)
        operands[i] = spirv_operand(s, insn->arg[i], IR_U32);
    uint32_t type = spirv_type(s, IR_U32, insn->width);
    define_computed(s, value, insn, spirv_result(s, SpvOpBitFieldInsert, type, operands, 4));
}

static void write_select(struct spirv *s, uint32_t value, const struct ir_insn *insn)
{
    enum ir_kind kind = spirv_kind(insn->kind);
    bool one_condition = s->options->spirv_version >= 14 && insn->condition == ir_splat(insn->condition, insn->width);
    uint32_t condition = spirv_operand(s, one_condition ? ir_slice(insn->condition, 0, 1) : insn->condition, IR_BOOL);
    uint32_t if_true = spirv_operand(s, insn->if_true, kind);
    uint32_t if_false = spirv_operand(s, insn->if_false, kind);
    uint32_t id = SPIRV_RESULT(s, SpvOpSelect, spirv_type(s, kind, insn->width), condition, if_true, if_false);
    spirv_define(s, value, id, kind, insn->width);
}

/* Of vectors. A factor that is the same in all components need not be made one. */
static void write_multiply(struct spirv *s, uint32_t value, const struct ir_insn *insn)
{
    bool swaps = ir_is_splat(insn->x) && !ir_is_splat(insn->y);
    ir_ref second = insn->arg[!swaps];
    bool scales = ir_is_splat(second);
    uint32_t a = spirv_operand(s, insn->arg[swaps], IR_F32);
    uint32_t b = spirv_operand(s, scales ? ir_slice(second, 0, 1) : second, IR_F32);
    uint32_t type = spirv_type(s, IR_F32, insn->width);
    define_computed(s, value, insn, SPIRV_RESULT(s, scales ? SpvOpVectorTimesScalar : SpvOpFMul, type, a, b));
}

/* GLSL ES cannot ask for a coarse or a fine one. Nor can Direct3D before model 5, so other GLSL need not either. */
static void write_derivative(struct spirv *s, uint32_t value, const struct ir_insn *insn)
{
    bool is_plain =
        s->options->consumer == DXL_CONSUMER_GLSL_ES || (s->options->consumer && s->program->interface.major < 5);
    if (!is_plain) {
        spirv_need(s, SPIRV_DERIVATIVES);
        write_regular(s, value, insn);
        return;
    }
    if (insn->op == IR_DDX_FINE || insn->op == IR_DDY_FINE)
        work_note(s->work, DXL_NOTE_APPROXIMATION,
                  "GLSL ES has no fine derivative, so the driver may take a coarse one");
    SpvOp op = insn->op == IR_DDX_COARSE || insn->op == IR_DDX_FINE ? SpvOpDPdx : SpvOpDPdy;
    uint32_t x = spirv_operand(s, insn->x, IR_F32);
    define_computed(s, value, insn, SPIRV_RESULT(s, op, spirv_type(s, IR_F32, insn->width), x));
}

static void write_saturate(struct spirv *s, uint32_t value, const struct ir_insn *insn)
{
    uint32_t x = spirv_operand(s, insn->x, IR_F32);
    uint32_t zero = spirv_splat(s, IR_F32, 0, insn->width);
    uint32_t one = spirv_splat(s, IR_F32, float_to_bits(1), insn->width);
    uint32_t type = spirv_type(s, IR_F32, insn->width);
    define_computed(s, value, insn,
                    SPIRV_GLSL(s, s->options->consumer ? GLSLstd450FClamp : GLSLstd450NClamp, type, x, zero, one));
}

static void write_high_product(struct spirv *s, uint32_t value, const struct ir_insn *insn)
{
    uint32_t a = spirv_operand(s, insn->x, IR_U32);
    uint32_t b = spirv_operand(s, insn->y, IR_U32);
    uint32_t type = spirv_type(s, IR_U32, insn->width);
    uint32_t halves = SPIRV_TYPE(s, SpvOpTypeStruct, type, type);
    uint32_t product = SPIRV_RESULT(s, insn->op == IR_IMUL_HI ? SpvOpSMulExtended : SpvOpUMulExtended, halves, a, b);
    define_computed(s, value, insn, SPIRV_RESULT(s, SpvOpCompositeExtract, type, product, 1));
}

static void write_clock(struct spirv *s, uint32_t value, const struct ir_insn *insn)
{
    if (spirv_lacks(s, SPIRV_CLOCK)) {
        work_note(s->work, DXL_NOTE_APPROXIMATION,
                  "the device has no shaderSubgroupClock, so the cycle counter reads 0");
        define_computed(s, value, insn, spirv_splat(s, IR_U32, 0, 2));
        return;
    }
    spirv_need(s, SPIRV_CLOCK);
    uint32_t scope = spirv_number(s, SpvScopeSubgroup);
    define_computed(s, value, insn, SPIRV_RESULT(s, SpvOpReadClockKHR, spirv_type(s, IR_U32, 2), scope));
}

static void write_override(struct spirv *s, uint32_t value, const struct ir_insn *insn)
{
    const struct ir_override *override = &s->program->interface.overrides.items[insn->imm];
    if (!s->overrides)
        s->overrides = WORK_ZEROED(s->work, uint32_t, s->program->interface.overrides.count);
    uint32_t *id = &s->overrides[insn->imm];
    if (!*id) {
        *id = spirv_spec_constant(s, override->kind, override->id, 0);
        if (s->options->debug_names && override->name)
            spirv_name(s, *id, override->name);
    }
    spirv_define(s, value, *id, override->kind, 1);
}

static void write_emit_or_cut(struct spirv *s, uint32_t value, const struct ir_insn *insn)
{
    (void)value;
    bool emit = insn->op == IR_EMIT;
    if (insn->imm || s->program->interface.streams > 1) {
        spirv_need(s, SPIRV_STREAMS);
        SPIRV_DO(s, emit ? SpvOpEmitStreamVertex : SpvOpEndStreamPrimitive, spirv_number(s, insn->imm));
    } else {
        spirv_open(&s->code, emit ? SpvOpEmitVertex : SpvOpEndPrimitive, 0);
    }
}

/* ---- Writes, which may have a `when` ---- */

static void write_effect(struct spirv *s, uint32_t value, const struct ir_insn *insn)
{
    if (insn->op == IR_STORE)
        spirv_store(s, insn);
    else if (insn->op == IR_WRITE)
        spirv_write_texel(s, insn);
    else if (insn->op == IR_ATOMIC)
        spirv_atomic(s, value);
    else
        spirv_counter(s, value);
}

/* The instruction's `when`, or 0. */
static uint32_t condition_of(struct spirv *s, const struct ir_insn *insn)
{
    ir_ref when = ir_when(insn);
    return when ? spirv_operand(s, when, IR_BOOL) : 0;
}

static void write_guarded(struct spirv *s, uint32_t value, const struct ir_insn *insn)
{
    uint32_t when = condition_of(s, insn);
    if (ir_resource_of(s->program, insn->handle))
        when = spirv_unless_discarded(s, when);
    if (!when) {
        write_effect(s, value, insn);
        return;
    }

    uint32_t header;
    uint32_t merge = spirv_begin_if(s, when, &header);
    uint32_t arm = s->label;
    uint32_t reach = s->reach;
    s->reach = 0; /* what is made in the arm dominates nothing after it */
    write_effect(s, value, insn);
    s->reach = reach;
    SPIRV_DO(s, SpvOpBranch, merge);
    spirv_label(s, merge);

    if (insn->width) {
        struct spirv_value *result = &s->values[value];
        uint32_t zero = spirv_splat(s, result->kind, 0, insn->width);
        result->id = SPIRV_RESULT(s, SpvOpPhi, spirv_type(s, result->kind, insn->width), result->id, arm, zero, header);
    }
}

/* ---- Any instruction ---- */

static void write_discard(struct spirv *s, uint32_t value, const struct ir_insn *insn)
{
    spirv_discard(s, value, condition_of(s, insn));
}

static void write_zero(struct spirv *s, uint32_t value, const struct ir_insn *insn)
{
    spirv_define(s, value, spirv_number(s, 0), IR_U32, insn->width);
}

/* For each operation that is more than its template, but those of waves. */
static spirv_writer *const writers[IR_OP_COUNT] = {
    [IR_CONSTRUCT] = spirv_construct,
    [IR_SELECT] = write_select,
    [IR_FMUL] = write_multiply,
    [IR_SATURATE] = write_saturate,
    [IR_BFI] = write_bit_insert,
    [IR_IMUL_HI] = write_high_product,
    [IR_UMUL_HI] = write_high_product,
    [IR_CALL] = spirv_call,
    [IR_DDX_COARSE] = write_derivative,
    [IR_DDY_COARSE] = write_derivative,
    [IR_DDX_FINE] = write_derivative,
    [IR_DDY_FINE] = write_derivative,
    [IR_OPAQUE_ZERO] = write_zero,
    [IR_INPUT] = spirv_read_varying,
    [IR_READ_OUTPUT] = spirv_read_varying,
    [IR_OUTPUT] = spirv_write_varying,
    [IR_AT_CENTROID] = spirv_interpolate,
    [IR_AT_SAMPLE] = spirv_interpolate,
    [IR_AT_OFFSET] = spirv_interpolate,
    [IR_DISCARD] = write_discard,
    [IR_EMIT] = write_emit_or_cut,
    [IR_CUT] = write_emit_or_cut,
    [IR_BARRIER] = spirv_barrier,
    [IR_OVERRIDE] = write_override,
    [IR_CLOCK] = write_clock,
    [IR_LOAD_CONSTANT] = spirv_load_constant,
    [IR_LOAD] = spirv_load,
    [IR_STORE] = write_guarded,
    [IR_ATOMIC] = write_guarded,
    [IR_COUNTER] = write_guarded,
    [IR_WRITE] = write_guarded,
    [IR_FETCH] = spirv_fetch,
    [IR_SAMPLE] = spirv_sample,
    [IR_SAMPLE_LEVEL] = spirv_sample,
    [IR_SAMPLE_GRAD] = spirv_sample,
    [IR_GATHER] = spirv_sample,
    [IR_QUERY_LOD] = spirv_query,
    [IR_RESIDENT] = spirv_resident,
    [IR_SIZE] = spirv_query,
    [IR_LEVELS] = spirv_query,
    [IR_SAMPLES] = spirv_query,
};

static inline bool is_plain(const struct ir_insn *insn)
{
    return insn->width < templates[insn->op].plain_below;
}

static inline void write_irregular(struct spirv *s, uint32_t value, const struct ir_insn *insn)
{
    if (writers[insn->op])
        writers[insn->op](s, value, insn);
    else if (ir_has(insn, IR_LANES))
        spirv_wave(s, value);
    else
        assert(ir_has(insn, IR_NO_CODE) || insn->kind == IR_HANDLE);
}

/* With spills, sized values or another language to suit. */
static NEVER_INLINE void write_unusual_block(struct spirv *s, const struct ir_block *block)
{
    for (uint32_t value = block->first; value < block->end; value++) {
        const struct ir_insn *insn = &s->program->insns.items[value];
        if (insn->op == IR_PHI && s->spills)
            spirv_load_phi(s, value);
        else if (insn->flags & IR_SIZED && !ir_has(insn, IR_NO_CODE) && insn->op != IR_CONSTRUCT)
            write_sized(s, value, insn);
        else if (is_plain(insn))
            write_regular(s, value, insn);
        else
            write_irregular(s, value, insn);
        if (s->spills)
            spirv_spill(s, value);
    }
}

void spirv_write_block(struct spirv *s, const struct ir_block *block)
{
    if (s->spills || s->program->has_sized || s->options->consumer) {
        write_unusual_block(s, block);
        return;
    }
    const struct ir_insn *insn = &s->program->insns.items[block->first];
    for (uint32_t value = block->first, end = block->end; value < end; value++, insn++) {
        if (is_plain(insn)) {
            uint32_t operands[3];
            read_operands(s, insn, operands);
            fill_template(s, value, insn, &templates[insn->op], operands);
        } else {
            write_irregular(s, value, insn);
        }
    }
}
