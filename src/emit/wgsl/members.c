/* Buffers that are declared with their author's members: see ir/type.h.
 *
 * A fixed address becomes the path to a member. A computed one may land anywhere in the buffer, as in Direct3D, so it
 * goes to a function that finds the member by comparing ranges. There `i0`, `i1`, ... are the address within each
 * level, in units: registers for a constant buffer, and words for a structured one. */
#include "emit/wgsl/memory.h"

#define REGISTER 4U
#define LONG_PLACE 16 /* from which on each part of a vector has a line */

static const struct ir_type *root_of(const struct wgsl_memory *buffer)
{
    return buffer->resource->type;
}

/* ---- Declarations ---- */

static void put_type(struct wgsl_writer *w, const struct ir_type *type, struct wgsl_name struct_name)
{
    if (type->form == IR_FORM_VECTOR) {
        wgsl_put_type(w, type->kind, type->size);
    } else if (type->form == IR_FORM_STRUCT) {
        wgsl_put_name(w, struct_name);
    } else if (wgsl_is_matrix(type)) {
        wgsl_put_matrix_type(w, type->count, 4);
    } else {
        wgsl_put(w, "array<");
        put_type(w, type->element, struct_name);
        wgsl_put(w, ", ");
        wgsl_put_number(w, type->count);
        wgsl_put(w, ">");
    }
}

/* Declares the structs within a struct, and then itself. */
static void declare_struct(struct wgsl_writer *w, struct wgsl_memory *buffer, const struct ir_type *type,
                           struct wgsl_name name)
{
    struct wgsl_name *struct_names = WORK_ZEROED(w->work, struct wgsl_name, type->count);
    uint32_t scope = ++w->name_scopes;
    for (uint32_t i = 0; i < type->count; i++) {
        const struct ir_member *member = &type->members[i];
        buffer->member_names[member->id] = wgsl_name_field(w, member->name ? member->name : "pad", scope, i);
        const struct ir_type *inner = &member->type;
        while (inner->form == IR_FORM_ARRAY)
            inner = inner->element;
        if (inner->form == IR_FORM_STRUCT) {
            struct_names[i] = wgsl_name_global(w, inner->name ? inner->name : member->name);
            declare_struct(w, buffer, inner, struct_names[i]);
        }
    }
    wgsl_put(w, "struct ");
    wgsl_put_name(w, name);
    wgsl_put(w, " {\n");
    for (uint32_t i = 0; i < type->count; i++) {
        wgsl_put(w, "    ");
        wgsl_put_name(w, buffer->member_names[type->members[i].id]);
        wgsl_put(w, ": ");
        put_type(w, &type->members[i].type, struct_names[i]);
        wgsl_put(w, ",\n");
    }
    wgsl_put(w, "}\n\n");
}

void wgsl_declare_members(struct wgsl_writer *w, struct wgsl_memory *buffer)
{
    buffer->member_names = WORK_NEW(w->work, struct wgsl_name, buffer->resource->member_count);
    declare_struct(w, buffer, root_of(buffer), wgsl_format(w, "%s_type", buffer->name.chars));
}

/* ---- Fixed addresses ---- */

/* A part of a buffer, and the expression that names it. */
struct place {
    const struct wgsl_memory *buffer;
    const struct ir_type *type;
    struct wgsl_name text;
};

static void put_path(struct wgsl_writer *w, struct place place, const struct ir_path *path)
{
    wgsl_put_name(w, place.text);
    const struct ir_type *type = place.type;
    for (unsigned i = 0; i < path->step_count; type = ir_part_of(type, path->steps[i++])) {
        if (type->form == IR_FORM_ARRAY) {
            wgsl_put(w, "[");
            wgsl_put_number(w, path->steps[i]);
            wgsl_put(w, "]");
        } else {
            wgsl_put(w, ".");
            wgsl_put_name(w, place.buffer->member_names[type->members[path->steps[i]].id]);
        }
    }
}

void wgsl_member_path(struct wgsl_writer *w, const struct wgsl_memory *buffer, const struct ir_path *path)
{
    put_path(w, (struct place){buffer, root_of(buffer), buffer->name}, path);
}

/* Prints as `kind` the words from `first` on that the components of `picks` name. */
static void put_words(struct wgsl_writer *w, struct place place, uint32_t first, ir_ref picks, enum ir_kind kind)
{
    unsigned width = ir_width(picks);
    bool constructs = false;
    for (unsigned at = 0, count; at < width; at += count) {
        struct ir_path path = ir_find_word(place.type, first + ir_component(picks, at));
        unsigned start = ir_component(picks, at) - path.component; /* of the vector, which may lie before `first` */
        unsigned swizzle = 0;
        for (count = 0; at + count < width && ir_component(picks, at + count) - start < path.vector->size; count++)
            swizzle |= (ir_component(picks, at + count) - start) << 2 * count;
        /* A scalar has no swizzle, so it is repeated unless it is all there is. */
        unsigned components = path.vector->size == 1 ? 1 : count;
        count = count == width ? count : components;

        if (at && place.text.size > LONG_PLACE) {
            wgsl_put(w, ",\n");
            wgsl_indent_by(w, 2);
        } else if (at) {
            wgsl_put(w, ", ");
        } else if (components < width) {
            constructs = true;
            wgsl_open_constructor(w, kind, width);
        }
        if (path.vector->kind != kind)
            wgsl_open_cast(w, path.vector->kind, kind, components);
        put_path(w, place, &path);
        wgsl_swizzle(w, ir_ref_of(0, swizzle, components), path.vector->size);
        wgsl_put(w, path.vector->kind != kind ? ")" : "");
    }
    wgsl_put(w, constructs ? ")" : "");
}

