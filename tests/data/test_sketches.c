/* A table that is too long to sample whole gets the same cuts however its rows arrive. */
#include "base/base.h"
#include "collective/collective.h"
#include "data/cuts.h"
#include "data/table.h"
#include "support/support.h"

enum { ROWS = 300000, WIDTH = 6, CATEGORICAL = 3, MAX_BIN = 64 };

static float value_at(int64_t row, int32_t column) {
    uint64_t state = (uint64_t)(row * WIDTH + column) * 0x9E3779B97F4A7C15U;
    const float unit = draw_unit(&state);
    switch (column) {
    case 0: /* drifts, so that no part is like the whole */
        return unit + (float)row / ROWS;
    case 1: /* few values, some only in late rows */
        return row % 50021 == 50020 ? (float)row : floorf(3 * unit);
    case 2: /* as many values as bins, until the last row is missing */
        return row == ROWS - 1 ? NAN : floorf(MAX_BIN * unit);
    case CATEGORICAL:
        return floorf(unit * (float)row / 1000);
    case 4: /* no part has too many to sample whole, but all together do */
        return row % 2 ? NAN : unit;
    default:
        return row > ROWS - 500 ? unit : NAN;
    }
}

static bool weighted;

/* Mostly light and uneven, with a few hundred heavy rows at the start that have half the weight. */
static float weight_at(int64_t row) {
    return row < 30000 && row % 100 == 3 ? 2000 : (float)(1 + row % 3);
}

static table make_rows(int64_t first, int64_t end, bool sparse) {
    const int64_t rows = end - first;
    table data = {.rows = rows,
                  .values = ALLOCATE(float, rows *WIDTH),
                  .row_start = sparse ? ALLOCATE_ZEROED(int64_t, rows + 1) : NULL,
                  .index = sparse ? ALLOCATE(int32_t, rows * WIDTH) : NULL,
                  .schema = {.features = WIDTH, .kinds = ALLOCATE_ZEROED(feature_kind, WIDTH)}};
    data.schema.kinds[CATEGORICAL].how = DERIVED_CODE;
    data.weights = weighted ? ALLOCATE(float, rows) : NULL;
    for (int64_t row = 0; weighted && row < rows; row++)
        data.weights[row] = weight_at(first + row);
    for (int64_t row = 0, at = 0; row < rows; row++)
        for (int32_t column = 0; column < WIDTH; column++) {
            data.values[at] = value_at(first + row, column);
            if (sparse)
                data.index[at] = column;
            at += !sparse || !isnan(data.values[at]);
            if (sparse)
                data.row_start[row + 1] = at;
        }
    return data;
}

static table_cuts cut(const table *data, cut_request request) {
    table_cuts cuts;
    request.max_bin = MAX_BIN;
    ck_assert_int_eq(cuts_build(data, request, &cuts), GBT_OK);
    return cuts;
}

static table_cuts expected;

static void cut_plainly(void) {
    table data = make_rows(0, ROWS, false);
    expected = cut(&data, (cut_request){.threads = 1});
    table_free(&data);
}

static void assert_same_cuts(table_cuts cuts, const table_cuts *plain_cuts) {
    ck_assert_int_eq(cuts.count, plain_cuts->count);
    for (int32_t f = 0; f < cuts.count; f++) {
        const feature_cuts *found = &cuts.features[f], *plain = &plain_cuts->features[f];
        ck_assert_int_eq(found->present, plain->present);
        ck_assert_int_eq(found->bins, plain->bins);
        ck_assert_mem_eq(found->edges, plain->edges, (size_t)plain->bins * sizeof(float));
    }
    cuts_free(&cuts);
}

static void assert_expected(table_cuts cuts) {
    assert_same_cuts(cuts, &expected);
}

START_TEST(bins_follow_all_rows) {
    cut_plainly();
    static const int32_t bins[WIDTH] = {MAX_BIN, 3 + 5, MAX_BIN - 1, 300, MAX_BIN - 1, MAX_BIN - 1};
    for (int32_t f = 0; f < WIDTH; f++)
        ck_assert_int_eq(expected.features[f].bins, bins[f]);
    ck_assert_float_eq_tol(expected.features[0].edges[MAX_BIN / 2], 1, 0.01F);
}
END_TEST

START_TEST(sparse_rows_sources_and_slices_change_nothing) {
    weighted = _i / 2;
    cut_plainly();
    table data = make_rows(0, ROWS, _i % 2), source;
    assert_expected(cut(&data, (cut_request){.threads = 3}));
    uint8_t *marks = ALLOCATE_ZEROED(uint8_t, ROWS);
    ck_assert_int_eq(table_select(&data, marks, 0, &source), GBT_OK);
    assert_expected(cut(&source, (cut_request){.threads = 2, .max_memory = 4 << 20}));
    data.window_limit = 1 << 20;
    assert_expected(cut(&data, (cut_request){.threads = 2, .max_memory = 4 << 20}));
    memory_free(marks);
    table_free(&source);
    table_free(&data);
}
END_TEST

