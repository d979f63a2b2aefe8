#include "base/literal.h"

#include <stdlib.h>

#include "base/number.h"

#define BLANKS " \t\r\n"

static const char no_number[] = "is not a number; write 2.5, 3u, -3i, or bits as 0x3f800000";

dxl_bytes literal_next(const char **list)
{
    const char *start = *list + strspn(*list, BLANKS);
    size_t size = strcspn(start, "," BLANKS);
    const char *end = start + size + strspn(start + size, BLANKS);
    *list = end + (size && *end == ',' && end[1 + strspn(end + 1, BLANKS)]);
    return (dxl_bytes){start, size};
}

static bool is_made_of(const char *text, size_t size, const char *characters)
{
    return size && strspn(text, characters) >= size;
}

static bool is_word(dxl_bytes text, const char *word)
{
    return text.size == strlen(word) && !memcmp(text.data, word, text.size);
}

static const char *parse_decimal(const char *text, size_t size, struct literal *literal)
{
    size_t taken = size ? number_parse_float(text, size, &literal->as_float) : 0;
    if (!taken || size - taken > 1)
        return no_number;
    size_t sign = *text == '-' || *text == '+';
    long long whole = strtoll(text, NULL, 10);
    bool is_whole = is_made_of(text + sign, taken - sign, "0123456789");
    bool fits = whole >= INT32_MIN && whole <= UINT32_MAX;
    if (taken == size && is_whole && fits)
        *literal = (struct literal){LITERAL_WHOLE, (uint32_t)whole, literal->as_float};
    if (taken == size || strchr("fF", text[taken]))
        return NULL;
    if (!is_whole || !strchr("uUiI", text[taken]))
        return no_number;
    *literal = (struct literal){LITERAL_BITS, (uint32_t)whole, (uint32_t)whole};
    return fits ? NULL : "does not fit in 32 bits";
}

const char *literal_interpret(dxl_bytes text, struct literal *literal)
{
    const char *characters = text.data;
    bool is_true = is_word(text, "true");
    if (is_true || is_word(text, "false")) {
        *literal = (struct literal){LITERAL_WHOLE, is_true, float_to_bits(is_true)};
        return NULL;
    }
    if (text.size > 2 && characters[0] == '0' && (characters[1] == 'x' || characters[1] == 'X')) {
        uint32_t bits = (uint32_t)strtoull(characters, NULL, 16);
        *literal = (struct literal){LITERAL_BITS, bits, bits};
        bool valid = text.size <= 10 && is_made_of(characters + 2, text.size - 2, "0123456789abcdefABCDEF");
        return valid ? NULL : "is not a word of up to eight hex digits";
    }
    *literal = (struct literal){.form = LITERAL_REAL};
    return parse_decimal(characters, text.size, literal);
}

uint64_t literal_double(dxl_bytes text)
{
    uint64_t bits;
    return number_parse_double(text.data, text.size, &bits) ? bits : double_to_bits(is_word(text, "true"));
}
