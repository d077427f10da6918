/* A checkpoint refuses another training, and says what is other about it. */
#include <stdio.h>

#include "trainer/bench.h"
#include "trainer/job.h"

static bench *rows_held;
static training_case data;
static float margins[ROWS];
static int64_t query_sizes[] = {100, 140};
static const char *names[COLUMNS] = {"a", "b", "c", "d"};

static void set_up(void) {
    rows_held = bench_create(false);
    data = (training_case){.train.arrays = rows_held->train.arrays,
                           .valid.arrays = rows_held->valid.arrays,
                           .keys = "num_round=2 checkpoint=saved nthread=1"};
    for (int row = 0; row < ROWS; row++)
        rows_held->train.weights[row] = rows_held->valid.weights[row] = 1;
}

static void tear_down(void) {
    bench_free(rows_held);
}

static void assert_differs(job *plan, const char *what) {
    char part[256];
    (void)snprintf(part, sizeof part, "in saved is of a training that differs in %s;", what);
    assert_job_fails(plan, part);
}

static void assert_resumes(job *plan) {
    job *again = job_succeed(plan);
    ck_assert_int_eq(again->workers[0].summary.resumed_rounds, 2);
    job_free(again);
}

START_TEST(changed_keys_are_named) {
    static const char *const changes[][2] = {{"learning_rate=0.31", "eta"},
                                             {"max_bin=9 seed=4", "seed, max_bin"},
                                             {"objective=reg:absoluteerror", "objective"},
                                             {"huber_slope=2", "huber_slope"},
                                             {"base_score=0.1", "base_score"},
                                             {"monotone_constraints=(0,1)", "monotone_constraints"},
                                             {"rate_drop=0.1", "rate_drop"},
                                             {"eval_metric=mae", "eval_metric"},
                                             {"valid_fraction=0.1", "valid_fraction"},
                                             {"early_stopping_rounds=5", "early_stopping_rounds"}};
    job plan = {.data = &data};
    job_free(job_succeed(&plan));
    for (int i = 0; i < LENGTH(changes); i++) {
        plan.keys = changes[i][0];
        plan.size = 1 + i % 2;
        assert_differs(&plan, changes[i][1]);
    }
    plan.keys = "eta=0.3 objective=reg:squarederror nfold=3 output=leaf cpu_level=baseline "
                "max_cached_hist_node=2 checkpoint_seconds=5";
    assert_resumes(&plan);
}

START_TEST(another_input_model_is_named) {
    gbt_model *first = bench_train(rows_held, "num_round=1", "scale_pos_weight=2", NULL);
    gbt_model *second = bench_train(rows_held, "num_round=2", "scale_pos_weight=2", NULL);
    job plan = {.data = &data, .model_in = first};
    job_free(job_succeed(&plan));
    plan.model_in = second;
    assert_differs(&plan, "model_in");
    plan.model_in = first;
    assert_resumes(&plan);
    gbt_model_free(first);
    gbt_model_free(second);
}

static const char *const parts[] = {"number of rows", "labels",       "weights",
                                    "queries",        "base margins", "features"};

static void change_part(int part, rows *held, gbt_arrays *arrays) {
    switch (part) {
    case 0:
        arrays->features.rows--;
        break;
    case 1:
        held->labels[ROWS - 1] += 1e-6F;
        break;
    case 2:
        held->weights[ROWS - 1] = 2;
        arrays->weights = held->weights;
        break;
    case 3:
        arrays->query_sizes = query_sizes;
        arrays->query_count = LENGTH(query_sizes);
        break;
    case 4:
        arrays->base_margins = margins;
        break;
    default:
        held->values[ROWS * COLUMNS - 1] = isnan(held->values[ROWS * COLUMNS - 1]) ? 0.5F : NAN;
    }
}

START_TEST(changed_data_is_named) {
    const bool in_validation = _i % 2;
    job plan = {.data = &data};
    job_free(job_succeed(&plan));
    change_part(_i / 2, in_validation ? &rows_held->valid : &rows_held->train,
                in_validation ? &data.valid.arrays : &data.train.arrays);
    char what[128];
    (void)snprintf(what, sizeof what, "the %s of the %s", parts[_i / 2],
                   in_validation ? "validation set \"test\"" : "training set");
    assert_differs(&plan, what);
}

static gbt_status train_without_validation(worker *self, gbt_model **model) {
    self->call.valid_count = 0;
    return gbt_train(&self->call, model, NULL);
}

START_TEST(changed_columns_and_sets_are_named) {
    job plan = {.data = &data};
    job_free(job_succeed(&plan));
    data.train.arrays.weights = rows_held->train.weights; /* all ones are as good as none */
    assert_resumes(&plan);
    data.train.arrays.names = names;
    assert_differs(&plan, "the features' names");
    data.train.arrays.names = NULL;
    data.train.arrays.categorical_count = data.valid.arrays.categorical_count = 0;
    assert_differs(&plan, "the categories");
    plan.work = train_without_validation;
    assert_differs(&plan, "the list of validation sets");
}

/* Swapping two rows' values changes no column's cuts, and no count of any bin. */
START_TEST(values_that_change_places_are_noticed) {
    job plan = {.data = &data, .keys = _i ? "valid_fraction=0.9" : ""};
    uint64_t state = 5;
    job_free(job_succeed(&plan));
    for (int trial = 0; trial < 24; trial++) {
        rows *held = trial % 2 ? &rows_held->valid : &rows_held->train;
        float *column = held->values + trial / 2 % COLUMNS;
        float *a = column + (size_t)draw_below(&state, ROWS) * COLUMNS;
        float *b = column + (size_t)draw_below(&state, ROWS) * COLUMNS, was_a = *a, was_b = *b;
        if (!(fabsf(was_a - was_b) > 0.1F) && isnan(was_a) == isnan(was_b))
            continue;
        *a = was_b;
        *b = was_a;
        assert_differs(&plan, trial % 2 ? "the features of the validation set \"test\""
                                        : "the features of the training set");
        *a = was_a;
        *b = was_b;
    }
    assert_resumes(&plan);
}

/* Sparse enough to be kept as entries, not in tiles. */
START_TEST(a_sparse_entry_in_another_row_is_noticed) {
    static int64_t row_start[2][ROWS + 1];
    static int32_t index[ROWS];
    static float values[ROWS];
    for (int row = 0; row < ROWS; row++) {
        row_start[0][row + 1] = row_start[1][row + 1] = row + 1;
        index[row] = row % 60;
        values[row] = (float)(row % 7);
    }
    gbt_arrays *sets[] = {&data.train.arrays, &data.valid.arrays};
    for (int set = 0; set < 2; set++) {
        sets[set]->categorical_count = 0;
        sets[set]->features = (gbt_matrix){.rows = ROWS,
                                           .columns = 60,
                                           .values = values,
                                           .row_start = row_start[set],
                                           .index = index};
    }
    job plan = {.data = &data};
    job_free(job_succeed(&plan));
    row_start[1][9]++;
    assert_differs(&plan, "the features of the validation set \"test\"");
    row_start[0][9]++;
    assert_differs(&plan, "the features of the training set");
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, changed_keys_are_named);
    tcase_add_test(tests, another_input_model_is_named);
    tcase_add_loop_test(tests, changed_data_is_named, 0, 2 * LENGTH(parts));
    tcase_add_test(tests, changed_columns_and_sets_are_named);
    tcase_add_loop_test(tests, values_that_change_places_are_noticed, 0, 2);
    tcase_add_test(tests, a_sparse_entry_in_another_row_is_noticed);
}
