/* Sums histograms by an allreduce, or by a reduce-scatter and a gather of the splits. */
#include "tree/grower.h"

enum {
    /* Fewer save less time than further calls take: bins of a histogram on the CPU, and bytes of a
     * batch on GPUs. */
    LEAST_SCATTERED_BINS = 4096,
    LARGE_BYTES = 512 << 10,
    LONE_JOBS = 64,             /* of a batch, for each thread */
    CACHED_BYTES = 256 << 10,   /* of a batch, for each rank and thread */
    PIECE_BYTES = 32 << 20,     /* of the windows and candidates of one exchange */
    OVERLAPPED_BYTES = 8 << 20, /* the least of a batch that is summed while the next is built */
    MOST_OVERLAPS = 4,
};

static bool is_large(const training_job *job, int32_t bins, int64_t jobs) {
    return job->queued && comm_size(job->comm) > 1 &&
           jobs * histogram_bytes(job, bins) >= LARGE_BYTES;
}

static int32_t step_of(const training_job *job, const bin_layout *features) {
    return (int32_t)divide_up(max_i32(features->total_bins, 1), comm_size(job->comm));
}

/* With `any_part`, it also holds for every sample of the features. */
static int32_t width_of(const training_job *job, const bin_layout *features, bool any_part) {
    const int32_t step = step_of(job, features);
    int32_t width = 0;
    for (int32_t f = 0; f < features->feature_count; f++) {
        const binned_feature *feature = &features->features[f];
        width = max_i32(width, (any_part ? step - 1 : feature->first_bin % step) + feature->bins);
    }
    return width;
}

/* The windows and candidates of all ranks, for one job. */
static int64_t scattered_bytes(const training_job *job, int32_t width) {
    return comm_size(job->comm) * (histogram_bytes(job, width) +
                                   2 * candidate_words(job->list_size) * (int64_t)sizeof(int64_t));
}

/* A ring sends those once, and an allreduce's histogram twice. A quarter must be saved, which few
 * features to a rank, or one with most of the bins, prevent. */
static bool scatters(const training_job *job, const bin_layout *features) {
    if (comm_size(job->comm) == 1 || features->feature_count == 0)
        return false;
    if (job->sums != SUMS_AUTO)
        return job->sums == SUMS_SCATTER;
    return (job->queued ? is_large(job, features->total_bins, job->slots)
                        : features->total_bins >= LEAST_SCATTERED_BINS) &&
           2 * scattered_bytes(job, width_of(job, features, false)) <=
               3 * histogram_bytes(job, features->total_bins);
}

int32_t summing_batch_jobs(const training_job *job) {
    if (job->queued || job->page_rows || job->sparse_by_columns)
        return INT32_MAX;
    if (comm_size(job->comm) == 1)
        return LONE_JOBS * job->place.threads;
    const int64_t bytes = (int64_t)CACHED_BYTES * comm_size(job->comm) * job->place.threads;
    const int64_t jobs = bytes / histogram_bytes(job, max_i32(job->layout->total_bins, 1));
    return (int32_t)max_i64(1, min_i64(jobs, INT32_MAX));
}

static int32_t piece_jobs(const training_job *job, int32_t width) {
    const int32_t jobs =
        min_i32(job->slots, job->batch_jobs ? job->batch_jobs : summing_batch_jobs(job));
    return (int32_t)max_i64(1, min_i64(jobs, PIECE_BYTES / scattered_bytes(job, width)));
}

int32_t summing_overlaps(const training_job *job, const backend *device, int32_t jobs) {
    if (!job->queued || comm_size(job->comm) == 1 || job->any_pages || device->next_stream)
        return 1;
    const int64_t batches = jobs * histogram_bytes(job, device->pool.bins) / OVERLAPPED_BYTES;
    return (int32_t)max_i64(1, min_i64(batches, min_i32(jobs, MOST_OVERLAPS)));
}

