/* Cuts, and how features are stored. */
#include "base/base.h"
#include "data/binned.h"
#include "support/support.h"

typedef struct binned {
    table data;
    bin_layout layout;
    bin_matrix matrix;
} binned;

static void bin(binned *self, int32_t max_bin) {
    table_cuts cuts;
    ck_assert_int_eq(
        cuts_build(&self->data, (cut_request){.max_bin = max_bin, .threads = 2}, &cuts), GBT_OK);
    ck_assert_int_eq(bin_layout_build(&cuts, &self->layout), GBT_OK);
    cuts_free(&cuts);
    const bin_request all = {.data = &self->data, .end = self->data.rows, .threads = 2};
    ck_assert_int_eq(bin_matrix_build(&self->layout, all, &self->matrix), GBT_OK);
}

static binned bin_column(int32_t rows, float (*value_at)(int32_t row), int32_t max_bin) {
    binned self = {.data = {.rows = rows, .values = ALLOCATE(float, rows), .schema.features = 1}};
    for (int32_t row = 0; row < rows; row++)
        self.data.values[row] = value_at(row);
    bin(&self, max_bin);
    ck_assert_ptr_nonnull(self.layout.features);
    return self;
}

static void release(binned *self) {
    table_free(&self->data);
    bin_layout_free(&self->layout);
    bin_matrix_free(&self->matrix);
}

/* The rows in the fullest bin, from `first_bin` up. */
static int32_t fullest_bin(const binned *self, int32_t first_bin) {
    int32_t rows[1025] = {0}, most = 0;
    for (int64_t row = 0; row < self->data.rows; row++) {
        int32_t code = code_in_row(&self->matrix, self->layout.features, row);
        most = max_i32(most, code >= first_bin ? ++rows[code] : 0);
    }
    return most;
}

static float rare_values(int32_t row) {
    return row % 10007 == 5 ? (float)row : 0;
}

START_TEST(every_distinct_value_gets_a_bin_however_rare) {
    binned self = bin_column(1000000, rare_values, 256);
    ck_assert_int_eq(self.layout.total_bins, 101);
    for (int32_t b = 1; b <= 100; b++)
        ck_assert_float_eq(self.layout.edges[b], (float)((b - 1) * 10007 + 5));
    release(&self);
}
END_TEST

static float counting(int32_t row) {
    return (float)row;
}

START_TEST(bins_hold_even_shares) {
    binned self = bin_column(300000, counting, 1000);
    ck_assert_int_eq(self.layout.total_bins, 1000);
    ck_assert_int_eq(self.layout.features->cell_bytes, 2);
    ck_assert_int_le(fullest_bin(&self, 0), 310);
    release(&self);
}
END_TEST

static float mostly_zero(int32_t row) {
    return row % 10 ? 0 : (float)row + 1;
}

START_TEST(a_common_value_leaves_the_other_bins_to_the_rest) {
    binned self = bin_column(25500, mostly_zero, 256);
    ck_assert_int_eq(self.layout.total_bins, 256);
    ck_assert_int_eq(fullest_bin(&self, 1), 10);
    release(&self);
}
END_TEST

static float last_is_missing(int32_t row) {
    return row < 256 ? (float)row : NAN;
}

START_TEST(missing_takes_one_of_the_codes) {
    binned self = bin_column(256 + _i, last_is_missing, 256);
    ck_assert_int_eq(self.layout.total_bins, 256 - _i);
    ck_assert_int_eq(self.layout.features->cell_bytes, 1);
    ck_assert_int_eq(code_in_row(&self.matrix, self.layout.features, 255 + _i), 255);
    release(&self);
}
END_TEST

START_TEST(rare_features_stay_sparse) {
    enum { ROWS = 100, RARE = 2000000000 };
    binned self = {.data = {.rows = ROWS,
                            .values = ALLOCATE(float, 2 * ROWS),
                            .row_start = ALLOCATE_ZEROED(int64_t, ROWS + 1),
                            .index = ALLOCATE(int32_t, 2 * ROWS),
                            .schema.features = RARE + 1}};
    for (int32_t row = 0, e = 0; row < ROWS; self.data.row_start[++row] = e) {
        for (int32_t id = 3; id <= (row % 20 ? 3 : 4); id++, e++) {
            self.data.index[e] = id == 3 ? 3 : RARE;
            self.data.values[e] = (float)row;
        }
    }
    bin(&self, 256);
    const binned_feature *rare = &self.layout.features[1];
    ck_assert_int_eq(self.layout.feature_count, 2);
    ck_assert_int_eq(self.layout.column_bytes, 1);
    ck_assert(rare->id == RARE && rare->cell_bytes == 0 && self.matrix.row_start[ROWS] == 5);
    for (int32_t row = 0; row < ROWS; row++)
        ck_assert_int_eq(code_in_row(&self.matrix, rare, row), row % 20 ? rare->bins : row / 20);
    release(&self);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, every_distinct_value_gets_a_bin_however_rare);
    tcase_add_test(tests, bins_hold_even_shares);
    tcase_add_test(tests, a_common_value_leaves_the_other_bins_to_the_rest);
    tcase_add_loop_test(tests, missing_takes_one_of_the_codes, 0, 2);
    tcase_add_test(tests, rare_features_stay_sparse);
}
