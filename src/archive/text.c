/* Text that lists a shader as numbers: the arrays of C and its relatives, in UTF-8 or UTF-16.
 *
 * A list is integers with only commas, white space and comments between them, so any brackets will do. It is bytes if
 * all of them fit one, and otherwise little-endian words. */
#include <ctype.h>
#include <stdlib.h>

#include "archive/search.h"

#define SNIFFED 256
#define LONGEST_NUMBER 40
#define END (-1)

struct cursor {
    struct search *search;
    bool scans; /* a stream cannot be read twice, so the scan follows just behind */
    uint64_t offset, scanned;
    const uint8_t *next;
    size_t left;
};

struct list {
    uint64_t offset;
    uint8_t *words;
    size_t count, capacity;
    bool is_wide;
    const char *failure;
};

static int peek(struct cursor *cursor)
{
    if (!cursor->left) {
        if (cursor->scans) {
            cursor->scanned = search_range(cursor->search, cursor->scanned, cursor->offset);
            cursor->offset = max_u64(cursor->offset, cursor->search->reader->start);
        }
        dxl_bytes view = reader_view(cursor->search->reader, cursor->offset, 1);
        cursor->next = view.data;
        cursor->left = (size_t)min_u64(view.size, READER_HISTORY / 2);
    }
    return cursor->left ? *cursor->next : END;
}

static int take(struct cursor *cursor)
{
    int c = peek(cursor);
    if (c != END) {
        cursor->next++;
        cursor->left--;
        cursor->offset++;
    }
    return c;
}

static void skip_line(struct cursor *cursor, int closing)
{
    for (int c; (c = take(cursor)) != END && c != '\n' && c != '\r' && c != closing;)
        continue;
}

/* After a slash. Returns whether it started a comment. */
static bool skip_comment(struct cursor *cursor)
{
    int kind = peek(cursor);
    if (kind == '/')
        skip_line(cursor, END);
    if (kind == '*') {
        take(cursor);
        for (int c; (c = take(cursor)) != END && (c != '*' || peek(cursor) != '/');)
            continue;
        take(cursor);
    }
    return kind == '/' || kind == '*';
}

/* Reads a word that starts with `first`, and returns whether it is an integer of 32 bits. */
static bool read_number(struct cursor *cursor, int first, uint32_t *number)
{
    char word[LONGEST_NUMBER + 1] = {(char)first};
    size_t size = 1;
    while (isalnum(peek(cursor)) || peek(cursor) == '_' || peek(cursor) == '.') {
        int c = take(cursor);
        if (size < LONGEST_NUMBER)
            word[size++] = (char)c;
    }
    if (first != '-' && !isdigit(first))
        return false;
    char *end;
    long long value = strtoll(word, &end, 0);
    *number = (uint32_t)value;
    return end > word && !end[strspn(end, "uUlL")] && value >= INT32_MIN && value <= UINT32_MAX;
}

static void add(struct list *list, uint32_t number, uint64_t limit)
{
    if (list->count == list->capacity && !list->failure) {
        size_t capacity = list->capacity ? list->capacity * 2 : 1024;
        uint8_t *grown = capacity <= limit ? realloc(list->words, capacity * 4) : NULL;
        if (grown) {
            list->words = grown;
            list->capacity = capacity;
        } else {
            list->failure = capacity <= limit ? reader_no_memory : reader_past_block_limit;
        }
    }
    if (list->failure)
        return;
    store_u32(list->words + 4 * list->count++, number);
    list->is_wide |= number > UINT8_MAX && number < (uint32_t)INT8_MIN;
}

static void finish_list(struct search *search, struct list *list)
{
    size_t size = list->is_wide ? list->count * 4 : list->count;
    if (size >= DXBC_HEADER_SIZE) {
        for (size_t i = 0; !list->is_wide && i < size; i++)
            list->words[i] = list->words[i * 4];
        struct reader bytes = reader_of_memory(search->reader->origin, list->words, size);
        bytes.failure = list->failure;
        search_entry(search, "array", NULL, list->offset, &bytes);
    }
    *list = (struct list){.words = list->words, .capacity = list->capacity};
}

/* Returns how far it has scanned. */
static uint64_t search_lists(struct search *search)
{
    struct cursor cursor = {search, .scans = !reader_is_seekable(search->reader)};
    struct list list = {0};
    /* A NUL ends the text, which may have been only the first lines of a binary file. */
    for (int c; (c = take(&cursor)) > 0;) {
        if (c <= ' ' || c == ',' || c == '\\' || c >= 0x80 || (c == '/' && skip_comment(&cursor)))
            continue;
        uint64_t offset = cursor.offset - 1;
        uint32_t number;
        if ((isalnum(c) || c == '-' || c == '_') && read_number(&cursor, c, &number)) {
            list.offset = list.count ? list.offset : offset;
            add(&list, number, min_u64(search->reader->origin->host->block_limit, SIZE_MAX / 8));
            continue;
        }
        if (list.count)
            finish_list(search, &list);
        if (c == '"')
            skip_line(&cursor, '"');
    }
    finish_list(search, &list);
    free(list.words);
    return cursor.scanned;
}

/* Whether every `stride`th byte is as in text. */
static bool is_text(const uint8_t *data, size_t size, size_t stride)
{
    for (size_t i = 0; i < size; i += stride) {
        if (data[i] < '\t' || (data[i] > '\r' && data[i] < ' '))
            return false;
    }
    return true;
}

/* Whether this is UTF-16 with each character's low byte at `low`. */
static bool is_wide_text(const uint8_t *data, size_t size, unsigned low)
{
    if (data[low] == 0xff && data[!low] == 0xfe && !data[2 + !low])
        return true;
    for (size_t i = !low; i < size; i += 2) {
        if (data[i])
            return false;
    }
    return is_text(data + low, size - low, 2);
}

struct wide_text {
    struct reader *reader;
    unsigned low;
};

/* Only ASCII matters, so every other character becomes a space. */
static size_t produce_narrow(struct reader *narrow, uint8_t *out, size_t room)
{
    const struct wide_text *wide = narrow->state;
    dxl_bytes view = reader_view(wide->reader, (narrow->start + narrow->length) * 2, 2);
    const uint8_t *data = view.data;
    size_t count = (size_t)min_u64(view.size / 2, room);
    for (size_t i = 0; i < count; i++, data += 2)
        out[i] = data[!wide->low] || data[wide->low] >= 0x80 ? ' ' : data[wide->low];
    return count;
}

uint64_t text_open(struct search *search, uint64_t offset)
{
    struct reader *reader = search->reader;
    dxl_bytes view = reader_view(reader, offset, SNIFFED);
    size_t size = (size_t)min_u64(view.size, SNIFFED);
    if (size < DXBC_HEADER_SIZE)
        return 0;
    bool little = is_wide_text(view.data, size, 0), wide = little || is_wide_text(view.data, size, 1);
    if (!wide)
        return is_text(view.data, size, 1) ? search_lists(search) : 0;
    struct wide_text text = {reader, !little};
    struct reader narrow = reader_of_stream(reader->origin, produce_narrow, &text, READER_UNKNOWN);
    search_entry(search, "utf-16", NULL, offset, &narrow);
    reader_close(&narrow);
    return 0;
}
