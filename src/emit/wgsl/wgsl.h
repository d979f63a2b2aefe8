/* Writes a structured program as a WGSL module. */
#ifndef EMIT_WGSL_WGSL_H
#define EMIT_WGSL_WGSL_H

#include "base/options.h"
#include "structure/tree.h"

/* Takes a bound program and a legalized tree, and records in the interface the features that the module needs. */
dxl_bytes wgsl_emit(struct work *work, struct ir_program *program, const struct tree *tree, const dxl_options *options);

#endif
