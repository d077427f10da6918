/* Runs the trials, and keeps the best. */
#include <math.h>

#include "boost/tune/tune.h"
#include "report/report.h"

/* Higher is better, and NaN loses to any number. */
static double merit(const search *self, const gbt_trial *trial) {
    metric watched;
    const bool rises = metric_parse(self->metric, &watched) && watched.higher_is_better;
    return isnan(trial->score.value) ? -INFINITY : rises ? trial->score.value : -trial->score.value;
}

/* Adds the trial. If it is the best so far, its history changes places with the earlier best's. */
static gbt_status run_trial(search *self, const folds_request *folds, gbt_trial *trial,
                            gbt_history *best_scores) {
    gbt_trials *trials = &self->trials;
    gbt_history *scores = folds->history;
    gbt_folds_summary done;
    history_free(scores);
    TRY(cross_validate(folds, &done));
    const int64_t series = history_watched_curve(scores, folds->params);
    if (series < 0)
        return FAIL(GBT_ERROR_ARGUMENT, "there is no score to compare; tune needs a round, and an "
                                        "eval_metric that includes any early_stopping_metric");
    if (trials->count == 0)
        memcpy(self->metric, scores->metrics[series], strlen(scores->metrics[series]) + 1);
    trial->rounds = scores->best_iteration + 1;
    trial->score = history_at(scores, series, scores->best_iteration);
    done.bin_seconds = trials->summary.bin_seconds += done.bin_seconds;
    done.boost_seconds = trials->summary.boost_seconds += done.boost_seconds;
    if (trials->count == 0 || merit(self, trial) > merit(self, &trials->items[trials->best])) {
        const gbt_history beaten = *best_scores;
        *best_scores = *scores;
        *scores = beaten;
        trials->best = trials->count;
        trials->summary = done;
    }
    trials->count++;
    return GBT_OK;
}

static gbt_status run_trials(search *self, const folds_request *folds, gbt_trial_callback *on_trial,
                             gbt_history *best_scores) {
    grid *space = &self->space;
    gbt_trial *items = ARENA_ARRAY(&self->memory, gbt_trial, space->combinations);
    const char **keys = ARENA_ARRAY(&self->memory, const char *, space->count);
    const char **values =
        ARENA_ARRAY(&self->memory, const char *, space->combinations * space->count);
    if (self->memory.failed)
        return OUT_OF_MEMORY();
    for (int64_t k = 0; k < space->count; k++)
        keys[k] = space->axes[k].key->name;
    self->trials = (gbt_trials){
        .keys = keys, .key_count = space->count, .metric = self->metric, .items = items};
    bool stops = false;
    for (int64_t next = 0; !stops && next < space->combinations; next++) {
        items[next].values = values + next * space->count;
        TRY(grid_choose(space, next, values + next * space->count));
        TRY(run_trial(self, folds, &items[next], best_scores));
        stops = on_trial && !on_trial(folds->context, &self->trials);
        TRY(comm_any(space->settings.cluster, &stops, "ending a trial"));
    }
    return GBT_OK;
}

gbt_status tune(search *self, folds_request folds, gbt_trial_callback *on_trial) {
    gbt_history latest = {0}, unwanted = {0};
    gbt_history *best_scores = folds.history ? folds.history : &unwanted;
    folds.params = &self->space.settings;
    folds.history = &latest;
    const gbt_status status = run_trials(self, &folds, on_trial, best_scores);
    history_free(&latest);
    history_free(&unwanted);
    return status;
}
