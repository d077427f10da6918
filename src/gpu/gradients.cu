/* Gradients on a GPU. They are computed twice, to count and to round, which moves fewer bytes than
 * keeping them in between. */
#include "gpu/cooperate.h"
#include "gpu/growth_kernels.h"

KERNEL(census_kernel, gradient_args, ROW_THREADS) {
    SHARED(uint32_t, counts);
    for (unsigned i = threadIdx.x; i < CENSUS_WORDS; i += blockDim.x)
        counts[i] = 0;
    __syncthreads();
    for (int64_t row = grid_thread(); row < args.rows.count; row += grid_threads()) {
        gradient value = row_gradient(&args.rows, row, args.output);
        atomicAdd(&counts[exponent_of(value.g)], 1U);
        atomicAdd(&counts[EXPONENTS + exponent_of(value.h)], 1U);
    }
    __syncthreads();
    for (unsigned i = threadIdx.x; i < CENSUS_WORDS; i += blockDim.x)
        if (counts[i])
            atomic_add_i64(&args.census[i], counts[i]);
}

KERNEL(plant_kernel, gradient_args, 1) {
    plant_tree(&args.grown, &args.rules, args.census);
}

KERNEL(round_kernel, gradient_args, ROW_THREADS) {
    SHARED(scan_space, space);
    const unit_scale g_scale = args.grown.state->g_scale, h_scale = args.grown.state->h_scale;
    gradient_sum own = {0, 0}, in_block;
    for (int64_t row = grid_thread(); row < args.rows.count; row += grid_threads()) {
        gradient_pair pair = pair_of(row_gradient(&args.rows, row, args.output), g_scale, h_scale);
        args.pairs[row] = pair;
        args.node_of_row[row] = 0;
        own = sum_plus(own, pair_sum(pair));
    }
    block_scan(own.g, &in_block.g, space);
    block_scan(own.h, &in_block.h, space);
    if (threadIdx.x == 0)
        atomic_add_sum(&args.grown.nodes[0].total, in_block);
}
