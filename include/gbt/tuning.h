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
    /* `values` is a list, separated by commas. */
    const char *key, *values;
} gbt_candidates;

typedef struct gbt_trial {
    const char *const *values; /* [key_count] */
    /* The number of rounds up to and including the best one; without early stopping, all rounds. */
    int64_t rounds;
    gbt_point score; /* the score after that many rounds */
} gbt_trial;

typedef struct gbt_trials {
    /* [key_count]: the keys of the lists. From one trial to the next, the last key's value changes
     * first. */
    const char *const *keys;
    int64_t key_count;
    /* The metric that trials are compared by: early_stopping_metric, or else the last one. */
    const char *metric;
    const gbt_trial *items; /* [count] */
    /* `best` is the index of the best trial. If several are equally good, it is the earliest. */
    int64_t count, best;
    /* The summary of the best trial, except that its seconds are summed over all trials. */
    gbt_folds_summary summary;
} gbt_trials;

/* Runs after each trial, on the caller's thread. False ends tuning, on every worker of a job. */
typedef bool gbt_trial_callback(void *context, const gbt_trials *so_far);

typedef struct gbt_tuning {
    /* Its on_round is called for every round of every trial, and its history receives the scores of
     * the best trial. */
    gbt_folds folds;
    const gbt_candidates *lists; /* [list_count] */
    int64_t list_count;
    gbt_trial_callback *on_trial; /* may be NULL; gets the context of `folds` */
} gbt_tuning;

/* Whether gbt_candidates can list values for this key. It must be in one of the groups Task,
 * Objective, Ranking, Trees and Sampling, and a single value of it must never contain commas. */
bool gbt_key_is_tunable(const char *key);

/* Checks every value, and counts the combinations. It needs no data. A key that would make the
 * scores incomparable is refused: the objective, or one that also changes the metric. */
gbt_status gbt_tuning_check(const gbt_tuning *tuning, int64_t *combinations);

/* Runs the trials. It is collective if the parameters have a communicator. It doesn't change the
 * parameters that it is given. */
gbt_status gbt_tune(const gbt_tuning *tuning, gbt_trials **trials);
void gbt_trials_free(gbt_trials *trials);

GBT_END_C

#endif
