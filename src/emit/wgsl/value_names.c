/* Names a value after what it holds or feeds.
 *
 * A subject is what the author called a texture, a member or an input, in snake case and without its prefixes. A value
 * that is still much the same thing passes its subject on, and its operation adds a word: `normal_dir`, `to_eye`. One
 * that has no subject is called by that word alone. A name that repeats is numbered from `_2` on, and no other has a
 * digit after an underscore. */
#include "base/scan.h"
#include "emit/wgsl/expression.h"

#define LONGEST_SUBJECT 20U
#define LONGEST_STEM (WGSL_SHORT - sizeof "_9999999") /* there are no more values */
#define DEPTH 2                                       /* of the operands that are searched for a subject */
#define NO_SUBJECT 0
_Static_assert(IR_MOST_VALUES < 10000000, "a name has room for seven digits");

/* A subject, or a name without its number. */
struct stem {
    char chars[WGSL_SHORT]; /* padded with zeros */
    uint32_t size;
    uint32_t count; /* of the values that have this name */
};

struct wgsl_namer {
    ARRAY_OF(struct stem) stems; /* the first stands for no subject */
    struct map by_source;        /* the address of an author's name, or a word and its subjects */
    struct map by_text;
    uint32_t *plain; /* for each word, its stem where it has no subject; or 0 */
};

struct piece {
    char chars[15];
    uint8_t size;
};

/* A name is its word alone, or else its subject between two pieces, followed by any second subject. */
struct word {
    struct piece alone, before, after;
};

enum passing {
    DROPS,       /* the value is something else than its operands */
    KEEPS,       /* it is what its first operand with a subject is */
    KEEPS_VECTOR /* likewise, but of scalars only if the others are constants */
};

#define WORDS(X)                                             \
    X(VALUE, "computed", "", "_value", KEEPS)                \
    X(TEXEL, "fetched", "", "", KEEPS)                       \
    X(ELEMENT, "loaded", "", "", KEEPS)                      \
    X(VECTOR, "vector", "", "_vector", KEEPS)                \
    X(CHOICE, "choice", "", "_choice", KEEPS)                \
    X(NEGATED, "negated", "minus_", "", KEEPS)               \
    X(SUM, "sum", "", "_sum", KEEPS_VECTOR)                  \
    X(DIFFERENCE, "difference", "", "_delta", KEEPS_VECTOR)  \
    X(TOWARD, "difference", "to_", "", KEEPS)                \
    X(PRODUCT, "product", "", "_scaled", KEEPS_VECTOR)       \
    X(SQUARE, "square", "", "_sq", KEEPS)                    \
    X(RATIO, "ratio", "", "_ratio", KEEPS_VECTOR)            \
    X(DOT, "dot_product", "", "_dot_", DROPS)                \
    X(SQUARED_LENGTH, "length_sq", "", "_length_sq", KEEPS)  \
    X(LEAST, "least", "", "_min", KEEPS_VECTOR)              \
    X(GREATEST, "greatest", "", "_max", KEEPS_VECTOR)        \
    X(CLAMPED, "clamped", "", "_clamped", KEEPS)             \
    X(MAGNITUDE, "magnitude", "", "_abs", KEEPS)             \
    X(ROOT, "root", "", "_root", KEEPS)                      \
    X(INVERSE_ROOT, "inverse_root", "", "_inverse", KEEPS)   \
    X(POWER, "power", "", "_power", KEEPS)                   \
    X(LOGARITHM, "logarithm", "", "_log", DROPS)             \
    X(SINE, "sine", "sin_", "", DROPS)                       \
    X(COSINE, "cosine", "cos_", "", DROPS)                   \
    X(FRACTION, "fraction", "", "_fraction", KEEPS)          \
    X(ROUNDED, "rounded", "", "_rounded", KEEPS)             \
    X(CONVERTED, "converted", "", "_converted", KEEPS)       \
    X(TEST, "condition", "", "_test", DROPS)                 \
    X(BITS, "field", "", "_bits", KEEPS_VECTOR)              \
    X(SLOPE, "slope", "", "_slope", KEEPS)                   \
    X(SIZE, "extent", "", "_size", KEEPS)                    \
    X(PREVIOUS, "previous", "", "_previous", DROPS)          \
    X(VARIABLE, "merged", "", "_so_far", KEEPS)              \
    X(DIRECTION, "direction", "", "_dir", KEEPS)             \
    X(LENGTH, "len", "", "_length", KEEPS)                   \
    X(BLEND, "blend", "", "_blend", KEEPS)                   \
    X(PERPENDICULAR, "perpendicular", "", "_cross_", DROPS)  \
    X(REFLECTED, "reflected", "", "_reflected", KEEPS)       \
    X(RAMP, "ramp", "", "_ramp", KEEPS)                      \
    X(MASK, "mask", "", "_mask", DROPS)                      \
    X(TRANSFORMED, "transformed", "", "_transformed", KEEPS) \
    X(WORLD, "in_world", "world_", "", KEEPS)                \
    X(VIEW, "in_view", "view_", "", KEEPS)                   \
    X(CLIP, "projected", "clip_", "", KEEPS)                 \
    X(COORDINATES, "uv", "", "_uv", DROPS)                   \
    X(INDEX, "index", "", "_index", DROPS)                   \
    X(COLOR, "color", "", "", DROPS)                         \
    X(OUTPUT, "output", "", "_out", KEEPS)                   \
    X(I, "i", "", "", DROPS)                                 \
    X(J, "j", "", "", DROPS)                                 \
    X(K, "k", "", "", DROPS)

