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
    dxl_bytes container;
    const struct ir_program *program;
};

/* `options`, or the defaults if it is NULL. */
const dxl_options *api_options(const dxl_options *options);

/* Forgets the context's last call and runs `step` in its work. */
dxl_status api_call(dxl_context *ctx, void (*step)(struct work *work, void *argument), void *argument);

#endif
