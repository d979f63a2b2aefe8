/* Types, constants and variables, each declared when it is first asked for. */
#ifndef EMIT_SPIRV_DECLARATIONS_H
#define EMIT_SPIRV_DECLARATIONS_H

#include "emit/spirv/emitter.h"

void spirv_begin_declarations(struct spirv *s);

/* A type with no decoration. The operands from `count` on are 0. */
uint32_t spirv_declare_type(struct spirv *s, SpvOp op, const uint32_t operands[4], size_t count);
#define SPIRV_TYPE(s, op, ...) \
    spirv_declare_type(s, op, (const uint32_t[4]){__VA_ARGS__}, COUNT_OF(((const uint32_t[]){__VA_ARGS__})))

uint32_t spirv_image_type(struct spirv *s, uint32_t texel, SpvDim dim, const struct ir_shape *shape, bool storage,
                          SpvImageFormat format);

uint32_t spirv_declare_plain(struct spirv *s, enum ir_kind kind, unsigned width);

/* A scalar or vector; void has one component. */
static inline uint32_t spirv_type(struct spirv *s, enum ir_kind kind, unsigned width)
{
    uint32_t id = s->types[spirv_plain_index(kind, width)];
    return id ? id : spirv_declare_plain(s, kind, width);
}

uint32_t spirv_declare_pointer(struct spirv *s, SpvStorageClass storage, enum ir_kind kind, unsigned width);

/* To a scalar or vector. */
static inline uint32_t spirv_pointer(struct spirv *s, SpvStorageClass storage, enum ir_kind kind, unsigned width)
{
    uint32_t id = s->pointers[storage][spirv_plain_index(kind, width)];
    return id ? id : spirv_declare_pointer(s, storage, kind, width);
}

/* A length of IR_UNBOUNDED gives a runtime array. `stride` is in bytes, and 0 outside buffers. */
uint32_t spirv_array_type(struct spirv *s, uint32_t element, uint32_t length, uint32_t stride);

struct spirv_member {
    uint32_t type, offset;
    uint32_t matrix_stride; /* of a matrix or an array of them, or 0 */
    const char *name;       /* or NULL */
};

/* A new struct, within a buffer. */
uint32_t spirv_struct_type(struct spirv *s, const struct spirv_member *members, uint32_t count);

/* The struct that makes a buffer of one member, `offset` bytes in. */
uint32_t spirv_block_type(struct spirv *s, uint32_t member, uint32_t offset);

uint32_t spirv_scalar(struct spirv *s, enum ir_kind kind, uint32_t word);
uint32_t spirv_constant(struct spirv *s, enum ir_kind kind, const uint32_t *words, unsigned width);
uint32_t spirv_literal(struct spirv *s, ir_ref literal);
uint32_t spirv_null(struct spirv *s, uint32_t type);
uint32_t spirv_splat(struct spirv *s, enum ir_kind kind, uint32_t word, unsigned width);
uint32_t spirv_spec_constant(struct spirv *s, enum ir_kind kind, uint32_t spec_id, uint32_t word);

static inline uint32_t spirv_number(struct spirv *s, uint32_t number)
{
    bool is_known = number < COUNT_OF(s->small_numbers) && s->small_numbers[number];
    return is_known ? s->small_numbers[number] : spirv_scalar(s, IR_U32, number);
}

/* Of a scalar or vector, and of any other type. `initial` is a constant, or 0. */
uint32_t spirv_plain_variable(struct spirv *s, SpvStorageClass storage, enum ir_kind kind, unsigned width,
                              uint32_t initial);
uint32_t spirv_variable(struct spirv *s, SpvStorageClass storage, uint32_t type, uint32_t initial);

void spirv_name(struct spirv *s, uint32_t id, const char *name);

#endif
