/* write-graphs FOLDER FAMILY COUNT: writes the first graphs of a family as NUMBER.ir, for the tests on drivers.
 * A comment on the last line holds the words that each must give. */
#include <stdio.h>
#include <stdlib.h>

#include "graph.h"

static void write_graphs(struct work *work, void *argument)
{
    char **argv = argument;
    enum graph_family family = (enum graph_family)(strtoul(argv[2], NULL, 10) % GRAPH_FAMILIES);
    for (uint32_t i = 0; i < strtoul(argv[3], NULL, 10); i++) {
        struct graph_case graph = graph_case(work, family, i);
        const uint32_t *words = graph.expected;
        const char *path = work_format(work, "%s/%u.ir", argv[1], i);
        FILE *file = fopen(path, "w");
        if (file)
            fprintf(file, "%s; [%u, %u, %u, %u]\n", graph.text, words[0], words[1], words[2], words[3]);
        if (!file || fclose(file))
            work_fail(work, DXL_ERROR_ARGUMENT, "cannot write %s", path);
    }
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: write-graphs FOLDER FAMILY COUNT\n", stderr);
        return 2;
    }
    struct work work;
    work_init(&work, NULL);
    dxl_status status = work_try(&work, write_graphs, argv);
    if (status != DXL_OK)
        fprintf(stderr, "write-graphs: %s\n", work.error);
    work_release(&work);
    return status != DXL_OK;
}
