/* Picks the command. Without one of these names first, the arguments are those of a translation. */
#include "config.h"

#include "cli/cli.h"
#include "system/starter.h"
#include "system/system.h"

#ifdef IS_STARTER
static int hands_over(int argc, char **argv)
{
    (void)argc, (void)argv;
    system_hand_over();
}
#define cli_batch hands_over
#define cli_diff hands_over
#define cli_run hands_over
#define cli_verify hands_over
#elif !defined(ENABLE_EXEC)
static int lacks_executor(int argc, char **argv)
{
    (void)argc;
    cli_message(NULL, "this build has no '%s': it was configured with --disable-exec", argv[0]);
    return CLI_USAGE;
}
#define cli_diff lacks_executor
#define cli_run lacks_executor
#define cli_verify lacks_executor
#endif

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"assemble", cli_assemble}, {"link", cli_link}, {"batch", cli_batch},
    {"verify", cli_verify},     {"run", cli_run},   {"diff", cli_diff},
};

int main(int argc, char **argv)
{
    if (!system_start(&argc, &argv)) {
        cli_message(NULL, "out of memory");
        return CLI_REFUSED;
    }
    for (size_t i = 0; argc > 1 && i < COUNT_OF(commands); i++) {
        if (!strcmp(argv[1], commands[i].name))
            return commands[i].run(argc - 1, argv + 1);
    }
    return cli_translate(argc, argv);
}
