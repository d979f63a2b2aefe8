/* What the caller asked for, as the steps read it. */
#ifndef BASE_OPTIONS_H
#define BASE_OPTIONS_H

#include "base/common.h"
#include "base/limits.h"

#define OPTIONS_TARGETS 8U
#define OPTIONS_STREAM_BUFFERS 4U
#define OPTIONS_VERTEX_BUFFERS 32U
#define OPTIONS_LOCATIONS 32U

/* Name, member, least, most, default. */
#define OPTIONS_NUMBERS(X)                                                             \
    X(EXACT, exact, 0, 1, 1)                                                           \
    X(STRICT, strict, 0, 1, 0)                                                         \
    X(CHECK_CHECKSUM, check_checksum, 0, 1, 0)                                         \
    X(DEBUG_NAMES, debug_names, 0, 1, 0)                                               \
    X(SAMPLE_COUNT, sample_count, 1, 32, 0)                                            \
    X(SPIRV_VERSION, spirv_version, 13, 16, 13)                                        \
    X(BOUNDS_CHECKS, bounds_checks, 0, 1, 0)                                           \
    X(COMPACT_LAYOUT, compact_layout, 0, 1, 0)                                         \
    X(DRAW_BASES, draw_bases, 0, DXL_DRAW_BASES_BUFFER, DXL_DRAW_BASES_DEFAULT)        \
    X(FLIP_Y, flip_y, 0, 1, 0)                                                         \
    X(POINT_SIZE, point_size, 0, 1, 0)                                                 \
    X(CLIP_DISTANCES, clip_distances, 0, 0xff, 0xff)                                   \
    X(RASTERIZED_STREAM, rasterized_stream, 0, 3, 0)                                   \
    X(DUAL_SOURCE, dual_source, 0, 1, 0)                                               \
    X(UNBOUND_TARGETS, unbound_targets, 0, 0xff, 0)                                    \
    X(LINK_BY_SEMANTIC, link_by_semantic, 0, 1, 0)                                     \
    X(KEEP_LAYOUT, keep_layout, 0, 1, 0)                                               \
    X(TYPED_BUFFERS, typed_buffers, 0, 2, DXL_TYPED_BUFFERS_DEFAULT)                   \
    X(MAX_SIZE, max_size, 1, CEILING_CONTAINER_SIZE, LIMIT_CONTAINER_SIZE)             \
    X(MAX_INSTRUCTIONS, max_instructions, 1, CEILING_INSTRUCTIONS, LIMIT_INSTRUCTIONS) \
    X(MAX_NESTING, max_nesting, 1, CEILING_NESTING, LIMIT_NESTING)                     \
    X(MAX_CALL_DEPTH, max_call_depth, 1, CEILING_CALL_DEPTH, LIMIT_CALL_DEPTH)         \
    X(TOPOLOGY, topology, 0, 64, 0)                                                    \
    X(UNBOUNDED_COUNT, unbounded_count, 0, 65535, 0)                                   \
    X(LOCKSTEP, lockstep, 0, 1, 0)                                                     \
    X(REPORT_UNUSED, report_unused, 0, 1, 1)                                           \
    X(LONG_CONSTANTS, long_constants, 0, 1, 0)                                         \
    X(ALPHA_TEST, alpha_test, 0, DXL_ALPHA_DYNAMIC, 0)                                 \
    X(FOG, fog, 0, DXL_FOG_DYNAMIC, 0)                                                 \
    X(CLIP_PLANES, clip_planes, 0, 0x3f, 0)                                            \
    X(SIZED_POINTS, sized_points, 0, 1, 0)                                             \
    X(POINT_SPRITES, point_sprites, 0, DXL_SWITCH_DYNAMIC, 0)                          \
    X(FLAT_SHADING, flat_shading, 0, DXL_SWITCH_DYNAMIC, 0)                            \
    X(HALF_PIXEL, half_pixel, 0, 1, 0)                                                 \
    X(CONSUMER, consumer, 0, DXL_CONSUMER_HLSL, DXL_CONSUMER_VULKAN)

