/* Predication. A thread that would branch stays in line instead, and its state names the node at which it resumes:
 *
 *     if c { A } else { B }        if state == 0 { if !c { state = 1 } }
 *                                  if state == 0 { A; state = 2 }
 *                                  if state == 1 { state = 0 }
 *                                  if state == 0 { B }
 *                                  if state == 2 { state = 0 }
 *
 * Ifs and switches thus cost no depth, a barrier can stand outside every guard, and threads still come together where
 * they did, which a switch in a loop would not give. A loop stays one, and if it has a barrier it repeats until the
 * whole group has left it. Only when loops alone are too deep does one borrow the loop around it. A statement that
 * needs none of this is copied whole. */
#include "legalize/predicate.h"

#include "legalize/rewrite.h"

/* In levels: what flattening leaves free for loops where it starts, and for guards inside its innermost loop. */
#define ROOM_FOR_LOOPS 12
#define ROOM_FOR_GUARDS 4

/* The other states are these plus the index of a node. */
enum { RUNNING, LEFT_BY_BREAK, LEFT_BY_CONTINUE, LEFT_BY_RETURN, AT_NODE };

/* A construct that is being taken apart. */
struct part {
    uint32_t node;
    uint32_t on_break, on_continue; /* the states for those */
    bool borrows;                   /* a loop that repeats by going round the one outside */
};

struct predication {
    struct rewrite r;
    const struct tree_node *nodes;
    const struct statement *statements;
    bool for_barriers;

    ARRAY_OF(struct part) parts;
    bool *awaited; /* by state: some thread may have it */
    bool parted;   /* until some thread may have stopped, nothing needs a guard */
    bool guarded;  /* an IF on RUNNING is open */
    bool stopped;  /* no thread is running here */
    bool borrowed;
};

/* ---- Guards ---- */

static void guard(struct predication *p)
{
    if (p->parted && !p->guarded)
        rewrite_if_state(&p->r, TREE_JUMP_IS, RUNNING);
    p->guarded = p->parted;
}

static void unguard(struct predication *p)
{
    if (p->guarded)
        rewrite_add_plain(&p->r, TREE_END_IF);
    p->guarded = false;
}

static void set_state(struct predication *p, uint32_t state)
{
    rewrite_set_state(&p->r, state);
    p->awaited[state] = p->parted = true;
}

/* Stops the threads that are running. */
static void stop(struct predication *p, uint32_t state)
{
    if (!p->stopped) {
        guard(p);
        set_state(p, state);
    }
    unguard(p);
    p->stopped = true;
}

/* Lets the threads with this state run again, by way of `jump` unless that is TREE_CODE. */
static void resume(struct predication *p, uint32_t state, enum tree_kind jump)
{
    if (!p->awaited[state])
        return;
    unguard(p);
    rewrite_if_state(&p->r, TREE_JUMP_IS, state);
    rewrite_set_state(&p->r, RUNNING);
    if (jump != TREE_CODE)
        rewrite_add_plain(&p->r, jump);
    rewrite_add_plain(&p->r, TREE_END_IF);
    p->awaited[state] = p->stopped = false;
}

static void copy(struct predication *p, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end; i++)
        rewrite_add(&p->r, p->nodes[i]);
}

/* ---- Constructs ---- */

static void open_if(struct predication *p, uint32_t index)
{
    guard(p);
    rewrite_add(&p->r, p->nodes[index]);
    rewrite_add_plain(&p->r, TREE_ELSE);
    set_state(p, AT_NODE + p->nodes[index].next);
    rewrite_add_plain(&p->r, TREE_END_IF);
    unguard(p);
}

/* The last of the labels in a row stands for their body. */
static uint32_t body_of(const struct predication *p, uint32_t label)
{
    while (tree_is_label(p->nodes[label + 1].kind))
        label++;
    return label;
}

static void end_choice(struct predication *p)
{
    rewrite_add_plain(&p->r, TREE_DEFAULT);
    rewrite_add_plain(&p->r, TREE_BREAK);
    rewrite_add_plain(&p->r, TREE_END_SWITCH);
}

/* Chooses the state with as many switches as the labels need. */
static void open_switch(struct predication *p, uint32_t index)
{
    uint32_t label = index + 1;
    while (p->nodes[label].kind != TREE_DEFAULT)
        label = p->nodes[label].next;
    guard(p);
    set_state(p, AT_NODE + body_of(p, label));

    uint32_t labels = 0, body = 0;
    for (label = index + 1; p->nodes[label].kind != TREE_END_SWITCH; label = p->nodes[label].next) {
        body = label > body ? body_of(p, label) : body;
        if (p->nodes[label].kind == TREE_DEFAULT)
            continue;
        if (labels++ == 0)
            rewrite_add(&p->r, p->nodes[index]);
        rewrite_add(&p->r, p->nodes[label]);
        bool full = labels + 1 == p->r.limits->labels;
        if (full || p->nodes[label + 1].kind != TREE_CASE)
            set_state(p, AT_NODE + body);
        if (full) {
            end_choice(p);
            labels = 0;
        }
    }
    if (labels)
        end_choice(p);
    unguard(p);
    p->stopped = true;
}

