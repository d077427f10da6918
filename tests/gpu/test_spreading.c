/* Work that a GPU spreads over a warp or the whole card gives the CPU's bytes. */
#include <stdio.h>
#include <stdlib.h>

#include "gpu/tree_cost.h"
#include "sim/control.h"
#include "support/fit.h"

/* The first `valid_rows` are the validation set, or all if they are in queries. Frees the rows. */
static void assert_as_on_cpu(gbt_arrays arrays, int64_t valid_rows, const char *keys,
                             const char *layout) {
    training_case own = {.train.arrays = arrays, .valid.arrays = arrays};
    own.valid.arrays.features.rows = valid_rows;
    (void)snprintf(own.keys, sizeof own.keys, "%s", keys);
    ASSERT_OK(gbt_dataset_borrow(&own.train.arrays, &own.train.data));
    ASSERT_OK(gbt_dataset_borrow(&own.valid.arrays, &own.valid.data));
    assert_same_outcomes(&own, &layout, 1);
    gbt_dataset_free(own.train.data);
    gbt_dataset_free(own.valid.data);
    free_rows(arrays);
}

static int64_t launches(const char *kernel) {
    return sim_counted(kernel).launches;
}

/* Each list of sizes ends with 0. */
static const int64_t query_shapes[][12] = {{1, 2, 8, 5, 3, 1, 7, 8, 4, 6},
                                           {1, 31, 32, 33, 2, 64, 100, 9, 128},
                                           {3, 129, 700, 1, 256, 257, 20, 130},
                                           {2100}};

static const char *const rankers[] = {
    "objective=rank:ndcg eval_metric=ndcg,ndcg@3-,auc",
    "objective=rank:pairwise lambdarank_num_pair_per_sample=150 eval_metric=ndcg@40",
    "objective=rank:ndcg lambdarank_pair_method=mean lambdarank_num_pair_per_sample=19",
    "objective=rank:pairwise lambdarank_pair_method=mean lambdarank_normalization=false",
    "objective=rank:map lambdarank_num_pair_per_sample=3 eval_metric=map,map@35-,pre@50,aucpr",
    "objective=rank:map lambdarank_pair_method=mean lambdarank_num_pair_per_sample=2"};

/* Shallow trees leave many ties among the scores, and small queries may have one label only. */
START_TEST(queries_of_any_length) {
    const int64_t *shape = query_shapes[_i / LENGTH(rankers)];
    const char *ranker = rankers[_i % LENGTH(rankers)];
    int64_t rows = 0, count = 0;
    for (; shape[count]; count++)
        rows += shape[count];
    gbt_arrays arrays = draw_rows(rows, 3);
    arrays.query_sizes = memcpy(calloc(1, sizeof *query_shapes), shape, sizeof *query_shapes);
    arrays.query_count = count;
    for (int64_t row = 0; !strstr(ranker, "rank:map") && row < rows; row++)
        ((float *)arrays.labels)[row] += (float)(row % 7 % 3);
    char keys[KEYS_SIZE];
    (void)snprintf(keys, sizeof keys, "num_round=3 max_depth=3 min_child_weight=0 %s", ranker);
    sim.multiprocessors = 40;
    sim.seed = _i;
    assert_as_on_cpu(arrays, rows, keys, _i % 5 ? "device=cuda" : "device=cuda:0,1");
}
END_TEST

/* A warp takes each run if there are few, and on one multiprocessor there are too many at first. */
START_TEST(running_sums_by_threads_and_warps) {
    enum { ROWS = 64 * 64 + 97 };
    gbt_arrays arrays = draw_rows(ROWS, 2);
    for (int64_t row = 0; _i / 2 && row < ROWS; row++)
        ((float *)arrays.labels)[row] =
            (row % 3 ? 1.0F : -1.0F) * (2 + arrays.features.values[2 * row]);
    sim.multiprocessors = _i % 2 ? 1 : 8;
    assert_as_on_cpu(
        arrays, ROWS,
        _i / 2 ? "num_round=2 max_depth=3 objective=survival:cox"
               : "num_round=2 max_depth=3 objective=binary:logistic eval_metric=auc,aucpr",
        "device=cuda");
}
END_TEST

static const struct {
    const char *keys, *layout;
    bool shortlisted;
} category_cases[] = {
    {"", "device=cuda", true},
    {"max_cat_threshold=1", "device=cuda", true},
    {"max_cat_threshold=130 min_data_in_leaf=40", "device=cuda", true},
    {"max_cat_threshold=5000 max_depth=2 num_round=1", "device=cuda", false},
    {"max_cat_to_onehot=10000", "device=cuda", false},
    {"min_data_in_leaf=5 max_cat_threshold=33", "device=cuda:0,1,2 histogram_sums=scatter", true},
    {"subsample=0.3 max_delta_step=0.3", "device=cuda:0,1", true},
    {"colsample_bytree=0.5 colsample_bynode=0.5 num_round=5 max_depth=2", "device=cuda", true},
    {"max_depth=0 max_leaves=9 grow_policy=lossguide", "device=cuda", true},
    {"max_depth=5 min_child_weight=3", "device=cuda max_cached_hist_node=3", true},
    {"objective=multi:softprob num_class=2 min_child_weight=0", "device=cuda", true},
};

