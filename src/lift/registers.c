#include "lift/registers.h"

static ir_ref join_components(struct lifter *l, const struct lift_vector *vector, ir_ref picks)
{
    if (!(vector->at[0] | vector->at[1] | vector->at[2] | vector->at[3]))
        return ir_constant(&l->b, 0, ir_width(picks));
    ir_ref picked[4];
    unsigned count = 0;
    for (; picks > 1; picks >>= 2)
        picked[count++] = vector->at[picks & 3] ? vector->at[picks & 3] : lift_word(l, 0);
    return ir_join(&l->b, picked, count);
}

ir_ref lift_gather(struct lifter *l, const struct lift_vector *vector, ir_ref picks)
{
    ir_ref whole =
        picks < 8 ? vector->at[picks & 3] : lift_swizzle_of(vector, (uint8_t)picks, lift_full_mask(ir_width(picks)));
    return whole ? whole : join_components(l, vector, picks);
}
