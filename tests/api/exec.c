/* The public API of the executor. */
#include "../dxbc/steps.h"

#include <math.h>
#include <stdlib.h>

#include "base/directx.h"
#include "dxbclift-exec.h"
#include "exec/resource/format.h"

struct session {
    dxl_context *ctx;
    dxl_shader *shader;
    dxl_executor *executor;
};

#define assert_ok(session, call)                              \
    do {                                                      \
        if ((call) != DXL_OK)                                 \
            fail_msg("%s", dxl_context_error((session).ctx)); \
    } while (0)

#define assert_fails(session, call, status, message)                \
    do {                                                            \
        assert_int_equal(call, status);                             \
        assert_contains(dxl_context_error((session).ctx), message); \
    } while (0)

static struct session open_session(struct work *work, const char *listing)
{
    dxl_bytes container = assembled(work, listing).bytes;
    struct session s = {.ctx = dxl_context_new(NULL)};
    assert_ok(s, dxl_lift(s.ctx, container.data, container.size, NULL, &s.shader));
    assert_ok(s, dxl_executor_new(s.ctx, s.shader, &s.executor));
    return s;
}

static void close_session(struct session s)
{
    dxl_executor_free(s.executor);
    dxl_shader_free(s.shader);
    dxl_context_free(s.ctx);
}

static const char copying_pixels[] = "ps_5_0\ndcl_input_ps linear v0\ndcl_output o0\nmov o0, v0\nret";

static void a_rectangle_has_quads_at_even_coordinates(void **state)
{
    enum { LEFT = 3, TOP = 5, WIDTH = 37, HEIGHT = 18, COUNT = WIDTH * HEIGHT };
    struct session s = open_session(*state, "ps_5_0\ndcl_input_ps_siv linear noperspective v0.xyw, position\n"
                                            "dcl_output o0\ndcl_temps 1\neq r0.x, v0.x, l(10.5)\ndiscard_nz r0.x\n"
                                            "mul r0.x, v0.x, v0.x\nderiv_rtx_fine o0.z, r0.x\nmov o0.xyw, v0\nret");
    float(*pixels)[4] = work_zeroed(*state, COUNT, sizeof *pixels);
    uint32_t fates[COUNT];
    assert_ok(s, dxl_executor_set_output(s.ctx, s.executor, DXL_SIGNATURE_OUTPUT, "sv_TARGET", 0, pixels, COUNT));
    assert_ok(s, dxl_executor_set_fates(s.ctx, s.executor, fates, COUNT));
    assert_ok(s, dxl_executor_draw(s.ctx, s.executor, LEFT, TOP, WIDTH, HEIGHT));
    for (int i = 0; i < COUNT; i++) {
        int x = LEFT + i % WIDTH;
        int y = TOP + i / WIDTH;
        const float drawn[4] = {(float)x + 0.5F, (float)y + 0.5F, (float)(2 * (x | 1)), 1};
        const float untouched[4] = {0};
        assert_int_equal(fates[i], x == 10 ? 0 : DXL_FATE_WRITTEN);
        assert_memory_equal(pixels[i], x == 10 ? untouched : drawn, sizeof drawn);
    }
    assert_fails(s, dxl_executor_draw(s.ctx, s.executor, 0, 0, WIDTH + 1, HEIGHT), DXL_ERROR_ARGUMENT, "too short");
    assert_fails(s, dxl_executor_draw(s.ctx, s.executor, 65536, 0, 1, 1), DXL_ERROR_LIMIT, "65536");
    assert_fails(s, dxl_executor_dispatch(s.ctx, s.executor, 1, 1, 1), DXL_ERROR_ARGUMENT, "stage");
    assert_fails(s, dxl_executor_run(s.ctx, s.executor, 3), DXL_ERROR_ARGUMENT, "multiple of 4");
    close_session(s);
}

