/* Tells a misspelt feature from one that this shader happens not to need. The library takes any name, so that a host
 * may pass on all that its device reports. */
#include "cli/flags.h"
#include "emit/spirv/requirements.h"

/* clang-format off */
static const char *const features[] = {
#define X(name, capability, extension, vulkan) (vulkan),
    SPIRV_FEATURES(X)
#undef X
#define X(name, spirv, vulkan, core_since) vulkan,
    SPIRV_EXTENSIONS(X)
#undef X
    "robustBufferAccess2", "robustImageAccess2",

    /* WebGPU's, and then WGSL's. */
    "bgra8unorm-storage", "clip-distances", "dual-source-blending", "primitive-index", "texture-formats-tier1",
    "texture-formats-tier2", "readonly_and_readwrite_storage_textures", "texture_formats_tier1",
};
/* clang-format on */

static bool is_feature(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(features); i++) {
        if (features[i] && !strcmp(features[i], name))
            return true;
    }
    return false;
}

void cli_check_feature(const char *path, const struct cli_flag *flag, const char *argument)
{
    if (flag->argument && !strcmp(flag->argument, "FEATURE") && !is_feature(argument))
        cli_message(path, "warning: no translation depends on a feature called '%s': spell it as --reflect lists it",
                    argument);
}
