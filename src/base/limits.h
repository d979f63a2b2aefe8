/* How much input is taken before it is refused. Options set these, from 1 up to a ceiling. */
#ifndef BASE_LIMITS_H
#define BASE_LIMITS_H

#include <stdint.h>

struct input_limits {
    uint32_t container_size; /* in bytes */
    uint32_t instructions;   /* also after inlining */
    uint32_t nesting;        /* of control flow */
    uint32_t call_depth;
};

#define LIMIT_CONTAINER_SIZE ((uint32_t)64 << 20)
#define LIMIT_INSTRUCTIONS 1000000U
#define LIMIT_NESTING 256U
#define LIMIT_CALL_DEPTH 32U
#define LIMITS_DEFAULT \
    ((struct input_limits){LIMIT_CONTAINER_SIZE, LIMIT_INSTRUCTIONS, LIMIT_NESTING, LIMIT_CALL_DEPTH})

/* Offsets and counts stay far from overflowing. Only calls are followed by recursion, which must fit a small stack. */
#define CEILING_CONTAINER_SIZE ((uint32_t)1 << 30)
#define CEILING_INSTRUCTIONS 16000000U
#define CEILING_NESTING 4096U
#define CEILING_CALL_DEPTH 64U

#endif
