/* The slow paths of words.h. */
#include "emit/spirv/words.h"

#define MOST_INSTRUCTION_WORDS 0xffffU

void spirv_grow(struct spirv_words *words, size_t extra)
{
    uint32_t size = spirv_size(words);
    uint32_t capacity;
    words->start = work_grow(words->work, words->start, size, &capacity, extra, sizeof(uint32_t));
    words->next = words->start + size;
    words->end = words->start + capacity;
}

uint32_t *spirv_open_long(struct spirv_words *words, SpvOp op, size_t count, const char *what)
{
    if (count >= MOST_INSTRUCTION_WORDS)
        work_fail(words->work, DXL_ERROR_LIMIT, "%s does not fit in a SPIR-V instruction", what);
    return spirv_open(words, op, count);
}

uint32_t *spirv_pack_string(uint32_t *to, const char *string, size_t length)
{
    to = spirv_pack_words(to, string, length / 4);
    *to = 0;
    for (size_t i = length & ~(size_t)3; i < length; i++)
        *to |= (uint32_t)(uint8_t)string[i] << i % 4 * 8;
    return to + 1;
}
