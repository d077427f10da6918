/* The same bytes from any threads, ranks, pool size and floating-point mode. Each instruction set
 * has its turn in cpu/test_switches.c. */
#include <fenv.h>
#include <stdlib.h>

#include "support/fit.h"

static void assert_same_on_the_cpu(const training_case *drawn) {
    const char *layouts[] = {
        "nthread=3",
        "workers=5",
        "workers=2 nthread=4 max_cached_hist_node=3",
        "nthread=1 max_cached_hist_node=1",
        "workers=4 histogram_sums=scatter",
        "workers=3 histogram_sums=scatter max_cached_hist_node=3 page_rows=100",
        "nthread=3 page_rows=333"};
    assert_same_outcomes(drawn, layouts, LENGTH(layouts));
}

START_TEST(small_cases) {
    training_case drawn;
    case_draw(&drawn, (uint64_t)_i, 1500, 0);
    assert_same_on_the_cpu(&drawn);
    case_free(&drawn);
}
END_TEST

START_TEST(cases_of_any_kind) {
    training_case drawn;
    case_draw_any(&drawn, (uint64_t)_i, 1000);
    assert_same_on_the_cpu(&drawn);
    case_free(&drawn);
}
END_TEST

/* Enough rows for sampled cuts, several blocks, and flushes of the narrow accumulators. */
START_TEST(large_cases) {
    training_case drawn;
    case_draw(&drawn, (uint64_t)_i, 140000, 1);
    assert_same_on_the_cpu(&drawn);
    case_free(&drawn);
}
END_TEST

START_TEST(the_callers_rounding_mode_changes_nothing) {
    training_case drawn;
    outcome plain, upward;
    case_draw(&drawn, (uint64_t)_i, 20000, 1);
    /* First, so that the threads are born in that mode. */
    fesetround(FE_UPWARD);
    ASSERT_OK(case_run(&drawn, "nthread=3", &upward));
    ck_assert_int_eq(fegetround(), FE_UPWARD);
    fesetround(FE_TONEAREST);
    ASSERT_OK(case_run(&drawn, "nthread=1", &plain));
    ck_assert(strcmp(plain.model, upward.model) == 0);
    outcome_free(&plain);
    outcome_free(&upward);
    case_free(&drawn);
}
END_TEST

/* Training routes rows by bins and validation by values; on the same rows they must agree. */
START_TEST(bins_and_thresholds_agree) {
    training_case drawn;
    outcome result;
    case_draw(&drawn, (uint64_t)_i, 1500, 0);
    training_case twice = drawn;
    twice.valid = drawn.train;
    ASSERT_OK(case_run(&twice, "eval_train=1 num_round=1", &result));
    for (int64_t i = 0, half = result.score_count / 2; i < half; i++)
        ck_assert_double_eq(result.scores[i], result.scores[half + i]);
    ck_assert_int_ge(result.score_count, 2);
    outcome_free(&result);
    case_free(&drawn);
}
END_TEST

START_TEST(rows_of_weight_zero_change_nothing) {
    const float x[] = {0, 1, 2, 3, 4, 2.5F, NAN}, y[] = {3, 1, 4, 1, 5, 900, 900};
    gbt_arrays arrays = dense(x, y, 7, 1);
    arrays.weights = (float[]){1, 1, 1, 1, 1, 0, 0};
    char *padded = take_json(fit(arrays, "valid_fraction=0.2 max_bin=4"));
    char *plain = take_json(fit(dense(x, y, 5, 1), "valid_fraction=0.2 max_bin=4"));
    ck_assert(strcmp(padded, plain) == 0);
    free(padded);
    free(plain);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, small_cases, 0, 40);
    tcase_add_loop_test(tests, cases_of_any_kind, 0, 120);
    tcase_add_loop_test(tests, large_cases, 0, 4);
    tcase_add_loop_test(tests, the_callers_rounding_mode_changes_nothing, 0, 3);
    tcase_add_loop_test(tests, bins_and_thresholds_agree, 0, 80);
    tcase_add_test(tests, rows_of_weight_zero_change_nothing);
}
