/* Textures and typed buffers: fetches, writes, samples and queries. */
#include "emit/spirv/instructions.h"

/* The operands of an image instruction. The optional ones come last, under a mask and in the order of its bits. */
struct operands {
    uint32_t words[12];
    unsigned count;
    unsigned mask_at; /* or 0 */
};

static void add(struct operands *list, uint32_t id)
{
    list->words[list->count++] = id;
}

static void add_optional(struct operands *list, SpvImageOperandsMask which, uint32_t id)
{
    if (!list->mask_at) {
        list->mask_at = list->count;
        add(list, SpvImageOperandsMaskNone);
    }
    list->words[list->mask_at] |= which;
    add(list, id);
}

/* An image or a sampler. */
static uint32_t load_handle(struct spirv *s, ir_ref handle)
{
    uint32_t id = spirv_recall(s, ir_value(handle));
    if (id)
        return id;
    uint32_t pointer = spirv_descriptor(s, handle);
    id = SPIRV_RESULT(s, SpvOpLoad, spirv_resource_of(s, handle)->type, pointer);
    return spirv_remember(s, ir_value(handle), spirv_mark_non_uniform(s, handle, id));
}

static uint32_t sampled_image(struct spirv *s, const struct ir_insn *insn)
{
    ir_ref texture = insn->handle, sampler = insn->sampler;
    struct spirv_resource *declared = spirv_resource_of(s, texture);
    if (declared->sampled.label == s->label && declared->sampled.texture == texture &&
        declared->sampled.sampler == sampler)
        return declared->sampled.id;

    uint32_t image = load_handle(s, texture);
    uint32_t filter = load_handle(s, sampler);
    uint32_t id =
        SPIRV_RESULT(s, SpvOpSampledImage, SPIRV_TYPE(s, SpvOpTypeSampledImage, declared->type), image, filter);
    spirv_mark_non_uniform(s, spirv_is_non_uniform(s, texture) ? texture : sampler, id);

    declared->sampled.texture = texture;
    declared->sampled.sampler = sampler;
    declared->sampled.label = s->label;
    return declared->sampled.id = id;
}

/* ---- Feedback ---- */

static uint32_t residency_variable(struct spirv *s, uint32_t value)
{
    if (!s->spills[value].second)
        s->spills[value].second = spirv_plain_variable(s, SpvStorageClassFunction, IR_U32, 1, spirv_number(s, 0));
    return s->spills[value].second;
}

void spirv_resident(struct spirv *s, uint32_t value, const struct ir_insn *insn)
{
    if (spirv_lacks(s, SPIRV_RESIDENCY)) { /* so no texture is tiled */
        spirv_define(s, value, spirv_scalar(s, IR_BOOL, true), IR_BOOL, 1);
        return;
    }
    uint32_t access = ir_value(insn->access);
    uint32_t code = s->values[access].id + 1;
    if (s->spills) {
        uint32_t variable = residency_variable(s, access);
        code = SPIRV_RESULT(s, SpvOpLoad, spirv_type(s, IR_U32, 1), variable);
    }
    spirv_define(s, value, SPIRV_RESULT(s, SpvOpImageSparseTexelsResident, spirv_type(s, IR_BOOL, 1), code), IR_BOOL,
                 1);
}

/* Defines the value by an instruction that gives texels, or by its twin that also gives a residency code.
 * The code has the ID after that of the texels. */
