#include "base/swizzle.h"

/* Each lists the masks of all swizzles of a width, with the components of `more` added. */
#define ONE(more) (more) | 1, (more) | 2, (more) | 4, (more) | 8
#define TWO(more) ONE((more) | 1), ONE((more) | 2), ONE((more) | 4), ONE((more) | 8)
#define THREE(more) TWO((more) | 1), TWO((more) | 2), TWO((more) | 4), TWO((more) | 8)

const uint8_t swizzle_masks[512] = {
    [1 << 2] = ONE(0), [1 << 4] = TWO(0), [1 << 6] = THREE(0), [1 << 8] = THREE(1), THREE(2), THREE(4), THREE(8),
};

#define TIMES_4(width) width, width, width, width
#define TIMES_16(width) TIMES_4(width), TIMES_4(width), TIMES_4(width), TIMES_4(width)
#define TIMES_64(width) TIMES_16(width), TIMES_16(width), TIMES_16(width), TIMES_16(width)

const uint8_t swizzle_widths[512] = {
    [1 << 2] = TIMES_4(1),
    [1 << 4] = TIMES_16(2),
    [1 << 6] = TIMES_64(3),
    [1 << 8] = TIMES_64(4),
    TIMES_64(4),
    TIMES_64(4),
    TIMES_64(4),
};

/* clang-format off */
#define ANY_X(y, z, w) {0, y, z, w}, {1, y, z, w}, {2, y, z, w}, {3, y, z, w}
/* clang-format on */
#define ANY_XY(z, w) ANY_X(0, z, w), ANY_X(1, z, w), ANY_X(2, z, w), ANY_X(3, z, w)
#define ANY_XYZ(w) ANY_XY(0, w), ANY_XY(1, w), ANY_XY(2, w), ANY_XY(3, w)

const uint8_t swizzle_components[256][4] = {ANY_XYZ(0), ANY_XYZ(1), ANY_XYZ(2), ANY_XYZ(3)};

const struct mask_list mask_lists[16] = {
    {{0, 0, 0, 0}, 0x001, 0x001}, /* none */
    {{0, 0, 0, 0}, 0x004, 0x004}, /* x */
    {{1, 1, 1, 1}, 0x005, 0x004}, /* y */
    {{0, 1, 0, 0}, 0x014, 0x010}, /* xy */
    {{2, 2, 2, 2}, 0x006, 0x004}, /* z */
    {{0, 2, 0, 0}, 0x018, 0x010}, /* xz */
    {{1, 2, 1, 1}, 0x019, 0x010}, /* yz */
    {{0, 1, 2, 0}, 0x064, 0x040}, /* xyz */
    {{3, 3, 3, 3}, 0x007, 0x004}, /* w */
    {{0, 3, 0, 0}, 0x01c, 0x010}, /* xw */
    {{1, 3, 1, 1}, 0x01d, 0x010}, /* yw */
    {{0, 1, 3, 0}, 0x074, 0x040}, /* xyw */
    {{2, 3, 2, 2}, 0x01e, 0x010}, /* zw */
    {{0, 2, 3, 0}, 0x078, 0x040}, /* xzw */
    {{1, 2, 3, 1}, 0x079, 0x040}, /* yzw */
    {{0, 1, 2, 3}, 0x1e4, 0x100}, /* xyzw */
};
