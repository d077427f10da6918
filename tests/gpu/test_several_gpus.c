/* What a round costs on several simulated GPUs, and that each way of summing gives the CPU's model.
 */
#include <stdio.h>

#include "collective/joints.h"
#include "gpu/tree_cost.h"
#include "sim/control.h"
#include "support/fit.h"

enum { COLUMNS = 28, HISTOGRAM_BYTES = COLUMNS * 256 * 16 };

static sim_host_counts counted;

static bool end_round(void *context, int64_t round, const gbt_score *scores, int64_t count) {
    (void)context, (void)scores, (void)count;
    counted = sim_host;
    sim_reset_counts();
    return round == 0;
}

/* Counts the second of three rounds, without the slow counting of accesses. Frees the rows. */
static void count_on(gbt_arrays arrays, const char *more) {
    char keys[KEYS_SIZE];
    (void)snprintf(keys, sizeof keys, "objective=binary:logistic min_child_weight=0 num_round=3 %s",
                   more);
    gbt_model *model;
    ASSERT_OK(try_fit(arrays, keys, (gbt_training){.on_round = end_round}, &model));
    gbt_model_free(model);
    free_rows(arrays);
}

/* Summed whole, the tree's 512 histograms would each go twice round the ring. */
START_TEST(a_deep_tree_on_eight_gpus) {
    enum { GPUS = 8 };
    sim.devices = GPUS;
    count_on(draw_rows(8000, COLUMNS), "device=cuda:all max_depth=10");
    ck_assert_int_le(counted.waits, 2L * GPUS);
    ck_assert_int_eq(counted.stalls + counted.threads, 0);
    ck_assert_int_gt(counted.overlapped_launches, 0);
    const int64_t whole = 2L * (GPUS - 1) * 512 * HISTOGRAM_BYTES;
    ck_assert_int_le(counted.sent_bytes, whole / 3);
    ck_assert_int_ge(counted.sent_bytes, whole / 5);
}
END_TEST

/* Sending full levels would cost more than asking for their sizes. */
START_TEST(a_thin_tree_sends_only_the_nodes_that_it_has) {
    count_on(draw_rows(600, COLUMNS), "device=cuda:0,1 max_depth=10 min_child_weight=4");
    ck_assert_int_le(counted.collective_bytes, 2L * 128 * HISTOGRAM_BYTES);
}
END_TEST

START_TEST(the_trees_of_a_round_grow_side_by_side) {
    count_on(draw_rows(300, 3), "device=cuda:0,1 max_depth=3 objective=multi:softprob num_class=3");
    ck_assert_int_gt(counted.overlapped_launches, counted.collectives);
    ck_assert_int_le(counted.waits, 3L * 2);
}
END_TEST

static bool train_part(gbt_comm *comm, const void *keys) {
    gbt_comm_info me;
    char device[32];
    ASSERT_OK(gbt_comm_describe(comm, &me));
    (void)snprintf(device, sizeof device, "device=cuda:%d", (int)me.rank);
    gbt_params *params = params_from(keys, device);
    const gbt_arrays arrays = draw_rows(200 + me.rank, 3);
    gbt_dataset *data;
    gbt_model *model;
    ASSERT_OK(gbt_params_set_comm(params, comm));
    ASSERT_OK(gbt_dataset_borrow(&arrays, &data));
    ASSERT_OK(gbt_train(&(gbt_training){.params = params, .data = data}, &model, NULL));
    gbt_model_free(model);
    gbt_dataset_free(data);
    gbt_params_free(params);
    free_rows(arrays);
    return true;
}

static int64_t waits_of(int depth, int rounds) {
    char keys[KEYS_SIZE];
    (void)snprintf(keys, sizeof keys, "max_bin=16 max_depth=%d num_round=%d", depth, rounds);
    sim_reset_counts();
    ck_assert(run_workers(BY_NCCL, 2, train_part, keys));
    return sim_host.waits;
}

/* After the first round, the workers exchange a few words between rounds, and none within them. */
START_TEST(more_levels_add_no_wait_in_a_job_joined_by_an_nccl_id) {
    ck_assert_int_eq(waits_of(6, 3) - waits_of(6, 2), waits_of(2, 3) - waits_of(2, 2));
}
END_TEST

/* Streams run late or at once, to expose a missing wait. */
START_TEST(large_sums_give_the_same_model) {
    static const struct {
        const char *keys, *layout;
        bool scatters, overlaps;
    } cases[] = {
        {"max_depth=6 min_data_in_leaf=2", "device=cuda:0,1,2", true, true},
        {"max_depth=4", "device=cuda:0,1 histogram_sums=allreduce", false, false},
        {"max_depth=4 colsample_bytree=0.9 subsample=0.8", "device=cuda:0,1", true, false},
        {"max_depth=0 max_leaves=12 grow_policy=lossguide", "device=cuda:0,1", true, false},
        {"max_depth=5", "device=cuda workers=2 max_cached_hist_node=7", true, false},
        {"max_depth=4 objective=reg:expectileerror expectile_alpha=0.2,0.7", "device=cuda:0,1",
         true, true},
        {"max_depth=4 objective=reg:quantileerror quantile_alpha=0.2,0.7", "device=cuda:0,1", true,
         false}};
    const gbt_arrays arrays = draw_rows(3000, 12);
    for (int row = 0; _i == 2 && row < 3000; row += 97) /* outliers widen the sums */
        ((float *)arrays.labels)[row] = row % 2 ? 1e3F : -1e3F;
    sim.eager = _i % 3 == 2;
    char keys[KEYS_SIZE];
    (void)snprintf(keys, sizeof keys, "num_round=1 max_bin=2900 %s", cases[_i].keys);
    assert_same_model(arrays, keys, cases[_i].layout, (gbt_training){0});
    ck_assert_int_gt(sim_counted("pack_sums_kernel").launches, 0);
    ck_assert_int_eq(sim_counted("accept_kernel").launches > 0, cases[_i].scatters);
    ck_assert_int_eq(sim_host.overlapped_launches > 0, cases[_i].overlaps);
    free_rows(arrays);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_deep_tree_on_eight_gpus);
    tcase_add_test(tests, a_thin_tree_sends_only_the_nodes_that_it_has);
    tcase_add_test(tests, the_trees_of_a_round_grow_side_by_side);
    tcase_add_test(tests, more_levels_add_no_wait_in_a_job_joined_by_an_nccl_id);
    tcase_add_loop_test(tests, large_sums_give_the_same_model, 0, 7);
}
