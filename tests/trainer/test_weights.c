/* Small weights train as well as any, and weighted trainings of release 0.1 go on. That release
 * wrote the files in weighted1, from rows.csv with STORED_KEYS; never rewrite them. */
#include <sys/stat.h>

#include "trainer/bench.h"

#define STORED_KEYS "weight_column=w max_bin=8 max_depth=2 "
#define UNSCALED "lambda=1 min_child_weight=1 "
#define CHECKPOINT "gbt-00000003.checkpoint"

enum { COUNT = 400, STORED_ROWS = 64 };

static float x[COUNT], y[COUNT], w[COUNT];

/* A step in x, whose rows weigh `scale` on average. */
static gbt_arrays step_weighing(float scale) {
    for (int row = 0; row < COUNT; row++) {
        x[row] = (float)(row * 37 % COUNT);
        y[row] = x[row] >= 150;
        w[row] = scale * (row % 2 ? 0.5F : 1.5F);
    }
    gbt_arrays arrays = dense(x, y, COUNT, 1);
    arrays.weights = w;
    return arrays;
}

static void fit_and_predict(gbt_arrays arrays, const char *keys, const char *more, float *found) {
    gbt_params *settings = params_from(keys, more);
    gbt_dataset *data;
    gbt_model *model;
    ASSERT_OK(gbt_dataset_create(&arrays, &data));
    ASSERT_OK(gbt_train(&(gbt_training){.params = settings, .data = data}, &model, NULL));
    ASSERT_OK(gbt_predict_dataset(model, NULL, data, found, COUNT));
    gbt_model_free(model);
    gbt_dataset_free(data);
    gbt_params_free(settings);
}

START_TEST(small_weights_train_as_those_with_a_mean_of_one) {
    static const char *const tasks[] = {"", "objective=binary:logistic", "objective=count:poisson"};
    float due[COUNT], found[COUNT];
    fit_and_predict(step_weighing(1), tasks[_i % 3], UNSCALED, due);
    fit_and_predict(step_weighing(_i % 2 ? 1.0F / COUNT : 1e-20F), tasks[_i % 3], layouts[_i],
                    found);
    assert_close(found, due, COUNT);
    ck_assert_float_gt(found[5] - found[0], 0.5F);
}
END_TEST

START_TEST(penalties_that_are_set_and_large_weights_are_left_alone) {
    float due[COUNT], found[COUNT];
    fit_and_predict(step_weighing(1e-3F), "min_child_weight=1", NULL, found);
    ck_assert_float_eq(found[5], found[0]);
    fit_and_predict(step_weighing(1e-3F), "reg_lambda=1 num_round=1 eta=1 base_score=0", NULL,
                    found);
    ck_assert_float_eq_tol(found[5], 0.25F / 1.25F, 1e-3F);
    fit_and_predict(step_weighing(64), UNSCALED, NULL, due);
    fit_and_predict(step_weighing(64), "", NULL, found);
    ck_assert_mem_eq(found, due, sizeof due);
}
END_TEST

START_TEST(neither_a_few_heavy_rows_nor_weightless_ones_set_the_scale) {
    float due[COUNT], found[COUNT];
    const gbt_arrays arrays = step_weighing(1e-4F);
    w[0] = 1000;
    fit_and_predict(arrays, "num_round=20", NULL, found);
    ck_assert_float_gt(found[5], 0.95F);
    for (int row = 0; row < COUNT; row++)
        w[row] = row % 5 == 0;
    fit_and_predict(arrays, UNSCALED, NULL, due);
    fit_and_predict(arrays, "", NULL, found);
    ck_assert_mem_eq(found, due, sizeof due);
}
END_TEST

START_TEST(ranking_divides_the_weights_by_their_mean_only_once) {
    float due[COUNT], found[COUNT];
    gbt_arrays arrays = step_weighing(1);
    arrays.query_sizes = (int64_t[]){100, 100, 100, 100};
    arrays.query_count = 4;
    for (int row = 0; row < COUNT; row++)
        w[row] = 0x1p-10F;
    fit_and_predict(arrays, "objective=rank:pairwise", NULL, found);
    arrays.weights = NULL;
    fit_and_predict(arrays, "objective=rank:pairwise", NULL, due);
    ck_assert_mem_eq(found, due, sizeof due);
}
END_TEST

typedef struct stored_run {
    gbt_status status;
    gbt_training_summary summary;
    float values[STORED_ROWS];
} stored_run;

