/* From the name of a constant to its words. */
#include "base/scan.h"
#include "dxbc/rdef.h"
#include "lift/known.h"

#define MOST_WORDS (IR_MOST_CONSTANTS * 4)

struct lookup {
    struct work *work;
    const struct setting *setting;
    const char *values; /* those still to be given out */
    struct ir_known_words *known;
    struct ir_word buffer;
    uint32_t range; /* how many buffers the binding has, or 0 if they are unbounded */
    uint32_t words; /* named so far */
};

static _Noreturn void refuse(const struct lookup *lookup, const char *why)
{
    work_fail(lookup->work, DXL_ERROR_ARGUMENT, "%s: %s", lookup->setting->name, why);
}

static bool wants_more(const struct lookup *lookup)
{
    return lookup->words < MOST_WORDS && (lookup->setting->kind == SETTING_OVERRIDE || *lookup->values);
}

static void add_word(struct lookup *lookup, uint64_t word, enum ir_kind kind)
{
    if (!wants_more(lookup))
        return;
    if (word >= MOST_WORDS)
        refuse(lookup, "it lies past the end of any constant buffer");
    struct ir_known_word known = {{lookup->buffer.space, lookup->buffer.reg, (uint32_t)word}, .kind = kind};
    if (lookup->setting->kind == SETTING_OVERRIDE)
        known.override = work_format(lookup->work, "%s", lookup->setting->name);
    else
        literal_read(&lookup->values, &known.value);
    if (known.value.form == LITERAL_REAL && (kind == IR_U32 || kind == IR_I32))
        refuse(lookup, "it is declared as an integer, a bool or a double, so give whole numbers or bits such as 0x1f");
    *ARRAY_PUSH(lookup->work, lookup->known->words) = known;
    lookup->words++;
}

/* The lanes that a final ".xyz" or ".rgb" picks of the `count` from `first` on. */
static bool add_swizzle(struct lookup *lookup, const char *rest, uint64_t first, unsigned count, enum ir_kind kind)
{
    static const char letters[] = "xyzwrgba";
    if (!scan_prefix(&rest, ".") || !*rest || rest[strspn(rest, letters)])
        return false;
    for (; *rest; rest++) {
        unsigned lane = (unsigned)(strchr(letters, *rest) - letters) % 4;
        if (lane >= count)
            refuse(lookup, "it has no such lane");
        add_word(lookup, first + lane, kind);
    }
    return true;
}

static bool add_registers(struct lookup *lookup)
{
    const char *rest = lookup->setting->name;
    uint32_t index = 0;
    if (!(scan_prefix(&rest, "cb") || scan_prefix(&rest, "b")) || !scan_number(&rest, &lookup->buffer.reg) ||
        (scan_prefix(&rest, ":space") && !scan_number(&rest, &lookup->buffer.space)))
        return false;
    bool indexed = scan_index(&rest, &index);
    if (*rest)
        return indexed && add_swizzle(lookup, rest, (uint64_t)index * 4, 4, IR_BITS);
    if (!indexed && lookup->setting->kind == SETTING_OVERRIDE)
        refuse(lookup, "name one register of the buffer, or lanes of it");
    for (uint32_t i = 0; wants_more(lookup) && (i < 4 || lookup->setting->kind == SETTING_SPECIALIZE); i++)
        add_word(lookup, (uint64_t)index * 4 + i, IR_BITS);
    return true;
}

/* ---- HLSL's packing: array elements, and the vectors of a matrix, each start a register ---- */

struct grid {
    uint32_t vectors, words; /* in each */
    enum ir_kind kind;
};

static struct grid grid_of(const struct dxbc_type *type)
{
    bool by_column = type->type_class == D3D_SVC_MATRIX_COLUMNS;
    struct grid grid = {by_column ? type->columns : type->rows, by_column ? type->rows : type->columns, IR_U32};
    if (type->base == D3D_SVT_DOUBLE)
        grid.words *= 2;
    else if (type->base == D3D_SVT_INT || type->base == D3D_SVT_MIN12INT || type->base == D3D_SVT_MIN16INT)
        grid.kind = IR_I32;
    else if (type->base != D3D_SVT_UINT && type->base != D3D_SVT_BOOL && type->base != D3D_SVT_MIN16UINT)
        grid.kind = IR_F32;
    return grid;
}

static uint64_t whole_registers(uint64_t words)
{
    return (words < MOST_WORDS ? words + 3 : MOST_WORDS) & ~(uint64_t)3;
}

/* From one element of the type to the next, in words. Types nest at most DXBC_DEEPEST_TYPE deep. */
static uint64_t stride_of(const struct dxbc_type *type)
{
    if (!type->member_count)
        return whole_registers(grid_of(type).words) * grid_of(type).vectors;
    const struct dxbc_member *last = &type->members[type->member_count - 1];
    return whole_registers((last->offset / 16 * 4) + stride_of(&last->type) * max_u32(last->type.elements, 1));
}

