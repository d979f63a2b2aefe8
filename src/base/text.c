#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

struct text text_new(struct work *work, size_t expected)
{
    struct text text = {.work = work};
    text_reserve(&text, expected + 1);
    return text;
}

void text_unsigned(struct text *text, uint32_t value)
{
    unsigned digits = 1;
    for (uint32_t rest = value; rest >= 10; rest /= 10)
        digits++;
    char *out = text_reserve(text, digits);
    text->chars.count += digits;
    for (; digits--; value /= 10)
        out[digits] = (char)('0' + value % 10);
}

void text_signed(struct text *text, int32_t value)
{
    if (value < 0)
        text_char(text, '-');
    text_unsigned(text, value < 0 ? 0U - (uint32_t)value : (uint32_t)value);
}

void text_hex(struct text *text, uint32_t value, unsigned digits)
{
    digits = max_u32(digits, highest_bit(value | 1) / 4 + 1);
    while (digits--)
        text_char(text, "0123456789abcdef"[value >> digits * 4 & 15]);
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
