/* Rows that a GPU cuts and bins, in several windows and with cells of one and two bytes, give the
 * CPU's model. */
#include "gpu/has_gpu.h"
#include "gpu/long_rows.h"
#include "support/fit.h"

START_TEST(models_are_the_same) {
    static float values[ROWS][WIDTH], labels[ROWS];
    for (int64_t row = 0; row < ROWS; row++) {
        float *x = values[row];
        for (int32_t column = 0; column < WIDTH; column++)
            x[column] = value_at(row, column);
        labels[row] =
            x[0] + x[2] / 9 + (x[4] > 0.5F ? 1.0F : 0.0F) + (x[CATEGORICAL] == 3 ? 99.0F : 0.0F);
        x[0] = row % 97 == 0 ? INFINITY : x[0];
    }
    gbt_arrays arrays = dense(values[0], labels, ROWS, WIDTH);
    arrays.categorical = (int32_t[]){CATEGORICAL};
    arrays.categorical_count = 1;
    assert_same_model(arrays, "num_round=1 max_depth=3", _i ? "device=cuda:all" : "device=cuda",
                      (gbt_training){0});
}
END_TEST

void add_tests(TCase *tests) {
    skip_without_gpu();
    tcase_add_loop_test(tests, models_are_the_same, 0, 2);
}
