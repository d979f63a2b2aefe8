/* The statements of a block, the copies of an edge, and the declarations of variables. */
#include "emit/wgsl/memory.h"
#include "emit/wgsl/varyings.h"

static void introduce(struct wgsl_writer *w, uint32_t value)
{
    wgsl_put(w, "var ");
    wgsl_name_value(w, value);
}

/* ---- Blocks ---- */

static void write_call(struct wgsl_writer *w, const char *function)
{
    wgsl_indent(w);
    wgsl_print(w, "%s();\n", function);
}

/* Each of WGSL's barriers waits for the group, and fences one kind of memory within it. */
static void write_barrier(struct wgsl_writer *w, unsigned barrier)
{
    const struct ir_interface *interface = &w->program->interface;
    if (interface->stage != DXL_STAGE_COMPUTE) {
        work_note(w->work, DXL_NOTE_APPROXIMATION, "WGSL has no fence outside compute shaders: it is left out");
        return;
    }
    bool buffers = false, textures = false;
    uint32_t fenced = barrier & (IR_BARRIER_UAV_GROUP | IR_BARRIER_UAV_DEVICE) ? interface->resources.count : 0;
    for (uint32_t i = 0; i < fenced; i++) {
        const struct ir_resource *resource = &interface->resources.items[i];
        if (!(resource->use.access & (IR_ACCESS_WRITE | IR_ACCESS_COUNTER)))
            continue;
        buffers |= ir_shapes[resource->shape].buffer;
        textures |= !ir_shapes[resource->shape].buffer && (resource->use.access & IR_ACCESS_READ);
        if (resource->coherent && (barrier & IR_BARRIER_UAV_DEVICE))
            work_note(w->work, DXL_NOTE_APPROXIMATION, "WGSL has no fence across the device: it covers the group only");
    }
    if (buffers)
        write_call(w, "storageBarrier");
    if (textures)
        write_call(w, "textureBarrier");
    if ((barrier & IR_BARRIER_SHARED) || (!buffers && !textures))
        write_call(w, "workgroupBarrier");
}

/* Gives the components that are read of an input or a fixed register a name. */
static void write_alias(struct wgsl_writer *w, uint32_t index)
{
    const struct ir_insn *insn = &w->program->insns.items[index];
    struct wgsl_value *value = &w->values[index];
    ir_ref read = ir_prefix(index, highest_bit(insn->read) + 1);
    enum ir_kind kind = value->kind == IR_VOID ? insn->kind : value->kind;
    wgsl_indent(w);
    wgsl_put(w, "let ");
    value->form = WGSL_IN_PLACE;
    wgsl_name_value(w, index);
    struct wgsl_spelling name = {value->spelling.start, read & WGSL_SWIZZLE, value->spelling.size, kind};
    value->spelling.kind = IR_VOID;
    wgsl_put(w, " = ");
    wgsl_operand(w, read, kind, WGSL_LOOSE);
    wgsl_put(w, ";\n");
    value->form = WGSL_LET;
    value->kind = kind;
    value->spelling = name;
    value->takes_swizzle = ir_width(read) > 1;
}

static void write_computation(struct wgsl_writer *w, uint32_t value, bool declares)
{
    wgsl_indent(w);
    if (declares) {
        /* Arithmetic on an override itself would be folded, and might fail the pipeline. */
        wgsl_put_field(w, w->program->insns.items[value].op == IR_OVERRIDE ? "var " : "let ", 4, 4);
        wgsl_name_value(w, value);
        wgsl_put(w, " = ");
    } else if (w->values[value].form != WGSL_STATEMENT) {
        wgsl_value_name(w, value);
        wgsl_put(w, " = ");
    }
    uint32_t line = w->line, start = wgsl_position(w);
    wgsl_compute(w, value, WGSL_LOOSE);
    uint64_t summary = w->values[value].summary;
    /* Whether it is worth listing is hard to predict, so it is always written, and then kept or not. */
    *ARRAY_PUSH(w->work, w->spans) = (struct wgsl_span){value, line, start, wgsl_position(w)};
    bool is_short = wgsl_position(w) - start < WGSL_SHORTEST_REPEAT, is_bound = wgsl_is_bound(summary);
    bool is_simple = wgsl_operations(summary) < WGSL_SIMPLEST_REPEAT;
    w->spans.count -= !declares | is_short | is_bound | is_simple;
    wgsl_put(w, ";\n");
}

