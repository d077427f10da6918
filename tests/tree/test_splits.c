/* The splits and leaves that training chooses, against hand calculation and exhaustive search. */
#include <stdio.h>
#include <stdlib.h>

#include "support/fit.h"

typedef struct worked_case {
    const char *keys;
    float low, high; /* predicted for the first two rows, and for the last two */
} worked_case;

/* With labels 1, 1, 5, 5 the children have G = -2 and -10 and H = 2. The gain is 16. */
static const worked_case worked[] = {
    {"", 1, 5},
    {"lambda=2", 0.5F, 2.5F},
    {"alpha=3", 0, 3.5F},
    {"max_delta_step=2 eta=0.5", 0.5F, 1},
    {"max_delta_step=0.5", 0.5F, 0.5F},
    {"gamma=16", 1, 5},
    {"gamma=16.01", 3, 3},
    {"min_child_weight=2", 1, 5},
    {"min_child_weight=2.01", 3, 3},
};

START_TEST(regularisation_follows_the_formulas) {
    const float x[] = {0, 1, 2, 3}, y[] = {1, 1, 5, 5};
    const worked_case *own = &worked[_i];
    char keys[KEYS_SIZE];
    (void)snprintf(keys, sizeof keys, EXACT " max_depth=1 %s", own->keys);
    gbt_model *model = fit(dense(x, y, 4, 1), keys);
    assert_predicts(model, dense(x, y, 4, 1).features,
                    (float[]){own->low, own->low, own->high, own->high}, 4);
    gbt_model_free(model);
}
END_TEST

static void assert_stump(const float x[4], const float y[4], const float probes[4],
                         const float expected[4]) {
    gbt_model *model = fit(dense(x, y, 4, 1), EXACT " max_depth=1");
    assert_predicts(model, dense(probes, NULL, 4, 1).features, expected, 4);
    gbt_model_free(model);
}

START_TEST(missing_goes_where_it_was_learned_to) {
    const float probes[] = {NAN, -INFINITY, 1.99F, INFINITY};
    assert_stump((float[]){1, 2, 3, NAN}, (float[]){7, 0, 0, 7}, probes, (float[]){7, 7, 7, 0});
    assert_stump((float[]){1, 2, 3, NAN}, (float[]){7, 0, 0, 0}, probes, (float[]){0, 7, 7, 0});
    /* Never seen, it goes right. Against all present values, unseen ones count as present. */
    assert_stump((float[]){1, 2, 3, 4}, (float[]){7, 0, 0, 0}, probes, (float[]){0, 7, 7, 0});
    assert_stump((float[]){1, 2, 3, NAN}, (float[]){0, 0, 0, 7}, probes, (float[]){7, 0, 0, 0});
}
END_TEST

START_TEST(ties_go_to_the_lower_feature_and_bin) {
    const float x[] = {0, 0, 1, 1, 2, 2}, y[] = {1, 4, 1};
    char *text = take_json(fit(dense(x, y, 3, 2), EXACT " max_depth=1"));
    ASSERT_CONTAINS(text, "\"split_indices\":[0,0,0]");
    ASSERT_CONTAINS(text, "\"split_conditions\":[1.0,1.0,2.5]");
    free(text);
}
END_TEST

enum { ROWS = 60, LEVELS = 7 };

/* The squared error when the codes in `right` go right. Code LEVELS is missing. */
static double error_of(const float *x, const float *y, int column, unsigned right) {
    double sums[2] = {0}, counts[2] = {0}, squares = 0;
    for (int row = 0; row < ROWS; row++) {
        float value = x[2 * row + column];
        unsigned side = right >> (isnan(value) ? LEVELS : (int)value) & 1;
        sums[side] += y[row];
        counts[side]++;
        squares += (double)y[row] * y[row];
    }
    return squares - sums[0] * sums[0] / fmax(counts[0], 1) -
           sums[1] * sums[1] / fmax(counts[1], 1);
}

static double least_error(const float *x, const float *y, int categorical, int one_hot) {
    double least = INFINITY;
    for (int column = 0; column < 2; column++) {
        for (unsigned right = 0; right < 2U << LEVELS; right++) {
            unsigned present = right % (1U << LEVELS);
            int is_threshold = (present & (present + 1)) == 0;
            if (!categorical ? is_threshold : !one_hot || __builtin_popcount(present) == 1)
                least = fmin(least, error_of(x, y, column, right));
        }
    }
    return least;
}

