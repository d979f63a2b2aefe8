#include "api/api.h"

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
    if (options)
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
