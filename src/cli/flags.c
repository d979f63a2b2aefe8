/* The flags that set options: one table for the command line, --help and the options file. */
#include "cli/flags.h"

#include <stdlib.h>
#include <strings.h>

#include "base/dxgi.h"
#include "base/scan.h"

struct slot {
    uint32_t stages;
    dxl_class reg_class;
    uint32_t space, reg;
};

/* Reads "t3", "ps:t3:space1" or the name of a buffer that we add. */
static bool scan_slot(const char **text, struct slot *slot)
{
    static const char *const stages[] = {"ps:", "vs:", "gs:", "hs:", "ds:", "cs:"};
    *slot = (struct slot){DXL_ALL_STAGES, DXL_CLASS_CBV, DXL_SPACE_ADDED, DXL_REGISTER_DRAW_BASES};
    for (unsigned i = 0; i < COUNT_OF(stages) && slot->stages == DXL_ALL_STAGES; i++) {
        if (scan_prefix(text, stages[i]))
            slot->stages = 1U << i;
    }
    if (scan_prefix(text, "draw-bases"))
        return true;
    slot->reg = DXL_REGISTER_CLASS_INSTANCES;
    if (scan_prefix(text, "class-instances"))
        return true;
    slot->reg = DXL_REGISTER_DESCRIPTIONS;
    if (scan_prefix(text, "descriptions"))
        return true;
    return scan_register(text, &slot->reg_class, &slot->reg, &slot->space);
}

static dxl_status set_slot(dxl_options *options, const struct slot *slot, unsigned option, uint32_t value)
{
    return dxl_options_set_slot(options, slot->stages, slot->reg_class, slot->space, slot->reg, option, value);
}

static dxl_status set_switch(dxl_options *options, unsigned option, const char *argument)
{
    return dxl_options_set(options, option, !argument);
}

/* Decimal, or with 0x a mask. */
static dxl_status set_number(dxl_options *options, unsigned option, const char *argument)
{
    char *end;
    unsigned long long number = strtoull(argument, &end, strncmp(argument, "0x", 2) ? 10 : 16);
    bool valid = *argument >= '0' && *argument <= '9' && !*end && number <= UINT32_MAX;
    return valid ? dxl_options_set(options, option, (uint32_t)number) : DXL_ERROR_ARGUMENT;
}

static dxl_status set_version(dxl_options *options, unsigned option, const char *argument)
{
    uint32_t minor;
    bool valid = scan_prefix(&argument, "1.") && scan_number(&argument, &minor) && !*argument && minor < 10;
    return valid ? dxl_options_set(options, option, 10 + minor) : DXL_ERROR_ARGUMENT;
}

/* The place of `word` among `names`, which end in NULL; or else a number that no option takes. */
static uint32_t place_among(const char *const *names, const char *word)
{
    for (uint32_t i = 0; names[i]; i++) {
        if (!strcmp(names[i], word))
            return i;
    }
    return UINT32_MAX;
}

static const char *const switch_names[] = {"off", "on", "dynamic", NULL};

/* An option whose values have names, in the order of their numbers. */
static dxl_status set_choice(dxl_options *options, unsigned option, const char *argument)
{
    static const char *const bases[] = {"default", "zero", "buffer", NULL};
    static const char *const tests[] = {"off",       "never",         "less",   "equal",   "less-equal", "greater",
                                        "not-equal", "greater-equal", "always", "dynamic", NULL};
    static const char *const fogs[] = {"off", "exp", "exp2", "linear", "vertex", "dynamic", NULL};
    static const char *const consumers[] = {"vulkan", "msl", "glsl", "glsl-es", "hlsl", NULL};
    const char *const *names = option == DXL_OPTION_DRAW_BASES   ? bases
                               : option == DXL_OPTION_CONSUMER   ? consumers
                               : option == DXL_OPTION_ALPHA_TEST ? tests
                               : option == DXL_OPTION_FOG        ? fogs
                                                                 : switch_names;
    return dxl_options_set(options, option, place_among(names, argument));
}

/* REG=NAME, likewise. A switch that has no name is on. */
static dxl_status set_slot_choice(dxl_options *options, unsigned option, const char *argument)
{
    static const char *const kinds[] = {"declared", "2d", "cube", "volume", "dynamic", NULL};
    static const char *const divisors[] = {"off", "x", "y", "z", "w", "dynamic", NULL};
    const char *const *names = option == DXL_SLOT_SAMPLER_KIND ? kinds
                               : option == DXL_SLOT_PROJECTION ? divisors
                                                               : switch_names;
    struct slot slot;
    if (!scan_slot(&argument, &slot) || (*argument && !scan_prefix(&argument, "=")))
        return DXL_ERROR_ARGUMENT;
    return set_slot(options, &slot, option, place_among(names, *argument ? argument : "on"));
}

