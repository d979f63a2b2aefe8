/* The contract of dxbclift.h. */
#include "../support/shaders.h"

#include <stdlib.h>

#include "dxbclift-reflect.h"

/* Counts, and refuses the call with the number `fail_at`. */
struct heap {
    unsigned calls, live, fail_at;
};

static void *heap_allocate(void *user, size_t size)
{
    struct heap *heap = user;
    if (++heap->calls == heap->fail_at)
        return NULL;
    heap->live++;
    return malloc(size);
}

static void heap_release(void *user, void *memory)
{
    ((struct heap *)user)->live--;
    free(memory);
}

#define ALLOCATOR(heap) (&(dxl_allocator){heap_allocate, heap_release, heap})

static dxl_bytes translated(struct work *work, dxl_context *ctx, dxl_bytes shader, dxl_target target,
                            const dxl_options *options)
{
    dxl_bytes out;
    if (dxl_translate(ctx, shader.data, shader.size, target, options, &out) != DXL_OK)
        fail_msg("%s", dxl_context_error(ctx));
    return (dxl_bytes){work_copy(work, out.data, out.size + (target != DXL_TARGET_SPIRV), 1), out.size};
}

static void assert_same(dxl_bytes a, dxl_bytes b)
{
    assert_int_equal(a.size, b.size);
    assert_memory_equal(a.data, b.data, a.size);
}

static void results_are_aligned_or_terminated(void **state)
{
    dxl_bytes shader = read_fixture(*state, "material.ps_5_0.dxbc"), out;
    dxl_context *ctx = dxl_context_new(NULL);
    assert_int_equal(dxl_translate(ctx, shader.data, shader.size, DXL_TARGET_SPIRV, NULL, &out), DXL_OK);
    assert_int_equal((uintptr_t)out.data % 4 + out.size % 4, 0);
    assert_int_equal(*(const uint32_t *)out.data, 0x07230203);
    assert_int_equal(dxl_translate(ctx, shader.data, shader.size, DXL_TARGET_WGSL, NULL, &out), DXL_OK);
    assert_int_equal(strlen(out.data), out.size);
    assert_string_equal(dxl_context_error(ctx), "");
    dxl_context_free(ctx);
}

static void alignment_and_trailing_bytes_change_nothing(void **state)
{
    dxl_bytes shader = read_fixture(*state, "material.ps_5_0.dxbc");
    uint8_t *moved = WORK_ZEROED(*state, uint8_t, shader.size + 40);
    memcpy(moved + 3, shader.data, shader.size);
    dxl_context *ctx = dxl_context_new(NULL);
    dxl_bytes expected = translated(*state, ctx, shader, DXL_TARGET_WGSL, NULL);
    assert_same(translated(*state, ctx, (dxl_bytes){moved + 3, shader.size + 37}, DXL_TARGET_WGSL, NULL), expected);
    dxl_context_free(ctx);
}

static void a_failure_leaves_no_result_and_a_working_context(void **state)
{
    dxl_bytes shader = read_fixture(*state, "sprite.ps_4_0.dxbc"), out = shader;
    dxl_context *ctx = dxl_context_new(NULL);
    assert_int_equal(dxl_translate(ctx, shader.data, shader.size - 1, DXL_TARGET_WGSL, NULL, &out),
                     DXL_ERROR_MALFORMED);
    assert_true(!out.data && !out.size);
    assert_contains(dxl_context_error(ctx), "offset");
    assert_int_equal(dxl_translate(ctx, NULL, 0, DXL_TARGET_WGSL, NULL, &out), DXL_ERROR_NOT_DXBC);
    assert_int_equal(dxl_translate(ctx, NULL, 9, DXL_TARGET_WGSL, NULL, &out), DXL_ERROR_ARGUMENT);
    assert_int_equal(dxl_translate(ctx, shader.data, shader.size, (dxl_target)99, NULL, &out), DXL_ERROR_ARGUMENT);
    assert_int_equal(dxl_translate(ctx, shader.data, shader.size, DXL_TARGET_WGSL, NULL, NULL), DXL_ERROR_ARGUMENT);
    assert_int_equal(dxl_translate(NULL, shader.data, shader.size, DXL_TARGET_WGSL, NULL, &out), DXL_ERROR_ARGUMENT);
    assert_int_equal(dxl_emit(ctx, NULL, DXL_TARGET_WGSL, NULL, &out), DXL_ERROR_ARGUMENT);
    translated(*state, ctx, shader, DXL_TARGET_WGSL, NULL);
    dxl_context_free(ctx);
}

