/* Decides how each value is printed, where variables are declared, and which nodes print nothing.
 *
 * A run is a stretch of the tree with no effect, copy or change of control in it. A value with one use in its own run
 * may be printed in place, since nothing that it reads can have changed on the way. Any other value is a `let` if its
 * uses lie in its scope, and else a `var`. */
#include "emit/wgsl/writer.h"

#define NO_OWNER UINT32_MAX
#define NAMED 2        /* uses */
#define LINE_LENGTH 92 /* that an expression should keep to */
#define NAME_LENGTH 3
#define OPERAND_LENGTH 3 /* for a separator, and half a swizzle */

/* So many are visited whether they are present or not, which saves a branch that is hard to predict. An absent one
 * leads to the nop at index 0. */
#define USUAL_OPERANDS 3

/* ---- Uses ---- */

struct walk {
    uint32_t node, run;
    uint32_t owner, end;
};

static void touch(struct wgsl_value *value, uint32_t node)
{
    /* Node 0 is the entry's code, so nothing that matters is lost by taking 0 for "not yet". */
    value->first = value->first ? value->first : node;
    value->last = node;
}

/* Meanwhile `mark` is the run in which a value was computed. */
static inline void use(const struct wgsl_writer *w, const struct walk *walk, ir_ref ref)
{
    struct wgsl_value *value = &w->values[ir_value(ref)];
    unsigned whole = ref == ir_whole(w->program, ir_value(ref));
    whole |= ir_insn_of(w->program, ref)->lanes == 1;
    value->uses = (uint8_t)(NAMED - (whole & !value->uses & (value->mark == walk->run)));
    touch(value, walk->node);
}

static void name_operand(const struct wgsl_writer *w, ir_ref ref)
{
    w->values[ir_value(ref)].uses = NAMED;
}

/* Operands that are printed more than once need a name. */
static void name_repeated_operands(const struct wgsl_writer *w, const struct ir_insn *insn)
{
    if (insn->op == IR_STORE) {
        const struct ir_array *array = ir_array_of(w->program, insn->arg[0]);
        unsigned width = ir_width(insn->arg[3]);
        if (array && array->storage == IR_STORAGE_LOCAL && width > 1 && width < array->stride) {
            name_operand(w, insn->arg[1]);
            name_operand(w, insn->arg[3]);
        }
    } else if (insn->op == IR_OUTPUT) {
        if (w->program->interface.varyings.items[insn->imm].system == IR_SYSTEM_CLIP_DISTANCE)
            name_operand(w, insn->arg[0]);
    } else if (insn->op >= IR_WRITE && insn->op <= IR_GATHER && wgsl_repeats_coordinates(w, insn)) {
        name_operand(w, insn->arg[insn->op == IR_WRITE ? 1 : 2]);
    }
}

static void count_block(const struct wgsl_writer *w, struct walk *walk, const struct ir_block *block)
{
    for (uint32_t i = block->first; i < block->end; i++) {
        const struct ir_insn *insn = &w->program->insns.items[i];
        if (insn->op <= IR_PHI)
            continue;
        const struct ir_op_info *info = &ir_ops[insn->op];
        for (unsigned k = 0; k < USUAL_OPERANDS; k++)
            use(w, walk, insn->arg[k]);
        for (unsigned k = USUAL_OPERANDS; k < info->operand_count; k++)
            use(w, walk, insn->arg[k]);
        if (insn->op >= IR_OUTPUT) {
            name_repeated_operands(w, insn);
            /* Nothing reads an output back. */
            walk->run += (info->traits & IR_EFFECT) && insn->op != IR_OUTPUT;
        }
        w->values[i].mark = walk->run;
    }
}

static void count_edge(const struct wgsl_writer *w, const struct walk *walk, const struct tree_node *edge)
{
    const struct ir_program *program = w->program;
    WGSL_FOR_PHIS(phi, program, &program->blocks.items[edge->block])
    {
        use(w, walk, ir_phi_sources(program, &program->insns.items[phi])[edge->value]);
        touch(&w->values[phi], walk->node);
        w->values[phi].variable = phi;
    }
}

