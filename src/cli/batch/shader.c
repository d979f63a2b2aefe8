/* The second half of a run: what happens to each distinct shader. */
#include "config.h"

#include "api/shader.h"
#include "api/unused.h"
#include "cli/batch/history.h"
#include "cli/batch/job.h"
#include "cli/batch/manifest.h"
#include "cli/batch/phases.h"
#include "cli/batch/report.h"
#include "cli/options.h"
#include "dxbclift-reflect.h"
#include "system/system.h"

static const char *const step_names[BATCH_STEPS] = {"spirv", "wgsl", "reflect", "extract", "asm", "verify"};

static void print_note(struct batch_job *job, const char *target, const char *kind, const char *message)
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

static dxl_status lift_once(struct batch_job *job)
{
    dxl_bytes container = job->container;
    return job->lifted ? DXL_OK
                       : dxl_lift(job->thread->context, container.data, container.size, job->options, &job->lifted);
}

static dxl_status make(struct batch_job *job, enum batch_product product, dxl_bytes *out)
{
    static const char *const kinds[] = {"repair", "assumption", "approximation"};
    dxl_context *context = job->thread->context;
    dxl_bytes container = *out = job->container;
    if (product == BATCH_CONTAINER)
        return DXL_OK;
    if (product == BATCH_REFLECTION) { /* the document holds its notes */
        dxl_status status = lift_once(job);
        return status != DXL_OK ? status : dxl_reflect_json(context, job->lifted, job->targets, job->options, out);
    }
    dxl_target target = product == BATCH_LISTING ? DXL_TARGET_ASM : (dxl_target)product;
    dxl_status status = dxl_translate(context, container.data, container.size, target, job->options, out);
    const dxl_note *note;
    for (size_t i = 0; status == DXL_OK && (note = dxl_context_note(context, i)); i++)
        print_note(job, step_names[product], note->kind < COUNT_OF(kinds) ? kinds[note->kind] : "other", note->message);
    return status;
}

/* The context's next call ends the life of its result, so it is copied unless no call follows. */
static void produce(struct work *work, struct batch_job *job, enum batch_product product)
{
    const struct batch *batch = job->thread->batch;
    dxl_bytes *made = &job->made[product];
    if (make(job, product, made) != DXL_OK)
        job->errors[product] = work_format(work, "%s", dxl_context_error(job->thread->context));
    else if (job->products >> product > 1 || batch->options.verifies || batch->has_missing_registers)
        made->data = work_copy(work, made->data, made->size, 1);
}

static void verify(struct work *work, struct batch_job *job)
{
    if (lift_once(job) != DXL_OK)
        job->errors[BATCH_VERIFY_STEP] = work_format(work, "%s", dxl_context_error(job->thread->context));
#ifdef ENABLE_EXEC
    else
        job->verdict = batch_verify(work, job->lifted, &job->errors[BATCH_VERIFY_STEP]);
#endif
}

/* Steps that fail alike are reported once, by the first. */
static bool is_new_error(const struct batch_job *job, unsigned step)
{
    for (unsigned earlier = 0; job->errors[step] && earlier < step; earlier++) {
        if (job->errors[earlier] && !strcmp(job->errors[earlier], job->errors[step]))
            return false;
    }
    return job->errors[step];
}

static void translate(struct work *work, struct batch_job *job)
{
    const struct batch_options *options = &job->thread->batch->options;
    for (unsigned left = job->products; left; left &= left - 1) {
        if (!job->errors[lowest_bit(left)])
            produce(work, job, lowest_bit(left));
    }
    if (options->verifies)
        verify(work, job);
    batch_plan_outputs(job);
    text_char(&job->result, ']');
    if (job->verdict) {
        text_string(&job->result, ",\"verify\":");
        batch_print_json(&job->result, job->verdict);
    }
    struct text error = text_new(work, 0);
    for (unsigned step = 0; step < BATCH_STEPS; step++) {
        if (is_new_error(job, step))
            text_format(&error, "%s%s: %s", error.chars.count ? "; " : "", step_names[step], job->errors[step]);
    }
    if (error.chars.count) {
        text_string(&job->result, ",\"error\":");
        batch_print_json(&job->result, text_finish(&error).data);
    }
}

static const char wrong_checksum[] = "the checksum is wrong: the shader is damaged, or was edited";

static void report_kept(struct batch *batch, const struct batch_job *job)
{
    for (unsigned left = job->shader->kept | job->edited; left; left &= left - 1) {
        unsigned product = lowest_bit(left);
        const char *why = job->edited >> product & 1 ? "the output was edited; --force replaces it"
                                                     : "the output is from an earlier run; --prune removes it";
        batch_keep(batch, job->names[product], job->withheld >> product & 1 ? job->errors[product] : why);
    }
}

