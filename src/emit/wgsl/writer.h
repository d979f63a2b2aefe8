/* The WGSL emitter's state, and how it prints text, names and calls of helpers.
 *
 * wgsl_emit() settles the interface, plans where each value is printed, and then writes the module once from top to
 * bottom. Helper functions come last, since printing `main` finds out which are needed.
 *
 * No expression but a literal may be constant in WGSL's sense, or its overflow would fail the module. The builder
 * has folded arithmetic on constants; anything else that prints as a constant goes through WGSL_OPAQUE. */
#ifndef EMIT_WGSL_WRITER_H
#define EMIT_WGSL_WRITER_H

#include "base/dxgi.h"
#include "base/map.h"
#include "base/text.h"
#include "emit/wgsl/layout.h"
#include "emit/wgsl/wgsl.h"
#include "ir/type.h"

/* An identifier, or a member with its path. `chars` ends in a NUL, and has at least WGSL_SHORT bytes. */
#define WGSL_SHORT 32
struct wgsl_name {
    const char *chars;
    uint32_t size;
};

/* The bits of an operand that name its components. */
#define WGSL_SWIZZLE 0x1ffU

enum wgsl_form {
    WGSL_IN_PLACE, /* printed wherever it is used: it has one use, or is as short as a name */
    WGSL_LET,
    WGSL_VARIABLE, /* a phi, or a value that outlives its scope */
    WGSL_STATEMENT /* an effect whose result nothing uses */
};

/* A place in the text where a value has been spelled in at most WGSL_SHORT characters: its name, an input, a fixed
 * register or a literal. Later uses are copied from there. */
struct wgsl_spelling {
    uint32_t start;
    uint16_t swizzle; /* the components that it stands for */
    uint8_t size;
    uint8_t kind; /* IR_VOID if there is none yet */
};

struct wgsl_value {
    struct wgsl_spelling spelling;
    uint64_t summary;  /* of its expression: see expression.h */
    uint32_t variable; /* the value whose variable it lives in (itself, unless phis share one), or 0 */
    uint32_t first;    /* the node that first assigns its variable */
    uint32_t mark;     /* scratch for one pass at a time */
    uint32_t next;     /* among the variables that are declared at one node */
    uint32_t user;     /* an output that it goes to, or an access that it is the address of; or 0 */
    uint32_t subject;  /* private to value_names.c */
    uint16_t whole;    /* the swizzle of all its components */
    uint8_t form;
    uint8_t kind; /* as printed: an input or a fixed constant has that of its declaration, or IR_VOID for members */
    bool takes_swizzle;  /* after its spelling */
    bool is_inlined;     /* computed at its one use */
    bool is_path;        /* an input or a fixed register */
    bool is_tall : 1;    /* too long for a line: a constructor then has one for each operand */
    unsigned counts : 2; /* of the counter of a `for`: 1, and 1 more for each such loop around that one */
};

/* Where in the text a value is computed. */
struct wgsl_span {
    uint32_t value, line, start, end;
};

/* Some values, in the order of their instructions. */
struct wgsl_list {
    uint32_t *items;
    uint32_t count;
};

/* What the plan knows of a node of the tree. */
struct wgsl_step {
    struct wgsl_list statements; /* of a CODE: the values that have a line */
    uint32_t owner;              /* the IF, LOOP or SWITCH around it */
    uint32_t end;                /* the node that ends its scope */
    uint32_t variables;          /* the first of those that are declared before it, or 0 */
    uint32_t visible;            /* the first node from it on that prints anything */
    uint32_t reached;            /* the same, but as control runs: out of the arms of ifs */
    uint32_t counter;            /* of a LOOP that is a `for`; else 0 */
    bool exits;                  /* a loop that a break leaves, or a return with no value */
};

/* Where a varying lives: components from `first` on of a member, parameter or stand-in. */
struct wgsl_port {
    struct wgsl_name name; /* empty for an output that is dropped */
    uint8_t kind, width, first;
    bool shared; /* with other varyings */
};

/* Which of its indices an array or buffer is declared with. */
enum wgsl_indexing { WGSL_BY_WORD = 1, WGSL_BY_ELEMENT = 2, WGSL_BY_BOTH = 3 };

/* The helper functions of one resource or array, as bit numbers. */
enum wgsl_accessor {
    WGSL_LOADER = 0,    /* plus the words less one. For texels and registers there is only the first */
    WGSL_STORER = 4,    /* likewise */
    WGSL_ATOMICS = 8,   /* plus an enum ir_atomic */
    WGSL_AS_FLOATS = 24 /* plus a loader or storer of unsigned words: the same, with a cast */
};

