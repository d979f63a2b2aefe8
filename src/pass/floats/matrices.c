/* Products of a vector and a matrix. The compiler writes one as a dot product for each register of the matrix, or as a
 * sum of those registers, each scaled by a component. WGSL calls a register a column, whichever HLSL did.
 *
 * What is matched does not depend on what else reads the terms. So two shaders that compute a position alike, as a
 * depth pass and a colour pass must, still do so. */
#include "ir/type.h"
#include "pass/floats/sweep.h"

#define MOST_COLUMNS 4U
#define COMPUTED UINT32_MAX

/* The register that a column is loaded from, or COMPUTED. */
static uint32_t register_of(const struct sweep *s, ir_ref column)
{
    const struct ir_insn *load = sweep_insn(s, column);
    return load->op == IR_LOAD_CONSTANT ? ir_constant_or(s->program, load->element, COMPUTED) : COMPUTED;
}

static bool is_loaded(const struct sweep *s, ir_ref ref)
{
    return sweep_insn(s, ref)->op == IR_LOAD_CONSTANT || sweep_insn(s, ref)->op == IR_LOAD;
}

/* Whether two operands may be different columns of one matrix. */
static bool are_columns(const struct sweep *s, ir_ref a, ir_ref b)
{
    const struct ir_insn *first = sweep_insn(s, a), *second = sweep_insn(s, b);
    if (a == b || !is_loaded(s, a) || first->op != second->op || first->handle != second->handle ||
        ir_ref_of(0, a, ir_width(a)) != ir_ref_of(0, b, ir_width(b)))
        return false;
    uint32_t x = register_of(s, a), y = register_of(s, b);
    if (x == COMPUTED || y == COMPUTED)
        return x == y;
    const struct ir_type *type = ir_resource_of(s->program, first->handle)->type;
    if (!type)
        return max_u32(x, y) - min_u32(x, y) < MOST_COLUMNS;
    struct ir_path one = ir_find_word(type, 4 * x), other = ir_find_word(type, 4 * y);
    return one.vector == other.vector && one.steps[one.step_count - 1] - x == other.steps[other.step_count - 1] - y;
}

/* ---- A dot product for each column ---- */

/* Whether an instruction between the dot products leaves them together: it finds a column, and reads none of them. */
static bool may_lie_between(const struct sweep *s, const struct ir_insn *insn)
{
    if (insn->op == IR_NOP || insn->op == IR_CONST)
        return true;
    bool finds_column = insn->op == IR_LOAD_CONSTANT || insn->op == IR_LOAD || insn->op == IR_IADD;
    return finds_column && sweep_insn(s, insn->x)->op != IR_DOT && sweep_insn(s, insn->y)->op != IR_DOT &&
           sweep_insn(s, insn->z)->op != IR_DOT;
}

static ir_ref other_operand(ir_ref x, ir_ref y, ir_ref vector)
{
    return x == vector ? y : y == vector ? x : IR_NONE;
}

/* The product takes the place of the last, and each stands for one of its components from now on. */
static void join_dots(struct sweep *s, struct ir_insn *const *dots, unsigned count, struct ir_insn *last,
                      const ir_ref *operands)
{
    uint32_t product = sweep_index(s, last);
    sweep_call(s, last, ROUTINE_TIMES_3_COLUMNS + count - 3, ir_width(operands[0]), operands);
    s->values[product].tags |= SWEEP_FORWARDED;
    for (unsigned i = 0; i < count; i++) {
        if (dots[i] != last)
            sweep_forward(s, dots[i], ir_ref_of(product, i, 1));
        else
            s->values[product].forward = ir_ref_of(product, i, 1);
    }
}

struct ir_insn *sweep_match_dots(struct sweep *s, struct ir_insn *dot)
{
    if (!is_loaded(s, dot->x) && !is_loaded(s, dot->y))
        return dot;
    struct ir_insn *dots[MOST_COLUMNS] = {dot}, *last = dot; /* in the order of their registers */
    const struct ir_insn *end = s->program->insns.items + s->program->insns.count;
    ir_ref operands[IR_MOST_OPERANDS] = {0}, *columns = operands + 1;
    unsigned count = 1;
    for (struct ir_insn *next = dot + 1;
         next < end && count < MOST_COLUMNS && !s->values[sweep_index(s, next)].starts_block; next++) {
        if (may_lie_between(s, next))
            continue;
        if (next->op != IR_DOT)
            break;
        ir_ref x = sweep_followed(s, next->x), y = sweep_followed(s, next->y);
        if (count == 1) {
            operands[0] = other_operand(x, y, dot->x) ? dot->x : dot->y;
            columns[0] = other_operand(dot->x, dot->y, operands[0]);
        }
        ir_ref column = other_operand(x, y, operands[0]);
        if (!column || !are_columns(s, columns[0], column) ||
            (count > 1 && !are_columns(s, columns[count - 1], column)))
            break;
        unsigned at = count++;
        for (; at && register_of(s, columns[at - 1]) > register_of(s, column); at--) {
            columns[at] = columns[at - 1];
            dots[at] = dots[at - 1];
        }
        columns[at] = column;
        last = dots[at] = next;
    }
    if (count < 3)
        return dot;

