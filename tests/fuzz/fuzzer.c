/* libFuzzer's side of the targets. scripts/fuzz builds and runs it.
 *
 *   --target=NAME    which one
 *   --seconds=N      of processor time
 *   --survey=FOLDER  go on after a broken promise, and keep the smallest input for each message there */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

#include "mutate.h"

#define LARGEST_VALIDATED ((size_t)64 << 10)

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
int LLVMFuzzerInitialize(const int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *donor, size_t donor_size,
                                 uint8_t *out, size_t most, unsigned seed);

static const struct fuzz_target *target;
static const char *survey;

/* libFuzzer's own limit is by the clock, so a busy machine would shorten the run. It ends cleanly on SIGUSR1. */
static void stop_after(const char *seconds)
{
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1};
    if (timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &timer) ||
        timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_sec = strtol(seconds, NULL, 10)}, NULL)) {
        perror("--seconds");
        exit(2);
    }
}

static const char *value_of(const char *flag, char *const *arguments)
{
    for (; *arguments; arguments++) {
        if (!strncmp(*arguments, flag, strlen(flag)))
            return *arguments + strlen(flag);
    }
    return NULL;
}

int LLVMFuzzerInitialize(const int *count, char ***arguments)
{
    (void)count;
    target = fuzz_start(value_of("--target=", *arguments));
    survey = value_of("--survey=", *arguments);
    fuzz_largest_validated = LARGEST_VALIDATED;
    const char *seconds = value_of("--seconds=", *arguments);
    if (seconds)
        stop_after(seconds);
    return 0;
}

/* The file is named by the words of the message's first line, less all that is quoted or numbered. */
static void keep_finding(dxl_bytes input)
{
    char path[4096];
    size_t size = (size_t)snprintf(path, sizeof path - 128, "%.3900s/", survey), end = size + 100;
    bool is_quoted = false;
    for (const char *c = fuzz_finding(); *c && *c != '\n' && size < end; c++) {
        is_quoted ^= *c == '\'' || *c == '"';
        if (!is_quoted && (*c | 32) >= 'a' && (*c | 32) <= 'z')
            path[size++] = *c;
        else if (path[size - 1] != '_')
            path[size++] = '_';
    }
    path[size] = '\0';
    struct stat old;
    if ((stat(path, &old) || (size_t)old.st_size > input.size) && !fuzz_write_file(path, input)) {
        perror(path);
        abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (fuzz_run(target, (dxl_bytes){data, size}))
        return 0;
    if (!survey) {
        fprintf(stderr, "FINDING: %s\n", fuzz_finding());
        abort();
    }
    keep_finding((dxl_bytes){data, size});
    return 0;
}

static void run_mutator(struct work *work, void *mutation)
{
    (void)work;
    target->mutate(mutation);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *donor, size_t donor_size,
                                 uint8_t *out, size_t most, unsigned seed)
{
    struct mutation mutation = {&fuzz_work, seed, {data, size}, {donor, donor_size}, LLVMFuzzerMutate};
    work_reset(&fuzz_work);
    if (target->mutate && (work_try(&fuzz_work, run_mutator, &mutation) != DXL_OK || mutation.input.size > most))
        mutation.input = (dxl_bytes){data, size};
    size = mutation.input.size < most ? mutation.input.size : most;
    memmove(out, mutation.input.data, size);
    return target->mutate ? size : LLVMFuzzerMutate(out, size, most);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    return LLVMFuzzerCustomCrossOver(data, size, NULL, 0, data, most, seed);
}
