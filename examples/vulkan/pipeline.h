/* A graphics pipeline with everything bound to it, made from DXBC. */
#ifndef PIPELINE_H
#define PIPELINE_H

#include "descriptors.h"
#include "shaders.h"

struct pipeline {
    VkPipeline handle;
    VkPipelineLayout layout;
    uint32_t stages;
    /* With the default bindings a vertex shader has set 0, and a pixel shader set 1. */
    struct descriptors sets[MAX_STAGES];
};

/* `paths` names a vertex shader and, if there are two stages, a pixel shader. Without one, only depth is drawn. */
struct pipeline pipeline_new(const struct gpu *gpu, const struct translator *translator, char *const *paths,
                             uint32_t stages, VkSampleCountFlagBits samples, const struct resource *resources);
void pipeline_bind(const struct gpu *gpu, const struct pipeline *pipeline);
void pipeline_free(const struct gpu *gpu, const struct pipeline *pipeline);

#endif
