/* Unreal Engine's shader archives, and the LZ4 records in its materials. Neither has a marker, nor says how an entry
 * is compressed. Its inline zlib streams need nothing of their own. */
#include "archive/search.h"
#include "base/options.h"

#define HASH_SIZE 20
#define STAGE_COUNT 16
#define LARGEST_STREAMED_TABLE ((uint64_t)64 << 20)
#define LARGEST_INLINE_CODE ((uint32_t)16 << 20)
#define ENTRIES_PER_RUN 64
#define LARGEST_PAK_FOOTER 256

/* The arrays of each version. An entry ends in a stored size, a size and a stage, after an offset. */
static const struct layout {
    uint8_t records[6]; /* each array's record size */
    uint8_t entries;    /* which array has them */
    uint8_t offset_size;
} layouts[] = {{{33}, 0, 4}, {{37}, 0, 8}, {{20, 20, 16, 17, 16, 4}, 3, 8}};

struct library {
    const struct search *search;
    const struct layout *layout;
    uint64_t entries, code;
    uint32_t count;
};

/* Opens the block in whichever way works. Oodle is tested last, since an LZ4 block can start like it. */
static void unpack_entry(struct unpack *unpack, struct reader *reader, struct packed *packed)
{
    const uint8_t *start = reader_get(reader, packed->offset, 2);
    uint8_t first = start ? start[0] : 0;
    bool has_zlib_header = first == 0x78 && (first << 8 | start[1]) % 31 == 0;
    if (packed->stored == packed->size)
        packed->packing = PACKING_STORED;
    else if (has_zlib_header && unpack_may_inflate(reader_view(reader, packed->offset, 1024), PACKING_ZLIB))
        packed->packing = PACKING_ZLIB;
    else
        packed->packing = PACKING_LZ4;
    unpack_open(unpack, reader, packed);
    if (packed->packing == PACKING_LZ4 && unpack->output.failure == unpack_damaged && (first & 0x3f) == 0x0c)
        unpack->output.failure = unpack_oodle;
}

static void search_code(const struct search *search, struct packed *packed)
{
    struct unpack unpack;
    unpack_entry(&unpack, search->reader, packed);
    search_entry(search, "unreal", NULL, packed->offset, &unpack.output);
    unpack_close(&unpack);
}

/* A stream must keep its start, in case it turns out to be something else. */
static const uint8_t *peek(struct reader *reader, uint64_t offset, size_t size)
{
    if (reader_is_seekable(reader))
        return reader_get(reader, offset, size);
    const uint8_t *all = offset < LARGEST_STREAMED_TABLE ? reader_get(reader, 0, offset + size) : NULL;
    return all ? all + offset : NULL;
}

/* Reads an entry, with its offset counted from the code. Returns false unless it is plausible. */
static bool read_entry(const struct library *library, struct reader *reader, uint32_t index, struct packed *packed)
{
    const struct layout *layout = library->layout;
    size_t record = layout->records[layout->entries];
    const uint8_t *end = peek(reader, library->entries + (uint64_t)index * record, record);
    if (!end)
        return false;
    end += record;
    const uint8_t *offset = end - 9 - layout->offset_size;
    *packed = (struct packed){.offset = layout->offset_size == 8 ? load_u64(offset) : load_u32(offset),
                              .stored = load_u32(end - 9),
                              .size = load_u32(end - 5)};
    return end[-1] < STAGE_COUNT && packed->stored - 1 < LIMIT_CONTAINER_SIZE && packed->size &&
           packed->offset < UINT64_MAX / 4;
}

/* Returns the file's size as its table has it, or 0. */
static uint64_t read_table(struct library *library, struct reader *reader, uint64_t position)
{
    const struct layout *layout = library->layout;
    for (size_t i = 0; i < COUNT_OF(layout->records) && layout->records[i]; i++) {
        const uint8_t *count = peek(reader, position, 4);
        if (!count)
            return 0;
        if (i == layout->entries) {
            library->entries = position + 4;
            library->count = load_u32(count);
        }
        position += 4 + (uint64_t)load_u32(count) * layout->records[i];
    }
    library->code = position;
    uint64_t end = 0, stored = 0;
    for (uint32_t i = 0; i < library->count; i++) {
        struct packed packed;
        if (position > reader->size || !read_entry(library, reader, i, &packed))
            return 0;
        end = max_u64(end, position + packed.offset + packed.stored);
        stored += packed.stored;
    }
    /* Where the real size cannot confirm it, the entries must fill the code. */
    return reader->size != READER_UNKNOWN || position + stored >= end ? end : 0;
}

static void search_run(struct worker *worker, void *argument, size_t run)
{
    const struct library *library = argument;
    struct reader table = reader_part(library->search->reader, 0, READER_UNKNOWN), code = table;
    struct search search = *library->search;
    search.worker = worker;
    search.reader = &code;
    for (size_t i = run * ENTRIES_PER_RUN; i < min_u64((run + 1) * ENTRIES_PER_RUN, library->count); i++) {
        struct packed packed;
        if (code.origin->abandoned || !read_entry(library, &table, (uint32_t)i, &packed))
            break;
        packed.offset += library->code;
        search_code(&search, &packed);
    }
    reader_close(&table);
    reader_close(&code);
}

