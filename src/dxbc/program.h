/* The token stream, decoded once into a flat array of instructions.
 *
 * The decoder checks the stream's grammar, so a consumer may rely on the following:
 *  - The opcode is in the table, and the instruction has exactly the table's operands, destinations first.
 *  - It has at least the raw words that the table, the shader model and its own list of IDs call for.
 *  - An operand's type is in the table, with a number of indices that the table allows for the shader model. Only v#
 *    has a choice, of one or two. Indices past `index_count` are 0.
 *  - An immediate has components, and is never a destination.
 *  - Relative indices nest at most DXBC_DEEPEST_INDEX deep, and a declaration has none.
 *  - A declaration of a binding, shared memory or a stream has an operand in that register file.
 *  - There are at most as many instructions as the work's limit, and at most one immediate constant buffer.
 *
 * Meaning is not checked: not the values of indices, counts and control fields, not whether a register is declared
 * or of a type that suits its place, not the pairing of control flow, and not whether the stage has the opcode. */
#ifndef DXBC_PROGRAM_H
#define DXBC_PROGRAM_H

#include "dxbc/container.h"
#include "dxbc/opcodes.h"

#define DXBC_DEEPEST_INDEX 4

/* Every operand has both a mask and a swizzle, whichever of them the token holds:
 *
 *   selection           mask                      swizzle
 *   mask                as stored                 xyzw
 *   swizzle             those that it names       as stored
 *   select one          that component            that component, four times
 *   scalar or nothing   x; for null, none         xxxx
 *   any immediate       xyzw                      xyzw                  */
struct dxbc_operand {
    uint8_t type;      /* enum dxbc_operand_type */
    uint8_t selection; /* enum dxbc_selection */
    uint8_t mask;      /* x is bit 0 */
    uint8_t swizzle;   /* two bits a component, x lowest */
    uint8_t modifier;  /* enum dxbc_modifier */
    uint8_t precision; /* enum dxbc_precision */
    bool non_uniform;
    uint8_t index_count;
    union {
        uint32_t index[3]; /* the constant part of each */
        uint32_t value[4]; /* of an immediate. A scalar is repeated; a double is two words, the low one first */
    };
    const struct dxbc_operand *relative; /* NULL if no index has a relative part; else see dxbc_relative() */
};

struct dxbc_instruction {
    const struct dxbc_operand *operands;
    const uint8_t *words; /* see dxbc_word() */
    uint32_t word_count;
    uint32_t token;  /* the opcode token, for the accessors below */
    uint32_t offset; /* in bytes from the start of the container */
    uint8_t opcode;  /* enum dxbc_opcode */
    uint8_t destination_count, operand_count;
    uint8_t traits; /* enum dxbc_trait */

    /* From the extended opcode tokens, and 0 without them. All but the offset only repeat a declaration. */
    int8_t texel_offset[3];
    uint8_t dimension;
    unsigned stride : 12;
    unsigned extensions : 4;   /* a bit for each enum dxbc_extension that is present */
    unsigned return_type : 16; /* four bits a component, x lowest */
};

struct dxbc_program {
    dxl_stage stage;
    enum dxbc_model model;
    const struct dxbc_instruction *instructions; /* in order, declarations and customdata included */
    uint32_t count;
    const uint32_t *icb; /* the immediate constant buffer, four words a vector; or NULL */
    uint32_t icb_vectors;
    const uint8_t *container;
    uint32_t runs;  /* how many of the instructions are: see dxbc_program_skim() */
    uint32_t total; /* of the instructions, with all those of the runs */
};

void dxbc_program_read(struct work *work, const struct dxbc_container *container, struct dxbc_program *program);

/* ---- Runs ----
 *
 * Decoding an instruction just before it is used spares the processor a second guess at its shape. So a *run*, which is
 * consecutive instructions that are still tokens, may stand in the array as one nop whose raw words they are. Each of
 * them has an opcode token that is not extended, with a length that is not 0 and stays within the run. */

/* As dxbc_program_read(), but up to the first label or phase the opcodes that `in_runs` marks are left in runs. */
void dxbc_program_skim(struct work *work, const struct dxbc_container *container, const bool in_runs[256],
                       struct dxbc_program *program);

static inline bool dxbc_is_run(const struct dxbc_instruction *instruction)
{
    return !instruction->operands;
}

static inline const uint8_t *dxbc_run_end(const struct dxbc_instruction *run)
{
    return run->words + (size_t)run->word_count * 4;
}

struct dxbc_decoded {
    struct dxbc_instruction instruction;
    struct dxbc_operand operands[DXBC_MOST_OPERANDS];
};

/* Decodes and checks the instruction of a run that starts at `at`, and returns its end. */
const uint8_t *dxbc_decode(struct work *work, const struct dxbc_program *program, const uint8_t *at,
                           struct dxbc_decoded *decoded);

/* ---- Instructions ---- */

/* Makes the instruction the place of errors and notes. */
static inline void dxbc_set_place(struct work *work, const struct dxbc_instruction *instruction)
{
    work->place.offset = instruction->offset;
    work->place.instruction = dxbc_opcodes[instruction->opcode].name;
}

