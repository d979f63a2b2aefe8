/* Finds the live instructions, and how each is read, in one backward sweep.
 *
 * Only a phi can reach an instruction that the sweep has passed. That one is then visited again from a stack, at
 * most once for each way to be wanted, so the time stays linear. */
#include "ir/finish.h"

struct array_uses {
    ir_uses wanted; /* by the loads seen so far */
    bool stored;
};

struct sweep {
    struct work *work;
    struct ir_program *program;
    ir_uses *uses;
    uint32_t cursor; /* while a phi is followed: the first instruction that has been passed */
    ARRAY_OF(uint32_t) again;
    struct array_uses *arrays;
    bool late_load; /* a load wanted more than an array's stores were told */
};

/* From the letters of ir/ops.h: what an operand is wanted as, and which of the result's wants pass on to it. What the
 * letter m wants depends on the memory. */
struct demand {
    uint16_t wanted, passed;
};

/* clang-format off */
#define WANTED(letter) (IR_WANT_LIVE | ((letter) == 'f' ? IR_WANT_F32 : (letter) == 'i' ? IR_WANT_I32 : \
                        (letter) == 'u' ? IR_WANT_U32 : (letter) == 'p' || (letter) == 'n' ? IR_WANT_BITS : 0))
#define PASSED(letter) ((letter) == 'x' ? IR_WANT_ANY : (letter) == 'n' ? IR_WANT_I32 | IR_WANT_U32 : 0)
#define DEMAND(operands, i) {WANTED((operands "      ")[i] | 32), PASSED((operands "      ")[i] | 32)}
/* clang-format on */

