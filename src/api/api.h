/* What the public functions share. */
#ifndef API_API_H
#define API_API_H

#include "base/options.h"
#include "base/work.h"

struct dxl_context {
    struct work work;
};

struct dxl_shader {
    struct work work; /* owns everything below, and holds the notes of the lifting */
    dxl_bytes container; /* empty if the shader came from the IR's text */
    const struct ir_program *program;
};

/* `options`, or the defaults if it is NULL. */
const dxl_options *api_options(const dxl_options *options);

/* Forgets the context's last call and runs `step` in its work. */
dxl_status api_call(dxl_context *ctx, void (*step)(struct work *work, void *argument), void *argument);

/* Repeats the shader's notes in `work`, runs the target's steps on a copy of its program, and gives that copy. */
struct ir_program *api_emit(struct work *work, const dxl_shader *shader, dxl_target target, const dxl_options *options,
                            dxl_bytes *code);

#endif
