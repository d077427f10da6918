/* Queues the kernels that search a batch of histograms. */
#include "gpu/phase.h"
#include "gpu/state.h"

enum { WARPS_PER_BLOCK = SEARCH_THREADS / WARP };

static search_args search_arguments(const gpu_state *self, const histogram_batch *batch) {
    return (search_args){.grown = self->base.tree,
                         .batch = *batch,
                         .layout = self->layout,
                         .all_features = self->all_features,
                         .feature_count = self->job->layout->feature_count,
                         .pool = self->base.pool,
                         .shares = self->base.shares,
                         .max_depth = self->job->max_depth,
                         .warps = search_warps(&self->device),
                         .candidates = self->candidates};
}

gbt_status gpu_find_splits(backend *base, const histogram_batch *batch) {
    PHASE("search");
    const gpu_state *self = gpu_of(base);
    const search_args args = search_arguments(self, batch);
    const int64_t nodes = nodes_in_batch(batch);
    const int64_t tasks = nodes * max_i32(self->layout.feature_count, 1);
    TRY(LAUNCH(&self->device, search_kernel, divide_up(min_i64(tasks, args.warps), WARPS_PER_BLOCK),
               SEARCH_THREADS, WARPS_PER_BLOCK * sizeof(search_stage), &args));
    return LAUNCH(&self->device, settle_kernel,
                  divide_up(min_i64(nodes, args.warps), WARPS_PER_BLOCK), SEARCH_THREADS, 0, &args);
}

gbt_status gpu_move_windows(backend *base, const histogram_batch *batch, bool outward) {
    gpu_state *self = gpu_of(base);
    search_args args = search_arguments(self, batch);
    args.outward = outward;
    args.parts = (int32_t)gpu_row_blocks(&self->device, base->shares.width);
    return LAUNCH(&self->device, windows_kernel,
                  windows_to_move(&base->shares, &base->pool, batch, outward) * args.parts,
                  ROW_THREADS, 0, &args);
}

gbt_status gpu_accept_offers(backend *base, const histogram_batch *batch) {
    const search_args args = search_arguments(gpu_of(base), batch);
    return LAUNCH(&gpu_of(base)->device, accept_kernel,
                  divide_up(nodes_in_batch(batch), SEARCH_THREADS), SEARCH_THREADS, 0, &args);
}
