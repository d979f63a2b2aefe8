/* What happens to each shader and each problem that the finder meets. */
#include "config.h"

#include <zlib.h>

#include "cli/batch/batch.h"
#include "dxbclift-reflect.h"
#include "system/system.h"

/* Products that are a target's code have its number. */
_Static_assert((int)BATCH_SPIRV == DXL_TARGET_SPIRV && (int)BATCH_WGSL == DXL_TARGET_WGSL, "products and targets");
#define BOTH_TARGETS (DXL_REFLECT_SPIRV | DXL_REFLECT_WGSL)

static const char *const step_names[] = {"spirv", "wgsl", "reflect", "extract", "verify"};
enum { VERIFY_STEP = BATCH_PRODUCTS, STEPS };

struct job {
    struct batch_thread *thread;
    const struct finder_place *place;
    const struct finder_shader *found;
    uint8_t sha1[BATCH_SHA1_SIZE];
    dxl_bytes place_members;
    struct batch_shader *shader; /* NULL if it is a duplicate */

    const char *names[BATCH_PRODUCTS];
    dxl_bytes old[BATCH_PRODUCTS]; /* what the folder has */
    dxl_shader *lifted;
    uint64_t stamp;
    struct text result;
    const char *errors[STEPS], *verdict;
    uint32_t previous;   /* the result in the last manifest, or MAP_ABSENT */
    const char *unsaved; /* the name of a file whose failure ends the run */
    int write_error;
};

/* The shard goes by the checksum, which costs nothing to read. */
static bool is_wanted(const struct batch_options *options, const struct finder_shader *found)
{
    uint32_t hash = load_u32((const uint8_t *)found->container.data + DXBC_HEADER_CHECKSUM);
    return options->stages >> found->stage & 1 && hash % options->shards == options->shard;
}

static void claim(struct work *work, void *argument)
{
    struct job *job = argument;
    struct batch *batch = job->thread->batch;
    uint64_t key = (uint64_t)load_u32(job->sha1) << 32 | load_u32(job->sha1 + 4);
    uint32_t first = map_get(&batch->shaders, key);
    if (first == MAP_ABSENT) {
        job->shader = WORK_ZEROED(work, struct batch_shader, 1);
        memcpy(job->shader->sha1, job->sha1, sizeof job->sha1);
    }
    struct batch_find find = {work_copy(work, job->place_members.data, job->place_members.size + 1, 1),
                              job->found->offset,
                              .shader = job->shader ? job->shader : batch->finds.items[first].shader};
    if (memcmp(find.shader->sha1, job->sha1, sizeof job->sha1) != 0) {
        find.shader = NULL;
        find.problem = ",\"error\":\"another shader has the same name\"";
        batch_complain(batch, job->place, find.offset, BATCH_UNOPENED, "another shader has the same name");
    }
    *ARRAY_PUSH(work, batch->finds) = find;
    map_add(work, &batch->shaders, key, batch->finds.count - 1);
    batch->places++;
}

/* ---- Stamps ---- */

