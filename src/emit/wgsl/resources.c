/* The declarations of resources and arrays. */
#include "emit/wgsl/memory.h"

#define MOST_MEMBERS 1022 /* of a struct, besides the one that pads its start */

/* ---- How each is declared ---- */

static enum wgsl_indexing indexing_of(bool has_elements, uint32_t stride)
{
    if (!has_elements)
        return WGSL_BY_WORD;
    return stride == 1 ? WGSL_BY_ELEMENT : WGSL_BY_BOTH;
}

static struct wgsl_memory resource_memory(const struct wgsl_writer *w, struct ir_resource *resource)
{
    const struct ir_interface *interface = &w->program->interface;
    struct wgsl_memory memory = {
        .resource = resource,
        .kind = resource->kind,
        .atomic = (resource->use.access & IR_ACCESS_ATOMIC) && wgsl_is_writable(interface, resource),
    };
    if (resource->shape >= DXL_SHAPE_RAW_BUFFER) {
        memory.indexing = indexing_of(resource->shape == DXL_SHAPE_STRUCTURED_BUFFER, resource->size);
    } else if (resource->shape == DXL_SHAPE_TYPED_BUFFER || resource->reg_class == DXL_CLASS_UAV) {
        memory.format = resource->target.format ? format_from_dxgi(resource->target.format) : NULL;
        memory.indexing = WGSL_BY_ELEMENT;
    }
    if (resource->shape == DXL_SHAPE_TYPED_BUFFER) {
        memory.atomic |= wgsl_may_share_words(&memory) && wgsl_is_writable(interface, resource);
        memory.kind = IR_U32;
    }
    return memory;
}

static struct wgsl_memory array_memory(const struct ir_array *array)
{
    bool is_shared = array->storage == IR_STORAGE_SHARED;
    return (struct wgsl_memory){
        .array = array,
        .kind = array->kind,
        .indexing = is_shared ? indexing_of(array->length > 1, array->stride) : WGSL_BY_ELEMENT,
        .atomic = array->access & IR_ACCESS_ATOMIC,
    };
}

static uint8_t common_kind(uint8_t so_far, uint8_t kind)
{
    return so_far == IR_VOID || so_far == kind ? kind : IR_U32;
}

/* A buffer whose loads are not all floats is an array of their common kind, or a struct if that saves casts. */
static void type_constant_buffers(struct wgsl_writer *w)
{
    const struct ir_program *program = w->program;
    uint8_t *kinds = WORK_ZEROED(w->work, uint8_t, program->interface.resources.count); /* masks */
    for (uint32_t i = 1; i < program->insns.count; i++) {
        const struct ir_insn *insn = &program->insns.items[i];
        if (insn->op != IR_LOAD_CONSTANT)
            continue;
        struct wgsl_memory *memory = wgsl_memory_of(w, insn->handle);
        if (memory->kind == IR_F32)
            continue;
        kinds[memory - w->memories] |= 1U << insn->kind;
        if ((memory->resource->use.access & IR_ACCESS_INDEXED) || memory->resource->type)
            continue;
        if (!memory->members)
            memory->members = WORK_ZEROED(w->work, uint8_t, memory->resource->size);
        uint8_t *member = &memory->members[ir_constant_word(program, insn->element, 0)];
        *member = common_kind(*member, insn->kind);
    }
    for (uint32_t i = 0; i < program->interface.resources.count; i++) {
        struct wgsl_memory *memory = &w->memories[i];
        uint32_t members = 0;
        unsigned member_kinds = 0;
        for (uint32_t k = 0; memory->members && k < memory->resource->size; k++) {
            members += memory->members[k] != IR_VOID;
            member_kinds |= (1U << memory->members[k]) & ~(1U << IR_VOID);
        }
        if (!(member_kinds & (member_kinds - 1)) || members > MOST_MEMBERS)
            memory->members = NULL;
        if (kinds[i] == 1U << IR_I32)
            memory->kind = IR_I32;
    }
}

