/* Seeded random words for trials, the same on every machine. */
#ifndef EXEC_REFERENCE_DICE_H
#define EXEC_REFERENCE_DICE_H

#include "exec/reference/habits.h"

enum dice_mood {
    DICE_UNIT,    /* floats from 0 to 1, and small integers */
    DICE_SIGNED,  /* floats from -1 to 1, and the very smallest integers */
    DICE_WIDE,    /* larger ones of both */
    DICE_ROUND,   /* whole numbers, halves, and the shader's own immediates: values that come out equal */
    DICE_SPICED,  /* ordinary values with a few extreme ones */
    DICE_EXTREME, /* infinities, NaNs, denormals, the ends of each range, and any bits at all */
    DICE_MOODS
};

struct dice {
    uint32_t state;
    const struct habits *habits;
};

uint32_t dice_bits(struct dice *dice);

/* From 0 to `count` - 1. */
uint32_t dice_below(struct dice *dice, uint32_t count);

static inline bool dice_one_in(struct dice *dice, uint32_t count)
{
    return dice_below(dice, count) == 0;
}

#define DICE_PICK(dice, array) ((array)[dice_below(dice, COUNT_OF(array))])

/* From `least` up to `most`. */
float dice_float(struct dice *dice, float least, float most);

uint32_t dice_word(struct dice *dice, enum dice_mood mood, enum habit habit);

#endif
