/* Makes the program that a target's passes give into one that the executor can run. */
#ifndef VERIFY_LOWERED_H
#define VERIFY_LOWERED_H

#include "ir/ir.h"

/* Why `lowered` cannot be held to the bits that `lifted` gives for a job, as the end of a sentence; or NULL. */
const char *lowered_obstacle(struct work *work, const struct ir_program *lifted, const struct ir_program *lowered);

/* The same for an array that WGSL binds in parts. It is asked before the passes, which may refuse to guess how many. */
const char *lowered_array_obstacle(struct work *work, const struct ir_program *lifted);

/* The program with the code of each routine in place of its calls. It may change `program`. */
struct ir_program *lowered_for_executor(struct work *work, struct ir_program *program);

#endif
