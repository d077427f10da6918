/* The simulated runtime behaves as CUDA's does, and fails when it is told to. */
#include "sim/checks/scenario.h"

START_TEST(devices_can_be_missing) {
    int count = -1, version;
    sim.no_driver = 1;
    ck_assert_int_eq(cudaGetDeviceCount(&count), 35);
    ck_assert_int_eq(count, -1);
    ck_assert_int_eq(cudaDriverGetVersion(&version), cudaSuccess);
    ck_assert_int_eq(version, 0);
    sim.no_driver = sim.devices = 0;
    ck_assert_int_eq(cudaGetDeviceCount(&count), cudaErrorNoDevice);
    sim.devices = 2;
    ck_assert_int_eq(cudaGetDeviceCount(&count), cudaSuccess);
    ck_assert_int_eq(count, 2);
    ck_assert_int_eq(cudaSetDevice(2), cudaErrorInvalidDevice);
    ck_assert_int_eq(cudaGetLastError(), cudaErrorInvalidDevice);
    ck_assert_int_eq(cudaGetLastError(), cudaSuccess);
}
END_TEST

START_TEST(memory_runs_out_and_comes_back) {
    void *first, *second;
    size_t left, total;
    sim.memory = 10000;
    ck_assert_int_eq(cudaMalloc(&first, 6000), cudaSuccess);
    ck_assert_uint_eq((uintptr_t)first % 256, 0);
    ck_assert_int_eq(cudaMemGetInfo(&left, &total), cudaSuccess);
    ck_assert(left == 4000 && total == 10000);
    ck_assert_int_eq(cudaMalloc(&second, 6000), cudaErrorMemoryAllocation);
    ck_assert_int_eq(sim_live_allocations(), 1);
    ck_assert_int_eq(cudaFree(first), cudaSuccess);
    ck_assert_int_eq(sim_live_allocations(), 0);
    ck_assert_int_eq(cudaMalloc(&second, 6000), cudaSuccess);
}
END_TEST

START_TEST(the_chosen_allocation_fails) {
    void *block;
    sim.failing_allocation = 2;
    ck_assert_int_eq(cudaMalloc(&block, 8), cudaSuccess);
    ck_assert_int_eq(cudaMallocHost(&block, 8), cudaErrorMemoryAllocation);
    ck_assert_int_eq(cudaMalloc(&block, 8), cudaSuccess);
}
END_TEST

START_TEST(pageable_copies_need_no_sync) {
    sim.eager = _i;
    cudaStream_t stream = new_stream();
    int *values = new_values(), value = 7;
    require_success(cudaMemcpyAsync(values, &value, sizeof value, cudaMemcpyHostToDevice, stream));
    value = 0;
    require_success(cudaMemcpyAsync(values + 1, values, sizeof value, cudaMemcpyDefault, stream));
    require_success(
        cudaMemcpyAsync(&value, values + 1, sizeof value, cudaMemcpyDeviceToHost, stream));
    ck_assert_int_eq(value, 7);
    ck_assert_int_eq(cudaMemcpyAsync(&value, values, sizeof value, cudaMemcpyHostToDevice, stream),
                     cudaErrorInvalidValue);
}
END_TEST

START_TEST(an_event_runs_only_the_work_before_it) {
    cudaStream_t stream = new_stream();
    cudaEvent_t event;
    void *block;
    require_success(cudaMallocHost(&block, THREADS * sizeof(int)));
    int *pinned = memset(block, 0, THREADS * sizeof(int));
    require_success(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    launch((const void *)increment, 1, (check_args){pinned, false}, stream);
    require_success(cudaEventRecord(event, stream));
    launch((const void *)increment, 1, (check_args){pinned, false}, stream);
    ck_assert_int_eq(cudaEventQuery(event), cudaErrorNotReady);
    require_success(cudaEventSynchronize(event));
    ck_assert_int_eq(pinned[0], 1);
    require_success(cudaEventDestroy(event));
    require_success(cudaStreamDestroy(stream));
    ck_assert_int_eq(cudaStreamQuery(stream), cudaErrorInvalidResourceHandle);
    require_success(cudaFree(new_values())); /* waits for the whole device */
    ck_assert_int_eq(pinned[0], 2);
}
END_TEST

START_TEST(each_profile_has_its_own_limits) {
    const void *kernel = (const void *)sum_by_shuffles;
    int shared, blocks;
    sim.profile = _i;
    require_success(cudaDeviceGetAttribute(&shared, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0));
    ck_assert_int_eq(shared, (_i == SIM_T4 ? 64 : 227) << 10);
    ck_assert_int_eq(
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared + 1),
        cudaErrorInvalidValue);
    require_success(
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared));
    require_success(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, 512, 64 << 10));
    ck_assert_int_eq(blocks, _i == SIM_T4 ? 1 : 3);
    require_success(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, 512, 0));
    ck_assert_int_eq(blocks, _i == SIM_T4 ? 2 : 4);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_profile_has_its_own_limits, 0, SIM_PROFILES);
    tcase_add_test(tests, devices_can_be_missing);
    tcase_add_test(tests, memory_runs_out_and_comes_back);
    tcase_add_test(tests, the_chosen_allocation_fails);
    tcase_add_loop_test(tests, pageable_copies_need_no_sync, 0, 2);
    tcase_add_test(tests, an_event_runs_only_the_work_before_it);
}
