/* With everything asked of every sampler and texture, the passes leave valid IR that has nothing WebGPU lacks. */
#include "../../support/shaders.h"

#include "ir/validate.h"
#include "lift/front_end.h"
#include "pass/webgpu/webgpu.h"

static int ask_everything(void *user, dxl_stage stage, dxl_class reg_class, uint32_t space, uint32_t reg,
                          dxl_slot_option option, uint32_t *value)
{
    (void)user, (void)stage, (void)space;
    *value = option != DXL_SLOT_DEPTH;
    if (option == DXL_SLOT_LAYERS)
        *value = 2;
    return option == DXL_SLOT_LOD_BIAS || option == DXL_SLOT_BORDER || option == DXL_SLOT_LAYERS ||
           (option == DXL_SLOT_DEPTH && reg % 2) || (option == DXL_SLOT_AS_BUFFER && reg_class == DXL_CLASS_UAV);
}

static void check_lowered(struct work *work, dxl_bytes shader, void *described)
{
    dxl_options options = default_options();
    options.slot_callback = ask_everything;
    options.unbounded_count = 8;
    struct bytecode bytecode;
    bytecode_open(work, shader, false, &bytecode);
    struct ir_program *program = bytecode_lift(work, &bytecode, false);
    program = pass_webgpu(work, program, &options);
    ir_validate(work, program);
    for (uint32_t i = 0; i < program->interface.resources.count; i++) {
        const struct ir_resource *resource = &program->interface.resources.items[i];
        if (!resource->use.access)
            continue;
        assert_int_equal(resource->count, 1);
        assert_int_not_equal(resource->shape, DXL_SHAPE_2D_MS_ARRAY);
        assert_true(resource->reg_class != DXL_CLASS_UAV || ir_shapes[resource->shape].buffer);
        *(unsigned *)described += resource->role == IR_ROLE_DESCRIPTIONS;
    }
}

static void check_set(struct work *work, enum shader_set set)
{
    unsigned described = 0;
    check_shaders(work, set, 1, check_lowered, &described);
    assert_true(described > 10);
}

static void fixtures_stay_valid(void **state)
{
    check_set(*state, SHADERS_FIXTURES);
}

static void corpus_shaders_stay_valid(void **state)
{
    check_set(*state, SHADERS_CORPUS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {WORK_TEST(fixtures_stay_valid), WORK_TEST(corpus_shaders_stay_valid)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
