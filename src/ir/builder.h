/* Builds a program, folding constants and merging equal instructions as they arrive. Every rule is bit-exact.
 *
 * Instructions go to the end of the array, and so to the block that was begun last. */
#ifndef IR_BUILDER_H
#define IR_BUILDER_H

#include "ir/ir.h"

#define IR_SMALL_WORDS 64U

struct ir_builder {
    struct work *work;
    struct ir_program *program;
    uint32_t block;
    uint8_t rounding; /* the flags of the instructions that round: IR_PRECISE and IR_MARKED */

    /* The values that may be reused: an open-addressed table, and its slots in the order in which they were filled. */
    uint32_t *table;
    uint32_t *small_words; /* further slots at its end: one for each scalar constant below IR_SMALL_WORDS */
    uint64_t salt;
    uint32_t table_mask;
    uint8_t table_shift; /* leaves as many of a hash's high bits as a slot has */
    ARRAY_OF(uint32_t) reusable;
};

/* Starts an empty program and its entry block. `expected` is a guess at the number of instructions. */
void ir_builder_init(struct ir_builder *b, struct work *work, uint32_t expected);

/* ---- Blocks ---- */

/* Begins a block, after the one before has been ended, and gives its number. */
uint32_t ir_begin_block(struct ir_builder *b);

/* Ends the block, and gives the first of its `edge_count` new edges, which lead nowhere yet. */
uint32_t ir_end_block(struct ir_builder *b, enum ir_exit exit, ir_ref condition, uint32_t edge_count);

/* Points an edge at the next free slot of `target`. */
void ir_connect(struct ir_builder *b, uint32_t edge, uint32_t target);

/* A value is reused only where it dominates. Close a scope when the code built since it was opened does not dominate
 * what comes next. Scopes nest. */
static inline uint32_t ir_open_scope(const struct ir_builder *b)
{
    return b->reusable.count;
}
void ir_close_scope(struct ir_builder *b, uint32_t scope);

/* The kind of a phi, select or construct that moves components of this kind. */
static inline enum ir_kind ir_moving_kind(enum ir_kind kind)
{
    return kind == IR_BOOL || ir_is_sized(kind) ? kind : IR_BITS;
}

/* A phi of kind IR_BOOL or IR_BITS, or a sized one. Its sources may be given later. */
ir_ref ir_phi(struct ir_builder *b, enum ir_kind kind, unsigned width);
void ir_set_phi_sources(struct ir_builder *b, ir_ref phi, const ir_ref *sources, uint32_t count);

/* Both at once. */
ir_ref ir_phi_of(struct ir_builder *b, enum ir_kind kind, const ir_ref *sources, uint32_t count);

/* ---- Values ---- */

/* An instruction is stored, hashed and compared as four words. Callers pack them in registers, since a processor stalls
 * on a wide load of what was just stored field by field. */
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define IR_PLACED(field, offset) ((uint64_t)(field) << 8 * (8 - (offset) - sizeof(field)))
#else
#define IR_PLACED(field, offset) ((uint64_t)(field) << 8 * (offset))
#endif

static inline uint64_t ir_packed_head(const struct ir_insn *insn)
{
    return IR_PLACED(insn->op, 0) | IR_PLACED(insn->kind, 1) | IR_PLACED(insn->width, 2) | IR_PLACED(insn->flags, 3) |
           IR_PLACED(insn->imm, 4) | IR_PLACED(insn->read, 6);
}

static inline uint64_t ir_packed_pair(const struct ir_insn *insn, unsigned first)
{
    return IR_PLACED(insn->arg[first], 0) | IR_PLACED(insn->arg[first + 1], 4);
}

#define IR_PACKED(insn) ir_packed_head(insn), ir_packed_pair(insn, 0), ir_packed_pair(insn, 2), ir_packed_pair(insn, 4)

static inline void ir_unpack(struct ir_insn *insn, uint64_t head, uint64_t first, uint64_t second, uint64_t third)
{
    memcpy(insn, &head, sizeof head);
    memcpy(&insn->arg[0], &first, sizeof first);
    memcpy(&insn->arg[2], &second, sizeof second);
    memcpy(&insn->arg[4], &third, sizeof third);
}

void ir_make_room(struct ir_builder *b);

/* Adds the instruction as it is. */
static inline ir_ref ir_append(struct ir_builder *b, const struct ir_insn *insn)
{
    struct ir_program *program = b->program;
    if (program->insns.count == program->insns.capacity)
        ir_make_room(b);
    uint32_t value = program->insns.count++;
    ir_unpack(&program->insns.items[value], IR_PACKED(insn));
    return ir_prefix(value, insn->width);
}

