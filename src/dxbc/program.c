/* Decodes the instructions, one after another. */
#include "dxbc/decoder.h"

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
        instruction->extensions |= 1U << (token & 0x3f);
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

static void read_icb(const struct decoder *decoder, struct dxbc_program *program)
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

static void finish_declaration(const struct decoder *decoder, struct dxbc_program *program)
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
    if (declaration->opcode == DXBC_OP_CUSTOMDATA &&
        dxbc_custom_class(declaration) == DXBC_CUSTOM_IMMEDIATE_CONSTANT_BUFFER)
        read_icb(decoder, program);
}

#define OPCODE_BITS 0x7ffU

/* Checks the head of any instruction at `start`, sets its end, and returns where its operands begin. */
static const uint8_t *read_head(struct decoder *decoder, const uint8_t *start, const uint8_t *program_end)
{
    const struct dxbc_instruction *instruction = decoder->instruction;
    if (instruction->opcode != (instruction->token & OPCODE_BITS)) {
        decoder->work->place.offset = instruction->offset;
        work_fail(decoder->work, DXL_ERROR_MALFORMED, "unknown opcode %u: the file is damaged",
                  instruction->token & OPCODE_BITS);
    }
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
    return extended ? read_extensions(decoder, at) : at;
}

/* Its one raw word, the call site, comes before its operand. */
static void read_fcall(const struct decoder *decoder, const uint8_t *at, struct dxbc_operand *operand)
{
    need_words(decoder, at, 1);
    decoder_read_operands(decoder, at + 4, operand);
    decoder->instruction->words = at;
    decoder->instruction->word_count = 1;
}

/* Starts the decoder's instruction from its opcode token. */
static inline void begin_instruction(const struct decoder *decoder, const struct dxbc_program *program,
                                     const uint8_t *at, struct dxbc_operand *operands)
{
    _Static_assert(offsetof(struct dxbc_instruction, traits) - offsetof(struct dxbc_instruction, opcode) == 3,
                   "a head is copied whole");
    uint32_t token = load_u32(at);
    *decoder->instruction =
        (struct dxbc_instruction){.operands = operands, .token = token, .offset = (uint32_t)(at - program->container)};
    memcpy((char *)decoder->instruction + offsetof(struct dxbc_instruction, opcode), &dxbc_opcode_heads[token & 0xff],
           sizeof dxbc_opcode_heads[0]);
}

const uint8_t *dxbc_decode(struct work *work, const struct dxbc_program *program, const uint8_t *at,
                           struct dxbc_decoded *decoded)
{
    const struct decoder decoder = {work, &decoded->instruction, at + dxbc_token_size(load_u32(at)),
                                    program->model >= DXBC_MODEL_5_1};
    begin_instruction(&decoder, program, at, decoded->operands);
    decoder_read_operands(&decoder, at + 4, decoded->operands);
    return decoder.end;
}

/* Where the decoder stands, in the program and in what it makes of it. */
struct cursor {
    const uint8_t *at, *program_end;
    const bool *in_runs;
    uint32_t allowed; /* how many more instructions the limit allows */
    struct dxbc_instruction *instruction, *list_end;
    struct dxbc_operand *operands, *last_operands; /* a block of them, and the last place where any instruction's fit */
};

static const bool no_runs[256];

/* Most heads are one token that holds the length. */
static inline bool has_short_head(const uint8_t *at, const uint8_t *program_end)
{
    uint32_t token = load_u32(at);
    return !(token & (DXBC_EXTENDED | (OPCODE_BITS & ~0xffU))) &&
           dxbc_token_size(token) - 1 < (size_t)(program_end - at);
}

