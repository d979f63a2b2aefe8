/* From the text of one instruction to its tokens. */
#ifndef DXBC_LISTING_PARSE_H
#define DXBC_LISTING_PARSE_H

#include "dxbc/listing/syntax.h"

struct parser {
    struct scanner scanner;
    enum dxbc_model model;
    ARRAY_OF(uint32_t) tokens;
};

static inline void parser_put(struct parser *parser, uint32_t token)
{
    *ARRAY_PUSH(parser->scanner.work, parser->tokens) = token;
}

/* Appends the instruction that the scanner stands at, which must be all of its line. */
void parse_instruction(struct parser *parser);

/* Appends an operand of `opcode`. `type` is its letter in the opcode table. */
void parse_operand(struct parser *parser, unsigned opcode, char type, bool is_destination);

/* Takes any lanes, such as xz, that follow without a blank. They must be in order. */
unsigned parse_mask(struct scanner *scanner);

#endif
