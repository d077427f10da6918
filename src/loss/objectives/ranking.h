/* LambdaMART. Each pair of a query's rows with different labels has a logistic loss on the distance
 * of their scores, weighted by how much the metric would change if the two swapped places. */
#ifndef GBT_LOSS_OBJECTIVES_RANKING_H
#define GBT_LOSS_OBJECTIVES_RANKING_H

#include "base/random.h"
#include "loss/queries.h"

/* What is known of each row, in the order of its query's scores. */
typedef enum ranked_column {
    RANKED_SCORE,
    RANKED_LABEL,
    RANKED_WORTH, /* of the row at this place: its gain over the ideal, for NDCG */
    RANKED_REACH, /* of this place: its discount, for NDCG */
    RANKED_G,
    RANKED_H,
    RANKED_PULL, /* the sum of the sizes of its pairs' gradients */
    RANKED_COLUMNS
} ranked_column;

/* One query's part of the columns. */
typedef struct ranked_query {
    int32_t count;
    float *first;
    int64_t stride;
} ranked_query;

PORTABLE float *ranked(ranked_query self, ranked_column column) {
    return self.first + column * self.stride;
}

/* The rows that are paired with all below them. */
PORTABLE int32_t leading_rows(const loss_settings *settings) {
    return settings->lambdarank_pair_method == PAIRS_TOPK ? pairs_per_sample(settings) : INT32_MAX;
}

/* For average precision. Let V(p) = (hits above p + 1) / (p + 1) - the sum of 1 / (rank + 1) over
 * the hits above p. A hit that moves down from a to b loses V(a) - V(b) - 1 / (a + 1) + 1 / (b +
 * 1), and one that moves up from b to a wins V(a) - V(b). So a place's worth is V, and its reach is
 * 1 / (p + 1), both over the number of hits. */
PORTABLE void list_precisions(lane_group by, const query *own, ranked_query list) {
    const double all = label_sum(by, own, own->count);
    double hits = 0, passed = 0;
    for (int32_t first = 0; first < own->count; first += by.size) {
        const lane_turn turn = turn_at(by, first, own->count);
        const double label = label_at_rank(own, turn.own);
        const double reach = 1 / ((turn.own + 1) * double_at_least(all, 1));
        const double hits_above = add_in_order(by, turn, &hits, label);
        const double passed_above = add_in_order(by, turn, &passed, label * reach);
        if (by.lane >= turn.rows)
            continue;
        ranked(list, RANKED_WORTH)[turn.own] = (float)((hits_above + 1) * reach - passed_above);
        ranked(list, RANKED_REACH)[turn.own] = (float)reach;
    }
}

PORTABLE void list_query(lane_group by, objective_id id, const loss_settings *settings,
                         const query *own, ranked_query list) {
    const double ideal =
        id == OBJECTIVE_RANK_NDCG ? ideal_gain(by, own, leading_rows(settings)) : 0;
    const double per_ideal = ideal > 0 ? 1 / ideal : 0;
    for (int32_t rank = by.lane; rank < own->count; rank += by.size) {
        int32_t row = entry_row(own->entries[rank]);
        ranked(list, RANKED_SCORE)[rank] = entry_score(own->entries[rank]);
        ranked(list, RANKED_LABEL)[rank] = own->labels[row];
        ranked(list, RANKED_WORTH)[rank] = (float)(own->gains[row] * per_ideal);
        ranked(list, RANKED_REACH)[rank] = (float)own->discounts[rank];
        ranked(list, RANKED_G)[rank] = ranked(list, RANKED_H)[rank] = 0;
        ranked(list, RANKED_PULL)[rank] = 0;
    }
    if (id == OBJECTIVE_RANK_MAP)
        list_precisions(by, own, list);
}

/* 1 if pairs are divided by the distance of their scores, which needs scores that differ; else 0.
 */
PORTABLE float distance_weight(const loss_settings *settings, ranked_query list) {
    const float *scores = ranked(list, RANKED_SCORE);
    return settings->lambdarank_score_normalization && scores[0] != scores[list.count - 1] ? 1 : 0;
}

typedef struct ranked_place {
    float label, score, worth, reach;
} ranked_place;

PORTABLE ranked_place place_at(ranked_query list, int32_t at) {
    ranked_place place = {ranked(list, RANKED_LABEL)[at], ranked(list, RANKED_SCORE)[at],
                          ranked(list, RANKED_WORTH)[at], ranked(list, RANKED_REACH)[at]};
    return place;
}

