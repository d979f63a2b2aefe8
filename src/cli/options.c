#include "cli/options.h"

#include <stdio.h>

#include "cli/flags.h"

#define HELP_COLUMN 32
#define OPTIONS_FILE CLI_FIRST_OPTION
#define FIRST_FLAG (CLI_FIRST_OPTION + 1)

void cli_join_flags(const struct option *own, struct option all[CLI_MOST_FLAGS])
{
    size_t count = 0;
    for (; own[count].name; count++)
        all[count] = own[count];
    all[count++] = (struct option){"options", required_argument, NULL, OPTIONS_FILE};
    for (int i = 0; cli_flags[i].name; i++) {
        assert(count + 1 < CLI_MOST_FLAGS);
        all[count++] = (struct option){cli_flags[i].name, cli_flags[i].argument ? required_argument : no_argument, NULL,
                                       FIRST_FLAG + i};
    }
    all[count] = (struct option){0};
}

int cli_apply_flag(const char *command, dxl_options *options, int code, const char *argument)
{
    if (code == OPTIONS_FILE)
        return cli_apply_options_file(options, argument);
    const struct cli_flag *flag = &cli_flags[code - FIRST_FLAG];
    dxl_status status = flag->apply(options, flag->option, flag->argument ? argument : NULL);
    if (status == DXL_ERROR_ARGUMENT)
        return cli_usage_error(command, "--%s does not take '%s'; it wants %s: %s", flag->name, argument,
                               flag->argument, flag->help);
    if (status != DXL_OK) {
        cli_message(NULL, "out of memory");
        return CLI_REFUSED;
    }
    cli_check_feature(NULL, flag, argument);
    return CLI_DONE;
}

static void print_flag(const char *name, const char *argument, const char *help)
{
    int width = printf("      --%s %s", name, argument ? argument : "");
    printf("%*s%s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 1, "", help);
}

void cli_print_flags(void)
{
    print_flag("options", "FILE", "any of the following, from a JSON file");
    for (const struct cli_flag *flag = cli_flags; flag->name; flag++) {
        if (flag->heading)
            printf("\n%s:\n", flag->heading);
        print_flag(flag->name, flag->argument, flag->help);
    }
}
