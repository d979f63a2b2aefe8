/* Writing results. A file is replaced in one step, and never one that the command reads. */
#include <strings.h>

#include "cli/cli.h"
#include "lift/front_end.h"
#include "system/system.h"

/* ---- Which files may be written ---- */

/* The regular files that the command reads. Only the main thread uses them. */
static struct input {
    struct input *next;
    uint64_t device, inode;
} * inputs;

void cli_note_input(const char *path)
{
    struct stat status;
    if ((strcmp(path, "-") ? stat(path, &status) : fstat(STDIN_FILENO, &status)) || !S_ISREG(status.st_mode))
        return;
    struct input *input = malloc(sizeof *input);
    if (input) {
        *input = (struct input){inputs, status.st_dev, status.st_ino};
        inputs = input;
    }
}

bool cli_is_input(const char *path)
{
    struct stat status;
    const struct input *input = strcmp(path, "-") && !stat(path, &status) ? inputs : NULL;
    while (input && (input->device != (uint64_t)status.st_dev || input->inode != (uint64_t)status.st_ino))
        input = input->next;
    return input;
}

static bool stat_folder(const char *path, struct stat *status)
{
    char *folder = strdup(path);
    if (folder)
        folder[system_folder_length(path)] = '\0';
    bool found = folder && !stat(*folder ? folder : ".", status);
    free(folder);
    return found;
}

bool cli_same_output(const char *a, const char *b)
{
    struct stat first, second;
    bool comparable = !stat(a, &first) && !stat(b, &second)
                          ? S_ISREG(first.st_mode)
                          : !strcmp(a + system_folder_length(a), b + system_folder_length(b)) &&
                                stat_folder(a, &first) && stat_folder(b, &second);
    return comparable && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static bool holds_container(const char *path)
{
    struct stat status;
    uint8_t magic[4];
    int descriptor = stat(path, &status) || !S_ISREG(status.st_mode) ? -1 : open(path, O_RDONLY);
    if (descriptor < 0)
        return false;
    bool holds = read(descriptor, magic, sizeof magic) == sizeof magic &&
                 bytecode_is_recognised((dxl_bytes){magic, sizeof magic});
    close(descriptor);
    return holds;
}

static bool is_listed(const char *extension, const char *list)
{
    size_t length = strlen(extension);
    for (; (list = strchr(list, '.')); list++) {
        if (!strncasecmp(list, extension, length) && (list[length] == ' ' || !list[length]))
            return true;
    }
    return false;
}

int cli_check_output(const char *command, const char *path, enum cli_content content)
{
    static const struct {
        const char *name, *extensions;
        enum cli_content content;
    } languages[] = {
        {"bytecode", ".dxbc .cso .fxc .fxo .vso .pso", CLI_CONTAINER},
        {"DXIL", ".dxil", CLI_FOREIGN},
        {"HLSL", ".hlsl .hlsli .fx .fxh", CLI_FOREIGN},
        {"GLSL", ".glsl .vert .frag .comp .geom .tesc .tese", CLI_FOREIGN},
        {"Metal", ".metal .msl .metallib", CLI_FOREIGN},
        {"an archive", ".zip .7z .tar .pak .utoc .ucas .ushaderbytecode .assets .unity3d .bundle .rdc", CLI_FOREIGN},
        {"a program", ".exe .dll", CLI_FOREIGN},
        {"WGSL", ".wgsl", CLI_TRANSLATION},
        {"SPIR-V", ".spv .spirv", CLI_TRANSLATION},
        {"a listing", ".asm", CLI_TRANSLATION},
    };
    static const char *const advice[] = {
        [CLI_TRANSLATION] = "end the name in .wgsl, .spv, .asm, .ir or .json; --for suits a .spv to SPIRV-Cross",
        [CLI_CONTAINER] = "end the name in .dxbc",
        [CLI_DATA] = "end the name in .png or .bin",
    };
    if (cli_is_input(path))
        return cli_usage_error(command, "the output '%s' would replace the input of that name", path);
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < COUNT_OF(languages); i++) {
        if (languages[i].content != content && is_listed(dot, languages[i].extensions))
            return cli_usage_error(command, "'%s' is a name for %s, which this command does not write: %s", path,
                                   languages[i].name, advice[content]);
    }
    if (content != CLI_CONTAINER && strcmp(path, "-") != 0 && holds_container(path))
        return cli_usage_error(command, "the output '%s' would replace a compiled shader: give another name", path);
    return CLI_DONE;
}

dxl_bytes cli_read_old_output(struct work *work, int folder, const char *name, int flags, size_t limit)
{
    struct stat status;
    if (fstatat(folder, name, &status, flags) || !S_ISREG(status.st_mode) || (uint64_t)status.st_size >= limit)
        return (dxl_bytes){0};
    size_t size = (size_t)status.st_size, done = 0;
    char *data = work_alloc(work, size + 1, 1);
    int descriptor = openat(folder, name, O_RDONLY | O_NONBLOCK);
    if (descriptor < 0)
        return (dxl_bytes){0};
    for (ssize_t got; done < size && (got = pread(descriptor, data + done, size - done, (off_t)done)) > 0;)
        done += (size_t)got;
    close(descriptor);
    data[size] = '\0';
    return (dxl_bytes){done == size ? data : NULL, size};
}

