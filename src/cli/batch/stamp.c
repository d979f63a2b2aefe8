/* A stamp is a hash of the input, the options, the translator and the outputs: if it comes out as the manifest has it,
 * nothing needs doing.
 *
 * A line from release 0.1.0 has a stamp and no digests. Its files are known to be unedited only if that stamp can be
 * made again, which takes the options of its run. Those are guessed, and a wrong guess cannot match. */
#include "api/context.h"
#include "archive/unpack.h"
#include "base/options.h"
#include "cli/batch/history.h"
#include "dxbc/checksum.h"

uint64_t batch_digest(dxl_bytes file)
{
    uint32_t crc;
    unpack_crc32(file, &crc); /* the run has made sure of zlib */
    return (uint64_t)file.size << 32 | crc;
}

static uint64_t begin(unsigned products, bool verifies)
{
    return hash_mix(products, (uint64_t)verifies << 32);
}

static uint64_t add_key(uint64_t stamp, const uint8_t key[DXL_CACHE_KEY_SIZE])
{
    for (size_t i = 0; i < DXL_CACHE_KEY_SIZE; i += 4)
        stamp = hash_mix(stamp, load_u32(key + i));
    return stamp;
}

static uint64_t stamp_translator(struct batch_thread *thread, const dxl_options *translation, dxl_target target)
{
    bool is_common = translation == thread->batch->options.translation;
    if (is_common && thread->common_stamps[target])
        return thread->common_stamps[target];
    uint8_t key[DXL_CACHE_KEY_SIZE];
    dxl_status status = api_options_key(thread->context, target, translation, key);
    if (status != DXL_OK)
        work_fail(&thread->work, status, "%s", dxl_context_error(thread->context));
    uint64_t stamp = add_key(1, key);
    if (is_common)
        thread->common_stamps[target] = stamp;
    return stamp;
}

uint64_t batch_stamp_request(struct batch_thread *thread, const dxl_options *translation,
                             const struct batch_shader *shader, unsigned products, unsigned targets)
{
    uint64_t stamp = add_key(begin(products, thread->batch->options.verifies), shader->sha1);
    for (; targets; targets &= targets - 1)
        stamp = hash_mix(stamp, stamp_translator(thread, translation, lowest_bit(targets)));
    return stamp;
}

uint64_t batch_stamp_files(uint64_t stamp, unsigned products, const uint64_t digests[BATCH_PRODUCTS])
{
    for (; products; products &= products - 1)
        stamp = hash_mix(stamp, digests[lowest_bit(products)]);
    return stamp;
}

/* ---- The stamps of 0.1.0 ---- */

/* Its version and the ID of its sources; then the numbers among its options, in the order of its cache key, each with
 * its default and the range of the values that are tried. */
static const char old_translator[] = "0.1.0\0"
                                     "688239029 2106281";
#define NUMBER(member, ...)                        \
    {                                              \
        offsetof(dxl_options, member), __VA_ARGS__ \
    }
static const struct {
    size_t offset;
    uint32_t usual, least, count;
} old_numbers[] = {
    NUMBER(exact, 0, 0, 2),
    NUMBER(strict, 0, 0, 2),
    NUMBER(check_checksum, 0, 0, 0),
    NUMBER(debug_names, 0, 0, 2),
    NUMBER(sample_count, 1, 1, 0),
    NUMBER(spirv_version, 13, 13, 4),
    NUMBER(bounds_checks, 0, 0, 2),
    NUMBER(compact_layout, 0, 0, 2),
    NUMBER(draw_bases, 0, 0, 3),
    NUMBER(flip_y, 0, 0, 2),
    NUMBER(point_size, 0, 0, 2),
    NUMBER(clip_distances, 0xff, 0, 0),
    NUMBER(rasterized_stream, 0, 0, 0),
    NUMBER(dual_source, 0, 0, 2),
    NUMBER(unbound_targets, 0, 0, 0),
    NUMBER(link_by_semantic, 0, 0, 0),
    NUMBER(keep_layout, 0, 0, 2),
    NUMBER(typed_buffers, 0, 0, 2),
    NUMBER(max_size, 64 << 20, 0, 0),
    NUMBER(max_instructions, 1000000, 0, 0),
    NUMBER(max_nesting, 256, 0, 0),
    NUMBER(max_call_depth, 32, 0, 0),
    NUMBER(topology, 0, 0, 0),
    NUMBER(unbounded_count, 0, 0, 0),
    NUMBER(long_constants, 0, 0, 2),
};
#define MOST_DEPARTURES 3

