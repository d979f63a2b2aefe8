/* dxbc-lift link: the stages of one pipeline, matched, with its layout. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"
#include "base/options.h"
#include "base/scan.h"
#include "base/work.h"
#include "cli/options.h"
#include "dxbclift-reflect.h"
#include "system/system.h"

#define MOST_STAGES 5

enum { SPIRV = 256, WGSL, FORCE };

struct place {
    dxl_binding binding;
    dxl_stage stage;
};

struct places {
    struct work *work;
    ARRAY_OF(struct place) all; /* of the stages so far */
};

struct job {
    dxl_context *ctx;
    dxl_options *options;
    const char *folder;
    dxl_target target;
    char **arguments;
    size_t argument_count;
    const char *paths[MOST_STAGES]; /* of each shader's file */
    struct cli_file files[MOST_STAGES + CLI_STAGES];
    size_t count;
    dxl_shader *shaders[MOST_STAGES];
    const dxl_pipeline *pipeline;
    struct work work;
    ARRAY_OF(const char *) old_modules; /* the paths that the folder's pipeline.json names */
    const char *old_text;               /* of that file, or "" */
    bool forces, done;
};

static void print_help(void)
{
    fputs("Usage: dxbc-lift link FILE... (--wgsl | --spirv) -o DIR [options]\n"
          "Matches the stages of one graphics pipeline: packs their varyings alike, gives missing inputs 0, and\n"
          "removes the outputs that nothing reads. DIR gets a module for each stage, such as vertex.wgsl and\n"
          "pixel.wgsl, and pipeline.json with the reflection of each. A note names each input that meets an output\n"
          "of another semantic or type, and --strict refuses such a pair. In WGSL, a pipeline with geometry,\n"
          "tessellation, stream output, or a layer or viewport index runs as compute shaders, and\n"
          "pipeline.json has the plan for running them.\n" CLI_NEGATION_HELP "\n"
          "      --wgsl                    WGSL for WebGPU\n"
          "      --spirv                   SPIR-V for Vulkan\n"
          "  -o, --output DIR              the folder to write to, which is created if need be\n"
          "      --force                   replace modules that were edited, or that are not ours\n"
          "  -h, --help                    print this help\n",
          stdout);
    cli_print_flags();
    fputs("\n"
          "Examples:\n"
          "  dxbc-lift link material.vs.dxbc material.ps.dxbc --wgsl -o material\n"
          "  dxbc-lift link data.unity3d --name UI/Default --wgsl -o ui\n",
          stdout);
}

/* Leaves `argument_count` at 0 after --help. */
static int parse(int argc, char **argv, struct job *job)
{
    static const struct option own[] = {{"spirv", no_argument, NULL, SPIRV}, {"wgsl", no_argument, NULL, WGSL},
                                        {"force", no_argument, NULL, FORCE}, {"output", required_argument, NULL, 'o'},
                                        {"help", no_argument, NULL, 'h'},    {0}};
    struct cli_parser parser;
    cli_start_parser(&parser, own, ":o:h", true);
    unsigned targets = 0;
    for (int code, status = CLI_DONE; (code = cli_next_flag(&parser, argc, argv)) != -1;) {
        if (code >= CLI_FIRST_OPTION)
            status = cli_apply_flag("link", job->options, code, &parser);
        else if (code == FORCE)
            job->forces = parser.on;
        else if (code >= SPIRV)
            targets = cli_switch_bit(&parser, targets, code == SPIRV ? DXL_TARGET_SPIRV : DXL_TARGET_WGSL);
        else if (code == 'o')
            job->folder = optarg;
        else if (code == 'h')
            print_help();
        else
            status = cli_option_error("link", code, argv);
        if (status != CLI_DONE || code == 'h')
            return status;
    }
    if (optind == argc || argc - optind > MOST_STAGES)
        return cli_usage_error("link", "name the shaders of one pipeline, one for each stage");
    if (!targets)
        targets = cli_implied_target(job->options, 0);
    if (!targets || targets & (targets - 1))
        return cli_usage_error("link", "choose one of --wgsl and --spirv");
    if (!job->folder || !*job->folder || !strcmp(job->folder, "-"))
        return cli_usage_error("link", "name the folder to write to with -o");
    job->target = lowest_bit(targets);
    job->arguments = argv + optind;
    job->argument_count = (size_t)(argc - optind);
    return CLI_DONE;
}

