/* Translates the shaders whose paths are the lines of standard input, and prints a line with a hash for each result.
 * Two builds of the library give the same bytes if they print the same. It uses only ISO C and the public API. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "dxbclift-reflect.h"

#define LARGEST_SHADER (16 << 20)

static void print_result(const char *path, const char *product, const dxl_context *ctx, dxl_status status,
                         dxl_bytes bytes)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325); /* FNV-1a */
    for (size_t i = 0; i < bytes.size; i++)
        hash = (hash ^ ((const uint8_t *)bytes.data)[i]) * UINT64_C(0x100000001b3);
    if (status == DXL_OK)
        printf("%s %s: %zu bytes, %016llx\n", path, product, bytes.size, (unsigned long long)hash);
    else
        printf("%s %s: status %d, %s\n", path, product, (int)status, dxl_context_error(ctx));
    const dxl_note *note;
    for (size_t i = 0; (note = dxl_context_note(ctx, i)); i++)
        printf("%s %s: note: %s\n", path, product, note->message);
}

static void digest(dxl_context *ctx, const char *path, const void *data, size_t size)
{
    static const char *const names[] = {
        [DXL_TARGET_SPIRV] = "spirv", [DXL_TARGET_WGSL] = "wgsl", [DXL_TARGET_IR] = "ir", [DXL_TARGET_ASM] = "asm"};
    dxl_bytes out;
    for (int target = DXL_TARGET_SPIRV; target <= DXL_TARGET_ASM; target++) {
        dxl_status status = dxl_translate(ctx, data, size, (dxl_target)target, NULL, &out);
        print_result(path, names[target], ctx, status, out);
    }
    dxl_shader *shader = NULL;
    out = (dxl_bytes){0};
    dxl_status status = dxl_lift(ctx, data, size, NULL, &shader);
    if (status == DXL_OK)
        status = dxl_reflect_json(ctx, shader, DXL_REFLECT_SPIRV | DXL_REFLECT_WGSL, NULL, &out);
    print_result(path, "reflection", ctx, status, out);
    dxl_shader_free(shader);
}

int main(void)
{
    static uint8_t data[LARGEST_SHADER];
    dxl_context *ctx = dxl_context_new(NULL);
    int status = ctx ? EXIT_SUCCESS : EXIT_FAILURE;
    for (char path[4096]; status == EXIT_SUCCESS && fgets(path, sizeof path, stdin);) {
        path[strcspn(path, "\n")] = '\0';
        FILE *file = fopen(path, "rb");
        if (file) {
            digest(ctx, path, data, fread(data, 1, sizeof data, file));
            fclose(file);
        } else {
            perror(path);
            status = EXIT_FAILURE;
        }
    }
    dxl_context_free(ctx);
    return status;
}
