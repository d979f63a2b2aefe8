/* Buffers and images in device memory, with the commands that fill them and read them back. */
#include "runner.h"

#define BUFFER_TRANSFER (VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT)
#define IMAGE_TRANSFER (VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT)

void full_barrier(VkCommandBuffer commands)
{
    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                               .dstAccessMask =
                                   VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, NULL, 0,
                         NULL);
}

static VkDeviceMemory allocate(struct job *job, VkMemoryRequirements needs, VkMemoryPropertyFlags wanted)
{
    struct runner *runner = job->runner;
    VkPhysicalDeviceMemoryProperties properties;
    vkGetPhysicalDeviceMemoryProperties(runner->physical, &properties);
    for (uint32_t i = 0; i < properties.memoryTypeCount; i++) {
        if (!(needs.memoryTypeBits >> i & 1) || (properties.memoryTypes[i].propertyFlags & wanted) != wanted)
            continue;
        VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .allocationSize = needs.size,
                                     .memoryTypeIndex = i};
        VkDeviceMemory memory;
        CHECK(job, vkAllocateMemory(runner->device, &info, NULL, &memory));
        scope_add(job, &runner->scope, VK_OBJECT_TYPE_DEVICE_MEMORY, &memory);
        return memory;
    }
    work_fail(job->work, DXL_ERROR_UNSUPPORTED, "the device has no suitable memory");
}

/* With `mapped`, the buffer is in the host's memory. */
static VkBuffer buffer_create(struct job *job, size_t size, VkBufferUsageFlags usage, void **mapped)
{
    struct runner *runner = job->runner;
    VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage | BUFFER_TRANSFER};
    VkBuffer buffer;
    CREATE(job, &runner->scope, Buffer, BUFFER, &info, &buffer);
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(runner->device, buffer, &needs);
    VkDeviceMemory memory = allocate(job, needs,
                                     mapped ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
                                            : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    CHECK(job, vkBindBufferMemory(runner->device, buffer, memory, 0));
    if (mapped)
        CHECK(job, vkMapMemory(runner->device, memory, 0, VK_WHOLE_SIZE, 0, mapped));
    return buffer;
}

static struct resource *resource_stage(struct job *job, struct job_contents contents)
{
    struct runner *runner = job->runner;
    struct resource *resource = WORK_ZEROED(job->work, struct resource, 1);
    void *mapped;
    resource->contents = contents;
    resource->staging = buffer_create(job, contents.size, 0, &mapped);
    resource->mapped = memcpy(mapped, contents.bytes, contents.size);
    resource->next = runner->resources;
    runner->resources = resource;
    return resource;
}

struct resource *resource_buffer(struct job *job, struct job_contents contents, VkBufferUsageFlags usage)
{
    const struct runner *runner = job->runner;
    struct resource *resource = resource_stage(job, contents);
    resource->buffer = buffer_create(job, contents.size, usage, NULL);
    vkCmdCopyBuffer(runner->upload, resource->staging, resource->buffer, 1, &(VkBufferCopy){.size = contents.size});
    return resource;
}

static VkImageSubresourceRange whole_range(const struct resource *resource)
{
    return (VkImageSubresourceRange){resource->aspect, 0, resource->contents.mips, 0, resource->contents.layers};
}

static VkImage image_create(struct job *job, const struct resource *resource, VkImageViewType view_type,
                            VkImageUsageFlags usage, VkSampleCountFlagBits samples)
{
    struct runner *runner = job->runner;
    const struct job_contents *contents = &resource->contents;
    VkImageCreateInfo info = {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                              .imageType = VK_IMAGE_TYPE_2D,
                              .format = resource->format,
                              .extent = {contents->width, contents->height, contents->depth},
                              .mipLevels = contents->mips,
                              .arrayLayers = contents->layers,
                              .samples = samples,
                              .usage = usage | IMAGE_TRANSFER};
    if (view_type == VK_IMAGE_VIEW_TYPE_1D || view_type == VK_IMAGE_VIEW_TYPE_1D_ARRAY)
        info.imageType = VK_IMAGE_TYPE_1D;
    if (view_type == VK_IMAGE_VIEW_TYPE_3D)
        info.imageType = VK_IMAGE_TYPE_3D;
    if (view_type == VK_IMAGE_VIEW_TYPE_CUBE || view_type == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY)
        info.flags = VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT;
    VkImage image;
    CREATE(job, &runner->scope, Image, IMAGE, &info, &image);
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(runner->device, image, &needs);
    CHECK(job, vkBindImageMemory(runner->device, image, allocate(job, needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT), 0));

    VkImageMemoryBarrier barrier = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT, .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                    .image = image, .subresourceRange = whole_range(resource)};
    vkCmdPipelineBarrier(runner->upload, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL,
                         0, NULL, 1, &barrier);
    return image;
}

