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

/* The margin that a model with this stored base score starts from. */
float objective_base_margin(const objective *self, float base_score);

/* Whether a model may store this base score. */
bool objective_accepts_base_score(const objective *self, float base_score);

#endif
