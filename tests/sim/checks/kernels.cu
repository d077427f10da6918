/* Kernels that test the simulator. Unless it says otherwise, each leaves 1 in values[0], which
 * begins as 0. */
#include "sim/checks/kernels.h"

#define ALL_LANES 0xFFFFFFFFU

KERNEL(use_intrinsics, intrinsics_args, THREADS) {
    int me = (int)(threadIdx.y * blockDim.x + threadIdx.x);
    lane_results *mine = &args.lanes[me];
    mine->down = __shfl_down_sync(ALL_LANES, me + 0.5, 3);
    mine->up = __shfl_up_sync(ALL_LANES, me * -((int64_t)1 << 40), 2);
    mine->across = __shfl_xor_sync(ALL_LANES, (float)me, 5);
    mine->picked = __shfl_sync(ALL_LANES, __shfl_sync(ALL_LANES, -me, 7), 0);
    mine->in_group = __shfl_sync(ALL_LANES, me, 9, 8);
    mine->in_half = __shfl_xor_sync(me % 32 < 16 ? 0xFFFFU : 0xFFFF0000U, me, 1);
    mine->ballot = __ballot_sync(ALL_LANES, me % 4 == 1);
    mine->alike = __match_any_sync(ALL_LANES, (uint64_t)(me / 8) << 32);
    atomicAdd(args.total, (unsigned long long)__popc(mine->alike) << 32);
    atomicMax(&args.extremes[0], 40 - me);
    atomicOr(&args.extremes[1], 1 << me % 5);
    atomicMin(&args.extremes[2], 40 - me);
    if (atomicCAS(&args.extremes[3], 0, me + 1) == 0)
        atomicExch(&args.extremes[3], atomicAdd(&args.extremes[4], 1) + 1);
    mine->bytes = __byte_perm(0x33221100U, 0x77665544U, 0x0742U);
    mine->voters = __syncthreads_count(me % 3 == 0) + 100 * __syncthreads_or(me == THREADS);
    mine->any = __any_sync(ALL_LANES, me == 3);
    mine->all = __all_sync(ALL_LANES, me != 3);
    mine->leading_zeros = __clz(me);
}

DEVICE int strided_place(const stride_args *args) {
    return (int)threadIdx.x * args->stride % VALUES;
}

/* Writes nothing, as the values are zero. */
KERNEL(read_global, stride_args, THREADS) {
    int sum = 0;
    for (int i = 0; i < args.repeats; i++)
        sum += args.values[strided_place(&args) + i];
    if (sum != 0)
        args.values[0] = sum;
}

KERNEL(copy_vectors, stride_args, THREADS) {
    int4 *vectors = (int4 *)args.values;
    const int4 loaded = vectors[threadIdx.x];
    vectors[THREADS + threadIdx.x] = make_int4(loaded.w, loaded.z, loaded.y, loaded.x);
}

KERNEL(add_global, stride_args, THREADS) {
    for (int i = 0; i < args.repeats; i++)
        atomicAdd(&args.values[strided_place(&args)], 1);
}

/* One warp writes, and then both read a single word. */
KERNEL(write_shared, stride_args, THREADS) {
    SHARED(int, staged);
    if (threadIdx.x < 32)
        staged[strided_place(&args)] = 1;
    __syncthreads();
    args.values[threadIdx.x] = staged[0];
}

KERNEL(add_shared, stride_args, THREADS) {
    SHARED(int, staged);
    for (int i = 0; i < args.repeats; i++)
        atomicAdd(&staged[strided_place(&args)], 1);
}

KERNEL(shuffle_in_turns, stride_args, THREADS) {
    if ((int)blockIdx.x >= args.stride)
        return;
    int passed = 0;
    for (int i = 0; threadIdx.x < 32 && i < args.repeats; i++)
        passed = __shfl_xor_sync(ALL_LANES, passed, 1);
    __syncthreads();
    for (int i = 0; threadIdx.x >= 32 && i < args.repeats; i++)
        passed = __shfl_xor_sync(ALL_LANES, passed, 1);
    if (passed != 0)
        args.values[0] = passed;
}

/* values[1 + thread] is the thread's place in the order of running. */
KERNEL(record_order, check_args, THREADS) {
    unsigned block = blockIdx.y * gridDim.x + blockIdx.x;
    args.values[1 + block * blockDim.x + threadIdx.x] = atomicAdd(&args.values[0], 1);
}

