/* Random graphs give on the executor what a direct walk gives: as structurized, and as legalized for WGSL. */
#include <stdlib.h>

#include "../support/support.h"
#include "check.h"
#include "graph.h"

#include "exec/machine/machine.h"
#include "ir/text.h"
#include "ir/validate.h"
#include "legalize/legalize.h"

struct trial {
    enum graph_family family;
    uint32_t number;

    /* How many graphs so far were or needed each of these. */
    uint32_t large, jump, dispatcher, direct, broadcast, rewritten;
};

static void run(struct work *work, const struct ir_program *program, const struct tree *tree, const uint32_t *expected)
{
    uint8_t memory[4 * GRAPH_WORDS] = {0};
    struct resource buffer;
    resource_init_buffer(&buffer, NULL, memory, sizeof memory);
    struct job_binding binding = {.kind = DXL_CLASS_UAV, .resource = &buffer};
    struct job job = {.groups = {1, 1, 1}, .bindings = &binding, .binding_count = 1, .step_budget = 100000000};
    machine_run(work, machine_compile(work, program, tree, NULL), &job);
    for (unsigned i = 0; i < GRAPH_THREADS; i++) {
        if (load_u32(memory + 4 * i) != expected[i])
            work_fail(work, DXL_ERROR_INTERNAL, "thread %u gives another result than the walk", i);
    }
}

static void try_graph(struct work *work, void *argument)
{
    struct trial *trial = argument;
    struct graph_case graph = graph_case(work, trial->family, trial->number);
    struct ir_program *program = ir_parse(work, graph.text, strlen(graph.text));
    ir_validate(work, program);
    struct tree *tree = structurize(work, program);
    check_tree(work, program, tree, false);
    run(work, program, tree, graph.expected);

    bool dispatcher = false;
    for (uint32_t i = 0; i < tree->nodes.count; i++)
        dispatcher |= tree->nodes.items[i].kind == TREE_SWITCH && !tree->nodes.items[i].condition;
    trial->large += graph.nodes >= 100;
    trial->jump += tree->uses_jump;
    trial->dispatcher += dispatcher;
    trial->direct += tree->direct;

    const struct tree *legal = legalize_wgsl(work, program, tree);
    trial->broadcast += strstr(outline_tree(work, legal, false), "broadcast") != NULL;
    if (legal != tree) {
        trial->rewritten++;
        ir_validate(work, program);
        check_tree(work, program, legal, true);
        run(work, program, legal, graph.expected);
    }
}

static struct trial try_graphs(struct work *work, enum graph_family family, uint32_t count)
{
    const char *full = getenv("DXL_FULL");
    struct trial t = {.family = family};
    for (count *= full && *full == '1' ? 10 : 1; t.number < count; t.number++) {
        work_reset(work);
        if (work_try(work, try_graph, &t) != DXL_OK)
            fail_msg("graph %u of family %u: %s", t.number, family, work->error);
    }
    print_message("%u graphs: %u of 100 nodes or more, %u direct, %u with the jump variable, %u irreducible; "
                  "for WGSL %u rewritten, %u with a broadcast\n",
                  count, t.large, t.direct, t.jump, t.dispatcher, t.rewritten, t.broadcast);
    return t;
}

static void any_graph_keeps_its_meaning(void **state)
{
    struct trial trial = try_graphs(*state, GRAPH_PLAIN, 2000);
    assert_true(trial.jump > 100 && trial.dispatcher > 100 && trial.direct > 100 && trial.large > 10);
}

static void barriers_anywhere_keep_it(void **state)
{
    struct trial trial = try_graphs(*state, GRAPH_BARRIERS, 1000);
    assert_true(trial.rewritten > 50 && trial.broadcast > 50);
}

static void flattening_keeps_it(void **state)
{
    struct trial trial = try_graphs(*state, GRAPH_DEEP, 40);
    assert_int_equal(trial.rewritten, trial.number);
}

static void splitting_a_switch_keeps_it(void **state)
{
    struct trial trial = try_graphs(*state, GRAPH_WIDE, 8);
    assert_int_equal(trial.rewritten, trial.number * 3 / 4); /* the rest have 1022 or 1023 labels */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORK_TEST(any_graph_keeps_its_meaning),
        WORK_TEST(barriers_anywhere_keep_it),
        WORK_TEST(flattening_keeps_it),
        WORK_TEST(splitting_a_switch_keeps_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
