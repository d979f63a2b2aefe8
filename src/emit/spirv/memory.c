/* Buffers and the program's own arrays: loads, stores, atomics and barriers.
 *
 * A local array or table is an array of vectors. A shared array is laid out like a structured buffer, less any
 * dimension of size 1. Buffers are accessed word by word, since robustness may drop the whole of a vector that is
 * partly out of range. */
#include "emit/spirv/instructions.h"
#include "emit/spirv/spirv.h"
#include "ir/builder.h"

/* ---- Arrays ---- */

static const SpvStorageClass array_storage[] = {[IR_STORAGE_LOCAL] = SpvStorageClassFunction,
                                                [IR_STORAGE_TABLE] = SpvStorageClassPrivate,
                                                [IR_STORAGE_SHARED] = SpvStorageClassWorkgroup};

static enum ir_kind array_kind(const struct ir_array *array)
{
    return array->access & IR_ACCESS_ATOMIC ? IR_U32 : spirv_kind(array->kind);
}

static uint32_t table_contents(struct spirv *s, const struct ir_array *array, uint32_t type)
{
    uint32_t *rows = WORK_NEW(s->work, uint32_t, array->length);
    for (uint32_t i = 0; i < array->length; i++)
        rows[i] = spirv_constant(s, array_kind(array), &array->data[(size_t)i * array->stride], array->stride);
    if (array->length == 1)
        return rows[0];

    uint32_t *words = spirv_open_long(&s->globals, SpvOpConstantComposite, 2 + (size_t)array->length,
                                      "the immediate constant buffer");
    words[0] = type;
    words[1] = spirv_id(s);
    memcpy(words + 2, rows, array->length * sizeof *rows);
    return words[1];
}

static uint32_t zeros_of(struct spirv *s, uint32_t type)
{
    uint32_t id = spirv_id(s);
    SPIRV_PUT(&s->globals, SpvOpConstantNull, type, id);
    return id;
}

/* The element that stray indices reach. pass_clear_arrays() sees to the others. */
static void clear_last_element(struct spirv *s, const struct ir_array *array, uint32_t variable)
{
    uint32_t type = spirv_type(s, array_kind(array), array->stride);
    uint32_t pointer_type = SPIRV_TYPE(s, SpvOpTypePointer, SpvStorageClassFunction, type);
    uint32_t last = spirv_number(s, array->length - 1);
    uint32_t pointer = SPIRV_RESULT(s, SpvOpAccessChain, pointer_type, variable, last);
    uint32_t zeros = zeros_of(s, type);
    SPIRV_DO(s, SpvOpStore, pointer, zeros);
}

static uint32_t array_type(struct spirv *s, const struct ir_array *array)
{
    if (array->long_atomics)
        return spirv_array_type(s, spirv_type(s, IR_U64, 1), (array->length * array->stride + 1) / 2, 0);
    if (array->has_shorts)
        return spirv_array_type(s, spirv_type(s, IR_U16, 1), array->length * array->stride, 0);
    bool shared = array->storage == IR_STORAGE_SHARED;
    uint32_t type = spirv_type(s, array_kind(array), shared ? 1 : array->stride);
    if (shared && array->stride > 1)
        type = spirv_array_type(s, type, array->stride, 0);
    return array->length > 1 ? spirv_array_type(s, type, array->length, 0) : type;
}

static uint32_t declare_array(struct spirv *s, const struct ir_array *array)
{
    bool shared = array->storage == IR_STORAGE_SHARED;

    uint32_t type = array_type(s, array);
    bool table = array->storage == IR_STORAGE_TABLE;
    bool cleared = array->storage == IR_STORAGE_LOCAL && array->length <= SPIRV_LONGEST_ZEROED;
    uint32_t contents = table ? table_contents(s, array, type) : cleared ? zeros_of(s, type) : 0;
    uint32_t id = spirv_variable(s, array_storage[array->storage], type, contents);
    if (!contents && !shared)
        clear_last_element(s, array, id);
    if (s->options->debug_names)
        spirv_name(s, id, table ? "icb" : work_format(s->work, "%c%u", shared ? 'g' : 'x', array->id));
    return id;
}

void spirv_declare_arrays(struct spirv *s)
{
    s->arrays = WORK_NEW(s->work, uint32_t, s->program->arrays.count);
    for (uint32_t i = 0; i < s->program->arrays.count; i++) {
        if (s->program->arrays.items[i].access)
            s->arrays[i] = declare_array(s, &s->program->arrays.items[i]);
    }
}

/* ---- Places ---- */

/* The start of an access chain, up to the index of a word. */
struct place {
    uint32_t chain[5];
    unsigned length;
    ir_ref handle;
    ir_ref word; /* IR_NONE where the chain already leads to a word */
    SpvStorageClass storage;
    enum ir_kind kind;
    unsigned width; /* of the vector that the chain leads to, or 0 */
};