enum word_id {
#define X(name, ...) WORD_##name,
    WORDS(X)
#undef X
};

static const struct {
    struct word word;
    uint8_t passing;
} words[] = {
#define X(name, alone, before, after, passing) {{WGSL_WORD(alone), WGSL_WORD(before), WGSL_WORD(after)}, passing},
    WORDS(X)
#undef X
};

/* clang-format off */
static const uint8_t words_of_operations[IR_OP_COUNT] = {
    [IR_PHI] = WORD_VARIABLE, [IR_CONSTRUCT] = WORD_VECTOR, [IR_SELECT] = WORD_CHOICE,
    [IR_FNEG] = WORD_NEGATED, [IR_INEG] = WORD_NEGATED, [IR_FABS] = WORD_MAGNITUDE, [IR_IABS] = WORD_MAGNITUDE,
    [IR_FADD] = WORD_SUM, [IR_FMAD] = WORD_SUM, [IR_IADD] = WORD_SUM,
    [IR_FSUB] = WORD_DIFFERENCE, [IR_ISUB] = WORD_DIFFERENCE,
    [IR_FMUL] = WORD_PRODUCT, [IR_IMUL] = WORD_PRODUCT, [IR_SHL] = WORD_PRODUCT,
    [IR_FDIV] = WORD_RATIO, [IR_UDIV] = WORD_RATIO, [IR_DOT] = WORD_DOT,
    [IR_FMIN] = WORD_LEAST, [IR_IMIN] = WORD_LEAST, [IR_UMIN] = WORD_LEAST,
    [IR_FMAX] = WORD_GREATEST, [IR_IMAX] = WORD_GREATEST, [IR_UMAX] = WORD_GREATEST,
    [IR_SATURATE] = WORD_CLAMPED, [IR_SQRT] = WORD_ROOT, [IR_RSQ] = WORD_INVERSE_ROOT,
    [IR_EXP2] = WORD_POWER, [IR_LOG2] = WORD_LOGARITHM, [IR_SIN] = WORD_SINE, [IR_COS] = WORD_COSINE,
    [IR_FRACT] = WORD_FRACTION, [IR_UREM] = WORD_FRACTION,
    [IR_ROUND] = WORD_ROUNDED, [IR_FLOOR] = WORD_ROUNDED, [IR_CEIL] = WORD_ROUNDED, [IR_TRUNC] = WORD_ROUNDED,
    [IR_ITOF] = WORD_CONVERTED, [IR_UTOF] = WORD_CONVERTED, [IR_FTOI] = WORD_CONVERTED, [IR_FTOU] = WORD_CONVERTED,
    [IR_AND] = WORD_BITS, [IR_OR] = WORD_BITS, [IR_XOR] = WORD_BITS, [IR_NOT] = WORD_BITS, [IR_ISHR] = WORD_BITS,
    [IR_USHR] = WORD_BITS, [IR_UBFE] = WORD_BITS, [IR_IBFE] = WORD_BITS, [IR_BFI] = WORD_BITS,
    [IR_DDX_COARSE] = WORD_SLOPE, [IR_DDY_COARSE] = WORD_SLOPE, [IR_DDX_FINE] = WORD_SLOPE, [IR_DDY_FINE] = WORD_SLOPE,
    [IR_LOAD_CONSTANT] = WORD_ELEMENT, [IR_LOAD] = WORD_ELEMENT, [IR_ATOMIC] = WORD_PREVIOUS,
    [IR_COUNTER] = WORD_INDEX, [IR_SIZE] = WORD_SIZE, [IR_FETCH] = WORD_TEXEL, [IR_SAMPLE] = WORD_TEXEL,
    [IR_SAMPLE_LEVEL] = WORD_TEXEL, [IR_SAMPLE_GRAD] = WORD_TEXEL, [IR_GATHER] = WORD_TEXEL,
};

