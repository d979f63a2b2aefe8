/* The routines that stand for operations on doubles. Each is a program of its own, printed as a function. */
#include "emit/wgsl/writer.h"

static void open_call(struct wgsl_writer *w, enum ir_op op)
{
    wgsl_print(w, "f64_%s(", ir_ops[op].name);
}

void wgsl_call_routine(struct wgsl_writer *w, const struct ir_insn *insn)
{
    const struct ir_varying *parameters = w->program->interface.routines[insn->op]->interface.varyings.items;
    open_call(w, insn->op);
    for (unsigned i = 0; !parameters[i].output; i++) {
        wgsl_put(w, i ? ", " : "");
        wgsl_operand(w, insn->arg[i], parameters[i].kind, WGSL_LOOSE);
    }
    wgsl_put(w, ")");
}

static void open_routine(struct wgsl_writer *w, enum ir_op op)
{
    const struct ir_interface *interface = &w->program->interface;
    w->ports = WORK_NEW(w->work, struct wgsl_port, interface->varyings.count);
    wgsl_put(w, "\nfn ");
    open_call(w, op);
    for (uint32_t i = 0; i < interface->varyings.count; i++) {
        const struct ir_varying *varying = &interface->varyings.items[i];
        const char *type = wgsl_type(varying->kind, varying->lanes);
        w->ports[i] = (struct wgsl_port){wgsl_own_name(w, varying->semantic), varying->kind, .lanes = varying->lanes};
        if (varying->output)
            wgsl_print(w, ") -> %s {\n    var out: %s;\n", type, type);
        else
            wgsl_print(w, "%s%s: %s", i ? ", " : "", varying->semantic, type);
    }
}

void wgsl_define_routines(struct wgsl_writer *w)
{
    struct ir_program *caller = w->program;
    for (unsigned op = 0; caller->interface.routines && op < IR_OP_COUNT; op++) {
        if (!caller->interface.routines[op])
            continue;
        w->program = caller->interface.routines[op];
        w->tree = structurize(w->work, w->program);
        w->next_name = (struct wgsl_numbered){"v1", 2};
        w->has_outputs = true;
        open_routine(w, op);
        wgsl_plan(w);
        wgsl_write_body(w);
        wgsl_put(w, "}\n");
    }
    w->program = caller;
}
