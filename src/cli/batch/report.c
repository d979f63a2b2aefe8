/* What the user sees on standard error: progress, problems as they come, and the summary. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "cli/batch/manifest.h"
#include "cli/batch/report.h"
#include "cli/pick.h"
#include "system/system.h"

#define BAR_WIDTH 24
#define BAR_INTERVAL_MS 100
#define LINE_INTERVAL_MS 5000
#define MESSAGES_PER_CAUSE 10

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

void batch_lower_bar(struct batch *batch)
{
    if (batch->bar_is_up)
        fputs("\r\033[K", stderr);
    batch->bar_is_up = false;
}

/* A short run that nobody watches never asks for the sizes. */
static void measure_paths(struct batch *batch)
{
    struct stat status;
    for (uint32_t i = 0; i < batch->paths.count; i++)
        batch->total_bytes += stat(batch->paths.items[i], &status) ? 0 : (uint64_t)status.st_size;
    batch->is_measured = true;
}

static void print_progress(struct batch *batch)
{
    if (!batch->is_measured && !batch->is_searched)
        measure_paths(batch);
    uint64_t read = batch->read_bytes, total = batch->total_bytes;
    unsigned percent = total > read ? (unsigned)(100.0 * (double)read / (double)total) : 100;
    char counts[96], bar[BAR_WIDTH + 1] = {0};
    snprintf(counts, sizeof counts, "%u%% of %llu MiB, %u shader%s", percent, (unsigned long long)(total >> 20),
             batch->shaders.count, plural(batch->shaders.count));
    if (batch->is_searched) {
        uint32_t done = batch->translated + batch->current + batch->refused + batch->withheld;
        uint32_t linked = batch->linked + batch->unlinked, all = batch->pending.count + batch->pipelines.count;
        percent = all ? (unsigned)(100.0 * (done + linked) / all) : 100;
        snprintf(counts, sizeof counts, "%u%% of %u shader%s%s", percent, batch->pending.count,
                 plural(batch->pending.count), batch->pipelines.count ? " and their pipelines" : "");
    }
    if (!batch->shows_bar) {
        cli_message(NULL, "%s", counts);
        return;
    }
    memset(bar, '#', percent * BAR_WIDTH / 100);
    fprintf(stderr, "\r[%-*s] %s\033[K", BAR_WIDTH, bar, counts);
    batch->bar_is_up = true;
}

bool batch_advance(void *user, uint64_t bytes)
{
    struct batch *batch = user;
    if (bytes)
        batch->read_bytes += bytes;
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    uint64_t now = (uint64_t)time.tv_sec * 1000 + (uint64_t)time.tv_nsec / 1000000, due = batch->next_progress;
    uint64_t next = now + (batch->shows_bar ? BAR_INTERVAL_MS : LINE_INTERVAL_MS);
    if (now >= due && !batch->options.quiet && atomic_compare_exchange_strong(&batch->next_progress, &due, next) &&
        (due || batch->shows_bar)) {
        pthread_mutex_lock(&batch->lock);
        print_progress(batch);
        pthread_mutex_unlock(&batch->lock);
    }
    return !batch->stopped;
}

static void print_place(struct text *text, const struct finder_place *place)
{
    if (place->outer) {
        print_place(text, place->outer);
        text_string(text, " > ");
    }
    if (place->name)
        text_string(text, place->name);
    else
        text_format(text, "%s at 0x%llx", place->format, (unsigned long long)place->offset);
}

/* The library's message without what differs from shader to shader: its offset, and the numbers of registers. */
static void print_cause(struct text *text, const char *message)
{
    const char *colon = strstr(message, ": ");
    if (colon && !strncmp(message, "offset ", 7))
        message = colon + 2;
    for (const char *c = message; *c; c++) {
        size_t letters = strspn(c, "bcgmorstuvx"), digits = strspn(c + letters, "0123456789");
        bool starts_word = c == message || c[-1] == ' ';
        if (starts_word && letters && letters <= 2 && digits && !isalnum((unsigned char)c[letters + digits])) {
            text_format(text, "%.*s#", (int)letters, c);
            c += letters + digits - 1;
        } else {
            text_char(text, *c);
        }
    }
}

/* Returns how many there now are. */
static uint32_t count_cause(struct batch *batch, enum batch_problem kind, dxl_bytes cause)
{
    struct work *work = &batch->work;
    uint32_t string = batch_intern(batch, cause);
    uint64_t key = (uint64_t)string * BATCH_PROBLEMS + kind;
    if (map_add(work, &batch->cause_indices, key, batch->causes.count))
        *ARRAY_PUSH(work, batch->causes) = (struct batch_cause){batch->strings.items[string], kind, 0};
    return ++batch->causes.items[map_get(&batch->cause_indices, key)].count;
}

void batch_count_notes(struct batch *batch, const char *result)
{
    static const char member[] = "\"kind\":\"";
    while ((result = strstr(result, member))) {
        result += strlen(member);
        count_cause(batch, BATCH_NOTED, (dxl_bytes){result, strcspn(result, "\"")});
    }
}

void batch_keep(struct batch *batch, const char *name, const char *why)
{
    if (count_cause(batch, BATCH_KEPT, (dxl_bytes){why, strlen(why)}) > MESSAGES_PER_CAUSE)
        return;
    batch_lower_bar(batch);
    cli_message(work_format(&batch->work, "%s/%s", batch->options.folder, name), "kept: %s", why);
}