static const uint8_t words_of_idioms[IR_IDIOM_COUNT] = {
    [IR_IDIOM_NORMALIZE] = WORD_DIRECTION, [IR_IDIOM_LENGTH] = WORD_LENGTH, [IR_IDIOM_MIX] = WORD_BLEND,
    [IR_IDIOM_CROSS] = WORD_PERPENDICULAR, [IR_IDIOM_REFLECT] = WORD_REFLECTED, [IR_IDIOM_CLAMP] = WORD_CLAMPED,
    [IR_IDIOM_SMOOTHSTEP] = WORD_RAMP, [IR_IDIOM_POWER] = WORD_POWER, [IR_IDIOM_CONVERSION] = WORD_MASK,
    [IR_IDIOM_TIMES_MATRIX] = WORD_TRANSFORMED, [IR_IDIOM_MATRIX_TIMES] = WORD_TRANSFORMED,
};
/* clang-format on */

static bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

static bool is_lower(char c)
{
    return c >= 'a' && c <= 'z';
}

static uint32_t add_stem(struct wgsl_writer *w, const struct stem *stem)
{
    *ARRAY_PUSH(w->work, w->namer->stems) = *stem;
    return w->namer->stems.count - 1;
}

/* ---- Subjects ---- */

/* Passes such as "_", "unity_", "SV_" and "g_f3". */
static const char *after_prefixes(const char *name)
{
    while (*name == '_' || *name == '$')
        name++;
    bool is_scoped = is_lower(name[0]) && name[1] == '_';
    name += is_scoped ? 2 : *name == 'u' && !strncmp(name, "unity_", 6) ? 6 : !strncmp(name, "SV_", 3) ? 3 : 0;
    unsigned type = 0;
    while (type < (is_scoped ? 4 : 2) && (is_lower(name[type]) || (type && scan_is_digit(name[type]))))
        type++;
    return is_upper(name[type]) && (is_scoped || type == 1 || !strncmp(name, "tx", 2)) ? name + type : name;
}

static inline void drop_ending(struct stem *stem, const char *ending)
{
    size_t size = strlen(ending);
    if (stem->size > size && !memcmp(stem->chars + stem->size - size, ending, size))
        stem->size -= (uint32_t)size;
}

/* Keeps the whole words that fit, of only lower-case letters and digits. */
static uint32_t new_subject(struct wgsl_writer *w, const char *name)
{
    struct stem stem = {.size = 0};
    uint32_t whole = LONGEST_SUBJECT;
    bool in_word = false, in_capitals = false; /* the character before is a letter or digit; and not a small letter */
    for (name = after_prefixes(name); *name && stem.size <= LONGEST_SUBJECT; name++) {
        bool upper = is_upper(*name), lower = is_lower(*name), digit = scan_is_digit(*name), has_begun = stem.size;
        bool starts_word = has_begun & ((upper & (!in_capitals | is_lower(name[1]))) | (lower & !in_word));
        whole = starts_word ? stem.size : whole;
        stem.chars[stem.size] = '_';
        stem.size += starts_word;
        stem.chars[stem.size] = (char)(*name | 32);
        stem.size += upper | lower | (has_begun & digit);
        in_capitals = upper | digit;
        in_word = in_capitals | lower;
    }
    stem.size = stem.size > LONGEST_SUBJECT ? whole : stem.size;
    drop_ending(&stem, "_tex");
    drop_ending(&stem, "_texture");
    drop_ending(&stem, "_map");
    drop_ending(&stem, "_dir");
    drop_ending(&stem, "_direction");
    memset(stem.chars + stem.size, 0, sizeof stem.chars - stem.size);
    return stem.size ? add_stem(w, &stem) : NO_SUBJECT;
}

