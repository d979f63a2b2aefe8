/* Declares the features that the module came to need: to the driver, and in the interface to the host. */
#include "emit/spirv/emitter.h"

enum extension {
#define X(name, ...) EXTENSION_##name,
    SPIRV_EXTENSIONS(X)
#undef X
};

static const struct {
    const char *spirv, *vulkan;
} extensions[] = {
#define X(name, spirv, vulkan) {spirv, vulkan},
    SPIRV_EXTENSIONS(X)
#undef X
};

#define CAPABILITY(name) SpvCapability##name
#define NO_CAPABILITY SpvCapabilityMax

static const struct {
    SpvCapability capability;
    enum extension extension;
    const char *vulkan;
} features[SPIRV_FEATURE_COUNT] = {
#define X(name, capability, extension, vulkan) [SPIRV_##name] = {capability, EXTENSION_##extension, vulkan},
    SPIRV_FEATURES(X)
#undef X
};

static void require(struct spirv *s, const char *name)
{
    if (name)
        ir_require(s->work, &s->program->interface, name);
}

void spirv_write_requirements(struct spirv *s, struct spirv_words *out)
{
    SPIRV_PUT(out, SpvOpCapability, SpvCapabilityShader);

    uint32_t needed_extensions = 0;
    for (uint64_t rest = s->features & ~(UINT64_C(1) << SPIRV_NO_FEATURE); rest; rest &= rest - 1) {
        int feature = __builtin_ctzll(rest);
        if (features[feature].capability != NO_CAPABILITY)
            SPIRV_PUT(out, SpvOpCapability, features[feature].capability);
        require(s, features[feature].vulkan);
        needed_extensions |= 1U << features[feature].extension;
    }

    for (; needed_extensions; needed_extensions &= needed_extensions - 1) {
        unsigned extension = lowest_bit(needed_extensions);
        require(s, extensions[extension].vulkan);
        const char *name = extensions[extension].spirv;
        if (name) {
            size_t length = strlen(name);
            spirv_pack_string(spirv_open(out, SpvOpExtension, spirv_string_size(length)), name, length);
        }
    }
}
