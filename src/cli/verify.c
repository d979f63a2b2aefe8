/* dxbc-lift verify: the bytecode against the lifted program. Also `run --case`, which repeats one of its trials. */
#include "cli/cli.h"

#include <stdlib.h>

#include "api/shader.h"
#include "base/scan.h"
#include "cli/engines.h"
#include "cli/native.h"
#include "cli/options.h"
#include "cli/quote.h"
#include "exec/machine/machine.h"
#include "verify/load.h"
#include "verify/lowered.h"

static const char help[] =
    "Usage: dxbc-lift verify FILE... [options]\n"
    "Checks dxbc-lift itself: runs each shader's bytecode and its lifted program on the same inputs, and compares "
    "what\n"
    "Direct3D defines. Each file is checked alone. To compare two shaders, use dxbc-lift diff.\n" CLI_NEGATION_HELP "\n"
    "      --spirv      run the program after the passes for SPIR-V, with the default options\n"
    "      --wgsl       likewise for WGSL\n"
    "      --seed=N     start from another seed (0)\n"
    "      --trials=N   how many seeds to try (36); the search for branches grows with it\n"
    "      --steps=N    the most instructions that one trial may run (4000000)\n"
    "      --engine=E   what runs the lifted program: interpreter, native, or auto: whichever ends sooner (auto)\n"
    "      --unreached  list the instructions that no trial reached\n"
    "  -h, --help       print this help\n"
    "\n" CLI_UNLOCK_HELP CLI_NAMES_HELP "\n"
    "Each file gets a line that says: same, DIFFERENT, UNFINISHED (on the step budget), or nothing to compare.\n"
    "The exit status is 1 if a file is different, unfinished or refused. A file is also refused if the executor\n"
    "cannot run what the target's passes make of it.\n"
    "\n"
    "Examples:\n"
    "  dxbc-lift verify water.dxbc\n"
    "  dxbc-lift verify dump/*.dxbc --trials=200\n";

static const char *const verdict_names[] = {
    [VERIFY_SAME] = "same",
    [VERIFY_DIFFERENT] = "DIFFERENT",
    [VERIFY_NOTHING_COMPARED] = "nothing to compare",
    [VERIFY_OUT_OF_STEPS] = "UNFINISHED",
};

/* Compiles all branches, for the formats and samplers of the first trial. */
struct native_engine {
    const dxl_compiler *compiler; /* or NULL */
    struct work *work;
    const struct machine_code *interpreted, *code;
    const struct job *job;
};

struct session {
    struct native_engine native;
    struct verify_options options;
    dxl_target target; /* whose passes run first; DXL_TARGET_IR for none */
    bool lists_unreached;
    dxl_options *names; /* or NULL */
    const char *recipe; /* to repeat, instead of verifying */

    /* The file at hand. */
    const char *path;
    const dxl_shader *shader;
    dxl_bytes output;

    /* All of them. */
    unsigned verdicts[COUNT_OF(verdict_names)];
    unsigned refused;
    uint64_t actions, reached;
};

/* ---- Text ---- */

/* Rounds down, so that 100% means all. */
static void print_share(struct text *text, uint64_t reached, uint64_t actions)
{
    unsigned tenths = actions ? (unsigned)(1000 * reached / actions) : 1000;
    text_format(text, "reached %llu of %llu instructions (%u.%u%%)", (unsigned long long)reached,
                (unsigned long long)actions, tenths / 10, tenths % 10);
}

static void print_result(struct text *text, const char *path, const struct verify_result *result)
{
    cli_print_path(text, path);
    text_format(text, ": %s", verdict_names[result->verdict]);
    if (result->needed_lockstep)
        text_string(text, " (with each group in lockstep)");
    if (result->verdict == VERIFY_DIFFERENT) {
        text_format(text, ": %s\n  dxbc-lift run ", result->difference);
        cli_print_argument(text, path);
        text_format(text, " --case %s\n", result->recipe);
        return;
    }
    if (result->verdict == VERIFY_SAME) {
        text_format(text, " in %llu words of %u trials; ", (unsigned long long)result->words, result->trials);
        print_share(text, result->reached, result->actions);
    }
    if (result->unfinished)
        text_format(text, "; %u runs ended on the step budget", result->unfinished);
    text_string(text, result->verdict == VERIFY_OUT_OF_STEPS ? ": try a larger --steps\n" : "\n");
}

static void print_unreached(struct text *text, const struct reference_shader *shader, const uint8_t *marks)
{
    for (uint32_t i = 0; i < shader->program.count; i++)
        if (shader->steps[i].kind != REFERENCE_MARKER && !marks[i])
            text_format(text, "  not reached: %s at offset 0x%x\n", shader->steps[i].name, shader->steps[i].offset);
}

