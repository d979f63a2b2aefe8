#include "pass/floats/origins.h"

#include "ir/construct.h"

#define MOST_SOURCES 64

/* The components that one component is computed from, nearest first. Each is there once, so a loop's counter ends the
 * search. */
struct sources {
    ir_ref parts[MOST_SOURCES];
    unsigned count;
};

static void add_source(const struct ir_program *program, struct sources *sources, ir_ref operand, unsigned position)
{
    ir_ref component = ir_component_source(program, operand, position);
    if (ir_is_constant(program, component) || sources->count == MOST_SOURCES)
        return;
    for (unsigned i = 0; i < sources->count; i++) {
        if (sources->parts[i] == component)
            return;
    }
    sources->parts[sources->count++] = component;
}

/* Gives the component's own origin, and adds what it is computed from. */
static unsigned add_sources_of(const struct ir_program *program, struct sources *sources, ir_ref component)
{
    const struct ir_insn *insn = ir_insn_of(program, component);
    if (insn->op == IR_PHI) {
        for (uint32_t i = 0; i < insn->source_count && i < MOST_SOURCES; i++)
            add_source(program, sources, ir_phi_sources(program, insn)[i], ir_component(component, 0));
        return ORIGIN_FOLDED;
    }
    const struct ir_array *array = insn->op == IR_LOAD ? ir_array_of(program, insn->handle) : NULL;
    if (array && array->storage != IR_STORAGE_SHARED)
        return array->data ? ORIGIN_FOLDED : ORIGIN_FOLDED | ORIGIN_RUNNING;
    if (!(ir_ops[insn->op].traits & IR_FOLDS))
        return insn->op == IR_OVERRIDE ? ORIGIN_FOLDED : ORIGIN_RUNNING;

    bool is_componentwise = ir_ops[insn->op].traits & IR_COMPONENTWISE;
    for (unsigned i = 0; i < 4 && insn->arg[i]; i++) {
        unsigned position = is_componentwise ? ir_component(component, 0) : 0;
        for (unsigned end = is_componentwise ? position + 1 : ir_width(insn->arg[i]); position < end; position++)
            add_source(program, sources, insn->arg[i], position);
    }
    return 0;
}

unsigned origins_of(const struct ir_program *program, ir_ref operand, unsigned position, unsigned enough)
{
    struct sources sources;
    sources.count = 0;
    add_source(program, &sources, operand, position);
    unsigned origins = 0;
    for (unsigned i = 0; i < sources.count && !(origins & enough); i++)
        origins |= add_sources_of(program, &sources, sources.parts[i]);
    return origins;
}
