/* The table of objectives, and the parameters that they and the metrics read. */
#ifndef GBT_LOSS_OBJECTIVE_H
#define GBT_LOSS_OBJECTIVE_H

#include "base/portable.h"

enum { MAX_ALPHAS = 128, DEFAULT_TOP = 32 /* the leading rows of a query */ };

typedef struct alpha_list {
    int32_t count;            /* 0: unset */
    float values[MAX_ALPHAS]; /* ascending */
} alpha_list;

typedef enum aft_distribution { AFT_NORMAL, AFT_LOGISTIC, AFT_EXTREME } aft_distribution;
typedef enum pair_method { PAIRS_TOPK, PAIRS_MEAN } pair_method;

/* Plain data, which kernels take by value. The names are XGBoost's keys. */
typedef struct loss_settings {
    double scale_pos_weight, huber_slope, tweedie_variance_power;
    double max_delta_step; /* count:poisson's */
    aft_distribution aft_loss_distribution;
    double aft_loss_distribution_scale;
    alpha_list quantile_alpha, expectile_alpha;
    bool
        unsorted_quantiles; /* no key: the model is from an XGBoost before 3.4, which has them so */
    pair_method lambdarank_pair_method;
    int32_t lambdarank_num_pair_per_sample; /* 0: 32 for topk, 1 for mean */
    bool ndcg_exp_gain, lambdarank_normalization, lambdarank_score_normalization;
} loss_settings;

PORTABLE int32_t pairs_per_sample(const loss_settings *self) {
    if (self->lambdarank_num_pair_per_sample > 0)
        return self->lambdarank_num_pair_per_sample;
    return self->lambdarank_pair_method == PAIRS_TOPK ? DEFAULT_TOP : 1;
}

/* How a row's margins become its predictions. */
typedef enum link_kind {
    LINK_IDENTITY,
    LINK_LOGIT,   /* the prediction is the sigmoid of the margin */
    LINK_LOG,     /* its exponential */
    LINK_SIGN,    /* 1 for a positive margin, else 0 */
    LINK_SOFTMAX, /* each class's probability */
    LINK_ARGMAX,  /* the likeliest class */
    LINK_SORTED,  /* the margins in ascending order */
    LINK_STACKED, /* each margin after the first sets a distance from the prediction below */
} link_kind;

/* The passes that give a round its gradients. The first two call the row's gradient function. */
typedef enum gradient_source {
    GRADIENTS_OF_ROWS,
    GRADIENTS_THEN_REFIT, /* they choose the splits, and tree/refit.c the leaves */
    GRADIENTS_OF_INTERVALS,
    GRADIENTS_OF_PAIRS,
    GRADIENTS_OF_RISK_SETS,
} gradient_source;

/* The base score. A step is one of Newton's. */
typedef enum start_rule {
    START_MEAN, /* of the labels; but START_STEP if scale_pos_weight applies */
    START_STEP, /* from a margin of 0 */
    START_STEP_FROM_MEAN,
    START_MEAN_LOG, /* the mean on the logarithmic scale of the loss */
    START_MEDIAN,
    START_STEP_FROM_MEDIAN, /* to the minimum of a parabola that touches the loss from above */
    START_QUANTILES,
    START_FREQUENCIES, /* of the classes */
    START_ZERO_MARGIN, /* for a loss to which a shift of all margins means nothing */
} start_rule;

typedef enum label_kind {
    LABELS_REAL,      /* any finite number */
    LABELS_BINARY,    /* in [0, 1] */
    LABELS_CLASSES,   /* a whole number below the class count, which is the number of outputs */
    LABELS_RELEVANCE, /* numbers that order the rows of a query */
    LABELS_INTERVAL,  /* a lower and an upper bound */
} label_kind;

