/* Arrays on simulated GPUs. Each is still being written on the caller's stream when the library
 * gets it, and holds poison until somebody waits for that stream. */
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

#include "api/forms.h"
#include "sim/control.h"
#include "sim/counts.h"

enum { ROWS = 150, OWNER = 2, MOST_FLOATS = ROWS * (COLUMNS + 1) };

static cudaStream_t stream;
static void *blocks[16];
static int block_count;

/* The caller's current device is another. */
static void *on_gpu(const void *from, size_t bytes) {
    void **block = &blocks[block_count++];
    ck_assert(!cudaSetDevice(OWNER) && !cudaMalloc(block, bytes) &&
              !cudaMemcpyAsync(*block, from, bytes, cudaMemcpyHostToDevice, stream) &&
              !cudaSetDevice(1));
    return *block;
}

static void choose_stream(bool own) {
    stream = NULL;
    ck_assert(!cudaSetDevice(OWNER) &&
              !(own && cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking)));
}

static gbt_arrays device_form(int form, placer *place) {
    gbt_arrays arrays = form_of(form, ROWS, place);
    arrays.features.on_device = true;
    arrays.features.stream = stream;
    return arrays;
}

static void free_all(void) {
    int current;
    ck_assert(!cudaGetDevice(&current) && current == 1);
    while (block_count > 0)
        ck_assert(!cudaFree(blocks[--block_count]));
    ck_assert_int_eq(sim_live_allocations(), 0);
    forms_free();
}

START_TEST(training_takes_arrays_on_a_gpu) {
    choose_stream(_i % 2);
    const gbt_arrays plain = form_of(_i, ROWS, on_host);
    gbt_arrays arrays = device_form(_i, on_gpu);
    gbt_dataset *data, *copy;
    sim.memory = 64 << 10; /* so that dense rows come in several windows */
    ASSERT_OK(_i % 3 == 0   ? gbt_dataset_borrow(&arrays, &data)
              : _i % 3 == 1 ? gbt_dataset_create(&arrays, &data)
                            : gbt_dataset_from_batches(give_once, &arrays, NULL, &data));
    sim.memory = 1 << 30;
    ASSERT_OK(gbt_dataset_create(&plain, &copy));
    char *expected = train_on(copy, NULL), *got = train_on(data, _i < 2 ? "device=cuda" : NULL);
    free_all();
    ck_assert(strcmp(expected, got) == 0);
    free(expected);
    free(got);
}
END_TEST

static const char *const trainers[] = {"device=cuda:2",
                                       "device=cuda:0",
                                       "device=cuda:all",
                                       "device=cuda:2 workers=2",
                                       "device=cpu",
                                       "device=cuda:2 page_rows=64",
                                       "device=cuda:2 valid_fraction=0.2",
                                       "device=cuda:2 rate_drop=0.5"};

/* What a dataset copied, the caller may free. */
START_TEST(dense_rows_stay_on_their_gpu) {
    const char *keys = trainers[_i % LENGTH(trainers)];
    const int form = _i % DENSE_FORMS;
    const bool borrow = _i % 3 == 0;
    choose_stream(_i % 2);
    const gbt_arrays plain = form_of(form, ROWS, on_host), arrays = device_form(form, on_gpu);
    gbt_dataset *data, *copy;
    ASSERT_OK(borrow ? gbt_dataset_borrow(&arrays, &data) : gbt_dataset_create(&arrays, &data));
    /* Labels and weights come to the host, and so does a sample of doubles, which here is all. */
    const size_t sampled = arrays.features.values64 ? COLUMNS * sizeof(double) : 0;
    ck_assert_int_lt(sim_host.bytes_to_host, ROWS * (3 * sizeof(float) + sampled));
    ck_assert_int_eq(sim_live_allocations(), block_count + (borrow && form == 0 ? 0 : 1));
    while (!borrow && block_count > 0)
        ck_assert(!cudaFree(blocks[--block_count]));
    ASSERT_OK(gbt_dataset_create(&plain, &copy));
    char on_cpu[KEYS_SIZE];
    (void)snprintf(on_cpu, sizeof on_cpu, "%s device=cpu", keys);
    char *expected = train_on(copy, on_cpu), *got = train_on(data, keys);
    free_all();
    ck_assert(strcmp(expected, got) == 0);
    free(expected);
    free(got);
}
END_TEST

