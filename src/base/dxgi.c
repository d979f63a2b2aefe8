#include "base/dxgi.h"

#include "base/directx.h"

#define NAME(name) [DXGI_FORMAT_##name] = #name
#define INTEGERS(channels) NAME(channels##_UINT), NAME(channels##_SINT)
#define NORMALIZED(channels) NAME(channels##_UNORM), NAME(channels##_SNORM)
#define OF_32_BITS(channels) INTEGERS(channels), NAME(channels##_FLOAT)
#define OF_16_BITS(channels) OF_32_BITS(channels), NORMALIZED(channels)
#define OF_8_BITS(channels) INTEGERS(channels), NORMALIZED(channels)

static const char names[][20] = {
    NAME(UNKNOWN),          OF_32_BITS(R32G32B32A32), OF_32_BITS(R32G32B32), OF_32_BITS(R32G32),
    OF_32_BITS(R32),        OF_16_BITS(R16G16B16A16), OF_16_BITS(R16G16),    OF_16_BITS(R16),
    OF_8_BITS(R8G8B8A8),    OF_8_BITS(R8G8),          OF_8_BITS(R8),         NAME(R10G10B10A2_UNORM),
    NAME(R10G10B10A2_UINT), NAME(R11G11B10_FLOAT),    NAME(B8G8R8A8_UNORM),  NAME(B5G6R5_UNORM),
    NAME(B5G5R5A1_UNORM),   NAME(B4G4R4A4_UNORM),     NAME(A8_UNORM),
};

const char *dxgi_name(uint32_t format)
{
    return format < COUNT_OF(names) && names[format][0] ? names[format] : NULL;
}

unsigned dxgi_channels(uint32_t format)
{
    unsigned channels = 0;
    for (const char *c = names[format]; format && *c != '_'; c++)
        channels += *c >= 'A';
    return channels;
}
