/* The formats that a storage image may be declared with. */
#include "emit/spirv/emitter.h"

#include "base/directx.h"

#define BASIC(dxgi, spirv, kind) [DXGI_FORMAT_##dxgi] = {SpvImageFormat##spirv, IR_##kind, SPIRV_NO_FEATURE}
#define EXTENDED(dxgi, spirv, kind) [DXGI_FORMAT_##dxgi] = {SpvImageFormat##spirv, IR_##kind, SPIRV_EXTENDED_FORMATS}

/* clang-format off */
static const struct {
    uint8_t format, kind, feature;
} formats[] = {
    BASIC(R32G32B32A32_FLOAT, Rgba32f, F32),    BASIC(R32G32B32A32_UINT, Rgba32ui, U32),
    BASIC(R32G32B32A32_SINT, Rgba32i, I32),
    BASIC(R16G16B16A16_FLOAT, Rgba16f, F32),    BASIC(R16G16B16A16_UINT, Rgba16ui, U32),
    BASIC(R16G16B16A16_SINT, Rgba16i, I32),     EXTENDED(R16G16B16A16_UNORM, Rgba16, F32),
    EXTENDED(R16G16B16A16_SNORM, Rgba16Snorm, F32),
    BASIC(R8G8B8A8_UNORM, Rgba8, F32),          BASIC(R8G8B8A8_SNORM, Rgba8Snorm, F32),
    BASIC(R8G8B8A8_UINT, Rgba8ui, U32),         BASIC(R8G8B8A8_SINT, Rgba8i, I32),
    EXTENDED(R10G10B10A2_UNORM, Rgb10A2, F32),  EXTENDED(R10G10B10A2_UINT, Rgb10a2ui, U32),
    EXTENDED(R11G11B10_FLOAT, R11fG11fB10f, F32),
    EXTENDED(R32G32_FLOAT, Rg32f, F32),         EXTENDED(R32G32_UINT, Rg32ui, U32),
    EXTENDED(R32G32_SINT, Rg32i, I32),
    EXTENDED(R16G16_FLOAT, Rg16f, F32),         EXTENDED(R16G16_UINT, Rg16ui, U32),
    EXTENDED(R16G16_SINT, Rg16i, I32),          EXTENDED(R16G16_UNORM, Rg16, F32),
    EXTENDED(R16G16_SNORM, Rg16Snorm, F32),
    EXTENDED(R8G8_UNORM, Rg8, F32),             EXTENDED(R8G8_SNORM, Rg8Snorm, F32),
    EXTENDED(R8G8_UINT, Rg8ui, U32),            EXTENDED(R8G8_SINT, Rg8i, I32),
    BASIC(R32_FLOAT, R32f, F32),                BASIC(R32_UINT, R32ui, U32),
    BASIC(R32_SINT, R32i, I32),
    EXTENDED(R16_FLOAT, R16f, F32),             EXTENDED(R16_UINT, R16ui, U32),
    EXTENDED(R16_SINT, R16i, I32),              EXTENDED(R16_UNORM, R16, F32),
    EXTENDED(R16_SNORM, R16Snorm, F32),
    EXTENDED(R8_UNORM, R8, F32),                EXTENDED(R8_SNORM, R8Snorm, F32),
    EXTENDED(R8_UINT, R8ui, U32),               EXTENDED(R8_SINT, R8i, I32),
};
/* clang-format on */

static const uint8_t word_formats[] = {
    [IR_U32] = DXGI_FORMAT_R32_UINT, [IR_I32] = DXGI_FORMAT_R32_SINT, [IR_F32] = DXGI_FORMAT_R32_FLOAT};

SpvImageFormat spirv_storage_format(struct spirv *s, struct ir_resource *resource)
{
    if (resource->access & IR_ACCESS_ATOMIC) {
        if (resource->format && resource->format != word_formats[resource->kind])
            work_fail(s->work, DXL_ERROR_UNSUPPORTED, "u%u has atomic operations, which need an R32 format",
                      resource->reg);
        resource->format = word_formats[resource->kind];
    }

    if (resource->format >= COUNT_OF(formats) || formats[resource->format].format == SpvImageFormatUnknown) {
        spirv_need(s, resource->access & IR_ACCESS_READ ? SPIRV_READ_ANY_FORMAT : SPIRV_NO_FEATURE);
        spirv_need(s, resource->access & IR_ACCESS_WRITE ? SPIRV_WRITE_ANY_FORMAT : SPIRV_NO_FEATURE);
        return SpvImageFormatUnknown;
    }

    if (formats[resource->format].kind != resource->kind)
        work_fail(s->work, DXL_ERROR_UNSUPPORTED, "the format of u%u does not have the type that the shader declares",
                  resource->reg);
    spirv_need(s, formats[resource->format].feature);
    return formats[resource->format].format;
}
