/* One stage's descriptor set, laid out and filled as its reflection says. */
#ifndef DESCRIPTORS_H
#define DESCRIPTORS_H

#include <dxbclift-reflect.h>

#include "gpu.h"

enum { MAX_BINDINGS = 16 };

/* A texture or a sampler, by its name in the HLSL. A list of them ends with a null name. */
struct resource {
    const char *name;
    VkDescriptorImageInfo info;
};

struct descriptors {
    VkDescriptorSetLayout layout;
    VkDescriptorPool pool;
    VkDescriptorSet set;
    struct gpu_buffer constants[MAX_BINDINGS]; /* null for a binding of another kind */
};

struct descriptors descriptors_new(const struct gpu *gpu, const dxl_reflection *reflection, VkShaderStageFlags stage,
                                   const struct resource *resources);
void descriptors_free(const struct gpu *gpu, const struct descriptors *descriptors);

#endif
