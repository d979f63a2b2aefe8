/* The operations that are more than a row of the table in ir/ops.h, and what they access. */
#ifndef EMIT_SPIRV_INSTRUCTIONS_H
#define EMIT_SPIRV_INSTRUCTIONS_H

#include "emit/spirv/operands.h"

void spirv_write_block(struct spirv *s, const struct ir_block *block);

/* discard.c. `when` is a boolean, or 0 for always. */
void spirv_plan_discards(struct spirv *s);
void spirv_discard(struct spirv *s, uint32_t value, uint32_t when);
uint32_t spirv_unless_discarded(struct spirv *s, uint32_t when);
void spirv_kill_late(struct spirv *s);

/* calls.c */
spirv_writer spirv_call;

/* waves.c */
void spirv_wave(struct spirv *s, uint32_t value);
void spirv_declare_waves(struct spirv *s); /* after the code */

/* varyings.c */
void spirv_declare_varyings(struct spirv *s);

/* transfers.c */
spirv_writer spirv_read_varying;
spirv_writer spirv_write_varying;
spirv_writer spirv_interpolate;

/* Whether the varying is a run of elements in a built-in array of scalars. */
static inline bool spirv_is_array_part(const struct ir_varying *varying)
{
    const uint32_t arrays = 1U << IR_SYSTEM_CLIP_DISTANCE | 1U << IR_SYSTEM_CULL_DISTANCE | 1U << IR_SYSTEM_COVERAGE |
                            1U << IR_SYSTEM_TESS_OUTER | 1U << IR_SYSTEM_TESS_INNER;
    return arrays >> varying->system & 1;
}

/* resources.c */
void spirv_declare_resources(struct spirv *s);
void spirv_decorate_access(struct spirv *s); /* after the code */

void spirv_declare_raw_twin(struct spirv *s, ir_ref handle);

/* The variable through which a buffer is a flat array of IR_U16 or IR_U64. */
uint32_t spirv_buffer_view(struct spirv *s, ir_ref handle, enum ir_kind unit);

/* The index of a handle within its range, or 0 if the resource is no range. */
uint32_t spirv_descriptor_index(struct spirv *s, ir_ref handle);

/* Whether the handle's descriptor may differ between invocations. */
static inline bool spirv_is_non_uniform(const struct spirv *s, ir_ref handle)
{
    const struct ir_insn *insn = ir_insn_of(s->program, handle);
    return insn->flags & IR_NON_UNIFORM && insn->index && !ir_is_constant(s->program, insn->index);
}

/* Decorates `id` if so, and gives it back. */
uint32_t spirv_mark_non_uniform(struct spirv *s, ir_ref handle, uint32_t id);

/* A pointer to the handle's image, sampler or block. */
uint32_t spirv_descriptor(struct spirv *s, ir_ref handle);

static inline struct spirv_resource *spirv_resource_of(const struct spirv *s, ir_ref handle)
{
    return &s->resources[ir_insn_of(s->program, handle)->imm];
}

static inline bool spirv_is_word_buffer(const struct ir_resource *resource)
{
    return resource->shape == DXL_SHAPE_RAW_BUFFER || resource->shape == DXL_SHAPE_STRUCTURED_BUFFER;
}

/* formats.c: the format of a typed UAV. */
SpvImageFormat spirv_storage_format(struct spirv *s, struct ir_resource *resource);

/* members.c. An access returns false, having written nothing, unless it is at a constant word. */
uint32_t spirv_members_type(struct spirv *s, const struct ir_type *type);
bool spirv_load_members(struct spirv *s, uint32_t value);
bool spirv_store_members(struct spirv *s, const struct ir_insn *insn);

/* memory.c */
void spirv_declare_arrays(struct spirv *s);
uint32_t spirv_element(struct spirv *s, ir_ref handle, ir_ref element); /* the index into a structured buffer */
spirv_writer spirv_load_constant;
spirv_writer spirv_load;
void spirv_store(struct spirv *s, const struct ir_insn *insn);
void spirv_atomic(struct spirv *s, uint32_t value);
void spirv_counter(struct spirv *s, uint32_t value);
void spirv_buffer_size(struct spirv *s, uint32_t value);
spirv_writer spirv_barrier;
uint32_t spirv_pointer_to_texel(struct spirv *s, const struct ir_insn *insn, enum ir_kind kind);

/* Gives the old value. `comparand` is 0 unless the operation takes one. */
uint32_t spirv_atomic_at(struct spirv *s, enum ir_atomic atomic, enum ir_kind kind, bool is_shared, uint32_t pointer,
                         uint32_t data, uint32_t comparand);

/* views.c. The last four are for shared memory and images that are not declared in words. */
void spirv_store_half(struct spirv *s, uint32_t value);
void spirv_long_atomic(struct spirv *s, uint32_t value);
void spirv_load_units(struct spirv *s, uint32_t value);
void spirv_store_units(struct spirv *s, const struct ir_insn *insn);
uint32_t spirv_texel_of_pair(struct spirv *s, uint32_t texel);
uint32_t spirv_pair_of_texel(struct spirv *s, ir_ref texel);

/* images.c */
spirv_writer spirv_fetch;
void spirv_write_texel(struct spirv *s, const struct ir_insn *insn);
spirv_writer spirv_sample;
spirv_writer spirv_query;
spirv_writer spirv_resident;

#endif
