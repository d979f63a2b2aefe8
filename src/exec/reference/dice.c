#include "exec/reference/dice.h"

/* A Weyl sequence through MurmurHash3's finalizer. */
uint32_t dice_bits(struct dice *dice)
{
    dice->state += 0x9e3779b9U;
    uint32_t bits = (dice->state ^ dice->state >> 16) * 0x85ebca6bU;
    bits = (bits ^ bits >> 13) * 0xc2b2ae35U;
    return bits ^ bits >> 16;
}

uint32_t dice_below(struct dice *dice, uint32_t count)
{
    return (uint32_t)((uint64_t)dice_bits(dice) * count >> 32);
}

float dice_float(struct dice *dice, float least, float most)
{
    float unit = (float)(dice_bits(dice) >> 8) * 0x1p-24F;
    float offset = unit * (most - least);
    return least + offset;
}

static uint32_t extreme_word(struct dice *dice, bool is_float)
{
    /* Zero, denormals, the ends of the normal range, infinity and NaNs; then where rounding, halves and conversions to
     * integers change their behaviour. */
    static const uint32_t floats[] = {0,          1,          0x007fffff, 0x00800000, 0x7f7fffff, 0x7f800000,
                                      0x7f800001, 0x7fc00000, 0x7fffffff, 0x3f7fffff, 0x3f800001, 0x3effffff,
                                      0x3fc00000, 0x40200000, 0x4b000001, 0x33800000, 0x387fe000, 0x477ff000,
                                      0x4effffff, 0x4f000000, 0x4f800000};
    static const uint32_t integers[] = {0,          1,          31,         32,         33,
                                        255,        256,        0xffff,     0x10000,    0x1000001,
                                        0x7fffffff, 0x80000000, 0x80000001, 0xfffffffc, 0xffffffff};
    if (dice_one_in(dice, 4))
        return dice_bits(dice);
    if (!is_float)
        return DICE_PICK(dice, integers);
    uint32_t magnitude = DICE_PICK(dice, floats);
    return magnitude | (dice_bits(dice) & 0x80000000U);
}

static uint32_t round_word(struct dice *dice, bool is_float)
{
    static const float floats[] = {0, 0, 1, 1, -1, 0.5F, 2, 3};
    const struct habits *habits = dice->habits;
    if (dice_one_in(dice, 2))
        return is_float ? float_to_bits(DICE_PICK(dice, floats)) : dice_below(dice, 3);
    return is_float ? habits->floats.items[dice_below(dice, habits->floats.count)]
                    : habits->integers.items[dice_below(dice, habits->integers.count)];
}

uint32_t dice_word(struct dice *dice, enum dice_mood mood, enum habit habit)
{
    bool is_float = habit == HABIT_FLOAT;
    if (habit == HABIT_FLAG && dice_one_in(dice, 2))
        return 0;
    if (habit == HABIT_FLAG)
        is_float = dice_one_in(dice, 2);
    if (mood >= DICE_SPICED && dice_one_in(dice, mood == DICE_SPICED ? 24 : 2))
        return extreme_word(dice, is_float);

    switch (mood) {
    case DICE_UNIT:
        return is_float ? float_to_bits(dice_float(dice, 0, 1)) : dice_below(dice, 8);
    case DICE_WIDE:
        return is_float ? float_to_bits(dice_float(dice, -8, 24)) : dice_below(dice, 44) - 4;
    case DICE_ROUND:
        return round_word(dice, is_float);
    default:
        return is_float ? float_to_bits(dice_float(dice, -1, 1)) : dice_below(dice, 4);
    }
}