static gbt_status cut_own_part(void *context, communicator *cluster) {
    static const int64_t starts[] = {0, 70001, 70001, 200000, ROWS};
    const int32_t rank = comm_rank(cluster);
    table own = make_rows(starts[rank], starts[rank + 1], *(bool *)context), joined;
    arena memory = {0};
    ck_assert_int_eq(table_join(&own, cluster, "it", &memory, &joined), GBT_OK);
    assert_expected(cut(&joined, (cut_request){.threads = 1, .cluster = cluster}));
    joined.window_limit = 1 << 20;
    const cut_request tight = {.threads = 1, .max_memory = (2 + rank) << 20, .cluster = cluster};
    assert_expected(cut(&joined, tight));
    arena_free(&memory);
    table_free(&own);
    return GBT_OK;
}

START_TEST(hosts_change_nothing) {
    weighted = _i / 2;
    cut_plainly();
    ck_assert_int_eq(run_ranks(4, 60, cut_own_part, &(bool){_i % 2}), GBT_OK);
}
END_TEST

/* Column c is rare in the first c thousand rows, and common in the others. */
START_TEST(rare_values_join_those_of_a_column_that_turns_common) {
    enum { FEW = 40000, MANY = 60 };
    table dense = {
        .rows = FEW, .values = ALLOCATE(float, (int64_t)FEW *MANY), .schema.features = MANY};
    table sparse = {.rows = FEW,
                    .values = ALLOCATE(float, (int64_t)FEW *MANY),
                    .row_start = ALLOCATE_ZEROED(int64_t, FEW + 1),
                    .index = ALLOCATE(int32_t, (int64_t)FEW * MANY),
                    .schema.features = MANY,
                    .window_limit = 1};
    uint64_t state = 1;
    for (int64_t row = 0, at = 0; row < FEW; sparse.row_start[++row] = at)
        for (int32_t c = 0; c < MANY; c++) {
            const bool present = draw_unit(&state) < (row < 1000L * c ? 0.001F : 0.3F);
            sparse.values[at] = dense.values[row * MANY + c] = present ? draw_unit(&state) : NAN;
            sparse.index[at] = c;
            at += present;
        }
    table_cuts plain = cut(&dense, (cut_request){.threads = 1});
    table_cuts found = cut(&sparse, (cut_request){.threads = 2, .max_memory = _i << 20});
    assert_same_cuts(found, &plain);
    cuts_free(&plain);
    table_free(&dense);
    table_free(&sparse);
}
END_TEST

/* A sample that ignored the weights would miss most of the heavy rows. */
START_TEST(bins_have_equal_weights) {
    weighted = true;
    cut_plainly();
    const feature_cuts *found = &expected.features[0];
    ck_assert_int_eq(found->bins, MAX_BIN);
    double in_bin[MAX_BIN + 1] = {0};
    for (int64_t row = 0; row < ROWS; row++)
        in_bin[1 + last_at_most_float(found->edges, MAX_BIN, value_at(row, 0))] += weight_at(row);
    double total = 0;
    for (int32_t bin = 1; bin <= MAX_BIN; bin++)
        total += in_bin[bin];
    for (int32_t bin = 1; bin < MAX_BIN; bin++) /* a heavy row is a tenth of a bin */
        ck_assert_double_eq_tol(in_bin[bin] * MAX_BIN / total, 1, 0.15);
}
END_TEST

static table_cuts cut_column(float *values, float *weights, int64_t rows) {
    const table data = {.rows = rows, .values = values, .weights = weights, .schema.features = 1};
    return cut(&data, (cut_request){.threads = 1});
}

static void assert_same_edges(table_cuts a, table_cuts b) {
    ck_assert_int_eq(a.features->bins, b.features->bins);
    ck_assert_mem_eq(a.features->edges, b.features->edges,
                     (size_t)a.features->bins * sizeof(float));
    cuts_free(&a);
    cuts_free(&b);
}

START_TEST(a_weight_is_so_many_rows_at_any_scale) {
    enum { FEW = 1000 };
    static float values[FEW], weights[FEW], repeated[5 * FEW];
    static const float scales[] = {1, 0x1p-120F, 0x1p120F};
    int64_t count = 0;
    for (int64_t row = 0; row < FEW; row++) {
        const int64_t times = row % 7 == 0 ? 0 : 1 + row / 200;
        values[row] = value_at(row, 0) + (float)row / 500;
        weights[row] = (float)times * scales[_i];
        for (int64_t i = 0; i < times; i++)
            repeated[count++] = values[row];
    }
    assert_same_edges(cut_column(values, weights, FEW), cut_column(repeated, NULL, count));
}
END_TEST

START_TEST(light_rows_keep_some_bins) {
    enum { FEW = 2000 };
    static float values[FEW], weights[FEW];
    for (int64_t row = 0; row < FEW; row++) {
        values[row] = (float)row;
        weights[row] = row < 1800 ? 1e-9F : 1;
    }
    table_cuts cuts = cut_column(values, weights, FEW);
    ck_assert_int_eq(last_at_most_float(cuts.features->edges, cuts.features->bins, 1799), 3);
    cuts_free(&cuts);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, bins_follow_all_rows);
    tcase_add_test(tests, bins_have_equal_weights);
    tcase_add_loop_test(tests, a_weight_is_so_many_rows_at_any_scale, 0, 3);
    tcase_add_test(tests, light_rows_keep_some_bins);
    tcase_add_loop_test(tests, sparse_rows_sources_and_slices_change_nothing, 0, 4);
    tcase_add_loop_test(tests, hosts_change_nothing, 0, 4);
    tcase_add_loop_test(tests, rare_values_join_those_of_a_column_that_turns_common, 0, 2);
}
