/* Queues the kernels that search a batch of histograms. */
#include "gpu/phase.h"
#include "gpu/search_kernels.h"
#include "gpu/state.h"

enum { WARPS_PER_BLOCK = SEARCH_THREADS / WARP };

struct gpu_search {
    split *candidates;
};

static int32_t search_warps(const gpu *device) {
    return WARPS_PER_BLOCK * (int32_t)gpu_resident_blocks(device, (const void *)search_kernel,
                                                          SEARCH_THREADS,
                                                          WARPS_PER_BLOCK * sizeof(search_stage));
}

void gpu_allocate_search(gpu_state *track, gpu *device, arena *host) {
    const int64_t candidates = max_i64(search_warps(device), 2L * track->job->slots);
    const struct gpu_search made = {GPU_ARRAY(device, split, candidates)};
    track->search = ARENA_ARRAY(host, struct gpu_search, 1);
    if (track->search)
        *track->search = made;
}

static search_args search_arguments(const gpu_state *self, const histogram_batch *batch) {
    return (search_args){.grown = self->base.tree,
                         .batch = *batch,
                         .layout = self->layout,
                         .all_features = self->all_features,
                         .pool = self->base.pool,
                         .shares = self->base.shares,
                         .max_depth = self->job->max_depth,
                         .warps = search_warps(&self->device),
                         .candidates = self->search->candidates};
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
