/* The libsvm format. */
#include <float.h>

#include "fixture.h"

static const char *const spellings[] = {
    "1 2:0 7:1.5\n0\n2 0:-3\n",
    "1 7:1.5 2:0\n0\n2 0:-3",
    "\xEF\xBB\xBF# made by a script, 3:4\r\n1 2:0 7:1.5 # a 9:9\r\n\r\n0#\r\n2 0:-3#x\r\n",
    "  1\t2:0  7:15e-1 \r0 \r+2\t000000000:-3\t\r",
    "1 qid:1 2:0 7:1.5\n0 qid:1\n2 qid:2 0:-3\n",
};

START_TEST(spellings_of_one_table) {
    const outcome *result = accepted(spellings[_i], "");
    const int64_t starts[] = {0, 2, 2, 3};
    const int32_t index[] = {2, 7, 0};
    ASSERT_LABELS(result, 1, 0, 2);
    ASSERT_VALUES(result, 0, 1.5F, -3);
    ck_assert_mem_eq(result->data.row_start, starts, sizeof starts);
    ck_assert_mem_eq(result->data.index, index, sizeof index);
    ck_assert_ptr_null(result->data.weights);
    ASSERT_CONTAINS(result->said, "3 rows, 8 features, 3 values");
}
END_TEST

START_TEST(weights_follow_the_label) {
    const outcome *result = accepted("1:0.5 0:7\n2 0:8\n3:0 0:9\n", "");
    ASSERT_LABELS(result, 1, 2, 3);
    ASSERT_WEIGHTS(result, 0.5F, 1, 0);
    ASSERT_VALUES(result, 7, 8, 9);
}
END_TEST

START_TEST(values_may_be_missing_or_infinite) {
    ASSERT_VALUES(accepted("1 0:nan 1:-inf 2:1e99\n", ""), NAN, -FLT_MAX, FLT_MAX);
}
END_TEST

START_TEST(the_largest_index_costs_one_entry) {
    const outcome *result = accepted("1 2147483646:1\n0 3:1\n", "");
    ck_assert_int_eq(result->data.schema.features, INT32_MAX);
    ck_assert_int_eq(result->data.index[0], INT32_MAX - 1);
}
END_TEST

static const outcome *predict_from(const char *text, const char *keys) {
    return attempt(text, keys, &accepted("1 9:1\n", "")->data.schema);
}

static const char *const without_labels[][2] = {
    {"1:5 3:6\n\n# c\n0:7\n# end\n", PREDICTING "label_column=none"},
    {"qid:1 1:5 3:6\nqid:1\nqid:2 0:7\n", PREDICTING},
};

START_TEST(lines_for_prediction_may_lack_labels) {
    const outcome *result = predict_from(without_labels[_i][0], without_labels[_i][1]);
    const int64_t starts[] = {0, 2, 2, 3};
    ASSERT_CONTAINS(result->said, "the lines have no labels");
    ASSERT_VALUES(result, 5, 6, 7);
    ck_assert_int_eq(result->data.rows, 3);
    ck_assert_mem_eq(result->data.row_start, starts, sizeof starts);
}
END_TEST

START_TEST(one_clear_line_tells_a_weight_from_a_pair) {
    ASSERT_VALUES(predict_from("1:5 3:6\n0:-7 2:8\n", PREDICTING), 5, 6, -7, 8);
    ASSERT_VALUES(predict_from("1:5 3:6\n-1:7 2:8\n", PREDICTING), 6, 8);
    ASSERT_VALUES(predict_from("1:5 3:6\n2:7 2:8\n", PREDICTING), 6, 8);
    ASSERT_VALUES(predict_from("1:5 qid:1 3:6\n", PREDICTING), 6);
    ASSERT_VALUES(predict_from("1:5 3:6\n", PREDICTING "label_column=0"), 6);
}
END_TEST

START_TEST(a_doubtful_first_word_is_refused_in_prediction) {
    assert_refused(predict_from("1:5 3:6\n", PREDICTING), "d:1: ", "label_column=none");
    assert_refused(predict_from("0 1:5\n1:5 3:6\n", PREDICTING), "d:2: ", "put a label");
    assert_refused(predict_from("0 1:5\n1:-5 3:6\n", PREDICTING), "d:2: ", "but line 1 has");
}
END_TEST