static dxl_status set_feature(dxl_options *options, unsigned available, const char *argument)
{
    return dxl_options_set_feature(options, argument, (int)available);
}

static dxl_status set_slot_on(dxl_options *options, unsigned option, const char *argument)
{
    struct slot slot;
    return scan_slot(&argument, &slot) && !*argument ? set_slot(options, &slot, option, 1) : DXL_ERROR_ARGUMENT;
}

static dxl_status set_slot_off(dxl_options *options, unsigned option, const char *argument)
{
    struct slot slot;
    return scan_slot(&argument, &slot) && !*argument ? set_slot(options, &slot, option, 0) : DXL_ERROR_ARGUMENT;
}

/* REG=N[,N...] sets `option` and those that follow it: a set goes with a binding, and a counter's may add an offset. */
static dxl_status set_slot_numbers(dxl_options *options, unsigned option, const char *argument)
{
    unsigned least = option == DXL_SLOT_SET || option == DXL_SLOT_COUNTER_SET ? 2 : option != DXL_SLOT_PUSH_OFFSET;
    unsigned most = option == DXL_SLOT_COUNTER_SET ? 3 : max_u32(least, 1);
    uint32_t numbers[3] = {0};
    unsigned count = 0;
    struct slot slot;
    bool valid = scan_slot(&argument, &slot);
    while (valid && count < most && scan_prefix(&argument, count ? "," : "="))
        valid = scan_number(&argument, &numbers[count++]);
    dxl_status status = valid && !*argument && count >= least ? DXL_OK : DXL_ERROR_ARGUMENT;
    for (unsigned i = 0; status == DXL_OK && i < max_u32(count, 1); i++)
        status = set_slot(options, &slot, option + i, numbers[i]);
    return status;
}

/* A DXGI format's name, up to a comma or the end. */
static bool scan_format(const char **text, uint32_t *format)
{
    scan_prefix(text, "DXGI_FORMAT_");
    size_t length = strcspn(*text, ",");
    for (*format = 0; *format <= UINT8_MAX; ++*format) {
        const char *name = dxgi_name(*format);
        if (name && strlen(name) == length && !strncasecmp(*text, name, length)) {
            *text += length;
            return true;
        }
    }
    return false;
}

static dxl_status set_format(dxl_options *options, unsigned option, const char *argument)
{
    struct slot slot;
    uint32_t format;
    bool valid =
        scan_slot(&argument, &slot) && scan_prefix(&argument, "=") && scan_format(&argument, &format) && !*argument;
    return valid ? set_slot(options, &slot, option, format) : DXL_ERROR_ARGUMENT;
}

struct semantic {
    char name[256];
    uint32_t index;
};

/* Such as TEXCOORD1, up to one of `ends`. */
static bool scan_semantic(const char **text, const char *ends, struct semantic *semantic)
{
    size_t length = strcspn(*text, ends);
    while (length && (*text)[length - 1] >= '0' && (*text)[length - 1] <= '9')
        length--;
    if (!length || length >= sizeof semantic->name)
        return false;
    memcpy(semantic->name, *text, length);
    *text += length;
    scan_number(text, &semantic->index);
    return true;
}

/* SEMANTIC=FORMAT,BUFFER,OFFSET[,STEP] */
static dxl_status set_attribute(dxl_options *options, unsigned unused, const char *argument)
{
    (void)unused;
    struct semantic semantic = {0};
    uint32_t format, numbers[3] = {0, 0, DXL_PER_VERTEX};
    unsigned count = 0;
    bool valid =
        scan_semantic(&argument, "=", &semantic) && scan_prefix(&argument, "=") && scan_format(&argument, &format);
    while (valid && count < COUNT_OF(numbers) && scan_prefix(&argument, ","))
        valid = scan_number(&argument, &numbers[count++]);
    if (!valid || count < 2 || *argument)
        return DXL_ERROR_ARGUMENT;
    return dxl_options_set_attribute(options, semantic.name, semantic.index, format, numbers[0], numbers[1],
                                     numbers[2]);
}

