/* The numbers that a user gives for a constant or an input, before it is known whether they are floats or integers.
 * Commas or blanks separate them. */
#ifndef BASE_LITERAL_H
#define BASE_LITERAL_H

#include "base/common.h"

enum literal_form {
    LITERAL_BITS,  /* 0x3f800000, 3u or -3i: the same word whatever reads it */
    LITERAL_WHOLE, /* 3, -1, true or false */
    LITERAL_REAL   /* 0.5, 2.5f, 1e3 or inf */
};

struct literal {
    enum literal_form form;
    uint32_t as_integer; /* unless it is real */
    uint32_t as_float;
};

/* Takes the text of the list's next number. It is empty at the end, and where a comma has no number after it. */
dxl_bytes literal_next(const char **list);

/* Returns NULL, or what is wrong with the text, as the rest of a sentence. */
const char *literal_interpret(dxl_bytes text, struct literal *literal);

/* The bits of the double that a whole or real literal stands for. */
uint64_t literal_double(dxl_bytes text);

/* Takes and parses the next number. Returns false if there is none. */
static inline bool literal_read(const char **list, struct literal *literal)
{
    return !literal_interpret(literal_next(list), literal);
}

#endif
