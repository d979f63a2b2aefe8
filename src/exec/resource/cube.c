#include "exec/resource/cube.h"

#include <math.h>

/* Each face's rightward, downward and outward directions, as an axis and a sign. */
static const struct {
    uint8_t axis[3];
    int8_t sign[3];
} faces[6] = {
    {{2, 1, 0}, {-1, -1, 1}}, {{2, 1, 0}, {1, -1, -1}}, {{0, 2, 1}, {1, 1, 1}},
    {{0, 2, 1}, {1, -1, -1}}, {{0, 1, 2}, {1, -1, 1}},  {{0, 1, 2}, {-1, -1, -1}},
};

/* In a tie z wins over y, and y over x. */
static unsigned face_of(const float direction[3])
{
    float x = fabsf(direction[0]);
    float y = fabsf(direction[1]);
    float z = fabsf(direction[2]);
    unsigned axis = z >= x && z >= y ? 2 : y >= x;
    return 2 * axis + (direction[axis] < 0);
}

static float on_face(unsigned face, const float vector[3], unsigned axis)
{
    return vector[faces[face].axis[axis]] * (float)faces[face].sign[axis];
}

unsigned cube_project(float direction[3], float gradients[2][3])
{
    unsigned face = face_of(direction);
    float distance = on_face(face, direction, 2);
    float s = on_face(face, direction, 0) / distance;
    float t = on_face(face, direction, 1) / distance;
    direction[0] = s * 0.5F + 0.5F;
    direction[1] = t * 0.5F + 0.5F;

    /* The quotient rule. */
    float scale = 0.5F / distance;
    for (unsigned g = 0; g < 2; g++) {
        float outward = on_face(face, gradients[g], 2);
        float ds = (on_face(face, gradients[g], 0) - s * outward) * scale;
        gradients[g][1] = (on_face(face, gradients[g], 1) - t * outward) * scale;
        gradients[g][0] = ds;
    }
    return face;
}

static int32_t clamp_to_face(int32_t index, int32_t size)
{
    return index < 0 ? 0 : index >= size ? size - 1 : index;
}

bool cube_cross_edge(struct cube_texel *texel, int32_t size)
{
    int32_t x = clamp_to_face(texel->x, size);
    int32_t y = clamp_to_face(texel->y, size);
    if (x != texel->x && y != texel->y) {
        texel->x = x;
        texel->y = y;
        return false;
    }

    /* The centre, in half texels from the cube's. Folding it over the edge brings it half a texel inward. */
    bool crosses = x != texel->x || y != texel->y;
    const int32_t centre[3] = {2 * texel->x + 1 - size, 2 * texel->y + 1 - size, size - crosses};
    float direction[3] = {0};
    for (unsigned axis = 0; axis < 3; axis++)
        direction[faces[texel->face].axis[axis]] = (float)(centre[axis] * faces[texel->face].sign[axis]);

    unsigned face = face_of(direction);
    texel->face = (int32_t)face;
    texel->x = ((int32_t)on_face(face, direction, 0) + size - 1) / 2;
    texel->y = ((int32_t)on_face(face, direction, 1) + size - 1) / 2;
    return true;
}
