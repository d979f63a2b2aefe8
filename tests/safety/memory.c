/* Running out of memory. This program has an arena of its own that sends every request to the allocator, which refuses
 * each in turn. The call must say so, then succeed on the same context with the usual result, and leak nothing.
 *
 * All of it runs on a small stack. */
#include "../support/shaders.h"

#include <stdlib.h>

#include "dxbclift-reflect.h"
#include "shapes.h"
#ifdef TEST_EXECUTOR
#include "dxbclift-exec.h"
#endif

#define NEVER SIZE_MAX
#define FIXTURE_STEP 10 /* without DXL_FULL=1, each kind of call takes another tenth of the fixtures */

struct trial {
    size_t requests, refuse_at, live;
    bool refused; /* during the current call */
    dxl_allocator allocator;
    dxl_context *ctx;
    uint64_t digest; /* of all results */

    dxl_bytes input;
    dxl_target target;
    const dxl_options *options;
    dxl_shader *shaders[5]; /* made beforehand, from the same allocator */
    size_t shader_count;
};

typedef void scenario(struct trial *t);

static void *allocate(void *user, size_t size)
{
    struct trial *t = user;
    if (t->requests++ == t->refuse_at) {
        t->refused = true;
        return NULL;
    }
    t->live++;
    return malloc(size);
}

static void release(void *user, void *memory)
{
    ((struct trial *)user)->live--;
    free(memory);
}

static void record(struct trial *t, dxl_bytes bytes)
{
    for (size_t i = 0; i < bytes.size; i++)
        t->digest = t->digest * 33 + ((const uint8_t *)bytes.data)[i];
}

/* Whether to call again. `cleared` tells that the call's result is empty. */
static bool ran_out(struct trial *t, dxl_status status, bool cleared)
{
    if (!t->refused) {
        assert_int_not_equal(status, DXL_ERROR_OUT_OF_MEMORY);
        t->digest = t->digest * 33 + status;
        return false;
    }
    t->refused = false;
    assert_int_equal(status, DXL_ERROR_OUT_OF_MEMORY);
    assert_true(cleared);
    return true;
}

static void record_notes(struct trial *t)
{
    for (size_t i = 0; dxl_context_note(t->ctx, i); i++)
        record(t, (dxl_bytes){dxl_context_note(t->ctx, i)->message, strlen(dxl_context_note(t->ctx, i)->message)});
}

#define INSIST(t, call, cleared)                                                   \
    for (dxl_status status = (call); ran_out(t, status, cleared); status = (call)) \
    assert_string_equal(dxl_context_error((t)->ctx), "out of memory")

#define INSIST_ON_OPTION(t, call)  \
    while (ran_out(t, call, true)) \
    continue

/* A context that has been used would serve requests from the chunks that it kept. */
static void renew_context(struct trial *t)
{
    dxl_context_free(t->ctx);
    do
        t->ctx = dxl_context_new(&t->allocator);
    while (ran_out(t, t->ctx ? DXL_OK : DXL_ERROR_OUT_OF_MEMORY, true));
}

static uint64_t play(struct trial *t, scenario *steps, size_t refuse_at)
{
    size_t live = t->live;
    t->requests = t->digest = 0;
    t->refuse_at = refuse_at;
    renew_context(t);
    steps(t);
    record_notes(t);
    dxl_context_free(t->ctx);
    t->ctx = NULL;
    t->refuse_at = NEVER;
    assert_int_equal(t->live, live);
    return t->digest;
}

static void refuse_each(struct trial *t, scenario *steps)
{
    uint64_t expected = play(t, steps, NEVER);
    for (size_t i = 0, count = t->requests; i < count; i++)
        assert_int_equal(play(t, steps, i), expected);
}

static void begin(struct trial *t)
{
    *t = (struct trial){.refuse_at = NEVER, .allocator = {allocate, release, t}};
}

static void add_shader(struct trial *t, dxl_bytes input)
{
    dxl_context *ctx = dxl_context_new(&t->allocator);
    t->input = input;
    assert_int_equal(dxl_lift(ctx, input.data, input.size, NULL, &t->shaders[t->shader_count++]), DXL_OK);
    dxl_context_free(ctx);
}

