/* Types, constants and variables.
 *
 * The commonest have tables of their own. Any other type or constant is found in one hash table, by a key of a fixed
 * size, so that neither hashing nor comparing needs a loop. */
#include "emit/spirv/declarations.h"
#include "base/map.h"

#define MOST_NAME_LENGTH 200

/* A tag, which is an opcode and what else tells declarations apart, and up to four words. */
struct key {
    uint64_t tag, low, high;
};

struct spirv_declaration {
    struct key key;
    struct spirv_declaration *next;
    uint32_t id; /* 0 until it has been written */
};

static inline struct key key_of(SpvOp op, uint32_t variant, uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    return (struct key){map_key(variant, op), map_key(b, a), map_key(d, c)};
}

static void allocate_table(struct spirv *s, unsigned bits)
{
    s->table = WORK_ZEROED(s->work, struct spirv_declaration *, (size_t)1 << bits);
    s->table_bits = bits;
}

void spirv_begin_declarations(struct spirv *s)
{
    s->salt = (map_salt(s) ^ map_salt(s) >> 32) | 1;
    allocate_table(s, highest_bit(min_u32(s->program->insns.count, 4096) + 32) + 1);
}

/* The multiplier is secret, and words that are known to be 0 cost nothing. */
static inline uint64_t mix(const struct spirv *s, uint64_t hash, uint64_t words)
{
    return ((hash >> 32 | hash << 32) ^ words) * s->salt;
}

/* Only the high bits of a product depend on every bit. */
static inline struct spirv_declaration **bucket_of(const struct spirv *s, struct key key)
{
    return &s->table[mix(s, mix(s, mix(s, 0, key.high), key.low), key.tag) >> (64 - s->table_bits)];
}

static void grow_table(struct spirv *s)
{
    struct spirv_declaration **old = s->table;
    size_t old_size = (size_t)1 << s->table_bits;
    allocate_table(s, s->table_bits + 2);
    for (size_t i = 0; i < old_size; i++) {
        for (struct spirv_declaration *moved = old[i], *next; moved; moved = next) {
            struct spirv_declaration **bucket = bucket_of(s, moved->key);
            next = moved->next;
            moved->next = *bucket;
            *bucket = moved;
        }
    }
}

/* Where the ID of a declaration is kept. If that is 0, the caller writes the declaration. The place never moves. */
static ALWAYS_INLINE uint32_t *id_for(struct spirv *s, struct key key)
{
    struct spirv_declaration **bucket = bucket_of(s, key);
    for (struct spirv_declaration *known = *bucket; known; known = known->next) {
        if (!((known->key.tag ^ key.tag) | (known->key.low ^ key.low) | (known->key.high ^ key.high)))
            return &known->id;
    }
    struct spirv_declaration *added = WORK_NEW(s->work, struct spirv_declaration, 1);
    *added = (struct spirv_declaration){key, *bucket, 0};
    *bucket = added;
    if (++s->table_count >> s->table_bits)
        grow_table(s);
    return &added->id;
}

/* ---- Types ---- */

/* Declarations with the same words are told apart by `variant`, which stands for their decorations. */
static inline uint32_t declare_variant(struct spirv *s, SpvOp op, uint32_t variant, uint32_t a, uint32_t b, uint32_t c,
                                       uint32_t d, size_t count)
{
    uint32_t *id = id_for(s, key_of(op, variant, a, b, c, d));
    if (!*id) {
        *id = spirv_id(s);
        spirv_put_some(&s->globals, op, SPIRV_LIST(*id, a, b, c, d), 1 + count);
    }
    return *id;
}

uint32_t spirv_declare_type(struct spirv *s, SpvOp op, const uint32_t operands[4], size_t count)
{
    return declare_variant(s, op, 0, operands[0], operands[1], operands[2], operands[3], count);
}

/* Vulkan ignores whether the type is for depth. */
uint32_t spirv_image_type(struct spirv *s, uint32_t texel, SpvDim dim, const struct ir_shape *shape, bool storage,
                          SpvImageFormat format)
{
    uint32_t *id =
        id_for(s, key_of(SpvOpTypeImage, storage, texel, dim, 2U * shape->arrayed + shape->multisampled, format));
    if (!*id) {
        *id = spirv_id(s);
        SPIRV_PUT(&s->globals, SpvOpTypeImage, *id, texel, dim, false, shape->arrayed, shape->multisampled,
                  storage ? 2 : 1, format);
    }
    return *id;
}

uint32_t spirv_declare_plain(struct spirv *s, enum ir_kind kind, unsigned width)
{
    static const uint8_t features[IR_U64 + 1] = {
        [IR_F16] = SPIRV_HALVES, [IR_F64] = SPIRV_DOUBLES, [IR_U16] = SPIRV_INT16, [IR_U64] = SPIRV_INT64};
    spirv_need(s, features[kind]);
    uint32_t id = spirv_id(s);
    if (width > 1) {
        SPIRV_PUT(&s->globals, SpvOpTypeVector, id, spirv_type(s, kind, 1), width);
    } else if (ir_is_float(kind)) {
        SPIRV_PUT(&s->globals, SpvOpTypeFloat, id, ir_kind_bits(kind));
    } else if (kind > IR_BOOL) {
        SPIRV_PUT(&s->globals, SpvOpTypeInt, id, ir_kind_bits(kind), kind == IR_I32);
    } else {
        SPIRV_PUT(&s->globals, kind == IR_BOOL ? SpvOpTypeBool : SpvOpTypeVoid, id);
    }
    return s->types[spirv_plain_index(kind, width)] = id;
}

