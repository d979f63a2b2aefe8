/* One walk over the tree, for all threads of a group at once, that keeps which words are sure to have been written.
 *
 * A value that follows from the thread's place in its group is computed for each thread, so an address or a test such
 * as `i < 16` is known exactly. What is learnt inside any other construct is forgotten at its end. A thread may read
 * its own words at once, and those of others after a barrier, which Direct3D obliges the whole group to reach. Local
 * arrays take the same walk with one thread, of which nothing is known. */
#include "legalize/unwritten.h"

#include "base/map.h"
#include "ir/builder.h"
#include "ir/construct.h"
#include "ir/eval.h"

#define MOST_STEPS 1000000U /* after which whatever is undecided counts as unwritten */
#define DEEPEST_VALUE 12U

struct word {
    uint32_t epoch; /* in which it was written, or 0 */
    uint32_t thread;
};

/* The words at one place in every element of an array. */
struct field {
    uint32_t written; /* how many of them are */
    uint32_t latest;  /* none has a later epoch */
};

struct memory {
    struct word *words; /* NULL unless the array is undecided */
    struct field *fields;
    uint32_t missing; /* how many words are not written */
    uint32_t latest;  /* no word has a later epoch */
};

struct write {
    struct memory *memory;
    struct word *word;
    struct field *field;
};

struct scope {
    const uint32_t *active; /* before it */
    const uint32_t *test;   /* of an if, where it is known */
    bool runs_if;
    uint32_t writes, epoch;
};

struct walk {
    struct work *work;
    const struct ir_program *program;
    bool *unwritten;
    enum ir_storage storage;
    uint32_t threads, undecided, steps;

    struct memory *memories;
    ARRAY_OF(const uint32_t *) columns; /* what each thread has in one component of a value, or NULL */
    struct map column_indices;          /* from that component */
    const uint32_t *active;             /* which threads may be here; NULL for all */
    uint32_t epoch;                     /* 1 more than the barriers on the way here */
    uint32_t doubts;                    /* the open constructs whose test is not known */
    bool returned;                      /* some thread may have, so no later write is sure */
    ARRAY_OF(struct write) writes;
};

/* ---- Values ---- */

static uint32_t *new_column(struct walk *w)
{
    w->steps += w->threads;
    return WORK_NEW(w->work, uint32_t, w->threads);
}

static const uint32_t *input_column(struct walk *w, const struct ir_insn *input, unsigned component)
{
    const uint32_t *size = w->program->interface.group_size;
    enum ir_system system = w->program->interface.varyings.items[input->imm].system;
    if (w->storage != IR_STORAGE_SHARED || (system != IR_SYSTEM_THREAD_INDEX && system != IR_SYSTEM_THREAD_IN_GROUP))
        return NULL;
    const uint32_t strides[3] = {1, size[0], size[0] * size[1]};
    uint32_t *column = new_column(w);
    for (uint32_t t = 0, end = w->threads; t < end; t++)
        column[t] = system == IR_SYSTEM_THREAD_INDEX ? t : t / strides[component] % size[component];
    return column;
}

static const uint32_t *column_of(struct walk *w, ir_ref ref, unsigned depth);

static const uint32_t *compute(struct walk *w, const struct ir_insn *insn, unsigned component, unsigned depth)
{
    if (insn->op == IR_INPUT)
        return input_column(w, insn, component);
    if (insn->op == IR_CONST || insn->op == IR_NOP) {
        uint32_t *column = new_column(w);
        for (uint32_t t = 0, end = w->threads, word = insn->arg[component]; t < end; t++)
            column[t] = word;
        return column;
    }
    if (!ir_rules_32[insn->op] || insn->flags & IR_SIZED || depth == DEEPEST_VALUE)
        return NULL;
    const uint32_t *in[4];
    for (unsigned i = 0; i < 4; i++) {
        ir_ref operand = insn->arg[i];
        in[i] = column_of(w, operand ? ir_slice(operand, min_u32(component, ir_width(operand) - 1), 1) : IR_NONE,
                          depth + 1);
        if (!in[i])
            return NULL;
    }
    uint32_t *column = new_column(w);
    for (uint32_t t = 0; t < w->threads; t++)
        column[t] = ir_rules_32[insn->op](in[0][t], in[1][t], in[2][t], in[3][t]);
    return column;
}

/* The first component of an operand in each thread, or NULL. An absent operand is 0. The recursion is bounded. */
static const uint32_t *column_of(struct walk *w, ir_ref ref, unsigned depth)
{
    if (w->steps > MOST_STEPS)
        return NULL;
    ref = ref ? ir_component_source(w->program, ref, 0) : IR_NONE;
    uint64_t key =
        !ref || ir_is_constant(w->program, ref) ? UINT64_C(1) << 32 | ir_constant_word(w->program, ref, 0) : ref;
    uint32_t index = map_get(&w->column_indices, key);
    if (index != MAP_ABSENT)
        return w->columns.items[index];
    const uint32_t *column = compute(w, ir_insn_of(w->program, ref), ir_component(ref, 0), depth);
    map_add(w->work, &w->column_indices, key, w->columns.count);
    return *ARRAY_PUSH(w->work, w->columns) = column;
}

