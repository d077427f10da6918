/* Searches histograms for splits on the CPU, and expands the nodes. */
#include "base/sort.h"
#include "cpu/state.h"

/* Features are searched in groups of about this many bins: a task of some microseconds. */
enum { GROUP_BINS = 4096 };

void cpu_allocate_search(cpu_state *self) {
    const bin_layout *layout = self->job->layout;
    self->group_start = ARENA_ARRAY(&self->memory, int32_t, (int64_t)layout->feature_count + 1);
    int32_t most_bins = 0;
    for (int32_t f = 0; f < layout->feature_count; f++)
        most_bins = max_i32(most_bins, layout->features[f].bins);
    for (int thread = 0; thread < self->threads; thread++)
        self->scratch[thread].search = ARENA_ARRAY(&self->memory, int64_t, 4 * (int64_t)most_bins);
}

void cpu_group_features(cpu_state *self) {
    const bin_layout *layout = self->features;
    self->search_groups = 0;
    for (int32_t f = 0, room = 0; f < layout->feature_count; room -= layout->features[f++].bins) {
        if (room <= 0) {
            self->group_start[self->search_groups++] = f;
            room = GROUP_BINS;
        }
    }
    self->group_start[self->search_groups] = layout->feature_count;
}

static void search_one_hot(split *best, const split_search *search, feature_bins bins,
                           int32_t count) {
    tally present = no_rows();
    for (int32_t b = 0; b < count; b++)
        present = tally_plus(present, bin_tally(bins, b));
    for (int32_t b = 0; b < count; b++)
        consider_one_hot(best, search, b, bin_tally(bins, b), present);
}

static void search_runs(split *best, const split_search *search, feature_bins bins, int32_t count,
                        uint64_t *keys) {
    int32_t present = 0;
    for (int32_t b = 0; b < count; b++) {
        keys[present] = (uint64_t)b;
        present += bins.sums[b].h != 0;
    }
    for (int32_t i = 0; i < present; i++)
        keys[i] = category_key(search->rules, bins.sums[keys[i]], (int32_t)keys[i]);
    sort_by_high_half(keys, keys + count, present);
    for (int from_end = 0; from_end < 2; from_end++) {
        tally run = no_rows();
        for (int32_t n = 1; n <= min_i32(present, search->rules->max_cat_threshold); n++) {
            uint64_t key = keys[from_end ? present - n : n - 1];
            run = tally_plus(run, bin_tally(bins, (int32_t)(uint32_t)key));
            consider_run(best, search, n, from_end, key, run);
        }
    }
}

static void search_feature(const cpu_state *self, int32_t node, const binned_feature *feature,
                           feature_bins bins, split *best, int64_t *scratch) {
    split_search search;
    if (!begin_search(&self->base.tree, node, feature, &search))
        return;
    if (!feature->categorical)
        self->loops->search_thresholds(best, &search, bins, feature->bins, scratch);
    else if (splits_by_runs(search.rules, feature))
        search_runs(best, &search, bins, feature->bins, (uint64_t *)scratch);
    else
        search_one_hot(best, &search, bins, feature->bins);
}

static void offer(cpu_state *self, int32_t node, const split *candidate) {
    pthread_mutex_t *lock = &self->locks[node % LOCKS];
    pthread_mutex_lock(lock);
    keep_better(&self->base.tree.nodes[node].split, candidate);
    pthread_mutex_unlock(lock);
}

typedef struct searching {
    cpu_state *self;
    const histogram_batch *batch;
} searching;

/* Subtracts and searches feature by feature, while the bins are in the cache. */
static void search_group(void *context, int64_t task, int thread) {
    const searching *pass = context;
    cpu_state *self = pass->self;
    int32_t group = (int32_t)(task % self->search_groups);
    histogram_job job =
        job_in_batch(&self->base.tree, pass->batch, (int32_t)(task / self->search_groups));
    split built = no_split(), derived = no_split();
    for (int32_t f = self->group_start[group]; f < self->group_start[group + 1]; f++) {
        const binned_feature *feature = &self->features->features[f];
        const feature_bins taken =
            pooled_bins(&self->base.pool, job.built_slot, feature->first_bin);
        search_feature(self, job.built, feature, taken, &built, self->scratch[thread].search);
        if (job.derived < 0)
            continue;
        const feature_bins rest =
            pooled_bins(&self->base.pool, job.derived_slot, feature->first_bin);
        self->loops->subtract(rest.sums, taken.sums, feature->bins);
        if (rest.counts)
            self->loops->subtract(rest.counts, taken.counts, feature->bins);
        search_feature(self, job.derived, feature, rest, &derived, self->scratch[thread].search);
    }
    offer(self, job.built, &built);
    if (job.derived >= 0)
        offer(self, job.derived, &derived);
}

static void settle(const cpu_state *self, int32_t id, int32_t slot) {
    const growing_tree *grown = &self->base.tree;
    growing_node *node = &grown->nodes[id];
    settle_node(grown, self->job->layout->features, id, slot);
    if (!node->splits)
        return;
    const binned_feature *feature = &self->job->layout->features[node->split.feature];
    const gradient_sum *bins = pooled_bins(&self->base.pool, slot, node->split.first_bin).sums;
    for (int32_t b = 0; feature->categorical && b < feature->bins; b++)
        if (category_goes_right(&grown->state->rules, feature, &node->split, bins[b], b))
            node_list(grown, id)[node->listed++] = b;
}

gbt_status cpu_find_splits(backend *base, const histogram_batch *batch) {
    cpu_state *self = cpu_of(base);
    searching pass = {self, batch};
    parallel_for(self->threads, (int64_t)batch->jobs * self->search_groups, search_group, &pass);
    for (int32_t j = 0; j < batch->jobs; j++) {
        histogram_job job = job_in_batch(&base->tree, batch, j);
        settle(self, job.built, job.built_slot);
        if (job.derived >= 0)
            settle(self, job.derived, job.derived_slot);
    }
    return GBT_OK;
}

gbt_status cpu_expand_nodes(backend *base, expansion which) {
    tree_state *state = base->tree.state;
    int32_t children = 0;
    for (int32_t i = 0; i < candidate_count(state, which); i++) {
        int32_t id = candidate_node(state, which, i);
        if (base->tree.nodes[id].splits) {
            expand_node(&base->tree, id, state->node_count + children);
            children += 2;
        }
    }
    advance_level(state, children);
    return GBT_OK;
}
