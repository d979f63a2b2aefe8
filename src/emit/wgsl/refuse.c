/* Everything that the WGSL emitter refuses. Whatever else WGSL lacks is approximated where it is printed. */
#include "emit/wgsl/writer.h"

static _Noreturn void refuse(struct work *work, const char *what)
{
    work_fail(work, DXL_ERROR_UNSUPPORTED, "WGSL has no %s; --spirv takes this shader", what);
}

static void check_stage(struct work *work, dxl_stage stage)
{
    if (stage == DXL_STAGE_GEOMETRY)
        refuse(work, "geometry shaders");
    if (stage == DXL_STAGE_HULL)
        refuse(work, "hull shaders");
    if (stage == DXL_STAGE_DOMAIN)
        refuse(work, "domain shaders");
}

static void check_varying(struct work *work, const struct ir_varying *varying)
{
    if (varying->system == IR_SYSTEM_NONE && varying->location >= WGSL_MOST_LOCATIONS)
        work_fail(work, DXL_ERROR_LIMIT, "location %u is past the %u that a stage has", varying->location,
                  WGSL_MOST_LOCATIONS);
    if (!varying->used)
        return;
    if (varying->system == IR_SYSTEM_CULL_DISTANCE)
        refuse(work, "cull distances");
    if (varying->system == IR_SYSTEM_STENCIL_REF)
        refuse(work, "stencil reference output");
    if (varying->system == IR_SYSTEM_INNER_COVERAGE)
        refuse(work, "inner coverage");
}

static void check_format(struct work *work, const struct ir_interface *interface, const struct ir_resource *resource)
{
    const struct wgsl_format *format = wgsl_format_of(resource->format);
    bool is_buffer = resource->shape == DXL_SHAPE_TYPED_BUFFER;
    bool both_ways = wgsl_is_writable(interface, resource) && (resource->access & IR_ACCESS_READ);
    if (!format || (!is_buffer && (both_ways ? format->both_ways : format->one_way) == WGSL_NEVER))
        refuse(work, work_format(work, "DXGI format %u for %c%u, as this shader uses it", resource->format,
                                 ir_class_letter(resource->reg_class), resource->reg));
    if ((resource->access & IR_ACCESS_ATOMIC) && (format->bits[0] != 32 || format->bits[1]))
        refuse(work, "atomics on elements other than one word");
}

static void check_resource(struct work *work, const struct ir_interface *interface, const struct ir_resource *resource)
{
    const struct ir_shape *shape = &ir_shapes[resource->shape];
    bool is_texture = resource->shape != DXL_SHAPE_NONE && !shape->buffer;
    bool is_uav = resource->reg_class == DXL_CLASS_UAV;
    if (resource->pushed)
        refuse(work, "push constants that every browser takes");
    if (resource->ordered)
        refuse(work, "rasterizer-ordered views");
    if (shape->multisampled && shape->arrayed)
        refuse(work, "multisampled texture arrays");
    if (is_texture && (resource->access & IR_ACCESS_ATOMIC))
        refuse(work, "atomics on typed textures");
    if (is_texture && (resource->access & IR_ACCESS_COMPARE) && !resource->depth)
        refuse(work, "comparison on a texture that is not a depth texture");
    if (resource->depth && resource->shape == DXL_SHAPE_3D)
        refuse(work, "3D depth textures");
    if (resource->shape == DXL_SHAPE_TYPED_BUFFER || (is_texture && is_uav))
        check_format(work, interface, resource);
}

/* A range of which the code names only one register becomes that register. */
static void narrow_range(struct work *work, struct ir_program *program, const struct ir_insn *handle, uint32_t *chosen)
{
    struct ir_resource *resource = &program->interface.resources.items[handle->imm];
    if (!ir_is_constant(program, handle->arg[0]))
        refuse(work, "descriptor arrays");
    uint32_t index = ir_constant_word(program, handle->arg[0], 0);
    if (resource->count != 1) {
        resource->count = 1;
        resource->reg += index;
        chosen[handle->imm] = index;
    }
    if (chosen[handle->imm] != index)
        refuse(work, "descriptor arrays");
}

static void check_code(struct work *work, struct ir_program *program)
{
    uint32_t *chosen = NULL;
    for (uint32_t i = 1; i < program->insns.count; i++) {
        const struct ir_insn *insn = &program->insns.items[i];
        if (insn->op >= IR_DNEG && insn->op <= IR_UTOD)
            refuse(work, "doubles");
        if (insn->op >= IR_SAMPLE && insn->op <= IR_SAMPLE_GRAD && insn->kind != IR_F32)
            refuse(work, "sampling of integer textures");
        if (insn->op == IR_RESOURCE && insn->arg[0]) {
            chosen = chosen ? chosen : WORK_ZEROED(work, uint32_t, program->interface.resources.count);
            narrow_range(work, program, insn, chosen);
        }
    }
}

void wgsl_refuse(struct work *work, struct ir_program *program)
{
    const struct ir_interface *interface = &program->interface;
    check_stage(work, interface->stage);
    check_code(work, program);
    for (uint32_t i = 0; i < interface->varyings.count; i++)
        check_varying(work, &interface->varyings.items[i]);
    for (uint32_t i = 0; i < interface->resources.count; i++) {
        if (interface->resources.items[i].access)
            check_resource(work, interface, &interface->resources.items[i]);
    }
}
