/* What system.h asks for beyond POSIX itself. */
#define _GNU_SOURCE /* sched_getaffinity */
#include <sched.h>
#include <signal.h>

#include "system/system.h"

bool system_start(int *argc, char ***argv) /* NOLINT(readability-non-const-parameter): Windows replaces them */
{
    (void)argc, (void)argv;
    signal(SIGXFSZ, SIG_IGN); /* a limit on file sizes is then reported like a full disk */
    return true;
}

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
