/* The structs and accessors of dxbclift-reflect.h. What is expected can be read off the fixtures' HLSL. */
#include "../../support/support.h"

#include "base/directx.h"
#include "dxbc/assemble.h"
#include "dxbclift-reflect.h"

static dxl_context *ctx;
static dxl_shader *shader;

static void lift(dxl_bytes container)
{
    dxl_shader_free(shader);
    assert_int_equal(dxl_lift(ctx, container.data, container.size, NULL, &shader), DXL_OK);
}

static const dxl_reflection *reflect(struct work *work, const char *fixture, dxl_target target)
{
    lift(read_fixture(work, fixture));
    const dxl_reflection *reflection;
    assert_int_equal(dxl_reflect(ctx, shader, target, NULL, &reflection), DXL_OK);
    return reflection;
}

static const dxl_binding *binding_named(const dxl_reflection *reflection, const char *name, dxl_role role)
{
    const dxl_binding *binding;
    for (size_t i = 0; (binding = dxl_reflection_binding(reflection, i)); i++)
        if (binding->role == role && (!name || strcmp(binding->name, name) == 0))
            break;
    assert_non_null(binding);
    return binding;
}

static void gives_the_code_and_its_bindings(void **state)
{
    const dxl_reflection *reflection = reflect(*state, "sprite.ps_4_0.dxbc", DXL_TARGET_SPIRV);
    assert_int_equal(reflection->stage, DXL_STAGE_PIXEL);
    assert_int_equal(reflection->model_major, 4);
    assert_memory_equal(reflection->hash, (const uint8_t *)read_fixture(*state, "sprite.ps_4_0.dxbc").data + 4, 16);

    const dxl_binding *atlas = binding_named(reflection, "atlas", DXL_ROLE_DECLARED);
    assert_int_equal(atlas->set, 1);
    assert_int_equal(atlas->binding, 32);
    assert_int_equal(atlas->descriptor, DXL_DESCRIPTOR_SAMPLED_IMAGE);
    assert_int_equal(binding_named(reflection, "Scene", DXL_ROLE_DECLARED)->size, 96);
    assert_null(dxl_reflection_binding(reflection, 3));

    const dxl_sampler_pair *pair = dxl_reflection_sampler_pair(reflection, 0);
    assert_ptr_equal(dxl_reflection_binding(reflection, pair->texture), atlas);
    assert_string_equal(dxl_reflection_binding(reflection, pair->sampler)->name, "atlas_sampler");
    assert_null(dxl_reflection_sampler_pair(reflection, 1));

    size_t size = reflection->code.size;
    const void *code = work_copy(*state, reflection->code.data, size, 1);
    dxl_bytes emitted;
    assert_int_equal(dxl_emit(ctx, shader, DXL_TARGET_SPIRV, NULL, &emitted), DXL_OK);
    assert_int_equal(emitted.size, size);
    assert_memory_equal(emitted.data, code, size);
}

/* TEXCOORD0 and TEXCOORD1 share a register. */
static void packs_locations_as_each_target_does(void **state)
{
    const dxl_reflection *reflection = reflect(*state, "sprite.ps_4_0.dxbc", DXL_TARGET_SPIRV);
    assert_string_equal(dxl_reflection_element(reflection, DXL_SIGNATURE_INPUT, 3)->semantic, "TEXCOORD");
    assert_int_equal(dxl_reflection_element(reflection, DXL_SIGNATURE_INPUT, 3)->mask, 4);
    assert_null(dxl_reflection_element(reflection, DXL_SIGNATURE_PATCH_CONSTANT, 0));
    const dxl_varying *depth = dxl_reflection_location(reflection, 2);
    assert_true(depth->location == 2 && depth->component == 2 && depth->width == 1);

    reflection = reflect(*state, "sprite.ps_4_0.dxbc", DXL_TARGET_WGSL);
    const dxl_varying *both = dxl_reflection_location(reflection, 1);
    assert_true(both->location == 2 && both->component == 0 && both->width == 4);
    assert_true(dxl_reflection_location(reflection, 2)->output);
}

