#include "../support/support.h"

#include <stdlib.h>

#include "base/text.h"

static void *counting_allocate(void *user, size_t size)
{
    ++*(int *)user;
    return malloc(size);
}

static void plain_release(void *user, void *memory)
{
    (void)user;
    free(memory);
}

static void a_repeated_sequence_allocates_nothing(void **state)
{
    (void)state;
    static const size_t sequences[][3] = {{100, 70000, 8}, {500000, 1, 40000}, {30000, 30000, 3000000}};
    int calls = 0;
    struct work work;
    work_init(&work, &(dxl_allocator){counting_allocate, plain_release, &calls});
    for (int round = 0; round < 2; round++) {
        calls = 0;
        for (size_t i = 0; i < COUNT_OF(sequences); i++) {
            work_reset(&work);
            for (size_t j = 0; j < 3; j++)
                work_zeroed(&work, sequences[i][j], 1);
        }
        assert_int_equal(calls > 0, round == 0);
    }
    work_release(&work);
}

static void a_large_first_request_finds_its_chunk_again(void **state)
{
    void *first = work_alloc(*state, 1 << 20, 1);
    work_reset(*state);
    assert_ptr_equal(work_alloc(*state, 1 << 20, 1), first);
}

#if ARENA_RED_ZONE
static void the_sanitizer_sees_the_end_of_each_request(void **state)
{
    for (size_t size = 1; size < 100000; size = size * 3 + 1) {
        char *memory = WORK_NEW(*state, char, size);
        work_alloc(*state, 1, 1);
        assert_ptr_equal(__asan_region_is_poisoned(memory, size + 1), memory + size);
    }
    char *stale = WORK_NEW(*state, char, 1);
    work_reset(*state);
    assert_true(__asan_address_is_poisoned(stale));
}
#endif

static void fail_at_an_instruction(struct work *work, void *name)
{
    work->place = (struct work_place){.offset = 420, .instruction = "mad"};
    work_fail(work, DXL_ERROR_MALFORMED, "bad %s", (const char *)name);
}

static void an_error_names_its_place_and_holds_no_escapes(void **state)
{
    struct work *work = *state;
    assert_int_equal(work_try(work, fail_at_an_instruction, "\033[2J\n"), DXL_ERROR_MALFORMED);
    assert_string_equal(work->error, "offset 420 (0x1a4), mad: bad ?[2J?");
}

static void allocate_too_much(struct work *work, void *unused)
{
    (void)unused;
    work_alloc(work, SIZE_MAX / 2, 4);
}

static void an_overflowing_size_is_out_of_memory(void **state)
{
    assert_int_equal(work_try(*state, allocate_too_much, NULL), DXL_ERROR_OUT_OF_MEMORY);
}

static void repair_twice(struct work *work, void *unused)
{
    (void)unused;
    for (work->place.offset = 8; work->place.offset < 10; work->place.offset++)
        work_note(work, DXL_NOTE_REPAIR, "bent");
}

static void a_repair_is_noted_once_or_refused_when_strict(void **state)
{
    struct work *work = *state;
    assert_int_equal(work_try(work, repair_twice, NULL), DXL_OK);
    assert_int_equal(work->notes.count, 1);
    assert_string_equal(work->notes.items[0].note.message, "offset 8 (0x8): bent");
    work->strict = true;
    assert_int_equal(work_try(work, repair_twice, NULL), DXL_ERROR_MALFORMED);
}

static void integers_print_at_their_extremes(void **state)
{
    struct text text = text_new(*state, 0);
    text_unsigned(&text, UINT32_MAX);
    text_signed(&text, INT32_MIN);
    text_format(&text, " %s ", "and");
    text_hex(&text, 0xabc, 2);
    text_hex(&text, 0, 3);
    assert_string_equal(text_finish(&text).data, "4294967295-2147483648 and abc000");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_repeated_sequence_allocates_nothing),
        WORK_TEST(a_large_first_request_finds_its_chunk_again),
#if ARENA_RED_ZONE
        WORK_TEST(the_sanitizer_sees_the_end_of_each_request),
#endif
        WORK_TEST(an_error_names_its_place_and_holds_no_escapes),
        WORK_TEST(an_overflowing_size_is_out_of_memory),
        WORK_TEST(a_repair_is_noted_once_or_refused_when_strict),
        WORK_TEST(integers_print_at_their_extremes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
