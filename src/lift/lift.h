/* Turns bytecode into a control flow graph in SSA form. Direct3D's rules are spelled out in this folder, once. */
#ifndef LIFT_LIFT_H
#define LIFT_LIFT_H

#include "base/options.h"
#include "dxbc/container.h"
#include "ir/ir.h"

/* Gives a finished program whose names point into the container. Resources get theirs only with `with_names`. */
struct ir_program *lift(struct work *work, const struct dxbc_container *container, const dxl_options *options,
                        bool with_names);

#endif
