#include "../../support/support.h"

#include "emit/reflect/writer.h"

static const char *quoted(struct work *work, const char *string)
{
    struct writer writer = {.text = text_new(work, 0)};
    writer_string(&writer, NULL, string);
    return text_finish(&writer.text).data;
}

static void escapes_all_but_printable_ascii(void **state)
{
    assert_string_equal(quoted(*state, "a\"b\\c"), "\"a\\\"b\\\\c\"");
    assert_string_equal(quoted(*state, "\n\x1b[0m\x7f"), "\"\\u000a\\u001b[0m\\u007f\"");
    assert_string_equal(quoted(*state, NULL), "null");
}

static void keeps_the_characters_of_utf8(void **state)
{
    assert_string_equal(quoted(*state, "\xc3\xa9\xe2\x82\xac"), "\"\\u00e9\\u20ac\"");
    assert_string_equal(quoted(*state, "\xf0\x9d\x84\x9e\xf4\x8f\xbf\xbf"), "\"\\ud834\\udd1e\\udbff\\udfff\"");
}

static void replaces_each_stray_byte(void **state)
{
    static const char *const broken[] = {"\x80",     "\xff",         "\xc3",         "\xe2\x82",
                                         "\xc0\xaf", "\xe0\x9f\xbf", "\xed\xa0\x80", "\xf4\x90\x80\x80"};
    for (size_t i = 0; i < COUNT_OF(broken); i++) {
        const char *expected =
            work_format(*state, "\"%.*sx\"", 6 * (int)strlen(broken[i]), "\\ufffd\\ufffd\\ufffd\\ufffd");
        assert_string_equal(quoted(*state, work_format(*state, "%sx", broken[i])), expected);
    }
}

static void lays_out_lines(void **state)
{
    struct writer writer = {.text = text_new(*state, 0)};
    writer_open(&writer, NULL, '{');
    writer_open(&writer, "none", '[');
    writer_close(&writer, ']');
    writer_open_line(&writer, "line", '{');
    writer_bool(&writer, "a", true);
    writer_open(&writer, "b", '[');
    writer_number(&writer, NULL, 1);
    writer_hex(&writer, NULL, (dxl_bytes){"\x01\xab", 2});
    writer_close(&writer, ']');
    writer_close(&writer, '}');
    writer_number(&writer, "last", UINT32_MAX);
    writer_close(&writer, '}');
    assert_string_equal(text_finish(&writer.text).data, "{\n"
                                                        "  \"none\": [],\n"
                                                        "  \"line\": {\"a\": true, \"b\": [1, \"01ab\"]},\n"
                                                        "  \"last\": 4294967295\n"
                                                        "}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {WORK_TEST(escapes_all_but_printable_ascii),
                                       WORK_TEST(keeps_the_characters_of_utf8), WORK_TEST(replaces_each_stray_byte),
                                       WORK_TEST(lays_out_lines)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
