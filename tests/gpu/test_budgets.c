/* The GPU's work stays within the budgets of its design, as the simulator counts it. */
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

#include "gpu/tree_cost.h"
#include "sim/control.h"
#include "support/fit.h"

enum { TALL_COLUMNS = 28, WARP_LANES = 32 };

typedef struct round_cost {
    sim_host_counts host;
    sim_kernel_counts all, histogram, routing;
} round_cost;

static round_cost latest;

static void read_counts(void) {
    latest = (round_cost){sim_host, sim_counted(NULL), sim_counted("histogram_kernel"),
                          sim_counted("route_kernel")};
}

/* Frees the rows. */
static round_cost cost_on(gbt_arrays arrays, int depth, const char *more) {
    char keys[KEYS_SIZE];
    (void)snprintf(keys, sizeof keys, "objective=binary:logistic device=cuda max_depth=%d", depth);
    gbt_params *params = params_from(keys, more);
    ASSERT_OK(count_round(&arrays, params, read_counts));
    gbt_params_free(params);
    free_rows(arrays);
    return latest;
}

typedef struct data_kind {
    const char *keys;
    int trees; /* of a round */
    bool sparse, categorical;
} data_kind;

static const data_kind kinds[] = {{"", 1, false, false},
                                  {"", 1, true, false},
                                  {"", 1, false, true},
                                  {"max_bin=1000 min_data_in_leaf=2", 1, false, false},
                                  {"subsample=0.5 colsample_bylevel=0.5", 1, false, false},
                                  {"objective=multi:softprob num_class=3", 3, false, false}};

/* The sparse kind has one dense column, and two that a tenth of the rows have. */
static round_cost cost_of_kind(const data_kind *kind, int depth, const char *more) {
    enum { ROWS = 600, COLUMNS = 3 };
    static int64_t row_start[ROWS + 1];
    static int32_t index[ROWS * COLUMNS];
    gbt_arrays arrays = draw_rows(ROWS, COLUMNS);
    float *values = (float *)arrays.features.values;
    for (int32_t at = 0, entries = 0; kind->sparse && at < ROWS * COLUMNS; at++) {
        values[entries] = values[at];
        index[entries] = at % COLUMNS;
        entries += at % COLUMNS == 0 || at % 10 == 0;
        row_start[at / COLUMNS + 1] = entries;
    }
    for (int at = 0; kind->categorical && at < ROWS * COLUMNS; at += COLUMNS)
        values[at] = floorf(20 * values[at]) + 10;
    arrays.features.row_start = kind->sparse ? row_start : NULL;
    arrays.features.index = kind->sparse ? index : NULL;
    arrays.categorical = (int32_t[]){0};
    arrays.categorical_count = kind->categorical;
    char keys[KEYS_SIZE];
    (void)snprintf(keys, sizeof keys, "min_child_weight=0 %s %s", kind->keys, more);
    return cost_on(arrays, depth, keys);
}

/* What a deeper tree adds is the cost of its further levels. The one wait is for the whole tree. */
START_TEST(a_level_takes_six_launches_at_most_and_no_wait) {
    const data_kind *kind = &kinds[_i / SIM_PROFILES];
    sim.profile = _i % SIM_PROFILES;
    const round_cost low = cost_of_kind(kind, 2, ""), high = cost_of_kind(kind, 6, "");
    const int64_t levels = 4L * kind->trees;
    ck_assert_int_ge(high.histogram.launches - low.histogram.launches, levels);
    ck_assert_int_le(high.all.launches + high.host.fills - low.all.launches - low.host.fills,
                     6 * levels);
    ck_assert_int_eq(high.host.copies, low.host.copies);
    ck_assert_int_le(high.host.waits, kind->trees);
    ck_assert_int_eq(high.host.stalls + high.host.pageable_bytes, 0);
}
END_TEST

/* Each tree's features go to the GPU before the tree ahead of it has come back. */
START_TEST(more_rounds_with_samples_of_features_add_no_stall) {
    const gbt_arrays arrays = draw_rows(100, TALL_COLUMNS);
    int64_t stalls[2];
    for (int more = 0; more < 2; more++) {
        sim_reset_counts();
        gbt_model_free(
            fit(arrays, more ? "device=cuda colsample_bytree=0.9 max_depth=1 num_round=8"
                             : "device=cuda colsample_bytree=0.9 max_depth=1 num_round=1"));
        stalls[more] = sim_host.stalls;
    }
    ck_assert_int_le(stalls[1], stalls[0]);
    free_rows(arrays);
}
END_TEST