static void follow_scopes(const struct wgsl_writer *w, struct walk *walk, const struct tree_node *node)
{
    if (tree_opens(node->kind))
        walk->owner = walk->node;
    if (tree_opens(node->kind) || tree_divides(node->kind)) {
        walk->end = node->next;
    } else if (tree_closes(node->kind)) {
        walk->end = w->steps[walk->owner].end;
        walk->owner = w->steps[walk->owner].owner;
    }
}

static ir_ref condition_of(const struct tree_node *node)
{
    bool tests_value = node->kind == TREE_SWITCH || (node->kind == TREE_IF && node->test <= TREE_FALSE);
    return tests_value ? node->condition : IR_NONE;
}

static void mark_exit(const struct wgsl_writer *w, uint32_t owner, bool returns)
{
    for (; owner != NO_OWNER; owner = w->steps[owner].owner) {
        w->steps[owner].exits = true;
        if (!returns && w->tree->nodes.items[owner].kind != TREE_IF)
            break;
    }
}

static void count_uses(const struct wgsl_writer *w)
{
    struct walk walk = {.run = 1, .owner = NO_OWNER, .end = w->tree->nodes.count};
    for (; walk.node < w->tree->nodes.count; walk.node++) {
        const struct tree_node *node = &w->tree->nodes.items[walk.node];
        w->steps[walk.node] = (struct wgsl_step){.owner = walk.owner, .end = walk.end};
        if (node->kind == TREE_CODE) {
            count_block(w, &walk, &w->program->blocks.items[node->block]);
            continue;
        }
        if (node->kind == TREE_EDGE)
            count_edge(w, &walk, node);
        else if (node->kind == TREE_BREAK || (node->kind == TREE_RETURN && !w->has_outputs))
            mark_exit(w, walk.owner, node->kind == TREE_RETURN);
        else if (condition_of(node))
            use(w, &walk, node->condition);
        follow_scopes(w, &walk, node);
        walk.run++;
    }
}

/* ---- Phis that share a variable ---- */

static void mark_operands(const struct wgsl_writer *w, const struct ir_block *block, uint32_t mark)
{
    for (uint32_t i = block->first; i < block->end; i++) {
        const struct ir_insn *insn = &w->program->insns.items[i];
        for (unsigned k = 0; k < ir_ops[insn->op].operand_count; k++)
            w->values[ir_value(insn->arg[k])].mark = mark;
    }
}

/* The phi of `block` that `ref` names whole, if it has this kind and a variable of its own. Else 0. */
static uint32_t whole_phi(const struct wgsl_writer *w, const struct ir_block *block, ir_ref ref, enum ir_kind kind)
{
    uint32_t index = ir_value(ref);
    bool fits = index >= block->first && index < block->end && w->values[index].variable == index &&
                ref == ir_whole(w->program, index) && ir_insn_of(w->program, ref)->kind == kind;
    return fits ? index : 0;
}

/* Where a block that merges arms leads straight into an edge, a phi that is only passed on there can be gathered in
 * the variable that it is passed to, unless the old value of that one is still read. So `if c { sum += x; }` needs no
 * second variable, and a chain of else-ifs only one. */
static void share_across(const struct wgsl_writer *w, uint32_t node, const struct ir_block *merge)
{
    const struct ir_program *program = w->program;
    const struct tree_node *edge = &w->tree->nodes.items[node];
    const struct ir_block *target = &program->blocks.items[edge->block];
    uint32_t still_read = ~node; /* unlike any run */
    mark_operands(w, merge, still_read);
    WGSL_FOR_PHIS(phi, program, target)
    w->values[ir_value(ir_phi_sources(program, &program->insns.items[phi])[edge->value])].mark = still_read;

    WGSL_FOR_PHIS(phi, program, target)
    {
        const struct ir_insn *insn = &program->insns.items[phi];
        uint32_t from = whole_phi(w, merge, ir_phi_sources(program, insn)[edge->value], insn->kind);
        struct wgsl_value *source = &w->values[from];
        struct wgsl_value *variable = &w->values[w->values[phi].variable];
        if (from && source->last == node && variable->mark != still_read) {
            source->variable = w->values[phi].variable;
            variable->first = min_u32(variable->first, source->first);
        }
    }
}

