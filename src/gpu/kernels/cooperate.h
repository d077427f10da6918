/* Sums and scans over a warp or a block, for kernels. Every lane or thread must take part. */
#ifndef GBT_GPU_KERNELS_COOPERATE_H
#define GBT_GPU_KERNELS_COOPERATE_H

#include "gpu/kernels/kernel.h"
#include "tree/gradient_units.h"

#define ALL_LANES 0xFFFFFFFFU

/* for (int64_t row = grid_thread(); row < rows; row += grid_threads()) */
DEVICE int64_t grid_thread(void) {
    return (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
}

DEVICE int64_t grid_threads(void) {
    return (int64_t)gridDim.x * blockDim.x;
}

DEVICE int lane_id(void) {
    return (int)threadIdx.x % WARP;
}

DEVICE unsigned lanes_below(void) {
    return (1U << lane_id()) - 1;
}

/* Returns the total before. */
DEVICE int64_t atomic_add_i64(int64_t *total, int64_t value) {
    return (int64_t)atomicAdd((unsigned long long *)total, (unsigned long long)value);
}

DEVICE void atomic_add_sum(gradient_sum *total, gradient_sum value) {
    atomic_add_i64(&total->g, value.g);
    atomic_add_i64(&total->h, value.h);
}

/* The sum over the lanes below this one; `total` receives that over all. */
DEVICE int64_t warp_scan(int64_t value, int64_t *total) {
    int64_t running = value;
    for (int step = 1; step < WARP; step *= 2) {
        int64_t below = __shfl_up_sync(ALL_LANES, running, step);
        running = wrapping_plus(running, lane_id() >= step ? below : 0);
    }
    *total = __shfl_sync(ALL_LANES, running, WARP - 1);
    return wrapping_minus(running, value);
}

DEVICE int64_t warp_sum(int64_t value) {
    for (int step = 1; step < WARP; step *= 2)
        value += __shfl_xor_sync(ALL_LANES, value, step);
    return value;
}

DEVICE uint64_t warp_min(uint64_t value) {
    for (int step = 1; step < WARP; step *= 2) {
        uint64_t other = __shfl_xor_sync(ALL_LANES, value, step);
        value = other < value ? other : value;
    }
    return value;
}

DEVICE float warp_max(float value) {
    for (int step = 1; step < WARP; step *= 2)
        value = at_least(value, __shfl_xor_sync(ALL_LANES, value, step));
    return value;
}

/* The sum over the threads below this one; `total` receives that over the block. */
DEVICE int64_t block_scan(int64_t value, int64_t *total, scan_space *space) {
    int warp = (int)threadIdx.x / WARP;
    int64_t in_warp, before = warp_scan(value, &in_warp);
    if (lane_id() == 0)
        space->warp_sums[warp] = in_warp;
    __syncthreads();
    *total = 0;
    for (int w = 0; w < (int)blockDim.x / WARP; w++) {
        before += w < warp ? space->warp_sums[w] : 0;
        *total += space->warp_sums[w];
    }
    __syncthreads();
    return before;
}

#endif