/* One region for each subresource. */
static VkBufferImageCopy *copy_regions(struct job *job, const struct resource *resource)
{
    const struct job_contents *contents = &resource->contents;
    VkBufferImageCopy *regions = WORK_NEW(job->work, VkBufferImageCopy, (size_t)contents->layers * contents->mips);
    VkDeviceSize offset = 0;
    for (uint32_t i = 0; i < contents->layers * contents->mips; i++) {
        uint32_t mip = i % contents->mips;
        regions[i] = (VkBufferImageCopy){.bufferOffset = offset,
                                         .imageSubresource = {resource->aspect, mip, i / contents->mips, 1},
                                         .imageExtent = {job_mip_extent(contents->width, mip),
                                                         job_mip_extent(contents->height, mip),
                                                         job_mip_extent(contents->depth, mip)}};
        offset += job_subresource_size(contents, mip);
    }
    return regions;
}

static void image_clear(struct job *job, const struct resource *resource, const json_t *description,
                        const struct format *format)
{
    const struct runner *runner = job->runner;
    VkImageSubresourceRange range = whole_range(resource);
    if (resource->aspect == VK_IMAGE_ASPECT_DEPTH_BIT) {
        vkCmdClearDepthStencilImage(runner->upload, resource->image, VK_IMAGE_LAYOUT_GENERAL,
                                    &(VkClearDepthStencilValue){1, 0}, 1, &range);
        return;
    }
    VkClearColorValue color;
    for (size_t i = 0; i < 4; i++)
        color.uint32[i] = job_clear_word(description, i, strstr(format->name, "INT"));
    vkCmdClearColorImage(runner->upload, resource->image, VK_IMAGE_LAYOUT_GENERAL, &color, 1, &range);
}

struct resource *resource_image(struct job *job, const json_t *description, const struct format *format,
                                VkImageViewType view_type, VkImageUsageFlags usage)
{
    const struct runner *runner = job->runner;
    struct resource *resource = resource_stage(job, job_contents(job, description, format->size, 0));
    resource->format = format->format;
    resource->aspect = format->format == VK_FORMAT_D32_SFLOAT ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
    resource->samples = (VkSampleCountFlagBits)job_unsigned(description, "samples", 1);
    resource->image = image_create(job, resource, view_type, usage, resource->samples);
    if (json_object_get(description, "samples"))
        image_clear(job, resource, description, format);
    else
        vkCmdCopyBufferToImage(runner->upload, resource->staging, resource->image, VK_IMAGE_LAYOUT_GENERAL,
                               resource->contents.layers * resource->contents.mips, copy_regions(job, resource));
    return resource;
}

VkImageView resource_view(struct job *job, const struct resource *resource, VkImageViewType type)
{
    struct runner *runner = job->runner;
    VkImageViewCreateInfo info = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = resource->image, .viewType = type,
                                  .format = resource->format, .subresourceRange = whole_range(resource)};
    VkImageView view;
    CREATE(job, &runner->scope, ImageView, IMAGE_VIEW, &info, &view);
    return view;
}

static VkImage image_resolve(struct job *job, const struct resource *resource)
{
    const struct runner *runner = job->runner;
    VkImage single = image_create(job, resource, VK_IMAGE_VIEW_TYPE_2D_ARRAY, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
                                  VK_SAMPLE_COUNT_1_BIT);
    VkImageSubresourceLayers layers = {resource->aspect, 0, 0, resource->contents.layers};
    VkImageResolve region = {.srcSubresource = layers,
                             .dstSubresource = layers,
                             .extent = {resource->contents.width, resource->contents.height, 1}};
    vkCmdResolveImage(runner->download, resource->image, VK_IMAGE_LAYOUT_GENERAL, single, VK_IMAGE_LAYOUT_GENERAL, 1,
                      &region);
    full_barrier(runner->download);
    return single;
}

void resource_read(struct job *job, struct resource *resource, const char *key, const char *field)
{
    const struct runner *runner = job->runner;
    resource->key = key;
    resource->field = field;
    if (resource->buffer) {
        vkCmdCopyBuffer(runner->download, resource->buffer, resource->staging, 1,
                        &(VkBufferCopy){.size = resource->contents.size});
        return;
    }
    VkImage image = resource->samples == VK_SAMPLE_COUNT_1_BIT ? resource->image : image_resolve(job, resource);
    vkCmdCopyImageToBuffer(runner->download, image, VK_IMAGE_LAYOUT_GENERAL, resource->staging,
                           resource->contents.layers * resource->contents.mips, copy_regions(job, resource));
}
