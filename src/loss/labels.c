/* Checks labels. */
#include "loss/labels.h"

#include "base/exact_sum.h"
#include "base/maths.h"
#include "base/number.h"

bool takes_several_targets(const objective *task) {
    return (task->labels == LABELS_REAL || task->labels == LABELS_BINARY) &&
           task->id != OBJECTIVE_QUANTILE && task->id != OBJECTIVE_EXPECTILE &&
           task->id != OBJECTIVE_COX;
}

static gbt_status check_columns(const objective *task, int32_t outputs, const table *data,
                                const char *name) {
    const int32_t columns = label_columns_of(data);
    if (!data->labels)
        return FAIL(GBT_ERROR_DATA, "%s has no labels", name);
    if (task->labels == LABELS_INTERVAL)
        return columns == 2 ? GBT_OK
                            : FAIL(GBT_ERROR_DATA,
                                   "%s needs two bounds for each row of %s; name their columns "
                                   "with label_lower_bound and label_upper_bound",
                                   task->name, name);
    const int32_t expected = takes_several_targets(task) ? outputs : 1;
    if (columns == expected)
        return GBT_OK;
    return FAIL(GBT_ERROR_DATA, "%s has %d label columns, where %s %s %d; set label_column", name,
                columns, task->name, takes_several_targets(task) ? "is to predict" : "takes",
                expected);
}

/* NULL if the label at `at`, which counts through all columns, fits; else what is needed. */
static const char *label_need(const objective *task, const loss_settings *settings, int32_t outputs,
                              const table *data, int64_t at) {
    const float label = data->labels[at];
    if (task->labels == LABELS_CLASSES)
        return label >= 0 && label < (float)outputs && label == floorf(label)
                   ? NULL
                   : "labels that are whole numbers from 0 to num_class - 1";
    if (task->labels == LABELS_INTERVAL && at >= data->rows)
        return label > 0 && label >= data->labels[at - data->rows]
                   ? NULL
                   : "an upper bound that is above 0 and not below the lower one";
    return isfinite(label) ? objective_label_need(task, settings, label) : "finite labels";
}

static gbt_status refuse_label(const table *data, int64_t at, const char *name, const char *user,
                               const char *need) {
    char text[NUMBER_TEXT_SIZE];
    format_float(data->labels[at], text);
    return FAIL(GBT_ERROR_DATA, "%s: row %lld (from 0) has the label %s, but %s needs %s", name,
                (long long)(at % data->rows), text, user, need);
}

gbt_status check_labels(const objective *task, const loss_settings *settings, int32_t outputs,
                        const table *data, const char *name) {
    TRY(check_columns(task, outputs, data, name));
    float passed[2] = {NAN, NAN}; /* the latest two different ones, which may be all there are */
    for (int64_t at = 0, count = data->rows * label_columns_of(data); at < count; at++) {
        const float label = data->labels[at];
        if ((label == passed[0]) + (label == passed[1]) > 0 && task->labels != LABELS_INTERVAL)
            continue;
        const char *need = label_need(task, settings, outputs, data, at);
        if (need)
            return refuse_label(data, at, name, task->name, need);
        passed[1] = passed[0];
        passed[0] = label;
    }
    return GBT_OK;
}

static const char *metric_need(metric_id id, bool in_queries, float label) {
    switch (id) {
    case METRIC_RMSLE:
        return label > -1 ? NULL : "labels above -1; choose another eval_metric";
    case METRIC_MAPE:
        return label != 0 ? NULL : "labels other than 0; choose another eval_metric";
    case METRIC_POISSON:
    case METRIC_GAMMA:
    case METRIC_GAMMA_DEVIANCE:
    case METRIC_TWEEDIE:
    case METRIC_NDCG:
    case METRIC_MAP:
        return label >= 0 ? NULL : "labels that aren't negative; choose another eval_metric";
    case METRIC_PRECISION:
        return label == 0 || label == 1 ? NULL : "labels that are 0 or 1; use eval_metric=ndcg";
    case METRIC_LOGLOSS:
    case METRIC_ERROR:
    case METRIC_AUC:
    case METRIC_AUCPR:
        return (label >= 0 && label <= 1) || (id == METRIC_AUC && in_queries)
                   ? NULL
                   : "labels from 0 to 1; choose another eval_metric";
    default:
        return NULL;
    }
}

gbt_status check_metric_labels(const metric *asked, const objective *task, bool in_queries,
                               const table *data, const char *name) {
    if (task->labels == LABELS_CLASSES)
        return GBT_OK;
    for (int64_t at = 0; at < data->rows * label_columns_of(data); at++) {
        const char *need = metric_need(asked->id, in_queries, data->labels[at]);
        if (need)
            return refuse_label(data, at, name, asked->name, need);
    }
    return GBT_OK;
}

int32_t count_classes(const table *data) {
    float highest = 0;
    for (int64_t row = 0; data->labels && row < data->rows; row++)
        highest = at_least(highest, data->labels[row]);
    return (int32_t)at_most(highest, MAX_CLASSES - 1) + 1;
}

double total_weight(const table *data) {
    if (!data->weights)
        return (double)data->rows;
    exact_sum sum = {0};
    for (int64_t row = 0; row < data->rows; row++)
        exact_add(&sum, data->weights[row]);
    return exact_value(&sum);
}