START_TEST(a_number_may_stand_for_missing_values_in_any_array) {
    static float blanked[ROWS * COLUMNS], expected[ROWS], got[ROWS];
    const char *device = _i % 3 ? "device=cuda:2" : "device=cpu";
    choose_stream(false);
    gbt_arrays plain = form_of(0, ROWS, on_host);
    for (int at = 0; at < ROWS * COLUMNS; at++)
        blanked[at] = plain.features.values[at] == INFINITY ? NAN : plain.features.values[at];
    plain.features.values = blanked;
    const gbt_arrays arrays =
        _i < FORMS ? device_form(_i, on_gpu) : form_of(_i - FORMS, ROWS, on_host);
    ck_assert(!cudaSetDevice(1) && !cudaFree(NULL)); /* so that gbt switches back to it */
    gbt_params *params = params_from("missing=inf", device), *bare = params_from(device, NULL);
    gbt_dataset *data;
    gbt_model *model, *of_blanks = fit(plain, "missing=nan");
    ASSERT_OK(gbt_dataset_borrow(&arrays, &data));
    ASSERT_OK(gbt_train(&(gbt_training){.params = params, .data = data}, &model, NULL));
    ASSERT_OK(gbt_predict(of_blanks, NULL, &plain.features, expected, ROWS));
    ASSERT_OK(gbt_predict(model, bare, &arrays.features, got, ROWS));
    ck_assert_mem_eq((void *)got, (void *)expected, sizeof got);
    ASSERT_OK(gbt_predict_dataset(of_blanks, params, data, got, ROWS));
    ck_assert_mem_eq((void *)got, (void *)expected, sizeof got);
    ASSERT_OK(gbt_predict_dataset(of_blanks, bare, data, got, ROWS));
    ck_assert_mem_ne((void *)got, (void *)expected, sizeof got);
    gbt_dataset_free(data);
    gbt_model_free(model);
    gbt_model_free(of_blanks);
    gbt_params_free(params);
    gbt_params_free(bare);
    free_all();
}
END_TEST

START_TEST(only_a_sample_of_many_doubles_comes_to_the_host) {
    static double values[40000];
    for (int row = 0; row < LENGTH(values); row++)
        values[row] = 0.1 * row;
    choose_stream(false);
    const gbt_arrays arrays = {.features = {.rows = LENGTH(values),
                                            .columns = 1,
                                            .values64 = on_gpu(values, sizeof values),
                                            .on_device = true}};
    gbt_dataset *data;
    ASSERT_OK(gbt_dataset_create(&arrays, &data));
    ck_assert_int_lt(sim_host.bytes_to_host, sizeof values / 16);
    gbt_dataset_free(data);
    free_all();
}
END_TEST

START_TEST(doubles_that_floats_would_merge_are_told_apart) {
    static double values[2][ROWS];
    static float labels[ROWS];
    for (int row = 0; row < ROWS; row++) {
        values[0][row] = 0.1 * (row % 7);
        values[1][row] = 20250311.0 + (labels[row] = (float)(row % 3));
    }
    choose_stream(false);
    const gbt_matrix rows = {.rows = ROWS,
                             .columns = 2,
                             .values64 = on_gpu(values, sizeof values),
                             .row_stride = sizeof(double),
                             .column_stride = sizeof values[0],
                             .on_device = true};
    sim.memory = 64 << 10; /* so that the sample comes in several steps */
    gbt_model *model = fit((gbt_arrays){.features = rows, .labels = labels}, EXACT);
    assert_predicts(model, rows, labels, ROWS);
    gbt_model_free(model);
    free_all();
}
END_TEST

/* The rows are cut on their own GPU, and binned on another. */
START_TEST(a_gpu_that_runs_out_of_memory_keeps_none) {
    choose_stream(true);
    const gbt_arrays arrays = device_form(1, on_gpu);
    gbt_params *params = params_from("device=cuda:0", NULL);
    int failures = 0;
    for (gbt_status status = GBT_ERROR_MEMORY; status != GBT_OK; failures++) {
        gbt_dataset *data;
        gbt_trainer *trainer = NULL;
        sim.failing_allocation = failures + 1;
        status = gbt_dataset_create(&arrays, &data);
        if (status == GBT_OK)
            status = gbt_trainer_create(&(gbt_training){.params = params, .data = data},
                                        GBT_WATCH_EVAL_METRIC, &trainer);
        ck_assert_msg(status == GBT_OK || status == GBT_ERROR_MEMORY, "%s", gbt_last_error());
        gbt_trainer_free(trainer);
        gbt_dataset_free(data);
        ck_assert_int_eq(sim_live_allocations(), block_count);
    }
    ck_assert_int_gt(failures, 20);
    gbt_params_free(params);
    free_all();
}
END_TEST

