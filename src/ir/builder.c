/* Blocks, the table of reusable values, and the ways to add an instruction. */
#include "ir/builder.h"

#include "base/map.h"
#include "ir/eval.h"
#include "ir/simplify.h"
#include "ir/sized.h"

/* The table is at most half full. */
static void allocate_table(struct ir_builder *b, unsigned bits)
{
    b->table_mask = (1U << bits) - 1;
    b->table_shift = 64 - bits;
    b->table = WORK_ZEROED(b->work, uint32_t, b->table_mask + 1 + IR_SMALL_WORDS);
    b->small_words = b->table + b->table_mask + 1;
    b->salt = map_salt(b->table);
    b->reusable.capacity = b->table_mask / 2;
    b->reusable.items = WORK_NEW(b->work, uint32_t, b->reusable.capacity);
}

void ir_builder_init(struct ir_builder *b, struct work *work, uint32_t expected)
{
    expected = min_u32(expected, IR_MOST_VALUES - 16) + 16;
    struct ir_program *program = WORK_ZEROED(work, struct ir_program, 1);
    *b = (struct ir_builder){.work = work, .program = program};
    allocate_table(b, highest_bit(expected) + 2);
    ARRAY_START(work, program->insns, expected);
    ARRAY_START(work, program->blocks, expected / 8);
    ARRAY_START(work, program->edges, expected / 8);
    ARRAY_START(work, program->phi_sources, expected / 2);
    ir_append(b, &(struct ir_insn){.op = IR_NOP});
    ir_begin_block(b);
}

uint32_t ir_begin_block(struct ir_builder *b)
{
    struct ir_program *program = b->program;
    uint32_t here = program->insns.count;
    b->block = program->blocks.count;
    *ARRAY_PUSH(b->work, program->blocks) = (struct ir_block){.first = here, .end = here, .merge = IR_NO_BLOCK};
    return b->block;
}

uint32_t ir_end_block(struct ir_builder *b, enum ir_exit exit, ir_ref condition, uint32_t edge_count)
{
    struct ir_program *program = b->program;
    struct ir_block *ended = &program->blocks.items[b->block];
    ended->end = program->insns.count;
    ended->exit = exit;
    ended->condition = condition;
    ended->first_edge = program->edges.count;
    ended->edge_count = edge_count;
    for (uint32_t i = 0; i < edge_count; i++)
        *ARRAY_PUSH(b->work, program->edges) = (struct ir_edge){.target = IR_NO_BLOCK};
    return ended->first_edge;
}

void ir_connect(struct ir_builder *b, uint32_t edge, uint32_t target)
{
    b->program->edges.items[edge].target = target;
    b->program->edges.items[edge].slot = b->program->blocks.items[target].slots++;
}

/* Emptying slots in the reverse of the order in which they were filled leaves every probe sequence whole. */
void ir_close_scope(struct ir_builder *b, uint32_t scope)
{
    while (b->reusable.count > scope)
        b->table[b->reusable.items[--b->reusable.count]] = 0;
}

static inline struct ir_insn moving(enum ir_op op, enum ir_kind kind, unsigned width)
{
    return (struct ir_insn){.op = op, .kind = kind, .width = width, .flags = ir_is_sized(kind) ? IR_SIZED : 0};
}

ir_ref ir_phi(struct ir_builder *b, enum ir_kind kind, unsigned width)
{
    const struct ir_insn phi = moving(IR_PHI, kind, width);
    return ir_append(b, &phi);
}

/* Gives where they start. */
static inline uint32_t add_phi_sources(struct ir_builder *b, const ir_ref *sources, uint32_t count)
{
    struct ir_program *program = b->program;
    ARRAY_RESERVE(b->work, program->phi_sources, count);
    uint32_t start = program->phi_sources.count;
    ir_ref *to = program->phi_sources.items + start;
    program->phi_sources.count += count;
    for (uint32_t i = 0; i < count; i++)
        to[i] = sources[i];
    return start;
}

void ir_set_phi_sources(struct ir_builder *b, ir_ref phi, const ir_ref *sources, uint32_t count)
{
    struct ir_insn *insn = ir_insn_of(b->program, phi);
    insn->first_source = add_phi_sources(b, sources, count);
    insn->source_count = count;
}

ir_ref ir_phi_of(struct ir_builder *b, enum ir_kind kind, const ir_ref *sources, uint32_t count)
{
    struct ir_insn phi = moving(IR_PHI, kind, ir_width(sources[0]));
    phi.first_source = add_phi_sources(b, sources, count);
    phi.source_count = count;
    return ir_append(b, &phi);
}

