#include "api/steps.h"

#include "emit/spirv/spirv.h"
#include "emit/wgsl/wgsl.h"
#include "ir/text.h"
#include "ir/validate.h"
#include "legalize/legalize.h"
#include "legalize/unwritten.h"
#include "lift/known.h"
#include "lift/layouts.h"
#include "pass/bind.h"
#include "pass/floats/guards.h"
#include "pass/floats/idioms.h"
#include "pass/levels.h"
#include "pass/lower.h"
#include "pass/specialize.h"
#include "pass/stage/lower.h"
#include "pass/webgpu/webgpu.h"

bool api_open(struct work *work, dxl_bytes input, const dxl_options *options, struct bytecode *bytecode)
{
    if (input.size)
        api_require(work, input.data, "the bytecode");
    work->limits = options_limits(options);
    if (input.data && !bytecode_is_recognised(input) && ir_is_text(input.data, input.size)) {
        *bytecode = (struct bytecode){0};
        return false;
    }
    work->strict = options->strict;
    bytecode_open(work, input, options->check_checksum, bytecode);
    return true;
}

static void validate(struct work *work, void *program)
{
    ir_validate(work, program);
}

struct ir_program *api_check(struct work *work, bool checks, const char *step, struct ir_program *program)
{
    dxl_status status = checks && program ? work_try(work, validate, program) : DXL_OK;
    if (status == DXL_ERROR_INTERNAL)
        work_fail(work, status, "%s", work_format(work, "after %s: %s", step, work->error));
    if (status != DXL_OK)
        work_fail(work, status, "%s", work_format(work, "%s", work->error));
    return program;
}

/* Runs a pass that gives a program, or one that changes it in place, and checks the result. */
#define CHECK(pass) (checks ? (void)api_check(work, true, #pass, program) : (void)0)
#define REPLACE(pass, ...) (program = pass(work, program, __VA_ARGS__), CHECK(pass))
#define CHANGE(pass, ...) (pass(work, program, __VA_ARGS__), CHECK(pass))

struct ir_program *api_specialize(struct work *work, struct ir_program *program, struct bytecode *bytecode,
                                  const dxl_options *options)
{
    api_check(work, API_CHECKS, "the front end or the plan", program);
    if (!options_have(options, SETTING_SPECIALIZE) && !options_have(options, SETTING_OVERRIDE) &&
        !options_have(options, SETTING_CLASS))
        return program;
    struct ir_known_words known = {0};
    lift_known_constants(work, bytecode, options, &known);
    lift_known_classes(work, bytecode, options, &known);
    if (!known.words.count)
        return program;
    return api_check(work, API_CHECKS, "pass_specialize", pass_specialize(work, program, &known, options->keep_layout));
}

static void check_features(struct work *work, const struct ir_interface *interface, const dxl_options *options)
{
    for (uint32_t i = 0; i < interface->features.count; i++) {
        if (options_device_lacks(options, interface->features.items[i]))
            work_fail(work, DXL_ERROR_UNSUPPORTED, "the shader needs %s, which %s", interface->features.items[i],
                      options->consumer ? "the device or the language of --for lacks" : "the device is said to lack");
    }
}

struct ir_program *api_lower(struct work *work, struct ir_program *program, struct bytecode *bytecode,
                             dxl_target target, const dxl_options *options, bool checks)
{
    if (target == DXL_TARGET_SPIRV)
        REPLACE(pass_clear_arrays, unwritten_find_arrays(work, program, SPIRV_LONGEST_ZEROED));
    REPLACE(pass_lockstep, options);
    if (target == DXL_TARGET_IR)
        return program;

    REPLACE(pass_waves, target, options);
    if (target == DXL_TARGET_WGSL && stage_is_missing(program->interface.stage))
        REPLACE(stage_lower, options);
    REPLACE(pass_pipeline_state, target, options);
    REPLACE(pass_buffer_kinds, target, options);
    REPLACE(pass_halves, target, options);
    REPLACE(pass_bounds, target, options);
    if (target == DXL_TARGET_WGSL)
        REPLACE(pass_webgpu, options);
    CHANGE(pass_bind, target, options);
    REPLACE(pass_levels, target);
    REPLACE(pass_sized, target, options);
    if (options_type_buffers(options, target) && bytecode->front_end)
        CHANGE(lift_layouts, bytecode_metadata(work, bytecode, METADATA_LAYOUTS)->layouts,
               options->typed_buffers == DXL_TYPED_BUFFERS_ALWAYS);
    CHANGE(pass_guards, target, options);
    return program;
}

struct tree *api_nest(struct work *work, struct ir_program *program, dxl_target target, const dxl_options *options,
                      bool checks)
{
    struct tree *tree = structurize(work, program);
    tree = (target == DXL_TARGET_SPIRV ? legalize_spirv : legalize_wgsl)(work, program, tree);
    if (target == DXL_TARGET_SPIRV && options->lockstep)
        tree = legalize_spirv_barriers(work, program, tree);
    api_check(work, checks, "legalizing", program);
    return tree;
}

struct ir_program *api_write(struct work *work, struct ir_program *program, struct bytecode *bytecode,
                             dxl_target target, const dxl_options *options, dxl_bytes *code)
{
    if (target == DXL_TARGET_ASM)
        work_fail(work, DXL_ERROR_UNSUPPORTED, "IR text has no bytecode to list");
    if (target != DXL_TARGET_SPIRV && target != DXL_TARGET_WGSL && target != DXL_TARGET_IR)
        work_fail(work, DXL_ERROR_ARGUMENT, "the target %d is unknown", target);
    program = api_specialize(work, program, bytecode, options);
    program = api_lower(work, program, bytecode, target, options, API_CHECKS);
    if (target == DXL_TARGET_IR) {
        *code = ir_print(work, program);
        return program;
    }
    /* This may fuse another product of a sum, as a target may too, so it comes after what `verify` holds to the bit. */
    if (target == DXL_TARGET_WGSL) {
        pass_idioms(work, program, options);
        api_check(work, API_CHECKS, "pass_idioms", program);
    }
    const struct tree *tree = api_nest(work, program, target, options, API_CHECKS);
    dxl_bytes written = (target == DXL_TARGET_SPIRV ? spirv_emit : wgsl_emit)(work, program, tree, options);
    check_features(work, &program->interface, options);
    *code = written;
    return program;
}
