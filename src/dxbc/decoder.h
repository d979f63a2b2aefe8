/* What program.c, which decodes instructions, and operands.c share. Every read is checked against the end of its
 * instruction, which is checked against the end of the program. */
#ifndef DXBC_DECODER_H
#define DXBC_DECODER_H

#include "dxbc/program.h"
#include "dxbc/tokens.h"

struct decoder {
    struct work *work;
    struct dxbc_instruction *instruction;
    const uint8_t *end; /* of the instruction */
    bool has_ranges;    /* Shader Model 5.1 */
};

/* The place is only set on the way out, which keeps it off the hot path. */
#define FAIL(decoder, ...)                                    \
    (dxbc_set_place((decoder)->work, (decoder)->instruction), \
     work_fail((decoder)->work, DXL_ERROR_MALFORMED, __VA_ARGS__))

static inline void need_words(const struct decoder *decoder, const uint8_t *at, size_t count)
{
    if ((size_t)(decoder->end - at) / 4 < count)
        FAIL(decoder, "the instruction is too short for its operands: the file is damaged");
}

static inline uint32_t take_word(const struct decoder *decoder, const uint8_t **at)
{
    need_words(decoder, *at, 1);
    *at += 4;
    return load_u32(*at - 4);
}

/* Reads the operands of the current instruction from `at`, and notes the words after them. */
void decoder_read_operands(const struct decoder *decoder, const uint8_t *at, struct dxbc_operand *operand);

#endif