/* SEMANTIC=LOCATION */
static dxl_status set_location(dxl_options *options, unsigned unused, const char *argument)
{
    (void)unused;
    struct semantic semantic = {0};
    uint32_t location;
    bool valid = scan_semantic(&argument, "=", &semantic) && scan_prefix(&argument, "=") &&
                 scan_number(&argument, &location) && !*argument;
    return valid ? dxl_options_set_location(options, semantic.name, semantic.index, location) : DXL_ERROR_ARGUMENT;
}

/* By the numbers of D3D_PRIMITIVE_TOPOLOGY. Patches need no name, since the stage that takes them gives their size. */
static dxl_status set_topology(dxl_options *options, unsigned option, const char *argument)
{
    static const char *const names[] = {"default",
                                        "point-list",
                                        "line-list",
                                        "line-strip",
                                        "triangle-list",
                                        "triangle-strip",
                                        [10] = "line-list-adjacency",
                                        "line-strip-adjacency",
                                        "triangle-list-adjacency",
                                        "triangle-strip-adjacency"};
    for (uint32_t i = 0; i < COUNT_OF(names); i++) {
        if (names[i] && !strcmp(argument, names[i]))
            return dxl_options_set(options, option, i);
    }
    return DXL_ERROR_ARGUMENT;
}

static dxl_status set_swizzle(dxl_options *options, unsigned unused, const char *argument)
{
    (void)unused;
    uint32_t target;
    return scan_number(&argument, &target) && scan_prefix(&argument, "=")
               ? dxl_options_set_swizzle(options, target, argument)
               : DXL_ERROR_ARGUMENT;
}

static dxl_status set_stride(dxl_options *options, unsigned unused, const char *argument)
{
    (void)unused;
    uint32_t buffer, stride;
    bool valid =
        scan_number(&argument, &buffer) && scan_prefix(&argument, "=") && scan_number(&argument, &stride) && !*argument;
    return valid ? dxl_options_set_stream_stride(options, buffer, stride) : DXL_ERROR_ARGUMENT;
}

/* [STREAM:]SEMANTIC[.MASK][@BUFFER], or [STREAM:]gap:WORDS[@BUFFER] */
static dxl_status add_stream_output(dxl_options *options, unsigned unused, const char *argument)
{
    (void)unused;
    static const char letters[] = "xyzw";
    uint32_t stream = 0, first = 0, count = 0, buffer = 0;
    struct semantic semantic = {0};
    bool valid = !scan_number(&argument, &stream) || scan_prefix(&argument, ":");
    if (scan_prefix(&argument, "gap:")) {
        valid = valid && scan_number(&argument, &count);
    } else {
        valid = valid && scan_semantic(&argument, ".@", &semantic);
        if (scan_prefix(&argument, ".")) {
            first = (uint32_t)strcspn(letters, (char[]){*argument, '\0'});
            for (; letters[first + count] && *argument == letters[first + count]; argument++)
                count++;
            valid = valid && count;
        }
    }
    valid = valid && (!scan_prefix(&argument, "@") || scan_number(&argument, &buffer)) && !*argument;
    return valid ? dxl_options_add_stream_output(options, stream, *semantic.name ? semantic.name : NULL, semantic.index,
                                                 first, count, buffer)
                 : DXL_ERROR_ARGUMENT;
}

/* NAME=VALUE, for a class if `is_class` and else for a constant. */
static dxl_status set_named(dxl_options *options, unsigned is_class, const char *argument)
{
    const char *equals = strchr(argument, '=');
    if (!equals)
        return DXL_ERROR_ARGUMENT;
    char *name = strdup(argument);
    if (!name)
        return DXL_ERROR_OUT_OF_MEMORY;
    name[equals - argument] = '\0';
    dxl_status status = (is_class ? dxl_options_bind_class : dxl_options_specialize_text)(options, name, equals + 1);
    free(name);
    return status;
}

static dxl_status set_override(dxl_options *options, unsigned unused, const char *argument)
{
    (void)unused;
    return strchr(argument, '=') ? DXL_ERROR_ARGUMENT : dxl_options_override(options, argument);
}