static stored_run train_stored(const char *path, bool binned, const char *keys, const char *more) {
    stored_run run = {0};
    gbt_params *settings = params_from(keys, more);
    gbt_dataset *data, *bins = NULL, *text;
    gbt_model *model;
    ASSERT_OK(gbt_dataset_read(path, settings, &data));
    ASSERT_OK(gbt_dataset_read(STORED "rows.csv", settings, &text));
    if (binned)
        ASSERT_OK(gbt_dataset_bin(data, settings, &bins));
    run.status = gbt_train(&(gbt_training){.params = settings, .data = binned ? bins : data},
                           &model, &run.summary);
    if (run.status == GBT_OK)
        ASSERT_OK(gbt_predict_dataset(model, NULL, text, run.values, STORED_ROWS));
    gbt_model_free(model);
    gbt_dataset_free(text);
    gbt_dataset_free(bins);
    gbt_dataset_free(data);
    gbt_params_free(settings);
    return run;
}

static void assert_as_released(const stored_run *run) {
    gbt_model *model;
    gbt_dataset *text;
    float due[STORED_ROWS];
    ASSERT_OK(run->status);
    ASSERT_OK(gbt_model_load(STORED "model.json", &model));
    ASSERT_OK(gbt_dataset_read_for(STORED "rows.csv", NULL, model, false, &text));
    ASSERT_OK(gbt_predict_dataset(model, NULL, text, due, STORED_ROWS));
    assert_close(run->values, due, STORED_ROWS);
    gbt_dataset_free(text);
    gbt_model_free(model);
}

START_TEST(a_stored_cache_keeps_its_cuts) {
    const stored_run cached =
        train_stored(STORED "rows.bins", false, STORED_KEYS UNSCALED, "num_round=3");
    assert_as_released(&cached);
    const stored_run fresh =
        train_stored(STORED "rows.csv", false, STORED_KEYS UNSCALED, "num_round=3");
    ASSERT_OK(fresh.status);
    ck_assert_mem_ne(fresh.values, cached.values, sizeof fresh.values);
}
END_TEST

/* From the text on each layout, then from the stored cache, and from bins that are made now. */
START_TEST(a_stored_checkpoint_resumes_and_so_do_its_successors) {
    size_t size;
    char *bytes = read_text(STORED CHECKPOINT, &size);
    ck_assert_int_eq(mkdir("saved", 0700), 0);
    write_bytes("saved/" CHECKPOINT, bytes, size);
    free(bytes);
    const char *path = _i == LAYOUTS ? STORED "rows.bins" : STORED "rows.csv",
               *layout = layouts[_i % LAYOUTS];
    const bool binned = _i > LAYOUTS;
    stored_run run = train_stored(path, binned, STORED_KEYS "checkpoint=saved num_round=3", layout);
    assert_as_released(&run);
    run = train_stored(path, binned, STORED_KEYS "checkpoint=saved num_round=5", layout);
    ck_assert(run.status == GBT_OK && run.summary.resumed_rounds == 3 && run.summary.rounds == 5);
    run = train_stored(path, binned, STORED_KEYS "checkpoint=saved num_round=6", layout);
    ck_assert(run.status == GBT_OK && run.summary.resumed_rounds == 5 && run.summary.rounds == 6);
}
END_TEST

START_TEST(a_new_checkpoint_has_weighted_cuts_and_knows_which_penalties_were_set) {
    const char *path = STORED "rows.csv", *keys = STORED_KEYS "checkpoint=saved";
    ASSERT_OK(train_stored(path, false, keys, "num_round=2").status);
    ASSERT_FAILS(train_stored(path, false, keys, "lambda=1").status, GBT_ERROR_ARGUMENT, "lambda");
    const stored_run resumed = train_stored(path, false, keys, NULL);
    const stored_run unbroken = train_stored(path, false, STORED_KEYS, NULL);
    ck_assert_int_eq(resumed.summary.resumed_rounds, 2);
    ck_assert_mem_eq(resumed.values, unbroken.values, sizeof resumed.values);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, small_weights_train_as_those_with_a_mean_of_one, 0, LAYOUTS);
    tcase_add_test(tests, penalties_that_are_set_and_large_weights_are_left_alone);
    tcase_add_test(tests, neither_a_few_heavy_rows_nor_weightless_ones_set_the_scale);
    tcase_add_test(tests, ranking_divides_the_weights_by_their_mean_only_once);
    tcase_add_test(tests, a_stored_cache_keeps_its_cuts);
    tcase_add_loop_test(tests, a_stored_checkpoint_resumes_and_so_do_its_successors, 0,
                        LAYOUTS + 2);
    tcase_add_test(tests, a_new_checkpoint_has_weighted_cuts_and_knows_which_penalties_were_set);
}