static void end(struct trial *t)
{
    while (t->shader_count)
        dxl_shader_free(t->shaders[--t->shader_count]);
    assert_int_equal(t->live, 0);
}

/* ---- Scenarios ---- */

static void translate(struct trial *t)
{
    dxl_bytes out;
    INSIST(t, dxl_translate(t->ctx, t->input.data, t->input.size, t->target, t->options, &out), !out.data && !out.size);
    record(t, out);
}

static void lift(struct trial *t)
{
    dxl_shader *shader;
    uint8_t key[DXL_CACHE_KEY_SIZE] = {0};
    INSIST(t, dxl_cache_key(t->ctx, t->input.data, t->input.size, t->target, t->options, key), true);
    record(t, (dxl_bytes){key, sizeof key});
    renew_context(t);
    INSIST(t, dxl_lift(t->ctx, t->input.data, t->input.size, t->options, &shader), !shader);
    dxl_shader_free(shader);
}

static void emit(struct trial *t)
{
    dxl_bytes out;
    INSIST(t, dxl_emit(t->ctx, t->shaders[0], t->target, t->options, &out), !out.data && !out.size);
    record(t, out);
}

static void reflect(struct trial *t)
{
    const dxl_reflection *reflection;
    INSIST(t, dxl_reflect(t->ctx, t->shaders[0], t->target, t->options, &reflection), !reflection);
    if (reflection)
        record(t, reflection->code);
}

static void reflect_json(struct trial *t)
{
    dxl_bytes out;
    INSIST(t, dxl_reflect_json(t->ctx, t->shaders[0], DXL_REFLECT_SPIRV | DXL_REFLECT_WGSL, t->options, &out),
           !out.data && !out.size);
    record(t, out);
}

static void link_stages(struct trial *t)
{
    for (dxl_target target = DXL_TARGET_SPIRV; target <= DXL_TARGET_WGSL; target++) {
        const dxl_pipeline *linked;
        INSIST(t, dxl_link(t->ctx, t->shaders, t->shader_count, target, t->options, &linked), !linked);
        record(t, linked->json);
        const dxl_module *module;
        for (size_t i = 0; (module = dxl_pipeline_module(linked, i)); i++)
            record(t, module->reflection->code);
    }
}

/* The cache key shows every setting. */
static void set_options(struct trial *t)
{
    dxl_options *options;
    do
        options = dxl_options_new(&t->allocator);
    while (ran_out(t, options ? DXL_OK : DXL_ERROR_OUT_OF_MEMORY, true));
    for (uint32_t reg = 0; reg < 20; reg++)
        INSIST_ON_OPTION(t, dxl_options_set_slot(options, DXL_ALL_STAGES, DXL_CLASS_SRV, 0, reg, DXL_SLOT_SET, 1));
    INSIST_ON_OPTION(t, dxl_options_set_feature(options, "shaderFloat64", 0));
    INSIST_ON_OPTION(t, dxl_options_set_swizzle(options, 0, "bgra"));
    INSIST_ON_OPTION(t, dxl_options_add_stream_output(options, 0, "COLOR", 0, 0, 4, 0));
    INSIST_ON_OPTION(t, dxl_options_set_stream_stride(options, 0, 32));
    INSIST_ON_OPTION(t, dxl_options_specialize(options, "cb0[0]", (uint32_t[]){1, 2}, 2));
    INSIST_ON_OPTION(t, dxl_options_specialize_text(options, "cb0[1]", "0.5"));
    INSIST_ON_OPTION(t, dxl_options_override(options, "cb0[2]"));
    INSIST_ON_OPTION(t, dxl_options_bind_class(options, "0", "ft1"));
    uint8_t key[DXL_CACHE_KEY_SIZE];
    INSIST(t, dxl_cache_key(t->ctx, t->input.data, t->input.size, DXL_TARGET_WGSL, options, key), true);
    record(t, (dxl_bytes){key, sizeof key});
    dxl_options_free(options);
}

