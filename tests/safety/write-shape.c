/* write-shape SHAPE LINES: prints the container for a shape's name or for a pattern. With no argument, the names. */
#include <stdio.h>
#include <stdlib.h>

#include "shapes.h"

static void write_shape(struct work *work, void *argument)
{
    char **argv = argument;
    const struct shape *shape = shapes;
    while (shape->name && strcmp(shape->name, argv[1]) != 0)
        shape++;
    dxl_bytes input = shape_input(work, shape->name ? shape->pattern : argv[1], (uint32_t)strtoul(argv[2], NULL, 10));
    fwrite(input.data, 1, input.size, stdout);
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        for (const struct shape *shape = shapes; shape->name; shape++)
            puts(shape->name);
        return 0;
    }
    struct work work;
    work_init(&work, NULL);
    dxl_status status = work_try(&work, write_shape, argv);
    if (status != DXL_OK)
        fprintf(stderr, "%s\n", work.error);
    work_release(&work);
    return status != DXL_OK || fflush(stdout);
}
