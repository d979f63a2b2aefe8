/* dxl_link(): checks that the stages make a pipeline, and links them from the last to the first, so that an input
 * which turns out unread frees the output before it. */
#include "api/api.h"
#include "pass/lower.h"

#define STAGES 5

struct stage {
    const dxl_options *options;
    size_t position; /* among the caller's shaders */
    dxl_shader *linked;
    struct ir_program *program;
};

struct linking {
    const dxl_shader *const *shaders;
    size_t count;
    const dxl_options *options;
    dxl_shader **place;
    struct stage stages[STAGES]; /* in the pipeline's order */
    size_t filled;
};

static void begin_stage(struct work *work, void *argument)
{
    struct stage *stage = argument;
    const dxl_shader *origin = stage->linked->origin;
    struct dxbc_container storage;
    api_repeat_notes(work, &origin->work);
    const struct dxbc_container *container = api_container_of(work, origin, &storage);
    stage->program = api_specialize(work, ir_copy(work, origin->program), container, stage->options);
}

static void keep_stage(struct work *work, void *argument)
{
    const struct stage *stage = argument;
    stage->linked->program = ir_copy(work, stage->program);
}

static void add_stages(struct work *work, struct linking *linking, dxl_stage kind)
{
    size_t before = linking->filled;
    for (size_t i = 0; i < linking->count; i++) {
        api_require(work, linking->shaders[i], "a shader");
        dxl_shader *origin = (dxl_shader *)linking->shaders[i]; /* only its count of references changes */
        if (dxl_shader_stage(origin) == DXL_STAGE_COMPUTE)
            work_fail(work, DXL_ERROR_ARGUMENT, "a compute shader is a pipeline by itself, and is not linked");
        if (dxl_shader_stage(origin) != kind)
            continue;
        if (linking->filled > before || origin->origin)
            work_fail(work, DXL_ERROR_ARGUMENT,
                      origin->origin ? "the %s shader is already linked" : "there are two %s shaders",
                      ir_stage_prefix(kind));

        struct stage *stage = &linking->stages[linking->filled];
        *stage = (struct stage){linking->options, i, api_new_shader(work), NULL};
        linking->filled++;
        stage->linked->origin = origin;
        stage->linked->container = origin->container;
        origin->references++;
        api_in_shader(work, stage->linked, begin_stage, stage);
    }
}

static void check_neighbours(struct work *work, const struct ir_interface *producer,
                             const struct ir_interface *consumer)
{
    bool hull = producer->stage == DXL_STAGE_HULL;
    if (hull != (consumer && consumer->stage == DXL_STAGE_DOMAIN))
        work_fail(work, DXL_ERROR_ARGUMENT, "a hull shader and a domain shader only come together");
    if (hull && producer->domain != consumer->domain)
        work_fail(work, DXL_ERROR_ARGUMENT, "the hull and domain shaders declare different domains");
}

static void link_stages(struct work *work, void *argument)
{
    static const dxl_stage order[STAGES] = {DXL_STAGE_VERTEX, DXL_STAGE_HULL, DXL_STAGE_DOMAIN, DXL_STAGE_GEOMETRY,
                                            DXL_STAGE_PIXEL};
    struct linking *linking = argument;
    api_require(work, linking->count ? linking->shaders : NULL, "the list of shaders");
    api_require(work, linking->place, "the place for the linked shaders");
    for (size_t i = 0; i < STAGES; i++)
        add_stages(work, linking, order[i]);

    struct ir_program *none = NULL;
    for (size_t i = linking->filled; i--;) {
        struct ir_program **producer = &linking->stages[i].program;
        struct ir_program **consumer = i + 1 < linking->filled ? &linking->stages[i + 1].program : &none;
        if ((*producer)->interface.stage == DXL_STAGE_PIXEL)
            continue;
        check_neighbours(work, &(*producer)->interface, *consumer ? &(*consumer)->interface : NULL);
        pass_link(work, producer, consumer, linking->options);
    }
    for (size_t i = 0; i < linking->filled; i++)
        api_in_shader(work, linking->stages[i].linked, keep_stage, &linking->stages[i]);
}

dxl_status dxl_link(dxl_context *ctx, const dxl_shader *const *shaders, size_t count, const dxl_options *options,
                    dxl_shader **linked)
{
    struct linking linking = {.shaders = shaders, .count = count, .options = api_options(options), .place = linked};
    dxl_status status = api_call(ctx, link_stages, &linking);
    for (size_t i = 0; linked && i < count; i++)
        linked[i] = NULL;
    for (size_t i = 0; i < linking.filled; i++) {
        if (status == DXL_OK && linked)
            linked[linking.stages[i].position] = linking.stages[i].linked;
        else
            dxl_shader_free(linking.stages[i].linked);
    }
    return status;
}