/* A resource or an array. */
struct wgsl_memory {
    struct wgsl_name name;
    struct ir_resource *resource; /* one of these two is NULL */
    const struct ir_array *array;
    const struct format *format;       /* of a storage texture, or of a typed buffer unless the host sets it */
    uint8_t *members;                  /* of a constant buffer that is a struct: each register's kind, or IR_VOID */
    struct wgsl_name *member_names;    /* of a buffer that has a type, by their IDs */
    const struct wgsl_memory *counter; /* the buffer that declares the variable with its counter */
    uint32_t counter_words;            /* of that variable, if it is an array and this buffer declares it */
    uint32_t accessors;
    uint8_t kind; /* of its words or texels, as declared. A typed buffer has U32 for both */
    uint8_t indexing;
    bool atomic;
};

/* The accessors that start at one fixed word of a typed element. */
struct wgsl_run {
    struct wgsl_memory names; /* only `name` and `accessors` */
    const struct wgsl_memory *buffer;
    uint32_t word;
};

/* Helper functions that exist once for each width. One may call only those after it. */
enum wgsl_helper {
    WGSL_NO_HELPER,
    WGSL_AT_SAMPLE,
    WGSL_AT_OFFSET,
    WGSL_SAMPLE_OFFSET, /* these four have only one width */
    WGSL_CORNER,
    WGSL_FROM_BITS,
    WGSL_OPAQUE,
    WGSL_HELPER_COUNT
};

struct wgsl_writer {
    char *at, *limit; /* in `text`, whose count lags behind. WGSL_ROOM characters are always free at both */
    struct text text;
    struct work *work;
    struct ir_program *program;
    const struct tree *tree;
    const dxl_options *options;

    struct wgsl_value *values;
    struct wgsl_name *callees;    /* their names, from the first call on */
    struct wgsl_list *phis;       /* of each block */
    struct wgsl_step *steps;      /* one more than the tree has nodes */
    struct wgsl_port *ports;      /* for each varying */
    struct wgsl_memory *memories; /* the resources, then the arrays */
    uint32_t memory_count;
    struct wgsl_name *overrides;
    ARRAY_OF(struct wgsl_run) runs;
    ARRAY_OF(struct wgsl_span) spans; /* of the long expressions that get a name */
    ARRAY_OF(uint32_t) long_lines;    /* where those start that may have to be broken */
    uint32_t line;                    /* where the last one starts */
    struct map run_numbers;           /* by memory and word */
    struct map names;                 /* the hashes of those that are taken */
    uint32_t name_scopes;

    bool has_numbered_name; /* at module scope, one ends in an underscore and digits */
    bool broadcasts, interpolates, counts_texels;
    bool has_outputs, returns_target, clips_by_discard, in_routine;
    uint8_t clip_distances; /* that a vertex shader writes */

    uint32_t depth;           /* of indentation */
    struct wgsl_namer *namer; /* of the values of one function, or NULL at first */
    uint32_t bits;            /* in a routine: the float operand whose bits have a name, or 0 */
    uint32_t temporaries;
    uint8_t helpers[WGSL_HELPER_COUNT]; /* a mask of widths, from bit 1 */
};

/* ---- writer.c: plain text ---- */

#define WGSL_ROOM 64

/* Makes room for `extra` characters besides WGSL_ROOM. */
void wgsl_grow(struct wgsl_writer *w, size_t extra);

/* Takes what has been written at `w->at`, up to `end`. */
static inline void wgsl_advance(struct wgsl_writer *w, char *end)
{
    w->at = end;
    if (end > w->limit)
        wgsl_grow(w, 0);
}

static inline uint32_t wgsl_position(const struct wgsl_writer *w)
{
    return (uint32_t)(w->at - w->text.chars.items);
}

/* Prints the first `size` characters of a field. Copying all of a fixed `capacity` is quicker than copying those. */
static inline void wgsl_put_field(struct wgsl_writer *w, const char *field, size_t capacity, size_t size)
{
    char *out = w->at;
    memcpy(out, field, capacity);
    wgsl_advance(w, out + size);
}

void wgsl_put_bytes(struct wgsl_writer *w, const char *bytes, size_t size);

static inline void wgsl_put(struct wgsl_writer *w, const char *string)
{
    size_t size = strlen(string);
    if (__builtin_constant_p(size) && size <= WGSL_ROOM)
        wgsl_put_field(w, string, size, size);
    else if (size)
        wgsl_put_bytes(w, string, size);
}

static inline void wgsl_put_name(struct wgsl_writer *w, struct wgsl_name name)
{
    if (name.size > WGSL_SHORT)
        wgsl_put_bytes(w, name.chars, name.size);
    else
        wgsl_put_field(w, name.chars, WGSL_SHORT, name.size);
}

/* An entry in a table of fixed texts. */
struct wgsl_word {
    char chars[WGSL_SHORT - 1];
    uint8_t size;
};

/* clang-format off */
#define WGSL_WORD(text) {text, sizeof(text) - 1}
/* clang-format on */

static inline void wgsl_put_word(struct wgsl_writer *w, const struct wgsl_word *word)
{
    wgsl_put_field(w, (const char *)word, sizeof *word, word->size);
}

void wgsl_put_number(struct wgsl_writer *w, uint32_t number);

