/* The stopwatch of bench/doors.mjs: times one kind of call on each job, and prints nanoseconds and bytes made, or zeros
 * for a job that fails.
 *
 *   bench/timer CALL <JOBS
 *
 * A job is a line of words with tabs between. For the call `process` they are a command, which is run once and timed by
 * the processor time of all that it starts. Otherwise they are files, and the time is the best of a few passes over all
 * the jobs, which go on for DOORS_WARM_MS milliseconds if that is set. Only the public API is used, so that LD_PRELOAD
 * can put another release in its place. */
#define _DEFAULT_SOURCE /* wait4 */
#include "config.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef HAVE_MOJOSHADER
#include <mojoshader.h>
#endif

#include "dxbclift-reflect.h"
#include "measure.h"
#include "translators.h"
#ifdef ENABLE_EXEC
#include "dxbclift-exec.h"
#endif

#define MOST_JOBS 4096
#define MOST_WORDS 16
#define MOST_FILES 2
#define PASSES 4
#define PROCESS_SECONDS 5
#define RUN_ITEMS 256

extern char **environ;

struct job {
    size_t (*call)(const struct job *job); /* returns the size of what it made, or 0 */
    dxl_bytes files[MOST_FILES];
    size_t count, size;
    double best;
};

static dxl_context *context;
static dxl_options *specialized;

static size_t translate(const struct job *job, dxl_target target, const dxl_options *options)
{
    dxl_bytes out;
    return dxl_translate(context, job->files[0].data, job->files[0].size, target, options, &out) ? 0 : out.size;
}

static size_t call_spirv(const struct job *job)
{
    return translate(job, DXL_TARGET_SPIRV, NULL);
}

static size_t call_wgsl(const struct job *job)
{
    return translate(job, DXL_TARGET_WGSL, NULL);
}

static size_t call_specialize(const struct job *job)
{
    return translate(job, DXL_TARGET_SPIRV, specialized);
}

static size_t with_shaders(const struct job *job, size_t (*use)(dxl_shader *const *shaders, size_t count))
{
    dxl_shader *shaders[MOST_FILES] = {0};
    size_t count = 0;
    while (count < job->count &&
           !dxl_lift(context, job->files[count].data, job->files[count].size, NULL, &shaders[count]))
        count++;
    size_t size = count == job->count ? use(shaders, count) : 0;
    while (count)
        dxl_shader_free(shaders[--count]);
    return size;
}

static size_t link_shaders(dxl_shader *const *shaders, size_t count)
{
    const dxl_pipeline *pipeline;
    return dxl_link(context, shaders, count, DXL_TARGET_SPIRV, NULL, &pipeline) == DXL_OK;
}

static size_t call_link(const struct job *job)
{
    return with_shaders(job, link_shaders);
}

static size_t reflect_shader(dxl_shader *const *shaders, size_t count)
{
    (void)count;
    dxl_bytes out;
    return dxl_reflect_json(context, shaders[0], DXL_REFLECT_SPIRV, NULL, &out) ? 0 : out.size;
}

static size_t call_reflect(const struct job *job)
{
    return with_shaders(job, reflect_shader);
}

#ifdef ENABLE_EXEC
static size_t run_shader(dxl_shader *const *shaders, size_t count)
{
    (void)count;
    dxl_executor *executor;
    if (dxl_executor_new(context, shaders[0], &executor))
        return 0;
    dxl_status status = dxl_shader_stage(shaders[0]) == DXL_STAGE_COMPUTE
                            ? dxl_executor_dispatch(context, executor, 1, 1, 1)
                            : dxl_executor_run(context, executor, RUN_ITEMS);
    dxl_executor_free(executor);
    return status == DXL_OK;
}

static size_t call_run(const struct job *job)
{
    return with_shaders(job, run_shader);
}
#endif

#ifdef HAVE_VKD3D
static size_t call_vkd3d(const struct job *job)
{
    return translator_run(&(struct translator){.kind = TRANSLATOR_PEER}, job->files[0]);
}
#endif

