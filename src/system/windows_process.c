/* The process on Windows: its arguments, its console and its processors. */
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include "system/system.h"

/* The C runtime's own splitting of the command line, which no header declares. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
int __wgetmainargs(int *argc, wchar_t ***argv, wchar_t ***environment, int expands_wildcards, int *new_mode);

/* The console outlives us, so it gets these back. */
static UINT old_code_page;
static DWORD old_mode;

char *windows_narrow(const wchar_t *wide)
{
    int size = WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL);
    char *text = size > 0 ? malloc((size_t)size) : NULL;
    if (text)
        WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, size, NULL, NULL);
    return text;
}

/* The runtime's isatty() also says yes to NUL. */
int windows_isatty(int descriptor)
{
    DWORD mode;
    return GetConsoleMode((HANDLE)_get_osfhandle(descriptor), &mode) != 0; /* NOLINT(performance-no-int-to-ptr) */
}

static void restore_console(void)
{
    fflush(stdout);
    fflush(stderr);
    if (old_code_page)
        SetConsoleOutputCP(old_code_page);
    if (old_mode)
        SetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), old_mode);
}

static BOOL WINAPI restore_on_interrupt(DWORD event)
{
    (void)event;
    restore_console();
    return FALSE;
}

static void prepare_console(void)
{
    HANDLE errors = GetStdHandle(STD_ERROR_HANDLE);
    old_code_page = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    if (GetConsoleMode(errors, &old_mode))
        SetConsoleMode(errors, old_mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING); /* for the progress bar */
    atexit(restore_console);
    SetConsoleCtrlHandler(restore_on_interrupt, TRUE);
}

bool system_start(int *argc, char ***argv)
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        _setmode(descriptor, _O_BINARY);
    prepare_console();

    /* Windows' shells leave "*.dxbc" to the program. */
    wchar_t **wide, **environment;
    int new_mode = 0;
    if (__wgetmainargs(argc, &wide, &environment, true, &new_mode) < 0)
        return false;
    *argv = calloc((size_t)*argc + 1, sizeof **argv);
    for (int i = 0; *argv && i < *argc; i++) {
        (*argv)[i] = windows_narrow(wide[i]);
        if (!(*argv)[i])
            return false;
    }
    return *argv;
}

unsigned system_processors(void)
{
    DWORD_PTR allowed = 0, all;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
    return allowed ? (unsigned)__builtin_popcountll(allowed) : 1;
}
