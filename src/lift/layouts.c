/* Turns the metadata's layouts of buffers into the dense types of ir/type.h.
 *
 * Each member gets the room up to the next one. What does not fit there whole, because HLSL packs the next member into
 * its last register or the bytecode declares only the start of the buffer, is taken apart: an array keeps the elements
 * that fit, and the rest becomes members of the parent, as `weights_3` or `light_color`. Words that nothing describes
 * become padding. Their numbers are not trusted: every word of the result comes from the room that was given. */
#include "lift/layouts.h"

#include <stdlib.h>

#include "base/directx.h"
#include "base/text.h"
#include "ir/type.h"

#define REGISTER 4U
#define LARGEST_BUFFER (4096 * REGISTER)
#define LONGEST_PART 64U /* of a name that is joined from two */

/* Taking a type apart visits its parts again, so the work has a limit of its own. */
#define MOST_STEPS 1000000U

/* The levels that one level of HLSL may need: an array, a matrix, a packed vector. */
#define LEVELS_BELOW 3

struct layout {
    struct work *work;
    bool is_constant; /* a constant buffer, in which each element, column and struct starts a register */
    bool failed;
    const char *untyped; /* the first member that became padding */
    uint32_t members, steps;
};

/* A struct in the making. */
struct fields {
    ARRAY_OF(struct ir_member) members;
    uint32_t end;       /* of the last one */
    uint32_t alignment; /* 1, 2 or 4: the most that the struct's places and size allow */
    unsigned depth;
};

static uint32_t aligned_to(uint32_t alignment, uint32_t words)
{
    return 1U << lowest_bit(alignment | words);
}

static bool spend(struct layout *l)
{
    l->failed |= ++l->steps > MOST_STEPS;
    return !l->failed;
}

/* ---- HLSL's types ---- */

enum ir_kind lift_member_kind(const struct metadata_member *type)
{
    switch (type->info.base_type) {
    case D3D_SVT_FLOAT:
    case D3D_SVT_MIN8FLOAT:
    case D3D_SVT_MIN10FLOAT:
    case D3D_SVT_MIN16FLOAT:
        return IR_F32;
    case D3D_SVT_INT:
    case D3D_SVT_MIN12INT:
    case D3D_SVT_MIN16INT:
        return IR_I32;
    case D3D_SVT_BOOL:
    case D3D_SVT_UINT:
    case D3D_SVT_MIN16UINT:
        return IR_U32;
    case D3D_SVT_FLOAT16:
        return IR_F16;
    case D3D_SVT_INT16:
    case D3D_SVT_UINT16:
        return IR_U16;
    case D3D_SVT_INT64:
    case D3D_SVT_UINT64:
        return IR_U64;
    default:
        return type->info.base_type == D3D_SVT_DOUBLE ? IR_F64 : IR_VOID;
    }
}

bool lift_is_matrix(const struct metadata_member *type)
{
    return type->info.type_class == D3D_SVC_MATRIX_ROWS || type->info.type_class == D3D_SVC_MATRIX_COLUMNS;
}

/* How many elements an array has, or columns or rows a matrix as it is stored. Anything else has none. */
static uint32_t part_count(const struct metadata_member *type)
{
    if (type->info.elements || !lift_is_matrix(type))
        return type->info.elements;
    return type->info.type_class == D3D_SVC_MATRIX_ROWS ? type->info.rows : type->info.columns;
}

/* Sets `part` to one of those, if there are any, and returns their number. */
static uint32_t split(const struct metadata_member *type, struct metadata_member *part)
{
    uint32_t count = part_count(type);
    if (!count)
        return 0;
    *part = *type;
    part->info.elements = 0;
    if (!type->info.elements) {
        part->info.type_class = D3D_SVC_VECTOR;
        part->info.columns = type->info.type_class == D3D_SVC_MATRIX_ROWS ? type->info.columns : type->info.rows;
    }
    return count;
}

static uint32_t padded(const struct layout *l, uint32_t size)
{
    return l->is_constant ? (size + REGISTER - 1) & ~(REGISTER - 1) : size;
}