static uint32_t subject_named(struct wgsl_writer *w, const char *name)
{
    if (!name || w->in_routine)
        return NO_SUBJECT;
    uint32_t subject = map_get(&w->namer->by_source, (uintptr_t)name);
    if (subject == MAP_ABSENT)
        map_add(w->work, &w->namer->by_source, (uintptr_t)name, subject = new_subject(w, name));
    return subject;
}

/* The innermost member in which an access starts, or else its resource, unless that holds all kinds of things. */
static const char *accessed_name(const struct wgsl_writer *w, const struct ir_insn *access, unsigned component)
{
    const struct ir_resource *resource = ir_resource_of(w->program, access->handle);
    bool is_constant = access->op == IR_LOAD_CONSTANT;
    const char *name = resource && !is_constant && resource->role == IR_ROLE_DECLARED ? resource->name : NULL;
    if (!resource || !resource->type || (!is_constant && access->op != IR_LOAD))
        return name;
    ir_ref address = is_constant ? access->element : access->word;
    const struct ir_insn *sum = ir_insn_of(w->program, address);
    uint32_t start = ir_constant_or(w->program, sum->op == IR_IADD ? sum->y : address, 0);
    uint64_t word = (uint64_t)start * (is_constant ? 4 : 1) + component;
    if (word >= resource->type->size)
        return name;
    const struct ir_type *type = resource->type;
    struct ir_path path = ir_find_word(type, (uint32_t)word);
    for (unsigned i = 0; i < path.step_count; type = ir_part_of(type, path.steps[i++])) {
        const char *member = type->form == IR_FORM_STRUCT ? type->members[path.steps[i]].name : NULL;
        name = member && (*member != 'v' || strcmp(member, "value") != 0) ? member : name;
    }
    return name;
}

static inline enum word_id word_of(const struct wgsl_writer *w, const struct ir_insn *insn)
{
    const struct ir_routine *routine = insn->op == IR_CALL ? w->program->callees.items[insn->imm].routine : NULL;
    if (insn->kind == IR_BOOL)
        return WORD_TEST;
    if (routine && routine->idiom)
        return words_of_idioms[routine->idiom];
    enum word_id word = words_of_operations[routine ? routine->op : insn->op];
    if (insn->x == insn->y && (word == WORD_PRODUCT || word == WORD_DOT))
        return word == WORD_DOT ? WORD_SQUARED_LENGTH : WORD_SQUARE;
    return word == WORD_DIFFERENCE && insn->width == 3 && !ir_is_splat(insn->x) ? WORD_TOWARD : word;
}

static uint32_t subject_of(struct wgsl_writer *w, ir_ref ref, unsigned depth);

/* Whether an operand is there, and is neither a constant nor, if `wants_vector`, a scalar. */
static inline unsigned is_variable(const struct wgsl_writer *w, ir_ref ref, bool wants_vector)
{
    bool is_constant = ir_is_constant(w->program, ref), is_scalar = ir_is_splat(ref);
    return (ref != IR_NONE) & !is_constant & !(wants_vector & is_scalar);
}

/* That of the first operand which has one. Beside vectors a scalar does not count. */
static uint32_t subject_within(struct wgsl_writer *w, const struct ir_insn *insn, enum word_id word, unsigned depth)
{
    if (insn->op == IR_PHI)
        return subject_of(w, ir_phi_sources(w->program, insn)[0], depth);
    bool is_plain = word != WORD_VECTOR && insn->width > 1;
    unsigned variables = is_variable(w, insn->x, is_plain) | is_variable(w, insn->y, is_plain) << 1 |
                         is_variable(w, insn->z, is_plain) << 2;
    variables &= insn->op == IR_SELECT ? 6 : word == WORD_TRANSFORMED ? 1 : 7;
    if ((words[word].passing == KEEPS_VECTOR) & (insn->width == 1) & ((variables & (variables - 1)) != 0))
        return NO_SUBJECT;
    uint32_t found = NO_SUBJECT;
    for (; variables && !found; variables &= variables - 1)
        found = subject_of(w, insn->arg[lowest_bit(variables)], depth);
    return found;
}

