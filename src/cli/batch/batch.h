/* dxbc-lift batch. An output is named after its container's bytes alone, and the manifest is sorted, so the folder's
 * content never depends on threads, shards or what an archive calls its entries. A run adds to what earlier ones left,
 * and loses nothing that the user made. */
#ifndef CLI_BATCH_H
#define CLI_BATCH_H

#include <pthread.h>
#include <stdatomic.h>

#include "archive/finder.h"
#include "base/map.h"
#include "base/text.h"
#include "cli/batch/hash.h"
#include "cli/cli.h"

enum batch_product { BATCH_SPIRV, BATCH_WGSL, BATCH_REFLECTION, BATCH_CONTAINER, BATCH_LISTING, BATCH_PRODUCTS };

/* Products that are a target's code have its number. */
_Static_assert((int)BATCH_SPIRV == DXL_TARGET_SPIRV && (int)BATCH_WGSL == DXL_TARGET_WGSL, "products and targets");
#define BATCH_CODE (1U << BATCH_SPIRV | 1U << BATCH_WGSL)

/* The targets among the products, or else both, as reflection has it. */
static inline unsigned batch_targets(unsigned products)
{
    return products & BATCH_CODE ? products & BATCH_CODE : BATCH_CODE;
}

struct batch_options {
    const char *folder;
    const char *bundle; /* the zip or tar to write, or NULL. With one, `folder` is temporary */
    unsigned products;  /* a bit for each enum batch_product */
    bool verifies, links, lists, quiet, forces, prunes;
    uint32_t threads, shard, shards; /* shards count from 0 */
    uint64_t block_limit;
    uint32_t depth_limit; /* 0 for the default */
    dxl_options *translation;
};

/* A distinct container. The thread that translates it fills in what only that can tell. */
struct batch_shader {
    uint8_t sha1[BATCH_SHA1_SIZE];
    uint8_t checksum[16];
    uint8_t stage, model;
    uint8_t outputs; /* the products that the folder has */
    uint8_t kept;    /* those that it has from before, and that could not be brought up to date */
    uint32_t size;
    uint64_t migoto;
    uint64_t written[BATCH_PRODUCTS]; /* the digest of what we last wrote to each file, or 0 */
    uint64_t stamp;                   /* of input, options, translator and outputs; 0 after a refusal */
    const char *result;               /* the manifest's members that follow the stamp */
};

/* A line of the manifest. */
struct batch_find {
    const char *place; /* its members up to the offset */
    uint64_t offset;
    const struct batch_shader *shader;
    const char *members; /* in place of a shader: those that follow the offset */
    dxl_bytes names;     /* the members between the offset and the shader's: what the engine calls it here */
};

struct batch_spooled {
    const void *held; /* or NULL if the spool's file has them */
    uint64_t offset;
    size_t size;
};

/* An output that waits for the bundle. */
struct batch_bundled {
    const char *name;
    struct batch_spooled bytes;
};

/* A distinct container that waits to be translated. */
struct batch_pending {
    struct batch_find find; /* the first */
    const struct finder_place *place;
    struct batch_spooled container;
    struct batch_shader *shader;
    bool confirmed, is_named;
    struct names_use names; /* the first in the order of names_compare() that has metadata, or zeros */
    const char *unnamed;
};

/* Its arrays are indexed by stage. */
struct batch_pipeline {
    const struct names_variant *variant; /* one that has it */
    unsigned stages;                     /* that were found */
    uint32_t pending[CLI_STAGES];
    const struct metadata *names[CLI_STAGES];
};

typedef ARRAY_OF(struct batch_find) batch_finds;

enum batch_source { BATCH_FROM_OTHER_SHARD, BATCH_FROM_ORPHANS, BATCH_FROM_MANIFEST, BATCH_FROM_JOURNAL };

#define BATCH_LINE_START "{\"version\":1,"
#define BATCH_PROFILE_LENGTH 6

/* A line that an earlier run wrote. */
struct batch_record {
    const char *place, *members; /* before and after the offset */
    uint64_t offset;
    enum batch_source source;

    /* Of a shader. */
    dxl_bytes names;     /* as a find has them; `members` follow */
    const char *profile; /* not ended by a NUL; NULL for a problem */
    const char *result;
    uint64_t key, stamp, written[BATCH_PRODUCTS];
    uint8_t outputs;
    bool has_digests; /* 0.1.0 wrote none */
};

enum batch_problem { BATCH_REFUSED, BATCH_UNOPENED, BATCH_KEPT, BATCH_WARNED, BATCH_NOTED, BATCH_PROBLEMS };

struct batch_cause {
    const char *text;
    enum batch_problem kind;
    uint32_t count;
};

