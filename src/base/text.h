/* Text that grows in the work's arena. Nothing here depends on the locale. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/work.h"

struct text {
    struct work *work;
    ARRAY_OF(char) chars;
};

/* `expected` is a guess at the final size, to save growing. */
struct text text_new(struct work *work, size_t expected);

/* Makes room for `size` more characters and returns where they go. */
static inline char *text_reserve(struct text *text, size_t size)
{
    ARRAY_RESERVE(text->work, text->chars, size);
    return text->chars.items + text->chars.count;
}

static inline void text_bytes(struct text *text, const char *bytes, size_t size)
{
    memcpy(text_reserve(text, size), bytes, size);
    text->chars.count += (uint32_t)size;
}

static inline void text_string(struct text *text, const char *string)
{
    text_bytes(text, string, strlen(string));
}

static inline void text_char(struct text *text, char c)
{
    *ARRAY_PUSH(text->work, text->chars) = c;
}

/* Takes what was written at the place that text_reserve() gave, up to `end`. */
static inline void text_commit(struct text *text, const char *end)
{
    text->chars.count = (uint32_t)(end - text->chars.items);
}

void text_unsigned(struct text *text, uint32_t value);
void text_signed(struct text *text, int32_t value);

/* Lower-case digits with no prefix, padded with zeros to at least `digits`, which is at most 8. */
void text_hex(struct text *text, uint32_t value, unsigned digits);

/* The same, at a place that has room for TEXT_NUMBER_ROOM characters. Each returns the end of its number. */
#define TEXT_NUMBER_ROOM 32
char *text_signed_at(char *out, int32_t value);
char *text_hex_at(char *out, uint32_t value, unsigned digits);
char *text_long_unsigned_at(char *out, uint32_t value);

static inline char *text_unsigned_at(char *out, uint32_t value)
{
    if (value >= 100)
        return text_long_unsigned_at(out, value);
    out[0] = (char)('0' + value / 10);
    out += value >= 10;
    out[0] = (char)('0' + value % 10);
    return out + 1;
}

/* Slow, and not for floats, whose printf form depends on the locale: see base/number.h. */
void text_format(struct text *text, const char *format, ...) PRINTF_LIKE(2);

/* The text so far, followed by a NUL that `size` leaves out. */
dxl_bytes text_finish(struct text *text);

#endif