void summing_allocate(const training_job *job, backend_memory memory, feature_scatter *shares) {
    if (!scatters(job, job->layout) && !is_large(job, job->layout->total_bins, job->slots))
        return;
    const int32_t width = width_of(job, job->layout, job->samples_features);
    shares->list_size = job->list_size;
    shares->most_jobs = piece_jobs(job, width);
    const int64_t jobs = (int64_t)comm_size(job->comm) * shares->most_jobs;
    shares->room = jobs * histogram_planes_of(job) * width;
    shares->windows = ROOM(memory, gradient_sum, shares->room);
    shares->candidates = ROOM(memory, int64_t, 2 * jobs * candidate_words(job->list_size));
}

/* On GPUs a tree's first levels are summed whole. Their histograms serve any share later. */
void summing_plan(const training_job *job, const bin_layout *features, feature_scatter *shares) {
    shares->may_scatter = shares->windows && scatters(job, features);
    const bool waits = job->queued && job->sums == SUMS_AUTO;
    shares->ranks = shares->may_scatter && !waits ? comm_size(job->comm) : 0;
    shares->rank = shares->may_scatter ? comm_rank(job->comm) : 0;
    shares->step = step_of(job, features);
    shares->width = shares->may_scatter ? width_of(job, features, false) : features->total_bins;
    shares->g_bits = shares->h_bits = 0;
}

bool summing_wants_bounds(const training_job *job, const backend *device, int64_t jobs) {
    return job->queued && (device->shares.ranks || is_large(job, device->pool.bins, jobs));
}

/* No hessian is negative, so no later bin has more than its leaf. A second plane counts rows. */
void summing_bound(backend *device, const growing_tree *copy) {
    int64_t most = 1;
    for (const growing_node *node = copy->nodes; node < copy->nodes + copy->state->node_count;
         node++)
        if (!node->left)
            most = max_i64(most, max_i64(node->total.sum.h, node->total.rows));
    device->shares.g_bits = copy->state->g_bits;
    device->shares.h_bits = bits_for((double)most);
}

/* Sums a piece through the windows. If that scatters it, the piece is searched and settled too. */
static gbt_status exchange(const training_job *job, backend *device, const histogram_batch *piece) {
    const feature_scatter *shares = &device->shares;
    TRY(device->ops->move_windows(device, piece, true));
    TRY((shares->ranks ? comm_reduce_scatter : comm_allreduce)(
        job->comm, (int64_t *)shares->windows, shares->rank_words, "summing histograms"));
    TRY(device->ops->move_windows(device, piece, false));
    if (!shares->ranks)
        return GBT_OK;
    TRY(device->ops->find_splits(device, piece));
    TRY(comm_allgather_blocks(job->comm, shares->candidates,
                              nodes_in_batch(piece) * candidate_words(shares->list_size),
                              "comparing splits"));
    return device->ops->accept_candidates(device, piece);
}

/* In even pieces of up to `most_jobs`. */
static gbt_status in_pieces(const training_job *job, backend *device, const histogram_batch *batch,
                            int64_t most_jobs) {
    const int32_t jobs = (int32_t)divide_up(batch->jobs, divide_up(batch->jobs, most_jobs));
    for (int32_t done = 0; done < batch->jobs; done += jobs) {
        const histogram_batch piece = {batch->first_job + done, min_i32(batch->jobs - done, jobs),
                                       batch->first_slot + done, batch->subtract};
        TRY(exchange(job, device, &piece));
    }
    return GBT_OK;
}

gbt_status sum_and_search(const training_job *job, backend *device, const histogram_batch *batch) {
    feature_scatter *shares = &device->shares;
    const histogram_pool *pool = &device->pool;
    const bool large = is_large(job, pool->bins, batch->jobs);
    if (large && shares->may_scatter)
        shares->ranks = comm_size(job->comm);
    if (shares->ranks)
        return in_pieces(job, device, batch, shares->most_jobs);
    if (large && shares->g_bits)
        TRY(in_pieces(job, device, batch, shares->room / pool->planes / pool->bins));
    else
        TRY(comm_allreduce(job->comm, (int64_t *)pool_plane(pool, batch->first_slot, 0),
                           batch->jobs * histogram_bytes(job, pool->bins) /
                               (int64_t)sizeof(int64_t),
                           "summing histograms"));
    return device->ops->find_splits(device, batch);
}
