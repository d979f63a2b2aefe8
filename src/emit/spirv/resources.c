/* Declares the descriptors, and finds the one that a handle names.
 *
 *     constant buffer      struct { vec4 registers[size]; }
 *     raw buffer           struct { word words[]; }
 *     structured buffer    struct { word elements[][size]; }, or as a raw one if the size is 1
 *     counter              struct { uint count; }
 *
 * A range is an array of these. Push constants are one struct, with the registers of each buffer as a member. */
#include "base/profile.h"
#include "emit/spirv/instructions.h"

/* A dynamic index may go past the declared size, and then the size of the bound buffer decides. */

#define MOST_PUSHED 64U /* constant buffers: Direct3D 12 has room for no more */

#define WRITES (IR_ACCESS_WRITE | IR_ACCESS_ATOMIC)
#define READS (IR_ACCESS_READ | IR_ACCESS_ATOMIC)

static uint32_t image_type(struct spirv *s, struct ir_resource *resource)
{
    const struct ir_shape *shape = &ir_shapes[resource->shape];
    bool storage = resource->reg_class == DXL_CLASS_UAV;
    SpvDim dim = shape->axes == 2 ? SpvDim2D : SpvDim3D;
    if (shape->buffer) {
        dim = SpvDimBuffer;
        spirv_need(s, storage ? SPIRV_STORAGE_TEXEL_BUFFER : SPIRV_SAMPLED_TEXEL_BUFFER);
    } else if (shape->axes == 1) {
        dim = SpvDim1D;
        spirv_need(s, storage ? SPIRV_STORAGE_1D : SPIRV_SAMPLED_1D);
    } else if (shape->cube) {
        dim = SpvDimCube;
        spirv_need(s, shape->arrayed ? SPIRV_CUBE_ARRAY : SPIRV_NO_FEATURE);
    }

    if (storage && shape->multisampled) {
        spirv_need(s, SPIRV_STORAGE_SAMPLES);
        spirv_need(s, shape->arrayed ? SPIRV_STORAGE_SAMPLE_ARRAY : SPIRV_NO_FEATURE);
    }

    SpvImageFormat format = storage ? spirv_storage_format(s, resource) : SpvImageFormatUnknown;
    enum ir_kind kind = resource->use.long_atomics ? IR_U64 : resource->kind;
    return spirv_image_type(s, spirv_type(s, kind, 1), dim, shape, storage, format);
}

static uint32_t registers_type(struct spirv *s, const struct ir_resource *resource)
{
    bool open_ended = resource->use.access & IR_ACCESS_INDEXED && !resource->use.sized && !resource->target.pushed;
    uint32_t size = max_u32(resource->size, open_ended ? IR_MOST_CONSTANTS : 1);
    return spirv_array_type(s, spirv_type(s, spirv_kind(resource->kind), 4), size, 16);
}

static uint32_t words_type(struct spirv *s, const struct ir_resource *resource, enum ir_kind kind)
{
    uint32_t element = spirv_type(s, kind, 1);
    uint32_t words = resource->shape == DXL_SHAPE_STRUCTURED_BUFFER ? resource->size : 1;
    if (words > 1)
        element = spirv_array_type(s, element, words, 4);
    return spirv_array_type(s, element, IR_UNBOUNDED, 4 * words);
}

static uint32_t bind(struct spirv *s, const struct ir_resource *resource, SpvStorageClass storage, uint32_t type,
                     uint32_t set, uint32_t binding)
{
    if (resource->count == IR_UNBOUNDED)
        spirv_need(s, SPIRV_UNBOUNDED);
    if (resource->count != 1)
        type = spirv_array_type(s, type, resource->count, 0);
    uint32_t id = spirv_variable(s, storage, type, 0);
    SPIRV_DECORATE(s, id, SpvDecorationDescriptorSet, set);
    SPIRV_DECORATE(s, id, SpvDecorationBinding, binding);
    return id;
}

static uint32_t raw_block_type(struct spirv *s, const struct ir_resource *resource, enum ir_kind kind)
{
    bool constants = resource->reg_class == DXL_CLASS_CBV;
    return spirv_block_type(s, constants ? registers_type(s, resource) : words_type(s, resource, kind), 0);
}

