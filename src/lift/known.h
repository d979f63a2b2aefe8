/* Looks up what the options name: constants in RDEF, and classes and interface slots in RDEF and IFCE. */
#ifndef LIFT_KNOWN_H
#define LIFT_KNOWN_H

#include "base/options.h"
#include "dxbc/container.h"
#include "ir/known.h"

/* `container` is NULL for a program that came from text, which has only registers to name. */
void lift_known_constants(struct work *work, const struct dxbc_container *container, const dxl_options *options,
                          struct ir_known_words *known);
void lift_known_classes(struct work *work, const struct dxbc_container *container, const dxl_options *options,
                        struct ir_known_words *known);

/* Adds the words of one variable of RDEF, or returns false if there is none of that name. `values` are valid. */
bool lift_known_variable(struct work *work, const struct dxbc_container *container, const char *name,
                         const char *values, struct ir_known_words *known);

#endif
