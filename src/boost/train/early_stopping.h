/* Keeps track of the best round. */
#ifndef GBT_BOOST_TRAIN_EARLY_STOPPING_H
#define GBT_BOOST_TRAIN_EARLY_STOPPING_H

#include "params/params.h"

typedef struct best_round {
    bool higher_is_better;
    bool exists;
    int32_t round, latest; /* the best round, and the last that was noted */
    double score;
} best_round;

/* Notes the score of a round, and says whether it is the new best. Only a gain beyond min_delta
 * counts, so a tie keeps the earlier. */
static inline bool note_round(best_round *best, const params *settings, int32_t round,
                              double score) {
    double gain = best->higher_is_better ? score - best->score : best->score - score;
    best->latest = round;
    if (best->exists && !(gain > settings->min_delta))
        return false;
    *best = (best_round){best->higher_is_better, true, round, round, score};
    return true;
}

static inline bool patience_is_over(const best_round *best, const params *settings) {
    return best->exists && best->latest - best->round >= settings->early_stopping_rounds;
}

#endif
