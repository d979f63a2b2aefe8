/* The default bindings, which never collide when stages are translated apart and put in one pipeline. */
#include "pass/bind.h"

#define COUNTERS 4 /* as a fifth class */
#define FIRST_ADDED 288U
#define PER_STAGE 500U

static const struct {
    uint16_t first, count;
} classes[] = {
    [DXL_CLASS_CBV] = {0, 16},   [DXL_CLASS_SAMPLER] = {16, 16}, [DXL_CLASS_SRV] = {32, 128},
    [DXL_CLASS_UAV] = {160, 64}, [COUNTERS] = {224, 64},
};

static const uint8_t sets[] = {
    [DXL_STAGE_VERTEX] = 0,   [DXL_STAGE_COMPUTE] = 0, [DXL_STAGE_PIXEL] = 1,
    [DXL_STAGE_GEOMETRY] = 2, [DXL_STAGE_HULL] = 3,    [DXL_STAGE_DOMAIN] = 3,
};

struct binder {
    struct work *work;
    uint32_t taken[FIRST_ADDED / 32];
    uint32_t next_added;
};

const char *pass_slot_name(struct work *work, const struct ir_resource *resource)
{
    char letter = ir_class_letter(resource->reg_class);
    return work_format(work, resource->space ? "%c%u:space%u" : "%c%u", letter, resource->reg, resource->space);
}

bool pass_slot_option(struct work *work, const struct ir_interface *interface, const struct ir_resource *resource,
                      const dxl_options *options, dxl_slot_option option, uint32_t *value)
{
    for (uint32_t i = options->setting_count; i--;) {
        const struct setting *setting = &options->settings[i];
        const uint32_t key[] = {resource->reg_class, resource->space, resource->reg, option};
        if (setting->kind == SETTING_SLOT && setting->key[0] >> interface->stage & 1 &&
            !memcmp(setting->key + 1, key, sizeof key)) {
            *value = setting->value;
            return true;
        }
    }
    uint32_t answer = 0;
    if (!options->slot_callback || !options->slot_callback(options->slot_user, interface->stage, resource->reg_class,
                                                           resource->space, resource->reg, option, &answer))
        return false;
    if (!options_slot_takes(resource->reg_class, option, answer))
        work_fail(work, DXL_ERROR_ARGUMENT, "the slot callback's answer %u does not suit option %d of %s", answer,
                  option, pass_slot_name(work, resource));
    *value = answer;
    return true;
}

static uint32_t added_binding(struct binder *binder)
{
    if (binder->next_added == PER_STAGE)
        work_fail(binder->work, DXL_ERROR_LIMIT, "the shader has more resources than the default bindings hold");
    return binder->next_added++;
}

static uint32_t default_binding(struct binder *binder, unsigned reg_class, uint32_t id)
{
    uint32_t binding = classes[reg_class].first + id;
    if (id >= classes[reg_class].count || binder->taken[binding / 32] >> binding % 32 & 1)
        return added_binding(binder);
    binder->taken[binding / 32] |= 1U << binding % 32;
    return binding;
}

static bool needs_comparing_twin(const struct ir_resource *resource, dxl_target target)
{
    return target == DXL_TARGET_WGSL && resource->reg_class == DXL_CLASS_SAMPLER &&
           resource->access & IR_ACCESS_SAMPLE && resource->access & IR_ACCESS_COMPARE;
}

void pass_bind(struct work *work, struct ir_program *program, dxl_target target, const dxl_options *options)
{
    struct ir_interface *interface = &program->interface;
    struct binder binder = {.work = work, .next_added = FIRST_ADDED + (interface->interface_slots > 0)};
    uint32_t base = interface->stage == DXL_STAGE_DOMAIN ? PER_STAGE : 0;
    for (uint32_t i = 0; i < interface->resources.count; i++) {
        struct ir_resource *resource = &interface->resources.items[i];
        if (!resource->access)
            continue;
        resource->set = resource->counter_set = sets[interface->stage];
        if (resource->role == IR_ROLE_CLASS_INSTANCES)
            resource->binding = base + FIRST_ADDED;
        else
            resource->binding = base + default_binding(&binder, resource->reg_class, resource->id);
        if (resource->access & IR_ACCESS_COUNTER)
            resource->counter_binding = base + default_binding(&binder, COUNTERS, resource->id);
        else if (needs_comparing_twin(resource, target))
            resource->counter_binding = base + added_binding(&binder);
    }
    pass_settle_facts(work, program, target, options);
}
