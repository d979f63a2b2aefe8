/* Swizzles: one to four components of two bits each, the first lowest, under a 1 that tells how many. */
#ifndef BASE_SWIZZLE_H
#define BASE_SWIZZLE_H

#include <stdint.h>

/* The components that a swizzle names, as a mask, and how many it has. Finding the leading 1 is slow on some
 * processors. */
extern const uint8_t swizzle_masks[512], swizzle_widths[512];

/* The four components of each swizzle without its leading 1. A load is cheaper than a shift by a variable. */
extern const uint8_t swizzle_components[256][4];

/* The components of a mask, laid out so that a reader needs no loop. */
struct mask_list {
    uint8_t at[4];    /* in order; then the first again, up to four */
    uint16_t swizzle; /* that names them */
    uint16_t top;     /* its leading 1 */
};
extern const struct mask_list mask_lists[16];

/* Four components, each below 4, as a swizzle without its leading 1. */
static inline unsigned swizzle_pack(unsigned x, unsigned y, unsigned z, unsigned w)
{
    return x + 4 * (y + 4 * (z + 4 * w));
}

/* The components that `swizzle` has at the places of a mask. */
static inline unsigned swizzle_at(uint8_t swizzle, const struct mask_list *of)
{
    const uint8_t *from = swizzle_components[swizzle];
    return of->top |
           (swizzle_pack(from[of->at[0]], from[of->at[1]], from[of->at[2]], from[of->at[3]]) & (of->top - 1U));
}

#endif
