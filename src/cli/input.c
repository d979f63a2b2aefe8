/* Gets the one shader out of the file that the user named. A file in which nothing is found goes on as it is: it may
 * be the IR's text, and if not, the library says best what is wrong with it. */
#include <stdio.h>
#include <stdlib.h>

#include "archive/finder.h"
#include "base/limits.h"
#include "cli/cli.h"

struct harvest {
    struct cli_file shader;
    uint64_t offset; /* in the file, of the shader or its wrapping */
    bool confirmed, counts, several, out_of_memory;
    bool has_doubtful; /* a container with a wrong checksum was passed over */
    uint64_t doubtful;
    char start[256]; /* why the container that starts the file is of no use */
    char cause[256]; /* the first other problem; a mere suspicion yields to any other */
    enum finder_problem problem;
};

static uint64_t offset_in_file(const struct finder_place *place, uint64_t offset)
{
    for (; place->outer; place = place->outer)
        offset = place->offset;
    return offset;
}

/* Copies are one shader, and one that `batch` would pass over is taken only where there is no other kind. */
static void keep_shader(void *user, unsigned thread, const struct finder_place *place,
                        const struct finder_shader *shader)
{
    (void)thread;
    struct harvest *harvest = user;
    struct cli_file *kept = &harvest->shader;
    size_t size = shader->container.size;
    uint64_t offset = offset_in_file(place, shader->offset);
    bool counts = finder_counts(shader);
    bool differs = kept->data && (size != kept->size || memcmp(kept->data, shader->container.data, size) != 0);
    if (differs && counts != harvest->counts && !harvest->has_doubtful) {
        harvest->has_doubtful = true;
        harvest->doubtful = counts ? harvest->offset : offset;
    }
    if (kept->data && counts <= harvest->counts) {
        harvest->several |= differs && counts == harvest->counts;
        return;
    }
    free(kept->data);
    *kept = (struct cli_file){calloc(size + 1, 1), size};
    if (kept->data)
        memcpy(kept->data, shader->container.data, size);
    harvest->out_of_memory |= !kept->data;
    harvest->offset = offset;
    harvest->confirmed = shader->confirmed;
    harvest->counts = counts;
    harvest->several = false;
}

static void keep_problem(void *user, const struct finder_place *place, uint64_t offset, enum finder_problem problem,
                         const char *cause)
{
    struct harvest *harvest = user;
    if (!place->outer && !offset && problem == FINDER_OTHER_SHADER) {
        snprintf(harvest->start, sizeof harvest->start, "%s", cause);
    } else if (!harvest->cause[0] || harvest->problem == FINDER_SUSPECT) {
        snprintf(harvest->cause, sizeof harvest->cause, "offset 0x%llx: %s",
                 (unsigned long long)offset_in_file(place, offset), cause);
        harvest->problem = problem;
    }
}

static bool judge(const char *path, const struct cli_file *file, const struct harvest *harvest)
{
    if (harvest->out_of_memory || harvest->several) {
        cli_message(path,
                    harvest->several ? "this file holds several shaders: use `dxbc-lift batch`" : "out of memory");
        return false;
    }
    if (!harvest->shader.data) {
        bool is_container = file->size >= 4 && load_u32(file->data) == DXBC_MAGIC;
        if (harvest->cause[0] && !is_container)
            cli_message(path, "%s", harvest->cause);
        return !harvest->cause[0] || is_container;
    }
    if (harvest->start[0])
        cli_message(path, "warning: passed over at offset 0x0: %s", harvest->start);
    if (harvest->has_doubtful)
        cli_message(path, "warning: passed over at offset 0x%llx: a container whose checksum is wrong",
                    (unsigned long long)harvest->doubtful);
    if (harvest->cause[0] && harvest->problem != FINDER_SUSPECT)
        cli_message(path, "warning: passed over at %s", harvest->cause);
    if (!harvest->confirmed)
        cli_message(path, "warning: the checksum is wrong: the file is damaged, or was edited");
    return true;
}

bool cli_read_shader(const char *path, struct cli_file *file)
{
    if (!cli_read_file(path, file))
        return false;
    struct harvest harvest = {0};
    struct finder_host host = {keep_shader,
                               keep_problem,
                               .user = &harvest,
                               .threads = 1,
                               .block_limit = FINDER_DEFAULT_BLOCK_LIMIT,
                               .container_limit = CEILING_CONTAINER_SIZE};
    finder_search_memory(&host, path, (dxl_bytes){file->data, file->size});
    bool usable = judge(path, file, &harvest);
    if (!usable || harvest.shader.data) {
        free(file->data);
        *file = harvest.shader;
    }
    if (!usable) {
        free(file->data);
        *file = (struct cli_file){0};
    }
    return usable;
}
