/* From the names of an interface slot and a class to the words of the slot's record: see IR_ROLE_CLASS_INSTANCES. */
#include "base/scan.h"
#include "dxbc/ifce.h"
#include "dxbc/program.h"
#include "dxbc/rdef.h"
#include "lift/known.h"

enum record_word { BUFFER, BUFFER_OFFSET, FIRST_TEXTURE, FIRST_SAMPLER, TABLE, RECORD_WORDS = 8 };

struct binder {
    struct work *work;
    struct dxbc_buffers buffers;
    struct dxbc_linkage linkage;
    struct dxbc_program code;
    struct ir_known_words *known;
};

struct slots {
    uint32_t first, count;
};

/* An array's name stands for all of its slots. */
static struct slots slots_named(const struct binder *binder, const char *name)
{
    const char *rest = name;
    uint32_t number = 0;
    for (uint32_t i = 0; i < binder->buffers.count; i++) {
        const struct dxbc_buffer *buffer = &binder->buffers.items[i];
        for (uint32_t j = 0; buffer->kind == D3D_CT_INTERFACE_POINTERS && j < buffer->variable_count;
             j++, rest = name) {
            const struct dxbc_variable *variable = &buffer->variables[j];
            uint32_t count = max_u32(variable->type.elements, 1);
            if (!scan_name(&rest, variable->name))
                continue;
            if (!*rest)
                return (struct slots){variable->offset, count};
            if (scan_index(&rest, &number) && !*rest && number < count)
                return (struct slots){variable->offset + number, 1};
        }
    }
    scan_prefix(&rest, "fp");
    bool numbered = scan_number(&rest, &number) && !*rest;
    return (struct slots){number, numbered};
}

static void add_word(const struct binder *binder, uint32_t slot, enum record_word word, uint32_t value)
{
    *ARRAY_PUSH(binder->work, binder->known->words) =
        (struct ir_known_word){{DXL_SPACE_ADDED, DXL_REGISTER_CLASS_INSTANCES, slot * RECORD_WORDS + word},
                               IR_U32,
                               NULL,
                               {LITERAL_BITS, value, value}};
}

/* A class must not inherit the data of an instance that was bound to the slot before. */
static void forget_slot(const struct binder *binder, uint32_t slot)
{
    struct ir_known_word *words = binder->known->words.items;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < binder->known->words.count; i++) {
        if (words[i].where.space != DXL_SPACE_ADDED || words[i].where.word / RECORD_WORDS != slot)
            words[kept++] = words[i];
    }
    binder->known->words.count = kept;
}

/* Gives the type of the instance with that name, and states where its data lies. */
static uint32_t bind_instance(const struct binder *binder, uint32_t slot, const char *name)
{
    for (uint32_t i = 0; i < binder->linkage.instance_count; i++) {
        const struct dxbc_class_instance *instance = &binder->linkage.instances[i];
        const char *rest = name;
        uint32_t element = 0;
        if (instance->type >= binder->linkage.type_count || !scan_name(&rest, instance->name))
            continue;
        scan_index(&rest, &element);
        if (*rest || element >= max_u32(instance->element_count, 1))
            continue;
        const struct dxbc_class_type *type = &binder->linkage.types[instance->type];
        add_word(binder, slot, BUFFER, instance->buffer);
        add_word(binder, slot, BUFFER_OFFSET, instance->buffer_offset + element * type->constant_size);
        add_word(binder, slot, FIRST_TEXTURE, instance->first_texture + element * type->texture_count);
        add_word(binder, slot, FIRST_SAMPLER, instance->first_sampler + element * type->sampler_count);
        return instance->type;
    }
    return UINT32_MAX;
}

/* Gives the function table that the name stands for in this slot, or UINT32_MAX. */
static uint32_t table_named(const struct binder *binder, uint32_t slot, const char *name)
{
    const struct dxbc_linkage *linkage = &binder->linkage;
    uint32_t type = bind_instance(binder, slot, name);
    for (uint32_t i = 0; i < linkage->type_count && type == UINT32_MAX; i++) {
        if (!strcmp(linkage->types[i].name, name))
            type = i;
    }
    uint32_t table;
    if (type == UINT32_MAX) {
        scan_prefix(&name, "ft");
        return scan_number(&name, &table) && !*name ? table : UINT32_MAX;
    }

    uint32_t run = 0;
    for (; run < linkage->run_count && slot >= linkage->runs[run].span; run++)
        slot -= linkage->runs[run].span;
    for (uint32_t i = 0; run < linkage->run_count && i < linkage->runs[run].choice_count; i++) {
        if (linkage->runs[run].choices[i].type == type)
            return linkage->runs[run].choices[i].function_table;
    }
    return UINT32_MAX;
}

static const struct dxbc_instruction *interface_of(const struct binder *binder, uint32_t slot)
{
    for (uint32_t i = 0; i < binder->code.count; i++) {
        const struct dxbc_instruction *insn = &binder->code.instructions[i];
        if (insn->opcode == DXBC_OP_DCL_INTERFACE && slot - dxbc_word(insn, 0) < max_u32(dxbc_word(insn, 2) >> 16, 1))
            return insn;
    }
    return NULL;
}

static bool lists_table(const struct dxbc_instruction *interface, uint32_t table)
{
    for (uint32_t i = 0; i < (dxbc_word(interface, 2) & 0xffff); i++) {
        if (dxbc_word(interface, 3 + i) == table)
            return true;
    }
    return false;
}

static bool bind_class(const struct binder *binder, const struct setting *setting)
{
    struct slots slots = slots_named(binder, setting->name);
    for (uint32_t slot = slots.first; slot - slots.first < slots.count; slot++) {
        const struct dxbc_instruction *interface = interface_of(binder, slot);
        if (!interface)
            return false;
        forget_slot(binder, slot);
        uint32_t table = table_named(binder, slot, setting->text);
        if (!lists_table(interface, table))
            work_fail(binder->work, DXL_ERROR_ARGUMENT, "%s is no class that %s can take; --reflect lists those",
                      setting->text, setting->name);
        add_word(binder, slot, TABLE, table);
    }
    return slots.count;
}

void lift_known_classes(struct work *work, const struct dxbc_container *container, const dxl_options *options,
                        struct ir_known_words *known)
{
    struct binder binder = {.work = work, .known = known};
    if (container && options_have(options, SETTING_CLASS)) {
        binder.buffers = dxbc_rdef_buffers(work, container);
        binder.linkage = dxbc_ifce_read(work, container);
        dxbc_program_read(work, container, &binder.code);
        work_leave_place(work);
    }
    OPTIONS_EACH (setting, options, SETTING_CLASS) {
        if (!bind_class(&binder, setting))
            work_note(work, DXL_NOTE_ASSUMPTION, "the shader has no interface slot %s", setting->name);
    }
}
