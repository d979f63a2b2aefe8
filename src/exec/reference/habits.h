/* What a shader seems to expect of its inputs, so that random ones can suit it. Only guesses: a wrong one costs a
 * trial, never a verdict. */
#ifndef EXEC_REFERENCE_HABITS_H
#define EXEC_REFERENCE_HABITS_H

#include "exec/reference/shader.h"

/* Where uses disagree the later value counts. */
enum habit { HABIT_FLOAT, HABIT_FLAG, HABIT_INTEGER };

/* An enum habit for each word of a buffer, repeating with the period. */
struct habit_pattern {
    uint8_t *words;
    uint32_t period;
    bool is_atomic;
};

struct habits {
    struct habit_pattern *bindings;      /* in the order of the shader's */
    ARRAY_OF(uint32_t) integers, floats; /* the shader's immediates, neither list empty */
};

struct habits habits_find(struct work *work, const struct reference_shader *shader);

#endif
