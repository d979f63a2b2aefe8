/* Declares the features that the module came to need: to the driver, and in the interface to the host. */
#include "emit/spirv/emitter.h"

enum extension {
#define X(name, ...) EXTENSION_##name,
    SPIRV_EXTENSIONS(X)
#undef X
};

static const struct {
    const char *spirv, *vulkan;
    uint32_t core_since;
} extensions[] = {
#define X(name, ...) {__VA_ARGS__},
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

static bool needs_extension(const struct spirv *s, enum spirv_feature feature)
{
    return s->options->spirv_version < extensions[features[feature].extension].core_since;
}

bool spirv_lacks(const struct spirv *s, enum spirv_feature feature)
{
    return (features[feature].vulkan && options_device_lacks(s->options, features[feature].vulkan)) ||
           (needs_extension(s, feature) &&
            options_device_lacks(s->options, extensions[features[feature].extension].vulkan));
}

void spirv_declare_float_controls(struct spirv *s)
{
    static const struct {
        enum spirv_feature feature;
        SpvExecutionMode mode;
        enum ir_kind kind;
    } controls[] = {
        {SPIRV_KEEP_SPECIALS_32, SpvExecutionModeSignedZeroInfNanPreserve, IR_F32},
        {SPIRV_KEEP_SPECIALS_64, SpvExecutionModeSignedZeroInfNanPreserve, IR_F64},
        {SPIRV_ROUND_EVEN_32, SpvExecutionModeRoundingModeRTE, IR_F32},
        {SPIRV_ROUND_EVEN_64, SpvExecutionModeRoundingModeRTE, IR_F64},
        {SPIRV_FLUSH_DENORMALS_32, SpvExecutionModeDenormFlushToZero, IR_F32},
        {SPIRV_KEEP_DENORMALS_64, SpvExecutionModeDenormPreserve, IR_F64},
        {SPIRV_KEEP_SPECIALS_16, SpvExecutionModeSignedZeroInfNanPreserve, IR_F16},
        {SPIRV_ROUND_EVEN_16, SpvExecutionModeRoundingModeRTE, IR_F16},
        {SPIRV_KEEP_DENORMALS_16, SpvExecutionModeDenormPreserve, IR_F16},
    };
    bool states_features = options_have(s->options, SETTING_FEATURE);
    for (size_t i = 0; i < COUNT_OF(controls); i++) {
        enum spirv_feature feature = controls[i].feature;
        if (!s->types[spirv_plain_index(controls[i].kind, 1)])
            continue;
        if (feature == SPIRV_FLUSH_DENORMALS_32 && s->program->interface.keeps_denormals) {
            spirv_need(s, SPIRV_KEEP_DENORMALS_32);
            SPIRV_MODE(s, SpvExecutionModeDenormPreserve, 32);
        } else if (controls[i].mode == SpvExecutionModeSignedZeroInfNanPreserve
                       ? options_keep_specials(s->options, ir_kind_bits(controls[i].kind))
                       : states_features && options_device_has(s->options, features[feature].vulkan) &&
                             !spirv_lacks(s, feature)) {
            spirv_need(s, feature);
            SPIRV_MODE(s, controls[i].mode, ir_kind_bits(controls[i].kind));
        }
    }
}

void spirv_write_requirements(struct spirv *s, struct spirv_words *out)
{
    SpvCapability last = SpvCapabilityShader;
    SPIRV_PUT(out, SpvOpCapability, last);

    uint32_t needed_extensions = 0;
    for (unsigned word = 0; word < COUNT_OF(s->features); word++) {
        for (uint64_t rest = s->features[word]; rest; rest &= rest - 1) {
            enum spirv_feature feature = 64 * word + __builtin_ctzll(rest);
            if (feature == SPIRV_NO_FEATURE)
                continue;
            if (features[feature].capability != NO_CAPABILITY && features[feature].capability != last) {
                last = features[feature].capability;
                SPIRV_PUT(out, SpvOpCapability, last);
            }
            require(s, features[feature].vulkan);
            if (needs_extension(s, feature))
                needed_extensions |= 1U << features[feature].extension;
        }
    }

    for (; needed_extensions; needed_extensions &= needed_extensions - 1) {
        unsigned extension = lowest_bit(needed_extensions);
        require(s, extensions[extension].vulkan);
        if (extension == EXTENSION_SHADING_RATE && s->options->spirv_version < 15)
            require(s, "VK_KHR_create_renderpass2"); /* on which it depends, and which Vulkan 1.2 has */
        const char *name = extensions[extension].spirv;
        if (name) {
            size_t length = strlen(name);
            spirv_pack_string(spirv_open(out, SpvOpExtension, spirv_string_size(length)), name, length);
        }
    }
}
