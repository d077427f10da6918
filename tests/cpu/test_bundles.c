/* Bundled features give the histograms of plain ones. */
#include <stdio.h>
#include <stdlib.h>

#include "cpu/histogram/bundles.h"
#include "data/binned.h"
#include "support/fit.h"
#include "support/paths.h"

enum { ROWS = 70000, HOT = 34, COLUMNS = HOT + 6 };

/* A smooth column, one-hot ones of which half have missing for zero, a few categories, independent
 * flags, and a column with too many values to share a byte with those. */
static float *draw_values(void) {
    uint64_t state = 5;
    float *values = ALLOCATE(float, ROWS *COLUMNS);
    for (float *x = values; x < values + (ptrdiff_t)ROWS * COLUMNS; x += COLUMNS) {
        const float unit = draw_unit(&state);
        x[0] = draw_unit(&state);
        for (int c = 0; c < HOT; c++)
            x[1 + c] = c == (int)(unit * unit * HOT) ? 1 : c % 2 ? NAN : 0;
        x[HOT + 1] = draw_below(&state, 9) ? (float)draw_below(&state, 5) : NAN;
        x[HOT + 2] = (float)draw_below(&state, 2);
        x[HOT + 3] = (float)draw_below(&state, 3);
        x[HOT + 4] = (float)draw_below(&state, 100);
        x[HOT + 5] = draw_unit(&state);
    }
    return values;
}

START_TEST(one_hot_columns_share_a_byte) {
    table data = {.rows = ROWS, .values = draw_values(), .schema.features = COLUMNS}, binned = {0};
    ASSERT_OK(table_bin(&data, (cut_request){.max_bin = 256, .threads = 2}, NULL, &binned));
    const table_bins *bins = table_bins_of(&binned);
    bundled_tiles bundled = {0};
    ASSERT_OK(bundle_tiles(&bins->layout, &bins->matrix, 2, &bundled));
    ck_assert_int_eq(bundled.tile_count, 1);
    ck_assert_int_eq(bundled.tiles->features, 5);
    ck_assert_int_eq(bundled.lanes[1].bundle->members, HOT + 1);
    arena_free(&bundled.memory);
    table_free(&binned);
    table_free(&data);
}
END_TEST

/* Some gradients are too large for any narrow sum. */
START_TEST(the_model_is_that_of_plain_tiles) {
    static const char *const keys[] = {"nthread=1", "nthread=3", "workers=2",
                                       "min_data_in_leaf=900", "max_bin=1000"};
    uint64_t state = 9;
    float *x = draw_values(), *y = ALLOCATE(float, ROWS);
    for (int64_t row = 0; row < ROWS; row++) {
        y[row] = draw_unit(&state) * (row % 101 ? 1.0F : row % 7 ? 9.0F : 3e4F);
        for (int c = 0; c < COLUMNS; c++)
            y[row] += x[row * COLUMNS + c] == 1 ? (float)(c % 7) * 20 : 0;
    }
    gbt_arrays arrays = dense(x, y, ROWS, COLUMNS);
    arrays.categorical = (const int32_t[]){HOT + 1};
    arrays.categorical_count = 1;
    char *models[2];
    char all[128];
    (void)snprintf(all, sizeof all, "num_round=3 eta=1 %s", keys[_i]);
    for (int on = 0; on < 2; on++) {
        switch_path(PATH_BUNDLES, on);
        models[on] = take_json(fit(arrays, all));
        ck_assert_int_eq(path_ran(PATH_BUNDLES), on);
    }
    ck_assert(strcmp(models[0], models[1]) == 0);
    free(models[0]);
    free(models[1]);
    memory_free(x);
    memory_free(y);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, one_hot_columns_share_a_byte);
    tcase_add_loop_test(tests, the_model_is_that_of_plain_tiles, 0, 5);
}
