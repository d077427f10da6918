/* How dense rows reach several GPUs: each shard by the shortest way, and to the CPU's model. */
#include <cuda_runtime_api.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "collective/joints.h"
#include "sim/counts.h"
#include "support/fit.h"

/* Just over two samples, from which GPUs sketch the rows. */
enum { ROWS = 264000, COLUMNS = 6, ROW_BYTES = COLUMNS * sizeof(float), GPUS = 4 };
enum { LABEL_AND_MARGIN = 2 * sizeof(float), LITTLE = 100000, SAMPLE_BYTES = 9 << 17 };

#define KEYS "num_round=1 max_depth=1"

/* Leaves the counts of all that comes before the first round. */
static void count_start(gbt_arrays arrays, const char *keys) {
    gbt_params *params = params_from(KEYS, keys);
    gbt_dataset *data;
    gbt_trainer *trainer;
    ASSERT_OK(gbt_dataset_borrow(&arrays, &data));
    sim_reset_counts();
    ASSERT_OK(gbt_trainer_create(&(gbt_training){.params = params, .data = data},
                                 GBT_WATCH_EVAL_METRIC, &trainer));
    gbt_trainer_free(trainer);
    gbt_dataset_free(data);
    gbt_params_free(params);
}

static void assert_received(int gpu, int64_t rows) {
    ck_assert_int_ge(sim_host.bytes_to_each[gpu], rows * ROW_BYTES);
    ck_assert_int_le(sim_host.bytes_to_each[gpu], rows * (ROW_BYTES + LABEL_AND_MARGIN) + LITTLE);
}

START_TEST(each_gpu_gets_its_shard_once_from_the_host) {
    const gbt_arrays arrays = draw_dense(ROWS, COLUMNS);
    sim.devices = _i ? GPUS : SIM_MAX_DEVICES;
    const int used = _i ? 2 : SIM_MAX_DEVICES;
    count_start(arrays, _i ? "device=cuda:3,1" : "device=cuda:all");
    for (int gpu = 0; gpu < sim.devices; gpu++)
        assert_received(gpu, _i && gpu % 2 == 0 ? 0 : ROWS / used);
    ck_assert_int_eq(sim_host.peer_bytes, 0);
    ck_assert_int_le(sim_host.bytes_to_host, COLUMNS * SAMPLE_BYTES + LITTLE);
    ck_assert_int_eq(sim_counted("count_present_kernel").launches, used);
    ck_assert_int_eq(sim_counted("bin_rows_kernel").launches, used);
    ck_assert_int_eq(sim_live_allocations(), 0);
    ck_assert(!_i || sim_contexts == (1U << 3 | 1U << 1));
    free_dense(arrays);
}
END_TEST

static atomic_int pinning;

/* The first buffers are those of the upload. Each waits until every GPU's thread wants one. */
static void *pin_together(void *context, size_t bytes) {
    (void)context;
    pinning++;
    for (int waited = 0; pinning < GPUS && waited < 30000; waited++)
        usleep(1000);
    void *block;
    return pinning >= GPUS && cudaMallocHost(&block, bytes) == cudaSuccess ? block : NULL;
}

static void unpin(void *context, void *block, size_t bytes) {
    (void)context, (void)bytes;
    (void)cudaFreeHost(block);
}

START_TEST(the_shards_travel_at_the_same_time) {
    const gbt_arrays arrays = draw_dense(ROWS, 1);
    ASSERT_OK(
        gbt_set_allocator(&(gbt_allocator){.pinned_allocate = pin_together, .pinned_free = unpin}));
    count_start(arrays, "device=cuda:all nthread=1");
    ck_assert_int_ge(pinning, GPUS);
    free_dense(arrays);
}
END_TEST

static void *allocate_on(int gpu, size_t bytes) {
    void *block;
    ck_assert(!cudaSetDevice(gpu) && !cudaMalloc(&block, bytes));
    return block;
}

/* A GPU with little room gives its copy up before training; with less, none takes a copy. */
START_TEST(one_gpu_is_short_of_memory) {
    enum { WIDTH = 3 * COLUMNS, SHARD_BYTES = ROWS / GPUS * WIDTH * sizeof(float) };
    const gbt_arrays arrays = draw_dense(ROWS, WIDTH);
    sim.memory = 20 * SHARD_BYTES;
    void *ballast = allocate_on(2, (size_t)sim.memory - (_i ? 19 : 80) * SHARD_BYTES / 10);
    assert_same_model(arrays, KEYS, "device=cuda:all", (gbt_training){0});
    ck_assert_int_eq(sim_counted("count_present_kernel").launches, _i ? 0 : GPUS);
    for (int gpu = 0; gpu < GPUS; gpu++)
        ck_assert_int_eq(sim_host.bytes_to_each[gpu] / SHARD_BYTES, _i ? 1 : 2);
    ck_assert(!cudaFree(ballast) && sim_live_allocations() == 0);
    free_dense(arrays);
}
END_TEST

/* Each GPU allocates its shard, then two pinned buffers, and then for the sketch. */
START_TEST(a_failed_allocation_leaves_nothing_behind) {
    const gbt_arrays arrays = draw_dense(ROWS, 1);
    sim.failing_allocation = 2 + _i * GPUS;
    assert_refused(arrays, KEYS " device=cuda:all", GBT_ERROR_MEMORY, "ran out of memory");
    ck_assert_int_eq(sim_live_allocations(), 0);
    free_dense(arrays);
}
END_TEST

