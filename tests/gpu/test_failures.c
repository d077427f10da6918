/* What training and prediction do when simulated GPUs are missing, small or dying. */
#include <stdio.h>

#include "sim/control.h"
#include "support/fit.h"

static const float x[] = {0, 1, 2, 3, 4, 5, 6, 7};

static void assert_fails(const char *keys, gbt_status status, const char *part) {
    assert_refused(dense(x, x, LENGTH(x), 1), keys, status, part);
    ck_assert_int_eq(sim_live_allocations(), 0);
}

START_TEST(what_is_missing_is_named) {
    assert_fails("device=cuda:1,4", GBT_ERROR_DEVICE, "there is no cuda:4");
    assert_fails("device=cuda:all workers=2", GBT_ERROR_ARGUMENT, "workers=2");
    assert_fails("device=cuda:all nccl_path=./absent.so", GBT_ERROR_DEVICE, "absent.so");
    gbt_model_free(
        fit(dense(x, x, LENGTH(x), 1), "device=cuda:2 nccl_path=./absent.so num_round=1"));
    sim.devices = 0;
    assert_fails("device=cuda", GBT_ERROR_DEVICE, "CUDA_VISIBLE_DEVICES");
    sim.no_driver = 1;
    assert_fails("device=cuda", GBT_ERROR_DEVICE, "no NVIDIA driver");
}
END_TEST

START_TEST(every_failed_allocation_is_an_error) {
    static const char *const layouts[] = {"device=cuda", "device=cuda:0,3",
                                          "device=cuda:0,3 page_rows=16 histogram_sums=scatter"};
    char keys[KEYS_SIZE];
    (void)snprintf(keys, sizeof keys, "%s num_round=1 max_depth=2", layouts[_i]);
    training_case drawn;
    case_draw(&drawn, 1, 40, 1);
    int failures = 0;
    for (gbt_status status = GBT_ERROR_MEMORY; status != GBT_OK; failures++) {
        outcome result;
        sim.failing_allocation = failures + 1;
        status = case_run(&drawn, keys, &result);
        ck_assert_msg(status == GBT_OK || status == GBT_ERROR_MEMORY, "%s", gbt_last_error());
        ck_assert_int_eq(sim_live_allocations(), 0);
        outcome_free(&result);
    }
    ck_assert_int_gt(failures, 30);
    case_free(&drawn);
}
END_TEST

/* Kernels that are queued behind the aborted call run on whatever it left. */
START_TEST(a_dead_rank_ends_the_job) {
    sim.dying_rank = 2;
    const bool lean = _i >= 4;
    sim.dying_call = lean ? _i - 1 : 1 + _i / 2 * 3;
    sim.dies_silently = !lean && _i % 2;
    gbt_model *model;
    gbt_status status =
        try_fit(dense(x, x, LENGTH(x), 1),
                lean ? "device=cuda:all max_depth=2 page_rows=1 histogram_sums=scatter"
                     : "device=cuda:all timeout=1 max_depth=2",
                (gbt_training){0}, &model);
    ck_assert(status == GBT_ERROR_COLLECTIVE || status == GBT_ERROR_DEVICE);
    ASSERT_CONTAINS(gbt_last_error(), "rank ");
    ck_assert_int_eq(sim_live_allocations(), 0);
}
END_TEST

/* The pool then holds few histograms, and prediction takes its rows in several batches. */
START_TEST(a_small_gpu_gives_the_same_bytes) {
    enum { ROWS = 3000, COLUMNS = 20 };
    static float values[ROWS * COLUMNS], on_cpu[ROWS], on_gpu[ROWS];
    uint64_t state = 1;
    for (int i = 0; i < ROWS * COLUMNS; i++)
        values[i] = draw_unit(&state);
    sim.memory = 1 << 20;
    const gbt_arrays arrays = dense(values, values, ROWS, COLUMNS);
    gbt_model *cpu = fit(arrays, "num_round=1"), *gpu = fit(arrays, "num_round=1 device=cuda");
    gbt_params *params = params_from("device=cuda", NULL);
    ASSERT_OK(gbt_predict(cpu, NULL, &arrays.features, on_cpu, ROWS));
    ASSERT_OK(gbt_predict(gpu, params, &arrays.features, on_gpu, ROWS));
    ck_assert_mem_eq((void *)on_cpu, (void *)on_gpu, sizeof on_cpu);
    gbt_params_free(params);
    gbt_model_free(cpu);
    gbt_model_free(gpu);
}
END_TEST

START_TEST(other_gpus_are_left_alone) {
    gbt_model *model = fit(dense(x, x, LENGTH(x), 1), "device=cuda:1,3 num_round=1");
    gbt_params *params = params_from("device=cuda:2", NULL);
    float predicted[LENGTH(x)];
    ASSERT_OK(gbt_predict(model, params,
                          &(gbt_matrix){.rows = LENGTH(x), .columns = 1, .values = x}, predicted,
                          LENGTH(x)));
    ck_assert_uint_eq(sim_contexts, 1 << 1 | 1 << 2 | 1 << 3);
    gbt_params_free(params);
    gbt_model_free(model);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, other_gpus_are_left_alone);
    tcase_add_test(tests, what_is_missing_is_named);
    tcase_add_loop_test(tests, every_failed_allocation_is_an_error, 0, 3);
    tcase_add_loop_test(tests, a_dead_rank_ends_the_job, 0, 8);
    tcase_add_test(tests, a_small_gpu_gives_the_same_bytes);
}
