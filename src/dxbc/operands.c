/* Decodes and checks an operand of any kind. */
#include "dxbc/decoder.h"

#define INDEX_FORMS 0x7fc00000U

#define COMPONENT(bits) (1 << ((bits)&3))
#define ROW(bits)                                                                                           \
    {0, DXBC_SELECT_MASK, (bits)&15, DXBC_SWIZZLE_XYZW},                                                    \
        {0, DXBC_SELECT_SWIZZLE,                                                                            \
         COMPONENT(bits) | COMPONENT((bits) >> 2) | COMPONENT((bits) >> 4) | COMPONENT((bits) >> 6), bits}, \
        {0, DXBC_SELECT_ONE, COMPONENT(bits), ((bits)&3) * 0x55},                                           \
    {                                                                                                       \
        0                                                                                                   \
    }
#define ROWS_4(bits) ROW(bits), ROW((bits) + 1), ROW((bits) + 2), ROW((bits) + 3)
#define ROWS_16(bits) ROWS_4(bits), ROWS_4((bits) + 4), ROWS_4((bits) + 8), ROWS_4((bits) + 12)
#define ROWS_64(bits) ROWS_16(bits), ROWS_16((bits) + 16), ROWS_16((bits) + 32), ROWS_16((bits) + 48)
const uint8_t dxbc_selections[1024][4] = {ROWS_64(0), ROWS_64(64), ROWS_64(128), ROWS_64(192)};

static inline bool is_vector(uint32_t token)
{
    return dxbc_token_has_mask(token) || dxbc_token_has_swizzle(token);
}

static inline void start_vector(struct dxbc_operand *operand, uint32_t token, unsigned count, uint32_t first,
                                uint32_t second)
{
    _Static_assert(offsetof(struct dxbc_operand, swizzle) == 3, "a row of the table is the start of an operand");
    *operand = (struct dxbc_operand){.index_count = (uint8_t)count, .index = {first, second}};
    memcpy(operand, dxbc_token_selection(token), sizeof dxbc_selections[0]);
    operand->type = dxbc_token_type(token);
}

static inline bool is_source(const struct decoder *decoder, const struct dxbc_operand *operand)
{
    return operand >= dxbc_source(decoder->instruction, 0);
}

static const uint8_t *read_modifiers(const struct decoder *decoder, const uint8_t *at, struct dxbc_operand *operand)
{
    uint32_t token;
    do {
        token = take_word(decoder, &at);
        if (!(token & 0x3f))
            continue;
        if ((token & 0x3f) != 1 || (token >> 6 & 0xff) > (DXBC_MODIFIER_NEG | DXBC_MODIFIER_ABS))
            FAIL(decoder, "0x%08x is not an operand modifier: the file is damaged", token);
        operand->modifier = token >> 6 & 3;
        operand->precision = token >> 14 & 7;
        operand->non_uniform = token >> 17 & 1;
    } while (token & DXBC_EXTENDED);
    return at;
}

static inline const uint8_t *read_immediate(const struct decoder *decoder, const uint8_t *at,
                                            struct dxbc_operand *operand)
{
    if (operand->selection == DXBC_SELECT_NOTHING)
        FAIL(decoder, "an immediate has no components: the file is damaged");
    size_t words = dxbc_immediate_words(operand);
    need_words(decoder, at, words);
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++)
        operand->value[i] = load_u32(at + (i & (words - 1)) * 4);
    operand->mask = 15;
    operand->swizzle = DXBC_SWIZZLE_XYZW;
    return at + words * 4;
}

struct dxbc_operand *dxbc_new_relatives(struct work *work)
{
    struct dxbc_operand *relatives = WORK_NEW(work, struct dxbc_operand, 3);
    relatives[0].type = relatives[1].type = relatives[2].type = DXBC_OPERAND_COUNT;
    return relatives;
}

