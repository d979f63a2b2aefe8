/* Which repair each case gets, and that no more is done than it needs. Whether they work is for barriers.mjs. */
#include "../structure/shapes.h"

#include "legalize/legalize.h"

#define WAIT "barrier wait shared /"

static void assert_legalized(struct work *work, const char *blocks, const char *outline)
{
    const struct tree *tree = tree_of(work, (struct shaped){.blocks = blocks, .legalize = legalize_wgsl});
    assert_string_equal(outline_tree(work, tree, false), outline);
}

static void flow_that_wgsl_accepts_is_left_alone(void **state)
{
    assert_legalized(*state, "if %3, b1, b2 |" WAIT "goto b2 | return", "if{ } return");
    assert_legalized(*state, "if %2, b1, b2 | goto b2 |" WAIT "return", "if{ } return");
    assert_legalized(*state, WAIT "if %2, b1, b2 merge b2 | return | return", "if{ return } return");
}

static void only_tests_that_a_barrier_depends_on_are_broadcast(void **state)
{
    assert_legalized(*state, "if %4, b1, b2 | goto b2 | if %4, b3, b5 | if %3, b4, b5 |" WAIT "goto b5 | return",
                     "if{ } broadcast-if{ if{ } } return");
}

static void a_broadcast_further_out_is_enough(void **state)
{
    assert_legalized(*state, "if %4, b1, b3 | %9 = bool lnot %3 / if %9, b2, b3 |" WAIT "goto b3 | return",
                     "broadcast-if{ if{ } } return");
}

static void a_divergent_return_waits_for_the_last_barrier(void **state)
{
    assert_legalized(*state, "if %2, b1, b2 merge b2 | return |" WAIT "return",
                     "if{ jump } if{ } if{ } if{ jump return } return");
}

static void a_fence_waits_or_is_dropped_with_a_note(void **state)
{
    struct work *work = *state;
    struct shaped shaped = {.blocks = "barrier shared / if %2, b1, b2 | barrier uav_group / goto b2 | return",
                            .legalize = legalize_wgsl};
    assert_int_equal(work_try(work, shape_step, &shaped), DXL_OK);
    const char *text = ir_print(work, shaped.program).data;
    assert_contains(text, "barrier wait shared");
    assert_null(strstr(text, "uav_group"));
    assert_int_equal(work->notes.count, 1);
    assert_contains(work->notes.items[0].text, "no fence without a wait");
}

static const char *nested_loops(struct work *work, uint32_t depth, const char *innermost)
{
    struct text text = text_new(work, 1024);
    for (uint32_t i = 0; i < depth; i++)
        text_format(&text, "goto b%u | loop /", i + 1);
    text_format(&text, "goto b%u | %s", depth + 1, innermost);
    for (uint32_t i = 0; i < depth; i++)
        text_format(&text, "if %%3, b%u, b%u |", depth - i, depth + i + 2);
    text_string(&text, "return");
    return text_finish(&text).data;
}

static void each_target_has_its_own_depth(void **state)
{
    struct work *work = *state;
    struct shaped shaped = {.blocks = nested_loops(work, 500, ""), .legalize = legalize_spirv};
    assert_in_range(tree_of(work, shaped)->depth, 500, 1022);
    assert_int_equal(work->notes.count, 0);

    shaped.blocks = nested_loops(work, 1100, "");
    assert_in_range(tree_of(work, shaped)->depth, 1000, 1022);
    assert_contains(work->notes.items[0].text, "nests more deeply than the target allows");

    shaped.legalize = legalize_wgsl;
    assert_in_range(tree_of(work, shaped)->depth, 50, 60);
}

static void too_many_loops_around_a_barrier_are_refused(void **state)
{
    struct work *work = *state;
    struct shaped shaped = {.blocks = nested_loops(work, 64, WAIT), .legalize = legalize_wgsl};
    assert_int_equal(work_try(work, shape_step, &shaped), DXL_ERROR_UNSUPPORTED);
    assert_contains(work->error, "loops nest more deeply around a barrier");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORK_TEST(flow_that_wgsl_accepts_is_left_alone),
        WORK_TEST(only_tests_that_a_barrier_depends_on_are_broadcast),
        WORK_TEST(a_broadcast_further_out_is_enough),
        WORK_TEST(a_divergent_return_waits_for_the_last_barrier),
        WORK_TEST(a_fence_waits_or_is_dropped_with_a_note),
        WORK_TEST(each_target_has_its_own_depth),
        WORK_TEST(too_many_loops_around_a_barrier_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
