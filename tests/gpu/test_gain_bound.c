/* The bounds that gain bound splits never fall below an exact score, and are close above it. */
#include "gpu/kernels/gain_bound.h"
#include "support/cases.h"

/* Of any size up to 2^bits, with small ones as likely as large ones. */
static int64_t draw_size(uint64_t *state, uint32_t bits) {
    const uint64_t random =
        (uint64_t)draw_below(state, 1U << 30) << 30 | draw_below(state, 1U << 30);
    return (int64_t)(random >> (60 - draw_below(state, bits + 1)));
}

static gradient_sum draw_sum(uint64_t *state) {
    const int64_t size = draw_size(state, 60);
    return (gradient_sum){draw_below(state, 2) ? size : -size, draw_size(state, 60)};
}

/* Each penalty is at times exactly the sum that it meets, or one unit off. */
static split_rules draw_rules(uint64_t *state, gradient_sum left) {
    split_rules rules = {.g_unit = double_power_of_two((int32_t)draw_below(state, 300) - 170),
                         .h_unit = double_power_of_two((int32_t)draw_below(state, 300) - 170)};
    const double off = (double)draw_below(state, 3) - 1;
    const double alphas[] = {0, 0, 0.5, fabs(fabs((double)left.g) + off) * rules.g_unit,
                             fabs((double)left.g) * rules.g_unit * draw_unit(state)};
    const double weights[] = {0, 0, 1, fabs((double)left.h + off) * rules.h_unit};
    const double lambdas[] = {0, 1, 1e100, (double)left.h * rules.h_unit};
    rules.alpha = PICK(state, alphas);
    rules.min_child_weight = PICK(state, weights);
    rules.lambda = PICK(state, lambdas);
    return rules;
}

START_TEST(bounds_are_safe_and_tight) {
    uint64_t state = 1;
    int scored = 0, tight = 0;
    for (int i = 0; i < 300000; i++) {
        const gradient_stats left = {draw_sum(&state), 1}, right = {draw_sum(&state), 1};
        const split_rules rules = draw_rules(&state, left.sum);
        const split_search search = {.rules = &rules, .total = stats_plus(left, right)};
        const gain_bound bounding = gain_bound_for(&rules);
        const double score = split_score(&search, &rules, left, false);
        const float bound = score_bound(&bounding, search.total.sum, left.sum);
        const float floor = gain_bound_floor(&bounding, score);
        /* A GPU's division may be two units in the last place lower than this one. */
        if (score > 0 && !(bound > 0 && bound * (1 - 0x1p-21F) >= floor))
            ck_abort_msg("draw %d: the bound %a is below %a", i, bound, floor);
        if (score > 0 && rules.alpha == 0 && rules.lambda * (1 / rules.h_unit) < 0x1p62) {
            scored++;
            tight += bound <= floor * (1 + 0x1p-18F);
        }
    }
    ck_assert_int_gt(scored, 10000);
    ck_assert_int_eq(tight, scored);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, bounds_are_safe_and_tight);
}