/* What the pair adds to the row at `own`. The hessian is doubled, as in XGBoost. */
PORTABLE gradient pair_gradient(objective_id id, float by_distance, ranked_place own,
                                ranked_place other) {
    float above = own.label - other.label, lead = own.score - other.score;
    float worth = own.worth - other.worth, reach = own.reach - other.reach;
    float change = id == OBJECTIVE_RANK_NDCG ? fabsf(worth * reach) : 1;
    if (id == OBJECTIVE_RANK_MAP)
        change = fabsf(worth - (above * reach > 0 ? reach : 0));
    float sign = copysignf(1, above), wrong = sigmoid(at_least(-sign * lead, -30));
    change = (above != 0 ? change : 0) / (by_distance * (fabsf(lead) + 0.01F) + (1 - by_distance));
    return gradient_of(-sign * wrong * change,
                       2 * at_least(wrong * (1 - wrong), LEAST_HESSIAN) * change);
}

/* What the same pair adds to the other row. */
PORTABLE gradient mirrored(gradient pair) {
    return gradient_of(-pair.g, pair.h);
}

typedef struct place_sums {
    float g, h, pull;
} place_sums;

PORTABLE place_sums sums_at(ranked_query list, int32_t place) {
    place_sums sums = {ranked(list, RANKED_G)[place], ranked(list, RANKED_H)[place],
                       ranked(list, RANKED_PULL)[place]};
    return sums;
}

PORTABLE place_sums sums_with(place_sums sums, gradient more) {
    place_sums result = {sums.g + more.g, sums.h + more.h, sums.pull + fabsf(more.g)};
    return result;
}

PORTABLE void store_sums(ranked_query list, int32_t place, place_sums sums) {
    ranked(list, RANKED_G)[place] = sums.g;
    ranked(list, RANKED_H)[place] = sums.h;
    ranked(list, RANKED_PULL)[place] = sums.pull;
}

PORTABLE void add_to_place(ranked_query list, int32_t place, gradient more) {
    store_sums(list, place, sums_with(sums_at(list, place), more));
}

/* Places that are paired at once: a whole vector, so that short queries leave no rest. */
enum { PAIRED_PLACES = 16 };

/* Gives up to PAIRED_PLACES places their pairs with the first `others`, each in the order of those.
 */
PORTABLE void add_pairs_with(objective_id id, ranked_query list, float by_distance, int32_t first,
                             int32_t count, int32_t others) {
    float own[RANKED_COLUMNS * PAIRED_PLACES];
    for (int32_t column = 0; column < RANKED_COLUMNS; column++)
        for (int32_t i = 0; i < PAIRED_PLACES; i++)
            own[column * PAIRED_PLACES + i] =
                i < count ? ranked(list, (ranked_column)column)[first + i] : 0;
    const ranked_query block = {PAIRED_PLACES, own, PAIRED_PLACES};
    for (int32_t at = 0; at < others; at++) {
        const ranked_place other = place_at(list, at);
        for (int32_t i = 0; i < PAIRED_PLACES; i++)
            add_to_place(block, i, pair_gradient(id, by_distance, place_at(block, i), other));
    }
    for (int32_t column = RANKED_G; column < RANKED_COLUMNS; column++)
        for (int32_t i = 0; i < count; i++)
            ranked(list, (ranked_column)column)[first + i] = own[column * PAIRED_PLACES + i];
}

/* A place is paired with the first so many: the leading rows, or all if it leads. */
PORTABLE int32_t partners_of(const loss_settings *settings, ranked_query list, int32_t place) {
    return place < leading_rows(settings) ? list.count : leading_rows(settings);
}

/* Gives the places from `first` to `end` their pairs. Places are independent. */
PORTABLE void add_leading_pairs(objective_id id, const loss_settings *settings, ranked_query list,
                                int32_t first, int32_t end) {
    const int32_t leading = leading_rows(settings);
    const float by_distance = distance_weight(settings, list);
    for (int32_t count; first < end; first += count) {
        count = min_i32(PAIRED_PLACES, (first < leading ? min_i32(end, leading) : end) - first);
        add_pairs_with(id, list, by_distance, first, count, partners_of(settings, list, first));
    }
}

