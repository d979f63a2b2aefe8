/* Times a whole process on one shader, beside vkd3d-compiler's.
 *
 *   bench/process STATIC-COMMAND COMMAND <PATHS
 *
 * The programs take turns on each shader, and write SPIR-V to a new file. A shader's time is its best of a few runs. */
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "measure.h"

#define ROUNDS 5
#define EVERY 4 /* of the shaders */
#define MOST_SHADERS 1024

enum { PEER, STATIC, DYNAMIC, PROGRAMS };

extern char **environ;

/* In milliseconds, or 0 if the program fails. */
static double time_once(char *program, char *input, char *output)
{
    posix_spawn_file_actions_t quiet;
    posix_spawn_file_actions_init(&quiet);
    posix_spawn_file_actions_addopen(&quiet, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child;
    int status;
    double start = measure_now();
    int error = posix_spawnp(&child, program, &quiet, NULL, (char *[]){program, "-o", output, input, NULL}, environ);
    if (error || waitpid(child, &status, 0) != child)
        measure_fail(program, "cannot be run");
    double time = (measure_now() - start) / 1e6;
    posix_spawn_file_actions_destroy(&quiet);
    unlink(output);
    return status ? 0 : time;
}

static bool time_shader(char *const programs[PROGRAMS], char *input, char *output, double best[PROGRAMS])
{
    for (unsigned round = 0; round < ROUNDS; round++) {
        for (unsigned i = 0; i < PROGRAMS; i++) {
            double time = time_once(programs[i], input, output);
            if (time == 0)
                return false;
            best[i] = round && best[i] < time ? best[i] : time;
        }
    }
    return true;
}

int main(int argc, char **argv)
{
    static double times[PROGRAMS][MOST_SHADERS];
    char folder[] = "/tmp/dxbc-lift-XXXXXX", output[64], path[4096];
    if (argc != PROGRAMS || !mkdtemp(folder))
        measure_fail("usage", "bench/process STATIC-COMMAND COMMAND <PATHS");
    snprintf(output, sizeof output, "%s/out.spv", folder);
    char *const programs[PROGRAMS] = {[PEER] = "vkd3d-compiler", [STATIC] = argv[1], [DYNAMIC] = argv[2]};
    size_t count = 0, quicker[PROGRAMS] = {0};
    for (size_t line = 0; count < MOST_SHADERS && fgets(path, sizeof path, stdin); line++) {
        double best[PROGRAMS];
        path[strcspn(path, "\n")] = '\0';
        if (line % EVERY || !time_shader(programs, path, output, best))
            continue;
        for (unsigned i = 0; i < PROGRAMS; i++) {
            times[i][count] = best[i];
            quicker[i] += best[i] <= best[PEER];
        }
        count++;
    }
    rmdir(folder);
    if (!count)
        measure_fail("standard input", "names no shader that all three translate");

    printf("A whole process on one shader: the median of %zu shaders\n", count);
    double peer = measure_percentile(times[PEER], count, 50);
    printf("  %-20s %6.2f ms\n", programs[PEER], peer);
    for (unsigned i = STATIC; i < PROGRAMS; i++) {
        double median = measure_percentile(times[i], count, 50);
        printf("  %-20s %6.2f ms  %.2f times as fast, and no slower on %zu\n", programs[i], median, peer / median,
               quicker[i]);
    }
    return 0;
}