static inline void check_index_count(const struct decoder *decoder, unsigned type, unsigned count)
{
    if (type >= DXBC_OPERAND_COUNT)
        FAIL(decoder, "%u is not an operand type: the file is damaged", type);
    const struct dxbc_operand_info *info = &dxbc_operand_types[type];
    unsigned added = 0;
    if (decoder->has_ranges && dxbc_is_binding(type))
        added = min_u32(1 + dxbc_has_trait(decoder->instruction, DXBC_TRAIT_RANGE), 3 - info->most_indices);
    if (count < info->least_indices + added || count > info->most_indices + added)
        FAIL(decoder, "a '%s' operand has %u indices, where this shader model gives it %u", info->name, count,
             info->least_indices + added);
}

static const uint8_t *read_relative_indices(const struct decoder *decoder, const uint8_t *at, uint32_t token,
                                            struct dxbc_operand *operand, unsigned depth);

static const uint8_t *read_operand(const struct decoder *decoder, const uint8_t *at, struct dxbc_operand *operand,
                                   unsigned depth)
{
    uint32_t token = take_word(decoder, &at);
    unsigned type = token >> 12 & 0xff;
    size_t count = token >> 20 & 3;
    check_index_count(decoder, type, (unsigned)count);
    if (is_vector(token))
        start_vector(operand, token, (unsigned)count, 0, 0);
    else if (token & 2)
        FAIL(decoder, "operand token 0x%08x selects its components in no known way: the file is damaged", token);
    else
        *operand = (struct dxbc_operand){(uint8_t)type, token & 1 ? DXBC_SELECT_SCALAR : DXBC_SELECT_NOTHING,
                                         .mask = type != DXBC_OPERAND_NULL, .index_count = (uint8_t)count};
    if (token & DXBC_EXTENDED)
        at = read_modifiers(decoder, at, operand);
    if (dxbc_is_immediate(operand))
        return read_immediate(decoder, at, operand);
    if (token & INDEX_FORMS)
        return read_relative_indices(decoder, at, token, operand, depth);

    need_words(decoder, at, count);
    if (count > 0)
        operand->index[0] = load_u32(at);
    if (count > 1)
        operand->index[1] = load_u32(at + 4);
    if (count > 2)
        operand->index[2] = load_u32(at + 8);
    return at + count * 4;
}

static const uint8_t *read_relative_indices(const struct decoder *decoder, const uint8_t *at, uint32_t token,
                                            struct dxbc_operand *operand, unsigned depth)
{
    struct dxbc_operand *relative = NULL;
    for (unsigned i = 0; i < operand->index_count; i++) {
        unsigned form = token >> (22 + 3 * i) & 7;
        if (form == DXBC_INDEX_IMMEDIATE || form == DXBC_INDEX_IMMEDIATE_PLUS_RELATIVE)
            operand->index[i] = take_word(decoder, &at);
        else if (form != DXBC_INDEX_RELATIVE)
            FAIL(decoder, "index form %u is not a 32-bit one, and no compiler writes it: the file is damaged", form);
        if (form == DXBC_INDEX_IMMEDIATE)
            continue;
        if (depth == DXBC_DEEPEST_INDEX)
            FAIL(decoder, "relative indices nest more than %d deep: the file is damaged", DXBC_DEEPEST_INDEX);
        if (!relative)
            relative = dxbc_new_relatives(decoder->work);
        at = read_operand(decoder, at, &relative[i], depth + 1);
    }
    operand->relative = relative;
    return at;
}

uint32_t dxbc_embedded_operand(struct work *work, const struct dxbc_program *program,
                               const struct dxbc_instruction *instruction, uint32_t first, struct dxbc_operand *operand)
{
    struct dxbc_instruction place = *instruction;
    struct decoder decoder = {work, &place, place.words + place.word_count * 4, program->model >= DXBC_MODEL_5_1};
    return (uint32_t)((read_operand(&decoder, place.words + first * 4, operand, 0) - place.words) / 4);
}

