/* Builds, subtracts and searches packed histograms. */
#include "cpu/packed.h"

void packed_plan_tree(cpu_state *self, pair_excess excess) {
    const double room = INT32_MAX, narrow = 1 << NARROW_BITS;
    const double rows = fmax(room / (narrow + excess.most), (room - excess.sum) / narrow);
    const bool alone = comm_size(self->job->comm) == 1 && !self->job->page_rows;
    self->most_packed_rows = alone ? (int32_t)fmin(rows, LISTED_ROWS) : -1;
}

/* A job that subtracts goes by the parent's rows, so all below a packed node are packed. */
bool packed_plan_job(cpu_state *self, const histogram_job *job) {
    const bool packs = rows_under_job(self, job) <= self->most_packed_rows;
    self->packed[job->built] = packs;
    if (job->derived >= 0)
        self->packed[job->derived] = packs;
    return packs;
}

packed_search packed_begin(cpu_state *self, const histogram_job *job,
                           const thread_scratch *scratch) {
    const int32_t depth = self->base.tree.nodes[job->built].depth, most = self->job->max_depth;
    packed_search work = {self, *job, scratch, most == 0 || depth + 1 < most, no_split(), no_split()};
    packed_end(&work);
    return work;
}

void packed_end(packed_search *work) {
    cpu_propose_both(work->self, &work->job, &work->built, &work->derived);
}

static gradient_pair *in_pool(const cpu_state *self, int32_t slot, int32_t plane,
                              const binned_feature *feature) {
    char *place = (char *)(pool_plane(&self->base.pool, slot, plane) + feature->first_bin);
    return (gradient_pair *)(place + -(uintptr_t)place % 64);
}

static void search(const packed_search *work, int32_t node, int32_t slot,
                   const binned_feature *feature, const gradient_pair *sums, split *best) {
    const cpu_state *self = work->self;
    const packed_bins bins = {sums,
                              self->base.pool.planes > 1 ? in_pool(self, slot, 1, feature) : NULL};
    split_search search;
    if (begin_search(&self->base.tree, node, feature, &search))
        self->loops->search_packed(best, &search, bins, feature->bins, work->scratch->search);
}

/* The parent's running sums, which are made in `room` if it wasn't packed itself. */
static const gradient_pair *parent_sums(const packed_search *work, const binned_feature *feature,
                                        int32_t plane, gradient_pair *room) {
    const cpu_state *self = work->self;
    if (self->packed[self->base.tree.nodes[work->job.built].parent])
        return in_pool(self, work->job.derived_slot, plane, feature);
    const gradient_sum *wide =
        pool_plane(&self->base.pool, work->job.derived_slot, plane) + feature->first_bin;
    gradient_pair sum = 0;
    for (int32_t b = 0; b < packed_length(feature->bins); b++)
        room[b] = sum += b < feature->bins ? narrow_pair(wide[b]) : 0;
    return room;
}

void packed_take(packed_search *work, const binned_feature *feature, int32_t plane,
                 gradient_pair *narrow) {
    const cpu_state *self = work->self;
    const histogram_job *job = &work->job;
    const bool kept = work->kept || plane > 0;
    alignas(64) gradient_pair room[2][NARROW_CODES];
    gradient_pair *built = kept ? in_pool(self, job->built_slot, plane, feature) : room[0];
    narrow[feature->bins] = 0; /* missing */
    self->loops->run_up(narrow, feature->bins, built);
    if (plane == 0)
        search(work, job->built, job->built_slot, feature, built, &work->built);
    if (job->derived < 0)
        return;
    gradient_pair *derived = kept ? in_pool(self, job->derived_slot, plane, feature) : room[1];
    self->loops->subtract_packed(derived, parent_sums(work, feature, plane, room[1]), built,
                                 feature->bins);
    if (plane == 0)
        search(work, job->derived, job->derived_slot, feature, derived, &work->derived);
}
