/* What the public functions share. */
#ifndef API_API_H
#define API_API_H

#include "base/options.h"
#include "base/work.h"
#include "dxbc/container.h"

struct dxl_context {
    struct work work;
    dxl_diagnostic_callback *diagnostics;
    void *user;
};

struct dxl_shader {
    struct work work;    /* holds the program, and the notes of its making */
    dxl_bytes container; /* empty if the shader came from the IR's text */
    const struct ir_program *program;
    dxl_bytes stated; /* the constants and classes that it was lifted with */
};

/* A checksum of the library's sources, which the build writes. */
extern const char api_source_id[];

/* ---- context.c, options.c ---- */

/* Forgets the context's last call and runs `step` in its work. */
dxl_status api_call(dxl_context *ctx, void (*step)(struct work *work, void *argument), void *argument);

/* Fails unless `pointer`, which the caller passed as `what`, is one. */
void api_require(struct work *work, const void *pointer, const char *what);

/* `options`, or the defaults if it is NULL. */
const dxl_options *api_options(const dxl_options *options);

/* ---- steps.c ---- */

bool api_is_ir_text(dxl_bytes input);
void api_read_container(struct work *work, dxl_bytes input, const dxl_options *options,
                        struct dxbc_container *container);

/* These two may change `program`. `container` is NULL for one that came from text. */
struct ir_program *api_specialize(struct work *work, struct ir_program *program, const struct dxbc_container *container,
                                  const dxl_options *options);

/* Specializes, lowers, binds and writes. Gives the program as it was written. */
struct ir_program *api_write(struct work *work, struct ir_program *program, const struct dxbc_container *container,
                             dxl_target target, const dxl_options *options, dxl_bytes *code);

/* ---- shader.c ---- */

/* Adds the notes of `from` to those of `work`. */
void api_repeat_notes(struct work *work, const struct work *from);

/* The shader's container, read into `storage`; or NULL if it has none. */
const struct dxbc_container *api_container_of(struct work *work, const dxl_shader *shader,
                                              struct dxbc_container *storage);

/* A copy of the options that states no constants and classes. */
const dxl_options *api_without_stated(struct work *work, const dxl_options *options);

/* That, if the shader was lifted with the same ones, since folding them again would give other code. Else `options`. */
const dxl_options *api_left_to_apply(struct work *work, const dxl_shader *shader, const dxl_options *options);

/* api_write() on a copy of the shader's program, after repeating its notes. */
struct ir_program *api_emit(struct work *work, const dxl_shader *shader, dxl_target target, const dxl_options *options,
                            dxl_bytes *code);

#endif
