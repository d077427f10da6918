/* Forests and dropout. */
#include <stdio.h>

#include "trainer/bench.h"

static const char *const recipes[] = {
    "num_round=3 max_depth=3 num_parallel_tree=3 subsample=0.7 colsample_bynode=0.5",
    "num_round=2 max_depth=2 num_parallel_tree=2 objective=multi:softprob subsample=0.8",
    "num_round=6 max_depth=3 rate_drop=0.4 skip_drop=0.2 early_stopping_rounds=2 eta=1",
    "num_round=5 max_depth=3 one_drop=1 sample_type=weighted normalize_type=forest",
    "num_round=3 max_depth=2 rate_drop=0.5 num_parallel_tree=2 objective=multi:softprob"};

START_TEST(every_layout_gives_the_same_bytes) {
    bench *data = bench_create(true);
    for (int layout = 1; layout < LAYOUTS; layout++)
        assert_same_models(bench_train(data, recipes[_i], layouts[0], NULL),
                           bench_train(data, recipes[_i], layouts[layout], NULL));
    bench_free(data);
}
END_TEST

/* From a deeper model than the new trees, whose batches need more room. */
START_TEST(running_margins_follow_the_saved_model) {
    bench *data = bench_create(false);
    gbt_model *input = _i % 2 ? bench_train(data, recipes[_i / 2], "max_depth=6", NULL) : NULL;
    gbt_trainer *trainer = bench_trainer(
        data, recipes[_i / 2], "early_stopping_rounds=0 device=cuda", GBT_WATCH_EVAL_METRIC, input);
    gbt_model_free(input);
    while (!gbt_trainer_is_done(trainer))
        ASSERT_OK(gbt_trainer_boost(trainer, NULL, NULL, 0));
    float running[CELLS] = {0}, predicted[CELLS] = {0};
    gbt_model *model = model_so_far(trainer);
    ASSERT_OK(gbt_trainer_margins(trainer, "held", running, CELLS));
    predict_with(model, "output=margin", data->valid.data, predicted);
    assert_close(running, predicted, CELLS);
    gbt_model_free(model);
    gbt_trainer_free(trainer);
    bench_free(data);
}
END_TEST

START_TEST(a_forest_without_sampling_averages_copies_of_one_tree) {
    bench *data = bench_create(true);
    const char *keys = "objective=multi:softprob num_round=2 max_depth=2";
    gbt_model *single = bench_train(data, keys, NULL, NULL);
    gbt_model *forest = bench_train(data, keys, "num_parallel_tree=4", NULL);
    float expected[CELLS], predicted[CELLS];
    predict_with(single, "output=margin", data->valid.data, expected);
    predict_with(forest, "output=margin", data->valid.data, predicted);
    assert_close(predicted, expected, CELLS);
    ck_assert_int_eq(facts_of(forest).rounds, 2);
    char *text = take_json(forest);
    ASSERT_CONTAINS(text, "\"tree_info\":[0,0,0,0,1,1,1,1,2,2,2,2,0,");
    free(text);
    gbt_model_free(single);
    bench_free(data);
}
END_TEST

START_TEST(a_continued_forest_keeps_its_size) {
    bench *data = bench_create(false);
    gbt_model *half = bench_train(data, recipes[0], "num_round=1", NULL), *refused;
    assert_same_models(bench_train(data, recipes[0], "num_round=2 num_parallel_tree=1", half),
                       bench_train(data, recipes[0], NULL, NULL));
    ASSERT_FAILS(try_fit(data->train.arrays, "num_parallel_tree=2",
                         (gbt_training){.model_in = half}, &refused),
                 GBT_ERROR_ARGUMENT, "the model to continue has 3");
    gbt_model_free(half);
    bench_free(data);
}
END_TEST

