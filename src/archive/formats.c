/* Every format, by how it is recognised. The first that deals with the bytes wins. */
#include "archive/search.h"

struct format {
    const char *marker;
    size_t marker_size;
    search_opener *open;
    const char *refusal; /* for one that we only know by name */
};

#define MARKER(text) text, sizeof(text) - 1
#define UNPACK_FIRST(what) what ": unpack it first"

/* The level's digit lies between the marker and that of the first block. */
static uint64_t refuse_bzip2(struct search *search, uint64_t offset)
{
    const uint8_t *bytes = reader_get(search->reader, offset, 10);
    bool is_bzip2 = bytes && bytes[3] >= '1' && bytes[3] <= '9' && !memcmp(bytes + 4, "1AY&SY", 6);
    return is_bzip2 ? search_refuse(search, offset, UNPACK_FIRST("bzip2 compression")) : 0;
}

/* These count only at the start of a file or entry. Those without a marker test the bytes themselves. */
static const struct format at_start[] = {
    {MARKER("PK\3\4"), entries_open_zip, NULL},
    {MARKER("UnityWeb\0"), unity_open_web, NULL},
    {MARKER("UnityRaw\0"), unity_open_web, NULL},
    {MARKER("RDOC\0\0\0\0"), renderdoc_open, NULL},
    {MARKER("XNB"), xnb_open, NULL},
    {MARKER("-==--==--==--==-"), NULL, UNPACK_FIRST("an Unreal IoStore container")},
    {MARKER("Rar!\x1a\x07"), NULL, UNPACK_FIRST("a RAR archive")},
    {MARKER("BZh"), refuse_bzip2, NULL},
    {MARKER("\x04\x22\x4d\x18"), NULL, UNPACK_FIRST("an LZ4 frame")},
    {MARKER(""), entries_open_tar, NULL},
    {MARKER(""), unity_open_serialized, NULL},
    {MARKER(""), unreal_open_archive, NULL},
    {MARKER(""), container_open_direct3d9, NULL},
    {MARKER(""), text_open, NULL},
};

static const struct format anywhere[] = {
    {MARKER("DXBC"), container_open, NULL},
    {MARKER("\x78\x01"), compressed_open_zlib, NULL},
    {MARKER("\x78\x5e"), compressed_open_zlib, NULL},
    {MARKER("\x78\x9c"), compressed_open_zlib, NULL},
    {MARKER("\x78\xda"), compressed_open_zlib, NULL},
    {MARKER("\x1f\x8b\x08"), compressed_open_gzip, NULL},
    {MARKER("\xfd\x37\x7a\x58\x5a\0"), compressed_open_xz, NULL},
    {MARKER("\x28\xb5\x2f\xfd"), compressed_open_zstd, NULL},
    {MARKER("PK\5\6"), entries_open_zip_end, NULL},
    {MARKER("7z\xbc\xaf\x27\x1c"), entries_open_7z, NULL},
    {MARKER("UnityFS\0"), unity_open_bundle, NULL},
    {MARKER("DCX\0"), dcx_open, NULL},
    {MARKER("\xe1\x12\x6f\x5a"), unreal_open_pak_end, NULL},
    {MARKER("CTAB"), container_open_constant_table, NULL},
    {MARKER("4458"), digits_open_hex, NULL},
    {MARKER("44 58"), digits_open_hex, NULL},
    {MARKER("\\x44\\x58"), digits_open_hex, NULL},
    {MARKER("eefieced"), digits_open_nibbles, NULL},
};

void formats_make_sieve(struct sieve *sieve)
{
    *sieve = (struct sieve){0};
    for (size_t i = 0; i < COUNT_OF(anywhere); i++)
        sieve_add(sieve, anywhere[i].marker, anywhere[i].marker_size);
    sieve_finish(sieve);
}

static uint64_t open_first(struct search *search, uint64_t offset, const struct format *formats, size_t count)
{
    uint8_t start[FORMATS_LONGEST_MARKER];
    dxl_bytes view = reader_view(search->reader, offset, sizeof start);
    if (!view.size)
        return 0;
    memcpy(start, view.data, (size_t)min_u64(view.size, sizeof start));
    for (const struct format *format = formats; format < formats + count; format++) {
        if (format->marker_size && (start[0] != (uint8_t)format->marker[0] || format->marker_size > view.size ||
                                    memcmp(start, format->marker, format->marker_size) != 0))
            continue;
        uint64_t end = format->open ? format->open(search, offset) : search_refuse(search, offset, format->refusal);
        if (end)
            return end;
    }
    return 0;
}

uint64_t formats_open_start(struct search *search, uint64_t offset)
{
    return open_first(search, offset, at_start, COUNT_OF(at_start));
}

uint64_t formats_open_marker(struct search *search, uint64_t offset)
{
    return open_first(search, offset, anywhere, COUNT_OF(anywhere));
}
