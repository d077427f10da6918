/* The rounding of gradients to integers. */
#include "support/support.h"
#include "tree/gradient_units.h"

/* Of hessians, whose gradients are all zero. */
static gradient_scale scale_for(float common, int64_t commons, float rare, int64_t rares,
                                double least_curvature) {
    int64_t counts[EXPONENT_WORDS] = {0};
    counts[EXPONENTS + exponent_of(common)] += commons;
    counts[EXPONENTS + exponent_of(rare)] += rares;
    return scale_of_exponents(counts, true, least_curvature);
}

static int32_t power_for(float common, int64_t commons, float rare, int64_t rares) {
    return scale_for(common, commons, rare, rares, 0).power;
}

START_TEST(the_scale_suits_63_rows_in_64) {
    ck_assert_int_eq(power_for(1, 100, 0, 100000), 15);
    ck_assert_int_eq(power_for(-0.75F, 100, 0, 0), 16);
    ck_assert_int_eq(power_for(1, 63, 1024, 1), 15);
    ck_assert_int_eq(power_for(1, 62, 1024, 1), 5);
    ck_assert_int_eq(power_for(1e-45F, 1, 0, 0), 142);
    ck_assert_int_eq(power_for(0, 5, 0, 0), 0);
}
END_TEST

START_TEST(a_group_of_small_rows_raises_the_scale) {
    ck_assert_int_eq(power_for(1, 100000, 0x1p-10F, 16), 15);
    ck_assert_int_eq(power_for(1, 100000, 0x1p-11F, 16), 16);
    ck_assert_int_eq(power_for(1, 100000, 0x1p-30F, 16), 35);
    ck_assert_int_eq(power_for(1, 100000, 0x1p-30F, 15), 15);
    ck_assert_int_eq(power_for(1, 100000, 0x1p-90F, 16), 43); /* as far as the sum allows */
    ck_assert_int_eq(scale_for(1, 100000, 0x1p-10F, 16, 0).digits, 1);
    ck_assert_int_eq(scale_for(1, 100000, 0x1p-11F, 16, 0).digits, 2);
    ck_assert_int_eq(scale_for(1, 100000, 0x1p-30F, 16, 0).digits, 3);
}
END_TEST

/* Each is still rounded up to a unit, and those must add next to nothing to a leaf's divisor. */
START_TEST(hessians_that_vanish_beside_lambda_need_no_precision) {
    ck_assert_int_eq(scale_for(1, 100000, 1e-16F, 16, 2).power, 15);
    ck_assert_int_eq(scale_for(1, 100000, 1e-16F, 1000000, 2).power, 29);
    ck_assert_int_eq(scale_for(1, 100000, 0x1p-28F, 1000000, 2).power, 33);
}
END_TEST

/* Some residuals of any fit are tiny by chance. These are normal, or have heavier tails. */
START_TEST(ordinary_gradients_stay_narrow) {
    uint64_t state = (uint64_t)_i;
    int64_t counts[EXPONENT_WORDS] = {0};
    for (int row = 0; row < 1000 << _i / 2; row++) {
        const float normal =
            sqrtf(-2 * logf(1 - draw_unit(&state))) * cosf(2 * (float)M_PI * draw_unit(&state));
        counts[exponent_of(_i % 2 ? normal * expf(3 * draw_unit(&state)) : normal)]++;
    }
    ck_assert_int_eq(scale_of_exponents(counts, false, 0).digits, 1);
}
END_TEST

START_TEST(the_scale_keeps_the_sum_in_range) {
    ck_assert_int_eq(power_for(1, 1000, 0x1p50F, 3), 8); /* the sum is below 2^53 */
    ck_assert_int_eq(power_for(FLT_MAX, (int64_t)1 << 46, 0, 0), -113);
}
END_TEST

static gradient_pair rounded(float g, float h, int32_t power) {
    return pair_of((gradient){g, h}, scale_of_power(power), scale_of_power(power));
}

static void assert_pair(gradient_pair pair, bool large, int64_t g, int64_t h) {
    ck_assert(pair_is_large(pair) == large);
    ck_assert_int_eq(pair_sum(pair).g, g);
    ck_assert_int_eq(pair_sum(pair).h, h);
}

START_TEST(pairs_hold_the_nearest_integers) {
    assert_pair(rounded(-2.6F, 2.5F, 0), false, -3, 2);
    assert_pair(rounded(0.2F, 1e-30F, 0), false, 0, 1);
    assert_pair(rounded(0, 0, 20), false, 0, 0);
    assert_pair(rounded(-65535, 65535, 0), false, -65535, 65535);
    assert_pair(rounded(65535.5F, 0, 0), true, 65536, 0);
    assert_pair(rounded(-3, 1, 58), true, -3 * ((int64_t)1 << 58), (int64_t)1 << 58);
    assert_pair(rounded(0x1p-149F, 0x1p-140F, 142), false, 0, 4);
}
END_TEST

START_TEST(narrow_pairs_add_up_to_their_limit) {
    for (int64_t sign = -1; sign <= 1; sign += 2) {
        gradient_sum sum = narrow_sum(rounded((float)sign * 65535, 65535, 0) * NARROW_ROWS);
        ck_assert_int_eq(sum.g, sign * 65535 * NARROW_ROWS);
        ck_assert_int_eq(sum.h, (int64_t)65535 * NARROW_ROWS);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_scale_suits_63_rows_in_64);
    tcase_add_test(tests, a_group_of_small_rows_raises_the_scale);
    tcase_add_test(tests, hessians_that_vanish_beside_lambda_need_no_precision);
    tcase_add_loop_test(tests, ordinary_gradients_stay_narrow, 0, 22);
    tcase_add_test(tests, the_scale_keeps_the_sum_in_range);
    tcase_add_test(tests, pairs_hold_the_nearest_integers);
    tcase_add_test(tests, narrow_pairs_add_up_to_their_limit);
}
