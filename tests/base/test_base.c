/* Portable maths, exact sums, sorts, samples and parallel loops. */
#include <Random123/philox.h>
#include <stdlib.h>

#include "base/base.h"
#include "base/exact_sum.h"
#include "base/random.h"
#include "support/support.h"

START_TEST(exp_and_log_are_accurate) {
    uint64_t state = 1;
    double worst_exp = 0, worst_log = 0;
    for (int i = 0; i < 200000; i++) {
        float x = (draw_unit(&state) - 0.5F) * (i % 2 ? 174.0F : 2.0F);
        worst_exp = fmax(worst_exp, fabs(portable_exp(x) / exp((double)x) - 1));
        double y = exp(x * (i % 2 ? 8.0 : 1.0));
        worst_log = fmax(worst_log, x != 0 ? fabs(portable_log(y) / log(y) - 1) : 0);
    }
    ck_assert_double_lt(worst_exp, 2 * FLT_EPSILON);
    ck_assert_double_lt(worst_log, 3 * DBL_EPSILON);
    ck_assert(portable_exp(0) == 1 && portable_log(1) == 0 && sigmoid(0) == 0.5F);
    ck_assert(sigmoid(INFINITY) == 1 && sigmoid(-INFINITY) > 0 && isnan(portable_exp(NAN)));
}
END_TEST

static double sum_of(const double *terms, size_t count) {
    exact_sum sum = {0};
    for (size_t i = 0; i < count; i++)
        exact_add(&sum, terms[i]);
    return exact_value(&sum);
}

#define SUM(...) sum_of((double[]){__VA_ARGS__}, COUNT_OF(((double[]){__VA_ARGS__})))

START_TEST(exact_sums_round_once) {
    ck_assert(SUM(0) == 0);
    ck_assert(SUM(1e100, 1e-100, -1e100) == 1e-100);
    ck_assert(SUM(-3.5, 1.25) == -2.25);
    ck_assert(SUM(1, 0x1p-53) == 1); /* a tie goes to the even neighbour */
    ck_assert(SUM(1, 0x1p-53, 0x1p-400) == 1 + 0x1p-52);
    ck_assert(SUM(-1, -0x1p-53, 0x1p-400) == -1);
    ck_assert(isnan(SUM(1, INFINITY)) && isnan(SUM(NAN)) && isnan(SUM(1e300)));
}
END_TEST

START_TEST(exact_sums_merge) {
    uint64_t state = 2;
    exact_sum added = {0}, removed = {0};
    for (int i = 0; i < 10000; i++) {
        double term = ldexp(draw_unit(&state) - 0.5, (int)draw_below(&state, 600) - 300) / 3;
        exact_add(&added, term);
        exact_add(&removed, -term);
    }
    exact_add(&removed, 0.1);
    exact_merge(&added, &removed);
    ck_assert(exact_value(&added) == 0.1);
}
END_TEST

static int compare_u64(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

START_TEST(sorts_are_stable) {
    enum { MOST = 3000 };
    static const int counts[] = {0, 1, 48, 49, MOST};
    static const uint32_t masks[] = {0xFFFFFFFF, 0x00FF0000, 0x8000000F};
    static uint64_t wide[2 * MOST], expected[MOST];
    static uint32_t narrow[2 * MOST];
    uint64_t state = 3;
    int count = counts[_i % 5];
    for (int i = 0; i < count; i++) {
        narrow[i] = draw(&state) & masks[_i / 5];
        expected[i] = wide[i] = (uint64_t)narrow[i] << 32 | (uint32_t)i;
    }
    qsort(expected, (size_t)count, sizeof *expected, compare_u64);
    sort_by_high_half(wide, wide + MOST, count);
    sort_u32(narrow, narrow + MOST, count);
    for (int i = 0; i < count; i++)
        ck_assert(wide[i] == expected[i] && narrow[i] == expected[i] >> 32);
}
END_TEST

START_TEST(floats_keep_their_order_as_integers) {
    const float ascending[] = {-INFINITY, -FLT_MAX, -1, -1e-45F, 0, 1e-45F, 2, INFINITY};
    for (size_t i = 0; i < COUNT_OF(ascending); i++) {
        ck_assert(float_from_order(float_order(ascending[i])) == ascending[i]);
        ck_assert(i == 0 || float_order(ascending[i - 1]) < float_order(ascending[i]));
    }
    ck_assert_uint_eq(float_order(-0.0F), float_order(0));
}
END_TEST

START_TEST(the_generators_are_philox) {
    uint64_t state = 4;
    for (int i = 0; i < 100; i++) {
        philox4x32_ctr_t at = {{draw(&state), draw(&state), draw(&state), RANDOM_FOLDS}};
        philox4x32_key_t key = {{draw(&state), draw(&state)}};
        philox4x32_ctr_t wide = philox4x32(at, key);
        ck_assert_uint_eq(random_bits((uint64_t)key.v[1] << 32 | key.v[0], at.v[2], RANDOM_FOLDS,
                                      (uint64_t)at.v[1] << 32 | at.v[0]),
                          (uint64_t)wide.v[1] << 32 | wide.v[0]);
        philox2x32_ctr_t row = {{at.v[0], 0}};
        philox2x32_ctr_t narrow = philox2x32(row, (philox2x32_key_t){{key.v[0]}});
        ck_assert_float_eq(random_unit(key.v[0], at.v[0]), (float)(narrow.v[0] >> 8) * 0x1p-24F);
    }
}
END_TEST

START_TEST(a_sample_takes_one_from_each_run) {
    int differing = 0;
    for (int64_t k = 0; k < 100; k++) {
        int64_t member = sample_member(1, RANDOM_HOLD_OUT, 1000, 100, k);
        ck_assert_int_eq(member / 10, k);
        differing += member != sample_member(2, RANDOM_HOLD_OUT, 1000, 100, k);
    }
    ck_assert_int_gt(differing, 70);
}
END_TEST

static gbt_status fail_from_forty(void *context, int64_t task, int thread) {
    (void)context, (void)thread;
    return task < 40 ? GBT_OK : FAIL(GBT_ERROR_DATA, "task %d", (int)task);
}

START_TEST(the_lowest_failing_task_is_reported) {
    ck_assert_int_eq(parallel_try(4, 1000, fail_from_forty, NULL), GBT_ERROR_DATA);
    ck_assert_str_eq(failure_message(), "task 40");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, exp_and_log_are_accurate);
    tcase_add_test(tests, exact_sums_round_once);
    tcase_add_test(tests, exact_sums_merge);
    tcase_add_loop_test(tests, sorts_are_stable, 0, 15);
    tcase_add_test(tests, floats_keep_their_order_as_integers);
    tcase_add_test(tests, the_generators_are_philox);
    tcase_add_test(tests, a_sample_takes_one_from_each_run);
    tcase_add_test(tests, the_lowest_failing_task_is_reported);
}
