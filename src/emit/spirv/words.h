/* Runs of SPIR-V words that grow in the work's arena. An instruction is opened with its size, and then filled in. */
#ifndef EMIT_SPIRV_WORDS_H
#define EMIT_SPIRV_WORDS_H

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.h>

#include "base/work.h"

/* Growing moves the words, so keep an offset, and not a pointer, to what is patched later. */
struct spirv_words {
    uint32_t *start, *next, *end;
    struct work *work;
};

/* A list of words as two arguments. C leaves the order of its items open, so at most one of them may emit. */
#define SPIRV_LIST(...) (const uint32_t[]){__VA_ARGS__}, COUNT_OF(((const uint32_t[]){__VA_ARGS__}))

static inline struct spirv_words spirv_words_new(struct work *work, size_t expected)
{
    uint32_t *start = WORK_NEW(work, uint32_t, expected);
    return (struct spirv_words){start, start, start + expected, work};
}

static inline uint32_t spirv_size(const struct spirv_words *words)
{
    return (uint32_t)(words->next - words->start);
}

void spirv_grow(struct spirv_words *words, size_t extra);

/* Adds `count` words that are not initialised. */
static inline uint32_t *spirv_extend(struct spirv_words *words, size_t count)
{
    if ((size_t)((char *)words->end - (char *)words->next) < count * sizeof *words->next)
        spirv_grow(words, count);
    words->next += count;
    return words->next - count;
}

/* Adds an instruction of a few operands, and returns where they go. */
static inline uint32_t *spirv_open(struct spirv_words *words, SpvOp op, size_t count)
{
    uint32_t *first = spirv_extend(words, count + 1);
    *first = (uint32_t)(count + 1) << SpvWordCountShift | op;
    return first + 1;
}

/* The same where the input decides the size. `what` names the culprit if that is more than SPIR-V can encode. */
uint32_t *spirv_open_long(struct spirv_words *words, SpvOp op, size_t count, const char *what);

/* Word by word, so that the list stays in registers. A memcpy() would read it back from the stack, and stall. */
static inline void spirv_put(struct spirv_words *words, SpvOp op, const uint32_t *operands, size_t count)
{
    uint32_t *to = spirv_open(words, op, count);
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        to[i] = operands[i];
}

/* As spirv_open(), but `most` operands may be stored. Storing a fixed number is quicker than the right one. */
static inline uint32_t *spirv_open_within(struct spirv_words *words, SpvOp op, size_t count, size_t most)
{
    uint32_t *first = spirv_extend(words, most + 1);
    *first = (uint32_t)(count + 1) << SpvWordCountShift | op;
    words->next = first + 1 + count;
    return first + 1;
}

/* As spirv_put(), with only the first `count` operands of a list of `most`. */
static inline void spirv_put_some(struct spirv_words *words, SpvOp op, const uint32_t *operands, size_t most,
                                  size_t count)
{
    uint32_t *to = spirv_open_within(words, op, count, most);
#pragma GCC unroll 8
    for (size_t i = 0; i < most; i++)
        to[i] = operands[i];
}

#define SPIRV_PUT(words, op, ...) spirv_put(words, op, SPIRV_LIST(__VA_ARGS__))

/* The words that a string of `length` characters takes. */
static inline size_t spirv_string_size(size_t length)
{
    return length / 4 + 1;
}

/* Writes a string, and returns its end. */
uint32_t *spirv_pack_string(uint32_t *to, const char *string, size_t length);

/* The same for a string literal that is padded with NULs to whole words. */
#define SPIRV_PACK_LITERAL(to, literal) spirv_pack_words(to, literal, sizeof(literal) / 4)

static inline uint32_t *spirv_pack_words(uint32_t *to, const char *padded, size_t size)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < size; i++)
        to[i] = load_u32(padded + 4 * i);
    return to + size;
}

#endif
