/* dxbc-lift: translates compiled Direct3D shaders (Shader Model 1.1 to 6.8) to SPIR-V and WGSL.
 *
 * The library has no global state, starts no thread, does no I/O, and never prints or exits.
 * An object may be used by one thread at a time; one that is only passed as `const` may be shared by any number.
 * A call keeps no pointer that it is given, unless it says so. A context's "next call" is the next that takes it as
 * other than `const`, or its being freed; setting its diagnostics does not count.
 * Enumerations only grow, so expect values that this header does not list. */
#ifndef DXBCLIFT_H
#define DXBCLIFT_H

#include <stddef.h>
#include <stdint.h>

/* Of this header. dxl_version() tells which library is running. */
#define DXL_VERSION_MAJOR 0
#define DXL_VERSION_MINOR 2
#define DXL_VERSION_PATCH 0

#ifndef DXL_API
#if defined(_WIN32) && defined(DLL_EXPORT)
#define DXL_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define DXL_API __attribute__((visibility("default")))
#else
#define DXL_API
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dxl_bytes {
    const void *data;
    size_t size;
} dxl_bytes;

typedef enum dxl_status {
    DXL_OK = 0,
    DXL_ERROR_ARGUMENT = 1,      /* a null pointer, or a value that the call does not take */
    DXL_ERROR_OUT_OF_MEMORY = 2, /* the allocator refused; the context stays usable */
    DXL_ERROR_NOT_DXBC = 3,      /* another kind of file: a mesh shader, an effect, a library, text */
    DXL_ERROR_MALFORMED = 4,     /* DXBC that is truncated, damaged or breaks the format's rules */
    DXL_ERROR_CHECKSUM = 5,      /* the container's checksum is wrong, and the caller asked for the check */
    DXL_ERROR_UNSUPPORTED = 6,   /* a valid shader that the target cannot express */
    DXL_ERROR_LIMIT = 7,         /* past a limit of size, depth or steps */
    DXL_ERROR_INTERNAL = 8       /* a fault of this library: please report it */
} dxl_status;

typedef enum dxl_target {
    DXL_TARGET_SPIRV = 0, /* a module for Vulkan, 4-byte aligned, with the entry point `main` */
    DXL_TARGET_WGSL = 1,  /* a module for WebGPU, with the entry point `main` */
    DXL_TARGET_IR = 2,    /* the lifted program as text, for debugging and not for storage */
    DXL_TARGET_ASM = 3    /* the bytecode, in the listing syntax of Microsoft's compiler */
} dxl_target;

typedef enum dxl_stage {
    DXL_STAGE_PIXEL = 0,
    DXL_STAGE_VERTEX = 1,
    DXL_STAGE_GEOMETRY = 2,
    DXL_STAGE_HULL = 3,
    DXL_STAGE_DOMAIN = 4,
    DXL_STAGE_COMPUTE = 5
} dxl_stage;

/* Direct3D's four kinds of register that a resource is bound to. */
typedef enum dxl_class {
    DXL_CLASS_CBV = 0,     /* b#: constant buffers */
    DXL_CLASS_SAMPLER = 1, /* s# */
    DXL_CLASS_SRV = 2,     /* t#: textures and buffers that are only read */
    DXL_CLASS_UAV = 3      /* u#: textures and buffers that may be written */
} dxl_class;

/* What a t# or u# register holds. Constant buffers and samplers have DXL_SHAPE_NONE. */
typedef enum dxl_shape {
    DXL_SHAPE_NONE = 0,
    DXL_SHAPE_TYPED_BUFFER = 1,
    DXL_SHAPE_1D = 2,
    DXL_SHAPE_2D = 3,
    DXL_SHAPE_2D_MS = 4,
    DXL_SHAPE_3D = 5,
    DXL_SHAPE_CUBE = 6,
    DXL_SHAPE_1D_ARRAY = 7,
    DXL_SHAPE_2D_ARRAY = 8,
    DXL_SHAPE_2D_MS_ARRAY = 9,
    DXL_SHAPE_CUBE_ARRAY = 10,
    DXL_SHAPE_RAW_BUFFER = 11,
    DXL_SHAPE_STRUCTURED_BUFFER = 12
} dxl_shape;

