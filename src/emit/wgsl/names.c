/* Turns untrusted names into identifiers.
 *
 * Only ASCII letters, digits and single underscores are kept. A resource whose name could then be mistaken for one of
 * WGSL's, one of ours or another resource's has its register appended, as in `filter_t3`. That cannot clash in turn,
 * since a name that ends like a register is itself one of those that get the suffix. */
#include "base/hash.h"
#include "base/scan.h"
#include "emit/wgsl/writer.h"

#define LONGEST_PATH 4 /* "out." */
#define LONGEST_NAME 48
#define LONGEST_SUFFIXES                                                                        \
    48 /* a register, an element and an index of ten digits, a layer, their letters and the NUL \
        */

/* For each length the words that have it, each followed by a blank. */
#define LONGEST_WORD 25
typedef const char *word_list[LONGEST_WORD + 1];

/* clang-format off */
/* WGSL's keywords and reserved words. */
static const word_list keywords = {
    [2] = "as do fn if of ",
    [3] = "asm for get let mod mut new nil pub ref set std try use var ",
    [4] = "NULL Self auto case cast else enum from goto impl loop lowp meta move null pass priv self this true type "
          "wgsl with ",
    [5] = "alias async await break catch class const crate false final highp macro match patch snorm super throw "
          "trait union unorm using where while yield ",
    [6] = "active become common delete demote enable export extern filter friend import inline layout module public "
          "return shared sizeof smooth static struct switch target typeid typeof unless unsafe ",
    [7] = "alignas alignof compile concept default discard extends finally fxgroup mediump mutable nullptr package "
          "precise require typedef unsized varying virtual ",
    [8] = "abstract co_await co_yield coherent continue debugger decltype explicit external noexcept noinline "
          "operator override premerge readonly register requires resource restrict template typename volatile ",
    [9] = "attribute co_return consteval constexpr constinit interface namespace partition precision protected "
          "writeonly ",
    [10] = "const_cast continuing diagnostic implements instanceof packoffset regardless subroutine ",
    [11] = "fallthrough groupshared macro_rules noncoherent static_cast ",
    [12] = "asm_fragment column_major const_assert dynamic_cast non_coherent thread_local ",
    [13] = "binding_array noperspective pixelfragment static_assert ",
    [15] = "nointerpolation ",
    [16] = "compile_fragment demote_to_helper reinterpret_cast ",
};

/* The other names that a module may use, WGSL's and ours, each up to its first digit. */
static const word_list taken = {
    [3] = "abs all any cos dot exp fma icb log mat max min mip mix old out pow rgb sin vec ",
    [4] = "bgra bool ceil ftoi ftou jump main pack read rgba size sqrt vote word ",
    [5] = "Input array clamp cross exact floor fract round shift texel tries trunc value write ",
    [6] = "Output atomic is_nan length opaque result select unpack ",
    [7] = "at_most bitcast element imul_hi private reflect sampler storage umul_hi uniform ",
    [8] = "at_least is_above is_below is_equal atomicOr dpdxFine dpdyFine function group_id position saturate ",
    [9] = "is_number at_offset at_sample atomicAdd atomicAnd atomicMax atomicMin atomicSub atomicXor comparand from_bits "
          "normalize thread_id workgroup quadSwapX quadSwapY ",
    [10] = "is_at_most is_unequal log_or_inf rsq_or_inf atomicLoad dpdxCoarse dpdyCoarse insertBits read_write "
           "lane_index lane_count subgroupOr ",
    [11] = "is_at_least arrayLength atomicStore extractBits inverseSqrt reverseBits textureLoad texel_count "
           "TexelLayout subgroupAdd subgroupAll subgroupAnd subgroupAny subgroupMax subgroupMin subgroupMul subgroupXor ",
    [12] = "countOneBits sample_count textureStore thread_index texel_decode texel_encode texel_layout texel_number ",
    [13] = "positive_part sample_offset textureGather textureSample quadBroadcast subgroupElect ",
    [14] = "atomicExchange storageBarrier textureBarrier subgroupBallot ",
    [15] = "firstLeadingBit fract_below_one smoothstep_unit thread_in_group subgroupShuffle ",
    [16] = "firstTrailingBit textureNumLayers textureNumLevels workgroupBarrier quadSwapDiagonal ",
    [17] = "textureDimensions textureNumSamples textureSampleBias textureSampleGrad ",
    [18] = "sampler_comparison smoothstep_between textureSampleLevel ",
    [20] = "textureGatherCompare textureSampleCompare workgroupUniformLoad subgroupExclusiveAdd subgroupExclusiveMul ",
    [22] = "subgroupBroadcastFirst ",
    [25] = "atomicCompareExchangeWeak textureSampleCompareLevel ",
};

/* What we append to a resource's name. */
static const word_list endings = {
    [2] = "or ",
    [3] = "add and lod xor ",
    [4] = "dxgi imax imin load type umax umin ",
    [5] = "level loadf spare store ",
    [6] = "format storef ",
    [7] = "compare counter ",
    [8] = "exchange ",
    [10] = "unfiltered ",
};

