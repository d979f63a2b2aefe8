/* What the matchers of idioms share: one forward sweep that changes a finished program in place.
 *
 * It can add no instruction, so a call takes the place of one that it covers. Uses are counted, and what loses its last
 * becomes a nop. A value may also be forwarded: whatever reads it later reads another instead. */
#ifndef PASS_FLOATS_SWEEP_H
#define PASS_FLOATS_SWEEP_H

#include "pass/floats/routines.h"

/* What a value is. An instruction is looked at only if an operand is something that may matter to it. */
enum sweep_tag {
    SWEEP_ANYTHING = 1 << 0,
    SWEEP_FORWARDED = 1 << 1,
    SWEEP_IDIOM = 1 << 2,
    SWEEP_CONSTANT = 1 << 3,
    SWEEP_LOADED = 1 << 4,
    SWEEP_CHOICE = 1 << 5,
    SWEEP_UNFUSED = 1 << 6, /* a product, which matters only in code that was scalar */
    SWEEP_SQUARE = 1 << 7,
    SWEEP_RSQ = 1 << 8,
    SWEEP_MAXIMUM = 1 << 9
};

struct sweep_value {
    uint32_t uses;
    ir_ref forward; /* as wide as the value, or IR_NONE */
    ir_ref unit;    /* of a mul or mad that lies ahead: the unit vector that its product has become, or IR_NONE */
    uint16_t tags;
    bool starts_block;
    bool negates : 1;     /* its `unit` */
    bool picks_texel : 1; /* the coordinates of a sample are computed from it */
};

struct sweep {
    struct work *work;
    struct ir_program *program;
    struct sweep_value *values;
    bool exact;
    uint32_t block_start; /* in code that was scalar: the first instruction of the block that the sweep is in */
    bool has_forwarded;
};

/* The operands of a call. A compound literal fills the rest with IR_NONE. */
#define SWEEP_OPERANDS(...) ((const ir_ref[IR_MOST_OPERANDS]){__VA_ARGS__})

static inline struct ir_insn *sweep_insn(const struct sweep *s, ir_ref ref)
{
    return ir_insn_of(s->program, ref);
}

static inline uint32_t sweep_index(const struct sweep *s, const struct ir_insn *insn)
{
    return (uint32_t)(insn - s->program->insns.items);
}

/* The routine that an instruction calls, or ROUTINE_NONE. */
static inline enum routine sweep_routine(const struct sweep *s, const struct ir_insn *insn)
{
    return insn->op == IR_CALL ? s->program->callees.items[insn->imm].routine->id : ROUTINE_NONE;
}

/* The components of an operand that go into those which `result` names. */
static inline ir_ref sweep_operand(const struct sweep *s, ir_ref result, unsigned operand)
{
    return ir_swizzle(sweep_insn(s, result)->arg[operand], result);
}

/* What an operand has been forwarded to. A value may be forwarded to a component of itself, so ask this only of an
 * operand that the sweep has not passed. */
static inline ir_ref sweep_followed(const struct sweep *s, ir_ref operand)
{
    ir_ref forward = s->values[ir_value(operand)].forward;
    return forward ? ir_swizzle(forward, operand) : operand;
}

static inline void sweep_pass(const struct sweep *s, struct ir_insn *insn)
{
    for (unsigned i = ir_ops[insn->op].operand_count; i--;)
        insn->arg[i] = sweep_followed(s, insn->arg[i]);
}

/* Each of these changes an instruction: into another operation, into a call of the routine for vectors of `width`, or
 * into nothing, with `to` in its place. */
void sweep_change(struct sweep *s, struct ir_insn *insn, enum ir_op op, const ir_ref *operands);
void sweep_call(struct sweep *s, struct ir_insn *insn, enum routine id, unsigned width, const ir_ref *operands);
void sweep_forward(struct sweep *s, struct ir_insn *insn, ir_ref to);

/* matrices.c: at the first dot product of a vector with a matrix's columns, and at each sum of scaled columns.
 * The first returns the last instruction that it has passed. */
struct ir_insn *sweep_match_dots(struct sweep *s, struct ir_insn *dot);
bool sweep_match_columns(struct sweep *s, struct ir_insn *sum);

#endif