/* ---- Writing ---- */

int cli_make_folder(const char *path)
{
    char *copy = strdup(path);
    for (char *end = *path ? copy : NULL; end && (end = strpbrk(end + 1, SYSTEM_SEPARATORS)); *end = path[end - copy]) {
        *end = '\0';
        mkdir(copy, 0777);
    }
    free(copy);
    return mkdir(path, 0777) && errno != EEXIST ? errno : 0;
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

/* A file on its way. The names are from malloc; the last two are NULL unless such a file exists. */
struct replacement {
    char *target, *draft, *backup;
    bool replaces, is_in_place;
};

/* Makes a file with a name of its own beside `path`. `old` is a file whose permissions it takes, or NULL. */
static int write_beside(const char *path, dxl_bytes bytes, const struct stat *old, char **name)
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
    if (descriptor < 0) {
        int error = errno;
        free(temporary);
        return error;
    }
    *name = temporary;
    if (old)
        fchmod(descriptor, old->st_mode & 0777);
    return write_and_close(descriptor, bytes);
}

static int prepare(const struct cli_output *output, struct replacement *file)
{
    struct stat old;
    file->replaces = !stat(output->path, &old);
    if (file->replaces && !S_ISREG(old.st_mode)) { /* a device or a pipe must stay what it is */
        int descriptor = open(output->path, O_WRONLY);
        return descriptor < 0 ? errno : write_and_close(descriptor, output->bytes);
    }
    if (file->replaces && access(output->path, W_OK))
        return errno;
    file->target = file->replaces ? realpath(output->path, NULL) : strdup(output->path); /* so must a symbolic link */
    return file->target ? write_beside(file->target, output->bytes, file->replaces ? &old : NULL, &file->draft) : errno;
}

static void forget(char **name)
{
    free(*name);
    *name = NULL;
}

/* While a later file may still fail, the old one is kept under another name. */
static int put_in_place(struct replacement *file, bool is_last)
{
    if (!file->draft)
        return 0;
    if (file->replaces && !is_last) {
        int error = write_beside(file->target, (dxl_bytes){0}, NULL, &file->backup);
        if (error || rename(file->target, file->backup))
            return error ? error : errno;
        file->is_in_place = true;
    }
    if (rename(file->draft, file->target))
        return errno;
    file->is_in_place = true;
    forget(&file->draft);
    return 0;
}

static void finish(struct replacement *file, bool undoes)
{
    if (undoes && file->is_in_place && file->backup) {
        if (rename(file->backup, file->target))
            cli_message(file->target, "cannot put the old file back: it is now %s", file->backup);
        forget(&file->backup);
    } else if (undoes && file->is_in_place) {
        unlink(file->target);
    }
    if (file->draft)
        unlink(file->draft);
    if (file->backup)
        unlink(file->backup);
    free(file->target);
    free(file->draft);
    free(file->backup);
}

bool cli_write_files(const struct cli_output *outputs, size_t count)
{
    assert(count);
    for (size_t i = 0; i < count; i++) {
        if (cli_is_input(outputs[i].path)) {
            cli_message(outputs[i].path, "it is an input, and is not replaced");
            return false;
        }
    }
    struct replacement *files = calloc(count, sizeof *files);
    int error = files ? 0 : ENOMEM;
    size_t failed = 0;
    for (size_t i = 0; !error && i < count; i++)
        error = prepare(&outputs[failed = i], &files[i]);
    for (size_t i = 0; !error && i < count; i++)
        error = put_in_place(&files[failed = i], i + 1 == count);
    if (error)
        cli_message(outputs[failed].path, "cannot write it: %s", strerror(error));
    for (size_t i = 0; files && i < count; i++)
        finish(&files[i], error);
    free(files);
    return !error;
}

bool cli_write_file(const char *path, dxl_bytes bytes, bool binary)
{
    fflush(stderr); /* the starter holds its messages back, and they come before the result */
    if (strcmp(path, "-") != 0)
        return cli_write_files(&(struct cli_output){path, bytes}, 1);
    if (binary && isatty(STDOUT_FILENO)) {
        cli_message(NULL, "the result is binary and standard output is a terminal: name a file with -o");
        return false;
    }
    int error = cli_write_all(STDOUT_FILENO, bytes);
    if (error)
        cli_message("standard output", "cannot write it: %s", strerror(error));
    return !error;
}

int cli_write_help(const char *text)
{
    return cli_write_file("-", (dxl_bytes){text, strlen(text)}, false) ? CLI_DONE : CLI_REFUSED;
}
