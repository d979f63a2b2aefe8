#include "base/work.h"

#include <stdarg.h>
#include <stdio.h>

/* Hostile input could otherwise leave a note for every instruction. */
#define MOST_NOTES 256

#ifdef __wasm__
/* WebAssembly has no longjmp, so the host throws and catches: see web/module/instance.js. */
struct work_exit {
    volatile dxl_status status;
};

void host_try(struct work_exit *exit, void (*step)(struct work *work, void *argument), struct work *work,
              void *argument);
_Noreturn void host_throw(struct work_exit *exit);

#define EXIT_TRY(exit, step, work, argument) host_try(exit, step, work, argument)
#define EXIT_TAKE(exit) host_throw(exit)
#else
#include <setjmp.h>

struct work_exit {
    jmp_buf target;
    volatile dxl_status status;
};

#define EXIT_TRY(exit, step, work, argument) \
    do {                                     \
        if (!setjmp((exit)->target))         \
            step(work, argument);            \
    } while (0)
#define EXIT_TAKE(exit) longjmp((exit)->target, 1)
#endif

void work_init(struct work *work, const dxl_allocator *allocator)
{
    arena_init(&work->arena, allocator);
    arena_init(&work->kept, allocator);
    work->routines = NULL;
    work->wgsl_words = NULL;
    work->exit = NULL;
    work_reset(work);
}

void work_release(struct work *work)
{
    arena_release(&work->arena);
    arena_release(&work->kept);
}

void work_reset(struct work *work)
{
    arena_reset(&work->arena);
    work_leave_place(work);
    memset(&work->notes, 0, sizeof work->notes);
    work->strict = false;
    work->limits = LIMITS_DEFAULT;
    work->error[0] = '\0';
}

dxl_status work_try(struct work *work, void (*step)(struct work *work, void *argument), void *argument)
{
    struct work_exit *outer = work->exit;
    struct work_exit inner;
    inner.status = DXL_OK;
    work->exit = &inner;
    EXIT_TRY(&inner, step, work, argument);
    work->exit = outer;
    return inner.status;
}

/* Writes the place and the message, and returns where the message starts. */
static size_t describe(const struct work *work, char *line, size_t size, const char *format, va_list arguments)
{
    const struct work_place *place = &work->place;
    int start = 0;
    if (place->line)
        start = snprintf(line, size, "line %u: ", place->line);
    else if (place->offset != WORK_NO_OFFSET && place->instruction)
        start = snprintf(line, size, "offset %u (0x%x), %.40s: ", place->offset, place->offset, place->instruction);
    else if (place->offset != WORK_NO_OFFSET)
        start = snprintf(line, size, "offset %u (0x%x): ", place->offset, place->offset);
    /* A message with nothing to fill in is our own text. */
    size_t length = strcspn(format, "%");
    if (!format[length] && length < size - (size_t)start) {
        memcpy(line + start, format, length + 1);
        return (size_t)start;
    }
    vsnprintf(line + start, size - (size_t)start, format, arguments);
    for (char *c = line; *c; c++) {
        if (*c < ' ' || *c > '~')
            *c = '?';
    }
    return (size_t)start;
}

_Noreturn void work_fail(struct work *work, dxl_status status, const char *format, ...)
{
    char line[sizeof work->error];
    va_list arguments;
    va_start(arguments, format);
    describe(work, line, sizeof line, format, arguments);
    va_end(arguments);
    memcpy(work->error, line, strlen(line) + 1);

    assert(work->exit && "the work failed outside work_try()");
    work->exit->status = status;
    EXIT_TAKE(work->exit);
}

void work_note(struct work *work, dxl_note_kind kind, const char *format, ...)
{
    char line[sizeof work->error];
    va_list arguments;
    va_start(arguments, format);
    size_t start = describe(work, line, sizeof line, format, arguments);
    va_end(arguments);

    if (kind == DXL_NOTE_REPAIR && work->strict)
        work_fail(work, DXL_ERROR_MALFORMED, "%s (strict mode refuses this repair)", line + start);
    if (work->notes.count > MOST_NOTES)
        return;
    for (uint32_t i = 0; i < work->notes.count; i++) {
        if (!strcmp(work->notes.items[i].text, line + start))
            return;
    }
    if (work->notes.count == MOST_NOTES) {
        start = 0;
        snprintf(line, sizeof line, "there are more than %d notes; the rest are left out", MOST_NOTES);
    }
    const char *message = work_copy(work, line, strlen(line) + 1, 1);
    *ARRAY_PUSH(work, work->notes) = (struct work_note){{kind, message}, message + start};
}

static void advance(struct work *work, struct arena *arena, size_t size)
{
    if (!arena_advance(arena, size)) {
        work_leave_place(work);
        work_fail(work, DXL_ERROR_OUT_OF_MEMORY, "out of memory");
    }
}

void work_make_room(struct work *work, size_t size)
{
    advance(work, &work->arena, size);
}

void *work_keep(struct work *work, const void *items, size_t count, size_t item_size)
{
    size_t size = count * item_size;
    if (size >= work->kept.left)
        advance(work, &work->kept, size);
    void *copy = arena_take(&work->kept, size);
    return size ? memcpy(copy, items, size) : copy;
}

void *work_copy(struct work *work, const void *items, size_t count, size_t item_size)
{
    void *copy = work_alloc(work, count, item_size);
    return count ? memcpy(copy, items, count * item_size) : copy;
}

char *work_format(struct work *work, const char *format, ...)
{
    char line[128];
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(line, sizeof line, format, arguments) + 1;
    va_end(arguments);
    if (size <= sizeof line)
        return work_copy(work, line, size, 1);

    char *text = WORK_NEW(work, char, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

void *work_grow(struct work *work, const void *items, uint32_t count, uint32_t *capacity, size_t extra,
                size_t item_size)
{
    if (extra > INT32_MAX || count > INT32_MAX - extra)
        work_fail(work, DXL_ERROR_LIMIT, "the result would be larger than 2 GiB");
    uint32_t wanted = max_u32(max_u32(count + (uint32_t)extra, count * 2), 8);
    void *grown = work_alloc(work, wanted, item_size);
    *capacity = wanted;
    return count ? memcpy(grown, items, count * item_size) : grown;
}
