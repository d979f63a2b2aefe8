/* The geometry of a cube map. Faces are numbered +X, -X, +Y, -Y, +Z, -Z. */
#ifndef EXEC_RESOURCE_CUBE_H
#define EXEC_RESOURCE_CUBE_H

#include "base/common.h"

/* Turns a direction into coordinates from 0 to 1 on the face that it meets, and its two gradients into theirs, all in
 * place. Returns the face. */
unsigned cube_project(float direction[3], float gradients[2][3]);

struct cube_texel {
    int32_t face, x, y;
};

/* Moves a texel that is at most one step off its face onto the neighbouring face. Returns false for one off a corner,
 * where there is none, and then gives the nearest on its own face. */
bool cube_cross_edge(struct cube_texel *texel, int32_t size);

#endif
