/* The table of metrics, and their names. Their formulas are in row_metrics.h, queries.h and
 * ordered_rows.h. */
#ifndef GBT_LOSS_METRIC_H
#define GBT_LOSS_METRIC_H

#include "loss/objective.h"

/* clang-format off */
#define FOR_EACH_METRIC(X) \
    X(METRIC_RMSE) X(METRIC_RMSLE) X(METRIC_MAE) X(METRIC_MAPE) X(METRIC_MPHE) X(METRIC_QUANTILE) \
    X(METRIC_EXPECTILE) X(METRIC_LOGLOSS) X(METRIC_ERROR) X(METRIC_POISSON) X(METRIC_GAMMA) \
    X(METRIC_GAMMA_DEVIANCE) X(METRIC_TWEEDIE) X(METRIC_MLOGLOSS) X(METRIC_MERROR) X(METRIC_AFT) \
    X(METRIC_INTERVAL_ACCURACY) X(METRIC_AUC) X(METRIC_AUCPR) X(METRIC_COX) X(METRIC_NDCG) \
    X(METRIC_MAP) X(METRIC_PRECISION)
/* clang-format on */

#define METRIC_ID(id) id,
typedef enum metric_id { FOR_EACH_METRIC(METRIC_ID) } metric_id;

enum { METRIC_COUNT = FOR_EACH_METRIC(PLUS_ONE) };

/* The most metrics that one run measures on a set. */
enum { MAX_METRICS = METRIC_COUNT, METRIC_NAME_SIZE = 48 };

/* What may follow a metric's name and an '@'. */
typedef enum metric_suffix {
    SUFFIX_NONE,
    SUFFIX_THRESHOLD,
    SUFFIX_POWER,
    SUFFIX_TOP /* a count of rows; a '-' may end the name */
} metric_suffix;

typedef struct metric_kind {
    const char *name;
    bool higher_is_better;
    metric_suffix suffix;
    unsigned fits; /* a bit for each label_kind that it can score */
    label_range range;
    const char *summary;
} metric_kind;

extern const metric_kind metric_kinds[METRIC_COUNT];

/* A metric as it was asked for: plain data, which kernels take by value. */
typedef struct metric {
    metric_id id;
    bool higher_is_better;
    bool strict;      /* a query without a relevant row scores 0, not 1 */
    int32_t top;      /* the rows of a query that count */
    double parameter; /* the threshold, or the power; a power of 0 is tweedie_variance_power */
    char name[METRIC_NAME_SIZE]; /* empty: no metric */
} metric;

/* Reads a name such as "rmse", "error@0.7" or "ndcg@10-". False if it is none. */
bool metric_parse(const char *name, metric *result);

/* The objective's own metric. */
metric default_metric(const objective *task, const loss_settings *settings);

/* The quantiles or expectiles that the metric scores; NULL if it is of another kind. */
static inline const alpha_list *metric_alphas(const metric *self, const loss_settings *settings) {
    if (self->id == METRIC_QUANTILE)
        return &settings->quantile_alpha;
    return self->id == METRIC_EXPECTILE ? &settings->expectile_alpha : NULL;
}

static inline bool metric_fits(const metric *self, label_kind labels) {
    return metric_kinds[self->id].fits >> labels & 1;
}

#endif