static uint32_t typed_block_type(struct spirv *s, const struct ir_resource *resource)
{
    uint32_t type = spirv_members_type(s, resource->type);
    if (resource->reg_class != DXL_CLASS_CBV)
        return spirv_block_type(s, spirv_array_type(s, type, IR_UNBOUNDED, 4 * resource->size), 0);
    SPIRV_DECORATE(s, type, SpvDecorationBlock);
    return type;
}

static bool has_members(const struct spirv *s, const struct ir_resource *resource)
{
    bool needs_twin = resource->use.access & IR_ACCESS_INDEXED || resource->reg_class != DXL_CLASS_CBV;
    return s->options->typed_buffers && resource->type && !(s->options->consumer && needs_twin);
}

/* The stages of an OpenGL program share their names, and a host finds its textures by them. */
static const char *name_of(const struct spirv *s, const struct ir_resource *resource, const char *suffix)
{
    const char *stage =
        s->options->consumer ? work_format(s->work, "%s_", profile_stage(s->program->interface.stage)) : "";
    if (resource->name && (s->options->debug_names || has_members(s, resource) || resource->role))
        return work_format(s->work, "%s%s%s", stage, resource->name, suffix);
    return work_format(s->work, "%s%c%u%s", stage, ir_class_letter(resource->reg_class), resource->id, suffix);
}

/* `block` is the type of a buffer, or 0. */
static void name_variable(struct spirv *s, const struct ir_resource *resource, uint32_t id, uint32_t block,
                          const char *suffix)
{
    if (!s->options->debug_names && !has_members(s, resource) && !s->options->consumer)
        return;
    const char *name = name_of(s, resource, suffix);
    spirv_name(s, id, name);
    if (block && s->options->consumer)
        spirv_name(s, block, work_format(s->work, "%s_block", name));
}

void spirv_declare_raw_twin(struct spirv *s, ir_ref handle)
{
    const struct ir_resource *resource = ir_resource_of(s->program, handle);
    struct spirv_resource *declared = spirv_resource_of(s, handle);
    uint32_t type = raw_block_type(s, resource, declared->kind);
    declared->variable = bind(s, resource, declared->storage, type, resource->target.set, resource->target.binding);
    name_variable(s, resource, declared->variable, type, "_raw");
}

uint32_t spirv_buffer_view(struct spirv *s, ir_ref handle, enum ir_kind unit)
{
    const struct ir_resource *resource = ir_resource_of(s->program, handle);
    uint32_t *view = &spirv_resource_of(s, handle)->views[unit == IR_U64];
    if (!*view) {
        uint32_t units = spirv_array_type(s, spirv_type(s, unit, 1), IR_UNBOUNDED, ir_kind_bits(unit) / 8);
        uint32_t block = spirv_block_type(s, units, 0);
        *view = bind(s, resource, SpvStorageClassStorageBuffer, block, resource->target.set, resource->target.binding);
        name_variable(s, resource, *view, block, unit == IR_U64 ? "_u64" : "_u16");
    }
    return *view;
}

static void declare_resource(struct spirv *s, struct ir_resource *resource, struct spirv_resource *declared)
{
    if (resource->reg_class == DXL_CLASS_CBV || spirv_is_word_buffer(resource)) {
        declared->storage =
            resource->reg_class == DXL_CLASS_CBV ? SpvStorageClassUniform : SpvStorageClassStorageBuffer;
        declared->kind = resource->use.access & IR_ACCESS_ATOMIC ? IR_U32 : spirv_kind(resource->kind);
        declared->type =
            has_members(s, resource) ? typed_block_type(s, resource) : raw_block_type(s, resource, declared->kind);
    } else {
        declared->storage = SpvStorageClassUniformConstant;
        declared->kind = resource->kind;
        declared->type = resource->reg_class == DXL_CLASS_SAMPLER
                             ? spirv_declare_type(s, SpvOpTypeSampler, (const uint32_t[4]){0}, 0)
                             : image_type(s, resource);
    }
    uint32_t id = bind(s, resource, declared->storage, declared->type, resource->target.set, resource->target.binding);
    *(has_members(s, resource) ? &declared->typed : &declared->variable) = id;
    name_variable(s, resource, id, declared->storage == SpvStorageClassUniformConstant ? 0 : declared->type, "");

    if (resource->use.access & IR_ACCESS_COUNTER) {
        uint32_t type = spirv_block_type(s, spirv_type(s, IR_U32, 1), resource->target.counter_offset);
        declared->counter = bind(s, resource, SpvStorageClassStorageBuffer, type, resource->target.counter_set,
                                 resource->target.counter_binding);
        name_variable(s, resource, declared->counter, type, "_counter");
    }
    if (resource->use.access & (WRITES | IR_ACCESS_COUNTER) && !spirv_stage_is(s, DXL_STAGE_COMPUTE))
        spirv_need(s, spirv_stage_is(s, DXL_STAGE_PIXEL) ? SPIRV_PIXEL_STORES : SPIRV_VERTEX_STORES);
    if (resource->use.access & IR_ACCESS_ATOMIC && resource->kind == IR_F32 && !spirv_is_word_buffer(resource))
        spirv_need(s, SPIRV_FLOAT_EXCHANGE);
    if (resource->ordered && spirv_stage_is(s, DXL_STAGE_PIXEL))
        s->ordered = true;
}