static void require_storage_texture(struct wgsl_writer *w, const struct wgsl_memory *texture)
{
    struct ir_interface *interface = &w->program->interface;
    bool writes = wgsl_is_writable(interface, texture->resource);
    bool reads = !writes || (texture->resource->use.access & IR_ACCESS_READ);
    const char *features[FORMAT_STORAGE_FEATURES];
    unsigned count = format_storage_features(texture->format, reads, writes, features);
    for (unsigned i = 0; i < count; i++)
        ir_require(w->work, interface, features[i]);
}

/* Counters that share a binding are the elements of one array. */
static void place_counter(struct wgsl_writer *w, struct map *bindings, uint32_t index)
{
    const struct ir_resource *buffer = w->memories[index].resource;
    uint64_t key = map_key(buffer->target.counter_set, buffer->target.counter_binding);
    map_add(w->work, bindings, key, index);
    struct wgsl_memory *first = &w->memories[map_get(bindings, key)];
    w->memories[index].counter = first;
    if (buffer->target.counter_offset)
        first->counter_words = max_u32(first->counter_words, buffer->target.counter_offset / 4 + 1);
}

static void settle_memories(struct wgsl_writer *w)
{
    const struct ir_program *program = w->program;
    uint32_t resources = program->interface.resources.count;
    w->memory_count = resources + program->arrays.count;
    w->memories = WORK_ZEROED(w->work, struct wgsl_memory, w->memory_count);
    struct map counter_bindings = {0};
    bool has_mixed_constants = false;
    for (uint32_t i = 0; i < resources; i++) {
        struct ir_resource *resource = &program->interface.resources.items[i];
        if (!resource->use.access)
            continue;
        w->memories[i] = resource_memory(w, resource);
        if (resource->use.access & IR_ACCESS_COUNTER)
            place_counter(w, &counter_bindings, i);
        has_mixed_constants |= resource->reg_class == DXL_CLASS_CBV && resource->kind != IR_F32;
    }
    for (uint32_t i = 0; i < program->arrays.count; i++) {
        if (program->arrays.items[i].access)
            w->memories[resources + i] = array_memory(&program->arrays.items[i]);
    }
    if (has_mixed_constants)
        type_constant_buffers(w);
    wgsl_name_memories(w);
}

/* ---- Resources ---- */

/* Members are named as HLSL's packoffset names registers. Each spans the unused ones after it. */
static void declare_constant_struct(struct wgsl_writer *w, const struct wgsl_memory *buffer)
{
    uint32_t size = buffer->resource->size;
    wgsl_print(w, "struct %s_type {\n", buffer->name.chars);
    for (uint32_t at = 0, next; at < size; at = next) {
        for (next = at + 1; next < size && buffer->members[next] == IR_VOID;)
            next++;
        wgsl_put(w, "    ");
        if (next - at > 1)
            wgsl_print(w, "@size(%u) ", 16 * (next - at));
        wgsl_print(w, "c%u: %s,\n", at, wgsl_type(buffer->members[at] == IR_VOID ? IR_F32 : buffer->members[at], 4));
    }
    wgsl_put(w, "}\n\n");
}

static void put_array_type(struct wgsl_writer *w, enum ir_kind kind, unsigned width, uint32_t count)
{
    wgsl_put(w, "array<");
    wgsl_put_type(w, kind, width);
    wgsl_put(w, ", ");
    wgsl_put_number(w, count);
    wgsl_put(w, ">");
}

static void put_word_type(struct wgsl_writer *w, const struct wgsl_memory *memory, uint32_t stride)
{
    const char *word = memory->atomic ? "atomic<u32>" : wgsl_type(memory->kind, 1);
    if (memory->member_names)
        wgsl_print(w, "%s_type", memory->name.chars);
    else if (memory->indexing == WGSL_BY_BOTH)
        wgsl_print(w, "array<%s, %u>", word, stride);
    else
        wgsl_put(w, word);
}

