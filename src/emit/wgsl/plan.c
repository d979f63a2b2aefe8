/* Decides how each value is printed, where variables are declared, and which nodes print nothing.
 *
 * A run is a stretch of the tree with no effect, copy or change of control in it. A value with one use in its own run
 * may be printed in place, since nothing that it reads can have changed on the way; one that reads no written memory
 * may also pass the effects of its block. Any other value is a `let` if its
 * uses lie in its scope, and else a `var`. */
#include "emit/wgsl/memory.h"

#define NO_OWNER UINT32_MAX
#define LINE_LENGTH 130 /* that an expression should keep to. wgsl_wrap() breaks it into lines */
#define OFTEN 4         /* the uses from which an input or a member gets a shorter name */
#define NAME_LENGTH 3
#define OPERAND_LENGTH 3 /* for a separator, and half a swizzle */

#define NAMED (NAME_LENGTH + OPERAND_LENGTH)
#define STIR 0x9e3779b1U

/* What the plan needs to know of each operation. */
struct op_row {
    uint64_t summary; /* besides its operands */
    bool is_arithmetic;
    bool is_plain; /* arithmetic, or the call of a routine */
    bool ends_run;
    bool keeps_its_line;
};

#define OWN 7
#define CONVERT 4
#define PREFIX(text) 0
#define INFIX(text) 0
#define CALL(text) (sizeof(text) - 2)
#define IS_BUILT_IN(op, traits) ((((traits)&IR_TEXTURE) && !((traits) & (IR_READS | IR_EFFECT))) || (op) == IR_RESIDENT)
#define OWN_LENGTH(op, traits, own) \
    ((own) + (IS_BUILT_IN(op, traits) ? sizeof "texture" : (op) == IR_CALL ? sizeof "exact" : 0))

#define IS_BOUND(op, traits) (((traits) & (IR_EFFECT | IR_VARYING | IR_INTERPOLATES)) || (op) == IR_OVERRIDE)
#define SUMMARY(op, traits, own)                                                                                 \
    (OWN_LENGTH(op, traits, own) + (((traits)&IR_READS) != 0) * WGSL_READS + IS_BOUND(op, traits) * WGSL_BOUND + \
     WGSL_OPERATIONS + (op) * (op) * (uint64_t)STIR * WGSL_SHAPE)

/* Nothing reads an output back. */
#define ENDS_RUN(op, traits) (((traits)&IR_EFFECT) && (op) != IR_OUTPUT)

/* Derivatives must not move under a `&&` or a guard. */
#define KEEPS_ITS_LINE(op, traits) (((traits) & (IR_EFFECT | IR_CONVERGENT | IR_INTERPOLATES)) || (op) == IR_OVERRIDE)

