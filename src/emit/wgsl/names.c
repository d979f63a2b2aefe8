/* Turns untrusted names into identifiers.
 *
 * Only ASCII letters, digits and single underscores are kept. A resource whose name could then be mistaken for one of
 * WGSL's, one of ours or another resource's has its register appended, as in `filter_t3`. That cannot clash in turn,
 * since a name that ends like a register is itself one of those that get the suffix. */
#include "emit/wgsl/writer.h"

#define LONGEST_PATH 4 /* "out." */
#define LONGEST_NAME 48
#define LONGEST_SUFFIXES                                                                        \
    48 /* a register, an element and an index of ten digits, a layer, their letters and the NUL \
        */

/* Each list is in the order of strcmp. */
typedef char word[28];

/* clang-format off */
/* WGSL's keywords and reserved words. */
static const word keywords[] = {
    "NULL", "Self", "abstract", "active", "alias", "alignas", "alignof", "as", "asm", "asm_fragment", "async",
    "attribute", "auto", "await", "become", "binding_array", "break", "case", "cast", "catch", "class", "co_await",
    "co_return", "co_yield", "coherent", "column_major", "common", "compile", "compile_fragment", "concept", "const",
    "const_assert", "const_cast", "consteval", "constexpr", "constinit", "continue", "continuing", "crate", "debugger",
    "decltype", "default", "delete", "demote", "demote_to_helper", "diagnostic", "discard", "do", "dynamic_cast",
    "else", "enable", "enum", "explicit", "export", "extends", "extern", "external", "fallthrough", "false", "filter",
    "final", "finally", "fn", "for", "friend", "from", "fxgroup", "get", "goto", "groupshared", "highp", "if", "impl",
    "implements", "import", "inline", "instanceof", "interface", "layout", "let", "loop", "lowp", "macro",
    "macro_rules", "match", "mediump", "meta", "mod", "module", "move", "mut", "mutable", "namespace", "new", "nil",
    "noexcept", "noinline", "nointerpolation", "non_coherent", "noncoherent", "noperspective", "null", "nullptr", "of",
    "operator", "override", "package", "packoffset", "partition", "pass", "patch", "pixelfragment", "precise",
    "precision", "premerge", "priv", "protected", "pub", "public", "readonly", "ref", "regardless", "register",
    "reinterpret_cast", "require", "requires", "resource", "restrict", "return", "self", "set", "shared", "sizeof",
    "smooth", "snorm", "static", "static_assert", "static_cast", "std", "struct", "subroutine", "super", "switch",
    "target", "template", "this", "thread_local", "throw", "trait", "true", "try", "type", "typedef", "typeid",
    "typename", "typeof", "union", "unless", "unorm", "unsafe", "unsized", "use", "using", "var", "varying", "virtual",
    "volatile", "wgsl", "where", "while", "with", "writeonly", "yield"
};

/* The other names that a module may use, WGSL's and ours, each up to its first digit. */
static const word taken[] = {
    "Input", "Output", "abs", "all", "any", "array", "arrayLength", "at_offset", "at_sample", "atomic", "atomicAdd",
    "atomicAnd", "atomicCompareExchangeWeak", "atomicExchange", "atomicLoad", "atomicMax", "atomicMin", "atomicOr",
    "atomicStore", "atomicSub", "atomicXor", "bgra", "bitcast", "bool", "ceil", "clamp", "comparand", "cos",
    "countOneBits", "dot", "dpdxCoarse", "dpdxFine", "dpdyCoarse", "dpdyFine", "element", "exp", "extractBits",
    "firstLeadingBit", "firstTrailingBit", "floor", "fma", "fract", "from_bits", "ftoi", "ftou", "function", "group_id",
    "icb", "imul_hi", "insertBits", "inverseSqrt", "is_nan", "jump", "log", "main", "mat", "max", "min", "mip", "old",
    "opaque", "out", "position", "private", "read", "read_write", "result", "reverseBits", "rgb", "rgba", "round",
    "sample_count", "sample_offset", "sampler", "sampler_comparison", "saturate", "select", "shift", "sin", "size",
    "sqrt", "storage", "storageBarrier", "textureBarrier", "textureDimensions", "textureGather", "textureGatherCompare",
    "textureLoad", "textureNumLayers", "textureNumLevels", "textureNumSamples", "textureSample", "textureSampleBias",
    "textureSampleCompare", "textureSampleCompareLevel", "textureSampleGrad", "textureSampleLevel", "textureStore",
    "thread_id", "thread_in_group", "thread_index", "tries", "trunc", "umul_hi", "uniform", "value", "vec", "vote",
    "word", "workgroup", "workgroupBarrier", "workgroupUniformLoad", "write"
};

/* What we append to a resource's name. */
static const word endings[] = {
    "add", "and", "compare", "counter", "exchange", "imax", "imin", "level", "load", "lod", "or", "store", "type",
    "umax", "umin", "unfiltered", "xor"
};

