/* Gets the one shader out of the file that the user named. */
#include <stdlib.h>

#include "cli/cli.h"
#include "dxbc/checksum.h"

static void warn_of_checksum(const char *path, const struct cli_file *file)
{
    if (file->size < DXBC_HEADER_SIZE || load_u32(file->data) != DXBC_MAGIC)
        return;
    struct dxbc_container container = {.data = file->data, .size = load_u32(file->data + DXBC_HEADER_TOTAL_SIZE)};
    if (container.size >= DXBC_HEADER_SIZE && container.size <= file->size && !dxbc_checksum_matches(&container))
        cli_message(path, "warning: the checksum is wrong: the file is damaged, or was edited");
}

bool cli_read_shader(const char *path, struct cli_file *file)
{
    if (!cli_read_file(path, file))
        return false;
    warn_of_checksum(path, file);
    return true;
}
