/* The IR: one function in vector SSA form, as a control flow graph.
 *
 * A value is 1 to 4 components of 1, 16, 32 or 64 bits, and is named by the index of its instruction. Components of 32
 * bits are just bits: where the kind of a value is not the kind that its user reads, an emitter casts. Any other kind
 * is read only as itself, and changes by an operation. Varyings, memory and textures hold components of 32 bits. An
 * operand comes before its user in the array, and dominates it; only the sources of a phi may come later. */
#ifndef IR_IR_H
#define IR_IR_H

#include "base/swizzle.h"
#include "ir/interface.h"
#include "ir/ops.h"

/* ---- Operands ---- */

/* A value in the high 23 bits, and 1 to 4 of its components in the low 9: two bits each, the first lowest, under a 1
 * that tells how many. Moves and swizzles thus cost no instruction. */
typedef uint32_t ir_ref;

#define IR_NONE ((ir_ref)0)
#define IR_MOST_VALUES ((uint32_t)1 << 23)
#define IR_XYZW 0xe4U

static inline ir_ref ir_ref_of(uint32_t value, unsigned swizzle, unsigned width)
{
    unsigned top = 1U << 2 * width;
    return value << 9 | top | (swizzle & (top - 1));
}

/* Components 0 to `width` - 1 of a value. */
static inline ir_ref ir_prefix(uint32_t value, unsigned width)
{
    static const uint16_t swizzles[] = {0x1, 0x4, 0x14, 0x64, 0x1e4};
    return value << 9 | swizzles[width];
}

static inline uint32_t ir_value(ir_ref ref)
{
    return ref >> 9;
}

static inline unsigned ir_width(ir_ref ref)
{
    return swizzle_widths[ref & 0x1ff];
}

/* Which component of the value is at `position`. */
static inline unsigned ir_component(ir_ref ref, unsigned position)
{
    return ref >> 2 * position & 3;
}

/* `width` positions from `first` on. */
static inline ir_ref ir_slice(ir_ref ref, unsigned first, unsigned width)
{
    return ir_ref_of(ir_value(ref), ref >> 2 * first, width);
}

/* The first position, `width` times. */
static inline ir_ref ir_splat(ir_ref ref, unsigned width)
{
    return ir_ref_of(ir_value(ref), (ref & 3) * 0x55, width);
}

static inline bool ir_is_splat(ir_ref ref)
{
    return !(swizzle_masks[ref & 0x1ff] & (swizzle_masks[ref & 0x1ff] - 1));
}

/* `ref` with its positions picked as the components of `picks` say, and so as wide as that. */
static inline ir_ref ir_swizzle(ir_ref ref, ir_ref picks)
{
    const uint8_t *from = swizzle_components[ref & 0xff], *at = swizzle_components[picks & 0xff];
    return ir_ref_of(ir_value(ref), swizzle_pack(from[at[0]], from[at[1]], from[at[2]], from[at[3]]), ir_width(picks));
}

/* The components of the value that the operand names, as a mask. */
static inline unsigned ir_named_mask(ir_ref ref)
{
    return swizzle_masks[ref & 0x1ff];
}

/* ---- Instructions ---- */

#define IR_MOST_OPERANDS 6

enum ir_flag {
    IR_PRECISE = 1,     /* neither fused, split nor reordered */
    IR_NON_UNIFORM = 2, /* a handle whose index may differ between invocations */
    IR_FEEDBACK = 4,    /* a fetch or sample that IR_RESIDENT asks about */
    IR_MARKED = 8,      /* with IR_PRECISE: the author asked for that here, and not for the shader as a whole */
    IR_SIZED = 16       /* its result or an operand has components of 16 or 64 bits */
};