/* With every tree dropped, each new one is eta times the label, so only the weights matter. */
START_TEST(weights_are_shared_as_the_formulas_say) {
    static const float x[] = {0, 1}, y[] = {1, 1};
    static const struct {
        const char *keys;
        float expected;
    } cases[] = {{"num_round=2", 0.5F * (2 / 1.5F)},
                 {"num_round=3", 0.5F * (2 / 1.5F * 2 / 2.5F + 1 / 2.5F)},
                 {"num_round=3 normalize_type=forest", 0.5F * (2 / 1.5F + 1) / 1.5F},
                 {"num_round=3 skip_drop=1", 0.875F},
                 {"num_round=2 rate_drop=0 one_drop=1", 0.5F * (2 / 1.5F)}};
    char keys[KEYS_SIZE];
    (void)snprintf(keys, sizeof keys, EXACT " eta=0.5 rate_drop=1 %s", cases[_i].keys);
    gbt_model *model = fit(dense(x, y, 2, 1), keys);
    assert_predicts(model, dense(x, y, 1, 1).features, &cases[_i].expected, 1);
    gbt_model_free(model);
}
END_TEST

START_TEST(early_stopping_restores_the_best_rounds_weights) {
    bench *data = bench_create(false);
    const char *keys = "rate_drop=0.5 eta=1 num_round=40";
    gbt_model *stopped = bench_train(data, keys, "early_stopping_rounds=4", NULL), *best;
    ck_assert_int_lt(facts_of(stopped).best_iteration, 35);
    char rounds[32];
    (void)snprintf(rounds, sizeof rounds, "num_round=%d", (int)facts_of(stopped).rounds);
    ASSERT_OK(gbt_model_slice(stopped, 0, 0, 1, &best));
    assert_same_models(best, bench_train(data, keys, rounds, NULL));
    assert_refused(data->train.arrays,
                   "rate_drop=0.1 valid_fraction=0.2 early_stopping_rounds=2 save_best=0",
                   GBT_ERROR_ARGUMENT, "save_best=0");
    gbt_model_free(stopped);
    bench_free(data);
}
END_TEST

/* Trees of one leaf, each worth 1 when it is born, show how much of the model a round lacks. */
START_TEST(rate_drop_is_the_share_of_the_weight_left_out) {
    enum { ROUNDS = 300 };
    bench *data = bench_create(false);
    gbt_trainer *trainer =
        bench_trainer(data, EXACT " rate_drop=0.2 skip_drop=0.5",
                      _i ? "sample_type=weighted" : NULL, GBT_WATCH_EVAL_METRIC, NULL);
    float gradients[ROWS], hessians[ROWS], thinned[ROWS], whole[ROWS], share = 0;
    for (int row = 0; row < ROWS; row++)
        gradients[row] = -(hessians[row] = 1);
    for (int round = 0; round < ROUNDS; round++) {
        ASSERT_OK(gbt_trainer_boost(trainer, gradients, hessians, ROWS));
        ASSERT_OK(gbt_trainer_margins(trainer, NULL, thinned, ROWS));
        ASSERT_OK(gbt_trainer_margins(trainer, "held", whole, ROWS));
        share += (1 - thinned[0] / whole[0]) / ROUNDS;
    }
    if (_i) /* which favours the heavy trees */
        ck_assert_float_gt(share, 0.15F);
    else
        ck_assert_float_eq_tol(share, 0.1F, 0.02F);
    gbt_trainer_free(trainer);
    bench_free(data);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_layout_gives_the_same_bytes, 0, LENGTH(recipes));
    tcase_add_loop_test(tests, running_margins_follow_the_saved_model, 0, 2 * LENGTH(recipes));
    tcase_add_test(tests, a_forest_without_sampling_averages_copies_of_one_tree);
    tcase_add_test(tests, a_continued_forest_keeps_its_size);
    tcase_add_loop_test(tests, weights_are_shared_as_the_formulas_say, 0, 5);
    tcase_add_test(tests, early_stopping_restores_the_best_rounds_weights);
    tcase_add_loop_test(tests, rate_drop_is_the_share_of_the_weight_left_out, 0, 2);
}