START_TEST(a_later_file_may_be_wider_or_narrower) {
    const outcome *model = accepted("1 0:1 3:1\n", "");
    const outcome *result = accepted_like(model, "1 9:5 3:2 4:6\n0 0:7\n", PREDICTING);
    ASSERT_VALUES(result, 2, 7);
    ASSERT_CONTAINS(result->said, "ignored 2 values");
    ck_assert_int_eq(accepted_like(model, "1 0:1\n", "")->data.schema.features, 4);
}
END_TEST

#define CLEAN "1 0:1\n0 1:2\n"

static const refusal refusals[] = {
    {CLEAN "1 0:1 0:2\n", "", "d:3: ", "index 0 comes twice"},
    {CLEAN "1 5:1 2:1 5:nan\n", "", "d:3: ", "index 5 comes twice"},
    {CLEAN "1 0:1 1:", "", "d:3: ", "\"1:\" isn't a pair"},
    {CLEAN "1 0:1 1", "", "d:3: ", "\"1\" isn't a pair"},
    {CLEAN "1 :1\n", "", "d:3: ", "isn't a pair"},
    {CLEAN "1 -1:1\n", "", "d:3: ", "isn't a pair"},
    {CLEAN "1 0:1:2\n", "", "d:3: ", "isn't a number"},
    {CLEAN "1 0:1,5\n", "", "d:3: ", "isn't a number"},
    {CLEAN "1 0:1!\n", "", "d:3: ", "isn't a number"},
    {CLEAN "1 2147483647:1\n", "", "d:3: ", "2147483646"},
    {CLEAN "1 99999999999999999999:1\n", "", "d:3: ", "above the largest"},
    {CLEAN "nan 0:1\n", "", "d:3: ", "not finite"},
    {CLEAN ":1 0:1\n", "", "d:3: ", "blank"},
    {CLEAN "1:-3 0:1\n", "", "d:3: ", "negative"},
    {CLEAN "1: 0:1\n", "", "d:3: ", "weight"},
    {CLEAN "1 qid:x 0:1\n", "", "d:3: ", "query id"},
    {CLEAN "1 0:1 qid:1\n", "", "d:3: ", "query id"},
    {CLEAN "1 0:1 # \xFF\n", "", "d:3: ", "UTF-8"},
    {CLEAN "2 0:1\n1 0:\n", BINARY, "d:3: ", "two classes"},
    {"1 0:1\n\r\n# c\r1 x\n" CLEAN, "", "d:4: ", "isn't a pair"},
    {"1,2 1:2 2:3\n0,1 1:2 2:1\n", "", "d:1: ", "isn't one label"},
    {"1 1:2,5 2:3\n0 1:2,5 2:1\n", "", "d:1: ", "\"1:2,5\" isn't a number"},
    {"1:0 0:1\n", "", "d: ", "every weight is zero"},
    {"# nothing\n", "format=libsvm", "d: ", "no rows"},
    {"y,a\n1,2\n", "format=libsvm", "d:1: ", "label"},
    {"1,2\n3,4\n", "format=libsvm " MULTI, "d:1: ", "format=csv"},
    {CLEAN, "ignore_columns=1", "d: ", "ignore_columns applies to CSV"},
};

START_TEST(faults_name_their_line) {
    const refusal *fault = &refusals[_i];
    assert_refused(attempt(fault->text, fault->keys, NULL), fault->place, fault->part);
}
END_TEST

START_TEST(times_do_not_make_a_file_libsvm) {
    ASSERT_VALUES(accepted("1,May 12:30,5\n0,May 12:45,6\n", ""), 0, 5, 1, 6);
    ASSERT_VALUES(accepted("1\t12:30\t5\n0\t12:45\t6\n", ""), 0, 5, 1, 6);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, spellings_of_one_table, 0, COUNT_OF(spellings));
    tcase_add_test(tests, weights_follow_the_label);
    tcase_add_test(tests, values_may_be_missing_or_infinite);
    tcase_add_test(tests, the_largest_index_costs_one_entry);
    tcase_add_loop_test(tests, lines_for_prediction_may_lack_labels, 0, COUNT_OF(without_labels));
    tcase_add_test(tests, one_clear_line_tells_a_weight_from_a_pair);
    tcase_add_test(tests, a_doubtful_first_word_is_refused_in_prediction);
    tcase_add_test(tests, a_later_file_may_be_wider_or_narrower);
    tcase_add_loop_test(tests, faults_name_their_line, 0, COUNT_OF(refusals));
    tcase_add_test(tests, times_do_not_make_a_file_libsvm);
}
