/* Long serial jobs are spread over the card, as the simulator counts it on an H100. */
#include <stdlib.h>

#include "gpu/tree_cost.h"
#include "sim/control.h"
#include "sim/intrinsics.h"
#include "support/fit.h"

enum { ROWS = 100000, COLUMNS = 16, SKIPPED = 77 };

static void take_an_h100(void) {
    sim.profile = SIM_H100;
    sim.multiprocessors = 132;
}

static int large_kernels;

static void assert_large_kernels_fill_the_card(void) {
    const int64_t round = sim_counted(NULL).span;
    for (const sim_kernel *kernel = sim_kernels; kernel; kernel = kernel->next) {
        if (10 * kernel->counts.span <= round)
            continue;
        large_kernels++;
        ck_assert_msg(sim_busy_share(kernel->counts) >= 0.5,
                      "%s takes %ld of %ld cycles, with %.2f of the multiprocessors busy",
                      kernel->name, kernel->counts.span, round, sim_busy_share(kernel->counts));
    }
}

/* Frees the rows. */
static void check_round(gbt_arrays arrays, const char *keys) {
    take_an_h100();
    gbt_params *params = params_from("device=cuda", keys);
    ASSERT_OK(count_round(&arrays, params, assert_large_kernels_fill_the_card));
    ck_assert_int_gt(large_kernels, 0);
    gbt_params_free(params);
    free_rows(arrays);
}

START_TEST(a_thousand_queries_fill_the_card) {
    gbt_arrays arrays = draw_rows(ROWS, COLUMNS);
    add_queries(&arrays, 100);
    check_round(arrays, "objective=rank:ndcg eval_metric=ndcg");
}
END_TEST

START_TEST(a_hundred_thousand_categories_fill_the_card) {
    gbt_arrays arrays = draw_rows(ROWS, COLUMNS);
    add_categories(&arrays, 100000);
    check_round(arrays, "objective=reg:squarederror");
}
END_TEST

/* A thread that walked all trees would take at least a step for each level of each, and for SHAP
 * for each of a full tree's edges. */
START_TEST(few_rows_share_their_trees) {
    enum { FEW = 4, TREES = 400, DEPTH = 5, WIDTH = 8 };
    const int64_t serial_steps = (int64_t)TREES * (_i ? (2 << DEPTH) - 2 : DEPTH);
    float result[FEW * (WIDTH + 1)];
    gbt_arrays arrays = draw_rows(2000, WIDTH);
    gbt_model *model = fit(arrays, "num_round=400 max_depth=5 eta=0.005");
    gbt_params *params = params_from("device=cuda", _i ? "output=shap" : NULL);
    take_an_h100();
    sim.count = 1;
    arrays.features.rows = FEW;
    ASSERT_OK(gbt_predict(model, params, &arrays.features, result, _i ? LENGTH(result) : FEW));
    ck_assert_int_gt(sim_counted(NULL).span, 0);
    ck_assert_int_lt(sim_counted(NULL).span, serial_steps * SIM_STEP_CYCLES / 2);
    gbt_params_free(params);
    gbt_model_free(model);
    free_rows(arrays);
}
END_TEST

void add_tests(TCase *tests) {
    if (!SIM_SEES_ACCESSES)
        exit(SKIPPED);
    tcase_add_test(tests, a_thousand_queries_fill_the_card);
    tcase_add_test(tests, a_hundred_thousand_categories_fill_the_card);
    tcase_add_loop_test(tests, few_rows_share_their_trees, 0, 2);
}