static const struct op_row op_rows[IR_OP_COUNT] = {
#define X(name, text, kind, operands, traits, spirv, wgsl)                                                    \
    {SUMMARY(IR_##name, traits, wgsl), ((traits)&IR_FOLDS) != 0, ((traits)&IR_FOLDS) || IR_##name == IR_CALL, \
     ENDS_RUN(IR_##name, traits), KEEPS_ITS_LINE(IR_##name, traits)},
    IR_OPS(X)
#undef X
};

struct position {
    uint32_t node, run;
};

struct uses {
    struct position last; /* of a phi, that may also be where it is given a value */
    uint32_t count;       /* more than one for whatever needs a name */
    ir_ref ref;           /* as the last one names it */
};

/* An absent operand leads to the nop at index 0, so the first three are visited without a test. */
struct plan {
    const struct wgsl_writer *w;
    struct uses *uses;
    uint64_t *summaries; /* of each value as an operand */
    uint32_t *unlisted;  /* room for the lists that are still to be made, which share no value */
};

static bool has_more_operands(const struct ir_insn *insn)
{
    return insn->arg[3] | insn->arg[4] | insn->arg[5];
}

static inline uint64_t shape_of_word(uint32_t word)
{
    return (word ^ word >> 16) * (uint64_t)STIR * WGSL_SHAPE;
}

/* The summary of an input, a handle or a fixed register. */
static uint64_t summary_of_leaf(const struct plan *plan, const struct ir_insn *leaf, unsigned length)
{
    const struct ir_program *program = plan->w->program;
    bool is_bound =
        leaf->op == IR_INPUT || (leaf->op == IR_ARRAY && program->arrays.items[leaf->imm].storage == IR_STORAGE_LOCAL);
    uint32_t address =
        ir_insn_of(program, leaf->element)->words[0] + ((uint32_t)ir_insn_of(program, leaf->x)->imm << 12);
    return length + OPERAND_LENGTH + is_bound * WGSL_BOUND + shape_of_word(address + leaf->imm + 1);
}

static void list_phis(struct plan *plan)
{
    const struct ir_program *program = plan->w->program;
    const struct ir_insn *insns = program->insns.items;
    for (uint32_t number = 0; number < program->blocks.count; number++) {
        const struct ir_block *block = &program->blocks.items[number];
        uint32_t *items = plan->unlisted, count = 0;
        for (uint32_t i = block->first; i < block->end && ir_has(&insns[i], IR_NO_CODE); i++) {
            items[count] = i;
            count += insns[i].op == IR_PHI;
        }
        plan->w->phis[number] = (struct wgsl_list){items, count};
        plan->unlisted += count;
    }
}

static inline ir_ref phi_source(const struct ir_program *program, uint32_t phi, uint32_t slot)
{
    return ir_phi_sources(program, &program->insns.items[phi])[slot];
}

/* ---- Uses ---- */

struct walk {
    struct position at;
    uint32_t owner, end;
};

static inline void use(struct uses *all, struct position at, ir_ref ref)
{
    struct uses *uses = &all[ir_value(ref)];
    uses->last = at;
    uses->count++;
    uses->ref = ref;
}

static void use_again(const struct plan *plan, ir_ref ref)
{
    plan->uses[ir_value(ref)].count++;
}

static void settle_store(const struct plan *plan, const struct ir_insn *store)
{
    const struct ir_array *array = ir_array_of(plan->w->program, store->handle);
    unsigned width = ir_width(store->data);
    if (array && array->storage == IR_STORAGE_LOCAL && width > 1 && width < array->stride) {
        use_again(plan, store->element);
        use_again(plan, store->data);
    }
}

static unsigned settle_register(const struct wgsl_writer *w, const struct ir_insn *load, struct wgsl_value *value)
{
    if (!ir_is_constant(w->program, load->element))
        return 0;
    const struct wgsl_memory *memory = wgsl_memory_of(w, load->handle);
    if (memory->resource->type) {
        value->kind = IR_VOID;
        return memory->name.size + 12;
    }
    value->kind = memory->members ? memory->members[ir_constant_word(w->program, load->element, 0)] : memory->kind;
    if (!memory->members && value->kind == IR_U32 && load->kind == IR_F32) /* an accessor makes the cast */
        value->kind = IR_F32;
    return memory->name.size + 3;
}

static void note_user(const struct wgsl_writer *w, const struct ir_insn *insn, uint32_t index)
{
    if (insn->op == IR_OUTPUT) {
        const struct ir_insn *whole = ir_insn_of(w->program, insn->written);
        w->values[ir_value(insn->written)].user = index;
        if (whole->op == IR_CONSTRUCT && ir_width(whole->x) == 3)
            w->values[ir_value(whole->x)].user = index;
    } else if (ir_has(insn, IR_MEMORY)) {
        w->values[ir_value(ir_has(insn, IR_SAMPLER) ? insn->coordinates
                           : insn->element          ? insn->element
                                                    : insn->word)]
            .user = index;
    }
}

/* For an operation that is not arithmetic: settles its kind, and counts the operands that are printed more than once.
 * Returns its length if it is as good as a name wherever it is used, and else 0. */
static unsigned settle_access(const struct plan *plan, uint32_t index)
{
    const struct wgsl_writer *w = plan->w;
    const struct ir_insn *insn = &w->program->insns.items[index];
    struct wgsl_value *value = &w->values[index];
    note_user(w, insn, index);
    switch (insn->op) {
    case IR_INPUT:
        value->kind = w->ports[insn->imm].kind;
        return w->ports[insn->imm].name.size;
    case IR_RESOURCE:
    case IR_ARRAY:
        return wgsl_memory_of(w, ir_ref_of(index, 0, 1))->name.size;
    case IR_LOAD_CONSTANT:
        return settle_register(w, insn, value);
    case IR_OVERRIDE:
        value->kind = w->program->interface.overrides.items[insn->imm].kind;
        break;
    case IR_ATOMIC:
        value->kind = IR_U32;
        break;
    case IR_STORE:
        settle_store(plan, insn);
        break;
    case IR_OUTPUT:
        if (w->program->interface.varyings.items[insn->imm].system == IR_SYSTEM_CLIP_DISTANCE)
            use_again(plan, insn->written);
        break;
    default:
        if ((insn->op == IR_WRITE || ir_has(insn, IR_TAPS)) &&
            ir_shapes[ir_resource_of(w->program, insn->handle)->shape].arrayed)
            use_again(plan, insn->op == IR_WRITE ? insn->address : insn->coordinates);
    }
    return 0;
}

/* Lists as the node's statements all that might become one, and leaves in each `mark` the run in which it is computed.
 * Returns the run in which the block ends. */
static uint32_t count_block(struct plan *plan, struct position at, const struct ir_block *block)
{
    static const uint8_t constant_lengths[] = {0, 8, 20, 25, 30};
    static const uint16_t wholes[] = {0, 0x4, 0x14, 0x64, 0x1e4}; /* x, xy, xyz and xyzw */
    struct uses *uses = plan->uses;
    uint32_t *listed = plan->unlisted;
    const struct ir_insn *insn = &plan->w->program->insns.items[block->first];
    struct wgsl_value *value = &plan->w->values[block->first];
    for (uint32_t i = block->first, end = block->end; i < end; i++, insn++, value++) {
        unsigned op = insn->op;
        value->whole = wholes[insn->width];
        value->kind = insn->kind;
        if (op == IR_NOP || op == IR_CONST || op == IR_PHI) {
            plan->summaries[i] = op == IR_PHI ? NAMED : constant_lengths[insn->width] + shape_of_word(insn->words[0]);
            continue;
        }
        unsigned length = op_rows[op].is_plain ? 0 : settle_access(plan, i);
        if (length) {
            plan->summaries[i] = summary_of_leaf(plan, insn, length);
            value->is_path = op == IR_LOAD_CONSTANT || (op == IR_INPUT && !plan->w->in_routine);
            *listed = i;
            listed += value->is_path;
            continue;
        }
        use(uses, at, insn->arg[0]);
        use(uses, at, insn->arg[1]);
        use(uses, at, insn->arg[2]);
        if (has_more_operands(insn)) {
            use(uses, at, insn->arg[3]);
            use(uses, at, insn->arg[4]);
            use(uses, at, insn->arg[5]);
        }
        /* Unless the tree is direct, a use may stand before the value, which then outlives any scope. */
        if (uses[i].count)
            value->form = WGSL_VARIABLE;
        at.run += op_rows[op].ends_run;
        value->mark = at.run;
        *listed++ = i;
    }
    plan->w->steps[at.node].statements = (struct wgsl_list){plan->unlisted, (uint32_t)(listed - plan->unlisted)};
    plan->unlisted = listed;
    return at.run;
}

static void count_edge(const struct plan *plan, struct position at, const struct tree_node *edge)
{
    struct wgsl_list phis = plan->w->phis[edge->block];
    for (uint32_t i = 0; i < phis.count; i++) {
        uint32_t phi = phis.items[i];
        struct wgsl_value *value = &plan->w->values[phi];
        use(plan->uses, at, phi_source(plan->w->program, phi, edge->value));
        plan->uses[phi].last = at;
        value->first = value->variable ? value->first : at.node;
        value->variable = phi;
    }
}

static void follow_scopes(const struct wgsl_writer *w, struct walk *walk, const struct tree_node *node)
{
    if (tree_opens(node->kind))
        walk->owner = walk->at.node;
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

static void count_uses(struct plan *plan)
{
    const struct wgsl_writer *w = plan->w;
    struct walk walk = {.at.run = 1, .owner = NO_OWNER, .end = w->tree->nodes.count};
    for (; walk.at.node < w->tree->nodes.count; walk.at.node++) {
        const struct tree_node *node = &w->tree->nodes.items[walk.at.node];
        w->steps[walk.at.node] = (struct wgsl_step){.owner = walk.owner, .end = walk.end};
        if (node->kind == TREE_CODE) {
            walk.at.run = count_block(plan, walk.at, &w->program->blocks.items[node->block]);
            continue;
        }
        if (node->kind == TREE_EDGE)
            count_edge(plan, walk.at, node);
        else if (node->kind == TREE_BREAK || (node->kind == TREE_RETURN && !w->has_outputs))
            mark_exit(w, walk.owner, node->kind == TREE_RETURN);
        else if (condition_of(node))
            use(plan->uses, walk.at, node->condition);
        follow_scopes(w, &walk, node);
        walk.at.run++;
    }
}

/* ---- Phis that share a variable ---- */

/* Any other value keeps its run there. */
static void mark_if_phi(const struct wgsl_writer *w, ir_ref ref, uint32_t mark)
{
    struct wgsl_value *value = &w->values[ir_value(ref)];
    value->mark = value->variable ? mark : value->mark;
}

static void mark_operands(const struct wgsl_writer *w, const struct ir_block *block, uint32_t mark)
{
    for (uint32_t i = block->first; i < block->end; i++) {
        const struct ir_insn *insn = &w->program->insns.items[i];
        for (unsigned k = 0; k < ir_ops[insn->op].operand_count; k++)
            mark_if_phi(w, insn->arg[k], mark);
    }
}

/* The phi of `block` that `ref` names whole, if it has this kind and a variable of its own. Else 0. */
static uint32_t whole_phi(const struct wgsl_writer *w, const struct ir_block *block, ir_ref ref, enum ir_kind kind)
{
    uint32_t index = ir_value(ref);
    bool fits = index >= block->first && index < block->end && w->values[index].variable == index &&
                wgsl_is_whole(w, ref) && ir_insn_of(w->program, ref)->kind == kind;
    return fits ? index : 0;
}

/* Where a block that merges arms leads straight into an edge, a phi that is only passed on there can be gathered in
 * the variable that it is passed to, unless the old value of that one is still read. So `if c { sum += x; }` needs no
 * second variable, and a chain of else-ifs only one. */
static void share_across(const struct plan *plan, uint32_t node, const struct ir_block *merge)
{
    const struct wgsl_writer *w = plan->w;
    const struct ir_program *program = w->program;
    const struct tree_node *edge = &w->tree->nodes.items[node];
    struct wgsl_list phis = w->phis[edge->block];
    uint32_t still_read = node;
    mark_operands(w, merge, still_read);
    for (uint32_t i = 0; i < phis.count; i++)
        mark_if_phi(w, phi_source(program, phis.items[i], edge->value), still_read);

    for (uint32_t i = 0; i < phis.count; i++) {
        uint32_t phi = phis.items[i];
        const struct ir_insn *insn = &program->insns.items[phi];
        uint32_t from = whole_phi(w, merge, ir_phi_sources(program, insn)[edge->value], insn->kind);
        struct wgsl_value *source = &w->values[from];
        struct wgsl_value *variable = &w->values[w->values[phi].variable];
        if (from && plan->uses[from].last.node == node && variable->mark != still_read) {
            source->variable = w->values[phi].variable;
            variable->first = min_u32(variable->first, source->first);
        }
    }
}

/* A phi after a loop can take over the variable of a phi at its head, if nothing reads that one after the loop. */
static void share_with_head(const struct plan *plan, uint32_t end)
{
    const struct wgsl_writer *w = plan->w;
    const struct ir_program *program = w->program;
    const struct tree_node *first = &w->tree->nodes.items[w->steps[end].owner + 1];
    const struct tree_node *after = &w->tree->nodes.items[end + 1];
    if (first->kind != TREE_CODE || after->kind != TREE_CODE)
        return;
    const struct ir_block *head = &program->blocks.items[first->block];
    struct wgsl_list phis = w->phis[after->block];
    for (uint32_t i = 0; i < phis.count; i++) {
        uint32_t phi = phis.items[i];
        const struct ir_insn *insn = &program->insns.items[phi];
        struct wgsl_value *value = &w->values[phi];
        for (uint32_t slot = 0; slot < insn->source_count && value->variable == phi; slot++) {
            uint32_t from = whole_phi(w, head, ir_phi_sources(program, insn)[slot], insn->kind);
            if (from && plan->uses[from].last.node < end) {
                value->variable = from;
                plan->uses[from].last.node = max_u32(plan->uses[phi].last.node, end);
            }
        }
    }
}

static void share_variables(const struct plan *plan)
{
    const struct wgsl_writer *w = plan->w;
    const struct tree_node *nodes = w->tree->nodes.items;
    for (uint32_t node = w->tree->nodes.count - 1; node >= 2; node--) {
        if (nodes[node - 1].kind == TREE_END_LOOP)
            share_with_head(plan, node - 1);
        if (nodes[node].kind != TREE_EDGE || nodes[node - 1].kind != TREE_CODE || nodes[node - 2].kind == TREE_LOOP)
            continue;
        uint32_t merge = nodes[node - 1].block;
        if (w->phis[merge].count && w->phis[nodes[node].block].count)
            share_across(plan, node, &w->program->blocks.items[merge]);
    }
}

ir_ref wgsl_copy_source(const struct wgsl_writer *w, uint32_t phi, uint32_t slot)
{
    ir_ref source = phi_source(w->program, phi, slot);
    bool in_place = w->values[ir_value(source)].variable == w->values[phi].variable && wgsl_is_whole(w, source);
    return in_place || w->values[phi].counts ? IR_NONE : source;
}

/* ---- Forms ---- */

/* Declares a variable as late as will do. Unless the tree is direct, a value may travel around any loop. */
static void place_variable(const struct plan *plan, uint32_t index)
{
    const struct wgsl_writer *w = plan->w;
    struct wgsl_value *value = &w->values[index];
    uint32_t node = w->tree->direct ? value->first : 0;
    while (w->steps[node].end <= plan->uses[index].last.node)
        node = w->steps[node].owner;
    value->variable = index;
    value->next = w->steps[node].variables;
    w->steps[node].variables = index;
}

static inline unsigned length_of(uint64_t summary)
{
    return WGSL_FIELD(summary, WGSL_LENGTH, WGSL_READS);
}

static inline bool reads_memory(uint64_t summary)
{
    return WGSL_FIELD(summary, WGSL_READS, WGSL_BOUND);
}

static inline uint64_t summarize(const uint64_t *summaries, const struct ir_insn *insn)
{
    const ir_ref *arg = insn->arg;
    uint64_t sum = op_rows[insn->op].summary + summaries[ir_value(arg[0])] + summaries[ir_value(arg[1])] +
                   summaries[ir_value(arg[2])];
    if (has_more_operands(insn))
        sum += WGSL_READS + summaries[ir_value(arg[3])] + summaries[ir_value(arg[4])] + summaries[ir_value(arg[5])];
    return sum;
}

static void give_name(const struct plan *plan, uint32_t index, enum wgsl_form form)
{
    plan->w->values[index].form = form;
    plan->w->values[index].is_inlined = false;
    plan->summaries[index] = NAMED + reads_memory(plan->summaries[index]) * WGSL_READS;
}

/* Names the longest operands until the rest fit on a line, and returns the summary of the whole. */
static uint64_t fit_operands(const struct plan *plan, const struct ir_insn *insn, uint64_t summary)
{
    struct wgsl_value *values = plan->w->values;
    for (; length_of(summary) > LINE_LENGTH && insn->op != IR_OUTPUT; summary = summarize(plan->summaries, insn)) {
        uint32_t movable = 0, longest = 0;
        for (unsigned k = 0; k < ir_ops[insn->op].operand_count; k++) {
            uint32_t operand = ir_value(insn->arg[k]);
            bool is_longer = length_of(plan->summaries[operand]) > length_of(plan->summaries[longest]);
            movable += values[operand].is_inlined;
            longest = (values[operand].is_inlined & is_longer) ? operand : longest;
        }
        /* A constructor may take a line for each operand instead. */
        if (!longest || (insn->op == IR_CONSTRUCT && movable > 1 && !values[longest].is_tall))
            break;
        give_name(plan, longest, WGSL_LET);
    }
    values[insn - plan->w->program->insns.items].is_tall = length_of(summary) > LINE_LENGTH;
    return summary;
}

static void make_variable(const struct plan *plan, uint32_t index, uint32_t node)
{
    give_name(plan, index, WGSL_VARIABLE);
    plan->w->values[index].first = node;
    plan->uses[index].last.node = max_u32(plan->uses[index].last.node, node);
    place_variable(plan, index);
}

static void place_phis(const struct plan *plan, struct wgsl_list phis)
{
    for (uint32_t i = 0; i < phis.count; i++) {
        struct wgsl_value *value = &plan->w->values[phis.items[i]];
        value->form = WGSL_VARIABLE;
        if (value->variable == phis.items[i])
            place_variable(plan, phis.items[i]);
    }
}

/* Whether the components that are read of an input or a fixed register are the first ones of a member or an element. */
static bool is_worth_a_name(const struct wgsl_writer *w, const struct ir_insn *path)
{
    if (!w->tree->direct)
        return false;
    if (path->op == IR_INPUT)
        return memchr(w->ports[path->imm].name.chars, '.', sizeof "in.") != NULL;
    const struct ir_type *type = ir_resource_of(w->program, path->handle)->type;
    if (!type)
        return ir_resource_of(w->program, path->handle)->role != IR_ROLE_DECLARED;
    struct ir_path member = ir_find_word(type, 4 * ir_constant_word(w->program, path->element, 0));
    return member.step_count == 1 && member.vector->size > highest_bit(path->read) && member.vector->kind == path->kind;
}

/* A sample that is only put out has that line. */
static void take_sample(const struct plan *plan, ir_ref written)
{
    struct wgsl_value *value = &plan->w->values[ir_value(written)];
    const struct uses *uses = &plan->uses[ir_value(written)];
    if (ir_has(ir_insn_of(plan->w->program, written), IR_TAPS) && value->form == WGSL_LET && uses->count == 1 &&
        uses->last.run == value->mark) {
        value->form = WGSL_IN_PLACE;
        value->is_inlined = true;
    }
}

static void choose_forms(const struct plan *plan, uint32_t node)
{
    const struct ir_insn *insns = plan->w->program->insns.items;
    const struct wgsl_step step = plan->w->steps[node];
    struct wgsl_value *values = plan->w->values;
    const struct uses *all_uses = plan->uses;
    uint64_t *summaries = plan->summaries;
    for (const uint32_t *at = step.statements.items, *end = at + step.statements.count; at < end; at++) {
        size_t index = *at;
        const struct ir_insn *insn = &insns[index];
        const struct uses *uses = &all_uses[index];
        struct wgsl_value *value = &values[index];
        if (value->is_path) {
            if (uses->count >= OFTEN && uses->last.node < step.end && is_worth_a_name(plan->w, insn))
                give_name(plan, *at, WGSL_LET);
            continue;
        }
        uint64_t summary = summarize(summaries, insn);
        if (length_of(summary) > LINE_LENGTH)
            summary = fit_operands(plan, insn, summary);
        if (value->form == WGSL_VARIABLE || uses->last.node >= step.end) {
            make_variable(plan, *at, node);
            continue;
        }
        if (!uses->count) {
            value->form = ir_ops[insn->op].traits & IR_EFFECT ? WGSL_STATEMENT : WGSL_IN_PLACE;
            if (insn->op == IR_OUTPUT)
                take_sample(plan, insn->written);
            continue;
        }
        /* Which it will be is hard to predict, so there is no branch. */
        bool whole =
            ((uses->ref & WGSL_SWIZZLE) == value->whole) | (insn->width == 1) | !op_rows[insn->op].is_arithmetic;
        bool stays = (uses->last.run == value->mark) | (!reads_memory(summary) & (uses->last.node - node <= 1));
        bool inlined = whole & (uses->count == 1) & stays & !op_rows[insn->op].keeps_its_line;
        inlined |= (insn->op == IR_FNEG) & (values[ir_value(insn->x)].form == WGSL_LET); /* as short as a name */
        value->summary = summary += (summary / WGSL_SHAPE + insn->imm) * ((STIR - 1) * WGSL_SHAPE);
        value->is_inlined = inlined;
        value->form = inlined ? WGSL_IN_PLACE : WGSL_LET;
        summaries[index] = ((summary - NAME_LENGTH) & (UINT64_C(0) - inlined)) + NAMED;
    }
}

/* ---- Counted loops ---- */

/* Whether only the loop has the phi's variable, which it counts by a constant step. The loop sets it after the other
 * copies into it, so its start must not depend on those. */
static bool is_counter(const struct plan *plan, uint32_t phi, uint32_t loop)
{
    const struct wgsl_writer *w = plan->w;
    const struct tree_node *entry = &w->tree->nodes.items[loop - 1];
    const struct wgsl_value *value = &w->values[phi];
    const struct wgsl_value *start = &w->values[ir_value(phi_source(w->program, phi, entry->value))];
    const struct ir_insn *next = ir_insn_of(w->program, phi_source(w->program, phi, !entry->value));
    return value->variable == phi && value->first == loop - 1 && plan->uses[phi].last.node < entry[1].next &&
           (value->kind == IR_U32 || value->kind == IR_I32) && value->whole == ir_ref_of(0, 0, 1) &&
           next->op == IR_IADD && next->x == ir_ref_of(phi, 0, 1) && ir_is_constant(w->program, next->y) &&
           (w->phis[entry->block].count == 1 || (start->form != WGSL_VARIABLE && !start->is_inlined));
}

/* A loop is a `for` if it has a counter, and its only way round ends its body. */
static void find_counter(const struct plan *plan, uint32_t loop)
{
    const struct wgsl_writer *w = plan->w;
    const struct tree_node *nodes = w->tree->nodes.items, *entry = &nodes[loop - 1],
                           *back = &nodes[nodes[loop].next - 1];
    back -= back->kind == TREE_CONTINUE;
    if (entry->kind != TREE_EDGE || back->kind != TREE_EDGE || back->block != entry->block ||
        back->value == entry->value || w->program->blocks.items[entry->block].slots != 2)
        return;
    for (const struct tree_node *node = &nodes[loop]; node < back;
         node = node->kind == TREE_LOOP && node > entry + 1 ? &nodes[node->next] : node + 1) {
        if (node->kind == TREE_CONTINUE)
            return;
    }
    struct wgsl_list phis = w->phis[entry->block];
    uint32_t *phi = phis.items;
    while (phi < phis.items + phis.count && !is_counter(plan, *phi, loop))
        phi++;
    if (phi == phis.items + phis.count)
        return;
    uint32_t outer = w->steps[loop].owner;
    while (outer != NO_OWNER && !w->steps[outer].counter)
        outer = w->steps[outer].owner;
    w->steps[loop].counter = *phi;
    w->values[*phi].counts = outer == NO_OWNER ? 1 : w->values[w->steps[outer].counter].counts % 3 + 1;
}

/* ---- Nodes that print nothing ---- */

/* Drops from the list what is printed in place. */
static void settle_statements(const struct wgsl_writer *w, struct wgsl_list *statements)
{
    const struct wgsl_value *values = w->values;
    uint32_t *items = statements->items, kept = 0;
    for (uint32_t i = 0, count = statements->count; i < count; i++) {
        items[kept] = items[i];
        kept += values[items[i]].form != WGSL_IN_PLACE;
    }
    statements->count = kept;
}

static bool is_silent_edge(const struct wgsl_writer *w, const struct tree_node *edge)
{
    struct wgsl_list phis = w->phis[edge->block];
    for (uint32_t i = 0; i < phis.count; i++) {
        if (wgsl_copy_source(w, phis.items[i], edge->value))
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
        return !w->steps[index].statements.count;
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
        if (node->kind == TREE_CODE)
            settle_statements(w, &step->statements);
        bool silent = !step->variables && is_silent(w, i);
        step->visible = silent ? step[1].visible : i;
        step->reached = silent || node->kind == TREE_END_IF ? step[1].reached : i;
        if (node->kind == TREE_ELSE)
            step->reached = w->steps[node->next].reached;
    }
}

void wgsl_plan(struct wgsl_writer *w)
{
    uint32_t count = w->program->insns.count;
    w->values = WORK_ZEROED(w->work, struct wgsl_value, count);
    w->callees = WORK_ZEROED(w->work, struct wgsl_name, w->program->callees.count);
    w->steps = WORK_NEW(w->work, struct wgsl_step, w->tree->nodes.count + 1);
    w->phis = WORK_NEW(w->work, struct wgsl_list, w->program->blocks.count);
    struct plan plan = {.w = w};
    plan.uses = WORK_ZEROED(w->work, struct uses, count);
    plan.summaries = WORK_ZEROED(w->work, uint64_t, count);
    plan.unlisted = WORK_NEW(w->work, uint32_t, count);
    list_phis(&plan);
    count_uses(&plan);
    plan.summaries[0] = 0; /* an absent operand */
    if (w->tree->direct && w->tree->depth)
        share_variables(&plan);
    for (uint32_t node = 0; node < w->tree->nodes.count; node++) {
        if (w->tree->nodes.items[node].kind == TREE_CODE) {
            place_phis(&plan, w->phis[w->tree->nodes.items[node].block]);
            choose_forms(&plan, node);
        }
    }
    for (uint32_t node = 1; w->tree->direct && w->tree->depth && node < w->tree->nodes.count; node++) {
        if (w->tree->nodes.items[node].kind == TREE_LOOP)
            find_counter(&plan, node);
    }
    find_silent_nodes(w);
}