static void push(struct place *place, uint32_t index)
{
    place->chain[place->length++] = index;
}

/* The member of a buffer's block that holds its contents. */
static inline void enter_buffer(struct spirv *s, struct place *place, ir_ref handle, uint32_t variable,
                                enum ir_kind kind)
{
    const struct spirv_resource *declared = spirv_resource_of(s, handle);
    *place = (struct place){{variable}, 1, .handle = handle, .storage = declared->storage, .kind = kind};
    if (ir_resource_of(s->program, handle)->count != 1)
        push(place, spirv_descriptor_index(s, handle));
    push(place, spirv_number(s, declared->member));
}

static inline void enter_raw_buffer(struct spirv *s, struct place *place, ir_ref handle)
{
    const struct spirv_resource *declared = spirv_resource_of(s, handle);
    if (!declared->variable)
        spirv_declare_raw_twin(s, handle);
    enter_buffer(s, place, handle, declared->variable, declared->kind);
}

/* Drivers multiply by the stride in 32 bits before they check the range, so a huge index would wrap back into it. */
uint32_t spirv_element(struct spirv *s, ir_ref handle, ir_ref element)
{
    uint32_t last = UINT32_MAX / 4 / ir_resource_of(s->program, handle)->size - 1;
    uint32_t index = spirv_operand(s, element, IR_U32);
    if (ir_upper_bound(s->program, element) <= last)
        return index;
    uint32_t limit = spirv_number(s, last);
    uint32_t type = spirv_type(s, IR_U32, 1);
    return SPIRV_GLSL(s, GLSLstd450UMin, type, index, limit);
}

/* Of a load, store or atomic. */
static void find_place(struct spirv *s, struct place *place, const struct ir_insn *insn)
{
    ir_ref handle = insn->handle, element = insn->element;
    const struct ir_array *array = ir_array_of(s->program, handle);
    bool has_words;
    if (array) {
        uint32_t variable = s->arrays[ir_insn_of(s->program, handle)->imm];
        *place = (struct place){{variable},
                                1,
                                .handle = handle,
                                .storage = array_storage[array->storage],
                                .kind = array_kind(array),
                                .width = array->storage == IR_STORAGE_SHARED ? 0 : array->stride};
        if (array->length > 1)
            push(place, spirv_operand(s, element, IR_U32));
        has_words = array->stride > 1;
    } else {
        enter_raw_buffer(s, place, handle);
        if (element)
            push(place, spirv_element(s, handle, element));
        has_words = !element || ir_resource_of(s->program, handle)->size > 1;
    }
    place->word = has_words ? insn->word : IR_NONE;
}

/* Follows the chain, and then `last` unless that is 0, to `width` words. */
static uint32_t pointer_to(struct spirv *s, struct place *place, uint32_t last, unsigned width)
{
    place->chain[place->length] = last;
    unsigned length = place->length + (last != 0);
    if (length == 1)
        return place->chain[0];
    uint32_t type = spirv_pointer(s, place->storage, place->kind, width);
    uint32_t id = spirv_id(s);
    const uint32_t *chain = place->chain;
    spirv_put_some(&s->code, SpvOpAccessChain, SPIRV_LIST(type, id, chain[0], chain[1], chain[2], chain[3], chain[4]),
                   2 + length);
    return spirv_is_non_uniform(s, place->handle) ? spirv_mark_non_uniform(s, place->handle, id) : id;
}

static uint32_t pointer_to_word(struct spirv *s, struct place *place, unsigned offset)
{
    uint32_t index = 0;
    if (place->word && ir_is_constant(s->program, place->word)) {
        index = spirv_number(s, ir_constant_word(s->program, place->word, 0) + offset);
    } else if (place->word) {
        index = spirv_operand(s, place->word, IR_U32);
        if (offset) {
            uint32_t step = spirv_number(s, offset);
            index = SPIRV_RESULT(s, SpvOpIAdd, spirv_type(s, IR_U32, 1), index, step);
        }
    }
    return pointer_to(s, place, index, 1);
}

/* Whether an access starts at the first component of a vector. */
static bool starts_vector(const struct spirv *s, const struct place *place)
{
    return place->width > 1 && !ir_constant_word(s->program, place->word, 0);
}

/* ---- Loads and stores ---- */

static void load_vector(struct spirv *s, uint32_t value, struct place *place, unsigned width)
{
    uint32_t pointer = pointer_to(s, place, 0, width);
    uint32_t id = SPIRV_RESULT(s, SpvOpLoad, spirv_type(s, place->kind, width), pointer);
    spirv_define(s, value, id, place->kind, width);
}

