/* The lists of a reflection that only options or a large shader fill. */
#include "../../support/shaders.h"

#include "dxbclift-reflect.h"

static const char listing[] = "cs_5_0\n"
                              "dcl_constantbuffer cb2[4], immediateIndexed\n"
                              "dcl_uav_raw u0\n"
                              "dcl_thread_group 32, 16, 1\n"
                              "if_nz cb2[3].z\n"
                              "store_raw u0.x, l(0), cb2[1].y\n"
                              "endif\n"
                              "ret\n";

static void overrides_steering_words_and_limits(void **state)
{
    dxl_bytes input = assemble_listing(*state, listing);
    dxl_context *ctx = dxl_context_new(NULL);
    dxl_options *options = dxl_options_new(NULL);
    dxl_shader *shader;
    const dxl_reflection *reflection;
    assert_int_equal(dxl_options_override(options, "cb2[1].y"), DXL_OK);
    assert_int_equal(dxl_lift(ctx, input.data, input.size, NULL, &shader), DXL_OK);
    assert_int_equal(dxl_reflect(ctx, shader, DXL_TARGET_WGSL, options, &reflection), DXL_OK);

    assert_int_equal(dxl_reflection_override(reflection, 0)->register_index, 2);
    assert_int_equal(dxl_reflection_override(reflection, 0)->offset, 16 + 4);
    assert_null(dxl_reflection_override(reflection, 1));

    assert_string_equal(dxl_reflection_steering_word(reflection, 0)->name, "cb2[3].z");
    assert_int_equal(dxl_reflection_steering_word(reflection, 0)->offset, 3 * 16 + 8);
    assert_null(dxl_reflection_steering_word(reflection, 1));

    assert_string_equal(dxl_reflection_limit(reflection, 0)->name, "maxComputeInvocationsPerWorkgroup");
    assert_int_equal(dxl_reflection_limit(reflection, 0)->needed, 32 * 16);
    assert_int_equal(dxl_reflection_limit(reflection, 0)->guaranteed, 256);
    assert_null(dxl_reflection_limit(reflection, 1));
    dxl_shader_free(shader);
    dxl_options_free(options);
    dxl_context_free(ctx);
}

int main(void)
{
    const struct CMUnitTest tests[] = {WORK_TEST(overrides_steering_words_and_limits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
