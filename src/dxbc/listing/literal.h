/* The numbers in a listing. Each is printed as Microsoft's disassembler prints it, unless that would lose bits.
 * `type` is an operand's letter in the opcode table. */
#ifndef DXBC_LISTING_LITERAL_H
#define DXBC_LISTING_LITERAL_H

#include "base/text.h"
#include "dxbc/listing/scanner.h"

void literal_print(struct text *text, uint32_t bits, char type);
void literal_print_double(struct text *text, uint64_t bits);

/* Hexadecimal is the bits. A number with a point or an exponent is a float, and so is any other where `type` is. */
uint32_t literal_parse(struct scanner *scanner, char type);
uint64_t literal_parse_double(struct scanner *scanner);

#endif
