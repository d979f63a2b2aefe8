/* dxbc-lift batch: the arguments, and the order of the steps. */
#include "config.h"

#include <strings.h>

#include "api/unused.h"
#include "archive/pool.h"
#include "archive/unpack.h"
#include "base/scan.h"
#include "cli/batch/bundle.h"
#include "cli/batch/folder.h"
#include "cli/batch/history.h"
#include "cli/batch/phases.h"
#include "cli/batch/report.h"
#include "cli/options.h"
#include "system/system.h"

#define MOST_THREADS 1024
#define LARGEST_SIZE (UINT64_C(1) << 60)

enum {
    FIRST_PRODUCT = 256,
    VERIFY = FIRST_PRODUCT + BATCH_PRODUCTS,
    LIST,
    LINK,
    SHARD,
    FORCE,
    PRUNE,
    MAX_BLOCK,
    MAX_DEPTH
};

static void print_help(void)
{
    fputs("Usage: dxbc-lift batch PATH... [--wgsl] [--spirv] -o DIR [options]\n"
          "Finds every shader in files, folders and archives, and translates each distinct one.\n"
          "DIR/manifest.jsonl tells where each was found. A second run adds to it, does only what is out of date,\n"
          "and keeps the files that you edited.\n"
          "\n"
          "What to do, in any combination; with none, WGSL:\n"
          "      --wgsl                write NAME.wgsl\n"
          "      --spirv               write NAME.spv\n"
          "      --reflect             write NAME.json, which says what to bind\n"
          "      --extract             write NAME.dxbc, the container itself\n"
          "      --asm                 write NAME.asm, the listing\n"
#ifdef ENABLE_EXEC
          "      --verify              compare each lifted program with its bytecode\n"
#endif
          "      --link                link each pipeline that an engine names, into DIR/pipelines\n"
          "      --list                only print the manifest, and write nothing\n"
          "  -o, --output DIR          the folder to write to, which is created if need be; or one .zip or .tar\n"
          "\n"
          "Options:\n"
          "      --force               replace files that were edited, or that are not ours\n"
          "      --prune               remove our outputs whose input has gone, or that are now refused\n"
          "  -j, --jobs N              threads (one for each processor)\n"
          "      --shard K/N           do the Kth of N parts, from 1/N to N/N\n"
          "      --max-block SIZE      the largest decompressed block in memory, as in 256M (1G)\n"
          "      --max-archive-depth N how deep archives may nest, up to 64 (8)\n"
          "  -q, --quiet               print no progress\n"
          "  -h, --help                print this help\n",
          stdout);
    cli_print_flags();
    fputs("\n" CLI_NEGATION_HELP "\n"
          "Examples:\n"
          "  dxbc-lift batch ~/Games/Example --wgsl --spirv -o shaders\n"
          "  dxbc-lift batch data.unity3d --list --stage cs\n"
          "  dxbc-lift batch data.unity3d --name 'UI/*' --link -o ui\n"
          "\n"
          "Exit status: 0 done, 1 a shader or an archive was refused or a kept file is out of date, 2 wrong usage.\n",
          stdout);
}

static bool parse_threads(const char *text, struct batch_options *options)
{
    return scan_number(&text, &options->threads) && !*text && options->threads - 1 < MOST_THREADS;
}

static bool parse_depth(const char *text, struct batch_options *options)
{
    return scan_number(&text, &options->depth_limit) && !*text && options->depth_limit - 1 < FINDER_DEEPEST;
}

static bool parse_shard(const char *text, struct batch_options *options)
{
    return scan_number(&text, &options->shard) && scan_prefix(&text, "/") && scan_number(&text, &options->shards) &&
           !*text && --options->shard < options->shards;
}

static bool parse_size(const char *text, struct batch_options *options)
{
    static const char *const units[] = {"", "K", "M", "G"};
    size_t digits = strspn(text, "0123456789");
    options->block_limit = digits ? strtoull(text, NULL, 10) : 0;
    text += digits;
    for (unsigned i = 0; options->block_limit && i < COUNT_OF(units); i++) {
        size_t length = strlen(units[i]);
        if (!strncasecmp(text, units[i], length) && (!text[length] || (i && !strcasecmp(text + length, "iB")))) {
            bool fits = options->block_limit <= LARGEST_SIZE >> i * 10;
            options->block_limit <<= i * 10;
            return fits;
        }
    }
    return false;
}