/* Knows only %s, %u, %c and %%, and is much quicker than printf, but slower than the above. */
void wgsl_print(struct wgsl_writer *w, const char *format, ...) PRINTF_LIKE(2);

/* The same as a name, and not as part of the text. */
struct wgsl_name wgsl_format(struct wgsl_writer *w, const char *format, ...) PRINTF_LIKE(2);

#define WGSL_WIDTH 120U /* of a line */
#define WGSL_INDENT 4U
#define WGSL_DEEPEST_INDENT 16U /* in levels: beyond it, blanks would be most of the text */

/* Lists the line that starts at `line` if it may be too long, and takes the next to start here. */
static inline void wgsl_measure_line(struct wgsl_writer *w)
{
    if (wgsl_position(w) - w->line >= WGSL_WIDTH)
        *ARRAY_PUSH(w->work, w->long_lines) = w->line;
    w->line = wgsl_position(w);
}

/* Starts a line. Only one that starts so is ever broken. */
void wgsl_indent_by(struct wgsl_writer *w, uint32_t depth);

static inline void wgsl_indent(struct wgsl_writer *w)
{
    wgsl_indent_by(w, w->depth);
}

/* wrap.c: breaks the `long_lines`. Spellings no longer lead anywhere after it. */
void wgsl_wrap(struct wgsl_writer *w);

/* Leaves one empty line after what has been written, if anything has. */
void wgsl_end_paragraph(struct wgsl_writer *w);

/* "f32", "vec3u" and so on. Of the sized kinds, pass_sized() leaves only halves. */
extern const struct wgsl_word wgsl_types[IR_F16 + 1][4];

static inline const char *wgsl_type(enum ir_kind kind, unsigned width)
{
    assert(kind >= IR_BOOL && kind <= IR_F16 && width >= 1 && width <= 4);
    return wgsl_types[kind][width - 1].chars;
}

static inline void wgsl_put_type(struct wgsl_writer *w, enum ir_kind kind, unsigned width)
{
    wgsl_put_word(w, &wgsl_types[kind][width - 1]);
}

static inline void wgsl_put_matrix_type(struct wgsl_writer *w, unsigned columns, unsigned rows)
{
    const char type[] = {'m', 'a', 't', (char)('0' + columns), 'x', (char)('0' + rows), 'f'};
    wgsl_put_field(w, type, sizeof type, sizeof type);
}

static inline void wgsl_open_constructor(struct wgsl_writer *w, enum ir_kind kind, unsigned width)
{
    wgsl_put_type(w, kind, width);
    wgsl_put(w, "(");
}

/* "", "2", "3" or "4": WGSL has no overloading, so a helper's name ends in its width. */
static inline const char *wgsl_width_suffix(unsigned width)
{
    static const char suffixes[][2] = {"", "", "2", "3", "4"};
    return suffixes[width];
}

/* Eight characters, the first lowest. */
static inline uint64_t wgsl_load_eight(const char *chars)
{
    return load_u32(chars) | (uint64_t)load_u32(chars + 4) << 32;
}

/* ---- names.c ---- */

/* Comes before the rest. */
void wgsl_prepare_names(struct work *work);

/* One of our own names, or a stand-in as short. */
struct wgsl_name wgsl_own_name(struct wgsl_writer *w, const char *chars);

/* Names every resource and array that is used. */
void wgsl_name_memories(struct wgsl_writer *w);

/* A new name at module scope, as close to `wanted` as is safe. */
struct wgsl_name wgsl_name_global(struct wgsl_writer *w, const char *wanted);

/* Likewise for member `index` of the struct that has the number `scope`, from 1. */
struct wgsl_name wgsl_name_field(struct wgsl_writer *w, const char *wanted, uint32_t scope, uint32_t index);

/* Returns "in." or "out." and a member's name, made from the semantics of all varyings in the location of `varying`.
 * The name differs from the `count` others, which have the same path, and from the members for system values. */
struct wgsl_name wgsl_name_member(struct wgsl_writer *w, const struct ir_varying *varying, bool shared,
                                  const struct wgsl_name *others, unsigned count);

/* Here and below, at least WGSL_SHORT bytes can be read at a name. */
uint64_t wgsl_hash_name(uint32_t scope, const char *name, uint32_t size);

/* Whether a value may have this name, which is followed by zeros if it `is_untrusted`. */
bool wgsl_is_free(const struct wgsl_writer *w, const char *name, uint32_t size, bool is_untrusted);

/* ---- routines.c ---- */

/* An IR_OUTPUT that is its function's whole result. */
void wgsl_return_result(struct wgsl_writer *w, const struct ir_insn *output);

/* This takes over the writer's values and ports, so it comes after all that concerns `main`. */
void wgsl_define_routines(struct wgsl_writer *w);

/* ---- helpers.c ---- */

/* Prints a helper's name and opening parenthesis, and sees that it will be defined. */
void wgsl_call_helper(struct wgsl_writer *w, enum wgsl_helper helper, unsigned width);
void wgsl_define_helpers(struct wgsl_writer *w);

#endif