/* A phi after a loop can take over the variable of a phi at its head, if nothing reads that one after the loop. */
static void share_with_head(const struct wgsl_writer *w, uint32_t end)
{
    const struct ir_program *program = w->program;
    const struct tree_node *first = &w->tree->nodes.items[w->steps[end].owner + 1];
    const struct tree_node *after = &w->tree->nodes.items[end + 1];
    if (first->kind != TREE_CODE || after->kind != TREE_CODE)
        return;
    const struct ir_block *head = &program->blocks.items[first->block];
    WGSL_FOR_PHIS(phi, program, &program->blocks.items[after->block])
    {
        const struct ir_insn *insn = &program->insns.items[phi];
        struct wgsl_value *value = &w->values[phi];
        for (uint32_t slot = 0; slot < insn->arg[1] && value->variable == phi; slot++) {
            uint32_t from = whole_phi(w, head, ir_phi_sources(program, insn)[slot], insn->kind);
            if (from && w->values[from].last < end) {
                value->variable = from;
                w->values[from].last = max_u32(value->last, end);
            }
        }
    }
}

static void share_variables(const struct wgsl_writer *w)
{
    const struct tree_node *nodes = w->tree->nodes.items;
    for (uint32_t node = w->tree->nodes.count - 1; node >= 2; node--) {
        if (nodes[node - 1].kind == TREE_END_LOOP)
            share_with_head(w, node - 1);
        if (nodes[node].kind != TREE_EDGE || nodes[node - 1].kind != TREE_CODE || nodes[node - 2].kind == TREE_LOOP)
            continue;
        const struct ir_block *merge = &w->program->blocks.items[nodes[node - 1].block];
        if (wgsl_next_phi(w->program, merge, merge->first))
            share_across(w, node, merge);
    }
}

ir_ref wgsl_copy_source(const struct wgsl_writer *w, uint32_t phi, uint32_t slot)
{
    ir_ref source = ir_phi_sources(w->program, &w->program->insns.items[phi])[slot];
    bool in_place = w->values[ir_value(source)].variable == w->values[phi].variable &&
                    source == ir_whole(w->program, ir_value(source));
    return in_place ? IR_NONE : source;
}

/* ---- Forms ---- */

/* Declares a variable as late as will do. Unless the tree is direct, a value may travel around any loop. */
static void place_variable(const struct wgsl_writer *w, uint32_t index)
{
    struct wgsl_value *value = &w->values[index];
    uint32_t node = w->tree->direct ? value->first : 0;
    while (w->steps[node].end <= value->last)
        node = w->steps[node].owner;
    value->variable = index;
    value->next = w->steps[node].variables;
    w->steps[node].variables = index;
}

/* A guess at the characters that each operation takes besides its operands. */
#define OWN 7
#define CONVERT 4
#define PREFIX(text) 0
#define INFIX(text) 0
#define CALL(text) (sizeof(text) - 2)
static const uint8_t own_lengths[IR_OP_COUNT] = {
#define X(name, text, kind, operands, traits, spirv, wgsl) wgsl,
    IR_OPS(X)
#undef X
};

static unsigned length_of(const struct wgsl_writer *w, const struct ir_insn *insn)
{
    unsigned length = own_lengths[insn->op] + (insn->op >= IR_SAMPLE ? sizeof "texture" : 0);
    for (unsigned k = 0; k < IR_MOST_OPERANDS; k++)
        length += w->values[ir_value(insn->arg[k])].length;
    return length;
}

static void give_name(struct wgsl_value *value, enum wgsl_form form)
{
    value->form = form;
    value->length = NAME_LENGTH + OPERAND_LENGTH;
}