static uint32_t subject_of(struct wgsl_writer *w, ir_ref ref, unsigned depth)
{
    const struct wgsl_value *value = &w->values[ir_value(ref)];
    const struct ir_insn *insn = ir_insn_of(w->program, ref);
    if (value->form != WGSL_IN_PLACE)
        return w->values[value->variable ? value->variable : ir_value(ref)].subject;
    if (ir_has(insn, IR_VARYING))
        return subject_named(w, w->program->interface.varyings.items[insn->imm].semantic);
    if (ir_has(insn, IR_MEMORY))
        return subject_named(w, accessed_name(w, insn, ir_component(ref, 0)));
    if (!value->is_inlined || !depth)
        return NO_SUBJECT;
    enum word_id word = word_of(w, insn);
    return words[word].passing == DROPS ? NO_SUBJECT : subject_within(w, insn, word, depth - 1);
}

/* ---- Names ---- */

struct meaning {
    enum word_id word;
    uint32_t subject, second;
    uint32_t passed; /* the subject of what is computed from it */
};

static inline bool ends_in(const struct stem *stem, const char *ending)
{
    size_t size = strlen(ending);
    return stem->size >= size && !memcmp(stem->chars + stem->size - size, ending, size);
}

/* A matrix's name usually ends in the space that it leads to. */
static enum word_id space_of(struct wgsl_writer *w, ir_ref column)
{
    uint32_t subject = subject_of(w, column, 0);
    const struct stem *matrix = &w->namer->stems.items[subject];
    if (strstr(matrix->chars, "inv"))
        return WORD_TRANSFORMED;
    if (ends_in(matrix, "proj") || ends_in(matrix, "projection") || ends_in(matrix, "vp"))
        return WORD_CLIP;
    return ends_in(matrix, "world") ? WORD_WORLD : ends_in(matrix, "view") ? WORD_VIEW : WORD_TRANSFORMED;
}

/* What a value feeds says more than plain arithmetic does. */
static void consider_user(struct wgsl_writer *w, const struct ir_insn *user, struct meaning *meaning)
{
    meaning->second = NO_SUBJECT;
    if (user->op != IR_OUTPUT) {
        meaning->word = ir_has(user, IR_TEXTURE) ? WORD_COORDINATES : WORD_INDEX;
        meaning->subject = subject_named(w, accessed_name(w, user, 0));
        return;
    }
    const struct ir_varying *output = &w->program->interface.varyings.items[user->imm];
    bool is_target = w->program->interface.stage == DXL_STAGE_PIXEL && output->system == IR_SYSTEM_NONE;
    meaning->word = is_target && output->kind == IR_F32 ? WORD_COLOR : WORD_OUTPUT;
    meaning->subject = meaning->word == WORD_COLOR ? NO_SUBJECT : subject_named(w, output->semantic);
}

static struct meaning meaning_of(struct wgsl_writer *w, uint32_t index)
{
    const struct ir_insn *insn = &w->program->insns.items[index];
    const struct wgsl_value *value = &w->values[index];
    if (value->counts)
        return (struct meaning){.word = WORD_I + (value->counts - 1) % 3};
    struct meaning meaning = {.word = word_of(w, insn)};
    if (insn->op == IR_INPUT) {
        meaning = (struct meaning){WORD_ELEMENT, .subject = subject_of(w, ir_ref_of(index, 0, 1), 0)};
    } else if (ir_has(insn, IR_MEMORY)) {
        meaning.subject = subject_named(w, accessed_name(w, insn, insn->read ? lowest_bit(insn->read) : 0));
    } else if (meaning.word == WORD_DOT || meaning.word == WORD_PERPENDICULAR) {
        meaning.second = subject_of(w, insn->y, DEPTH);
        meaning.subject = meaning.second ? subject_of(w, insn->x, DEPTH) : NO_SUBJECT;
    } else if (meaning.word == WORD_CLAMPED && w->values[ir_value(insn->x)].is_inlined &&
               ir_insn_of(w->program, insn->x)->op == IR_DOT) {
        meaning = meaning_of(w, ir_value(insn->x));
    } else {
        meaning.subject = subject_within(w, insn, meaning.word, DEPTH);
    }
    meaning.passed = words[meaning.word].passing == DROPS ? NO_SUBJECT : meaning.subject;
    if (meaning.word == WORD_TRANSFORMED)
        meaning.word = space_of(w, insn->y);
    else if (value->user && !w->in_routine && !ir_has(insn, IR_MEMORY | IR_VARYING) && meaning.word != WORD_DIRECTION)
        consider_user(w, &w->program->insns.items[value->user], &meaning);
    return meaning;
}