START_TEST(a_level_takes_one_allreduce_of_its_smaller_children) {
    enum { RANKS = 2, BIN_BYTES = 16, MOST_BINS = 3 * 256 };
    const data_kind *kind = &kinds[_i];
    const round_cost low = cost_of_kind(kind, 2, "device=cuda:0,1"),
                     high = cost_of_kind(kind, 5, "device=cuda:0,1");
    ck_assert_int_eq(high.host.collectives - low.host.collectives, 3L * RANKS * kind->trees);
    ck_assert_int_le(low.host.collectives, (2L + 2) * RANKS * kind->trees);
    if (_i == 0)
        ck_assert_int_eq(high.host.collective_bytes - low.host.collective_bytes,
                         (2L + 4 + 8) * RANKS * MOST_BINS * BIN_BYTES);
}
END_TEST

/* Tiles of every stride, and two tiles. In every other case all rows but a few share their bins. */
START_TEST(atomics_of_dense_histograms_never_conflict) {
    static const int widths[] = {3, 8, 13, TALL_COLUMNS, 37};
    enum { ROWS = 1500 };
    const int columns = widths[_i / 2];
    sim.profile = (_i / 2 + _i) % SIM_PROFILES;
    const gbt_arrays arrays = draw_rows(ROWS, columns);
    if (_i % 2)
        memset((float *)arrays.features.values + 300L * columns, 0,
               sizeof(float) * (ROWS - 300) * columns);
    const round_cost cost = cost_on(arrays, 2, NULL);
    ck_assert_int_ge(cost.histogram.shared_atomics, 2L * ROWS * columns);
    ck_assert_int_eq(cost.histogram.atomic_conflicts, 0);
}
END_TEST

/* The design moves 4.4 GB for a tree of depth 8 on 10M rows of 28, in 4.5 visits of each. With few
 * bins, histograms weigh not much more beside these few rows than they do there. */
START_TEST(traffic_stays_near_the_design) {
    enum { ROWS = 40000, DESIGNED_ROW_BYTES = 440 };
    sim.profile = _i;
    const round_cost cost = cost_on(draw_rows(ROWS, TALL_COLUMNS), 8, "max_bin=32");
    const int64_t bytes = SIM_SECTOR * (cost.all.sectors_read + cost.all.sectors_written);
    ck_assert_int_ge(cost.histogram.sectors_read, 3L * ROWS);
    ck_assert_int_le(bytes + cost.host.filled_bytes, (int64_t)ROWS * DESIGNED_ROW_BYTES * 3 / 2);
    ck_assert_int_le(cost.histogram.shared_atomics, ROWS * 9L / 2 * 2 * WARP_LANES);
}
END_TEST

/* One row in a hundred has a label that takes many steps to fit. A pass over all rows makes at
 * least a request for each warp of them. */
START_TEST(steps_that_move_few_rows_visit_only_those) {
    enum { ROWS = 100000 };
    const gbt_arrays arrays = draw_rows(ROWS, 2);
    uint64_t state = 1;
    for (int row = 0; row < ROWS; row++)
        ((float *)arrays.labels)[row] =
            arrays.features.values[2 * row] > 0.49F ? draw_unit(&state) : 0;
    cost_on(
        arrays, 0,
        _i ? "objective=reg:squarederror base_score=0 lambda=0 max_leaves=99 grow_policy=lossguide"
           : "objective=reg:squarederror base_score=0 lambda=0");
    ck_assert_int_ge(latest.routing.launches, 10);
    ck_assert_int_le(latest.routing.global_requests, latest.routing.launches * ROWS / WARP_LANES);
}
END_TEST

static void *to_gpu(const void *from, size_t bytes) {
    void *block;
    ck_assert(!cudaMalloc(&block, bytes) &&
              !cudaMemcpyAsync(block, from, bytes, cudaMemcpyHostToDevice, NULL));
    return block;
}

