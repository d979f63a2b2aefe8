#include "translators.h"

#include <stdlib.h>
#include <vkd3d_shader.h>

#include "measure.h"

const char *const translator_names[TRANSLATOR_KINDS] = {"vkd3d-shader", "spirv", "spirv+checksum", "wgsl"};

static void *counted_allocate(void *user, size_t size)
{
    struct translator *translator = user;
    translator->allocations++;
    translator->allocated_bytes += size;
    return malloc(size);
}

static void counted_release(void *user, void *memory)
{
    (void)user;
    free(memory);
}

void translator_open(struct translator *translator, enum translator_kind kind)
{
    *translator = (struct translator){.kind = kind};
    if (kind == TRANSLATOR_PEER)
        return;
    translator->context = dxl_context_new(&(dxl_allocator){counted_allocate, counted_release, translator});
    translator->options = dxl_options_new(NULL);
    if (!translator->context ||
        dxl_options_set(translator->options, DXL_OPTION_CHECK_CHECKSUM, kind == TRANSLATOR_CHECKED_SPIRV) != DXL_OK)
        measure_fail(translator_names[kind], "out of memory");
}

void translator_close(struct translator *translator)
{
    dxl_options_free(translator->options);
    dxl_context_free(translator->context);
}

static size_t run_peer(dxl_bytes dxbc)
{
    static const struct vkd3d_shader_compile_option strip = {VKD3D_SHADER_COMPILE_OPTION_STRIP_DEBUG, 1};
    struct vkd3d_shader_compile_info request = {
        .type = VKD3D_SHADER_STRUCTURE_TYPE_COMPILE_INFO,
        .source = {dxbc.data, dxbc.size},
        .source_type = VKD3D_SHADER_SOURCE_DXBC_TPF,
        .target_type = VKD3D_SHADER_TARGET_SPIRV_BINARY,
        .options = &strip,
        .option_count = 1,
        .log_level = VKD3D_SHADER_LOG_NONE,
    };
    struct vkd3d_shader_code out;
    if (vkd3d_shader_compile(&request, &out, NULL) < 0)
        return 0;
    size_t size = out.size;
    vkd3d_shader_free_shader_code(&out);
    return size;
}

size_t translator_run(struct translator *translator, dxl_bytes dxbc)
{
    if (translator->kind == TRANSLATOR_PEER)
        return run_peer(dxbc);
    dxl_target target = translator->kind == TRANSLATOR_WGSL ? DXL_TARGET_WGSL : DXL_TARGET_SPIRV;
    dxl_bytes out;
    dxl_translate(translator->context, dxbc.data, dxbc.size, target, translator->options, &out);
    return out.size;
}

const char *translator_peer_version(void)
{
    return vkd3d_shader_get_version(NULL, NULL);
}
