/* Reflection gives each binding's number and type, and RDEF's names tell which of the scene's things belongs there. */
#include "descriptors.h"

#include <string.h>

#include "scene.h"

static void write_constants(const dxl_layout *layout, char *data, uint32_t size)
{
    const dxl_member *member;
    for (size_t i = 0; (member = dxl_layout_member(layout, i)); i++) {
        if (!member->used)
            continue;
        const float *value = scene_constant(member->name);
        /* RDEF is the file's word, so it is not trusted to stay inside the buffer. */
        if (!value || member->size > 4 * sizeof *value || (uint64_t)member->offset + member->size > size)
            fail(member->name, "the scene has no constant that fits");
        memcpy(data + member->offset, value, member->size);
    }
}

static struct gpu_buffer constant_buffer(const struct gpu *gpu, const dxl_reflection *reflection,
                                         const dxl_binding *binding)
{
    struct gpu_buffer buffer = gpu_buffer_new(gpu, binding->size, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT);
    const dxl_layout *layout;
    for (size_t i = 0; (layout = dxl_reflection_layout(reflection, i)); i++)
        if (!strcmp(layout->name, binding->name))
            write_constants(layout, buffer.data, binding->size);
    return buffer;
}

static const VkDescriptorImageInfo *find_resource(const struct resource *resources, const char *name)
{
    for (; resources->name; resources++)
        if (!strcmp(resources->name, name))
            return &resources->info;
    fail(name, "the scene has no such texture or sampler");
}

static void allocate_set(const struct gpu *gpu, const dxl_reflection *reflection, VkShaderStageFlags stage,
                         struct descriptors *descriptors)
{
    VkDescriptorSetLayoutBinding bindings[MAX_BINDINGS];
    VkDescriptorPoolSize sizes[MAX_BINDINGS];
    uint32_t count = 0;
    for (const dxl_binding *binding; (binding = dxl_reflection_binding(reflection, count)); count++) {
        if (count == MAX_BINDINGS || !binding->name || binding->count != 1)
            fail("bindings", "the example takes a few single resources, which RDEF must name");
        VkDescriptorType type = (VkDescriptorType)binding->descriptor;
        bindings[count] = (VkDescriptorSetLayoutBinding){binding->binding, type, binding->count, stage, NULL};
        sizes[count] = (VkDescriptorPoolSize){type, binding->count};
    }

    VkDescriptorSetLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                              .bindingCount = count, .pBindings = bindings};
    CHECK(vkCreateDescriptorSetLayout(gpu->device, &layout, NULL, &descriptors->layout));
    VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1,
                                       .poolSizeCount = count, .pPoolSizes = sizes};
    CHECK(vkCreateDescriptorPool(gpu->device, &pool, NULL, &descriptors->pool));
    VkDescriptorSetAllocateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                       .descriptorPool = descriptors->pool, .descriptorSetCount = 1,
                                       .pSetLayouts = &descriptors->layout};
    CHECK(vkAllocateDescriptorSets(gpu->device, &set, &descriptors->set));
}

struct descriptors descriptors_new(const struct gpu *gpu, const dxl_reflection *reflection, VkShaderStageFlags stage,
                                   const struct resource *resources)
{
    struct descriptors descriptors = {0};
    allocate_set(gpu, reflection, stage, &descriptors);

    const dxl_binding *binding;
    for (size_t i = 0; (binding = dxl_reflection_binding(reflection, i)); i++) {
        VkDescriptorBufferInfo buffer = {.range = VK_WHOLE_SIZE};
        VkWriteDescriptorSet write = {
            VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
            .dstSet = descriptors.set,
            .dstBinding = binding->binding,
            .descriptorCount = 1,
            .descriptorType = (VkDescriptorType)binding->descriptor,
        };
        if (binding->descriptor == DXL_DESCRIPTOR_UNIFORM_BUFFER) {
            descriptors.constants[i] = constant_buffer(gpu, reflection, binding);
            buffer.buffer = descriptors.constants[i].handle;
            write.pBufferInfo = &buffer;
        } else {
            write.pImageInfo = find_resource(resources, binding->name);
        }
        vkUpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
    }
    return descriptors;
}

void descriptors_free(const struct gpu *gpu, const struct descriptors *descriptors)
{
    for (size_t i = 0; i < MAX_BINDINGS; i++)
        gpu_buffer_free(gpu, &descriptors->constants[i]);
    vkDestroyDescriptorPool(gpu->device, descriptors->pool, NULL);
    vkDestroyDescriptorSetLayout(gpu->device, descriptors->layout, NULL);
}
