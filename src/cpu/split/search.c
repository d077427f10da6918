/* Searches histograms for splits on the CPU, and expands the nodes. */
#include "cpu/histogram/packed.h"

/* Features are searched in groups of about this many bins: a task of some microseconds. */
enum { GROUP_BINS = 4096 };

void cpu_group_features(cpu_state *self) {
    const bin_layout *layout = self->features;
    self->search_groups = 0;
    for (int32_t f = 0, room = 0; f < pooled_features(self); f++) {
        if (!owns_feature(&self->base.shares, &layout->features[f]))
            continue;
        if (room <= 0) {
            self->group_start[self->search_groups++] = f;
            room = GROUP_BINS;
        }
        room -= layout->features[f].bins;
    }
    self->group_start[self->search_groups] = pooled_features(self);
}

static void search_one_hot(split *best, const split_search *search, feature_bins bins,
                           int32_t count) {
    gradient_stats present = no_rows();
    for (int32_t b = 0; b < count; b++)
        present = stats_plus(present, bin_stats(bins, b));
    for (int32_t b = 0; b < count; b++)
        consider_one_hot(best, search, b, bin_stats(bins, b), present);
}

static const feature_bins none = {NULL, NULL};

/* `slot` is -1 if the feature bypasses the pool. */
static void search_feature(const job_search *work, int32_t node, int32_t slot,
                           const binned_feature *feature, split *best) {
    const cpu_state *self = work->self;
    split_search search;
    if (!begin_search(&self->base.tree, node, feature, &search))
        return;
    const feature_bins bins =
        slot < 0 ? none : pooled_bins(&self->base.pool, slot, feature->first_bin);
    if (!bins.sums || splits_by_runs(search.rules, feature))
        cpu_search_runs(self, node, feature, bins, &search, best, work->scratch);
    else if (!feature->categorical)
        self->loops->search_thresholds(best, &search, bins, feature->bins, work->scratch->search);
    else
        search_one_hot(best, &search, bins, feature->bins);
}

void cpu_propose(cpu_state *self, int32_t node, split *candidate) {
    pthread_mutex_t *lock = &self->locks[node % LOCKS];
    pthread_mutex_lock(lock);
    keep_better(&self->base.tree.nodes[node].split, candidate);
    *candidate = self->base.tree.nodes[node].split;
    pthread_mutex_unlock(lock);
}

void cpu_share_splits(job_search *work) {
    cpu_propose(work->self, work->job.built, &work->built);
    if (work->job.derived >= 0)
        cpu_propose(work->self, work->job.derived, &work->derived);
}

/* The higher the score to beat, the more features are passed over at a glance. */
job_search cpu_begin_search(cpu_state *self, const histogram_job *job,
                            const thread_scratch *scratch) {
    job_search work = {self, *job, scratch, no_split(), no_split()};
    cpu_share_splits(&work);
    return work;
}

typedef struct searching {
    cpu_state *self;
    const histogram_batch *batch;
} searching;

static void search_wide(job_search *work, const binned_feature *feature) {
    const cpu_state *self = work->self;
    const histogram_job *job = &work->job;
    const histogram_pool *pool = &self->base.pool;
    const bool pooled = !cpu_bypasses_pool(self, job, feature);
    search_feature(work, job->built, pooled ? job->built_slot : -1, feature, &work->built);
    if (job->derived < 0)
        return;
    for (int32_t plane = 0; pooled && plane < pool->planes; plane++) {
        uint64_t *rest =
            (uint64_t *)(pool_plane(pool, job->derived_slot, plane) + feature->first_bin);
        const gradient_sum *taken = pool_plane(pool, job->built_slot, plane) + feature->first_bin;
        self->loops->subtract(rest, rest, (const uint64_t *)taken, 2L * feature->bins);
    }
    search_feature(work, job->derived, pooled ? job->derived_slot : -1, feature, &work->derived);
}

/* Subtracts and searches feature by feature, while the bins are in the cache. */
static void search_group(void *context, int64_t task, int thread) {
    const searching *pass = context;
    cpu_state *self = pass->self;
    const int32_t group = (int32_t)(task % self->search_groups);
    const histogram_job job =
        job_in_batch(&self->base.tree, pass->batch, (int32_t)(task / self->search_groups));
    job_search work = {0};
    for (int32_t f = self->group_start[group]; f < self->group_start[group + 1]; f++) {
        const binned_feature *feature = &self->features->features[f];
        const bool packed = self->packed[job.built] && is_packable(self, feature);
        if (!owns_feature(&self->base.shares, feature) || (packed && self->alone))
            continue;
        if (!work.self)
            work = cpu_begin_search(self, &job, &self->scratch[thread]);
        if (packed)
            packed_search(&work, feature);
        else
            search_wide(&work, feature);
    }
    if (work.self)
        cpu_share_splits(&work);
}

static void settle(void *context, int64_t index, int thread) {
    const searching *pass = context;
    const cpu_state *self = pass->self;
    const growing_tree *grown = &self->base.tree;
    const feature_scatter *shares = &self->base.shares;
    const searched_node searched = node_in_batch(grown, pass->batch, index);
    const growing_node *node = &grown->nodes[searched.id];
    const binned_feature *features = self->job->layout->features;
    settle_node(grown, features, searched.id, searched.slot);
    split *candidate =
        shares->ranks ? candidate_of(shares, pass->batch, shares->rank, index) : NULL;
    if (candidate) {
        *candidate = node->split;
        *candidate_load(candidate) =
            (float)packed_load(self, self->partition.sampled_rows[searched.id]);
    }
    if (!node->splits || !features[node->split.feature].categorical)
        return;
    const binned_feature *feature = &features[node->split.feature];
    const int32_t count = categories_to_list(grown, feature, searched.id);
    if (!candidate)
        place_list(grown, searched.id, claim_list(grown, count), count);
    const histogram_job job =
        job_in_batch(grown, pass->batch, (int32_t)(pass->batch->subtract ? index / 2 : index));
    const feature_bins bins = pooled_bins(&self->base.pool, searched.slot, node->split.first_bin);
    cpu_list_categories(self, searched.id, feature,
                        cpu_bypasses_pool(self, &job, feature) ? none : bins,
                        candidate ? candidate_list(candidate) : node_list(grown, searched.id),
                        candidate ? count : node->listed, &self->scratch[thread]);
}

gbt_status cpu_find_splits(backend *base, const histogram_batch *batch) {
    cpu_state *self = cpu_of(base);
    searching pass = {self, batch};
    parallel_for(self->threads, (int64_t)batch->jobs * self->search_groups, search_group, &pass);
    if (self->columns)
        cpu_search_columns(self, batch);
    bool long_lists = self->job->layout->most_categories > NARROW_CODES;
    parallel_for(long_lists ? self->threads : 1, nodes_in_batch(batch), settle, &pass);
    return GBT_OK;
}

gbt_status cpu_expand_nodes(backend *base, expansion which) {
    tree_state *state = base->tree.state;
    int32_t children = 0;
    for (int32_t i = 0; i < candidate_count(state, which); i++) {
        int32_t id = candidate_node(state, which, i);
        if (!base->tree.nodes[id].splits)
            continue;
        if (state->node_count + children < base->tree.capacity)
            expand_node(&base->tree, id, state->node_count + children);
        children += 2;
    }
    advance_level(&base->tree, children);
    return GBT_OK;
}