    while (dot < last)
        sweep_pass(s, ++dot);
    join_dots(s, dots, count, last, operands);
    return last;
}

/* ---- A sum of scaled columns ---- */

struct term {
    ir_ref column, scale;
};

/* Takes apart the product in a mul or a mad. */
static bool take_term(const struct sweep *s, ir_ref product, enum ir_op op, struct term *term)
{
    if (sweep_insn(s, product)->op != op)
        return false;
    ir_ref x = sweep_operand(s, product, 0), y = sweep_operand(s, product, 1);
    *term = ir_is_splat(x) ? (struct term){y, x} : (struct term){x, y};
    return ir_is_splat(term->scale) && is_loaded(s, term->column) && !ir_is_constant(s->program, term->scale);
}

static bool follows(const struct sweep *s, ir_ref column, ir_ref next)
{
    return are_columns(s, column, next) &&
           (register_of(s, column) == COMPUTED || register_of(s, column) + 1 == register_of(s, next));
}

/* The vector with one more component, or IR_NONE if that is another value's. */
static ir_ref appended(ir_ref vector, ir_ref scale)
{
    unsigned width = ir_width(vector);
    if (!vector || ir_value(vector) != ir_value(scale))
        return IR_NONE;
    return ir_ref_of(ir_value(vector), (vector & ((1U << 2 * width) - 1)) | ir_component(scale, 0) << 2 * width,
                     width + 1);
}

/* The first two terms may come in either order, since a sum of two has none. */
static bool match_three(struct sweep *s, struct ir_insn *sum, struct term third)
{
    struct term terms[2];
    if (!take_term(s, sum->z, IR_FMAD, &terms[1]) || !take_term(s, sweep_operand(s, sum->z, 2), IR_FMUL, &terms[0]))
        return false;
    bool swaps = register_of(s, third.column) == COMPUTED
                     ? ir_component(terms[0].scale, 0) > ir_component(terms[1].scale, 0)
                     : register_of(s, terms[0].column) > register_of(s, terms[1].column);
    struct term first = terms[swaps], second = terms[!swaps];
    ir_ref vector = appended(appended(ir_slice(first.scale, 0, 1), second.scale), third.scale);
    if (!vector || !follows(s, first.column, second.column) || !follows(s, second.column, third.column))
        return false;
    sweep_call(s, sum, ROUTINE_3_COLUMNS_TIMES, sum->width,
               SWEEP_OPERANDS(vector, first.column, second.column, third.column));
    return true;
}

/* A fourth column, which is scaled or else stands for the 1 of a point. */
static bool match_fourth(struct sweep *s, struct ir_insn *sum, ir_ref three, struct term fourth)
{
    if (sweep_routine(s, sweep_insn(s, three)) != ROUTINE_3_COLUMNS_TIMES)
        return false;
    ir_ref vector = fourth.scale ? appended(sweep_insn(s, three)->x, fourth.scale) : sweep_insn(s, three)->x;
    if (!vector || !follows(s, sweep_operand(s, three, 3), fourth.column))
        return false;
    sweep_call(s, sum, fourth.scale ? ROUTINE_4_COLUMNS_TIMES : ROUTINE_COLUMNS_TIMES_POINT, sum->width,
               SWEEP_OPERANDS(vector, sweep_operand(s, three, 1), sweep_operand(s, three, 2),
                              sweep_operand(s, three, 3), fourth.column));
    return true;
}

bool sweep_match_columns(struct sweep *s, struct ir_insn *sum)
{
    if (sum->width == 1 || !(is_loaded(s, sum->x) || is_loaded(s, sum->y)))
        return false;
    if (sum->op == IR_FADD)
        return match_fourth(s, sum, sum->x, (struct term){sum->y, IR_NONE}) ||
               match_fourth(s, sum, sum->y, (struct term){sum->x, IR_NONE});
    struct term term;
    return take_term(s, ir_whole(s->program, sweep_index(s, sum)), IR_FMAD, &term) &&
           (match_fourth(s, sum, sum->z, term) || match_three(s, sum, term));
}
