/* What the objectives take from the scale of the training labels. */
#include "base/exact_sum.h"
#include "loss/labels.h"
#include "loss/ordered_rows.h"

uint64_t *sorted_labels(const float *labels, int64_t rows) {
    uint64_t *entries = ALLOCATE(uint64_t, 2 * rows);
    if (!entries)
        return NULL;
    for (int64_t row = 0; row < rows; row++)
        entries[row] = score_entry(-labels[row], row);
    sort_by_high_half(entries, entries + rows, rows);
    return entries;
}

/* Groups of rows down to this share of all set the scale. */
enum { LEAST_GROUP = 256 };

/* How many labels have each exponent. The total leaves out the zeros. */
typedef struct label_sizes {
    int64_t counts[256], total;
} label_sizes;

static label_sizes count_sizes(const float *labels, int64_t count) {
    label_sizes sizes = {0};
    for (int64_t at = 0; at < count; at++)
        sizes.counts[float_bits(labels[at]) >> 23 & 255]++;
    sizes.total = count - sizes.counts[0];
    return sizes;
}

/* The power of two at or just below a low or a high quantile of the sizes; 1 if all are zero. */
static double outer_size(const label_sizes *sizes, bool high) {
    const int64_t outside = sizes->total / LEAST_GROUP;
    int64_t below = high ? sizes->total - outside - 1 : outside;
    for (int32_t exponent = 1; exponent < 256 && sizes->total > 0; exponent++) {
        below -= sizes->counts[exponent];
        if (below < 0)
            return double_power_of_two(exponent - 127);
    }
    return 1;
}

/* Looks for a sizeable group of labels that three nearly empty powers of two part from the larger
 * ones. A leaf of the size returned holds a dozen of its rows, unless a split has kept them out. */
static int64_t rows_to_meet_small_labels(const label_sizes *sizes) {
    int64_t small = 0;
    for (int32_t exponent = 1; exponent + 3 < 256; exponent++) {
        const int64_t *counts = sizes->counts + exponent,
                      between = counts[1] + counts[2] + counts[3];
        small += counts[0];
        const int64_t large = sizes->total - small - between;
        if (small > sizes->total / 32 && between < min_i64(small, large) / 64)
            return 12 * large / max_i64(small, 1);
    }
    return 0;
}

/* Rows with one label all change sides at once at a sharp corner. A leaf would stop there with its
 * gradients out of balance, and later trees would go on splitting in vain. So where many rows tie,
 * the corner is rounded off, within a small part of the distance between labels. */
static float width_for_ties(uint64_t *sorted, int64_t rows) {
    enum { STEPS = 64, PARTS = 1024 };
    int64_t distinct = 0, longest = 0;
    for (int64_t first = 0, end = 0; first < rows; first = end) {
        while (end < rows && sorted[end] >> 32 == sorted[first] >> 32)
            end++;
        longest = max_i64(longest, end - first);
        sorted[distinct++] = sorted[first];
    }
    if (distinct < 2 || longest <= rows / STEPS + 1)
        return 0;
    const int64_t step = divide_up(distinct, STEPS);
    double gap = FLT_MAX;
    for (int64_t at = step; at < distinct; at += step)
        gap = fmin(gap, (double)entry_score(sorted[at - step]) - entry_score(sorted[at]));
    return (float)(gap / PARTS);
}

/* A slope far above all errors makes the loss a parabola. A lower one does too, and leaves the
 * gradients a fair part of it. */
static float huber_width(const float *labels, int64_t rows, double slope) {
    float largest = 0;
    for (int64_t row = 0; row < rows; row++)
        largest = at_least(largest, fabsf(labels[row]));
    return (float)(largest > 0 ? fmin(slope, 1024.0 * largest) : slope);
}

