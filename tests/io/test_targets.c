/* Several label columns, intervals, and the ranges of labels. */
#include "fixture.h"

#define AFT "objective=survival:aft "
#define BOUNDS AFT "label_lower_bound=low label_upper_bound=high "

START_TEST(label_columns_come_in_the_order_given) {
    const outcome *model = accepted("a,y,z\n1,2,3\n\n4,5,6\n\n", "label_column=z,1");
    ASSERT_LABELS(model, 3, 6, 2, 5);
    ASSERT_VALUES(model, 1, 4);
    ASSERT_CONTAINS(model->said, "label columns z, y");
    ASSERT_LABELS(accepted_like(model, "y,z,a\n7,8,9\n", "label_column=2,1"), 8, 7);
    ASSERT_LABELS(accepted_like(model, "7,8,9\n", ""), 9, 8);
    assert_refused(attempt("z,a\n7,8\n", "", &model->data.schema), "d:1: ", "column y is missing");
}
END_TEST

START_TEST(a_name_with_a_comma_is_one_column) {
    ASSERT_LABELS(accepted("a,b,\"a,b\"\n1,2,3\n", "label_column=a,b"), 3);
}
END_TEST

START_TEST(several_binary_targets_are_used_as_written) {
    const outcome *result = accepted("1,0.5,7\n0,1,8\n", BINARY "label_column=0,1");
    ASSERT_LABELS(result, 1, 0, 0.5F, 1);
    ck_assert_int_eq(result->data.schema.classes.count, 0);
}
END_TEST

START_TEST(an_interval_may_be_open_above) {
    const outcome *model = accepted("a,high,low\n7,2,1\n8,inf,3\n9,4,0\n", BOUNDS);
    ASSERT_LABELS(model, 1, 3, 0, 2, INFINITY, 4);
    ASSERT_VALUES(model, 7, 8, 9);
    ASSERT_LABELS(accepted_like(model, "low,a,high\n5,1,+Inf\n", AFT), 5, INFINITY);
    ASSERT_LABELS(accepted_like(model, "1,6,5\n", AFT), 5, 6);
    ASSERT_VALUES(accepted_like(model, "1,,\n2,,\n", PREDICTING), 1, 2);
    assert_refused(attempt("low,a\n5,1\n", AFT, &model->data.schema),
                   "d:1: ", "upper bound column high is missing");
}
END_TEST

START_TEST(one_label_is_an_exact_time) {
    ASSERT_LABELS(accepted("t,a\n3,1\n\n4,2\n", AFT), 3, 4, 3, 4);
    ASSERT_LABELS(accepted("3 0:1\n4 0:2\n", AFT), 3, 4, 3, 4);
}
END_TEST

START_TEST(the_range_follows_the_settings_in_later_files_too) {
    const outcome *model = accepted("40 qid:1 0:1\n", RANKING "ndcg_exp_gain=0");
    ASSERT_LABELS(model, 40);
    assert_refused(attempt("1 qid:1 0:1\n40 qid:1 0:1\n", RANKING, &model->data.schema),
                   "d:2: ", "ndcg_exp_gain=0");
}
END_TEST

static const refusal refusals[] = {
    {"1,1\n-1,2\n", "objective=count:poisson", "d:2: ", "aren't negative"},
    {"1,1\n0,2\n", "objective=reg:gamma", "d:2: ", "above 0"},
    {"0 0:1\n-1 0:1\n", "objective=reg:squaredlogerror", "d:2: ", "above -1"},
    {"1 qid:1 0:1\n2 qid:1 0:1\n", "objective=rank:map", "d:2: ", "0 or 1"},
    {"1 qid:1 0:1\nhigh qid:1 0:1\n", RANKING, "d:2: ", "isn't a number"},
    {"0,1\n0.5,1\n1.5,2\n", "objective=reg:logistic", "d:3: ", "from 0 to 1"},
    {"1,1,1\n1,2,1\n", BINARY "label_column=0,1", "d:2: ", "from 0 to 1"},
    {"1,no,1\n", BINARY "label_column=0,1", "d:1: ", "with several label columns"},
    {"1,1,1\n", BINARY "label_column=0,1 positive_label=1", "d: ", "positive_label"},
    {"1,1,1\n", MULTI "label_column=0,1", "d: ", "takes one"},
    {"1,1,1\n", AFT "label_column=0,1", "d: ", "label_lower_bound"},
    {"1,1,1\n", "label_column=1,1", "d:1: ", "two roles"},
    {"1,1,1\n", "label_column=0,3", "d:1: ", "no column \"3\""},
    {"low,high,a\n1,2,0\n3,2,0\n", BOUNDS, "d:3: ", "3 is above the upper bound 2"},
    {"low,high,a\n1,2,0\n-1,2,0\n", BOUNDS, "d:3: ", "lower bound \"-1\""},
    {"low,high,a\n1,2,0\ninf,inf,0\n", BOUNDS, "d:3: ", "lower bound \"inf\""},
    {"low,high,a\n1,2,0\n1,,0\n", BOUNDS, "d:3: ", "write inf"},
    {"low,high,a\n0,2,0\n0,0,0\n", BOUNDS, "d:3: ", "ends at 0"},
    {"2 0:1\n0 0:1\n", AFT, "d:2: ", "ends at 0"},
    {"t_lower,t_Upper,a\n1,2,0\n", AFT, "d:1: ", "label_upper_bound="},
    {"1,2,3\n", "label_upper_bound=1", "label_upper_bound ", "objective=survival:aft"},
    {"1,2,3\n", AFT "label_lower_bound=1", "survival:aft ", "takes both"},
    {"1,2,3\n", BOUNDS "label_column=0", "survival:aft ", "label_column alone"},
    {"1 0:1\n", BOUNDS, "d: ", "label_lower_bound applies to CSV"},
};

START_TEST(faults_name_their_place) {
    const refusal *fault = &refusals[_i];
    assert_refused(attempt(fault->text, fault->keys, NULL), fault->place, fault->part);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, label_columns_come_in_the_order_given);
    tcase_add_test(tests, a_name_with_a_comma_is_one_column);
    tcase_add_test(tests, several_binary_targets_are_used_as_written);
    tcase_add_test(tests, an_interval_may_be_open_above);
    tcase_add_test(tests, one_label_is_an_exact_time);
    tcase_add_test(tests, the_range_follows_the_settings_in_later_files_too);
    tcase_add_loop_test(tests, faults_name_their_place, 0, COUNT_OF(refusals));
}
