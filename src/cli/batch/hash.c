#include "cli/batch/hash.h"

#include <stdatomic.h>

#include "base/cpu.h"

#define BLOCK_SIZE 64

static uint32_t rotate(uint32_t word, unsigned bits)
{
    return word << bits | word >> (32 - bits);
}

static uint64_t add_byte(uint64_t fnv, uint8_t byte)
{
    return fnv * UINT64_C(0x100000001b3) ^ byte;
}

/* Each step of FNV waits for a multiplication, and the processor fills those waits with SHA-1's rounds. */
static uint64_t add_block(uint32_t state[5], uint64_t fnv, const uint8_t *block)
{
    static const uint32_t constants[4] = {0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6};
    uint32_t a = state[0], b = state[1], c = state[2], d = state[3], e = state[4], w[16];
#pragma GCC unroll 80
    for (size_t i = 0; i < 80; i++) {
        w[i % 16] = i < 16 ? __builtin_bswap32(load_u32(block + i * 4))
                           : rotate(w[(i + 13) % 16] ^ w[(i + 8) % 16] ^ w[(i + 2) % 16] ^ w[i % 16], 1);
        const uint32_t mixes[4] = {d ^ (b & (c ^ d)), b ^ c ^ d, (b & c) + (d & (b ^ c)), b ^ c ^ d};
        uint32_t sum = e + constants[i / 20] + w[i % 16] + mixes[i / 20] + rotate(a, 5);
        e = d;
        d = c;
        c = rotate(b, 30);
        b = a;
        a = sum;
        if (i % 5 != 4)
            fnv = add_byte(fnv, block[i - i / 5]);
    }
    const uint32_t added[5] = {a, b, c, d, e};
    for (size_t i = 0; i < 5; i++)
        state[i] += added[i];
    return fnv;
}

#ifdef CPU_AVX2
#include <immintrin.h>

/* The same with x86's SHA extensions, which do four rounds at a time. They want the first word in the top lane. */
__attribute__((target("sha,ssse3"))) static uint64_t add_block_quickly(uint32_t state[5], uint64_t fnv,
                                                                       const uint8_t *block)
{
    const __m128i reversed = _mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    const __m128i first = _mm_shuffle_epi32(_mm_loadu_si128((const void *)state), 0x1b),
                  e = _mm_set_epi32((int)state[4], 0, 0, 0);
    __m128i abcd = first, before = first, w[4];
#pragma GCC unroll 20
    for (size_t i = 0; i < 20; i++) {
        w[i % 4] = i < 4
                       ? _mm_shuffle_epi8(_mm_loadu_si128((const void *)(block + i * 16)), reversed)
                       : _mm_sha1msg2_epu32(_mm_xor_si128(_mm_sha1msg1_epu32(w[i % 4], w[(i + 1) % 4]), w[(i + 2) % 4]),
                                            w[(i + 3) % 4]);
        __m128i added = i ? _mm_sha1nexte_epu32(before, w[i % 4]) : _mm_add_epi32(e, w[0]);
        before = abcd;
        abcd = i < 5    ? _mm_sha1rnds4_epu32(abcd, added, 0)
               : i < 10 ? _mm_sha1rnds4_epu32(abcd, added, 1)
               : i < 15 ? _mm_sha1rnds4_epu32(abcd, added, 2)
                        : _mm_sha1rnds4_epu32(abcd, added, 3);
#pragma GCC unroll 4
        for (size_t k = 0; k < 4; k++)
            fnv = i < 16 ? add_byte(fnv, block[i * 4 + k]) : fnv;
    }
    _mm_storeu_si128((void *)state, _mm_shuffle_epi32(_mm_add_epi32(abcd, first), 0x1b));
    state[4] = (uint32_t)_mm_cvtsi128_si32(_mm_srli_si128(_mm_sha1nexte_epu32(before, e), 12));
    return fnv;
}

static bool has_sha(void)
{
    static atomic_int answer; /* 1 for no and 2 for yes, once it is asked */
    unsigned a = 0, b = 0, c = 0, d = 0;
    if (!answer)
        answer = 1 + (__get_cpuid_count(7, 0, &a, &b, &c, &d) && b & bit_SHA);
    return answer == 2;
}
#endif

uint64_t batch_hash_shader(dxl_bytes bytes, uint8_t digest[BATCH_SHA1_SIZE])
{
    uint32_t state[5] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
    const uint8_t *data = bytes.data;
    size_t left = bytes.size;
    uint64_t fnv = 0;
    uint64_t (*add)(uint32_t state[5], uint64_t fnv, const uint8_t *block) = add_block;
#ifdef CPU_AVX2
    add = has_sha() ? add_block_quickly : add_block;
#endif
    for (; left >= BLOCK_SIZE; left -= BLOCK_SIZE, data += BLOCK_SIZE)
        fnv = add(state, fnv, data);

    uint8_t tail[2 * BLOCK_SIZE] = {0};
    size_t size = left < BLOCK_SIZE - 8 ? BLOCK_SIZE : 2 * BLOCK_SIZE;
    memcpy(tail, data, left);
    tail[left] = 0x80;
    for (size_t i = 0; i < 8; i++)
        tail[size - 1 - i] = (uint8_t)((uint64_t)bytes.size * 8 >> i * 8);
    for (size_t done = 0; done < size; done += BLOCK_SIZE)
        add(state, 0, tail + done);
    for (size_t i = 0; i < 5; i++)
        store_u32(digest + i * 4, __builtin_bswap32(state[i]));
    return batch_fnv(fnv, (dxl_bytes){data, left});
}

uint64_t batch_fnv(uint64_t hash, dxl_bytes bytes)
{
    for (size_t i = 0; i < bytes.size; i++)
        hash = add_byte(hash, ((const uint8_t *)bytes.data)[i]);
    return hash;
}