/* The library's version, such as "1.2.3". The string is static. */
DXL_API const char *dxl_version(void);

/* ---- Contexts ---- */

/* `allocate` returns memory aligned as malloc's is, or NULL. Both are called on the thread that calls the library.
 * They and `user` must last until everything that took memory from them is freed, which for a shader may be after its
 * context and on another thread. */
typedef struct dxl_allocator {
    void *(*allocate)(void *user, size_t size);
    void (*release)(void *user, void *memory);
    void *user;
} dxl_allocator;

/* A context holds the working memory, the result, the error and the notes of its last call. It keeps its memory, so
 * once warm it allocates nothing. Contexts share nothing: give each thread its own, and no lock is needed. */
typedef struct dxl_context dxl_context;

/* The caller frees it. Copies `allocator`; NULL means malloc. Returns NULL when out of memory, or if the allocator
 * lacks one of its functions. */
DXL_API dxl_context *dxl_context_new(const dxl_allocator *allocator);

/* Frees the context and its result. NULL is allowed. */
DXL_API void dxl_context_free(dxl_context *ctx);

/* Why the last call failed, or "" if it did not: one line of printable text that lasts until the next call. */
DXL_API const char *dxl_context_error(const dxl_context *ctx);

typedef enum dxl_note_kind {
    DXL_NOTE_REPAIR = 0,        /* the bytecode bends a rule, and was read as Windows reads it */
    DXL_NOTE_ASSUMPTION = 1,    /* DXBC lacks a fact that the target needs, and a default was taken */
    DXL_NOTE_APPROXIMATION = 2, /* the target cannot do exactly what Direct3D does */
    DXL_NOTE_ERROR = 3          /* why the call failed; only the diagnostics callback gets these */
} dxl_note_kind;

/* Only the library allocates this struct, and it may grow at its end. */
typedef struct dxl_note {
    dxl_note_kind kind;
    const char *message;
} dxl_note;

/* The last call's notes in order, and NULL past their end. They last until the next call. */
DXL_API const dxl_note *dxl_context_note(const dxl_context *ctx, size_t index);

/* Called at the end of each call on the context, on its thread: once for each note with DXL_OK, and then, if the call
 * failed, once with its status and its error as the note's message. It must not use the context. The note lasts
 * until it returns. */
typedef void dxl_diagnostic_callback(void *user, dxl_status status, const dxl_note *note);

/* `user` must last as long as the callback is set. NULL removes the callback. */
DXL_API void dxl_context_set_diagnostics(dxl_context *ctx, dxl_diagnostic_callback *callback, void *user);

/* ---- Options ----
 *
 * Wherever a call takes options, NULL means the defaults, and the call keeps no reference to them. A setter copies
 * what it is given. It returns DXL_ERROR_ARGUMENT for a value that it does not take, and then changes nothing.
 * An option for a stage, register or name that a shader lacks has no effect on that shader.
 * Threads may share options while none calls a setter. */

typedef struct dxl_options dxl_options;

/* New options, all at their defaults, which the caller frees. Copies `allocator`; NULL means malloc. Returns NULL when
 * out of memory, or if the allocator lacks one of its functions. */
DXL_API dxl_options *dxl_options_new(const dxl_allocator *allocator);

/* NULL is allowed. */
DXL_API void dxl_options_free(dxl_options *options);

