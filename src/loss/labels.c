/* Checks labels and estimates base scores. */
#include "loss/labels.h"

#include "base/exact_sum.h"
#include "base/memory.h"
#include "base/number.h"
#include "loss/formulas.h"

/* Keeps the start finite when a class has no rows. */
static const float least_share = 1e-6F;

static bool label_fits(label_kind kind, int32_t outputs, float label) {
    switch (kind) {
    case LABELS_BINARY:
        return label >= 0 && label <= 1;
    case LABELS_CLASSES:
        return label >= 0 && label < (float)outputs && label == floorf(label);
    default:
        return isfinite(label);
    }
}

gbt_status check_labels(const objective *task, int32_t outputs, const table *data,
                        const char *name) {
    static const char *const needs[] = {
        [LABELS_REAL] = "finite labels",
        [LABELS_BINARY] = "labels from 0 to 1",
        [LABELS_CLASSES] = "labels that are whole numbers from 0 to num_class - 1"};
    if (!data->labels)
        return FAIL(GBT_ERROR_DATA, "%s has no labels", name);
    for (int64_t row = 0; row < data->rows; row++) {
        if (label_fits(task->labels, outputs, data->labels[row]))
            continue;
        char text[NUMBER_TEXT_SIZE];
        format_float(data->labels[row], text);
        return FAIL(GBT_ERROR_DATA, "%s: row %lld (from 0) has the label %s, but %s needs %s", name,
                    (long long)row, text, task->name, needs[task->labels]);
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

static float mean_label(const table *data) {
    exact_sum sum = {0};
    for (int64_t row = 0; row < data->rows; row++)
        exact_add(&sum, (double)data->labels[row] * row_weight(data->weights, row));
    return (float)(exact_value(&sum) / total_weight(data));
}

static gbt_status centred_log_frequencies(const table *data, int32_t classes, float *scores) {
    exact_sum *weights = ALLOCATE_ZEROED(exact_sum, classes);
    if (!weights)
        return OUT_OF_MEMORY();
    for (int64_t row = 0; row < data->rows; row++)
        exact_add(&weights[(int32_t)data->labels[row]], row_weight(data->weights, row));
    double total = total_weight(data), mean = 0;
    for (int32_t k = 0; k < classes; k++) {
        scores[k] = (float)portable_log(exact_value(&weights[k]) / total + least_share);
        mean += (double)scores[k] / classes;
    }
    for (int32_t k = 0; k < classes; k++)
        scores[k] = (float)(scores[k] - mean);
    memory_free(weights);
    return GBT_OK;
}

gbt_status estimate_base_scores(const objective *task, int32_t outputs, const table *data,
                                float *base_scores) {
    if (task->labels == LABELS_CLASSES)
        return centred_log_frequencies(data, outputs, base_scores);
    base_scores[0] = mean_label(data);
    if (task->labels == LABELS_BINARY)
        base_scores[0] = at_most(at_least(base_scores[0], least_share), 1 - least_share);
    return GBT_OK;
}