void wgsl_constant_members(struct wgsl_writer *w, ir_ref ref, enum ir_kind kind)
{
    const struct ir_insn *load = ir_insn_of(w->program, ref);
    const struct wgsl_memory *buffer = wgsl_memory_of(w, load->handle);
    uint32_t first = REGISTER * ir_constant_word(w->program, load->element, 0);
    put_words(w, (struct place){buffer, root_of(buffer), buffer->name}, first, ref, kind);
}

/* ---- Fixed words of an element: a helper function for each run of them that the code loads or stores ---- */

enum ir_kind wgsl_run_kind(const struct wgsl_memory *buffer, uint32_t word, unsigned width)
{
    enum ir_kind kind = ir_find_word(root_of(buffer), word).vector->kind;
    for (unsigned i = 1; i < width; i++) {
        if (ir_find_word(root_of(buffer), word + i).vector->kind != kind)
            return IR_U32;
    }
    return kind;
}

/* The buffer's name and those of the members that lead to the word. */
static struct wgsl_name name_run(struct wgsl_writer *w, const struct wgsl_memory *buffer, uint32_t word)
{
    struct ir_path path = ir_find_word(root_of(buffer), word);
    const struct ir_type *type = root_of(buffer);
    const char *name = buffer->name.chars;
    for (unsigned i = 0; i < path.step_count; type = ir_part_of(type, path.steps[i++])) {
        if (type->form == IR_FORM_STRUCT)
            name = wgsl_format(w, "%s_%s", name, buffer->member_names[type->members[path.steps[i]].id].chars).chars;
        else if (path.steps[i])
            name = wgsl_format(w, "%s_%u", name, path.steps[i]).chars;
    }
    return wgsl_name_global(w, path.component ? wgsl_format(w, "%s_%c", name, "xyzw"[path.component]).chars : name);
}

void wgsl_call_run(struct wgsl_writer *w, const struct wgsl_memory *buffer, uint32_t word, unsigned accessor)
{
    uint64_t key = (uint64_t)(buffer - w->memories) << 32 | word;
    if (map_add(w->work, &w->run_numbers, key, w->runs.count)) {
        struct wgsl_run run = {.names = {.name = name_run(w, buffer, word)}, .buffer = buffer, .word = word};
        *ARRAY_PUSH(w->work, w->runs) = run;
    }
    wgsl_call_accessor(w, &w->runs.items[map_get(&w->run_numbers, key)].names, accessor);
}

static void store_run(struct wgsl_writer *w, struct place element, uint32_t word, unsigned width, enum ir_kind kind)
{
    for (unsigned at = 0, count; at < width; at += count) {
        struct ir_path path = ir_find_word(element.type, word + at);
        count = !path.component && path.vector->size <= width - at ? path.vector->size : 1;
        wgsl_put(w, "    ");
        put_path(w, element, &path);
        wgsl_swizzle(w, ir_ref_of(0, IR_XYZW >> 2 * path.component, count), path.vector->size);
        wgsl_put(w, " = ");
        if (path.vector->kind != kind)
            wgsl_open_cast(w, kind, path.vector->kind, count);
        wgsl_put(w, "value");
        wgsl_swizzle(w, ir_ref_of(0, IR_XYZW >> 2 * at, count), width);
        wgsl_put(w, path.vector->kind != kind ? ");\n" : ";\n");
    }
}

static struct place element_of(struct wgsl_writer *w, const struct wgsl_memory *buffer)
{
    return (struct place){buffer, root_of(buffer), wgsl_format(w, "%s[element]", buffer->name.chars)};
}

static void define_run(struct wgsl_writer *w, struct wgsl_run *run, unsigned accessor)
{
    unsigned width = accessor % 4 + 1;
    enum ir_kind kind = wgsl_run_kind(run->buffer, run->word, width);
    const char *type = wgsl_type(kind, width);
    const char *name = run->buffer->name.chars;
    wgsl_put(w, "\nfn ");
    wgsl_call_accessor(w, &run->names, accessor);
    if (accessor >= WGSL_STORER) {
        wgsl_print(w, "element: u32, value: %s) {\n    if element >= arrayLength(&%s) { return; }\n", type, name);
        store_run(w, element_of(w, run->buffer), run->word, width, kind);
    } else {
        wgsl_print(w, "element: u32) -> %s {\n    if element >= arrayLength(&%s) { return %s(); }\n    return ", type,
                   name, type);
        put_words(w, element_of(w, run->buffer), run->word, ir_ref_of(0, IR_XYZW, width), kind);
        wgsl_put(w, ";\n");
    }
    wgsl_put(w, "}\n");
}

