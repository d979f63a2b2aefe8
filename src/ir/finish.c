/* The second half of ir_finish(): drops what is dead, settles kinds, and records what the live code uses.
 *
 * A value that is only moved becomes a float if all its users read floats, or if all its sources are floats. Anything
 * else stays an integer, since a target may flush a float that is merely copied, and small integers are denormals. */
#include "ir/finish.h"

/* What passes through a buffer or an array. */
enum traffic { FLOATS_LOADED = 1, BITS_LOADED = 2, FLOATS_STORED = 4, BITS_STORED = 8 };

struct sweep {
    struct ir_program *program;
    const ir_uses *uses;
    uint8_t *resource_traffic, *array_traffic;
};

/* Positive zero or a normal number: what every target can write as a literal and keeps as it is. */
static bool is_plain_float(uint32_t word)
{
    uint32_t exponent = word >> 23 & 0xff;
    return exponent ? exponent != 0xff : !word;
}

static inline bool are_plain_floats(const struct ir_program *program, ir_ref constant)
{
    for (unsigned left = ir_named_mask(constant); left; left &= left - 1) {
        if (!is_plain_float(ir_insn_of(program, constant)->words[lowest_bit(left)]))
            return false;
    }
    return true;
}

static enum ir_kind wanted_integer(unsigned wanted, enum ir_kind otherwise)
{
    return wanted & IR_WANT_U32 ? IR_U32 : wanted & IR_WANT_I32 ? IR_I32 : otherwise;
}

static bool is_wanted_as_float(unsigned wanted)
{
    return (wanted & IR_WANT_ANY) == IR_WANT_F32;
}

static enum ir_kind moved_kind(const struct ir_program *program, const struct ir_insn *insn, unsigned wanted,
                               const ir_ref *sources, uint32_t count)
{
    unsigned kinds = 0;
    for (uint32_t i = 0; i < count && sources[i]; i++) {
        const struct ir_insn *source = ir_insn_of(program, sources[i]);
        if (source->op == IR_CONST && !are_plain_floats(program, sources[i]))
            return wanted_integer(wanted, IR_U32);
        if (source->op != IR_CONST)
            kinds |= 1U << (source < insn ? source->kind : ir_ops[source->op].kind);
    }
    if (is_wanted_as_float(wanted) || kinds == 1U << IR_F32)
        return IR_F32;
    return wanted_integer(wanted, kinds == 1U << IR_I32 ? IR_I32 : IR_U32);
}

static enum ir_kind integer_kind(const struct ir_program *program, const struct ir_insn *insn, unsigned wanted)
{
    for (unsigned i = 0; ir_ops[insn->op].operands[i] == 'n'; i++) {
        enum ir_kind kind = ir_insn_of(program, insn->arg[i])->kind;
        if (kind == IR_U32 || kind == IR_I32)
            return kind;
    }
    return wanted_integer(wanted, IR_U32);
}

static inline void record_access(const struct sweep *sweep, ir_ref handle, unsigned access, unsigned traffic)
{
    const struct ir_insn *insn = ir_insn_of(sweep->program, handle);
    if (insn->op == IR_RESOURCE) {
        sweep->program->interface.resources.items[insn->imm].use.access |= access | IR_ACCESS_BOUND;
        sweep->resource_traffic[insn->imm] |= traffic;
    } else {
        sweep->program->arrays.items[insn->imm].access |= access | IR_ACCESS_BOUND;
        sweep->array_traffic[insn->imm] |= traffic;
    }
}

static unsigned stored_traffic(const struct ir_program *program, ir_ref value)
{
    if (ir_is_constant(program, value))
        return are_plain_floats(program, value) ? 0 : BITS_STORED;
    return ir_insn_of(program, value)->kind == IR_F32 ? FLOATS_STORED : BITS_STORED;
}

static bool holds_texels(const struct ir_resource *resource)
{
    return resource->shape != DXL_SHAPE_NONE && resource->shape < DXL_SHAPE_RAW_BUFFER;
}

/* Every target has a sample with nothing else, one at a level, and a comparison at the implicit level or the first. */
static bool is_special_sample(const struct ir_program *program, const struct ir_insn *insn)
{
    if (insn->op == IR_SAMPLE_LEVEL && !insn->extras)
        return insn->reference && ir_constant_or(program, insn->level, 1);
    return insn->op == IR_QUERY_LOD || insn->bias ||
           insn->extras; /* a gradient or an offset lies where the bias does */
}

static void record_atomic_size(struct ir_program *program, const struct ir_insn *atomic)
{
    struct ir_resource *resource = ir_resource_of(program, atomic->handle);
    *(resource ? &resource->use.long_atomics : &ir_array_of(program, atomic->handle)->long_atomics) |=
        atomic->width == 2;
    program->has_half_store |= atomic->imm == IR_ATOMIC_STORE_HALF;
}