/* Whole queries make the shards uneven, and leave the third GPU no rows. */
START_TEST(shards_end_where_queries_do) {
    static const int64_t sizes[] = {50000, 150000, 64000};
    gbt_arrays arrays = draw_dense(ROWS, COLUMNS);
    arrays.query_sizes = sizes;
    arrays.query_count = LENGTH(sizes);
    assert_same_model(arrays, KEYS, "device=cuda:all", (gbt_training){0});
    const int64_t expected[GPUS] = {sizes[0], sizes[1], 0, sizes[2]};
    for (int gpu = 0; gpu < GPUS; gpu++)
        assert_received(gpu, expected[gpu]);
    free_dense(arrays);
}
END_TEST

START_TEST(other_layouts_give_the_same_model) {
    static const char *const keys[][2] = {{KEYS, "device=cuda workers=3"},
                                          {KEYS " valid_fraction=0.01", "device=cuda:all"}};
    const gbt_arrays arrays = draw_dense(ROWS, 2);
    assert_same_model(arrays, keys[_i][0], keys[_i][1], (gbt_training){0});
    ck_assert_int_gt(sim_counted("count_present_kernel").launches, 0);
    ck_assert_int_eq(sim_host.peer_bytes, 0);
    free_dense(arrays);
}
END_TEST

typedef struct joint_job {
    gbt_arrays arrays;
    const char *expected;
} joint_job;

static bool train_half(gbt_comm *comm, const void *context) {
    const joint_job *job = context;
    gbt_comm_info me;
    gbt_dataset *data;
    gbt_model *model;
    ASSERT_OK(gbt_comm_describe(comm, &me));
    const gbt_arrays half = dense(job->arrays.features.values + me.rank * ROWS * COLUMNS,
                                  job->arrays.labels + me.rank * ROWS, ROWS, COLUMNS);
    gbt_params *params = params_from(KEYS, me.rank ? "device=cuda:2,3" : "device=cuda:0,1");
    ASSERT_OK(gbt_params_set_comm(params, comm));
    ASSERT_OK(gbt_dataset_borrow(&half, &data));
    ASSERT_OK(gbt_train(&(gbt_training){.params = params, .data = data}, &model, NULL));
    char *json = take_json(model);
    const bool same = strcmp(json, job->expected) == 0;
    free(json);
    gbt_dataset_free(data);
    gbt_params_free(params);
    return same;
}

START_TEST(workers_divide_their_own_rows) {
    const gbt_arrays arrays = draw_dense(2 * ROWS, COLUMNS);
    char *expected = take_json(fit(arrays, KEYS));
    ck_assert(run_workers(BY_CALLBACKS, 2, train_half, &(joint_job){arrays, expected}));
    for (int gpu = 0; gpu < GPUS; gpu++)
        assert_received(gpu, ROWS / 2);
    ck_assert_int_eq(sim_counted("count_present_kernel").launches, GPUS);
    ck_assert_int_eq(sim_host.peer_bytes, 0);
    free(expected);
    free_dense(arrays);
}
END_TEST

/* The host program has given the first GPU access itself, where the cards allow it. */
START_TEST(rows_on_a_gpu_reach_the_others_by_peer_access) {
    enum { FEW = 4000, OWNER = 2, MOVED = (FEW - FEW / GPUS) * ROW_BYTES };
    const gbt_arrays arrays = draw_dense(FEW, COLUMNS);
    gbt_arrays resident = arrays;
    void *values = allocate_on(OWNER, FEW * ROW_BYTES);
    ck_assert(!cudaMemcpyAsync(values, arrays.features.values, FEW * ROW_BYTES,
                               cudaMemcpyHostToDevice, NULL));
    resident.features.values = values;
    resident.features.on_device = true;
    ck_assert(!cudaSetDevice(0) && (_i || !cudaDeviceEnablePeerAccess(OWNER, 0)));
    sim.no_peer_access = _i;
    char *cpu = take_json(fit(arrays, KEYS));
    char *gpus = take_json(fit(resident, KEYS " device=cuda:all"));
    ck_assert_str_eq(gpus, cpu);
    ck_assert_int_eq(sim_host.peer_bytes, MOVED);
    ck_assert_int_eq(sim_host.staged_peer_bytes, _i ? MOVED : 0);
    ck_assert_int_eq(cudaGetLastError(), cudaSuccess);
    for (int gpu = 0; !_i && gpu < OWNER; gpu++) {
        ck_assert(!cudaSetDevice(gpu));
        ck_assert_int_eq(cudaDeviceEnablePeerAccess(OWNER, 0),
                         gpu == 0 ? cudaErrorPeerAccessAlreadyEnabled : cudaSuccess);
    }
    ck_assert(!cudaFree(values));
    free(cpu);
    free(gpus);
    free_dense(arrays);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_gpu_gets_its_shard_once_from_the_host, 0, 2);
    tcase_add_test(tests, the_shards_travel_at_the_same_time);
    tcase_add_loop_test(tests, one_gpu_is_short_of_memory, 0, 2);
    tcase_add_loop_test(tests, a_failed_allocation_leaves_nothing_behind, 0, 6);
    tcase_add_test(tests, shards_end_where_queries_do);
    tcase_add_loop_test(tests, other_layouts_give_the_same_model, 0, 2);
    tcase_add_test(tests, workers_divide_their_own_rows);
    tcase_add_loop_test(tests, rows_on_a_gpu_reach_the_others_by_peer_access, 0, 2);
}