void ir_make_room(struct ir_builder *b)
{
    struct ir_program *program = b->program;
    if (program->insns.count == IR_MOST_VALUES)
        work_fail(b->work, DXL_ERROR_LIMIT, "the shader has more than %u values once lifted", IR_MOST_VALUES);
    ARRAY_RESERVE(b->work, program->insns, 1);
    program->insns.capacity = min_u32(program->insns.capacity, IR_MOST_VALUES);
}

static inline uint64_t packed_word(const struct ir_insn *insn, size_t index)
{
    uint64_t word;
    memcpy(&word, (const char *)insn + index * sizeof word, sizeof word);
    return word;
}

/* The slot that holds an equal instruction, or the empty one where it belongs. */
static inline uint32_t probe(const struct ir_builder *b, uint64_t head, uint64_t first, uint64_t second, uint64_t third)
{
    uint64_t hash = (first ^ b->salt) * UINT64_C(0x9e3779b97f4a7c15) +
                    (second ^ b->salt) * UINT64_C(0xd6e8feb86659fd93) + (head + third) * UINT64_C(0xc2b2ae3d27d4eb4f);
    uint32_t slot = (uint32_t)(hash >> b->table_shift);
    for (; b->table[slot]; slot = (slot + 1) & b->table_mask) {
        const struct ir_insn *insn = &b->program->insns.items[b->table[slot]];
        if (packed_word(insn, 1) == first && packed_word(insn, 0) == head && packed_word(insn, 2) == second &&
            packed_word(insn, 3) == third)
            break;
    }
    return slot;
}

static void grow_table(struct ir_builder *b)
{
    const uint32_t *table = b->table, *slots = b->reusable.items;
    uint32_t size = b->table_mask + 1;
    allocate_table(b, highest_bit(size) + 1);
    for (uint32_t i = 0; i < b->reusable.count; i++) {
        uint32_t value = table[slots[i]];
        b->reusable.items[i] = slots[i] < size ? probe(b, IR_PACKED(&b->program->insns.items[value])) : slots[i] + size;
        b->table[b->reusable.items[i]] = value;
    }
}

static inline bool is_full(const struct ir_builder *b)
{
    return b->program->insns.count == b->program->insns.capacity || b->reusable.count == b->reusable.capacity;
}

static void make_more_room(struct ir_builder *b)
{
    if (b->reusable.count == b->reusable.capacity)
        grow_table(b);
    if (b->program->insns.count == b->program->insns.capacity)
        ir_make_room(b);
}

/* Gives an empty slot a new value, which is yet to be written. There is room. */
static inline uint32_t fill_slot(struct ir_builder *b, uint32_t slot)
{
    uint32_t value = b->program->insns.count++;
    b->reusable.items[b->reusable.count++] = slot;
    return b->table[slot] = value;
}

/* It is kept apart so that the usual way saves no registers. */
static NEVER_INLINE ir_ref reuse_with_more_room(struct ir_builder *b, uint64_t head, uint64_t first, uint64_t second,
                                                uint64_t third)
{
    make_more_room(b);
    return ir_reuse_packed(b, head, first, second, third);
}

ir_ref ir_reuse_packed(struct ir_builder *b, uint64_t head, uint64_t first, uint64_t second, uint64_t third)
{
    uint32_t slot = probe(b, head, first, second, third);
    uint32_t value = b->table[slot];
    if (!value) {
        if (is_full(b))
            return reuse_with_more_room(b, head, first, second, third);
        value = fill_slot(b, slot);
        ir_unpack(&b->program->insns.items[value], head, first, second, third);
    }
    struct ir_insn shape;
    memcpy(&shape, &head, sizeof head);
    return ir_prefix(value, shape.width);
}

ir_ref ir_other_scalar(struct ir_builder *b, uint32_t word)
{
    const struct ir_insn insn = {.op = IR_CONST, .kind = IR_BITS, .width = 1, .arg = {word}};
    if (word >= IR_SMALL_WORDS)
        return ir_reuse(b, &insn);
    if (is_full(b))
        make_more_room(b);
    uint32_t value = fill_slot(b, b->table_mask + 1 + word);
    ir_unpack(&b->program->insns.items[value], IR_PACKED(&insn));
    return ir_ref_of(value, 0, 1);
}

/* If every operand repeats one component, so does the result. */
static inline bool repeats_scalars(ir_ref x, ir_ref y, ir_ref z, unsigned width)
{
    return ir_is_splat(x) && width > 1 && ir_is_splat(y) && ir_is_splat(z);
}

static ir_ref build_scalar(struct ir_builder *b, const struct ir_insn *insn)
{
    struct ir_insn scalar = {.op = insn->op, .kind = insn->kind, .width = 1, .flags = insn->flags};
    for (unsigned i = 0; i < 3; i++)
        scalar.arg[i] = insn->arg[i] ? ir_slice(insn->arg[i], 0, 1) : IR_NONE;
    return ir_splat(ir_build(b, &scalar), insn->width);
}