/* ---- The sorts of instruction ---- */

typedef void settler(const struct sweep *sweep, struct ir_insn *insn, unsigned wanted);

static inline void drop(const struct sweep *sweep, struct ir_insn *insn, unsigned wanted)
{
    (void)sweep, (void)wanted;
    *insn = (struct ir_insn){.op = IR_NOP};
}

static inline void settle_input(const struct sweep *sweep, struct ir_insn *insn, unsigned wanted)
{
    (void)wanted;
    struct ir_varying *varying = &sweep->program->interface.varyings.items[insn->imm];
    insn->kind = varying->kind;
    varying->used |= insn->read;
}

static inline void settle_output(const struct sweep *sweep, struct ir_insn *insn, unsigned wanted)
{
    (void)wanted;
    struct ir_varying *varying = &sweep->program->interface.varyings.items[insn->imm];
    varying->used = (1U << varying->width) - 1;
}

static inline void settle_load(const struct sweep *sweep, struct ir_insn *insn, unsigned wanted)
{
    bool is_indexed = insn->op == IR_LOAD_CONSTANT && !ir_is_constant(sweep->program, insn->element);
    insn->kind = is_wanted_as_float(wanted) ? IR_F32 : wanted_integer(wanted, IR_U32);
    record_access(sweep, insn->handle, IR_ACCESS_READ | (is_indexed ? IR_ACCESS_INDEXED : 0),
                  insn->kind == IR_F32 ? FLOATS_LOADED : BITS_LOADED);
}

static inline void settle_sample(const struct sweep *sweep, struct ir_insn *insn, unsigned wanted)
{
    (void)wanted;
    struct ir_program *program = sweep->program;
    unsigned access = IR_ACCESS_READ | (ir_reference(insn) ? IR_ACCESS_COMPARE : IR_ACCESS_SAMPLE);
    insn->kind = insn->op == IR_QUERY_LOD ? IR_F32 : ir_memory_kind(program, insn->handle);
    program->has_special_sample |= is_special_sample(program, insn);
    record_access(sweep, insn->sampler, access, 0);
    record_access(sweep, insn->handle, access, 0);
}

/* Any other instruction with IR_MEMORY. */
static void settle_access(const struct sweep *sweep, struct ir_insn *insn, unsigned wanted)
{
    const struct ir_program *program = sweep->program;
    unsigned access = 0, traffic = 0;
    switch (insn->op) {
    case IR_STORE:
        traffic = stored_traffic(program, insn->data);
        access = IR_ACCESS_WRITE;
        break;
    case IR_WRITE:
        access = IR_ACCESS_WRITE;
        break;
    case IR_ATOMIC:
        insn->kind = insn->word ? IR_U32 : ir_memory_kind(program, insn->handle);
        traffic = BITS_LOADED | BITS_STORED;
        access = IR_ACCESS_READ | IR_ACCESS_WRITE | IR_ACCESS_ATOMIC;
        record_atomic_size(sweep->program, insn);
        break;
    case IR_COUNTER:
        access = IR_ACCESS_COUNTER;
        break;
    case IR_FETCH: /* a float format may hold packed integers */
        access = IR_ACCESS_READ;
        insn->kind = ir_memory_kind(program, insn->handle);
        if (insn->kind == IR_F32 && wanted & IR_WANT_ANY & ~IR_WANT_F32)
            insn->kind = wanted_integer(wanted, IR_U32);
        break;
    default:
        break;
    }
    record_access(sweep, insn->handle, access, traffic);
}

/* These look at the kinds of their operands, so they come last and in their order. */
static inline void settle_other(const struct sweep *sweep, struct ir_insn *insn, unsigned wanted)
{
    struct ir_program *program = sweep->program;
    if (ir_ops[insn->op].kind == IR_INT) {
        insn->kind = integer_kind(program, insn, wanted);
    } else if (insn->op == IR_CONSTRUCT || insn->op == IR_SELECT) {
        if (insn->kind != IR_BOOL)
            insn->kind = moved_kind(program, insn, wanted, insn->arg + (insn->op == IR_SELECT), 4);
    } else if (insn->op == IR_PHI) {
        if (insn->kind != IR_BOOL)
            insn->kind = moved_kind(program, insn, wanted, ir_phi_sources(program, insn), insn->source_count);
    } else if (ir_has(insn, IR_MEMORY)) {
        settle_access(sweep, insn, wanted);
    } else if (ir_has(insn, IR_LANES)) {
        insn->kind = moved_kind(program, insn, wanted, insn->arg, 1);
    } else if (insn->op == IR_OVERRIDE) {
        insn->kind = program->interface.overrides.items[insn->imm].kind;
        program->interface.overrides.items[insn->imm].used = true;
    } else if (insn->op == IR_BARRIER) {
        program->has_barrier = true;
    }
}