static void a_target_converts_as_a_store_does(void **state)
{
    enum { COUNT = 1100 };
    struct session s = open_session(*state, copying_pixels);
    uint32_t(*colors)[4] = work_alloc(*state, COUNT, sizeof *colors);
    for (uint32_t i = 0; i < COUNT; i++) {
        float tie = ((float)i - 20.5F) / 255;
        memcpy(colors[i], (uint32_t[]){float_to_bits(tie), float_to_bits(tie) - 1, i * 0x9e3779b1U, 0x7f7ffffe + i % 4},
               16);
    }
    assert_ok(s, dxl_executor_set_input(s.ctx, s.executor, DXL_SIGNATURE_INPUT, "TEXCOORD", 0, colors, COUNT));

    const struct format *format;
    for (size_t k = 0; (format = format_at(k)); k++) {
        if (format_is_compressed(format))
            continue;
        size_t size = dxl_texture_size(format->dxgi, COUNT - 1, 1, 1, 1, 1, 1); /* the last pixel is dropped */
        uint8_t *drawn = work_zeroed(*state, size + 16, 1);
        uint8_t *stored = work_zeroed(*state, size + 16, 1);
        dxl_resource *target;
        assert_ok(s, dxl_texture_new(s.ctx, format->dxgi, COUNT - 1, 1, 1, 1, 1, 1, drawn, size, &target));
        assert_ok(s, dxl_executor_set_target(s.ctx, s.executor, "SV_Target", 0, target));
        assert_ok(s, dxl_executor_draw(s.ctx, s.executor, 0, 0, COUNT, 1));
        for (uint32_t i = 0; i < COUNT - 1; i++)
            format_write(format, stored + i * format->bytes, colors[i]);
        assert_memory_equal(drawn, stored, size + 16);
        dxl_resource_free(target);
    }
    close_session(s);
}

static bool answer_right_half(void *user, const dxl_sample *sample, uint32_t result[4])
{
    ++*(int *)user;
    assert_int_equal(sample->texture_register, 3);
    assert_int_equal(sample->sampler_register, 2);
    assert_int_equal(sample->shape, DXL_SHAPE_2D);
    assert_true(sample->kind == DXL_SAMPLE_FILTER && sample->has_gradients && !sample->has_reference);
    memcpy(result, (float[]){sample->coordinates[0], sample->coordinates[1], sample->ddx[0], (float)sample->offset[1]},
           16);
    return sample->coordinates[0] > 1;
}

static void a_callback_answers_the_samples_that_it_likes(void **state)
{
    struct session s = open_session(*state, "ps_5_0\ndcl_sampler s2, mode_default\n"
                                            "dcl_resource_texture2d (float,float,float,float) t3\n"
                                            "dcl_input_ps linear v0.xy\ndcl_output o0\n"
                                            "sample_aoffimmi(0,-2,0) o0, v0.xyxx, t3, s2\nret");
    float texel[4] = {5, 6, 7, 8};
    float pixels[2][4];
    int calls = 0;
    dxl_resource *texture;
    assert_ok(s, dxl_texture_new(s.ctx, DXGI_FORMAT_R32G32B32A32_FLOAT, 1, 1, 1, 1, 1, 1, texel, 16, &texture));
    assert_ok(s, dxl_executor_bind(s.ctx, s.executor, DXL_CLASS_SRV, 0, 3, 1, texture));
    assert_ok(s,
              dxl_executor_set_plane(s.ctx, s.executor, "TEXCOORD", 0, (float[4]){0, 9}, (float[4]){1}, (float[4]){0}));
    assert_ok(s, dxl_executor_set_output(s.ctx, s.executor, DXL_SIGNATURE_OUTPUT, "SV_Target", 0, pixels, 2));
    dxl_executor_set_sample_callback(s.executor, answer_right_half, &calls);
    assert_ok(s, dxl_executor_draw(s.ctx, s.executor, 0, 0, 2, 1));
    assert_memory_equal(pixels, ((float[]){5, 6, 7, 8, 1.5F, 9, 1, -2}), sizeof pixels);
    assert_int_equal(calls, 4);
    dxl_resource_free(texture);
    close_session(s);
}

static const char indexing_buffers[] = "vs_5_1\ndcl_constantbuffer CB0[2:*][1], immediateIndexed, space=1\n"
                                       "dcl_input_sgv v0.x, vertex_id\ndcl_output o0.x\ndcl_temps 1\nmov r0.x, v0.x\n"
                                       "mov o0.x, CB0[r0.x + 2][0].x\nret";