/* Each is 0 or 1, and 0 at first, unless it says otherwise. */
typedef enum dxl_option {
    DXL_OPTION_EXACT = 0,              /* at first 1: keep Direct3D's results for zero, infinity and NaN */
    DXL_OPTION_STRICT = 1,             /* refuse repairs, mismatched stages, and what WGSL has no stand-in for */
    DXL_OPTION_CHECK_CHECKSUM = 2,     /* refuse a container whose checksum is wrong */
    DXL_OPTION_DEBUG_NAMES = 3,        /* put the names of resources and varyings in SPIR-V */
    DXL_OPTION_SAMPLE_COUNT = 4,       /* 1 to 32: the render target's samples, for shaders that ask. It is the default
                                          of constant 0, which otherwise is 1 in SPIR-V and has none in WGSL */
    DXL_OPTION_SPIRV_VERSION = 5,      /* 13 to 16 for 1.3 to 1.6, at first 13 */
    DXL_OPTION_BOUNDS_CHECKS = 6,      /* guard resource access in SPIR-V, for a device without robustness2 */
    DXL_OPTION_COMPACT_LAYOUT = 7,     /* number the bindings that a stage uses from 0, in the stage's set */
    DXL_OPTION_DRAW_BASES = 8,         /* a dxl_draw_bases */
    DXL_OPTION_FLIP_Y = 9,             /* negate the position's y: for the last stage before the rasterizer */
    DXL_OPTION_POINT_SIZE = 10,        /* write a point size of 1 beside the position, in SPIR-V */
    DXL_OPTION_CLIP_DISTANCES = 11,    /* a mask, at first 0xff: the clip distances that may clip */
    DXL_OPTION_RASTERIZED_STREAM = 12, /* 0 to 3: the geometry shader's stream that is drawn */
    DXL_OPTION_DUAL_SOURCE = 13,       /* targets 0 and 1 are the two sources of one blend */
    DXL_OPTION_UNBOUND_TARGETS = 14,   /* a mask: render targets whose outputs are left out */
    DXL_OPTION_LINK_BY_SEMANTIC = 15,  /* dxl_link() matches by semantic, and not by register as Direct3D does */
    DXL_OPTION_KEEP_LAYOUT = 16,       /* keep the bindings and inputs that specialising makes unused */
    DXL_OPTION_TYPED_BUFFERS = 17,     /* declare buffers with their members: see dxl_typed_buffers */
    DXL_OPTION_LONG_CONSTANTS = 18,    /* an indexed constant buffer has all 4096 registers, unless its size is set */

    /* Past these, input is refused with DXL_ERROR_LIMIT. A shader keeps those under which it was lifted. */
    DXL_OPTION_MAX_SIZE = 19,         /* 1 to 1 GiB, at first 64 MiB: the bytes of a container */
    DXL_OPTION_MAX_INSTRUCTIONS = 20, /* 1 to 16,000,000, at first 1,000,000; also after calls are inlined */
    DXL_OPTION_MAX_NESTING = 21,      /* 1 to 4096, at first 256: of if, loop and switch */
    DXL_OPTION_MAX_CALL_DEPTH = 22,   /* 1 to 64, at first 32 */

    /* The D3D_PRIMITIVE_TOPOLOGY of a draw whose stages run as compute. At first 0: a list of the primitives that the
     * stage after the vertex shader takes, or of triangles. */
    DXL_OPTION_TOPOLOGY = 23,

    /* 0 to 65535: in WGSL, the descriptors of each unbounded range that has no DXL_SLOT_COUNT. At first 0: a range is
     * refused unless the code shows that its indices stay below 128. */
    DXL_OPTION_UNBOUNDED_COUNT = 24,

    /* Add the barriers around shared memory that a compute shader leaves out if it counts on running in lockstep. */
    DXL_OPTION_LOCKSTEP = 25,

    /* At first 1: leave a note for an unknown feature's name, and for a register that no shader of the call has. Turn
     * it off where one set of options serves many calls. */
    DXL_OPTION_REPORT_UNUSED = 26,

    /* What Direct3D 9 does around its shaders: see dxl_render_state. */
    DXL_OPTION_ALPHA_TEST = 27,    /* a dxl_alpha_test */
    DXL_OPTION_FOG = 28,           /* a dxl_fog, for both stages */
    DXL_OPTION_CLIP_PLANES = 29,   /* a mask of six: the planes that clip. A plane of zeros clips nothing */
    DXL_OPTION_SIZED_POINTS = 30,  /* the point size is `oPts`, or else the state's, within the state's limits */
    DXL_OPTION_POINT_SPRITES = 31, /* a dxl_switch: texture coordinates are those within the point */
    DXL_OPTION_FLAT_SHADING = 32,  /* a dxl_switch, for both stages: the two colours are not interpolated */
    DXL_OPTION_HALF_PIXEL = 33,    /* move the position by half a pixel */

    DXL_OPTION_CONSUMER = 34 /* a dxl_consumer */
} dxl_option;