static bool has_room(const struct predication *p, uint32_t levels)
{
    return p->r.depth + levels * p->r.limits->cost <= p->r.limits->depth;
}

static void open_loop(struct predication *p, struct part *part)
{
    unguard(p);
    p->parted = true;
    part->borrows = !p->for_barriers && !has_room(p, ROOM_FOR_GUARDS + 1);
    p->borrowed |= part->borrows;
    p->awaited[part->on_continue] = part->borrows;
    if (part->borrows)
        resume(p, part->on_continue, TREE_CODE);
    else
        rewrite_add_plain(&p->r, TREE_LOOP);
}

static void close_loop(struct predication *p, const struct part *part)
{
    if (part->borrows) {
        stop(p, part->on_continue);
        rewrite_if_state(&p->r, TREE_JUMP_IS, part->on_continue);
        rewrite_add_plain(&p->r, TREE_CONTINUE);
        rewrite_add_plain(&p->r, TREE_END_IF);
        return;
    }
    resume(p, part->on_continue, TREE_CODE);
    unguard(p);
    if (p->for_barriers && p->statements[part->node].traits & SURVEY_WAITS)
        rewrite_if_no_state_is_zero(&p->r);
    else
        rewrite_if_state(&p->r, TREE_JUMP_IS_NOT, RUNNING);
    rewrite_add_plain(&p->r, TREE_BREAK);
    rewrite_add_plain(&p->r, TREE_END_IF);
    rewrite_add_plain(&p->r, TREE_END_LOOP);
    p->stopped = true;
}

static uint32_t state_after(const struct predication *p, uint32_t construct)
{
    return AT_NODE + p->statements[construct].end - 1;
}

static void open_part(struct predication *p, uint32_t index)
{
    enum tree_kind kind = p->nodes[index].kind;
    struct part part = ARRAY_LAST(p->parts);
    part.node = index;
    if (kind != TREE_IF)
        part.on_break = state_after(p, index);
    if (kind == TREE_LOOP) {
        part.on_continue = AT_NODE + index;
        open_loop(p, &part);
    } else if (kind == TREE_IF) {
        open_if(p, index);
    } else {
        open_switch(p, index);
    }
    *ARRAY_PUSH(p->r.work, p->parts) = part;
}

/* ---- Statements ---- */

static void add_code(struct predication *p, uint32_t block)
{
    rewrite_add(&p->r, (struct tree_node){.kind = TREE_CODE, .block = block});
}

static void free_barriers(struct predication *p, uint32_t block)
{
    const struct ir_program *program = p->r.b.program;
    uint32_t end = program->blocks.items[block].end;
    for (uint32_t value = program->blocks.items[block].first; value < end; value++) {
        if (program->insns.items[value].op != IR_BARRIER)
            continue;
        uint32_t barrier = rewrite_split_block(&p->r, block, value);
        guard(p);
        add_code(p, block);
        unguard(p);
        block = rewrite_split_block(&p->r, barrier, value + 1);
        add_code(p, barrier);
    }
    guard(p);
    add_code(p, block);
}

static uint32_t state_for(const struct predication *p, enum tree_kind jump)
{
    const struct part *part = &ARRAY_LAST(p->parts);
    return jump == TREE_RETURN ? LEFT_BY_RETURN : jump == TREE_BREAK ? part->on_break : part->on_continue;
}

/* Whether this is an IF with no barrier and one arm, which leaves with its last node and not before. */
static bool is_way_out(const struct predication *p, uint32_t index)
{
    const struct tree_node *node = &p->nodes[index];
    if (node->kind != TREE_IF || p->nodes[node->next].kind != TREE_END_IF || p->statements[index].traits & SURVEY_WAITS)
        return false;
    uint32_t inner = index + 1;
    while (inner < node->next && !(p->statements[inner].traits & SURVEY_LEAVES))
        inner = p->statements[inner].end;
    return inner + 1 == node->next;
}

static void take_way_out(struct predication *p, uint32_t index)
{
    uint32_t last = p->nodes[index].next - 1;
    guard(p);
    copy(p, index, last);
    set_state(p, state_for(p, p->nodes[last].kind));
    rewrite_add_plain(&p->r, TREE_END_IF);
    unguard(p);
}

static bool can_stay_whole(const struct predication *p, const struct statement *statement)
{
    if (p->for_barriers)
        return !(statement->traits & (SURVEY_LEAVES | SURVEY_WAITS));
    uint32_t depth = p->r.depth + (p->guarded ? 0 : p->r.limits->cost);
    return !(statement->traits & (SURVEY_BREAKS | SURVEY_CONTINUES | SURVEY_WIDE_SWITCH)) &&
           depth + statement->height <= p->r.limits->depth;
}

