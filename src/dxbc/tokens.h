/* What the commonest tokens look like. Such an operand is *plain*: its indices are constants, and its only modifiers
 * are a negation and an absolute value. Whatever fails a test here is for the decoder to read or refuse. */
#ifndef DXBC_TOKENS_H
#define DXBC_TOKENS_H

#include "dxbc/opcodes.h"

/* Bits 12 to 31 of an operand token that has no modifier and only constant indices. */
#define DXBC_PLAIN(type, indices) ((uint32_t)DXBC_OPERAND_##type | (indices) << 8)

/* The whole tokens of immediates with one word and with four. */
#define DXBC_SCALAR_IMMEDIATE (DXBC_PLAIN(IMMEDIATE32, 0) << 12 | 1)
#define DXBC_VECTOR_IMMEDIATE (DXBC_PLAIN(IMMEDIATE32, 0) << 12 | 2)

/* The selection, mask and swizzle of a vector, by bits 2 to 11 of its token. A branch on them is hard to predict. */
extern const uint8_t dxbc_selections[1024][4];

static inline const uint8_t *dxbc_token_selection(uint32_t token)
{
    return dxbc_selections[token >> 2 & 0x3ff];
}

/* Of an operand that has one. */
static inline unsigned dxbc_token_mask(uint32_t token)
{
    return token >> 4 & 15;
}

static inline uint8_t dxbc_token_swizzle(uint32_t token)
{
    return dxbc_token_selection(token)[3];
}

static inline uint8_t dxbc_token_type(uint32_t token)
{
    return (uint8_t)(token >> 12);
}

/* Whether the operand is a vector with a mask, as a destination is; or with a swizzle or one component, as a source. */
static inline bool dxbc_token_has_mask(uint32_t token)
{
    return (token & 15) == (DXBC_SELECT_MASK << 2 | 2);
}

static inline bool dxbc_token_has_swizzle(uint32_t token)
{
    _Static_assert(DXBC_SELECT_SWIZZLE == 1 && DXBC_SELECT_ONE == 2, "adding 1 sets bit 1 of just these");
    return ((token + 4) & 11) == 10;
}

/* The enum dxbc_modifier of an extended operand token that holds nothing else; otherwise 0. */
static inline unsigned dxbc_plain_modifier(uint32_t token)
{
    return (token & ~0xc0U) == 1 ? token >> 6 : 0;
}

/* In bytes, of an instruction whose opcode token is not extended. */
static inline size_t dxbc_token_size(uint32_t token)
{
    return (size_t)(token >> 24) * 4;
}

#endif
