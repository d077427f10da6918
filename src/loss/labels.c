/* Checks labels. */
#include "loss/labels.h"

#include "base/number.h"

bool takes_several_targets(const objective *task) {
    return (task->labels == LABELS_REAL || task->labels == LABELS_BINARY) &&
           task->link != LINK_SORTED && task->link != LINK_STACKED &&
           task->gradients != GRADIENTS_OF_RISK_SETS;
}

static inline const char *range_need(label_range range, float label) {
    switch (range) {
    case RANGE_ABOVE_MINUS_ONE:
        return label > -1 ? NULL : "labels above -1";
    case RANGE_NOT_NEGATIVE:
    case RANGE_GRADES:
        return label >= 0 ? NULL : "labels that aren't negative";
    case RANGE_POSITIVE:
        return label > 0 ? NULL : "labels above 0";
    case RANGE_NOT_ZERO:
        return label != 0 ? NULL : "labels other than 0";
    case RANGE_UNIT:
        return label >= 0 && label <= 1 ? NULL : "labels from 0 to 1";
    case RANGE_ZERO_OR_ONE:
        return label == 0 || label == 1 ? NULL : "labels that are 0 or 1";
    case RANGE_ANY:
        break;
    }
    return NULL;
}

const char *objective_label_need(const objective *self, const loss_settings *settings,
                                 float label) {
    if (self->range == RANGE_GRADES && settings->ndcg_exp_gain && label > 31)
        return "labels from 0 to 31, or else ndcg_exp_gain=0";
    return range_need(self->range, label);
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
                               const char *need, const char *advice) {
    char text[NUMBER_TEXT_SIZE];
    format_float(data->labels[at], text);
    return FAIL(GBT_ERROR_DATA, "%s: row %lld (from 0) has the label %s, but %s needs %s%s", name,
                (long long)(at % data->rows), text, user, need, advice);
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
            return refuse_label(data, at, name, task->name, need, "");
        passed[1] = passed[0];
        passed[0] = label;
    }
    return GBT_OK;
}

gbt_status check_metric_labels(const metric *asked, const objective *task, bool in_queries,
                               const table *data, const char *name) {
    const label_range range = metric_kinds[asked->id].range;
    if (task->labels == LABELS_CLASSES || range == RANGE_ANY ||
        (asked->id == METRIC_AUC && in_queries))
        return GBT_OK;
    const char *advice =
        asked->id == METRIC_PRECISION ? "; use eval_metric=ndcg" : "; choose another eval_metric";
    for (int64_t at = 0; at < data->rows * label_columns_of(data); at++) {
        const char *need = range_need(range, data->labels[at]);
        if (need)
            return refuse_label(data, at, name, asked->name, need, advice);
    }
    return GBT_OK;
}

int32_t count_classes(const table *data) {
    float highest = 0;
    for (int64_t row = 0; data->labels && row < data->rows; row++)
        highest = at_least(highest, data->labels[row]);
    return (int32_t)at_most(highest, MAX_CLASSES - 1) + 1;
}
