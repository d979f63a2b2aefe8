/* The operating system, for the command. It is written for POSIX, with paths in UTF-8; on Windows this header supplies
 * the calls that the C runtime lacks or means otherwise. A file that uses a path or a descriptor includes it. */
#ifndef SYSTEM_SYSTEM_H
#define SYSTEM_SYSTEM_H

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/common.h"

#ifdef _WIN32
#include "system/windows.h"
#define SYSTEM_SEPARATORS "/\\:"
#else
#include <sys/file.h>
#define SYSTEM_SEPARATORS "/"
#endif

/* Makes the arguments UTF-8 and the standard streams binary. Returns false if memory runs out. */
bool system_start(int *argc, char ***argv);

/* How many the process may use: at least 1. */
unsigned system_processors(void);

#ifndef _WIN32
#define SYSTEM_PATH_SIZE 4096

/* Makes the path of `name`, which starts from the running program's folder, and tells whether that file exists. */
bool system_find_beside(char path[SYSTEM_PATH_SIZE], const char *name);
#endif

/* What library.c needs of the system. A file without a folder is looked for where the system keeps libraries. The first
 * two return NULL for a failure, whose reason the third then gives. */
typedef void system_function(void);
void *system_open_library(const char *file);
system_function *system_find_function(void *library, const char *name);
const char *system_library_error(void);

/* Loads the shared library at this very path, for good, and returns one of its functions. If that gives NULL, `reason`
 * is why the library did not load, or NULL if it only lacks the function. */
system_function *system_load_function(const char *path, const char *name, const char **reason);

/* The length of what comes before the last name in a path. */
static inline size_t system_folder_length(const char *path)
{
    size_t length = strlen(path);
    while (length && !strchr(SYSTEM_SEPARATORS, path[length - 1]))
        length--;
    return length;
}

#endif
