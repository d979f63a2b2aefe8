/* dxl_link() as a host sees it. tests/gpu runs what it gives. */
#include "../support/shaders.h"

#include "dxbclift-reflect.h"

struct host {
    dxl_context *ctx;
    dxl_options *options;
    dxl_shader *shaders[3];
    dxl_bytes containers[3];
};

/* Out of the pipeline's order. */
static struct host open_host(struct work *work)
{
    static const char *const names[] = {"sparks.ps_4_0.dxbc", "sparks.vs_4_0.dxbc", "sparks.gs_4_0.dxbc"};
    struct host host = {dxl_context_new(NULL), .options = dxl_options_new(NULL)};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        dxl_bytes file = host.containers[i] = read_fixture(work, names[i]);
        assert_int_equal(dxl_lift(host.ctx, file.data, file.size, NULL, &host.shaders[i]), DXL_OK);
    }
    return host;
}

static void close_host(const struct host *host)
{
    for (size_t i = 0; i < COUNT_OF(host->shaders); i++)
        dxl_shader_free(host->shaders[i]);
    dxl_options_free(host->options);
    dxl_context_free(host->ctx);
}

static const char *module_names(struct work *work, const dxl_pipeline *pipeline)
{
    const char *names = "";
    const dxl_module *module;
    for (size_t i = 0; (module = dxl_pipeline_module(pipeline, i)); i++) {
        assert_true(module->reflection->code.size > 0);
        assert_contains((const char *)pipeline->json.data, work_format(work, "\"module\": \"%s.", module->name));
        names = work_format(work, "%s%s ", names, module->name);
    }
    return names;
}

static void modules_come_in_the_order_in_which_they_run(void **state)
{
    struct host host = open_host(*state);
    const dxl_pipeline *pipeline;
    assert_int_equal(dxl_link(host.ctx, host.shaders, 3, DXL_TARGET_SPIRV, NULL, &pipeline), DXL_OK);
    assert_string_equal(module_names(*state, pipeline), "vertex geometry pixel ");
    assert_false(pipeline->planned);

    assert_int_equal(dxl_link(host.ctx, host.shaders, 3, DXL_TARGET_WGSL, NULL, &pipeline), DXL_OK);
    assert_string_equal(module_names(*state, pipeline), "assemble vertex geometry pass-through pixel ");
    assert_true(pipeline->planned);
    const dxl_reflection *geometry = dxl_pipeline_module(pipeline, 2)->reflection;
    assert_true(geometry->stage == DXL_STAGE_GEOMETRY && geometry->as_compute && geometry->output_vertices == 4);
    close_host(&host);
}

/* The vertex shader's options reach it as compute, and each vertex buffer is one more storage buffer. */
static void a_stage_keeps_its_options_and_names_its_limits(void **state)
{
    struct host host = open_host(*state);
    char *listing = "vs_5_0\ndcl_constantbuffer cb0[1], immediateIndexed\ndcl_output o0\ndcl_temps 1\nmov r0, cb0[0]\n";
    for (unsigned i = 0; i < 7; i++)
        listing = work_format(*state, "vs_5_0\ndcl_input v%u\n%sadd r0, r0, v%u\n", i, listing + 7, i);
    dxl_bytes vertex = assemble_listing(*state, work_format(*state, "%smov o0, r0\nret", listing));
    dxl_shader_free(host.shaders[1]);
    assert_int_equal(dxl_lift(host.ctx, vertex.data, vertex.size, NULL, &host.shaders[1]), DXL_OK);

    const dxl_reflection *reflection;
    assert_int_equal(dxl_reflect(host.ctx, host.shaders[1], DXL_TARGET_IR, NULL, &reflection), DXL_OK);
    const dxl_signature_element *input;
    for (uint32_t i = 0; (input = dxl_reflection_element(reflection, DXL_SIGNATURE_INPUT, i)); i++)
        dxl_options_set_attribute(host.options, input->semantic, input->semantic_index, 2, i, 0, DXL_PER_VERTEX);
    dxl_options_set_slot(host.options, 1U << DXL_STAGE_VERTEX, DXL_CLASS_CBV, 0, 0, DXL_SLOT_BINDING, 7);

    const dxl_pipeline *pipeline;
    assert_int_equal(dxl_link(host.ctx, host.shaders, 3, DXL_TARGET_WGSL, host.options, &pipeline), DXL_OK);
    reflection = dxl_pipeline_module(pipeline, 1)->reflection;
    assert_int_equal(dxl_reflection_binding(reflection, 0)->binding, 7);
    assert_string_equal(dxl_reflection_limit(reflection, 0)->name, "maxStorageBuffersPerShaderStage");
    assert_int_equal(dxl_reflection_limit(reflection, 0)->needed, 9);
    close_host(&host);
}