/* Where a round's random pairs come from. */
typedef struct pair_source {
    uint64_t seed;
    uint32_t round;
    int64_t first_row; /* the rank's, among all rows */
} pair_source;

/* What the random pairs of one query are drawn from. */
typedef struct pairing {
    objective_id id;
    float by_distance;
    const query *own;
    ranked_query list;
    pair_source source;
    const uint64_t *rank_of; /* by row */
} pairing;

/* The places in `by_label` that have one label. */
typedef struct label_run {
    int32_t first, count;
} label_run;

/* The first place in `by_label` from `low` to `high` with a label below this one, or with `ties`
 * not above it. */
PORTABLE int32_t first_place_below(const query *own, int32_t low, int32_t high, float label,
                                   bool ties) {
    while (low < high) {
        const int32_t middle = low + (high - low) / 2;
        const float found = own->labels[own->by_label[middle]];
        const bool below = ties ? found <= label : found < label;
        low = below ? low : middle + 1;
        high = below ? middle : high;
    }
    return low;
}

/* The run that holds `at`, and is known to begin no earlier than `earliest`. */
PORTABLE label_run label_run_at(const query *own, int32_t earliest, int32_t at) {
    const float label = own->labels[own->by_label[at]];
    const int32_t first = first_place_below(own, earliest, at, label, true);
    const label_run run = {first, first_place_below(own, at + 1, own->count, label, false) - first};
    return run;
}

typedef struct drawn_pair {
    int32_t own, other; /* places by score */
    gradient to_own;
} drawn_pair;

/* The `n`th pair of the row at `at` in `by_label`, with a row outside the run of its `equals`. */
PORTABLE drawn_pair draw_pair(const pairing *from, label_run equals, int32_t at, int32_t n) {
    const int32_t *by_label = from->own->by_label, row = by_label[at];
    const uint64_t index = (uint64_t)n << 32 | (uint64_t)(from->source.first_row + row);
    const uint64_t bits = random_bits(from->source.seed, from->source.round, RANDOM_PAIRS, index);
    const int32_t drawn =
        (int32_t)((bits >> 32) * (uint64_t)(from->own->count - equals.count) >> 32);
    const int32_t own = (int32_t)from->rank_of[row];
    const int32_t other =
        (int32_t)from->rank_of[by_label[drawn < equals.first ? drawn : drawn + equals.count]];
    const drawn_pair pair = {own, other,
                             pair_gradient(from->id, from->by_distance, place_at(from->list, own),
                                           place_at(from->list, other))};
    return pair;
}

/* Pairs each row with `each` random rows of other labels. */
PORTABLE void add_random_pairs(const pairing *from, int32_t each) {
    for (int32_t at = 0; at < from->own->count;) {
        const label_run equals = label_run_at(from->own, at, at);
        if (equals.count == from->own->count)
            return;
        for (; at < equals.first + equals.count; at++)
            for (int32_t n = 0; n < each; n++) {
                const drawn_pair pair = draw_pair(from, equals, at, n);
                add_to_place(from->list, pair.own, pair.to_own);
                add_to_place(from->list, pair.other, mirrored(pair.to_own));
            }
    }
}

/* Normalises and weights the query's gradients, and puts them in the order of the rows. */
PORTABLE void finish_query(lane_group by, const loss_settings *settings, const query *own,
                           ranked_query list, double weight, gradient *gradients) {
    const bool by_pull =
        settings->lambdarank_normalization && settings->lambdarank_pair_method != PAIRS_MEAN;
    double pull = 0;
    for (int32_t first = 0; by_pull && first < own->count; first += by.size) {
        const lane_turn turn = turn_at(by, first, own->count);
        add_in_order(by, turn, &pull, ranked(list, RANKED_PULL)[turn.own]);
    }
    if (pull > 0)
        weight *= 1.4426950408889634 * portable_log1p(pull) / pull;
    else if (settings->lambdarank_normalization && !by_pull)
        weight /= pairs_per_sample(settings);
    for (int32_t rank = by.lane; rank < own->count; rank += by.size) {
        gradient sum = weighted(
            gradient_of(ranked(list, RANKED_G)[rank], ranked(list, RANKED_H)[rank]), (float)weight);
        gradients[entry_row(own->entries[rank])] =
            gradient_of(sum.g, at_least(sum.h, LEAST_HESSIAN));
    }
}

#endif