static inline bool dxbc_has_trait(const struct dxbc_instruction *instruction, enum dxbc_trait trait)
{
    return instruction->traits & trait;
}

/* ---- Operands ---- */

static inline const struct dxbc_operand *dxbc_source(const struct dxbc_instruction *instruction, unsigned number)
{
    return &instruction->operands[instruction->destination_count + number];
}

/* The component of the register that `component` of the operand reads. */
static inline unsigned dxbc_component(const struct dxbc_operand *operand, unsigned component)
{
    return operand->swizzle >> component * 2 & 3;
}

/* The operand whose first component is added to index 0, 1 or 2; or NULL. */
static inline const struct dxbc_operand *dxbc_relative(const struct dxbc_operand *operand, unsigned index)
{
    return operand->relative && operand->relative[index].type != DXBC_OPERAND_COUNT ? &operand->relative[index] : NULL;
}

/* The three operands for `relative` to point to, none of them in use. */
struct dxbc_operand *dxbc_new_relatives(struct work *work);

static inline bool dxbc_is_immediate(const struct dxbc_operand *operand)
{
    return operand->type == DXBC_OPERAND_IMMEDIATE32 || operand->type == DXBC_OPERAND_IMMEDIATE64;
}

/* How many words of an immediate's value the stream holds. */
static inline unsigned dxbc_immediate_words(const struct dxbc_operand *immediate)
{
    if (immediate->selection != DXBC_SELECT_SCALAR)
        return 4;
    return immediate->type == DXBC_OPERAND_IMMEDIATE64 ? 2 : 1;
}

/* ---- Raw words ---- */

/* The words after the operands: a declaration's numbers, customdata's payload, or spare words that mean nothing.
 * For fcall it is the one word before the operand, the call site. */
static inline uint32_t dxbc_word(const struct dxbc_instruction *instruction, uint32_t index)
{
    assert(index < instruction->word_count);
    return load_u32(instruction->words + (size_t)index * 4);
}

/* Decodes an operand that starts at raw word `first`, as a message has them, and returns the word after it. */
uint32_t dxbc_embedded_operand(struct work *work, const struct dxbc_program *program,
                               const struct dxbc_instruction *instruction, uint32_t first,
                               struct dxbc_operand *operand);

/* What a declaration with DXBC_TRAIT_RANGE binds. Before 5.1 the ID and both ends are the register's number. */
struct dxbc_range {
    uint32_t id;          /* index 0 of the operands that use it */
    uint32_t first, last; /* `last` is UINT32_MAX if the range is unbounded */
    uint32_t space;
    uint32_t vectors; /* of a constant buffer */
};

struct dxbc_range dxbc_declared_range(const struct dxbc_program *program, const struct dxbc_instruction *declaration);

/* Of a declaration that ends in _sgv or _siv: an enum dxbc_name. */
static inline unsigned dxbc_declared_name(const struct dxbc_instruction *declaration)
{
    return dxbc_word(declaration, 0) & 0xffff;
}

/* ---- Control bits of the opcode token ---- */

#define DXBC_CONTROL_SHIFT 11

/* Accessor, lowest bit, width. */
#define DXBC_CONTROLS(X)                                                        \
    X(saturates, 13, 1)                                                         \
    X(tests_nonzero, 18, 1)                                                     \
    X(precise_mask, 19, 4)                                                      \
    X(resinfo_type, 11, 2) /* enum dxbc_resinfo */                              \
    X(sampleinfo_is_uint, 11, 1)                                                \
    X(sync_flags, 11, 4)         /* enum dxbc_sync */                           \
    X(custom_class, 11, 21)      /* enum dxbc_custom_data */                    \
    X(global_flags, 11, 13)      /* enum dxbc_global_flag */                    \
    X(declared_dimension, 11, 5) /* of dcl_resource and dcl_uav_typed */        \
    X(sample_count, 16, 7)       /* of dcl_resource */                          \
    X(is_globally_coherent, 16, 1)                                              \
    X(is_rasterizer_ordered, 17, 1)                                             \
    X(has_counter, 23, 1)                                                       \
    X(is_dynamically_indexed, 11, 1) /* of a constant buffer or an interface */ \
    X(sampler_mode, 11, 4)           /* enum dxbc_sampler_mode */               \
    X(interpolation, 11, 4)          /* enum dxbc_interpolation */              \
    X(input_primitive, 11, 6)        /* enum dxbc_primitive */                  \
    X(output_topology, 11, 6)        /* enum dxbc_topology */                   \
    X(control_point_count, 11, 6)                                               \
    X(tess_domain, 11, 2)       /* enum dxbc_domain */                          \
    X(tess_partitioning, 11, 3) /* enum dxbc_partitioning */                    \
    X(tess_output, 11, 3)       /* enum dxbc_tess_output */

#define X(name, shift, width)                                                      \
    static inline uint32_t dxbc_##name(const struct dxbc_instruction *instruction) \
    {                                                                              \
        return instruction->token >> (shift) & ((1U << (width)) - 1);              \
    }
DXBC_CONTROLS(X)
#undef X

#endif
