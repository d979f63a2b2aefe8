/* The numbers and names on the command line of `dxbc-lift run`. */
#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "base/number.h"
#include "cli/run/run.h"

#define BLANKS " \t\r\n"

/* ---- Names ---- */

bool run_take_name(const char **text, const char *name, bool any_case)
{
    size_t length = name ? strlen(name) : 0;
    if (!length || (any_case ? strncasecmp : strncmp)(*text, name, length) != 0 || !strchr(".[", (*text)[length]))
        return false;
    *text += length;
    return true;
}

bool run_take_number(const char **text, uint32_t *number)
{
    if (!isdigit((unsigned char)**text))
        return false;
    char *end;
    unsigned long long value = strtoull(*text, &end, 10);
    if (value > UINT32_MAX)
        return false;
    *number = (uint32_t)value;
    *text = end;
    return true;
}

bool run_take_index(const char **text, uint32_t *index)
{
    const char *rest = *text + 1;
    if (**text != '[' || !run_take_number(&rest, index) || *rest != ']')
        return false;
    *text = rest + 1;
    return true;
}

void run_pick_components(struct run *run, const char *rest, run_cells *cells)
{
    static const char letters[] = "xyzwrgba";
    if (!*rest)
        return;
    size_t count = strlen(rest + 1);
    if (*rest != '.' || !count || count > 4 || strspn(rest + 1, letters) != count)
        run_misuse(run, "it has no part '%s'", rest);
    struct run_cell *picked = WORK_NEW(run->work, struct run_cell, count);
    for (size_t i = 0; i < count; i++) {
        size_t component = (size_t)(strchr(letters, rest[1 + i]) - letters) % 4;
        if (component >= cells->count)
            run_misuse(run, "it has no component %c", rest[1 + i]);
        picked[i] = cells->items[component];
    }
    *cells = (run_cells){picked, (uint32_t)count, (uint32_t)count};
}

const char *run_printable(struct run *run, const char *text)
{
    char *copy = work_format(run->work, "%s", text);
    for (char *c = copy; *c; c++) {
        if (*c < ' ' || *c > '~')
            *c = '?';
    }
    return copy;
}

/* ---- Numbers ---- */

unsigned run_parse_numbers(struct run *run, const char *text, uint32_t *numbers, unsigned least, unsigned most,
                           uint32_t limit)
{
    unsigned count = 0;
    for (; count < most && run_take_number(&text, &numbers[count]) && numbers[count] <= limit; text++) {
        if (++count >= least && !*text)
            return count;
        if (!*text || !strchr(",xX", *text))
            break;
    }
    if (most == 1)
        run_misuse(run, "expected a whole number, at most %u", limit);
    run_misuse(run, "expected %s%u whole numbers, each at most %u", least < most ? "up to " : "", most, limit);
}

/* Values lie between commas or blanks. Returns the next one's length, which is 0 at the end or after a stray comma. */
static size_t find_value(const char **text, bool is_first)
{
    *text += strspn(*text, BLANKS);
    *text += !is_first && **text == ',';
    *text += strspn(*text, BLANKS);
    return strcspn(*text, "," BLANKS);
}

size_t run_count_values(const char *values)
{
    size_t count = 0;
    for (size_t length; (length = find_value(&values, !count)); values += length)
        count++;
    return count;
}

static uint64_t parse_integer(struct run *run, const char *text)
{
    long long value = strtoll(text, NULL, 10);
    if (value < INT32_MIN || value > UINT32_MAX)
        run_misuse(run, "%s does not fit in 32 bits", text);
    return (uint32_t)value;
}

/* The bits of a float or double, or false if the text is not one. */
static bool parse_real(const char *text, bool is_double, uint64_t *bits)
{
    uint32_t word = 0;
    size_t length = strlen(text);
    size_t taken = is_double ? number_parse_double(text, length, bits) : number_parse_float(text, length, &word);
    *bits = is_double ? *bits : word;
    return taken && (!text[taken] || !strcasecmp(text + taken, "f"));
}

static uint64_t parse_value(struct run *run, const char *text, unsigned type, bool typed)
{
    if (!strncasecmp(text, "0x", 2)) {
        size_t digits = strspn(text + 2, "0123456789abcdefABCDEF");
        if (!digits || text[2 + digits] || digits > (type == RUN_DOUBLE ? 16U : 8U))
            run_misuse(run, "'%s' is not a word of up to eight hex digits", text);
        return strtoull(text, NULL, 16);
    }
    bool is_real = type == DXL_SCALAR_F32 || type == RUN_DOUBLE;
    if (!strcasecmp(text, "true") || !strcasecmp(text, "false"))
        text = tolower((unsigned char)*text) == 't' ? "1" : "0";

    const char *digits = text + (*text == '-' || *text == '+');
    const char *suffix = digits + strspn(digits, "0123456789");
    bool is_marked = !strcasecmp(suffix, "u") || !strcasecmp(suffix, "i");
    if (suffix > digits && (is_marked ? type != RUN_DOUBLE : !*suffix && !is_real))
        return parse_integer(run, text);

    uint64_t bits = 0;
    if (!parse_real(text, type == RUN_DOUBLE, &bits))
        run_misuse(run, "'%s' is not a number; write 2.5, 3u, -3i, or bits as 0x3f800000", text);
    if (typed && !is_real)
        run_misuse(run, "it holds integers, and %s is not one", text);
    return bits;
}

size_t run_store_values(struct run *run, const char *values, const struct run_cell *cells, size_t count, bool typed)
{
    size_t stored = 0;
    for (size_t length; (length = find_value(&values, !stored)); values += length, stored++) {
        if (stored == count)
            run_misuse(run, "it has room for only %zu value%s", count, count == 1 ? "" : "s");
        uint64_t bits =
            parse_value(run, work_format(run->work, "%.*s", (int)length, values), cells[stored].type, typed);
        store_u32(cells[stored].bytes, (uint32_t)bits);
        if (cells[stored].type == RUN_DOUBLE)
            store_u32(cells[stored].bytes + 4, (uint32_t)(bits >> 32));
    }
    if (*values || !stored)
        run_misuse(run, "value %zu is missing", stored + 1);
    return stored;
}