/* The members that stand for system values, but for the position. */
static const word system_members[] = {
    "clip_distances", "coverage", "depth", "front_facing", "instance_id", "primitive_id", "sample_index", "vertex_id"
};
/* clang-format on */

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_letter(char c)
{
    return (c | 32) >= 'a' && (c | 32) <= 'z';
}

/* The first four characters, as a number that sorts as they do. */
static uint32_t prefix_of(const char *chars)
{
    return __builtin_bswap32(load_u32(chars));
}

static ALWAYS_INLINE bool find_word(const word *list, size_t count, const char *name, size_t size)
{
    if (size >= sizeof(word))
        return false;
    uint32_t prefix = prefix_of(name) & ~(size < 4 ? UINT32_MAX >> 8 * size : 0);
    size_t at = 0;
#pragma GCC unroll 8
    for (size_t left = count; left > 1; left -= left / 2)
        at += prefix_of(list[at + left / 2]) < prefix ? left / 2 : 0;
    for (at += prefix_of(list[at]) < prefix; at < count && prefix_of(list[at]) == prefix; at++) {
        if (!list[at][size] && !memcmp(list[at], name, size))
            return true;
    }
    return false;
}

#define IS_LISTED(list, name, size) find_word(list, COUNT_OF(list), name, size)

static NOINLINE bool is_keyword(const char *name, uint32_t size)
{
    return !is_digit(name[size - 1]) && IS_LISTED(keywords, name, size);
}

/* It has zeros as far as a name goes while it is being compared. */
static char *new_name(struct work *work)
{
    char *name = WORK_NEW(work, char, LONGEST_PATH + LONGEST_NAME + LONGEST_SUFFIXES);
    return memset(name, 0, LONGEST_PATH + LONGEST_NAME + sizeof "_4294967295");
}

/* Appends what is safe of `name` to the `size` characters in `out`, and returns the new size. The whole starts with a
 * letter, and has no underscore beside another or at its end. */
static uint32_t append_safely(char *out, uint32_t size, const char *name)
{
    bool gap = true;
    for (; *name && size < LONGEST_NAME - 1; name++) {
        if (!is_letter(*name) && !(size && is_digit(*name))) {
            gap = true;
            continue;
        }
        if (gap && size)
            out[size++] = '_';
        out[size++] = *name;
        gap = false;
    }
    return size;
}

static uint32_t append_number(char *out, uint32_t size, uint32_t number)
{
    if (number >= 10)
        size = append_number(out, size, number / 10);
    out[size] = (char)('0' + number % 10);
    return size + 1;
}

struct wgsl_name wgsl_own_name(struct wgsl_writer *w, const char *chars)
{
    size_t size = strlen(chars);
    return (struct wgsl_name){memcpy(new_name(w->work), chars, size + 1), (uint32_t)size};
}

/* ---- Resources and arrays ---- */

static uint32_t stem_size(const char *name, uint32_t size)
{
    uint32_t stem = 0;
    while (stem < size && !is_digit(name[stem]))
        stem++;
    return stem;
}

static bool could_clash(const char *name, uint32_t size)
{
    uint32_t last = size;
    while (last && name[last - 1] != '_')
        last--;
    uint32_t ending = stem_size(name + last, size - last);
    bool like_register = ending && ending <= 2 && last + ending < size;
    if (like_register || (last && IS_LISTED(endings, name + last, ending)))
        return true;

    uint32_t stem = stem_size(name, size);
    return stem <= 2 || is_keyword(name, size) || IS_LISTED(taken, name, stem) || !memcmp(name, "texture_", 8) ||
           !memcmp(name, "exact_", 6);
}

/* Ends the name, and takes it unless it is taken in that scope. Two names with one hash only cost a suffix. */
static bool claim(struct wgsl_writer *w, uint32_t scope, char *name, uint32_t size)
{
    name[size] = '\0';
    uint64_t hash = scope + UINT64_C(1);
    for (uint32_t i = 0; i < size; i += 4) {
        uint32_t four = load_u32(name + i) & UINT32_MAX >> 8 * (4 - min_u32(size - i, 4));
        hash = (hash * UINT64_C(0x9e3779b97f4a7c15) ^ four) + (hash >> 32);
    }
    return map_add(w->work, &w->names, hash, 0);
}

/* Appends "_n" and the first number from `number` on that gives a free name. */
static struct wgsl_name claim_numbered(struct wgsl_writer *w, uint32_t scope, char *name, uint32_t size,
                                       uint32_t number)
{
    name[size++] = '_';
    name[size++] = 'n';
    uint32_t end;
    do
        end = append_number(name, size, number++);
    while (!claim(w, scope, name, end));
    return (struct wgsl_name){name, end};
}

struct wgsl_name wgsl_name_global(struct wgsl_writer *w, const char *wanted)
{
    char *name = new_name(w->work);
    uint32_t size = append_safely(name, 0, wanted);
    size = size ? size : append_safely(name, 0, "unnamed");
    if (!could_clash(name, size) && claim(w, 0, name, size))
        return (struct wgsl_name){name, size};
    return claim_numbered(w, 0, name, size, w->names.count);
}

