/* The area under the ROC curve, over the rows of all ranks.
 *
 * The rows are sorted by score. Each positive row then adds its weight times the weight of the
 * negative rows below it, counting half of those that tie with it. Negative weights are rounded to
 * integers first, so that their running sum is exact and the order among ties doesn't matter. */
#ifndef GBT_LOSS_AUC_H
#define GBT_LOSS_AUC_H

#include "base/search.h"
#include "loss/formulas.h"

/* One class against the rest. A binary label between 0 and 1 is partly positive. */
typedef struct auc_curve {
    int32_t output;
    bool of_classes;        /* the labels are class codes */
    double negative_scale;  /* integer units to one of weight: a power of two */
    double positive_weight; /* of all rows */
    int64_t negative_units; /* of all rows */
} auc_curve;

/* All rows of a set, in a backend's memory. */
typedef struct ranked_rows {
    int32_t count;
    const float *labels, *weights; /* [count]; weights may be NULL */
    uint64_t *entries;             /* [count]: see auc_entry */
    int64_t *negatives_before;     /* [count + 1]: units before each sorted entry */
} ranked_rows;

PORTABLE uint64_t auc_entry(float score, int64_t global_row) {
    return (uint64_t)float_order(score) << 32 | (uint64_t)global_row;
}

PORTABLE double positive_share(const auc_curve *curve, float label) {
    return curve->of_classes ? (double)(label == (float)curve->output) : (double)label;
}

PORTABLE double positive_weight(const auc_curve *curve, const ranked_rows *rows, uint32_t row) {
    return positive_share(curve, rows->labels[row]) * row_weight(rows->weights, row);
}

PORTABLE double negative_weight(const auc_curve *curve, const ranked_rows *rows, uint32_t row) {
    return (1 - positive_share(curve, rows->labels[row])) * row_weight(rows->weights, row);
}

PORTABLE int64_t negative_units(const auc_curve *curve, const ranked_rows *rows, uint32_t row) {
    return (int64_t)rint(negative_weight(curve, rows, row) * curve->negative_scale);
}

/* Twice the area that the sorted entry `at` adds. */
PORTABLE double auc_term(const auc_curve *curve, const ranked_rows *rows, int32_t at) {
    const uint64_t *entries = rows->entries;
    double weight = positive_weight(curve, rows, (uint32_t)entries[at]);
    if (weight == 0)
        return 0;
    uint64_t score = entries[at] >> 32;
    int32_t first = at, end = at + 1; /* of the entries that tie with this one */
    if (at > 0 && entries[at - 1] >> 32 == score)
        first =
            entries[0] >> 32 == score ? 0 : last_at_most_u64(entries, at, (score << 32) - 1) + 1;
    if (end < rows->count && entries[end] >> 32 == score)
        end = last_at_most_u64(entries, rows->count, score << 32 | 0xFFFFFFFFU) + 1;
    return weight * (double)(rows->negatives_before[first] + rows->negatives_before[end]);
}

/* The curve of one output, from labels and weights in host memory. */
auc_curve auc_curve_of(const ranked_rows *rows, int32_t output, bool of_classes);

/* Whether there are rows on both sides. */
static inline bool auc_is_defined(const auc_curve *curve) {
    return curve->positive_weight > 0 && curve->negative_units > 0;
}

/* The area, from the sum of all terms. */
static inline double auc_value(const auc_curve *curve, double terms) {
    return terms / (2 * curve->positive_weight * (double)curve->negative_units);
}

#endif
