/* The layout of the custom data that HLSL's printf() and errorf() leave for the debug layer: a header, the operands,
 * and the text with a NUL. */
#ifndef DXBC_MESSAGE_H
#define DXBC_MESSAGE_H

/* The words of the header. */
enum {
    DXBC_MESSAGE_ID,
    DXBC_MESSAGE_FORMAT,
    DXBC_MESSAGE_LENGTH, /* of the text, without its NUL */
    DXBC_MESSAGE_OPERAND_COUNT,
    DXBC_MESSAGE_OPERAND_WORDS,
    DXBC_MESSAGE_HEADER_WORDS
};

#define DXBC_MESSAGE_ID_PRINTF 0x200102U /* errorf's is the next */
#define DXBC_MESSAGE_FORMAT_PRINTF 1U

#endif