/* The members that stand for system values, but for the position. */
static const word_list system_members = {
    [5] = "depth ",
    [8] = "coverage ",
    [9] = "vertex_id ",
    [11] = "instance_id ",
    [12] = "front_facing primitive_id sample_index ",
    [14] = "clip_distances ",
};
/* clang-format on */

static bool is_letter(char c)
{
    return (unsigned)(c | 32) - 'a' < 26;
}

/* A bit for the hash of each word in any list rules out nearly all other names. */
#define FILTER_BITS 13

static inline uint32_t filter_bit(const char *word, size_t size)
{
    uint32_t sample = load_u16(word) | (uint32_t)(uint8_t)word[size - 1] << 16 | (uint32_t)size << 24;
    return sample * 0x9e3779b1U >> (32 - FILTER_BITS);
}

void wgsl_prepare_names(struct work *work)
{
    static const char *const *const lists[] = {keywords, taken, endings, system_members};
    if (work->wgsl_words)
        return;
    uint8_t filter[(1U << FILTER_BITS) / 8] = {0};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (size_t size = 0; size <= LONGEST_WORD; size++) {
            for (const char *word = lists[i][size]; word && *word; word += size + 1)
                filter[filter_bit(word, size) / 8] |= 1U << filter_bit(word, size) % 8;
        }
    }
    work->wgsl_words = work_keep(work, filter, sizeof filter, 1);
}

static bool is_among_words(const char *word, const char *name, size_t size)
{
    for (uint16_t start = load_u16(name); word && *word; word += size + 1) {
        if (load_u16(word) == start && !memcmp(word, name, size))
            return true;
    }
    return false;
}

static inline bool is_listed(const struct wgsl_writer *w, const word_list list, const char *name, size_t size)
{
    uint32_t bit = filter_bit(name, size + !size);
    return w->work->wgsl_words[bit / 8] >> bit % 8 & 1 && size <= LONGEST_WORD &&
           is_among_words(list[size], name, size);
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
    while (*name && size < LONGEST_NAME - 1) {
        if (!is_letter(*name) && !(size && scan_is_digit(*name))) {
            name++;
            continue;
        }
        if (size)
            out[size++] = '_';
        do
            out[size++] = *name++;
        while ((is_letter(*name) || scan_is_digit(*name)) && size < LONGEST_NAME - 1);
    }
    return size;
}

static uint32_t append_number(char *out, uint32_t size, uint32_t number)
{
    return (uint32_t)(text_unsigned_at(out + size, number) - out);
}

struct wgsl_name wgsl_own_name(struct wgsl_writer *w, const char *chars)
{
    size_t size = strlen(chars);
    return (struct wgsl_name){memcpy(new_name(w->work), chars, size + 1), (uint32_t)size};
}

/* ---- Resources and arrays ---- */

/* The index of the first digit from `start` on, or else `size`. Eight characters are looked at in one go. */
static inline uint32_t first_digit(const char *name, uint32_t start, uint32_t size)
{
    for (; start < size; start += 8) {
        /* Of the characters in a name, only digits have the second of these bits without the first. */
        uint64_t eight = wgsl_load_eight(name + start), digits = ~eight >> 1 & eight & UINT64_C(0x2020202020202020);
        if (digits)
            return min_u32(start + (uint32_t)__builtin_ctzll(digits) / 8, size);
    }
    return size;
}

static bool could_clash(const struct wgsl_writer *w, const char *name, uint32_t size)
{
    uint32_t last = size;
    while (last && name[last - 1] != '_')
        last--;
    uint32_t ending = first_digit(name, last, size) - last;
    bool like_register = ending && ending <= 2 && last + ending < size;
    if (like_register || (last && is_listed(w, endings, name + last, ending)))
        return true;

    uint32_t stem = first_digit(name, 0, size);
    return stem <= 2 || is_listed(w, keywords, name, size) || is_listed(w, taken, name, stem) ||
           !memcmp(name, "texture_", 8) || !memcmp(name, "exact_", 6) || !memcmp(name, "precise_", 8);
}

uint64_t wgsl_hash_name(uint32_t scope, const char *name, uint32_t size)
{
    /* Looking at all of a short name's room saves a branch on its size. */
    static const char masks[2 * WGSL_SHORT] = "\377\377\377\377\377\377\377\377\377\377\377\377\377\377\377\377"
                                              "\377\377\377\377\377\377\377\377\377\377\377\377\377\377\377\377";
    _Static_assert(WGSL_SHORT == 32, "it is four times eight");
    uint64_t hash = hash_mix(1, scope);
    for (; size > WGSL_SHORT; size -= 8, name += 8)
        hash = hash_mix(hash, wgsl_load_eight(name));
    const char *mask = masks + WGSL_SHORT - size;
    hash = hash_mix(hash, wgsl_load_eight(name) & wgsl_load_eight(mask));
    hash = hash_mix(hash, wgsl_load_eight(name + 8) & wgsl_load_eight(mask + 8));
    hash = hash_mix(hash, wgsl_load_eight(name + 16) & wgsl_load_eight(mask + 16));
    return hash_mix(hash, wgsl_load_eight(name + 24) & wgsl_load_eight(mask + 24));
}