/* ---- Accesses ---- */

static void decide(struct walk *w, uint32_t array, bool unwritten)
{
    w->memories[array].words = NULL;
    w->unwritten[array] = unwritten;
    w->undecided--;
}

static bool is_active(const struct walk *w, uint32_t thread)
{
    return !w->active || w->active[thread];
}

static void note_store(struct walk *w, const struct ir_insn *store, const struct ir_array *array, struct memory *memory)
{
    const uint32_t *elements = column_of(w, store->element, 0), *firsts = column_of(w, store->word, 0);
    const uint32_t *when = ir_when(store) ? column_of(w, ir_when(store), 0) : NULL;
    uint32_t count = ir_width(store->data);
    if (!elements || !firsts || (ir_when(store) && !when) || w->returned)
        return;
    const uint32_t threads = w->threads, epoch = w->epoch, length = array->length, stride = array->stride;
    const bool undoes = w->doubts;
    uint32_t missing = memory->missing;
    for (uint32_t t = 0; t < threads; t++) {
        if (!is_active(w, t) || (when && !when[t]) || elements[t] >= length || (uint64_t)firsts[t] + count > stride)
            continue;
        struct word *word = &memory->words[elements[t] * stride + firsts[t]];
        struct field *field = &memory->fields[firsts[t]];
        for (const struct word *end = word + count; word < end; word++, field++) {
            if (word->epoch)
                continue;
            *word = (struct word){epoch, t};
            *field = (struct field){field->written + 1, max_u32(field->latest, epoch)};
            missing--;
            if (undoes)
                *ARRAY_PUSH(w->work, w->writes) = (struct write){memory, word, field};
        }
    }
    memory->missing = missing;
    memory->latest = max_u32(memory->latest, epoch);
}

/* Whether the words of a thread's read are all written, in one element. `thread` may be UINT32_MAX, for any. */
static bool sees(struct walk *w, const struct word *element, uint32_t first, uint32_t last, uint32_t thread)
{
    for (uint32_t i = first; i <= last; i++, w->steps++) {
        if (!element[i].epoch || (element[i].epoch == w->epoch && element[i].thread != thread && w->threads > 1))
            return false;
    }
    return true;
}

/* Whether a read is safe at any element and in any thread, which saves asking each. */
static bool reads_settled_fields(const struct walk *w, const struct ir_insn *read, const struct ir_array *array,
                                 const struct memory *memory)
{
    uint32_t first = ir_constant_or(w->program, read->word, UINT32_MAX);
    bool settled = (uint64_t)first + read->width <= array->stride;
    for (unsigned i = 0; settled && i < read->width; i++)
        settled = memory->fields[first + i].written == array->length && memory->fields[first + i].latest < w->epoch;
    return settled;
}

static bool follows_writes(struct walk *w, const struct ir_insn *read, const struct ir_array *array,
                           const struct memory *memory)
{
    const uint32_t *elements = column_of(w, read->element, 0), *firsts = column_of(w, read->word, 0);
    uint32_t last_element = array->length - 1, last_first = array->stride - read->width;
    if (elements && firsts) {
        for (uint32_t t = 0; t < w->threads; t++) {
            const struct word *element = &memory->words[(size_t)min_u32(elements[t], last_element) * array->stride];
            uint32_t first = min_u32(firsts[t], last_first);
            if (is_active(w, t) && !sees(w, element, first, first + read->width - 1, t))
                return false;
        }
        return true;
    }
    uint32_t first = ir_constant_or(w->program, read->word, 0);
    uint32_t last = min_u32(ir_upper_bound(w->program, read->word), last_first) + read->width - 1;
    last_element = min_u32(ir_upper_bound(w->program, read->element), last_element);
    for (uint32_t i = 0; i <= last_element; i++) {
        if (!sees(w, &memory->words[(size_t)i * array->stride], first, last, UINT32_MAX))
            return false;
    }
    return true;
}

static void pass_barrier(struct walk *w)
{
    w->epoch++;
    for (uint32_t i = 0; !w->doubts && i < w->program->arrays.count; i++, w->steps++) {
        if (w->memories[i].words && !w->memories[i].missing)
            decide(w, i, false);
    }
}

static void walk_block(struct walk *w, const struct ir_block *block)
{
    const unsigned waits = IR_BARRIER_WAIT | IR_BARRIER_SHARED;
    for (uint32_t i = block->first; i < block->end && w->steps <= MOST_STEPS; i++) {
        const struct ir_insn *insn = &w->program->insns.items[i];
        if (insn->op == IR_BARRIER && (insn->imm & waits) == waits && !w->active)
            pass_barrier(w);
        if (insn->op != IR_LOAD && insn->op != IR_STORE && insn->op != IR_ATOMIC)
            continue;
        const struct ir_array *array = ir_array_of(w->program, insn->handle);
        uint32_t number = ir_insn_of(w->program, insn->handle)->imm;
        if (!array || !w->memories[number].words)
            continue;
        struct memory *memory = &w->memories[number];
        if (!memory->missing && (insn->op == IR_STORE || memory->latest < w->epoch))
            continue;
        w->steps += w->threads;
        if (insn->op == IR_STORE)
            note_store(w, insn, array, memory);
        else if (!reads_settled_fields(w, insn, array, memory) && !follows_writes(w, insn, array, memory))
            decide(w, number, true);
    }
}

