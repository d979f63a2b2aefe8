/* Lifts the commonest instructions straight from their tokens: a move or one operation of the IR, with plain operands
 * (see dxbc/tokens.h) that need no repair. Each operand then costs one decision, on its register file.
 *
 * It gives up on an instruction at the first thing that is out of the ordinary, and the instruction's rule starts over.
 * The rule finds what was built up to then, since the builder merges equal instructions. */
#include "dxbc/tokens.h"
#include "lift/budget.h"
#include "lift/sm4/operands.h"
#include "lift/sm4/resources.h"
#include "lift/sm4/rules.h"

struct source {
    ir_ref value;       /* or IR_NONE to give up */
    const uint8_t *end; /* of its tokens */
};

static const struct source not_plain = {IR_NONE, NULL};

/* Here and below, `at` is the first word after the operand's token, and `end` that of the instruction. */
static struct source read_constant(struct lifter *l, uint32_t token, const uint8_t *at, const uint8_t *end,
                                   unsigned mask)
{
    unsigned indices = sm4(l)->code.model >= DXBC_MODEL_5_1 ? 3 : 2;
    if (token >> 12 != DXBC_PLAIN(CONSTANT_BUFFER, indices) || !dxbc_token_has_swizzle(token) ||
        end - at < 4 * (int)indices)
        return not_plain;
    const uint8_t *next = at + (size_t)4 * indices;
    ir_ref whole = sm4_plain_constant(l, load_u32(at), load_u32(next - 4));
    return whole
               ? (struct source){ir_value(whole) << 9 | swizzle_at(dxbc_token_swizzle(token), &mask_lists[mask]), next}
               : not_plain;
}

static struct source read_immediate(struct lifter *l, uint32_t token, const uint8_t *at, const uint8_t *end,
                                    unsigned mask)
{
    if (token == DXBC_SCALAR_IMMEDIATE && mask_width(mask) == 1)
        return (struct source){lift_word(l, load_u32(at)), at + 4};
    if (token != DXBC_VECTOR_IMMEDIATE || end - at < 16)
        return not_plain;
    const uint8_t *places = mask_lists[mask].at;
    const uint32_t words[] = {load_u32(at + (size_t)4 * places[0]), load_u32(at + (size_t)4 * places[1]),
                              load_u32(at + (size_t)4 * places[2]), load_u32(at + (size_t)4 * places[3])};
    return (struct source){ir_constants(&l->b, words, mask_width(mask)), at + 16};
}

/* There is a word at `at`. */
static inline struct source read_unmodified(struct lifter *l, uint32_t token, const uint8_t *at, const uint8_t *end,
                                            unsigned mask)
{
    if ((token >> 12 | 1) != DXBC_PLAIN(INPUT, 1)) /* nor a temp */
        return dxbc_token_type(token) == DXBC_OPERAND_CONSTANT_BUFFER ? read_constant(l, token, at, end, mask)
                                                                      : read_immediate(l, token, at, end, mask);
    if (!dxbc_token_has_swizzle(token))
        return not_plain;
    return (struct source){sm4_plain_source(l, token >> 12 & 1, load_u32(at), dxbc_token_swizzle(token), mask), at + 4};
}

static struct source read_modified(struct lifter *l, enum ir_op op, const uint8_t *at, const uint8_t *end,
                                   unsigned mask)
{
    unsigned modifier = dxbc_plain_modifier(load_u32(at + 4));
    if (!modifier || end - at < 12 || (op != IR_NOP && ir_ops[op].operands[0] != 'f'))
        return not_plain;
    struct source source = read_unmodified(l, load_u32(at) & ~DXBC_EXTENDED, at + 8, end, mask);
    return source.value ? (struct source){sm4_float_modifiers(l, modifier, source.value), source.end} : not_plain;
}

/* A source of `op`, or with IR_NOP of a move, whose token is at `at`. */
static inline struct source read_source(struct lifter *l, enum ir_op op, const uint8_t *at, const uint8_t *end,
                                        unsigned mask)
{
    if (end - at < 8)
        return not_plain;
    if (load_u32(at) & DXBC_EXTENDED)
        return read_modified(l, op, at, end, mask);
    return read_unmodified(l, load_u32(at), at + 4, end, mask);
}

/* The result of the operation on the `count` sources from `at` on, or IR_NONE. */
static inline ir_ref compute(struct lifter *l, enum ir_op op, unsigned count, const uint8_t *at, const uint8_t *end,
                             unsigned mask)
{
    ir_ref in[3] = {0};
    for (unsigned i = 0; i < count; i++) {
        struct source source = read_source(l, op, at, end, mask);
        if (!source.value || op == IR_NOP)
            return source.value;
        in[i] = ir_bits(&l->b, source.value);
        at = source.end;
    }
    return ir_ternary(&l->b, op, in[0], in[1], in[2]);
}

/* Of an instruction from `at` to `end`; or NULL. */
static inline struct lift_vector *read_destination(const struct lifter *l, const uint8_t *at, const uint8_t *end)
{
    uint32_t token = end - at >= 12 ? load_u32(at + 4) : 0;
    if (token >> 20 != 1 || !dxbc_token_has_mask(token) || !dxbc_token_mask(token)) /* one constant index */
        return NULL;
    return sm4_plain_destination(l, dxbc_token_type(token), load_u32(at + 8), dxbc_token_mask(token));
}

const uint8_t *sm4_lift_plain(struct lifter *l, const struct sm4_row *rules, const uint8_t *at, const uint8_t *end)
{
    l->b.rounding = sm4_rounding(l, &(struct dxbc_instruction){0});
    while (at < end) {
        const struct dxbc_instruction head = {.token = load_u32(at), .opcode = *at};
        const struct sm4_row *row = &rules[head.opcode];
        const uint8_t *next = at + dxbc_token_size(head.token);
        if ((row->rule != sm4_one_op && row->rule != sm4_move) || dxbc_precise_mask(&head))
            break;
        struct lift_vector *destination = read_destination(l, at, next);
        if (!destination || (dxbc_saturates(&head) && !sm4_can_saturate(head.opcode)))
            break;
        unsigned mask = dxbc_token_mask(load_u32(at + 4)), sources = dxbc_opcode_heads[head.opcode].operand_count - 1U;
        ir_ref value = compute(l, sm4_operation(row->op), sources, at + 12, next, sm4_read_mask(row->op, mask));
        if (!value)
            break;
        lift_assign(destination, mask, dxbc_saturates(&head) ? sm4_saturate(l, value) : value);
        lift_count_step(l);
        at = next;
    }
    return at;
}