/* What is not a single number is a setting in one list. */
enum setting_kind {
    SETTING_SLOT,          /* key: stages, class, space, register, dxl_slot_option */
    SETTING_FEATURE,       /* key: 1 if it is unknown; name; the value is 1 if it is available */
    SETTING_SWIZZLE,       /* key: target; text */
    SETTING_STREAM_OUTPUT, /* key: see enum entry_key; name, which is "" for a gap */
    SETTING_STREAM_STRIDE, /* key: buffer */
    SETTING_ATTRIBUTE,     /* key: semantic index, format, buffer, offset; name; the value is the step */
    SETTING_SPECIALIZE,    /* name; text; the value is 1 if that lists words as the buffer stores them */
    SETTING_OVERRIDE,      /* name */
    SETTING_CLASS,         /* name: the slot; text: the class */
    SETTING_LOCATION,      /* key: semantic index; name; the value is the location */

    /* Names. Their order counts, and none replaces another. */
    SETTING_SCOPE,    /* key: the checksum's four words, then 1 if it has one; the value is the stages */
    SETTING_REGISTER, /* key: class, space, register, count; name */
    SETTING_LAYOUT,   /* key: kind; name; the value is the size */
    SETTING_MEMBER,   /* key: see enum member_key; name; text: the type's name; the value is the offset */
    SETTING_DETAILS   /* of the member before. key: size, 1 if it is unused; text: its default value, in hex */
};

#define SETTING_NAMES (1U << SETTING_REGISTER | 1U << SETTING_LAYOUT)

/* The shape is rows << 16 | columns. */
enum member_key { MEMBER_DEPTH, MEMBER_CLASS, MEMBER_BASE_TYPE, MEMBER_SHAPE, MEMBER_ELEMENTS };

enum entry_key { ENTRY_STREAM, ENTRY_SEMANTIC_INDEX, ENTRY_FIRST, ENTRY_COUNT, ENTRY_BUFFER };

struct setting {
    uint32_t kind;
    uint32_t key[5];
    uint32_t value;
    const char *name, *text; /* never NULL; one block from the allocator, which starts at `name` */
};

struct dxl_options {
#define X(name, member, ...) uint32_t member;
    OPTIONS_NUMBERS(X)
#undef X
    struct setting *settings; /* from the allocator, in the order in which they were made */
    uint32_t setting_count, setting_capacity;
    uint32_t setting_kinds; /* a bit for each kind in the list */
    dxl_slot_callback *slot_callback;
    void *slot_user;
    dxl_allocator allocator;
};

static inline struct input_limits options_limits(const dxl_options *options)
{
    return (struct input_limits){options->max_size, options->max_instructions, options->max_nesting,
                                 options->max_call_depth};
}

static inline bool options_type_buffers(const dxl_options *options, dxl_target target)
{
    return options->typed_buffers == DXL_TYPED_BUFFERS_ALWAYS || (options->typed_buffers && target == DXL_TARGET_WGSL);
}

static inline dxl_consumer options_consumer(const dxl_options *options, dxl_target target)
{
    return target == DXL_TARGET_SPIRV ? (dxl_consumer)options->consumer : DXL_CONSUMER_VULKAN;
}

static inline bool options_have(const dxl_options *options, enum setting_kind kind)
{
    return options->setting_kinds >> kind & 1;
}

/* The first setting of that kind after `after`, or from the start if that is NULL; or NULL. */
const struct setting *options_next(const dxl_options *options, enum setting_kind kind, const struct setting *after);

#define OPTIONS_EACH(setting_name, options, kind)                                              \
    for (const struct setting *setting_name = options_next(options, kind, NULL); setting_name; \
         (setting_name) = options_next(options, kind, setting_name))

/* Whether the caller said that the device has, or lacks, a feature. Both are false if nothing was said, but that
 * another language than SPIR-V lacks what it cannot express. */
bool options_device_has(const dxl_options *options, const char *feature);
bool options_device_lacks(const dxl_options *options, const char *feature);

/* Whether SPIR-V asks the device to keep infinity, NaN and the sign of zero, in floats of 32 or 64 bits. */
bool options_keep_specials(const dxl_options *options, unsigned bits);

/* Whether the value is one that the option takes for a register of that class. */
bool options_slot_takes(dxl_class reg_class, dxl_slot_option option, uint32_t value);

/* What the settings, or else the callback, say of a register. `value` stays as it is if they are silent. A misfit is an
 * answer of the callback that the option does not take: fail with the message, for the value, option and register. */
enum options_answer { OPTIONS_SILENT, OPTIONS_STATED, OPTIONS_MISFIT };
#define OPTIONS_MISFIT_MESSAGE "the slot callback's answer %u does not suit option %d of %s"
enum options_answer options_slot(const dxl_options *options, dxl_stage stage, dxl_class reg_class, uint32_t space,
                                 uint32_t reg, dxl_slot_option option, uint32_t *value);

#endif
