/* Packed histograms and the search by column give the model of plain histograms. */
#include <stdio.h>
#include <stdlib.h>

#include "base/base.h"
#include "support/fit.h"
#include "support/paths.h"

static const char *const keys[] = {
    "nthread=1",
    "nthread=5",
    "max_depth=13 min_child_weight=0 lambda=0 num_round=1",
    "max_depth=0 grow_policy=lossguide max_leaves=90",
    "max_cached_hist_node=9",
    "min_data_in_leaf=30",
    "subsample=0.6 colsample_bytree=0.7 colsample_bynode=0.5",
    "alpha=3 max_delta_step=0.4 monotone_constraints=(1,-1)",
    "lambda=1e30",
};

/* Compares a run with the path to `plain`, and says whether it took the path. */
static bool runs_alike(fast_path path, gbt_arrays arrays, const char *own, const char *layout,
                       const char *plain) {
    char all[KEYS_SIZE];
    (void)snprintf(all, sizeof all, "%s %s", own, layout);
    switch_path(path, true);
    char *found = take_json(fit(arrays, all));
    ck_assert_msg(strcmp(plain, found) == 0, "another model on %s", all);
    free(found);
    return path_ran(path);
}

/* A lone rank must take the path. Ranks that reduce-scatter pack too, but never search by column.
 */
static void assert_as_without(fast_path path, gbt_arrays arrays, const char *more, bool taken) {
    char all[KEYS_SIZE / 2];
    (void)snprintf(all, sizeof all, "num_round=3 max_depth=7 %s", more);
    switch_path(path, false);
    char *plain = take_json(fit(arrays, all));
    ASSERT_IDLE(path);
    const bool alone = runs_alike(path, arrays, all, "", plain);
    const bool shared = runs_alike(path, arrays, all, "workers=3 histogram_sums=scatter", plain);
    ck_assert_msg(!taken || (alone && shared == (path == PATH_PACKED_NODES)), "%s: %d and %d", all,
                  alone, shared);
    free(plain);
}

/* The labels' tail decides how many rows a packed node may have: all, thousands, or none. */
static float draw_label(uint64_t *state, float signal, int tail) {
    static const float outliers[] = {1, 30, 1e7F};
    return signal + draw_unit(state) * (draw_below(state, 90) ? 1 : outliers[tail]);
}

/* Twins make ties, and bins number from below the fewest that are packed up to all of a byte. */
START_TEST(packed_histograms) {
    enum { ROWS = 40000, COLUMNS = 8 };
    static const uint32_t distinct[COLUMNS] = {9999, 9999, 19, 20, 32, 33, 255, 256};
    uint64_t state = (uint64_t)_i;
    float *x = ALLOCATE(float, ROWS *COLUMNS), *y = ALLOCATE(float, ROWS);
    for (int64_t row = 0; row < ROWS; row++) {
        float *own = x + row * COLUMNS, signal = 0;
        for (int c = 0; c < COLUMNS; c++) {
            const bool missing = c % 2 == 0 && draw_below(&state, 4) == 0;
            own[c] = missing ? NAN : (float)draw_below(&state, distinct[c]);
            signal += missing ? 0.3F * (float)(c - 3) : sinf(5 * own[c] / (float)distinct[c]);
        }
        own[1] = own[0];
        y[row] = draw_label(&state, signal, _i % 3);
    }
    assert_as_without(PATH_PACKED_NODES, dense(x, y, ROWS, COLUMNS), keys[_i / 3], _i % 3 < 2);
    memory_free(x);
    memory_free(y);
}
END_TEST

/* Columns from nearly full, which are tiled, down to a few entries; odd ones are flags, and the
 * tenth has a twin. */
START_TEST(sparse_columns) {
    enum { ROWS = 12000, COLUMNS = 150 };
    uint64_t state = (uint64_t)_i;
    float *x = ALLOCATE(float, ROWS *COLUMNS), *y = ALLOCATE(float, ROWS);
    int32_t *index = ALLOCATE(int32_t, ROWS * COLUMNS);
    int64_t *starts = ALLOCATE_ZEROED(int64_t, ROWS + 1);
    for (int64_t row = 0, at = 0; row < ROWS; starts[++row] = at) {
        float signal = 0;
        for (int32_t c = 0; c < COLUMNS; c++) {
            const bool twin = c == 11 && at > starts[row] && index[at - 1] == 10;
            if (c == 11 ? !twin : draw_below(&state, (uint32_t)(1 + c * c / 20)) != 0)
                continue;
            x[at] = twin ? x[at - 1] : c % 2 ? 1 : draw_unit(&state);
            signal += (float)(c % 5 - 2) * x[at] * (c > 8 ? 2.0F : 0.1F);
            index[at++] = c;
        }
        y[row] = draw_label(&state, signal, _i % 3);
    }
    gbt_arrays arrays = dense(x, y, ROWS, COLUMNS);
    arrays.features.row_start = starts;
    arrays.features.index = index;
    assert_as_without(PATH_COLUMN_SEARCH, arrays, keys[_i / 3], true);
    memory_free(x);
    memory_free(y);
    memory_free(index);
    memory_free(starts);
}
END_TEST

void add_tests(TCase *tests) {
    enter_tested_cpu_level();
    tcase_add_loop_test(tests, packed_histograms, 0, 3 * LENGTH(keys));
    tcase_add_loop_test(tests, sparse_columns, 0, 3 * LENGTH(keys));
}