static uint64_t push_end(const struct ir_resource *resource)
{
    return resource->target.push_offset + (uint64_t)16 * resource->size;
}

/* There is no second block for a raw twin. */
static bool pushes_members(const struct spirv *s, const struct ir_resource *resource)
{
    return has_members(s, resource) && !(resource->use.access & IR_ACCESS_INDEXED);
}

/* One block for all the constant buffers that are pushed, in the order of their offsets. */
static void declare_push_constants(struct spirv *s, uint32_t *pushed, uint32_t count)
{
    const struct ir_resource *resources = s->program->interface.resources.items;
    for (uint32_t i = 1; i < count; i++) {
        for (uint32_t j = i; j && resources[pushed[j]].target.push_offset < resources[pushed[j - 1]].target.push_offset;
             j--) {
            uint32_t moved = pushed[j];
            pushed[j] = pushed[j - 1];
            pushed[j - 1] = moved;
        }
    }

    struct spirv_member members[MOST_PUSHED];
    for (uint32_t i = 0; i < count; i++) {
        const struct ir_resource *resource = &resources[pushed[i]];
        if (resource->count != 1 || push_end(resource) > UINT32_MAX ||
            (i && push_end(&resources[pushed[i - 1]]) > resource->target.push_offset))
            work_fail(s->work, DXL_ERROR_ARGUMENT, "b%u is a range, or overlaps other push constants", resource->reg);
        if (resource->use.access & IR_ACCESS_INDEXED)
            work_note(s->work, DXL_NOTE_ASSUMPTION,
                      "b%u is push constants, so its indices must be the same in all invocations", resource->reg);
        uint32_t type =
            pushes_members(s, resource) ? spirv_members_type(s, resource->type) : registers_type(s, resource);
        members[i] = (struct spirv_member){type, resource->target.push_offset, .name = resource->name};
    }

    uint32_t type = spirv_struct_type(s, members, count);
    SPIRV_DECORATE(s, type, SpvDecorationBlock);
    uint32_t variable = spirv_variable(s, SpvStorageClassPushConstant, type, 0);
    for (uint32_t i = 0; i < count; i++) {
        const struct ir_resource *resource = &resources[pushed[i]];
        s->resources[pushed[i]] = (struct spirv_resource){.variable = variable,
                                                          .typed = pushes_members(s, resource) ? variable : 0,
                                                          .member = i,
                                                          .storage = SpvStorageClassPushConstant,
                                                          .kind = spirv_kind(resource->kind)};
    }
}

void spirv_declare_resources(struct spirv *s)
{
    struct ir_interface *interface = &s->program->interface;
    s->resources = WORK_ZEROED(s->work, struct spirv_resource, interface->resources.count);
    uint32_t pushed[MOST_PUSHED], push_count = 0;
    for (uint32_t i = 0; i < interface->resources.count; i++) {
        struct ir_resource *resource = &interface->resources.items[i];
        if (!resource->use.access)
            continue;
        if (!resource->target.pushed)
            declare_resource(s, resource, &s->resources[i]);
        else if (push_count < MOST_PUSHED)
            pushed[push_count++] = i;
        else
            work_fail(s->work, DXL_ERROR_LIMIT, "more than %u constant buffers are push constants", MOST_PUSHED);
    }
    if (push_count)
        declare_push_constants(s, pushed, push_count);
}

