/* Queues the kernels that search a batch of histograms, and that pack it for other ranks. */
#include "gpu/state.h"

enum { WARPS_PER_BLOCK = SEARCH_THREADS / WARP };

static int32_t search_warps(const gpu *device) {
    return WARPS_PER_BLOCK * (int32_t)gpu_resident_blocks(device, (const void *)search_kernel,
                                                          SEARCH_THREADS,
                                                          WARPS_PER_BLOCK * sizeof(search_stage));
}

/* A feature gets shortlists if a warp would take longer over it than three launches do, and if they
 * are much shorter than the feature. */
static shortlists allocate_shortlists(const training_job *job, gpu *device) {
    enum { LEAST_BINS = 4096 };
    const bin_layout *layout = job->layout;
    shortlists lists = {.groups = (int32_t)divide_up(job->list_size, WARP) * WARP};
    const int64_t least = max_i64(LEAST_BINS, 2L * shortlist_room(lists.groups));
    int32_t *features = layout->most_categories >= least
                            ? ARENA_ARRAY(&device->host, int32_t, layout->feature_count)
                            : NULL;
    for (int32_t f = 0; features && f < layout->feature_count; f++) {
        const binned_feature *feature = &layout->features[f];
        if (feature->bins < least || !splits_by_runs(&job->rules, feature))
            continue;
        features[lists.count++] = f;
        lists.most_bins = max_i32(lists.most_bins, feature->bins);
        lists.segments += divide_up(feature->bins, SEGMENT_BINS);
    }
    if (lists.count == 0)
        return lists;
    const int64_t words = 2L * job->slots * lists.count * shortlist_words(lists.groups);
    lists.features = GPU_COPY(device, features, lists.count);
    lists.words = GPU_ARRAY(device, uint64_t, words);
    if (lists.words)
        device->allocation = gpu_clear(device, lists.words, (size_t)words * sizeof(uint64_t));
    return lists;
}

void gpu_allocate_search(gpu_state *stream, gpu *device) {
    stream->candidates =
        GPU_ARRAY(device, split, max_i64(search_warps(device), 2L * stream->job->slots));
    stream->lists = allocate_shortlists(stream->job, device);
}

/* Starts a warp for each task, as far as they run at once. A few get smaller blocks, to reach more
 * multiprocessors. */
static gbt_status launch_warps(const gpu *device, const void *kernel, const char *doing,
                               int64_t tasks, size_t warp_bytes, const search_args *args) {
    const int64_t each = max_i64(1, min_i64(tasks / device->multiprocessors, WARPS_PER_BLOCK));
    const int threads = (int)each * WARP;
    const size_t bytes = (size_t)each * warp_bytes;
    int64_t blocks = divide_up(tasks, each);
    if (blocks > device->multiprocessors)
        blocks = min_i64(blocks, gpu_resident_blocks(device, kernel, threads, bytes));
    return gpu_launch(device, kernel, doing, blocks, threads, bytes, args);
}

#define LAUNCH_WARPS(device, kernel, tasks, warp_bytes, args)                                      \
    launch_warps(device, (const void *)(kernel), "running " #kernel, tasks, warp_bytes, args)

static gbt_status make_shortlists(const gpu *device, const search_args *args) {
    const shortlists *lists = &args->lists;
    const int64_t nodes = nodes_in_batch(&args->batch);
    const int64_t keys = 2 * nodes * lists->count * shortlist_room(lists->groups);
    TRY(LAUNCH_WARPS(device, bound_categories_kernel, nodes * lists->segments, 0, args));
    TRY(LAUNCH_WARPS(device, gather_categories_kernel, nodes * lists->segments, 0, args));
    /* Lists are seldom half full. */
    return LAUNCH_WARPS(device, order_categories_kernel, keys / 2 * LANES_PER_KEY / WARP, 0, args);
}

gbt_status gpu_find_splits(backend *base, const histogram_batch *batch) {
    PHASE("search");
    const gpu_state *self = gpu_of(base);
    const search_args args = {.grown = self->base.tree,
                              .batch = *batch,
                              .layout = self->layout,
                              .all_features = self->all_features,
                              .pool = self->base.pool,
                              .shares = self->base.shares,
                              .max_depth = self->job->max_depth,
                              .warps = search_warps(&self->device),
                              .candidates = self->candidates,
                              .lists = self->lists};
    const int64_t nodes = nodes_in_batch(batch);
    const int64_t tasks = nodes * max_i32(self->layout.feature_count, 1);
    if (args.lists.count > 0)
        TRY(make_shortlists(&self->device, &args));
    TRY(LAUNCH_WARPS(&self->device, search_kernel, tasks, sizeof(search_stage), &args));
    return LAUNCH_WARPS(&self->device, settle_kernel, nodes, 0, &args);
}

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