static ir_ref fold(struct ir_builder *b, const struct ir_insn *insn)
{
    uint32_t words[4];
    ir_evaluate(b->program, insn, words);
    return ir_constants(b, words, insn->width);
}

/* An absent operand is the nop. */
static inline bool is_nop_or_constant(unsigned op)
{
    return op == IR_NOP || op == IR_CONST;
}

static inline bool is_constant_or_absent(const struct ir_program *program, ir_ref ref)
{
    _Static_assert(IR_NOP == 0 && IR_CONST == 1, "one comparison finds both");
    return is_nop_or_constant(ir_insn_of(program, ref)->op);
}

/* No operation with a rule has a fifth operand. */
static ir_ref simplify(struct ir_builder *b, uint64_t head, uint64_t first, uint64_t second)
{
    struct ir_insn insn;
    ir_unpack(&insn, head, first, second, 0);
    ir_ref simpler = ir_rules[insn.op].apply(b, &insn);
    return simpler ? simpler : ir_reuse_packed(b, head, first, second, 0);
}

ir_ref ir_build_packed(struct ir_builder *b, uint64_t head, uint64_t first, uint64_t second, uint64_t third)
{
    const struct ir_program *program = b->program;
    struct ir_insn insn;
    ir_unpack(&insn, head, first, second, third);
    const ir_ref *arg = insn.arg;
    unsigned traits = ir_ops[insn.op].traits;
    if (traits & IR_COMPONENTWISE && repeats_scalars(arg[0], arg[1], arg[2], insn.width))
        return build_scalar(b, &insn);
    if (insn.flags & IR_SIZED)
        return ir_build_sized(b, &insn);
    if (!(traits & IR_PURE))
        return ir_append(b, &insn);
    unsigned x = ir_insn_of(program, arg[0])->op, y = ir_insn_of(program, arg[1])->op;
    if (traits & IR_FOLDS && is_nop_or_constant(x) && is_nop_or_constant(y) && is_constant_or_absent(program, arg[2]) &&
        is_constant_or_absent(program, arg[3]))
        return fold(b, &insn);
    return ir_rule_may_apply(insn.op, x, y) ? simplify(b, head, first, second)
                                            : ir_reuse_packed(b, head, first, second, third);
}

ir_ref ir_effect(struct ir_builder *b, const struct ir_insn *effect, ir_ref when)
{
    bool decided = when && ir_is_constant(b->program, when);
    if (decided && !ir_constant_word(b->program, when, 0))
        return ir_constant(b, 0, max_u32(effect->width, 1));
    struct ir_insn insn = *effect;
    ir_set_when(&insn, decided ? IR_NONE : when);
    return ir_append(b, &insn);
}

static inline struct ir_insn computation(const struct ir_builder *b, enum ir_op op, ir_ref x, ir_ref y, ir_ref z)
{
    const struct ir_op_info *info = &ir_ops[op];
    unsigned width = info->width ? info->width : ir_width(x);
    unsigned flags = info->traits & IR_ROUNDS ? b->rounding : 0;
    return (struct ir_insn){.op = op, .kind = info->kind, .width = width, .flags = flags, .arg = {x, y, z}};
}

ir_ref ir_compute(struct ir_builder *b, enum ir_op op, ir_ref x, ir_ref y, ir_ref z, ir_ref w)
{
    struct ir_insn insn = computation(b, op, x, y, z);
    insn.w = w;
    return ir_build(b, &insn);
}

/* Most instructions are neither folded nor simplified, which a glance at their operands shows. */
ir_ref ir_ternary(struct ir_builder *b, enum ir_op op, ir_ref x, ir_ref y, ir_ref z)
{
    const struct ir_insn insn = computation(b, op, x, y, z);
    uint64_t head = ir_packed_head(&insn), first = ir_packed_pair(&insn, 0), second = ir_packed_pair(&insn, 2);
    unsigned left = ir_insn_of(b->program, x)->op, right = ir_insn_of(b->program, y)->op;
    if (!(ir_ops[op].traits & IR_PURE) || (is_nop_or_constant(left) && is_nop_or_constant(right)) ||
        repeats_scalars(x, y, z, insn.width))
        return ir_build_packed(b, head, first, second, 0);
    return ir_rule_may_apply(op, left, right) ? simplify(b, head, first, second)
                                              : ir_reuse_packed(b, head, first, second, 0);
}

ir_ref ir_constants(struct ir_builder *b, const uint32_t *words, unsigned width)
{
    uint32_t x = words[0], y = words[width > 1], z = words[width > 2 ? 2 : 0], w = words[width > 3 ? 3 : 0];
    if (x == y && x == z && x == w)
        return ir_constant(b, x, width);
    return ir_reuse(
        b, &(struct ir_insn){
               .op = IR_CONST, .kind = IR_BITS, .width = width, .arg = {x, y, width > 2 ? z : 0, width > 3 ? w : 0}});
}

