#include "emit/reflect/writer.h"

#define REPLACEMENT_CHARACTER 0xfffdU

static bool shares_line(const struct writer *writer)
{
    return writer->inline_depth && writer->depth >= writer->inline_depth;
}

static void new_line(struct writer *writer)
{
    text_char(&writer->text, '\n');
    for (uint32_t i = 0; i < writer->depth; i++)
        text_string(&writer->text, "  ");
}

static void start_value(struct writer *writer, const char *key)
{
    if (writer->depth && !writer->empty)
        text_string(&writer->text, shares_line(writer) ? ", " : ",");
    if (writer->depth && !shares_line(writer))
        new_line(writer);
    writer->empty = false;
    if (key) {
        text_char(&writer->text, '"');
        text_string(&writer->text, key);
        text_string(&writer->text, "\": ");
    }
}

void writer_open(struct writer *writer, const char *key, char bracket)
{
    start_value(writer, key);
    text_char(&writer->text, bracket);
    writer->depth++;
    writer->empty = true;
}

void writer_open_line(struct writer *writer, const char *key, char bracket)
{
    writer_open(writer, key, bracket);
    if (!writer->inline_depth)
        writer->inline_depth = writer->depth;
}

void writer_close(struct writer *writer, char bracket)
{
    bool breaks = !shares_line(writer) && !writer->empty;
    if (writer->inline_depth == writer->depth)
        writer->inline_depth = 0;
    writer->depth--;
    if (breaks)
        new_line(writer);
    text_char(&writer->text, bracket);
    writer->empty = false;
}

/* Takes one character from a string that is not at its end. */
static uint32_t take_character(const uint8_t **string)
{
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (*string)++;
    if (bytes[0] < 0x80)
        return bytes[0];
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return REPLACEMENT_CHARACTER;
    unsigned more = 1 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    uint32_t character = bytes[0] & 0x3fU >> more;
    for (unsigned i = 1; i <= more; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return REPLACEMENT_CHARACTER;
        character = character << 6 | (bytes[i] & 0x3f);
    }
    if (character < least[more] || character > 0x10ffff || (character >= 0xd800 && character < 0xe000))
        return REPLACEMENT_CHARACTER;
    *string += more;
    return character;
}

static void write_escape(struct text *text, uint32_t unit)
{
    text_string(text, "\\u");
    text_hex(text, unit, 4);
}

void writer_string(struct writer *writer, const char *key, const char *string)
{
    struct text *text = &writer->text;
    start_value(writer, key);
    if (!string) {
        text_string(text, "null");
        return;
    }
    text_char(text, '"');
    for (const uint8_t *rest = (const uint8_t *)string; *rest;) {
        uint32_t character = take_character(&rest);
        if (character > 0xffff) {
            write_escape(text, 0xd800 + ((character - 0x10000) >> 10));
            write_escape(text, 0xdc00 + (character & 0x3ff));
        } else if (character < ' ' || character > '~') {
            write_escape(text, character);
        } else {
            if (character == '"' || character == '\\')
                text_char(text, '\\');
            text_char(text, (char)character);
        }
    }
    text_char(text, '"');
}

void writer_number(struct writer *writer, const char *key, uint32_t number)
{
    start_value(writer, key);
    text_unsigned(&writer->text, number);
}

void writer_bool(struct writer *writer, const char *key, bool value)
{
    start_value(writer, key);
    text_string(&writer->text, value ? "true" : "false");
}

void writer_json(struct writer *writer, const char *key, dxl_bytes json)
{
    const char *characters = json.data;
    start_value(writer, key);
    for (size_t i = 0; i < json.size; i++) {
        if (characters[i] != '\n')
            text_char(&writer->text, characters[i]);
        else if (i + 1 < json.size)
            new_line(writer);
    }
}

void writer_hex(struct writer *writer, const char *key, dxl_bytes bytes)
{
    start_value(writer, key);
    text_char(&writer->text, '"');
    for (size_t i = 0; i < bytes.size; i++)
        text_hex(&writer->text, ((const uint8_t *)bytes.data)[i], 2);
    text_char(&writer->text, '"');
}
