/* The table of objectives. Their formulas are in formulas.h. */
#ifndef GBT_LOSS_OBJECTIVE_H
#define GBT_LOSS_OBJECTIVE_H

#include "loss/settings.h"

typedef enum objective_id {
    OBJECTIVE_SQUARED_ERROR,
    OBJECTIVE_SQUARED_LOG_ERROR,
    OBJECTIVE_PSEUDO_HUBER,
    OBJECTIVE_ABSOLUTE_ERROR,
    OBJECTIVE_QUANTILE,
    OBJECTIVE_EXPECTILE,
    OBJECTIVE_PROPORTION,
    OBJECTIVE_LOGISTIC,
    OBJECTIVE_LOGIT_RAW,
    OBJECTIVE_HINGE,
    OBJECTIVE_POISSON,
    OBJECTIVE_GAMMA,
    OBJECTIVE_TWEEDIE,
    OBJECTIVE_SOFTPROB,
    OBJECTIVE_SOFTMAX,
    OBJECTIVE_RANK_NDCG,
    OBJECTIVE_RANK_PAIRWISE,
    OBJECTIVE_RANK_MAP,
    OBJECTIVE_COX,
    OBJECTIVE_AFT,
    OBJECTIVE_COUNT
} objective_id;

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
    RANGE_POSITIVE,
    RANGE_UNIT,
    RANGE_ZERO_OR_ONE
} label_range;

enum { MAX_CLASSES = 65535 };

/* The least distance between neighbouring expectiles. */
#define EXPECTILE_GAP 1e-6F

typedef struct objective {
    objective_id id;
    const char *name;
    label_kind labels;
    label_range range;
    const char *default_metric;
    const char *summary;
} objective;

extern const objective objectives[OBJECTIVE_COUNT];

/* NULL if no objective has that name. */
const objective *objective_find(const char *name);

/* NULL if a finite label is within the objective's range; else that range, as in "labels above 0".
 */
const char *objective_label_need(const objective *self, const loss_settings *settings, float label);

/* The margins of a row: one for each class, for each quantile or expectile, or for each target. */
int32_t objective_margins(const objective *self, const loss_settings *settings, int32_t classes,
                          int32_t targets);

/* The values that are predicted from `margins` margins. */
PORTABLE int32_t objective_values(objective_id id, int32_t margins) {
    return id == OBJECTIVE_SOFTMAX ? 1 : margins;
}

PORTABLE bool has_classes(objective_id id) {
    return id == OBJECTIVE_SOFTPROB || id == OBJECTIVE_SOFTMAX;
}

/* Whether the prediction is the sigmoid of the margin. */
PORTABLE bool has_logit_link(objective_id id) {
    return id == OBJECTIVE_LOGISTIC || id == OBJECTIVE_PROPORTION;
}

/* Whether the prediction is the exponential of the margin. */
PORTABLE bool has_log_link(objective_id id) {
    return id == OBJECTIVE_POISSON || id == OBJECTIVE_GAMMA || id == OBJECTIVE_TWEEDIE ||
           id == OBJECTIVE_COX || id == OBJECTIVE_AFT;
}

PORTABLE bool heeds_positive_weight(objective_id id) {
    return has_logit_link(id) || id == OBJECTIVE_LOGIT_RAW || id == OBJECTIVE_SQUARED_ERROR ||
           id == OBJECTIVE_GAMMA;
}

/* Whether the objective heeds the field of loss_settings at `offset`. */
bool objective_uses(const objective *self, size_t offset);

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

#endif
