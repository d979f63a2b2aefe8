/* batch --verify: `verify` with its defaults, for one shader. */
#include "cli/batch/batch.h"

#include "api/api.h"
#include "exec/machine/machine.h"
#include "exec/reference/verify.h"

struct check {
    const dxl_shader *shader;
    struct verify_result result;
};

static void run_machine(struct work *work, const void *code, const struct job *job)
{
    machine_run(work, code, job);
}

static void compare(struct work *work, void *argument)
{
    struct check *check = argument;
    const struct ir_program *program = check->shader->program;
    const struct reference_shader *reference = reference_load(work, check->shader->container);
    struct verify_engine engine = {run_machine, machine_compile(work, program, structurize(work, program), NULL)};
    struct verify_options options = {.trials = VERIFY_DEFAULT_TRIALS, .steps = VERIFY_DEFAULT_STEPS};
    check->result = verify_shader(work, reference, &engine, &options);
}

const char *batch_verify(struct work *work, const dxl_shader *shader, const char **failure)
{
    struct check check = {.shader = shader};
    if (work_try(work, compare, &check) != DXL_OK) {
        *failure = work_format(work, "%s", work->error);
        return NULL;
    }
    switch (check.result.verdict) {
    case VERIFY_DIFFERENT:
        *failure = work_format(work, "the lifted program differs from the bytecode: %s", check.result.difference);
        return "different";
    case VERIFY_OUT_OF_STEPS:
        *failure = "the comparison ended on its step budget: use `dxbc-lift verify --steps`";
        return "unfinished";
    case VERIFY_NOTHING_COMPARED:
        return "nothing-to-compare";
    default:
        return "same";
    }
}