/* What reads the SPIR-V: a Vulkan driver, or SPIRV-Cross on its way to another language. That decides the default
 * bindings, the guards and the form of the varyings. It has no effect on WGSL. */
typedef enum dxl_consumer {
    DXL_CONSUMER_VULKAN = 0,
    DXL_CONSUMER_MSL = 1,
    DXL_CONSUMER_GLSL = 2,
    DXL_CONSUMER_GLSL_ES = 3,
    DXL_CONSUMER_HLSL = 4
} dxl_consumer;

/* Direct3D's vertex and instance IDs leave out the draw's base vertex and first instance; the targets' do not. */
typedef enum dxl_draw_bases {
    DXL_DRAW_BASES_DEFAULT = 0, /* SPIR-V asks the device (shaderDrawParameters); WGSL reads the buffer */
    DXL_DRAW_BASES_ZERO = 1,    /* the host promises that they are 0 */
    DXL_DRAW_BASES_BUFFER = 2   /* the first two words of a constant buffer that we add */
} dxl_draw_bases;

/* Members change no byte that the host binds. */
typedef enum dxl_typed_buffers {
    DXL_TYPED_BUFFERS_NEVER = 0,
    DXL_TYPED_BUFFERS_ALWAYS = 1, /* in both targets, with a note for each buffer whose layout is not known */
    DXL_TYPED_BUFFERS_DEFAULT = 2 /* in WGSL, wherever the layout is known */
} dxl_typed_buffers;

DXL_API dxl_status dxl_options_set(dxl_options *options, dxl_option option, uint32_t value);

/* Says whether the device has a feature, by the name under which reflection lists it. A shader that needs a feature
 * which the device lacks gets a fallback where there is one, and is otherwise refused by that name. Vulkan's controls
 * of rounding and denormals, such as shaderRoundingModeRTEFloat32, are used only if the device is said to have them. */
DXL_API dxl_status dxl_options_set_feature(dxl_options *options, const char *name, int available);

