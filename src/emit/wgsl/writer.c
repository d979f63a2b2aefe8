/* Plain text: formats, indentation and the names of types. */
#include "emit/wgsl/writer.h"

#include <stdarg.h>

_Static_assert(WGSL_ROOM >= WGSL_INDENT * WGSL_DEEPEST_INDENT && WGSL_ROOM >= TEXT_NUMBER_ROOM,
               "each is written in one go");

const struct wgsl_word wgsl_types[IR_F16 + 1][4] = {
    [IR_BOOL] = {WGSL_WORD("bool"), WGSL_WORD("vec2<bool>"), WGSL_WORD("vec3<bool>"), WGSL_WORD("vec4<bool>")},
    [IR_U32] = {WGSL_WORD("u32"), WGSL_WORD("vec2u"), WGSL_WORD("vec3u"), WGSL_WORD("vec4u")},
    [IR_I32] = {WGSL_WORD("i32"), WGSL_WORD("vec2i"), WGSL_WORD("vec3i"), WGSL_WORD("vec4i")},
    [IR_F32] = {WGSL_WORD("f32"), WGSL_WORD("vec2f"), WGSL_WORD("vec3f"), WGSL_WORD("vec4f")},
    [IR_F16] = {WGSL_WORD("f16"), WGSL_WORD("vec2h"), WGSL_WORD("vec3h"), WGSL_WORD("vec4h")},
};

void wgsl_grow(struct wgsl_writer *w, size_t extra)
{
    if (w->at)
        text_commit(&w->text, w->at);
    w->at = text_reserve(&w->text, extra + WGSL_ROOM);
    w->limit = w->text.chars.items + w->text.chars.capacity - WGSL_ROOM;
}

void wgsl_put_bytes(struct wgsl_writer *w, const char *bytes, size_t size)
{
    if (size > (size_t)(w->limit - w->at))
        wgsl_grow(w, size);
    char *out = w->at;
    w->at += size;
    memcpy(out, bytes, size);
}

void wgsl_put_number(struct wgsl_writer *w, uint32_t number)
{
    wgsl_advance(w, text_unsigned_at(w->at, number));
}

/* Prints up to the NUL or to `mark`, and returns where that is. Pieces are short, so a loop beats the C library. */
static inline const char *put_until(struct wgsl_writer *w, const char *text, char mark)
{
    for (;; wgsl_grow(w, 1)) {
        char *out = w->at, *limit = w->limit;
        while (*text && *text != mark && out < limit)
            *out++ = *text++;
        w->at = out;
        if (out < limit)
            return text;
    }
}

static void print_list(struct wgsl_writer *w, const char *format, va_list arguments)
{
    for (; *(format = put_until(w, format, '%')); format += 2) {
        if (format[1] == 's')
            put_until(w, va_arg(arguments, const char *), '\0');
        else if (format[1] == 'u')
            wgsl_put_number(w, va_arg(arguments, unsigned));
        else
            wgsl_put_field(w, &(char){(char)(format[1] == 'c' ? va_arg(arguments, int) : '%')}, 1, 1);
    }
}

void wgsl_print(struct wgsl_writer *w, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_list(w, format, arguments);
    va_end(arguments);
}

struct wgsl_name wgsl_format(struct wgsl_writer *w, const char *format, ...)
{
    uint32_t start = wgsl_position(w);
    va_list arguments;
    va_start(arguments, format);
    print_list(w, format, arguments);
    va_end(arguments);
    uint32_t size = wgsl_position(w) - start;
    memset(w->at, 0, WGSL_SHORT);
    w->at -= size;
    return (struct wgsl_name){work_copy(w->work, w->at, size + WGSL_SHORT, 1), size};
}

void wgsl_indent_by(struct wgsl_writer *w, uint32_t depth)
{
    wgsl_measure_line(w);
    char *out = w->at;
    memset(out, ' ', WGSL_INDENT * WGSL_DEEPEST_INDENT);
    wgsl_advance(w, out + WGSL_INDENT * min_u32(depth, WGSL_DEEPEST_INDENT));
}

void wgsl_end_paragraph(struct wgsl_writer *w)
{
    if (wgsl_position(w) >= 2 && w->at[-2] != '\n')
        wgsl_put(w, "\n");
}