/* Returns the index of the next node to look at. */
static uint32_t predicate_node(struct predication *p, uint32_t index)
{
    enum tree_kind kind = p->nodes[index].kind;
    const struct part *part = &ARRAY_LAST(p->parts);
    if (tree_divides(kind) || tree_closes(kind)) {
        if (kind == TREE_ELSE)
            stop(p, state_after(p, part->node));
        else if (kind == TREE_END_LOOP)
            close_loop(p, part);
        resume(p, AT_NODE + index, TREE_CODE);
        p->parts.count -= tree_closes(kind);
    } else if (kind == TREE_CODE && p->for_barriers) {
        free_barriers(p, p->nodes[index].block);
    } else if (can_stay_whole(p, &p->statements[index])) {
        guard(p);
        copy(p, index, p->statements[index].end);
        p->stopped = !p->r.live;
        if (p->stopped)
            unguard(p);
        return p->statements[index].end;
    } else if (p->for_barriers && is_way_out(p, index)) {
        take_way_out(p, index);
        return p->statements[index].end;
    } else if (tree_opens(kind)) {
        open_part(p, index);
    } else {
        stop(p, state_for(p, kind));
    }
    return index + 1;
}

static void predicate(struct predication *p, uint32_t first, uint32_t end)
{
    p->parted = p->stopped = false;
    while (first < end)
        first = predicate_node(p, first);
    unguard(p);
    resume(p, LEFT_BY_BREAK, TREE_BREAK);
    resume(p, LEFT_BY_CONTINUE, TREE_CONTINUE);
    resume(p, LEFT_BY_RETURN, TREE_RETURN);
}

static struct predication start(struct work *work, struct ir_program *program, const struct tree *tree,
                                const struct limits *limits, const struct statement *statements)
{
    struct predication p = {.r = rewrite_start(work, program, tree, limits),
                            .nodes = tree->nodes.items,
                            .statements = statements,
                            .awaited = WORK_ZEROED(work, bool, (size_t)AT_NODE + tree->nodes.count)};
    *ARRAY_PUSH(work, p.parts) = (struct part){.on_break = LEFT_BY_BREAK, .on_continue = LEFT_BY_CONTINUE};
    return p;
}

struct tree *predicate_barriers(struct work *work, struct ir_program *program, const struct tree *tree,
                                const struct limits *limits, uint32_t first, uint32_t end)
{
    struct predication p = start(work, program, tree, limits, survey_tree(work, program, tree, limits));
    p.for_barriers = true;
    copy(&p, 0, first);
    predicate(&p, first, end);
    copy(&p, end, tree->nodes.count);
    return rewrite_finish(&p.r);
}

/* Whether flattening has to start at this statement. It waits as long as it can. */
static bool starts_flattening(const struct predication *p, const struct statement *statement)
{
    const struct limits *limits = p->r.limits;
    if (statement->labels > limits->labels)
        return true;
    bool too_deep = p->r.depth + statement->height > limits->depth;
    return (too_deep || statement->traits & SURVEY_WIDE_SWITCH) && !has_room(p, ROOM_FOR_LOOPS + ROOM_FOR_GUARDS);
}

static void flatten(struct predication *p, uint32_t index)
{
    const struct statement *statement = &p->statements[index];
    p->borrowed = false;
    predicate(p, index, statement->end);
    work_note(p->r.work, DXL_NOTE_APPROXIMATION, "%s: that part is flattened, and may run more slowly",
              statement->traits & SURVEY_WIDE_SWITCH ? "a switch has more cases than the target allows"
                                                     : "control flow nests more deeply than the target allows");
    if (p->borrowed && statement->traits & SURVEY_WAITS)
        work_fail(p->r.work, DXL_ERROR_UNSUPPORTED, "loops nest more deeply around a barrier than the target allows");
    if (p->borrowed && p->r.b.program->traits & IR_CONVERGENT)
        work_note(p->r.work, DXL_NOTE_APPROXIMATION,
                  "loops nest more deeply than the target allows: derivatives after the inner ones may be wrong");
}

struct tree *predicate_to_fit(struct work *work, struct ir_program *program, struct tree *tree,
                              const struct limits *limits)
{
    const struct statement *statements = survey_tree(work, program, tree, limits);
    const struct statement *whole = &statements[tree->nodes.count];
    if (whole->height <= limits->depth && !(whole->traits & SURVEY_WIDE_SWITCH))
        return tree;

    struct predication p = start(work, program, tree, limits, statements);
    for (uint32_t i = 0; i < tree->nodes.count;) {
        if (starts_flattening(&p, &statements[i])) {
            flatten(&p, i);
            i = statements[i].end;
        } else {
            rewrite_add(&p.r, p.nodes[i++]);
        }
    }
    return rewrite_finish(&p.r);
}