static void put_texture_type(struct wgsl_writer *w, const struct wgsl_memory *texture)
{
    const struct ir_resource *resource = texture->resource;
    const struct ir_shape *shape = &ir_shapes[resource->shape];
    wgsl_put(w, "texture_");
    if (texture->format || resource->target.depth)
        wgsl_put(w, texture->format ? "storage_" : "depth_");
    if (shape->multisampled)
        wgsl_put(w, "multisampled_");
    if (shape->cube)
        wgsl_put(w, "cube");
    else
        wgsl_put(w, shape->axes == 3 ? "3d" : "2d");
    if (shape->arrayed)
        wgsl_put(w, "_array");

    if (texture->format) {
        const char *access = resource->use.access & IR_ACCESS_READ ? "read_write" : "write";
        wgsl_print(w, "<%s, %s>", texture->format->webgpu,
                   wgsl_is_writable(&w->program->interface, resource) ? access : "read");
        require_storage_texture(w, texture);
    } else if (!resource->target.depth) {
        wgsl_put(w, "<");
        wgsl_put_type(w, texture->kind, 1);
        wgsl_put(w, ">");
    }
}

static inline void start_binding(struct wgsl_writer *w, uint32_t set, uint32_t binding, const char *space,
                                 struct wgsl_name name)
{
    wgsl_put(w, "@group(");
    wgsl_put_number(w, set);
    wgsl_put(w, ") @binding(");
    wgsl_put_number(w, binding);
    wgsl_put(w, ") var");
    wgsl_put(w, space);
    wgsl_put_name(w, name);
}

static void declare_sampler(struct wgsl_writer *w, const struct wgsl_memory *memory)
{
    const struct ir_resource *sampler = memory->resource;
    start_binding(w, sampler->target.set, sampler->target.binding, " ", memory->name);
    wgsl_put(w, sampler->use.access & IR_ACCESS_SAMPLE ? ": sampler" : ": sampler_comparison");
    if (ir_is_used_both_ways(sampler) || sampler->target.has_unfiltered_twin) {
        wgsl_put(w, ";\n");
        start_binding(w, sampler->target.set,
                      sampler->target.has_unfiltered_twin ? sampler->target.unfiltered_binding
                                                          : sampler->target.comparison_binding,
                      " ", memory->name);
        wgsl_put(w, ir_is_used_both_ways(sampler) ? "_compare: sampler_comparison" : "_unfiltered: sampler");
    }
}

static void declare_storage_buffer(struct wgsl_writer *w, const struct wgsl_memory *memory)
{
    const struct ir_resource *buffer = memory->resource;
    const struct ir_interface *interface = &w->program->interface;
    const char *space = wgsl_is_writable(interface, buffer) ? "<storage, read_write> " : "<storage> ";
    start_binding(w, buffer->target.set, buffer->target.binding, space, memory->name);
    wgsl_put(w, ": array<");
    put_word_type(w, memory, buffer->size);
    wgsl_put(w, ">");
    if (memory->counter == memory) {
        bool counts = interface->stage != DXL_STAGE_VERTEX;
        wgsl_put(w, ";\n");
        start_binding(w, buffer->target.counter_set, buffer->target.counter_binding,
                      counts ? "<storage, read_write> " : "<storage> ", memory->name);
        const char *word = counts ? "atomic<u32>" : "u32";
        if (memory->counter_words)
            wgsl_print(w, "_counter: array<%s, %u>", word, memory->counter_words);
        else
            wgsl_print(w, "_counter: %s", word);
    }
}

static void declare_resource(struct wgsl_writer *w, const struct wgsl_memory *memory)
{
    const struct ir_resource *resource = memory->resource;
    if (resource->reg_class == DXL_CLASS_CBV) {
        start_binding(w, resource->target.set, resource->target.binding, "<uniform> ", memory->name);
        if (memory->members || memory->member_names) {
            wgsl_put(w, ": ");
            wgsl_put_name(w, memory->name);
            wgsl_put(w, "_type");
        } else {
            wgsl_put(w, ": ");
            put_array_type(w, memory->kind, 4, resource->size);
        }
    } else if (resource->reg_class == DXL_CLASS_SAMPLER) {
        declare_sampler(w, memory);
    } else if (ir_shapes[resource->shape].buffer) {
        declare_storage_buffer(w, memory);
    } else {
        start_binding(w, resource->target.set, resource->target.binding, " ", memory->name);
        wgsl_put(w, ": ");
        put_texture_type(w, memory);
    }
    wgsl_put(w, ";\n");
    if (wgsl_is_typed_buffer(memory))
        wgsl_declare_format(w, memory);
}

