/* Searches histograms for splits on the CPU, and expands the nodes. */
#include "base/sort.h"
#include "cpu/state.h"

/* Features are searched in groups of about this many bins: a task of some microseconds. */
enum { GROUP_BINS = 4096 };

void cpu_allocate_search(cpu_state *self) {
    const bin_layout *layout = self->job->layout;
    self->group_start = ARENA_ARRAY(&self->memory, int32_t, (int64_t)layout->feature_count + 1);
    if (!self->group_start)
        return;
    int32_t most_bins = 0, group_end = 0;
    for (int32_t f = 0; f < layout->feature_count; f++) {
        const binned_feature *feature = &layout->features[f];
        most_bins = max_i32(most_bins, feature->bins);
        if (feature->first_bin >= group_end) {
            self->group_start[self->search_groups++] = f;
            group_end = feature->first_bin + GROUP_BINS;
        }
    }
    self->group_start[self->search_groups] = layout->feature_count;
    for (int thread = 0; thread < self->threads; thread++)
        self->scratch[thread].search = ARENA_ARRAY(&self->memory, int64_t, 3 * (int64_t)most_bins);
}

static void search_one_hot(split *best, const split_search *search, const gradient_sum *bins,
                           int32_t count) {
    gradient_sum present = {0, 0};
    for (int32_t b = 0; b < count; b++)
        present = sum_plus(present, bins[b]);
    for (int32_t b = 0; b < count; b++)
        consider_one_hot(best, search, b, bins[b], present);
}

static void search_runs(split *best, const split_search *search, const gradient_sum *bins,
                        int32_t count, uint64_t *keys) {
    int32_t present = 0;
    for (int32_t b = 0; b < count; b++)
        if (bins[b].h != 0)
            keys[present++] = category_key(search->rules, bins[b], b);
    sort_by_high_half(keys, keys + count, present);
    for (int from_end = 0; from_end < 2; from_end++) {
        gradient_sum run = {0, 0};
        for (int32_t n = 1; n <= min_i32(present, search->rules->max_cat_threshold); n++) {
            uint64_t key = keys[from_end ? present - n : n - 1];
            run = sum_plus(run, bins[(uint32_t)key]);
            consider_run(best, search, n, from_end, key, run);
        }
    }
}

static void search_feature(const cpu_state *self, int32_t node, int32_t slot, int32_t f,
                           split *best, int64_t *scratch) {
    const binned_feature *feature = &self->job->layout->features[f];
    const gradient_sum *bins = slot_bins(self, slot) + feature->first_bin;
    const split_search search = {&self->base.tree.state->rules, self->base.tree.nodes[node].total,
                                 f, feature->id};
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
        search_feature(self, job.built, job.built_slot, f, &built, self->scratch[thread].search);
        if (job.derived < 0)
            continue;
        const binned_feature *feature = &self->job->layout->features[f];
        self->loops->subtract(slot_bins(self, job.derived_slot) + feature->first_bin,
                              slot_bins(self, job.built_slot) + feature->first_bin, feature->bins);
        search_feature(self, job.derived, job.derived_slot, f, &derived,
                       self->scratch[thread].search);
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
    const gradient_sum *bins = slot_bins(self, slot) + feature->first_bin;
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

gbt_status cpu_expand_level(backend *base) {
    tree_state *state = base->tree.state;
    int32_t children = 0;
    for (int32_t id = state->level_start; id < state->node_count; id++) {
        if (base->tree.nodes[id].splits) {
            expand_node(&base->tree, id, state->node_count + children);
            children += 2;
        }
    }
    advance_level(state, children);
    return GBT_OK;
}