static void print_summary(struct work *work, void *argument)
{
    struct session *session = argument;
    struct text text = text_new(work, 256);
    text_format(&text,
                "each file against its own lifted program: %u faithful, %u different, %u unfinished, %u with nothing "
                "to compare, %u refused; ",
                session->verdicts[VERIFY_SAME], session->verdicts[VERIFY_DIFFERENT],
                session->verdicts[VERIFY_OUT_OF_STEPS], session->verdicts[VERIFY_NOTHING_COMPARED], session->refused);
    print_share(&text, session->reached, session->actions);
    text_char(&text, '\n');
    session->output = text_finish(&text);
}

/* ---- Files ---- */

static void run_machine(struct work *work, const void *code, const struct job *job)
{
    machine_run(work, code, job);
}

static void compile_native(struct work *work, void *argument)
{
    struct native_engine *native = argument;
    native->code = machine_compile_native(work, native->interpreted, native->job, native->compiler, false);
}

static void run_native(struct work *work, const void *code, const struct job *job)
{
    struct native_engine *native = (struct native_engine *)code;
    native->job = job;
    dxl_status status = native->code ? DXL_OK : work_try(native->work, compile_native, native);
    if (status != DXL_OK)
        work_fail(work, status, "%s", work_format(work, "%s", native->work->error));
    machine_run(work, native->code, job);
}

static void refuse_obstacle(struct work *work, dxl_target target, const char *obstacle)
{
    if (obstacle)
        work_fail(work, DXL_ERROR_UNSUPPORTED,
                  "this shader cannot be verified after the passes for %s, since %s: verify it without --%s",
                  target == DXL_TARGET_SPIRV ? "SPIR-V" : "WGSL", obstacle,
                  target == DXL_TARGET_SPIRV ? "spirv" : "wgsl");
}

static const struct machine_code *compile_for(struct work *work, const dxl_shader *shader, dxl_target target)
{
    if (target == DXL_TARGET_IR)
        return machine_compile(work, shader->program, structurize(work, shader->program), NULL);
    if (target == DXL_TARGET_WGSL)
        refuse_obstacle(work, target, lowered_array_obstacle(work, shader->program));
    const dxl_options *options = api_options(NULL);
    struct bytecode bytecode = api_bytecode_of(work, shader);
    struct ir_program *program = api_lower(work, ir_copy(work, shader->program), &bytecode, target, options, true);
    refuse_obstacle(work, target, lowered_obstacle(work, shader->program, program));
    program = lowered_for_executor(work, program);
    return machine_compile(work, program, api_nest(work, program, target, options, true), NULL);
}

const struct reference_shader *cli_load_reference(struct work *work, const dxl_shader *shader)
{
    if (!shader->bytecode.bytes.size)
        work_fail(work, DXL_ERROR_NOT_DXBC, "this is the IR's text, which has no bytecode: give the .dxbc file");
    struct bytecode bytecode = api_bytecode_of(work, shader);
    return reference_for(work, &bytecode);
}

struct cli_engines cli_load_engines(struct work *work, const dxl_shader *shader, dxl_target target)
{
    const struct reference_shader *reference = cli_load_reference(work, shader);
    return (struct cli_engines){reference, {run_machine, compile_for(work, shader, target)}};
}

static void examine(struct work *work, void *argument)
{
    struct session *session = argument;
    struct cli_engines engines = cli_load_engines(work, session->shader, session->target);
    if (session->native.compiler) {
        session->native.work = work;
        session->native.interpreted = engines.lifted.code;
        engines.lifted.run = run_native;
        engines.lifted.code = &session->native;
    }
    if (session->recipe) {
        session->output = verify_replay(work, engines.bytecode, &engines.lifted, session->recipe);
        return;
    }

    struct verify_result result = verify_shader(work, engines.bytecode, &engines.lifted, &session->options);
    struct text text = text_new(work, 256);
    print_result(&text, session->path, &result);
    if (session->lists_unreached && result.verdict == VERIFY_SAME)
        print_unreached(&text, engines.bytecode, result.marks);
    session->output = text_finish(&text);
    session->verdicts[result.verdict]++;
    session->actions += result.actions;
    session->reached += result.reached;
}

/* Runs a step and prints its output. Returns false, having said why, if either fails. */
static bool run_and_print(struct session *session, void (*step)(struct work *work, void *argument))
{
    struct work work;
    work_init(&work, NULL);
    bool done = work_try(&work, step, session) == DXL_OK;
    if (!done)
        cli_message(session->path, "%s", work.error);
    done = done && cli_write_file("-", session->output, false);
    machine_release_native(session->native.code);
    session->native.code = NULL;
    work_release(&work);
    return done;
}