static void a_later_binding_hides_an_earlier_one(void **state)
{
    enum { COUNT = 700 };
    struct session s = open_session(*state, indexing_buffers);
    uint32_t words[] = {11, 22};
    uint32_t(*outputs)[4] = work_alloc(*state, COUNT, sizeof *outputs);
    dxl_resource *buffers[2];
    for (int i = 0; i < 2; i++)
        assert_ok(s, dxl_buffer_new(s.ctx, 0, &words[i], 4, &buffers[i]));
    assert_ok(s, dxl_executor_bind(s.ctx, s.executor, DXL_CLASS_CBV, 1, 0, 0, buffers[0]));
    assert_ok(s, dxl_executor_bind(s.ctx, s.executor, DXL_CLASS_CBV, 1, 602, 3, buffers[1]));
    assert_ok(s, dxl_executor_bind(s.ctx, s.executor, DXL_CLASS_CBV, 1, 603, 1, NULL));
    assert_ok(s, dxl_executor_bind(s.ctx, s.executor, DXL_CLASS_CBV, 0, 0, 0, buffers[1]));
    assert_ok(s, dxl_executor_set_output(s.ctx, s.executor, DXL_SIGNATURE_OUTPUT, "TEXCOORD", 0, outputs, COUNT));
    assert_ok(s, dxl_executor_run(s.ctx, s.executor, COUNT));
    for (int i = 0; i < COUNT; i++)
        assert_int_equal(outputs[i][0], i == 601 ? 0 : i == 600 || i == 602 ? 22 : 11);
    dxl_resource_free(buffers[0]);
    dxl_resource_free(buffers[1]);
    close_session(s);
}

static void emitted_vertices_come_by_primitive_and_instance(void **state)
{
    enum { PRIMITIVES = 70, EACH = 2 * 4, COUNT = PRIMITIVES * EACH };
    struct session s = open_session(
        *state,
        "gs_5_0\ndcl_input v[2][0].x\ndcl_input vPrim\ndcl_input vGSInstanceID\ndcl_temps 1\ndcl_gsinstances 2\n"
        "dcl_inputprimitive line\ndcl_stream m0\ndcl_outputtopology linestrip\ndcl_output o0.xy\ndcl_maxout 4\n"
        "mov r0.x, vGSInstanceID\nmov o0.x, v[r0.x + 0][0].x\nmov o0.y, vPrim\nemit_stream m0\n"
        "mov o0.xy, l(0x1)\nemit_stream m0\nretc_z r0.x\ncut_stream m0\nmov o0.xy, l(0x2)\nemit_stream m0\nret");
    const uint32_t ends[2][4] = {{100}, {200}};
    uint32_t(*outputs)[4] = work_zeroed(*state, COUNT, sizeof *outputs);
    uint32_t fates[COUNT];
    assert_ok(s, dxl_executor_set_input(s.ctx, s.executor, DXL_SIGNATURE_INPUT, "TEXCOORD", 0, ends, 2));
    assert_ok(s, dxl_executor_set_output(s.ctx, s.executor, DXL_SIGNATURE_OUTPUT, "TEXCOORD", 0, outputs, COUNT));
    assert_ok(s, dxl_executor_set_fates(s.ctx, s.executor, fates, COUNT));
    assert_ok(s, dxl_executor_run(s.ctx, s.executor, PRIMITIVES));

    const uint32_t first = DXL_FATE_WRITTEN | DXL_FATE_RESTART;
    const uint32_t expected_fates[EACH] = {first, DXL_FATE_WRITTEN, 0, 0, first, DXL_FATE_WRITTEN, first, 0};
    for (uint32_t i = 0; i < PRIMITIVES; i++) {
        const uint32_t expected[EACH][4] = {{100, i}, {1, 1}, {0}, {0}, {200, i}, {1, 1}, {2, 2}, {0}};
        assert_memory_equal(&fates[i * EACH], expected_fates, sizeof expected_fates);
        assert_memory_equal(&outputs[i * EACH], expected, sizeof expected);
    }
    close_session(s);
}

