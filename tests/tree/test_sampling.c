/* The draws behind row and column sampling. */
#include "support/support.h"
#include "tree/sampling.h"

START_TEST(a_shuffle_is_a_fair_permutation) {
    enum { KEYS = 4000, MOST = 100 };
    static const int32_t counts[] = {1, 2, 3, 8, 9, 37, MOST};
    int32_t count = counts[_i], half = count / 2, sampled[MOST] = {0}, with_first[MOST] = {0};
    for (uint64_t k = 0; k < KEYS; k++) {
        uint64_t key = random_bits(k, 0, RANDOM_COLUMNS, 0);
        bool taken[MOST] = {0}, repeated = false;
        for (int32_t position = 0; position < count; position++) {
            int32_t place = shuffled(key, position, count);
            repeated |= place < 0 || place >= count || taken[place];
            taken[repeated ? 0 : place] = true;
            sampled[position] += place < half;
            with_first[position] += place < half && shuffled(key, 0, count) < half;
        }
        ck_assert(!repeated);
    }
    double alone = (double)half / count, together = alone * (half - 1) / fmax(count - 1, 1);
    for (int32_t position = 0; position < count; position++) {
        ck_assert_double_eq_tol((double)sampled[position] / KEYS, alone, 0.035);
        if (position > 0)
            ck_assert_double_eq_tol((double)with_first[position] / KEYS, together, 0.05);
    }
}
END_TEST

START_TEST(a_sample_by_gradient_is_unbiased) {
    const row_sampler sampler = {true, 5, 1, 0.25};
    double sum = 0;
    int kept = 0;
    for (int row = 0; row < 100000; row++) {
        gradient small = {-1, 0}, large = {8, 0}, none = {0, 0};
        kept += sample_row(&sampler, row, &small);
        sum += small.g;
        if (!sample_row(&sampler, row, &large) || large.g != 8 || sample_row(&sampler, row, &none))
            ck_abort_msg("a certain row was dropped or scaled, or an empty one kept");
    }
    ck_assert_double_eq_tol(kept, 25000, 500);
    ck_assert_double_eq(sum, -4.0 * kept);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_shuffle_is_a_fair_permutation, 0, 7);
    tcase_add_test(tests, a_sample_by_gradient_is_unbiased);
}
