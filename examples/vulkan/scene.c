/* A ring and four balls on a tiled floor, in the evening sun. ../webgpu/scene.mjs is the same scene. */
#include "scene.h"

#include <math.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define TURN 6.2831853F

static const struct scene_attribute attributes[] = {
    {"POSITION", 0, offsetof(struct scene_vertex, position), 3},
    {"NORMAL", 0, offsetof(struct scene_vertex, normal), 3},
    {"TEXCOORD", 0, offsetof(struct scene_vertex, uv), 2},
    {"COLOR", 0, offsetof(struct scene_vertex, color), 3},
};

static const struct {
    const char *name;
    float value[4];
} constants[] = {
    {"eye", {2.6F, 3.6F, -7}},
    {"focus", {0.2F, 0.8F, 0}},
    {"zoom", {2, 3.2F}},
    {"to_sun", {-0.55F, 0.62F, -0.58F}},
    {"reach", {7}},
    {"sun_color", {1.5F, 1.15F, 0.75F}},
    {"sky_color", {0.12F, 0.17F, 0.3F}},
    {"haze_color", {0.012F, 0.018F, 0.04F}},
};

/* A tube that is bent around the z axis. With a bend of radius 0 it is a ball. */
static const struct shape {
    float center[3], bend, radius, color[3];
} shapes[] = {
    {{0, 1.4F, 0.6F}, 1.08F, 0.32F, {0.95F, 0.55F, 0.1F}},  {{-1.9F, 0.7F, -0.7F}, 0, 0.7F, {0.85F, 0.08F, 0.06F}},
    {{2.2F, 0.55F, -0.4F}, 0, 0.55F, {0.05F, 0.5F, 0.55F}}, {{0.3F, 0.38F, -1.7F}, 0, 0.38F, {0.15F, 0.25F, 0.9F}},
    {{0, 1.4F, 0.6F}, 0, 0.36F, {0.9F, 0.9F, 0.9F}},
};

/* A shape is a grid of squares, and the floor is one square. */
enum { GRID = 48, CORNERS = 6 };
static const float corners[CORNERS][2] = {{0, 0}, {1, 0}, {0, 1}, {0, 1}, {1, 0}, {1, 1}};

const struct scene_attribute *scene_attribute(const char *semantic, uint32_t semantic_index)
{
    for (size_t i = 0; i < COUNT(attributes); i++)
        if (!strcmp(attributes[i].semantic, semantic) && attributes[i].semantic_index == semantic_index)
            return &attributes[i];
    return NULL;
}

const float *scene_constant(const char *name)
{
    for (size_t i = 0; i < COUNT(constants); i++)
        if (!strcmp(constants[i].name, name))
            return constants[i].value;
    return NULL;
}

static struct scene_vertex floor_vertex(float u, float v)
{
    return (struct scene_vertex){{16 * u - 8, 0, 16 * v - 8}, {0, 1, 0}, {8 * u, 8 * v}, {0.8F, 0.8F, 0.8F}};
}

static struct scene_vertex shape_vertex(const struct shape *shape, float u, float v)
{
    float around = u * TURN, across = (v - 0.5F) * (shape->bend > 0 ? TURN : TURN / 2);
    float outward[3] = {cosf(around), sinf(around), 0};
    struct scene_vertex vertex = {
        .normal = {outward[0] * cosf(across), outward[1] * cosf(across), sinf(across)},
        .uv = {6 * u, 0.25F},
    };
    for (int i = 0; i < 3; i++) {
        vertex.position[i] = shape->center[i] + shape->bend * outward[i] + shape->radius * vertex.normal[i];
        vertex.color[i] = shape->color[i];
    }
    return vertex;
}

uint32_t scene_vertex_count(void)
{
    return CORNERS * (1 + COUNT(shapes) * GRID * GRID);
}

void scene_write_vertices(struct scene_vertex *vertices)
{
    for (int i = 0; i < CORNERS; i++)
        *vertices++ = floor_vertex(corners[i][0], corners[i][1]);
    for (const struct shape *shape = shapes; shape < shapes + COUNT(shapes); shape++)
        for (int y = 0; y < GRID; y++)
            for (int x = 0; x < GRID; x++)
                for (int i = 0; i < CORNERS; i++)
                    *vertices++ =
                        shape_vertex(shape, ((float)x + corners[i][0]) / GRID, ((float)y + corners[i][1]) / GRID);
}

void scene_write_tiles(uint8_t *texels)
{
    static const uint8_t light[4] = {255, 250, 240, 255}, dark[4] = {110, 115, 125, 255};
    const int half = SCENE_TILES_SIZE / 2;
    for (int y = 0; y < SCENE_TILES_SIZE; y++)
        for (int x = 0; x < SCENE_TILES_SIZE; x++, texels += 4)
            memcpy(texels, (x < half) == (y < half) ? light : dark, 4);
}
