/* The decoder. Every read is checked against the end of its instruction, which is checked against the end of the
 * program. */
#include "dxbc/program.h"

#include "base/options.h"

#define INDEX_FORMS 0x7fc00000U

struct decoder {
    struct work *work;
    struct dxbc_instruction *instruction;
    const uint8_t *end;       /* of the instruction */
    bool has_ranges;          /* Shader Model 5.1 */
    const uint8_t *call_site; /* of an fcall */
};

/* The place is only set on the way out, which keeps it off the hot path. */
#define FAIL(decoder, ...)                                    \
    (dxbc_set_place((decoder)->work, (decoder)->instruction), \
     work_fail((decoder)->work, DXL_ERROR_MALFORMED, __VA_ARGS__))

static inline void need_words(const struct decoder *decoder, const uint8_t *at, size_t count)
{
    if (UNLIKELY((size_t)(decoder->end - at) / 4 < count))
        FAIL(decoder, "the instruction is too short for its operands: the file is damaged");
}

static inline uint32_t take_word(const struct decoder *decoder, const uint8_t **at)
{
    need_words(decoder, *at, 1);
    *at += 4;
    return load_u32(*at - 4);
}

/* ---- Operands ---- */

/* The selection, mask and swizzle of a vector, by bits 2 to 11 of its token. A branch on them is hard to predict. */
#define LANE(bits) (1 << ((bits)&3))
#define ROW(bits)                                                                                               \
    {0, DXBC_SELECT_MASK, (bits)&15, DXBC_SWIZZLE_XYZW},                                                        \
        {0, DXBC_SELECT_SWIZZLE, LANE(bits) | LANE((bits) >> 2) | LANE((bits) >> 4) | LANE((bits) >> 6), bits}, \
        {0, DXBC_SELECT_ONE, LANE(bits), ((bits)&3) * 0x55},                                                    \
    {                                                                                                           \
        0                                                                                                       \
    }
#define ROWS_4(bits) ROW(bits), ROW((bits) + 1), ROW((bits) + 2), ROW((bits) + 3)
#define ROWS_16(bits) ROWS_4(bits), ROWS_4((bits) + 4), ROWS_4((bits) + 8), ROWS_4((bits) + 12)
#define ROWS_64(bits) ROWS_16(bits), ROWS_16((bits) + 16), ROWS_16((bits) + 32), ROWS_16((bits) + 48)
static const uint8_t vector_lanes[1024][4] = {ROWS_64(0), ROWS_64(64), ROWS_64(128), ROWS_64(192)};

static inline bool is_vector(uint32_t token)
{
    const unsigned kinds =
        1 << (DXBC_SELECT_MASK << 2 | 2) | 1 << (DXBC_SELECT_SWIZZLE << 2 | 2) | 1 << (DXBC_SELECT_ONE << 2 | 2);
    return kinds >> (token & 15) & 1;
}