void batch_complain(struct batch *batch, const struct finder_place *place, uint64_t offset, enum batch_problem kind,
                    const char *message)
{
    struct text *text = &batch->scratch;
    text->chars.count = 0;
    print_cause(text, message);
    if (count_cause(batch, kind, text_finish(text)) > MESSAGES_PER_CAUSE)
        return;
    text->chars.count = 0;
    print_place(text, place);
    if (offset)
        text_format(text, " at 0x%llx", (unsigned long long)offset);
    batch_lower_bar(batch);
    cli_message(text_finish(text).data, "%s%s", kind == BATCH_WARNED ? "warning: " : "", message);
}

void batch_stop(struct batch *batch, const char *subject, const char *problem, const char *reason)
{
    batch_lower_bar(batch);
    if (!atomic_exchange(&batch->stopped, true))
        cli_message(subject, "%s: %s", problem, reason);
}

static int compare_causes(const void *a, const void *b)
{
    const struct batch_cause *first = a, *second = b;
    if (first->kind != second->kind)
        return first->kind < second->kind ? -1 : 1;
    if (first->count != second->count)
        return first->count > second->count ? -1 : 1;
    return strcmp(first->text, second->text);
}

static void print_totals(const struct batch *batch, uint32_t unopened)
{
    char found[160], withheld[64] = "", rest[64] = "";
    uint32_t count = batch->shaders.count, files = batch->paths.count;
    if (unopened)
        snprintf(rest, sizeof rest, "; %u more item%s could not be opened", unopened, plural(unopened));
    if (batch->withheld)
        snprintf(withheld, sizeof withheld, ", %u held back by a kept file", batch->withheld);
    snprintf(found, sizeof found, "%u distinct shader%s in %u place%s of %u file%s", count, plural(count),
             batch->places, plural(batch->places), files, plural(files));
    if (!count && unopened)
        cli_message(NULL, "%u item%s could not be opened, and there is nothing else to translate", unopened,
                    plural(unopened));
    else if (batch->options.lists || !count)
        cli_message(NULL, "%s%s", found, rest);
    else
        cli_message(NULL, "%s: %u done, %u up to date, %u refused%s%s", found, batch->translated, batch->current,
                    batch->refused, withheld, rest);
}

static void print_changes(const struct batch *batch)
{
    if (!batch->latest_records.count)
        return;
    if (batch->added || batch->changed || batch->newly_refused)
        cli_message(NULL, "since the last run: %u new, %u changed, %u newly refused", batch->added, batch->changed,
                    batch->newly_refused);
    else
        cli_message(NULL, "since the last run: no shader is new, changed or newly refused");
    if (batch->renewed)
        cli_message(NULL, "%u shader%s also had other outputs made again, so that code and reflection agree",
                    batch->renewed, plural(batch->renewed));
    if (batch->pruned)
        cli_message(NULL, "%u file%s pruned", batch->pruned, plural(batch->pruned));
    if (batch->orphan_count)
        cli_message(NULL, "%u orphan%s: the input has gone, and the outputs stay%s", batch->orphan_count,
                    plural(batch->orphan_count), batch->options.prunes ? "" : " until --prune removes them");
}

int batch_summarize(struct batch *batch)
{
    static const char *const labels[BATCH_PROBLEMS] = {"refused", "not opened", "kept", "warning", "notes of the kind"};
    batch_lower_bar(batch);
    if (batch->stopped) {
        cli_message(NULL, batch->options.bundle ? "stopped early, and the archive is not written"
                                                : "stopped early; the same command will go on from here");
        return CLI_REFUSED;
    }
    struct batch_cause *causes = batch->causes.items;
    uint32_t unopened = 0;
    for (uint32_t i = 0; i < batch->causes.count; i++)
        unopened += causes[i].kind == BATCH_UNOPENED ? causes[i].count : 0;
    print_totals(batch, unopened);
    bool is_unmatched =
        !batch->places && batch->options.shards == 1 && (cli_picks_variants() || cli_picks[CLI_PICK_HASH]);
    if (is_unmatched)
        cli_message(NULL, "no shader matches: `dxbc-lift FILE --list` shows what a file holds");
    if (batch->options.verifies && !batch->options.lists && batch->shaders.count)
        cli_message(NULL,
                    "verified: %u the same as the bytecode, %u with nothing to compare, %u different or unchecked",
                    batch->agreeing, batch->uncompared, batch->shaders.count - batch->agreeing - batch->uncompared);
    if (batch->options.links)
        cli_message(NULL, "%u pipeline%s linked, %u refused or held back", batch->linked, plural(batch->linked),
                    batch->unlinked);
    print_changes(batch);
    if (batch->causes.count)
        qsort(causes, batch->causes.count, sizeof *causes, compare_causes);
    for (uint32_t i = 0; i < batch->causes.count; i++)
        cli_message(NULL, "%7u %s: %s", causes[i].count, labels[causes[i].kind], causes[i].text);
    return batch->refused || batch->withheld || batch->unlinked || unopened || is_unmatched ? CLI_REFUSED : CLI_DONE;
}
