/* The commands, and what they share: messages, reading the input, writing the result. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "base/metadata.h"

#define CLI_STAGES (DXL_STAGE_COMPUTE + 1)

enum cli_exit { CLI_DONE = 0, CLI_REFUSED = 1, CLI_USAGE = 2 };

/* Each command gets the arguments from its own name on, ready for getopt_long(), and returns an enum cli_exit. */
int cli_translate(int argc, char **argv);
int cli_link(int argc, char **argv);
int cli_assemble(int argc, char **argv);
int cli_batch(int argc, char **argv);
int cli_diff(int argc, char **argv);
int cli_run(int argc, char **argv);
int cli_verify(int argc, char **argv);

/* `run --case`: repeats a trial of `verify` on the executor, and prints its inputs and outputs. */
int cli_run_case(const char *path, dxl_bytes container, const char *recipe);

/* ---- message.c: all to standard error, with control characters made harmless ---- */

/* Prints "dxbc-lift: FILE: message". `path` may be NULL. */
void cli_message(const char *path, const char *format, ...) PRINTF_LIKE(2);

/* Prints the message and where to find help, and returns CLI_USAGE. `command` is NULL for the main one. */
int cli_usage_error(const char *command, const char *format, ...) PRINTF_LIKE(2);

/* Reports what getopt_long() returned for an option string that starts with ':', and returns CLI_USAGE. */
int cli_option_error(const char *command, int code, char **argv);

/* How many bytes make the printable UTF-8 character that starts `text`, or 0. */
size_t cli_printable_length(const char *text);

/* "pixel", "vertex" and so on, by dxl_stage. */
extern const char *const cli_stage_names[CLI_STAGES];

/* Prints the notes of the context's last call. */
void cli_print_notes(const char *path, const dxl_context *ctx);

/* ---- file.c: "-" is standard input or output. A function that returns false has printed why ---- */

struct cli_file {
    uint8_t *data; /* from malloc, with a NUL after the end */
    size_t size;

    /* Of a shader from an engine's file: what that says of its resources, or NULL. They last as the process does. */
    const struct metadata *names;
    dxl_stage stage;
};

#define CLI_LARGEST_FILE ((size_t)1 << 30)

/* A file that is larger than that is refused, before it is read if its size is known. */
bool cli_read_file(const char *path, struct cli_file *file);

/* Reads no more than the first `most` bytes. */
bool cli_read_start(const char *path, size_t most, struct cli_file *file);

/* The text of a file as UTF-8 without a byte order mark: a part of the file, or a copy with a NUL after it. */
dxl_bytes cli_decode_text(struct work *work, dxl_bytes file);

/* ---- output.c: likewise ---- */

/* Marks a file as one that the command reads, and so may not write. cli_read_file() calls it. */
void cli_note_input(const char *path);
bool cli_is_input(const char *path);

/* Whether two paths name one regular file, which need not exist yet. */
bool cli_same_output(const char *a, const char *b);

/* A regular file that is smaller than `limit`, with a NUL after it; or, with no message, NULL data. It does not count
 * as an input. `folder` and `flags` are those of fstatat(). */
dxl_bytes cli_read_old_output(struct work *work, int folder, const char *name, int flags, size_t limit);

enum cli_content { CLI_TRANSLATION, CLI_CONTAINER, CLI_DATA, CLI_FOREIGN };

/* It is wrong usage to name an input, or a file of another language than the content's. Returns an enum cli_exit. */
int cli_check_output(const char *command, const char *path, enum cli_content content);

/* Replaces the file in one step, so that it is never half written. Binary data is not written to a terminal. */
bool cli_write_file(const char *path, dxl_bytes bytes, bool binary);

/* To standard output. Returns the exit status. */
int cli_write_help(const char *text);

struct cli_output {
    const char *path;
    dxl_bytes bytes;
};

typedef ARRAY_OF(struct cli_output) cli_outputs;

/* Writes all of the files, which are at least one, or leaves all as they were. */
bool cli_write_files(const struct cli_output *outputs, size_t count);

/* These print nothing, and return 0 or an errno value. A folder is made with its parents, and may exist. */
int cli_write_all(int descriptor, dxl_bytes bytes);
int cli_make_folder(const char *path);

/* ---- input.c ---- */

/* Reads the one container that a file holds or that the flags pick, in whatever wrapping, and warns if its checksum is
 * wrong. */
bool cli_read_shader(const char *path, uint32_t max_size, struct cli_file *file);

/* The same, but takes several if they are picked or are one variant, and are of different stages. Returns how many. */
size_t cli_read_stages(const char *path, uint32_t max_size, struct cli_file files[CLI_STAGES]);

/* Prints what the file holds, or what the flags pick of it. */
bool cli_list_shaders(const char *path, uint32_t max_size);

/* ---- engine_names.c ---- */

/* New options with the shaders' names, and over them all that the user stated. NULL when out of memory. */
dxl_options *cli_named_options(const dxl_options *stated, const struct cli_file *shaders, size_t count);

/* Replaces the options with those, or says why not. */
bool cli_add_engine_names(dxl_options **options, const struct cli_file *shaders, size_t count);

/* ---- link.c ---- */

/* Whether the places that the options give to resources of different stages are possible. Prints what it finds. */
bool cli_check_places(struct work *work, const dxl_pipeline *pipeline, const dxl_options *options);

/* The pipeline's files in `folder`, with pipeline.json last. */
cli_outputs cli_pipeline_outputs(struct work *work, const dxl_pipeline *pipeline, dxl_target target,
                                 const char *folder);

/* ---- unlock.c: the functions return an enum cli_exit ---- */

extern struct finder_unlock cli_unlock;

int cli_add_key(const char *text);
int cli_load_oodle(const char *path);

#endif
