/* The arrays that a host gives, and what it can ask of a finished model. */
#include "trainer/bench.h"

static gbt_status create_and_free(gbt_arrays arrays) {
    gbt_dataset *data;
    gbt_status status = gbt_dataset_create(&arrays, &data);
    gbt_dataset_free(data);
    return status;
}

START_TEST(wrong_arrays_are_refused_with_their_place) {
    static const float x[] = {0, 1, 2}, open[] = {1, 2, 1, INFINITY, INFINITY, 2};
    gbt_arrays arrays = dense(x, open, 2, 1);
    arrays.label_columns = 2;
    ASSERT_OK(create_and_free(arrays));
    arrays.features.rows = 3;
    ASSERT_FAILS(create_and_free(arrays), GBT_ERROR_DATA, "label of row 2");
    arrays.label_columns = -1;
    ASSERT_FAILS(create_and_free(arrays), GBT_ERROR_ARGUMENT, "label_columns");

    arrays = dense(x, x, 3, 1);
    arrays.base_margins = open;
    arrays.margin_columns = 2;
    ASSERT_FAILS(create_and_free(arrays), GBT_ERROR_DATA, "base margin of row 1");

    arrays = dense(x, x, 3, 1);
    arrays.query_sizes = (const int64_t[]){2, 2};
    arrays.query_count = 2;
    ASSERT_FAILS(create_and_free(arrays), GBT_ERROR_DATA, "query 1 can't have 2 rows");
    arrays.query_count = 1;
    ASSERT_FAILS(create_and_free(arrays), GBT_ERROR_DATA, "the queries hold 2 rows");
}
END_TEST

START_TEST(a_ranking_refuses_uneven_weights_in_a_query) {
    static const float x[] = {1, 2, 3};
    gbt_arrays arrays = dense(x, x, 3, 1);
    arrays.query_sizes = (const int64_t[]){3};
    arrays.query_count = 1;
    arrays.weights = x;
    gbt_training job = {.params = params_from("objective=rank:ndcg num_round=1", NULL)};
    gbt_dataset *data;
    gbt_trainer *trainer;
    ASSERT_OK(gbt_dataset_create(&arrays, &data));
    job.data = data;
    ASSERT_FAILS(gbt_trainer_create(&job, GBT_WATCH_EVAL_METRIC, &trainer), GBT_ERROR_DATA,
                 "rows 0 and 1 of the set");
    gbt_dataset_free(data);
    gbt_params_free((gbt_params *)job.params);
}
END_TEST

START_TEST(labels_come_row_by_row) {
    static const float x[] = {0, 1, 2}, y[] = {1, 10, 2, 20, 4, 40};
    gbt_arrays arrays = dense(x, y, 3, 1);
    arrays.label_columns = 2;
    gbt_model *model = fit(arrays, EXACT);
    assert_predicts(model, arrays.features, y, LENGTH(y));
    gbt_model_free(model);
}
END_TEST

START_TEST(base_margins_replace_the_base_score) {
    static const float x[] = {0, 1, 1}, y[] = {1, 12, 22}, start[] = {0, 10, 20};
    gbt_arrays arrays = dense(x, y, 3, 1);
    arrays.base_margins = start;
    gbt_model *model = fit(arrays, EXACT " base_score=100");
    assert_predicts(model, arrays.features, (const float[]){101, 102, 102}, 3);
    float predicted[3];
    ASSERT_OK(gbt_predict_from(model, NULL, &arrays.features, start, predicted, 3));
    assert_close(predicted, y, 3);
    gbt_dataset *data;
    ASSERT_OK(gbt_dataset_create(&arrays, &data));
    ASSERT_OK(gbt_predict_part(model, NULL, data, 1, 2, predicted, 2));
    assert_close(predicted, y + 1, 2);
    ASSERT_FAILS(gbt_predict_part(model, NULL, data, 2, 2, predicted, 3), GBT_ERROR_ARGUMENT,
                 "from row 2");
    gbt_dataset_free(data);
    gbt_model_free(model);
}
END_TEST

START_TEST(each_output_has_its_size) {
    static const struct {
        const char *keys;
        int floats;
    } cases[] = {{"output=value", 3}, {"output=class", 1},
                 {"output=leaf", 12}, {"output=leaf iteration_begin=1 iteration_end=3", 6},
                 {"output=shap", 15}, {"output=interactions", 75}};
    bench *data = bench_create(false);
    gbt_model *model = bench_train(data, "objective=multi:softprob num_round=4", NULL, NULL);
    for (int i = 0; i < LENGTH(cases); i++) {
        gbt_params *params = params_from(cases[i].keys, NULL);
        int64_t floats;
        float result[CELLS];
        ASSERT_OK(gbt_prediction_size(model, params, &floats));
        ck_assert_int_eq(floats, cases[i].floats);
        ASSERT_OK(gbt_predict_part(model, params, data->valid.data, 5, 2, result, 2 * floats));
        ASSERT_FAILS(
            gbt_predict_part(model, params, data->valid.data, 5, 2, result, 2 * floats - 1),
            GBT_ERROR_ARGUMENT, "no room");
        gbt_params_free(params);
    }
    gbt_model_free(model);
    bench_free(data);
}
END_TEST

START_TEST(a_slice_predicts_as_its_range_does) {
    bench *data = bench_create(false);
    gbt_model *model = bench_train(data, "num_round=5 num_parallel_tree=2", NULL, NULL), *slice;
    ASSERT_OK(gbt_model_slice(model, 1, 3, 1, &slice));
    float ranged[CELLS], sliced[CELLS];
    predict_with(model, "iteration_begin=1 iteration_end=3", data->valid.data, ranged);
    predict_with(slice, "output=value", data->valid.data, sliced);
    ck_assert_mem_eq(ranged, sliced, ROWS * sizeof(float));
    gbt_model_free(slice);
    ck_assert(gbt_model_slice(model, 0, 6, 1, &slice) == GBT_ERROR_ARGUMENT && !slice);
    ck_assert(gbt_model_slice(model, 0, (int64_t)1 << 32, 1, &slice) == GBT_ERROR_ARGUMENT);
    gbt_model_free(model);
    bench_free(data);
}
END_TEST

START_TEST(importance_lists_the_features_in_use) {
    static const float x[] = {7, 0, 7, 1}, y[] = {-2, 2};
    gbt_model *model = fit(dense(x, y, 2, 2), EXACT);
    gbt_importance item;
    int64_t count;
    ASSERT_FAILS(gbt_model_importance(model, &item, 0, &count), GBT_ERROR_ARGUMENT, "too small");
    ASSERT_OK(gbt_model_importance(model, &item, 1, &count));
    ck_assert(count == 1 && item.feature == 1 && item.weight == 1);
    ck_assert(item.gain == 8 && item.total_gain == 8 && item.cover == 2 && item.total_cover == 2);
    gbt_model_free(model);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, wrong_arrays_are_refused_with_their_place);
    tcase_add_test(tests, a_ranking_refuses_uneven_weights_in_a_query);
    tcase_add_test(tests, labels_come_row_by_row);
    tcase_add_test(tests, base_margins_replace_the_base_score);
    tcase_add_test(tests, each_output_has_its_size);
    tcase_add_test(tests, a_slice_predicts_as_its_range_does);
    tcase_add_test(tests, importance_lists_the_features_in_use);
}