bool ir_fits_bool(const struct ir_program *program, ir_ref ref)
{
    if (!ir_is_constant(program, ref))
        return ir_is_bool(program, ref);
    for (unsigned i = 0; i < ir_width(ref); i++) {
        if (ir_constant_word(program, ref, i) + 1 > 1)
            return false;
    }
    return true;
}

static ir_ref build_select(struct ir_builder *b, enum ir_kind kind, ir_ref condition, ir_ref if_true, ir_ref if_false)
{
    unsigned width = ir_width(if_true);
    if (ir_width(condition) != width)
        condition = ir_splat(condition, width);
    return ir_build(
        b, &(struct ir_insn){.op = IR_SELECT, .kind = kind, .width = width, .arg = {condition, if_true, if_false}});
}

ir_ref ir_select(struct ir_builder *b, ir_ref condition, ir_ref if_true, ir_ref if_false)
{
    const struct ir_program *program = b->program;
    if (ir_fits_bool(program, if_true) && ir_fits_bool(program, if_false) &&
        (ir_is_bool(program, if_true) || ir_is_bool(program, if_false)))
        return build_select(b, IR_BOOL, condition, if_true, if_false);
    enum ir_kind kind = ir_insn_of(program, if_true)->kind;
    if (ir_is_sized(kind))
        return ir_compute_as(b, IR_SELECT, kind,
                             ir_width(condition) > 1 ? condition : ir_splat(condition, ir_width(if_true)), if_true,
                             if_false);
    if_true = ir_bits(b, if_true);
    if_false = ir_bits(b, if_false);
    return build_select(b, IR_BITS, condition, if_true, if_false);
}

ir_ref ir_mask(struct ir_builder *b, ir_ref boolean)
{
    ir_ref all = ir_constant(b, ~0U, ir_width(boolean));
    ir_ref none = ir_constant(b, 0, ir_width(boolean));
    return build_select(b, IR_BITS, boolean, all, none);
}

ir_ref ir_test(struct ir_builder *b, ir_ref ref)
{
    return ir_is_bool(b->program, ref) ? ref : ir_with(b, IR_INE, ref, 0);
}

/* `ref` with one more component of the same value. */
static ir_ref extend(ir_ref ref, ir_ref component)
{
    unsigned width = ir_width(ref);
    return ir_ref_of(ir_value(ref), (ref & ((1U << 2 * width) - 1)) | ir_component(component, 0) << 2 * width,
                     width + 1);
}

ir_ref ir_join(struct ir_builder *b, const ir_ref *parts, unsigned count)
{
    struct ir_insn insn = {.op = IR_CONSTRUCT, .kind = IR_BITS, .width = count, .arg = {parts[0]}};
    unsigned last = 0;
    for (unsigned i = 1; i < count; i++) {
        if (ir_value(parts[i]) == ir_value(parts[i - 1]))
            insn.arg[last] = extend(insn.arg[last], parts[i]);
        else
            insn.arg[++last] = parts[i];
    }
    if (!last)
        return insn.x;

    if (ir_is_sized(ir_insn_of(b->program, parts[0])->kind)) {
        insn.kind = ir_insn_of(b->program, parts[0])->kind;
        insn.flags = IR_SIZED;
        return ir_build(b, &insn);
    }

    bool boolean = true;
    for (unsigned i = 0; i <= last && boolean; i++)
        boolean = ir_fits_bool(b->program, insn.arg[i]);
    if (boolean)
        insn.kind = IR_BOOL;
    for (unsigned i = 0; i <= last && !boolean; i++)
        insn.arg[i] = ir_bits(b, insn.arg[i]);
    return ir_build(b, &insn);
}

void ir_set_extras(struct ir_builder *b, struct ir_insn *sample, ir_ref reference, ir_ref least_level, ir_ref offset)
{
    ir_ref parts[4];
    unsigned count = 0;
    if (sample->op != IR_SAMPLE_GRAD)
        sample->reference = reference;
    else if (reference)
        parts[count++] = reference;
    if (least_level)
        parts[count++] = least_level;
    sample->imm &= (1U << IR_OFFSET_WIDTH_AT) - 1;
    if (sample->op == IR_GATHER)
        sample->offset = offset;
    for (unsigned axis = 0; sample->op != IR_GATHER && axis < ir_width(offset); axis++) {
        parts[count++] = ir_slice(offset, axis, 1);
        sample->imm += 1U << IR_OFFSET_WIDTH_AT;
    }
    sample->extras = count ? ir_join(b, parts, count) : IR_NONE;
    sample->width = reference && sample->op != IR_GATHER ? 1 : 4;
}
