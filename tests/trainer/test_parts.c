/* Drawn cases, divided unevenly among the workers of a job. */
#include "trainer/job.h"

static gbt_status train_on(worker *self, gbt_dataset *data, gbt_model **model) {
    self->call.data = data;
    gbt_status status = gbt_train(&self->call, model, NULL);
    gbt_dataset_free(data);
    return status;
}

static gbt_status train_from_cache(worker *self, gbt_model **model) {
    gbt_dataset *data;
    ASSERT_OK(gbt_dataset_read("cache", self->call.params, &data));
    return train_on(self, data, model);
}

static bool keep_means(void *context, int64_t round, const gbt_score *means, const double *spread,
                       int64_t count) {
    (void)spread;
    const worker *self = context;
    return self->call.on_round(context, round, means, count);
}

static gbt_status cross_validate_and_train(worker *self, gbt_model **model) {
    const gbt_folds folds = {self->call.params, self->call.data, keep_means, .context = self};
    gbt_status status = gbt_cross_validate(&folds, NULL);
    return status == GBT_OK ? gbt_train(&self->call, model, NULL) : status;
}

START_TEST(workers_get_the_results_of_one) {
    enum { FROM_CACHE = 1, FOLDS, FROM_BINS = 4, WAYS = 7 };
    training_case drawn;
    case_draw_any(&drawn, (uint64_t)_i, 900);
    const bool large = drawn.train.arrays.features.rows >= 300;
    const int way = large ? _i % WAYS : 0;
    gbt_params *options = params_from(drawn.keys, NULL);
    ASSERT_OK(gbt_dataset_save(drawn.train.data, options, "cache"));
    job plan = {.data = &drawn,
                .keys = large && _i % 2 ? "valid_fraction=0.3" : "",
                .work = way == FOLDS ? cross_validate_and_train : NULL};
    job *alone = job_succeed(&plan);
    plan.size = 3;
    plan.seed = (uint64_t)_i;
    plan.binned = way == FROM_BINS;
    plan.work = way == FROM_CACHE ? train_from_cache : plan.work;
    plan.workers[1].keys = "workers=2";
    assert_same_results(alone, job_succeed(&plan));
    job_free(alone);
    gbt_params_free(options);
    case_free(&drawn);
}
END_TEST

static const float x[] = {1, 2, 3, 4}, y[] = {0, 1, 0, 5};

static gbt_arrays parts[3];

static gbt_status train_on_part(worker *self, gbt_model **model) {
    gbt_dataset *data;
    ASSERT_OK(gbt_dataset_create(&parts[self->rank], &data));
    self->call.valid_count = 0;
    return train_on(self, data, model);
}

/* Its workers set its case's rows aside for `parts`. */
static job job_of_parts(void) {
    static training_case small = {.keys = "min_child_weight=0"};
    small.train.arrays = small.valid.arrays = dense(x, y, 4, 1);
    return (job){.data = &small, .size = LENGTH(parts), .work = train_on_part};
}

START_TEST(a_worker_without_weights_has_ones) {
    gbt_arrays whole = dense(x, y, 4, 1);
    whole.weights = (const float[]){1, 1, 3, 0.5F};
    parts[0] = dense(x, y, 2, 1);
    parts[1] = dense(x + 2, y + 2, 2, 1);
    parts[1].weights = whole.weights + 2;
    parts[2] = dense(NULL, NULL, 0, 1);
    const job plan = job_of_parts();
    job *run = job_succeed(&plan);
    char *expected = take_json(fit(whole, plan.data->keys));
    ck_assert_str_eq(run->workers[0].model, expected);
    free(expected);
    job_free(run);
}
END_TEST

START_TEST(parts_that_differ_are_refused_by_all) {
    static const char *const complaints[] = {
        "numbers of columns", "different names", "different categories",
        "base margins",       "queries",         "in max_depth"};
    gbt_arrays odd = dense(x, y, _i == 0 ? 2 : 4, _i == 0 ? 2 : 1);
    odd.names = _i == 1 ? (const char *const[]){"a"} : NULL;
    odd.categorical = (const int32_t[]){0};
    odd.categorical_count = _i == 2;
    odd.base_margins = _i == 3 ? y : NULL;
    odd.query_sizes = _i == 4 ? (const int64_t[]){4} : NULL;
    odd.query_count = _i == 4;
    parts[0] = parts[1] = dense(x, y, 4, 1);
    parts[2] = odd;
    job plan = job_of_parts();
    plan.workers[2].keys = _i == 5 ? "max_depth=2" : NULL;
    assert_job_fails(&plan, "worker 2");
    assert_job_fails(&plan, complaints[_i]);
}
END_TEST

static gbt_status train_on_own_bins(worker *self, gbt_model **model) {
    gbt_dataset *floats, *binned;
    ASSERT_OK(gbt_dataset_create(&parts[self->rank], &floats));
    ASSERT_OK(gbt_dataset_bin(floats, NULL, &binned));
    gbt_dataset_free(floats);
    self->call.valid_count = 0;
    return train_on(self, binned, model);
}

/* The parts have as many bins, so their histograms could be added. */
START_TEST(parts_that_were_binned_apart_are_refused) {
    parts[0] = parts[1] = dense(x, y, 2, 1);
    parts[2] = dense(x + 2, y + 2, 2, 1);
    job plan = job_of_parts();
    plan.work = train_on_own_bins;
    assert_job_fails(&plan, "worker 2's data is binned otherwise than worker 0's");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, parts_that_were_binned_apart_are_refused);
    tcase_add_loop_test(tests, workers_get_the_results_of_one, 0, 140);
    tcase_add_test(tests, a_worker_without_weights_has_ones);
    tcase_add_loop_test(tests, parts_that_differ_are_refused_by_all, 0, 6);
}