/* In words, without the padding of the last register; or LARGEST_BUFFER, if that is less. */
static uint32_t size_of(struct layout *l, const struct metadata_member *type)
{
    struct metadata_member part;
    uint32_t count = split(type, &part);
    uint32_t size = 0;
    if (count) {
        size = size_of(l, &part);
        size += (count - 1) * padded(l, size);
    } else if (type->info.type_class == D3D_SVC_STRUCT) {
        for (uint32_t i = 0; i < type->member_count && spend(l); i++) {
            uint32_t own = size_of(l, &type->members[i]);
            size = own ? max_u32(size, type->members[i].info.offset / 4 + own) : size;
        }
    } else if (type->info.type_class <= D3D_SVC_VECTOR && lift_member_kind(type) != IR_VOID) {
        size = (type->info.columns * ir_kind_bits(lift_member_kind(type)) + 31) / 32;
    }
    return min_u32(size, LARGEST_BUFFER);
}

uint32_t lift_member_size(const struct metadata_member *member, bool is_constant)
{
    if (member->info.type_class <= D3D_SVC_VECTOR && !member->info.elements &&
        ir_kind_bits(lift_member_kind(member)) == 16)
        return 2 * member->info.columns;
    return 4 * size_of(&(struct layout){.is_constant = is_constant}, member);
}

/* ---- Ours ---- */

static struct ir_type vector_of(enum ir_kind kind, uint32_t width)
{
    return (struct ir_type){.form = IR_FORM_VECTOR, .kind = kind, .size = width};
}

static inline struct ir_type array_of(const struct layout *l, struct ir_type element, uint32_t count)
{
    struct ir_type *kept = WORK_NEW(l->work, struct ir_type, 1);
    *kept = element;
    return (struct ir_type){.form = IR_FORM_ARRAY, .size = count * element.size, .count = count, .element = kept};
}

static bool may_be_vector(uint32_t width, uint32_t alignment)
{
    return width <= REGISTER && width <= alignment;
}

static inline void append(struct layout *l, struct fields *fields, const char *name, struct ir_type type)
{
    *ARRAY_PUSH(l->work, fields->members) = (struct ir_member){name, fields->end, l->members++, type};
    fields->end += type.size;
    l->failed |= fields->members.count > IR_MOST_MEMBERS;
}

static size_t kept_length(const char *name)
{
    size_t length = strlen(name);
    return length < LONGEST_PART ? length : LONGEST_PART;
}

/* The name of a part of a member: its own, an underscore and the ending. */
static const char *part_name(const struct layout *l, const char *name, const char *ending)
{
    size_t before = kept_length(name), after = kept_length(ending);
    char *joined = memcpy(WORK_NEW(l->work, char, before + after + 2), name, before);
    joined[before] = '_';
    memcpy(joined + before + 1, ending, after);
    joined[before + 1 + after] = '\0';
    return joined;
}

static const char *element_name(const struct layout *l, const char *name, uint32_t index)
{
    char digits[TEXT_NUMBER_ROOM];
    *text_unsigned_at(digits, index) = '\0';
    return part_name(l, name, digits);
}

static void pad_to(struct layout *l, struct fields *fields, uint32_t end)
{
    while (fields->end < end) {
        uint32_t gap = end - fields->end;
        uint32_t width = min_u32(gap, aligned_to(fields->alignment, fields->end));
        struct ir_type type = vector_of(IR_U32, width);
        if (!l->is_constant && gap > 1)
            type = array_of(l, vector_of(IR_U32, 1), gap);
        else if (width == REGISTER && gap >= 2 * REGISTER)
            type = array_of(l, type, gap / REGISTER);
        append(l, fields, NULL, type);
    }
}

static void add_members(struct layout *l, struct fields *fields, const char *prefix, const struct metadata_member *type,
                        uint32_t start, uint32_t end);

