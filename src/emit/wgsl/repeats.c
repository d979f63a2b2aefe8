/* Direct3D's compiler inlines every function and unrolls many loops. Where that has left the same long expression in
 * many statements, it is written once, as a function of the values in which they differ.
 *
 * Expressions are compared as printed, with a number and a type in place of each value's name. So a function's text is
 * that of every statement which calls it, and no arithmetic changes. */
#include "base/hash.h"
#include "base/scan.h"
#include "emit/wgsl/memory.h"

#define FEWEST_REPEATS 3U
#define FEWEST_OPERATIONS 20U /* in all the statements of one function */
#define MOST_PARAMETERS 4U
#define MOST_FUNCTIONS 64U
#define PREFIX "compute_"

/* A value that has a name, which is `size` characters of the text. */
struct named {
    const char *chars;
    uint8_t size, kind, width;
};

/* An expression that reads nothing of `main` but its parameters. */
struct repeat {
    struct wgsl_span span;
    struct named parameters[MOST_PARAMETERS];
    uint32_t parameter_count, operations;
    uint32_t first; /* the repeat that has the same pattern before all others */

    /* Only of a first one. */
    dxl_bytes pattern;
    uint32_t count;
    struct wgsl_name function;
};

static struct named named_of(const struct wgsl_writer *w, uint32_t index)
{
    index = w->values[index].variable ? w->values[index].variable : index;
    const struct wgsl_value *value = &w->values[index];
    unsigned width = value->is_path ? ir_width(value->spelling.swizzle) : w->program->insns.items[index].width;
    return (struct named){w->text.chars.items + value->spelling.start, value->spelling.size, value->kind,
                          (uint8_t)width};
}

/* The count of parameters if none has this name. */
static uint32_t find_parameter(const struct repeat *repeat, const char *chars, size_t size)
{
    uint32_t i = 0;
    while (i < repeat->parameter_count &&
           (repeat->parameters[i].size != size || memcmp(repeat->parameters[i].chars, chars, size) != 0))
        i++;
    return i;
}

/* Finds the named values that an instruction is computed from. Returns false if they are too many. */
static bool gather(const struct wgsl_writer *w, struct repeat *repeat, const struct ir_insn *insn)
{
    for (unsigned k = 0; k < ir_ops[insn->op].operand_count; k++) {
        uint32_t index = ir_value(insn->arg[k]);
        const struct wgsl_value *value = &w->values[index];
        if (value->is_inlined) {
            if (!gather(w, repeat, &w->program->insns.items[index]))
                return false;
        } else if (value->form != WGSL_IN_PLACE) {
            struct named named = named_of(w, index);
            uint32_t at = 0;
            while (at < repeat->parameter_count && repeat->parameters[at].chars != named.chars)
                at++;
            if (at == MOST_PARAMETERS)
                return false;
            repeat->parameters[at] = named;
            repeat->parameter_count += at == repeat->parameter_count;
        }
    }
    return true;
}

static inline bool is_in_word(char c)
{
    /* A bit for each digit, and for each letter and the underscore. */
    static const uint64_t sets[] = {UINT64_C(0x3ff) << '0', UINT64_C(0x07fffffe87fffffe)};
    return sets[c >> 6 & 1] >> (c & 63) & 1;
}

/* The parameter whose name is the word at `at`, or their count. */
static uint32_t parameter_at(const struct repeat *repeat, const char *at)
{
    uint32_t i = 0;
    for (const struct named *named = repeat->parameters; i < repeat->parameter_count; i++, named++) {
        if (!is_in_word(at[named->size]) && !memcmp(named->chars, at, named->size))
            break;
    }
    return i;
}

/* Copies the expression as one line, with each parameter as its number from 1, which is no character of WGSL's. Its own
 * type and those of its parameters follow, after a NUL. */
static dxl_bytes write_pattern(const struct wgsl_writer *w, const struct repeat *repeat, char *pattern)
{
    const char *at = w->text.chars.items + repeat->span.start, *end = w->text.chars.items + repeat->span.end;
    char *out = pattern;
    bool starts_parameter[128] = {false};
    for (uint32_t i = 0; i < repeat->parameter_count; i++)
        starts_parameter[repeat->parameters[i].chars[0] & 127] = true;
    while (at < end) {
        if (*at == '\n') { /* in a tall constructor */
            *out = ' ';
            out += at[-1] == ',';
            at += 1 + strspn(at + 1, " ");
            continue;
        }
        uint32_t parameter;
        if (starts_parameter[*at & 127] & !is_in_word(at[-1]) && at[-1] != '.' &&
            (parameter = parameter_at(repeat, at)) < repeat->parameter_count) {
            *out++ = (char)(parameter + 1);
            at += repeat->parameters[parameter].size;
        } else {
            *out++ = *at++;
        }
    }
    *out++ = '\0';
    for (uint32_t i = 0; i <= repeat->parameter_count; i++) {
        struct named named = i ? repeat->parameters[i - 1] : named_of(w, repeat->span.value);
        *out++ = (char)(4 * named.kind + named.width);
    }
    return (dxl_bytes){pattern, (size_t)(out - pattern)};
}