/* clang-format off */
const struct cli_flag cli_flags[] = {
    {"exact", NULL, "keep Direct3D's results for zero, infinity and NaN; on by default", set_switch, DXL_OPTION_EXACT, "Translation"},
    {"strict", NULL, "refuse repairs, mismatched stages, and what WGSL has no stand-in for", set_switch, DXL_OPTION_STRICT, NULL},
    {"lockstep", NULL, "add the barriers that code written for lockstep leaves out", set_switch, DXL_OPTION_LOCKSTEP, NULL},
    {"debug-names", NULL, "name resources and varyings in SPIR-V", set_switch, DXL_OPTION_DEBUG_NAMES, NULL},
    {"typed-buffers", NULL, "declare buffers with their members; the default in WGSL", set_switch, DXL_OPTION_TYPED_BUFFERS, NULL},
    {"specialize", "NAME=VALUES", "state a constant, as in cb0[3].x=1 or tint=1,0.5,0", set_named, false, NULL},
    {"override", "NAME", "leave a constant to pipeline creation", set_override, 0, NULL},
    {"class", "SLOT=CLASS", "state an interface's class or instance, as in lights[0]=sun", set_named, true, NULL},
    {"keep-layout", NULL, "keep the bindings and inputs that become unused", set_switch, DXL_OPTION_KEEP_LAYOUT, NULL},
    {"report-unused", NULL, "name the registers in options that no shader has (the default)", set_switch, DXL_OPTION_REPORT_UNUSED, NULL},

    {"spirv-version", "1.N", "1.3, the default, to 1.6", set_version, DXL_OPTION_SPIRV_VERSION, "The device"},
    {"for", "CONSUMER", "vulkan, or through SPIRV-Cross: msl, glsl, glsl-es or hlsl", set_choice, DXL_OPTION_CONSUMER, NULL},
    {"bounds-checks", NULL, "guard resource access in SPIR-V, in place of robustness2", set_switch, DXL_OPTION_BOUNDS_CHECKS, NULL},
    {"has", "FEATURE", "use a feature that the device has, such as a float control", set_feature, true, NULL},
    {"lacks", "FEATURE", "fall back or refuse where reflection would list this", set_feature, false, NULL},

    {"format", "REG=NAME", "a typed UAV's, buffer's or depth texture's DXGI format: u0=R16_FLOAT", set_format, DXL_SLOT_FORMAT,
     "Resources; REG is t3, or in full ps:t3:space1"},
    {"depth", "REG", "in WGSL, a depth texture", set_slot_on, DXL_SLOT_DEPTH, NULL},
    {"unfilterable", "REG", "in WGSL, a float texture that cannot be filtered", set_slot_on, DXL_SLOT_UNFILTERABLE, NULL},
    {"read-write", "REG", "declare a UAV for both reading and writing", set_slot_on, DXL_SLOT_READ_WRITE, NULL},
    {"bound-size", "REG=BYTES", "how much is bound to a constant buffer", set_slot_numbers, DXL_SLOT_SIZE, NULL},
    {"long-constants", NULL, "every indexed constant buffer has 64 KiB bound", set_switch, DXL_OPTION_LONG_CONSTANTS, NULL},
    {"descriptors", "REG=N", "the descriptors of an unbounded range", set_slot_numbers, DXL_SLOT_COUNT, NULL},
    {"compact", NULL, "number each stage's bindings from 0", set_switch, DXL_OPTION_COMPACT_LAYOUT, NULL},
    {"bind", "REG=SET,BINDING", "where a register goes", set_slot_numbers, DXL_SLOT_SET, NULL},
    {"counter", "REG=SET,BINDING", "where a UAV's counter goes; ,OFFSET may follow", set_slot_numbers, DXL_SLOT_COUNTER_SET, NULL},
    {"push", "REG[=OFFSET]", "in SPIR-V, a constant buffer as push constants", set_slot_numbers, DXL_SLOT_PUSH_OFFSET, NULL},
    {"texel-buffer", "REG", "in SPIR-V, a raw or structured buffer as R32_UINT texels", set_slot_on, DXL_SLOT_TEXEL_BUFFER, NULL},
    {"storage-buffer", "REG", "in SPIR-V, a typed buffer as a storage buffer", set_slot_off, DXL_SLOT_TEXEL_BUFFER, NULL},

    {"unbounded", "N", "the descriptors of every unbounded range", set_number, DXL_OPTION_UNBOUNDED_COUNT, "What WebGPU lacks"},
    {"layers", "REG=N", "the layers of a multisampled array", set_slot_numbers, DXL_SLOT_LAYERS, NULL},
    {"as-buffer", "REG", "a texture that is never sampled as a storage buffer", set_slot_on, DXL_SLOT_AS_BUFFER, NULL},
    {"not-depth", "REG", "a texture that is compared has a colour format", set_slot_off, DXL_SLOT_DEPTH, NULL},
    {"lod-bias", "REG", "apply a sampler's bias, from the host's description", set_slot_on, DXL_SLOT_LOD_BIAS, NULL},
    {"border", "REG", "apply a sampler's border colour and mirror-once, likewise", set_slot_on, DXL_SLOT_BORDER, NULL},

    {"draw-bases", "HOW", "base vertex and instance: default (in WGSL, buffer), zero or buffer", set_choice, DXL_OPTION_DRAW_BASES, "Pipeline state"},
    {"sample-count", "N", "the render target's samples, 1 to 32", set_number, DXL_OPTION_SAMPLE_COUNT, NULL},
    {"flip-y", NULL, "negate the position's y", set_switch, DXL_OPTION_FLIP_Y, NULL},
    {"point-size", NULL, "write a point size of 1", set_switch, DXL_OPTION_POINT_SIZE, NULL},
    {"clip-distances", "MASK", "the distances that may clip, as in 0x3", set_number, DXL_OPTION_CLIP_DISTANCES, NULL},
    {"dual-source", NULL, "targets 0 and 1 are the two sources of a blend", set_switch, DXL_OPTION_DUAL_SOURCE, NULL},
    {"swizzle", "TARGET=CHANNELS", "what goes to a target's channels, as in 0=bgra or 1=a001", set_swizzle, 0, NULL},
    {"unbound-targets", "MASK", "the targets to leave out", set_number, DXL_OPTION_UNBOUND_TARGETS, NULL},
    {"stream-output", "ENTRY", "capture [STREAM:]SEMANTIC[.MASK][@BUFFER], or skip gap:WORDS", add_stream_output, 0, NULL},
    {"stream-stride", "BUFFER=BYTES", "from one captured vertex to the next", set_stride, 0, NULL},
    {"rasterized-stream", "N", "the geometry shader's stream that is drawn", set_number, DXL_OPTION_RASTERIZED_STREAM, NULL},
    {"topology", "NAME", "when stages run as compute, the draw's, as in triangle-strip", set_topology, DXL_OPTION_TOPOLOGY, NULL},
    {"attribute", "ELEMENT", "likewise a vertex input: SEMANTIC=FORMAT,BUFFER,OFFSET[,STEP]", set_attribute, 0, NULL},
    {"by-semantic", NULL, "link by semantic, not by register", set_switch, DXL_OPTION_LINK_BY_SEMANTIC, NULL},

    {"alpha-test", "TEST", "off, never, less[-equal], [not-]equal, greater[-equal], always, dynamic", set_choice, DXL_OPTION_ALPHA_TEST,
     "Direct3D 9; values, and a mode that is dynamic, come from the render state in b3"},
    {"fog", "MODE", "off, exp, exp2, linear, vertex or dynamic", set_choice, DXL_OPTION_FOG, NULL},
    {"clip-planes", "MASK", "the planes that clip, as in 0x3f", set_number, DXL_OPTION_CLIP_PLANES, NULL},
    {"sized-points", NULL, "write oPts, or else the state's point size, within its limits", set_switch, DXL_OPTION_SIZED_POINTS, NULL},
    {"point-sprites", "MODE", "off, on or dynamic", set_choice, DXL_OPTION_POINT_SPRITES, NULL},
    {"flat-shading", "MODE", "off, on or dynamic", set_choice, DXL_OPTION_FLAT_SHADING, NULL},
    {"half-pixel", NULL, "move the position by half a pixel", set_switch, DXL_OPTION_HALF_PIXEL, NULL},
    {"sampler-kind", "REG=KIND", "2d, cube, volume or dynamic, as in s0=cube", set_slot_choice, DXL_SLOT_SAMPLER_KIND, NULL},
    {"projection", "REG=BY", "up to ps_1_3, what divides the coordinates: off, y, z, w or dynamic", set_slot_choice, DXL_SLOT_PROJECTION, NULL},
    {"shadow", "REG[=MODE]", "a sampler compares with a depth texture: off, on or dynamic", set_slot_choice, DXL_SLOT_SHADOW, NULL},
    {"location", "SEMANTIC=N", "where a semantic passes between stages that are not linked", set_location, 0, NULL},

    {"max-size", "BYTES", "of a container; 64 MiB by default, at most 1 GiB", set_number, DXL_OPTION_MAX_SIZE, "Limits"},
    {"max-instructions", "N", "also after inlining; 1000000 by default, at most 16000000", set_number, DXL_OPTION_MAX_INSTRUCTIONS, NULL},
    {"max-nesting", "N", "of control flow; 256 by default, at most 4096", set_number, DXL_OPTION_MAX_NESTING, NULL},
    {"max-call-depth", "N", "32 by default, at most 64", set_number, DXL_OPTION_MAX_CALL_DEPTH, NULL},
    {0},
};
/* clang-format on */
