/* Recognises a constant buffer that is declared short, and bound long.
 *
 * Unity declares its arrays of instance data with two elements, the fewest that fxc will index, and binds as many as a
 * draw needs. The index is the instance's ID plus a base from another constant buffer. An array that really has two
 * elements, one for each eye, say, is not indexed that way. */
#include "lift/lifter.h"

#define DEPTH 5

/* An index as a multiple of an input. `stride` is 0 if it is none. */
struct multiple {
    uint32_t stride;
    bool has_base;
};

/* The recursion is at most DEPTH deep. */
static struct multiple multiple_of(const struct ir_program *program, ir_ref ref, unsigned position, unsigned depth)
{
    const struct ir_insn *insn = ir_insn_of(program, ref);
    unsigned lane = ir_lane(ref, position);
    bool commutes = insn->op == IR_IADD || insn->op == IR_IMUL;
    if (!depth || !(commutes || insn->op == IR_SHL || insn->op == IR_USHR || insn->op == IR_UDIV))
        return (struct multiple){insn->op == IR_INPUT, false};

    ir_ref other = insn->arg[1];
    struct multiple found = multiple_of(program, insn->arg[0], lane, depth - 1);
    if (!found.stride && commutes) {
        found = multiple_of(program, other, lane, depth - 1);
        other = insn->arg[0];
    }
    uint32_t constant = ir_is_constant(program, other) ? ir_constant_word(program, other, lane) : 0;
    if (insn->op == IR_IADD)
        found.has_base = found.has_base || ir_insn_of(program, other)->op == IR_LOAD_CONSTANT;
    else if (insn->op == IR_IMUL)
        found.stride *= constant;
    else if (insn->op == IR_SHL)
        found.stride <<= constant & 31;
    return found;
}

bool lift_indexes_instances(const struct lifter *l, const struct ir_resource *buffer, ir_ref index)
{
    struct multiple found = multiple_of(l->program, index, 0, DEPTH);
    return found.has_base && buffer->size <= 2 * (uint64_t)found.stride;
}