static bool is_typed(const struct spirv *s, ir_ref handle)
{
    return options_type_buffers(s->options, DXL_TARGET_SPIRV) && ir_resource_of(s->program, handle) &&
           spirv_resource_of(s, handle)->typed;
}

static bool has_other_unit(const struct spirv *s, ir_ref handle)
{
    const struct ir_array *array = ir_array_of(s->program, handle);
    return array && (array->long_atomics || array->has_shorts);
}

void spirv_load_constant(struct spirv *s, uint32_t value, const struct ir_insn *insn)
{
    if (is_typed(s, insn->handle) && spirv_load_members(s, value))
        return;

    struct place place;
    enter_raw_buffer(s, &place, insn->handle);
    push(&place, spirv_index(s, insn->element));
    if (mask_width(insn->read) != 1) {
        load_vector(s, value, &place, 4);
        return;
    }
    unsigned component = lowest_bit(insn->read);
    uint32_t pointer = pointer_to(s, &place, spirv_number(s, component), 1);
    uint32_t type = spirv_type(s, place.kind, 1);
    SPIRV_DO(s, SpvOpLoad, type, spirv_scatter(s, value, place.kind, insn->read) + component, pointer);
}

void spirv_load(struct spirv *s, uint32_t value, const struct ir_insn *insn)
{
    if (is_typed(s, insn->handle) && spirv_load_members(s, value))
        return;
    if (has_other_unit(s, insn->handle)) {
        spirv_load_units(s, value);
        return;
    }

    struct place place;
    find_place(s, &place, insn);
    if (mask_width(insn->read) > 1 && starts_vector(s, &place)) {
        load_vector(s, value, &place, place.width);
        return;
    }
    uint32_t type = spirv_type(s, place.kind, 1);
    uint32_t component_0 = spirv_scatter(s, value, place.kind, insn->read);
    for (unsigned rest = insn->read; rest; rest &= rest - 1)
        SPIRV_DO(s, SpvOpLoad, type, component_0 + lowest_bit(rest), pointer_to_word(s, &place, lowest_bit(rest)));
}

void spirv_store(struct spirv *s, const struct ir_insn *insn)
{
    if (is_typed(s, insn->handle) && spirv_store_members(s, insn))
        return;
    if (has_other_unit(s, insn->handle)) {
        spirv_store_units(s, insn);
        return;
    }

    struct place place;
    find_place(s, &place, insn);
    ir_ref data = insn->data;
    if (ir_width(data) == place.width) {
        uint32_t vector = spirv_operand(s, data, place.kind);
        SPIRV_DO(s, SpvOpStore, pointer_to(s, &place, 0, place.width), vector);
        return;
    }
    for (unsigned component = 0; component < ir_width(data); component++) {
        uint32_t word = spirv_operand(s, ir_slice(data, component, 1), place.kind);
        SPIRV_DO(s, SpvOpStore, pointer_to_word(s, &place, component), word);
    }
}

void spirv_buffer_size(struct spirv *s, uint32_t value)
{
    ir_ref handle = s->program->insns.items[value].handle;
    uint32_t block = spirv_descriptor(s, handle);
    spirv_define(s, value, SPIRV_RESULT(s, SpvOpArrayLength, spirv_type(s, IR_U32, 1), block, 0), IR_U32, 1);
}

/* ---- Atomics, which imply no fence ---- */

uint32_t spirv_atomic_at(struct spirv *s, enum ir_atomic atomic, enum ir_kind kind, bool is_shared, uint32_t pointer,
                         uint32_t data, uint32_t comparand)
{
    static const SpvOp ops[IR_ATOMIC_COUNT] = {[IR_ATOMIC_ADD] = SpvOpAtomicIAdd,
                                               [IR_ATOMIC_AND] = SpvOpAtomicAnd,
                                               [IR_ATOMIC_OR] = SpvOpAtomicOr,
                                               [IR_ATOMIC_XOR] = SpvOpAtomicXor,
                                               [IR_ATOMIC_IMIN] = SpvOpAtomicSMin,
                                               [IR_ATOMIC_IMAX] = SpvOpAtomicSMax,
                                               [IR_ATOMIC_UMIN] = SpvOpAtomicUMin,
                                               [IR_ATOMIC_UMAX] = SpvOpAtomicUMax,
                                               [IR_ATOMIC_EXCHANGE] = SpvOpAtomicExchange,
                                               [IR_ATOMIC_COMPARE_EXCHANGE] = SpvOpAtomicCompareExchange};

    uint32_t type = spirv_type(s, kind, 1);
    uint32_t scope = spirv_number(s, is_shared ? SpvScopeWorkgroup : SpvScopeDevice);
    uint32_t relaxed = spirv_number(s, SpvMemorySemanticsMaskNone);
    return comparand ? SPIRV_RESULT(s, ops[atomic], type, pointer, scope, relaxed, relaxed, data, comparand)
                     : SPIRV_RESULT(s, ops[atomic], type, pointer, scope, relaxed, data);
}