static void count(struct batch *batch, const struct batch_job *job, bool refused)
{
    const struct batch_record *record = job->record;
    batch_count_notes(batch, job->shader->result);
    batch->refused += refused;
    batch->withheld += !refused && job->withheld;
    batch->current += job->is_current;
    batch->translated += !refused && !job->withheld && !job->is_current;
    if (batch->options.verifies) { /* one that is up to date has the verdict of an earlier run */
        batch->agreeing += strstr(job->shader->result, ",\"verify\":\"same\"") != NULL;
        batch->uncompared += strstr(job->shader->result, ",\"verify\":\"nothing-to-compare\"") != NULL;
    }
    batch->added += !record;
    batch->changed += record && job->unsaved;
    batch->newly_refused += record && record->stamp && refused;
    batch->renewed += (job->unsaved & ~batch->options.products) != 0;
    batch->pruned += (uint32_t)__builtin_popcount(job->pruned);
}

static void record(struct work *work, void *argument)
{
    struct batch_job *job = argument;
    struct batch *batch = job->thread->batch;
    if (job->is_current) {
        job->shader->result = job->record->result;
    } else {
        uint32_t result = batch_intern(batch, text_finish(&job->result));
        job->shader->result = batch->strings.items[result];
    }
    if (!job->is_current && !batch->options.lists && !batch->options.bundle)
        batch_write_journal(batch, &job->pending->find);
    if (!job->pending->confirmed)
        batch_complain(batch, job->pending->place, job->pending->find.offset, BATCH_WARNED, wrong_checksum);
    if (job->pending->unnamed && !job->pending->is_named)
        batch_complain(batch, job->pending->place, job->pending->find.offset, BATCH_WARNED,
                       work_format(work, "names are missing: %s", job->pending->unnamed));
    bool refused = false;
    for (unsigned step = 0; step < BATCH_STEPS; step++) {
        if (job->withheld >> step & 1)
            continue;
        if (is_new_error(job, step))
            batch_complain(batch, job->pending->place, job->pending->find.offset, BATCH_REFUSED, job->errors[step]);
        refused |= job->errors[step] != NULL;
    }
    report_kept(batch, job);
    count(batch, job, refused);
}

static void stop_unsaved(struct work *work, void *argument)
{
    const struct batch_job *job = argument;
    struct batch *batch = job->thread->batch;
    batch_stop(batch, work_format(work, "%s/%s", batch->options.folder, job->failed_name), "cannot write it",
               strerror(job->write_error));
}

static void strike_registers(struct work *work, void *argument)
{
    (void)work;
    const struct batch_job *job = argument;
    struct batch *batch = job->thread->batch;
    batch->has_missing_registers =
        api_strike_registers(batch->options.translation, &job->lifted->program->interface, batch->missing_registers);
}

static void take_names(struct work *work, struct batch_job *job)
{
    const struct names_use *names = &job->pending->names;
    struct text text = text_new(work, 128);
    job->options = job->thread->batch->options.translation;
    if (cli_has_shader_options()) {
        struct text output = text_new(work, 64);
        batch_print_name(&output, job->shader, BATCH_WGSL);
        output.chars.count -= sizeof ".wgsl" - 1;
        job->options =
            cli_shader_options(job->options, text_finish(&output).data, names->variant ? names->variant->name : NULL);
    }
    if (names->variant) {
        struct cli_file shader = {.names = names->program->metadata, .stage = job->shader->stage};
        job->options = batch_name_options(job->thread, job->options, &shader, 1);
        text_string(&text, ",\"namesFrom\":{");
        batch_print_variant(&text, names->variant);
        text_char(&text, '}');
    }
    job->names_from = text_finish(&text).data;
}

static void process(struct work *work, void *argument)
{
    struct batch_job *job = argument;
    struct batch *batch = job->thread->batch;
    take_names(work, job);
    job->result = text_new(work, 256);
    text_string(&job->result, ",\"notes\":[");
    if (!job->pending->confirmed)
        print_note(job, NULL, "checksum", wrong_checksum);
    if (batch->options.lists) {
        text_char(&job->result, ']');
    } else {
        job->container = batch_container(job->thread, job->pending);
        if (!batch_survey_outputs(job))
            translate(work, job);
    }
    text_string(&job->result, job->names_from);
    if (batch->has_missing_registers && lift_once(job) == DXL_OK)
        batch_locked(batch, strike_registers, job);
    if (batch_locked(batch, record, job))
        batch_save_outputs(job);
    if (job->write_error)
        batch_locked(batch, stop_unsaved, job);
}

void batch_translate(struct batch_thread *thread, const struct batch_pending *pending)
{
    struct batch_job job = {thread, pending, .shader = pending->shader};
    batch_try(thread, process, &job);
    dxl_shader_free(job.lifted);
}