typedef enum label_range {
    RANGE_ANY,
    RANGE_ABOVE_MINUS_ONE,
    RANGE_NOT_NEGATIVE,
    RANGE_GRADES, /* likewise, and with ndcg_exp_gain at most 31 */
    RANGE_POSITIVE,
    RANGE_NOT_ZERO,
    RANGE_UNIT,
    RANGE_ZERO_OR_ONE
} label_range;

/* A row has an objective's id, its gradient function, and the other members of `objective` in their
 * order. Every switch over objectives is made from these rows. SAVES and KEY are in objective.c. */
/* clang-format off */
#define FOR_EACH_OBJECTIVE(X) \
    /* objectives/regression.h */ \
    X(OBJECTIVE_SQUARED_ERROR, squared_error_gradient, "reg:squarederror", LINK_IDENTITY, \
      GRADIENTS_OF_ROWS, START_MEAN, LABELS_REAL, RANGE_ANY, "rmse", \
      SAVES("reg_loss_param", KEY(scale_pos_weight)), "regression; predicts the mean") \
    X(OBJECTIVE_SQUARED_LOG_ERROR, squared_log_gradient, "reg:squaredlogerror", LINK_IDENTITY, \
      GRADIENTS_OF_ROWS, START_MEAN_LOG, LABELS_REAL, RANGE_ABOVE_MINUS_ONE, "rmsle", \
      SAVES_NOTHING, "regression on log(1 + label)") \
    /* objectives/quantiles.h */ \
    X(OBJECTIVE_PSEUDO_HUBER, corner_gradient, "reg:pseudohubererror", LINK_IDENTITY, \
      GRADIENTS_THEN_REFIT, START_STEP_FROM_MEDIAN, LABELS_REAL, RANGE_ANY, "mphe", \
      SAVES("pseudo_huber_param", KEY(huber_slope)), \
      "regression that gives less weight to errors beyond huber_slope") \
    X(OBJECTIVE_ABSOLUTE_ERROR, corner_gradient, "reg:absoluteerror", LINK_IDENTITY, \
      GRADIENTS_THEN_REFIT, START_MEDIAN, LABELS_REAL, RANGE_ANY, "mae", SAVES_NOTHING, \
      "regression; predicts the median") \
    X(OBJECTIVE_QUANTILE, corner_gradient, "reg:quantileerror", LINK_SORTED, \
      GRADIENTS_THEN_REFIT, START_QUANTILES, LABELS_REAL, RANGE_ANY, "quantile", \
      SAVES("quantile_loss_param", KEY(quantile_alpha)), \
      "regression; predicts the quantiles in quantile_alpha") \
    X(OBJECTIVE_EXPECTILE, expectile_gradient, "reg:expectileerror", LINK_STACKED, \
      GRADIENTS_OF_ROWS, START_STEP_FROM_MEAN, LABELS_REAL, RANGE_ANY, "expectile", \
      SAVES("expectile_loss_param", KEY(expectile_alpha)), \
      "regression; predicts the expectiles in expectile_alpha") \
    /* objectives/classification.h */ \
    X(OBJECTIVE_PROPORTION, logistic_gradient, "reg:logistic", LINK_LOGIT, GRADIENTS_OF_ROWS, \
      START_MEAN, LABELS_BINARY, RANGE_UNIT, "rmse", \
      SAVES("reg_loss_param", KEY(scale_pos_weight)), "regression on a share between 0 and 1") \
    X(OBJECTIVE_LOGISTIC, logistic_gradient, "binary:logistic", LINK_LOGIT, GRADIENTS_OF_ROWS, \
      START_MEAN, LABELS_BINARY, RANGE_UNIT, "logloss", \
      SAVES("reg_loss_param", KEY(scale_pos_weight)), \
      "two classes; predicts the probability of the positive one") \
    X(OBJECTIVE_LOGIT_RAW, logistic_gradient, "binary:logitraw", LINK_IDENTITY, GRADIENTS_OF_ROWS, \
      START_MEAN, LABELS_BINARY, RANGE_UNIT, "logloss", \
      SAVES("reg_loss_param", KEY(scale_pos_weight)), "two classes; predicts the log odds") \
    X(OBJECTIVE_HINGE, hinge_gradient, "binary:hinge", LINK_SIGN, GRADIENTS_OF_ROWS, START_STEP, \
      LABELS_BINARY, RANGE_UNIT, "error", SAVES_NOTHING, "two classes; predicts one") \
    /* objectives/amounts.h */ \
    X(OBJECTIVE_POISSON, poisson_gradient, "count:poisson", LINK_LOG, GRADIENTS_OF_ROWS, \
      START_MEAN, LABELS_REAL, RANGE_NOT_NEGATIVE, "poisson-nloglik", \
      SAVES("poisson_regression_param", KEY(max_delta_step)), "counts; predicts their mean") \
    X(OBJECTIVE_GAMMA, gamma_gradient, "reg:gamma", LINK_LOG, GRADIENTS_OF_ROWS, START_MEAN, \
      LABELS_REAL, RANGE_POSITIVE, "gamma-deviance", \
      SAVES("reg_loss_param", KEY(scale_pos_weight)), "positive amounts; predicts their mean") \
    X(OBJECTIVE_TWEEDIE, tweedie_gradient, "reg:tweedie", LINK_LOG, GRADIENTS_OF_ROWS, START_MEAN, \
      LABELS_REAL, RANGE_NOT_NEGATIVE, "tweedie-nloglik", \
      SAVES("tweedie_regression_param", KEY(tweedie_variance_power)), \
      "amounts that are often zero; predicts their mean") \
    /* objectives/classification.h */ \
    X(OBJECTIVE_SOFTPROB, softmax_gradient, "multi:softprob", LINK_SOFTMAX, GRADIENTS_OF_ROWS, \
      START_FREQUENCIES, LABELS_CLASSES, RANGE_ANY, "mlogloss", \
      SAVES("softmax_multiclass_param", {0}), "several classes; predicts the probability of each") \
    X(OBJECTIVE_SOFTMAX, softmax_gradient, "multi:softmax", LINK_ARGMAX, GRADIENTS_OF_ROWS, \
      START_FREQUENCIES, LABELS_CLASSES, RANGE_ANY, "mlogloss", \
      SAVES("softmax_multiclass_param", {0}), \
      "several classes; predicts the likeliest one") \
    /* objectives/ranking.h */ \
    X(OBJECTIVE_RANK_NDCG, no_row_gradient, "rank:ndcg", LINK_IDENTITY, GRADIENTS_OF_PAIRS, \
      START_ZERO_MARGIN, LABELS_RELEVANCE, RANGE_GRADES, "ndcg", \
      SAVES("lambdarank_param", LAMBDARANK_KEYS), "ranking; optimises NDCG with LambdaMART") \
    X(OBJECTIVE_RANK_PAIRWISE, no_row_gradient, "rank:pairwise", LINK_IDENTITY, \
      GRADIENTS_OF_PAIRS, START_ZERO_MARGIN, LABELS_RELEVANCE, RANGE_ANY, "ndcg", \
      SAVES("lambdarank_param", LAMBDARANK_KEYS), \
      "ranking; puts each pair of a query's rows in order") \
    X(OBJECTIVE_RANK_MAP, no_row_gradient, "rank:map", LINK_IDENTITY, GRADIENTS_OF_PAIRS, \
      START_ZERO_MARGIN, LABELS_RELEVANCE, RANGE_ZERO_OR_ONE, "map", \
      SAVES("lambdarank_param", LAMBDARANK_KEYS), \
      "ranking; optimises mean average precision with LambdaMART") \
    /* objectives/survival.h */ \
    X(OBJECTIVE_COX, no_row_gradient, "survival:cox", LINK_LOG, GRADIENTS_OF_RISK_SETS, \
      START_ZERO_MARGIN, LABELS_REAL, RANGE_ANY, "cox-nloglik", SAVES_NOTHING, \
      "survival times, negative if censored; predicts the hazard ratio") \
    X(OBJECTIVE_AFT, no_row_gradient, "survival:aft", LINK_LOG, GRADIENTS_OF_INTERVALS, \
      START_MEAN_LOG, LABELS_INTERVAL, RANGE_NOT_NEGATIVE, "aft-nloglik", \
      SAVES("aft_loss_param", KEY(aft_loss_distribution), KEY(aft_loss_distribution_scale)), \
      "survival times, given as two bounds; predicts the time")
