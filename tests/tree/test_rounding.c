/* Groups of rows whose gradients are far smaller than the others' keep their accuracy. */
#include <stdlib.h>

#include "support/fit.h"
#include "support/paths.h"

enum { ROWS = 40000 };

static float x[ROWS], y[ROWS], weights[ROWS], margins[ROWS];

/* Asserts the margin that one tree adds where the feature is `value`, within a fiftieth. */
static void assert_leaf(const gbt_model *model, float value, double expected) {
    gbt_params *params = params_from("output=margin", NULL);
    float got;
    ASSERT_OK(gbt_predict(model, params, &(gbt_matrix){.rows = 1, .columns = 1, .values = &value},
                          &got, 1));
    ck_assert_double_eq_tol(got / expected, 1, 0.02);
    gbt_params_free(params);
}

/* From nearly all rows down to one in 400 are small: in their labels, or else in their weights. */
START_TEST(small_rows_beside_large_ones) {
    static const int small_of_400[] = {380, 200, 8, 1};
    const bool weighted = _i % 2;
    uint64_t state = (uint64_t)_i;
    double sums[2] = {0}, counts[2] = {0};
    for (int row = 0; row < ROWS; row++) {
        const bool small = row % 400 < small_of_400[_i / 2];
        const int group = small ? row / 400 % 2 : 2;
        x[row] = (float)group;
        y[row] = small ? (float)(1 + 3 * group) + draw_unit(&state)
                       : (weighted ? 100 : 1e9F) * draw_unit(&state);
        weights[row] = small ? 0.7F : 1e7F;
        if (small) {
            sums[group] += y[row];
            counts[group]++;
        }
    }
    gbt_arrays arrays = dense(x, y, ROWS, 1);
    arrays.weights = weighted ? weights : NULL;
    gbt_model *model = fit(arrays, EXACT);
    for (int group = 0; group < 2; group++)
        assert_leaf(model, (float)group, sums[group] / counts[group]);
    gbt_model_free(model);
}
END_TEST

START_TEST(small_counts_beside_huge_ones) {
    for (int row = 0; row < ROWS; row++) {
        x[row] = (float)(row % 3);
        y[row] =
            row % 3 == 2 ? (row % 2 ? 0.9e9F : 1.1e9F) : (float)(row % 2 * 2 + row % 3 * 3 + 3);
    }
    gbt_model *model = fit(dense(x, y, ROWS, 1), "objective=count:poisson num_round=200");
    assert_leaf(model, 0, log(4));
    assert_leaf(model, 1, log(7));
    assert_leaf(model, 2, log(1e9));
    gbt_model_free(model);
}
END_TEST

/* As in a late round: most rows are all but certain, and a tenth are in doubt. */
START_TEST(certain_rows_beside_doubtful_ones) {
    for (int row = 0; row < ROWS; row++) {
        x[row] = row % 10 == 0;
        y[row] = row % 10 == 0 && row % 30 > 0;
        margins[row] = row % 10 ? -15 : 0;
    }
    gbt_arrays arrays = dense(x, y, ROWS, 1);
    arrays.base_margins = margins;
    gbt_model *model = fit(
        arrays, "objective=binary:logistic num_round=1 eta=1 base_score=0.5 min_child_weight=0");
    const double sum = 0.9 * ROWS * exp(-15);
    assert_leaf(model, 0, -sum / (sum + 1));
    gbt_model_free(model);
}
END_TEST

/* Large rows of two, three and four digits, in tiles of each stride. A few are larger still. */
START_TEST(large_rows_add_up_alike_everywhere) {
    enum { FEW = 3000 };
    static const int widths[] = {3, 7, 40};
    static const char *const layouts[] = {"nthread=3 page_rows=1100",
                                          "workers=3 histogram_sums=scatter", "device=cuda",
                                          "device=cuda:all page_rows=700"};
    gbt_arrays arrays = draw_dense(FEW, widths[_i]);
    for (int row = 0; row < FEW; row++) {
        float *cells = (float *)arrays.features.values + row * widths[_i];
        cells[1] = row % 7 ? floorf(3 * cells[1]) : NAN;
        cells[2] = floorf(2 * cells[2]);
        weights[row] = row % 3 == 0 ? 1 : ldexpf(1.3F, row % 500 == 1 ? 43 : 16 + 13 * _i);
    }
    arrays.weights = weights;
    const char *keys =
        _i == 1 ? "num_round=2 max_depth=4 min_child_weight=1 lambda=1 min_data_in_leaf=5"
                : "num_round=2 max_depth=4 min_child_weight=1 lambda=1";
    for (int64_t i = 0; i < LENGTH(layouts); i++)
        assert_same_model(arrays, keys, layouts[i], (gbt_training){0});
    char *models[2];
    for (int on = 0; on < 2; on++) {
        switch_path(PATH_WIDE_ROWS, on);
        models[on] = take_json(fit(arrays, keys));
        ck_assert_int_eq(path_ran(PATH_WIDE_ROWS), on);
    }
    ck_assert(strcmp(models[0], models[1]) == 0);
    free(models[0]);
    free(models[1]);
    free_dense(arrays);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, small_rows_beside_large_ones, 0, 8);
    tcase_add_test(tests, small_counts_beside_huge_ones);
    tcase_add_test(tests, certain_rows_beside_doubtful_ones);
    tcase_add_loop_test(tests, large_rows_add_up_alike_everywhere, 0, 3);
}
