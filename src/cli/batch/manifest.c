/* The manifest, in JSON Lines: see docs/batch.md. Within a version, members are only added.
 *
 * It is also the record of what is up to date. A line's stamp is followed by all that only a translation can tell, so
 * the next run needs no parser: it copies the rest of the line that has the stamp which it computes.
 * Until a run finishes, a journal holds the same ends of lines for what it has done. */
#include "cli/batch/batch.h"
#include "system/system.h"

#define LINE_START "{\"version\":1,"
#define STAMP_MEMBER ",\"stamp\":\""
#define STAMP_DIGITS 16
#define NAME_HASH_SIZE 8
#define FLUSHED_AT ((uint32_t)256 << 10)

const char batch_stage_names[][3] = {"ps", "vs", "gs", "hs", "ds", "cs"};

static void print_bytes(struct text *text, const uint8_t *bytes, size_t size)
{
    char *out = text_reserve(text, 2 * size);
    for (size_t i = 0; i < size; i++) {
        *out++ = "0123456789abcdef"[bytes[i] >> 4];
        *out++ = "0123456789abcdef"[bytes[i] & 15];
    }
    text->chars.count += (uint32_t)(2 * size);
}

static void print_hash(struct text *text, uint64_t hash)
{
    text_hex(text, (uint32_t)(hash >> 32), 8);
    text_hex(text, (uint32_t)hash, 8);
}

static void print_offset(struct text *text, uint64_t offset)
{
    text_string(text, ",\"offset\":");
    if (offset <= UINT32_MAX)
        text_unsigned(text, (uint32_t)offset);
    else
        text_format(text, "%llu", (unsigned long long)offset);
}

static void print_profile(struct text *text, const struct batch_shader *shader)
{
    text_bytes(text, batch_stage_names[shader->stage], 2);
    text_bytes(text, (char[]){'_', (char)('0' + (shader->model >> 4)), '_', (char)('0' + (shader->model & 15))}, 4);
}

void batch_print_name(struct text *text, const struct batch_shader *shader, enum batch_product product)
{
    static const char *const extensions[BATCH_PRODUCTS] = {".spv", ".wgsl", ".json", ".dxbc"};
    print_profile(text, shader);
    text_char(text, '-');
    print_bytes(text, shader->sha1, NAME_HASH_SIZE);
    text_string(text, extensions[product]);
}

/* A byte that is not part of printable UTF-8 is escaped as the character with its number. */
void batch_print_json(struct text *text, const char *string)
{
    text_char(text, '"');
    for (size_t length; *string; string += length ? length : 1) {
        length = cli_printable_length(string);
        if (!length || *string == '"' || *string == '\\')
            text_char(text, '\\');
        if (length) {
            text_bytes(text, string, length);
        } else {
            text_char(text, 'u');
            text_hex(text, (uint8_t)*string, 4);
        }
    }
    text_char(text, '"');
}

static void print_nesting(struct text *text, const struct finder_place *place)
{
    if (!place->outer) {
        text_string(text, "\"path\":");
        batch_print_json(text, place->name);
        text_string(text, ",\"nesting\":[");
        return;
    }
    print_nesting(text, place->outer);
    text_string(text, place->outer->outer ? ",{\"format\":" : "{\"format\":");
    batch_print_json(text, place->format);
    print_offset(text, place->offset);
    if (place->name) {
        text_string(text, ",\"name\":");
        batch_print_json(text, place->name);
    }
    text_char(text, '}');
}

void batch_print_place(struct text *text, const struct finder_place *place)
{
    print_nesting(text, place);
    text_char(text, ']');
}

static void print_hashes(struct text *text, const struct batch_shader *shader)
{
    static const char *const dxvk_stages[] = {"fs.", "vs.", "gs.", "tcs.", "tes.", "cs."};
    text_string(text, ",\"hashes\":{\"checksum\":\"");
    print_bytes(text, shader->checksum, sizeof shader->checksum);
    text_string(text, "\",\"sha1\":\"");
    print_bytes(text, shader->sha1, sizeof shader->sha1);
    text_string(text, "\",\"dxvk\":\"");
    text_string(text, dxvk_stages[shader->stage]);
    print_bytes(text, shader->checksum, sizeof shader->checksum);
    text_string(text, "\",\"3dmigoto\":\"");
    print_hash(text, shader->migoto);
    text_string(text, "\"}");
}

static void print_result(struct text *text, const struct batch_shader *shader)
{
    if (shader->stamp) {
        text_string(text, STAMP_MEMBER);
        print_hash(text, shader->stamp);
        text_char(text, '"');
    }
    text_string(text, shader->result);
}

static void print_shader(struct text *text, const struct batch_shader *shader)
{
    text_string(text, ",\"size\":");
    text_unsigned(text, shader->size);
    text_string(text, ",\"profile\":\"");
    print_profile(text, shader);
    text_char(text, '"');
    print_hashes(text, shader);
    text_string(text, ",\"outputs\":[");
    for (unsigned left = shader->products; left; left &= left - 1) {
        text_string(text, left == shader->products ? "\"" : ",\"");
        batch_print_name(text, shader, lowest_bit(left));
        text_char(text, '"');
    }
    text_char(text, ']');
    print_result(text, shader);
}

