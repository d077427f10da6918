/* The ways of writing one table as CSV, and the rule that finds its header. */
#include "fixture.h"

static const char *const with_header[] = {
    "y,a,b\n1,2.5,3\n0,4,-5.5\n",
    "y,a,b\n1,2.5,3\n0,4,-5.5",
    "y,a,b\r\n1,2.5,3\r\n0,4,-5.5\r\n",
    "y,a,b\r1,2.5,3\r0,4,-5.5\r",
    "y,a,b\r1,2.5,3\r\n0,4,-5.5\n",
    "\xEF\xBB\xBFy,a,b\n1,2.5,3\n0,4,-5.5\n",
    "\n \ny,a,b\n\n1,2.5,3\n \t\n,,\n\"\",\"\"\n0,4,-5.5\n\n,,\n",
    "\"y\",\"a\",\"b\"\n\"1\",\"2.5\",\"3\"\n\"0\",\"4\",\"-5.5\"\n",
    " y , a ,\tb\n1, \" 2.5\" , 3 \n0 ,4,\t-5.5\n",
    "y;a;b\n1;2,5;3\n0;4;-5,5\n",
    "y;a;b\n1;2.5;3\n0;4;-5.5\n",
    "y\ta\tb\n1\t2.5\t3\n0\t 4\t\"-5.5\"\n",
    "y,a,b,\n1,2.5,3,\n0,4,-5.5,\n",
    "y,a,b\n1,2.5,3,\n0,4,-5.5,\n",
    "y,a,b,\n1,2.5,3\n0,4,-5.5\n",
    "Sales export\n\ny,a,b\n1,2.5,3\n0,4,-5.5\n",
    "Sales, 2024\ny;a;b\n1;2,5;3\n0;4;-5,5\n",
    "Sales export,,\nRows,2,\n,,\ny,a,b\n1,2.5,3\n0,4,-5.5\n",
    "sep=;\ny;a;b\n1;2,5;3\n0;4;-5,5\n",
    "y,a,b\n+1,25e-1,3.\n0.0,.4E+1,-5.50000000000000000001\n",
};

static const char *const without_header[] = {
    "1,2.5,3\n0,4,-5.5\n",
    "\xEF\xBB\xBF\n1,2.5,3,\n0,4,-5.5,",
    "1;2,5;3\n0;4;-5,5\n",
    "1\t2.5\t3\r\n0\t4\t-5.5\r\n",
};

static void assert_the_table(const outcome *result, const char *names) {
    ASSERT_LABELS(result, 1, 0);
    ASSERT_VALUES(result, 2.5F, 3, 4, -5.5F);
    assert_list(&result->data.schema.names, names);
    ck_assert_int_eq(result->data.schema.layout.columns, 3);
    ck_assert(!result->data.schema.kinds && !result->data.weights && !result->data.row_start);
}

START_TEST(dialects_with_a_header) {
    assert_the_table(accepted(with_header[_i], ""), "a|b");
}
END_TEST

START_TEST(dialects_without_a_header) {
    assert_the_table(accepted(without_header[_i], ""), "");
}
END_TEST

START_TEST(quotes_enclose_separators_quotes_and_line_ends) {
    const outcome *result = accepted("y,\"a,\nb\"\n1,\"x,y\"\n2,\"p\r\n\nq\"\n3,\"5\"\" pipe\"\n"
                                     "4,5\" pipe\n5,\"p\n\rq\"\n6,\"\"\"x\"\"\"\n7,\"x\"\n",
                                     "");
    assert_list(&result->data.schema.names, "a,\nb");
    assert_list(&result->data.schema.kinds[0].categories, "\"x\"|5\" pipe|p\n\nq|x|x,y");
    ASSERT_VALUES(result, 4, 2, 1, 1, 2, 0, 3);
}
END_TEST

START_TEST(other_separators_inside_cells_are_text) {
    ASSERT_VALUES(accepted("1,a;b,2\n0,c;d,3\n", ""), 0, 2, 1, 3);
    ASSERT_VALUES(accepted("y\tl\tb\n1\t4,5,6,7\t2\n0\t1,2,3,4\t3\n", ""), 1, 2, 0, 3);
}
END_TEST

START_TEST(a_first_row_with_gaps_is_data) {
    ASSERT_VALUES(accepted("1,,5\n0,2,NA\n", ""), NAN, 5, 2, NAN);
    ASSERT_VALUES(accepted("1,NA,5\n0,2,3\n", ""), NAN, 5, 2, 3);
    ASSERT_VALUES(accepted("yes,,\nno,2,3\n", BINARY), NAN, NAN, 2, 3);
    ASSERT_VALUES(accepted("1,red\n", ""), 0);
}
END_TEST

START_TEST(among_texts_a_header_is_the_row_that_never_recurs) {
    ASSERT_LABELS(accepted("eat,cap\nno,red\nyes,tan\n", BINARY), 0, 1);
    ASSERT_LABELS(accepted("no,red\nyes,red\nno,tan\n", BINARY), 0, 1, 0);
}
END_TEST

START_TEST(the_header_key_settles_doubts) {
    const char *counting = "0,1,2\n3,4,5\n";
    assert_refused(attempt(counting, "", NULL), "d:1: ", "header=");
    ASSERT_LABELS(accepted(counting, "header=0"), 0, 3);
    assert_list(&accepted(counting, "header=1")->data.schema.names, "1|2");
    assert_refused(attempt("y,2023,2024\n1,2,3\n", "", NULL), "d:1: ", "header=");
    assert_refused(attempt("no,red\nyes,tan\nno,blue\n", BINARY, NULL), "d:1: ", "header=");
}
END_TEST

START_TEST(a_last_column_that_fills_late_is_kept) {
    const outcome *result = accepted(repeat("", "1,@,\n", 400, "1,5,7\n"), "");
    ck_assert_int_eq(result->data.schema.features, 2);
    assert_floats(result->data.values + 798, 4, FLOATS(399, NAN, 5, 7));
    ASSERT_VALUES(accepted("y,a,b\n1,2,\n", ""), 2, NAN);
}
END_TEST

START_TEST(rows_may_be_longer_than_the_first_read) {
    enum { COLUMNS = 30000 };
    const outcome *result = accepted(repeat("7", ",@", COLUMNS, "\n"), "");
    ck_assert_int_eq(result->data.schema.features, COLUMNS);
    ck_assert_float_eq(result->data.values[COLUMNS - 1], COLUMNS - 1);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, dialects_with_a_header, 0, COUNT_OF(with_header));
    tcase_add_loop_test(tests, dialects_without_a_header, 0, COUNT_OF(without_header));
    tcase_add_test(tests, quotes_enclose_separators_quotes_and_line_ends);
    tcase_add_test(tests, other_separators_inside_cells_are_text);
    tcase_add_test(tests, a_first_row_with_gaps_is_data);
    tcase_add_test(tests, among_texts_a_header_is_the_row_that_never_recurs);
    tcase_add_test(tests, the_header_key_settles_doubts);
    tcase_add_test(tests, a_last_column_that_fills_late_is_kept);
    tcase_add_test(tests, rows_may_be_longer_than_the_first_read);
}