typedef enum dxl_slot_option {
    /* What DXBC does not say. Where one of these is needed and not set, it is guessed, with a note. */
    DXL_SLOT_FORMAT = 0,       /* the DXGI_FORMAT of a typed UAV, buffer or texture. For a UAV in SPIR-V 0 means any */
    DXL_SLOT_DEPTH = 1,        /* in WGSL. 1: a depth texture. 0: a colour texture; if the shader compares with it,
                                  the sampler takes a description from the host: see dxl_binding */
    DXL_SLOT_UNFILTERABLE = 2, /* 0 or 1: in WGSL, a float texture that cannot be filtered */
    DXL_SLOT_READ_WRITE = 3,   /* 0 or 1: declare a UAV for both, whichever the shader does, to fit a shared layout */
    DXL_SLOT_SIZE = 4,         /* the bytes that are bound to a constant buffer; reads past them give 0 */
    DXL_SLOT_COUNT = 5,        /* how many descriptors an unbounded range has; in WGSL, the most of any range */

    /* Where and how it is bound. */
    DXL_SLOT_SET = 6,
    DXL_SLOT_BINDING = 7,
    DXL_SLOT_COUNTER_SET = 8, /* of a UAV's counter */
    DXL_SLOT_COUNTER_BINDING = 9,
    DXL_SLOT_COUNTER_OFFSET = 10, /* in bytes, so that counters can share a buffer */
    DXL_SLOT_PUSH_OFFSET = 11,    /* in SPIR-V, a multiple of 16: the buffer is push constants, from this byte on */
    DXL_SLOT_TEXEL_BUFFER = 12,   /* in SPIR-V. 1: a raw or structured buffer is an R32_UINT texel buffer.
                                     0: a typed buffer, whose format has 32-bit channels, is a storage buffer */

    /* What WebGPU lacks. The last three, each 0 or 1, take a description from the host: see dxl_binding. */
    DXL_SLOT_LAYERS = 13,    /* 1 to 255: of a multisampled array, each of which has a binding. It is never guessed */
    DXL_SLOT_AS_BUFFER = 14, /* a texture that is never sampled is a storage buffer, as one with atomics always is */
    DXL_SLOT_LOD_BIAS = 15,  /* the shader applies the sampler's bias */
    DXL_SLOT_BORDER = 16,    /* the shader applies the sampler's border colour, and mirrors once */

    /* Of a sampler of Direct3D 9. */
    DXL_SLOT_SAMPLER_KIND = 17, /* a dxl_sampler_kind */
    DXL_SLOT_PROJECTION = 18, /* up to ps_1_3: 0, the coordinate from 1 to 4 that divides, or DXL_PROJECTION_DYNAMIC */
    DXL_SLOT_SHADOW = 19      /* a dxl_switch: its texture holds depths, which every sample compares with */
} dxl_slot_option;

/* A set of stages has the bit 1 << stage for each. */
#define DXL_ALL_STAGES 0x3fU

/* The constant buffers that we add count as registers of this space. */
#define DXL_SPACE_ADDED 0xfffffff0U
#define DXL_REGISTER_CLASS_INSTANCES 0U
#define DXL_REGISTER_DRAW_BASES 1U
#define DXL_REGISTER_DESCRIPTIONS 2U

/* The descriptors of Shader Model 6.6's heaps count as registers of this space, each at its index in the heap. */
#define DXL_SPACE_HEAP 0xfffffff1U

/* In SPIR-V the heaps are by default in this set. The binding is the number of the VkDescriptorType, or for the
 * counters of UAVs the one below. */
#define DXL_HEAP_SET 4U
#define DXL_HEAP_COUNTER_BINDING 8U

/* Sets an option for one register of the `stages`; a range goes by its first register. The last setting counts.
 * An option that the class of register cannot have, such as a sampler's format, is DXL_ERROR_ARGUMENT. */
DXL_API dxl_status dxl_options_set_slot(dxl_options *options, uint32_t stages, dxl_class reg_class, uint32_t space,
                                        uint32_t reg, dxl_slot_option option, uint32_t value);

/* Answers a slot option that was not set: stores it in `value` and returns 1, or returns 0 for the default. It is
 * called on the translating thread, so on several at once if they share the options. It is called any number of times,
 * must always give the same answer, and must not use that thread's context. */
typedef int dxl_slot_callback(void *user, dxl_stage stage, dxl_class reg_class, uint32_t space, uint32_t reg,
                              dxl_slot_option option, uint32_t *value);

/* `user` must last as long as the options are used. NULL removes the callback. */
DXL_API dxl_status dxl_options_set_slot_callback(dxl_options *options, dxl_slot_callback *callback, void *user);

/* What a pixel shader writes to each channel of a render target: four of r, g, b, a, 0 and 1, such as "bgra". */
DXL_API dxl_status dxl_options_set_swizzle(dxl_options *options, uint32_t target, const char *swizzle);

