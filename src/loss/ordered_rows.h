/* What needs the rows of all ranks in one order: the areas under the ROC and precision curves, and
 * Cox's partial likelihood. Every rank holds all entries, and takes the same running sums. */
#ifndef GBT_LOSS_ORDERED_ROWS_H
#define GBT_LOSS_ORDERED_ROWS_H

#include "data/table.h"
#include "loss/formulas.h"
#include "loss/lanes.h"

typedef struct sum_pair {
    double first, second;
} sum_pair;

PORTABLE sum_pair sum_pair_of(double first, double second) {
    sum_pair result = {first, second};
    return result;
}

/* Sorting entries by their high half puts the highest score first, and ties in the rows' order. */
PORTABLE uint64_t score_entry(float score, int64_t row) {
    return (uint64_t)~float_order(score) << 32 | (uint64_t)row;
}

PORTABLE float entry_score(uint64_t entry) {
    return float_from_order(~(uint32_t)(entry >> 32));
}

PORTABLE int32_t entry_row(uint64_t entry) {
    return (int32_t)(uint32_t)entry;
}

/* Running sums, in place. They follow a tree whose shape depends on the count alone, so that even
 * where they round, they round alike on every device and for any number of ranks. Each level sums
 * runs of SUM_RUN of the items that are `stride` apart; then each level but the top, going back
 * down, adds to a run what came before it. */
enum { SUM_RUN = 64 };

PORTABLE void add_pair(sum_pair *sum, sum_pair more) {
    *sum = sum_pair_of(sum->first + more.first, sum->second + more.second);
}

PORTABLE void sum_run(lane_group by, sum_pair *items, int64_t count, int64_t stride, int64_t run) {
    const int32_t length = (int32_t)min_i64(count / stride - run * SUM_RUN, SUM_RUN);
    sum_pair sum = {0, 0};
    for (int32_t first = 0; first < length; first += by.size) {
        const lane_turn turn = turn_at(by, first, length);
        const bool present = by.lane < turn.rows;
        sum_pair *item = &items[(run * SUM_RUN + turn.own + 1) * stride - 1];
        const sum_pair own = present ? *item : sum;
        const double first_before = add_in_order(by, turn, &sum.first, own.first);
        const double second_before = add_in_order(by, turn, &sum.second, own.second);
        if (present)
            *item = sum_pair_of(first_before + own.first, second_before + own.second);
    }
}

PORTABLE void carry_into_run(lane_group by, sum_pair *items, int64_t count, int64_t stride,
                             int64_t run) {
    if (run == 0)
        return;
    int64_t last = run * SUM_RUN * stride - 1, end = min_i64(count, last + SUM_RUN * stride);
    const sum_pair before = items[last];
    for (int64_t at = last + (by.lane + 1) * stride; at < end; at += by.size * stride)
        add_pair(&items[at], before);
}

/* One class or target against the rest. A binary label between 0 and 1 is partly positive. Weights
 * are rounded to whole units, fewer than 2^52 on each side, so their running sums are exact. */
typedef struct curve {
    bool of_classes; /* the labels are class codes */
    int32_t output;
    sum_pair unit;  /* the weight of a positive and of a negative unit: powers of two */
    sum_pair total; /* the positive and negative weight of all rows, so rounded */
} curve;

PORTABLE sum_pair sides_of(const curve *self, float label, float weight) {
    double share = self->of_classes ? (double)(label == (float)self->output) : (double)label;
    return sum_pair_of(share * weight, (1 - share) * weight);
}

PORTABLE sum_pair rounded_sides(const curve *self, float label, float weight) {
    const double rounder = 0x1p52;
    sum_pair sides = sides_of(self, label, weight), unit = self->unit;
    return sum_pair_of((sides.first + rounder * unit.first) - rounder * unit.first,
                       (sides.second + rounder * unit.second) - rounder * unit.second);
}

/* The area that a step of the curve adds, as the positive and negative weight above a threshold go
 * from `from` to `to`. Tied rows are one step, along which both grow in proportion; the area under
 * the precision curve is then the integral of positives / (positives + negatives). */
PORTABLE double step_area(metric_id id, sum_pair from, sum_pair to, sum_pair total) {
    double gained = to.first - from.first, lost = to.second - from.second;
    if (gained == 0)
        return 0;
    if (id == METRIC_AUC)
        return gained / total.first * (1 - (from.second + 0.5 * lost) / total.second);
    double before = from.first + from.second, added = gained + lost, share = gained / added;
    double growth = before > 0 ? portable_log1p(added / before) : 0;
    return share * (gained + (from.first - share * before) * growth) / total.first;
}

/* The area of the step that ends with the sorted entry `at`; 0 if the next entry ties with it. */
PORTABLE double area_term(metric_id id, const curve *self, const uint64_t *entries,
                          const sum_pair *running, int32_t count, int32_t at) {
    uint64_t score = entries[at] >> 32;
    if (at + 1 < count && entries[at + 1] >> 32 == score)
        return 0;
    if (entries[0] >> 32 == score)
        return step_area(id, sum_pair_of(0, 0), running[at], self->total);
    int32_t above = at - 1;
    if (entries[above] >> 32 == score)
        above = last_at_most_u64(entries, at, (score << 32) - 1);
    return step_area(id, running[above], running[at], self->total);
}

curve curve_of(const table *data, int32_t output, bool of_classes);

/* Whether there are rows on both sides. */
static inline bool curve_is_defined(const curve *self) {
    return self->total.first > 0 && self->total.second > 0;
}

/* A row's place among all rows, from the latest time to the earliest. */
typedef struct time_place {
    int32_t own;
    int32_t last_tied; /* the rows up to this one were at risk at its time, as in Breslow's rule */
} time_place;

/* Fills both arrays, of [rows]. `event_ends` has, for each place, the weight of the events whose
 * last_tied it is. */
gbt_status order_times(const table *data, time_place *times, double *event_ends);

#endif
