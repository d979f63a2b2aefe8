/* The Vulkan runner. Objects live as long as the instance, the device, the pipeline or the job.
 *
 * The device is kept while jobs ask for the same features, and has no others, so the validation layer catches a
 * feature that reflection fails to list. The pipeline is kept while jobs describe the same one. Every image stays in
 * the general layout, and every resource is filled and read through a staging buffer of its own. */
#ifndef TESTS_GPU_VULKAN_RUNNER_H
#define TESTS_GPU_VULKAN_RUNNER_H

#include <vulkan/vulkan.h>

#include "../job.h"

#define MAX_SETS 8
#define MAX_TARGETS 8

/* Objects that are destroyed together, the last made first. */
struct scope {
    struct owned *last;
};

struct pipeline {
    json_t *description; /* NULL if there is no pipeline */
    struct scope scope;
    VkPipeline handle;
    VkPipelineBindPoint bind_point;
    VkPipelineLayout layout;
    VkDescriptorSetLayout set_layouts[MAX_SETS];
    uint32_t set_count;
    VkPushConstantRange pushed; /* one range for all stages */
    VkRenderPass render_pass;
};

struct runner {
    VkInstance instance;
    VkDebugUtilsMessengerEXT messenger;
    VkPhysicalDevice physical;
    VkPhysicalDeviceProperties properties;
    uint32_t queue_family;
    json_t *messages; /* from the validation layer, since the last job */

    json_t *requirements; /* the device's features and extensions: true if needed, false if only wished for */
    VkDevice device;
    VkQueue queue;
    bool null_descriptors;
    bool lost; /* by one job's fault; the next gets a new device */

    struct pipeline pipeline;

    struct scope scope; /* of the job */
    VkCommandBuffer upload, download;
    struct resource *resources;
};

struct resource {
    struct resource *next;
    const char *key, *field; /* where its contents are reported, if it is read */
    struct job_contents contents;
    VkBuffer staging, buffer;
    uint8_t *mapped;
    VkImage image;
    VkFormat format;
    VkImageAspectFlags aspect;
    VkSampleCountFlagBits samples;
};

#define CHECK(job, call) check_result(job, call, #call)

/* ---- device.c ---- */

void check_result(struct job *job, VkResult result, const char *call);

/* Picks a device whose name contains `name`, a GPU if there is one. Returns an error message, or NULL. */
const char *instance_open(struct runner *runner, const char *name, uint32_t minor_version, bool validate);
void instance_close(struct runner *runner);

/* Makes sure that the device has what the job's stages require. */
void device_prepare(struct job *job, const json_t *description);

/* `handle` points to a handle of the given type. */
void scope_add(struct job *job, struct scope *scope, VkObjectType type, const void *handle);
void scope_release(const struct runner *runner, struct scope *scope);

/* Calls vkCreateNAME, and leaves the new object to `scope`. */
#define CREATE(job, scope, name, type, info, handle)                                           \
    (CHECK(job, vkCreate##name(((struct runner *)(job)->runner)->device, info, NULL, handle)), \
     scope_add(job, scope, VK_OBJECT_TYPE_##type, handle))

/* ---- format.c ---- */

struct format {
    const char *name;
    VkFormat format;
    uint32_t size;
};

const struct format *format_named(struct job *job, const char *name);

/* ---- pipeline.c ---- */

void pipeline_prepare(struct job *job, json_t *description);
void pipeline_release(struct runner *runner);
VkDescriptorType binding_type(struct job *job, const json_t *binding);

/* ---- graphics.c ---- */

void graphics_pipeline_create(struct job *job, const json_t *description, const VkPipelineShaderStageCreateInfo *stages,
                              uint32_t stage_count);

/* Makes the job's targets and vertex buffers, and records its draw. */
void graphics_draw(struct job *job, VkCommandBuffer commands);

/* ---- resource.c: each records its upload, and its download if it is read ---- */

struct resource *resource_buffer(struct job *job, struct job_contents contents, VkBufferUsageFlags usage);
struct resource *resource_image(struct job *job, const json_t *description, const struct format *format,
                                VkImageViewType view_type, VkImageUsageFlags usage);
VkImageView resource_view(struct job *job, const struct resource *resource, VkImageViewType type);

/* Reports the contents after the run as result.after[key][field]. A multisampled image is resolved first. */
void resource_read(struct job *job, struct resource *resource, const char *key, const char *field);

/* Orders everything before it against everything after it. */
void full_barrier(VkCommandBuffer commands);

/* ---- descriptor.c ---- */

/* Makes the job's resources, and records their binding. */
void descriptors_bind(struct job *job, VkCommandBuffer commands);

#endif