static void lists_the_bindings_that_we_add(void **state)
{
    const dxl_reflection *reflection = reflect(*state, "particles-simulate.cs_5_0.dxbc", DXL_TARGET_WGSL);
    assert_int_equal(reflection->group_size[0], 32);
    assert_int_equal(binding_named(reflection, "next", DXL_ROLE_DECLARED)->stride, 32);
    assert_int_equal(binding_named(reflection, "next", DXL_ROLE_COUNTER)->binding, 225);

    reflection = reflect(*state, "linkage.ps_5_0.dxbc", DXL_TARGET_SPIRV);
    assert_int_equal(reflection->interface_slots, 4);
    assert_int_equal(binding_named(reflection, NULL, DXL_ROLE_CLASS_INSTANCES)->size, 4 * sizeof(dxl_class_record));
    assert_int_equal(dxl_reflection_class_choice(reflection, 0)->slots, 3);
    const dxl_class_instance *instance = dxl_reflection_class_instance(reflection, 0);
    assert_string_equal(instance->name, "ambient");
    assert_string_equal(dxl_reflection_class_type(reflection, instance->type)->name, "Ambient");
}

static void pairs_a_depth_read_with_the_unfiltered_twin(void **state)
{
    const dxl_reflection *reflection = reflect(*state, "shared-sampler.ps_5_0.dxbc", DXL_TARGET_WGSL);
    const dxl_binding *twin = binding_named(reflection, NULL, DXL_ROLE_UNFILTERED);
    assert_true(twin->register_index == 0 && twin->set == 1 && twin->binding == 288);
    assert_string_equal(twin->webgpu_type, "non-filtering");

    static const char *const types[] = {"comparison", "non-filtering", "filtering"};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        const dxl_sampler_pair *pair = dxl_reflection_sampler_pair(reflection, i);
        assert_string_equal(dxl_reflection_binding(reflection, pair->sampler)->webgpu_type, types[i]);
    }
}

static void walks_nested_members(void **state)
{
    const dxl_layout *layout = dxl_reflection_layout(reflect(*state, "linkage.ps_5_0.dxbc", DXL_TARGET_IR), 1);
    assert_string_equal(layout->name, "Instances");
    const dxl_member *lamps = dxl_layout_member(layout, 2);
    assert_true(lamps->offset == 48 && lamps->elements == 2);
    const dxl_member *range = dxl_member_member(lamps, 1);
    assert_true(range->offset == 12 && range->base_type == D3D_SVT_FLOAT);
    assert_null(dxl_member_member(range, 0));
    assert_null(dxl_layout_member(layout, 5));
    assert_null(dxl_reflection_layout(reflect(*state, "material-stripped.ps_5_0.dxbc", DXL_TARGET_IR), 0));
}

static const char *document_with(struct work *work, const char *listing, uint32_t targets, const dxl_options *options,
                                 dxl_status status)
{
    lift(dxbc_assemble(work, (dxl_bytes){listing, strlen(listing)}));
    dxl_bytes json;
    assert_int_equal(dxl_reflect_json(ctx, shader, targets, options, &json), status);
    return status == DXL_OK ? json.data : dxl_context_error(ctx);
}

static const char *document_of(struct work *work, const char *listing, uint32_t targets, dxl_status status)
{
    return document_with(work, listing, targets, NULL, status);
}

static void names_the_limits_that_are_exceeded(void **state)
{
    const char *json =
        document_of(*state, "cs_5_0\ndcl_thread_group 200, 2, 1\nret\n", DXL_REFLECT_SPIRV | DXL_REFLECT_WGSL, DXL_OK);
    assert_contains(json, "{\"name\": \"maxComputeWorkGroupSize[0]\", \"needed\": 200, \"guaranteed\": 128}");
    assert_contains(json, "{\"name\": \"maxComputeInvocationsPerWorkgroup\", \"needed\": 400, \"guaranteed\": 256}");
    assert_null(strstr(json, "maxComputeWorkgroupSizeX"));

    const dxl_reflection *reflection = reflect(*state, "mandelbrot.cs_5_0.dxbc", DXL_TARGET_SPIRV);
    const dxl_requirement *requirement;
    for (size_t i = 0; (requirement = dxl_reflection_requirement(reflection, i)); i++)
        if (strcmp(requirement->name, "shaderFloat64") == 0)
            break;
    assert_non_null(requirement);
}

