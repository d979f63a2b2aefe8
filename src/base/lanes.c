#include "base/lanes.h"

/* Each lists the masks of all swizzles of a width, with the lanes of `more` added. */
#define ONE(more) (more) | 1, (more) | 2, (more) | 4, (more) | 8
#define TWO(more) ONE((more) | 1), ONE((more) | 2), ONE((more) | 4), ONE((more) | 8)
#define THREE(more) TWO((more) | 1), TWO((more) | 2), TWO((more) | 4), TWO((more) | 8)

const uint8_t swizzle_lanes[512] = {
    [1 << 2] = ONE(0), [1 << 4] = TWO(0), [1 << 6] = THREE(0), [1 << 8] = THREE(1), THREE(2), THREE(4), THREE(8),
};

/* clang-format off */
const uint16_t mask_swizzles[16] = {
    0x1, 0x4,  0x5,  0x14, 0x6,  0x18, 0x19, 0x64,  /* none, x,  y,  xy,  z,  xz,  yz,  xyz */
    0x7, 0x1c, 0x1d, 0x74, 0x1e, 0x78, 0x79, 0x1e4, /* w,    xw, yw, xyw, zw, xzw, yzw, xyzw */
};
/* clang-format on */
