/* Changes text by whole words and lines, since few changes of bytes leave a program that parses. */
#include <ctype.h>

#include "base/text.h"
#include "mutate.h"

struct span {
    const char *start, *end;
};

static int is_in_word(int c)
{
    return !isspace(c) && !strchr(",=()[]", c);
}

static int is_in_line(int c)
{
    return c != '\n';
}

/* The run of such characters at a random place, or the first after it. Half of the places lie in the first third,
 * where the declarations are. */
static struct span pick(struct mutation *m, dxl_bytes text, int (*belongs)(int c))
{
    const char *first = text.data, *last = first + text.size;
    const char *start = first + mutate_roll(m, mutate_roll(m, 2) ? text.size : text.size / 3);
    while (start < last && !belongs((uint8_t)*start))
        start++;
    struct span span = {start, start};
    while (span.start > first && belongs((uint8_t)span.start[-1]))
        span.start--;
    while (span.end < last && belongs((uint8_t)*span.end))
        span.end++;
    return span;
}

static void replace(struct mutation *m, struct span old, const char *text)
{
    const char *first = m->input.data, *last = first + m->input.size;
    struct text out = text_new(m->work, m->input.size + strlen(text) + 1);
    text_bytes(&out, first, (size_t)(old.start - first));
    text_string(&out, text);
    text_bytes(&out, old.end, (size_t)(last - old.end));
    m->input = text_finish(&out);
}

static const char *copy_of(struct mutation *m, const char *before, struct span span)
{
    return work_format(m->work, "%s%.*s", before, (int)(span.end - span.start), span.start);
}

static void change_number(struct mutation *m)
{
    struct span digits = pick(m, m->input, isdigit);
    uint32_t old = 0;
    for (const char *digit = digits.start; digit < digits.end; digit++)
        old = old * 10 + (uint32_t)(*digit - '0');
    replace(m, digits, work_format(m->work, "%u", mutate_number(m, old)));
}

/* A word, with its value if it has one. */
static void insert_word(struct mutation *m, dxl_bytes from)
{
    struct span place = pick(m, m->input, isgraph);
    replace(m, (struct span){place.end, place.end}, copy_of(m, " ", pick(m, from, isgraph)));
}

static void insert_line(struct mutation *m, dxl_bytes from)
{
    struct span place = pick(m, m->input, is_in_line);
    replace(m, (struct span){place.end, place.end}, copy_of(m, "\n", pick(m, from, is_in_line)));
}

void mutate_text(struct mutation *m)
{
    dxl_bytes from = m->donor.size ? m->donor : m->input;
    uint32_t how = m->input.size ? mutate_roll(m, 12) : 0;
    if (how < 2) {
        mutate_bytes(m, &m->input);
    } else if (how < 5) {
        change_number(m);
    } else if (how < 8) {
        const char *word = copy_of(m, "", pick(m, from, is_in_word));
        replace(m, pick(m, m->input, is_in_word), word);
    } else if (how < 10) {
        insert_word(m, from);
    } else if (how == 10) {
        insert_line(m, from);
    } else {
        replace(m, pick(m, m->input, mutate_roll(m, 2) ? is_in_line : isgraph), "");
    }
}
