/* The product of a vector and a matrix. Its instruction is a call whose operands are the vector and the columns. */
#include "emit/wgsl/memory.h"

/* Columns that all lie in one member which is declared as a matrix. */
struct member {
    const struct wgsl_memory *buffer; /* or NULL, if they do not */
    struct ir_path path;              /* to the matrix */
    unsigned columns;                 /* that it has */
    ir_ref picked;                    /* which of them, as a swizzle */
};

static struct member member_of(const struct wgsl_writer *w, const ir_ref *columns, unsigned count)
{
    struct member member = {.buffer = NULL};
    const struct ir_insn *first = ir_insn_of(w->program, columns[0]);
    if (w->values[ir_value(columns[0])].kind != IR_VOID)
        return member;
    const struct wgsl_memory *buffer = wgsl_memory_of(w, first->handle);
    const struct ir_type *type = buffer->resource->type;
    uint32_t start = ir_constant_word(w->program, first->element, 0);
    member.path = ir_find_word(type, 4 * start);
    start -= member.path.steps[--member.path.step_count];
    for (unsigned i = 0; i < member.path.step_count; i++)
        type = ir_part_of(type, member.path.steps[i]);
    if (!wgsl_is_matrix(type))
        return member;

    unsigned swizzle = 0;
    for (unsigned i = 0; i < count; i++) {
        uint32_t column = ir_constant_word(w->program, ir_insn_of(w->program, columns[i])->element, 0) - start;
        if (column >= type->count)
            return member;
        swizzle |= column << 2 * i;
    }
    member.buffer = buffer;
    member.columns = type->count;
    member.picked = ir_ref_of(0, swizzle, count);
    return member;
}

static void put_columns(struct wgsl_writer *w, const ir_ref *columns, unsigned count, bool is_tall)
{
    wgsl_put_matrix_type(w, count, ir_width(columns[0]));
    wgsl_put(w, "(");
    w->depth++;
    for (unsigned i = 0; i < count; i++) {
        wgsl_put(w, !i ? "" : is_tall ? "," : ", ");
        if (is_tall) {
            wgsl_put(w, "\n");
            wgsl_indent(w);
        }
        wgsl_operand(w, columns[i], IR_F32, WGSL_LOOSE);
    }
    w->depth--;
    wgsl_put(w, ")");
}

static void put_vector(struct wgsl_writer *w, ir_ref vector, bool is_point)
{
    if (is_point) {
        wgsl_put(w, "vec4f(");
        wgsl_components(w, vector, IR_F32);
        wgsl_put(w, ", 1.0)");
    } else {
        wgsl_operand(w, vector, IR_F32, WGSL_UNARY);
    }
}

/* A member is named whole, or by its upper left corner. What the code leaves out of the product is swizzled away. */
void wgsl_matrix_product(struct wgsl_writer *w, const struct ir_insn *call, enum wgsl_level level)
{
    bool vector_first = w->program->callees.items[call->imm].routine->idiom == IR_IDIOM_TIMES_MATRIX;
    const ir_ref *columns = call->arg + 1;
    unsigned count = columns[3] ? 4 : 3;
    struct member member = member_of(w, columns, count);
    ir_ref rows = columns[0] & WGSL_SWIZZLE;
    ir_ref summed = vector_first ? rows : member.picked, kept = vector_first ? member.picked : rows;
    bool is_whole = member.buffer && summed == ir_prefix(0, vector_first ? 4 : member.columns);
    bool is_corner =
        member.buffer && !is_whole && member.columns == 4 && summed == ir_prefix(0, 3) && ir_named_mask(kept) < 8;
    unsigned width = is_corner ? 3 : vector_first ? member.columns : 4;
    bool swizzles = (is_whole || is_corner) && kept != ir_prefix(0, width);

    bool groups = swizzles || level > WGSL_PRODUCT;
    wgsl_put(w, groups ? "(" : "");
    if (vector_first) {
        put_vector(w, call->x, false);
        wgsl_put(w, " * ");
    }
    if (is_corner)
        wgsl_call_helper(w, WGSL_CORNER, 1);
    if (is_whole || is_corner)
        wgsl_member_path(w, member.buffer, &member.path);
    else
        put_columns(w, columns, count, w->values[call - w->program->insns.items].is_tall);
    wgsl_put(w, is_corner ? ")" : "");
    if (!vector_first) {
        wgsl_put(w, " * ");
        put_vector(w, call->x, ir_width(call->x) < count);
    }
    wgsl_put(w, groups ? ")" : "");
    if (swizzles)
        wgsl_swizzle(w, kept, width);
}