/* clang-format on */

#define OBJECTIVE_ID(id, ...) id,
typedef enum objective_id { FOR_EACH_OBJECTIVE(OBJECTIVE_ID) } objective_id;

/* Counts are no members of the enums, so that a switch needs no case for them. */
#define PLUS_ONE(...) +1 /* NOLINT(bugprone-macro-parentheses) */
enum { OBJECTIVE_COUNT = FOR_EACH_OBJECTIVE(PLUS_ONE) };

enum { MAX_CLASSES = 65535, MOST_OBJECTIVE_KEYS = 5 };

/* The least distance between neighbouring expectiles. */
#define EXPECTILE_GAP 1e-6F

typedef struct objective_key {
    const char *name; /* NULL after the last */
    size_t offset;    /* in loss_settings */
} objective_key;

typedef struct objective {
    objective_id id;
    const char *name;
    link_kind link;
    gradient_source gradients;
    start_rule start;
    label_kind labels;
    label_range range;
    const char *default_metric;
    const char *saved_in; /* the block where XGBoost's models keep the keys; NULL if none */
    objective_key keys[MOST_OBJECTIVE_KEYS + 1]; /* the parameters that it reads */
    const char *summary;
} objective;

extern const objective objectives[OBJECTIVE_COUNT];

/* NULL if no objective has that name. */
const objective *objective_find(const char *name);

