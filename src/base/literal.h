/* The numbers that a user gives for a constant, before it is known whether they are floats or integers. */
#ifndef BASE_LITERAL_H
#define BASE_LITERAL_H

#include "base/common.h"

enum literal_form {
    LITERAL_BITS,  /* 0x3f800000: the same word whatever reads it */
    LITERAL_WHOLE, /* 3, -1, true or false */
    LITERAL_REAL   /* 0.5, 1e3 or inf */
};

struct literal {
    enum literal_form form;
    uint32_t as_integer; /* unless it is real */
    uint32_t as_float;
};

/* Reads the next of a list that commas separate, and moves past it. Returns false if there is no number. */
bool literal_read(const char **text, struct literal *literal);

#endif