static bool read_stages(struct job *job)
{
    for (size_t i = 0; i < job->argument_count; i++) {
        size_t first = job->count;
        cli_note_input(job->arguments[i]);
        job->count += cli_read_stages(job->arguments[i], job->options->max_size, job->files + first);
        if (job->count > MOST_STAGES)
            cli_message(job->arguments[i], "with this file there are more shaders than a pipeline has stages");
        if (job->count == first || job->count > MOST_STAGES)
            return false;
        while (first < job->count)
            job->paths[first++] = job->arguments[i];
    }
    return true;
}

static bool lift_stage(struct job *job, size_t i)
{
    dxl_status status = dxl_lift(job->ctx, job->files[i].data, job->files[i].size, job->options, &job->shaders[i]);
    if (status != DXL_OK)
        cli_message(job->paths[i], "%s", dxl_context_error(job->ctx));
    return status == DXL_OK;
}

/* The library starts a message about a stage with that stage's name, for which its file stands here. */
static void report(const struct job *job, const char *label, const char *message)
{
    const char *path = NULL;
    for (size_t i = 0; i < job->count && !path; i++) {
        const char *stage = cli_stage_names[dxl_shader_stage(job->shaders[i])];
        const char *rest = message;
        if (scan_prefix(&rest, stage) && scan_prefix(&rest, ": ")) {
            path = job->paths[i];
            message = job->count > job->argument_count ? message : rest;
        }
    }
    cli_message(path, "%s%s", label, message);
}

static bool overlap(const dxl_binding *a, const dxl_binding *b)
{
    if (a->set == DXL_NONE && b->set == DXL_NONE) /* push constants */
        return a->offset < b->offset + b->size && b->offset < a->offset + a->size;
    return a->set == b->set && a->binding == b->binding;
}

/* The options may put resources of two stages in one place. That is only possible if they are of one type. */
static bool may_share(const struct place *a, const struct place *b)
{
    bool possible = a->binding.descriptor == b->binding.descriptor;
    cli_message(NULL, "%sthe options put %c%u of the %s shader and %c%u of the %s shader in one place, %s",
                possible ? "note: " : "", "bstu"[a->binding.register_class], a -> binding.register_index,
                cli_stage_names[a->stage], "bstu"[b->binding.register_class], b -> binding.register_index,
                cli_stage_names[b->stage], possible ? "so both get the same data" : "but they differ in type");
    return possible;
}

/* Compares it with the first `before` places, which are those of the other stages. */
static bool add_place(struct places *places, size_t before, const struct place *place)
{
    for (size_t i = 0; i < before; i++) {
        if (overlap(&places->all.items[i].binding, &place->binding) && !may_share(&places->all.items[i], place))
            return false;
    }
    *ARRAY_PUSH(places->work, places->all) = *place;
    return true;
}

static bool place_stage(struct places *places, dxl_stage stage, const dxl_reflection *reflection)
{
    const dxl_binding *binding;
    size_t before = places->all.count;
    bool placed = true;
    for (size_t n = 0; placed && (binding = dxl_reflection_binding(reflection, n)); n++)
        placed = add_place(places, before, &(struct place){*binding, stage});
    for (size_t n = 0; placed && (binding = dxl_reflection_push_constants(reflection, n)); n++)
        placed = add_place(places, before, &(struct place){*binding, stage});
    return placed;
}

/* A module that runs as compute has a pipeline to itself. In other languages a number is no place by itself. */
bool cli_check_places(struct work *work, const dxl_pipeline *pipeline, const dxl_options *options)
{
    struct places places = {.work = work};
    const dxl_module *module;
    for (size_t i = 0; !options->consumer && (module = dxl_pipeline_module(pipeline, i)); i++) {
        const dxl_reflection *reflection = module->reflection;
        if (!reflection->group_size[0] && !place_stage(&places, reflection->stage, reflection))
            return false;
    }
    return true;
}

