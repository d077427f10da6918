/* The table of metrics. */
#include "loss/metric.h"

enum { REAL = 1 << LABELS_REAL, BINARY = 1 << LABELS_BINARY, CLASSES = 1 << LABELS_CLASSES };

const metric metrics[METRIC_COUNT] = {
    {METRIC_RMSE, "rmse", false, REAL | BINARY, "root mean squared error"},
    {METRIC_MAE, "mae", false, REAL | BINARY, "mean absolute error"},
    {METRIC_LOGLOSS, "logloss", false, BINARY, "negative log-likelihood"},
    {METRIC_ERROR, "error", false, BINARY, "share of rows on the wrong side of 0.5"},
    {METRIC_AUC, "auc", true, BINARY | CLASSES,
     "area under the ROC curve; for several classes, each against the rest, by prevalence"},
    {METRIC_MLOGLOSS, "mlogloss", false, CLASSES, "negative log-likelihood of the true class"},
    {METRIC_MERROR, "merror", false, CLASSES, "share of rows whose likeliest class is wrong"},
};

const metric *metric_find(const char *name) {
    for (int i = 0; i < METRIC_COUNT; i++)
        if (strcmp(metrics[i].name, name) == 0)
            return &metrics[i];
    return NULL;
}