/* NULL if a finite label is in the objective's range; else that, as in "labels above 0". */
const char *objective_label_need(const objective *self, const loss_settings *settings, float label);

/* The margins of a row: one for each class, for each quantile or expectile, or for each target. */
int32_t objective_margins(const objective *self, const loss_settings *settings, int32_t classes,
                          int32_t targets);

/* objectives[id].link, for kernels, and for loops in which `id` is a constant. */
PORTABLE link_kind link_of(objective_id id) {
#define LINK_CASE(own, gradient, name, link, ...)                                                  \
    case own:                                                                                      \
        return link;
    switch (id) { FOR_EACH_OBJECTIVE(LINK_CASE) } /* NOLINT(bugprone-branch-clone) */
    return LINK_IDENTITY;
}

/* The values that are predicted from `margins` margins. */
PORTABLE int32_t objective_values(objective_id id, int32_t margins) {
    return link_of(id) == LINK_ARGMAX ? 1 : margins;
}

PORTABLE bool has_classes(objective_id id) {
    return link_of(id) == LINK_SOFTMAX || link_of(id) == LINK_ARGMAX;
}

/* Whether the objective heeds the field of loss_settings at `offset`. */
bool objective_uses(const objective *self, size_t offset);

/* What scale_pos_weight makes of the objective's rows whose label is 1. */
float positive_weight(objective_id id, const loss_settings *settings);

/* The quantiles or expectiles that the objective predicts; NULL if it is of another kind. */
const alpha_list *objective_alphas(const objective *self, const loss_settings *settings);

/* The margin that a model with this stored base score starts from. */
float objective_base_margin(const objective *self, float base_score);

/* Likewise for all [outputs] of a model. Unlike the other objectives' scores, several expectiles
 * depend on each other. */
void objective_base_margins(const objective *self, const float *base_scores, int32_t outputs,
                            float *margins);

/* Whether a model may store this base score. */
bool objective_accepts_base_score(const objective *self, float base_score);

/* A base score under a logit is clamped to this, as in XGBoost. */
float usable_probability(float base_score);

#endif