/* Whether two statements in a row are stores under one named condition, and so share an `if`. */
static bool shares_condition(const struct wgsl_writer *w, uint32_t first, uint32_t second)
{
    const struct ir_insn *a = &w->program->insns.items[first], *b = &w->program->insns.items[second];
    return a->op == IR_STORE && b->op == IR_STORE && ir_when(a) == ir_when(b) &&
           w->program->interface.stage != DXL_STAGE_VERTEX;
}

/* An effect on memory, which may have a condition as its last operand. Its neighbours in the block may be 0. */
static void write_access(struct wgsl_writer *w, uint32_t before, uint32_t value, uint32_t after)
{
    const struct ir_insn *insn = &w->program->insns.items[value];
    enum wgsl_form form = w->values[value].form;
    if (w->program->interface.stage == DXL_STAGE_VERTEX && ir_resource_of(w->program, insn->handle)) {
        work_note(
            w->work, DXL_NOTE_APPROXIMATION,
            "a WGSL vertex shader cannot write to a UAV: stores are left out, and atomics and counters only read");
        if (form == WGSL_STATEMENT)
            return;
    }

    ir_ref when = ir_when(insn);
    if (when && form != WGSL_STATEMENT) {
        wgsl_indent(w);
        if (form == WGSL_LET)
            introduce(w, value);
        else
            wgsl_value_name(w, value);
        wgsl_put(w, " = 0u;\n");
    }
    if (when && !shares_condition(w, before, value)) {
        wgsl_indent(w);
        wgsl_put(w, "if ");
        wgsl_condition(w, when, false, WGSL_LOOSE);
        wgsl_put(w, " {\n");
        w->depth++;
    }
    if (insn->op == IR_STORE)
        wgsl_write_store(w, insn);
    else
        write_computation(w, value, form == WGSL_LET && !when);
    if (when && !shares_condition(w, value, after)) {
        w->depth--;
        wgsl_indent(w);
        wgsl_put(w, "}\n");
    }
}

static void write_discard(struct wgsl_writer *w, ir_ref when)
{
    wgsl_indent(w);
    if (when) {
        wgsl_put(w, "if ");
        wgsl_condition(w, when, false, WGSL_LOOSE);
    }
    wgsl_put(w, when ? " { discard; }\n" : "discard;\n");
}

void wgsl_write_block(struct wgsl_writer *w, struct wgsl_list statements)
{
    for (uint32_t k = 0; k < statements.count; k++) {
        uint32_t i = statements.items[k];
        const struct ir_insn *insn = &w->program->insns.items[i];
        if (w->values[i].is_path)
            write_alias(w, i);
        else if (!(ir_ops[insn->op].traits & IR_EFFECT))
            write_computation(w, i, w->values[i].form == WGSL_LET);
        else if (insn->op == IR_OUTPUT && (w->in_routine || w->returns_target))
            wgsl_return_result(w, insn);
        else if (insn->op == IR_OUTPUT)
            wgsl_write_output(w, insn);
        else if (insn->op == IR_DISCARD)
            write_discard(w, insn->condition);
        else if (insn->op == IR_BARRIER)
            write_barrier(w, insn->imm);
        else
            write_access(w, k ? statements.items[k - 1] : 0, i, k + 1 < statements.count ? statements.items[k + 1] : 0);
    }
}

/* ---- Variables ---- */

void wgsl_declare_variables(struct wgsl_writer *w, uint32_t node)
{
    /* The list runs from the last to the first. */
    uint32_t first = 0;
    for (uint32_t value = w->steps[node].variables; value;) {
        uint32_t next = w->values[value].next;
        w->values[value].next = first;
        first = value;
        value = next;
    }
    bool is_edge = w->tree->nodes.items[node].kind == TREE_EDGE;
    for (uint32_t value = first; value; value = w->values[value].next) {
        if (is_edge && w->values[value].first == node)
            continue;
        wgsl_indent(w);
        introduce(w, value);
        wgsl_put(w, ": ");
        wgsl_put_type(w, w->values[value].kind, w->program->insns.items[value].width);
        wgsl_put(w, ";\n");
    }
}

