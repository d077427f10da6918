/* Translated kernels compute what PTX's manual says, and take a card's registers. */
#include <cuda_occupancy.h>

#include "ptx/checks/instructions.h"
#include "sim/checks/scenario.h"

static void (*const kernels[])(finding_args) = {
    integers,        bit_fields, floats,  comparisons, conversions,
    rough_quotients, accesses,   atomics, meetings,    jumps,
};

/* Each kernel runs with an even seed and an odd one. */
START_TEST(instructions_give_their_results) {
    static finding findings[LANES * MOST_FINDINGS];
    sim.seed = _i % 2;
    cudaStream_t stream = new_stream();
    finding_args args = {.scratch = (void *)new_values(), .error = sim.seed ? 2 : -2};
    require_success(cudaMalloc((void **)&args.findings, sizeof findings));
    require_success(cudaMemsetAsync(args.findings, 0, sizeof findings, stream));
    require_success(cudaLaunchKernel((const void *)kernels[_i / 2], (dim3){1, 1, 1},
                                     (dim3){LANES, 1, 1}, (void *[]){&args}, 16 * LANES, stream));
    fetch(findings, args.findings, sizeof findings, stream);
    for (int lane = 0; lane < LANES; lane++) {
        const finding *at = &findings[lane * MOST_FINDINGS];
        ck_assert_int_ne(at->line, 0);
        for (; at->line; at++)
            ck_assert_msg(at->got == at->expected,
                          "instructions.cu:%d gives lane %d %#jx, not %#jx", at->line, lane,
                          (uintmax_t)at->got, (uintmax_t)at->expected);
    }
}
END_TEST

static void run_misuse(int variant, bool bug) {
    cudaStream_t stream = new_stream();
    misuse_args args = {new_zeros(stream), (misuse)variant, bug};
    require_success(cudaLaunchKernel((const void *)misuses, (dim3){1, 1, 1}, (dim3){2, 1, 1},
                                     (void *[]){&args}, 0, stream));
    require(fetch_first(args.values + 2, stream) == 1);
}

START_TEST(misuses_are_faults) {
    static const char *const reports[MISUSES] = {[USED_BYTES] = "races with",
                                                 [STORE_TO_CONSTANT] = "write of 2 bytes",
                                                 [CLAMPED_SHUFFLE] = "only part of its group",
                                                 [TRAP] = ".ptx:"};
    assert_caught(run_misuse, _i, reports[_i]);
}
END_TEST

static int attribute(enum cudaDeviceAttr name) {
    int value;
    require_success(cudaDeviceGetAttribute(&value, name, 0));
    return value;
}

/* By the toolkit's own calculator. */
static int calculated_blocks(int registers, int threads, size_t shared) {
    const cudaOccDeviceProp card = {
        .computeMajor = attribute(cudaDevAttrComputeCapabilityMajor),
        .computeMinor = attribute(cudaDevAttrComputeCapabilityMinor),
        .maxThreadsPerBlock = attribute(cudaDevAttrMaxThreadsPerBlock),
        .maxThreadsPerMultiprocessor = attribute(cudaDevAttrMaxThreadsPerMultiProcessor),
        .regsPerBlock = attribute(cudaDevAttrMaxRegistersPerMultiprocessor),
        .regsPerMultiprocessor = attribute(cudaDevAttrMaxRegistersPerMultiprocessor),
        .warpSize = LANES,
        .sharedMemPerBlock = attribute(cudaDevAttrMaxSharedMemoryPerBlock),
        .sharedMemPerMultiprocessor = attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor),
        .numSms = 1,
        .sharedMemPerBlockOptin = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin),
        .reservedSharedMemPerBlock = attribute(cudaDevAttrReservedSharedMemoryPerBlock),
    };
    const cudaOccFuncAttributes kernel = {.maxThreadsPerBlock = threads, .numRegs = registers};
    const cudaOccDeviceState state = {.carveoutConfig = SHAREDMEM_CARVEOUT_DEFAULT};
    cudaOccResult result = {0};
    ck_assert_int_eq(
        cudaOccMaxActiveBlocksPerMultiprocessor(&result, &card, &kernel, &state, threads, shared),
        CUDA_OCC_SUCCESS);
    return result.activeBlocksPerMultiprocessor;
}

START_TEST(occupancy_is_that_of_the_card) {
    const void *kernel = (const void *)many_registers;
    struct cudaFuncAttributes attributes;
    sim.profile = _i;
    require_success(cudaFuncGetAttributes(&attributes, kernel));
    ck_assert(attributes.numRegs > 64 && attributes.numRegs <= 128);
    for (int threads = 8; threads <= attributes.maxThreadsPerBlock; threads += 24)
        for (size_t shared = 0; shared <= 48 << 10; shared += 97) {
            int blocks;
            require_success(
                cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, shared));
            const int expected = calculated_blocks(attributes.numRegs, threads, shared);
            if (blocks != expected)
                ck_abort_msg("%d threads, %zu bytes: %d blocks, not %d", threads, shared, blocks,
                             expected);
        }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, instructions_give_their_results, 0, 2 * COUNT_OF(kernels));
    tcase_add_loop_test(tests, misuses_are_faults, 0, MISUSES);
    tcase_add_loop_test(tests, occupancy_is_that_of_the_card, 0, SIM_PROFILES);
}
