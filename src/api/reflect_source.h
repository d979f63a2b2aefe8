/* What the container's signatures, RDEF and IFCE say, in the structs of the public API. */
#ifndef API_REFLECT_SOURCE_H
#define API_REFLECT_SOURCE_H

#include "api/api.h"
#include "emit/reflect/reflect.h"

/* Names still point into the shader. */
const struct reflect_source *api_reflect_source(struct work *work, const dxl_shader *shader);

/* Describes a program that has been written as `code`. */
const struct reflection *api_reflect(struct work *work, const struct ir_program *program, dxl_target target,
                                     dxl_bytes code, const struct reflect_source *source);

#endif