static uint64_t stamp_word(uint64_t stamp, uint64_t word)
{
    stamp = (stamp ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return stamp ^ stamp >> 32;
}

static uint64_t stamp_output(uint64_t stamp, dxl_bytes output)
{
    return stamp_word(stamp, (uint64_t)output.size << 32 | crc32_z(0, output.data, output.size));
}

/* The targets that are written, or else both, as reflection has it. */
static unsigned targets_of(const struct batch_options *options)
{
    return options->products & BOTH_TARGETS ? options->products & BOTH_TARGETS : BOTH_TARGETS;
}

static uint64_t stamp_request(struct work *work, const struct job *job)
{
    const struct batch_options *options = &job->thread->batch->options;
    uint64_t stamp = stamp_word(options->products, (uint64_t)options->verifies << 32);
    for (unsigned left = targets_of(options); left; left &= left - 1) {
        uint8_t key[DXL_CACHE_KEY_SIZE];
        dxl_status status = dxl_cache_key(job->thread->context, job->found->container.data, job->found->container.size,
                                          lowest_bit(left), options->translation, key);
        if (status == DXL_ERROR_OUT_OF_MEMORY)
            work_fail(work, status, "out of memory");
        for (size_t i = 0; status == DXL_OK && i < sizeof key; i += 4) /* else the translation fails too */
            stamp = stamp_word(stamp, load_u32(key + i));
    }
    return stamp;
}

/* Reads what the folder has, and looks for it in the last manifest. */
static bool is_current(struct work *work, struct job *job)
{
    const struct batch *batch = job->thread->batch;
    uint64_t stamp = job->stamp;
    bool complete = true;
    for (unsigned left = batch->options.products; left; left &= left - 1) {
        enum batch_product product = lowest_bit(left);
        struct text name = text_new(work, BATCH_LONGEST_NAME);
        batch_print_name(&name, job->shader, product);
        job->names[product] = text_finish(&name).data;
        job->old[product] = batch_read(batch, work, job->names[product]);
        complete = complete && job->old[product].data;
        stamp = complete ? stamp_output(stamp, job->old[product]) : 0;
    }
    job->previous = complete ? map_get(&batch->previous, stamp) : MAP_ABSENT;
    if (job->previous == MAP_ABSENT)
        return false;
    job->shader->stamp = stamp;
    job->shader->products = (uint8_t)batch->options.products;
    return true;
}

/* ---- Translating ---- */

static void print_note(struct job *job, const char *target, const char *kind, const char *message)
{
    struct text *text = &job->result;
    text_string(text, text->chars.items[text->chars.count - 1] == '[' ? "{" : ",{");
    if (target) {
        text_string(text, "\"target\":");
        batch_print_json(text, target);
        text_char(text, ',');
    }
    text_string(text, "\"kind\":");
    batch_print_json(text, kind);
    text_string(text, ",\"message\":");
    batch_print_json(text, message);
    text_char(text, '}');
}

static dxl_status lift_once(struct job *job)
{
    dxl_bytes container = job->found->container;
    return job->lifted ? DXL_OK
                       : dxl_lift(job->thread->context, container.data, container.size,
                                  job->thread->batch->options.translation, &job->lifted);
}

static dxl_status make(struct job *job, enum batch_product product, dxl_bytes *out)
{
    static const char *const kinds[] = {"repair", "assumption", "approximation"};
    const struct batch_options *options = &job->thread->batch->options;
    dxl_context *context = job->thread->context;
    dxl_bytes container = *out = job->found->container;
    if (product == BATCH_CONTAINER)
        return DXL_OK;
    if (product == BATCH_REFLECTION) { /* the document holds its notes */
        dxl_status status = lift_once(job);
        return status != DXL_OK
                   ? status
                   : dxl_reflect_json(context, job->lifted, targets_of(options), options->translation, out);
    }
    dxl_status status =
        dxl_translate(context, container.data, container.size, (dxl_target)product, options->translation, out);
    const dxl_note *note;
    for (size_t i = 0; status == DXL_OK && (note = dxl_context_note(context, i)); i++)
        print_note(job, step_names[product], note->kind < COUNT_OF(kinds) ? kinds[note->kind] : "other", note->message);
    return status;
}

static void produce(struct work *work, struct job *job, enum batch_product product)
{
    const struct batch *batch = job->thread->batch;
    dxl_bytes out, old = job->old[product];
    if (make(job, product, &out) != DXL_OK) {
        job->errors[product] = work_format(work, "%s", dxl_context_error(job->thread->context));
        if (old.data) /* from other options, or another version */
            unlinkat(batch->folder, job->names[product], 0);
        return;
    }
    int error = 0;
    if (!old.data || old.size != out.size || memcmp(old.data, out.data, out.size) != 0) {
        struct batch_draft draft = batch_begin(batch, job->thread->number);
        batch_append(&draft, out);
        error = batch_commit(&draft, job->names[product]);
    }
    if (error == EISDIR) {
        job->errors[product] = "a folder has the output's name";
    } else if (error) {
        job->unsaved = job->names[product];
        job->write_error = error;
    } else {
        job->shader->products |= 1U << product;
        job->stamp = stamp_output(job->stamp, out);
    }
}

static void verify(struct work *work, struct job *job)
{
    if (lift_once(job) != DXL_OK)
        job->errors[VERIFY_STEP] = work_format(work, "%s", dxl_context_error(job->thread->context));
#ifdef ENABLE_EXEC
    else
        job->verdict = batch_verify(work, job->lifted, &job->errors[VERIFY_STEP]);
#endif
}

/* Steps that fail alike are reported once, by the first. */
static bool is_new_error(const struct job *job, unsigned step)
{
    for (unsigned earlier = 0; job->errors[step] && earlier < step; earlier++) {
        if (job->errors[earlier] && !strcmp(job->errors[earlier], job->errors[step]))
            return false;
    }
    return job->errors[step];
}

static void translate(struct work *work, struct job *job)
{
    const struct batch_options *options = &job->thread->batch->options;
    for (unsigned left = options->products; left; left &= left - 1)
        produce(work, job, lowest_bit(left));
    if (options->verifies)
        verify(work, job);
    text_char(&job->result, ']');
    if (job->verdict) {
        text_string(&job->result, ",\"verify\":");
        batch_print_json(&job->result, job->verdict);
    }
    struct text error = text_new(work, 0);
    for (unsigned step = 0; step < STEPS; step++) {
        if (is_new_error(job, step))
            text_format(&error, "%s%s: %s", error.chars.count ? "; " : "", step_names[step], job->errors[step]);
    }
    if (error.chars.count) {
        text_string(&job->result, ",\"error\":");
        batch_print_json(&job->result, text_finish(&error).data);
    }
    job->shader->stamp = error.chars.count ? 0 : job->stamp;
}

static const char wrong_checksum[] = "the checksum is wrong: the shader is damaged, or was edited";

static void record(struct work *work, void *argument)
{
    struct job *job = argument;
    struct batch *batch = job->thread->batch;
    uint32_t result = job->previous != MAP_ABSENT ? job->previous : batch_intern(batch, text_finish(&job->result));
    job->shader->result = batch->strings.items[result];
    if (job->unsaved) {
        batch_stop(batch, work_format(work, "%s/%s", batch->options.folder, job->unsaved), "cannot write it",
                   strerror(job->write_error));
        return;
    }
    if (job->shader->stamp && job->previous == MAP_ABSENT)
        batch_write_journal(batch, job->shader);
    if (!job->found->confirmed)
        batch_complain(batch, job->place, job->found->offset, BATCH_WARNED, wrong_checksum);
    bool refused = false;
    for (unsigned step = 0; step < STEPS; step++) {
        if (is_new_error(job, step))
            batch_complain(batch, job->place, job->found->offset, BATCH_REFUSED, job->errors[step]);
        refused |= job->errors[step] != NULL;
    }
    batch->refused += refused;
    batch->current += job->previous != MAP_ABSENT;
    batch->translated += !refused && job->previous == MAP_ABSENT;
}

static void process(struct work *work, void *argument)
{
    struct job *job = argument;
    struct batch *batch = job->thread->batch;
    const struct finder_shader *found = job->found;
    struct text place = text_new(work, 256);
    batch_print_place(&place, job->place);
    job->place_members = text_finish(&place);
    batch_sha1(found->container, job->sha1);
    if (!batch_locked(batch, claim, job) || !job->shader)
        return;

    struct batch_shader *shader = job->shader;
    memcpy(shader->checksum, (const uint8_t *)found->container.data + DXBC_HEADER_CHECKSUM, sizeof shader->checksum);
    shader->stage = (uint8_t)found->stage;
    shader->model = (uint8_t)found->model;
    shader->size = (uint32_t)found->container.size;
    shader->migoto = batch_fnv(0, found->container);
    job->result = text_new(work, 256);
    text_string(&job->result, ",\"notes\":[");
    if (!found->confirmed)
        print_note(job, NULL, "checksum", wrong_checksum);
    if (batch->options.lists) {
        text_char(&job->result, ']');
    } else {
        job->stamp = stamp_request(work, job);
        if (!is_current(work, job))
            translate(work, job);
    }
    batch_locked(batch, record, job);
}

static void give_up(struct work *work, void *argument)
{
    const struct job *job = argument;
    work_fail(work, DXL_ERROR_OUT_OF_MEMORY, "%s", job->thread->work.error);
}

void batch_take_shader(void *user, unsigned thread, const struct finder_place *place, const struct finder_shader *found)
{
    struct batch *batch = user;
    if (!finder_counts(found)) {
        batch_take_problem(batch, place, found->offset, FINDER_SUSPECT,
                           "passed over a container whose checksum is wrong");
        return;
    }
    if (batch->stopped || !is_wanted(&batch->options, found))
        return;
    struct job job = {&batch->threads[thread], place, found, .previous = MAP_ABSENT};
    work_reset(&job.thread->work);
    if (work_try(&job.thread->work, process, &job) != DXL_OK)
        batch_locked(batch, give_up, &job);
    dxl_shader_free(job.lifted);
    batch_advance(batch, 0);
}

/* ---- Problems ---- */

struct problem {
    struct batch *batch;
    const struct finder_place *place;
    uint64_t offset;
    enum finder_problem kind;
    const char *cause;
};

static void record_problem(struct work *work, void *argument)
{
    const struct problem *problem = argument;
    struct batch *batch = problem->batch;
    enum batch_trouble trouble = problem->kind == FINDER_SUSPECT ? BATCH_WARNED : BATCH_UNOPENED;
    batch_complain(batch, problem->place, problem->offset, trouble, problem->cause);
    batch->unread += problem->kind == FINDER_FAILED && !problem->place->outer && !problem->offset;
    if (batch->options.shard && problem->kind != FINDER_FAILED) /* every shard meets it, and the manifests must join */
        return;
    struct text *text = &batch->scratch;
    text->chars.count = 0;
    batch_print_place(text, problem->place);
    struct batch_find find = {work_format(work, "%s", (const char *)text_finish(text).data), .offset = problem->offset};
    text->chars.count = 0;
    text_string(text, trouble == BATCH_WARNED ? ",\"warning\":" : ",\"error\":");
    batch_print_json(text, problem->cause);
    uint32_t index = batch_intern(batch, text_finish(text));
    find.problem = batch->strings.items[index];
    *ARRAY_PUSH(work, batch->finds) = find;
}

void batch_take_problem(void *user, const struct finder_place *place, uint64_t offset, enum finder_problem problem,
                        const char *cause)
{
    struct batch *batch = user;
    batch_locked(batch, record_problem, &(struct problem){batch, place, offset, problem, cause});
}