static bool examine_container(struct session *session, const char *path, dxl_bytes container)
{
    dxl_shader *shader = NULL;
    dxl_context *ctx = dxl_context_new(NULL);
    if (!ctx || dxl_lift(ctx, container.data, container.size, session->names, &shader) != DXL_OK)
        cli_message(path, "%s", ctx ? dxl_context_error(ctx) : "out of memory");
    session->path = path;
    session->shader = shader;
    bool done = shader && run_and_print(session, examine);
    dxl_shader_free(shader);
    dxl_context_free(ctx);
    return done;
}

int cli_run_case(const char *path, dxl_bytes container, const char *recipe)
{
    return examine_container(&(struct session){.target = DXL_TARGET_IR, .recipe = recipe}, path, container)
               ? CLI_DONE
               : CLI_REFUSED;
}

static int verify_files(struct session *session, int count, char **paths)
{
    for (int i = 0; i < count; i++) {
        struct cli_file files[CLI_STAGES];
        size_t stages = cli_read_stages(paths[i], LIMIT_CONTAINER_SIZE, files);
        session->refused += !stages;
        for (const struct cli_file *file = files; file < files + stages; file++) {
            session->refused += !examine_container(session, paths[i], (dxl_bytes){file->data, file->size});
            free(file->data);
        }
    }
    session->path = NULL;
    if (count == 2)
        cli_message(NULL, "note: verify does not compare one file with another; dxbc-lift diff does");
    if (count > 1 && !run_and_print(session, print_summary))
        return CLI_REFUSED;
    return session->refused || session->verdicts[VERIFY_DIFFERENT] || session->verdicts[VERIFY_OUT_OF_STEPS]
               ? CLI_REFUSED
               : CLI_DONE;
}

static bool parse_count(const char *text, uint32_t least, uint32_t *count)
{
    return scan_number(&text, count) && !*text && *count >= least;
}

/* Trials are small, so left to itself the interpreter always ends sooner. */
static bool take_engine(struct session *session, enum cli_engine engine)
{
    const char *reason = NULL;
    if (engine == CLI_ENGINE_NATIVE)
        session->native.compiler = cli_native_compiler(&reason);
    if (reason)
        cli_message(NULL, "%s", reason);
    return !reason;
}

static int read_and_verify(int argc, char **argv, dxl_options *names)
{
    enum { SEED = 256, TRIALS, STEPS, UNREACHED, SPIRV, WGSL, NAMES, ENGINE };
    static const struct option options[] = {
        {"seed", required_argument, NULL, SEED},   {"trials", required_argument, NULL, TRIALS},
        {"steps", required_argument, NULL, STEPS}, {"unreached", no_argument, NULL, UNREACHED},
        {"spirv", no_argument, NULL, SPIRV},       {"wgsl", no_argument, NULL, WGSL},
        {"names", required_argument, NULL, NAMES}, {"engine", required_argument, NULL, ENGINE},
        {"help", no_argument, NULL, 'h'},          {0},
    };
    struct session session = {.options = CLI_VERIFY_DEFAULTS, .names = names};
    bool spirv = false, wgsl = false;
    enum cli_engine engine = CLI_ENGINE_AUTO;
    uint32_t *const counts[] = {&session.options.seed, &session.options.trials, &session.options.steps};
    bool *const switches[] = {&session.lists_unreached, &spirv, &wgsl};
    struct cli_parser parser;
    cli_start_parser(&parser, options, ":h", false);
    for (int code; (code = cli_next_flag(&parser, argc, argv)) != -1;) {
        if (code == 'h')
            return cli_write_help(help);
        if (code < SEED)
            return cli_option_error("verify", code, argv);
        if (code == NAMES && cli_apply_names_file(names, optarg) != CLI_DONE)
            return CLI_USAGE;
        if (code == ENGINE && !cli_parse_engine(optarg, &engine))
            return cli_usage_error("verify", "--engine takes " CLI_ENGINE_NAMES ", not '%s'", optarg);
        if (code >= UNREACHED && code < NAMES)
            *switches[code - UNREACHED] = parser.on;
        else if (code < UNREACHED && !parse_count(optarg, code != SEED, counts[code - SEED]))
            return cli_usage_error("verify", "--%s takes a whole number from %d, not '%s'", parser.name, code != SEED,
                                   optarg);
    }
    if (spirv && wgsl)
        return cli_usage_error("verify", "give --spirv or --wgsl, not both");
    session.target = spirv ? DXL_TARGET_SPIRV : wgsl ? DXL_TARGET_WGSL : DXL_TARGET_IR;
    if (optind == argc)
        return cli_usage_error("verify", "give the shaders to verify");
    return take_engine(&session, engine) ? verify_files(&session, argc - optind, argv + optind) : CLI_REFUSED;
}

int cli_verify(int argc, char **argv)
{
    dxl_options *names = dxl_options_new(NULL);
    int status = read_and_verify(argc, argv, names);
    dxl_options_free(names);
    return status;
}