static const uint8_t *read_other_operand(const struct decoder *decoder, const uint8_t *at, struct dxbc_operand *operand)
{
    at = read_operand(decoder, at, operand, 0);
    if (dxbc_is_immediate(operand) && !is_source(decoder, operand))
        FAIL(decoder, "an immediate cannot be a destination");
    return at;
}

/* A texture, sampler or UAV is the commonest of the rest. */
static const uint8_t *read_rare_operand(const struct decoder *decoder, const uint8_t *at, struct dxbc_operand *operand)
{
    uint32_t token = decoder->end - at >= 8 ? load_u32(at) : 0, shape = token >> 12;
    bool is_binding =
        shape == DXBC_PLAIN(RESOURCE, 1) || shape == DXBC_PLAIN(SAMPLER, 1) || shape == DXBC_PLAIN(UAV, 1);
    if (((is_binding && !decoder->has_ranges) || shape == DXBC_PLAIN(SHARED_MEMORY, 1)) &&
        (is_vector(token) || !(token & 3))) {
        start_vector(operand, token, 1, load_u32(at + 4), 0);
        if (!(token & 3))
            operand->selection = DXBC_SELECT_NOTHING, operand->mask = 1, operand->swizzle = 0;
        return at + 8;
    }
    return read_other_operand(decoder, at, operand);
}

/* Returns its end. Nine operands in ten are an immediate, or a plain temporary, input, output or constant, and need few
 * checks. `end` is the decoder's. */
static inline const uint8_t *read_next_operand(const struct decoder *decoder, const uint8_t *at, const uint8_t *end,
                                               struct dxbc_operand *operand)
{
    if (end - at < 8)
        return read_rare_operand(decoder, at, operand);
    uint32_t token = load_u32(at);
    uint32_t first = load_u32(at + 4);
    uint32_t shape = token >> 12;
    if (shape >= DXBC_PLAIN(TEMP, 1) && shape <= DXBC_PLAIN(OUTPUT, 1) && is_vector(token)) {
        start_vector(operand, token, 1, first, 0);
        return at + 8;
    }
    if (token == DXBC_SCALAR_IMMEDIATE && is_source(decoder, operand)) {
        *operand = (struct dxbc_operand){DXBC_OPERAND_IMMEDIATE32, DXBC_SELECT_SCALAR, 15, DXBC_SWIZZLE_XYZW,
                                         .value = {first, first, first, first}};
        return at + 8;
    }
    if (token == DXBC_VECTOR_IMMEDIATE && end - at >= 20 && is_source(decoder, operand)) {
        *operand = (struct dxbc_operand){DXBC_OPERAND_IMMEDIATE32, DXBC_SELECT_MASK, 15, DXBC_SWIZZLE_XYZW,
                                         .value = {first, load_u32(at + 8), load_u32(at + 12), load_u32(at + 16)}};
        return at + 20;
    }
    if (end - at < 12 || !is_vector(token))
        return read_rare_operand(decoder, at, operand);
    if (shape == DXBC_PLAIN(CONSTANT_BUFFER, 2) && !decoder->has_ranges) {
        start_vector(operand, token, 2, first, load_u32(at + 8));
        return at + 12;
    }
    if (shape == (DXBC_PLAIN(TEMP, 1) | DXBC_EXTENDED >> 12) && dxbc_plain_modifier(first)) {
        start_vector(operand, token, 1, load_u32(at + 8), 0);
        operand->modifier = (uint8_t)dxbc_plain_modifier(first);
        return at + 12;
    }
    return read_rare_operand(decoder, at, operand);
}

void decoder_read_operands(const struct decoder *decoder, const uint8_t *at, struct dxbc_operand *operand)
{
    struct dxbc_instruction *instruction = decoder->instruction;
    const uint8_t *end = decoder->end;
    for (const struct dxbc_operand *last = operand + instruction->operand_count; operand < last; operand++)
        at = read_next_operand(decoder, at, end, operand);
    instruction->words = at;
    instruction->word_count = (uint32_t)((size_t)(end - at) / 4);
}