START_TEST(a_wrong_code_on_a_gpu_is_located) {
    static float values[3][70];
    values[2][66] = (float[]){0.5F, -1, 0x1p20F, INFINITY}[_i];
    values[1][65] = 0.5F;
    choose_stream(false);
    gbt_arrays arrays = dense(on_gpu(values, sizeof values), NULL, 3, 70);
    arrays.features.on_device = true;
    arrays.categorical = (int32_t[]){1, 66};
    arrays.categorical_count = 2;
    gbt_dataset *data;
    ck_assert_int_eq(gbt_dataset_borrow(&arrays, &data), GBT_ERROR_DATA);
    ASSERT_CONTAINS(gbt_last_error(), "row 2, column 66");
    free_all();
}
END_TEST

/* Reads on a stream of its own, which finds the result only if the call has finished. */
static void read_result(float *to, const float *from, size_t bytes) {
    cudaStream_t other;
    ck_assert(!cudaSetDevice(OWNER) && !cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking) &&
              !cudaStreamSynchronize(stream) && /* a late write would now spoil it */
              !cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, other) &&
              !cudaStreamSynchronize(other) && !cudaSetDevice(1));
}

static const char *const devices[] = {"device=cpu", "device=cuda:2", "device=cuda:0",
                                      "device=cuda:all", "device=cuda:2 workers=2"};

START_TEST(prediction_takes_and_gives_arrays_on_any_device) {
    static float expected[MOST_FLOATS], got[MOST_FLOATS];
    gbt_model *model = fit(form_of(0, ROWS, on_host), "num_round=3 max_depth=3");
    for (int round = 0; round < 3 * FORMS; round++) {
        const bool rows_on_gpu = round % 3 != 0, result_on_gpu = round % 3 != 1;
        const char *output = round % 4 == 1 ? "output=leaf" : round == 2 ? "output=shap" : "";
        gbt_params *on_cpu = params_from(output, NULL), *params = params_from(output, devices[_i]);
        const gbt_arrays plain = form_of(0, ROWS, on_host);
        memset(expected, 0, sizeof expected);
        memset(got, 0, sizeof got);
        ASSERT_OK(
            gbt_predict_from(model, on_cpu, &plain.features, plain.labels, expected, MOST_FLOATS));
        choose_stream(round % 2);
        const gbt_arrays arrays = device_form(round / 3, rows_on_gpu ? on_gpu : on_host);
        float *result = result_on_gpu ? on_gpu(got, sizeof got) : got;
        sim.memory = 96 << 10; /* so that rows go in several batches */
        ASSERT_OK(
            gbt_predict_from(model, params, &arrays.features, arrays.labels, result, MOST_FLOATS));
        if (result_on_gpu)
            read_result(got, result, sizeof got);
        ck_assert_msg(memcmp((void *)got, (void *)expected, sizeof got) == 0, "round %d", round);
        gbt_params_free(on_cpu);
        gbt_params_free(params);
        free_all();
    }
    gbt_model_free(model);
}
END_TEST

START_TEST(only_the_flag_brings_cuda_in) {
    sim.no_driver = 1;
    gbt_arrays arrays = form_of(1, ROWS, on_host);
    gbt_model *model = fit(arrays, "num_round=1");
    float result[ROWS];
    ASSERT_OK(gbt_predict(model, NULL, &arrays.features, result, ROWS));
    ck_assert_int_eq(sim_driver_calls, 0);
    arrays.features.on_device = true;
    ck_assert_int_eq(gbt_predict(model, NULL, &arrays.features, result, ROWS), GBT_ERROR_DEVICE);
    ASSERT_CONTAINS(gbt_last_error(), "no NVIDIA driver");
    ck_assert_int_gt(sim_driver_calls, 0);
    gbt_model_free(model);
    forms_free();
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, training_takes_arrays_on_a_gpu, 0, FORMS);
    tcase_add_loop_test(tests, prediction_takes_and_gives_arrays_on_any_device, 0, LENGTH(devices));
    tcase_add_loop_test(tests, dense_rows_stay_on_their_gpu, 0, 2 * LENGTH(trainers));
    tcase_add_loop_test(tests, a_wrong_code_on_a_gpu_is_located, 0, 4);
    tcase_add_loop_test(tests, a_number_may_stand_for_missing_values_in_any_array, 0, 2 * FORMS);
    tcase_add_test(tests, only_a_sample_of_many_doubles_comes_to_the_host);
    tcase_add_test(tests, doubles_that_floats_would_merge_are_told_apart);
    tcase_add_test(tests, a_gpu_that_runs_out_of_memory_keeps_none);
    tcase_add_test(tests, only_the_flag_brings_cuda_in);
}
