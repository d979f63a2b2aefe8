/* Reads a command line: the --no- form of each switch, and the flags that set a dxl_options. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include <getopt.h>

#include "cli/cli.h"
#include "cli/pick.h"

/* getopt_long() gives codes from here on for these flags. A command's own stay below. */
#define CLI_FIRST_OPTION 1024
#define CLI_MOST_FLAGS 192

/* For the --help of a command with switches of its own. */
#define CLI_NEGATION_HELP "Every switch has a --no- form, which undoes it.\n"

/* The flags of every command, on finding its shaders. */
#define CLI_UNLOCK_HELP                                                                             \
    CLI_PICK_HELP                                                                                   \
    "      --key KEY                 an Unreal game's AES key, in hex or base64; may be repeated\n" \
    "      --oodle LIBRARY           load this shared library to decode Oodle compression\n"

#define CLI_NAMES_HELP "      --names FILE              names and layouts, in the JSON that --reflect writes\n"

struct cli_parser {
    struct option flags[CLI_MOST_FLAGS];
    char negations[CLI_MOST_FLAGS][32];
    const char *letters;

    /* Of the flag that was read last. */
    const char *name;
    bool on; /* false for a --no- form */
};

/* `own` has the command's flags and ends in a row of zeros, and `letters` is getopt()'s string. A command that
 * `translates` also takes the flags that set a dxl_options. */
void cli_start_parser(struct cli_parser *parser, const struct option *own, const char *letters, bool translates);

/* As getopt_long(). The --no- form of a switch gives that switch's code. It applies --key, --oodle and the
 * flags of pick.h itself, and ends the process if one is wrong. */
int cli_next_flag(struct cli_parser *parser, int argc, char **argv);

/* Sets or clears a bit, as the switch that was read last says. */
static inline unsigned cli_switch_bit(const struct cli_parser *parser, unsigned bits, unsigned bit)
{
    return (bits & ~(1U << bit)) | (unsigned)parser->on << bit;
}

/* The bit of the dxl_target that the options call for where no flag names one, or else `otherwise`. */
unsigned cli_implied_target(const dxl_options *options, unsigned otherwise);

/* Applies a flag with a code from CLI_FIRST_OPTION on, and returns an enum cli_exit. */
int cli_apply_flag(const char *command, dxl_options *options, int code, const struct cli_parser *parser);

/* Reads a file of names into the options, and returns an enum cli_exit. */
int cli_apply_names_file(dxl_options *options, const char *path);

/* Options files may have options for single shaders of a batch. Settling lays each set over the common ones, and
 * returns false if it has printed that one is wrong. A shader then gets the last set whose pattern matches the name of
 * its outputs or its own name, either of which may be NULL. */
bool cli_has_shader_options(void);
bool cli_settle_shader_options(struct work *work, const dxl_options *common);
const dxl_options *cli_shader_options(const dxl_options *common, const char *output, const char *name);

/* Their part of --help. */
void cli_print_flags(void);

#endif
