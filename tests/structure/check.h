/* Looks at trees from outside, knowing only what structure/tree.h promises. */
#ifndef TESTS_STRUCTURE_CHECK_H
#define TESTS_STRUCTURE_CHECK_H

#include "structure/tree.h"

/* Fails with DXL_ERROR_INTERNAL if a promise is broken. A legalized tree may hold blocks that the graph cannot reach.
 */
void check_tree(struct work *work, const struct ir_program *program, const struct tree *tree, bool legalized);

/* The tree in short: "if{ break }" with `|` for ELSE and `:` for a label. Blocks show by number if `with_code`. */
const char *outline_tree(struct work *work, const struct tree *tree, bool with_code);

#endif