/* Names the longest operands until the rest fit on a line, and returns the length of the whole. */
static unsigned fit_operands(const struct wgsl_writer *w, const struct ir_insn *insn)
{
    unsigned length;
    while ((length = length_of(w, insn)) > LINE_LENGTH && insn->op != IR_OUTPUT) {
        unsigned movable = 0;
        struct wgsl_value *longest = NULL;
        for (unsigned k = 0; k < IR_MOST_OPERANDS; k++) {
            struct wgsl_value *value = &w->values[ir_value(insn->arg[k])];
            if (value->form == WGSL_IN_PLACE && value->uses == 1) {
                movable++;
                longest = !longest || value->length > longest->length ? value : longest;
            }
        }
        /* A constructor may take a line for each operand instead. */
        if (!longest || (insn->op == IR_CONSTRUCT && movable > 1 && !longest->is_tall))
            break;
        give_name(longest, WGSL_LET);
    }
    return length;
}

static enum ir_kind printed_kind(const struct wgsl_writer *w, const struct ir_insn *insn)
{
    const struct wgsl_memory *memory = NULL;
    switch (insn->op) {
    case IR_INPUT:
        return w->ports[insn->imm].kind;
    case IR_OVERRIDE:
        return w->program->interface.overrides.items[insn->imm].kind;
    case IR_ATOMIC:
        return IR_U32;
    case IR_LOAD_CONSTANT:
        if (!ir_is_constant(w->program, insn->arg[1]))
            return insn->kind;
        memory = wgsl_memory_of(w, insn->arg[0]);
        if (memory->resource->type)
            return IR_VOID;
        return memory->members ? memory->members[ir_constant_word(w->program, insn->arg[1], 0)] : memory->kind;
    case IR_FETCH:
        return wgsl_texel_kind(wgsl_memory_of(w, insn->arg[0]));
    default:
        return insn->kind;
    }
}

/* The length of a value that is as good as a name wherever it is used, or 0 if it is not one. */
static unsigned leaf_length(const struct wgsl_writer *w, const struct ir_insn *insn, uint32_t index)
{
    if (insn->op == IR_INPUT)
        return w->ports[insn->imm].name.size;
    if (insn->op == IR_RESOURCE || insn->op == IR_ARRAY)
        return wgsl_memory_of(w, ir_ref_of(index, 0, 1))->name.size;
    if (insn->op == IR_LOAD_CONSTANT && ir_is_constant(w->program, insn->arg[1]))
        return wgsl_memory_of(w, insn->arg[0])->name.size + (ir_resource_of(w->program, insn->arg[0])->type ? 12 : 3);
    return 0;
}

/* Derivatives must not move under a `&&` or a guard. Other samples have a line of their own to be found by. */
static bool keeps_its_line(const struct ir_insn *insn)
{
    return (ir_ops[insn->op].traits & (IR_EFFECT | IR_CONVERGENT)) || insn->op == IR_OVERRIDE ||
           (insn->op >= IR_AT_CENTROID && insn->op <= IR_AT_OFFSET) || (insn->op >= IR_SAMPLE && insn->op <= IR_GATHER);
}

static void choose_form(const struct wgsl_writer *w, uint32_t index, uint32_t node)
{
    const struct ir_insn *insn = &w->program->insns.items[index];
    struct wgsl_value *value = &w->values[index];
    value->kind = insn->kind;
    if (insn->op == IR_PHI) {
        give_name(value, WGSL_VARIABLE);
        if (value->variable == index)
            place_variable(w, index);
        return;
    }
    if (insn->op >= IR_INPUT) {
        value->kind = (uint8_t)printed_kind(w, insn);
        unsigned length = leaf_length(w, insn, index);
        if (length) {
            value->length = (uint16_t)(length + OPERAND_LENGTH);
            value->uses = NAMED;
            return;
        }
    }

    value->length = (uint16_t)(fit_operands(w, insn) + OPERAND_LENGTH);
    value->is_tall = value->length > LINE_LENGTH + OPERAND_LENGTH;
    if (!value->uses) {
        value->form = ir_ops[insn->op].traits & IR_EFFECT ? WGSL_STATEMENT : WGSL_IN_PLACE;
    } else if (value->first < node || value->last >= w->steps[node].end) {
        give_name(value, WGSL_VARIABLE);
        value->first = min_u32(value->first, node);
        value->last = max_u32(value->last, node);
        place_variable(w, index);
    } else if (value->uses == NAMED || keeps_its_line(insn)) {
        give_name(value, WGSL_LET);
    }
}

