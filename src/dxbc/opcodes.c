#include "dxbc/opcodes.h"

/* The table's short names for the traits. */
enum {
    DECLARATION = DXBC_TRAIT_DECLARATION,
    RANGE = DXBC_TRAIT_RANGE,
    LONG = DXBC_TRAIT_LONG,
    TEST = DXBC_TRAIT_TEST,
    OPENS = DXBC_TRAIT_OPENS,
    CLOSES = DXBC_TRAIT_CLOSES,
    PHASE = DXBC_TRAIT_PHASE,
    FEEDBACK = DXBC_TRAIT_FEEDBACK
};

const struct dxbc_opcode_info dxbc_opcodes[DXBC_OP_COUNT] = {
#define X(name, number, listed, destinations, sources, words, traits) \
    [number] = {listed, destinations sources, sizeof(destinations) - 1, sizeof(sources) - 1, words, traits},
    DXBC_OPCODES(X)
#undef X
};

const struct dxbc_opcode_head dxbc_opcode_heads[256] = {
#define X(name, number, listed, destinations, sources, words, traits) \
    [number] = {number, sizeof(destinations) - 1, sizeof(destinations sources) - 1, traits},
    DXBC_OPCODES(X)
#undef X
};

const struct dxbc_operand_info dxbc_operand_types[DXBC_OPERAND_COUNT] = {
#define X(name, number, listed, least, most) [number] = {listed, least, most},
    DXBC_OPERAND_TYPES(X)
#undef X
};