static inline void start_vector(struct dxbc_operand *operand, uint32_t token, unsigned count, uint32_t first,
                                uint32_t second)
{
    _Static_assert(offsetof(struct dxbc_operand, swizzle) == 3, "a row of the table is the start of an operand");
    *operand = (struct dxbc_operand){.index_count = (uint8_t)count, .index = {first, second}};
    memcpy(operand, vector_lanes[token >> 2 & 0x3ff], sizeof vector_lanes[0]);
    operand->type = (uint8_t)(token >> 12);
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
    if (UNLIKELY(operand->selection == DXBC_SELECT_NOTHING))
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
    if (UNLIKELY(type >= DXBC_OPERAND_COUNT))
        FAIL(decoder, "%u is not an operand type: the file is damaged", type);
    const struct dxbc_operand_info *info = &dxbc_operand_types[type];
    unsigned added = 0;
    if (UNLIKELY(decoder->has_ranges) && dxbc_is_binding(type))
        added = min_u32(1 + dxbc_has_trait(decoder->instruction, DXBC_TRAIT_RANGE), 3 - info->most_indices);
    if (UNLIKELY(count < info->least_indices + added || count > info->most_indices + added))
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
    if (UNLIKELY(token & INDEX_FORMS))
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

static NOINLINE const uint8_t *read_relative_indices(const struct decoder *decoder, const uint8_t *at, uint32_t token,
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
    struct decoder decoder = {work, &place, place.words + place.word_count * 4, program->model >= DXBC_MODEL_5_1, NULL};
    return (uint32_t)((read_operand(&decoder, place.words + first * 4, operand, 0) - place.words) / 4);
}

/* Bits 12 to 31 of an operand token that has no modifier and only constant indices. */
#define PLAIN(type, indices) (DXBC_OPERAND_##type | (indices) << 8)

/* Nine operands in ten are an immediate, or a plain temporary, input, output or constant. These need none of
 * read_operand()'s checks. Returns NULL for any other. */
static ALWAYS_INLINE const uint8_t *read_common_operand(const struct decoder *decoder, const uint8_t *at,
                                                        const uint8_t *end, struct dxbc_operand *operand,
                                                        bool is_source)
{
    if (UNLIKELY(end - at < 8))
        return NULL;
    uint32_t token = load_u32(at);
    uint32_t first = load_u32(at + 4);
    uint32_t shape = token >> 12;
    if (shape - PLAIN(TEMP, 1) <= PLAIN(OUTPUT, 1) - PLAIN(TEMP, 1) && is_vector(token)) {
        start_vector(operand, token, 1, first, 0);
        return at + 8;
    }
    if (token == (PLAIN(IMMEDIATE32, 0) << 12 | 1) && is_source) {
        *operand = (struct dxbc_operand){DXBC_OPERAND_IMMEDIATE32, DXBC_SELECT_SCALAR, 15, DXBC_SWIZZLE_XYZW,
                                         .value = {first, first, first, first}};
        return at + 8;
    }
    if (token == (PLAIN(IMMEDIATE32, 0) << 12 | 2) && end - at >= 20 && is_source) {
        *operand = (struct dxbc_operand){DXBC_OPERAND_IMMEDIATE32, DXBC_SELECT_MASK, 15, DXBC_SWIZZLE_XYZW,
                                         .value = {first, load_u32(at + 8), load_u32(at + 12), load_u32(at + 16)}};
        return at + 20;
    }
    if (end - at < 12 || !is_vector(token))
        return NULL;
    if (shape == PLAIN(CONSTANT_BUFFER, 2) && !decoder->has_ranges) {
        start_vector(operand, token, 2, first, load_u32(at + 8));
        return at + 12;
    }
    if (shape == (PLAIN(TEMP, 1) | DXBC_EXTENDED >> 12) && (first & ~0xc0U) == 1) { /* negated, or its absolute value */
        start_vector(operand, token, 1, load_u32(at + 8), 0);
        operand->modifier = (uint8_t)(first >> 6);
        return at + 12;
    }
    return NULL;
}

static NOINLINE const uint8_t *read_other_operand(const struct decoder *decoder, const uint8_t *at,
                                                  struct dxbc_operand *operand)
{
    const struct dxbc_instruction *instruction = decoder->instruction;
    at = read_operand(decoder, at, operand, 0);
    if (UNLIKELY(dxbc_is_immediate(operand) && operand < instruction->operands + instruction->destination_count))
        FAIL(decoder, "an immediate cannot be a destination");
    return at;
}

/* A texture, sampler or UAV is the commonest of the rest. */
static NOINLINE const uint8_t *read_rare_operand(const struct decoder *decoder, const uint8_t *at,
                                                 struct dxbc_operand *operand)
{
    uint32_t token = decoder->end - at >= 8 ? load_u32(at) : 0, shape = token >> 12;
    bool is_binding = shape == PLAIN(RESOURCE, 1) || shape == PLAIN(SAMPLER, 1) || shape == PLAIN(UAV, 1);
    if (((is_binding && !decoder->has_ranges) || shape == PLAIN(SHARED_MEMORY, 1)) &&
        (is_vector(token) || !(token & 3))) {
        start_vector(operand, token, 1, load_u32(at + 4), 0);
        if (!(token & 3))
            operand->selection = DXBC_SELECT_NOTHING, operand->mask = 1, operand->swizzle = 0;
        return at + 8;
    }
    return read_other_operand(decoder, at, operand);
}

/* ---- Instructions ---- */

static const uint8_t *read_extensions(const struct decoder *decoder, const uint8_t *at)
{
    struct dxbc_instruction *instruction = decoder->instruction;
    uint32_t token;
    do {
        token = take_word(decoder, &at);
        switch (token & 0x3f) {
        case DXBC_EXTENSION_EMPTY:
            break;
        case DXBC_EXTENSION_TEXEL_OFFSET:
            for (unsigned i = 0; i < 3; i++)
                instruction->texel_offset[i] = (int8_t)((int)((token >> (9 + 4 * i) & 15) ^ 8) - 8);
            break;
        case DXBC_EXTENSION_DIMENSION:
            instruction->dimension = token >> 6 & 31;
            instruction->stride = token >> 11 & 0xfff;
            break;
        case DXBC_EXTENSION_RETURN_TYPE:
            instruction->return_type = (uint16_t)(token >> 6);
            break;
        default:
            FAIL(decoder, "0x%08x is not an extended opcode token: the file is damaged", token);
        }
        instruction->extensions |= (uint8_t)(1 << (token & 0x3f));
    } while (token & DXBC_EXTENDED);
    return at;
}

static void check_declared_operand(const struct decoder *decoder, char letter)
{
    static const uint8_t types['Z' + 1] = {['C'] = DXBC_OPERAND_CONSTANT_BUFFER, ['S'] = DXBC_OPERAND_SAMPLER,
                                           ['T'] = DXBC_OPERAND_RESOURCE,        ['U'] = DXBC_OPERAND_UAV,
                                           ['G'] = DXBC_OPERAND_SHARED_MEMORY,   ['M'] = DXBC_OPERAND_STREAM};
    const struct dxbc_operand *operand = decoder->instruction->operands;
    if (operand->relative)
        FAIL(decoder, "a declaration cannot have a relative index");
    unsigned wanted = letter <= 'Z' ? types[(uint8_t)letter] : 0;
    if (wanted && operand->type != wanted)
        FAIL(decoder, "this declares a '%s' register, not '%s'", dxbc_operand_types[wanted].name,
             dxbc_operand_types[operand->type].name);
}

static void check_declaration(const struct decoder *decoder)
{
    const struct dxbc_instruction *declaration = decoder->instruction;
    const struct dxbc_opcode_info *info = &dxbc_opcodes[declaration->opcode];
    if (info->destination_count)
        check_declared_operand(decoder, info->operands[0]);

    size_t words = info->word_count;
    if (decoder->has_ranges && info->traits & DXBC_TRAIT_RANGE)
        words += declaration->opcode == DXBC_OP_DCL_CONSTANT_BUFFER ? 2 : 1;
    need_words(decoder, declaration->words, words);
    if (declaration->opcode == DXBC_OP_DCL_FUNCTION_TABLE)
        need_words(decoder, declaration->words + words * 4, dxbc_word(declaration, 1));
    if (declaration->opcode == DXBC_OP_DCL_INTERFACE)
        need_words(decoder, declaration->words + words * 4, dxbc_word(declaration, 2) & 0xffff);
}

static NOINLINE void read_icb(const struct decoder *decoder, struct dxbc_program *program)
{
    if (program->icb)
        FAIL(decoder, "a program can have only one immediate constant buffer");
    program->icb_vectors = decoder->instruction->word_count / 4;
    uint32_t *words = WORK_NEW(decoder->work, uint32_t, (size_t)program->icb_vectors * 4);
    const uint8_t *stored = decoder->instruction->words;
    for (size_t i = 0, count = (size_t)program->icb_vectors * 4; i < count; i++)
        words[i] = load_u32(stored + i * 4);
    program->icb = words;
}

/* Of an instruction that is extended, long, an fcall or damaged: sets its end, and returns where its operands begin. */
static NOINLINE const uint8_t *read_long_head(struct decoder *decoder, const uint8_t *start, const uint8_t *program_end)
{
    const struct dxbc_instruction *instruction = decoder->instruction;
    const uint8_t *at = start + 4;
    bool extended = instruction->token & DXBC_EXTENDED;
    uint32_t length = instruction->token >> 24 & 0x7f;
    if (instruction->opcode == DXBC_OP_CUSTOMDATA || (extended && dxbc_has_trait(instruction, DXBC_TRAIT_LONG))) {
        decoder->end = program_end;
        length = take_word(decoder, &at);
        extended = false;
    }
    if (length < (size_t)(at - start) / 4 || length > (size_t)(program_end - start) / 4)
        FAIL(decoder, "a length of %u words does not fit, with %u left in the program: the file is damaged", length,
             (uint32_t)((program_end - start) / 4));
    decoder->end = start + (size_t)length * 4;
    if (extended)
        at = read_extensions(decoder, at);
    if (instruction->opcode == DXBC_OP_FCALL) {
        decoder->call_site = at;
        take_word(decoder, &at);
    }
    return at;
}

/* What is left to do for a declaration or an fcall. */
static NOINLINE void complete(const struct decoder *decoder, struct dxbc_program *program)
{
    struct dxbc_instruction *instruction = decoder->instruction;
    if (instruction->opcode == DXBC_OP_FCALL) {
        instruction->words = decoder->call_site;
        instruction->word_count = 1;
        return;
    }
    check_declaration(decoder);
    if (instruction->opcode == DXBC_OP_CUSTOMDATA &&
        dxbc_custom_class(instruction) == DXBC_CUSTOM_IMMEDIATE_CONSTANT_BUFFER)
        read_icb(decoder, program);
}

/* Operands are taken from the arena in blocks. */
struct operand_block {
    struct dxbc_operand *next, *last; /* the last place where any instruction's fit */
};

#define OPERANDS_IN_BLOCK 1024

static NOINLINE struct operand_block new_operand_block(struct work *work, size_t bytes_left)
{
    size_t count = bytes_left / 8 < OPERANDS_IN_BLOCK ? bytes_left / 8 : OPERANDS_IN_BLOCK;
    struct dxbc_operand *operands = WORK_NEW(work, struct dxbc_operand, count + DXBC_MOST_OPERANDS);
    return (struct operand_block){operands, operands + count};
}

static const uint8_t *find_program_end(struct work *work, const struct dxbc_container *container)
{
    uint32_t length = load_u32(container->code.data + 4);
    if (length < 2 || length > container->code.size / 4) {
        work->place.offset = dxbc_chunk_offset(container, &container->code) + 4;
        work_fail(work, DXL_ERROR_MALFORMED, "a program of %u words does not fit its chunk of %u: the file is damaged",
                  length, container->code.size / 4);
    }
    return container->code.data + (size_t)length * 4;
}

/* Makes room for another instruction after the `program->count` that there are, and gives the end of that room. */
static NOINLINE struct dxbc_instruction *grow_list(struct work *work, struct dxbc_program *program, uint32_t extra,
                                                   uint32_t offset)
{
    uint32_t most = work->limits.instructions, capacity;
    if (program->count == most) {
        work->place.offset = offset;
        work_fail(work, DXL_ERROR_LIMIT, "the program is past the limit of %u instructions (--max-instructions)", most);
    }
    struct dxbc_instruction *list =
        work_grow(work, program->instructions, program->count, &capacity, min_u32(extra, most), sizeof *list);
    program->instructions = list;
    return list + min_u32(capacity, most);
}

void dxbc_program_read(struct work *work, const struct dxbc_container *container, struct dxbc_program *program)
{
    *program = (struct dxbc_program){.stage = container->stage, .model = container->model};
    const uint8_t *at = container->code.data + 8, *program_end = find_program_end(work, container);
    struct decoder decoder = {.work = work, .has_ranges = container->model >= DXBC_MODEL_5_1};
    struct operand_block block = new_operand_block(work, (size_t)(program_end - at));

    /* Real instructions average seven words. */
    struct dxbc_instruction *list_end = grow_list(work, program, container->code.size / 16 + 8, 0);
    struct dxbc_instruction *instruction = (struct dxbc_instruction *)program->instructions;
    for (; at < program_end; instruction++) {
        uint32_t offset = (uint32_t)(at - container->data);
        uint32_t token = load_u32(at);
        uint32_t opcode = token & 0x7ff;
        if (UNLIKELY(opcode >= DXBC_OP_COUNT || !dxbc_opcodes[opcode].name)) {
            work->place.offset = offset;
            work_fail(work, DXL_ERROR_MALFORMED, "unknown opcode %u: the file is damaged", opcode);
        }
        if (UNLIKELY(instruction == list_end)) {
            program->count = (uint32_t)(instruction - program->instructions);
            list_end = grow_list(work, program, 1, offset);
            instruction = (struct dxbc_instruction *)program->instructions + program->count;
        }
        if (UNLIKELY(block.next > block.last))
            block = new_operand_block(work, (size_t)(program_end - at));

        const struct dxbc_opcode_info *info = &dxbc_opcodes[opcode];
        unsigned count = info->destination_count + info->source_count;
        const struct dxbc_operand *sources = block.next + info->destination_count, *last = block.next + count;
        *instruction = (struct dxbc_instruction){.operands = block.next,
                                                 .token = token,
                                                 .offset = offset,
                                                 .opcode = (uint8_t)opcode,
                                                 .destination_count = info->destination_count,
                                                 .operand_count = (uint8_t)count};
        decoder.instruction = instruction;
        size_t size = (size_t)(token >> 24) * 4;
        if (UNLIKELY(token & DXBC_EXTENDED || size - 1 >= (size_t)(program_end - at) || opcode == DXBC_OP_CUSTOMDATA ||
                     opcode == DXBC_OP_FCALL)) {
            at = read_long_head(&decoder, at, program_end);
        } else {
            decoder.end = at + size;
            at += 4;
        }

        const uint8_t *end = decoder.end;
        for (; block.next < last; block.next++) {
            const uint8_t *next = read_common_operand(&decoder, at, end, block.next, block.next >= sources);
            at = next ? next : read_rare_operand(&decoder, at, block.next);
        }
        instruction->words = at;
        instruction->word_count = (uint32_t)((size_t)(end - at) / 4);
        if (dxbc_has_trait(instruction, DXBC_TRAIT_DECLARATION) || instruction->opcode == DXBC_OP_FCALL)
            complete(&decoder, program);
        at = end;
    }
    program->count = (uint32_t)(instruction - program->instructions);
}

struct dxbc_range dxbc_declared_range(const struct dxbc_program *program, const struct dxbc_instruction *declaration)
{
    const uint32_t *index = declaration->operands[0].index;
    if (program->model < DXBC_MODEL_5_1)
        return (struct dxbc_range){.id = index[0], .first = index[0], .last = index[0], .vectors = index[1]};

    struct dxbc_range range = {.id = index[0], .first = index[1], .last = index[2]};
    uint32_t word = dxbc_opcodes[declaration->opcode].word_count;
    if (declaration->opcode == DXBC_OP_DCL_CONSTANT_BUFFER)
        range.vectors = dxbc_word(declaration, word++);
    range.space = dxbc_word(declaration, word);
    return range;
}
