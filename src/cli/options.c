#include "cli/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/dxgi.h"

struct slot {
    dxl_class reg_class;
    uint32_t space, reg;
};

struct flag {
    const char *name, *argument, *help;
    dxl_status (*apply)(dxl_options *options, unsigned option, const char *argument);
    unsigned option;
};

/* Reads a decimal number, and moves past it. */
static bool read_number(const char **text, uint32_t *number)
{
    char *end;
    if (**text < '0' || **text > '9')
        return false;
    unsigned long long value = strtoull(*text, &end, 10);
    *number = (uint32_t)value;
    *text = end;
    return value <= UINT32_MAX;
}

static bool skip(const char **text, const char *prefix)
{
    bool found = !strncasecmp(*text, prefix, strlen(prefix));
    *text += found ? strlen(prefix) : 0;
    return found;
}

/* Reads "t3" or "t3:space1". */
static bool read_slot(const char **text, struct slot *slot)
{
    static const char *const prefixes[] = {"b", "s", "t", "u", "cb"};
    unsigned i = 0;
    while (i < COUNT_OF(prefixes) && !skip(text, prefixes[i]))
        i++;
    *slot = (struct slot){.reg_class = i % 4};
    return i < COUNT_OF(prefixes) && read_number(text, &slot->reg) &&
           (!skip(text, ":space") || read_number(text, &slot->space));
}

static dxl_status set_switch(dxl_options *options, unsigned option, const char *argument)
{
    (void)argument;
    return dxl_options_set(options, option, 1);
}

static dxl_status set_number(dxl_options *options, unsigned option, const char *argument)
{
    uint32_t number;
    return read_number(&argument, &number) && !*argument ? dxl_options_set(options, option, number)
                                                         : DXL_ERROR_ARGUMENT;
}

static dxl_status set_slot_switch(dxl_options *options, unsigned option, const char *argument)
{
    struct slot slot;
    if (!read_slot(&argument, &slot) || *argument)
        return DXL_ERROR_ARGUMENT;
    return dxl_options_set_slot(options, DXL_ALL_STAGES, slot.reg_class, slot.space, slot.reg, option, 1);
}

static dxl_status set_format(dxl_options *options, unsigned option, const char *argument)
{
    struct slot slot;
    if (!read_slot(&argument, &slot) || !skip(&argument, "="))
        return DXL_ERROR_ARGUMENT;
    skip(&argument, "DXGI_FORMAT_");
    for (uint32_t format = 0; format <= UINT8_MAX; format++) {
        if (dxgi_name(format) && !strcasecmp(argument, dxgi_name(format)))
            return dxl_options_set_slot(options, DXL_ALL_STAGES, slot.reg_class, slot.space, slot.reg, option, format);
    }
    return DXL_ERROR_ARGUMENT;
}

static const struct flag flags[] = {
    {"exact", NULL, "add the float guards that cost GPU time", set_switch, DXL_OPTION_EXACT},
    {"strict", NULL, "refuse bytecode that needs a repair", set_switch, DXL_OPTION_STRICT},
    {"debug-names", NULL, "name resources and varyings in SPIR-V", set_switch, DXL_OPTION_DEBUG_NAMES},
    {"sample-count", "N", "the render target's samples, 1 to 32", set_number, DXL_OPTION_SAMPLE_COUNT},
    {"format", "REG=NAME", "a typed UAV's or buffer's DXGI format, as in u0=R8G8B8A8_UNORM", set_format,
     DXL_SLOT_FORMAT},
    {"depth", "REG", "in WGSL, a depth texture, as in t3 or t3:space1", set_slot_switch, DXL_SLOT_DEPTH},
    {"unfilterable", "REG", "in WGSL, a float texture that cannot be filtered", set_slot_switch, DXL_SLOT_UNFILTERABLE},
};

void cli_join_flags(const struct option *own, struct option all[CLI_MOST_FLAGS])
{
    size_t count = 0;
    for (; own[count].name; count++)
        all[count] = own[count];
    assert(count + COUNT_OF(flags) < CLI_MOST_FLAGS);
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        all[count++] = (struct option){flags[i].name, flags[i].argument ? required_argument : no_argument, NULL,
                                       CLI_FIRST_OPTION + (int)i};
    all[count] = (struct option){0};
}

int cli_apply_flag(const char *command, dxl_options *options, int code, const char *argument)
{
    const struct flag *flag = &flags[code - CLI_FIRST_OPTION];
    dxl_status status = flag->apply(options, flag->option, argument);
    if (status == DXL_ERROR_ARGUMENT)
        return cli_usage_error(command, "--%s does not take '%s'; it wants %s: %s", flag->name, argument,
                               flag->argument, flag->help);
    if (status != DXL_OK)
        cli_message(NULL, "out of memory");
    return status == DXL_OK ? CLI_DONE : CLI_REFUSED;
}

void cli_print_flags(void)
{
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        int width = printf("      --%s %s", flags[i].name, flags[i].argument ? flags[i].argument : "");
        printf("%*s%s\n", width < 28 ? 28 - width : 1, "", flags[i].help);
    }
}