void wgsl_define_runs(struct wgsl_writer *w)
{
    for (uint32_t i = 0; i < w->runs.count; i++) {
        for (uint32_t left = w->runs.items[i].names.accessors; left; left &= left - 1)
            define_run(w, &w->runs.items[i], lowest_bit(left));
    }
}

/* ---- Computed addresses ---- */

struct search {
    uint32_t unit; /* in words */
    bool stores;
};

/* Prints the statement that ends the search at the unit `word` of a place. */
static void put_found(struct wgsl_writer *w, struct search search, struct place place, uint32_t word)
{
    enum ir_kind kind = place.buffer->kind;
    if (!search.stores) {
        wgsl_put(w, "return ");
        put_words(w, place, word, ir_ref_of(0, IR_XYZW, search.unit), kind);
        wgsl_put(w, ";");
        return;
    }
    struct ir_path path = ir_find_word(place.type, word);
    put_path(w, place, &path);
    wgsl_swizzle(w, ir_ref_of(0, path.component, 1), path.vector->size);
    if (path.vector->kind == kind)
        wgsl_put(w, " = value;");
    else
        wgsl_print(w, " = bitcast<%s>(value);", wgsl_type(path.vector->kind, 1));
}

static void search_within(struct wgsl_writer *w, struct search search, struct place place, unsigned level);

static void search_member(struct wgsl_writer *w, struct search search, struct place parent,
                          const struct ir_member *member, unsigned level)
{
    uint32_t start = member->offset / search.unit;
    wgsl_indent(w);
    wgsl_put(w, "if ");
    if (start)
        wgsl_print(w, "i%u >= %uu && ", level, start);
    wgsl_print(w, "i%u < %uu {\n", level, start + member->type.size / search.unit);
    w->depth++;
    if (start) {
        wgsl_indent(w);
        wgsl_print(w, "let i%u = i%u - %uu;\n", level + 1, level, start);
    }
    struct wgsl_name text = wgsl_format(w, "%s.%s", parent.text.chars, parent.buffer->member_names[member->id].chars);
    search_within(w, search, (struct place){parent.buffer, &member->type, text}, level + (start != 0));
    w->depth--;
    wgsl_indent(w);
    wgsl_put(w, "}\n");
}

static void search_array(struct wgsl_writer *w, struct search search, struct place array, unsigned level)
{
    uint32_t stride = array.type->element->size / search.unit;
    struct place element = {array.buffer, array.type->element, {0}};
    if (stride > 1) {
        wgsl_indent(w);
        wgsl_print(w, "let i%u = i%u %% %uu;\n", level + 1, level, stride);
        element.text = wgsl_format(w, "%s[i%u / %uu]", array.text.chars, level, stride);
        search_within(w, search, element, level + 1);
    } else {
        element.text = wgsl_format(w, "%s[i%u]", array.text.chars, level);
        wgsl_indent(w);
        put_found(w, search, element, 0);
        wgsl_put(w, "\n");
    }
}

static bool is_searched(const struct ir_type *type, struct search search)
{
    return type->form != IR_FORM_VECTOR && type->size > search.unit;
}

/* Arrays and structs come first, since they are what a computed address is meant for. */
static void search_within(struct wgsl_writer *w, struct search search, struct place place, unsigned level)
{
    const struct ir_type *type = place.type;
    if (type->form == IR_FORM_ARRAY) {
        search_array(w, search, place, level);
        return;
    }
    for (uint32_t i = 0; i < type->count; i++) {
        if (is_searched(&type->members[i].type, search))
            search_member(w, search, place, &type->members[i], level);
    }
    for (uint32_t word = 0; word < type->size;) {
        const struct ir_type *part = type->count ? &type->members[ir_find_word(type, word).steps[0]].type : type;
        if (is_searched(part, search)) {
            word += part->size;
            continue;
        }
        wgsl_indent(w);
        wgsl_print(w, "if i%u == %uu { ", level, word / search.unit);
        put_found(w, search, place, word);
        wgsl_put(w, " }\n");
        word += search.unit;
    }
}

void wgsl_search_members(struct wgsl_writer *w, const struct wgsl_memory *buffer, bool stores)
{
    bool is_constant = buffer->resource->reg_class == DXL_CLASS_CBV;
    struct search search = {is_constant ? REGISTER : 1, stores};
    struct place root = is_constant ? (struct place){buffer, root_of(buffer), buffer->name} : element_of(w, buffer);
    w->depth = 1;
    wgsl_put(w, is_constant ? "" : "    let i0 = word;\n");
    search_within(w, search, root, 0);
    if (!stores)
        wgsl_print(w, "    return %s();\n", wgsl_type(buffer->kind, search.unit));
}