struct ir_insn {
    uint8_t op;
    uint8_t kind;
    uint8_t width; /* 0 for no result, 1 for a handle */
    uint8_t flags;
    uint16_t imm;
    uint16_t read; /* from ir_finish(): the components that something reads */
    union {
        ir_ref arg[IR_MOST_OPERANDS]; /* for code that treats all operands alike. The rest name the same places */
        uint32_t words[4];            /* of a constant */
        struct {
            uint32_t first_source, source_count; /* of a phi: see ir_phi_sources() */
        };
        struct {
            ir_ref x, y, z, w; /* of what is computed */
        };
        struct {
            ir_ref condition, if_true, if_false; /* of a select. A discard has a condition too */
        };
        ir_ref vertex;  /* of a varying that is read */
        ir_ref place;   /* the sample or offset at which one is interpolated */
        ir_ref written; /* to an output */
        ir_ref index;   /* into a range of resources */
        ir_ref access;  /* that IR_RESIDENT asks about */
        struct {
            ir_ref handle; /* with IR_MEMORY */
            union {
                struct {
                    ir_ref element, word, data, comparand; /* of a load, store or atomic */
                };
                struct {
                    ir_ref address; /* of a texel that is fetched, written or changed atomically */
                    union {
                        ir_ref mip_or_sample; /* of a fetch */
                        ir_ref texel;         /* of a write */
                    };
                };
                ir_ref step; /* of a counter */
                ir_ref mip;  /* whose size is asked */
                struct {
                    ir_ref sampler, coordinates; /* with IR_SAMPLER */
                    union {
                        struct {
                            union {
                                ir_ref bias, level, offset; /* of IR_SAMPLE, IR_SAMPLE_LEVEL and IR_GATHER */
                            };
                            ir_ref reference; /* to set. Read it through ir_reference() */
                        };
                        ir_ref gradients[2]; /* of IR_SAMPLE_GRAD */
                    };
                    ir_ref extras; /* see ir_least_level() */
                };
            };
        };
    };
};
_Static_assert(sizeof(struct ir_insn) == 32, "two instructions per cache line, and no padding to compare");

/* The number of the operand with that name. */
#define IR_OPERAND(name) ((offsetof(struct ir_insn, name) - offsetof(struct ir_insn, arg)) / sizeof(ir_ref))

struct ir_op_info {
    char operands[IR_MOST_OPERANDS + 1];
    uint8_t operand_count; /* the optional ones included */
    uint8_t kind;
    uint8_t width; /* of a computed result; 0 if it is as wide as the first operand */
    uint32_t traits;
    const char *name;
};
extern const struct ir_op_info ir_ops[IR_OP_COUNT];

/* Whether the instruction has any of the traits. */
static inline bool ir_has(const struct ir_insn *insn, unsigned traits)
{
    return ir_ops[insn->op].traits & traits;
}

/* With IR_GUARDED: a condition, or IR_NONE. If it is false, nothing happens and the result is 0. */
static inline ir_ref ir_when(const struct ir_insn *insn)
{
    return insn->arg[ir_ops[insn->op].operand_count - 1];
}

static inline void ir_set_when(struct ir_insn *insn, ir_ref when)
{
    insn->arg[ir_ops[insn->op].operand_count - 1] = when;
}

/* The coarse derivative along the screen's first or second axis. */
static inline enum ir_op ir_coarse_derivative(unsigned axis)
{
    return axis ? IR_DDY_COARSE : IR_DDX_COARSE;
}

/* ---- With IR_SAMPLER ----
 *
 * A sample may have more operands than there is room for, so the rarest share the components of `extras`. In this
 * order, and each only if present, those are the reference of IR_SAMPLE_GRAD, the least level, and a computed offset.
 */

#define IR_CONSTANT_OFFSET 0xfffU /* the bits of `imm` that hold it */
#define IR_OFFSET_WIDTH_AT 14     /* the top two tell how many components of `extras` are an offset */

/* What it compares the texels with, or IR_NONE. */
static inline ir_ref ir_reference(const struct ir_insn *insn)
{
    if (insn->op != IR_SAMPLE_GRAD)
        return insn->reference;
    return insn->width == 1 ? ir_slice(insn->extras, 0, 1) : IR_NONE;
}

/* A signed offset of -32 to 31 texels for each axis, in place of the constant one; or IR_NONE. */
static inline ir_ref ir_computed_offset(const struct ir_insn *insn)
{
    unsigned width = insn->imm >> IR_OFFSET_WIDTH_AT;
    if (insn->op == IR_GATHER)
        return insn->offset;
    return width ? ir_slice(insn->extras, ir_width(insn->extras) - width, width) : IR_NONE;
}

/* The most detailed level that it may use, or IR_NONE. */
static inline ir_ref ir_least_level(const struct ir_insn *insn)
{
    unsigned before = insn->op == IR_SAMPLE_GRAD && insn->width == 1, after = insn->imm >> IR_OFFSET_WIDTH_AT;
    return insn->extras && ir_width(insn->extras) > before + after ? ir_slice(insn->extras, before, 1) : IR_NONE;
}

/* The constant offset of a sample or gather along one axis: -8 to 7. Cubes have none. */
static inline int ir_texel_offset(const struct ir_insn *insn, unsigned axis)
{
    return (int)((insn->imm >> 4 * axis & 15) ^ 8) - 8;
}

