/* Base margins from columns and from a side file. */
#include <stdio.h>

#include "fixture.h"

#define TWO_ROWS "1 0:1\n0 0:2\n"

START_TEST(columns_give_a_margin_for_each_output) {
    const outcome *result =
        accepted("y,m,a,n\nu,1,7,2\n\nv,3,8,-4\n", MULTI "base_margin_column=m,n");
    ASSERT_MARGINS(result, 1, 2, 3, -4);
    ASSERT_VALUES(result, 7, 8);
    ASSERT_CONTAINS(result->said, "base margin columns m, n");
}
END_TEST

START_TEST(a_model_trained_with_the_column_needs_it_later) {
    const outcome *model = accepted("y,m,a\n1,2,3\n", "base_margin_column=1");
    const schema *like = &model->data.schema;
    ASSERT_MARGINS(accepted_like(model, "m,a\n5,6\n\n", PREDICTING "base_margin_column=1"), 5);
    ASSERT_MARGINS(accepted_like(model, "0,5,6\n", PREDICTING), 5);
    ASSERT_MARGINS(accepted_like(model, "y,a,other\n0,6,5\n", "base_margin_column=other"), 5);
    assert_refused(attempt("a\n6\n", PREDICTING, like), "d: ", "column m is missing");
    assert_refused(attempt("6\n", PREDICTING, like), "d: ", "column m is missing");
    assert_refused(attempt("1 0:6\n", "", like), "d: ", "column m is missing");
    assert_refused(attempt("m,a\n5,6\n,\n7,8\n", PREDICTING, like), "d:3: ", "no base margin");
    write_text("d.base_margin", "9\n");
    ASSERT_MARGINS(accepted_like(model, "a\n6\n", PREDICTING), 9);
}
END_TEST

START_TEST(a_model_trained_without_may_be_given_the_column) {
    const outcome *model = accepted("1,2,3\n", "ignore_columns=2");
    ASSERT_MARGINS(accepted_like(model, "4,5,6\n", PREDICTING "base_margin_column=2"), 6);
    assert_refused(attempt("4,5,6\n", PREDICTING "base_margin_column=1", &model->data.schema),
                   "d: ", "column 1 is missing");
    model = accepted(TWO_ROWS, "");
    const outcome *result = accepted_like(model, "4,5\n", PREDICTING "base_margin_column=0");
    ASSERT_MARGINS(result, 4);
    ASSERT_VALUES(result, 5);
    assert_refused(attempt("4,5\n", "base_margin_column=0", &model->data.schema),
                   "d:1: ", "label column is missing");
}
END_TEST

static const char *const side_files[] = {"1 2\n3\t4\n", "1,2\r\n\r\n3, 4", "1\n2\n3\n4\n"};

START_TEST(a_side_file_has_a_line_for_each_row_or_each_number) {
    write_text("d.base_margin", side_files[_i]);
    const outcome *result = accepted(TWO_ROWS, MULTI);
    ASSERT_MARGINS(result, 1, 2, 3, 4);
    ASSERT_CONTAINS(result->said, "2 base margins a row from d.base_margin");
}
END_TEST

START_TEST(the_absence_of_a_side_file_is_pointed_out) {
    write_text("d.base_margin", "1\n2\n");
    const outcome *model = accepted(TWO_ROWS, "");
    ASSERT_MARGINS(accepted_like(model, TWO_ROWS, PREDICTING), 1, 2);
    assert_refused(attempt("1,2,3\n4,5,6\n", "base_margin_column=1", NULL),
                   "d.base_margin: ", "keep only one");
    ck_assert_int_eq(remove("d.base_margin"), 0);
    ASSERT_CONTAINS(accepted_like(model, TWO_ROWS, PREDICTING)->said, "no d.base_margin");
}
END_TEST

static const char *const bad_side_files[][2] = {
    {"1\n2\n3\n", ": 3 lines of base margins for the 2 rows"},
    {"1 2\n", ": 1 line of"},
    {"\n", ": 0 lines of"},
    {"1 2\n3\n", ":2: this line has 1 base margin where the first has 2"},
    {"1\nnan\n", ":2: the base margin \"nan\""},
    {"1,,2\n1,2,3\n", ":1: the base margin \"\""},
};

START_TEST(a_faulty_side_file_is_refused) {
    write_text("d.base_margin", bad_side_files[_i][0]);
    assert_refused(attempt(TWO_ROWS, "", NULL), "d.base_margin", bad_side_files[_i][1]);
}
END_TEST

static const refusal refusals[] = {
    {"1,2,3\n1,,3\n", "base_margin_column=1", "d:2: ", "base margin"},
    {"1,2,3\n1,inf,3\n", "base_margin_column=1", "d:2: ", "finite"},
    {TWO_ROWS, "base_margin_column=1", "d: ", "applies to CSV"},
};

START_TEST(faults_name_their_place) {
    const refusal *fault = &refusals[_i];
    assert_refused(attempt(fault->text, fault->keys, NULL), fault->place, fault->part);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, columns_give_a_margin_for_each_output);
    tcase_add_test(tests, a_model_trained_with_the_column_needs_it_later);
    tcase_add_test(tests, a_model_trained_without_may_be_given_the_column);
    tcase_add_loop_test(tests, a_side_file_has_a_line_for_each_row_or_each_number, 0,
                        COUNT_OF(side_files));
    tcase_add_test(tests, the_absence_of_a_side_file_is_pointed_out);
    tcase_add_loop_test(tests, a_faulty_side_file_is_refused, 0, COUNT_OF(bad_side_files));
    tcase_add_loop_test(tests, faults_name_their_place, 0, COUNT_OF(refusals));
}
