/* Builds, subtracts and searches packed histograms. */
#include "cpu/histogram/packed.h"

/* A job goes by the parent's rows unless a lone rank builds each node, so all below a packed node
 * are packed. */
bool packed_plan_job(cpu_state *self, const histogram_job *job) {
    const int32_t parent = self->base.tree.nodes[job->built].parent;
    /* Batches are whole levels as soon as one rank has a GPU or pages. */
    const bool ranks_may_pack = self->base.shares.ranks && self->job->batch_jobs < INT32_MAX;
    const bool packs =
        self->alone
            ? !self->job->page_rows && load_packs(packed_load(self, rows_under_job(self, job)))
            : ranks_may_pack && parent >= 0 && load_packs(self->loads[parent]);
    if (packs)
        note_path(PATH_PACKED_NODES);
    self->packed[job->built] = packs;
    if (job->derived >= 0)
        self->packed[job->derived] = packs;
    return packs;
}

static gradient_pair *packed_in_pool(const cpu_state *self, int32_t slot, int32_t plane,
                                     const binned_feature *feature) {
    char *place = (char *)(pool_plane(&self->base.pool, slot, plane) + feature->first_bin);
    return (gradient_pair *)(place + -(uintptr_t)place % 64);
}

static void search(const job_search *work, int32_t node, int32_t slot,
                   const binned_feature *feature, const gradient_pair *sums, split *best) {
    const cpu_state *self = work->self;
    const packed_bins bins = {
        sums, self->base.pool.planes > 1 ? packed_in_pool(self, slot, 1, feature) : NULL};
    split_search search;
    if (begin_search(&self->base.tree, node, feature, &search))
        self->loops->search_packed(best, &search, bins, feature->bins, work->scratch->search);
}

/* The parent's running sums, which are made in `room` if it wasn't packed itself. */
static const gradient_pair *parent_sums(const job_search *work, const binned_feature *feature,
                                        int32_t plane, gradient_pair *room) {
    const cpu_state *self = work->self;
    if (self->packed[self->base.tree.nodes[work->job.built].parent])
        return packed_in_pool(self, work->job.derived_slot, plane, feature);
    const gradient_sum *wide =
        pool_plane(&self->base.pool, work->job.derived_slot, plane) + feature->first_bin;
    gradient_pair sum = 0;
    for (int32_t b = 0; b < packed_length(feature->bins); b++)
        room[b] = sum += b < feature->bins ? narrow_pair(wide[b]) : 0;
    return room;
}

/* Whether the nodes' sums are needed again: for their children, or as the counts of plane 0. */
static bool is_kept(const job_search *work, int32_t plane) {
    const int32_t most = work->self->job->max_depth;
    return plane > 0 || most == 0 || work->self->base.tree.nodes[work->job.built].depth + 1 < most;
}

static void finish(job_search *work, const binned_feature *feature, int32_t plane,
                   const gradient_pair *built) {
    const cpu_state *self = work->self;
    const histogram_job *job = &work->job;
    if (plane == 0)
        search(work, job->built, job->built_slot, feature, built, &work->built);
    if (job->derived < 0)
        return;
    alignas(64) gradient_pair room[NARROW_CODES];
    gradient_pair *derived =
        is_kept(work, plane) ? packed_in_pool(self, job->derived_slot, plane, feature) : room;
    self->loops->subtract(derived, parent_sums(work, feature, plane, room), built,
                          packed_length(feature->bins));
    if (plane == 0)
        search(work, job->derived, job->derived_slot, feature, derived, &work->derived);
}

void packed_take(job_search *work, const binned_feature *feature, int32_t plane,
                 gradient_pair *narrow) {
    const cpu_state *self = work->self;
    alignas(64) gradient_pair room[NARROW_CODES];
    gradient_pair *built = self->alone && !is_kept(work, plane)
                               ? room
                               : packed_in_pool(self, work->job.built_slot, plane, feature);
    narrow[feature->bins] = 0; /* missing */
    self->loops->run_up(narrow, feature->bins, built);
    if (self->alone)
        finish(work, feature, plane, built);
}

void packed_search(job_search *work, const binned_feature *feature) {
    for (int32_t plane = work->self->base.pool.planes - 1; plane >= 0; plane--)
        finish(work, feature, plane,
               packed_in_pool(work->self, work->job.built_slot, plane, feature));
}

/* The words are running sums if the feature is packable. */
void packed_move(const cpu_state *self, const binned_feature *feature, int32_t slot, int32_t plane,
                 gradient_pair *words, bool outward) {
    const int32_t bins = feature->bins;
    if (is_packable(self, feature)) {
        gradient_pair *sums = packed_in_pool(self, slot, plane, feature);
        memcpy(outward ? words : sums, outward ? sums : words, (size_t)bins * sizeof *sums);
        for (int32_t b = bins; !outward && b < packed_length(bins); b++)
            sums[b] = words[bins - 1];
        return;
    }
    gradient_sum *wide = pool_plane(&self->base.pool, slot, plane) + feature->first_bin;
    for (int32_t b = 0; outward && b < bins; b++)
        words[b] = narrow_pair(wide[b]);
    for (int32_t b = 0; !outward && b < bins; b++)
        wide[b] = narrow_sum(words[b]);
}