static inline unsigned ir_gather_channel(const struct ir_insn *insn)
{
    return insn->imm >> 12 & 3;
}

/* ---- Memory that the program owns ---- */

enum ir_storage {
    IR_STORAGE_LOCAL, /* x#: one for each invocation, undefined at first */
    IR_STORAGE_TABLE, /* icb: constant */
    IR_STORAGE_SHARED /* g#: one for each group, undefined at first */
};

/* Local arrays and tables have a stride of at most 4, and are accessed at a constant word. A raw shared array has
 * one element, and is accessed without naming it. */
struct ir_array {
    uint32_t id; /* Direct3D's register number */
    uint32_t length;
    uint32_t stride;      /* in words */
    const uint32_t *data; /* of a table */
    uint8_t storage;
    uint8_t kind;      /* F32 if only floats pass through, else U32 */
    uint8_t access;    /* enum ir_access. An array with none is left out */
    bool long_atomics; /* as in struct ir_use */
    bool has_shorts; /* shared, without atomics: only the low half of a word matters, so a target may keep just that */
};

/* ---- Control flow ---- */

#define IR_NO_BLOCK UINT32_MAX

enum ir_exit {
    IR_EXIT_RETURN,
    IR_EXIT_GOTO,
    IR_EXIT_IF,    /* on a boolean: the first edge if true, the second if false */
    IR_EXIT_SWITCH /* on a u32: the first edge is the default, and the others have distinct values */
};

struct ir_edge {
    uint32_t target;
    uint32_t slot;  /* which source of the target's phis it carries. Edges between the same two blocks share one */
    uint32_t value; /* of a case */
};

/* Block 0 is the entry, and no edge leads to it. Blocks need not be reachable, nor in any order.
 *
 * A bare graph forgets where lanes come together again, so the lifter leaves hints. A block with `loop` heads a loop,
 * even if no edge leads back to it, and ends in a goto. `merge` is the block after that loop, or after the if or
 * switch that ends this block: or IR_NO_BLOCK, if that is unknown or nothing reaches it. */
struct ir_block {
    uint32_t first, end; /* its instructions, phis first. Constants and nops may lie anywhere among them */
    uint32_t first_edge, edge_count;
    uint32_t slots; /* how many sources each of its phis has */
    uint32_t merge;
    ir_ref condition;
    uint8_t exit;
    bool loop;
};

/* ---- Programs ---- */

/* What an author would call a routine of pass_idioms(). The two products take the vector, and then the columns. */
enum ir_idiom {
    IR_NO_IDIOM,
    IR_IDIOM_NORMALIZE,
    IR_IDIOM_LENGTH,
    IR_IDIOM_MIX,
    IR_IDIOM_CROSS,
    IR_IDIOM_REFLECT,
    IR_IDIOM_CLAMP,
    IR_IDIOM_SMOOTHSTEP,
    IR_IDIOM_POWER,
    IR_IDIOM_CONVERSION,
    IR_IDIOM_TIMES_MATRIX,
    IR_IDIOM_MATRIX_TIMES,
    IR_IDIOM_COUNT
};

/* A pure function, which the programs of one work share and never change. */
struct ir_routine {
    const char *name;
    const char *purpose;     /* a sentence for whoever reads the output, or NULL */
    struct ir_program *body; /* its varyings are the operands, and then the result, which it puts out last */
    uint32_t length;         /* in operations */
    dxl_bytes wgsl;          /* its text, once it has been printed */
    uint8_t id;              /* enum routine */
    uint8_t op;              /* that it guards, or IR_NOP */
    uint8_t idiom;           /* enum ir_idiom */
    bool is_built_in;        /* WGSL has it under this name, and defines it by this body */
};

struct ir_callee {
    struct ir_routine *routine;
    uint32_t calls;
};

struct ir_program {
    struct ir_interface interface;
    ARRAY_OF(struct ir_insn) insns; /* the first is a nop, so that no operand is IR_NONE */
    ARRAY_OF(struct ir_block) blocks;
    ARRAY_OF(struct ir_edge) edges;
    ARRAY_OF(ir_ref) phi_sources;
    ARRAY_OF(struct ir_array) arrays;
    ARRAY_OF(struct ir_callee) callees;
    uint32_t traits;         /* from ir_finish(): those of all live instructions together */
    bool has_special_sample; /* from ir_finish(): one that a target may lack, so pass_levels() has to look */
    bool has_sized;          /* from ir_finish(): an instruction with IR_SIZED */
    bool has_half_store;     /* from ir_finish(): an IR_ATOMIC_STORE_HALF */
    bool has_barrier;        /* from ir_finish() */
    bool lacks_hints;        /* its front end knows no merges, so the structurizer infers those that are missing */
    bool is_scalar;          /* its front end computes a component at a time, so lift_finish() rebuilds vectors */
};