static void the_checksum_is_checked_only_on_request(void **state)
{
    dxl_bytes shader = read_fixture(*state, "sprite.ps_4_0.dxbc"), out;
    dxl_context *ctx = dxl_context_new(NULL);
    dxl_options *options = dxl_options_new(NULL);
    dxl_options_set(options, DXL_OPTION_CHECK_CHECKSUM, 1);
    dxl_bytes expected = translated(*state, ctx, shader, DXL_TARGET_SPIRV, options);
    memset((uint8_t *)shader.data + 4, 0, 16);
    assert_same(translated(*state, ctx, shader, DXL_TARGET_SPIRV, NULL), expected);
    assert_int_equal(dxl_translate(ctx, shader.data, shader.size, DXL_TARGET_SPIRV, options, &out), DXL_ERROR_CHECKSUM);
    dxl_options_free(options);
    dxl_context_free(ctx);
}

struct warm {
    struct heap heap;
    dxl_context *ctx;
};

static void translate_both(struct work *work, dxl_bytes shader, void *warm)
{
    (void)work;
    dxl_bytes out;
    assert_int_equal(dxl_translate(((struct warm *)warm)->ctx, shader.data, shader.size, DXL_TARGET_SPIRV, NULL, &out),
                     DXL_OK);
    dxl_translate(((struct warm *)warm)->ctx, shader.data, shader.size, DXL_TARGET_WGSL, NULL, &out);
}

static void a_warm_context_allocates_nothing(void **state)
{
    struct warm warm = {0};
    warm.ctx = dxl_context_new(ALLOCATOR(&warm.heap));
    check_shaders(*state, SHADERS_FIXTURES, 1, translate_both, &warm);
    unsigned calls = warm.heap.calls;
    check_shaders(*state, SHADERS_FIXTURES, 1, translate_both, &warm);
    assert_int_equal(warm.heap.calls, calls);
    dxl_context_free(warm.ctx);
    assert_int_equal(warm.heap.live, 0);
}

static void compare_emit_with(struct work *work, dxl_bytes bytes, dxl_context *ctx, const dxl_options *options)
{
    dxl_shader *shader;
    uint8_t *copy = work_copy(work, bytes.data, bytes.size, 1);
    assert_int_equal(dxl_lift(ctx, copy, bytes.size, options, &shader), DXL_OK);
    memset(copy, 0, bytes.size);
    for (unsigned round = 0; round < 8; round++) {
        dxl_bytes expected, out;
        dxl_status status = dxl_translate(ctx, bytes.data, bytes.size, round % 4, options, &expected);
        expected.data = work_copy(work, expected.data, expected.size, 1);
        assert_int_equal(dxl_emit(ctx, shader, round % 4, options, &out), status);
        if (status == DXL_OK)
            assert_same(out, expected);
    }
    dxl_shader_free(shader);
}

static void compare_emit(struct work *work, dxl_bytes bytes, void *ctx)
{
    compare_emit_with(work, bytes, ctx, NULL);
    dxl_options *options = dxl_options_new(NULL);
    assert_int_equal(dxl_options_specialize_text(options, "cb0[0].x", "1"), DXL_OK);
    compare_emit_with(work, bytes, ctx, options);
    dxl_options_free(options);
}

static void a_lifted_shader_emits_what_translate_gives_again_and_again(void **state)
{
    dxl_context *ctx = dxl_context_new(NULL);
    check_shaders(*state, SHADERS_FIXTURES, 1, compare_emit, ctx);
    dxl_context_free(ctx);
}

/* Every kind of call. Gives the first status that is not DXL_OK. */
static dxl_status use_everything(const dxl_bytes stages[2], struct heap *heap)
{
    dxl_context *ctx = dxl_context_new(ALLOCATOR(heap));
    dxl_options *options = dxl_options_new(ALLOCATOR(heap));
    dxl_shader *shaders[2] = {0};
    const dxl_pipeline *linked;
    dxl_bytes out;
    dxl_status status =
        ctx && options ? dxl_options_specialize(options, "cb0[0]", (uint32_t[]){1, 2}, 2) : DXL_ERROR_OUT_OF_MEMORY;
    for (unsigned i = 0; i < 2 && !status; i++)
        status = dxl_lift(ctx, stages[i].data, stages[i].size, options, &shaders[i]);
    status = status ? status : dxl_link(ctx, shaders, 2, DXL_TARGET_WGSL, options, &linked);
    for (unsigned i = 0; i < 2 && !status; i++)
        status = dxl_reflect_json(ctx, shaders[i], DXL_REFLECT_SPIRV | DXL_REFLECT_WGSL, options, &out);
    if (ctx && status)
        assert_int_equal(dxl_translate(ctx, stages[0].data, stages[0].size, DXL_TARGET_SPIRV, NULL, &out), DXL_OK);
    for (unsigned i = 0; i < 2; i++)
        dxl_shader_free(shaders[i]);
    dxl_options_free(options);
    dxl_context_free(ctx);
    return status;
}

