/* One piece of work: its memory, its notes, and the way out when it fails.
 *
 * Every step allocates from the work's arena and owns nothing else, so a failure, running out of memory included,
 * simply leaves for the nearest work_try(). Code under it checks no results and frees nothing. */
#ifndef BASE_WORK_H
#define BASE_WORK_H

#include "base/arena.h"
#include "base/limits.h"

#define WORK_NO_OFFSET UINT32_MAX

/* Where in the input the work stands. Errors and notes start with it. */
struct work_place {
    uint32_t offset;         /* in bytes from the start of the container, or WORK_NO_OFFSET */
    uint32_t line;           /* in text, from 1; or 0 */
    const char *instruction; /* the instruction's name, or NULL */
};

struct work_note {
    dxl_note note;
    const char *text; /* the message without its place, by which repeats are recognised */
};

/* A growable array in the arena. All zeros is empty. Growing moves the items. */
#define ARRAY_OF(type)            \
    struct {                      \
        type *items;              \
        uint32_t count, capacity; \
    }

struct work {
    struct arena arena;
    struct work_place place;
    ARRAY_OF(struct work_note) notes;
    bool strict; /* a repair fails instead of leaving a note */
    struct input_limits limits;
    struct work_exit *exit;
    struct arena kept;              /* see work_keep() */
    struct routine_cache *routines; /* in `kept`: those of pass/floats/routines.h that have been built, or NULL */
    const uint8_t *wgsl_words;      /* in `kept`: a filter for the words that WGSL reserves, or NULL */
    char error[400];
};

void work_init(struct work *work, const dxl_allocator *allocator);
void work_release(struct work *work);

/* Takes back all memory but what is kept, forgets the notes and the error, and returns to the default limits. */
void work_reset(struct work *work);

/* Runs `step` and returns DXL_OK, or the status with which it failed. Calls may nest. */
dxl_status work_try(struct work *work, void (*step)(struct work *work, void *argument), void *argument);

/* Messages may quote text from a file: whatever is not printable ASCII becomes '?'. */
_Noreturn void work_fail(struct work *work, dxl_status status, const char *format, ...) PRINTF_LIKE(3);

/* Leaves a note, unless an earlier one says the same. Under `strict` a repair fails as malformed instead. */
void work_note(struct work *work, dxl_note_kind kind, const char *format, ...) PRINTF_LIKE(3);

static inline void work_leave_place(struct work *work)
{
    work->place = (struct work_place){.offset = WORK_NO_OFFSET};
}

/* ---- Memory: aligned to 8, never NULL, and valid until the next reset ---- */

void work_make_room(struct work *work, size_t size);

static inline void *work_alloc(struct work *work, size_t count, size_t item_size)
{
    size_t size;
    if (__builtin_mul_overflow(count, item_size, &size))
        size = SIZE_MAX;
    if (size >= work->arena.left)
        work_make_room(work, size);
    return arena_take(&work->arena, size);
}

static inline void *work_zeroed(struct work *work, size_t count, size_t item_size)
{
    void *memory = work_alloc(work, count, item_size);
    return memset(memory, 0, count * item_size);
}

#define WORK_NEW(work, type, count) ((type *)work_alloc(work, count, sizeof(type)))
#define WORK_ZEROED(work, type, count) ((type *)work_zeroed(work, count, sizeof(type)))

void *work_copy(struct work *work, const void *items, size_t count, size_t item_size);

/* A copy that outlasts resets. It is for what no input decides, of which there is only so much. */
void *work_keep(struct work *work, const void *items, size_t count, size_t item_size);

char *work_format(struct work *work, const char *format, ...) PRINTF_LIKE(2);

/* Returns a copy of the `count` items that has room for `extra` more, and updates `capacity`. */
void *work_grow(struct work *work, const void *items, uint32_t count, uint32_t *capacity, size_t extra,
                size_t item_size);

/* Gives an array that has no items yet room for `room` of them. */
#define ARRAY_START(work, array, room) \
    ((array).capacity = (room), (array).items = work_alloc(work, (array).capacity, sizeof *(array).items))

/* Makes room for `extra` more items. */
#define ARRAY_RESERVE(work, array, extra)                                                                             \
    ((array).capacity - (array).count < (extra)                                                                       \
         ? (void)((array).items =                                                                                     \
                      work_grow(work, (array).items, (array).count, &(array).capacity, extra, sizeof *(array).items)) \
         : (void)0)

/* Adds an item that is not initialised, and returns a pointer to it. */
#define ARRAY_PUSH(work, array) (ARRAY_RESERVE(work, array, 1), &(array).items[(array).count++])

#define ARRAY_LAST(array) ((array).items[(array).count - 1])

#endif