static void add_value(struct lookup *lookup, const struct dxbc_type *type, uint32_t elements, uint64_t first)
{
    struct grid grid = grid_of(type);
    for (uint32_t element = 0; element < elements && wants_more(lookup); element++, first += stride_of(type)) {
        uint32_t before = lookup->words;
        for (const struct dxbc_member *member = type->members; member && member < type->members + type->member_count;
             member++)
            add_value(lookup, &member->type, max_u32(member->type.elements, 1), first + member->offset / 4);
        for (uint32_t i = 0; !type->member_count && i < grid.vectors * grid.words && wants_more(lookup); i++)
            add_word(lookup, first + i / grid.words * whole_registers(grid.words) + i % grid.words, grid.kind);
        if (lookup->words == before)
            break;
    }
}

static const struct dxbc_member *member_named(const struct dxbc_type *type, const char **rest)
{
    const char *name = *rest + 1;
    for (uint32_t i = 0; **rest == '.' && i < type->member_count; i++) {
        if (scan_name(&name, type->members[i].name)) {
            *rest = name;
            return &type->members[i];
        }
    }
    return NULL;
}

/* Follows what comes after the variable's name. */
static void add_variable(struct lookup *lookup, const struct dxbc_variable *variable, const char *rest)
{
    struct dxbc_type outermost = variable->type;
    const struct dxbc_type *type = &outermost;
    uint64_t first = variable->offset / 4;
    uint32_t buffer = 0;
    if (lookup->range != 1 && !(scan_index(&rest, &buffer) && buffer <= lookup->range - 1))
        refuse(lookup, "it needs the index of a buffer within its range");
    lookup->buffer.reg += buffer;
    if (lookup->range != 1) /* RDEF gives the range as the variable's array */
        outermost.elements = 0;
    for (;;) {
        uint32_t index = 0;
        bool indexed = scan_index(&rest, &index);
        if (indexed && index >= type->elements)
            refuse(lookup, "the index lies outside the array");
        first += index * stride_of(type);
        if (!*rest) {
            add_value(lookup, type, indexed ? 1 : max_u32(type->elements, 1), first);
            return;
        }
        if (type->elements && !indexed)
            refuse(lookup, "an array needs an index");
        const struct dxbc_member *member = member_named(type, &rest);
        if (!member)
            break;
        type = &member->type;
        first += member->offset / 4;
    }
    if (type->type_class > D3D_SVC_VECTOR || !add_swizzle(lookup, rest, first, grid_of(type).words, grid_of(type).kind))
        refuse(lookup, "it has no such member");
}

/* The name may start with that of its buffer. */
static bool add_from_buffer(struct lookup *lookup, const struct dxbc_buffer *buffer)
{
    for (unsigned qualified = 0; qualified < 2; qualified++) {
        const char *rest = lookup->setting->name;
        if (qualified && !(scan_name(&rest, buffer->name) && scan_prefix(&rest, ".")))
            return false;
        for (uint32_t i = 0; i < buffer->variable_count; i++) {
            if (scan_name(&rest, buffer->variables[i].name)) {
                add_variable(lookup, &buffer->variables[i], rest);
                return true;
            }
        }
    }
    return false;
}

static bool add_named(struct lookup *lookup, struct dxbc_bindings bindings, struct dxbc_buffers buffers)
{
    for (uint32_t i = 0; i < bindings.count; i++) {
        const struct dxbc_binding *binding = &bindings.items[i];
        lookup->buffer = (struct ir_word){binding->space, binding->first, 0};
        lookup->range = binding->count;
        for (uint32_t j = 0; binding->register_class == DXL_CLASS_CBV && j < buffers.count; j++) {
            if (!strcmp(buffers.items[j].name, binding->name) && add_from_buffer(lookup, &buffers.items[j]))
                return true;
        }
    }
    lookup->buffer = (struct ir_word){0};
    return false;
}

/* An override of several words gets one name for each. */
static void number_overrides(const struct lookup *lookup)
{
    struct ir_known_word *first = lookup->known->words.items + (lookup->known->words.count - lookup->words);
    for (uint32_t i = 0; i < lookup->words; i++)
        first[i].override = work_format(lookup->work, "%s[%u]", lookup->setting->name, i);
}

void lift_known_constants(struct work *work, const struct dxbc_container *container, const dxl_options *options,
                          struct ir_known_words *known)
{
    struct dxbc_bindings bindings = container ? dxbc_rdef_bindings(work, container) : (struct dxbc_bindings){0};
    struct dxbc_buffers buffers = container ? dxbc_rdef_buffers(work, container) : (struct dxbc_buffers){0};
    for (uint32_t i = 0; i < options->setting_count; i++) {
        const struct setting *setting = &options->settings[i];
        struct lookup lookup = {.work = work, .setting = setting, .values = setting->text, .known = known};
        if (setting->kind != SETTING_SPECIALIZE && setting->kind != SETTING_OVERRIDE)
            continue;
        if (!add_named(&lookup, bindings, buffers) && !add_registers(&lookup))
            work_note(work, DXL_NOTE_ASSUMPTION, "the shader has no constant named %s%s", setting->name,
                      buffers.count ? "" : ": without RDEF, name its register, as in cb0[3].x");
        else if (*lookup.values)
            refuse(&lookup, "there are more values than it has words");
        else if (setting->kind == SETTING_OVERRIDE && lookup.words > 1)
            number_overrides(&lookup);
    }
}