/* Vulkan has a quarter as many locations as components. Register 14 and two patch constants make 17. */
static void counts_the_locations_of_patch_constants(void **state)
{
    const char *json = document_of(*state,
                                   "ds_5_0\ndcl_input_control_point_count 3\ndcl_tessellator_domain domain_tri\n"
                                   "dcl_input vicp[3][14]\ndcl_input vpc4\ndcl_input vpc5\ndcl_output o0\n"
                                   "mad o0, vicp[0][14], vpc4, vpc5\nret\n",
                                   DXL_REFLECT_SPIRV, DXL_OK);
    assert_contains(json, "\"maxTessellationEvaluationInputComponents\", \"needed\": 68,");

    json = document_of(*state,
                       "hs_5_0\nhs_decls\ndcl_input_control_point_count 1\ndcl_output_control_point_count 32\n"
                       "dcl_tessellator_domain domain_tri\ndcl_tessellator_partitioning partitioning_integer\n"
                       "dcl_tessellator_output_primitive output_point\n"
                       "hs_control_point_phase\ndcl_output o14\nmov o14, l(1, 2, 3, 4)\nret\n"
                       "hs_fork_phase\ndcl_output o4\ndcl_output o5\nmov o4, l(5)\nmov o5, l(6)\nret\n",
                       DXL_REFLECT_SPIRV, DXL_OK);
    assert_contains(json, "\"maxTessellationControlPerVertexOutputComponents\", \"needed\": 68,");
    assert_null(strstr(json, "maxTessellationControlTotalOutputComponents")); /* 32 * 60 + 8 fits in 2048 */
}

/* In WGSL a stream output takes a whole pipeline, and SPIR-V has no geometry shader for five control points. */
static void fails_only_if_every_target_refuses(void **state)
{
    const char *listing = "gs_5_0\ndcl_inputprimitive %s\ndcl_outputtopology pointlist\ndcl_maxout 1\nret\n";
    const uint32_t both = DXL_REFLECT_SPIRV | DXL_REFLECT_WGSL;
    dxl_options *options = dxl_options_new(NULL);
    dxl_options_add_stream_output(options, 0, NULL, 0, 0, 1, 0);
    const char *points = work_format(*state, listing, "point");
    assert_contains(document_with(*state, points, both, options, DXL_OK), "\"wgsl\": {\n    \"error\": \"");
    assert_string_equal(dxl_context_error(ctx), "");
    assert_null(strstr(document_with(*state, points, DXL_REFLECT_SPIRV, options, DXL_OK), "wgsl"));
    assert_contains(document_with(*state, points, DXL_REFLECT_WGSL, options, DXL_ERROR_UNSUPPORTED), "stream output");
    document_with(*state, work_format(*state, listing, "patch5"), both, options, DXL_ERROR_UNSUPPORTED);
    dxl_options_free(options);
}

static void refuses_wrong_arguments(void **state)
{
    const dxl_reflection *reflection = reflect(*state, "sprite.vs_4_0.dxbc", DXL_TARGET_WGSL);
    assert_null(dxl_reflection_element(reflection, (dxl_signature)3, 0));
    assert_int_equal(dxl_reflect(ctx, shader, DXL_TARGET_ASM, NULL, &reflection), DXL_ERROR_ARGUMENT);
    assert_null(reflection);
    assert_null(dxl_reflection_binding(reflection, 0));
    assert_int_equal(dxl_reflect(ctx, NULL, DXL_TARGET_WGSL, NULL, &reflection), DXL_ERROR_ARGUMENT);
    assert_int_equal(dxl_reflect(ctx, shader, DXL_TARGET_WGSL, NULL, NULL), DXL_ERROR_ARGUMENT);
    dxl_bytes json;
    assert_int_equal(dxl_reflect_json(ctx, shader, 0, NULL, &json), DXL_ERROR_ARGUMENT);
    assert_int_equal(dxl_reflect_json(ctx, shader, 4, NULL, &json), DXL_ERROR_ARGUMENT);
    assert_int_equal(json.size, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {WORK_TEST(gives_the_code_and_its_bindings),
                                       WORK_TEST(packs_locations_as_each_target_does),
                                       WORK_TEST(lists_the_bindings_that_we_add),
                                       WORK_TEST(pairs_a_depth_read_with_the_unfiltered_twin),
                                       WORK_TEST(walks_nested_members),
                                       WORK_TEST(names_the_limits_that_are_exceeded),
                                       WORK_TEST(counts_the_locations_of_patch_constants),
                                       WORK_TEST(fails_only_if_every_target_refuses),
                                       WORK_TEST(refuses_wrong_arguments)};
    ctx = dxl_context_new(NULL);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    dxl_shader_free(shader);
    dxl_context_free(ctx);
    return failures;
}