/* Returns false if the name is too long, or could be mistaken for another. The zeros after each part end the whole. */
static bool spell(struct wgsl_writer *w, struct stem *stem, const struct piece *before, const struct piece *after,
                  struct meaning meaning)
{
    const struct stem *subject = &w->namer->stems.items[meaning.subject],
                      *second = &w->namer->stems.items[meaning.second];
    uint32_t size = before->size + subject->size + after->size + second->size;
    if (size > LONGEST_STEM)
        return false;
    char chars[2 * WGSL_SHORT];
    memcpy(chars, before->chars, sizeof before->chars);
    memcpy(chars + before->size, subject->chars, sizeof subject->chars);
    memcpy(chars + before->size + subject->size, after->chars, sizeof after->chars);
    memcpy(chars + size - second->size, second->chars, sizeof second->chars);
    memcpy(stem->chars, chars, sizeof stem->chars);
    stem->size = size;
    return w->in_routine || wgsl_is_free(w, chars, size, meaning.subject != NO_SUBJECT);
}

static uint32_t new_stem(struct wgsl_writer *w, struct meaning meaning)
{
    static const struct piece nothing = WGSL_WORD(""), texel = WGSL_WORD("_texel"), value = WGSL_WORD("_value");
    const struct word *word = &words[meaning.word].word;
    struct stem stem = {.count = 0};
    bool is_bare = meaning.subject && !word->before.size && !word->after.size;
    if (!(meaning.subject && spell(w, &stem, &word->before, &word->after, meaning)) &&
        !(is_bare && spell(w, &stem, &nothing, meaning.word == WORD_TEXEL ? &texel : &value, meaning)) &&
        !spell(w, &stem, &word->alone, &nothing, (struct meaning){.subject = NO_SUBJECT}))
        stem.count = 1; /* a resource has the plain name */

    uint64_t hash = wgsl_hash_name(0, stem.chars, stem.size);
    return map_add(w->work, &w->namer->by_text, hash, w->namer->stems.count) ? add_stem(w, &stem)
                                                                             : map_get(&w->namer->by_text, hash);
}

static uint32_t stem_of(struct wgsl_writer *w, struct meaning meaning)
{
    uint32_t *plain = &w->namer->plain[meaning.word];
    if (!meaning.subject)
        return *plain ? *plain : (*plain = new_stem(w, meaning));
    uint64_t key = UINT64_C(1) << 63 | (uint64_t)meaning.word << 56 | (uint64_t)meaning.subject << 28 | meaning.second;
    uint32_t number = map_get(&w->namer->by_source, key);
    if (number == MAP_ABSENT)
        map_add(w->work, &w->namer->by_source, key, number = new_stem(w, meaning));
    return number;
}

bool wgsl_is_value_stem(const struct wgsl_writer *w, const char *name, uint32_t size)
{
    return map_get(&w->namer->by_text, wgsl_hash_name(0, name, size)) != MAP_ABSENT;
}

void wgsl_name_value(struct wgsl_writer *w, uint32_t index)
{
    if (!w->namer) {
        w->namer = WORK_ZEROED(w->work, struct wgsl_namer, 1);
        w->namer->plain = WORK_ZEROED(w->work, uint32_t, COUNT_OF(words));
        w->namer->by_source = map_new(w->work, w->program->insns.count < 64 ? 32 : 128);
        w->namer->by_text = map_new(w->work, w->namer->by_source.capacity);
        ARRAY_START(w->work, w->namer->stems, 64);
        add_stem(w, &(struct stem){.size = 0});
    }
    struct meaning meaning = meaning_of(w, index);
    uint32_t number = stem_of(w, meaning);
    struct stem *stem = &w->namer->stems.items[number];
    char *start = w->at, *end = start + stem->size;
    memcpy(start, stem->chars, sizeof stem->chars);
    /* Whether it needs a number is hard to predict, so that is always written, and then kept or not. */
    uint32_t count = ++stem->count;
    *end = '_';
    end += (text_unsigned_at(end + 1, count) - end) * (count > 1);
    while (w->has_numbered_name && count > 1 && !w->in_routine &&
           !wgsl_is_free(w, start, (uint32_t)(end - start), false))
        end = text_unsigned_at(start + stem->size + 1, ++stem->count);
    struct wgsl_value *value = &w->values[index];
    value->subject = meaning.passed;
    value->spelling = (struct wgsl_spelling){wgsl_position(w), value->whole, (uint8_t)(end - start), value->kind};
    value->takes_swizzle = value->whole != ir_ref_of(0, 0, 1);
    wgsl_advance(w, end);
}
