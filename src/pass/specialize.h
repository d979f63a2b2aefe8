/* Folds the words of constant buffers that the host has stated, or leaves them to pipeline creation. Binding a class
 * is the same thing, for the words of the class instances. */
#ifndef PASS_SPECIALIZE_H
#define PASS_SPECIALIZE_H

#include "ir/known.h"

/* Of two statements about a word the later counts. `program` may be changed. */
struct ir_program *pass_specialize(struct work *work, struct ir_program *program, const struct ir_known_words *known,
                                   bool keep_layout);

/* The words whose values can decide a branch or bound a loop, in the order of their registers. */
struct ir_word *pass_steering_words(struct work *work, const struct ir_program *program, uint32_t *count);

#endif
