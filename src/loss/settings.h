/* The parameters of objectives and metrics: plain data, which kernels take by value. */
#ifndef GBT_LOSS_SETTINGS_H
#define GBT_LOSS_SETTINGS_H

#include "base/portable.h"

enum { MAX_ALPHAS = 128, DEFAULT_TOP = 32 /* the leading rows of a query */ };

typedef struct alpha_list {
    int32_t count;            /* 0: unset */
    float values[MAX_ALPHAS]; /* ascending */
} alpha_list;

typedef enum aft_distribution { AFT_NORMAL, AFT_LOGISTIC, AFT_EXTREME } aft_distribution;
typedef enum pair_method { PAIRS_TOPK, PAIRS_MEAN } pair_method;

/* The names are XGBoost's keys. */
typedef struct loss_settings {
    double scale_pos_weight, huber_slope, tweedie_variance_power;
    double max_delta_step; /* count:poisson's */
    aft_distribution aft_loss_distribution;
    double aft_loss_distribution_scale;
    alpha_list quantile_alpha, expectile_alpha;
    pair_method lambdarank_pair_method;
    int32_t lambdarank_num_pair_per_sample; /* 0: 32 for topk, 1 for mean */
    bool ndcg_exp_gain, lambdarank_normalization, lambdarank_score_normalization;
    uint32_t given; /* no key: the parser's note of which ones were set, a bit for each */
} loss_settings;

PORTABLE int32_t pairs_per_sample(const loss_settings *self) {
    if (self->lambdarank_num_pair_per_sample > 0)
        return self->lambdarank_num_pair_per_sample;
    return self->lambdarank_pair_method == PAIRS_TOPK ? DEFAULT_TOP : 1;
}

#endif
