/* The emitter's state, and how an instruction is added to the module.
 *
 * The tree is written in one pass, into sections that are joined at the end. Types, constants and features are
 * declared when first asked for. Integers of both signs share the unsigned type, since SPIR-V's operations say which
 * they mean; only varyings and texels can be signed.
 *
 * IDs are given out in the order of the calls. So that every compiler produces the same bytes, no list of arguments
 * holds two calls that may emit. */
#ifndef EMIT_SPIRV_EMITTER_H
#define EMIT_SPIRV_EMITTER_H

#include "emit/spirv/requirements.h"
#include "emit/spirv/spirv.h"
#include "emit/spirv/words.h"
#include "ir/type.h"

/* How the result of an instruction is held. */
enum spirv_layout {
    SPIRV_NOWHERE,   /* a constant or a handle */
    SPIRV_WHOLE,     /* in `id` */
    SPIRV_SCATTERED, /* as scalars: component `first` is `id`, and the component i above it is `id` + i */
    SPIRV_DEFERRED   /* a construct, which is built in whatever form is read */
};

struct spirv_value {
    uint32_t id;
    uint32_t forms; /* the first of a list in `forms`, or 0 */
    uint16_t key;   /* the spirv_form_key() for which `id` serves, or 0 */
    uint8_t kind;
    uint8_t layout;
    uint8_t width; /* if it is whole, else 0. A load holds those that are read, and perhaps others */
    uint8_t first;
    uint16_t filter; /* a bit for each form in the list, by a hash of its key */
};

/* A value in another kind or order of components; or the loaded descriptor of a handle. */
struct spirv_form {
    uint32_t key;
    uint32_t id;
    uint32_t reach; /* it dominates the nodes before this one */
    uint32_t next;
};

/* Where the tree is not direct: the variable of a value that is used where it does not dominate. */
struct spirv_spill {
    uint32_t variable;
    uint32_t label;  /* the block in which the value's `id` is good */
    uint32_t second; /* the variable that edges write for a phi, or that holds a sample's residency code */
};

struct spirv_resource {
    uint32_t variable; /* or, beside `typed`, its raw twin once that is needed */
    uint32_t typed;    /* the variable of a buffer with members, or 0 */
    uint32_t type;     /* of one descriptor, of `typed` if there is that */
    uint32_t views[2]; /* of a buffer as 16-bit and as 64-bit integers, once they are needed */
    uint32_t counter;
    uint32_t member; /* of the push constants */
    uint8_t storage;
    uint8_t kind; /* of a word or texel */

    /* The last combination with a sampler, which SPIR-V confines to its block. */
    struct {
        ir_ref texture, sampler;
        uint32_t label, id;
    } sampled;
};

struct spirv_varying {
    uint32_t variable;
    uint32_t base;       /* the built-in to subtract from a vertex or instance ID */
    uint8_t kind, width; /* of a variable that is its whole location and differs from it; else 0 */
};

#define SPIRV_PLAIN_TYPES ((IR_U64 + 1) * 4)

static inline unsigned spirv_plain_index(enum ir_kind kind, unsigned width)
{
    return kind * 4 + width - 1;
}

struct spirv {
    struct work *work;
    struct ir_program *program;
    const struct tree *tree;
    const dxl_options *options;

    struct spirv_words interface; /* the IDs that the entry point lists */
    struct spirv_words modes, names, annotations, globals, locals, code, helpers;
    uint32_t bound;
    uint32_t local_count, global_count; /* of variables */
    uint32_t entry_point;
    uint32_t procedure_type; /* of a function that takes and gives nothing, or 0 */
    uint32_t glsl;           /* the imported instruction set, or 0 */
    uint64_t features[(SPIRV_FEATURE_COUNT + 63) / 64];

    /* Declarations. */
    struct spirv_declaration **table; /* the first of each bucket */
    uint64_t salt;
    uint32_t table_bits, table_count;
    uint32_t types[SPIRV_PLAIN_TYPES];
    uint32_t pointers[SpvStorageClassStorageBuffer + 1][(IR_F32 + 1) * 4]; /* to no sized kind */
    uint32_t small_numbers[128];

