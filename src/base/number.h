/* Floats to and from decimal text. All of it is integer arithmetic, so neither the locale, the rounding mode nor the
 * machine can change a result. */
#ifndef BASE_NUMBER_H
#define BASE_NUMBER_H

#include "base/text.h"

/* Appends the shortest decimal that reads back as the finite f32 `bits`, always with a point or an exponent: 1.0, -0.5,
 * 1e-05, 4.2949673e+09. It reads back with any reader: it is never on the very edge between two floats, where going
 * through a double would round it twice, and never above the largest float. */
void text_float(struct text *text, uint32_t bits);
char *text_float_at(char *out, uint32_t bits);

/* Reads a decimal number, `inf` or `nan`, with an optional sign, from the start of `text`, and rounds it to nearest
 * even. Returns how many characters it took: 0 if there is no number. Too large a number gives an infinity. */
size_t number_parse_float(const char *text, size_t size, uint32_t *bits);
size_t number_parse_double(const char *text, size_t size, uint64_t *bits);

#endif