/* ---- Edges ----
 *
 * The copies of an edge happen at once. So a variable is assigned only when no other copy is left that reads it; its
 * `mark` counts those, and its `next` is the copy that assigns it. What remains are cycles, which go through lets. */

struct copy {
    uint32_t variable;
    ir_ref source; /* IR_NONE once it is done */
};

struct copies {
    struct copy *items;
    uint32_t *ready; /* a queue of those that nothing waits for */
    uint32_t count, ready_count;
};

/* Adds `change` to the count of each variable but `own` that `ref` reads and another copy assigns. */
static void count_reads(struct wgsl_writer *w, struct copies *copies, ir_ref ref, uint32_t own, int change)
{
    const struct wgsl_value *value = &w->values[ir_value(ref)];
    const struct ir_insn *insn = ir_insn_of(w->program, ref);
    if (value->is_inlined) {
        for (unsigned k = 0; k < ir_ops[insn->op].operand_count; k++)
            count_reads(w, copies, insn->arg[k], own, change);
    } else if (value->form == WGSL_VARIABLE && value->variable != own) {
        struct wgsl_value *read = &w->values[value->variable];
        if (read->next >= copies->count || copies->items[read->next].variable != value->variable)
            return;
        read->mark += (uint32_t)change;
        if (!read->mark)
            copies->ready[copies->ready_count++] = read->next;
    }
}

static void start_assignment(struct wgsl_writer *w, uint32_t variable)
{
    wgsl_indent(w);
    if (w->values[variable].spelling.size)
        wgsl_value_name(w, variable);
    else
        introduce(w, variable);
}

static void write_cycles(struct wgsl_writer *w, const struct copies *copies)
{
    uint32_t number = w->temporaries;
    for (uint32_t i = 0; i < copies->count; i++) {
        const struct copy *copy = &copies->items[i];
        if (!copy->source)
            continue;
        wgsl_indent(w);
        wgsl_print(w, "let w%u = ", ++w->temporaries);
        wgsl_operand(w, copy->source, w->values[copy->variable].kind, WGSL_LOOSE);
        wgsl_put(w, ";\n");
    }
    for (uint32_t i = 0; i < copies->count; i++) {
        if (!copies->items[i].source)
            continue;
        start_assignment(w, copies->items[i].variable);
        wgsl_print(w, " = w%u;\n", ++number);
    }
}

static struct copies gather_copies(struct wgsl_writer *w, const struct tree_node *edge)
{
    struct wgsl_list phis = w->phis[edge->block];
    struct copies copies = {WORK_NEW(w->work, struct copy, phis.count), WORK_NEW(w->work, uint32_t, phis.count), 0, 0};
    for (uint32_t i = 0; i < phis.count; i++) {
        uint32_t phi = phis.items[i];
        struct copy copy = {w->values[phi].variable, wgsl_copy_source(w, phi, edge->value)};
        if (!copy.source)
            continue;
        w->values[copy.variable].mark = 0;
        w->values[copy.variable].next = copies.count;
        copies.items[copies.count++] = copy;
    }
    return copies;
}

void wgsl_write_edge(struct wgsl_writer *w, const struct tree_node *edge)
{
    struct copies copies = gather_copies(w, edge);
    for (uint32_t i = 0; i < copies.count && copies.count > 1; i++)
        count_reads(w, &copies, copies.items[i].source, copies.items[i].variable, 1);
    for (uint32_t i = 0; i < copies.count; i++) {
        if (!w->values[copies.items[i].variable].mark)
            copies.ready[copies.ready_count++] = i;
    }
    for (uint32_t i = 0; i < copies.ready_count; i++) {
        struct copy *copy = &copies.items[copies.ready[i]];
        start_assignment(w, copy->variable);
        wgsl_update(w, copy->variable, copy->source);
        wgsl_put(w, ";\n");
        if (copies.ready_count < copies.count)
            count_reads(w, &copies, copy->source, copy->variable, -1);
        copy->source = IR_NONE;
    }
    if (copies.ready_count < copies.count)
        write_cycles(w, &copies);
}