static void each_refused_allocation_is_reported_and_leaks_nothing(void **state)
{
    const dxl_bytes stages[] = {read_fixture(*state, "material.ps_5_0.dxbc"),
                                read_fixture(*state, "material.vs_5_0.dxbc")};
    struct heap whole = {0};
    assert_int_equal(use_everything(stages, &whole), DXL_OK);
    for (unsigned call = 1; call <= whole.calls; call++) {
        struct heap heap = {.fail_at = call};
        assert_int_equal(use_everything(stages, &heap), DXL_ERROR_OUT_OF_MEMORY);
        assert_int_equal(heap.live, 0);
    }
}

static void collect(void *user, dxl_status status, const dxl_note *note)
{
    char *log = user;
    log[strlen(log)] = (char)((status == DXL_OK ? '0' : 'a') + note->kind);
}

static void diagnostics_get_the_notes_and_then_the_error(void **state)
{
    dxl_bytes shader = assemble_listing(*state, "ps_5_0\ndcl_output o0\nmov r0.x, l(1.0)\nbreak\nret"), out;
    char log[8] = "";
    dxl_context *ctx = dxl_context_new(NULL);
    dxl_context_set_diagnostics(ctx, collect, log);
    assert_int_equal(dxl_translate(ctx, shader.data, shader.size, DXL_TARGET_SPIRV, NULL, &out), DXL_ERROR_MALFORMED);
    assert_string_equal(log, ((char[]){'0' + DXL_NOTE_REPAIR, 'a' + DXL_NOTE_ERROR, 0}));
    assert_contains(dxl_context_note(ctx, 0)->message, "dcl_temps");
    assert_null(dxl_context_note(ctx, 1));
    dxl_context_free(ctx);
}

static void the_cache_key_sees_source_target_and_options(void **state)
{
    dxl_bytes shader = read_fixture(*state, "sprite.ps_4_0.dxbc");
    dxl_context *ctx = dxl_context_new(NULL);
    dxl_options *options = dxl_options_new(NULL);
    uint8_t keys[7][DXL_CACHE_KEY_SIZE];
    for (unsigned i = 0; i < COUNT_OF(keys); i++) {
        if (i == 3)
            dxl_options_set(options, DXL_OPTION_FLIP_Y, 1);
        if (i == 4 || i == 5)
            dxl_options_specialize_text(options, "cb0[0].x", i == 4 ? "1" : "2");
        if (i == 6) /* the stored checksum stays */
            ((uint8_t *)shader.data)[shader.size - 1] ^= 1;
        assert_int_equal(dxl_cache_key(ctx, shader.data, shader.size + (i == 1), i >= 2, i ? options : NULL, keys[i]),
                         DXL_OK);
        for (unsigned j = 0; j < i; j++)
            assert_int_equal(!memcmp(keys[i], keys[j], sizeof keys[i]), i == 1);
    }
    dxl_options_free(options);
    dxl_context_free(ctx);
}

static void setters_refuse_what_they_do_not_take(void **state)
{
    (void)state;
    dxl_options *options = dxl_options_new(NULL);
    const dxl_status statuses[] = {
        dxl_options_set(options, DXL_OPTION_EXACT, 2),
        dxl_options_set(options, DXL_OPTION_SPIRV_VERSION, 12),
        dxl_options_set(options, (dxl_option)999, 0),
        dxl_options_set(NULL, DXL_OPTION_EXACT, 1),
        dxl_options_set_slot(options, 0, DXL_CLASS_SRV, 0, 0, DXL_SLOT_DEPTH, 1),
        dxl_options_set_slot(options, DXL_ALL_STAGES, DXL_CLASS_SAMPLER, 0, 0, DXL_SLOT_DEPTH, 1),
        dxl_options_set_slot(options, DXL_ALL_STAGES, DXL_CLASS_CBV, 0, 0, DXL_SLOT_PUSH_OFFSET, 4),
        dxl_options_set_swizzle(options, 0, "rgb"),
        dxl_options_set_swizzle(options, 8, "rgba"),
        dxl_options_add_stream_output(options, 0, "COLOR", 0, 2, 3, 0),
        dxl_options_specialize_text(options, "a", "1,"),
        dxl_options_specialize_text(options, "a", "0x123456789"),
        dxl_options_specialize_text(options, "a", "1 x"),
        dxl_options_specialize_text(options, "", "1"),
        dxl_options_bind_class(options, "0", NULL),
    };
    for (size_t i = 0; i < COUNT_OF(statuses); i++)
        assert_int_equal(statuses[i], DXL_ERROR_ARGUMENT);
    dxl_options_free(options);
}

