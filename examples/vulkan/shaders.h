/* From DXBC files to the linked stages of one pipeline. A failure ends the program. */
#ifndef SHADERS_H
#define SHADERS_H

#include <dxbclift-reflect.h>

/* A vertex shader, and perhaps a pixel shader. */
enum { MAX_STAGES = 2 };

struct translator {
    dxl_context *ctx; /* a program with several threads has one for each */
    dxl_options *options;
};

struct translator translator_open(void);
void translator_close(const struct translator *translator);

/* The caller frees each of `linked`. */
void translator_link(const struct translator *translator, char *const *paths, uint32_t count, dxl_shader **linked);

/* The SPIR-V and its description, which last until the translator is next used. */
const dxl_reflection *translator_reflect(const struct translator *translator, const dxl_shader *shader);

#endif