gbt_status find_corner(const objective *task, const loss_settings *settings, const table *data,
                       int32_t output, corner *result) {
    const float *labels = data->labels + (takes_several_targets(task) ? output * data->rows : 0);
    const label_sizes sizes = count_sizes(labels, data->rows);
    const float least_width = 0x1p-100F, large = (float)outer_size(&sizes, true) / 2;
    if (task->id == OBJECTIVE_PSEUDO_HUBER) {
        const float width =
            at_least(huber_width(labels, data->rows, settings->huber_slope), least_width);
        *result = (corner){1 / width, 0, width, large, true};
        return GBT_OK;
    }
    uint64_t *sorted = sorted_labels(labels, data->rows);
    if (!sorted)
        return OUT_OF_MEMORY();
    *result =
        (corner){1 / at_least(width_for_ties(sorted, data->rows), least_width), 0, 1, large, false};
    memory_free(sorted);
    if (task->id == OBJECTIVE_QUANTILE) {
        result->tilt = 1 - 2 * settings->quantile_alpha.values[output];
        result->slope = 0.5F;
    }
    return GBT_OK;
}

/* The distances between expectiles follow the labels' deviation, and in some rows are far less.
 * Below 1, they are about the exponentials of their margins. */
static gbt_status scale_expectiles(int32_t count, const table *data, label_scale *result) {
    exact_sum sum = {0}, deviations = {0};
    for (int64_t row = 0; row < data->rows; row++)
        exact_add(&sum, data->labels[row]);
    const double mean = exact_value(&sum) / (double)data->rows;
    for (int64_t row = 0; row < data->rows; row++)
        exact_add(&deviations, fabs(data->labels[row] - mean));
    const double deviation = exact_value(&deviations) / (double)data->rows;
    if (deviation > 0 && deviation < 8.0 * (count - 1) * EXPECTILE_GAP)
        return FAIL(GBT_ERROR_DATA,
                    "the labels vary by about %.2g, but the expectiles of one model lie at least "
                    "1e-06 apart; multiply the labels, or train a model for each expectile_alpha",
                    deviation);
    result->hessian = deviation > 0 ? fmin(deviation * deviation / 256, 1) : 1;
    return GBT_OK;
}

gbt_status find_label_scale(const objective *task, const loss_settings *settings, const table *data,
                            label_scale *result) {
    *result = (label_scale){.hessian = 1};
    if (task->link == LINK_STACKED && settings->expectile_alpha.count > 1)
        return scale_expectiles(settings->expectile_alpha.count, data, result);
    const int64_t count = data->rows * label_columns_of(data);
    if (task->id == OBJECTIVE_SQUARED_LOG_ERROR) {
        const label_sizes sizes = count_sizes(data->labels, count);
        const double slope = 1 / (1 + outer_size(&sizes, true));
        result->hessian = slope * slope;
        result->leaf_rows = rows_to_meet_small_labels(&sizes);
    } else if (task->id == OBJECTIVE_POISSON || task->id == OBJECTIVE_TWEEDIE) {
        const label_sizes sizes = count_sizes(data->labels, count);
        const double power = task->id == OBJECTIVE_TWEEDIE ? settings->tweedie_variance_power : 1;
        const double small = portable_log(outer_size(&sizes, false));
        result->small_margin = (float)small;
        result->hessian = small < 0 ? portable_exp_double((2 - power) * small) : 1;
    }
    return GBT_OK;
}

/* A step below half a float's spacing is lost when it is added to a margin, so training would stall
 * several floats away from the labels. */
gbt_status check_label_spread(const objective *task, const table *data) {
    if (task->labels != LABELS_REAL || task->id == OBJECTIVE_COX)
        return GBT_OK;
    for (int32_t k = 0; k < label_columns_of(data); k++) {
        float low = INFINITY, high = -INFINITY;
        for (int64_t at = k * data->rows; at < (k + 1) * data->rows; at++)
            low = at_most(low, data->labels[at]), high = at_least(high, data->labels[at]);
        if (low < high && high - low < 0x1p-16F * fabsf(high))
            return FAIL(GBT_ERROR_DATA,
                        "the labels lie from %.9g to %.9g, too close together for predictions that "
                        "are 32-bit floats; subtract %.9g from them, and add it to the predictions",
                        low, high, low);
    }
    return GBT_OK;
}
