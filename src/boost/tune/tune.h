/* Tuning: a search over keys' values, by cross-validation. */
#ifndef GBT_BOOST_TUNE_TUNE_H
#define GBT_BOOST_TUNE_TUNE_H

#include "boost/validate/validate.h"
#include "gbt/tuning.h"
#include "params/table.h"

/* The values to try for one key. */
typedef struct grid_axis {
    const param *key;
    string_list values;
} grid_axis;

/* Every combination of some keys' values. Start from {0}. */
typedef struct grid {
    grid_axis *axes; /* [count] */
    int64_t count, combinations;
    params settings; /* a copy of the caller's, in which the values are tried */
} grid;

bool param_is_tunable(const param *key);

/* Splits and checks the lists. The caller frees `self` even after a failure. */
gbt_status grid_open(grid *self, const params *settings, const gbt_candidates *lists,
                     int64_t count);
void grid_free(grid *self);

/* Puts a combination into the grid's settings, and lends its [count] `values`. */
gbt_status grid_choose(grid *self, int64_t combination, const char **values);

/* Start from {0}, and open its grid. */
typedef struct search {
    gbt_trials trials; /* first, as its address is the caller's handle */
    grid space;
    char metric[METRIC_NAME_SIZE];
    arena memory;
} search;

/* The grid's settings replace those of `folds`, whose history, if any, receives the best trial's.
 * `on_trial` may be NULL. */
gbt_status tune(search *self, folds_request folds, gbt_trial_callback *on_trial);

#endif
