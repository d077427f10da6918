/* The table of objectives, and what follows from a row. */
#include "loss/objective.h"

#include "base/maths.h"

/* clang-format off */
#define KEY(field) {#field, offsetof(loss_settings, field)}
#define SAVES(block, ...) block, {__VA_ARGS__}
#define SAVES_NOTHING SAVES(NULL, {0})
#define LAMBDARANK_KEYS \
    KEY(lambdarank_normalization), KEY(lambdarank_num_pair_per_sample), \
    KEY(lambdarank_pair_method), KEY(lambdarank_score_normalization), KEY(ndcg_exp_gain)
/* clang-format on */
#define OBJECTIVE_ROW(id, gradient, ...) {id, __VA_ARGS__},

const objective objectives[OBJECTIVE_COUNT] = {FOR_EACH_OBJECTIVE(OBJECTIVE_ROW)};

const objective *objective_find(const char *name) {
    for (int i = 0; i < OBJECTIVE_COUNT; i++)
        if (strcmp(objectives[i].name, name) == 0)
            return &objectives[i];
    return NULL;
}

bool objective_uses(const objective *self, size_t offset) {
    const objective_key *key = self->keys;
    while (key->name && key->offset != offset)
        key++;
    return key->name;
}

float positive_weight(objective_id id, const loss_settings *settings) {
    const bool heeded = objective_uses(&objectives[id], offsetof(loss_settings, scale_pos_weight));
    return heeded ? (float)settings->scale_pos_weight : 1;
}

const alpha_list *objective_alphas(const objective *self, const loss_settings *settings) {
    if (self->link == LINK_SORTED)
        return &settings->quantile_alpha;
    return self->link == LINK_STACKED ? &settings->expectile_alpha : NULL;
}

int32_t objective_margins(const objective *self, const loss_settings *settings, int32_t classes,
                          int32_t targets) {
    const alpha_list *alphas = objective_alphas(self, settings);
    if (alphas)
        return alphas->count;
    if (self->labels == LABELS_CLASSES)
        return classes;
    return self->labels == LABELS_INTERVAL ? 1 : max_i32(targets, 1);
}

float usable_probability(float base_score) {
    return at_most(at_least(base_score, 1e-6F), 1 - 1e-6F);
}

float objective_base_margin(const objective *self, float base_score) {
    /* Clamped and rounded as in XGBoost, so that both get the same margin from one file. */
    if (self->link == LINK_LOGIT)
        return (float)(0 - portable_log(1 / usable_probability(base_score) - 1));
    return self->link == LINK_LOG ? (float)portable_log(base_score) : base_score;
}

void objective_base_margins(const objective *self, const float *base_scores, int32_t outputs,
                            float *margins) {
    for (int32_t k = 0; k < outputs; k++) {
        margins[k] = objective_base_margin(self, base_scores[k]);
        if (self->link != LINK_STACKED || k == 0)
            continue;
        /* The inverse of softplus: ln(e^gap - 1). */
        double gap = fmax((double)base_scores[k] - base_scores[k - 1] - EXPECTILE_GAP, 1e-6);
        margins[k] = (float)(gap + portable_log(1 - portable_exp_double(-gap)));
    }
}

bool objective_accepts_base_score(const objective *self, float base_score) {
    if (self->link == LINK_LOGIT)
        return base_score > 0 && base_score < 1;
    return isfinite(base_score) && (base_score > 0 || self->link != LINK_LOG);
}
