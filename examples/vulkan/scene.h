/* What the game would supply: vertices by semantic, constants by their names in the HLSL, and a texture.
 * Nothing here knows a register, an offset in a constant buffer, a location or a binding. */
#ifndef SCENE_H
#define SCENE_H

#include <stddef.h>
#include <stdint.h>

enum { SCENE_WIDTH = 800, SCENE_HEIGHT = 500, SCENE_SHADOW_SIZE = 1024, SCENE_TILES_SIZE = 32 };

struct scene_vertex {
    float position[3], normal[3], uv[2], color[3];
};

struct scene_attribute {
    const char *semantic;
    uint32_t semantic_index, offset, floats;
};

/* These two give NULL for a name that the scene lacks. A constant has four floats. */
const struct scene_attribute *scene_attribute(const char *semantic, uint32_t semantic_index);
const float *scene_constant(const char *name);

/* A list of triangles. */
uint32_t scene_vertex_count(void);
void scene_write_vertices(struct scene_vertex *vertices);

/* RGBA, with a byte for each channel. */
void scene_write_tiles(uint8_t *texels);

#endif
