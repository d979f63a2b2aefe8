/* Finds the members that are declared as floats and hold packed integers, which `asuint` and `asfloat` allow. They
 * become unsigned, since a target may change a float that it merely copies.
 *
 * Kinds cannot tell: a whole value is an integer if any component is, or if it is only stored. So components are
 * followed. */
#include "ir/type.h"
#include "lift/layouts.h"

#define REGISTER 4U
#define MOST_ROUNDS 16 /* backward and forward in turn. Real code settles in a few */

struct tracer {
    const struct ir_program *program;
    uint8_t *masks; /* for each value: a mask of those that are integers */
    bool changed;
};

static void mark(struct tracer *t, ir_ref ref, unsigned component)
{
    unsigned bit = 1U << ir_component(ref, component);
    t->changed |= !(t->masks[ir_value(ref)] & bit);
    t->masks[ir_value(ref)] |= bit;
}

/* The components of `source` are those of `value` from `first` on, so either is an integer if the other is. */
static void join(struct tracer *t, uint32_t value, unsigned first, ir_ref source)
{
    for (unsigned component = 0; !ir_is_constant(t->program, source) && component < ir_width(source); component++) {
        if (t->masks[value] >> (first + component) & 1)
            mark(t, source, component);
        if (t->masks[ir_value(source)] >> ir_component(source, component) & 1)
            mark(t, ir_ref_of(value, IR_XYZW, 4), first + component);
    }
}

/* fxc picks one of several values by masking each and joining them with `or`. */
static bool is_choice(const struct ir_program *program, const struct ir_insn *insn)
{
    for (unsigned i = 0; insn->op == IR_OR && i < 2; i++) {
        enum ir_op op = ir_insn_of(program, insn->arg[i])->op;
        if (op == IR_SELECT || op == IR_CONSTRUCT)
            return true;
    }
    return false;
}

/* Marks an operand if the operation reads it as integers, with no branch on that. */
static inline void mark_operand(struct tracer *t, const struct ir_insn *insn, unsigned operand)
{
    const uint32_t integers = 1U << ('i' & 31) | 1U << ('u' & 31) | 1U << ('n' & 31);
    ir_ref ref = insn->arg[operand] & (0U - (integers >> (ir_ops[insn->op].operands[operand] & 31) & 1));
    t->masks[ir_value(ref)] |= ir_named_mask(ref);
}

/* Marks what an instruction itself takes or gives as integers. Returns whether it also moves bits. */
static bool mark_integers(struct tracer *t, uint32_t value)
{
    const struct ir_insn *insn = &t->program->insns.items[value];
    const struct ir_op_info *info = &ir_ops[insn->op];
    if (is_choice(t->program, insn))
        return true;
    t->masks[value] |= 15 * ((1U << IR_INT | 1U << IR_U32 | 1U << IR_I32) >> info->kind & 1);
    mark_operand(t, insn, 0);
    mark_operand(t, insn, 1);
    mark_operand(t, insn, 2);
    for (unsigned i = 3; i < info->operand_count; i++)
        mark_operand(t, insn, i);
    return (insn->kind != IR_F32) & ((insn->op == IR_PHI) | (insn->op == IR_CONSTRUCT) | (insn->op == IR_SELECT));
}

static void trace_move(struct tracer *t, uint32_t value)
{
    const struct ir_insn *insn = &t->program->insns.items[value];
    for (uint32_t i = 0; insn->op == IR_PHI && i < insn->source_count; i++)
        join(t, value, 0, ir_phi_sources(t->program, insn)[i]);
    for (unsigned i = insn->op == IR_SELECT, first = 0; i < ir_ops[insn->op].operand_count && insn->arg[i]; i++) {
        join(t, value, first, insn->arg[i]);
        first += insn->op == IR_CONSTRUCT ? ir_width(insn->arg[i]) : 0;
    }
}

