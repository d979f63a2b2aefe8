/* The starter's way to the whole command: see starter.h. It takes the place of dlopen(). */
#include "system/starter.h"

#include "system/system.h"

static char **arguments; /* as they were given, for getopt_long() reorders them */

bool system_prepare_hand_over(int argc, char **argv)
{
    static char messages[64 << 10];
    setvbuf(stderr, messages, _IOFBF, sizeof messages);
    size_t size = ((size_t)argc + 1) * sizeof *argv;
    arguments = malloc(size);
    return arguments && memcpy(arguments, argv, size);
}

_Noreturn void system_hand_over(void)
{
    char beside[SYSTEM_PATH_SIZE];
    const char *path =
        system_find_beside(beside, "../libexec/dxbc-lift/" WHOLE_NAME) ? beside : WHOLE_FOLDER "/" WHOLE_NAME;
    execv(path, arguments);
    fprintf(stderr, "dxbc-lift: this needs the program %s, so install dxbc-lift again; it cannot be started: %s\n",
            path, strerror(errno));
    exit(EXIT_FAILURE);
}

void *system_open_library(const char *file)
{
    (void)file;
    system_hand_over();
}

const char *system_library_error(void)
{
    system_hand_over();
}

system_function *system_find_function(void *library, const char *name)
{
    (void)library, (void)name;
    system_hand_over();
}
