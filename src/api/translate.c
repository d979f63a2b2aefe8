/* dxl_translate() and dxl_emit(). */
#include "api/names.h"
#include "api/shader.h"
#include "api/unused.h"
#include "ir/text.h"

struct request {
    dxl_bytes input;
    const dxl_shader *shader; /* in place of the input */
    dxl_target target;
    const dxl_options *options;
    dxl_bytes *out;
};

static void translate(struct work *work, void *argument)
{
    const struct request *request = argument;
    const dxl_options *options = request->options;
    api_require(work, request->out, "the place for the result");
    struct bytecode bytecode;
    bool is_bytecode = api_open(work, request->input, options, &bytecode);
    if (is_bytecode && request->target == DXL_TARGET_ASM) {
        if (options->setting_kinds & SETTING_NAMES) /* which go by the stage and the hash */
            api_apply_names(work, &bytecode_lift(work, &bytecode, false)->interface, &bytecode, options);
        *request->out = bytecode.front_end->list(work, &bytecode);
        return;
    }
    bytecode.options = options;
    bytecode.skips_hash = request->target != DXL_TARGET_IR && !(options->setting_kinds & SETTING_NAMES);
    bool with_names =
        request->target != DXL_TARGET_SPIRV || options->debug_names || options_type_buffers(options, DXL_TARGET_SPIRV);
    struct ir_program *program = is_bytecode ? bytecode_lift(work, &bytecode, with_names)
                                             : ir_parse(work, request->input.data, request->input.size);
    api_apply_names(work, &program->interface, &bytecode, options);
    api_note_unused(work, options, &(const struct ir_program *){program}, 1);
    api_write(work, program, &bytecode, request->target, options, request->out);
}

static void emit(struct work *work, void *argument)
{
    const struct request *request = argument;
    api_require(work, request->shader, "the shader");
    api_require(work, request->out, "the place for the result");
    struct bytecode bytecode = api_bytecode_of(work, request->shader);
    if (request->target == DXL_TARGET_ASM && bytecode.front_end) {
        api_program_of(work, request->shader, request->options, &bytecode);
        *request->out = bytecode.front_end->list(work, &bytecode);
    } else {
        api_emit(work, request->shader, request->target, request->options, &bytecode, request->out);
    }
}

dxl_status dxl_translate(dxl_context *ctx, const void *dxbc, size_t size, dxl_target target, const dxl_options *options,
                         dxl_bytes *out)
{
    if (out)
        *out = (dxl_bytes){0};
    return api_call(ctx, translate, &(struct request){{dxbc, size}, NULL, target, api_options(options), out});
}

dxl_status dxl_emit(dxl_context *ctx, const dxl_shader *shader, dxl_target target, const dxl_options *options,
                    dxl_bytes *out)
{
    if (out)
        *out = (dxl_bytes){0};
    return api_call(ctx, emit, &(struct request){{0}, shader, target, api_options(options), out});
}
