/* The names of the DXGI formats that a typed UAV or buffer may have, without their prefix: "R8G8B8A8_UNORM". */
#ifndef BASE_DXGI_H
#define BASE_DXGI_H

#include "base/common.h"

/* NULL for any other format. 0 is "UNKNOWN". */
const char *dxgi_name(uint32_t format);

/* How many channels a format that has a name has. */
unsigned dxgi_channels(uint32_t format);

#endif