#ifdef TEST_EXECUTOR
static void execute(struct trial *t)
{
    enum { R32G32B32A32_FLOAT = 2 };
    uint32_t constants[64] = {1, 2, 3, 4}, texels[16] = {0}, fates[4096] = {0};
    dxl_executor *executor;
    dxl_resource *buffer, *texture;
    dxl_sampler *sampler;
    INSIST(t, dxl_executor_new(t->ctx, t->shaders[0], &executor), !executor);
    INSIST(t, dxl_buffer_new(t->ctx, 0, constants, sizeof constants, &buffer), !buffer);
    INSIST(t, dxl_texture_new(t->ctx, R32G32B32A32_FLOAT, 2, 2, 1, 1, 1, 1, texels, sizeof texels, &texture), !texture);
    INSIST(t, dxl_sampler_new(t->ctx, &sampler), !sampler);
    INSIST(t, dxl_executor_bind(t->ctx, executor, DXL_CLASS_CBV, 0, 0, 0, buffer), true);
    INSIST(t, dxl_executor_bind_sampler(t->ctx, executor, 0, 0, 0, sampler), true);
    INSIST(t, dxl_executor_set_fates(t->ctx, executor, fates, COUNT_OF(fates)), true);
    dxl_executor_set_step_budget(executor, 2000);

    dxl_stage stage = dxl_shader_stage(t->shaders[0]);
    INSIST(t,
           stage == DXL_STAGE_COMPUTE ? dxl_executor_dispatch(t->ctx, executor, 1, 1, 1)
                                      : dxl_executor_run(t->ctx, executor, 4),
           true);
    if (stage == DXL_STAGE_PIXEL) {
        renew_context(t);
        INSIST(t, dxl_executor_set_target(t->ctx, executor, "SV_Target", 0, texture), true);
        INSIST(t, dxl_executor_draw(t->ctx, executor, 0, 0, 2, 2), true);
    }
    record(t, (dxl_bytes){texels, sizeof texels});
    record(t, (dxl_bytes){fates, 64});
    dxl_executor_free(executor);
    dxl_sampler_free(sampler);
    dxl_resource_free(texture);
    dxl_resource_free(buffer);
}
#endif

/* ---- Tests ---- */

static const struct call {
    scenario *steps;
    dxl_target target;
    bool with_passes;
} calls[] = {
    {translate, DXL_TARGET_SPIRV, false}, {translate, DXL_TARGET_WGSL, false}, {translate, DXL_TARGET_IR, false},
    {translate, DXL_TARGET_ASM, false},   {lift, DXL_TARGET_SPIRV, true},      {emit, DXL_TARGET_SPIRV, true},
    {emit, DXL_TARGET_WGSL, true},        {reflect, DXL_TARGET_IR, false},     {reflect_json, DXL_TARGET_WGSL, false},
#ifdef TEST_EXECUTOR
    {execute, DXL_TARGET_IR, false},
#endif
};

/* With the defaults no pass runs. */
static dxl_options *options_with_passes(void)
{
    static const dxl_option switches[] = {DXL_OPTION_EXACT,          DXL_OPTION_DEBUG_NAMES, DXL_OPTION_BOUNDS_CHECKS,
                                          DXL_OPTION_COMPACT_LAYOUT, DXL_OPTION_FLIP_Y,      DXL_OPTION_TYPED_BUFFERS};
    dxl_options *options = dxl_options_new(NULL);
    for (size_t i = 0; i < COUNT_OF(switches); i++)
        dxl_options_set(options, switches[i], 1);
    dxl_options_set(options, DXL_OPTION_UNBOUNDED_COUNT, 8);
    dxl_options_set_slot(options, DXL_ALL_STAGES, DXL_CLASS_SRV, 0, 15, DXL_SLOT_LAYERS, 2);
    dxl_options_specialize_text(options, "cb0[0].x", "1");
    dxl_options_override(options, "cb0[1].x");
    return options;
}

