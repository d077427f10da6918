/* The metrics that are a mean over queries. */
#ifndef GBT_LOSS_QUERY_METRICS_H
#define GBT_LOSS_QUERY_METRICS_H

#include "loss/queries.h"

/* One query. Its entries, which are sorted by score, and `by_label` hold the rank's row numbers. */
typedef struct query {
    int32_t start, count;
    const uint64_t *entries; /* [count] */
    const int32_t *by_label; /* [count] */
    const float *labels, *gains;
    const double *discounts;
} query;

PORTABLE query query_at(const query_index *index, int32_t q, const uint64_t *entries,
                        const float *labels) {
    int32_t start = index->start[q];
    query result = {start,           index->start[q + 1] - start,
                    entries + start, index->by_label + start,
                    labels,          index->gains,
                    index->discounts};
    return result;
}

PORTABLE float label_at_rank(const query *self, int32_t rank) {
    return self->labels[entry_row(self->entries[rank])];
}

/* The discounted gain of the best order. */
PORTABLE double ideal_gain(const query *self, int32_t top) {
    double sum = 0;
    for (int32_t rank = 0; rank < min_i32(top, self->count); rank++)
        sum += self->gains[self->by_label[rank]] * self->discounts[rank];
    return sum;
}

PORTABLE double query_ndcg(const query *self, const metric *asked) {
    double ideal = ideal_gain(self, asked->top), sum = 0;
    for (int32_t rank = 0; rank < min_i32(asked->top, self->count); rank++)
        sum += self->gains[entry_row(self->entries[rank])] * self->discounts[rank];
    return ideal > 0 ? sum / ideal : !asked->strict;
}

PORTABLE double query_average_precision(const query *self, const metric *asked) {
    double hits = 0, sum = 0;
    for (int32_t rank = 0; rank < self->count; rank++) {
        if (label_at_rank(self, rank) == 0)
            continue;
        hits++;
        sum += rank < asked->top ? hits / (rank + 1) : 0;
    }
    return hits > 0 ? sum / double_at_most(hits, asked->top) : !asked->strict;
}

PORTABLE double query_precision(const query *self, const metric *asked) {
    int32_t top = min_i32(asked->top, self->count);
    double hits = 0;
    for (int32_t rank = 0; rank < top; rank++)
        hits += label_at_rank(self, rank);
    return hits / top;
}

/* Whether a query counts in the mean of auc or aucpr. */
PORTABLE bool query_has_area(metric_id id, const float *labels, int64_t count) {
    if (id == METRIC_AUC)
        return count >= 3;
    bool positive = false, negative = false;
    for (int64_t i = 0; i < count; i++) {
        positive |= labels[i] > 0;
        negative |= labels[i] < 1;
    }
    return positive && negative;
}

PORTABLE double query_precision_area(const query *self) {
    if (!query_has_area(METRIC_AUCPR, self->labels + self->start, self->count))
        return 0;
    sum_pair total = {0, 0}, from = {0, 0}, to = {0, 0};
    for (int32_t rank = 0; rank < self->count; rank++)
        total.first += label_at_rank(self, rank);
    double area = 0;
    for (int32_t rank = 0; rank < self->count; rank++) {
        double label = label_at_rank(self, rank);
        add_pair(&to, sum_pair_of(label, 1 - label));
        if (rank + 1 < self->count && self->entries[rank + 1] >> 32 == self->entries[rank] >> 32)
            continue;
        area += step_area(METRIC_AUCPR, from, to, total);
        from = to;
    }
    return area;
}

/* Any metric over queries but auc. */
PORTABLE double query_score(const query *self, const metric *asked) {
    switch (asked->id) {
    case METRIC_NDCG:
        return query_ndcg(self, asked);
    case METRIC_MAP:
        return query_average_precision(self, asked);
    case METRIC_PRECISION:
        return query_precision(self, asked);
    default:
        return query_precision_area(self);
    }
}

/* A query's auc is the share of its pairs that the scores order as `by_label` does, with half for a
 * tie. This is the part of the pairs that begin at `place`, given the [count] scores in that order.
 */
PORTABLE double ordered_pairs_term(const float *scores, int32_t count, int32_t place) {
    uint32_t halves = 0;
    for (int32_t other = place + 1; other < count; other++)
        halves += (uint32_t)(scores[place] > scores[other]) + (scores[place] >= scores[other]);
    return query_has_area(METRIC_AUC, scores, count) ? halves / ((double)count * (count - 1)) : 0;
}

#endif