/* Finds the next member of that name whose value is a string, and moves to the start of the value. */
static bool find_member(const char **text, const char *quoted_name)
{
    while ((*text = strstr(*text, quoted_name))) {
        *text += strlen(quoted_name);
        size_t length = strspn(*text, " \t\r\n:");
        if (memchr(*text, ':', length) && (*text)[length] == '"') {
            *text += length + 1;
            return true;
        }
    }
    return false;
}

/* Returns false, after saying why, if the folder has a pipeline.json that may not be replaced. */
static bool read_old_pipeline(struct job *job, const char *path)
{
    struct stat status;
    job->old_text = "";
    if (stat(path, &status) || !S_ISREG(status.st_mode) || !status.st_size)
        return true;
    dxl_bytes file = cli_read_old_output(&job->work, AT_FDCWD, path, 0, SIZE_MAX);
    const char *text = job->old_text = file.data ? cli_decode_text(&job->work, file).data : "";
    if (!strstr(text, "\"dxbc-lift pipeline\"")) {
        cli_message(path, "dxbc-lift did not write it, so it is kept and nothing is written: choose another folder");
        return false;
    }
    while (find_member(&text, "\"module\"")) {
        const char *end = text + strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789-_");
        if (scan_prefix(&end, ".wgsl\"") || scan_prefix(&end, ".spv\"")) {
            const char *module = work_format(&job->work, "%s/%.*s", job->folder, (int)(end - text - 1), text);
            *ARRAY_PUSH(&job->work, job->old_modules) = module;
        }
    }
    return true;
}

/* Whether nothing is lost if the file goes. `next` is what would replace it. */
static bool is_expendable(struct job *job, const char *path, dxl_bytes file, dxl_bytes next)
{
    if (job->forces || !file.size || cli_is_input(path))
        return true;
    return file.data && (hash_bytes(file) == hash_bytes(next) || strstr(job->old_text, hash_text(&job->work, file)));
}

static bool keep(const char *path, const char *reason)
{
    cli_message(path, "%s, so it is kept and nothing is written: choose another folder, or --force to lose it", reason);
    return false;
}

/* Sees to it that the file may go, or says why it may not. A pipeline.json of release 0.1.0 has no digests to tell an
 * edit by, so a copy of its module joins the `outputs`. */
static bool make_way(struct job *job, const char *path, dxl_bytes next, cli_outputs *outputs)
{
    dxl_bytes file = cli_read_old_output(&job->work, AT_FDCWD, path, 0, CLI_LARGEST_FILE);
    if (is_expendable(job, path, file, next))
        return true;
    bool is_named = false;
    for (uint32_t i = 0; i < job->old_modules.count; i++)
        is_named |= !strcmp(path, job->old_modules.items[i]);
    if (!is_named)
        return keep(path, "the folder's pipeline.json does not name it");
    if (!file.data)
        return keep(path, "it cannot be read");
    if (strstr(job->old_text, "\"digest\""))
        return keep(path, "it was edited");
    struct stat status;
    const char *copy = work_format(&job->work, "%s.orig", path);
    if (!stat(copy, &status))
        return keep(path, "it may have been edited, and the name with .orig for its copy is taken");
    *ARRAY_PUSH(&job->work, *outputs) = (struct cli_output){copy, file};
    return true;
}

static bool is_output(const char *path, const struct cli_output *outputs, size_t count)
{
    while (count && strcmp(path, outputs[count - 1].path) != 0)
        count--;
    return count;
}

static bool remove_old_modules(struct job *job, const struct cli_output *outputs, size_t count)
{
    bool removed = true;
    for (uint32_t i = 0; i < job->old_modules.count; i++) {
        const char *path = job->old_modules.items[i];
        bool stays = cli_is_input(path) || is_output(path, outputs, count);
        int error = stays ? ENOENT : unlink(path) ? errno : 0;
        if (!error)
            cli_message(path, "removed, since it belonged to the pipeline that this one replaces");
        else if (error != ENOENT)
            cli_message(path, "cannot remove this stage of the old pipeline: %s", strerror(error));
        removed &= !error || error == ENOENT;
    }
    return removed;
}

