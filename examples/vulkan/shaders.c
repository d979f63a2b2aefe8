/* Every call that translates: lift each container, link the stages, then ask for code and reflection together. */
#include "shaders.h"

#include <stdio.h>
#include <stdlib.h>

#include "gpu.h"

static void print_note(void *user, dxl_status status, const dxl_note *note)
{
    (void)user;
    if (status == DXL_OK)
        fprintf(stderr, "note: %s\n", note->message);
}

struct translator translator_open(void)
{
    struct translator translator = {dxl_context_new(NULL), dxl_options_new(NULL)};
    if (!translator.ctx || !translator.options)
        fail("dxbc-lift", "out of memory");
    dxl_context_set_diagnostics(translator.ctx, print_note, NULL);

    /* Direct3D's y points up, and Vulkan's down. */
    dxl_options_set(translator.options, DXL_OPTION_FLIP_Y, 1);
    /* Our device does not enable robustness2, so the shaders must guard their own accesses. */
    dxl_options_set(translator.options, DXL_OPTION_BOUNDS_CHECKS, 1);
    return translator;
}

void translator_close(const struct translator *translator)
{
    dxl_options_free(translator->options);
    dxl_context_free(translator->ctx);
}

static void *read_file(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");
    long end = file && !fseek(file, 0, SEEK_END) ? ftell(file) : -1;
    void *data = end > 0 && !fseek(file, 0, SEEK_SET) ? malloc((size_t)end) : NULL;
    if (!data)
        fail(path, "cannot be read");
    *size = fread(data, 1, (size_t)end, file);
    fclose(file);
    return data;
}

static dxl_shader *lift(const struct translator *translator, const char *path)
{
    size_t size;
    void *dxbc = read_file(path, &size);
    dxl_shader *shader;
    if (dxl_lift(translator->ctx, dxbc, size, translator->options, &shader) != DXL_OK)
        fail(path, dxl_context_error(translator->ctx));
    free(dxbc);
    return shader;
}

void translator_link(const struct translator *translator, char *const *paths, uint32_t count, dxl_shader **linked)
{
    /* A layer would keep these, and link them again for each pipeline that they are part of. */
    dxl_shader *lifted[MAX_STAGES] = {0};
    for (uint32_t i = 0; i < count; i++)
        lifted[i] = lift(translator, paths[i]);
    if (dxl_link(translator->ctx, (const dxl_shader *const *)lifted, count, translator->options, linked) != DXL_OK)
        fail("linking", dxl_context_error(translator->ctx));
    for (uint32_t i = 0; i < count; i++)
        dxl_shader_free(lifted[i]);
}

const dxl_reflection *translator_reflect(const struct translator *translator, const dxl_shader *shader)
{
    const dxl_reflection *reflection;
    if (dxl_reflect(translator->ctx, shader, DXL_TARGET_SPIRV, translator->options, &reflection) != DXL_OK)
        fail("translating", dxl_context_error(translator->ctx));

    const dxl_requirement *requirement = dxl_reflection_requirement(reflection, 0);
    if (requirement)
        fail(requirement->name, "a shader needs this, and the example enables nothing optional");
    return reflection;
}
