/* Typed buffers. WGSL has none, so each is a storage buffer of words, with functions that convert its format.
 *
 * An element takes whole words, or shares one with its neighbours. No channel crosses from one word to the next. */
#include "emit/wgsl/writer.h"

/* A channel of an element. */
struct field {
    unsigned word, offset, bits;
};

static struct field field_of(const struct wgsl_format *format, unsigned channel)
{
    if (format->blue_first && channel % 2 == 0)
        channel = 2 - channel;
    unsigned offset = 0;
    for (unsigned i = 0; i < channel; i++)
        offset += format->bits[i];
    return (struct field){offset / 32, offset % 32, format->bits[channel]};
}

/* The integer that stands for 1.0, or else the greatest that the field holds. */
static uint32_t greatest(const struct wgsl_format *format, struct field field)
{
    bool is_signed = format->number == WGSL_SNORM || format->number == WGSL_SINT;
    return (1U << (field.bits - is_signed)) - 1;
}

/* Prints what turns words into elements after a number of them, or the reverse. */
static void put_scale(struct wgsl_writer *w, const struct wgsl_format *format, bool to_words)
{
    unsigned bits = wgsl_format_bits(format);
    if (bits != 32)
        wgsl_print(w, " %c %uu", (bits > 32) == to_words ? '*' : '/', bits > 32 ? bits / 32 : 32 / bits);
}

void wgsl_texel_count(struct wgsl_writer *w, const struct wgsl_memory *buffer, bool is_operand)
{
    bool groups = is_operand && wgsl_format_bits(buffer->format) != 32;
    wgsl_print(w, "%sarrayLength(&%s)", groups ? "(" : "", buffer->name.chars);
    put_scale(w, buffer->format, false);
    wgsl_put(w, groups ? ")" : "");
}

void wgsl_missing_texel(struct wgsl_writer *w, const struct wgsl_memory *memory)
{
    bool lacks_alpha = memory->resource->depth || (memory->format && !memory->format->bits[3]);
    wgsl_open_constructor(w, wgsl_texel_kind(memory), 4);
    if (lacks_alpha)
        wgsl_put(w, "0, 0, 0, 1");
    wgsl_put(w, ")");
}

/* Prints the place of one of the element's words. */
static void put_place(struct wgsl_writer *w, const struct wgsl_memory *buffer, unsigned word)
{
    wgsl_print(w, "%s[element", buffer->name.chars);
    put_scale(w, buffer->format, true);
    if (word)
        wgsl_print(w, " + %uu", word);
    wgsl_put(w, "]");
}

static void put_word(struct wgsl_writer *w, const struct wgsl_memory *buffer, unsigned word)
{
    wgsl_put(w, buffer->atomic ? "atomicLoad(&" : "");
    put_place(w, buffer, word);
    wgsl_put(w, buffer->atomic ? ")" : "");
}

/* ---- Loads ---- */

static void put_field(struct wgsl_writer *w, const struct wgsl_memory *buffer, struct field field, bool is_signed)
{
    wgsl_put(w, is_signed ? "extractBits(i32(" : "extractBits(");
    put_word(w, buffer, field.word);
    wgsl_print(w, "%s, %s%uu, %uu)", is_signed ? ")" : "", wgsl_format_bits(buffer->format) < 32 ? "shift + " : "",
               field.offset, field.bits);
}

static void put_channel(struct wgsl_writer *w, const struct wgsl_memory *buffer, struct field field)
{
    const struct wgsl_format *format = buffer->format;
    if (field.bits == 32) {
        bool casts = buffer->kind != wgsl_format_kind(format);
        if (casts)
            wgsl_open_cast(w, buffer->kind, wgsl_format_kind(format), 1);
        put_word(w, buffer, field.word);
        wgsl_put(w, casts ? ")" : "");
    } else if (format->number == WGSL_FLOAT) {
        /* The smaller floats are halves without the sign and the last bits. */
        wgsl_call_helper(w, WGSL_F16TOF32, 1);
        put_field(w, buffer, field, false);
        if (field.bits < 16)
            wgsl_print(w, " << %uu", 15 - field.bits);
        wgsl_put(w, ")");
    } else if (format->number == WGSL_UNORM || format->number == WGSL_SNORM) {
        bool is_signed = format->number == WGSL_SNORM;
        wgsl_put(w, is_signed ? "max(f32(" : "f32(");
        put_field(w, buffer, field, is_signed);
        wgsl_print(w, ") / %u.0%s", greatest(format, field), is_signed ? ", -1.0)" : "");
    } else {
        put_field(w, buffer, field, format->number == WGSL_SINT);
    }
}

