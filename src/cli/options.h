/* The flags that set a dxl_options, which every command that translates takes. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include <getopt.h>

#include "cli/cli.h"

/* getopt_long() gives codes from here on for these flags. A command's own stay below. */
#define CLI_FIRST_OPTION 1024
#define CLI_MOST_FLAGS 96

/* Fills `all` with the command's own flags, which end in a row of zeros, and then these. */
void cli_join_flags(const struct option *own, struct option all[CLI_MOST_FLAGS]);

/* Applies a flag with a code from CLI_FIRST_OPTION on, and returns an enum cli_exit. */
int cli_apply_flag(const char *command, dxl_options *options, int code, const char *argument);

/* Their part of --help. */
void cli_print_flags(void);

#endif