static void read_texels(struct spirv *s, uint32_t value, const SpvOp ops[2], unsigned width,
                        const struct operands *list)
{
    const struct ir_insn *insn = &s->program->insns.items[value];
    enum ir_kind kind = spirv_resource_of(s, insn->handle)->kind;
    if (ir_resource_of(s->program, insn->handle)->use.long_atomics) {
        if (insn->flags & IR_FEEDBACK && !spirv_lacks(s, SPIRV_RESIDENCY))
            work_fail(s->work, DXL_ERROR_UNSUPPORTED, "a texture with 64-bit atomics cannot report its residency");
        uint32_t texel = spirv_result(s, ops[0], spirv_type(s, IR_U64, 4), list->words, list->count);
        spirv_define(s, value, spirv_texel_of_pair(s, texel), IR_U32, 4);
        return;
    }
    uint32_t type = spirv_type(s, kind, width);
    if (!(insn->flags & IR_FEEDBACK) || spirv_lacks(s, SPIRV_RESIDENCY)) {
        spirv_define(s, value, spirv_result(s, ops[0], type, list->words, list->count), kind, width);
        return;
    }

    spirv_need(s, SPIRV_RESIDENCY);
    uint32_t code_type = spirv_type(s, IR_U32, 1);
    uint32_t pair = spirv_result(s, ops[1], SPIRV_TYPE(s, SpvOpTypeStruct, code_type, type), list->words, list->count);
    spirv_define(s, value, SPIRV_RESULT(s, SpvOpCompositeExtract, type, pair, 1), kind, width);
    uint32_t code = SPIRV_RESULT(s, SpvOpCompositeExtract, code_type, pair, 0);
    if (s->spills)
        SPIRV_DO(s, SpvOpStore, residency_variable(s, value), code);
}

#define WITH_SPARSE(name) ((const SpvOp[]){SpvOpImage##name, SpvOpImageSparse##name})

/* ---- Without a sampler ---- */

void spirv_fetch(struct spirv *s, uint32_t value, const struct ir_insn *insn)
{
    const struct ir_resource *resource = ir_resource_of(s->program, insn->handle);
    const struct ir_shape *shape = &ir_shapes[resource->shape];

    struct operands list = {{load_handle(s, insn->handle)}, .count = 1};
    add(&list, spirv_operand(s, insn->address, IR_U32));
    if (insn->mip_or_sample)
        add_optional(&list, shape->multisampled ? SpvImageOperandsSampleMask : SpvImageOperandsLodMask,
                     spirv_operand(s, insn->mip_or_sample, IR_U32));
    read_texels(s, value, resource->reg_class == DXL_CLASS_UAV ? WITH_SPARSE(Read) : WITH_SPARSE(Fetch), 4, &list);
}

void spirv_write_texel(struct spirv *s, const struct ir_insn *insn)
{
    const struct ir_resource *resource = ir_resource_of(s->program, insn->handle);
    const struct ir_shape *shape = &ir_shapes[resource->shape];
    uint32_t image = load_handle(s, insn->handle);
    uint32_t coordinates = spirv_operand(s, ir_slice(insn->address, 0, shape->coordinates), IR_U32);
    uint32_t texel = resource->use.long_atomics
                         ? spirv_pair_of_texel(s, insn->texel)
                         : spirv_operand(s, insn->texel, spirv_resource_of(s, insn->handle)->kind);
    if (shape->multisampled)
        SPIRV_DO(s, SpvOpImageWrite, image, coordinates, texel, SpvImageOperandsSampleMask,
                 spirv_operand(s, ir_slice(insn->address, shape->coordinates, 1), IR_U32));
    else
        SPIRV_DO(s, SpvOpImageWrite, image, coordinates, texel);
}

/* ---- With a sampler ---- */

static void add_constant_offset(struct spirv *s, struct operands *list, const struct ir_insn *insn, unsigned axes)
{
    if (!(insn->imm & ((1U << 4 * axes) - 1)))
        return;
    uint32_t offset[3];
    for (unsigned axis = 0; axis < 3; axis++)
        offset[axis] = (uint32_t)ir_texel_offset(insn, axis);
    add_optional(list, SpvImageOperandsConstOffsetMask, spirv_constant(s, IR_I32, offset, axes));
}

static void add_float(struct spirv *s, struct operands *list, SpvImageOperandsMask which, ir_ref ref)
{
    if (ref)
        add_optional(list, which, spirv_operand(s, ref, IR_F32));
}

