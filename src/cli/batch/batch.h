/* dxbc-lift batch. An output is named after its container's bytes alone, and the manifest is sorted, so the folder's
 * content never depends on threads, shards, earlier runs or what an archive calls its entries. */
#ifndef CLI_BATCH_H
#define CLI_BATCH_H

#include <pthread.h>
#include <stdatomic.h>

#include "archive/finder.h"
#include "base/map.h"
#include "base/text.h"
#include "cli/batch/hash.h"
#include "cli/cli.h"

enum batch_product { BATCH_SPIRV, BATCH_WGSL, BATCH_REFLECTION, BATCH_CONTAINER, BATCH_PRODUCTS };

struct batch_options {
    const char *folder;
    unsigned products; /* a bit for each enum batch_product */
    unsigned stages;   /* a bit for each dxl_stage */
    bool verifies, lists, quiet;
    unsigned threads, shard, shards; /* shards count from 0 */
    uint64_t block_limit;
    uint32_t depth_limit; /* 0 for the default */
    dxl_options *translation;
};

/* A distinct container. The thread that meets it first fills in what follows `sha1`. */
struct batch_shader {
    uint8_t sha1[BATCH_SHA1_SIZE];
    uint8_t checksum[16];
    uint8_t stage, model;
    uint8_t products; /* those that exist */
    uint32_t size;
    uint64_t migoto;
    uint64_t stamp;     /* of input, options, translator and outputs; 0 after a refusal */
    const char *result; /* the manifest's members that follow the stamp */
};

/* A line of the manifest. */
struct batch_find {
    const char *place; /* its members up to the offset */
    uint64_t offset;
    const struct batch_shader *shader;
    const char *problem; /* in place of a shader: the members that follow the offset */
};

enum batch_trouble { BATCH_REFUSED, BATCH_UNOPENED, BATCH_WARNED, BATCH_TROUBLES };

struct batch_cause {
    const char *text;
    enum batch_trouble trouble;
    uint32_t count;
};

struct batch_thread {
    struct batch *batch;
    unsigned number;
    dxl_context *context;
    struct work work; /* for one shader */
};

#define BATCH_LONGEST_NAME 80

/* A file that is being written under a temporary name. */
struct batch_draft {
    const struct batch *batch;
    char name[BATCH_LONGEST_NAME];
    int descriptor, error;
};

struct batch {
    struct batch_options options;
    int folder;
    struct batch_thread *threads;
    ARRAY_OF(char *) paths;
    uint64_t total_bytes;
    struct map previous; /* from a stamp in the last manifest to its result's index in `strings` */

    pthread_mutex_t lock; /* over the work and all that it holds, and the terminal */
    struct work work;
    struct text scratch;
    ARRAY_OF(const char *) strings;
    ARRAY_OF(struct batch_find) finds;
    ARRAY_OF(struct batch_cause) causes;
    struct map string_indices, cause_indices;
    struct map shaders;         /* from the hash in a shader's name to its first find */
    uint32_t places;            /* the finds that are shaders */
    uint32_t unread;            /* the paths that could not be read */
    struct batch_draft journal; /* only its descriptor and error; opened for the first line */
    bool shows_bar, bar_is_up;

    _Atomic uint64_t read_bytes, next_progress;
    atomic_uint translated, current, refused;
    atomic_bool stopped; /* by a failure that would repeat for every shader */
};

/* ---- batch.c ---- */

/* Runs a step in the batch's work, under its lock. Running out of memory stops the batch and returns false. */
bool batch_locked(struct batch *batch, void (*step)(struct work *work, void *argument), void *argument);

/* ---- walk.c ---- */

/* Adds a file, or all files under a folder, to the paths. */
void batch_walk(struct batch *batch, char *const *paths, size_t count);

/* ---- shader.c: the finder's callbacks, whose `user` is the batch ---- */

void batch_take_shader(void *user, unsigned thread, const struct finder_place *place,
                       const struct finder_shader *found);
void batch_take_problem(void *user, const struct finder_place *place, uint64_t offset, enum finder_problem problem,
                        const char *cause);

/* ---- verify.c ---- */

/* Returns the verdict, or NULL if there is none. Sets `*failure` unless it is a pass. */
const char *batch_verify(struct work *work, const dxl_shader *shader, const char **failure);

/* ---- folder.c: functions that return an int give 0 or an errno value ---- */

/* Creates the folder, and clears away what a killed run left. Returns false after saying why not. */
bool batch_open_folder(struct batch *batch);

struct batch_draft batch_begin(const struct batch *batch, unsigned thread);
void batch_append(struct batch_draft *draft, dxl_bytes bytes);

/* Gives the draft its name. After any failure, or with no name, removes it instead. */
int batch_commit(struct batch_draft *draft, const char *name);

/* A regular file of the folder, or NULL data. */
dxl_bytes batch_read(const struct batch *batch, struct work *work, const char *name);

/* ---- manifest.c ---- */

/* "ps", "vs" and so on. */
extern const char batch_stage_names[][3];

void batch_print_name(struct text *text, const struct batch_shader *shader, enum batch_product product);
void batch_print_json(struct text *text, const char *string);
void batch_print_place(struct text *text, const struct finder_place *place);

/* These need the lock, or to be alone. */
uint32_t batch_intern(struct batch *batch, dxl_bytes string);
void batch_read_manifest(struct batch *batch);
void batch_write_journal(struct batch *batch, const struct batch_shader *shader);
void batch_write_manifest(struct batch *batch);

/* ---- report.c ---- */

/* The finder's `advance`. */
bool batch_advance(void *user, uint64_t bytes);

/* Counts a trouble by its cause, and prints the first few of each. These three need the lock. */
void batch_complain(struct batch *batch, const struct finder_place *place, uint64_t offset, enum batch_trouble trouble,
                    const char *message);
void batch_stop(struct batch *batch, const char *subject, const char *problem, const char *reason);
void batch_lower_bar(struct batch *batch);

/* Prints the summary, and returns an enum cli_exit. */
int batch_summarize(struct batch *batch);

#endif