static void choose_forms(const struct wgsl_writer *w)
{
    static const uint8_t constant_lengths[] = {0, 8, 20, 25, 30};
    for (uint32_t node = 0; node < w->tree->nodes.count; node++) {
        if (w->tree->nodes.items[node].kind != TREE_CODE)
            continue;
        const struct ir_block *block = &w->program->blocks.items[w->tree->nodes.items[node].block];
        for (uint32_t i = block->first; i < block->end; i++) {
            const struct ir_insn *insn = &w->program->insns.items[i];
            if (insn->op > IR_CONST)
                choose_form(w, i, node);
            else
                w->values[i].length = constant_lengths[insn->lanes];
        }
    }
}

/* ---- Nodes that print nothing ---- */

static bool is_silent_block(const struct wgsl_writer *w, const struct ir_block *block)
{
    for (uint32_t i = block->first; i < block->end; i++) {
        if (w->values[i].form != WGSL_IN_PLACE && w->program->insns.items[i].op != IR_PHI)
            return false;
    }
    return true;
}

static bool is_silent_edge(const struct wgsl_writer *w, const struct tree_node *edge)
{
    WGSL_FOR_PHIS(phi, w->program, &w->program->blocks.items[edge->block])
    {
        if (wgsl_copy_source(w, phi, edge->value))
            return false;
    }
    return true;
}

/* A jump is silent if control would get to the same place without it. */
static bool is_silent(const struct wgsl_writer *w, uint32_t index)
{
    const struct tree_node *node = &w->tree->nodes.items[index];
    uint32_t reached = w->steps[index + 1].reached;
    unsigned next = reached < w->tree->nodes.count ? w->tree->nodes.items[reached].kind : TREE_RETURN;
    switch (node->kind) {
    case TREE_CODE:
        return is_silent_block(w, &w->program->blocks.items[node->block]);
    case TREE_EDGE:
        return is_silent_edge(w, node);
    case TREE_CONTINUE:
        return next == TREE_END_LOOP;
    case TREE_BREAK:
        return next == TREE_CASE || next == TREE_DEFAULT || next == TREE_END_SWITCH;
    case TREE_RETURN:
        return next == TREE_RETURN && !w->has_outputs;
    default:
        return false;
    }
}

static void find_silent_nodes(const struct wgsl_writer *w)
{
    uint32_t count = w->tree->nodes.count;
    w->steps[count] = (struct wgsl_step){.visible = count, .reached = count};
    for (uint32_t i = count; i--;) {
        const struct tree_node *node = &w->tree->nodes.items[i];
        struct wgsl_step *step = &w->steps[i];
        bool silent = !step->variables && is_silent(w, i);
        step->visible = silent ? step[1].visible : i;
        step->reached = silent || node->kind == TREE_END_IF ? step[1].reached : i;
        if (node->kind == TREE_ELSE)
            step->reached = w->steps[node->next].reached;
    }
}

void wgsl_plan(struct wgsl_writer *w)
{
    w->values = WORK_ZEROED(w->work, struct wgsl_value, w->program->insns.count);
    w->steps = WORK_NEW(w->work, struct wgsl_step, w->tree->nodes.count + 1);
    count_uses(w);
    if (w->tree->direct && w->tree->depth)
        share_variables(w);
    choose_forms(w);
    find_silent_nodes(w);
}
