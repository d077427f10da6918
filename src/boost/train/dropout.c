/* Chooses and reweighs the trees of dropout. */
#include "boost/train/trainer.h"

/* The draws of a round: one for each tree, by its index, and these two. */
enum { SKIP_DRAW = -1, ONE_DROP_DRAW = -2 };

/* In [0, 1). */
static double draw(const params *settings, int32_t round, int64_t index) {
    uint64_t bits =
        random_bits((uint64_t)settings->seed, (uint32_t)round, RANDOM_DROPOUT, (uint64_t)index);
    return (double)(bits >> 11) * 0x1p-53;
}

gbt_status dropout_adopt(dropout *self, const model *grown, double weight) {
    TRY(RESERVE(self->weights, self->capacity, grown->tree_count));
    while (self->tree_count < grown->tree_count)
        self->weights[self->tree_count++] = (tree_weight){weight, 1, 1};
    return GBT_OK;
}

/* How likely a tree is to be dropped, against the others. */
static double odds(const dropout *self, const params *settings, int64_t t) {
    const tree_weight *weight = &self->weights[t];
    return settings->sample_type == DROP_WEIGHTED ? weight->at_birth * weight->scale : 1;
}

static void draw_trees(dropout *self, const params *settings, int32_t round) {
    double total = 0;
    for (int64_t t = 0; t < self->tree_count; t++)
        total += odds(self, settings, t);
    double rate = settings->rate_drop * ((double)self->tree_count / total);
    for (int64_t t = 0; t < self->tree_count; t++)
        if (draw(settings, round, t) < rate * odds(self, settings, t))
            self->chosen[self->count++] = t;
    if (self->count > 0 || !settings->one_drop)
        return;
    double left = draw(settings, round, ONE_DROP_DRAW) * total;
    int64_t t = 0;
    for (; t + 1 < self->tree_count && left >= odds(self, settings, t); t++)
        left -= odds(self, settings, t);
    self->chosen[self->count++] = t;
}

gbt_status dropout_choose(dropout *self, const model *grown, const params *settings,
                          int32_t round) {
    arena_free(&self->memory);
    self->count = 0;
    if (self->tree_count == 0 || draw(settings, round, SKIP_DRAW) < settings->skip_drop)
        return GBT_OK;
    self->chosen = ARENA_ARRAY(&self->memory, int64_t, self->tree_count);
    if (!self->chosen)
        return OUT_OF_MEMORY();
    draw_trees(self, settings, round);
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

void dropout_settle(dropout *self) {
    for (int64_t i = 0; i < self->count; i++)
        self->weights[self->chosen[i]].scale *= self->kept_share;
    self->count = 0;
}

void dropout_note_best(dropout *self) {
    for (int64_t t = 0; t < self->tree_count; t++)
        self->weights[t].best_scale = self->weights[t].scale;
}

void dropout_fold(const dropout *self, bool as_at_best, model *result) {
    for (int64_t t = 0; t < min_i64(self->tree_count, result->tree_count); t++) {
        float scale = (float)(as_at_best ? self->weights[t].best_scale : self->weights[t].scale);
        const tree *scaled = &result->trees[t];
        for (tree_node *node = scaled->nodes; node < scaled->nodes + scaled->node_count; node++)
            if (node->left == 0)
                node->value *= scale;
    }
}

void dropout_free(dropout *self) {
    memory_free(self->weights);
    arena_free(&self->memory);
}