/* Appends an entry to the stream output, as a D3D11_SO_DECLARATION_ENTRY does: `count` components of an output from
 * component `first` on go to the next words of `buffer`. A `count` of 0 takes all the rest. A NULL `semantic` leaves a
 * gap of `count` words. */
DXL_API dxl_status dxl_options_add_stream_output(dxl_options *options, uint32_t stream, const char *semantic,
                                                 uint32_t semantic_index, uint32_t first, uint32_t count,
                                                 uint32_t buffer);

/* The bytes from one vertex to the next in a buffer of the stream output. At first 0: what its entries add up to. */
DXL_API dxl_status dxl_options_set_stream_stride(dxl_options *options, uint32_t buffer, uint32_t stride);

#define DXL_PER_VERTEX UINT32_MAX

/* Says where a vertex shader that runs as compute finds an input, as a D3D11_INPUT_ELEMENT_DESC does: in the
 * DXGI_FORMAT `format`, `offset` bytes into an element of `buffer`, which is below 32. `step` is DXL_PER_VERTEX; or
 * how many instances share an element, where 0 means all. The last setting for an input counts. */
DXL_API dxl_status dxl_options_set_attribute(dxl_options *options, const char *semantic, uint32_t semantic_index,
                                             uint32_t format, uint32_t buffer, uint32_t offset, uint32_t step);

/* The next three calls name constants by register, as "cb0[3].x", "cb0[3]" or "cb2:space1[0].zw", or as RDEF does, as
 * "light_count" or "lights[2].color.x". A name that the shader lacks leaves a note. */

/* States the value of a constant, whose code is then folded. `words` are the buffer's own, from the first that `name`
 * names: a matrix is in the order in which it is stored, and an array or a struct has its padding. If `name` picks
 * components or a matrix's row, there is one word for each component. Fewer words than it has leave the rest in the
 * buffer. */
DXL_API dxl_status dxl_options_specialize(dxl_options *options, const char *name, const uint32_t *words, size_t count);

/* The same from text, such as "1", "0.5, 2, 0x10" or "true". For a name from RDEF, the values come as in an HLSL
 * initializer, so a matrix goes row by row and nothing is padded, and its type decides what a whole number becomes.
 * For a register, that is a float only if the code reads nothing else there. */
DXL_API dxl_status dxl_options_specialize_text(dxl_options *options, const char *name, const char *values);

/* Turns each word of a constant into a WGSL override or SPIR-V specialization constant. Reflection has their IDs. */
DXL_API dxl_status dxl_options_override(dxl_options *options, const char *name);

/* States the class that is bound to an interface slot, whose calls then become straight code. `slot` is a number or
 * RDEF's name, as "lights[1]". `class_name` is a class instance, a class, or a function table as "ft2". An instance
 * also settles where its data lies; otherwise the host still supplies that. */
DXL_API dxl_status dxl_options_bind_class(dxl_options *options, const char *slot, const char *class_name);

/* Gives `options` the numbers and the slot callback of `from`, and then makes each other setting that `from` has.
 * If memory runs out, only some of them are made. */
DXL_API dxl_status dxl_options_merge(dxl_options *options, const dxl_options *from);

/* ---- Direct3D 9 ----
 *
 * `c#`, `i#` and `b#` are the constant buffers b0, b1 and b2, with 16 bytes for each register. `s#` is the texture t#
 * and the sampler s#. Each mode below is stated, or with DYNAMIC left to the render state. A shader keeps the modes and
 * locations that it was lifted with, unless the options of a later call have any of their own. */

typedef enum dxl_switch { DXL_SWITCH_OFF = 0, DXL_SWITCH_ON = 1, DXL_SWITCH_DYNAMIC = 2 } dxl_switch;

