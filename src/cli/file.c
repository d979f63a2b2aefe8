/* Reading and writing whole files. */
#include "cli/cli.h"
#include "system/system.h"

#define LARGEST_FILE ((size_t)1 << 30)

/* Returns 0 or an errno value. */
static int read_all(int descriptor, struct cli_file *file)
{
    size_t capacity = 0;
    for (;;) {
        if (file->size == capacity) {
            if (capacity >= LARGEST_FILE)
                return EFBIG;
            capacity = capacity ? capacity * 2 : (size_t)64 << 10;
            uint8_t *grown = realloc(file->data, capacity);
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

bool cli_read_file(const char *path, struct cli_file *file)
{
    *file = (struct cli_file){0};
    bool standard = !strcmp(path, "-");
    int descriptor = standard ? STDIN_FILENO : open(path, O_RDONLY);
    int error = descriptor < 0 ? errno : read_all(descriptor, file);
    if (descriptor >= 0 && !standard)
        close(descriptor);
    if (error) {
        cli_message(path, "cannot read it: %s", strerror(error));
        free(file->data);
        *file = (struct cli_file){0};
    }
    return !error;
}

void cli_decode_text(struct cli_file *file)
{
    uint8_t *data = file->data;
    bool big_endian = file->size >= 2 && data[0] == 0xfe && data[1] == 0xff;
    if (file->size >= 3 && !memcmp(data, "\xef\xbb\xbf", 3)) {
        file->size -= 3;
        memmove(data, data + 3, file->size);
    } else if (big_endian || (file->size >= 2 && data[0] == 0xff && data[1] == 0xfe)) {
        file->size = file->size / 2 - 1;
        for (size_t i = 0; i < file->size; i++) {
            const uint8_t *unit = data + 2 * i + 2;
            data[i] = unit[!big_endian] || unit[big_endian] > 0x7f ? '?' : unit[big_endian];
        }
    }
    data[file->size] = 0;
}

int cli_write_all(int descriptor, dxl_bytes bytes)
{
    for (size_t done = 0; done < bytes.size;) {
        ssize_t wrote = write(descriptor, (const char *)bytes.data + done, bytes.size - done);
        if (wrote >= 0)
            done += (size_t)wrote;
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

static int write_and_close(int descriptor, dxl_bytes bytes)
{
    int error = cli_write_all(descriptor, bytes);
    return close(descriptor) && !error ? errno : error;
}

/* Writes beside `path` and renames. `old` is the file that is being replaced, if any, whose permissions stay. */
static int replace(const char *path, dxl_bytes bytes, const struct stat *old)
{
    int folder = (int)system_folder_length(path);
    size_t size = (size_t)folder + 64;
    char *temporary = malloc(size);
    if (!temporary)
        return ENOMEM;

    int descriptor = -1;
    for (unsigned attempt = 0; descriptor < 0 && (!attempt || errno == EEXIST); attempt++) {
        snprintf(temporary, size, "%.*s.dxbc-lift.%ld.%u.tmp", folder, path, (long)getpid(), attempt);
        descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL, 0666);
    }
    int error = errno;
    if (descriptor >= 0) {
        if (old)
            fchmod(descriptor, old->st_mode & 0777);
        error = write_and_close(descriptor, bytes);
        if (!error && rename(temporary, path))
            error = errno;
        if (error)
            unlink(temporary);
    }
    free(temporary);
    return error;
}

static int write_path(const char *path, dxl_bytes bytes)
{
    struct stat old;
    if (stat(path, &old))
        return replace(path, bytes, NULL);
    if (!S_ISREG(old.st_mode)) { /* a device or a pipe must stay what it is */
        int descriptor = open(path, O_WRONLY);
        return descriptor < 0 ? errno : write_and_close(descriptor, bytes);
    }
    if (access(path, W_OK))
        return errno;
    char *target = realpath(path, NULL); /* so must a symbolic link */
    int error = target ? replace(target, bytes, &old) : errno;
    free(target);
    return error;
}

bool cli_write_file(const char *path, dxl_bytes bytes, bool binary)
{
    bool standard = !strcmp(path, "-");
    if (standard && binary && isatty(STDOUT_FILENO)) {
        cli_message(NULL, "the result is binary and standard output is a terminal: name a file with -o");
        return false;
    }
    int error = standard ? cli_write_all(STDOUT_FILENO, bytes) : write_path(path, bytes);
    if (error)
        cli_message(standard ? "standard output" : path, "cannot write it: %s", strerror(error));
    return !error;
}

bool cli_same_file(const char *input, const char *output)
{
    struct stat in, out;
    if (!strcmp(output, "-") || stat(output, &out) || !S_ISREG(out.st_mode))
        return false;
    if (!strcmp(input, "-") ? fstat(STDIN_FILENO, &in) : stat(input, &in))
        return false;
    return in.st_dev == out.st_dev && in.st_ino == out.st_ino;
}
