/* Queues the kernels for sums that are packed, or that the ranks share by features. */
#include "gpu/state.h"

static shares_args shares_arguments(const gpu_state *self, const histogram_batch *batch) {
    return (shares_args){.grown = self->base.tree,
                         .batch = *batch,
                         .all_features = self->all_features,
                         .feature_count = self->job->layout->feature_count,
                         .pool = self->base.pool,
                         .shares = self->base.shares};
}

gbt_status gpu_move_windows(backend *base, const histogram_batch *batch, bool outward) {
    const gpu_state *self = gpu_of(base);
    feature_scatter *shares = &base->shares;
    const int64_t windows = rank_windows(&base->pool, batch);
    shares_args args = shares_arguments(self, batch);
    args.packing = packing_for(comm_size(self->job->comm), shares->g_bits, shares->h_bits);
    args.window_words = packed_words(args.packing, shares->width);
    args.parts = (int32_t)divide_up(shares->width, ROW_THREADS * ROWS_AT_ONCE);
    shares->rank_words = windows * args.window_words;
    if (!outward)
        return LAUNCH(&self->device, unpack_sums_kernel, windows * args.parts, ROW_THREADS, 0,
                      &args);
    return LAUNCH(&self->device, pack_sums_kernel, max_i32(shares->ranks, 1) * windows * args.parts,
                  ROW_THREADS, 0, &args);
}

gbt_status gpu_accept_candidates(backend *base, const histogram_batch *batch) {
    const shares_args args = shares_arguments(gpu_of(base), batch);
    return LAUNCH(&gpu_of(base)->device, accept_kernel,
                  divide_up(nodes_in_batch(batch), SEARCH_THREADS), SEARCH_THREADS, 0, &args);
}
