/* Writes JSON that is ASCII, and valid whatever bytes a string holds.
 *
 * Each value is written with its key, which is NULL inside an array. */
#ifndef EMIT_REFLECT_WRITER_H
#define EMIT_REFLECT_WRITER_H

#include "base/text.h"

struct writer {
    struct text text;
    uint32_t depth;
    uint32_t inline_depth; /* from this depth on, values share a line; 0 if they never do */
    bool empty;            /* the innermost object or array has no value yet */
};

/* `bracket` is '{' or '['. The second form keeps all that it holds on one line. */
void writer_open(struct writer *writer, const char *key, char bracket);
void writer_open_line(struct writer *writer, const char *key, char bracket);
void writer_close(struct writer *writer, char bracket);

/* NULL is null. A byte that is no part of well-formed UTF-8 becomes U+FFFD. */
void writer_string(struct writer *writer, const char *key, const char *string);
void writer_number(struct writer *writer, const char *key, uint32_t number);
void writer_bool(struct writer *writer, const char *key, bool value);

/* A value that is JSON already. Its lines are indented to fit. */
void writer_json(struct writer *writer, const char *key, dxl_bytes json);

/* The bytes as a string of hex digits. */
void writer_hex(struct writer *writer, const char *key, dxl_bytes bytes);

#endif
