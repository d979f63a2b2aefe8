#include "base/wgsl_format.h"

#include "base/directx.h"

/* clang-format off */
#define BLUE_FIRST(dxgi) \
    (((dxgi) >= DXGI_FORMAT_B5G6R5_UNORM && (dxgi) <= DXGI_FORMAT_B8G8R8A8_UNORM) || (dxgi) == DXGI_FORMAT_B4G4R4A4_UNORM)
#define FORMAT(name, layout, number, r, g, b, a, one_way, both_ways) \
    {name, DXGI_FORMAT_##layout##_##number, WGSL_##number, {r, g, b, a}, WGSL_##one_way, WGSL_##both_ways, \
     BLUE_FIRST(DXGI_FORMAT_##layout##_##number)}

static const struct wgsl_format formats[] = {
    FORMAT("r32float",      R32,          FLOAT, 32, 0,  0,  0,  CORE,  CORE),
    FORMAT("r32uint",       R32,          UINT,  32, 0,  0,  0,  CORE,  CORE),
    FORMAT("r32sint",       R32,          SINT,  32, 0,  0,  0,  CORE,  CORE),
    FORMAT("rgba32float",   R32G32B32A32, FLOAT, 32, 32, 32, 32, CORE,  TIER2),
    FORMAT("rgba32uint",    R32G32B32A32, UINT,  32, 32, 32, 32, CORE,  TIER2),
    FORMAT("rgba32sint",    R32G32B32A32, SINT,  32, 32, 32, 32, CORE,  TIER2),
    FORMAT(NULL,            R32G32B32,    FLOAT, 32, 32, 32, 0,  NEVER, NEVER),
    FORMAT(NULL,            R32G32B32,    UINT,  32, 32, 32, 0,  NEVER, NEVER),
    FORMAT(NULL,            R32G32B32,    SINT,  32, 32, 32, 0,  NEVER, NEVER),
    FORMAT("rg32float",     R32G32,       FLOAT, 32, 32, 0,  0,  CORE,  NEVER),
    FORMAT("rg32uint",      R32G32,       UINT,  32, 32, 0,  0,  CORE,  NEVER),
    FORMAT("rg32sint",      R32G32,       SINT,  32, 32, 0,  0,  CORE,  NEVER),
    FORMAT("rgba16float",   R16G16B16A16, FLOAT, 16, 16, 16, 16, CORE,  TIER2),
    FORMAT("rgba16uint",    R16G16B16A16, UINT,  16, 16, 16, 16, CORE,  TIER2),
    FORMAT("rgba16sint",    R16G16B16A16, SINT,  16, 16, 16, 16, CORE,  TIER2),
    FORMAT("rgba16unorm",   R16G16B16A16, UNORM, 16, 16, 16, 16, TIER1, NEVER),
    FORMAT("rgba16snorm",   R16G16B16A16, SNORM, 16, 16, 16, 16, TIER1, NEVER),
    FORMAT("rg16float",     R16G16,       FLOAT, 16, 16, 0,  0,  TIER1, NEVER),
    FORMAT("rg16uint",      R16G16,       UINT,  16, 16, 0,  0,  TIER1, NEVER),
    FORMAT("rg16sint",      R16G16,       SINT,  16, 16, 0,  0,  TIER1, NEVER),
    FORMAT("rg16unorm",     R16G16,       UNORM, 16, 16, 0,  0,  TIER1, NEVER),
    FORMAT("rg16snorm",     R16G16,       SNORM, 16, 16, 0,  0,  TIER1, NEVER),
    FORMAT("r16float",      R16,          FLOAT, 16, 0,  0,  0,  TIER1, TIER2),
    FORMAT("r16uint",       R16,          UINT,  16, 0,  0,  0,  TIER1, TIER2),
    FORMAT("r16sint",       R16,          SINT,  16, 0,  0,  0,  TIER1, TIER2),
    FORMAT("r16unorm",      R16,          UNORM, 16, 0,  0,  0,  TIER1, NEVER),
    FORMAT("r16snorm",      R16,          SNORM, 16, 0,  0,  0,  TIER1, NEVER),
    FORMAT("rgba8unorm",    R8G8B8A8,     UNORM, 8,  8,  8,  8,  CORE,  TIER2),
    FORMAT("rgba8snorm",    R8G8B8A8,     SNORM, 8,  8,  8,  8,  CORE,  NEVER),
    FORMAT("rgba8uint",     R8G8B8A8,     UINT,  8,  8,  8,  8,  CORE,  TIER2),
    FORMAT("rgba8sint",     R8G8B8A8,     SINT,  8,  8,  8,  8,  CORE,  TIER2),
    FORMAT("bgra8unorm",    B8G8R8A8,     UNORM, 8,  8,  8,  8,  BGRA,  NEVER),
    FORMAT("rg8unorm",      R8G8,         UNORM, 8,  8,  0,  0,  TIER1, NEVER),
    FORMAT("rg8snorm",      R8G8,         SNORM, 8,  8,  0,  0,  TIER1, NEVER),
    FORMAT("rg8uint",       R8G8,         UINT,  8,  8,  0,  0,  TIER1, NEVER),
    FORMAT("rg8sint",       R8G8,         SINT,  8,  8,  0,  0,  TIER1, NEVER),
    FORMAT("r8unorm",       R8,           UNORM, 8,  0,  0,  0,  TIER1, TIER2),
    FORMAT("r8snorm",       R8,           SNORM, 8,  0,  0,  0,  TIER1, NEVER),
    FORMAT("r8uint",        R8,           UINT,  8,  0,  0,  0,  TIER1, TIER2),
    FORMAT("r8sint",        R8,           SINT,  8,  0,  0,  0,  TIER1, TIER2),
    FORMAT("rgb10a2unorm",  R10G10B10A2,  UNORM, 10, 10, 10, 2,  TIER1, NEVER),
    FORMAT("rgb10a2uint",   R10G10B10A2,  UINT,  10, 10, 10, 2,  TIER1, NEVER),
    FORMAT("rg11b10ufloat", R11G11B10,    FLOAT, 11, 11, 10, 0,  TIER1, NEVER),
    FORMAT(NULL,            A8,           UNORM, 0,  0,  0,  8,  NEVER, NEVER),
    FORMAT(NULL,            B5G6R5,       UNORM, 5,  6,  5,  0,  NEVER, NEVER),
    FORMAT(NULL,            B5G5R5A1,     UNORM, 5,  5,  5,  1,  NEVER, NEVER),
    FORMAT(NULL,            B4G4R4A4,     UNORM, 4,  4,  4,  4,  NEVER, NEVER),
};
/* clang-format on */

const struct wgsl_format *wgsl_format_of(uint32_t dxgi)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (formats[i].dxgi == dxgi)
            return &formats[i];
    }
    return NULL;
}

unsigned wgsl_storage_features(const struct wgsl_format *format, bool reads, bool writes,
                               const char *features[WGSL_STORAGE_FEATURES])
{
    static const char *const tiers[WGSL_NEVER + 1] = {[WGSL_TIER1] = "texture-formats-tier1",
                                                      [WGSL_TIER2] = "texture-formats-tier2",
                                                      [WGSL_BGRA] = "bgra8unorm-storage"};
    const char *tier = tiers[reads && writes ? format->both_ways : format->one_way];
    unsigned count = 0;
    if (reads)
        features[count++] = "readonly_and_readwrite_storage_textures";
    if (tier)
        features[count++] = tier;
    if (format->one_way == WGSL_TIER1)
        features[count++] = "texture_formats_tier1";
    return count;
}