static void a_failure_names_its_module_and_leaves_no_pipeline(void **state)
{
    struct host host = open_host(*state);
    const dxl_pipeline *pipeline;
    dxl_options_set_feature(host.options, "geometryShader", 0);
    assert_int_equal(dxl_link(host.ctx, host.shaders, 3, DXL_TARGET_SPIRV, host.options, &pipeline),
                     DXL_ERROR_UNSUPPORTED);
    assert_null(pipeline);
    assert_null(dxl_pipeline_module(pipeline, 0));
    assert_memory_equal(dxl_context_error(host.ctx), "geometry: ", 10);

    assert_int_equal(dxl_link(host.ctx, host.shaders, 3, DXL_TARGET_IR, NULL, &pipeline), DXL_ERROR_ARGUMENT);
    assert_int_equal(dxl_link(host.ctx, host.shaders, 0, DXL_TARGET_WGSL, NULL, &pipeline), DXL_ERROR_ARGUMENT);
    assert_int_equal(dxl_link(host.ctx, host.shaders, 3, DXL_TARGET_WGSL, NULL, NULL), DXL_ERROR_ARGUMENT);
    close_host(&host);
}

static void the_document_has_the_notes_of_every_module(void **state)
{
    struct host host = open_host(*state);
    const dxl_pipeline *pipeline;
    dxl_options_set_slot(host.options, 1U << DXL_STAGE_GEOMETRY, DXL_CLASS_CBV, 0, 0, DXL_SLOT_PUSH_OFFSET, 0);
    assert_int_equal(dxl_link(host.ctx, host.shaders, 3, DXL_TARGET_WGSL, host.options, &pipeline), DXL_OK);
    assert_contains((const char *)pipeline->json.data, "\"geometry: WGSL has no push constants");
    close_host(&host);
}

static void the_key_sees_every_stage_and_the_input_layout(void **state)
{
    struct host host = open_host(*state);
    uint8_t keys[6][DXL_CACHE_KEY_SIZE];
    dxl_cache_key(host.ctx, host.containers[0].data, host.containers[0].size, DXL_TARGET_WGSL, NULL, keys[0]);
    for (unsigned i = 1; i < COUNT_OF(keys); i++) {
        if (i == 4)
            host.containers[1] = read_fixture(*state, "sprite.vs_4_0.dxbc");
        if (i == 5)
            dxl_options_set_attribute(host.options, "POSITION", 0, 2, 0, 0, DXL_PER_VERTEX);
        assert_int_equal(
            dxl_link_cache_key(host.ctx, host.containers, min_u32(i, 3), DXL_TARGET_WGSL, host.options, keys[i]),
            DXL_OK);
        for (unsigned j = 0; j < i; j++)
            assert_memory_not_equal(keys[i], keys[j], sizeof keys[i]);
    }
    close_host(&host);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORK_TEST(modules_come_in_the_order_in_which_they_run),
        WORK_TEST(a_stage_keeps_its_options_and_names_its_limits),
        WORK_TEST(a_failure_names_its_module_and_leaves_no_pipeline),
        WORK_TEST(the_document_has_the_notes_of_every_module),
        WORK_TEST(the_key_sees_every_stage_and_the_input_layout),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