/* A step of a warp down a tree is one load of nodes, of which lanes share the sectors, and one load
 * from shared memory without conflicts. For 10.5M rows and 500 such trees in 0.1 s, an H100 has 22
 * cycles a step; half of them may go to sectors, even at one a cycle. */
START_TEST(prediction_reads_each_row_once) {
    enum { ROWS = 2048, TREES = 100, DEPTH = 6, STEPS = ROWS / WARP_LANES * TREES * DEPTH };
    gbt_arrays arrays = draw_rows(ROWS, TALL_COLUMNS), resident = arrays;
    gbt_model *model = fit(arrays, "num_round=100 max_depth=6 eta=0.01");
    gbt_params *params = params_from("device=cuda", NULL);
    resident.features.values = to_gpu(arrays.features.values, sizeof(float) * ROWS * TALL_COLUMNS);
    resident.features.on_device = true;
    float *result = to_gpu(arrays.labels, sizeof(float) * ROWS);
    sim_reset_counts();
    sim.count = 1;
    ASSERT_OK(gbt_predict(model, params, &resident.features, result, ROWS));
    const sim_kernel_counts cost = sim_counted(NULL);
    ck_assert_int_eq(cost.launches, 1);
    ck_assert_int_eq(sim_host.bytes_to_host, 0);
    ck_assert_int_ge(cost.shared_requests, STEPS);
    ck_assert_int_eq(cost.bank_conflicts, 0);
    ck_assert_int_le(cost.global_requests, 2L * STEPS);
    ck_assert_int_le(cost.sectors, 11L * STEPS);
    gbt_params_free(params);
    gbt_model_free(model);
    free_rows(arrays);
}
END_TEST

/* From the host they travel once, through pinned memory. Only the sample for the cuts comes back.
 */
START_TEST(rows_cross_the_bus_once_at_most) {
    enum { ROWS = 600000, COLUMNS = 2, SAMPLE_BYTES = COLUMNS * 9 << 17, LITTLE = 64 << 10 };
    const int64_t column = ROWS * sizeof(float);
    gbt_arrays arrays = draw_rows(ROWS, COLUMNS), given = arrays;
    given.features.on_device = _i;
    if (_i)
        given.features.values = to_gpu(arrays.features.values, COLUMNS * (size_t)column);
    gbt_params *params = params_from("device=cuda", NULL);
    gbt_dataset *data;
    gbt_trainer *trainer;
    sim_reset_counts();
    ASSERT_OK(gbt_dataset_borrow(&given, &data));
    ASSERT_OK(gbt_trainer_create(&(gbt_training){.params = params, .data = data},
                                 GBT_WATCH_EVAL_METRIC, &trainer));
    const int64_t labels_and_margins = 2 * column, rows = _i ? 0 : COLUMNS * column;
    ck_assert_int_le(sim_host.bytes_to_device, rows + labels_and_margins + LITTLE);
    ck_assert_int_le(sim_host.bytes_to_host, SAMPLE_BYTES + LITTLE);
    ck_assert_int_ge(sim_host.bytes_to_device + sim_host.bytes_to_host - sim_host.pageable_bytes,
                     rows);
    ck_assert_int_eq(sim_counted("bin_rows_kernel").launches, 1);
    gbt_trainer_free(trainer);
    gbt_dataset_free(data);
    gbt_params_free(params);
    free_rows(arrays);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_level_takes_six_launches_at_most_and_no_wait, 0,
                        LENGTH(kinds) * SIM_PROFILES);
    tcase_add_test(tests, more_rounds_with_samples_of_features_add_no_stall);
    tcase_add_loop_test(tests, a_level_takes_one_allreduce_of_its_smaller_children, 0,
                        LENGTH(kinds));
    tcase_add_loop_test(tests, atomics_of_dense_histograms_never_conflict, 0, 10);
    tcase_add_loop_test(tests, rows_cross_the_bus_once_at_most, 0, 2);
    if (SIM_SEES_ACCESSES) {
        tcase_add_loop_test(tests, traffic_stays_near_the_design, 0, SIM_PROFILES);
        tcase_add_loop_test(tests, steps_that_move_few_rows_visit_only_those, 0, 2);
        tcase_add_test(tests, prediction_reads_each_row_once);
    }
}