uint32_t spirv_declare_pointer(struct spirv *s, SpvStorageClass storage, enum ir_kind kind, unsigned width)
{
    uint32_t type = spirv_type(s, kind, width);
    uint32_t id = spirv_id(s);
    SPIRV_PUT(&s->globals, SpvOpTypePointer, id, storage, type);
    return s->pointers[storage][spirv_plain_index(kind, width)] = id;
}

uint32_t spirv_array_type(struct spirv *s, uint32_t element, uint32_t length, uint32_t stride)
{
    uint32_t fresh = s->bound;
    uint32_t count = length == IR_UNBOUNDED ? 0 : spirv_number(s, length);
    uint32_t id =
        declare_variant(s, count ? SpvOpTypeArray : SpvOpTypeRuntimeArray, stride, element, count, 0, 0, count ? 2 : 1);
    if (stride && id >= fresh)
        SPIRV_DECORATE(s, id, SpvDecorationArrayStride, stride);
    return id;
}

static void put_name(struct spirv *s, SpvOp op, const uint32_t *target, size_t count, const char *name)
{
    char printable[MOST_NAME_LENGTH];
    size_t length = 0;
    for (; name[length] && length < MOST_NAME_LENGTH; length++)
        printable[length] = (char)(name[length] >= ' ' && name[length] <= '~' ? name[length] : '?');
    uint32_t *words = spirv_open(&s->names, op, count + spirv_string_size(length));
    memcpy(words, target, count * sizeof *target);
    spirv_pack_string(words + count, printable, length);
}

uint32_t spirv_struct_type(struct spirv *s, const struct spirv_member *members, uint32_t count)
{
    uint32_t id = spirv_id(s);
    uint32_t *words = spirv_open(&s->globals, SpvOpTypeStruct, 1 + count);
    words[0] = id;
    for (uint32_t i = 0; i < count; i++) {
        words[1 + i] = members[i].type;
        SPIRV_PUT(&s->annotations, SpvOpMemberDecorate, id, i, SpvDecorationOffset, members[i].offset);
        if (members[i].matrix_stride) {
            SPIRV_PUT(&s->annotations, SpvOpMemberDecorate, id, i, SpvDecorationColMajor);
            SPIRV_PUT(&s->annotations, SpvOpMemberDecorate, id, i, SpvDecorationMatrixStride, members[i].matrix_stride);
        }
        if (members[i].name && (s->options->debug_names || options_type_buffers(s->options, DXL_TARGET_SPIRV)))
            put_name(s, SpvOpMemberName, SPIRV_LIST(id, i), members[i].name);
    }
    return id;
}

/* No two buffers share a block. NVIDIA's driver would take one's NonWritable for both, and load from the other what
 * it held before a store. */
uint32_t spirv_block_type(struct spirv *s, uint32_t member, uint32_t offset)
{
    uint32_t id = spirv_struct_type(s, &(struct spirv_member){.type = member, .offset = offset}, 1);
    SPIRV_DECORATE(s, id, SpvDecorationBlock);
    return id;
}

/* ---- Constants ---- */

static inline uint32_t put_constant(struct spirv *s, SpvOp op, uint32_t type, const uint32_t operands[4], size_t count)
{
    uint32_t id = spirv_id(s);
    spirv_put_some(&s->globals, op, SPIRV_LIST(type, id, operands[0], operands[1], operands[2], operands[3]),
                   2 + count);
    return id;
}

/* A constant that is known by its instruction. The operands from `count` on are 0. */
static uint32_t declare_constant(struct spirv *s, SpvOp op, uint32_t type, const uint32_t operands[4], size_t count)
{
    uint32_t *id = id_for(s, key_of(op, type, operands[0], operands[1], operands[2], operands[3]));
    if (!*id)
        *id = put_constant(s, op, type, operands, count);
    return *id;
}

uint32_t spirv_null(struct spirv *s, uint32_t type)
{
    return declare_constant(s, SpvOpConstantNull, type, (const uint32_t[4]){0}, 0);
}

static ALWAYS_INLINE uint32_t put_scalar(struct spirv *s, enum ir_kind kind, uint32_t word)
{
    uint32_t type = spirv_type(s, kind, 1);
    if (kind == IR_BOOL)
        return declare_constant(s, word ? SpvOpConstantTrue : SpvOpConstantFalse, type, (const uint32_t[4]){0}, 0);
    uint32_t id = spirv_id(s);
    SPIRV_PUT(&s->globals, SpvOpConstant, type, id, word);
    return id;
}

