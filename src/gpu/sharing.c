/* Queues the kernels of a search that the ranks share by features. */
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
    gpu_state *self = gpu_of(base);
    shares_args args = shares_arguments(self, batch);
    args.outward = outward;
    args.parts = (int32_t)divide_up(base->shares.width, ROW_THREADS * ROWS_AT_ONCE);
    return LAUNCH(&self->device, windows_kernel,
                  windows_to_move(&base->shares, &base->pool, batch, outward) * args.parts,
                  ROW_THREADS, 0, &args);
}

gbt_status gpu_accept_offers(backend *base, const histogram_batch *batch) {
    const shares_args args = shares_arguments(gpu_of(base), batch);
    return LAUNCH(&gpu_of(base)->device, accept_kernel,
                  divide_up(nodes_in_batch(batch), SEARCH_THREADS), SEARCH_THREADS, 0, &args);
}
