/* The IDs that hold each value, in the kind and order in which it is read. */
#ifndef EMIT_SPIRV_OPERANDS_H
#define EMIT_SPIRV_OPERANDS_H

#include "emit/spirv/declarations.h"

/* ---- operands.c ---- */

static inline uint32_t spirv_form_key(ir_ref ref, enum ir_kind kind)
{
    return (uint32_t)kind << 9 | (ref & 0x1ff);
}

/* A value of each plain type that is held whole, but for its ID. */
extern const struct spirv_value spirv_wholes[SPIRV_PLAIN_TYPES];

static inline void spirv_define(struct spirv *s, uint32_t value, uint32_t id, enum ir_kind kind, unsigned width)
{
    s->values[value] = spirv_wholes[spirv_plain_index(kind, width)];
    s->values[value].id = id;
}

/* Defines the components in `mask` as scalars, which the caller then writes: component i under the ID i above the
 * result. */
uint32_t spirv_scatter(struct spirv *s, uint32_t value, enum ir_kind kind, unsigned mask);

spirv_writer spirv_construct;

/* What was loaded for a handle, if that dominates this place, or 0; and the way to record it. */
uint32_t spirv_recall(struct spirv *s, uint32_t value);
uint32_t spirv_remember(struct spirv *s, uint32_t value, uint32_t id);

uint32_t spirv_derive(struct spirv *s, ir_ref ref, enum ir_kind kind);

/* The operand's components in `kind`. Swizzles and casts are made once for as long as they dominate. */
static inline uint32_t spirv_operand(struct spirv *s, ir_ref ref, enum ir_kind kind)
{
    const struct spirv_value *held = &s->values[ir_value(ref)];
    return held->key == spirv_form_key(ref, kind) ? held->id : spirv_derive(s, ref, kind);
}

/* The same for an unsigned scalar that is most often a constant. */
static inline uint32_t spirv_index(struct spirv *s, ir_ref ref)
{
    return ir_is_constant(s->program, ref) ? spirv_number(s, ir_constant_word(s->program, ref, 0))
                                           : spirv_operand(s, ref, IR_U32);
}

/* ---- spills.c: only where the tree is not direct ---- */

void spirv_plan_spills(struct spirv *s);
void spirv_spill(struct spirv *s, uint32_t value);
void spirv_reload(struct spirv *s, uint32_t value);

#endif