static void gather(struct spirv *s, uint32_t value, struct operands *list, const struct ir_shape *shape)
{
    const struct ir_insn *insn = &s->program->insns.items[value];
    ir_ref offset = insn->offset, reference = ir_reference(insn);

    add(list, reference ? spirv_operand(s, reference, IR_F32) : spirv_number(s, ir_gather_channel(insn)));
    if (offset) {
        spirv_need(s, SPIRV_GATHER_OFFSET);
        add_optional(list, SpvImageOperandsOffsetMask, spirv_operand(s, offset, IR_I32));
    } else {
        add_constant_offset(s, list, insn, shape->axes);
    }
    read_texels(s, value, reference ? WITH_SPARSE(DrefGather) : WITH_SPARSE(Gather), 4, list);
}

void spirv_sample(struct spirv *s, uint32_t value, const struct ir_insn *insn)
{
    const struct ir_shape *shape = &ir_shapes[ir_resource_of(s->program, insn->handle)->shape];
    struct operands list = {{sampled_image(s, insn)}, .count = 1};
    add(&list, spirv_operand(s, insn->coordinates, IR_F32));
    if (insn->op == IR_GATHER) {
        gather(s, value, &list, shape);
        return;
    }

    ir_ref reference = ir_reference(insn), least = ir_least_level(insn);
    if (reference)
        add(&list, spirv_operand(s, reference, IR_F32));
    if (insn->op == IR_SAMPLE_GRAD) {
        add_float(s, &list, SpvImageOperandsGradMask, insn->gradients[0]);
        add_float(s, &list, SpvImageOperandsGradMask, insn->gradients[1]);
    } else {
        add_float(s, &list, insn->op == IR_SAMPLE ? SpvImageOperandsBiasMask : SpvImageOperandsLodMask, insn->level);
    }
    add_constant_offset(s, &list, insn, shape->axes);
    add_float(s, &list, SpvImageOperandsMinLodMask, least);
    spirv_need(s, least ? SPIRV_MIN_LOD : SPIRV_NO_FEATURE);

    bool implicit = insn->op == IR_SAMPLE;
    if (reference)
        read_texels(s, value, implicit ? WITH_SPARSE(SampleDrefImplicitLod) : WITH_SPARSE(SampleDrefExplicitLod), 1,
                    &list);
    else
        read_texels(s, value, implicit ? WITH_SPARSE(SampleImplicitLod) : WITH_SPARSE(SampleExplicitLod), 4, &list);
}

/* ---- Queries ---- */

void spirv_query(struct spirv *s, uint32_t value, const struct ir_insn *insn)
{
    const struct ir_resource *resource = ir_resource_of(s->program, insn->handle);
    if (insn->op == IR_SIZE && spirv_is_word_buffer(resource)) {
        spirv_buffer_size(s, value);
        return;
    }

    spirv_need(s, SPIRV_IMAGE_QUERY);
    if (insn->op == IR_QUERY_LOD && spirv_stage_is(s, DXL_STAGE_COMPUTE))
        spirv_need(s, SPIRV_COMPUTE_QUADS);
    uint32_t image = insn->op == IR_QUERY_LOD ? sampled_image(s, insn) : load_handle(s, insn->handle);
    uint32_t type = spirv_type(s, insn->kind, insn->width);
    uint32_t id;
    if (insn->op == IR_QUERY_LOD)
        id = SPIRV_RESULT(s, SpvOpImageQueryLod, type, image, spirv_operand(s, insn->coordinates, IR_F32));
    else if (insn->op != IR_SIZE)
        id = SPIRV_RESULT(s, insn->op == IR_LEVELS ? SpvOpImageQueryLevels : SpvOpImageQuerySamples, type, image);
    else if (insn->mip)
        id = SPIRV_RESULT(s, SpvOpImageQuerySizeLod, type, image, spirv_operand(s, insn->mip, IR_U32));
    else
        id = SPIRV_RESULT(s, SpvOpImageQuerySize, type, image);
    spirv_define(s, value, id, insn->kind, insn->width);
}