cli_outputs cli_pipeline_outputs(struct work *work, const dxl_pipeline *pipeline, dxl_target target, const char *folder)
{
    cli_outputs outputs = {0};
    const char *extension = target == DXL_TARGET_SPIRV ? "spv" : "wgsl";
    const dxl_module *module;
    for (size_t i = 0; (module = dxl_pipeline_module(pipeline, i)); i++) {
        const char *path = work_format(work, "%s/%s.%s", folder, module->name, extension);
        *ARRAY_PUSH(work, outputs) = (struct cli_output){path, module->reflection->code};
    }
    *ARRAY_PUSH(work, outputs) = (struct cli_output){work_format(work, "%s/pipeline.json", folder), pipeline->json};
    return outputs;
}

/* The folder ends with the whole of the new pipeline or of the old one. */
static bool write_all(struct job *job)
{
    struct work *work = &job->work;
    const char *index = work_format(work, "%s/pipeline.json", job->folder);
    int error = cli_make_folder(job->folder);
    if (error)
        cli_message(job->folder, "cannot make the folder: %s", strerror(error));
    if (error || !read_old_pipeline(job, index))
        return false;
    cli_outputs outputs = cli_pipeline_outputs(work, job->pipeline, job->target, job->folder);
    uint32_t first_copy = outputs.count;
    for (uint32_t i = 0; i + 1 < first_copy; i++) {
        if (!make_way(job, outputs.items[i].path, outputs.items[i].bytes, &outputs))
            return false;
    }
    for (uint32_t i = 0; i < job->old_modules.count; i++) {
        const char *path = job->old_modules.items[i];
        if (!is_output(path, outputs.items, outputs.count) && !make_way(job, path, (dxl_bytes){0}, &outputs))
            return false;
    }
    if (!cli_write_files(outputs.items, outputs.count))
        return false;
    for (uint32_t i = first_copy; i < outputs.count; i++)
        cli_message(outputs.items[i].path, "note: this keeps the old module, which may have been edited");
    return remove_old_modules(job, outputs.items, outputs.count);
}

/* Nothing is written unless every stage translates. */
static bool link_all(struct job *job)
{
    if (!read_stages(job) || !cli_add_engine_names(&job->options, job->files, job->count))
        return false;
    for (size_t i = 0; i < job->count; i++) {
        if (!lift_stage(job, i))
            return false;
    }
    if (dxl_link(job->ctx, job->shaders, job->count, job->target, job->options, &job->pipeline) != DXL_OK) {
        report(job, "", dxl_context_error(job->ctx));
        return false;
    }
    const dxl_note *note;
    for (size_t i = 0; (note = dxl_context_note(job->ctx, i)); i++)
        report(job, "note: ", note->message);
    return cli_check_places(&job->work, job->pipeline, job->options) && write_all(job);
}

static void link_step(struct work *work, void *argument)
{
    (void)work;
    struct job *job = argument;
    job->done = link_all(job);
}

int cli_link(int argc, char **argv)
{
    struct job job = {.ctx = dxl_context_new(NULL), .options = dxl_options_new(NULL)};
    work_init(&job.work, NULL);
    int status = job.ctx && job.options ? parse(argc, argv, &job) : CLI_REFUSED;
    if (status == CLI_DONE && job.argument_count) {
        if (work_try(&job.work, link_step, &job) != DXL_OK)
            cli_message(NULL, "%s", job.work.error);
        status = job.done ? CLI_DONE : CLI_REFUSED;
    }
    for (size_t i = 0; i < MOST_STAGES; i++)
        dxl_shader_free(job.shaders[i]);
    for (size_t i = 0; i < job.count; i++)
        free(job.files[i].data);
    work_release(&job.work);
    dxl_options_free(job.options);
    dxl_context_free(job.ctx);
    return status;
}
