/* Gives files to a fuzz target, without libFuzzer. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fuzz.h"

#define MOST_FLIPS 3

static const char usage[] =
    "usage: replay [-f COUNT] [-k FOLDER] [-s STEP] [-w STEP] TARGET < PATHS\n"
    "Reads a path from each line, and prints each broken promise.\n"
    "  -f COUNT   try that many inputs, which are the files in turn with one to three bits flipped\n"
    "  -k FOLDER  keep the input that is being tried as `current` there, and each that breaks a promise\n"
    "  -s STEP    keep every STEPth distinct SPIR-V module in that folder too, for other judges\n"
    "  -w STEP    the same for WGSL\n";

static struct {
    const char *folder;
    unsigned long steps[2], distinct[2]; /* by dxl_target */
    unsigned long input;
} kept;

static void keep(const char *name, dxl_bytes bytes)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", kept.folder, name);
    if (!fuzz_write_file(path, bytes)) {
        perror(path);
        exit(2);
    }
}

static void keep_numbered(const char *extension, dxl_bytes bytes)
{
    char name[64];
    snprintf(name, sizeof name, "%lu.%s", kept.input, extension);
    keep(name, bytes);
}

static void keep_code(dxl_target target, dxl_bytes code)
{
    if (target > DXL_TARGET_WGSL)
        return;
    unsigned long number = kept.distinct[target]++;
    if (kept.folder && kept.steps[target] && number % kept.steps[target] == 0) {
        char extension[32];
        snprintf(extension, sizeof extension, "%lu.%s", number, target == DXL_TARGET_SPIRV ? "spv" : "wgsl");
        keep_numbered(extension, code);
    }
}

/* The block is of the file's exact size, so that a sanitizer sees any read past its end. */
static uint8_t *read_whole(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");
    struct stat status;
    uint8_t *data = file && !fstat(fileno(file), &status) ? malloc(status.st_size ? (size_t)status.st_size : 1) : NULL;
    if (!data) {
        perror(path);
        exit(2);
    }
    *size = fread(data, 1, (size_t)status.st_size, file);
    fclose(file);
    return data;
}

/* An input's number decides its flips, so a sample is the start of the whole run. */
static void flip_bits(uint8_t *data, size_t size)
{
    uint64_t dice = kept.input;
    for (uint32_t count = size ? 1 + fuzz_roll(&dice, MOST_FLIPS) : 0; count; count--) {
        uint32_t bit = fuzz_roll(&dice, (uint32_t)size * 8);
        data[bit / 8] ^= (uint8_t)(1U << bit % 8);
    }
}

static bool try_file(const struct fuzz_target *target, const char *path, bool flips)
{
    size_t size;
    uint8_t *data = read_whole(path, &size);
    if (flips)
        flip_bits(data, size);
    if (kept.folder)
        keep("current", (dxl_bytes){data, size});
    bool passed = fuzz_run(target, (dxl_bytes){data, size});
    if (!passed) {
        printf("input %lu, from %s: %s\n", kept.input, path, fuzz_finding());
        fflush(stdout);
    }
    if (!passed && kept.folder)
        keep_numbered("failed", (dxl_bytes){data, size});
    free(data);
    return passed;
}

int main(int argc, char **argv)
{
    unsigned long flips = 0, failures = 0;
    for (int flag; (flag = getopt(argc, argv, "f:k:s:w:")) != -1;) {
        if (flag == 'k')
            kept.folder = optarg;
        else if (flag == 'f')
            flips = strtoul(optarg, NULL, 10);
        else if (flag != '?')
            kept.steps[flag == 's' ? DXL_TARGET_SPIRV : DXL_TARGET_WGSL] = strtoul(optarg, NULL, 10);
        else
            optind = argc;
    }
    if (optind != argc - 1) {
        fputs(usage, stderr);
        return 2;
    }
    const struct fuzz_target *target = fuzz_start(argv[optind]);
    fuzz_keep_code = keep_code;

    static struct work work;
    work_init(&work, NULL);
    ARRAY_OF(char *) paths = {0};
    for (char line[4096]; fgets(line, sizeof line, stdin);)
        *ARRAY_PUSH(&work, paths) = work_format(&work, "%.*s", (int)strcspn(line, "\n"), line);
    for (; paths.count && kept.input < (flips ? flips : paths.count); kept.input++)
        failures += !try_file(target, paths.items[kept.input % paths.count], flips);
    printf("%lu inputs gave %lu distinct modules of SPIR-V and %lu of WGSL; %lu failed\n", kept.input,
           kept.distinct[DXL_TARGET_SPIRV], kept.distinct[DXL_TARGET_WGSL], failures);
    return failures || !kept.input;
}
