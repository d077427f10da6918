/* The table of objectives. */
#include "loss/objective.h"

#include "base/maths.h"

const objective objectives[OBJECTIVE_COUNT] = {
    {OBJECTIVE_SQUARED_ERROR, "reg:squarederror", LABELS_REAL, RANGE_ANY, "rmse",
     "regression to the mean"},
    {OBJECTIVE_SQUARED_LOG_ERROR, "reg:squaredlogerror", LABELS_REAL, RANGE_ABOVE_MINUS_ONE,
     "rmsle", "regression on log(1 + label)"},
    {OBJECTIVE_PSEUDO_HUBER, "reg:pseudohubererror", LABELS_REAL, RANGE_ANY, "mphe",
     "regression that heeds errors beyond huber_slope less"},
    {OBJECTIVE_ABSOLUTE_ERROR, "reg:absoluteerror", LABELS_REAL, RANGE_ANY, "mae",
     "regression to the median"},
    {OBJECTIVE_QUANTILE, "reg:quantileerror", LABELS_REAL, RANGE_ANY, "quantile",
     "regression to each of quantile_alpha"},
    {OBJECTIVE_EXPECTILE, "reg:expectileerror", LABELS_REAL, RANGE_ANY, "expectile",
     "regression to each of expectile_alpha"},
    {OBJECTIVE_PROPORTION, "reg:logistic", LABELS_BINARY, RANGE_UNIT, "rmse",
     "regression on a share between 0 and 1"},
    {OBJECTIVE_LOGISTIC, "binary:logistic", LABELS_BINARY, RANGE_UNIT, "logloss",
     "two classes; predicts the probability of the positive one"},
    {OBJECTIVE_LOGIT_RAW, "binary:logitraw", LABELS_BINARY, RANGE_UNIT, "logloss",
     "two classes; predicts the log odds"},
    {OBJECTIVE_HINGE, "binary:hinge", LABELS_BINARY, RANGE_UNIT, "error",
     "two classes; predicts 0 or 1"},
    {OBJECTIVE_POISSON, "count:poisson", LABELS_REAL, RANGE_NOT_NEGATIVE, "poisson-nloglik",
     "counts; predicts their mean"},
    {OBJECTIVE_GAMMA, "reg:gamma", LABELS_REAL, RANGE_POSITIVE, "gamma-deviance",
     "positive amounts; predicts their mean"},
    {OBJECTIVE_TWEEDIE, "reg:tweedie", LABELS_REAL, RANGE_NOT_NEGATIVE, "tweedie-nloglik",
     "amounts that are often zero; predicts their mean"},
    {OBJECTIVE_SOFTPROB, "multi:softprob", LABELS_CLASSES, RANGE_ANY, "mlogloss",
     "several classes; predicts the probability of each"},
    {OBJECTIVE_SOFTMAX, "multi:softmax", LABELS_CLASSES, RANGE_ANY, "mlogloss",
     "several classes; predicts the likeliest one's code"},
    {OBJECTIVE_RANK_NDCG, "rank:ndcg", LABELS_RELEVANCE, RANGE_NOT_NEGATIVE, "ndcg",
     "LambdaMART for NDCG"},
    {OBJECTIVE_RANK_PAIRWISE, "rank:pairwise", LABELS_RELEVANCE, RANGE_ANY, "ndcg",
     "orders the pairs within each query"},
    {OBJECTIVE_RANK_MAP, "rank:map", LABELS_RELEVANCE, RANGE_ZERO_OR_ONE, "map",
     "LambdaMART for mean average precision"},
    {OBJECTIVE_COX, "survival:cox", LABELS_REAL, RANGE_ANY, "cox-nloglik",
     "survival times, negative if censored; predicts the hazard ratio"},
    {OBJECTIVE_AFT, "survival:aft", LABELS_INTERVAL, RANGE_NOT_NEGATIVE, "aft-nloglik",
     "times between two bounds; predicts the time"},
};

const objective *objective_find(const char *name) {
    for (int i = 0; i < OBJECTIVE_COUNT; i++)
        if (strcmp(objectives[i].name, name) == 0)
            return &objectives[i];
    return NULL;
}

const char *objective_label_need(const objective *self, const loss_settings *settings,
                                 float label) {
    if (self->id == OBJECTIVE_RANK_NDCG && settings->ndcg_exp_gain && label > 31)
        return "labels from 0 to 31, or else ndcg_exp_gain=0";
    switch (self->range) {
    case RANGE_ABOVE_MINUS_ONE:
        return label > -1 ? NULL : "labels above -1";
    case RANGE_NOT_NEGATIVE:
        return label >= 0 ? NULL : "labels that aren't negative";
    case RANGE_POSITIVE:
        return label > 0 ? NULL : "labels above 0";
    case RANGE_UNIT:
        return label >= 0 && label <= 1 ? NULL : "labels from 0 to 1";
    case RANGE_ZERO_OR_ONE:
        return label == 0 || label == 1 ? NULL : "labels that are 0 or 1";
    default:
        return NULL;
    }
}

bool objective_uses(const objective *self, size_t offset) {
    switch (offset) {
    case offsetof(loss_settings, scale_pos_weight):
        return heeds_positive_weight(self->id);
    case offsetof(loss_settings, huber_slope):
        return self->id == OBJECTIVE_PSEUDO_HUBER;
    case offsetof(loss_settings, tweedie_variance_power):
        return self->id == OBJECTIVE_TWEEDIE;
    case offsetof(loss_settings, max_delta_step):
        return self->id == OBJECTIVE_POISSON;
    case offsetof(loss_settings, aft_loss_distribution):
    case offsetof(loss_settings, aft_loss_distribution_scale):
        return self->id == OBJECTIVE_AFT;
    case offsetof(loss_settings, quantile_alpha):
        return self->id == OBJECTIVE_QUANTILE;
    case offsetof(loss_settings, expectile_alpha):
        return self->id == OBJECTIVE_EXPECTILE;
    default:
        return self->labels == LABELS_RELEVANCE;
    }
}

const alpha_list *objective_alphas(const objective *self, const loss_settings *settings) {
    if (self->id == OBJECTIVE_QUANTILE)
        return &settings->quantile_alpha;
    return self->id == OBJECTIVE_EXPECTILE ? &settings->expectile_alpha : NULL;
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

float objective_base_margin(const objective *self, float base_score) {
    /* Clamped and rounded as in XGBoost, so that both get the same margin from one file. */
    if (has_logit_link(self->id))
        return (float)(0 - portable_log(1 / at_most(at_least(base_score, 1e-6F), 1 - 1e-6F) - 1));
    return has_log_link(self->id) ? (float)portable_log(base_score) : base_score;
}

void objective_base_margins(const objective *self, const float *base_scores, int32_t outputs,
                            float *margins) {
    for (int32_t k = 0; k < outputs; k++) {
        margins[k] = objective_base_margin(self, base_scores[k]);
        if (self->id != OBJECTIVE_EXPECTILE || k == 0)
            continue;
        /* The inverse of softplus: ln(e^gap - 1). */
        double gap = fmax((double)base_scores[k] - base_scores[k - 1] - EXPECTILE_GAP, 1e-6);
        margins[k] = (float)(gap + portable_log(1 - portable_exp_double(-gap)));
    }
}

bool objective_accepts_base_score(const objective *self, float base_score) {
    if (has_logit_link(self->id))
        return base_score > 0 && base_score < 1;
    return isfinite(base_score) && (base_score > 0 || !has_log_link(self->id));
}
