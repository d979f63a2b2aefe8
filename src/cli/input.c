/* Gets the one shader out of the file that the user named. A file in which nothing is found goes on as it is: it may
 * be the IR's text, and if not, the library says best what is wrong with it. */
#include <stdio.h>
#include <stdlib.h>

#include "archive/finder.h"
#include "cli/cli.h"

struct harvest {
    struct cli_file shader;
    bool confirmed, several, out_of_memory;
    char cause[256]; /* the first problem; a mere suspicion yields to any other */
    enum finder_problem problem;
};

/* Copies count as one shader, and one with a wrong checksum counts only where none has a right one. */
static void keep_shader(void *user, unsigned thread, const struct finder_place *place,
                        const struct finder_shader *shader)
{
    (void)thread, (void)place;
    struct harvest *harvest = user;
    struct cli_file *kept = &harvest->shader;
    size_t size = shader->container.size;
    if (kept->data && shader->confirmed <= harvest->confirmed) {
        harvest->several |= shader->confirmed == harvest->confirmed &&
                            (size != kept->size || memcmp(kept->data, shader->container.data, size) != 0);
        return;
    }
    free(kept->data);
    *kept = (struct cli_file){calloc(size + 1, 1), size};
    if (kept->data)
        memcpy(kept->data, shader->container.data, size);
    harvest->out_of_memory |= !kept->data;
    harvest->confirmed = shader->confirmed;
    harvest->several = false;
}

static void keep_problem(void *user, const struct finder_place *place, uint64_t offset, enum finder_problem problem,
                         const char *cause)
{
    struct harvest *harvest = user;
    bool is_whole_file = !place->outer && !offset && problem == FINDER_OTHER_SHADER;
    if (is_whole_file || (harvest->cause[0] && harvest->problem != FINDER_SUSPECT))
        return;
    for (; place->outer; place = place->outer)
        offset = place->offset;
    snprintf(harvest->cause, sizeof harvest->cause, "offset 0x%llx: %s", (unsigned long long)offset, cause);
    harvest->problem = problem;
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
    struct finder_host host = {keep_shader, keep_problem, .user = &harvest, .threads = 1,
                               .block_limit = FINDER_DEFAULT_BLOCK_LIMIT};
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
