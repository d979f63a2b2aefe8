/* The one way in to DirectX-Headers: D3D_NAME, the reflection enumerations and DXGI_FORMAT. */
#ifndef BASE_DIRECTX_H
#define BASE_DIRECTX_H

#ifdef _WIN32
#define NOMINMAX
#define WIN32_LEAN_AND_MEAN
/* MinGW has an older rpcndr.h than d3dcommon.h asks for, and the enumerations need nothing of it. */
#define __REQUIRED_RPCNDR_H_VERSION__ 475
#else
#include <wsl/winadapter.h>
#endif

#include <directx/d3dcommon.h>
#include <directx/dxgiformat.h>

/* COM's vocabulary would otherwise take these ordinary words. */
#undef interface
#undef CONST
#undef IN
#undef OUT
#undef PURE
#undef THIS
#undef far
#undef near

#endif