/* Ends the name, and takes it unless it is taken in that scope. Two names with one hash only cost a suffix. */
static bool claim(struct wgsl_writer *w, uint32_t scope, char *name, uint32_t size)
{
    name[size] = '\0';
    uint32_t last = size - 1;
    while (last && scan_is_digit(name[last]))
        last--;
    w->has_numbered_name |= !scope && name[last] == '_';
    return map_add(w->work, &w->names, wgsl_hash_name(scope, name, size), 0);
}

bool wgsl_is_free(const struct wgsl_writer *w, const char *name, uint32_t size, bool is_untrusted)
{
    return !(is_untrusted && could_clash(w, name, size)) &&
           map_get(&w->names, wgsl_hash_name(0, name, size)) == MAP_ABSENT;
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
    if (!could_clash(w, name, size) && claim(w, 0, name, size))
        return (struct wgsl_name){name, size};
    return claim_numbered(w, 0, name, size, w->names.count);
}

struct wgsl_name wgsl_name_field(struct wgsl_writer *w, const char *wanted, uint32_t scope, uint32_t index)
{
    char *name = new_name(w->work);
    uint32_t size = append_safely(name, 0, wanted);
    size = size ? size : append_safely(name, 0, "unnamed");
    if (!is_listed(w, keywords, name, size) && claim(w, scope, name, size))
        return (struct wgsl_name){name, size};
    return claim_numbered(w, scope, name, size, index);
}

static uint32_t append_register(char *out, uint32_t size, const struct wgsl_memory *memory)
{
    static const char *const storage_prefixes[] = {"x", "icb", "g"};
    if (memory->resource) {
        out[size] = 'c';
        size += memory->resource->reg_class == DXL_CLASS_CBV;
        out[size++] = ir_class_letter(memory->resource->reg_class);
        size = append_number(out, size, memory->resource->id);
        /* u32 is a type, and the routines for 64-bit integers start with u64. */
        if (memory->resource->reg_class == DXL_CLASS_UAV && (memory->resource->id == 32 || memory->resource->id == 64))
            out[size++] = 'r';
        return size;
    }
    size = append_safely(out, size, storage_prefixes[memory->array->storage]);
    return memory->array->storage == IR_STORAGE_TABLE ? size : append_number(out, size, memory->array->id);
}

/* Tells the parts of a range or of a multisampled array apart. */
static uint32_t append_part(char *out, uint32_t size, const struct ir_resource *resource)
{
    if (resource && resource->target.from_range) {
        out[size++] = '_';
        size = append_number(out, size, resource->target.element);
    }
    if (resource && resource->target.layers) {
        out[size++] = '_';
        size = append_number(out, append_safely(out + size, 0, "layer") + size, resource->target.layer);
    }
    return size;
}

static struct wgsl_name name_memory(struct wgsl_writer *w, uint32_t index)
{
    const struct wgsl_memory *memory = &w->memories[index];
    char *name = new_name(w->work);
    uint32_t size = memory->resource && memory->resource->name ? append_safely(name, 0, memory->resource->name) : 0;
    uint32_t end = size && !could_clash(w, name, size) ? append_part(name, size, memory->resource) : 0;
    if (end && claim(w, 0, name, end))
        return (struct wgsl_name){name, end};

    uint32_t start = size ? size + 1 : 0;
    name[size] = '_';
    end = append_register(name, start, memory);
    if (end - start == size && !memcmp(name, name + start, size)) /* its author named it after its register */
        end = size;
    size = append_part(name, end, memory->resource);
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
        out[size] = (char)(out[size] | is_letter(out[size]) << 5);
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

struct wgsl_name wgsl_name_member(struct wgsl_writer *w, const struct ir_varying *varying, bool shared,
                                  const struct wgsl_name *others, unsigned count)
{
    const struct ir_interface *interface = &w->program->interface;
    uint32_t start = varying->output ? strlen("out.") : strlen("in.");
    char *chars = memcpy(new_name(w->work), varying->output ? "out." : "in.", LONGEST_PATH);
    char *name = chars + start;

    uint32_t size = shared ? 0 : append_semantic(name, 0, varying);
    for (uint32_t i = 0; shared && i < interface->varyings.count; i++) {
        const struct ir_varying *other = &interface->varyings.items[i];
        if (other->output == varying->output && wgsl_location_of(other) == wgsl_location_of(varying))
            size = append_semantic(name, size, other);
    }

    /* A vertex attribute is the only member that may be called `position`. */
    bool is_attribute = interface->stage == DXL_STAGE_VERTEX && !varying->output;
    if (is_listed(w, keywords, name, size) || is_listed(w, system_members, name, size) ||
        (!is_attribute && !memcmp(name, "position", sizeof "position")))
        name[size++] = '0';
    uint32_t plain_size = size;
    for (uint32_t number = 2; is_among((struct wgsl_name){chars, start + size}, others, count); number++) {
        name[plain_size] = '_';
        size = append_number(name, plain_size + 1, number);
    }
    name[size] = '\0';
    return (struct wgsl_name){chars, start + size};
}
