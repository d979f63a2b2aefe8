/* The parts of a module, in order. What WGSL lacks has been lowered, or is approximated where it is printed. */
#include "emit/wgsl/memory.h"
#include "emit/wgsl/varyings.h"

#define EXPECTED_CHARACTERS(insns) (4096 + 48 * (size_t)(insns))

static void check_locations(struct work *work, const struct ir_interface *interface)
{
    for (uint32_t i = 0; i < interface->varyings.count; i++) {
        const struct ir_varying *varying = &interface->varyings.items[i];
        if (varying->system == IR_SYSTEM_NONE && varying->location >= WGSL_MOST_LOCATIONS)
            work_fail(work, DXL_ERROR_LIMIT, "location %u is past the %u that a stage has", varying->location,
                      WGSL_MOST_LOCATIONS);
    }
}

/* Finds what has to be known before the first line. */
static void survey(struct wgsl_writer *w)
{
    for (uint32_t i = 0; i < w->tree->nodes.count; i++)
        w->broadcasts |= w->tree->nodes.items[i].broadcast;
    wgsl_survey_interpolation(w);
}

static void write_directives(struct wgsl_writer *w)
{
    wgsl_enable_varyings(w);
    if (w->program->has_sized)
        wgsl_enable(w, "f16", "shader-f16");
    if (w->program->traits & IR_LANES)
        wgsl_enable_waves(w);
    if (w->tree->depth && w->program->traits & IR_LANES)
        wgsl_put(w, "diagnostic(off, subgroup_uniformity);\n");
    if (w->tree->depth && ((w->program->traits & IR_QUAD) || w->interpolates))
        wgsl_put(w, "diagnostic(off, derivative_uniformity);\n");
    wgsl_end_paragraph(w);
}

static void define_accessors(struct wgsl_writer *w, struct wgsl_memory *memory)
{
    /* An accessor calls only lower ones of the same memory. */
    for (uint32_t defined = 0; memory->accessors & ~defined;) {
        unsigned accessor = highest_bit(memory->accessors & ~defined);
        defined |= 1U << accessor;
        unsigned shape = memory->resource ? memory->resource->shape : DXL_SHAPE_NONE;
        wgsl_put(w, "\nfn ");
        wgsl_call_accessor(w, memory, accessor);
        if (accessor >= WGSL_AS_FLOATS)
            wgsl_define_float_accessor(w, memory, accessor - WGSL_AS_FLOATS);
        else if (shape != DXL_SHAPE_NONE && !ir_shapes[shape].buffer)
            wgsl_define_texture_loader(w, memory);
        else if (shape == DXL_SHAPE_TYPED_BUFFER && accessor < WGSL_ATOMICS)
            wgsl_define_texel_accessor(w, memory, accessor);
        else
            wgsl_define_accessor(w, memory, accessor);
        wgsl_put(w, "}\n");
    }
}

dxl_bytes wgsl_emit(struct work *work, struct ir_program *program, const struct tree *tree, const dxl_options *options)
{
    check_locations(work, &program->interface);
    struct wgsl_writer w = {
        .text = {.work = work},
        .work = work,
        .program = program,
        .tree = tree,
        .options = options,
        .names = map_new(work, 64),
    };
    wgsl_grow(&w, EXPECTED_CHARACTERS(program->insns.count));
    wgsl_prepare_names(work);
    survey(&w);
    write_directives(&w);
    wgsl_declare_memories(&w);
    wgsl_open_main(&w);
    wgsl_plan(&w);
    wgsl_declare_locals(&w);
    w.line = wgsl_position(&w);
    wgsl_write_body(&w);
    wgsl_measure_line(&w);
    wgsl_put(&w, "}\n");
    wgsl_fold_repeats(&w);
    wgsl_wrap(&w);

    for (uint32_t i = 0; i < w.memory_count; i++)
        define_accessors(&w, &w.memories[i]);
    if (w.counts_texels)
        wgsl_define_texel_functions(&w);
    wgsl_define_runs(&w);
    wgsl_define_routines(&w);
    wgsl_define_helpers(&w);
    if (w.broadcasts) /* `vote`, which reflection has to count */
        *ARRAY_PUSH(work, program->arrays) = (struct ir_array){
            .length = 1, .stride = 1, .storage = IR_STORAGE_SHARED, .kind = IR_U32, .access = IR_ACCESS_BOUND};
    text_commit(&w.text, w.at);
    return text_finish(&w.text);
}