uint32_t batch_intern(struct batch *batch, dxl_bytes string)
{
    struct work *work = &batch->work;
    for (uint64_t key = batch_fnv(string.size, string);; key++) {
        uint32_t index = map_get(&batch->string_indices, key);
        if (index == MAP_ABSENT) {
            char *copy = work_format(work, "%.*s", (int)string.size, (const char *)string.data);
            *ARRAY_PUSH(work, batch->strings) = copy;
            map_add(work, &batch->string_indices, key, batch->strings.count - 1);
            return batch->strings.count - 1;
        }
        const char *known = batch->strings.items[index];
        if (strlen(known) == string.size && !memcmp(known, string.data, string.size))
            return index;
    }
}

static const char *manifest_name(struct batch *batch)
{
    const struct batch_options *options = &batch->options;
    return options->shards == 1
               ? "manifest.jsonl"
               : work_format(&batch->work, "manifest.%u-of-%u.jsonl", options->shard + 1, options->shards);
}

static const char *journal_name(struct batch *batch)
{
    return work_format(&batch->work, ".%s.journal", manifest_name(batch));
}

static void remember(struct batch *batch, const char *line, size_t size)
{
    const char *stamp = strstr(line, STAMP_MEMBER);
    if (!stamp || strncmp(line, LINE_START, strlen(LINE_START)) != 0 || strcmp(line + size - 2, "}\n") != 0)
        return;
    stamp += strlen(STAMP_MEMBER);
    char *end;
    uint64_t key = strtoull(stamp, &end, 16);
    if (end != stamp + STAMP_DIGITS || *end != '"')
        return;
    uint32_t result = batch_intern(batch, (dxl_bytes){end + 1, (size_t)(line + size - 2 - (end + 1))});
    map_add(&batch->work, &batch->previous, key, result);
}

static void read_stamps(struct batch *batch, const char *name)
{
    int descriptor = openat(batch->folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    FILE *file = descriptor >= 0 ? fdopen(descriptor, "rb") : NULL;
    if (!file)
        return;
    struct text *line = &batch->scratch;
    line->chars.count = 0;
    for (char part[1024]; fgets(part, sizeof part, file);) {
        text_string(line, part);
        if (strchr(part, '\n')) {
            dxl_bytes whole = text_finish(line);
            remember(batch, whole.data, whole.size);
            line->chars.count = 0;
        }
    }
    fclose(file);
}

void batch_read_manifest(struct batch *batch)
{
    read_stamps(batch, manifest_name(batch));
    read_stamps(batch, journal_name(batch));
}

/* The journal only saves time, so a failure ends it and not the run. */
void batch_write_journal(struct batch *batch, const struct batch_shader *shader)
{
    struct batch_draft *journal = &batch->journal;
    struct text *text = &batch->scratch;
    text->chars.count = 0;
    if (journal->descriptor < 0 && !journal->error) {
        journal->descriptor =
            openat(batch->folder, journal_name(batch), O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK, 0666);
        journal->error = journal->descriptor < 0 ? errno : 0;
        text_string(text, "#\n"); /* spoils a line that an earlier run left unfinished */
    }
    text_string(text, LINE_START "\"journal\":true");
    print_result(text, shader);
    text_string(text, "}\n");
    batch_append(journal, text_finish(text));
}

static int compare_finds(const void *a, const void *b)
{
    const struct batch_find *first = a, *second = b;
    int order = strcmp(first->place, second->place);
    if (order || first->offset != second->offset)
        return order ? order : (first->offset > second->offset) - (first->offset < second->offset);
    if (first->shader && second->shader)
        return memcmp(first->shader->sha1, second->shader->sha1, BATCH_SHA1_SIZE);
    return strcmp(first->shader ? "" : first->problem, second->shader ? "" : second->problem);
}

void batch_write_manifest(struct batch *batch)
{
    if (batch->finds.count)
        qsort(batch->finds.items, batch->finds.count, sizeof *batch->finds.items, compare_finds);
    bool lists = batch->options.lists;
    const char *name = lists ? "standard output" : manifest_name(batch);
    struct text text = text_new(&batch->work, 2 * FLUSHED_AT);
    batch_lower_bar(batch);
    bool has_searched = batch->places || batch->paths.count > batch->unread;
    if (!lists && !has_searched && !faccessat(batch->folder, name, F_OK, 0)) {
        cli_message(NULL, "no file was searched, so %s stays as it was", name);
        return;
    }
    struct batch_draft draft = lists ? (struct batch_draft){.descriptor = STDOUT_FILENO} : batch_begin(batch, 0);
    for (uint32_t i = 0; i < batch->finds.count; i++) {
        const struct batch_find *find = &batch->finds.items[i];
        text_string(&text, LINE_START);
        text_string(&text, find->place);
        print_offset(&text, find->offset);
        if (find->shader)
            print_shader(&text, find->shader);
        else
            text_string(&text, find->problem);
        text_string(&text, "}\n");
        if (text.chars.count >= FLUSHED_AT || i + 1 == batch->finds.count) {
            batch_append(&draft, text_finish(&text));
            text.chars.count = 0;
        }
    }
    int error = lists ? draft.error : batch_commit(&draft, name);
    if (error)
        batch_stop(batch, name, "cannot write it", strerror(error));
    else if (!lists && has_searched)
        unlinkat(batch->folder, journal_name(batch), 0);
}
