/* Estimates base scores: the best constant where it has a closed form, and else one step towards
 * it.
 */
#include "base/exact_sum.h"
#include "loss/labels.h"
#include "loss/ordered_rows.h"
#include "loss/row_gradients.h"

/* Keeps the start finite when a class has no rows, or all counts are zero. */
static const float least_share = 1e-6F;

/* One output's labels, and what is to be estimated from them. */
typedef struct estimate {
    const objective *task;
    const loss_settings *settings;
    const table *data;
    const float *labels; /* [rows] */
    double weight;       /* of all rows */
    int threads;
} estimate;

enum { MOST_PARTS = 32, PART_ROWS = 1 << 16 };

typedef struct label_sums {
    const estimate *of;
    int64_t count;
    exact_sum parts[MOST_PARTS];
} label_sums;

static void sum_part(void *context, int64_t part, int thread) {
    (void)thread;
    label_sums *self = context;
    const table *data = self->of->data;
    const int64_t end = share_start(data->rows, self->count, part + 1);
    exact_sum sum = {0};
    for (int64_t row = share_start(data->rows, self->count, part); row < end; row++)
        exact_add(&sum, (double)self->of->labels[row] * row_weight(data->weights, row));
    self->parts[part] = sum;
}

static float mean_label(const estimate *self) {
    label_sums sums = {.of = self, .count = min_i64(self->data->rows / PART_ROWS + 1, MOST_PARTS)};
    parallel_for(self->threads, sums.count, sum_part, &sums);
    for (int64_t part = 1; part < sums.count; part++)
        exact_merge(sums.parts, &sums.parts[part]);
    return (float)(exact_value(sums.parts) / self->weight);
}

static float newton_step(const estimate *self, float margin, int32_t output) {
    const objective_id id = self->task->id;
    row_point at = {.margin = margin, .output = output, .settings = self->settings};
    const float positive = positive_weight(id, self->settings);
    exact_sum g = {0}, h = {0};
    for (int64_t row = 0; row < self->data->rows; row++) {
        at.label = self->labels[row];
        gradient own = pointwise_gradient(id, at);
        double weight =
            (double)row_weight(self->data->weights, row) * label_weight(at.label, positive);
        exact_add(&g, own.g * weight);
        exact_add(&h, own.h * weight);
    }
    double step = -exact_value(&g) / exact_value(&h);
    return isfinite(step) ? (float)fmax(-FLT_MAX, fmin(margin + step, FLT_MAX)) : margin;
}

/* Each row counts by the slope of the pseudo-Huber loss over its error. */
static float reweighted_mean(const estimate *self, float margin) {
    exact_sum sum = {0}, weights = {0};
    for (int64_t row = 0; row < self->data->rows; row++) {
        const double error = (double)margin - self->labels[row];
        const double weight = huber_damping(error, self->settings->huber_slope) *
                              row_weight(self->data->weights, row);
        exact_add(&sum, weight * self->labels[row]);
        exact_add(&weights, weight);
    }
    return (float)(exact_value(&sum) / exact_value(&weights));
}

/* Of 1 + label; or of the times, for which an interval's bounds stand if they are known. */
static float geometric_mean(const estimate *self) {
    const bool times = self->task->labels == LABELS_INTERVAL;
    const int64_t rows = self->data->rows;
    exact_sum sum = {0}, weights = {0};
    for (int64_t at = 0; at < (times ? 2 * rows : rows); at++) {
        const float label = self->labels[at];
        const double weight = row_weight(self->data->weights, at < rows ? at : at - rows);
        if (times && (label == 0 || label > FLT_MAX))
            continue;
        exact_add(&sum, weight * (times ? portable_log(label) : portable_log1p(label)));
        exact_add(&weights, weight);
    }
    const double mean = exact_value(&sum) / fmax(exact_value(&weights), DBL_MIN);
    if (times)
        return (float)portable_exp_double(mean);
    return (float)(fabs(mean) < 1e-8 ? mean : portable_exp_double(mean) - 1);
}

/* For each alpha, the least label that has that share of the weight at or below it. */
static gbt_status label_quantiles(const estimate *self, const alpha_list *alphas, float *scores) {
    const table *data = self->data;
    uint64_t *entries = sorted_labels(self->labels, data->rows);
    if (!entries)
        return OUT_OF_MEMORY();
    double reached = row_weight(data->weights, entry_row(entries[0]));
    for (int64_t k = 0, at = 0; k < alphas->count; k++) {
        while (at + 1 < data->rows && reached < alphas->values[k] * self->weight)
            reached += row_weight(data->weights, entry_row(entries[++at]));
        scores[k] = self->labels[entry_row(entries[at])];
    }
    memory_free(entries);
    return GBT_OK;
}

static float mean_or_step(const estimate *self) {
    const objective *task = self->task;
    const float score = task->start == START_STEP || positive_weight(task->id, self->settings) != 1
                            ? prediction(task->link, newton_step(self, 0, 0), (softmax){0, 0})
                            : mean_label(self);
    if (task->link == LINK_LOGIT)
        return at_most(at_least(score, least_share), 1 - least_share);
    return task->link == LINK_LOG && score < FLT_MIN ? least_share : score;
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

static gbt_status estimate_one(const estimate *self, int32_t output, float *score) {
    static const alpha_list half = {1, {0.5F}};
    const start_rule rule = self->task->start;
    if (rule == START_MEDIAN || rule == START_STEP_FROM_MEDIAN)
        TRY(label_quantiles(self, &half, score));
    switch (rule) {
    case START_MEAN:
    case START_STEP:
        *score = mean_or_step(self);
        break;
    case START_STEP_FROM_MEAN:
        *score = newton_step(self, mean_label(self), output);
        break;
    case START_MEAN_LOG:
        *score = geometric_mean(self);
        break;
    case START_STEP_FROM_MEDIAN:
        *score = reweighted_mean(self, *score);
        break;
    case START_ZERO_MARGIN:
        *score = prediction(self->task->link, 0, (softmax){0, 0});
        break;
    case START_MEDIAN:
    case START_QUANTILES: /* these two are estimated for all outputs at once */
    case START_FREQUENCIES:
        break;
    }
    return GBT_OK;
}

gbt_status estimate_base_scores(const objective *task, const loss_settings *settings,
                                int32_t outputs, const table *data, int threads,
                                float *base_scores) {
    if (task->start == START_FREQUENCIES)
        return centred_log_frequencies(data, outputs, base_scores);
    estimate from = {task, settings, data, data->labels, total_weight(data), threads};
    if (task->start == START_QUANTILES)
        return label_quantiles(&from, &settings->quantile_alpha, base_scores);
    for (int32_t k = 0; k < outputs; k++) {
        from.labels = data->labels + (takes_several_targets(task) ? k * data->rows : 0);
        TRY(estimate_one(&from, k, &base_scores[k]));
    }
    return GBT_OK;
}
