/* Reading whole files. */
#include "base/listing/scanner.h"
#include "cli/cli.h"
#include "system/starter.h"
#include "system/system.h"

/* Reads up to `most` bytes. Returns 0 or an errno value. */
static int read_up_to(int descriptor, size_t most, struct cli_file *file)
{
    for (size_t capacity = 0;;) {
        if (file->size == capacity && capacity < most) {
            capacity = capacity ? capacity * 2 : (size_t)64 << 10;
            capacity = capacity < most ? capacity : most;
            uint8_t *grown = realloc(file->data, capacity + 1);
            if (!grown)
                return ENOMEM;
            file->data = grown;
        }
        ssize_t got = read(descriptor, file->data + file->size, capacity - file->size);
        if (got == 0) {
            file->data[file->size] = 0;
            return 0;
        }
        if (got > 0)
            file->size += (size_t)got;
        else if (errno != EINTR)
            return errno;
    }
}

bool cli_read_start(const char *path, size_t most, struct cli_file *file)
{
    *file = (struct cli_file){0};
    cli_note_input(path);
    bool standard = !strcmp(path, "-");
    struct stat status;
#ifdef IS_STARTER
    if (standard || (!stat(path, &status) && !S_ISREG(status.st_mode)))
        system_hand_over();
#endif
    int descriptor = standard ? STDIN_FILENO : open(path, O_RDONLY);
    int error = descriptor < 0 || fstat(descriptor, &status) ? errno : 0;
    bool is_too_large =
        descriptor >= 0 && !error && S_ISREG(status.st_mode) && (uint64_t)status.st_size > CLI_LARGEST_FILE;
    if (!error && !is_too_large)
        error = read_up_to(descriptor, most, file);
    is_too_large |= file->size > CLI_LARGEST_FILE;
    if (descriptor >= 0 && !standard)
        close(descriptor);
    if (is_too_large)
        cli_message(path,
                    "the file is past the limit of 1 GiB for one input; `dxbc-lift batch` searches a file of any size");
    else if (error)
        cli_message(path, "cannot read it: %s", strerror(error));
    else
        return true;
    free(file->data);
    *file = (struct cli_file){0};
    return false;
}

bool cli_read_file(const char *path, struct cli_file *file)
{
    return cli_read_start(path, CLI_LARGEST_FILE + 1, file);
}

dxl_bytes cli_decode_text(struct work *work, dxl_bytes file)
{
    file = scan_decode(work, file);
    size_t mark = file.size >= 3 && !memcmp(file.data, "\xef\xbb\xbf", 3) ? 3 : 0;
    return (dxl_bytes){(const char *)file.data + mark, file.size - mark};
}
