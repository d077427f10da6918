/* The commands that score: eval, cv and tune. */
#include <string.h>

#include "commands/commands.h"

outcome run_eval(job *call) {
    const char *path = test_data_path(&call->settings);
    if (!path)
        return COMPLAIN(WRONG_CALL, "there is nothing to score; add data=FILE");
    STEP(check_devices(call));
    STEP(load_model(call));
    STEP(load_data(call, path));
    settings_log_notices(&call->settings);
    double start = now();
    gbt_evaluation result;
    CALL(gbt_evaluate(call->model, call->params, call->data, &result));
    call->report.seconds.predict = now() - start;
    gbt_score scores[sizeof result.scores / sizeof *result.scores];
    puts("metric,value");
    for (int64_t i = 0; i < result.count; i++) {
        scores[i] = (gbt_score){"test", result.scores[i].metric, result.scores[i].value};
        printf("%s,%.9g\n", scores[i].metric, scores[i].value);
    }
    return checked(gbt_history_add(&call->history, 0, scores, NULL, result.count));
}

static outcome prepare_folds(job *call) {
    const settings *keys = &call->settings;
    if (!settings_text(keys, "data"))
        return COMPLAIN(WRONG_CALL, "there is nothing to cross-validate on; add data=FILE");
    const setting *model_in = settings_find(keys, "model_in");
    if (model_in && is_argument(model_in))
        return COMPLAIN(WRONG_CALL, "cv trains every fold afresh, so leave model_in out");
    setting *checkpoint = settings_find(keys, "checkpoint");
    if (checkpoint)
        checkpoint->idle = "cv saves no checkpoints";
    STEP(check_devices(call));
    STEP(load_data(call, settings_text(keys, "data")));
    settings_log_notices(keys);
    for (const setting *item = keys->items; item < keys->items + keys->count; item++)
        if (is_validation_set(item) || item == settings_find(keys, "valid_fraction") ||
            item == settings_find(keys, "early_stopping_set"))
            log_text(LOG_NORMAL, "notice: %s%s has no effect: cv scores its own folds\n",
                     item->place, item->key);
    return DONE;
}

/* Ends the log's line on what was trained. */
static void conclude_folds(job *call, const gbt_folds_summary *summary) {
    call->report.rounds = summary->rounds;
    call->report.seconds.bin = summary->bin_seconds;
    call->report.seconds.boost = summary->boost_seconds;
    log_text(LOG_NORMAL, " on %s folds", settings_text_or_default(&call->settings, "nfold"));
    progress_log_best(&call->log, summary->bin_seconds + summary->boost_seconds,
                      settings_number(&call->settings, "early_stopping_rounds"));
}

static bool log_round(void *context, int64_t round, const gbt_score *means,
                      const double *deviations, int64_t count) {
    (void)means, (void)deviations, (void)count;
    progress *log = context;
    (log->trials > 0 ? progress_trial : progress_round)(log, round);
    return true;
}

/* Until a round is finished there is nothing to keep, so a signal ends the process at once. */
static bool take_fold_round(void *context, int64_t round, const gbt_score *means,
                            const double *deviations, int64_t count) {
    if (round == 0)
        signals_defer(1);
    return log_round(context, round, means, deviations, count) && !signal_noted();
}

static void print_best_round(const gbt_history *scores) {
    const gbt_point *best = gbt_history_at(scores, scores->best_iteration);
    puts("set,metric,mean,deviation");
    for (int64_t i = 0; best && i < scores->curves; i++)
        printf("%s,%s,%.9g,%.9g\n", scores->sets[i], scores->metrics[i], best[i].value,
               best[i].deviation);
}

static outcome end_cv_early(const gbt_history *scores, outcome result, const char *cause) {
    if (scores->rounds == 0)
        return COMPLAIN(result, "%s", cause);
    print_best_round(scores);
    fflush(stdout);
    return COMPLAIN(result, "%s; the printed scores are those after %lld round%s", cause,
                    (long long)scores->best_iteration + 1, scores->best_iteration ? "s" : "");
}

