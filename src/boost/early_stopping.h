/* Keeps track of the best round. */
#ifndef GBT_BOOST_EARLY_STOPPING_H
#define GBT_BOOST_EARLY_STOPPING_H

#include "params/params.h"

typedef struct best_round {
    bool exists;
    int32_t round;
    double score;
} best_round;

/* Notes the score of a round. Only a gain beyond min_delta counts, so a tie keeps the earlier. */
static inline void note_round(best_round *best, const params *settings, const metric *watched,
                              int32_t round, double score) {
    double gain = watched->higher_is_better ? score - best->score : best->score - score;
    if (!best->exists || gain > settings->min_delta)
        *best = (best_round){true, round, score};
}

static inline bool patience_is_over(const best_round *best, const params *settings, int32_t round) {
    return best->exists && round - best->round >= settings->early_stopping_rounds;
}

#endif
