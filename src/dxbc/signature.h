/* The input, output and patch-constant signatures, in one form for every kind of chunk. */
#ifndef DXBC_SIGNATURE_H
#define DXBC_SIGNATURE_H

#include "base/directx.h"
#include "dxbc/container.h"

/* The register of a value that has an operand type of its own, such as oDepth. */
#define DXBC_NO_REGISTER UINT32_MAX

/* Four streams of 32 registers hold 512 scalars. */
#define DXBC_MOST_ELEMENTS 1024U

/* The numbers are as the file has them, so they may be out of range or disagree with the declarations. */
struct dxbc_element {
    const char *name; /* untrusted text in the container */
    uint32_t semantic_index;
    uint32_t system_value;   /* D3D_NAME. A pixel shader's outputs get theirs from their names */
    uint32_t component_type; /* D3D_REGISTER_COMPONENT_TYPE */
    uint32_t register_index;
    uint32_t stream;
    uint32_t precision; /* enum dxbc_precision */
    uint8_t mask;       /* at most 15 */
    uint8_t usage_mask; /* the lanes that an input reads, or that an output never writes; at most 15 */
};

struct dxbc_signature {
    const struct dxbc_element *elements;
    uint32_t count;
};

/* An absent chunk gives an empty signature; a damaged one fails. */
struct dxbc_signature dxbc_signature_read(struct work *work, const struct dxbc_container *container,
                                          enum dxbc_signature_kind kind);

#endif
