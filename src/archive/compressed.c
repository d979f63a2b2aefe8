/* Compressed streams that mark their own start and end: zlib, gzip, xz and Zstandard. */
#include "archive/search.h"

#define PROBED_INPUT 1024

static uint64_t open_stream(struct search *search, uint64_t offset, enum packing packing, const char *format)
{
    struct finder_place place = {search->place, format, NULL, offset};
    struct unpack unpack;
    unpack_open(&unpack, search->reader,
                &(struct packed){packing, offset, .stored = READER_UNKNOWN, .size = READER_UNKNOWN});
    search_inside(search, &place, &unpack.output);
    const char *failure = unpack.output.failure;
    unpack_close(&unpack);

    /* Past the start a marker may be chance, or the stream may be cut into chunks, as a PNG's is. */
    bool is_broken = failure == unpack_damaged || failure == reader_truncated;
    bool is_unproven = packing == PACKING_ZSTD && offset && !unpack.output.size; /* its header has no checksum */
    if (failure == reader_past_block_limit && is_unproven)
        search_report(search, offset, FINDER_SUSPECT, failure);
    else if (failure && (!is_broken || (!offset && (packing != PACKING_ZLIB || unpack.output.size))))
        search_refuse(search, offset, failure);
    return is_broken ? 0 : unpack.position;
}

uint64_t compressed_open_zlib(struct search *search, uint64_t offset)
{
    bool plausible = unpack_may_inflate(reader_view(search->reader, offset, PROBED_INPUT), PACKING_ZLIB);
    return plausible ? open_stream(search, offset, PACKING_ZLIB, "zlib") : 0;
}

uint64_t compressed_open_gzip(struct search *search, uint64_t offset)
{
    bool plausible = !offset || unpack_may_inflate(reader_view(search->reader, offset, PROBED_INPUT), PACKING_GZIP);
    return plausible ? open_stream(search, offset, PACKING_GZIP, "gzip") : 0;
}

uint64_t compressed_open_xz(struct search *search, uint64_t offset)
{
    return open_stream(search, offset, PACKING_XZ, "xz");
}

uint64_t compressed_open_zstd(struct search *search, uint64_t offset)
{
    return open_stream(search, offset, PACKING_ZSTD, "zstd");
}
