/* A training in which no tree could split says what prevented it. */
#include <stdio.h>

#include "support/fit.h"

enum { ROWS = 100 };

static float x[ROWS], y[ROWS];

typedef struct notes {
    int count;
    char latest[512];
} notes;

static void keep_note(void *context, const char *line) {
    notes *kept = context;
    kept->count++;
    (void)snprintf(kept->latest, sizeof kept->latest, "%s", line);
}

/* The upper half of the rows have the label 1. */
static gbt_arrays step_rows(void) {
    for (int row = 0; row < ROWS; row++) {
        x[row] = (float)row;
        y[row] = row >= ROWS / 2;
    }
    return dense(x, y, ROWS, 1);
}

static notes notes_of(gbt_arrays arrays, const char *keys) {
    notes kept = {0};
    gbt_model *model;
    ASSERT_OK(
        try_fit(arrays, keys, (gbt_training){.on_note = keep_note, .context = &kept}, &model));
    gbt_model_free(model);
    return kept;
}

static void assert_says(notes kept, const char *reason) {
    ck_assert_int_eq(kept.count, 1);
    ck_assert_ptr_eq(strstr(kept.latest, "notice: no tree could split: "), kept.latest);
    ck_assert_str_eq(kept.latest + strlen("notice: no tree could split: "), reason);
}

#define BY "what prevented it is "

static const char *const prevented[][2] = {
    {"gamma=30 lambda=0", BY "gamma=30 (the best gain is 25)"},
    {"objective=binary:logistic min_child_weight=13",
     BY "min_child_weight=13 (the hessians of all rows add up to 25)"},
    {"min_data_in_leaf=51", BY "min_data_in_leaf=51 (there are 100 rows)"},
    {"alpha=26", BY "alpha=26"},
    {"monotone_constraints=(-1)", BY "monotone_constraints"},
    {"base_score=-5 max_delta_step=0.1 lambda=0", BY "max_delta_step=0.1"},
    {"base_score=-50 lambda=1000", BY "lambda=1000 (the hessians of all rows add up to 100)"},
    {"alpha=26 min_child_weight=60",
     BY "min_child_weight=60 (the hessians of all rows add up to 100) and alpha=26"},
    {"objective=multi:softprob num_class=3 alpha=99", BY "alpha=99"},
    {"alpha=26 valid_fraction=0.2 early_stopping_rounds=1", BY "alpha=26"},
    {"max_leaves=1", "max_leaves=1 allows no split"},
};

START_TEST(the_parameters_at_fault_are_named) {
    static const char *const layouts[] = {"", "workers=3 histogram_sums=scatter", "device=cuda",
                                          "device=cuda:all"};
    for (int64_t i = 0; i < LENGTH(layouts); i++) {
        char keys[KEYS_SIZE];
        (void)snprintf(keys, sizeof keys, "num_round=4 %s %s", prevented[_i][0], layouts[i]);
        assert_says(notes_of(step_rows(), keys), prevented[_i][1]);
    }
}
END_TEST

START_TEST(the_data_may_be_at_fault) {
    const float pairs[] = {0, 0, 0, 1, 1, 0, 1, 1}, either[] = {0, 1, 1, 0}, same[] = {2, 2, 2, 2};
    assert_says(notes_of(dense(pairs, either, 4, 2), "num_round=2"),
                "no single split of any feature lowers the loss");
    assert_says(notes_of(dense(same, either, 4, 1), "num_round=2"),
                "each feature has the same value in all rows");
    ASSERT_CONTAINS(notes_of(step_rows(), "num_round=2 subsample=1e-6").latest, "raise subsample");
}
END_TEST

/* Only the first trees gain enough. */
START_TEST(one_split_is_enough_for_silence) {
    ck_assert_int_eq(notes_of(step_rows(), "num_round=5 gamma=20").count, 0);
}
END_TEST

START_TEST(folds_and_a_callers_loop_say_it_too) {
    const gbt_arrays arrays = step_rows();
    gbt_params *params = params_from("num_round=2 alpha=99", NULL);
    gbt_dataset *data;
    ASSERT_OK(gbt_dataset_create(&arrays, &data));
    notes kept = {0};
    ASSERT_OK(gbt_cross_validate(
        &(gbt_folds){.params = params, .data = data, .context = &kept, .on_note = keep_note},
        NULL));
    assert_says(kept, BY "alpha=99");

    /* The objective's own gradients would be stopped by alpha. */
    float ones[ROWS];
    for (int row = 0; row < ROWS; row++)
        ones[row] = 1;
    kept = (notes){0};
    gbt_trainer *trainer;
    ASSERT_OK(gbt_trainer_create(
        &(gbt_training){.params = params, .data = data, .context = &kept, .on_note = keep_note},
        GBT_WATCH_EVAL_METRIC, &trainer));
    for (int round = 0; round < 3; round++)
        ASSERT_OK(gbt_trainer_boost(trainer, ones, ones, ROWS));
    assert_says(kept, "no single split of any feature lowers the loss");
    gbt_trainer_free(trainer);
    gbt_dataset_free(data);
    gbt_params_free(params);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_parameters_at_fault_are_named, 0, LENGTH(prevented));
    tcase_add_test(tests, the_data_may_be_at_fault);
    tcase_add_test(tests, one_split_is_enough_for_silence);
    tcase_add_test(tests, folds_and_a_callers_loop_say_it_too);
}
