/* scaling [--up-to LINES] [SHAPE...]: time and memory as each shape of program grows tenfold, on a 256 KiB stack.
 *
 * Each figure is one call in a new context, so it includes the first touch of its memory. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "../tests/safety/shapes.h"
#include "measure.h"

#define SMALLEST 10000U

struct row {
    const struct shape *shape;
    uint32_t lines;
};

static void measure_target(dxl_bytes input, dxl_target target, char *error, size_t size)
{
    dxl_options *options = dxl_options_new(NULL);
    dxl_options_set(options, DXL_OPTION_COMPACT_LAYOUT, 1); /* has room for any number of bindings */
    clock_t start = clock();
    struct outcome outcome = shape_translate(input, target, options);
    double milliseconds = (double)(clock() - start) * 1000 / CLOCKS_PER_SEC;
    printf(" %9.1f %8.1f%c", milliseconds, (double)outcome.peak / (1 << 20), outcome.status == DXL_OK ? ' ' : '*');
    if (outcome.status != DXL_OK && !*error)
        snprintf(error, size, "%s", outcome.error);
    dxl_options_free(options);
}

static void measure_row(struct work *work, void *argument)
{
    const struct row *row = argument;
    dxl_bytes input = shape_input(work, row->shape->pattern, row->lines);
    char error[sizeof work->error] = "";
    printf("%-18s %8u %8zu", row->shape->name, row->lines, input.size >> 10);
    measure_target(input, DXL_TARGET_SPIRV, error, sizeof error);
    measure_target(input, DXL_TARGET_WGSL, error, sizeof error);
    const char *reason = strstr(error, ": ");
    printf(" %s\n", reason ? reason + 2 : error);
    fflush(stdout);
}

static bool is_listed(const char *name, char **names)
{
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names;
}

int main(int argc, char **argv)
{
    bool bounded = argc > 2 && !strcmp(argv[1], "--up-to");
    unsigned long largest = bounded ? strtoul(argv[2], NULL, 10) : LIMIT_INSTRUCTIONS;
    char **names = argv + (bounded ? 3 : 1);
#ifdef __GLIBC__
    /* Otherwise the smaller sizes would get pages that an earlier call has touched, and the largest would not. */
    mallopt(M_MMAP_THRESHOLD, 32 << 10);
#endif
    struct work work;
    work_init(&work, NULL);
    puts("Processor time and allocated memory; * marks a refusal.");
    printf("%-18s %8s %8s %9s %8s  %9s %8s\n", "shape", "lines", "KiB", "SPIR-V ms", "MiB", "WGSL ms", "MiB");
    for (const struct shape *shape = shapes; shape->name; shape++) {
        if (*names && !is_listed(shape->name, names))
            continue;
        for (uint32_t lines = SMALLEST; lines <= largest && (lines == SMALLEST || strchr(shape->pattern, '*'));
             lines *= 10) {
            work_reset(&work);
            if (work_try(&work, measure_row, &(struct row){shape, lines}) != DXL_OK)
                measure_fail(shape->name, work.error);
        }
    }
    work_release(&work);
    return 0;
}
