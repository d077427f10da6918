/* GPUs give the CPU's models, scores and predictions, byte for byte. */
#include <stdio.h>
#include <stdlib.h>

#include "gpu/has_gpu.h"
#include "support/fit.h"

START_TEST(small_cases) {
    const char *layouts[] = {"device=cuda", "device=cuda:all", "device=cuda workers=3",
                             "device=cuda:all max_cached_hist_node=3"};
    const char *lean[] = {
        "device=cuda page_rows=700", "device=cuda:all histogram_sums=scatter",
        "device=cuda workers=2 page_rows=400 histogram_sums=scatter max_cached_hist_node=3"};
    const char *chosen[] = {layouts[_i % 2 * 2], layouts[_i % 2 * 2 + 1], lean[_i % 3]};
    training_case drawn;
    case_draw(&drawn, (uint64_t)_i, 1500, 0);
    assert_same_outcomes(&drawn, chosen, 3);
    case_free(&drawn);
}
END_TEST

START_TEST(cases_of_any_kind) {
    const char *layouts[] = {"workers=3",
                             _i % 7 < 5 ? "device=cuda:all"
                                        : "device=cuda:all page_rows=90 histogram_sums=scatter"};
    training_case drawn;
    case_draw_any(&drawn, (uint64_t)_i, 500);
    assert_same_outcomes(&drawn, layouts, 2);
    case_free(&drawn);
}
END_TEST

/* Enough rows for every block to have a share, and for one to flush its planes midway. */
START_TEST(large_cases) {
    const char *layouts[] = {"device=cuda"};
    training_case drawn;
    case_draw(&drawn, (uint64_t)_i, 70000, 1);
    (void)snprintf(strchr(drawn.keys, '\0'), 64, " num_round=1 max_depth=3");
    assert_same_outcomes(&drawn, layouts, 1);
    case_free(&drawn);
}
END_TEST

/* Levels too wide for the host to assume their size, or for routing to count in shared memory. */
START_TEST(a_tree_with_a_leaf_for_every_row) {
    enum { ROWS = 16384 };
    static float x[2 * ROWS], y[ROWS];
    for (size_t row = 0; row < ROWS; row++) {
        x[2 * row] = (float)(row >> 7);
        x[2 * row + 1] = (float)(row & 127);
        y[row] = (float)row;
    }
    char *cpu = take_json(fit(dense(x, y, ROWS, 2), EXACT " max_depth=14"));
    const char *keys = _i ? EXACT
                           " max_depth=14 device=cuda page_rows=9000 max_cached_hist_node=4100"
                          : EXACT " max_depth=14 device=cuda";
    char *gpu = take_json(fit(dense(x, y, ROWS, 2), keys));
    ASSERT_CONTAINS(cpu, "\"num_nodes\":\"32767\"");
    ck_assert(strcmp(cpu, gpu) == 0);
    free(cpu);
    free(gpu);
}
END_TEST

START_TEST(more_categories_than_two_bytes_can_number) {
    enum { ROWS = 140000 };
    static float x[ROWS], y[ROWS];
    for (int row = 0; row < ROWS; row++) {
        int level = row / 2;
        x[row] = (float)(level * 3);
        y[row] = level >= 69990 ? 100 : (float)(row % 2);
    }
    gbt_arrays arrays = dense(x, y, ROWS, 1);
    arrays.categorical = (int32_t[]){0};
    arrays.categorical_count = 1;
    gbt_model *model = fit(arrays, EXACT " max_depth=2 max_cat_threshold=10");
    assert_predicts(model, dense(x + ROWS - 21, NULL, 2, 1).features, (float[]){0.5F, 100}, 2);
    char *cpu = take_json(model);
    char *gpu = take_json(fit(arrays, EXACT " max_depth=2 max_cat_threshold=10 device=cuda:all"));
    ck_assert(strcmp(cpu, gpu) == 0);
    free(cpu);
    free(gpu);
}
END_TEST

