/* A multisampled texture has one layer in WebGPU, so an array of them is a texture for each, and a switch. */
#include "ir/construct.h"
#include "pass/formats.h"
#include "pass/webgpu/webgpu.h"

static ir_ref fetch(struct rewriter *r, struct ir_insn insn, uint32_t first, uint32_t layers)
{
    struct code *c = &r->code;
    ir_ref layer = ir_slice(insn.address, 2, 1);
    ir_ref *texel = code_variable(c, formats_outside(c, ir_resource_of(r->to, insn.handle)));
    insn.address = ir_slice(insn.address, 0, 2);
    code_switch(c, layer);
    for (uint32_t i = 0; i < layers; i++) {
        code_case(c, i);
        insn.handle = code_resource(c, first + i);
        *texel = rewrite_copy(r, &insn);
    }
    code_end(c);
    return *texel;
}

static ir_ref replace(struct rewriter *r, const struct ir_insn *insn)
{
    const struct ir_resource *array = webgpu_accessed(r->to, insn);
    if (!array || array->shape != DXL_SHAPE_2D_MS_ARRAY)
        return rewrite_copy(r, insn);
    const uint32_t *firsts = r->rules->state;
    uint32_t first = firsts[ir_insn_of(r->to, insn->handle)->imm];
    uint32_t layers = r->to->interface.resources.items[first].target.layers;
    if (insn->op == IR_FETCH)
        return fetch(r, *insn, first, layers);

    struct ir_insn query = *insn;
    query.handle = code_resource(&r->code, first);
    if (insn->op == IR_SAMPLES)
        return rewrite_copy(r, &query);
    query.width = 2;
    ir_ref size = rewrite_copy(r, &query);
    return CODE_U(&r->code, "vec(size, #layers)", size, layers);
}

/* For each resource, the last layer that the code may name. Asking for the number of layers names them all. */
static uint32_t *find_last_layers(struct work *work, const struct ir_program *program)
{
    uint32_t *lasts = WORK_ZEROED(work, uint32_t, program->interface.resources.count);
    for (uint32_t i = 0; i < program->insns.count; i++) {
        const struct ir_insn *insn = &program->insns.items[i];
        const struct ir_resource *array = webgpu_accessed(program, insn);
        if (!array || array->shape != DXL_SHAPE_2D_MS_ARRAY)
            continue;
        uint32_t *last = &lasts[ir_insn_of(program, insn->handle)->imm];
        if (insn->op == IR_FETCH)
            *last = max_u32(*last, ir_upper_bound(program, ir_component_source(program, insn->address, 2)));
        else if (insn->op == IR_SIZE && insn->read >> 2 & 1)
            *last = UINT32_MAX;
    }
    return lasts;
}

/* The layout that is kept must not depend on what has become constant. */
static uint32_t settle_layers(struct work *work, const struct ir_interface *interface, const struct ir_resource *array,
                              uint32_t last, const dxl_options *options)
{
    uint32_t layers;
    if (pass_slot_option(work, interface, array, options, DXL_SLOT_LAYERS, &layers))
        return layers;
    if (last < WEBGPU_LONGEST_RANGE && !options->keep_layout)
        return last + 1;
    const char *slot = pass_slot_name(work, array);
    work_fail(work, DXL_ERROR_UNSUPPORTED,
              "WebGPU has no multisampled arrays, and nothing tells how many layers %s has; to give each a binding, "
              "state --layers %s=N",
              slot, slot);
}

struct ir_program *webgpu_layers(struct work *work, struct ir_program *program, const dxl_options *options)
{
    struct ir_interface *interface = &program->interface;
    uint32_t declared = interface->resources.count;
    uint32_t *firsts = WORK_NEW(work, uint32_t, declared);
    const uint32_t *lasts = find_last_layers(work, program);
    for (uint32_t i = 0; i < declared; i++) {
        struct ir_resource layer = interface->resources.items[i];
        if (!layer.use.access || layer.shape != DXL_SHAPE_2D_MS_ARRAY)
            continue;
        interface->resources.items[i].use.access = 0;
        firsts[i] = interface->resources.count;
        layer.shape = DXL_SHAPE_2D_MS;
        for (layer.target.layers = (uint8_t)settle_layers(work, interface, &layer, lasts[i], options);
             layer.target.layer < layer.target.layers; layer.target.layer++)
            webgpu_add_resource(work, interface, layer);
    }
    return webgpu_rewrite(work, program, options, (struct rewrite_rules){.replace = replace, .state = firsts});
}
