/* Clocks, order statistics and child processes, for every benchmark. A failure ends the program with a message. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "base/common.h"

_Noreturn void measure_fail(const char *subject, const char *problem);

/* Zeroed memory. */
void *measure_alloc(size_t count, size_t size);

/* The caller frees `data`. */
dxl_bytes measure_read_file(const char *path);

/* Nanoseconds on a monotonic clock. */
double measure_now(void);

/* The most bytes that this process has had resident. */
double measure_peak_resident(void);

/* Sorts `values`, and returns the least that `percent` of them do not exceed. `count` is not 0. */
double measure_percentile(double *values, size_t count, unsigned percent);

/* Calls `probe` in a silenced child process, which leaves this one as it was. Returns false if the child dies. */
bool measure_in_child(double (*probe)(const void *argument), const void *argument, double *result);

#endif
