/* Plain text: formats, indentation and the names of types. */
#include "emit/wgsl/writer.h"

#include <stdarg.h>

#define INDENT 4

static void put_characters(struct text *text, const char *string)
{
    /* These strings are a few characters long, for which this beats strlen and memcpy. */
    while (*string)
        text_char(text, *string++);
}

void wgsl_print(struct wgsl_writer *w, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    for (;;) {
        const char *end = format;
        while (*end && *end != '%')
            end++;
        text_bytes(&w->text, format, (size_t)(end - format));
        if (!*end)
            break;
        if (end[1] == 's')
            put_characters(&w->text, va_arg(arguments, const char *));
        else if (end[1] == 'u')
            text_unsigned(&w->text, va_arg(arguments, unsigned));
        else
            text_char(&w->text, (char)(end[1] == 'c' ? va_arg(arguments, int) : '%'));
        format = end + 2;
    }
    va_end(arguments);
}

void wgsl_indent(struct wgsl_writer *w)
{
    char *out = text_reserve(&w->text, INDENT * w->depth);
    w->text.chars.count += INDENT * w->depth;
    for (uint32_t left = w->depth; left; left--, out += INDENT)
        memset(out, ' ', INDENT);
}

void wgsl_end_paragraph(struct wgsl_writer *w)
{
    uint32_t count = w->text.chars.count;
    if (count >= 2 && w->text.chars.items[count - 2] != '\n')
        text_char(&w->text, '\n');
}

const char *wgsl_type(enum ir_kind kind, unsigned lanes)
{
    static const char types[][4][12] = {
        [IR_BOOL] = {"bool", "vec2<bool>", "vec3<bool>", "vec4<bool>"},
        [IR_U32] = {"u32", "vec2u", "vec3u", "vec4u"},
        [IR_I32] = {"i32", "vec2i", "vec3i", "vec4i"},
        [IR_F32] = {"f32", "vec2f", "vec3f", "vec4f"},
    };
    assert(kind >= IR_BOOL && kind <= IR_F32 && lanes >= 1 && lanes <= 4);
    return types[kind][lanes - 1];
}
