#include "config.h"

#include "cli/native.h"

#include "api/context.h"
#include "exec/machine/native.h"
#include "system/library.h"
#include "system/system.h"

bool cli_parse_engine(const char *text, enum cli_engine *engine)
{
    static const char *const names[] = {"auto", "interpreter", "native"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!strcmp(text, names[i])) {
            *engine = (enum cli_engine)i;
            return true;
        }
    }
    return false;
}

#if defined(HAVE_NATIVE) && defined(LOADS_LIBRARIES)
#include "dxbclift-native.h"

#define NATIVE_FILE "libdxbclift-native.so"

/* Beside the command, as in the build's folder; in the `lib` of an installation that has been moved; where it was to be
 * installed; or else among the system's libraries. */
static const char *native_file(char path[SYSTEM_PATH_SIZE])
{
    if (system_find_beside(path, NATIVE_FILE))
        return path;
    bool is_behind_starter = strstr(path, "/libexec/dxbc-lift/" NATIVE_FILE);
    if (system_find_beside(path, is_behind_starter ? "../../lib/" NATIVE_FILE : "../lib/" NATIVE_FILE))
        return path;
    return access(LIBRARY_FOLDER "/" NATIVE_FILE, F_OK) ? NATIVE_FILE : LIBRARY_FOLDER "/" NATIVE_FILE;
}

#define NATIVE_FUNCTIONS(X) X(dxl_native_compiler)
SYSTEM_LOADED_LIBRARY(native, native_file((char[SYSTEM_PATH_SIZE]){0}), "the native engine", NATIVE_FUNCTIONS)

const dxl_compiler *cli_native_compiler(const char **reason)
{
    *reason = load_native();
    if (!*reason && strcmp(native.dxl_native_compiler()->source_id, api_source_id) != 0)
        *reason = NATIVE_FILE " is from another build of dxbc-lift: install the two together";
    return *reason ? NULL : native.dxl_native_compiler();
}
#else
const dxl_compiler *cli_native_compiler(const char **reason)
{
    *reason = "this build has no native engine, which needs LLVM and a command that loads libraries: see "
              "docs/install.md, or use --engine interpreter";
    return NULL;
}
#endif