/* The type that fills exactly `size` words: its own size, padded. */
static struct ir_type whole_type(struct layout *l, const struct metadata_member *type, uint32_t size,
                                 uint32_t alignment, unsigned depth)
{
    alignment = aligned_to(alignment, size);
    struct metadata_member part;
    if (split(type, &part)) {
        uint32_t stride = max_u32(padded(l, size_of(l, &part)), 1);
        l->failed |= size % stride != 0;
        struct ir_type array = array_of(l, whole_type(l, &part, stride, alignment, depth + 1), size / stride);
        array.matrix = !type->info.elements && array.element->form == IR_FORM_VECTOR && array.element->kind == IR_F32 &&
                       stride > 1 && array.count >= 2 && array.count <= 4;
        return array;
    }
    if (type->info.type_class != D3D_SVC_STRUCT) {
        enum ir_kind kind = ir_is_sized(lift_member_kind(type)) ? IR_U32 : lift_member_kind(type);
        if (may_be_vector(size, alignment))
            return vector_of(kind, size);
        uint32_t width = l->is_constant ? REGISTER : 1;
        return array_of(l, vector_of(kind, width), size / width);
    }
    struct fields fields = {.alignment = alignment, .depth = depth + 1};
    ARRAY_START(l->work, fields.members, min_u32(type->member_count, 64) + 4); /* and some padding */
    l->failed |= fields.depth + LEVELS_BELOW > IR_DEEPEST_TYPE;
    add_members(l, &fields, NULL, type, 0, size);
    pad_to(l, &fields, size);
    return (struct ir_type){.form = IR_FORM_STRUCT,
                            .size = size,
                            .count = fields.members.count,
                            .members = fields.members.items,
                            .name = type->info.type_name};
}

static void add_vector(struct layout *l, struct fields *fields, const char *name, enum ir_kind kind, uint32_t width)
{
    if (may_be_vector(width, aligned_to(fields->alignment, fields->end))) {
        append(l, fields, name, vector_of(kind, width));
    } else if (!l->is_constant) {
        append(l, fields, name, array_of(l, vector_of(kind, 1), width));
    } else {
        for (uint32_t component = 0; component < width; component++)
            append(l, fields, part_name(l, name, (char[]){"xyzw"[component], 0}), vector_of(kind, 1));
    }
}

/* Adds what lies of a member between `start` and `end`. */
static void add_member(struct layout *l, struct fields *fields, const char *name, const struct metadata_member *type,
                       uint32_t start, uint32_t end)
{
    uint32_t size = size_of(l, type);
    if (!size || start >= end || !spend(l))
        return;
    struct metadata_member part;
    uint32_t count = split(type, &part);
    bool is_vector = !count && type->info.type_class != D3D_SVC_STRUCT;
    unsigned bits = ir_kind_bits(lift_member_kind(type));
    if (bits == 16 || (is_vector ? bits == 64 || size > REGISTER : padded(l, start) != start && count > 1)) {
        l->untyped = l->untyped ? l->untyped : name;
        return;
    }
    pad_to(l, fields, start);
    if (is_vector) {
        add_vector(l, fields, name, lift_member_kind(type), min_u32(size, end - start));
        return;
    }

    uint32_t stride = padded(l, count ? size_of(l, &part) : size);
    uint32_t whole = padded(l, start) == start ? min_u32(max_u32(count, 1), (end - start) / max_u32(stride, 1)) : 0;
    if (whole && spend(l))
        append(l, fields, name,
               whole_type(l, type, whole * stride, aligned_to(fields->alignment, start), fields->depth));
    if (whole < count)
        add_member(l, fields, whole ? element_name(l, name, whole) : name, &part, fields->end, end);
    else if (!whole)
        add_members(l, fields, name, type, start, end);
}

/* The order in which they were declared settles a tie, so that any qsort gives the same result. */
static int compare_offsets(const void *a, const void *b)
{
    const struct metadata_member *x = *(const struct metadata_member *const *)a,
                                 *y = *(const struct metadata_member *const *)b;
    if (x->info.offset != y->info.offset)
        return x->info.offset < y->info.offset ? -1 : 1;
    return (x > y) - (x < y);
}

/* Adds the members of a struct that starts at `start`, in the order of their offsets, which packoffset may change. */
static void add_members(struct layout *l, struct fields *fields, const char *prefix, const struct metadata_member *type,
                        uint32_t start, uint32_t end)
{
    ARRAY_OF(const struct metadata_member *) sorted = {0};
    bool is_in_order = true;
    for (uint32_t i = 0; i < type->member_count && spend(l); i++) {
        is_in_order &= !i || type->members[i - 1].info.offset <= type->members[i].info.offset;
        if (size_of(l, &type->members[i]))
            *ARRAY_PUSH(l->work, sorted) = &type->members[i]; // NOLINT(bugprone-sizeof-expression): pointers
    }
    if (sorted.count && !is_in_order)
        qsort((void *)sorted.items, sorted.count, sizeof(const struct metadata_member *), compare_offsets);
    for (uint32_t i = 0; i < sorted.count && !l->failed; i++) {
        const struct metadata_member *member = sorted.items[i];
        uint32_t next = i + 1 < sorted.count ? min_u32(start + sorted.items[i + 1]->info.offset / 4, end) : end;
        const char *name = prefix ? part_name(l, prefix, member->info.name) : member->info.name;
        add_member(l, fields, name, member, start + member->info.offset / 4, next);
    }
}