/* Two smooth columns, and then ones with two or three values, of which some have missing ones too.
 * They share bytes, in tiles of every stride. Some labels are far too large for the planes. */
START_TEST(columns_with_few_values) {
    static const int widths[] = {6, 20, 45, 150};
    const int columns = widths[_i % 4];
    const gbt_arrays arrays = draw_dense(1500, columns);
    float *x = (float *)arrays.features.values, *y = (float *)arrays.labels;
    for (int row = 0; row < 1500; row++) {
        for (int c = 2; c < columns; c++) {
            float *cell = &x[row * columns + c];
            *cell = c % 7 == 0 && *cell < 0.2F ? NAN : floorf(*cell * (c % 3 ? 1.3F : 3));
            y[row] += *cell > 0 ? (float)(c % 5) : 0;
        }
        y[row] *= row % 97 ? 1 : 300;
    }
    assert_same_model(arrays,
                      _i < 4 ? "num_round=2 max_depth=4"
                             : "num_round=2 max_depth=4 colsample_bytree=0.7 min_data_in_leaf=9",
                      "device=cuda", (gbt_training){0});
    free_dense(arrays);
}
END_TEST

/* More classes than trees can grow at once. */
START_TEST(a_round_of_many_trees) {
    static const char *const shapes[] = {
        "max_depth=3", "max_depth=2 num_parallel_tree=2 subsample=0.7 colsample_bytree=0.5",
        "grow_policy=lossguide max_depth=0 max_leaves=5", "max_depth=0 min_child_weight=9"};
    const gbt_arrays arrays = draw_dense(500, 4);
    for (int row = 0; row < 500; row++)
        ((float *)arrays.labels)[row] = floorf(arrays.features.values[4 * row] * 11);
    char keys[KEYS_SIZE];
    (void)snprintf(keys, sizeof keys, "objective=multi:softprob num_round=2 max_bin=32 %s",
                   shapes[_i]);
    assert_same_model(arrays, keys, "device=cuda", (gbt_training){0});
    free_dense(arrays);
}
END_TEST

/* The first levels are expanded before the host has seen any. */
START_TEST(limits_on_leaves) {
    static const char *const limits[] = {"max_leaves=1",
                                         "max_leaves=2",
                                         "max_leaves=3",
                                         "max_leaves=40",
                                         "max_leaves=7 max_depth=3",
                                         "max_leaves=40 min_child_weight=200",
                                         "max_leaves=40 gamma=1e9",
                                         "max_leaves=40 max_cached_hist_node=5"};
    const gbt_arrays arrays = draw_dense(600, 3);
    char keys[KEYS_SIZE];
    (void)snprintf(keys, sizeof keys, "num_round=2 max_bin=32 grow_policy=lossguide max_depth=0 %s",
                   limits[_i]);
    assert_same_model(arrays, keys, "device=cuda", (gbt_training){0});
    free_dense(arrays);
}
END_TEST

/* Each step of a tree on these labels moves few rows, and leaves those outside a sample behind. */
START_TEST(long_thin_trees) {
    static const char *const shapes[] = {
        "max_depth=0 gamma=1", "max_depth=14 gamma=1 subsample=0.6",
        "max_depth=0 max_leaves=30 grow_policy=lossguide subsample=0.2",
        "max_depth=0 gamma=1 max_cached_hist_node=3"};
    const gbt_arrays arrays = draw_dense(3000, 3);
    for (int row = 0; row < 3000; row++)
        ((float *)arrays.labels)[row] = 1 / (1.001F - arrays.features.values[3 * row]) /
                                        (1.1F - arrays.features.values[3 * row + 1]);
    char keys[KEYS_SIZE];
    (void)snprintf(keys, sizeof keys, "num_round=2 max_bin=64 eta=1 %s", shapes[_i]);
    assert_same_model(arrays, keys, _i % 2 ? "device=cuda" : "device=cuda:all", (gbt_training){0});
    free_dense(arrays);
}
END_TEST