struct guess {
    const struct batch_record *record;
    const uint64_t *digests;
    struct text message; /* of the cache key */
    uint32_t target;     /* where the message has it; the numbers follow */
};

static void add_word(struct text *text, uint32_t word)
{
    store_u32(text_reserve(text, 4), word);
    text->chars.count += 4;
}

/* With the options of this run, or with NULL the defaults. */
static void start_guess(struct guess *guess, dxl_bytes container, const dxl_options *options)
{
    struct text *text = &guess->message;
    uint8_t checksum[DXBC_CHECKSUM_SIZE];
    dxbc_checksum(container.data, (uint32_t)container.size, DXBC_CHECKSUM_RETAIL, checksum);
    text->chars.count = 0;
    add_word(text, 0);
    text_bytes(text, (const char *)checksum, sizeof checksum);
    text_bytes(text, old_translator, sizeof old_translator);
    guess->target = text->chars.count;
    add_word(text, 0);
    for (size_t i = 0; i < COUNT_OF(old_numbers); i++) {
        uint32_t number = old_numbers[i].usual;
        if (options)
            memcpy(&number, (const char *)options + old_numbers[i].offset, sizeof number);
        bool is_newer = number < old_numbers[i].least ||
                        (old_numbers[i].count && number >= old_numbers[i].least + old_numbers[i].count);
        add_word(text, is_newer ? old_numbers[i].usual : number);
    }
    add_word(text, 0);
    for (uint32_t i = 0; options && i < options->setting_count; i++) {
        const struct setting *setting = &options->settings[i];
        const uint32_t *key = setting->key;
        const uint32_t words[] = {setting->kind, key[0], key[1], key[2], key[3], key[4], setting->value};
        for (size_t k = 0; k < COUNT_OF(words); k++)
            add_word(text, words[k]);
        text_bytes(text, setting->name, strlen(setting->name) + 1);
        text_bytes(text, setting->text, strlen(setting->text) + 1);
    }
}

static bool matches(const struct guess *guess)
{
    const struct batch_record *record = guess->record;
    uint64_t stamp = begin(record->outputs, strstr(record->result, ",\"verify\":"));
    for (unsigned left = batch_targets(record->outputs); left; left &= left - 1) {
        uint8_t key[DXL_CACHE_KEY_SIZE];
        store_u32(guess->message.chars.items + guess->target, lowest_bit(left));
        dxbc_checksum(guess->message.chars.items, guess->message.chars.count, DXBC_CHECKSUM_RETAIL, key);
        stamp = add_key(stamp, key);
    }
    return batch_stamp_files(stamp, record->outputs, guess->digests) == record->stamp;
}

/* Tries every way of giving other values to `departures` of the numbers from `first` on. */
static bool search(struct guess *guess, size_t first, unsigned departures)
{
    if (!departures)
        return matches(guess);
    bool found = false;
    for (size_t i = first; !found && i < COUNT_OF(old_numbers); i++) {
        char *word = guess->message.chars.items + guess->target + 4 + 4 * i;
        uint32_t given = load_u32(word);
        for (uint32_t k = 0; !found && k < old_numbers[i].count; k++) {
            store_u32(word, old_numbers[i].least + k);
            found = old_numbers[i].least + k != given && search(guess, i + 1, departures - 1);
        }
        store_u32(word, given);
    }
    return found;
}

bool batch_old_stamp_holds(struct batch_thread *thread, dxl_bytes container, const struct batch_record *record,
                           const uint64_t digests[BATCH_PRODUCTS])
{
    struct guess guess = {record, digests, .message = text_new(&thread->work, 256)};
    for (unsigned attempt = 0; record->stamp && attempt < 2 * (MOST_DEPARTURES + 1); attempt++) {
        start_guess(&guess, container, attempt % 2 ? thread->batch->options.translation : NULL);
        if (search(&guess, 0, attempt / 2))
            return true;
    }
    return false;
}
