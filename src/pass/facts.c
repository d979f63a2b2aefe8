/* The facts that DXBC lacks: formats, whether a texture holds depth, how much of a buffer is bound. The options state
 * them; otherwise they are guessed from the code, with a note that names the option. */
#include "base/directx.h"
#include "base/dxgi.h"
#include "pass/bind.h"

/* fxc fills the lanes that a texel's type lacks by repeating one that it has. */
static unsigned written_channels(const struct ir_program *program, ir_ref texel)
{
    uint32_t lanes[4];
    const struct ir_insn *insn = ir_insn_of(program, texel);
    for (unsigned i = 0; i < 4; i++)
        lanes[i] = insn->op == IR_CONST ? ir_constant_word(program, texel, i) : ir_lane(texel, i);
    for (unsigned last = 3; last; last--) {
        bool repeats = false;
        for (unsigned i = 0; i < last; i++)
            repeats = repeats || lanes[i] == lanes[last];
        if (!repeats)
            return last + 1;
    }
    return 1;
}

void pass_note_channels(struct ir_program *program)
{
    for (uint32_t i = 0; i < program->insns.count; i++) {
        const struct ir_insn *insn = &program->insns.items[i];
        if (insn->op != IR_FETCH && insn->op != IR_WRITE)
            continue;
        struct ir_resource *resource = ir_resource_of(program, insn->arg[0]);
        unsigned channels =
            insn->op == IR_WRITE ? written_channels(program, insn->arg[2]) : highest_bit(insn->read | 1) + 1;
        resource->channels = max_u32(resource->channels, channels);
    }
}

static uint32_t plain_format(const struct ir_resource *resource, unsigned channels)
{
    static const uint8_t formats[][3] = {
        [IR_U32] = {DXGI_FORMAT_R32_UINT, DXGI_FORMAT_R32G32_UINT, DXGI_FORMAT_R32G32B32A32_UINT},
        [IR_I32] = {DXGI_FORMAT_R32_SINT, DXGI_FORMAT_R32G32_SINT, DXGI_FORMAT_R32G32B32A32_SINT},
        [IR_F32] = {DXGI_FORMAT_R32_FLOAT, DXGI_FORMAT_R32G32_FLOAT, DXGI_FORMAT_R32G32B32A32_FLOAT},
    };
    return formats[resource->kind][(channels > 1) + (channels > 2)];
}

struct facts {
    struct work *work;
    struct ir_program *program;
    dxl_target target;
    const dxl_options *options;
    bool channels_noted;
};

static uint32_t guess_format(struct facts *facts, uint32_t index)
{
    const struct ir_interface *interface = &facts->program->interface;
    const struct ir_resource *resource = &interface->resources.items[index];
    /* Unless the shader asks for more, Direct3D promises to load only the formats of one 32-bit channel. */
    bool narrow =
        resource->reg_class == DXL_CLASS_UAV && resource->access & IR_ACCESS_READ && !interface->wide_uav_loads;
    /* Drivers load more than that, though, and so can a Vulkan device that needs no format. */
    bool formatless =
        facts->target == DXL_TARGET_SPIRV &&
        (resource->normalized || options_device_has(facts->options, "shaderStorageImageReadWithoutFormat"));
    if (narrow && !formatless)
        return plain_format(resource, 1);
    if (facts->target == DXL_TARGET_SPIRV)
        return DXGI_FORMAT_UNKNOWN;
    if (resource->normalized)
        return resource->is_signed ? DXGI_FORMAT_R8G8B8A8_SNORM : DXGI_FORMAT_R8G8B8A8_UNORM;
    if (!facts->channels_noted)
        pass_note_channels(facts->program);
    facts->channels_noted = true;
    return plain_format(resource, resource->channels);
}

static void check_format(const struct facts *facts, const struct ir_resource *resource)
{
    const char *name = dxgi_name(resource->format);
    enum ir_kind kind = strstr(name, "_UINT") ? IR_U32 : strstr(name, "_SINT") ? IR_I32 : IR_F32;
    bool atomic = resource->access & IR_ACCESS_ATOMIC;
    /* A tbuffer is read as plain words, whatever its view's format. */
    if (resource->reg_class == DXL_CLASS_UAV &&
        (kind != resource->kind || (atomic && resource->format != plain_format(resource, 1))))
        work_fail(facts->work, DXL_ERROR_ARGUMENT, "%s cannot have the format %s, since the shader %s",
                  pass_slot_name(facts->work, resource), name,
                  kind != resource->kind ? "declares texels of another type" : "uses it atomically");
}