static int by_class_and_register(void *step, dxl_stage stage, dxl_class reg_class, uint32_t space, uint32_t reg,
                                 dxl_slot_option option, uint32_t *value)
{
    *value = option == DXL_SLOT_SET ? 4 + stage + space : 100 + *(uint32_t *)step * reg_class + reg;
    return option == DXL_SLOT_SET || option == DXL_SLOT_BINDING;
}

static void a_callback_binds_what_the_table_does_not(void **state)
{
    dxl_bytes shader = read_fixture(*state, "sprite.ps_4_0.dxbc"), out;
    dxl_context *ctx = dxl_context_new(NULL);
    dxl_options *options = dxl_options_new(NULL);
    uint32_t step = 10;
    dxl_options_set_slot_callback(options, by_class_and_register, &step);
    dxl_options_set_slot(options, 1U << DXL_STAGE_PIXEL, DXL_CLASS_CBV, 0, 0, DXL_SLOT_BINDING, 7);
    dxl_options_set_slot(options, 1U << DXL_STAGE_VERTEX, DXL_CLASS_SRV, 0, 0, DXL_SLOT_BINDING, 8);
    const char *wgsl = translated(*state, ctx, shader, DXL_TARGET_WGSL, options).data;
    assert_contains(wgsl, "@group(4) @binding(7) var<uniform>");
    assert_contains(wgsl, "@group(4) @binding(110) var atlas_sampler");
    assert_contains(wgsl, "@group(4) @binding(120) var atlas");

    step = 0;
    assert_int_equal(dxl_translate(ctx, shader.data, shader.size, DXL_TARGET_WGSL, options, &out), DXL_ERROR_ARGUMENT);
    assert_contains(dxl_context_error(ctx), "s0 and t0 at the same binding");
    dxl_options_free(options);
    dxl_context_free(ctx);
}

/* The layouts are those of packing.hlsl, by HLSL's rules. A word of 0 is padding. */
static void words_are_the_buffers_own_and_text_is_an_initializer(void **state)
{
    static const struct {
        const char *name, *text;
        size_t count;
        uint32_t words[13];
    } cases[] = {
        {"by_columns", "1u 4u 7u 2u 5u 8u 3u 6u 9u", 11, {1, 2, 3, 0, 4, 5, 6, 0, 7, 8, 9}},
        {"by_rows", "1u 2u 3u 4u 5u 6u 7u 8u 9u 1u 2u 3u", 12, {1, 2, 3, 4, 5, 6, 7, 8, 9, 1, 2, 3}},
        {"sun", "1u 2u 3u 4u 5u 6u 7u 8u 9u", 11, {1, 2, 3, 4, 5, 6, 0, 0, 7, 8, 9}},
        {"by_columns[1]", "1u 2u 3u", 3, {1, 2, 3}},
    };
    dxl_bytes shader = read_fixture(*state, "packing.cs_5_0.dxbc"), out;
    dxl_context *ctx = dxl_context_new(NULL);
    dxl_bytes general = translated(*state, ctx, shader, DXL_TARGET_IR, NULL);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        dxl_options *options = dxl_options_new(NULL);
        assert_int_equal(dxl_options_specialize_text(options, cases[i].name, cases[i].text), DXL_OK);
        dxl_bytes from_text = translated(*state, ctx, shader, DXL_TARGET_IR, options);
        assert_string_not_equal(from_text.data, general.data);
        assert_int_equal(dxl_options_specialize(options, cases[i].name, cases[i].words, cases[i].count), DXL_OK);
        assert_same(translated(*state, ctx, shader, DXL_TARGET_IR, options), from_text);

        /* The next word belongs to another variable. */
        assert_int_equal(dxl_options_specialize(options, cases[i].name, cases[i].words, cases[i].count + 1), DXL_OK);
        assert_int_equal(dxl_translate(ctx, shader.data, shader.size, DXL_TARGET_IR, options, &out),
                         DXL_ERROR_ARGUMENT);
        dxl_options_free(options);
    }
    dxl_context_free(ctx);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORK_TEST(results_are_aligned_or_terminated),
        WORK_TEST(alignment_and_trailing_bytes_change_nothing),
        WORK_TEST(a_failure_leaves_no_result_and_a_working_context),
        WORK_TEST(the_checksum_is_checked_only_on_request),
        WORK_TEST(a_warm_context_allocates_nothing),
        WORK_TEST(a_lifted_shader_emits_what_translate_gives_again_and_again),
        WORK_TEST(each_refused_allocation_is_reported_and_leaks_nothing),
        WORK_TEST(diagnostics_get_the_notes_and_then_the_error),
        WORK_TEST(the_cache_key_sees_source_target_and_options),
        cmocka_unit_test(setters_refuse_what_they_do_not_take),
        WORK_TEST(a_callback_binds_what_the_table_does_not),
        WORK_TEST(words_are_the_buffers_own_and_text_is_an_initializer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