    struct spirv_value *values;
    ARRAY_OF(struct spirv_form) forms;
    struct spirv_spill *spills; /* NULL if the tree is direct */
    struct spirv_phis *phis;    /* of each block, once asked for */
    struct spirv_varying *varyings;
    struct spirv_resource *resources;
    uint32_t *arrays;
    uint32_t *functions;    /* for each callee, once one is used: its ID, or 0 */
    uint32_t routine_depth; /* of the calls that are being written in place */
    uint32_t invocation_id; /* the variable */
    uint32_t draw_bases[2]; /* likewise: the base vertex and the first instance, or 0 */
    uint32_t alive;         /* the variable that stands in for demotion, or 0 */
    uint32_t *overrides;    /* once one is used */
    struct {
        uint32_t index, count, helper;
    } lanes; /* the built-in variables, once they are used */
    bool per_sample, ordered, fences_uavs;

    /* The place in the tree. */
    uint32_t node;
    uint32_t reach; /* the node that ends the current arm or body */
    uint32_t label; /* of the open block, or 0 */
    struct {
        uint32_t merge, next;
    } loop_header; /* not 0 while the open block heads a loop */
    struct {
        uint32_t node, value;
        bool known;
    } helpers_end; /* from here on, nothing depends on helper invocations */
};

/* Writes an instruction, which is the program's at `value`. */
typedef void spirv_writer(struct spirv *s, uint32_t value, const struct ir_insn *insn);

static inline uint32_t spirv_id(struct spirv *s)
{
    return s->bound++;
}

static inline void spirv_need(struct spirv *s, enum spirv_feature feature)
{
    s->features[feature / 64] |= UINT64_C(1) << feature % 64;
}

static inline bool spirv_needs(const struct spirv *s, enum spirv_feature feature)
{
    return s->features[feature / 64] >> feature % 64 & 1;
}

static inline bool spirv_stage_is(const struct spirv *s, dxl_stage stage)
{
    return s->program->interface.stage == stage;
}

/* The kind in which we compute a value of this kind. */
static inline enum ir_kind spirv_kind(enum ir_kind kind)
{
    return kind == IR_I32 ? IR_U32 : kind;
}

#define SPIRV_DECORATE(s, ...) SPIRV_PUT(&(s)->annotations, SpvOpDecorate, __VA_ARGS__)
#define SPIRV_MODE(s, ...) SPIRV_PUT(&(s)->modes, SpvOpExecutionMode, (s)->entry_point, __VA_ARGS__)
#define SPIRV_DO(s, op, ...) SPIRV_PUT(&(s)->code, op, __VA_ARGS__)

/* Sends the code to another section, or back. */
static inline void spirv_swap_code(struct spirv *s, struct spirv_words *section)
{
    struct spirv_words code = s->code;
    s->code = *section;
    *section = code;
}

/* Adds an instruction with a result to the code, and gives its ID. */
static inline uint32_t spirv_result(struct spirv *s, SpvOp op, uint32_t type, const uint32_t *operands, size_t count)
{
    uint32_t id = spirv_id(s);
    uint32_t *words = spirv_open(&s->code, op, count + 2);
    words[0] = type;
    words[1] = id;
#pragma GCC unroll 6
    for (size_t i = 0; i < count; i++)
        words[i + 2] = operands[i];
    return id;
}

#define SPIRV_RESULT(s, op, type, ...) spirv_result(s, op, type, SPIRV_LIST(__VA_ARGS__))

static inline uint32_t spirv_glsl(struct spirv *s)
{
    if (!s->glsl)
        s->glsl = spirv_id(s);
    return s->glsl;
}

/* An instruction of GLSL.std.450. Its type and operands are ready. */
#define SPIRV_GLSL(s, op, type, ...) SPIRV_RESULT(s, SpvOpExtInst, type, spirv_glsl(s), op, __VA_ARGS__)

/* ---- requirements.c ---- */

/* Whether the host has said that its device cannot do this. */
bool spirv_lacks(const struct spirv *s, enum spirv_feature feature);

/* After the code: asks for as much of Direct3D's arithmetic as the options allow. */
void spirv_declare_float_controls(struct spirv *s);

void spirv_write_requirements(struct spirv *s, struct spirv_words *out);

#endif