/* Equal patterns have equal shapes, so most spans are dropped without a look at their text. */
static void sieve_spans(struct wgsl_writer *w)
{
    struct tally {
        uint32_t spans, operations;
    };
    unsigned bits = highest_bit(w->spans.count) + 3;
    struct tally *tallies = WORK_ZEROED(w->work, struct tally, (size_t)1 << bits);
    struct wgsl_span *spans = w->spans.items;
    for (uint32_t i = 0; i < w->spans.count; i++) {
        uint64_t summary = w->values[spans[i].value].summary;
        tallies[summary >> (64 - bits)].spans++;
        tallies[summary >> (64 - bits)].operations += wgsl_operations(summary);
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < w->spans.count; i++) {
        struct tally tally = tallies[w->values[spans[i].value].summary >> (64 - bits)];
        spans[kept] = spans[i];
        kept += (tally.spans >= FEWEST_REPEATS) & (tally.operations >= FEWEST_OPERATIONS);
    }
    w->spans.count = kept;
}

/* Lists the expressions that could be calls, and counts each pattern. Returns how many there are. */
static uint32_t find_repeats(struct wgsl_writer *w, struct repeat *repeats)
{
    struct map firsts = {0};
    uint32_t count = 0;
    for (uint32_t i = 0; i < w->spans.count; i++) {
        struct repeat *repeat = &repeats[count];
        *repeat = (struct repeat){.span = w->spans.items[i],
                                  .operations = wgsl_operations(w->values[w->spans.items[i].value].summary),
                                  .first = count};
        if (!gather(w, repeat, &w->program->insns.items[repeat->span.value]) ||
            repeat->operations <= 2 * repeat->parameter_count) /* a call would be no simpler */
            continue;
        char *room = WORK_NEW(w->work, char, repeat->span.end - repeat->span.start + MOST_PARAMETERS + 2);
        repeat->pattern = write_pattern(w, repeat, room);
        uint64_t hash = hash_bytes(repeat->pattern);
        if (!map_add(w->work, &firsts, hash, count))
            repeat->first = map_get(&firsts, hash);
        struct repeat *first = &repeats[repeat->first];
        if (first->pattern.size == repeat->pattern.size && !memcmp(first->pattern.data, room, first->pattern.size)) {
            first->count++;
            count++;
        }
    }
    return count;
}

/* The size of a name without the number that tells it from its like. */
static uint32_t stem_size(struct named named)
{
    uint32_t size = named.size;
    while (scan_is_digit(named.chars[size - 1]))
        size--;
    return named.chars[size - 1] == '_' ? size - 1 : named.size;
}

/* After the first value that it computes. It has no name, and is not made, if a value would hide it. */
static struct wgsl_name name_function(struct wgsl_writer *w, const struct repeat *first)
{
    struct named result = named_of(w, first->span.value);
    char name[sizeof PREFIX + WGSL_SHORT + TEXT_NUMBER_ROOM] = PREFIX;
    uint32_t stem = sizeof PREFIX - 1 + stem_size(result), size = stem;
    memcpy(name + sizeof PREFIX - 1, result.chars, stem_size(result));
    if (wgsl_is_value_stem(w, name, stem))
        return (struct wgsl_name){0};
    for (uint32_t number = 2; !wgsl_is_free(w, name, size, false); number++) {
        name[stem] = '_';
        size = (uint32_t)(text_unsigned_at(name + stem + 1, number) - name);
    }
    name[size] = '\0';
    struct wgsl_name safe = wgsl_name_global(w, name);
    return wgsl_is_value_stem(w, safe.chars, safe.size) ? (struct wgsl_name){0} : safe;
}

