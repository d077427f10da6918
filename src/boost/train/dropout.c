/* Chooses and reweighs the trees of dropout. */
#include "boost/train/trainer.h"

#include "base/fast_paths.h"

/* The draws of a round: one for each tree, by its index, and these two. */
enum { SKIP_DRAW = -1, ONE_DROP_DRAW = -2 };

/* In [0, 1). */
static double draw(const params *settings, int32_t round, int64_t index) {
    uint64_t bits =
        random_bits((uint64_t)settings->seed, (uint32_t)round, RANDOM_DROPOUT, (uint64_t)index);
    return (double)(bits >> 11) * 0x1p-53;
}

static void update_sums(dropout *self, int64_t t) {
    double *sums = self->sums;
    sums[self->leaves + t] = self->weights[t].at_birth * self->weights[t].scale;
    for (int64_t node = (self->leaves + t) / 2; node > 0; node /= 2)
        sums[node] = sums[2 * node] + sums[2 * node + 1];
}

gbt_status dropout_reserve(dropout *self, int64_t trees) {
    TRY(RESERVE(self->weights, self->capacity, trees));
    if (trees <= self->leaves)
        return GBT_OK;
    int64_t leaves = 1;
    while (leaves < trees)
        leaves *= 2;
    double *sums = ALLOCATE_ZEROED(double, 2 * leaves);
    if (!sums)
        return OUT_OF_MEMORY();
    memory_free(self->sums);
    self->sums = sums;
    self->leaves = leaves;
    for (int64_t t = 0; t < self->tree_count; t++)
        update_sums(self, t);
    return GBT_OK;
}

gbt_status dropout_adopt(dropout *self, const model *grown, double weight) {
    TRY(dropout_reserve(self, grown->tree_count));
    for (; self->tree_count < grown->tree_count; self->tree_count++) {
        self->weights[self->tree_count] = (tree_weight){.at_birth = weight, .scale = 1};
        update_sums(self, self->tree_count);
    }
    return GBT_OK;
}

/* How likely a tree is to be dropped, against the others. */
static double odds(const dropout *self, const params *settings, int64_t t) {
    return settings->sample_type == DROP_WEIGHTED ? self->sums[self->leaves + t] : 1;
}

/* Added in order, which decides how it is rounded. */
static double total_odds(dropout *self, const params *settings) {
    if (settings->sample_type != DROP_WEIGHTED)
        return (double)self->tree_count;
    double total = 0;
    for (int64_t t = 0; t < self->tree_count; t++)
        total += odds(self, settings, t);
    self->scanned += self->tree_count;
    return total;
}

static gbt_status add_chosen(dropout *self, int64_t t) {
    TRY(RESERVE(self->chosen, self->chosen_capacity, self->count + 1));
    self->chosen[self->count++] = t;
    return GBT_OK;
}

static gbt_status draw_each_tree(dropout *self, const params *settings, int32_t round) {
    const double rate =
        settings->rate_drop * ((double)self->tree_count / total_odds(self, settings));
    for (int64_t t = 0; t < self->tree_count; t++)
        if (draw(settings, round, t) < rate * odds(self, settings, t))
            TRY(add_chosen(self, t));
    self->scanned += self->tree_count;
    return GBT_OK;
}

/* The tree at that share of all weight; or -1 if that is so near the end of a tree's weight that
 * the rounding of a scan could decide. */
static int64_t search_sums(const dropout *self, double share) {
    const double *sums = self->sums, doubt = sums[1] * (double)(self->tree_count + 64) * 0x1p-50;
    double left = share * sums[1];
    int64_t node = 1;
    while (node < self->leaves) {
        node *= 2;
        if (left >= sums[node])
            left -= sums[node++];
    }
    return left > doubt && sums[node] - left > doubt ? node - self->leaves : -1;
}

/* The tree at that share of all odds. */
static int64_t find_tree(dropout *self, const params *settings, double share) {
    if (takes_path(PATH_DROPOUT_SEARCH)) {
        const int64_t found =
            settings->sample_type == DROP_WEIGHTED
                ? search_sums(self, share)
                : min_i64((int64_t)(share * (double)self->tree_count), self->tree_count - 1);
        if (found >= 0)
            return found;
    }
    double left = share * total_odds(self, settings);
    int64_t t = 0;
    for (; t + 1 < self->tree_count && left >= odds(self, settings, t); t++)
        left -= odds(self, settings, t);
    self->scanned += t;
    return t;
}

gbt_status dropout_choose(dropout *self, const model *grown, const params *settings,
                          int32_t round) {
    arena_free(&self->memory);
    self->count = 0;
    if (self->tree_count == 0 || draw(settings, round, SKIP_DRAW) < settings->skip_drop)
        return GBT_OK;
    if (settings->rate_drop > 0)
        TRY(draw_each_tree(self, settings, round));
    if (self->count == 0 && settings->one_drop)
        TRY(add_chosen(self, find_tree(self, settings, draw(settings, round, ONE_DROP_DRAW))));
    self->trees = ARENA_ARRAY(&self->memory, tree, self->count);
    self->removal = ARENA_ARRAY(&self->memory, float, self->count);
    self->comeback = ARENA_ARRAY(&self->memory, float, self->count);
    self->correction = ARENA_ARRAY(&self->memory, float, self->count);
    if (self->memory.failed)
        return OUT_OF_MEMORY();
    for (int64_t i = 0; i < self->count; i++) {
        self->trees[i] = grown->trees[self->chosen[i]];
        self->removal[i] = -(float)self->weights[self->chosen[i]].scale;
    }
    return GBT_OK;
}

/* The k dropped trees and the new ones now estimate the same thing, so they share its weight as
 * k to eta; with normalize_type=forest the dropped count as one. */
void dropout_normalize(dropout *self, const params *settings) {
    double k = settings->normalize_type == NORMALIZE_FOREST ? 1 : (double)self->count;
    self->new_weight = self->count > 0 ? 1 / (k + settings->eta) : 1;
    self->kept_share = k * self->new_weight;
    for (int64_t i = 0; i < self->count; i++) {
        double scale = self->weights[self->chosen[i]].scale;
        self->comeback[i] = (float)(scale * self->kept_share);
        self->correction[i] = (float)(scale * (self->kept_share - 1));
    }
}

static double scale_at_best(const dropout *self, const tree_weight *weight) {
    return weight->best == self->bests ? weight->best_scale : weight->scale;
}

void dropout_settle(dropout *self) {
    for (int64_t i = 0; i < self->count; i++) {
        tree_weight *weight = &self->weights[self->chosen[i]];
        weight->best_scale = scale_at_best(self, weight);
        weight->best = self->bests;
        weight->scale *= self->kept_share;
        update_sums(self, self->chosen[i]);
    }
    self->count = 0;
}

void dropout_note_best(dropout *self) {
    self->bests++;
}

void dropout_fold(const dropout *self, bool as_at_best, model *result) {
    for (int64_t t = 0; t < min_i64(self->tree_count, result->tree_count); t++) {
        const tree_weight *weight = &self->weights[t];
        float scale = (float)(as_at_best ? scale_at_best(self, weight) : weight->scale);
        const tree *scaled = &result->trees[t];
        for (tree_node *node = scaled->nodes; node < scaled->nodes + scaled->node_count; node++)
            if (node->left == 0)
                node->value *= scale;
        tree_page_out(scaled);
    }
}

void dropout_free(dropout *self) {
    memory_free(self->weights);
    memory_free(self->sums);
    memory_free(self->chosen);
    arena_free(&self->memory);
}