static const struct demands {
    struct demand of[IR_MOST_OPERANDS];
    ir_ref operands; /* all ones, or 0 if what lies in their place is something else */
    uint16_t is_effect;
    uint16_t has_more; /* the sweep must look at it more closely */
} demands[IR_OP_COUNT] = {
#define X(name, text, kind, operands, traits, ...)                                                             \
    {{DEMAND(operands, 0), DEMAND(operands, 1), DEMAND(operands, 2), DEMAND(operands, 3), DEMAND(operands, 4), \
      DEMAND(operands, 5)},                                                                                    \
     sizeof(operands) > 1 ? UINT32_MAX : 0,                                                                    \
     (traits)&IR_EFFECT,                                                                                       \
     (traits)&IR_EFFECT || IR_##name == IR_PHI || IR_##name == IR_LOAD || IR_##name == IR_RESIDENT},
    IR_OPS(X)
#undef X
};

static inline unsigned want_of(const struct demand *demand, unsigned uses)
{
    return demand->wanted | (uses & demand->passed);
}

/* For an operand that the sweep has yet to reach. An absent one marks the first nop. */
static inline void mark_ahead(ir_uses *all, ir_ref ref, unsigned wanted)
{
    all[ir_value(ref)] |= wanted | ir_named_mask(ref);
}

static inline void mark(struct sweep *sweep, ir_ref ref, unsigned wanted)
{
    wanted |= IR_WANT_LIVE;
    if (ir_value(ref) >= sweep->cursor && wanted & ~sweep->uses[ir_value(ref)])
        *ARRAY_PUSH(sweep->work, sweep->again) = ir_value(ref);
    mark_ahead(sweep->uses, ref, wanted);
}

static struct array_uses *array_uses_of(const struct sweep *sweep, const struct ir_insn *access)
{
    const struct ir_insn *handle = ir_insn_of(sweep->program, access->handle);
    return handle->op == IR_ARRAY ? &sweep->arrays[handle->imm] : NULL;
}

static inline unsigned want_kind(enum ir_kind kind)
{
    return kind == IR_F32 ? IR_WANT_F32 : kind == IR_I32 ? IR_WANT_I32 : IR_WANT_U32;
}

/* How the operand with the letter m is wanted. What goes into an array is wanted as what comes out of it. */
static unsigned want_written(struct sweep *sweep, const struct ir_insn *insn, unsigned operand)
{
    if (insn->op == IR_WRITE && ir_resource_of(sweep->program, insn->handle)->use.stores_bits)
        return IR_WANT_BITS;
    if (insn->op == IR_OUTPUT || insn->op == IR_WRITE)
        return want_kind(ir_operand_kind(sweep->program, insn, operand));
    if (insn->op == IR_RESIDENT)
        ir_insn_of(sweep->program, insn->access)->flags |= IR_FEEDBACK;
    struct array_uses *array = insn->op == IR_STORE ? array_uses_of(sweep, insn) : NULL;
    if (!array)
        return IR_WANT_BITS;
    array->stored = true;
    return array->wanted ? array->wanted : IR_WANT_BITS;
}

static void visit_phi(struct sweep *sweep, uint32_t value)
{
    const struct ir_insn *phi = &sweep->program->insns.items[value];
    const ir_ref *source = ir_phi_sources(sweep->program, phi), *end = source + phi->source_count;
    for (unsigned wanted = sweep->uses[value] & ~15U; source < end; source++)
        mark(sweep, *source, wanted);
}

static void visit_operands(struct sweep *sweep, uint32_t value)
{
    const struct ir_insn *insn = &sweep->program->insns.items[value];
    const char *letter = ir_ops[insn->op].operands;
    for (const ir_ref *arg = insn->arg; *letter; letter++, arg++) {
        if (*arg)
            mark(sweep, *arg,
                 (*letter | 32) == 'm' ? want_written(sweep, insn, arg - insn->arg)
                                       : want_of(&demands[insn->op].of[arg - insn->arg], sweep->uses[value]));
    }
    struct array_uses *array = insn->op == IR_LOAD || insn->op == IR_ATOMIC ? array_uses_of(sweep, insn) : NULL;
    if (array) {
        unsigned wanted = insn->op == IR_LOAD ? sweep->uses[value] & ~15U : IR_WANT_BITS | IR_WANT_LIVE;
        sweep->late_load |= array->stored && array->wanted && wanted & ~array->wanted;
        array->wanted |= wanted;
    }
}

static void visit_again(struct sweep *sweep)
{
    while (sweep->again.count) {
        uint32_t value = sweep->again.items[--sweep->again.count];
        (sweep->program->insns.items[value].op == IR_PHI ? visit_phi : visit_operands)(sweep, value);
    }
}

/* ---- The sweep ----
 *
 * A branch on the operation is hard to predict. So the first three operands of every instruction are marked alike, and
 * only the few instructions for which that is not enough take a branch. */

static void visit_rest(struct sweep *sweep, uint32_t value)
{
    const struct ir_insn *insn = &sweep->program->insns.items[value];
    sweep->uses[value] |= IR_WANT_LIVE;
    if (insn->op == IR_OUTPUT) {
        mark(sweep, insn->written, want_kind(sweep->program->interface.varyings.items[insn->imm].kind));
    } else if (insn->op == IR_PHI) {
        sweep->cursor = value;
        visit_phi(sweep, value);
        visit_again(sweep);
        sweep->cursor = UINT32_MAX;
    } else {
        visit_operands(sweep, value);
    }
}

const ir_uses *ir_find_uses(struct work *work, struct ir_program *program)
{
    ir_uses *all = WORK_ZEROED(work, ir_uses, program->insns.count);
    struct sweep sweep = {.work = work, .program = program, .uses = all, .cursor = UINT32_MAX};
    if (program->arrays.count)
        sweep.arrays = WORK_ZEROED(work, struct array_uses, program->arrays.count);
    for (uint32_t i = 0; i < program->blocks.count; i++) {
        const struct ir_block *block = &program->blocks.items[i];
        if (block->condition)
            mark(&sweep, block->condition, block->exit == IR_EXIT_SWITCH ? IR_WANT_U32 : 0);
    }

    const struct ir_insn *insns = program->insns.items;
    for (uint32_t value = program->insns.count - 1; value; value--) {
        const struct ir_insn *insn = &insns[value];
        const struct demands *row = &demands[insn->op];
        unsigned uses = all[value];
        if (!(uses | row->is_effect))
            continue;
        mark_ahead(all, insn->x & row->operands, want_of(&row->of[0], uses));
        mark_ahead(all, insn->y & row->operands, want_of(&row->of[1], uses));
        mark_ahead(all, insn->z & row->operands, want_of(&row->of[2], uses));
        if (((insn->arg[3] | insn->arg[4] | insn->arg[5]) & row->operands) | row->has_more)
            visit_rest(&sweep, value);
    }
    sweep.cursor = 0;

    /* A store may have been told "floats only" by mistake. Bits are right for any. */
    for (uint32_t i = 0; sweep.late_load && i < program->insns.count; i++) {
        if (insns[i].op == IR_STORE) {
            mark(&sweep, insns[i].data, IR_WANT_BITS);
            visit_again(&sweep);
        }
    }
    return all;
}
