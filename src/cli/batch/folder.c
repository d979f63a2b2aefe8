/* The output folder. A file appears by rename, so a killed run leaves only whole files and drafts. Nothing is synced:
 * a file that a power cut damages fails its stamp, and is written again. */
#define _DEFAULT_SOURCE /* flock */
#include "cli/batch/batch.h"
#include "system/system.h"

#define DRAFT_PREFIX ".dxbc-lift-draft."
#define LARGEST_OUTPUT ((off_t)1 << 30)

static void make_folders(const char *path)
{
    char *copy = strdup(path);
    for (char *end = copy; end && (end = strpbrk(end + 1, SYSTEM_SEPARATORS)); *end = path[end - copy]) {
        *end = '\0';
        mkdir(copy, 0777);
    }
    free(copy);
}

/* Other shards may be at work in the folder, so a shard removes only its own. */
static void remove_drafts(const struct batch *batch)
{
    char prefix[BATCH_LONGEST_NAME] = DRAFT_PREFIX;
    if (batch->options.shards > 1)
        snprintf(prefix, sizeof prefix, DRAFT_PREFIX "%u.", batch->options.shard);
    DIR *folder = opendir(batch->options.folder);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        if (!strncmp(entry->d_name, prefix, strlen(prefix)))
            unlinkat(batch->folder, entry->d_name, 0);
    }
    if (folder)
        closedir(folder);
}

bool batch_open_folder(struct batch *batch)
{
    const char *path = batch->options.folder;
    make_folders(path);
    int error = mkdir(path, 0777) && errno != EEXIST ? errno : 0;
    batch->folder = open(path, O_RDONLY | O_DIRECTORY);
    if (batch->folder >= 0) {
        /* Where locks do not work, as on some network file systems, the user keeps runs apart. */
        int lock = batch->options.shards > 1 ? LOCK_SH : LOCK_EX;
        if (flock(batch->folder, lock | LOCK_NB) && errno == EWOULDBLOCK) {
            cli_message(path, "waiting for another run that writes to this folder");
            flock(batch->folder, lock);
        }
        remove_drafts(batch);
        struct batch_draft trial = batch_begin(batch, 0);
        error = batch_commit(&trial, NULL);
    } else if (!error) {
        error = errno;
    }
    if (error)
        cli_message(path, "cannot write to this folder: %s", strerror(error));
    return !error;
}

struct batch_draft batch_begin(const struct batch *batch, unsigned thread)
{
    struct batch_draft draft = {.batch = batch};
    snprintf(draft.name, sizeof draft.name, DRAFT_PREFIX "%u.%u.%u", batch->options.shard, batch->options.shards,
             thread);
    draft.descriptor = openat(batch->folder, draft.name, O_WRONLY | O_CREAT | O_EXCL, 0666);
    draft.error = draft.descriptor < 0 ? errno : 0;
    return draft;
}

void batch_append(struct batch_draft *draft, dxl_bytes bytes)
{
    if (!draft->error)
        draft->error = cli_write_all(draft->descriptor, bytes);
}

int batch_commit(struct batch_draft *draft, const char *name)
{
    int folder = draft->batch->folder;
    if (draft->descriptor < 0)
        return draft->error;
    if (close(draft->descriptor) && !draft->error)
        draft->error = errno;
    if (name && !draft->error && renameat(folder, draft->name, folder, name))
        draft->error = errno;
    if (!name || draft->error)
        unlinkat(folder, draft->name, 0);
    return draft->error;
}

dxl_bytes batch_read(const struct batch *batch, struct work *work, const char *name)
{
    struct stat status;
    if (fstatat(batch->folder, name, &status, AT_SYMLINK_NOFOLLOW) || !S_ISREG(status.st_mode) ||
        status.st_size > LARGEST_OUTPUT)
        return (dxl_bytes){0};
    void *data = work_alloc(work, (size_t)status.st_size, 1);
    int descriptor = openat(batch->folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    if (descriptor < 0)
        return (dxl_bytes){0};
    bool whole = read(descriptor, data, (size_t)status.st_size) == status.st_size;
    close(descriptor);
    return (dxl_bytes){whole ? data : NULL, (size_t)status.st_size};
}
