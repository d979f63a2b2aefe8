/* The way through: container, lifter, bindings, structure, target. */
#include "api/api.h"
#include "dxbc/checksum.h"
#include "dxbc/disassemble.h"
#include "emit/spirv/spirv.h"
#include "emit/wgsl/wgsl.h"
#include "ir/text.h"
#include "legalize/legalize.h"
#include "lift/lift.h"
#include "pass/bind.h"

struct request {
    dxl_bytes input;
    const dxl_shader *shader; /* in place of the input */
    dxl_target target;
    const dxl_options *options;
    dxl_bytes output;
};

static void read_container(struct work *work, dxl_bytes input, const dxl_options *options,
                           struct dxbc_container *container)
{
    if (!input.data && input.size)
        work_fail(work, DXL_ERROR_ARGUMENT, "the bytecode is a null pointer");
    work->strict = options->strict;
    dxbc_container_read(work, input.data, input.size, container);
    if (options->check_checksum && !dxbc_checksum_matches(container)) {
        work->place.offset = DXBC_HEADER_CHECKSUM;
        work_fail(work, DXL_ERROR_CHECKSUM, "the checksum is wrong: the file is damaged, or was edited");
    }
}

static dxl_bytes emit(struct work *work, struct ir_program *program, dxl_target target, const dxl_options *options)
{
    if (target == DXL_TARGET_IR)
        return ir_print(work, program);
    if (target == DXL_TARGET_ASM)
        work_fail(work, DXL_ERROR_UNSUPPORTED, "IR text has no bytecode to list");
    if (target != DXL_TARGET_SPIRV && target != DXL_TARGET_WGSL)
        work_fail(work, DXL_ERROR_ARGUMENT, "the target %d is unknown", target);
    pass_bind(work, program, target, options);
    struct tree *tree = structurize(work, program);
    if (target == DXL_TARGET_SPIRV)
        return spirv_emit(work, program, legalize_spirv(work, program, tree), options);
    return wgsl_emit(work, program, legalize_wgsl(work, program, tree), options);
}

static bool is_ir_text(dxl_bytes input)
{
    return input.data && ir_is_text(input.data, input.size);
}

static void translate(struct work *work, void *argument)
{
    struct request *request = argument;
    if (is_ir_text(request->input)) {
        struct ir_program *program = ir_parse(work, request->input.data, request->input.size);
        request->output = emit(work, program, request->target, request->options);
        return;
    }
    struct dxbc_container container;
    read_container(work, request->input, request->options, &container);
    if (request->target == DXL_TARGET_ASM) {
        request->output = dxbc_disassemble(work, &container);
        return;
    }
    bool with_names = request->target != DXL_TARGET_SPIRV || request->options->debug_names;
    request->output =
        emit(work, lift(work, &container, request->options, with_names), request->target, request->options);
}

static void repeat_notes(struct work *work, const struct work *from)
{
    for (uint32_t i = 0; i < from->notes.count; i++) {
        const struct work_note *note = &from->notes.items[i];
        if (note->note.kind == DXL_NOTE_REPAIR && work->strict)
            work_note(work, DXL_NOTE_REPAIR, "%s", note->note.message);
        const char *message = work_format(work, "%s", note->note.message);
        *ARRAY_PUSH(work, work->notes) =
            (struct work_note){{note->note.kind, message}, message + (note->text - note->note.message)};
    }
}

struct ir_program *api_emit(struct work *work, const dxl_shader *shader, dxl_target target, const dxl_options *options,
                            dxl_bytes *code)
{
    work->strict = options->strict;
    repeat_notes(work, &shader->work);
    struct ir_program *program = ir_copy(work, shader->program);
    *code = emit(work, program, target, options);
    return program;
}

static void emit_shader(struct work *work, void *argument)
{
    struct request *request = argument;
    if (!request->shader)
        work_fail(work, DXL_ERROR_ARGUMENT, "the shader is a null pointer");
    request->input = request->shader->container;
    if (request->target == DXL_TARGET_ASM && request->input.size)
        translate(work, request);
    else
        api_emit(work, request->shader, request->target, request->options, &request->output);
}

static void refuse_null_result(struct work *work, void *unused)
{
    (void)unused;
    work_fail(work, DXL_ERROR_ARGUMENT, "the place for the result is a null pointer");
}

static dxl_status answer(dxl_context *ctx, void (*step)(struct work *, void *), struct request *request, dxl_bytes *out)
{
    dxl_status status = api_call(ctx, out ? step : refuse_null_result, request);
    if (out)
        *out = request->output;
    return status;
}

dxl_status dxl_translate(dxl_context *ctx, const void *dxbc, size_t size, dxl_target target, const dxl_options *options,
                         dxl_bytes *out)
{
    return answer(ctx, translate, &(struct request){{dxbc, size}, .target = target, .options = api_options(options)},
                  out);
}

dxl_status dxl_emit(dxl_context *ctx, const dxl_shader *shader, dxl_target target, const dxl_options *options,
                    dxl_bytes *out)
{
    return answer(ctx, emit_shader,
                  &(struct request){.shader = shader, .target = target, .options = api_options(options)}, out);
}

/* ---- Shaders that outlive the call ---- */

struct lifting {
    dxl_bytes input;
    const dxl_options *options;
    dxl_shader *shader;
};

static void lift_into_shader(struct work *work, void *argument)
{
    struct lifting *lifting = argument;
    if (is_ir_text(lifting->input)) {
        lifting->shader->program = ir_parse(work, lifting->input.data, lifting->input.size);
        return;
    }
    struct dxbc_container container;
    read_container(work, lifting->input, lifting->options, &container);

    /* Names point into the container, so the shader reads its own copy. */
    lifting->shader->container = (dxl_bytes){work_copy(work, container.data, container.size, 1), container.size};
    dxbc_container_read(work, lifting->shader->container.data, container.size, &container);
    lifting->shader->program = lift(work, &container, lifting->options, true);
}

static void lift_shader(struct work *work, void *argument)
{
    struct lifting *lifting = argument;
    const dxl_allocator *allocator = &work->arena.allocator;
    dxl_shader *shader = lifting->shader = allocator->allocate(allocator->user, sizeof *shader);
    if (!shader)
        work_fail(work, DXL_ERROR_OUT_OF_MEMORY, "out of memory");
    *shader = (dxl_shader){0};
    work_init(&shader->work, allocator);
    dxl_status status = work_try(&shader->work, lift_into_shader, lifting);
    if (status != DXL_OK)
        work_fail(work, status, "%s", shader->work.error);
    repeat_notes(work, &shader->work);
}

dxl_status dxl_lift(dxl_context *ctx, const void *dxbc, size_t size, const dxl_options *options, dxl_shader **shader)
{
    struct lifting lifting = {.input = {dxbc, size}, .options = api_options(options)};
    dxl_status status = api_call(ctx, shader ? lift_shader : refuse_null_result, &lifting);
    if (status != DXL_OK)
        dxl_shader_free(lifting.shader);
    if (shader)
        *shader = status == DXL_OK ? lifting.shader : NULL;
    return status;
}

void dxl_shader_free(dxl_shader *shader)
{
    if (!shader)
        return;
    dxl_allocator allocator = shader->work.arena.allocator;
    work_release(&shader->work);
    allocator.release(allocator.user, shader);
}

dxl_stage dxl_shader_stage(const dxl_shader *shader)
{
    return shader->program->interface.stage;
}
