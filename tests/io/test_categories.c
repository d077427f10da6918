/* CSV columns with many categories, and the cells that have quick ways of their own. */
#include <stdio.h>

#include "fixture.h"

enum { CATEGORIES = 10000, ROWS = 2 * CATEGORIES, NAME_BYTES = 64 };

/* Names are in the order of their numbers, and of many lengths. Some can be written in two ways. */
static const char *name_of(uint32_t category, bool composed, char name[NAME_BYTES]) {
    const char *accent = category % 3 ? "" : composed ? "\xC3\xA9" : "e\xCC\x81";
    (void)snprintf(name, NAME_BYTES, "v%04u%s%.*s", category, accent, (int)(category % 37),
                   "-zzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzz");
    return name;
}

static uint32_t category_of(int64_t row) {
    return (uint32_t)(row * 7919 % CATEGORIES);
}

static const char *many_categories(const char *more_rows) {
    static char text[(ROWS + 10) * NAME_BYTES];
    char *at = stpcpy(text, "y,many,few\n"), name[NAME_BYTES];
    for (int64_t row = 0; row < ROWS; row++)
        at += sprintf(at, row % 5 ? "1,%s,%c\n" : "0,\"%s\",%c\n",
                      name_of(category_of(row), row < CATEGORIES, name), "ba"[row % 2]);
    (void)stpcpy(at, more_rows);
    return text;
}

static void assert_codes(const table *data) {
    for (int64_t row = 0; row < ROWS; row++)
        if (data->values[2 * row] != (float)category_of(row) ||
            data->values[2 * row + 1] != (float)(1 - row % 2))
            ck_abort_msg("row %lld", (long long)row);
}

START_TEST(many_categories_are_coded_in_the_order_of_their_names) {
    const outcome *result = accepted(many_categories(""), "");
    const string_list *names = &result->data.schema.kinds[0].categories;
    ck_assert_int_eq(names->count, CATEGORIES);
    for (uint32_t category = 0; category < CATEGORIES; category++)
        if (strcmp(names->items[category], name_of(category, true, (char[NAME_BYTES]){0})) != 0)
            ck_abort_msg("category %u is %s", category, names->items[category]);
    assert_codes(&result->data);
    ck_assert_ptr_null(strstr(result->said, "two categories"));
    assert_codes(&accepted_like(result, many_categories(""), PREDICTING)->data);
}
END_TEST

START_TEST(the_first_twins_are_named) {
    const outcome *result = accepted(many_categories("1,V9991-,a\n1,V0037.,a\n1,\xEF\xBD\x96"
                                                     "0074,a\n1,V0038-,a\n"),
                                     "");
    ck_assert_msg(strstr(result->said, "many has \"V0037.\" and \"v0037\" as two"), "%s",
                  result->said);
}
END_TEST

START_TEST(the_earliest_of_many_texts_is_shown) {
    assert_refused(attempt(repeat("y,a\n1,\n1,NA\n", "1,$9@\n", 5000, ""), "", NULL), "d:4:",
                   "5001 distinct texts such as \"$90\", which look like formatted numbers");
}
END_TEST

START_TEST(markers_are_counted_in_any_spelling) {
    const outcome *result = accepted(
        repeat("y,a,b,c\n", "1,NA,NA,@\n0,null,,NA\n1,\"NA\",?, NA\n0,1,2,3\n", 50, ""), "");
    ck_assert_msg(strstr(result->said, " 400 missing cells"), "%s", result->said);
    assert_refused(attempt(repeat("y,a\n", "1,NA\n1,@\n", 50, "1,NAB\n"), "", NULL),
                   "d:102:", "\"NAB\" among numbers");
}
END_TEST

START_TEST(wrapped_numbers_are_read_like_bare_ones) {
    static const char *const rows[] = {"\"1\",\"@.5\",\"-@\",\"\",\"@e-01\",\"7\"\n",
                                       "1, @.5, -@, , @e-01, 7\n",
                                       "1,\" @.5\",  -@ ,\" \",\"@e-01\" , \"7\"\n"};
    const table *bare =
        &accepted(repeat("y,a,b,c,d,e\n", "1,@.5,-@,,@e-01,7\n", 300, ""), "")->data;
    const table *wrapped = &accepted(repeat("y,a,b,c,d,e\n", rows[_i], 300, ""), "")->data;
    assert_floats(wrapped->values, wrapped->rows * 5, bare->values, (size_t)bare->rows * 5);
    assert_refused(attempt(repeat("y,a,b,c,d,e\n", rows[_i], 300, "1,2\",3,4,5,6\n"), "", NULL),
                   "d:302:", "\"2\"\" among numbers");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, many_categories_are_coded_in_the_order_of_their_names);
    tcase_add_test(tests, the_first_twins_are_named);
    tcase_add_test(tests, the_earliest_of_many_texts_is_shown);
    tcase_add_test(tests, markers_are_counted_in_any_spelling);
    tcase_add_loop_test(tests, wrapped_numbers_are_read_like_bare_ones, 0, 3);
}