#ifdef HAVE_MOJOSHADER
/* None of its modules for ps_1_x is valid. Each is followed by a table of its own, which does not count. */
static size_t call_mojoshader(const struct job *job)
{
    enum { PS_1 = 0xffff01, FUNCTION_END = 0x00010038 };
    dxl_bytes shader = job->files[0];
    if (shader.size < 4 || load_u32(shader.data) >> 8 == PS_1)
        return 0;
    const MOJOSHADER_parseData *result =
        MOJOSHADER_parse("spirv", "main", shader.data, (unsigned)shader.size, NULL, 0, NULL, 0, NULL, NULL, NULL);
    size_t size = result->error_count ? 0 : (size_t)result->output_len & ~(size_t)3;
    while (!job->size && size && load_u32(result->output + size - 4) != FUNCTION_END)
        size -= 4;
    MOJOSHADER_freeParseData(result);
    return size;
}
#endif

static const struct {
    const char *name;
    size_t (*call)(const struct job *job);
} calls[] = {
    {"spirv", call_spirv},
    {"wgsl", call_wgsl},
    {"specialize", call_specialize},
    {"link", call_link},
    {"reflect", call_reflect},
#ifdef ENABLE_EXEC
    {"run", call_run},
#endif
#ifdef HAVE_VKD3D
    {"vkd3d-shader", call_vkd3d},
#endif
#ifdef HAVE_MOJOSHADER
    {"MojoShader", call_mojoshader},
#endif
};

static void time_process(char *const *words, struct job *job)
{
    posix_spawn_file_actions_t quiet;
    posix_spawn_file_actions_init(&quiet);
    posix_spawn_file_actions_addopen(&quiet, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&quiet, STDOUT_FILENO, STDERR_FILENO);
    pid_t child;
    int status;
    struct rusage usage;
    if (!posix_spawn(&child, words[0], &quiet, NULL, words, environ) && wait4(child, &status, 0, &usage) == child &&
        !status) {
        job->best = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e9 +
                    (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e3;
    }
    posix_spawn_file_actions_destroy(&quiet);
}

/* In a child, since the peers crash on some shaders. */
static double probe(const void *argument)
{
    const struct job *job = argument;
    return (double)job->call(job);
}

static void prepare(char *line, struct job *job)
{
    char *words[MOST_WORDS + 1] = {0};
    for (char *word = strtok(line, "\t\n"); word && job->count < MOST_WORDS; word = strtok(NULL, "\t\n"))
        words[job->count++] = word;
    if (!words[0] || (job->call && job->count > MOST_FILES))
        measure_fail(line, "is no job");
    if (!job->call) {
        time_process(words, job);
        return;
    }
    for (size_t i = 0; i < job->count; i++)
        job->files[i] = measure_read_file(words[i]);
    double size;
    job->size = measure_in_child(probe, job, &size) ? (size_t)size : 0;
}

int main(int argc, char **argv)
{
    static struct job jobs[MOST_JOBS];
    static char line[MOST_WORDS * 4096];
    struct job blank = {0};
    for (size_t i = 0; argc == 2 && i < COUNT_OF(calls); i++)
        blank.call = strcmp(argv[1], calls[i].name) ? blank.call : calls[i].call;
    bool spawns = argc == 2 && !strcmp(argv[1], "process");
    if (!blank.call && !spawns)
        return 2;
    if (spawns)
        setrlimit(RLIMIT_CPU, &(struct rlimit){PROCESS_SECONDS, PROCESS_SECONDS});
    context = dxl_context_new(NULL);
    specialized = dxl_options_new(NULL);
    if (!context || dxl_options_specialize_text(specialized, "cb0[0]", "0,0,0,0"))
        measure_fail("the options", "cannot be made");

    size_t count = 0;
    for (; count < MOST_JOBS && fgets(line, sizeof line, stdin); count++) {
        jobs[count] = blank;
        prepare(line, &jobs[count]);
    }
    const char *warm_ms = getenv("DOORS_WARM_MS");
    double end = measure_now() + (warm_ms && !spawns ? strtod(warm_ms, NULL) * 1e6 : 0);
    for (unsigned pass = 0; pass < PASSES || measure_now() < end; pass++) {
        for (struct job *job = jobs; job < jobs + count; job++) {
            if (!job->size)
                continue;
            double start = measure_now();
            job->call(job);
            double time = measure_now() - start;
            job->best = pass && job->best < time ? job->best : time;
        }
    }
    for (size_t i = 0; i < count; i++)
        printf("%.0f %zu\n", jobs[i].best, jobs[i].size);
    return 0;
}