ir_ref ir_reuse_packed(struct ir_builder *b, uint64_t head, uint64_t first, uint64_t second, uint64_t third);
ir_ref ir_build_packed(struct ir_builder *b, uint64_t head, uint64_t first, uint64_t second, uint64_t third);

/* Adds the instruction, or gives an equal one from before. It is not folded. */
static inline ir_ref ir_reuse(struct ir_builder *b, const struct ir_insn *insn)
{
    return ir_reuse_packed(b, IR_PACKED(insn));
}

/* Adds any instruction but a phi, with all that its traits allow. */
static inline ir_ref ir_build(struct ir_builder *b, const struct ir_insn *insn)
{
    return ir_build_packed(b, IR_PACKED(insn));
}

/* Adds an instruction whose last operand is `when`, which here may also be constant. */
ir_ref ir_effect(struct ir_builder *b, const struct ir_insn *effect, ir_ref when);

/* An operation on components of 32 bits or booleans: for others see ir/sized.h. Operands that it lacks are IR_NONE. */
ir_ref ir_compute(struct ir_builder *b, enum ir_op op, ir_ref x, ir_ref y, ir_ref z, ir_ref w);

/* The same for up to three operands. */
ir_ref ir_ternary(struct ir_builder *b, enum ir_op op, ir_ref x, ir_ref y, ir_ref z);

static inline ir_ref ir_unary(struct ir_builder *b, enum ir_op op, ir_ref x)
{
    return ir_ternary(b, op, x, IR_NONE, IR_NONE);
}

static inline ir_ref ir_binary(struct ir_builder *b, enum ir_op op, ir_ref x, ir_ref y)
{
    return ir_ternary(b, op, x, y, IR_NONE);
}

ir_ref ir_constants(struct ir_builder *b, const uint32_t *words, unsigned width);

/* For a word that has no value in `small_words`. */
ir_ref ir_other_scalar(struct ir_builder *b, uint32_t word);

/* One word in one component, and in each of `width` components. */
static inline ir_ref ir_scalar(struct ir_builder *b, uint32_t word)
{
    return word < IR_SMALL_WORDS && b->small_words[word] ? ir_ref_of(b->small_words[word], 0, 1)
                                                         : ir_other_scalar(b, word);
}

static inline ir_ref ir_constant(struct ir_builder *b, uint32_t word, unsigned width)
{
    return (ir_scalar(b, word) ^ ir_ref_of(0, 0, 1)) ^ ir_ref_of(0, 0, width);
}

/* `x op word`, in every component. */
static inline ir_ref ir_with(struct ir_builder *b, enum ir_op op, ir_ref x, uint32_t word)
{
    return op == IR_IADD && !word ? x : ir_binary(b, op, x, ir_constant(b, word, ir_width(x)));
}

/* The condition is a boolean with one component or with as many as the values. A boolean beside bits becomes a mask. */
ir_ref ir_select(struct ir_builder *b, ir_ref condition, ir_ref if_true, ir_ref if_false);

/* Joins operands of one component each. The result is a boolean if they all are, and else booleans become masks. */
ir_ref ir_join(struct ir_builder *b, const ir_ref *parts, unsigned count);

/* Gives a sample or gather, whose `op` is set, these three operands. Each may be IR_NONE. */
void ir_set_extras(struct ir_builder *b, struct ir_insn *sample, ir_ref reference, ir_ref least_level, ir_ref offset);

static inline bool ir_is_bool(const struct ir_program *program, ir_ref ref)
{
    return ir_insn_of(program, ref)->kind == IR_BOOL;
}

/* Whether the operand can stand as a boolean: it is one, or a constant of 0 and ~0. */
bool ir_fits_bool(const struct ir_program *program, ir_ref ref);

/* Direct3D's two readings of a register: as bits, where true is ~0, and as a test of whether any bit is set. */
ir_ref ir_mask(struct ir_builder *b, ir_ref boolean);
ir_ref ir_test(struct ir_builder *b, ir_ref ref);

static inline ir_ref ir_bits(struct ir_builder *b, ir_ref ref)
{
    return ir_is_bool(b->program, ref) ? ir_mask(b, ref) : ref;
}

/* A bound that no component of the operand exceeds as an unsigned number. It looks only a few instructions back. */
uint32_t ir_upper_bound(const struct ir_program *program, ir_ref ref);

#endif
