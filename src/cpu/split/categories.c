/* Splits on runs of categories, on the CPU.
 *
 * Deep in a tree, a node may have far fewer rows than a feature has categories. A lone rank then
 * leaves the feature out of the pool and adds up the node's rows when it searches, so that the time
 * follows the categories that are present. Several ranks need the pool, to sum over, and so do
 * pages, which are read in their order. */
#include "cpu/state.h"

static bool may_bypass(const cpu_state *self) {
    return self->alone && !self->job->page_rows && path_is_on(PATH_UNPOOLED_CATEGORIES);
}

void cpu_expect_bypasses(cpu_state *self) {
    int64_t categories = self->job->layout->most_categories,
            bins = self->job->layout->total_bins - unpooled_bins(self->job);
    if (2 * categories > bins && categories > NARROW_CODES && may_bypass(self))
        memory_expect_gaps(self->base.pool.sums,
                           (size_t)(bins * self->job->slots * self->base.pool.planes) *
                               sizeof(gradient_sum));
}

/* A job that subtracts goes by the parent's rows, so no job ever needs bins that were left out. */
bool cpu_bypasses_pool(const cpu_state *self, const histogram_job *job,
                       const binned_feature *feature) {
    if (feature->cell_bytes < 2 || !splits_by_runs(&self->plan.rules, feature) || !may_bypass(self))
        return false;
    return 2 * (int64_t)rows_under_job(self, job) < feature->bins;
}

/* A node's bins of one feature, and the codes of those that have rows, ascending. */
typedef struct present_categories {
    feature_bins bins;
    uint32_t *codes;
    int32_t count;
} present_categories;

static present_categories add_up_rows(const cpu_state *self, int32_t node,
                                      const binned_feature *feature,
                                      const thread_scratch *scratch) {
    present_categories found = {scratch->categories, scratch->present, 0};
    const uint32_t *rows = self->partition.rows;
    uint32_t *codes = found.codes;
    note_path(PATH_UNPOOLED_CATEGORIES);
    int32_t count = 0;
    for (int32_t block = 0; block < self->partition.blocks; block++) {
        const segment own = *node_segment(&self->partition, block, node);
        for (uint32_t i = own.start; i < own.start + own.count; i++) {
            int32_t code = code_in_row(self->job->matrix, feature, rows[i]);
            if (code == feature->bins)
                continue;
            codes[count++] = (uint32_t)code;
            found.bins.sums[code] = sum_plus(found.bins.sums[code], pair_sum(self->pairs[rows[i]]));
            if (found.bins.counts)
                found.bins.counts[code].h++;
        }
    }
    found.count = (int32_t)sort_distinct(codes, codes + count, count);
    return found;
}

/* `pooled` has no sums if the feature bypassed the pool. */
static present_categories find_categories(const cpu_state *self, int32_t node,
                                          const binned_feature *feature, feature_bins pooled,
                                          const thread_scratch *scratch) {
    if (!pooled.sums)
        return add_up_rows(self, node, feature, scratch);
    present_categories found = {pooled, scratch->present, 0};
    for (int32_t b = 0; b < feature->bins; b++) {
        found.codes[found.count] = (uint32_t)b;
        found.count += pooled.sums[b].h != 0;
    }
    return found;
}

/* Leaves the thread's own bins zero again. */
static void forget_categories(const present_categories *found, const thread_scratch *scratch) {
    for (int32_t i = 0; found->bins.sums == scratch->categories.sums && i < found->count; i++) {
        found->bins.sums[found->codes[i]] = (gradient_sum){0, 0};
        if (found->bins.counts)
            found->bins.counts[found->codes[i]].h = 0;
    }
}

/* No two-way split scores above that into all categories and the rest, without any penalty. */
static bool may_beat(const present_categories *found, const split_search *search, double score) {
    if (!takes_path(PATH_CATEGORY_BOUND))
        return true;
    gradient_sum rest = search->total.sum;
    double bound = 0;
    for (int32_t i = 0; i < found->count; i++) {
        const gradient_sum in_bin = found->bins.sums[found->codes[i]];
        if (in_bin.h == 0)
            continue;
        bound += (double)in_bin.g * (double)in_bin.g / (double)in_bin.h;
        rest = sum_minus(rest, in_bin);
    }
    if (rest.h == 0 && rest.g != 0)
        return true;
    bound += (double)rest.g * (double)rest.g / (double)max_i64(rest.h, 1);
    return !(bound < gain_bound_for(search, score, 0x1p-24).bar);
}

void cpu_search_runs(const cpu_state *self, int32_t node, const binned_feature *feature,
                     feature_bins pooled, const split_search *search, split *best,
                     const thread_scratch *scratch) {
    const present_categories found = find_categories(self, node, feature, pooled, scratch);
    uint64_t *keys = (uint64_t *)scratch->search;
    const int32_t categories = may_beat(&found, search, best->score) ? found.count : 0;
    int32_t count = 0;
    for (int32_t i = 0; i < categories; i++) {
        const gradient_sum in_bin = found.bins.sums[found.codes[i]];
        if (in_bin.h != 0)
            keys[count++] = category_key(search->rules, in_bin, (int32_t)found.codes[i]);
    }
    sort_by_high_half(keys, keys + count, count);
    for (int from_end = 0; from_end < 2; from_end++) {
        gradient_stats run = no_rows();
        for (int32_t n = 1; n <= min_i32(count, search->rules->max_cat_threshold); n++) {
            uint64_t key = keys[from_end ? count - n : n - 1];
            run = stats_plus(run, bin_stats(found.bins, (int32_t)(uint32_t)key));
            consider_run(best, search, n, from_end, key, run);
        }
    }
    forget_categories(&found, scratch);
}

void cpu_list_categories(const cpu_state *self, int32_t id, const binned_feature *feature,
                         feature_bins pooled, int32_t *list, int32_t count,
                         const thread_scratch *scratch) {
    const growing_tree *grown = &self->base.tree;
    const split *chosen = &grown->nodes[id].split;
    const present_categories found = find_categories(self, id, feature, pooled, scratch);
    for (int32_t i = 0, listed = 0; i < found.count && listed < count; i++) {
        int32_t b = (int32_t)found.codes[i];
        if (category_goes_right(&grown->state->rules, feature, chosen, found.bins.sums[b], b))
            list[listed++] = b;
    }
    forget_categories(&found, scratch);
}
