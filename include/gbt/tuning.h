/* Tuning: cross-validates every combination of some values, on the same folds.
 *
 *     gbt_candidates lists[] = {{"max_depth", "4,6,8"}, {"subsample", "0.7,1"}};
 *     gbt_tuning tuning = {.folds = {.params = params, .data = data},
 *                          .lists = lists, .list_count = 2};
 *     gbt_tune(&tuning, &trials);
 *     ... trials->items[trials->best].values ...
 *     gbt_trials_free(trials); */
#ifndef GBT_TUNING_H
#define GBT_TUNING_H

#include "gbt/training.h"

GBT_BEGIN_C

typedef struct gbt_candidates {
    const char *key, *values; /* the second has commas between them */
} gbt_candidates;

typedef struct gbt_trial {
    const char *const *values; /* [key_count] */
    int64_t rounds;            /* through the best, or without early stopping all */
    gbt_point score;           /* after those */
} gbt_trial;

typedef struct gbt_trials {
    const char *const *keys; /* [key_count], those of the lists; the last changes fastest */
    int64_t key_count;
    const char *metric;        /* the one that early stopping watches, or would */
    const gbt_trial *items;    /* [count] */
    int64_t count, best;       /* of equals, the earliest is the best */
    gbt_folds_summary summary; /* of the best, but with the seconds of all */
} gbt_trials;

/* Runs after each trial, on the caller's thread. False ends tuning, on every worker of a job. */
typedef bool gbt_trial_callback(void *context, const gbt_trials *so_far);

typedef struct gbt_tuning {
    gbt_folds folds; /* its callback follows every trial, and its history receives the best's */
    const gbt_candidates *lists; /* [list_count] */
    int64_t list_count;
    gbt_trial_callback *on_trial; /* may be NULL; gets the context of `folds` */
} gbt_tuning;

/* Whether it is a key of the task, the loss, the trees or the sampling whose values lack commas. */
bool gbt_key_is_tunable(const char *key);

/* Checks every value, and counts the combinations. It needs no data. A key that would make the
 * scores incomparable is refused: the objective, or one that also changes the metric. */
gbt_status gbt_tuning_check(const gbt_tuning *tuning, int64_t *combinations);

/* Collective if the parameters have a communicator. They aren't changed. */
gbt_status gbt_tune(const gbt_tuning *tuning, gbt_trials **trials);
void gbt_trials_free(gbt_trials *trials);

GBT_END_C

#endif
