/* The table of metrics. Their formulas are in formulas.h and auc.h. */
#ifndef GBT_LOSS_METRIC_H
#define GBT_LOSS_METRIC_H

#include "loss/objective.h"

typedef enum metric_id {
    METRIC_RMSE,
    METRIC_MAE,
    METRIC_LOGLOSS,
    METRIC_ERROR,
    METRIC_AUC,
    METRIC_MLOGLOSS,
    METRIC_MERROR,
    METRIC_COUNT
} metric_id;

typedef struct metric {
    metric_id id;
    const char *name;
    bool higher_is_better;
    unsigned fits; /* a bit for each label_kind that it can score */
    const char *summary;
} metric;

extern const metric metrics[METRIC_COUNT];

/* NULL if no metric has that name. */
const metric *metric_find(const char *name);

static inline bool metric_fits(const metric *self, label_kind labels) {
    return self->fits >> labels & 1;
}

#endif
