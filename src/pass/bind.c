/* Where each resource is bound. By default that never collides when stages are translated apart and put in one
 * pipeline; nor does it in the compact layout, where hull and domain shaders take turns in their set. */
#include "pass/bind.h"

#include "base/map.h"
#include "ir/known.h"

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
    struct ir_interface *interface;
    const dxl_options *options;
    dxl_stage stage;
    uint32_t taken[FIRST_ADDED / 32];
    struct map stated; /* the bindings that the options place in the stage's own set, which the compact layout skips */
    uint32_t next;     /* of the added ones, or of the compact layout */
};

const char *pass_slot_name(struct work *work, const struct ir_resource *resource)
{
    if (resource->role == IR_ROLE_PLAN)
        return resource->name;
    if (resource->role != IR_ROLE_DECLARED)
        return resource->role == IR_ROLE_DRAW_BASES ? "draw-bases" : "class-instances";
    char letter = ir_class_letter(resource->reg_class);
    return work_format(work, resource->space ? "%c%u:space%u" : "%c%u", letter, resource->reg, resource->space);
}

bool pass_slot_option(struct work *work, const struct ir_interface *interface, const struct ir_resource *resource,
                      const dxl_options *options, dxl_slot_option option, uint32_t *value)
{
    if (!pass_has_slot_options(options))
        return false;
    dxl_stage stage = ir_source_of(interface)->stage;
    struct ir_word where = ir_register_of(resource);
    const uint32_t key[] = {resource->reg_class, where.space, where.reg, option};
    for (uint32_t i = options->setting_count; i--;) {
        const struct setting *setting = &options->settings[i];
        if (setting->kind == SETTING_SLOT && setting->key[0] >> stage & 1 &&
            !memcmp(setting->key + 1, key, sizeof key)) {
            *value = setting->value;
            return true;
        }
    }
    uint32_t answer = 0;
    if (!options->slot_callback || !options->slot_callback(options->slot_user, stage, resource->reg_class, where.space,
                                                           where.reg, option, &answer))
        return false;
    if (!options_slot_takes(resource->reg_class, option, answer))
        work_fail(work, DXL_ERROR_ARGUMENT, "the slot callback's answer %u does not suit option %d of %s", answer,
                  option, pass_slot_name(work, resource));
    *value = answer;
    return true;
}

/* `id` is UINT32_MAX for one that has no place of its own. */
static uint32_t next_binding(struct binder *binder, unsigned reg_class, uint32_t id)
{
    dxl_stage stage = binder->stage;
    while (binder->options->compact_layout) {
        uint32_t next = binder->next++;
        if (stage == DXL_STAGE_HULL || stage == DXL_STAGE_DOMAIN)
            next = 2 * next + (stage == DXL_STAGE_DOMAIN);
        if (map_get(&binder->stated, next) == MAP_ABSENT)
            return next;
    }
    uint32_t binding = classes[reg_class].first + id;
    if (id < classes[reg_class].count && !(binder->taken[binding / 32] >> binding % 32 & 1))
        binder->taken[binding / 32] |= 1U << binding % 32;
    else if ((binding = FIRST_ADDED + binder->next++) >= PER_STAGE)
        work_fail(binder->work, DXL_ERROR_LIMIT,
                  "the shader has more resources than the default bindings hold; use the compact layout (--compact)");
    return binding + (stage == DXL_STAGE_DOMAIN ? PER_STAGE : 0);
}

static bool stated(const struct binder *binder, const struct ir_resource *resource, dxl_slot_option option,
                   uint32_t *value)
{
    return pass_slot_option(binder->work, binder->interface, resource, binder->options, option, value);
}

static void reserve_stated(struct binder *binder, const struct ir_resource *resource)
{
    uint32_t own = sets[binder->stage], set = own, binding;
    stated(binder, resource, DXL_SLOT_SET, &set);
    if (set == own && stated(binder, resource, DXL_SLOT_BINDING, &binding))
        map_add(binder->work, &binder->stated, binding, 0);
    if (!(resource->access & IR_ACCESS_COUNTER))
        return;
    stated(binder, resource, DXL_SLOT_COUNTER_SET, &set);
    if (set == own && stated(binder, resource, DXL_SLOT_COUNTER_BINDING, &binding))
        map_add(binder->work, &binder->stated, binding, 0);
}

static void bind_resource(struct binder *binder, struct ir_resource *resource)
{
    resource->set = sets[binder->stage];
    stated(binder, resource, DXL_SLOT_SET, &resource->set);
    if (!stated(binder, resource, DXL_SLOT_BINDING, &resource->binding))
        resource->binding = next_binding(binder, resource->reg_class, resource->role ? UINT32_MAX : resource->id);
}

