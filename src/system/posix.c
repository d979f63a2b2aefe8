/* What system.h asks for beyond POSIX itself. */
#define _GNU_SOURCE /* sched_getaffinity */
#include <dlfcn.h>
#include <sched.h>
#include <signal.h>

#include "system/starter.h"
#include "system/system.h"

bool system_start(int *argc, char ***argv) /* NOLINT(readability-non-const-parameter): Windows replaces them */
{
    signal(SIGXFSZ, SIG_IGN); /* a limit on file sizes is then reported like a full disk */
#ifdef IS_STARTER
    return system_prepare_hand_over(*argc, *argv);
#else
    (void)argc, (void)argv;
    return true;
#endif
}

bool system_find_beside(char path[SYSTEM_PATH_SIZE], const char *name)
{
    ssize_t length = readlink("/proc/self/exe", path, SYSTEM_PATH_SIZE / 2);
    path[length > 0 ? length : 0] = '\0';
    size_t folder = system_folder_length(path);
    snprintf(path + folder, SYSTEM_PATH_SIZE - folder, "%s", name);
    return folder && !access(path, F_OK);
}

#ifndef IS_STARTER
void *system_open_library(const char *file)
{
    return dlopen(file, RTLD_NOW);
}

const char *system_library_error(void)
{
    const char *error = dlerror();
    return error ? error : "no reason given";
}

system_function *system_find_function(void *library, const char *name)
{
    void *address = dlsym(library, name);
    system_function *function;
    memcpy(&function, &address, sizeof function);
    return function;
}
#endif

unsigned system_processors(void)
{
#ifdef CPU_COUNT
    cpu_set_t allowed; /* a job scheduler may grant only some */
    if (!sched_getaffinity(0, sizeof allowed, &allowed))
        return (unsigned)CPU_COUNT(&allowed);
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (unsigned)online : 1;
}