/* Adds the number of threads to values[0]. */
KERNEL(sum_by_shuffles, check_args, 1024) {
    SHARED(int, sums);
    int sum = 1;
#pragma unroll
    for (int step = 16; step > 0; step /= 2)
        sum += __shfl_xor_sync(ALL_LANES, sum, step);
    if (threadIdx.x % 32 == 0)
        sums[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x < blockDim.x / 32)
        atomicAdd(&args.values[0], sums[threadIdx.x]);
}

KERNEL(increment, check_args, THREADS) {
    args.values[threadIdx.x]++;
}

DEVICE void count(int *counter, int amount, bool plainly) {
    if (plainly)
        *counter += amount;
    else
        atomicAdd(counter, amount);
}

KERNEL(count_threads, check_args, THREADS) {
    count(args.values, threadIdx.x == 0 ? THREADS : -1, args.bug);
}

/* Runs on two blocks. */
KERNEL(count_blocks, check_args, THREADS) {
    if (threadIdx.x == 0)
        count(args.values, blockIdx.x ? 3 : -2, args.bug);
}

DEVICE void count_through_shared(int *result, bool clear, bool wait) {
    SHARED(int, counter);
    if (threadIdx.x == 0 && clear)
        *counter = 0;
    if (wait)
        __syncthreads();
    atomicAdd(counter, 1);
    __syncthreads();
    if (threadIdx.x == 0)
        *result = *counter / THREADS;
}

KERNEL(count_in_shared, check_args, THREADS) {
    count_through_shared(args.values, !args.bug, true);
}

KERNEL(count_after_clearing, check_args, THREADS) {
    count_through_shared(args.values, true, !args.bug);
}

KERNEL(reverse_block, check_args, THREADS) {
    SHARED(int, staged);
    staged[threadIdx.x] = THREADS - (int)threadIdx.x;
    if (args.bug)
        __syncwarp();
    else
        __syncthreads();
    args.values[threadIdx.x] = staged[THREADS - 1 - threadIdx.x];
}

/* A shuffle makes lanes wait for each other, but doesn't order their memory accesses. */
KERNEL(swap_lanes, check_args, THREADS) {
    SHARED(int, staged);
    unsigned pair = 3U << (threadIdx.x % 32 / 2 * 2);
    staged[threadIdx.x] = (int)threadIdx.x;
    int zero = __shfl_sync(ALL_LANES, 0, 0);
    if (!args.bug)
        __syncwarp(pair);
    args.values[threadIdx.x] = staged[threadIdx.x ^ 1] + zero;
}

/* All read a word and then one writes it: every reader must be remembered, not only the last. */
KERNEL(overwrite_after_reading, check_args, THREADS) {
    int seen = args.values[0];
    if (args.bug)
        __syncwarp();
    else
        __syncthreads();
    if (atomicAdd(&args.values[1], 1) == THREADS - 1)
        args.values[0] = seen + 1;
}

KERNEL(write_bytes_apart, check_args, THREADS) {
    uint8_t *bytes = (uint8_t *)args.values;
    bytes[args.bug ? threadIdx.x / 2 : threadIdx.x] += threadIdx.x == 0;
}

KERNEL(skip_barrier, check_args, THREADS) {
    if (args.bug && threadIdx.x >= THREADS - 3)
        return;
    __syncthreads();
    args.values[threadIdx.x] = 1;
}

KERNEL(split_barrier, check_args, THREADS) {
    if (args.bug && threadIdx.x < 32) {
        __syncthreads();
        return;
    }
    __syncthreads();
    args.values[threadIdx.x] = 1;
}

KERNEL(shuffle_half_warp, check_args, THREADS) {
    if (threadIdx.x < 16)
        args.values[threadIdx.x] = __shfl_sync(args.bug ? ALL_LANES : 0xFFFFU, (int)threadIdx.x, 1);
}

KERNEL(overrun_global, check_args, THREADS) {
    for (int i = (int)threadIdx.x; i < VALUES + args.bug; i += THREADS)
        args.values[i] = 1;
}

/* Runs with an int of shared memory for each thread. */
KERNEL(overrun_shared, check_args, THREADS) {
    SHARED(int, staged);
    staged[threadIdx.x + args.bug] = 1;
    args.values[threadIdx.x] = 1;
}

KERNEL(overrun_by_memset, check_args, THREADS) {
    if (threadIdx.x != 0)
        return;
    memset(args.values, 0, sizeof(int) * (size_t)(VALUES + args.bug));
    args.values[0] = 1;
}

typedef struct quad {
    alignas(16) int parts[4];
} quad;

KERNEL(load_vector, check_args, THREADS) {
    quad loaded = *(const quad *)(args.values + (args.bug ? 130 : 128));
    args.values[threadIdx.x] = 1 + loaded.parts[0] + loaded.parts[3];
}
