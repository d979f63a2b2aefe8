/* The machine's own form of a program: a list of steps over rows.
 *
 * A row holds one lane of a value for every invocation of a batch, side by side. (Within the machine a "lane" is an
 * invocation, and the parts of a value are its "components".) A value that the whole job shares is computed once, by
 * the prologue, into a uniform row: a single block of lanes, which stands for all of them.
 *
 * A step computes every block in which some lane is active, idle lanes included, so each rule must be safe on any
 * bits. Only phis, and values that an idle lane may still want, are written under the mask. */
#ifndef EXEC_MACHINE_CODE_H
#define EXEC_MACHINE_CODE_H

#include "exec/machine/machine.h"

#define MACHINE_BLOCK 16U        /* lanes that are computed or skipped together: whole quads */
#define MACHINE_USUAL_LANES 256U /* in a batch: enough to hide the cost of a step, few enough for the cache */
#define MACHINE_MOST_LANES 1024U /* Direct3D's largest group */

/* While compiling, an index into `values`. Afterwards an offset in words, plus 1 unless the row is uniform.
 * Row 0 is an operand that is absent, which reads as zeros, or a result that nothing wants. */
typedef uint32_t machine_row;
#define MACHINE_NO_ROW 0U

struct machine;
struct machine_step;
typedef void machine_action(struct machine *m, const struct machine_step *step);

/* An arithmetic step has one row for its result and one for each operand, or two for a double. Any other instruction
 * has four for each; a handle has its index, if any, in the first. */
struct machine_step {
    machine_action *act;
    machine_row *rows; /* the results, then the operands */
    const struct ir_insn *insn;
    uint32_t value;  /* a constant, the construct's frame, or as the action says */
    uint32_t target; /* of control flow: the step to go on at when no lane is active */
    uint32_t detail; /* of the end of a loop: its first step */
    uint8_t results, operands;
    uint8_t rule; /* the operation of an arithmetic step, else IR_NOP */
    uint8_t cost; /* against the budget */
    uint8_t role; /* enum machine_role */
    bool keeps;   /* idle lanes keep their old results */
};

enum machine_role {
    MACHINE_COMPUTES,
    MACHINE_COPIES, /* writes the active lanes alone */
    MACHINE_BRANCHES,
    MACHINE_OPENS_LOOP,
    MACHINE_CLOSES_LOOP
};

struct machine_case {
    uint32_t value, step;
};

struct machine_switch {
    ARRAY_OF(struct machine_case) cases; /* in the order of their values */
    uint32_t default_step;
};

typedef ARRAY_OF(struct machine_step) machine_steps;

struct machine_code {
    const struct ir_program *program;
    const struct machine_tracer *tracer;
    const struct machine_kernels *kernels;
    bool avx2;
    machine_steps prologue, steps;
    ARRAY_OF(struct machine_switch) switches;
    uint32_t depth;
    uint32_t lanes;            /* of a batch, and so of a row that is not uniform: a multiple of MACHINE_BLOCK */
    uint32_t *array_start;     /* by array, in words. Word w of a local array is at w * lanes + lane */
    uint32_t first_spare_word; /* of four rows that any step may use */
    uint32_t first_array_word, words;
};

/* ---- Compiling ---- */

enum machine_change {
    MACHINE_UNIFORM,
    MACHINE_FIXED, /* differs between lanes, but comes out the same each time that a lane computes it */
    MACHINE_CHANGING
};

struct machine_value {
    uint8_t change;      /* enum machine_change */
    bool is_flushed;     /* never holds a denormal */
    machine_row flushed; /* otherwise, the latest copy that does not */
};

struct machine_compiler {
    struct work *work;
    const struct ir_program *program;
    struct machine_code *code;
    ARRAY_OF(struct machine_value) values;
    machine_row (*components)[4];   /* by instruction */
    machine_row first_row_of_block; /* rows are numbered as they are made */
    machine_steps *steps;           /* those that are being added to */
};

/* instructions.c */
machine_row machine_new_row(struct machine_compiler *c, enum machine_change change);
machine_row machine_constant(struct machine_compiler *c, uint32_t word);
struct machine_step *machine_add_step(struct machine_compiler *c, machine_action *act, unsigned results,
                                      unsigned operands);
void machine_add_rule(struct machine_compiler *c, enum ir_op op, machine_row result, const machine_row operands[4]);

/* Gives every value its rows, and compiles the prologue. */
void machine_name_values(struct machine_compiler *c);
void machine_compile_block(struct machine_compiler *c, const struct ir_block *block);

/* Once all steps are there: takes the loose rule for each result that only float arithmetic reads. */
void machine_loosen_rules(struct machine_compiler *c);

static inline machine_row machine_component(const struct machine_compiler *c, ir_ref ref, unsigned position)
{
    return c->components[ir_value(ref)][ir_lane(ref, position)];
}

/* allocate.c: lays out the memory, and turns the steps' rows into offsets. `direct` is the tree's. */
void machine_allocate(struct machine_compiler *c, bool direct);

/* ---- Actions ---- */

/* arithmetic.c */
struct machine_kernels {
    machine_action *rules[IR_OP_COUNT];       /* of one component. Those of IR_FLOAT_RULES take flushed operands */
    machine_action *loose_rules[IR_OP_COUNT]; /* quicker ones, for some, that may give any NaN */
    machine_action *flush, *copy, *copy_active;

    /* Gives each active lane a bit: whether its word in the row is true. The other bits mean nothing. */
    void (*test)(const struct machine *m, machine_row row, uint64_t *bits);
};
const struct machine_kernels *machine_kernels(bool avx2);
machine_action machine_fill, machine_double;

/* control.c */
machine_action machine_if, machine_if_not, machine_else, machine_end_if, machine_loop, machine_end_loop,
    machine_find_case, machine_end_switch, machine_break, machine_continue, machine_return, machine_discard;

/* varyings.c */
machine_action machine_input, machine_read_output, machine_output, machine_emit, machine_cut, machine_trace;

/* memory.c */
machine_action machine_load_constant, machine_override, machine_load, machine_store, machine_atomic, machine_counter;

/* textures.c */
machine_action machine_fetch, machine_write, machine_sample, machine_query;

#endif
