/* Blocks, the table of reusable values, and the ways to add an instruction. */
#include "ir/builder.h"

#include "ir/eval.h"
#include "ir/simplify.h"

void ir_builder_init(struct ir_builder *b, struct work *work, uint32_t expected)
{
    uint32_t table_size = 2U << highest_bit(2 * min_u32(expected, IR_MOST_VALUES) + 16);
    *b = (struct ir_builder){
        .work = work,
        .program = WORK_ZEROED(work, struct ir_program, 1),
        .table = WORK_ZEROED(work, uint32_t, table_size),
        .table_mask = table_size - 1,
    };
    ARRAY_RESERVE(work, b->reusable, table_size / 2);
    ARRAY_RESERVE(work, b->program->insns, expected + 16);
    ARRAY_RESERVE(work, b->program->edges, 1); /* so that an empty range of these two still has an address */
    ARRAY_RESERVE(work, b->program->phi_sources, 1);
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

ir_ref ir_phi(struct ir_builder *b, enum ir_kind kind, unsigned lanes)
{
    return ir_append(b, &(struct ir_insn){.op = IR_PHI, .kind = kind, .lanes = lanes});
}

void ir_set_phi_sources(struct ir_builder *b, ir_ref phi, const ir_ref *sources, uint32_t count)
{
    struct ir_program *program = b->program;
    struct ir_insn *insn = ir_insn_of(program, phi);
    insn->arg[0] = program->phi_sources.count;
    insn->arg[1] = count;
    for (uint32_t i = 0; i < count; i++)
        *ARRAY_PUSH(b->work, program->phi_sources) = sources[i];
}

ir_ref ir_append(struct ir_builder *b, const struct ir_insn *insn)
{
    uint32_t value = b->program->insns.count;
    if (UNLIKELY(value == IR_MOST_VALUES))
        work_fail(b->work, DXL_ERROR_LIMIT, "the shader has more than %u values once lifted", IR_MOST_VALUES);
    *ARRAY_PUSH(b->work, b->program->insns) = *insn;
    return ir_ref_of(value, IR_XYZW, insn->lanes);
}

static uint32_t hash(const struct ir_insn *insn)
{
    uint64_t mixed = (insn->op | (uint64_t)insn->imm << 8) * UINT64_C(0x9e3779b97f4a7c15);
    mixed += (insn->arg[0] | (uint64_t)insn->arg[1] << 32) * UINT64_C(0xc2b2ae3d27d4eb4f);
    mixed += (insn->arg[2] | (uint64_t)insn->arg[3] << 32) * UINT64_C(0xd6e8feb86659fd93);
    return (uint32_t)((mixed ^ mixed >> 32) * UINT64_C(0xff51afd7ed558ccd) >> 32);
}

/* The slot that holds an equal instruction, or the empty one where it belongs. */
static inline uint32_t probe(const struct ir_builder *b, const struct ir_insn *insn)
{
    const struct ir_insn *insns = b->program->insns.items;
    uint32_t slot = hash(insn) & b->table_mask;
    while (b->table[slot] && memcmp(&insns[b->table[slot]], insn, sizeof *insn) != 0)
        slot = (slot + 1) & b->table_mask;
    return slot;
}

static void grow_table(struct ir_builder *b)
{
    const uint32_t *old = b->table;
    b->table_mask = b->table_mask * 2 + 1;
    b->table = WORK_ZEROED(b->work, uint32_t, b->table_mask + 1);
    for (uint32_t i = 0; i < b->reusable.count; i++) {
        uint32_t value = old[b->reusable.items[i]];
        b->reusable.items[i] = probe(b, &b->program->insns.items[value]);
        b->table[b->reusable.items[i]] = value;
    }
}

ir_ref ir_reuse(struct ir_builder *b, const struct ir_insn *insn)
{
    uint32_t slot = probe(b, insn);
    if (b->table[slot])
        return ir_ref_of(b->table[slot], IR_XYZW, insn->lanes);

    ir_ref ref = ir_append(b, insn);
    b->table[slot] = ir_value(ref);
    *ARRAY_PUSH(b->work, b->reusable) = slot;
    if (UNLIKELY(b->reusable.count > b->table_mask / 2))
        grow_table(b);
    return ref;
}

static bool has_only_constants(const struct ir_program *program, const struct ir_insn *insn)
{
    for (unsigned i = 0; i < 4 && insn->arg[i]; i++) {
        if (!ir_is_constant(program, insn->arg[i]))
            return false;
    }
    return true;
}

/* If every operand repeats one lane, so does the result: gives that lane's instruction, else false. */
static bool narrow(const struct ir_insn *insn, struct ir_insn *scalar)
{
    for (unsigned i = 0; i < 3 && insn->arg[i]; i++) {
        if (!ir_is_splat(insn->arg[i]))
            return false;
    }
    *scalar = *insn;
    scalar->lanes = 1;
    for (unsigned i = 0; i < 3 && insn->arg[i]; i++)
        scalar->arg[i] = ir_slice(insn->arg[i], 0, 1);
    return true;
}

ir_ref ir_build(struct ir_builder *b, const struct ir_insn *insn)
{
    unsigned traits = ir_ops[insn->op].traits;
    struct ir_insn scalar;
    if (traits & IR_LANEWISE && insn->lanes > 1 && narrow(insn, &scalar))
        return ir_splat(ir_build(b, &scalar), insn->lanes);
    if (!(traits & IR_PURE))
        return ir_append(b, insn);
    if (!(traits & IR_FOLDS))
        return ir_reuse(b, insn);
    if (has_only_constants(b->program, insn)) {
        uint32_t words[4];
        ir_evaluate(b->program, insn, words);
        return ir_constants(b, words, insn->lanes);
    }
    ir_ref simpler = ir_simplify(b, insn);
    return simpler ? simpler : ir_reuse(b, insn);
}

ir_ref ir_effect(struct ir_builder *b, const struct ir_insn *effect, ir_ref when)
{
    bool decided = when && ir_is_constant(b->program, when);
    if (decided && !ir_constant_word(b->program, when, 0))
        return ir_constant(b, 0, 1);
    struct ir_insn insn = *effect;
    insn.arg[ir_ops[insn.op].operand_count - 1] = decided ? IR_NONE : when;
    return ir_append(b, &insn);
}

ir_ref ir_compute(struct ir_builder *b, enum ir_op op, ir_ref x, ir_ref y, ir_ref z, ir_ref w)
{
    const struct ir_op_info *info = &ir_ops[op];
    unsigned lanes = info->kind == IR_F64 ? 2 : op == IR_DOT || info->operands[0] == 'd' ? 1 : ir_width(x);
    unsigned flags = b->precise && info->traits & IR_ROUNDS ? IR_PRECISE : 0;
    return ir_build(
        b, &(struct ir_insn){.op = op, .kind = info->kind, .lanes = lanes, .flags = flags, .arg = {x, y, z, w}});
}

ir_ref ir_constants(struct ir_builder *b, const uint32_t *words, unsigned width)
{
    struct ir_insn insn = {.op = IR_CONST, .kind = IR_BITS, .lanes = 1, .arg = {words[0]}};
    bool same = true;
    for (unsigned i = 1; i < width; i++)
        same = same && words[i] == words[0];
    if (same)
        return ir_splat(ir_reuse(b, &insn), width);
    for (; insn.lanes < width; insn.lanes++)
        insn.arg[insn.lanes] = words[insn.lanes];
    return ir_reuse(b, &insn);
}

ir_ref ir_constant(struct ir_builder *b, uint32_t word, unsigned width)
{
    return ir_splat(ir_reuse(b, &(struct ir_insn){.op = IR_CONST, .kind = IR_BITS, .lanes = 1, .arg = {word}}), width);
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
    unsigned lanes = ir_width(if_true);
    if (ir_width(condition) != lanes)
        condition = ir_splat(condition, lanes);
    return ir_build(
        b, &(struct ir_insn){.op = IR_SELECT, .kind = kind, .lanes = lanes, .arg = {condition, if_true, if_false}});
}

ir_ref ir_select(struct ir_builder *b, ir_ref condition, ir_ref if_true, ir_ref if_false)
{
    const struct ir_program *program = b->program;
    if (ir_fits_bool(program, if_true) && ir_fits_bool(program, if_false) &&
        (ir_is_bool(program, if_true) || ir_is_bool(program, if_false)))
        return build_select(b, IR_BOOL, condition, if_true, if_false);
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

/* `ref` with one more lane of the same value. */
static ir_ref extend(ir_ref ref, ir_ref lane)
{
    unsigned width = ir_width(ref);
    return ir_ref_of(ir_value(ref), (ref & ((1U << 2 * width) - 1)) | ir_lane(lane, 0) << 2 * width, width + 1);
}

ir_ref ir_join(struct ir_builder *b, const ir_ref *lanes, unsigned count)
{
    struct ir_insn insn = {.op = IR_CONSTRUCT, .kind = IR_BITS, .lanes = count, .arg = {lanes[0]}};
    unsigned last = 0;
    for (unsigned i = 1; i < count; i++) {
        if (ir_value(lanes[i]) == ir_value(lanes[i - 1]))
            insn.arg[last] = extend(insn.arg[last], lanes[i]);
        else
            insn.arg[++last] = lanes[i];
    }
    if (!last)
        return insn.arg[0];

    bool boolean = true;
    for (unsigned i = 0; i <= last && boolean; i++)
        boolean = ir_fits_bool(b->program, insn.arg[i]);
    if (boolean)
        insn.kind = IR_BOOL;
    for (unsigned i = 0; i <= last && !boolean; i++)
        insn.arg[i] = ir_bits(b, insn.arg[i]);
    return ir_build(b, &insn);
}
