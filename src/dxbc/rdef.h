/* The RDEF chunk: the names and layouts that the HLSL source gave to bindings and constants.
 *
 * It only informs, so damage never fails: the table that it touches reads as empty, as when the chunk is absent.
 * Pointers are valid and names end, but names are untrusted text and numbers are as the file has them. */
#ifndef DXBC_RDEF_H
#define DXBC_RDEF_H

#include "base/directx.h"
#include "dxbc/container.h"

struct dxbc_binding {
    const char *name;
    dxl_class register_class;
    uint32_t input_type;  /* D3D_SHADER_INPUT_TYPE */
    uint32_t return_type; /* D3D_RESOURCE_RETURN_TYPE */
    uint32_t dimension;   /* D3D_SRV_DIMENSION */
    uint32_t samples;     /* or the stride of a structured buffer */
    uint32_t first, count;
    uint32_t flags; /* D3D_SHADER_INPUT_FLAGS */
    uint32_t space;
    uint32_t id; /* the range ID in 5.1; before it `first`, and an array is declared as `count` registers */
};

struct dxbc_bindings {
    const struct dxbc_binding *items;
    uint32_t count;
};

/* Cheap enough for every translation. */
struct dxbc_bindings dxbc_rdef_bindings(struct work *work, const struct dxbc_container *container);

/* Types form a tree no deeper than this, so a walk may recurse. */
#define DXBC_DEEPEST_TYPE 32

struct dxbc_type {
    const char *name;    /* NULL before 5.0 */
    uint16_t type_class; /* D3D_SHADER_VARIABLE_CLASS */
    uint16_t base;       /* D3D_SHADER_VARIABLE_TYPE */
    uint16_t rows, columns;
    uint16_t elements; /* 0 if it is not an array */
    uint16_t member_count;
    const struct dxbc_member *members;
};

struct dxbc_member {
    const char *name;
    uint32_t offset; /* in bytes from the start of its parent */
    struct dxbc_type type;
};

struct dxbc_variable {
    const char *name;
    uint32_t offset, size;
    uint32_t flags; /* D3D_SHADER_VARIABLE_FLAGS */
    struct dxbc_type type;
    const uint8_t *default_value; /* `size` bytes at any alignment, or NULL */
    uint32_t first_texture, texture_count, first_sampler, sampler_count;
};

/* A buffer belongs to the binding of the same name. */
struct dxbc_buffer {
    const char *name;
    uint32_t kind; /* D3D_CBUFFER_TYPE */
    uint32_t size, flags;
    uint32_t variable_count;
    const struct dxbc_variable *variables;
};

struct dxbc_buffers {
    const struct dxbc_buffer *items;
    uint32_t count;
};

struct dxbc_buffers dxbc_rdef_buffers(struct work *work, const struct dxbc_container *container);

/* The compiler's name for itself, or NULL. */
const char *dxbc_rdef_creator(const struct dxbc_container *container);

#endif