static int apply(struct batch_options *options, int code, const struct cli_parser *parser, char **argv)
{
    static const struct {
        int code;
        bool (*parse)(const char *text, struct batch_options *options);
        const char *wants;
    } valued[] = {
        {'j', parse_threads, "--jobs takes a number from 1 to 1024"},
        {SHARD, parse_shard, "--shard takes K/N with K from 1 to N"},
        {MAX_BLOCK, parse_size, "--max-block takes a size in bytes, K, M or G"},
        {MAX_DEPTH, parse_depth, "--max-archive-depth takes a number from 1 to 64"},
    };
    for (size_t i = 0; i < COUNT_OF(valued); i++) {
        if (code == valued[i].code)
            return valued[i].parse(optarg, options) ? CLI_DONE
                                                    : cli_usage_error("batch", "%s, not '%s'", valued[i].wants, optarg);
    }
    if (code >= CLI_FIRST_OPTION)
        return cli_apply_flag("batch", options->translation, code, parser);
    if (code >= FIRST_PRODUCT && code < FIRST_PRODUCT + BATCH_PRODUCTS)
        options->products = cli_switch_bit(parser, options->products, code - FIRST_PRODUCT);
    else if (code == VERIFY)
        options->verifies = parser->on;
    else if (code == LINK)
        options->links = parser->on;
    else if (code == LIST)
        options->lists = parser->on;
    else if (code == FORCE)
        options->forces = parser->on;
    else if (code == PRUNE)
        options->prunes = parser->on;
    else if (code == 'q')
        options->quiet = parser->on;
    else if (code == 'o')
        options->folder = optarg;
    else
        return cli_option_error("batch", code, argv);
    return CLI_DONE;
}

static int complete(struct batch_options *options, bool has_paths, bool names_wgsl)
{
    if (!has_paths)
        return cli_usage_error("batch", "name the files or folders to search");
    if (!options->lists && (!options->folder || !*options->folder || !strcmp(options->folder, "-")))
        return cli_usage_error("batch", "name the folder for the results with -o DIR, or only --list");
#ifndef ENABLE_EXEC
    if (options->verifies)
        return cli_usage_error("batch", "this build has no --verify: it was configured with --disable-exec");
#endif
    if (!options->products && !options->verifies) {
        if (names_wgsl && !options->lists)
            return cli_usage_error("batch", "--no-wgsl leaves nothing to do: add --spirv, --reflect or --extract");
        options->products = cli_implied_target(options->translation, 1U << BATCH_WGSL);
    }
    if (cli_picks[CLI_PICK_NUMBER])
        return cli_usage_error("batch", "numbers only hold within one file: pick with --hash");
    options->links &= !options->lists;
    if (options->links && !(options->products & BATCH_CODE))
        return cli_usage_error("batch", "--link needs --wgsl or --spirv");
    if (options->links && (options->shards > 1 || cli_has_picks(CLI_PICK_STAGE, CLI_PICK_HASH)))
        return cli_usage_error("batch", "--link needs every stage of a pipeline, so not --shard, --stage or --hash");
    options->threads = options->threads ? options->threads : min_u32(system_processors(), MOST_THREADS);
    return CLI_DONE;
}

static void translate_or_link(struct worker *worker, void *argument, size_t index)
{
    struct batch *batch = argument;
    if (index < batch->pending.count)
        batch_translate(&batch->threads[worker->number], &batch->pending.items[index]);
    else
        batch_link(&batch->threads[worker->number], &batch->pipelines.items[index - batch->pending.count]);
}

static void translate_all(struct worker *worker, void *argument)
{
    const struct batch *batch = argument;
    pool_each(worker, (size_t)batch->pending.count + batch->pipelines.count, translate_or_link, argument);
}

static bool open_output(struct batch *batch)
{
    const char *lacking = unpack_crc32((dxl_bytes){0}, &(uint32_t){0}); /* by which edits are known */
    if (lacking)
        cli_message(NULL, "%s", lacking);
    return !lacking && batch_choose_bundle(batch) && batch_open_folder(batch) && batch_list_folder(batch) &&
           (batch->options.bundle || batch_read_history(batch));
}

static void prepare(struct work *work, void *argument)
{
    struct batch *batch = argument;
    batch->scratch = text_new(work, 1024);
    batch->threads = WORK_ZEROED(work, struct batch_thread, batch->options.threads);
    for (unsigned i = 0; i < batch->options.threads; i++) {
        batch->threads[i] = (struct batch_thread){batch, i, .context = dxl_context_new(NULL)};
        if (!batch->threads[i].context)
            work_fail(work, DXL_ERROR_OUT_OF_MEMORY, "out of memory");
        work_init(&batch->threads[i].work, NULL);
    }
    /* Registers are missed by the run as a whole, and a shard does not see that. */
    if (!batch->options.lists && batch->options.shards == 1)
        batch->missing_registers = api_named_registers(work, batch->options.translation);
    batch->has_missing_registers = batch->missing_registers;
    dxl_options_set(batch->options.translation, DXL_OPTION_REPORT_UNUSED, false);
    batch->is_folder_refused =
        !cli_settle_shader_options(work, batch->options.translation) || (!batch->options.lists && !open_output(batch));
}