/* All of its key is in the tag, with the kind above the bits of an opcode. */
static NEVER_INLINE uint32_t declare_scalar(struct spirv *s, enum ir_kind kind, uint32_t word)
{
    uint32_t *id = id_for(s, (struct key){.tag = map_key(word, (uint32_t)kind << 16)});
    if (!*id)
        *id = put_scalar(s, kind, word);
    return *id;
}

static NEVER_INLINE uint32_t declare_small_number(struct spirv *s, uint32_t number)
{
    return s->small_numbers[number] = put_scalar(s, IR_U32, number);
}

uint32_t spirv_scalar(struct spirv *s, enum ir_kind kind, uint32_t word)
{
    if (kind != IR_U32 || word >= COUNT_OF(s->small_numbers))
        return declare_scalar(s, kind, word);
    return s->small_numbers[word] ? s->small_numbers[word] : declare_small_number(s, word);
}

static NEVER_INLINE uint32_t put_vector(struct spirv *s, enum ir_kind kind, const uint32_t words[4], unsigned width)
{
    uint32_t type = spirv_type(s, kind, width);
    if (!(words[0] | words[1] | words[2] | words[3]))
        return spirv_null(s, type);
    uint32_t parts[4] = {0};
    for (unsigned i = 0; i < width; i++)
        parts[i] = i && words[i] == words[i - 1] ? parts[i - 1] : spirv_scalar(s, kind, words[i]);
    return put_constant(s, SpvOpConstantComposite, type, parts, width);
}

/* A vector is known by its words, so that one look-up finds it. */
uint32_t spirv_constant(struct spirv *s, enum ir_kind kind, const uint32_t *words, unsigned width)
{
    if (width == 1)
        return spirv_scalar(s, kind, words[0]);
    const uint32_t padded[4] = {words[0], words[1], width > 2 ? words[2] : 0, width > 3 ? words[3] : 0};
    uint32_t *id =
        id_for(s, key_of(SpvOpNop, spirv_plain_index(kind, width), padded[0], padded[1], padded[2], padded[3]));
    if (!*id)
        *id = put_vector(s, kind, padded, width);
    return *id;
}

uint32_t spirv_literal(struct spirv *s, ir_ref literal)
{
    enum ir_kind kind = ir_insn_of(s->program, literal)->kind;
    unsigned width = ir_width(literal), size = ir_kind_bits(kind) == 64 ? 2 : 1;
    uint32_t parts[4] = {0};
    for (unsigned i = 0; i < width; i++) {
        uint64_t bits = ir_known_bits(s->program, literal, i);
        const uint32_t words[4] = {(uint32_t)bits, size == 2 ? (uint32_t)(bits >> 32) : 0};
        parts[i] = declare_constant(s, SpvOpConstant, spirv_type(s, kind, 1), words, size);
    }
    return width == 1 ? parts[0]
                      : declare_constant(s, SpvOpConstantComposite, spirv_type(s, kind, width), parts, width);
}

uint32_t spirv_splat(struct spirv *s, enum ir_kind kind, uint32_t word, unsigned width)
{
    return spirv_constant(s, kind, (const uint32_t[]){word, word, word, word}, width);
}

uint32_t spirv_spec_constant(struct spirv *s, enum ir_kind kind, uint32_t spec_id, uint32_t word)
{
    uint32_t type = spirv_type(s, kind, 1);
    uint32_t id = spirv_id(s);
    SPIRV_PUT(&s->globals, SpvOpSpecConstant, type, id, word);
    SPIRV_DECORATE(s, id, SpvDecorationSpecId, spec_id);
    return id;
}

/* ---- Variables ---- */

static inline uint32_t declare_variable(struct spirv *s, SpvStorageClass storage, uint32_t pointer, uint32_t initial)
{
    uint32_t id = spirv_id(s);
    struct spirv_words *section = &s->globals;
    if (storage == SpvStorageClassFunction) {
        section = &s->locals;
        s->local_count++;
    } else {
        s->global_count++;
    }
    if (initial)
        SPIRV_PUT(section, SpvOpVariable, pointer, id, storage, initial);
    else
        SPIRV_PUT(section, SpvOpVariable, pointer, id, storage);
    if (storage == SpvStorageClassInput || storage == SpvStorageClassOutput ||
        (section == &s->globals && s->options->spirv_version >= 14))
        *spirv_extend(&s->interface, 1) = id;
    return id;
}

uint32_t spirv_plain_variable(struct spirv *s, SpvStorageClass storage, enum ir_kind kind, unsigned width,
                              uint32_t initial)
{
    return declare_variable(s, storage, spirv_pointer(s, storage, kind, width), initial);
}

uint32_t spirv_variable(struct spirv *s, SpvStorageClass storage, uint32_t type, uint32_t initial)
{
    return declare_variable(s, storage, SPIRV_TYPE(s, SpvOpTypePointer, storage, type), initial);
}

void spirv_name(struct spirv *s, uint32_t id, const char *name)
{
    put_name(s, SpvOpName, &id, 1, name);
}