static void read_instruction(struct decoder *decoder, struct cursor *cursor, struct dxbc_program *program)
{
    const struct dxbc_instruction *instruction = decoder->instruction = cursor->instruction++;
    struct dxbc_operand *operands = cursor->operands;
    begin_instruction(decoder, program, cursor->at, operands);
    cursor->operands += instruction->operand_count;
    cursor->allowed--;

    const uint8_t *at = cursor->at + 4;
    if (has_short_head(cursor->at, cursor->program_end) && instruction->opcode == (instruction->token & 0xff) &&
        instruction->opcode != DXBC_OP_CUSTOMDATA)
        decoder->end = cursor->at + dxbc_token_size(instruction->token);
    else
        at = read_head(decoder, cursor->at, cursor->program_end);
    cursor->at = decoder->end;
    if (instruction->opcode == DXBC_OP_FCALL)
        read_fcall(decoder, at, operands);
    else
        decoder_read_operands(decoder, at, operands);
    if (dxbc_has_trait(instruction, DXBC_TRAIT_DECLARATION))
        finish_declaration(decoder, program);
    if (instruction->opcode == DXBC_OP_LABEL || dxbc_has_trait(instruction, DXBC_TRAIT_PHASE))
        cursor->in_runs = no_runs; /* what follows may be walked many times */
}

/* Tells whether there was one. */
static inline bool read_run(struct cursor *cursor, struct dxbc_program *program)
{
    const uint8_t *start = cursor->at;
    while (cursor->at < cursor->program_end && cursor->in_runs[*cursor->at] &&
           has_short_head(cursor->at, cursor->program_end) && cursor->allowed) {
        cursor->at += dxbc_token_size(load_u32(cursor->at));
        cursor->allowed--;
    }
    if (cursor->at == start)
        return false;
    *cursor->instruction++ = (struct dxbc_instruction){.words = start,
                                                       .word_count = (uint32_t)((size_t)(cursor->at - start) / 4),
                                                       .offset = (uint32_t)(start - program->container),
                                                       .opcode = DXBC_OP_NOP};
    program->runs++;
    return true;
}

#define OPERANDS_IN_BLOCK 1024U

static inline void add_operand_block(struct work *work, struct cursor *cursor)
{
    uint32_t count = min_u32((uint32_t)(cursor->program_end - cursor->at) / 8, OPERANDS_IN_BLOCK);
    cursor->operands = WORK_NEW(work, struct dxbc_operand, count + DXBC_MOST_OPERANDS);
    cursor->last_operands = cursor->operands + count;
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

static inline void grow_list(struct work *work, struct cursor *cursor, struct dxbc_program *program)
{
    uint32_t count = (uint32_t)(cursor->instruction - program->instructions), capacity;
    struct dxbc_instruction *list = work_grow(work, program->instructions, count, &capacity, 1, sizeof *list);
    program->instructions = list;
    cursor->instruction = list + count;
    cursor->list_end = list + capacity;
}

void dxbc_program_skim(struct work *work, const struct dxbc_container *container, const bool in_runs[256],
                       struct dxbc_program *program)
{
    /* Real instructions average seven words. */
    uint32_t most = work->limits.instructions, expected = min_u32(container->code.size / 16 + 8, most);
    struct dxbc_instruction *list = WORK_NEW(work, struct dxbc_instruction, expected);
    *program = (struct dxbc_program){
        .stage = container->stage, .model = container->model, .instructions = list, .container = container->data};
    struct cursor cursor = {container->code.data + 8,   find_program_end(work, container), in_runs, most, list,
                            .list_end = list + expected};
    struct decoder decoder = {.work = work, .has_ranges = container->model >= DXBC_MODEL_5_1};
    add_operand_block(work, &cursor);
    while (cursor.at < cursor.program_end) {
        if (!cursor.allowed) {
            work->place.offset = (uint32_t)(cursor.at - container->data);
            work_fail(work, DXL_ERROR_LIMIT, "the program is past the limit of %u instructions (--max-instructions)",
                      most);
        }
        if (cursor.instruction == cursor.list_end)
            grow_list(work, &cursor, program);
        if (cursor.operands > cursor.last_operands)
            add_operand_block(work, &cursor);
        if (!read_run(&cursor, program))
            read_instruction(&decoder, &cursor, program);
    }
    program->count = (uint32_t)(cursor.instruction - program->instructions);
    program->total = most - cursor.allowed;
}

void dxbc_program_read(struct work *work, const struct dxbc_container *container, struct dxbc_program *program)
{
    dxbc_program_skim(work, container, no_runs, program);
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