static void try_calls(struct work *work, dxl_bytes input, void *turn)
{
    (void)work;
    const char *full = getenv("DXL_FULL");
    dxl_options *options = options_with_passes();
    struct trial t;
    begin(&t);
    add_shader(&t, input);
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        t.target = calls[i].target;
        t.options = calls[i].with_passes ? options : NULL;
        if (!turn || (full && !strcmp(full, "1")) || (*(size_t *)turn + i) % FIXTURE_STEP == 0)
            refuse_each(&t, calls[i].steps);
        else
            play(&t, calls[i].steps, NEVER); /* for its stack */
    }
    end(&t);
    dxl_options_free(options);
    if (turn)
        ++*(size_t *)turn;
}

static void every_request_reaches_the_allocator(void **state)
{
    (void)state;
    struct trial t;
    struct work work;
    begin(&t);
    work_init(&work, &t.allocator);
    for (size_t size = 100; size; size--)
        work_alloc(&work, size, 1);
    assert_int_equal(t.requests, 100);
    work_release(&work);
}

static void each_call_on_the_fixtures(void **state)
{
    check_shaders(*state, SHADERS_FIXTURES, 1, try_calls, &(size_t){0});
    check_shaders(*state, SHADERS_DIRECT3D9_FIXTURES, 1, try_calls, &(size_t){0});
}

/* The large ones take a request for each of thousands of instructions, and a fifth of the others is enough. */
static void try_calls_on_some(struct work *work, dxl_bytes input, void *count)
{
    size_t number = input.size < 5000 ? ++*(size_t *)count : 1;
    if (number % 5 == 0)
        try_calls(work, input, &(size_t){number / 5});
}

static void each_call_on_dxil(void **state)
{
    check_shaders(*state, SHADERS_DXIL_FIXTURES, 1, try_calls_on_some, &(size_t){0});
}

static void each_call_on_text_and_on_flattened_code(void **state)
{
    dxl_context *ctx = dxl_context_new(NULL);
    dxl_bytes input = read_fixture(*state, "exits.vs_5_0.dxbc"), text;
    assert_int_equal(dxl_translate(ctx, input.data, input.size, DXL_TARGET_IR, NULL, &text), DXL_OK);
    try_calls(*state, text, NULL);
    dxl_context_free(ctx);
    try_calls(*state, shape_input(*state, SHAPE_PIXEL "<60:if_nz r0.x\n" SHAPE_STEP "><60:endif\n>" SHAPE_END, 0),
              NULL);
}

static void linking(void **state)
{
    static const char *const pipelines[][5] = {
        {"material.vs_5_0.dxbc", "material.ps_5_0.dxbc"},
        {"diagram-forward.vs_5_0.dxbc", "diagram-quad-points.hs_5_0.dxbc", "diagram-quad.ds_5_0.dxbc",
         "diagram-instanced.gs_5_0.dxbc", "diagram.ps_5_0.dxbc"},
    };
    for (size_t i = 0; i < COUNT_OF(pipelines); i++) {
        struct trial t;
        begin(&t);
        for (size_t j = 0; j < COUNT_OF(pipelines[i]) && pipelines[i][j]; j++)
            add_shader(&t, read_fixture(*state, pipelines[i][j]));
        refuse_each(&t, link_stages);
        end(&t);
    }
}

static void setting_options(void **state)
{
    struct trial t;
    begin(&t);
    t.input = read_fixture(*state, "sprite.ps_4_0.dxbc");
    refuse_each(&t, set_options);
    end(&t);
}

static void run_all(void *failures)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_request_reaches_the_allocator),
        WORK_TEST(each_call_on_the_fixtures),
        WORK_TEST(each_call_on_dxil),
        WORK_TEST(each_call_on_text_and_on_flattened_code),
        WORK_TEST(linking),
        WORK_TEST(setting_options),
    };
    *(int *)failures = cmocka_run_group_tests(tests, NULL, NULL);
}

int main(void)
{
    int failures = 1;
    on_small_stack(run_all, &failures);
    return failures;
}