static void write_atomic(struct spirv *s, uint32_t value, enum ir_atomic atomic, const struct place *place,
                         uint32_t pointer, ir_ref operand, ir_ref comparand)
{
    uint32_t data = spirv_operand(s, operand, place->kind);
    uint32_t expected = comparand ? spirv_operand(s, comparand, place->kind) : 0;
    bool is_shared = place->storage == SpvStorageClassWorkgroup;
    uint32_t id = spirv_atomic_at(s, atomic, place->kind, is_shared, pointer, data, expected);
    spirv_define(s, value, id, place->kind, 1);
}

uint32_t spirv_pointer_to_texel(struct spirv *s, const struct ir_insn *insn, enum ir_kind kind)
{
    uint32_t image = spirv_descriptor(s, insn->handle);
    uint32_t coordinates = spirv_operand(s, insn->address, IR_U32);
    uint32_t sample = spirv_number(s, 0);
    uint32_t type = SPIRV_TYPE(s, SpvOpTypePointer, SpvStorageClassImage, spirv_type(s, kind, 1));
    return spirv_mark_non_uniform(s, insn->handle,
                                  SPIRV_RESULT(s, SpvOpImageTexelPointer, type, image, coordinates, sample));
}

void spirv_atomic(struct spirv *s, uint32_t value)
{
    const struct ir_insn *insn = &s->program->insns.items[value];
    const struct ir_resource *resource = ir_resource_of(s->program, insn->handle);
    if (insn->width == 2 || insn->imm == IR_ATOMIC_STORE_HALF) {
        (insn->width == 2 ? spirv_long_atomic : spirv_store_half)(s, value);
        return;
    }
    if (has_other_unit(s, insn->handle) || (!insn->word && resource->use.long_atomics))
        work_fail(s->work, DXL_ERROR_UNSUPPORTED,
                  "Vulkan cannot have atomics of both 32 and 64 bits on one shared variable or typed resource");
    struct place place;
    uint32_t pointer;
    if (resource && !spirv_is_word_buffer(resource)) {
        place = (struct place){.storage = SpvStorageClassImage, .kind = resource->kind};
        pointer = spirv_pointer_to_texel(s, insn, place.kind);
    } else {
        find_place(s, &place, insn);
        pointer = pointer_to_word(s, &place, 0);
    }
    write_atomic(s, value, insn->imm, &place, pointer, insn->data, insn->comparand);
}

void spirv_counter(struct spirv *s, uint32_t value)
{
    const struct ir_insn *insn = &s->program->insns.items[value];
    struct place place;
    enter_buffer(s, &place, insn->handle, spirv_resource_of(s, insn->handle)->counter, IR_U32);
    place.storage = SpvStorageClassStorageBuffer; /* whatever the UAV is */
    write_atomic(s, value, IR_ATOMIC_ADD, &place, pointer_to(s, &place, 0, 1), insn->step, IR_NONE);
}

/* ---- Barriers ---- */

void spirv_barrier(struct spirv *s, uint32_t value, const struct ir_insn *insn)
{
    (void)value;
    bool compute = spirv_stage_is(s, DXL_STAGE_COMPUTE);
    uint32_t semantics = SpvMemorySemanticsMaskNone;
    if (insn->imm & IR_BARRIER_SHARED && compute)
        semantics |= SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsWorkgroupMemoryMask;
    if (insn->imm & (IR_BARRIER_UAV_GROUP | IR_BARRIER_UAV_DEVICE)) {
        semantics |= SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsUniformMemoryMask |
                     SpvMemorySemanticsImageMemoryMask;
        s->fences_uavs = true;
    }
    /* Waiting orders a hull shader's outputs by itself. */
    bool waits = insn->imm & (IR_BARRIER_WAIT | IR_BARRIER_OUTPUTS) && (compute || spirv_stage_is(s, DXL_STAGE_HULL));
    if (!semantics && !waits)
        return;

    SpvScope scope = compute && !(insn->imm & IR_BARRIER_UAV_DEVICE) ? SpvScopeWorkgroup : SpvScopeDevice;
    uint32_t memory = spirv_number(s, semantics ? scope : SpvScopeInvocation);
    uint32_t ordering = spirv_number(s, semantics);
    if (waits)
        SPIRV_DO(s, SpvOpControlBarrier, spirv_number(s, SpvScopeWorkgroup), memory, ordering);
    else
        SPIRV_DO(s, SpvOpMemoryBarrier, memory, ordering);
}
