/* Where each value is printed, and how: as an expression or in a statement. */
#ifndef EMIT_WGSL_EXPRESSION_H
#define EMIT_WGSL_EXPRESSION_H

#include "emit/wgsl/writer.h"

/* ---- value_names.c ---- */

/* Prints a new name, which is the value's from now on. */
void wgsl_name_value(struct wgsl_writer *w, uint32_t index);

/* Whether a value has this name, with or without a number. */
bool wgsl_is_value_stem(const struct wgsl_writer *w, const char *name, uint32_t size);

/* ---- repeats.c ---- */

/* An expression with fewer characters, or fewer operations, is clearer than a call. */
#define WGSL_SHORTEST_REPEAT 40U
#define WGSL_SIMPLEST_REPEAT 3U

/* Turns the expressions that `main` repeats into calls, and defines their functions after it. Spellings no longer lead
 * anywhere after this. */
void wgsl_fold_repeats(struct wgsl_writer *w);

/* ---- plan.c ---- */

/* The summary of an expression, down to the values that have names. Its fields share one word, so that those of the
 * operands are simply added up; the length of a line keeps them from overflowing. Here is the unit of each. */
#define WGSL_LENGTH UINT64_C(1)             /* a guess at its characters */
#define WGSL_READS (UINT64_C(1) << 12)      /* its parts that may read memory which is written */
#define WGSL_BOUND (UINT64_C(1) << 22)      /* its parts that no other function than `main` can compute */
#define WGSL_OPERATIONS (UINT64_C(1) << 32) /* that it prints */
#define WGSL_SHAPE (UINT64_C(1) << 42)      /* a hash of what it computes, best in its highest bits */
#define WGSL_FIELD(summary, unit, next) ((uint32_t)((summary) % (next) / (unit)))

static inline uint32_t wgsl_operations(uint64_t summary)
{
    return WGSL_FIELD(summary, WGSL_OPERATIONS, WGSL_SHAPE);
}

static inline bool wgsl_is_bound(uint64_t summary)
{
    return WGSL_FIELD(summary, WGSL_BOUND, WGSL_OPERATIONS);
}

/* Fills in `values`, `phis` and `steps`. Ports and memories must be settled. */
void wgsl_plan(struct wgsl_writer *w);

static inline bool wgsl_is_whole(const struct wgsl_writer *w, ir_ref ref)
{
    return (ref & WGSL_SWIZZLE) == w->values[ir_value(ref)].whole;
}

/* What an EDGE gives a phi, or IR_NONE if the phi's variable already holds that. */
ir_ref wgsl_copy_source(const struct wgsl_writer *w, uint32_t phi, uint32_t slot);

/* ---- expression.c ---- */

/* How tightly an expression binds. Shifts, and bitwise and logical operators, mix with nothing: they are LOOSE. */
enum wgsl_level { WGSL_LOOSE, WGSL_RELATION, WGSL_SUM, WGSL_PRODUCT, WGSL_UNARY, WGSL_PRIMARY };

/* Prints an operand as `kind`, in parentheses if it binds less tightly than `level`. */
void wgsl_operand(struct wgsl_writer *w, ir_ref ref, enum ir_kind kind, enum wgsl_level level);

/* Prints a cast that keeps the bits, up to its opening parenthesis. */
void wgsl_open_cast(struct wgsl_writer *w, enum ir_kind from, enum ir_kind to, unsigned width);

/* Prints ", " and an operand. */
void wgsl_argument(struct wgsl_writer *w, ir_ref ref, enum ir_kind kind);

/* Prints an operand among the arguments of a vector's constructor, where a constructor of its own is left out. */
void wgsl_components(struct wgsl_writer *w, ir_ref ref, enum ir_kind kind);

/* Prints a boolean, or its opposite. */
void wgsl_condition(struct wgsl_writer *w, ir_ref ref, bool negate, enum wgsl_level level);

/* Prints what an instruction computes, in the kind that the plan gave it. */
void wgsl_compute(struct wgsl_writer *w, uint32_t value, enum wgsl_level level);

/* Prints " = operand", or " += operand" and the like if `ref` is computed in place from `variable`. */
void wgsl_update(struct wgsl_writer *w, uint32_t variable, ir_ref ref);

/* Prints "++", "--", " += step" or " -= step" for a constant. */
void wgsl_step(struct wgsl_writer *w, ir_ref step, enum ir_kind kind);

/* Prints the name of a value that has been declared. */
void wgsl_value_name(struct wgsl_writer *w, uint32_t value);

/* Prints the components that `ref` names as ".xz", or nothing if they are all of `width` in order. */
void wgsl_swizzle(struct wgsl_writer *w, ir_ref ref, unsigned width);

/* ---- matrices.c ---- */

void wgsl_matrix_product(struct wgsl_writer *w, const struct ir_insn *call, enum wgsl_level level);

/* ---- literal.c ---- */

void wgsl_literal(struct wgsl_writer *w, const uint32_t *words, unsigned width, enum ir_kind kind);

/* ---- flow.c and statement.c ---- */

void wgsl_write_body(struct wgsl_writer *w);
void wgsl_write_block(struct wgsl_writer *w, struct wgsl_list statements);
void wgsl_write_edge(struct wgsl_writer *w, const struct tree_node *edge);

/* Declares the variables that the plan put before a node, but for those that the node's copies will declare. */
void wgsl_declare_variables(struct wgsl_writer *w, uint32_t node);

#endif