/* Large enough to be packed, scattered, and summed while more are built. */
START_TEST(large_sums_among_ranks) {
    const gbt_arrays arrays = draw_dense(2500, 16);
    assert_same_model(arrays, "num_round=1 max_depth=7 max_bin=2048", "device=cuda:all",
                      (gbt_training){0});
    free_dense(arrays);
}
END_TEST

/* From a base far off, all splits of a node have the same score in single precision. */
START_TEST(scores_that_only_a_double_tells_apart) {
    const gbt_arrays arrays = draw_dense(2000, 9);
    assert_same_model(arrays, "num_round=1 max_depth=4 lambda=0 base_score=1000", "device=cuda",
                      (gbt_training){0});
    free_dense(arrays);
}
END_TEST

static char *train_with_changes(const gbt_dataset *data, const char *device) {
    gbt_params *params = params_from("num_round=9 max_depth=3 max_bin=32", device);
    gbt_trainer *trainer;
    gbt_model *model;
    ASSERT_OK(gbt_trainer_create(&(gbt_training){.params = params, .data = data},
                                 GBT_WATCH_EVAL_METRIC, &trainer));
    for (int round = 0; round < 5; round++) {
        if (round == 2 || round == 3)
            ASSERT_OK(gbt_trainer_set(trainer, "lambda", round == 2 ? "300" : "0"));
        ASSERT_OK(gbt_trainer_boost(trainer, NULL, NULL, 0));
    }
    ASSERT_OK(gbt_trainer_model(trainer, &model));
    gbt_trainer_free(trainer);
    gbt_params_free(params);
    return take_json(model);
}

/* No tree may have been begun under the old ones. */
START_TEST(rules_that_change_between_rounds) {
    const gbt_arrays arrays = draw_dense(500, 3);
    gbt_dataset *data;
    ASSERT_OK(gbt_dataset_create(&arrays, &data));
    char *cpu = train_with_changes(data, NULL), *gpu = train_with_changes(data, "device=cuda");
    ck_assert(strcmp(cpu, gpu) == 0);
    free(cpu);
    free(gpu);
    gbt_dataset_free(data);
    free_dense(arrays);
}
END_TEST

/* Dropout changes the margins between rounds, so nothing of a round may be worked out early. */
START_TEST(rounds_that_drop_trees) {
    const gbt_arrays arrays = draw_dense(500, 3);
    assert_same_model(arrays, "num_round=4 max_depth=2 max_bin=32 eta=1 rate_drop=0.7",
                      "device=cuda", (gbt_training){0});
    free_dense(arrays);
}
END_TEST

START_TEST(gradients_that_overflow_are_refused) {
    assert_refused(dense((float[]){0, 1}, (float[]){3e38F, 0}, 2, 1),
                   "base_score=-3e38 device=cuda:all", GBT_ERROR_DATA, "overflowed");
}
END_TEST

void add_tests(TCase *tests) {
    skip_without_gpu();
    tcase_add_loop_test(tests, small_cases, 0, CASES / 2);
    tcase_add_loop_test(tests, cases_of_any_kind, 0, CASES);
    tcase_add_loop_test(tests, large_cases, 0, CASES / 16);
    tcase_add_loop_test(tests, a_tree_with_a_leaf_for_every_row, 0, 2);
    tcase_add_test(tests, more_categories_than_two_bytes_can_number);
    tcase_add_loop_test(tests, columns_with_few_values, 0, 8);
    tcase_add_loop_test(tests, a_round_of_many_trees, 0, 4);
    tcase_add_loop_test(tests, limits_on_leaves, 0, 8);
    tcase_add_loop_test(tests, long_thin_trees, 0, 4);
    tcase_add_test(tests, large_sums_among_ranks);
    tcase_add_test(tests, scores_that_only_a_double_tells_apart);
    tcase_add_test(tests, rules_that_change_between_rounds);
    tcase_add_test(tests, rounds_that_drop_trees);
    tcase_add_test(tests, gradients_that_overflow_are_refused);
}
