/* The public buffers, textures and samplers. */
#include <math.h>

#include "api/exec.h"

/* ---- Buffers and textures ---- */

static dxl_status new_resource(dxl_context *ctx, const struct resource *contents, dxl_resource **resource)
{
    if (!ctx || !resource || (!contents->data && contents->size))
        return exec_fail(ctx, DXL_ERROR_ARGUMENT, "the data, or the place for the result, is a null pointer");
    const dxl_allocator *allocator = &ctx->work.arena.allocator;
    *resource = allocator->allocate(allocator->user, sizeof **resource);
    if (!*resource)
        return exec_fail(ctx, DXL_ERROR_OUT_OF_MEMORY, "out of memory");
    **resource = (dxl_resource){*contents, *allocator};
    return exec_succeed(ctx);
}

dxl_status dxl_buffer_new(dxl_context *ctx, uint32_t format, void *data, size_t size, dxl_resource **buffer)
{
    if (buffer)
        *buffer = NULL;
    const struct format *known = format ? format_from_dxgi(format) : NULL;
    if (format && (!known || format_is_compressed(known)))
        return exec_fail(ctx, DXL_ERROR_UNSUPPORTED, "a buffer cannot have DXGI_FORMAT %u", (unsigned)format);
    if (size > RESOURCE_MAX_SIZE)
        return exec_fail(ctx, DXL_ERROR_LIMIT, "a buffer must be smaller than 2 GiB");
    struct resource contents;
    resource_init_buffer(&contents, known, data, (uint32_t)size);
    return new_resource(ctx, &contents, buffer);
}

size_t dxl_texture_size(uint32_t format, uint32_t width, uint32_t height, uint32_t depth, uint32_t layers,
                        uint32_t mips, uint32_t samples)
{
    const struct format *known = format_from_dxgi(format);
    struct resource_extent extent = {width, height, depth, layers, mips, samples};
    struct resource contents;
    return known && resource_init_texture(&contents, known, extent) ? contents.size : 0;
}

dxl_status dxl_texture_new(dxl_context *ctx, uint32_t format, uint32_t width, uint32_t height, uint32_t depth,
                           uint32_t layers, uint32_t mips, uint32_t samples, void *data, size_t size,
                           dxl_resource **texture)
{
    if (texture)
        *texture = NULL;
    const struct format *known = format_from_dxgi(format);
    if (!known)
        return exec_fail(ctx, DXL_ERROR_UNSUPPORTED, "a texture cannot have DXGI_FORMAT %u", (unsigned)format);
    struct resource contents;
    if (!resource_init_texture(&contents, known, (struct resource_extent){width, height, depth, layers, mips, samples}))
        return exec_fail(ctx, DXL_ERROR_LIMIT, "the texture passes %u texels a side or 2 GiB, or has too many mips",
                         RESOURCE_MAX_EXTENT);
    if (size < contents.size)
        return exec_fail(ctx, DXL_ERROR_ARGUMENT, "the texture needs %u bytes, and has %u", (unsigned)contents.size,
                         (unsigned)size);
    contents.data = data;
    return new_resource(ctx, &contents, texture);
}

void dxl_resource_free(dxl_resource *resource)
{
    if (resource)
        resource->allocator.release(resource->allocator.user, resource);
}

uint32_t dxl_resource_counter(const dxl_resource *resource)
{
    return resource ? resource->resource.counter : 0;
}

void dxl_resource_set_counter(dxl_resource *resource, uint32_t counter)
{
    if (resource)
        resource->resource.counter = counter;
}

/* ---- Samplers ---- */

dxl_status dxl_sampler_new(dxl_context *ctx, dxl_sampler **sampler)
{
    if (sampler)
        *sampler = NULL;
    if (!ctx || !sampler)
        return exec_fail(ctx, DXL_ERROR_ARGUMENT, "the place for the result is a null pointer");
    const dxl_allocator *allocator = &ctx->work.arena.allocator;
    *sampler = allocator->allocate(allocator->user, sizeof **sampler);
    if (!*sampler)
        return exec_fail(ctx, DXL_ERROR_OUT_OF_MEMORY, "out of memory");
    **sampler = (dxl_sampler){sampler_default, *allocator};
    return exec_succeed(ctx);
}

void dxl_sampler_free(dxl_sampler *sampler)
{
    if (sampler)
        sampler->allocator.release(sampler->allocator.user, sampler);
}

dxl_status dxl_sampler_set_filter(dxl_sampler *sampler, dxl_filter min, dxl_filter mag, dxl_filter mip)
{
    if (!sampler || (unsigned)(min | mag | mip) > DXL_FILTER_LINEAR)
        return DXL_ERROR_ARGUMENT;
    sampler->sampler.linear_min = min == DXL_FILTER_LINEAR;
    sampler->sampler.linear_mag = mag == DXL_FILTER_LINEAR;
    sampler->sampler.linear_mip = mip == DXL_FILTER_LINEAR;
    return DXL_OK;
}

static bool is_address(dxl_address address)
{
    return address >= DXL_ADDRESS_WRAP && address <= DXL_ADDRESS_MIRROR_ONCE;
}

dxl_status dxl_sampler_set_address(dxl_sampler *sampler, dxl_address u, dxl_address v, dxl_address w)
{
    if (!sampler || !is_address(u) || !is_address(v) || !is_address(w))
        return DXL_ERROR_ARGUMENT;
    memcpy(sampler->sampler.address, (uint8_t[]){(uint8_t)u, (uint8_t)v, (uint8_t)w}, 3);
    return DXL_OK;
}

dxl_status dxl_sampler_set_comparison(dxl_sampler *sampler, dxl_comparison comparison)
{
    if (!sampler || comparison < DXL_COMPARISON_NEVER || comparison > DXL_COMPARISON_ALWAYS)
        return DXL_ERROR_ARGUMENT;
    sampler->sampler.comparison = (uint8_t)comparison;
    return DXL_OK;
}

dxl_status dxl_sampler_set_lod(dxl_sampler *sampler, float bias, float least, float most)
{
    if (!sampler || isnan(bias) || isnan(least) || isnan(most))
        return DXL_ERROR_ARGUMENT;
    sampler->sampler.lod_bias = bias;
    sampler->sampler.min_lod = least;
    sampler->sampler.max_lod = most;
    return DXL_OK;
}

dxl_status dxl_sampler_set_border(dxl_sampler *sampler, const float color[4])
{
    if (!sampler || !color || isunordered(color[0], color[1]) || isunordered(color[2], color[3]))
        return DXL_ERROR_ARGUMENT;
    memcpy(sampler->sampler.border, color, sizeof sampler->sampler.border);
    return DXL_OK;
}