static void conclude(struct work *work, void *argument)
{
    struct batch *batch = argument;
    batch_write_manifest(batch);
    if (batch->options.bundle && !batch->stopped && batch_has_searched(batch))
        batch_write_bundle(batch);
    if (batch->has_missing_registers) {
        batch_lower_bar(batch);
        cli_message(NULL, "warning: %s",
                    api_missing_registers(work, batch->options.translation, batch->missing_registers));
    }
}

static int run(struct batch *batch, char *const *paths, size_t count)
{
    batch->shows_bar = isatty(STDERR_FILENO);
    work_init(&batch->work, NULL);
    if (batch_locked(batch, prepare, batch) && batch->is_folder_refused)
        batch->stopped = true;
    batch_walk(batch, paths, count);
    if (!batch->stopped && batch->options.bundle && !batch_may_write_bundle(batch))
        batch->stopped = batch->is_folder_refused = true;
    struct finder_host host = {batch_take_shader,
                               batch_take_problem,
                               batch_advance,
                               batch,
                               batch->options.threads,
                               batch->options.block_limit,
                               batch->options.depth_limit,
                               batch->options.translation->max_size,
                               cli_unlock};
    batch->unread = 0; /* what the walk could not read is not among the paths */
    if (!batch->stopped)
        finder_search_files(&host, batch->paths.items, batch->paths.count);
    batch->is_searched = true;
    if (!batch->stopped)
        pool_run(batch->options.threads, translate_all, batch);
    batch_commit(&batch->spools[BATCH_CONTAINERS].file, NULL);
    if (!batch->stopped)
        batch_locked(batch, conclude, batch);
    batch_commit(&batch->spools[BATCH_OUTPUTS].file, NULL);
    if (batch->options.bundle)
        batch_close_bundle(batch);
    int status = batch->is_folder_refused ? CLI_REFUSED : batch_summarize(batch);
    for (unsigned i = 0; batch->threads && i < batch->options.threads && batch->threads[i].context; i++) {
        dxl_context_free(batch->threads[i].context);
        dxl_options_free(batch->threads[i].options);
        work_release(&batch->threads[i].work);
    }
    if (batch->journal.descriptor >= 0)
        close(batch->journal.descriptor);
    work_release(&batch->work);
    return status;
}

int cli_batch(int argc, char **argv)
{
    static const struct option own[] = {
        {"spirv", no_argument, NULL, FIRST_PRODUCT + BATCH_SPIRV},
        {"wgsl", no_argument, NULL, FIRST_PRODUCT + BATCH_WGSL},
        {"reflect", no_argument, NULL, FIRST_PRODUCT + BATCH_REFLECTION},
        {"extract", no_argument, NULL, FIRST_PRODUCT + BATCH_CONTAINER},
        {"asm", no_argument, NULL, FIRST_PRODUCT + BATCH_LISTING},
        {"force", no_argument, NULL, FORCE},
        {"prune", no_argument, NULL, PRUNE},
        {"verify", no_argument, NULL, VERIFY},
        {"list", no_argument, NULL, LIST},
        {"output", required_argument, NULL, 'o'},
        {"link", no_argument, NULL, LINK},
        {"jobs", required_argument, NULL, 'j'},
        {"shard", required_argument, NULL, SHARD},
        {"max-block", required_argument, NULL, MAX_BLOCK},
        {"max-archive-depth", required_argument, NULL, MAX_DEPTH},
        {"quiet", no_argument, NULL, 'q'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    struct cli_parser parser;
    cli_start_parser(&parser, own, ":o:j:qh", true);
    struct batch batch = {
        .options = {.shards = 1, .block_limit = FINDER_DEFAULT_BLOCK_LIMIT, .translation = dxl_options_new(NULL)},
        .folder = -1,
        .journal = {.descriptor = -1},
        .spools = {{.file.descriptor = -1}, {.file.descriptor = -1}},
        .lock = PTHREAD_MUTEX_INITIALIZER};
    if (!batch.options.translation) {
        cli_message(NULL, "out of memory");
        return CLI_REFUSED;
    }
    int status = CLI_DONE, code = 0;
    bool names_wgsl = false;
    while (status == CLI_DONE && (code = cli_next_flag(&parser, argc, argv)) != -1 && code != 'h') {
        status = apply(&batch.options, code, &parser, argv);
        names_wgsl |= code == FIRST_PRODUCT + BATCH_WGSL;
    }
    if (code == 'h')
        print_help();
    else if (status == CLI_DONE && (status = complete(&batch.options, optind < argc, names_wgsl)) == CLI_DONE)
        status = run(&batch, argv + optind, (size_t)(argc - optind));
    dxl_options_free(batch.options.translation);
    return status;
}