/* Two features of unlike sizes have shortlists, and a third too few categories. */
START_TEST(many_categories) {
    enum { ROWS = 12000, COLUMNS = 4 };
    gbt_arrays arrays = draw_rows(ROWS, COLUMNS);
    add_categories(&arrays, 5500);
    float *values = (float *)arrays.features.values;
    for (int64_t row = 0; row < ROWS; row++) {
        float *own = values + row * COLUMNS;
        own[1] = floorf(40 * (own[1] + 0.5F));
        own[2] = row % 50 ? floorf(9000 * (own[2] + 0.5F)) : NAN;
        own[3] = (float)(row % 3);
    }
    arrays.categorical = (int32_t[]){0, 1, 2};
    arrays.categorical_count = 3;
    char keys[KEYS_SIZE];
    (void)snprintf(keys, sizeof keys, "num_round=2 max_depth=4 %s", category_cases[_i].keys);
    sim.multiprocessors = 1 + _i % 4;
    sim.seed = _i;
    assert_as_on_cpu(arrays, 100, keys, category_cases[_i].layout);
    ck_assert((launches("order_categories_kernel") > 0) == category_cases[_i].shortlisted);
}
END_TEST

/* Every 32nd category ties for the lowest key, and all of those fall to one lane. */
START_TEST(a_shortlist_that_overflows_is_not_used) {
    enum { ROWS = 40000 };
    const gbt_arrays drawn = draw_rows(ROWS, 1);
    for (int64_t row = 0; row < ROWS; row++) {
        ((float *)drawn.features.values)[row] = (float)row;
        ((float *)drawn.labels)[row] = row % 32 ? 0 : -1;
    }
    gbt_arrays arrays = drawn;
    arrays.categorical = (int32_t[]){0};
    arrays.categorical_count = 1;
    sim.count = 1;
    assert_as_on_cpu(arrays, 100, "num_round=1 max_depth=2 max_cat_threshold=32", "device=cuda");
    ck_assert_int_gt(launches("order_categories_kernel"), 0);
    if (SIM_SEES_ACCESSES)
        ck_assert_int_ge(sim_counted("search_kernel").sectors_read, ROWS / 2);
}
END_TEST

static const struct {
    const char *keys;
    int64_t rows;
    const char *kernel;
    int64_t launches;
} few_rows_cases[] = {
    {"num_round=140", 1, "predict_few_kernel", 1},
    {"num_round=11 objective=multi:softprob num_class=3", 45, "predict_few_kernel", 1},
    {"num_round=40", 200, "predict_few_kernel", 0},
    {"num_round=20 output=shap", 1, "tape_trees_kernel", 1},
    {"num_round=70 output=shap", 70, "tape_trees_kernel", 3},
    {"num_round=5 output=interactions objective=multi:softprob num_class=3", 37,
     "tape_trees_kernel", 1},
    {"num_round=8 output=shap", 600, "explain_kernel", 1},
};

START_TEST(few_rows_through_many_trees) {
    gbt_arrays arrays = draw_rows(600, 5);
    add_categories(&arrays, 12);
    gbt_model *model = fit(arrays, few_rows_cases[_i].keys);
    gbt_params *on_cpu = params_from(few_rows_cases[_i].keys, NULL);
    gbt_params *on_gpu = params_from(few_rows_cases[_i].keys, "device=cuda");
    int64_t width;
    ASSERT_OK(gbt_prediction_size(model, on_cpu, &width));
    arrays.features.rows = few_rows_cases[_i].rows;
    const int64_t count = arrays.features.rows * width;
    float *results = calloc(2 * (size_t)count, sizeof(float));
    ASSERT_OK(gbt_predict(model, on_cpu, &arrays.features, results, count));
    ASSERT_OK(gbt_predict(model, on_gpu, &arrays.features, results + count, count));
    ck_assert_mem_eq(results, results + count, (size_t)count * sizeof(float));
    ck_assert_int_eq(launches(few_rows_cases[_i].kernel), few_rows_cases[_i].launches);
    free(results);
    gbt_params_free(on_cpu);
    gbt_params_free(on_gpu);
    gbt_model_free(model);
    free_rows(arrays);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, queries_of_any_length, 0, LENGTH(query_shapes) * LENGTH(rankers));
    tcase_add_loop_test(tests, running_sums_by_threads_and_warps, 0, 4);
    tcase_add_loop_test(tests, many_categories, 0, LENGTH(category_cases));
    tcase_add_test(tests, a_shortlist_that_overflows_is_not_used);
    tcase_add_loop_test(tests, few_rows_through_many_trees, 0, LENGTH(few_rows_cases));
}