static void wrong_arguments_are_refused_with_a_reason(void **state)
{
    struct session s = open_session(*state, copying_pixels);
    uint32_t words[4] = {0};
    dxl_resource *resource;
    dxl_executor *executor;
    const uint32_t rgba = DXGI_FORMAT_R8G8B8A8_UNORM;
    assert_fails(s, dxl_executor_new(s.ctx, NULL, &executor), DXL_ERROR_ARGUMENT, "null");
    assert_null(executor);
    assert_int_equal(dxl_executor_new(NULL, s.shader, &executor), DXL_ERROR_ARGUMENT);
    assert_fails(s, dxl_executor_run(s.ctx, NULL, 4), DXL_ERROR_ARGUMENT, "null");
    assert_fails(s, dxl_buffer_new(s.ctx, 0, NULL, 4, &resource), DXL_ERROR_ARGUMENT, "null");
    assert_fails(s, dxl_buffer_new(s.ctx, 9999, words, 4, &resource), DXL_ERROR_UNSUPPORTED, "9999");
    assert_fails(s, dxl_texture_new(s.ctx, rgba, 3, 2, 1, 1, 1, 1, words, 16, &resource), DXL_ERROR_ARGUMENT,
                 "24 bytes");
    assert_fails(s, dxl_texture_new(s.ctx, rgba, 1, 1, 1, 1, 2, 1, words, 16, &resource), DXL_ERROR_LIMIT, "mips");
    assert_null(resource);
    assert_int_equal(dxl_texture_size(rgba, 4, 2, 1, 3, 2, 1), 3 * (8 + 2) * 4);
    assert_fails(s, dxl_executor_bind(s.ctx, s.executor, DXL_CLASS_SAMPLER, 0, 0, 1, NULL), DXL_ERROR_ARGUMENT, "b#");
    assert_fails(s, dxl_executor_bind(s.ctx, s.executor, DXL_CLASS_SRV, 0, UINT32_MAX, 2, NULL), DXL_ERROR_ARGUMENT,
                 "range");
    assert_fails(s, dxl_executor_bind_class(s.ctx, s.executor, 0, &(dxl_class_record){0}), DXL_ERROR_ARGUMENT, "slot");
    assert_fails(s, dxl_executor_set_input(s.ctx, s.executor, DXL_SIGNATURE_INPUT, "TEX", 0, words, 1),
                 DXL_ERROR_ARGUMENT, "TEX0");
    assert_fails(s, dxl_executor_set_input(s.ctx, s.executor, DXL_SIGNATURE_INPUT, "TEXCOORD", 0, words, 0),
                 DXL_ERROR_ARGUMENT, "one element");

    dxl_sampler *sampler;
    assert_ok(s, dxl_sampler_new(s.ctx, &sampler));
    assert_string_equal(dxl_context_error(s.ctx), "");
    assert_int_equal(dxl_sampler_set_filter(sampler, DXL_FILTER_POINT, (dxl_filter)2, DXL_FILTER_POINT),
                     DXL_ERROR_ARGUMENT);
    assert_int_equal(dxl_sampler_set_address(sampler, DXL_ADDRESS_WRAP, DXL_ADDRESS_WRAP, (dxl_address)0),
                     DXL_ERROR_ARGUMENT);
    assert_int_equal(dxl_sampler_set_lod(sampler, 0, NAN, 1), DXL_ERROR_ARGUMENT);
    dxl_sampler_free(sampler);
    close_session(s);
}

/* ---- Memory ---- */

struct heap {
    int allowed, live;
};

static void *allocate(void *user, size_t size)
{
    struct heap *heap = user;
    if (heap->allowed-- <= 0)
        return NULL;
    heap->live++;
    return malloc(size);
}

static void release(void *user, void *memory)
{
    ((struct heap *)user)->live--;
    free(memory);
}

static dxl_status draw_with(struct heap *heap, const dxl_shader *shader)
{
    dxl_context *ctx = dxl_context_new(&(dxl_allocator){allocate, release, heap});
    dxl_executor *executor = NULL;
    dxl_status status = ctx ? dxl_executor_new(ctx, shader, &executor) : DXL_ERROR_OUT_OF_MEMORY;
    status = status ? status : dxl_executor_bind(ctx, executor, DXL_CLASS_SRV, 0, 0, 1, NULL);
    status = status ? status : dxl_executor_draw(ctx, executor, 0, 0, 20, 20);
    heap->allowed = 0; /* once warm, nothing is allocated */
    for (int i = 0; i < 10000 && !status; i++)
        assert_int_equal(dxl_executor_bind(ctx, executor, DXL_CLASS_SRV, 0, 0, 1, NULL), DXL_OK);
    if (!status)
        assert_int_equal(dxl_executor_draw(ctx, executor, 0, 0, 200, 20), DXL_OK);
    dxl_context_free(ctx);
    dxl_executor_free(executor);
    return status;
}

static void running_out_of_memory_leaks_nothing(void **state)
{
    struct session s = open_session(*state, copying_pixels);
    dxl_status status = DXL_ERROR_OUT_OF_MEMORY;
    for (int allowed = 0; status == DXL_ERROR_OUT_OF_MEMORY; allowed++) {
        struct heap heap = {allowed, 0};
        status = draw_with(&heap, s.shader);
        assert_int_equal(heap.live, 0);
    }
    assert_int_equal(status, DXL_OK);
    close_session(s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORK_TEST(a_rectangle_has_quads_at_even_coordinates),
        WORK_TEST(a_target_converts_as_a_store_does),
        WORK_TEST(a_callback_answers_the_samples_that_it_likes),
        WORK_TEST(a_later_binding_hides_an_earlier_one),
        WORK_TEST(emitted_vertices_come_by_primitive_and_instance),
        WORK_TEST(wrong_arguments_are_refused_with_a_reason),
        WORK_TEST(running_out_of_memory_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
