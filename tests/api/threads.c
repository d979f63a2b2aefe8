/* Eight threads, each with a context and all sharing the options and the lifted shaders, give the bytes that one
 * gives. CI also runs this under ThreadSanitizer. */
#include "../support/shaders.h"

#include <pthread.h>

#include "dxbclift-reflect.h"

#define THREADS 8

struct shared {
    struct work kept;
    dxl_context *ctx;
    dxl_options *options;
    ARRAY_OF(dxl_bytes) containers;
    ARRAY_OF(dxl_shader *) shaders;
};

struct worker {
    const struct shared *shared;
    pthread_t thread;
    uint64_t hash;
    unsigned results;
};

static void absorb(struct worker *worker, dxl_status status, const dxl_bytes *out)
{
    worker->results += status == DXL_OK;
    for (size_t i = 0; i < out->size; i++)
        worker->hash = (worker->hash ^ ((const uint8_t *)out->data)[i]) * UINT64_C(0x100000001b3);
}

static void *translate_all(void *argument)
{
    struct worker *worker = argument;
    const struct shared *shared = worker->shared;
    dxl_context *ctx = dxl_context_new(NULL);
    for (uint32_t i = 0; i < 2 * shared->shaders.count; i++) {
        dxl_bytes in = shared->containers.items[i / 2], out;
        dxl_shader *shader = shared->shaders.items[i / 2];
        const dxl_pipeline *linked;
        absorb(worker, dxl_translate(ctx, in.data, in.size, i % 2, shared->options, &out), &out);
        absorb(worker, dxl_reflect_json(ctx, shader, 1U << i % 2, shared->options, &out), &out);
        if (dxl_link(ctx, &shader, 1, i % 2, shared->options, &linked) == DXL_OK)
            absorb(worker, DXL_OK, &dxl_pipeline_module(linked, 0)->reflection->code);
    }
    dxl_context_free(ctx);
    return NULL;
}

static void keep(struct work *work, dxl_bytes bytes, void *argument)
{
    (void)work;
    struct shared *shared = argument;
    *ARRAY_PUSH(&shared->kept, shared->containers) =
        (dxl_bytes){work_copy(&shared->kept, bytes.data, bytes.size, 1), bytes.size};
    dxl_shader **shader = ARRAY_PUSH(&shared->kept, shared->shaders); // NOLINT(bugprone-sizeof-expression): pointers
    assert_int_equal(dxl_lift(shared->ctx, bytes.data, bytes.size, NULL, shader), DXL_OK);
}

static void eight_threads_give_what_one_gives(void **state)
{
    struct shared shared = {.ctx = dxl_context_new(NULL), .options = dxl_options_new(NULL)};
    work_init(&shared.kept, NULL);
    dxl_options_specialize_text(shared.options, "cb0[0].x", "1");
    dxl_options_set(shared.options, DXL_OPTION_BOUNDS_CHECKS, 1);
    check_shaders(*state, SHADERS_FIXTURES, 1, keep, &shared);

    struct worker alone = {.shared = &shared}, workers[THREADS];
    translate_all(&alone);
    assert_true(alone.results > 3 * shared.shaders.count);
    for (unsigned i = 0; i < THREADS; i++) {
        workers[i] = (struct worker){.shared = &shared};
        assert_int_equal(pthread_create(&workers[i].thread, NULL, translate_all, &workers[i]), 0);
    }
    for (unsigned i = 0; i < THREADS; i++)
        pthread_join(workers[i].thread, NULL);
    for (unsigned i = 0; i < THREADS; i++)
        assert_int_equal(workers[i].hash, alone.hash);

    for (uint32_t i = 0; i < shared.shaders.count; i++)
        dxl_shader_free(shared.shaders.items[i]);
    work_release(&shared.kept);
    dxl_options_free(shared.options);
    dxl_context_free(shared.ctx);
}

int main(void)
{
    const struct CMUnitTest tests[] = {WORK_TEST(eight_threads_give_what_one_gives)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