static inline struct ir_insn *ir_insn_of(const struct ir_program *program, ir_ref ref)
{
    return &program->insns.items[ir_value(ref)];
}

/* The whole result of the instruction at `value`. */
static inline ir_ref ir_whole(const struct ir_program *program, uint32_t value)
{
    return ir_prefix(value, program->insns.items[value].width);
}

static inline bool ir_is_constant(const struct ir_program *program, ir_ref ref)
{
    return ir_insn_of(program, ref)->op == IR_CONST;
}

static inline uint32_t ir_constant_word(const struct ir_program *program, ir_ref ref, unsigned position)
{
    return ir_insn_of(program, ref)->words[ir_component(ref, position)];
}

/* Whether it is a constant of any size; and the bits of such a one. */
static inline bool ir_is_known(const struct ir_program *program, ir_ref ref)
{
    return ir_is_constant(program, ref) || ir_insn_of(program, ref)->op == IR_LITERAL;
}

uint64_t ir_known_bits(const struct ir_program *program, ir_ref ref, unsigned position);

/* IR_SIZED if the instruction needs it, else 0. */
unsigned ir_sized_flag(const struct ir_program *program, const struct ir_insn *insn);

/* The first word of a constant, and `otherwise` for any other value. */
static inline uint32_t ir_constant_or(const struct ir_program *program, ir_ref ref, uint32_t otherwise)
{
    return ir_is_constant(program, ref) ? ir_constant_word(program, ref, 0) : otherwise;
}

/* Whether two operands of one component, or IR_NONE, are sure to hold the same. */
static inline bool ir_same_scalar(const struct ir_program *program, ir_ref a, ir_ref b)
{
    return a == b || (a && b && ir_is_constant(program, a) && ir_is_constant(program, b) &&
                      ir_constant_word(program, a, 0) == ir_constant_word(program, b, 0));
}

/* A phi has one source for each slot of its block. They are kept apart. */
static inline ir_ref *ir_phi_sources(const struct ir_program *program, const struct ir_insn *phi)
{
    return &program->phi_sources.items[phi->first_source];
}

static inline struct ir_edge *ir_edges_of(const struct ir_program *program, const struct ir_block *block)
{
    return &program->edges.items[block->first_edge];
}

/* The resource that a handle names, or NULL if it names an array. */
static inline struct ir_resource *ir_resource_of(const struct ir_program *program, ir_ref handle)
{
    const struct ir_insn *insn = ir_insn_of(program, handle);
    return insn->op == IR_RESOURCE ? &program->interface.resources.items[insn->imm] : NULL;
}

/* The array that a handle names, or NULL if it names a resource. */
static inline struct ir_array *ir_array_of(const struct ir_program *program, ir_ref handle)
{
    const struct ir_insn *insn = ir_insn_of(program, handle);
    return insn->op == IR_ARRAY ? &program->arrays.items[insn->imm] : NULL;
}

/* The kind in which a handle's memory is declared. A load may have another, and then casts. */
static inline enum ir_kind ir_memory_kind(const struct ir_program *program, ir_ref handle)
{
    const struct ir_resource *resource = ir_resource_of(program, handle);
    return resource ? resource->kind : ir_array_of(program, handle)->kind;
}

/* Records one more call of a routine, and gives its number among the callees. */
uint16_t ir_count_call(struct work *work, struct ir_program *program, struct ir_routine *routine);

/* The kind in which a finished instruction reads an operand. */
enum ir_kind ir_operand_kind(const struct ir_program *program, const struct ir_insn *insn, unsigned operand);

/* Whether an instruction may read memory that this program writes. */
bool ir_reads_written_memory(const struct ir_program *program, const struct ir_insn *insn);

/* Ends the building: turns dead instructions into nops, settles every kind, and records what is used. */
void ir_finish(struct work *work, struct ir_program *program);

/* A copy of a finished program in another work, which may then be changed. Names and tables stay shared. */
struct ir_program *ir_copy(struct work *work, const struct ir_program *program);

/* The same in memory that outlasts the work's resets, as the names and tables then have to. */
struct ir_program *ir_keep(struct work *work, const struct ir_program *program);

/* A copy of the interface and the arrays alone. */
void ir_copy_declarations(struct work *work, struct ir_program *to, const struct ir_program *from);

#endif