static void put_call(struct wgsl_writer *w, struct wgsl_name function, const struct repeat *repeat, bool has_types)
{
    wgsl_put_name(w, function);
    wgsl_put(w, "(");
    for (uint32_t i = 0; i < repeat->parameter_count; i++) {
        const struct named *parameter = &repeat->parameters[i];
        wgsl_put(w, i ? ", " : "");
        wgsl_put_bytes(w, parameter->chars, parameter->size);
        if (has_types)
            wgsl_print(w, ": %s", wgsl_type(parameter->kind, parameter->width));
    }
    wgsl_put(w, ")");
}

/* A parameter needs no number, unless a resource or another parameter has the plain name. */
static void shorten_parameters(const struct wgsl_writer *w, struct repeat *first)
{
    for (struct named *named = first->parameters; named < first->parameters + first->parameter_count; named++) {
        uint32_t size = stem_size(*named);
        if (wgsl_is_free(w, named->chars, size, false) &&
            find_parameter(first, named->chars, size) == first->parameter_count)
            named->size = (uint8_t)size;
    }
}

static void define_function(struct wgsl_writer *w, struct repeat *first)
{
    shorten_parameters(w, first);
    wgsl_put(w, "\n");
    w->line = wgsl_position(w);
    wgsl_put(w, "fn ");
    put_call(w, first->function, first, true);
    wgsl_print(w, " -> %s {\n",
               wgsl_type(w->values[first->span.value].kind, w->program->insns.items[first->span.value].width));
    wgsl_indent_by(w, 1);
    wgsl_put(w, "return ");
    for (const char *at = first->pattern.data; *at; at++) {
        if ((unsigned char)*at <= MOST_PARAMETERS)
            wgsl_put_bytes(w, first->parameters[*at - 1].chars, first->parameters[*at - 1].size);
        else
            wgsl_put_field(w, at, 1, 1);
    }
    wgsl_put(w, ";\n");
    wgsl_measure_line(w);
    wgsl_put(w, "}\n");
}

/* The text before the calls are put in. The names lead into it, so the new one is printed elsewhere. */
struct old_text {
    const char *chars;
    uint32_t done;
    const uint32_t *long_line, *no_long_line; /* the next, and the end of their list */
};

/* Copies it up to `end`, with the long lines that start there. */
static void copy_old_text(struct wgsl_writer *w, struct old_text *old, uint32_t end)
{
    for (; old->long_line != old->no_long_line && *old->long_line < end; old->long_line++) {
        if (*old->long_line >= old->done)
            *ARRAY_PUSH(w->work, w->long_lines) = wgsl_position(w) + *old->long_line - old->done;
    }
    wgsl_put_bytes(w, old->chars + old->done, end - old->done);
}

static void put_calls(struct wgsl_writer *w, const struct repeat *repeats, uint32_t count)
{
    uint32_t end = wgsl_position(w);
    struct old_text old = {w->text.chars.items, 0, w->long_lines.items, w->long_lines.items};
    if (w->long_lines.count)
        old.no_long_line += w->long_lines.count;
    memset(&w->long_lines, 0, sizeof w->long_lines);
    w->text = (struct text){.work = w->work};
    w->at = NULL;
    wgsl_grow(w, end + end / 2);
    for (const struct repeat *repeat = repeats; repeat < repeats + count; repeat++) {
        if (!repeats[repeat->first].function.size)
            continue;
        copy_old_text(w, &old, repeat->span.line);
        w->line = wgsl_position(w);
        wgsl_put_bytes(w, old.chars + repeat->span.line, repeat->span.start - repeat->span.line);
        put_call(w, repeats[repeat->first].function, repeat, false);
        wgsl_measure_line(w);
        old.done = repeat->span.end;
    }
    copy_old_text(w, &old, end);
}

void wgsl_fold_repeats(struct wgsl_writer *w)
{
    if (w->spans.count < FEWEST_REPEATS)
        return;
    sieve_spans(w);
    struct repeat *repeats = WORK_NEW(w->work, struct repeat, w->spans.count);
    uint32_t count = find_repeats(w, repeats), functions = 0;
    for (uint32_t i = 0; i < count && functions < MOST_FUNCTIONS; i++) {
        if (repeats[i].count >= FEWEST_REPEATS && repeats[i].count * repeats[i].operations >= FEWEST_OPERATIONS)
            repeats[i].function = name_function(w, &repeats[i]);
        functions += repeats[i].function.size != 0;
    }
    if (!functions)
        return;
    put_calls(w, repeats, count);
    for (uint32_t i = 0; i < count; i++) {
        if (repeats[i].function.size)
            define_function(w, &repeats[i]);
    }
}
