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
    const int32_t *betters;  /* [rows]: how many rows of its query are more relevant */
    const float *gains;      /* [rows]: what NDCG makes of the labels */
    const double *discounts; /* [longest]: 1 / log2(2 + rank) */
} query_index;

/* The first row of the query nearest to `row`; `row` itself if the table has no queries. */
int64_t nearest_query_start(const table *data, int64_t row);

/* The first row that weighs differently from the one before it in its query, or 0. */
int64_t first_uneven_row(const table *data);

/* Indexes the rows from `first` to `end`, which are whole queries, in `memory`. */
gbt_status query_index_build(const table *data, int64_t first, int64_t end, bool exponential_gain,
                             arena *memory, query_index *result);

/* One query. Its entries, which are sorted by score, and `by_label` hold the rank's row numbers. */
typedef struct query {
    int32_t start, count;
    const uint64_t *entries; /* [count] */
    const int32_t *by_label; /* [count] */
    const int32_t *betters;
    const float *labels, *gains;
    const double *discounts;
} query;

PORTABLE bool entries_tie(uint64_t one, uint64_t other) {
    return one >> 32 == other >> 32;
}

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

/* The discounted gain of the first `top` rows by label. */
PORTABLE double ideal_gain(lane_group by, const query *self, int32_t top) {
    const int32_t count = min_i32(top, self->count);
    double sum = 0;
    for (int32_t first = 0; first < count; first += by.size) {
        const lane_turn turn = turn_at(by, first, count);
        add_in_order(by, turn, &sum,
                     self->gains[self->by_label[turn.own]] * self->discounts[turn.own]);
    }
    return sum;
}

/* The places of the rows that have one score, which may be a single row. */
typedef struct tie {
    int32_t first, end;
    double above, sum; /* the worth of the rows before it, and of its own */
} tie;

/* What a row is worth to the metric. */
PORTABLE double worth_at_rank(const query *self, metric_id id, int32_t rank) {
    if (id == METRIC_NDCG)
        return self->gains[entry_row(self->entries[rank])];
    return id == METRIC_MAP ? (float)(label_at_rank(self, rank) != 0) : label_at_rank(self, rank);
}

/* What a tie adds to the metric, before that is normalised. Over all orders of its rows, each of
 * its places is worth their mean, and each place above a hit holds one of its other hits equally
 * often (McSherry and Najork, 2008). For aucpr it is one step of the curve. */
PORTABLE double tie_term(const query *self, metric_id id, int32_t top, tie rows) {
    const int32_t count = rows.end - rows.first;
    if (rows.sum == 0)
        return 0;
    if (id == METRIC_AUCPR) {
        const double through = rows.above + rows.sum;
        return step_area(id, sum_pair_of(rows.above, rows.first - rows.above),
                         sum_pair_of(through, rows.end - through), sum_pair_of(1, 1));
    }
    const double other_hits = (rows.sum - 1) / max_i32(count - 1, 1);
    double reach = 0;
    for (int32_t rank = rows.first; rank < min_i32(rows.end, top); rank++)
        reach += id == METRIC_NDCG ? self->discounts[rank]
                 : id == METRIC_MAP
                     ? (rows.above + 1 + (rank - rows.first) * other_hits) / (rank + 1)
                     : 1;
    return rows.sum / count * reach;
}

/* The terms of the ties that begin among the first `top` rows. A lane whose row ends a tie has its
 * term. */
PORTABLE double sum_over_ties(lane_group by, const query *self, metric_id id, int32_t top) {
    tie open = {0, 0, 0, 0};
    double sum = 0;
    for (int32_t first = 0; first < self->count && open.first < top; first += by.size) {
        const lane_turn turn = turn_at(by, first, self->count);
        const double worth = worth_at_rank(self, id, turn.own);
        const bool ends = turn.own + 1 == self->count ||
                          !entries_tie(self->entries[turn.own], self->entries[turn.own + 1]);
        tie own = open;
        for (int32_t lane = 0; lane < turn.rows; lane++) {
            open.end++;
            open.sum += value_in_lane(by, worth, lane);
            if (lane == by.lane)
                own = open;
            if (value_in_lane(by, ends, lane) != 0) {
                const tie next = {open.end, open.end, open.above + open.sum, 0};
                open = next;
            }
        }
        add_in_order(by, turn, &sum, ends ? tie_term(self, id, top, own) : 0);
    }
    return sum;
}

/* `counts` is a Fenwick tree over the rows' `betters`. This gives how many of the rows in it are
 * more relevant than each of those from `first` to `end`. */
PORTABLE uint64_t count_betters(const query *self, const uint64_t *counts, int32_t first,
                                int32_t end) {
    uint64_t sum = 0;
    for (int32_t rank = first; rank < end; rank++)
        for (int32_t at = self->betters[entry_row(self->entries[rank])]; at > 0; at &= at - 1)
            sum += counts[at - 1];
    return sum;
}

/* Of the pairs of rows with different labels, the share that the scores put in the right order,
 * with half for a tie. `counts` is room for the query's rows. */
PORTABLE double query_auc(const query *self, uint64_t *counts) {
    const int32_t most = self->betters[self->by_label[self->count - 1]];
    uint64_t halves = 0, pairs = 0;
    for (int32_t at = 0; at < most; at++)
        counts[at] = 0;
    for (int32_t first = 0, end = 0; first < self->count; first = end) {
        while (end < self->count && entries_tie(self->entries[first], self->entries[end]))
            end++;
        const uint64_t above = count_betters(self, counts, first, end);
        for (int32_t rank = first; rank < end; rank++) {
            const int32_t betters = self->betters[entry_row(self->entries[rank])];
            pairs += (uint64_t)betters;
            for (int64_t at = betters; at < most; at |= at + 1)
                counts[at]++;
        }
        halves += above + (end - first > 1 ? count_betters(self, counts, first, end) : above);
    }
    return (double)halves / (double)(2 * pairs);
}

/* Any metric over queries; the first lane gets it. auc and aucpr are 0 if all labels are equal, and
 * such a query has no weight in their mean. `room` has a word for each row. */
PORTABLE double query_score(lane_group by, const query *self, const metric *asked, uint64_t *room) {
    const metric_id id = asked->id;
    const int32_t top = id == METRIC_AUCPR ? self->count : min_i32(asked->top, self->count);
    const int32_t least = self->by_label[self->count - 1], betters = self->betters[least];
    if ((id == METRIC_AUC || id == METRIC_AUCPR) && betters == 0)
        return 0;
    if (id == METRIC_AUC)
        return by.lane == 0 ? query_auc(self, room) : 0;
    const int32_t hits = self->labels[least] == 0 ? betters : self->count;
    const double most = id == METRIC_NDCG    ? ideal_gain(by, self, top)
                        : id == METRIC_AUCPR ? label_sum(by, self, top)
                        : id == METRIC_MAP   ? min_i32(hits, top)
                                             : top;
    return most > 0 ? sum_over_ties(by, self, id, top) / most : !asked->strict;
}

#endif