static void settle_format(struct facts *facts, uint32_t index)
{
    struct ir_resource *resource = &facts->program->interface.resources.items[index];
    if (resource->format) /* a buffer of words that is bound as texels */
        return;
    bool stated = pass_slot_option(facts->work, &facts->program->interface, resource, facts->options, DXL_SLOT_FORMAT,
                                   &resource->format);
    if (resource->format)
        check_format(facts, resource);
    if (resource->access & IR_ACCESS_ATOMIC) { /* which Direct3D allows on nothing else */
        resource->format = plain_format(resource, 1);
        return;
    }
    if (stated && (resource->format || facts->target == DXL_TARGET_SPIRV))
        return;
    resource->format = guess_format(facts, index);
    if (resource->format) {
        const char *slot = pass_slot_name(facts->work, resource);
        work_note(facts->work, DXL_NOTE_ASSUMPTION, "%s is taken to have the format %s; state it with --format %s=NAME",
                  slot, dxgi_name(resource->format), slot);
    }
}

static void settle_texture(const struct facts *facts, struct ir_resource *texture)
{
    const struct ir_interface *interface = &facts->program->interface;
    uint32_t depth = false, unfilterable = false;
    bool stated = pass_slot_option(facts->work, interface, texture, facts->options, DXL_SLOT_DEPTH, &depth);
    pass_slot_option(facts->work, interface, texture, facts->options, DXL_SLOT_UNFILTERABLE, &unfilterable);
    texture->unfilterable = unfilterable && texture->kind == IR_F32;
    texture->depth = depth || texture->access & IR_ACCESS_COMPARE;

    const char *slot = texture->depth ? pass_slot_name(facts->work, texture) : NULL;
    if (depth && (texture->kind != IR_F32 || texture->shape == DXL_SHAPE_3D))
        work_fail(facts->work, DXL_ERROR_ARGUMENT, "%s holds integers or is 3D, so it cannot be a depth texture", slot);
    if (texture->depth && !stated)
        work_note(facts->work, DXL_NOTE_ASSUMPTION,
                  "%s is sampled with comparison, so it is taken to be a depth texture; state that with --depth %s",
                  slot, slot);
}

/* Some engines declare a short array, and bind a long one. */
static void note_size(const struct facts *facts, const struct ir_resource *buffer)
{
    uint32_t bytes;
    if ((facts->target == DXL_TARGET_SPIRV && !buffer->sized) || buffer->role != IR_ROLE_DECLARED ||
        pass_slot_option(facts->work, &facts->program->interface, buffer, facts->options, DXL_SLOT_SIZE, &bytes))
        return;
    const char *slot = pass_slot_name(facts->work, buffer);
    if (buffer->size < IR_MOST_CONSTANTS)
        work_note(facts->work, DXL_NOTE_ASSUMPTION,
                  "%s is indexed, and reads 0 past its declared %u bytes; if more is bound, state that with "
                  "--bound-size %s=BYTES or --long-constants",
                  slot, buffer->size * 16, slot);
    else if (buffer->open_ended && !facts->options->long_constants)
        work_note(facts->work, DXL_NOTE_ASSUMPTION,
                  "%s is indexed past its declared size, so 64 KiB are taken to be bound; state less with "
                  "--bound-size %s=BYTES",
                  slot, slot);
}

void pass_settle_facts(struct work *work, struct ir_program *program, dxl_target target, const dxl_options *options)
{
    struct facts facts = {work, program, target, options, false};
    for (uint32_t i = 0; i < program->interface.resources.count; i++) {
        struct ir_resource *resource = &program->interface.resources.items[i];
        if (resource->access & IR_ACCESS_INDEXED)
            note_size(&facts, resource);
        bool has_texels =
            resource->access && resource->shape != DXL_SHAPE_NONE && resource->shape < DXL_SHAPE_RAW_BUFFER;
        if (has_texels &&
            (resource->reg_class == DXL_CLASS_UAV || (target == DXL_TARGET_WGSL && ir_shapes[resource->shape].buffer)))
            settle_format(&facts, i);
        else if (has_texels && target == DXL_TARGET_WGSL)
            settle_texture(&facts, resource);

        uint32_t both = false;
        if (resource->access && resource->reg_class == DXL_CLASS_UAV)
            pass_slot_option(work, &program->interface, resource, options, DXL_SLOT_READ_WRITE, &both);
        if (both)
            resource->access |= IR_ACCESS_READ | IR_ACCESS_WRITE;
    }
}
