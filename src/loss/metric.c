/* The table of metrics, and the reading of their names. */
#include "loss/metric.h"

#include <math.h>
#include <stdio.h>

#include "base/number.h"

enum {
    REAL = 1 << LABELS_REAL,
    BINARY = 1 << LABELS_BINARY,
    CLASSES = 1 << LABELS_CLASSES,
    INTERVAL = 1 << LABELS_INTERVAL,
    NUMBERS = REAL | BINARY | 1 << LABELS_RELEVANCE
};

const metric_kind metric_kinds[METRIC_COUNT] = {
    [METRIC_RMSE] = {"rmse", false, SUFFIX_NONE, NUMBERS, RANGE_ANY, "root mean squared error"},
    [METRIC_RMSLE] = {"rmsle", false, SUFFIX_NONE, NUMBERS, RANGE_ABOVE_MINUS_ONE,
                      "root mean squared error between log(1 + prediction) and log(1 + label)"},
    [METRIC_MAE] = {"mae", false, SUFFIX_NONE, NUMBERS, RANGE_ANY, "mean absolute error"},
    [METRIC_MAPE] = {"mape", false, SUFFIX_NONE, NUMBERS, RANGE_NOT_ZERO,
                     "mean absolute error as a share of the label"},
    [METRIC_MPHE] = {"mphe", false, SUFFIX_NONE, NUMBERS, RANGE_ANY, "mean pseudo-Huber error"},
    [METRIC_QUANTILE] = {"quantile", false, SUFFIX_NONE, REAL, RANGE_ANY,
                         "pinball loss of the quantiles in quantile_alpha"},
    [METRIC_EXPECTILE] = {"expectile", false, SUFFIX_NONE, REAL, RANGE_ANY,
                          "squared error, weighted by expectile_alpha for predictions that are too "
                          "low, and by 1 minus that for the others"},
    [METRIC_LOGLOSS] = {"logloss", false, SUFFIX_NONE, NUMBERS, RANGE_UNIT,
                        "negative log-likelihood of two classes"},
    [METRIC_ERROR] = {"error", false, SUFFIX_THRESHOLD, NUMBERS, RANGE_UNIT,
                      "share of rows that are misclassified at a threshold of 0.5; error@T uses "
                      "the threshold T"},
    [METRIC_POISSON] = {"poisson-nloglik", false, SUFFIX_NONE, REAL | BINARY, RANGE_NOT_NEGATIVE,
                        "negative log-likelihood of counts"},
    [METRIC_GAMMA] = {"gamma-nloglik", false, SUFFIX_NONE, REAL, RANGE_NOT_NEGATIVE,
                      "negative log-likelihood of a gamma distribution of shape 1"},
    [METRIC_GAMMA_DEVIANCE] = {"gamma-deviance", false, SUFFIX_NONE, REAL, RANGE_NOT_NEGATIVE,
                               "mean gamma deviance"},
    [METRIC_TWEEDIE] = {"tweedie-nloglik", false, SUFFIX_POWER, REAL | BINARY, RANGE_NOT_NEGATIVE,
                        "negative Tweedie log-likelihood; tweedie-nloglik@P sets the power"},
    [METRIC_MLOGLOSS] = {"mlogloss", false, SUFFIX_NONE, CLASSES, RANGE_ANY,
                         "negative log-likelihood of the true class"},
    [METRIC_MERROR] = {"merror", false, SUFFIX_NONE, CLASSES, RANGE_ANY,
                       "share of rows whose likeliest class is wrong"},
    [METRIC_AFT] = {"aft-nloglik", false, SUFFIX_NONE, INTERVAL, RANGE_ANY,
                    "negative log-likelihood of the times' bounds, for survival:aft"},
    [METRIC_INTERVAL_ACCURACY] = {"interval-regression-accuracy", true, SUFFIX_NONE, INTERVAL,
                                  RANGE_ANY,
                                  "share of predicted times that lie within their row's bounds"},
    [METRIC_AUC] = {"auc", true, SUFFIX_NONE, NUMBERS | CLASSES, RANGE_UNIT,
                    "area under the ROC curve"},
    [METRIC_AUCPR] = {"aucpr", true, SUFFIX_NONE, NUMBERS | CLASSES, RANGE_UNIT,
                      "area under the precision-recall curve"},
    [METRIC_COX] = {"cox-nloglik", false, SUFFIX_NONE, REAL, RANGE_ANY,
                    "Cox's negative partial log-likelihood, divided by the weight of the events"},
    [METRIC_NDCG] =
        {"ndcg", true, SUFFIX_TOP, NUMBERS, RANGE_NOT_NEGATIVE,
         "normalised discounted cumulative gain of each query; ndcg@K takes its top K rows"},
    [METRIC_MAP] = {"map", true, SUFFIX_TOP, NUMBERS, RANGE_NOT_NEGATIVE,
                    "mean average precision of each query; map@K takes its top K rows"},
    [METRIC_PRECISION] =
        {"pre", true, SUFFIX_TOP, NUMBERS, RANGE_ZERO_OR_ONE,
         "share of relevant rows among each query's top 32; pre@K takes the top K"},
};

/* Reads the text from the '@' on. */
static bool parse_suffix(const char *at, const char *end, metric *result) {
    double value;
    if (*at != '@' || parse_double(at + 1, end, '.', &value) != end || !isfinite(value))
        return false;
    result->parameter = value;
    switch (metric_kinds[result->id].suffix) {
    case SUFFIX_THRESHOLD:
        return true;
    case SUFFIX_POWER:
        return value >= 1 && value < 2;
    case SUFFIX_TOP:
        result->top = value >= 1 && value <= INT32_MAX ? (int32_t)value : 0;
        return result->top > 0 && result->top == value;
    case SUFFIX_NONE:
        break;
    }
    return false;
}

bool metric_parse(const char *name, metric *result) {
    size_t length = strlen(name);
    bool strict = length > 0 && name[length - 1] == '-';
    const char *end = name + length - strict, *at = strchr(name, '@');
    size_t stem = (size_t)((at ? at : end) - name);
    for (int id = 0; id < METRIC_COUNT && length < METRIC_NAME_SIZE; id++) {
        const metric_kind *kind = &metric_kinds[id];
        if (strlen(kind->name) != stem || strncmp(kind->name, name, stem) != 0)
            continue;
        *result = (metric){.id = (metric_id)id,
                           .higher_is_better = kind->higher_is_better,
                           .strict = strict,
                           .top = id == METRIC_PRECISION ? DEFAULT_TOP : INT32_MAX,
                           .parameter = kind->suffix == SUFFIX_THRESHOLD ? 0.5 : 0};
        memcpy(result->name, name, length + 1);
        return (!strict || kind->suffix == SUFFIX_TOP) && (!at || parse_suffix(at, end, result));
    }
    return false;
}

metric default_metric(const objective *task, const loss_settings *settings) {
    char number[NUMBER_TEXT_SIZE] = "", name[2 * METRIC_NAME_SIZE];
    if (objective_uses(task, offsetof(loss_settings, tweedie_variance_power)))
        format_float((float)settings->tweedie_variance_power, number);
    if (task->labels == LABELS_RELEVANCE && settings->lambdarank_pair_method == PAIRS_TOPK)
        (void)snprintf(number, sizeof number, "%d", pairs_per_sample(settings));
    (void)snprintf(name, sizeof name, "%s%s%s", task->default_metric, number[0] ? "@" : "", number);
    metric result;
    if (!metric_parse(name, &result)) /* a power that rounds to 2 */
        metric_parse(task->default_metric, &result);
    return result;
}
