#include "base/literal.h"

#include <stdlib.h>

#include "base/number.h"

static bool is_made_of(const char *text, size_t size, const char *characters)
{
    return size && strspn(text, characters) >= size;
}

static bool read_word(const char *text, size_t size, struct literal *literal)
{
    bool is_true = size == 4 && !strncmp(text, "true", size);
    if (is_true || (size == 5 && !strncmp(text, "false", size))) {
        *literal = (struct literal){LITERAL_WHOLE, is_true, float_to_bits(is_true)};
        return true;
    }
    if (size > 2 && text[0] == '0' && (text[1] == 'x' || text[1] == 'X')) {
        uint32_t bits = (uint32_t)strtoull(text, NULL, 16);
        *literal = (struct literal){LITERAL_BITS, bits, bits};
        return size <= 10 && is_made_of(text + 2, size - 2, "0123456789abcdefABCDEF");
    }

    *literal = (struct literal){.form = LITERAL_REAL};
    if (!size || number_parse_float(text, size, &literal->as_float) != size)
        return false;
    size_t sign = *text == '-' || *text == '+';
    long long whole = strtoll(text, NULL, 10);
    if (is_made_of(text + sign, size - sign, "0123456789") && whole >= INT32_MIN && whole <= UINT32_MAX)
        *literal = (struct literal){LITERAL_WHOLE, (uint32_t)whole, literal->as_float};
    return true;
}

bool literal_read(const char **text, struct literal *literal)
{
    const char *start = *text + strspn(*text, " ");
    size_t size = strcspn(start, ", ");
    const char *end = start + size + strspn(start + size, " ");
    *text = end + (*end == ',');
    return read_word(start, size, literal) && (!*end || (*end == ',' && end[1]));
}