START_TEST(the_best_split_is_found) {
    uint64_t state = (uint64_t)_i;
    int categorical = _i % 3 > 0, one_hot = _i % 3 == 2;
    float x[2 * ROWS], y[ROWS], predicted[ROWS];
    for (int i = 0; i < 2 * ROWS; i++) {
        uint32_t code = draw_below(&state, LEVELS + 1);
        x[i] = code == LEVELS ? NAN : (float)code;
        y[i / 2] = (float)draw_below(&state, 32);
    }
    gbt_arrays arrays = dense(x, y, ROWS, 2);
    arrays.categorical = (int32_t[]){0, 1};
    arrays.categorical_count = categorical ? 2 : 0;
    gbt_model *model =
        fit(arrays, one_hot ? EXACT " max_depth=1 max_cat_to_onehot=8" : EXACT " max_depth=1");
    ASSERT_OK(gbt_predict(model, NULL, &arrays.features, predicted, ROWS));
    double error = 0;
    for (int row = 0; row < ROWS; row++)
        error += pow(predicted[row] - y[row], 2);
    ck_assert_double_eq_tol(error, least_error(x, y, categorical, one_hot), 1e-2);
    gbt_model_free(model);
}
END_TEST

START_TEST(an_unlimited_tree_fits_every_row) {
    enum { MANY = 3000 };
    static float x[MANY], y[MANY];
    uint64_t state = 1;
    for (int row = 0; row < MANY; row++) {
        x[row] = (float)(row * 20);
        y[row] = (float)draw_below(&state, 1000);
    }
    gbt_arrays arrays = dense(x, y, MANY, 1);
    arrays.categorical = (int32_t[]){0};
    arrays.categorical_count = _i;
    gbt_model *model = fit(arrays, EXACT " max_depth=0 max_bin=4096 max_cat_threshold=2000000000");
    assert_predicts(model, arrays.features, y, MANY);
    gbt_model_free(model);
}
END_TEST

START_TEST(an_outlier_does_not_erase_the_other_rows) {
    enum { MANY = 1000 };
    static float x[MANY], y[MANY];
    for (int row = 0; row < MANY; row++) {
        x[row] = row ? (float)(row % 2) : 2;
        y[row] = row ? x[row] / 8 : 1e12F;
    }
    gbt_model *model = fit(dense(x, y, MANY, 1), EXACT);
    assert_predicts(model, dense(x, y, MANY, 1).features, y, MANY);
    gbt_model_free(model);
}
END_TEST

/* No category reaches min_child_weight or alpha by itself. One in a hundred has the label 1. */
START_TEST(rare_categories_are_ordered_by_their_labels) {
    enum { SHOPS = 2000, MANY = 2 * SHOPS };
    static float x[MANY], y[MANY], expected[MANY];
    const float alpha = _i ? 4 : 0;
    for (int row = 0; row < MANY; row++) {
        x[row] = (float)(row % SHOPS);
        y[row] = row % 100 == 50;
        expected[row] = y[row] * (40 - alpha) / 40;
    }
    gbt_arrays arrays = dense(x, y, MANY, 1);
    arrays.categorical = (int32_t[]){0};
    arrays.categorical_count = 1;
    gbt_model *model =
        fit(arrays, _i ? EXACT " max_depth=1 alpha=4" : EXACT " max_depth=1 min_child_weight=3");
    assert_predicts(model, arrays.features, expected, MANY);
    gbt_model_free(model);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, regularisation_follows_the_formulas, 0, LENGTH(worked));
    tcase_add_test(tests, missing_goes_where_it_was_learned_to);
    tcase_add_loop_test(tests, rare_categories_are_ordered_by_their_labels, 0, 2);
    tcase_add_test(tests, ties_go_to_the_lower_feature_and_bin);
    tcase_add_loop_test(tests, the_best_split_is_found, 0, 60);
    tcase_add_loop_test(tests, an_unlimited_tree_fits_every_row, 0, 2);
    tcase_add_test(tests, an_outlier_does_not_erase_the_other_rows);
}