static void put_prologue(struct wgsl_writer *w, const struct wgsl_memory *buffer, bool loads)
{
    unsigned bits = wgsl_format_bits(buffer->format);
    wgsl_put(w, "    if element >= ");
    wgsl_texel_count(w, buffer, false);
    wgsl_put(w, loads ? " { return " : " { return");
    if (loads)
        wgsl_missing_texel(w, buffer);
    wgsl_put(w, "; }\n");
    if (bits < 32)
        wgsl_print(w, "    let shift = element %% %uu * %uu;\n", 32 / bits, bits);
}

static void define_loader(struct wgsl_writer *w, const struct wgsl_memory *buffer)
{
    const char *type = wgsl_type(wgsl_texel_kind(buffer), 4);
    wgsl_print(w, "element: u32) -> %s {\n", type);
    put_prologue(w, buffer, true);
    wgsl_print(w, "    return %s(", type);
    for (unsigned channel = 0; channel < 4; channel++) {
        struct field field = field_of(buffer->format, channel);
        if (field.bits) {
            wgsl_put(w, channel ? ",\n        " : "");
            put_channel(w, buffer, field);
        } else {
            wgsl_put(w, channel ? ", " : "");
            wgsl_put(w, channel == 3 ? "1" : "0");
        }
    }
    wgsl_put(w, ");\n");
}

/* ---- Stores ---- */

/* Prints a u32 whose low bits are the field. */
static void put_encoded(struct wgsl_writer *w, const struct wgsl_format *format, struct field field, char lane)
{
    uint32_t most = greatest(format, field);
    switch (format->number) {
    case WGSL_UINT:
        wgsl_print(w, "min(value.%c, %uu)", lane, most);
        break;
    case WGSL_SINT:
        wgsl_print(w, "u32(clamp(value.%c, -%u, %u))", lane, most + 1, most);
        break;
    case WGSL_UNORM:
        wgsl_put(w, "min(");
        wgsl_call_helper(w, WGSL_FTOU, 1);
        wgsl_print(w, "value.%c * %u.0 + 0.5), %uu)", lane, most, most);
        break;
    case WGSL_SNORM:
        wgsl_put(w, "u32(clamp(");
        wgsl_call_helper(w, WGSL_FTOI, 1);
        wgsl_print(w, "round(value.%c * %u.0)), -%u, %u))", lane, most, most, most);
        break;
    default:
        wgsl_call_helper(w, WGSL_F32TOF16, 1);
        if (field.bits < 16)
            wgsl_print(w, "max(value.%c, 0.0)) >> %uu", lane, 15 - field.bits);
        else
            wgsl_print(w, "value.%c)", lane);
    }
}

/* Declares `word` and fills it with the channels that belong in it. */
static void pack_word(struct wgsl_writer *w, const struct wgsl_format *format, unsigned word)
{
    wgsl_put(w, word ? "    word = 0u;\n" : "    var word = 0u;\n");
    for (unsigned channel = 0; channel < 4; channel++) {
        struct field field = field_of(format, channel);
        if (!field.bits || field.word != word)
            continue;
        wgsl_put(w, "    word = insertBits(word, ");
        put_encoded(w, format, field, "xyzw"[channel]);
        wgsl_print(w, ", %uu, %uu);\n", field.offset, field.bits);
    }
}

static void store_word(struct wgsl_writer *w, const struct wgsl_memory *buffer, unsigned word)
{
    bool is_packed = buffer->format->bits[0] < 32;
    if (is_packed)
        pack_word(w, buffer->format, word);
    wgsl_put(w, buffer->atomic ? "    atomicStore(&" : "    ");
    put_place(w, buffer, word);
    if (buffer->atomic)
        wgsl_put(w, ", bitcast<u32>(value.x));\n");
    else if (is_packed)
        wgsl_put(w, " = word;\n");
    else
        wgsl_print(w, " = value.%c;\n", "xyzw"[word]);
}

static void define_storer(struct wgsl_writer *w, const struct wgsl_memory *buffer)
{
    unsigned bits = wgsl_format_bits(buffer->format);
    wgsl_print(w, "element: u32, value: %s) {\n", wgsl_type(wgsl_texel_kind(buffer), 4));
    put_prologue(w, buffer, false);
    for (unsigned word = 0; word < bits / 32; word++)
        store_word(w, buffer, word);
    if (bits < 32) {
        pack_word(w, buffer->format, 0);
        wgsl_put(w, "    atomicAnd(&");
        put_place(w, buffer, 0);
        wgsl_print(w, ", ~(%uu << shift));\n    atomicOr(&", (1U << bits) - 1);
        put_place(w, buffer, 0);
        wgsl_put(w, ", word << shift);\n");
    }
}

void wgsl_define_texel_accessor(struct wgsl_writer *w, struct wgsl_memory *buffer, unsigned accessor)
{
    if (accessor == WGSL_LOADER)
        define_loader(w, buffer);
    else
        define_storer(w, buffer);
}