/* ---- Buffers ---- */

/* A buffer as one struct. An element that is no struct is its member `value`. */
static struct metadata_member root_of(const struct layout *l, const struct metadata_layout *buffer)
{
    const struct metadata_member *first = &buffer->members[0];
    struct metadata_member root = {
        .info.type_class = D3D_SVC_STRUCT, .member_count = min_u32(buffer->member_count, UINT16_MAX), .members = first};
    if (l->is_constant)
        return root;
    if (first->info.type_class == D3D_SVC_STRUCT && !first->info.elements)
        return *first;
    struct metadata_member *members = work_copy(l->work, first, root.member_count, sizeof *members);
    for (uint32_t i = 0; i < root.member_count; i++)
        members[i].info.name = "value";
    root.members = members;
    return root;
}

static const struct metadata_layout *find_buffer(struct layout *l, struct metadata_layouts buffers, const char *name)
{
    uint32_t kind = l->is_constant ? D3D_CT_CBUFFER : D3D_CT_RESOURCE_BIND_INFO;
    for (uint32_t i = 0; name && i < buffers.count && spend(l); i++) {
        const struct metadata_layout *buffer = &buffers.items[i];
        if (buffer->info.kind == kind && buffer->member_count && !strncmp(buffer->info.name, name, 256))
            return buffer;
    }
    return NULL;
}

/* Returns why the buffer stays raw, or NULL. */
static const char *type_buffer(struct layout *l, struct metadata_layouts buffers, struct ir_resource *resource)
{
    if (resource->use.access & IR_ACCESS_ATOMIC)
        return "it has atomics";
    if (resource->count != 1 || resource->target.from_range || resource->target.pushed)
        return resource->target.pushed ? "it is push constants" : "it is a descriptor array";
    const struct metadata_layout *buffer = find_buffer(l, buffers, resource->name);
    if (!buffer)
        return "its layout is not known: give one with --names";
    struct metadata_member root = root_of(l, buffer);
    struct ir_type type =
        whole_type(l, &root, l->is_constant ? REGISTER * resource->size : resource->size, REGISTER, 0);
    if (l->failed)
        return "it has too many members or levels";
    resource->type = work_copy(l->work, &type, 1, sizeof type);
    resource->member_count = l->members;
    return NULL;
}

void lift_layouts(struct work *work, struct ir_program *program, struct metadata_layouts buffers, bool notes)
{
    uint32_t steps = 0;
    bool moves_bits = false; /* from or to a buffer that has a type */
    for (uint32_t i = 0; (buffers.count || notes) && i < program->interface.resources.count; i++) {
        struct ir_resource *resource = &program->interface.resources.items[i];
        struct layout l = {.work = work, .is_constant = resource->reg_class == DXL_CLASS_CBV, .steps = steps};
        if (!resource->use.access || resource->role != IR_ROLE_DECLARED ||
            !(l.is_constant || resource->shape == DXL_SHAPE_STRUCTURED_BUFFER))
            continue;
        const char *reason = type_buffer(&l, buffers, resource);
        char letter = ir_class_letter(resource->reg_class);
        moves_bits |= !reason && resource->kind != IR_F32;
        if (notes && reason)
            work_note(work, DXL_NOTE_ASSUMPTION, "%c%u stays raw: %s", letter, resource->reg, reason);
        else if (notes && l.untyped)
            work_note(work, DXL_NOTE_ASSUMPTION, "%c%u has members that stay raw words, such as %.64s", letter,
                      resource->reg, l.untyped);
        steps = l.steps;
    }
    if (moves_bits)
        lift_packed_members(work, program);
}
