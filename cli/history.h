/* The scores of every round. */
#ifndef GBT_CLI_HISTORY_H
#define GBT_CLI_HISTORY_H

#include "outcome.h"

typedef struct point {
    double value, deviation; /* over the folds, or 0 */
} point;

/* Start from {0}. */
typedef struct history {
    char **sets, **metrics; /* [curves], in the order of the log */
    int64_t curves;
    point *points; /* [rounds][curves] */
    int64_t first_round, rounds, capacity;
    bool has_deviations;
} history;

/* Every round has the same scores. `deviations` may be NULL. False if memory ran out. */
bool history_add(history *self, int64_t round, const gbt_score *scores, const double *deviations,
                 int64_t count);
void history_free(history *self);

static inline int64_t history_last_round(const history *self) {
    return self->first_round + self->rounds - 1;
}

static inline bool history_has(const history *self, int64_t round) {
    return self->curves > 0 && round >= self->first_round && round <= history_last_round(self);
}

static inline point history_at(const history *self, int64_t curve, int64_t round) {
    return self->points[(round - self->first_round) * self->curves + curve];
}

#endif
