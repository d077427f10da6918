/* The CPU's side of a reduce-scatter: windows, in which packed jobs take half the room, and
 * candidates. */
#include "cpu/histogram/packed.h"

typedef struct moving {
    cpu_state *self;
    const histogram_batch *batch;
    bool outward;
} moving;

static bool packs(const cpu_state *self, const histogram_batch *batch, int32_t job) {
    return self->packed[job_in_batch(&self->base.tree, batch, job).built];
}

/* In words. */
static int64_t window_size(const cpu_state *self, const histogram_batch *batch, int32_t job) {
    const int64_t width = self->base.shares.width;
    return packs(self, batch, job) ? width + width % 2 : 2 * width;
}

static void move_wide(const moving *pass, gradient_sum *plane, int32_t rank, gradient_sum *window) {
    const backend *base = &pass->self->base;
    const bin_range bins = window_of(&base->shares, &base->pool, rank);
    memcpy(pass->outward ? window : plane + bins.first, pass->outward ? plane + bins.first : window,
           (size_t)bins.count * sizeof *window);
    if (pass->outward)
        memset(window + bins.count, 0, (size_t)(base->shares.width - bins.count) * sizeof *window);
}

/* Moves one plane of one job, for all ranks that it goes to. */
static void move_plane(void *context, int64_t task, int thread) {
    (void)thread;
    const moving *pass = context;
    const cpu_state *self = pass->self;
    const feature_scatter *shares = &self->base.shares;
    const histogram_pool *pool = &self->base.pool;
    const int32_t job = (int32_t)(task / pool->planes), plane = (int32_t)(task % pool->planes);
    const int32_t slot = pass->batch->first_slot + job;
    gradient_pair *window = (gradient_pair *)shares->windows + self->window_start[job] +
                            plane * window_size(self, pass->batch, job);
    if (!packs(self, pass->batch, job)) {
        for (int32_t rank = 0; rank < shares->ranks; rank++)
            if (pass->outward || rank == shares->rank)
                move_wide(pass, pool_plane(pool, slot, plane), rank,
                          (gradient_sum *)(window + rank * shares->rank_words));
        return;
    }
    for (int32_t f = 0; f < self->features->feature_count; f++) {
        const binned_feature *feature = &self->features->features[f];
        const int32_t owner = feature->first_bin / shares->step;
        if (pass->outward || owner == shares->rank)
            packed_move(self, feature, slot, plane,
                        window + owner * shares->rank_words + feature->first_bin % shares->step,
                        pass->outward);
    }
}

gbt_status cpu_move_windows(backend *base, const histogram_batch *batch, bool outward) {
    cpu_state *self = cpu_of(base);
    base->shares.rank_words = 0;
    for (int32_t job = 0; job < batch->jobs; job++) {
        self->window_start[job] = base->shares.rank_words;
        base->shares.rank_words += base->pool.planes * window_size(self, batch, job);
    }
    parallel_for(self->threads, rank_windows(&base->pool, batch), move_plane,
                 &(moving){self, batch, outward});
    return GBT_OK;
}

gbt_status cpu_accept_candidates(backend *base, const histogram_batch *batch) {
    cpu_state *self = cpu_of(base);
    const bin_layout *layout = self->job->layout;
    for (int64_t index = 0; index < nodes_in_batch(batch); index++) {
        const int32_t id = node_in_batch(&base->tree, batch, index).id;
        self->loads[id] = 0;
        for (int32_t rank = 0; rank < base->shares.ranks; rank++)
            self->loads[id] += *candidate_load(candidate_of(&base->shares, batch, rank, index));
        int32_t count;
        split *candidate = accept_candidate(&base->shares, &base->tree, layout->features,
                                            layout->feature_count, batch, index, &count);
        if (candidate)
            take_candidate_list(&base->tree, id, candidate, claim_list(&base->tree, count), count);
    }
    return GBT_OK;
}
