/* Where the threads of a group may part ways, and where WGSL believes that they may. */
#ifndef LEGALIZE_UNIFORMITY_H
#define LEGALIZE_UNIFORMITY_H

#include "legalize/survey.h"

/* For each node, whether some threads of a group may really reach it without the others. */
const bool *uniformity_find_divergence(struct work *work, const struct ir_program *program, const struct tree *tree,
                                       const struct statement *statements);

/* Makes WGSL accept each barrier that waits, by marking tests to be broadcast. That is sound only if no such barrier is
 * divergent: so without `may_broadcast`, changes nothing and returns false if a test needs it. Then makes each fence
 * wait, or where WGSL would not allow that, drops it with a note. */
bool uniformity_prove(struct work *work, struct ir_program *program, struct tree *tree,
                      const struct statement *statements, bool may_broadcast);

#endif