/* ---- Arrays ---- */

static void put_table_part(struct wgsl_writer *w, const struct ir_array *table, uint32_t first, uint32_t count)
{
    uint32_t on_a_line = table->stride == 1 ? 8 : 4 / table->stride;
    wgsl_put(w, " = ");
    put_array_type(w, table->kind, table->stride, count);
    wgsl_put(w, "(");
    for (uint32_t i = 0; i < count; i++) {
        wgsl_put(w, i % on_a_line ? " " : "\n    ");
        wgsl_literal(w, &table->data[(first + i) * table->stride], table->stride, table->kind);
        wgsl_put(w, ",");
    }
    wgsl_put(w, "\n);\n\n");
}

static void declare_table(struct wgsl_writer *w, const struct wgsl_memory *memory)
{
    const struct ir_array *table = memory->array;
    uint32_t part = wgsl_is_split(table) ? WGSL_TABLE_PART : table->length;
    wgsl_end_paragraph(w);
    for (uint32_t first = 0; first < table->length; first += part) {
        wgsl_print(w, "const %s", memory->name.chars);
        if (wgsl_is_split(table))
            wgsl_print(w, "_p%u", first / part);
        put_table_part(w, table, first, min_u32(part, table->length - first));
    }
}

static void declare_shared(struct wgsl_writer *w, const struct wgsl_memory *memory)
{
    const struct ir_array *array = memory->array;
    wgsl_print(w, "var<workgroup> %s: array<", memory->name.chars);
    put_word_type(w, memory, array->stride);
    wgsl_print(w, ", %u>;\n", memory->indexing == WGSL_BY_WORD ? array->stride : array->length);
}

static void declare_overrides(struct wgsl_writer *w)
{
    const struct ir_interface *interface = &w->program->interface;
    w->overrides = WORK_NEW(w->work, struct wgsl_name, interface->overrides.count);
    for (uint32_t i = 0; i < interface->overrides.count; i++) {
        const struct ir_override *override = &interface->overrides.items[i];
        if (!override->used)
            continue;
        w->overrides[i] = wgsl_name_global(w, override->name ? override->name : "");
        wgsl_print(w, "@id(%u) override %s: %s = 0;\n", override->id, w->overrides[i].chars,
                   wgsl_type(override->kind, 1));
    }
}

void wgsl_declare_memories(struct wgsl_writer *w)
{
    settle_memories(w);
    const struct wgsl_memory *end = w->memories + w->memory_count;
    for (struct wgsl_memory *memory = w->memories; memory < end; memory++) {
        if (memory->members)
            declare_constant_struct(w, memory);
        else if (memory->resource && memory->resource->type)
            wgsl_declare_members(w, memory);
    }
    for (const struct wgsl_memory *memory = w->memories; memory < end; memory++) {
        if (memory->resource)
            declare_resource(w, memory);
        else if (memory->array && memory->array->storage == IR_STORAGE_TABLE)
            declare_table(w, memory);
        else if (memory->array && memory->array->storage == IR_STORAGE_SHARED)
            declare_shared(w, memory);
    }
    if (w->broadcasts)
        wgsl_put(w, "var<workgroup> vote: u32;\n");
    declare_overrides(w);
    wgsl_end_paragraph(w);
}

void wgsl_declare_locals(struct wgsl_writer *w)
{
    for (uint32_t i = w->program->interface.resources.count; i < w->memory_count; i++) {
        const struct ir_array *array = w->memories[i].array;
        if (array && wgsl_is_single(array))
            wgsl_print(w, "    var %s: %s;\n", w->memories[i].name.chars, wgsl_type(array->kind, array->stride));
        else if (array && array->storage == IR_STORAGE_LOCAL)
            wgsl_print(w, "    var %s: array<%s, %u>;\n", w->memories[i].name.chars,
                       wgsl_type(array->kind, array->stride), array->length);
    }
}
