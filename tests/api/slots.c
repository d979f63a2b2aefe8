/* The slot callback. The drivers run each slot option as a setting, so it is enough that an answer acts like one. */
#include "../support/shaders.h"

#include "base/options.h"

#define REGISTERS 8U
#define SPACES 3U
#define R32G32B32A32_FLOAT 2

static const uint32_t answers[] = {
    [DXL_SLOT_FORMAT] = R32G32B32A32_FLOAT,
    [DXL_SLOT_DEPTH] = 1,
    [DXL_SLOT_UNFILTERABLE] = 1,
    [DXL_SLOT_READ_WRITE] = 1,
    [DXL_SLOT_SIZE] = 32,
    [DXL_SLOT_COUNT] = 77,
    [DXL_SLOT_SET] = 5,
    [DXL_SLOT_BINDING] = 600,
    [DXL_SLOT_COUNTER_SET] = 6,
    [DXL_SLOT_COUNTER_BINDING] = 700,
    [DXL_SLOT_COUNTER_OFFSET] = 8,
    [DXL_SLOT_PUSH_OFFSET] = 0,
    [DXL_SLOT_TEXEL_BUFFER] = 1,
};

static int answer(void *asked, dxl_stage stage, dxl_class reg_class, uint32_t space, uint32_t reg,
                  dxl_slot_option option, uint32_t *value)
{
    (void)stage;
    if (option != *(dxl_slot_option *)asked || space >= SPACES || reg >= REGISTERS)
        return 0;
    bool must_differ = option == DXL_SLOT_BINDING || option == DXL_SLOT_COUNTER_BINDING;
    *value = answers[option] + (must_differ ? (space * 4 + reg_class) * REGISTERS + reg : 0);
    return options_slot_takes(reg_class, option, *value);
}

static dxl_options *as_settings(dxl_slot_option option)
{
    dxl_options *options = dxl_options_new(NULL);
    for (uint32_t i = 0, value; i < SPACES * 4 * REGISTERS; i++) {
        uint32_t reg = i % REGISTERS, reg_class = i / REGISTERS % 4, space = i / REGISTERS / 4;
        if (answer(&option, DXL_STAGE_PIXEL, reg_class, space, reg, option, &value))
            assert_int_equal(dxl_options_set_slot(options, DXL_ALL_STAGES, reg_class, space, reg, option, value),
                             DXL_OK);
    }
    return options;
}

/* The code, or the error. */
static dxl_bytes outcome(struct work *work, dxl_bytes shader, dxl_target target, const dxl_options *options)
{
    dxl_context *ctx = dxl_context_new(NULL);
    dxl_bytes out;
    if (dxl_translate(ctx, shader.data, shader.size, target, options, &out) != DXL_OK)
        out = (dxl_bytes){dxl_context_error(ctx), strlen(dxl_context_error(ctx))};
    out.data = work_copy(work, out.data, out.size, 1);
    dxl_context_free(ctx);
    return out;
}

static bool is_same(dxl_bytes a, dxl_bytes b)
{
    return a.size == b.size && !memcmp(a.data, b.data, a.size);
}

struct comparison {
    dxl_options *settings, *callback;
    bool had_effect;
};

static void compare(struct work *work, dxl_bytes shader, void *argument)
{
    struct comparison *c = argument;
    for (dxl_target target = DXL_TARGET_SPIRV; target <= DXL_TARGET_WGSL; target++) {
        dxl_bytes answered = outcome(work, shader, target, c->callback);
        assert_true(is_same(answered, outcome(work, shader, target, c->settings)));
        c->had_effect = c->had_effect || !is_same(answered, outcome(work, shader, target, NULL));
    }
}

static void an_answer_acts_like_a_setting(void **state)
{
    for (dxl_slot_option option = 0; option < COUNT_OF(answers); option++) {
        struct comparison comparison = {as_settings(option), dxl_options_new(NULL), false};
        dxl_options_set_slot_callback(comparison.callback, answer, &option);
        check_shaders(*state, SHADERS_FIXTURES, 1, compare, &comparison);
        if (!comparison.had_effect)
            fail_msg("option %d changes no fixture", option);
        dxl_options_free(comparison.settings);
        dxl_options_free(comparison.callback);
    }
}

static int answer_too_much(void *user, dxl_stage stage, dxl_class reg_class, uint32_t space, uint32_t reg,
                           dxl_slot_option option, uint32_t *value)
{
    (void)user, (void)stage, (void)reg_class, (void)space, (void)reg;
    *value = UINT32_MAX;
    return option == DXL_SLOT_BINDING;
}

static void an_answer_that_the_setter_would_refuse_is_an_error(void **state)
{
    dxl_bytes shader = read_fixture(*state, "sprite.ps_4_0.dxbc"), out;
    dxl_context *ctx = dxl_context_new(NULL);
    dxl_options *options = dxl_options_new(NULL);
    dxl_options_set_slot_callback(options, answer_too_much, NULL);
    assert_int_equal(dxl_translate(ctx, shader.data, shader.size, DXL_TARGET_SPIRV, options, &out), DXL_ERROR_ARGUMENT);
    assert_contains(dxl_context_error(ctx), "the slot callback's answer 4294967295");
    dxl_options_set_slot_callback(options, NULL, NULL);
    assert_int_equal(dxl_translate(ctx, shader.data, shader.size, DXL_TARGET_SPIRV, options, &out), DXL_OK);
    dxl_options_free(options);
    dxl_context_free(ctx);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORK_TEST(an_answer_acts_like_a_setting),
        WORK_TEST(an_answer_that_the_setter_would_refuse_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
