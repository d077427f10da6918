/* The queries of one rank's rows, and the metrics that are a mean over them. */
#ifndef GBT_LOSS_QUERIES_H
#define GBT_LOSS_QUERIES_H

#include "loss/ordered_rows.h"

/* All about them that stays the same from round to round. Rows and queries count from the rank's
 * first. A query's rows also have places, from its start to its end: their order by score, or by
 * label. */
typedef struct query_index {
    int32_t count;           /* 0 if the queries aren't used */
    int32_t longest;         /* rows */
    const int32_t *start;    /* [count + 1] */
    const int32_t *query_of; /* [rows] */
    const int32_t *by_label; /* [rows]: each query's rows, the most relevant first */
    const float *gains;      /* [rows]: what NDCG makes of the labels */
    const double *discounts; /* [longest]: 1 / log2(2 + rank) */
} query_index;

/* The first row of the query nearest to `row`; `row` itself if the table has no queries. */
int64_t nearest_query_start(const table *data, int64_t row);

/* Indexes the rows from `first` to `end`, which are whole queries, in `memory`. */
gbt_status query_index_build(const table *data, int64_t first, int64_t end, bool exponential_gain,
                             arena *memory, query_index *result);

/* One query. Its entries, which are sorted by score, and `by_label` hold the rank's row numbers. */
typedef struct query {
    int32_t start, count;
    const uint64_t *entries; /* [count] */
    const int32_t *by_label; /* [count] */
    const float *labels, *gains;
    const double *discounts;
} query;

PORTABLE float label_at_rank(const query *self, int32_t rank) {
    return self->labels[entry_row(self->entries[rank])];
}

/* Of the first `top` rows by score. */
PORTABLE double label_sum(lane_group by, const query *self, int32_t top) {
    double sum = 0;
    for (int32_t first = 0; first < top; first += by.size) {
        const lane_turn turn = turn_at(by, first, top);
        add_in_order(by, turn, &sum, label_at_rank(self, turn.own));
    }
    return sum;
}

/* Of the order by score, or of the `ideal` one. */
PORTABLE double discounted_gain(lane_group by, const query *self, int32_t top, bool ideal) {
    const int32_t count = min_i32(top, self->count);
    double sum = 0;
    for (int32_t first = 0; first < count; first += by.size) {
        const lane_turn turn = turn_at(by, first, count);
        const int32_t row = ideal ? self->by_label[turn.own] : entry_row(self->entries[turn.own]);
        add_in_order(by, turn, &sum, self->gains[row] * self->discounts[turn.own]);
    }
    return sum;
}

PORTABLE double query_ndcg(lane_group by, const query *self, const metric *asked) {
    const double ideal = discounted_gain(by, self, asked->top, true);
    return ideal > 0 ? discounted_gain(by, self, asked->top, false) / ideal : !asked->strict;
}

PORTABLE double query_average_precision(lane_group by, const query *self, const metric *asked) {
    double hits = 0, sum = 0;
    for (int32_t first = 0; first < self->count; first += by.size) {
        const lane_turn turn = turn_at(by, first, self->count);
        const bool hit = label_at_rank(self, turn.own) != 0;
        if (by.size == 1 && !hit)
            continue;
        const double above = add_in_order(by, turn, &hits, hit);
        if (first < asked->top)
            add_in_order(by, turn, &sum,
                         hit && turn.own < asked->top ? (above + 1) / (turn.own + 1) : 0);
    }
    return hits > 0 ? sum / double_at_most(hits, asked->top) : !asked->strict;
}

PORTABLE double query_precision(lane_group by, const query *self, const metric *asked) {
    const int32_t top = min_i32(asked->top, self->count);
    return label_sum(by, self, top) / top;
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

PORTABLE double query_precision_area(lane_group by, const query *self) {
    if (!query_has_area(METRIC_AUCPR, self->labels + self->start, self->count))
        return 0;
    const sum_pair total = {label_sum(by, self, self->count), 0};
    sum_pair from = {0, 0}, to = {0, 0};
    double area = 0;
    for (int32_t first = 0; first < self->count; first += by.size) {
        const lane_turn turn = turn_at(by, first, self->count);
        const double own_label = label_at_rank(self, turn.own);
        const bool ends_step = turn.own + 1 == self->count ||
                               self->entries[turn.own + 1] >> 32 != self->entries[turn.own] >> 32;
        sum_pair own_from = from, own_to = to;
        for (int32_t lane = 0; lane < turn.rows; lane++) {
            const double label = value_in_lane(by, own_label, lane);
            add_pair(&to, sum_pair_of(label, 1 - label));
            if (lane == by.lane) {
                own_from = from;
                own_to = to;
            }
            if (value_in_lane(by, ends_step, lane) != 0)
                from = to;
        }
        add_in_order(by, turn, &area,
                     ends_step ? step_area(METRIC_AUCPR, own_from, own_to, total) : 0);
    }
    return area;
}

/* Any metric over queries but auc. Every lane gets it. */
PORTABLE double query_score(lane_group by, const query *self, const metric *asked) {
    if (asked->id == METRIC_NDCG)
        return query_ndcg(by, self, asked);
    if (asked->id == METRIC_MAP)
        return query_average_precision(by, self, asked);
    return asked->id == METRIC_PRECISION ? query_precision(by, self, asked)
                                         : query_precision_area(by, self);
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
