/* The state of the DXBC lifter.
 *
 * It walks the instructions once, keeping for each component of each register the value that the component holds now.
 * Subroutines and hull phases are inlined by walking them again. */
#ifndef LIFT_SM4_SM4_H
#define LIFT_SM4_SM4_H

#include "base/profile.h"
#include "dxbc/program.h"
#include "lift/varyings.h"

#define SM4_MOST_TEMPS 4096U

/* The registers that are tracked component by component share one numbering. */
enum sm4_slot {
    SM4_OUTPUTS = 0,
    SM4_EXTRAS = SM4_OUTPUTS + LIFT_IO_REGISTERS, /* see enum lift_extra */
    SM4_INPUTS,                                   /* those without a vertex index */
    SM4_TEMPS = SM4_INPUTS + LIFT_IO_REGISTERS
};

struct sm4_range {
    uint32_t phase;
    uint8_t type; /* of the operand */
    uint8_t first, end;
};

#define SM4_DECLARED_OUTPUTS 1

/* The inputs and outputs that a shader, or one phase of a hull shader, has declared. */
struct sm4_declared {
    uint64_t types;        /* a bit for each enum dxbc_operand_type */
    uint32_t registers[4]; /* masks: see sm4_declared_registers() */
};

/* A part of a hull shader. Any other shader is one phase. */
struct sm4_phase {
    uint8_t opcode;
    uint32_t first; /* instruction */
    uint32_t instances;
    struct sm4_declared declared;
};

enum sm4_name {
    SM4_NAME_LOCAL,
    SM4_NAME_SHARED,
    SM4_NAME_LABEL,
    SM4_NAME_BODY,
    SM4_NAME_TABLE,
    SM4_NAME_INTERFACE,
    SM4_NAME_CASE,
    SM4_NAME_HOISTED
};

/* A key of `names`. `scope` tells apart the phases, or whatever else may reuse a number. */
static inline uint64_t sm4_key(enum sm4_name kind, uint32_t scope, uint32_t number)
{
    return (uint64_t)(scope << 4 | kind) << 32 | number;
}

struct sm4_lifter {
    struct lifter shared;
    const struct dxbc_container *container;
    struct dxbc_program code;

    /* Where the walk stands. */
    uint32_t first_code; /* the instruction after the leading declarations */
    uint32_t next;
    uint32_t phase, instance;
    uint32_t runs;         /* how many have been lifted */
    uint8_t *ever_written; /* for each temp; made when first needed */

    /* Declarations. */
    bool refactoring_allowed;
    struct map names;
    struct sm4_declared declared; /* outside a hull shader */
    ARRAY_OF(struct sm4_phase) phases;
    ARRAY_OF(struct sm4_range) ranges;
    uint32_t local_registers, shared_words;
    uint32_t table, class_instances; /* 1 + the index of an array or resource, or 0 */
    uint32_t stream;                 /* that the declarations are about */
    uint32_t control_points;         /* that a hull shader puts out */
    uint32_t declared_outputs;       /* a mask of registers */

    struct sm4_scan *scan;           /* made at the first construct */
    struct sm4_gradients *gradients; /* or NULL if none is needed */
};

/* Every lifter in this folder is the start of one. */
static inline struct sm4_lifter *sm4(const struct lifter *l)
{
    return (struct sm4_lifter *)l;
}

/* Lifts one instruction. `op` comes from the instruction's row in the table, and is mostly an enum ir_op. */
typedef void sm4_rule(struct lifter *l, const struct dxbc_instruction *insn, unsigned op);

struct sm4_row {
    sm4_rule *rule;
    uint16_t op;
    uint8_t stages;
};

/* The flags of what an instruction rounds. */
static inline uint8_t sm4_rounding(const struct lifter *l, const struct dxbc_instruction *insn)
{
    return dxbc_precise_mask(insn) ? IR_PRECISE | IR_MARKED : sm4(l)->refactoring_allowed ? 0 : IR_PRECISE;
}

static inline void sm4_apply(struct lifter *l, const struct dxbc_instruction *insn, const struct sm4_row *row)
{
    dxbc_set_place(l->work, insn);
    if (!(row->stages >> l->stage & 1))
        LIFT_MALFORMED(l, "a %s shader cannot have this instruction", profile_stage(l->stage));
    row->rule(l, insn, row->op);
}

/* ---- lift.c ---- */

struct ir_program *sm4_lift(struct work *work, const struct dxbc_container *container);

/* Lifts from instruction `first` to the end of its routine. */
void sm4_routine(struct lifter *l, uint32_t first);

/* Whether no routine goes on past this instruction. */
static inline bool sm4_ends_routine(const struct dxbc_instruction *insn)
{
    return insn->opcode == DXBC_OP_LABEL || dxbc_has_trait(insn, DXBC_TRAIT_PHASE);
}

/* ---- plain.c ---- */

/* Lifts the instructions of a run from `at` for as long as they are plain, and returns where it has stopped. */
const uint8_t *sm4_lift_plain(struct lifter *l, const struct sm4_row *rules, const uint8_t *at, const uint8_t *end);

/* ---- declarations.c ---- */

/* Reads every declaration, label and phase. */
void sm4_declarations(struct lifter *l);

/* Grows the register file if the temp lies beyond it. */
void sm4_add_temps(struct lifter *l, uint32_t last);

/* Whether that temp needs neither a repair nor an error. */
static inline bool sm4_has_temp(const struct lifter *l, uint32_t number)
{
    return number < l->registers.count - SM4_TEMPS;
}

static inline uint32_t sm4_temp_slot(struct lifter *l, uint32_t number)
{
    if (!sm4_has_temp(l, number))
        sm4_add_temps(l, number);
    return SM4_TEMPS + number;
}

#endif