/* From 1 to 8 these are D3DCMPFUNC. */
typedef enum dxl_alpha_test {
    DXL_ALPHA_OFF = 0,
    DXL_ALPHA_NEVER = 1,
    DXL_ALPHA_LESS = 2,
    DXL_ALPHA_EQUAL = 3,
    DXL_ALPHA_LESS_EQUAL = 4,
    DXL_ALPHA_GREATER = 5,
    DXL_ALPHA_NOT_EQUAL = 6,
    DXL_ALPHA_GREATER_EQUAL = 7,
    DXL_ALPHA_ALWAYS = 8,
    DXL_ALPHA_DYNAMIC = 9
} dxl_alpha_test;

/* From 1 to 3 these are D3DFOGMODE. ps_3_0 has no fog. */
typedef enum dxl_fog {
    DXL_FOG_OFF = 0,
    DXL_FOG_EXP = 1,
    DXL_FOG_EXP2 = 2,
    DXL_FOG_LINEAR = 3,
    DXL_FOG_VERTEX = 4, /* by the vertex shader's `oFog` */
    DXL_FOG_DYNAMIC = 5
} dxl_fog;

typedef enum dxl_sampler_kind {
    DXL_SAMPLER_DECLARED = 0, /* as the shader says. If it does not, a guess with a note, which strict mode refuses */
    DXL_SAMPLER_2D = 1,
    DXL_SAMPLER_CUBE = 2,
    DXL_SAMPLER_VOLUME = 3,
    DXL_SAMPLER_DYNAMIC = 4
} dxl_sampler_kind;

#define DXL_PROJECTION_DYNAMIC 5U

/* A sampler whose kind or comparison is dynamic has further bindings, at its own number past these registers. */
#define DXL_FIRST_CUBE_TEXTURE 16U
#define DXL_FIRST_VOLUME_TEXTURE 32U
#define DXL_FIRST_SHADOW_TEXTURE 48U
#define DXL_FIRST_SHADOW_SAMPLER 16U

/* The constant buffer b3, which is bound only if the code reads it. dxl_options_specialize() and
 * dxl_options_override() take its members by these names. The shader reads this layout, so it never changes. */
typedef struct dxl_render_state {
    uint32_t alpha_test;      /* a dxl_alpha_test */
    uint32_t alpha_reference; /* 0 to 255 */
    uint32_t flat_shading, point_sprites;
    float fog_color[3];
    uint32_t fog_mode; /* a dxl_fog */
    float fog_start, fog_end, fog_density;
    uint32_t fog_by_w; /* the distance is the pixel's w, and not its z */
    float point_size, point_size_min, point_size_max, unused;
    float half_pixel[4]; /* 1 / width and -1 / height of the viewport */
    float clip_planes[6][4];
    float bump_matrices[8][4];   /* D3DTSS_BUMPENVMAT00, 01, 10 and 11 of each texture stage */
    float bump_luminances[8][4]; /* its scale and offset */
    struct {
        uint32_t kind; /* a dxl_sampler_kind. With 0 nothing is bound, and a sample gives (0, 0, 0, 1) */
        uint32_t projection, shadow, unused;
    } samplers[16];
} dxl_render_state;

/* Gives a semantic between the two stages a location below 32, in place of its usual one. */
DXL_API dxl_status dxl_options_set_location(dxl_options *options, const char *semantic, uint32_t semantic_index,
                                            uint32_t location);

/* ---- Names ----
 *
 * These calls supply the names and layouts that a shader lacks, or correct those that it has. They add up in the
 * order in which they are made: a later name replaces an earlier one, and whatever they do not mention stays.
 * Names that dxl_lift() is given stay with the shader. */

/* Says which shaders the names that follow are for: those of the `stages` whose container has the checksum `hash`, of
 * 16 bytes, or any checksum if that is NULL. At first they are for all shaders. */
DXL_API dxl_status dxl_options_scope_names(dxl_options *options, uint32_t stages, const uint8_t *hash);

/* Names `count` registers from `reg` on; 0 is an unbounded range. A layout that the register has goes with it. */
DXL_API dxl_status dxl_options_name_register(dxl_options *options, dxl_class reg_class, uint32_t space, uint32_t reg,
                                             uint32_t count, const char *name);