uint64_t unreal_open_archive(struct search *search, uint64_t offset)
{
    struct reader *reader = search->reader;
    const uint8_t *first = reader_get(reader, offset, 4);
    uint32_t version = first ? load_u32(first) : 0;
    struct library library = {search, .layout = &layouts[version < COUNT_OF(layouts) ? version : 0]};
    uint64_t size = library.layout != layouts ? read_table(&library, reader, offset + 4) : 0;
    if (!size || (size != reader->size && reader->size != READER_UNKNOWN)) { /* the oldest starts with its count */
        library.layout = layouts;
        size = read_table(&library, reader, offset);
    }
    if (!size || (size != reader->size && reader->size != READER_UNKNOWN))
        return 0;
    if (!reader_is_seekable(reader) && size > reader->origin->host->block_limit)
        return search_refuse(search, offset, "an Unreal archive past the size limit inside another: unpack that first");
    if (!reader_is_seekable(reader))
        reader_view(reader, 0, (size_t)min_u64(size + 1, SIZE_MAX / 2));
    if (!reader_is_seekable(reader) || size != reader->size)
        return 0;
    crew_each(search->worker, (library.count - 1) / ENTRIES_PER_RUN + 1, search_run, &library);
    return SEARCH_REST;
}

/* ---- Inline code: a count, as many hashes, the count again, and as many records ---- */

/* A record is a stored size, the code, a size and a stage. Returns its end, or 0. */
static uint64_t read_record(struct reader *reader, uint64_t offset, struct packed *packed)
{
    const uint8_t *bytes = reader_get(reader, offset, 4);
    *packed = (struct packed){.offset = offset + 4, .stored = bytes ? load_u32(bytes) : 0};
    if (packed->stored < DXBC_HEADER_SIZE || packed->stored > LARGEST_INLINE_CODE)
        return 0;
    bytes = reader_get(reader, packed->offset + packed->stored, 5);
    packed->size = bytes ? load_u32(bytes) : 0;
    if (packed->size < packed->stored || packed->size > LARGEST_INLINE_CODE || bytes[4] >= STAGE_COUNT)
        return 0;
    return packed->offset + packed->stored + 5;
}

static bool has_tag(struct reader *reader, const struct packed *packed)
{
    size_t size = (size_t)min_u64(packed->stored, 4096);
    const uint8_t *code = reader_get(reader, packed->offset, size);
    for (size_t i = 0; code && i + 4 <= size; i++) {
        if (load_u32(code + i) == DXBC_MAGIC)
            return true;
    }
    return false;
}

static uint64_t open_records(const struct search *search, uint64_t first, uint32_t count)
{
    struct packed packed;
    uint64_t end = read_record(search->reader, first, &packed);
    if (!end || !has_tag(search->reader, &packed))
        return 0;
    for (uint32_t i = 1; end && i < count; i++)
        end = read_record(search->reader, end, &packed);
    for (uint64_t at = first; at && at < end;) {
        at = read_record(search->reader, at, &packed);
        if (at && packed.stored != packed.size) /* the scan has found the stored ones */
            search_code(search, &packed);
    }
    return end;
}

bool unreal_sweep(struct search *search)
{
    const size_t reach = 8 + (size_t)UINT16_MAX * HASH_SIZE, step = (size_t)4 << 20;
    struct reader records = reader_part(search->reader, 0, READER_UNKNOWN);
    struct search inner = *search;
    inner.reader = &records;
    bool found = false;
    for (uint64_t offset = 0; !records.origin->abandoned;) {
        dxl_bytes view = reader_view(search->reader, offset, step + reach);
        const uint8_t *data = view.data;
        if (view.size < DXBC_HEADER_SIZE)
            break;
        uint64_t at = 0;
        while (at < min_u64(view.size - 4, step)) {
            uint32_t count = load_u32(data + at);
            uint64_t again = at + 4 + (uint64_t)count * HASH_SIZE, end = 0;
            if (count - 1 < UINT16_MAX && again + 4 <= view.size && load_u32(data + again) == count)
                end = open_records(&inner, offset + again + 4, count);
            found |= end != 0;
            at = end ? end - offset : at + 1;
        }
        offset += at;
    }
    reader_close(&records);
    return found;
}

/* A .pak is scanned like any file, but its footer tells when that cannot work. */
uint64_t unreal_open_pak_end(struct search *search, uint64_t offset)
{
    dxl_bytes view = offset ? reader_view(search->reader, offset - 1, LARGEST_PAK_FOOTER) : (dxl_bytes){0};
    const uint8_t *footer = view.data;
    if (view.size < 45 || view.size >= LARGEST_PAK_FOOTER || load_u32(footer + 5) - 4 > 16)
        return 0;
    if (footer[0] == 1)
        return search_refuse(search, 0, "an encrypted Unreal .pak: unpack it with the game's key first");
    for (size_t i = 45; i + 5 <= view.size; i++) {
        if (!memcmp(footer + i, "Oodle", 5))
            return search_refuse(search, 0, unpack_oodle);
    }
    return 0;
}
