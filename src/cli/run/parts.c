/* Runs a picture or a dispatch in parts, and chooses the threads and the engine as it goes.
 *
 * The first parts run on the interpreter and on this thread alone, so a small job pays for nothing else. Their time
 * tells how long the rest will take. If compiling would repay itself, this thread compiles while the others go on, and
 * all take the native code for their next part. A part's result depends on neither choice. */
#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

#include "api/exec.h"
#include "cli/run/results.h"
#include "system/system.h"

#define PART_THREADS 4096U /* of a compute shader, at the least */

/* In seconds. Those for compiling were measured with LLVM 19, on the machine of docs/performance.md. */
#define TIME_BEFORE_THREADS 0.001
#define TIME_TO_LOAD 0.04
#define TIME_FOR_STEP 0.00015
#define TIME_FOR_KERNEL 0.001
#define TIME_FOR_SAMPLER 0.06
#define SHARE_SAVED 0.5 /* of the interpreter's time, by native code */

struct parts {
    struct run *run;
    uint32_t whole[3], each[3], counts[3]; /* in pixels or groups; and how many parts lie along each axis */
    uint64_t count;
    atomic_ullong next;
    _Atomic(const dxl_executor *) executor;
    atomic_flag has_failed;
    char error[512]; /* written by the thread that set the flag */

    /* The first thread's own. */
    pthread_t *helpers;
    uint32_t threads, started;
    bool has_started, has_chosen;
    double compile_time;   /* once it is estimated */
    dxl_executor compiled; /* a copy of the run's, with native code */
};

/* This thread's own time, which other work on the machine does not stretch. */
static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* Returns false if none is left. */
static bool run_part(struct parts *parts, dxl_context *ctx)
{
    uint64_t part = atomic_fetch_add(&parts->next, 1);
    if (part >= parts->count)
        return false;
    uint32_t at[3], size[3];
    for (unsigned axis = 0; axis < 3; part /= parts->counts[axis++]) {
        at[axis] = (uint32_t)(part % parts->counts[axis]) * parts->each[axis];
        size[axis] = min_u32(parts->each[axis], parts->whole[axis] - at[axis]);
    }
    const dxl_executor *executor = atomic_load(&parts->executor);
    dxl_status status = parts->run->reflection->stage == DXL_STAGE_PIXEL
                            ? dxl_executor_draw(ctx, executor, at[0], at[1], size[0], size[1])
                            : dxl_executor_dispatch_part(ctx, executor, at, size);
    if (status == DXL_OK)
        return true;
    atomic_store(&parts->next, parts->count);
    if (!atomic_flag_test_and_set(&parts->has_failed))
        snprintf(parts->error, sizeof parts->error, "%s", dxl_context_error(ctx));
    return false;
}

static void *help(void *argument)
{
    dxl_context *ctx = dxl_context_new(NULL);
    while (ctx && run_part(argument, ctx))
        continue;
    dxl_context_free(ctx);
    return NULL;
}

static void start_helpers(struct parts *parts)
{
    parts->has_started = true;
    while (parts->started + 1 < parts->threads && !pthread_create(&parts->helpers[parts->started], NULL, help, parts))
        parts->started++;
}

/* ---- Choosing the engine. Whatever fails here leaves the interpreter at work ---- */

static struct job job_of(struct work *work, const struct parts *parts)
{
    return exec_job(work, parts->run->executor, ~0U, "run");
}

static void estimate(struct work *work, void *argument)
{
    struct parts *parts = argument;
    struct job job = job_of(work, parts);
    struct machine_effort effort = machine_native_effort(work, parts->run->executor->code, &job);
    parts->compile_time = TIME_TO_LOAD + effort.steps * TIME_FOR_STEP + effort.kernels * TIME_FOR_KERNEL +
                          effort.samplers * TIME_FOR_SAMPLER;
}

static void compile(struct work *work, void *argument)
{
    struct parts *parts = argument;
    const char *reason;
    const dxl_compiler *compiler = cli_native_compiler(&reason);
    if (!compiler)
        return;
    struct job job = job_of(work, parts);
    const struct machine_code *code = machine_compile_native(work, parts->run->executor->code, &job, compiler, true);
    parts->compiled = *parts->run->executor;
    parts->compiled.code = code;
    atomic_store(&parts->executor, &parts->compiled);
}

/* `left` is the interpreter's time for the rest, on one thread. */
static void choose_engine(struct parts *parts, double left)
{
    if (left * SHARE_SAVED < TIME_TO_LOAD)
        return;
    if (parts->compile_time == 0 && work_try(parts->run->work, estimate, parts) != DXL_OK) {
        parts->has_chosen = true;
        return;
    }
    if ((left - parts->started * parts->compile_time) * SHARE_SAVED > parts->compile_time) {
        parts->has_chosen = true;
        work_try(parts->run->work, compile, parts);
    }
}

/* ---- Running ---- */

static void lead(struct parts *parts)
{
    double start = now();
    for (uint64_t done = 1; run_part(parts, parts->run->ctx); done++) {
        uint64_t taken = atomic_load(&parts->next);
        double spent = parts->has_started && parts->has_chosen ? 0 : now() - start;
        if (taken >= parts->count || spent < TIME_BEFORE_THREADS)
            continue;
        if (!parts->has_started)
            start_helpers(parts);
        if (!parts->has_chosen)
            choose_engine(parts, spent / (double)done * (double)(parts->count - taken));
    }
}

void run_in_parts(struct run *run, const uint32_t whole[3], const uint32_t each[3])
{
    struct parts parts = {.run = run, .count = 1, .executor = run->executor, .has_failed = ATOMIC_FLAG_INIT};
    for (unsigned axis = 0; axis < 3; axis++) {
        parts.whole[axis] = whole[axis];
        parts.each[axis] = each[axis];
        parts.count *= parts.counts[axis] = (whole[axis] - 1) / each[axis] + 1;
    }
    enum machine_sharing sharing = machine_sharing(run->work, run->executor->program, run->groups);
    parts.threads = 1;
    if (!run->trace && sharing >= (run->threads ? MACHINE_SHARING_MAY_RACE : MACHINE_SHARING_REPEATS))
        parts.threads = run->threads ? run->threads : system_processors();
    parts.threads = parts.count < parts.threads ? (uint32_t)parts.count : parts.threads;
    parts.helpers = WORK_NEW(run->work, pthread_t, parts.threads);
    parts.has_chosen = run->engine != CLI_ENGINE_AUTO || run->trace;

    lead(&parts);
    while (parts.started)
        pthread_join(parts.helpers[--parts.started], NULL);
    machine_release_native(parts.compiled.code);
    if (*parts.error)
        run_fail(run, parts.error);
}

/* Each part is a run of groups in the dispatch's own order. A trace counts groups from the start of its call. */
void run_dispatch(struct run *run)
{
    if (run->trace) {
        run_in_parts(run, run->groups, run->groups);
        return;
    }
    uint32_t each[3], room = PART_THREADS / machine_invocations(&run->executor->program->interface);
    for (unsigned axis = 0; axis < 3; room /= each[axis++])
        each[axis] = max_u32(min_u32(run->groups[axis], room), 1);
    run_in_parts(run, run->groups, each);
}

void run_take_engine(struct run *run)
{
    if (run->engine != CLI_ENGINE_NATIVE)
        return;
    const char *reason;
    const dxl_compiler *compiler = cli_native_compiler(&reason);
    if (!compiler)
        run_refuse(run, NULL, "%s", reason);
    run_check(run, dxl_executor_compile(run->ctx, run->executor, compiler));
}