/* Starts the layout of the register that has this name. `kind` is a D3D_CBUFFER_TYPE: 0 for a constant buffer, and 3
 * for a structured buffer, whose element is then the one member. With a `size` of 0 the members decide it. */
DXL_API dxl_status dxl_options_name_layout(dxl_options *options, const char *name, uint32_t kind, uint32_t size);

/* Adds a member to the last layout, where it replaces those that share its name or any of its bytes. With a `depth`
 * above 0 it goes into the last struct of one less. The other arguments are those of a dxl_member. A `type_class` of
 * UINT32_MAX keeps the type of the member that is known at that offset, and so only renames it. */
DXL_API dxl_status dxl_options_name_member(dxl_options *options, uint32_t depth, const char *name, uint32_t offset,
                                           uint32_t type_class, uint32_t base_type, uint32_t rows, uint32_t columns,
                                           uint32_t elements);

/* Makes those calls for a JSON document as dxl_reflect_json() or dxl_link() writes it, any part of one, or a list of
 * them. On failure the options are as they were, and dxl_context_error() names the line. */
DXL_API dxl_status dxl_options_read_names(dxl_context *ctx, dxl_options *options, const char *json, size_t size);

/* ---- Translating ---- */

/* Translates one container, which starts at `dxbc` and need not be aligned. Bytes after its end are ignored.
 * `out` belongs to the context and lasts until its next call. Text ends in a NUL that `size` leaves out.
 * On failure `out` is empty and dxl_context_error() says why.
 * For debugging, this call and dxl_lift() also take the text that DXL_TARGET_IR gives in the same release. */
DXL_API dxl_status dxl_translate(dxl_context *ctx, const void *dxbc, size_t size, dxl_target target,
                                 const dxl_options *options, dxl_bytes *out);

/* A lifted shader, to emit, reflect or run any number of times. It never changes, so threads may share it. */
typedef struct dxl_shader dxl_shader;

/* Lifts one container, and applies the constants and classes that the options state. The shader takes its memory from
 * the context's allocator, and needs neither `dxbc` nor the context afterwards. The caller frees it. On failure
 * `*shader` is NULL. */
DXL_API dxl_status dxl_lift(dxl_context *ctx, const void *dxbc, size_t size, const dxl_options *options,
                            dxl_shader **shader);

/* Any thread may free a shader once no call, reflection or executor uses it. NULL is allowed. */
DXL_API void dxl_shader_free(dxl_shader *shader);

#define DXL_NO_STAGE ((dxl_stage)7)

/* Gives DXL_NO_STAGE for NULL. */
DXL_API dxl_stage dxl_shader_stage(const dxl_shader *shader);

/* Gives what dxl_translate() gives for the shader's container, notes included, under the same rules for `out`. */
DXL_API dxl_status dxl_emit(dxl_context *ctx, const dxl_shader *shader, dxl_target target, const dxl_options *options,
                            dxl_bytes *out);

#define DXL_CACHE_KEY_SIZE 16

/* A key under which to cache a translation: a hash of the container's bytes, the target, the options and the
 * sources of this library. It does not translate; but with a slot callback it lifts the shader, to hash the answers
 * for each of its registers. The hash is BLAKE2b, so shaders cannot be crafted to share a key. */
DXL_API dxl_status dxl_cache_key(dxl_context *ctx, const void *dxbc, size_t size, dxl_target target,
                                 const dxl_options *options, uint8_t key[DXL_CACHE_KEY_SIZE]);

/* The same for what dxl_link(), of dxbclift-reflect.h, makes of these containers' shaders. Their order counts. */
DXL_API dxl_status dxl_link_cache_key(dxl_context *ctx, const dxl_bytes *containers, size_t count, dxl_target target,
                                      const dxl_options *options, uint8_t key[DXL_CACHE_KEY_SIZE]);

#ifdef __cplusplus
}
#endif

#endif