/* A branch on the operation is hard to predict, so the instructions are sorted first and each sort has its own loop. */
enum sort { DEAD, SETTLED, SIZED, INPUT, OUTPUT, LOAD, SAMPLE, OTHER, SORTS };

#define SORT_OF(op, kind, traits)                           \
    ((op) == IR_OUTPUT                             ? OUTPUT \
     : (traits)&IR_VARYING                         ? INPUT  \
     : (op) == IR_LOAD || (op) == IR_LOAD_CONSTANT ? LOAD   \
     : (traits)&IR_SAMPLER                         ? SAMPLE \
     : (traits)&IR_MEMORY || (op) == IR_BARRIER    ? OTHER  \
     : (kind) == IR_INT                            ? OTHER  \
     : (kind) == IR_BITS && (op) != IR_CONST       ? OTHER  \
                                                   : SETTLED)

static const uint8_t sorts[IR_OP_COUNT] = {
#define X(name, text, kind, operands, traits, ...) SORT_OF(IR_##name, IR_##kind, traits),
    IR_OPS(X)
#undef X
};

/* A list for each sort, in the order of the instructions. It ends at 0. */
struct lists {
    uint32_t first[SORTS];
    uint32_t *next;
};

static void sort_instructions(const struct sweep *sweep, struct lists *lists)
{
    struct ir_insn *insns = sweep->program->insns.items;
    const ir_uses *all = sweep->uses;
    uint32_t *next = lists->next, traits = 0;
    for (uint32_t value = sweep->program->insns.count - 1; value; value--) {
        struct ir_insn *insn = &insns[value];
        unsigned uses = all[value], live = -(unsigned)(uses != 0), op = insn->op;
        unsigned sort = (insn->flags & IR_SIZED ? SIZED : sorts[op]) & live;
        next[value] = lists->first[sort];
        lists->first[sort] = value;
        insn->read |= uses & 15;
        traits |= ir_ops[op].traits & live;
    }
    sweep->program->traits = traits;
}

static inline void settle_all(const struct sweep *sweep, const struct lists *lists, enum sort sort, settler *settle)
{
    for (uint32_t value = lists->first[sort]; value; value = lists->next[value])
        settle(sweep, &sweep->program->insns.items[value], sweep->uses[value]);
}

/* ---- The whole ---- */

static enum ir_kind array_kind(const struct ir_array *array, unsigned traffic)
{
    /* Only this program fills the array, so floats on either side will do. */
    if ((traffic & (FLOATS_STORED | BITS_STORED)) == FLOATS_STORED)
        return IR_F32;
    if (traffic & (BITS_LOADED | BITS_STORED))
        return IR_U32;
    for (uint32_t i = 0; array->data && i < array->length * array->stride; i++) {
        if (!is_plain_float(array->data[i]))
            return IR_U32;
    }
    return IR_F32;
}

static void settle_memory(const struct sweep *sweep)
{
    struct ir_program *program = sweep->program;
    for (uint32_t i = 0; i < program->interface.resources.count; i++) {
        struct ir_resource *resource = &program->interface.resources.items[i];
        unsigned traffic = sweep->resource_traffic[i];
        if (!holds_texels(resource))
            resource->kind = traffic && !(traffic & (BITS_LOADED | BITS_STORED)) ? IR_F32 : IR_U32;
    }
    for (uint32_t i = 0; i < program->arrays.count; i++)
        program->arrays.items[i].kind = array_kind(&program->arrays.items[i], sweep->array_traffic[i]);
}

void ir_finish(struct work *work, struct ir_program *program)
{
    struct sweep sweep = {.program = program, .uses = ir_find_uses(work, program)};
    sweep.resource_traffic = WORK_ZEROED(work, uint8_t, program->interface.resources.count + program->arrays.count);
    sweep.array_traffic = sweep.resource_traffic + program->interface.resources.count;
    struct lists lists = {.next = WORK_NEW(work, uint32_t, program->insns.count)};
    sort_instructions(&sweep, &lists);
    program->has_sized |= lists.first[SIZED] != 0; /* their kinds are settled */
    settle_all(&sweep, &lists, DEAD, drop);
    settle_all(&sweep, &lists, INPUT, settle_input);
    settle_all(&sweep, &lists, OUTPUT, settle_output);
    settle_all(&sweep, &lists, LOAD, settle_load);
    settle_all(&sweep, &lists, SAMPLE, settle_sample);
    settle_all(&sweep, &lists, OTHER, settle_other);
    settle_memory(&sweep);
}
