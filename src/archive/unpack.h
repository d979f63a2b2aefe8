/* Every decompressor, as a reader. One that the build lacks gives a reader that has failed, and says why. */
#ifndef ARCHIVE_UNPACK_H
#define ARCHIVE_UNPACK_H

#include "archive/reader.h"

enum packing { PACKING_STORED, PACKING_ZLIB, PACKING_GZIP, PACKING_LZ4, PACKING_LZMA, PACKING_XZ, PACKING_ZSTD };

#define LZMA_PROPERTIES 5
#define LZ4_MOST_EXPANSION 255
#define LZ4_REACH 65535

extern const char unpack_damaged[], unpack_oodle[];

struct packed {
    enum packing packing;
    uint64_t offset;
    uint64_t stored, size; /* before and after. Only LZ4 must know both, and LZMA the size */
    uint32_t header;       /* LZMA: the bytes before the stream, which start with its properties */
    dxl_bytes earlier;     /* LZ4: the output that matches may reach back into */
    bool may_be_less;      /* LZ4: `size` is only a bound */
};

/* It must stay where it was opened. */
struct unpack {
    struct reader output;
    struct reader *input;
    uint64_t position, end; /* in the input */
    enum packing packing;
    void *state;
    bool ended; /* properly, with the input's position just after the packed bytes */
};

void unpack_open(struct unpack *unpack, struct reader *input, const struct packed *packed);
void unpack_close(struct unpack *unpack);

/* Whether these first bytes could be a zlib or gzip stream that is long enough to hold a shader. */
bool unpack_may_inflate(dxl_bytes start, enum packing packing);

/* Whether the first bytes of an LZ4 block decode. */
bool unpack_may_be_lz4(dxl_bytes start);

/* Blocks that are unpacked in turn, as one stream. `next` describes a block, or returns false after the last. */
struct joined {
    struct reader output;
    struct reader *input;
    bool (*next)(struct joined *joined, struct packed *packed);
    void *state;
    struct unpack block;
    uint64_t taken; /* from the block */
};

void joined_open(struct joined *joined, uint64_t size);
void joined_close(struct joined *joined);

#endif
