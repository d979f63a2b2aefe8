/* Swizzles: one to four lanes of two bits each, the first lowest, under a 1 that tells how many. */
#ifndef BASE_LANES_H
#define BASE_LANES_H

#include <stdint.h>

/* The lanes that a swizzle names, as a mask. */
extern const uint8_t swizzle_lanes[512];

/* The swizzle that names the lanes of a mask, in order. */
extern const uint16_t mask_swizzles[16];

#endif
