/* Estimates base scores as XGBoost does: the best constant where it has a closed form, and else one
 * Newton step towards it. */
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

static double spread_around(const estimate *self, float margin) {
    exact_sum sum = {0};
    for (int64_t row = 0; row < self->data->rows; row++)
        exact_add(&sum,
                  spread_term(margin, self->labels[row]) * row_weight(self->data->weights, row));
    return spread_of(exact_value(&sum) / self->weight);
}

static float newton_step(const estimate *self, float margin, int32_t output) {
    const objective_id id = self->task->id;
    row_point at = {.margin = margin, .output = output, .settings = self->settings};
    at.spread = self->task->gradients == GRADIENTS_WITH_SPREAD ? spread_around(self, margin) : 0;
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

static bool is_among_labels(const estimate *self, float score) {
    bool above_one = false, below_one = false;
    for (int64_t row = 0; row < self->data->rows; row++) {
        above_one |= score >= self->labels[row];
        below_one |= score <= self->labels[row];
    }
    return above_one && below_one;
}

static float estimate_one(const estimate *self, int32_t output) {
    const objective *task = self->task;
    if (task->start == START_STEP_FROM_MEAN)
        return newton_step(self, mean_label(self), output);
    const float score = task->start != START_MEAN || positive_weight(task->id, self->settings) != 1
                            ? prediction(task->link, newton_step(self, 0, output), (softmax){0, 0})
                            : mean_label(self);
    if (task->start == START_STEP_OR_MEAN && !is_among_labels(self, score))
        return mean_label(self); /* far from the labels there is too little curvature for a step */
    if (task->link == LINK_LOGIT)
        return at_most(at_least(score, least_share), 1 - least_share);
    return task->link == LINK_LOG && score < FLT_MIN ? least_share : score;
}

/* For each alpha, the least label that has that share of the weight at or below it. */
static gbt_status label_quantiles(const table *data, const alpha_list *alphas, float *scores) {
    uint64_t *entries = ALLOCATE(uint64_t, 2 * data->rows);
    if (!entries)
        return OUT_OF_MEMORY();
    for (int64_t row = 0; row < data->rows; row++)
        entries[row] = score_entry(-data->labels[row], row);
    sort_by_high_half(entries, entries + data->rows, data->rows);
    const double total = total_weight(data);
    double reached = row_weight(data->weights, entry_row(entries[0]));
    for (int64_t k = 0, at = 0; k < alphas->count; k++) {
        while (at + 1 < data->rows && reached < alphas->values[k] * total)
            reached += row_weight(data->weights, entry_row(entries[++at]));
        scores[k] = data->labels[entry_row(entries[at])];
    }
    memory_free(entries);
    return GBT_OK;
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

gbt_status estimate_base_scores(const objective *task, const loss_settings *settings,
                                int32_t outputs, const table *data, int threads,
                                float *base_scores) {
    switch (task->start) {
    case START_FREQUENCIES:
        return centred_log_frequencies(data, outputs, base_scores);
    case START_QUANTILES:
        return label_quantiles(data, &settings->quantile_alpha, base_scores);
    case START_ZERO_MARGIN:
    case START_HALF:
        for (int32_t k = 0; k < outputs; k++)
            base_scores[k] =
                task->start == START_HALF ? 0.5F : prediction(task->link, 0, (softmax){0, 0});
        return GBT_OK;
    case START_MEAN:
    case START_STEP:
    case START_STEP_OR_MEAN:
    case START_STEP_FROM_MEAN:
        break;
    }
    const bool targets = takes_several_targets(task);
    estimate from = {task, settings, data, data->labels, total_weight(data), threads};
    for (int32_t k = 0; k < outputs; k++) {
        from.labels = data->labels + (targets ? k * data->rows : 0);
        base_scores[k] = estimate_one(&from, targets ? 0 : k);
    }
    return GBT_OK;
}
