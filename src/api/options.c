#include "api/api.h"
#include "base/dxgi.h"

static const dxl_options defaults = {.sample_count = 1};

static const struct {
    size_t offset;
    uint32_t least, most;
} numbers[] = {
    [DXL_OPTION_EXACT] = {offsetof(dxl_options, exact), 0, 1},
    [DXL_OPTION_STRICT] = {offsetof(dxl_options, strict), 0, 1},
    [DXL_OPTION_CHECK_CHECKSUM] = {offsetof(dxl_options, check_checksum), 0, 1},
    [DXL_OPTION_DEBUG_NAMES] = {offsetof(dxl_options, debug_names), 0, 1},
    [DXL_OPTION_SAMPLE_COUNT] = {offsetof(dxl_options, sample_count), 1, 32},
};

const dxl_options *api_options(const dxl_options *options)
{
    return options ? options : &defaults;
}

dxl_options *dxl_options_new(const dxl_allocator *allocator)
{
    dxl_allocator chosen = allocator_or_default(allocator);
    dxl_options *options = chosen.allocate(chosen.user, sizeof *options);
    if (options) {
        *options = defaults;
        options->allocator = chosen;
    }
    return options;
}

void dxl_options_free(dxl_options *options)
{
    if (!options)
        return;
    if (options->slots.items)
        options->allocator.release(options->allocator.user, options->slots.items);
    options->allocator.release(options->allocator.user, options);
}

dxl_status dxl_options_set(dxl_options *options, dxl_option option, uint32_t value)
{
    if (!options || (size_t)option >= COUNT_OF(numbers))
        return DXL_ERROR_ARGUMENT;
    if (value < numbers[option].least || value > numbers[option].most)
        return DXL_ERROR_ARGUMENT;
    memcpy((char *)options + numbers[option].offset, &value, sizeof value);
    return DXL_OK;
}

static bool grow_slots(dxl_options *options)
{
    const dxl_allocator *allocator = &options->allocator;
    uint32_t capacity = options->slots.capacity * 2 + 16;
    struct slot_setting *items =
        capacity < 1U << 24 ? allocator->allocate(allocator->user, capacity * sizeof *items) : NULL;
    if (!items)
        return false;
    if (options->slots.items) {
        memcpy(items, options->slots.items, options->slots.count * sizeof *items);
        allocator->release(allocator->user, options->slots.items);
    }
    options->slots.items = items;
    options->slots.capacity = capacity;
    return true;
}

static bool slot_takes(dxl_class reg_class, dxl_slot_option option, uint32_t value)
{
    switch (option) {
    case DXL_SLOT_FORMAT:
        return (reg_class == DXL_CLASS_SRV || reg_class == DXL_CLASS_UAV) && dxgi_name(value);
    case DXL_SLOT_DEPTH:
    case DXL_SLOT_UNFILTERABLE:
        return reg_class == DXL_CLASS_SRV && value <= 1;
    default:
        return false;
    }
}

dxl_status dxl_options_set_slot(dxl_options *options, uint32_t stages, dxl_class reg_class, uint32_t space,
                                uint32_t reg, dxl_slot_option option, uint32_t value)
{
    if (!options || !stages || stages & ~DXL_ALL_STAGES || !slot_takes(reg_class, option, value))
        return DXL_ERROR_ARGUMENT;
    if (options->slots.count == options->slots.capacity && !grow_slots(options))
        return DXL_ERROR_OUT_OF_MEMORY;

    /* An equal key goes, so that a host that sets a slot before each translation does not grow the list. */
    struct slot_setting setting = {{stages, reg_class, space, reg, option}, value};
    uint32_t kept = 0;
    for (uint32_t i = 0; i < options->slots.count; i++) {
        if (memcmp(&options->slots.items[i].key, &setting.key, sizeof setting.key) != 0)
            options->slots.items[kept++] = options->slots.items[i];
    }
    options->slots.items[kept] = setting;
    options->slots.count = kept + 1;
    return DXL_OK;
}
