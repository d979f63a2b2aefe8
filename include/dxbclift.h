/* dxbc-lift: translates compiled Direct3D shaders (DXBC, Shader Model 4.0 to 5.1) to SPIR-V and WGSL.
 *
 * The library has no global state, starts no thread, does no I/O, and never prints or exits.
 * An object may be used by one thread at a time; one that is only passed as `const` may be shared by any number.
 * Enumerations only grow, so expect values that this header does not list. */
#ifndef DXBCLIFT_H
#define DXBCLIFT_H

#include <stddef.h>
#include <stdint.h>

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
    DXL_ERROR_NOT_DXBC = 3,      /* another kind of file: DXIL, Direct3D 9, an effect, a library, text */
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

/* `allocate` returns memory aligned as malloc's is, or NULL. Both are called on the thread that calls the library. */
typedef struct dxl_allocator {
    void *(*allocate)(void *user, size_t size);
    void (*release)(void *user, void *memory);
    void *user;
} dxl_allocator;

/* A context holds the working memory, the result, the error and the notes of its last call. It keeps its memory, so
 * once warm it allocates nothing. Contexts share nothing: give each thread its own, and no lock is needed. */
typedef struct dxl_context dxl_context;

/* Copies `allocator`; NULL means malloc. Returns NULL when out of memory. */
DXL_API dxl_context *dxl_context_new(const dxl_allocator *allocator);

/* Frees the context and its result. NULL is allowed. */
DXL_API void dxl_context_free(dxl_context *ctx);

/* Why the last call failed, or "" if it did not: one line of printable text that lasts until the next call. */
DXL_API const char *dxl_context_error(const dxl_context *ctx);

typedef enum dxl_note_kind {
    DXL_NOTE_REPAIR = 0,       /* the bytecode bends a rule, and was read as Windows reads it */
    DXL_NOTE_ASSUMPTION = 1,   /* DXBC lacks a fact that the target needs, and a default was taken */
    DXL_NOTE_APPROXIMATION = 2 /* the target cannot do exactly what Direct3D does */
} dxl_note_kind;

/* Only the library allocates this struct, and it may grow at its end. */
typedef struct dxl_note {
    dxl_note_kind kind;
    const char *message;
} dxl_note;

/* The last call's notes in order, and NULL past their end. They last until the next call. */
DXL_API const dxl_note *dxl_context_note(const dxl_context *ctx, size_t index);

/* ---- Options ---- */

/* Wherever a call takes options, NULL means the defaults. The call keeps no reference to them. */
typedef struct dxl_options dxl_options;

typedef enum dxl_option {
    DXL_OPTION_EXACT = 0,          /* 0 or 1 (0): add the float guards that cost GPU time */
    DXL_OPTION_STRICT = 1,         /* 0 or 1 (0): refuse bytecode that needs a repair */
    DXL_OPTION_CHECK_CHECKSUM = 2, /* 0 or 1 (0): refuse a container whose checksum is wrong */
    DXL_OPTION_DEBUG_NAMES = 3,    /* 0 or 1 (0): put the names of resources and varyings in SPIR-V */
    DXL_OPTION_SAMPLE_COUNT = 4    /* 1 to 32 (1): the render target's samples, for shaders that ask */
} dxl_option;

/* New options, all at their defaults. Copies `allocator`; NULL means malloc. Returns NULL when out of memory. */
DXL_API dxl_options *dxl_options_new(const dxl_allocator *allocator);

/* NULL is allowed. */
DXL_API void dxl_options_free(dxl_options *options);

/* Returns DXL_ERROR_ARGUMENT, and changes nothing, for an unknown option or a value outside its range. */
DXL_API dxl_status dxl_options_set(dxl_options *options, dxl_option option, uint32_t value);

/* What DXBC does not say about a register. Where one is needed and not set, it is guessed, with a note. */
typedef enum dxl_slot_option {
    DXL_SLOT_FORMAT = 0,      /* the DXGI_FORMAT of a typed UAV or, in WGSL, a typed buffer. In SPIR-V 0 means any */
    DXL_SLOT_DEPTH = 1,       /* 0 or 1: in WGSL, a depth texture */
    DXL_SLOT_UNFILTERABLE = 2 /* 0 or 1: in WGSL, a float texture that cannot be filtered */
} dxl_slot_option;

/* A set of stages has the bit 1 << stage for each. */
#define DXL_ALL_STAGES 0x3fU

/* Sets an option for one register of the `stages`; a range goes by its first register. A later setting replaces an
 * earlier one, and one for a register that the shader does not use has no effect. */
DXL_API dxl_status dxl_options_set_slot(dxl_options *options, uint32_t stages, dxl_class reg_class, uint32_t space,
                                        uint32_t reg, dxl_slot_option option, uint32_t value);

/* ---- Translating ---- */

/* Translates one container, which starts at `dxbc` and need not be aligned. Bytes after its end are ignored.
 * `out` belongs to the context and lasts until its next call. Text ends in a NUL that `size` leaves out.
 * On failure `out` is empty and dxl_context_error() says why. */
DXL_API dxl_status dxl_translate(dxl_context *ctx, const void *dxbc, size_t size, dxl_target target,
                                 const dxl_options *options, dxl_bytes *out);

/* A lifted shader, to emit, reflect or run any number of times. It never changes, so threads may share it. */
typedef struct dxl_shader dxl_shader;

/* Lifts one container. The shader takes its memory from the context's allocator, and needs neither `dxbc` nor the
 * context afterwards. On failure `*shader` is NULL. */
DXL_API dxl_status dxl_lift(dxl_context *ctx, const void *dxbc, size_t size, const dxl_options *options,
                            dxl_shader **shader);

/* NULL is allowed. */
DXL_API void dxl_shader_free(dxl_shader *shader);

DXL_API dxl_stage dxl_shader_stage(const dxl_shader *shader);

/* Gives what dxl_translate() gives for the shader's container, notes included, under the same rules for `out`. */
DXL_API dxl_status dxl_emit(dxl_context *ctx, const dxl_shader *shader, dxl_target target, const dxl_options *options,
                            dxl_bytes *out);

#ifdef __cplusplus
}
#endif

#endif
