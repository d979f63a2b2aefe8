/* A place is first offered whole to the formats that are known by their start, and what they leave is scanned for
 * markers. A large seekable place is scanned in segments of a fixed size, whatever the number of threads. */
#include "archive/search.h"

#define SEGMENT_SIZE ((uint64_t)8 << 20)

/* A stream that ends within this many bytes is as good as seekable. */
#define HELD_WHOLE ((size_t)4 << 20)

/* What a place or a problem takes of the file's allowance, in bytes. Broken streams are searched and then scanned, so a
 * few that overlap hold one tiny place for each way to choose among them. */
#define FIXED_COST 4096

void search_report(const struct search *search, uint64_t offset, enum finder_problem problem, const char *cause)
{
    struct origin *origin = search->reader->origin;
    if (origin_spend(origin, FIXED_COST, true))
        origin->host->problem(origin->host->user, search->place, offset, problem, cause);
}

uint64_t search_refuse(const struct search *search, uint64_t offset, const char *cause)
{
    bool failed = cause == reader_no_memory || search->reader->origin->unreadable;
    search_report(search, offset, failed ? FINDER_FAILED : FINDER_UNOPENED, cause);
    return 0;
}

uint64_t search_range(struct search *search, uint64_t offset, uint64_t end)
{
    struct reader *reader = search->reader;
    while (offset < end) {
        if (!reader->is_file) /* a format may have led a stream on before it gave up */
            offset = max_u64(offset, reader->start);
        dxl_bytes view = reader_view(reader, offset, FORMATS_LONGEST_MARKER);
        if (view.size < FORMATS_LONGEST_MARKER || reader->origin->abandoned)
            return SEARCH_REST;
        size_t count = (size_t)min_u64(view.size - FORMATS_LONGEST_MARKER + 1, end - min_u64(offset, end));
        size_t found = sieve_next(search->sieve, view.data, count);
        offset += found;
        if (found < count)
            offset = max_u64(offset + 1, formats_open_marker(search, offset));
    }
    return offset;
}

struct segments {
    const struct search *whole;
    uint64_t start;
    atomic_uint debris;
};

static void scan_segment(struct worker *worker, void *argument, size_t index)
{
    struct segments *segments = argument;
    const struct search *whole = segments->whole;
    struct reader reader = reader_part(whole->reader, 0, READER_UNKNOWN);
    struct search search = {worker, whole->sieve, .place = whole->place, .reader = &reader};
    uint64_t start = segments->start + index * SEGMENT_SIZE;
    search_range(&search, start, start + SEGMENT_SIZE);
    container_share_haul(&search);
    if (reader.failure)
        search_refuse(&search, start, reader.failure);
    segments->debris |= search.debris;
    reader_close(&reader);
}

static void scan(struct search *search, uint64_t offset)
{
    struct reader *reader = search->reader;
    if (!offset) /* what starts a file often fills it, and segments would scan it for nothing */
        offset = search_range(search, 0, 1);
    if (offset >= reader->size)
        return;
    if (reader_is_seekable(reader) && reader->size - offset > SEGMENT_SIZE) {
        struct segments segments = {search, offset, 0};
        crew_each(search->worker, (size_t)((reader->size - offset - 1) / SEGMENT_SIZE + 1), scan_segment, &segments);
        search->debris |= segments.debris;
    } else {
        search_range(search, offset, SEARCH_REST);
    }
    bool explained = search->debris && reader_is_seekable(reader) && unreal_sweep(search);
    if (search->debris & SEARCH_DEBRIS_HEADER && !explained)
        search_report(search, 0, FINDER_SUSPECT, "pieces of shaders that are cut off, or packed in an unknown way");
}

static void examine(struct search *search)
{
    if (!origin_spend(search->reader->origin, FIXED_COST, true))
        return;
    if (search->reader->produce)
        reader_view(search->reader, 0, HELD_WHOLE);
    if (search->reader->size >= 4)
        scan(search, formats_open_start(search, 0));
    container_share_haul(search);
}

void search_all(struct search *search)
{
    examine(search);
    reader_drain(search->reader);
    if (search->reader->failure)
        search_refuse(search, 0, search->reader->failure);
}

static bool is_too_deep(const struct search *search)
{
    unsigned depth = 0;
    for (const struct finder_place *place = search->place; place->outer; place = place->outer)
        depth++;
    uint32_t limit = search->reader->origin->host->depth_limit;
    bool too_deep = depth > (limit ? limit : FINDER_DEFAULT_DEPTH);
    if (too_deep)
        search_refuse(search, 0,
                      limit ? "archives nested past the limit that --max-archive-depth sets"
                            : "archives nested past the limit of 8: see --max-archive-depth");
    return too_deep;
}

void search_inside(const struct search *search, const struct finder_place *place, struct reader *reader)
{
    struct search inner = {search->worker, search->sieve, .place = place, .reader = reader};
    if (is_too_deep(&inner))
        return;
    examine(&inner);
    reader_drain(reader);
}

void search_entry(const struct search *search, const char *format, const char *name, uint64_t offset,
                  struct reader *reader)
{
    struct finder_place place = {search->place, format, name, offset};
    struct search inner = {search->worker, search->sieve, .place = &place, .reader = reader};
    if (!is_too_deep(&inner))
        search_all(&inner);
}

void search_packed(const struct search *search, const char *format, const struct packed *packed)
{
    struct unpack unpack;
    unpack_open(&unpack, search->reader, packed);
    search_entry(search, format, NULL, packed->offset, &unpack.output);
    unpack_close(&unpack);
}
