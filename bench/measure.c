#include "measure.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define CHILD_SECONDS 60

_Noreturn void measure_fail(const char *subject, const char *problem)
{
    fprintf(stderr, "bench: %s: %s\n", subject, problem);
    exit(1);
}

void *measure_alloc(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        measure_fail("calloc", strerror(errno));
    return memory;
}

dxl_bytes measure_read_file(const char *path)
{
    struct stat status;
    FILE *file = fopen(path, "rb");
    if (!file || fstat(fileno(file), &status))
        measure_fail(path, strerror(errno));
    size_t size = (size_t)status.st_size;
    void *data = measure_alloc(size, 1);
    if (fread(data, 1, size, file) != size)
        measure_fail(path, "cannot read it");
    fclose(file);
    return (dxl_bytes){data, size};
}

double measure_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

double measure_peak_resident(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_maxrss * 1024;
}

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double measure_percentile(double *values, size_t count, unsigned percent)
{
    qsort(values, count, sizeof *values, compare_doubles);
    size_t rank = (count * percent + 99) / 100;
    return values[rank ? rank - 1 : 0];
}

bool measure_in_child(double (*probe)(const void *argument), const void *argument, double *result)
{
    int ends[2];
    if (pipe(ends))
        measure_fail("pipe", strerror(errno));
    pid_t child = fork();
    if (child < 0)
        measure_fail("fork", strerror(errno));
    if (!child) {
        int null = open("/dev/null", O_WRONLY);
        if (null >= 0)
            dup2(null, STDERR_FILENO);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        alarm(CHILD_SECONDS);
        double value = probe(argument);
        _exit(write(ends[1], &value, sizeof value) != sizeof value);
    }
    close(ends[1]);
    bool answered = read(ends[0], result, sizeof *result) == sizeof *result;
    close(ends[0]);
    waitpid(child, NULL, 0);
    return answered;
}