/* ---- Flow ---- */

static void enter_arm(struct walk *w, const struct scope *scope, bool first)
{
    uint32_t *active = new_column(w);
    for (uint32_t t = 0; t < w->threads; t++)
        active[t] = (!scope->active || scope->active[t]) && (scope->test[t] != 0) == (scope->runs_if == first);
    w->active = active;
}

static void open_scope(struct walk *w, struct scope *scope, const struct tree_node *node)
{
    bool has_test = node->kind == TREE_IF && node->condition;
    *scope = (struct scope){w->active, has_test ? column_of(w, node->condition, 0) : NULL, node->test == TREE_TRUE,
                            w->writes.count, w->epoch};
    if (scope->test)
        enter_arm(w, scope, true);
    else
        w->doubts++;
}

static void leave_arm(struct walk *w, const struct scope *scope)
{
    w->active = scope->active;
    if (scope->test)
        return;
    w->epoch = scope->epoch;
    while (w->writes.count > scope->writes) {
        const struct write *write = &w->writes.items[--w->writes.count];
        write->word->epoch = 0;
        write->field->written--;
        write->memory->missing++;
    }
}

static void walk_tree(struct walk *w, const struct tree *tree)
{
    struct scope *scope = WORK_ZEROED(w->work, struct scope, (size_t)tree->depth + 1);
    for (uint32_t i = 0; i < tree->nodes.count && w->undecided && w->steps <= MOST_STEPS; i++) {
        const struct tree_node *node = &tree->nodes.items[i];
        if (node->kind == TREE_CODE) {
            walk_block(w, &w->program->blocks.items[node->block]);
        } else if (tree_opens(node->kind)) {
            open_scope(w, ++scope, node);
        } else if (tree_divides(node->kind)) {
            leave_arm(w, scope);
            if (scope->test)
                enter_arm(w, scope, false);
        } else if (tree_closes(node->kind)) {
            leave_arm(w, scope);
            w->doubts -= !scope->test;
            scope--;
        } else if (node->kind == TREE_RETURN) {
            w->returned = w->threads > 1;
        }
    }
    for (uint32_t i = 0; w->undecided; i++) {
        if (w->memories[i].words)
            decide(w, i, w->steps > MOST_STEPS);
    }
}

/* ---- Arrays ---- */

static bool is_in_doubt(const struct ir_array *array, uint32_t longest_zeroed)
{
    return array->access & (IR_ACCESS_READ | IR_ACCESS_ATOMIC) &&
           (array->storage == IR_STORAGE_SHARED ||
            (array->storage == IR_STORAGE_LOCAL && array->length > longest_zeroed));
}

static void walk_storage(struct walk w, const struct tree *tree, uint32_t longest_zeroed)
{
    w.memories = WORK_ZEROED(w.work, struct memory, w.program->arrays.count);
    for (uint32_t i = 0; i < w.program->arrays.count; i++) {
        const struct ir_array *array = &w.program->arrays.items[i];
        if (array->storage != w.storage || !is_in_doubt(array, longest_zeroed))
            continue;
        uint32_t count = array->length * array->stride;
        struct memory *memory = &w.memories[i];
        struct field *fields = WORK_ZEROED(w.work, struct field, array->stride);
        *memory = (struct memory){WORK_ZEROED(w.work, struct word, count), fields, count, w.epoch};
        while (w.storage == IR_STORAGE_LOCAL && memory->missing > count - array->stride)
            memory->words[--memory->missing].epoch = w.epoch;
        w.undecided++;
    }
    ARRAY_START(w.work, w.columns, 16);
    walk_tree(&w, tree);
}

const bool *unwritten_find_arrays(struct work *work, const struct ir_program *program, uint32_t longest_zeroed)
{
    uint32_t count = program->arrays.count, first = 0;
    while (first < count && !is_in_doubt(&program->arrays.items[first], longest_zeroed))
        first++;
    if (first == count)
        return NULL;

    const struct tree *tree = structurize(work, program);
    const uint32_t *size = program->interface.group_size;
    struct walk w = {work, program, WORK_ZEROED(work, bool, count), IR_STORAGE_LOCAL, .threads = 1, .epoch = 1};
    walk_storage(w, tree, longest_zeroed);
    w.storage = IR_STORAGE_SHARED;
    w.threads = max_u32(size[0] * size[1] * size[2], 1);
    walk_storage(w, tree, longest_zeroed);
    return memchr(w.unwritten, true, count) ? w.unwritten : NULL;
}