/* A computed address is taken to stay in the array at which it starts, whose elements share one type. */
static uint32_t start_of(const struct ir_program *program, ir_ref address)
{
    const struct ir_insn *sum = ir_insn_of(program, address);
    return ir_constant_or(program, sum->op == IR_IADD ? sum->y : address, 0);
}

/* lift_layouts() has just made the type, so nothing else has seen it yet. */
static void make_unsigned(const struct ir_type *root, uint32_t word)
{
    struct ir_path path = ir_find_word(root, word);
    struct ir_type *type = (struct ir_type *)root;
    for (unsigned i = 0; i < path.step_count; type = (struct ir_type *)ir_part_of(type, path.steps[i++]))
        type->matrix = false;
    if (type->kind == IR_F32)
        type->kind = IR_U32;
}

/* What a load or store moves, and to which word. */
struct transfer {
    const struct ir_type *type; /* of the buffer, or NULL if it has none */
    ir_ref data;
    uint64_t first;
};

static struct transfer transfer_of(const struct ir_program *program, uint32_t value)
{
    const struct ir_insn *insn = &program->insns.items[value];
    const struct ir_resource *buffer = ir_resource_of(program, insn->handle);
    bool is_constant = insn->op == IR_LOAD_CONSTANT;
    return (struct transfer){buffer ? buffer->type : NULL, insn->op == IR_STORE ? insn->data : ir_whole(program, value),
                             (uint64_t)start_of(program, insn->arg[is_constant ? 1 : 2]) *
                                 (is_constant ? REGISTER : 1)};
}

/* Whether it moves what may not be a float from or to a member that is. */
static bool is_suspect(const struct ir_program *program, struct transfer transfer)
{
    const struct ir_insn *data = ir_insn_of(program, transfer.data);
    if (!transfer.type || data->kind == IR_F32 || data->op == IR_CONST)
        return false;
    for (unsigned i = 0; i < ir_width(transfer.data) && transfer.first + i < transfer.type->size; i++) {
        if (data->read >> ir_component(transfer.data, i) & 1 &&
            ir_find_word(transfer.type, (uint32_t)transfer.first + i).vector->kind == IR_F32)
            return true;
    }
    return false;
}

static void retype_members(const struct tracer *t, struct transfer transfer)
{
    for (unsigned i = 0; i < ir_width(transfer.data) && transfer.first + i < transfer.type->size; i++) {
        if (t->masks[ir_value(transfer.data)] >> ir_component(transfer.data, i) & 1)
            make_unsigned(transfer.type, (uint32_t)transfer.first + i);
    }
}

void lift_packed_members(struct work *work, struct ir_program *program)
{
    uint32_t count = program->insns.count;
    ARRAY_OF(struct transfer) suspects = {0};
    for (uint32_t i = 1; i < count; i++) {
        enum ir_op op = program->insns.items[i].op;
        if (((op == IR_LOAD_CONSTANT) | (op == IR_LOAD) | (op == IR_STORE)) &
                (program->insns.items[i].kind != IR_F32) &&
            is_suspect(program, transfer_of(program, i)))
            *ARRAY_PUSH(work, suspects) = transfer_of(program, i);
    }
    if (!suspects.count)
        return;

    struct tracer t = {program, WORK_ZEROED(work, uint8_t, count), true};
    uint32_t *moves = WORK_NEW(work, uint32_t, count), move_count = 0;
    for (uint32_t i = 1; i < count; i++) {
        moves[move_count] = i;
        move_count += mark_integers(&t, i);
    }
    for (unsigned round = 0; t.changed && round < MOST_ROUNDS; round++) {
        t.changed = false;
        for (uint32_t i = 0; i < move_count; i++)
            trace_move(&t, moves[round % 2 ? i : move_count - 1 - i]);
    }
    for (uint32_t i = 0; i < suspects.count; i++)
        retype_members(&t, suspects.items[i]);
}
