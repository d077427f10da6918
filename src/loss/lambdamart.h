/* LambdaMART. Each pair of a query's rows with different labels has a logistic loss on the distance
 * of their scores, weighted by how much the metric would change if the two swapped places. */
#ifndef GBT_LOSS_LAMBDAMART_H
#define GBT_LOSS_LAMBDAMART_H

#include "base/random.h"
#include "loss/query_metrics.h"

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
PORTABLE void list_precisions(const query *own, ranked_query list) {
    double all = 0, hits = 0, passed = 0;
    for (int32_t rank = 0; rank < own->count; rank++)
        all += label_at_rank(own, rank);
    for (int32_t rank = 0; rank < own->count; rank++) {
        double reach = 1 / ((rank + 1) * double_at_least(all, 1));
        ranked(list, RANKED_WORTH)[rank] = (float)((hits + 1) * reach - passed);
        ranked(list, RANKED_REACH)[rank] = (float)reach;
        hits += label_at_rank(own, rank);
        passed += label_at_rank(own, rank) * reach;
    }
}

PORTABLE void list_query(objective_id id, const loss_settings *settings, const query *own,
                         ranked_query list) {
    double ideal = ideal_gain(own, leading_rows(settings)), per_ideal = ideal > 0 ? 1 / ideal : 0;
    for (int32_t rank = 0; rank < own->count; rank++) {
        int32_t row = entry_row(own->entries[rank]);
        ranked(list, RANKED_SCORE)[rank] = entry_score(own->entries[rank]);
        ranked(list, RANKED_LABEL)[rank] = own->labels[row];
        ranked(list, RANKED_WORTH)[rank] = (float)(own->gains[row] * per_ideal);
        ranked(list, RANKED_REACH)[rank] = (float)own->discounts[rank];
        ranked(list, RANKED_G)[rank] = ranked(list, RANKED_H)[rank] = 0;
        ranked(list, RANKED_PULL)[rank] = 0;
    }
    if (id == OBJECTIVE_RANK_MAP)
        list_precisions(own, list);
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

PORTABLE void add_to_place(ranked_query list, int32_t place, gradient more) {
    ranked(list, RANKED_G)[place] += more.g;
    ranked(list, RANKED_H)[place] += more.h;
    ranked(list, RANKED_PULL)[place] += fabsf(more.g);
}

/* Places that are paired at once: a whole vector on the CPU, so that short queries leave no rest.
 */
enum { PAIRED_PLACES = ITEMS_AT_ONCE(16) };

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

/* Gives the places from `first` to `end` their pairs with leading rows, or with all rows if they
 * lead. Places are independent. */
PORTABLE void add_leading_pairs(objective_id id, const loss_settings *settings, ranked_query list,
                                int32_t first, int32_t end) {
    const int32_t leading = leading_rows(settings);
    const float by_distance = distance_weight(settings, list);
    for (int32_t count; first < end; first += count) {
        count = min_i32(PAIRED_PLACES, (first < leading ? min_i32(end, leading) : end) - first);
        add_pairs_with(id, list, by_distance, first, count, first < leading ? list.count : leading);
    }
}

/* Where a round's random pairs come from. */
typedef struct pair_source {
    uint64_t seed;
    uint32_t round;
    int64_t first_row; /* the rank's, among all rows */
} pair_source;

/* Pairs each row with random rows of other labels. `rank_of` has room for all of the rank's rows.
 */
PORTABLE void add_random_pairs(objective_id id, const loss_settings *settings, const query *own,
                               ranked_query list, pair_source source, uint64_t *rank_of) {
    const float by_distance = distance_weight(settings, list);
    for (int32_t rank = 0; rank < own->count; rank++)
        rank_of[entry_row(own->entries[rank])] = (uint64_t)rank;
    int32_t first = 0, end = 0; /* of the places in `by_label` with this row's label */
    for (int32_t at = 0; at < own->count; at++) {
        const int32_t row = own->by_label[at], rank = (int32_t)rank_of[row];
        first = at == end ? at : first;
        while (end < own->count && own->labels[own->by_label[end]] == own->labels[row])
            end++;
        const uint64_t others = (uint64_t)(own->count - (end - first));
        for (int32_t n = 0; others > 0 && n < pairs_per_sample(settings); n++) {
            uint64_t index = (uint64_t)n << 32 | (uint64_t)(source.first_row + row);
            uint64_t bits = random_bits(source.seed, source.round, RANDOM_PAIRS, index);
            int32_t drawn = (int32_t)((bits >> 32) * others >> 32);
            int32_t other =
                (int32_t)rank_of[own->by_label[drawn < first ? drawn : drawn + (end - first)]];
            gradient pair =
                pair_gradient(id, by_distance, place_at(list, rank), place_at(list, other));
            add_to_place(list, rank, pair);
            add_to_place(list, other, gradient_of(-pair.g, pair.h));
        }
    }
}

/* Normalises and weights the query's gradients, and puts them in the order of the rows. */
PORTABLE void finish_query(const loss_settings *settings, const query *own, ranked_query list,
                           double weight, gradient *gradients) {
    double pull = 0;
    for (int32_t rank = 0; rank < own->count; rank++)
        pull += ranked(list, RANKED_PULL)[rank];
    if (settings->lambdarank_normalization && settings->lambdarank_pair_method == PAIRS_MEAN)
        weight /= pairs_per_sample(settings);
    else if (settings->lambdarank_normalization && pull > 0)
        weight *= 1.4426950408889634 * portable_log1p(pull) / pull;
    for (int32_t rank = 0; rank < own->count; rank++) {
        gradient sum = weighted(
            gradient_of(ranked(list, RANKED_G)[rank], ranked(list, RANKED_H)[rank]), (float)weight);
        gradients[entry_row(own->entries[rank])] =
            gradient_of(sum.g, at_least(sum.h, LEAST_HESSIAN));
    }
}

#endif
