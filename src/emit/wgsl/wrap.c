/* Breaks lines that are too long, where their expression hangs together least. */
#include "emit/wgsl/writer.h"

#define SHORTEST 20U    /* a line that is broken keeps more than this after its indentation */
#define NO_BREAK 0x1000 /* dearer than any depth of brackets can make up for */

/* A blank that becomes the end of a line, and the indentation of the next. */
struct line_break {
    uint32_t position, indent;
};

/* How dear a break at this place is beside others within the same brackets. It goes at a blank: after a comma, or
 * before an operator. */
static inline int cost_of(const char *at)
{
    static const uint8_t operators[128] = {['+'] = 2, ['-'] = 2, ['&'] = 2, ['|'] = 2, ['^'] = 2, ['*'] = 3, ['/'] = 3};
    int cost = operators[at[1] & 127] & -((at[2] == ' ') | (at[2] == at[1])), follows_comma = at[-1] == ',';
    cost = (cost & (follows_comma - 1)) | follows_comma;
    return cost + NO_BREAK * (!cost | (*at != ' '));
}

/* A bit for each of up to 64 characters that is a blank, a bracket or one of the few signs between those. */
static uint64_t find_marks(const char *chars, uint32_t count)
{
    const uint64_t each = UINT64_C(0x0101010101010101), gathers = UINT64_C(0x0002040810204081);
    uint64_t marks = 0;
    for (uint32_t i = 0; i < count; i += 8)
        marks |= (((0x80 + ')') * each - wgsl_load_eight(chars + i)) & 0x80 * each) * gathers >> 56 << i;
    return marks & UINT64_MAX >> (64 - count);
}

/* The last of the cheapest blanks within `width`, or NULL. */
static const char *find_break(const char *line, uint32_t width)
{
    int depth = 0, best = INT32_MAX; /* the cost, and below it how far to the left the place is */
    for (uint32_t first = SHORTEST + 1; first <= width; first += 64) {
        for (uint64_t marks = find_marks(line + first, min_u32(width + 1 - first, 64)); marks; marks &= marks - 1) {
            int place = (int)first + __builtin_ctzll(marks);
            depth += (line[place] == '(') - (line[place] == ')');
            int key = (4 * depth + cost_of(line + place)) * 256 + 255 - place;
            best = key < best ? key : best;
        }
    }
    return best < NO_BREAK / 2 * 256 ? line + 255 - ((unsigned)best & 255) : NULL;
}

void wgsl_wrap(struct wgsl_writer *w)
{
    if (!w->long_lines.count)
        return;
    ARRAY_OF(struct line_break) breaks = {0};
    ARRAY_START(w->work, breaks, 2 * w->long_lines.count);
    uint32_t size = wgsl_position(w);
    size_t added = 0;
    for (uint32_t i = 0; i < w->long_lines.count; i++) {
        const char *text = w->text.chars.items, *line = text + w->long_lines.items[i];
        const char *end = memchr(line, '\n', (size_t)(w->at - line)), *blank;
        uint32_t indent = 0;
        while (line[indent] == ' ')
            indent += WGSL_INDENT;
        uint32_t width = WGSL_WIDTH - indent;
        for (line += indent; (size_t)(end - line) > width && (blank = find_break(line, width)); line = blank + 1) {
            *ARRAY_PUSH(w->work, breaks) = (struct line_break){(uint32_t)(blank - text), indent + WGSL_INDENT};
            added += indent + WGSL_INDENT;
        }
    }

    /* From the end, so that each piece is moved once. */
    wgsl_grow(w, added);
    char *text = w->text.chars.items, *to = w->at += added;
    while (breaks.count--) {
        struct line_break next = breaks.items[breaks.count];
        uint32_t moved = size - next.position - 1;
        to = memmove(to - moved, text + next.position + 1, moved);
        to = memset(to - next.indent, ' ', next.indent);
        *--to = '\n';
        size = next.position;
    }
}
