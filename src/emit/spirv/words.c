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
    size_t size = spirv_string_size(length);
    memset(to, 0, size * sizeof *to);
    for (size_t i = 0; i < length; i++) {
        uint8_t c = (uint8_t)string[i];
        to[i / 4] |= (uint32_t)(c >= ' ' && c <= '~' ? c : '?') << i % 4 * 8;
    }
    return to + size;
}
