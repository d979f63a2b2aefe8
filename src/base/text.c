#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

struct text text_new(struct work *work, size_t expected)
{
    struct text text = {.work = work};
    text_reserve(&text, expected + 1);
    return text;
}

char *text_long_unsigned_at(char *out, uint32_t value)
{
    char *end = out + 1;
    for (uint64_t power = 10; power <= value; power *= 10)
        end++;
    for (char *digit = end - 1; digit > out; value /= 10)
        *digit-- = (char)('0' + value % 10);
    *out = (char)('0' + value);
    return end;
}

char *text_signed_at(char *out, int32_t value)
{
    *out = '-';
    return text_unsigned_at(out + (value < 0), value < 0 ? 0U - (uint32_t)value : (uint32_t)value);
}

char *text_hex_at(char *out, uint32_t value, unsigned digits)
{
    digits = max_u32(digits, highest_bit(value | 1) / 4 + 1);
    while (digits--)
        *out++ = "0123456789abcdef"[value >> digits * 4 & 15];
    return out;
}

void text_unsigned(struct text *text, uint32_t value)
{
    text_commit(text, text_unsigned_at(text_reserve(text, TEXT_NUMBER_ROOM), value));
}

void text_signed(struct text *text, int32_t value)
{
    text_commit(text, text_signed_at(text_reserve(text, TEXT_NUMBER_ROOM), value));
}

void text_hex(struct text *text, uint32_t value, unsigned digits)
{
    text_commit(text, text_hex_at(text_reserve(text, TEXT_NUMBER_ROOM), value, digits));
}

void text_format(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);

    char *out = text_reserve(text, size + 1);
    va_start(arguments, format);
    vsnprintf(out, size + 1, format, arguments);
    va_end(arguments);
    text->chars.count += (uint32_t)size;
}

dxl_bytes text_finish(struct text *text)
{
    *text_reserve(text, 1) = '\0';
    return (dxl_bytes){text->chars.items, text->chars.count};
}
