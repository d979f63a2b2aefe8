/* The hashes by which other tools name a shader. */
#ifndef CLI_BATCH_HASH_H
#define CLI_BATCH_HASH_H

#include "base/common.h"

#define BATCH_SHA1_SIZE 20

/* FIPS 180-4. */
void batch_sha1(dxl_bytes bytes, uint8_t digest[BATCH_SHA1_SIZE]);

/* The 64-bit Fowler-Noll-Vo hash, continued from `hash`. 3Dmigoto starts from 0. */
uint64_t batch_fnv(uint64_t hash, dxl_bytes bytes);

#endif
