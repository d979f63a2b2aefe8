/* Takes constructs apart into a flat run of guarded statements. */
#ifndef LEGALIZE_PREDICATE_H
#define LEGALIZE_PREDICATE_H

#include "legalize/survey.h"

/* Flattens what is nested too deeply, and switches with too many labels. Gives the same tree if there is neither. */
struct tree *predicate_to_fit(struct work *work, struct ir_program *program, struct tree *tree,
                              const struct limits *limits);

/* Makes the whole group reach each barrier in the outermost statements from node `first` up to `end`. */
struct tree *predicate_barriers(struct work *work, struct ir_program *program, const struct tree *tree,
                                const struct limits *limits, uint32_t first, uint32_t end);

#endif