struct wgsl_name wgsl_name_field(struct wgsl_writer *w, const char *wanted, uint32_t scope, uint32_t index)
{
    char *name = new_name(w->work);
    uint32_t size = append_safely(name, 0, wanted);
    size = size ? size : append_safely(name, 0, "unnamed");
    if (!is_keyword(name, size) && claim(w, scope, name, size))
        return (struct wgsl_name){name, size};
    return claim_numbered(w, scope, name, size, index);
}

static uint32_t append_register(char *out, uint32_t size, const struct wgsl_memory *memory)
{
    static const char *const class_prefixes[] = {"cb", "s", "t", "u"};
    static const char *const storage_prefixes[] = {"x", "icb", "g"};
    if (memory->resource) {
        size = append_safely(out + size, 0, class_prefixes[memory->resource->reg_class]) + size;
        return append_number(out, size, memory->resource->id);
    }
    size = append_safely(out, size, storage_prefixes[memory->array->storage]);
    return memory->array->storage == IR_STORAGE_TABLE ? size : append_number(out, size, memory->array->id);
}

/* Tells the parts of a range or of a multisampled array apart. */
static uint32_t append_part(char *out, uint32_t size, const struct ir_resource *resource)
{
    if (resource && resource->from_range) {
        out[size++] = '_';
        size = append_number(out, size, resource->element);
    }
    if (resource && resource->layers) {
        out[size++] = '_';
        size = append_number(out, append_safely(out + size, 0, "layer") + size, resource->layer);
    }
    return size;
}

static struct wgsl_name name_memory(struct wgsl_writer *w, uint32_t index)
{
    const struct wgsl_memory *memory = &w->memories[index];
    char *name = new_name(w->work);
    uint32_t size = memory->resource && memory->resource->name ? append_safely(name, 0, memory->resource->name) : 0;
    uint32_t end = size && !could_clash(name, size) ? append_part(name, size, memory->resource) : 0;
    if (end && claim(w, 0, name, end))
        return (struct wgsl_name){name, end};

    if (size)
        name[size++] = '_';
    size = append_part(name, append_register(name, size, memory), memory->resource);
    return claim(w, 0, name, size) ? (struct wgsl_name){name, size} : claim_numbered(w, 0, name, size, index);
}

void wgsl_name_memories(struct wgsl_writer *w)
{
    for (uint32_t i = 0; i < w->memory_count; i++) {
        if (w->memories[i].resource || w->memories[i].array)
            w->memories[i].name = name_memory(w, i);
    }
}

/* ---- Members ---- */

static uint32_t append_semantic(char *out, uint32_t size, const struct ir_varying *varying)
{
    const char *semantic = varying->semantic;
    if ((semantic[0] | 32) == 's' && (semantic[1] | 32) == 'v' && semantic[2] == '_')
        semantic += 3;
    uint32_t end = append_safely(out, size, semantic);
    if (end == size)
        end = append_safely(out, size, "unnamed");
    for (; size < end; size++)
        out[size] = (char)(is_letter(out[size]) ? out[size] | 32 : out[size]);
    return varying->semantic_index && end < LONGEST_NAME ? append_number(out, end, varying->semantic_index) : end;
}

static bool is_among(struct wgsl_name name, const struct wgsl_name *others, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        if (others[i].size == name.size && !memcmp(others[i].chars, name.chars, name.size))
            return true;
    }
    return false;
}

struct wgsl_name wgsl_name_member(struct wgsl_writer *w, const char *path, const struct ir_varying *varying,
                                  bool shared, const struct wgsl_name *others, unsigned count)
{
    const struct ir_interface *interface = &w->program->interface;
    uint32_t start = (uint32_t)strlen(path);
    char *chars = new_name(w->work);
    memcpy(chars, path, start + 1);
    char *name = chars + start;

    uint32_t size = shared ? 0 : append_semantic(name, 0, varying);
    for (uint32_t i = 0; shared && i < interface->varyings.count; i++) {
        const struct ir_varying *other = &interface->varyings.items[i];
        if (other->output == varying->output && wgsl_location_of(other) == wgsl_location_of(varying))
            size = append_semantic(name, size, other);
    }

    /* A vertex attribute is the only member that may be called `position`. */
    bool is_attribute = interface->stage == DXL_STAGE_VERTEX && !varying->output;
    if (is_keyword(name, size) || IS_LISTED(system_members, name, size) || (!is_attribute && !strcmp(name, "position")))
        name[size++] = '0';
    uint32_t plain_size = size;
    for (uint32_t number = 2; is_among((struct wgsl_name){chars, start + size}, others, count); number++) {
        name[plain_size] = '_';
        size = append_number(name, plain_size + 1, number);
    }
    name[size] = '\0';
    return (struct wgsl_name){chars, start + size};
}
