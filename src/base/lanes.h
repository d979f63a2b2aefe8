/* Swizzles: one to four lanes of two bits each, the first lowest, under a 1 that tells how many. */
#ifndef BASE_LANES_H
#define BASE_LANES_H

#include <stdint.h>

/* The lanes that a swizzle names, as a mask, and how many it has. Finding the leading 1 is slow on some processors. */
extern const uint8_t swizzle_lanes[512], swizzle_widths[512];

/* The lanes of a mask, laid out so that a reader needs no loop. */
struct mask_lanes {
    uint8_t lanes[4]; /* in order; then the first again, up to four */
    uint16_t swizzle; /* that names them */
    uint16_t top;     /* its leading 1 */
};
extern const struct mask_lanes mask_lanes[16];

#endif