outcome run_cv(job *call) {
    const settings *keys = &call->settings;
    gbt_history *scores = &call->history;
    STEP(prepare_folds(call));
    progress_start_rounds(&call->log, settings_number(keys, "num_round"),
                          settings_number(keys, "early_stopping_rounds"));
    const gbt_folds folds = {call->params, call->data, take_fold_round,
                             &call->log,   scores,     log_note};
    gbt_folds_summary summary;
    const outcome result = checked(gbt_cross_validate(&folds, &summary));
    progress_end_rounds(&call->log);
    if (result != DONE)
        return end_cv_early(scores, result, complaint());
    int64_t stopped_by = summary.rounds < settings_number(keys, "num_round") ? signal_noted() : 0;
    STEP(ranks_reduce(call, MAXIMUM, &stopped_by));
    if (stopped_by)
        return end_cv_early(scores, SIGNALLED + (int)stopped_by, signal_cause((int)stopped_by));
    log_text(LOG_NORMAL, "trained %lld round%s", (long long)summary.rounds,
             summary.rounds == 1 ? "" : "s");
    conclude_folds(call, &summary);
    print_best_round(scores);
    return DONE;
}

/* Each trial says how many rounds it needs, in place of any that was listed. */
static bool is_column(const char *key) {
    return strcmp(key, "num_round") != 0;
}

static void print_cells(const gbt_trials *trials, const char *const *cells) {
    for (int64_t k = 0; k < trials->key_count; k++)
        if (is_column(trials->keys[k]))
            printf("%s,", cells[k]);
}

static bool print_trial(void *context, const gbt_trials *trials) {
    const gbt_trial *latest = &trials->items[trials->count - 1];
    ((progress *)context)->tried = trials->count;
    log_clear();
    if (trials->count == 1) {
        print_cells(trials, trials->keys);
        printf("num_round,%s,deviation\n", trials->metric);
    }
    print_cells(trials, latest->values);
    printf("%lld,%.9g,%.9g\n", (long long)latest->rounds, latest->score.value,
           latest->score.deviation);
    fflush(stdout);
    return true;
}

/* The lists are checked as they come, so that a complaint starts with the place of its own. */
static outcome try_lists(job *call) {
    const settings *keys = &call->settings;
    gbt_candidates *lists = allocate(keys->count, sizeof *lists);
    gbt_tuning tuning = {
        .folds = {call->params, NULL, log_round, &call->log, &call->history, log_note},
        .lists = lists,
        .on_trial = print_trial};
    for (const setting *item = keys->items; item < keys->items + keys->count; item++) {
        if (!item->is_list)
            continue;
        lists[tuning.list_count++] = (gbt_candidates){item->key, item->value};
        const outcome result = checked(gbt_tuning_check(&tuning, &call->log.trials));
        if (result != DONE)
            return COMPLAIN(result, "%s%s", item->place, complaint());
    }
    CALL(gbt_tuning_check(&tuning, &call->log.trials));
    STEP(prepare_folds(call));
    tuning.folds.data = call->data;
    return checked(gbt_tune(&tuning, &call->trials));
}

/* Leaves the job as cv would with the best trial's keys. */
outcome run_tune(job *call) {
    STEP(try_lists(call));
    const gbt_trials *trials = call->trials;
    const gbt_trial *best = &trials->items[trials->best];
    log_text(LOG_NORMAL, "tried %lld combinations", (long long)trials->count);
    conclude_folds(call, &trials->summary);
    log_text(LOG_NORMAL, "the best:");
    for (int64_t k = 0; k < trials->key_count; k++) {
        setting *item = settings_find(&call->settings, trials->keys[k]);
        item->value = best->values[k];
        if (is_column(item->key))
            log_text(LOG_NORMAL, " %s=%s", item->key, item->value);
    }
    log_text(LOG_NORMAL, " num_round=%lld\n", (long long)best->rounds);
    return DONE;
}