/* In WGSL a sampler that is used both ways is two. */
static bool has_second_binding(const struct ir_resource *resource, dxl_target target)
{
    if (resource->reg_class != DXL_CLASS_SAMPLER)
        return resource->access & IR_ACCESS_COUNTER;
    return target == DXL_TARGET_WGSL && resource->access & IR_ACCESS_SAMPLE && resource->access & IR_ACCESS_COMPARE;
}

static void bind_second(struct binder *binder, struct ir_resource *resource)
{
    bool counter = resource->reg_class == DXL_CLASS_UAV;
    resource->counter_set = resource->set;
    if (counter) {
        stated(binder, resource, DXL_SLOT_COUNTER_SET, &resource->counter_set);
        stated(binder, resource, DXL_SLOT_COUNTER_OFFSET, &resource->counter_offset);
    }
    if (!counter || !stated(binder, resource, DXL_SLOT_COUNTER_BINDING, &resource->counter_binding))
        resource->counter_binding = next_binding(binder, COUNTERS, counter ? resource->id : UINT32_MAX);
}

static _Noreturn void refuse_clash(struct work *work, const struct ir_resource *a, const struct ir_resource *b,
                                   const char *where)
{
    work_fail(work, DXL_ERROR_ARGUMENT, "the options put %s and %s at the same %s", pass_slot_name(work, a),
              pass_slot_name(work, b), where);
}

/* Only single counters may share a binding, at different offsets. */
static void check_clashes(struct work *work, const struct ir_interface *interface, dxl_target target)
{
    const struct ir_resource *resources = interface->resources.items;
    struct map bindings = {0}, counters = {0}, pushed = {0};
    for (uint32_t i = 0; i < interface->resources.count; i++) {
        const struct ir_resource *resource = &resources[i];
        uint64_t key = (uint64_t)resource->set << 32 | resource->binding;
        if (resource->access && !resource->pushed && !map_add(work, &bindings, key, i))
            refuse_clash(work, &resources[map_get(&bindings, key)], resource, "binding");
        for (uint32_t reg = 0; resource->access && resource->pushed && reg < resource->size; reg++) {
            if (!map_add(work, &pushed, resource->push_offset / 16 + reg, i))
                refuse_clash(work, &resources[map_get(&pushed, resource->push_offset / 16 + reg)], resource,
                             "push constants");
        }
    }
    for (uint32_t i = 0; i < interface->resources.count; i++) {
        const struct ir_resource *resource = &resources[i];
        uint64_t key = (uint64_t)resource->counter_set << 32 | resource->counter_binding;
        if (!has_second_binding(resource, target))
            continue;
        bool shares = resource->reg_class == DXL_CLASS_UAV && resource->count == 1;
        map_add(work, &bindings, key, (shares ? interface->resources.count : 0) + i);
        uint32_t first = map_get(&bindings, key);
        bool fits = shares ? first >= interface->resources.count &&
                                 map_add(work, &counters, (uint64_t)first << 32 | resource->counter_offset, i)
                           : first == i && key != ((uint64_t)resource->set << 32 | resource->binding);
        if (!fits)
            refuse_clash(work, &resources[first % interface->resources.count], resource, "binding, counters included");
    }
}

void pass_bind(struct work *work, struct ir_program *program, dxl_target target, const dxl_options *options)
{
    struct ir_interface *interface = &program->interface;
    struct binder binder = {
        .work = work, .interface = interface, .options = options, .stage = ir_source_of(interface)->stage};
    struct ir_resource *resources = interface->resources.items;
    for (uint32_t i = 0; options->compact_layout && i < interface->resources.count; i++) {
        if (resources[i].access)
            reserve_stated(&binder, &resources[i]);
    }
    /* The plan's buffers come first, then the draw bases, and then the class instances. */
    for (unsigned role = IR_ROLE_PLAN + 1; role--;) {
        for (uint32_t i = 0; i < interface->resources.count; i++) {
            if (resources[i].role == role && resources[i].access && !resources[i].pushed)
                bind_resource(&binder, &resources[i]);
        }
    }
    for (uint32_t i = 0; i < interface->resources.count; i++) {
        if (has_second_binding(&resources[i], target))
            bind_second(&binder, &resources[i]);
    }
    if (pass_has_slot_options(options))
        check_clashes(work, interface, target);
    pass_settle_facts(work, program, target, options);
}
