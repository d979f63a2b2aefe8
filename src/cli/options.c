#include "cli/options.h"

#include <stdio.h>
#include <stdlib.h>

#include "api/unused.h"
#include "base/options.h"
#include "cli/flags.h"

#define HELP_COLUMN 32
#define OPTIONS_FILE CLI_FIRST_OPTION
#define NAMES_FILE (CLI_FIRST_OPTION + 1)
#define FIRST_FLAG (CLI_FIRST_OPTION + 2)
#define NEGATED 0x10000

enum { FIRST_PICK = NEGATED - 2 - CLI_PICK_FLAGS, KEY = NEGATED - 2, OODLE };

static bool is_switch(const struct option *flag)
{
    return flag->has_arg != required_argument && flag->val != 'h' && flag->val != 'V';
}

static size_t add_flag(struct cli_parser *parser, size_t count, struct option flag)
{
    assert(count + 2 < CLI_MOST_FLAGS);
    parser->flags[count++] = flag;
    if (!is_switch(&flag))
        return count;
    assert(sizeof "no-" + strlen(flag.name) <= sizeof parser->negations[count]);
    memcpy(parser->negations[count], "no-", 3); /* snprintf() would take longer than translating a small shader */
    memcpy(parser->negations[count] + 3, flag.name, strlen(flag.name) + 1);
    parser->flags[count] = (struct option){parser->negations[count], no_argument, NULL, flag.val | NEGATED};
    return count + 1;
}

void cli_start_parser(struct cli_parser *parser, const struct option *own, const char *letters, bool translates)
{
    size_t count = 0;
    for (; own->name; own++)
        count = add_flag(parser, count, *own);
    count = add_flag(parser, count, (struct option){"key", required_argument, NULL, KEY});
    count = add_flag(parser, count, (struct option){"oodle", required_argument, NULL, OODLE});
    for (int i = 0; i < CLI_PICK_FLAGS; i++)
        count = add_flag(parser, count, (struct option){cli_pick_flags[i], required_argument, NULL, FIRST_PICK + i});
    if (translates) {
        count = add_flag(parser, count, (struct option){"names", required_argument, NULL, NAMES_FILE});
        count = add_flag(parser, count, (struct option){"options", required_argument, NULL, OPTIONS_FILE});
    }
    for (int i = 0; translates && cli_flags[i].name; i++) {
        int has_argument = cli_flags[i].argument ? required_argument : no_argument;
        count = add_flag(parser, count, (struct option){cli_flags[i].name, has_argument, NULL, FIRST_FLAG + i});
    }
    parser->flags[count] = (struct option){0};
    parser->letters = letters;
}

int cli_next_flag(struct cli_parser *parser, int argc, char **argv)
{
    int index, code;
    while (index = -1,
           (code = getopt_long(argc, argv, parser->letters, parser->flags, &index)) >= FIRST_PICK && code < NEGATED) {
        int status = code == KEY     ? cli_add_key(optarg)
                     : code == OODLE ? cli_load_oodle(optarg)
                                     : cli_set_pick(code - FIRST_PICK, optarg);
        if (status != CLI_DONE)
            exit(status);
    }
    parser->name = index < 0 ? NULL : parser->flags[index].name;
    parser->on = code < NEGATED;
    return parser->on ? code : code - NEGATED;
}

dxl_status cli_apply_checked(const char *path, const struct cli_flag *flag, dxl_options *options, const char *argument)
{
    if (!flag->argument || strcmp(flag->argument, "FEATURE") != 0 || !*argument || api_is_feature(argument))
        return flag->apply(options, flag->option, argument);
    cli_message(path, "warning: " API_UNKNOWN_FEATURE("'%s'"), argument);
    return DXL_OK;
}

unsigned cli_implied_target(const dxl_options *options, unsigned otherwise)
{
    return options->consumer ? 1U << DXL_TARGET_SPIRV : otherwise; /* --for */
}

int cli_apply_flag(const char *command, dxl_options *options, int code, const struct cli_parser *parser)
{
    const char *argument = optarg;
    if (code == OPTIONS_FILE) {
        int status = cli_apply_options_file(options, argument);
        if (status == CLI_DONE && cli_has_shader_options() && (!command || strcmp(command, "batch") != 0))
            return cli_usage_error(command,
                                   "only batch reads \"shaders\" in an options file: give those options directly");
        return status;
    }
    if (code == NAMES_FILE)
        return cli_apply_names_file(options, argument);
    const struct cli_flag *flag = &cli_flags[code - FIRST_FLAG];
    dxl_status status = cli_apply_checked(NULL, flag, options, flag->argument ? argument : parser->on ? NULL : "");
    if (status == DXL_ERROR_ARGUMENT)
        return cli_usage_error(command, "--%s does not take '%s'; it wants %s: %s", flag->name, argument,
                               flag->argument, flag->help);
    if (status != DXL_OK) {
        cli_message(NULL, "out of memory");
        return CLI_REFUSED;
    }
    return CLI_DONE;
}

static void print_flag(const char *name, const char *argument, const char *help)
{
    int width = argument ? printf("      --%s %s", name, argument) : printf("      --%s, --no-%s", name, name);
    printf("%*s%s\n", width < HELP_COLUMN ? HELP_COLUMN - width : 2, "", help);
}

void cli_print_flags(void)
{
    fputs(CLI_UNLOCK_HELP CLI_NAMES_HELP, stdout);
    print_flag("options", "FILE", "any of the following, from a JSON file");
    for (const struct cli_flag *flag = cli_flags; flag->name; flag++) {
        if (flag->heading)
            printf("\n%s:\n", flag->heading);
        print_flag(flag->name, flag->argument, flag->help);
    }
}
