/* Plain text: formats, indentation and the names of types. */
#include "emit/wgsl/writer.h"

#include <stdarg.h>

#define INDENT 4
#define DEEPEST_INDENT 16U /* in levels: beyond it, blanks would be most of the text */
#define TYPE_FIELD 16
#define CHUNK 64

/* Copies up to `stop` or the end, and returns where that is. On such short strings this beats strlen and memcpy. */
static const char *put_until(struct text *text, const char *string, char stop)
{
    for (uint32_t size = CHUNK; size == CHUNK; string += size) {
        char *out = text_reserve(text, CHUNK);
        for (size = 0; size < CHUNK && string[size] && string[size] != stop; size++)
            out[size] = string[size];
        text->chars.count += size;
    }
    return string;
}

void wgsl_print(struct wgsl_writer *w, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    for (; *(format = put_until(&w->text, format, '%')); format += 2) {
        if (format[1] == 's')
            put_until(&w->text, va_arg(arguments, const char *), '\0');
        else if (format[1] == 'u')
            wgsl_put_number(w, va_arg(arguments, unsigned));
        else
            text_char(&w->text, (char)(format[1] == 'c' ? va_arg(arguments, int) : '%'));
    }
    va_end(arguments);
}

void wgsl_indent(struct wgsl_writer *w)
{
    static const char spaces[] = "                                ";
    for (uint32_t left = INDENT * min_u32(w->depth, DEEPEST_INDENT), size; left; left -= size) {
        size = min_u32(left, sizeof spaces - 1);
        wgsl_put_field(w, spaces, sizeof spaces - 1, size);
    }
}

void wgsl_end_paragraph(struct wgsl_writer *w)
{
    uint32_t count = w->text.chars.count;
    if (count >= 2 && w->text.chars.items[count - 2] != '\n')
        text_char(&w->text, '\n');
}

const char *wgsl_type(enum ir_kind kind, unsigned lanes)
{
    static const char types[][4][TYPE_FIELD] = {
        [IR_BOOL] = {"bool", "vec2<bool>", "vec3<bool>", "vec4<bool>"},
        [IR_U32] = {"u32", "vec2u", "vec3u", "vec4u"},
        [IR_I32] = {"i32", "vec2i", "vec3i", "vec4i"},
        [IR_F32] = {"f32", "vec2f", "vec3f", "vec4f"},
    };
    assert(kind >= IR_BOOL && kind <= IR_F32 && lanes >= 1 && lanes <= 4);
    return types[kind][lanes - 1];
}

void wgsl_put_type(struct wgsl_writer *w, enum ir_kind kind, unsigned lanes)
{
    static const uint8_t sizes[2][2] = {{sizeof "f32" - 1, sizeof "vec2f" - 1},
                                        {sizeof "bool" - 1, sizeof "vec2<bool>" - 1}};
    wgsl_put_field(w, wgsl_type(kind, lanes), TYPE_FIELD, sizes[kind == IR_BOOL][lanes > 1]);
}
