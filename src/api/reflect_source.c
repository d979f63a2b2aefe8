#include "api/reflect_source.h"

#include "dxbc/ifce.h"
#include "dxbc/rdef.h"
#include "dxbc/signature.h"

static void add_signatures(struct work *work, const struct dxbc_container *container, struct reflect_source *source)
{
    static const enum dxbc_signature_kind kinds[REFLECT_SIGNATURES] = {[DXL_SIGNATURE_INPUT] = DXBC_INPUTS,
                                                                       [DXL_SIGNATURE_OUTPUT] = DXBC_OUTPUTS,
                                                                       [DXL_SIGNATURE_PATCH_CONSTANT] =
                                                                           DXBC_PATCH_CONSTANTS};
    for (unsigned kind = 0; kind < REFLECT_SIGNATURES; kind++) {
        struct dxbc_signature signature = dxbc_signature_read(work, container, kinds[kind]);
        for (const struct dxbc_element *element = signature.elements; signature.count--; element++)
            *ARRAY_PUSH(work, source->signatures[kind]) =
                (dxl_signature_element){.semantic = element->name,
                                        .semantic_index = element->semantic_index,
                                        .system_value = element->system_value,
                                        .component_type = element->component_type,
                                        .precision = element->precision,
                                        .register_index = element->register_index,
                                        .mask = element->mask,
                                        .usage_mask = element->usage_mask,
                                        .stream = element->stream};
    }
}

static struct reflect_member member_of(struct work *work, const char *name, uint32_t offset,
                                       const struct dxbc_type *type)
{
    struct reflect_member *members = WORK_NEW(work, struct reflect_member, type->member_count);
    for (uint32_t i = 0; i < type->member_count; i++)
        members[i] = member_of(work, type->members[i].name, type->members[i].offset, &type->members[i].type);
    return (struct reflect_member){{.name = name,
                                    .type_name = type->name,
                                    .offset = offset,
                                    .type_class = type->type_class,
                                    .base_type = type->base,
                                    .rows = type->rows,
                                    .columns = type->columns,
                                    .elements = type->elements},
                                   {members, type->member_count}};
}

static void add_layouts(struct work *work, const struct dxbc_container *container, struct reflect_source *source)
{
    struct dxbc_buffers buffers = dxbc_rdef_buffers(work, container);
    for (const struct dxbc_buffer *buffer = buffers.items; buffers.count--; buffer++) {
        struct reflect_member *members = WORK_NEW(work, struct reflect_member, buffer->variable_count);
        for (uint32_t i = 0; i < buffer->variable_count; i++) {
            const struct dxbc_variable *variable = &buffer->variables[i];
            members[i] = member_of(work, variable->name, variable->offset, &variable->type);
            members[i].member.size = variable->size;
            members[i].member.used = variable->flags & D3D_SVF_USED;
            if (variable->default_value)
                members[i].member.default_value = (dxl_bytes){variable->default_value, variable->size};
        }
        *ARRAY_PUSH(work, source->layouts) =
            (struct reflect_layout){{buffer->name, buffer->kind, buffer->size}, {members, buffer->variable_count}};
    }
}

static uint32_t slot_or_none(uint16_t slot)
{
    return slot == DXBC_NO_SLOT ? DXL_NONE : slot;
}

static void add_class_linkage(struct work *work, const struct dxbc_container *container, struct reflect_source *source)
{
    struct dxbc_linkage linkage = dxbc_ifce_read(work, container);
    for (const struct dxbc_class_type *type = linkage.types; linkage.type_count--; type++)
        *ARRAY_PUSH(work, source->class_types) =
            (dxl_class_type){type->name, type->constant_size, type->texture_count, type->sampler_count};
    for (const struct dxbc_class_instance *instance = linkage.instances; linkage.instance_count--; instance++)
        *ARRAY_PUSH(work, source->class_instances) =
            (dxl_class_instance){.name = instance->name,
                                 .type = instance->type,
                                 .elements = instance->element_count,
                                 .constant_buffer = instance->buffer,
                                 .constant_offset = instance->buffer_offset,
                                 .first_texture = slot_or_none(instance->first_texture),
                                 .first_sampler = slot_or_none(instance->first_sampler)};
    uint32_t first_slot = 0;
    for (const struct dxbc_slot_run *run = linkage.runs; linkage.run_count--; run++) {
        for (uint32_t i = 0; i < run->choice_count; i++)
            *ARRAY_PUSH(work, source->class_choices) =
                (dxl_class_choice){first_slot, run->span, run->choices[i].type, run->choices[i].function_table};
        first_slot += run->span;
    }
}

const struct reflect_source *api_reflect_source(struct work *work, const dxl_shader *shader)
{
    struct reflect_source *source = WORK_ZEROED(work, struct reflect_source, 1);
    struct dxbc_container container;
    if (!api_container_of(work, shader, &container)) /* a program that was parsed from the IR's text */
        return source;
    add_signatures(work, &container, source);
    add_layouts(work, &container, source);
    add_class_linkage(work, &container, source);
    return source;
}