static void decorate_access(struct spirv *s, const struct ir_resource *resource, uint32_t id, bool has_twin)
{
    if (!id)
        return;
    if (s->options->consumer == DXL_CONSUMER_HLSL && resource->reg_class == DXL_CLASS_UAV &&
        !(resource->use.access & WRITES))
        return; /* SPIRV-Cross would move it to a `t` register */
    if (!(resource->use.access & WRITES))
        SPIRV_DECORATE(s, id, SpvDecorationNonWritable);
    else if (has_twin)
        SPIRV_DECORATE(s, id, SpvDecorationAliased);
    if (!(resource->use.access & READS))
        SPIRV_DECORATE(s, id, SpvDecorationNonReadable);
    /* Direct3D's fences order every UAV within the group, and Vulkan's only those that are coherent. */
    bool exchanges = s->fences_uavs && resource->use.access & WRITES && resource->use.access & READS;
    if (resource->coherent || resource->ordered || exchanges)
        SPIRV_DECORATE(s, id, SpvDecorationCoherent);
}

void spirv_decorate_access(struct spirv *s)
{
    const struct ir_interface *interface = &s->program->interface;
    for (uint32_t i = 0; i < interface->resources.count; i++) {
        const struct ir_resource *resource = &interface->resources.items[i];
        const struct spirv_resource *declared = &s->resources[i];
        if (resource->reg_class == DXL_CLASS_UAV || spirv_is_word_buffer(resource)) {
            const uint32_t ids[] = {declared->variable, declared->typed, declared->views[0], declared->views[1]};
            bool has_twin = !ids[0] + !ids[1] + !ids[2] + !ids[3] < 3 || ir_is_heap(resource);
            for (size_t k = 0; k < COUNT_OF(ids); k++)
                decorate_access(s, resource, ids[k], has_twin);
        }
    }
}

/* ---- Ranges ---- */

static enum spirv_feature indexing_feature(const struct ir_resource *resource)
{
    bool storage = resource->reg_class == DXL_CLASS_UAV;
    if (resource->reg_class == DXL_CLASS_CBV)
        return SPIRV_UNIFORM_BUFFER_INDEXING;
    if (spirv_is_word_buffer(resource))
        return SPIRV_STORAGE_BUFFER_INDEXING;
    if (resource->shape == DXL_SHAPE_TYPED_BUFFER)
        return storage ? SPIRV_STORAGE_TEXELS_INDEXING : SPIRV_UNIFORM_TEXELS_INDEXING;
    return storage ? SPIRV_STORAGE_IMAGE_INDEXING : SPIRV_SAMPLED_IMAGE_INDEXING;
}

uint32_t spirv_descriptor_index(struct spirv *s, ir_ref handle)
{
    const struct ir_resource *resource = ir_resource_of(s->program, handle);
    if (resource->count == 1)
        return 0;
    ir_ref index = ir_insn_of(s->program, handle)->index;
    if (!ir_is_constant(s->program, index))
        spirv_need(s, indexing_feature(resource));
    if (spirv_is_non_uniform(s, handle))
        spirv_need(s, indexing_feature(resource) + 1);
    return spirv_operand(s, index, IR_U32);
}

uint32_t spirv_mark_non_uniform(struct spirv *s, ir_ref handle, uint32_t id)
{
    if (spirv_is_non_uniform(s, handle)) {
        spirv_need(s, SPIRV_NON_UNIFORM);
        SPIRV_DECORATE(s, id, SpvDecorationNonUniform);
    }
    return id;
}

uint32_t spirv_descriptor(struct spirv *s, ir_ref handle)
{
    const struct spirv_resource *declared = spirv_resource_of(s, handle);
    uint32_t variable = declared->typed ? declared->typed : declared->variable;
    uint32_t index = spirv_descriptor_index(s, handle);
    if (!index)
        return variable;
    uint32_t type = SPIRV_TYPE(s, SpvOpTypePointer, declared->storage, declared->type);
    return spirv_mark_non_uniform(s, handle, SPIRV_RESULT(s, SpvOpAccessChain, type, variable, index));
}