struct batch_thread {
    struct batch *batch;
    unsigned number;
    dxl_context *context;
    struct work work;          /* for one shader */
    dxl_options *options;      /* likewise, if it has names */
    uint64_t common_stamps[2]; /* for each target: of the translator with the run's own options, or 0 */
};

#define BATCH_LONGEST_NAME 80

/* A file that is being written under a temporary name. */
struct batch_draft {
    const struct batch *batch;
    char name[BATCH_LONGEST_NAME];
    int descriptor, error;
};

enum batch_spool_kind { BATCH_CONTAINERS, BATCH_OUTPUTS, BATCH_SPOOLS };

struct batch_spool {
    struct batch_draft file; /* opened when memory has its share */
    uint64_t total, written;
    uint8_t *block; /* what follows the file's end, and waits to be written in one call */
    size_t waiting;
};

struct batch {
    struct batch_options options;
    int folder;
    struct batch_thread *threads;
    ARRAY_OF(char *) paths;
    uint64_t total_bytes; /* of the paths, once the progress has needed it */
    bool is_measured;
    bool has_missed_paths; /* the walk could not reach some */

    /* The folder as it was at the start. A shader's key is the hash in its name. */
    bool is_folder_refused;
    const char *manifest_name, *journal_name, *orphans_name;
    ARRAY_OF(const char *) indices; /* the names of the manifests, journals and lists of orphans, of any shard */
    struct map present;             /* from a shader's key to a bit for each product that has a file */
    ARRAY_OF(struct batch_record) records;
    struct map latest_records; /* from a shader's key to its record */
    struct map written;        /* the batch_file_key() of each version of a file that a record has */
    struct map path_indices;   /* if there are records: from a regular file's name and from its identity */

    pthread_mutex_t lock; /* over the work and all that it holds, and the terminal */
    struct work work;
    struct text scratch;
    ARRAY_OF(const char *) strings;
    batch_finds finds, orphans;
    ARRAY_OF(struct batch_cause) causes;
    struct map string_indices, cause_indices;
    ARRAY_OF(struct batch_pending) pending;
    ARRAY_OF(struct batch_pipeline) pipelines;
    ARRAY_OF(const struct names_program *) programs; /* one for each distinct metadata */
    struct map pipeline_indices, program_indices;
    struct batch_spool spools[BATCH_SPOOLS];
    ARRAY_OF(struct batch_bundled) bundled;
    struct map shaders;                              /* from a shader's key to its index in `pending` */
    struct map incomplete_paths;                     /* the names of the files that were not wholly read */
    uint32_t places;                                 /* the finds that are shaders */
    uint32_t unread;                                 /* the paths that could not be read */
    struct batch_draft journal;                      /* only its descriptor and error; opened for the first line */
    uint32_t translated, current, refused, withheld; /* shaders */
    uint32_t added, changed, newly_refused, renewed, orphan_count; /* shaders, beside the records */
    uint32_t agreeing, uncompared;                                 /* shaders, under --verify */
    uint32_t pruned;                                               /* files */
    uint32_t linked, unlinked;                                     /* pipelines */
    bool is_searched, shows_bar, bar_is_up;
    bool *missing_registers;           /* for each setting: no shader so far has the register that it names */
    atomic_bool has_missing_registers; /* any of those */

    _Atomic uint64_t read_bytes, next_progress;
    atomic_bool must_rename; /* a file could not be linked into the folder */
    atomic_bool stopped;     /* by a failure that would repeat for every shader */
};

/* NULL if no earlier run met the shader. */
static inline const struct batch_record *batch_latest_record(const struct batch *batch, uint64_t key)
{
    uint32_t index = map_get(&batch->latest_records, key);
    return index == MAP_ABSENT ? NULL : &batch->records.items[index];
}

/* A bit for each product that the shader had a file for. */
static inline unsigned batch_present(const struct batch *batch, uint64_t key)
{
    uint32_t products = map_get(&batch->present, key);
    return products == MAP_ABSENT ? 0 : products;
}

/* A run that reached no file, as after a typing error, replaces no manifest or bundle. */
static inline bool batch_has_searched(const struct batch *batch)
{
    return batch->places || batch->paths.count > batch->unread;
}

/* Runs a step in the batch's work, under its lock. Running out of memory stops the batch and returns false. */
bool batch_locked(struct batch *batch, void (*step)(struct work *work, void *argument), void *argument);

/* Runs a step in the thread's work, which it resets first. A failure stops the batch. */
void batch_try(struct batch_thread *thread, void (*step)(struct work *work, void *argument), void *argument);

/* The run's options with the shaders' names, valid until the thread's next call. */
const dxl_options *batch_name_options(struct batch_thread *thread, const dxl_options *stated,
                                      const struct cli_file *shaders, size_t count);

#endif
