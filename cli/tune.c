/* gbt tune. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "folds.h"
#include "grid.h"

/* What the command owns, beyond its job, whose report holds the trial in progress. */
typedef struct tuning {
    job *call;
    int64_t trial, trials;
    bar work;
    FILE *table; /* writes the report's trials */
    size_t table_size;
    int64_t winner; /* the best trial so far, or -1; the next four are its own */
    double merit;   /* its score, negated if lower is better */
    history scores;
    gbt_model_facts best;
    int64_t rounds;
} tuning;

static bool take_round(void *context, int64_t round, const gbt_score *means,
                       const double *deviations, int64_t count) {
    tuning *self = context;
    report *done = &self->call->report;
    done->failed |= !history_add(&done->scores, round, means, deviations, count);
    char tail[32];
    snprintf(tail, sizeof tail, "; round %lld", (long long)round);
    if (done->log.has_bars)
        bar_update(&self->work, self->trial, tail);
    return true;
}

static bool is_column(const setting *item) {
    return item->is_list && strcmp(item->key, "num_round") != 0;
}

static void print_head(const settings *keys, const char *metric, FILE *table) {
    for (int i = 0; i < keys->count; i++)
        if (is_column(&keys->items[i]))
            fprintf(table, "%s,", keys->items[i].key);
    fprintf(table, "num_round,%s,deviation\n", metric);
}

/* Adds the trial to the report's table, and prints what is new of that. */
static outcome print_row(tuning *self, int64_t curve) {
    const settings *keys = &self->call->settings;
    const report *done = &self->call->report;
    const int64_t round = report_chosen_round(done);
    const size_t printed = self->table_size;
    if (self->trial == 0)
        print_head(keys, done->scores.metrics[curve], self->table);
    for (int i = 0; i < keys->count; i++) {
        if (!is_column(&keys->items[i]))
            continue;
        const grid_value value = grid_pick(keys, &keys->items[i], self->trial);
        fprintf(self->table, "%s,", value.text);
    }
    const point score = history_at(&done->scores, curve, round);
    fprintf(self->table, "%lld,%.9g,%.9g\n", (long long)round + 1, score.value, score.deviation);
    if (fflush(self->table) != 0 || ferror(self->table))
        return NO_MEMORY();
    log_clear();
    fputs(done->trials + printed, stdout);
    fflush(stdout);
    return DONE;
}

/* A tie keeps the earlier trial, and NaN loses to any number. */
static void keep_if_best(tuning *self, int64_t curve) {
    report *done = &self->call->report;
    const double score = history_at(&done->scores, curve, report_chosen_round(done)).value;
    const double merit = isnan(score)                                    ? -INFINITY
                         : gbt_metric_rises(done->scores.metrics[curve]) ? score
                                                                         : -score;
    if (self->winner >= 0 && merit <= self->merit)
        return;
    history_free(&self->scores);
    self->winner = self->trial;
    self->merit = merit;
    self->scores = done->scores;
    self->best = done->model;
    self->rounds = done->rounds;
    done->scores = (history){0};
}

static outcome run_trial(tuning *self) {
    job *call = self->call;
    const settings *keys = &call->settings;
    for (const setting *item = keys->items; item < keys->items + keys->count; item++) {
        if (!item->is_list)
            continue;
        const grid_value value = grid_pick(keys, item, self->trial);
        CALL(gbt_params_set(call->params, item->key, value.text));
    }
    STEP(folds_run(call, take_round, self));
    const int64_t curve = report_watched_curve(&call->report, keys);
    if (curve < 0 || !history_has(&call->report.scores, report_chosen_round(&call->report)))
        return COMPLAIN(WRONG_CALL, "there is no score to compare; tune needs a round, and an "
                                    "eval_metric that includes any early_stopping_metric");
    STEP(print_row(self, curve));
    keep_if_best(self, curve);
    history_free(&call->report.scores);
    return DONE;
}

/* Leaves the job as cv would with the winner's keys, and logs those. */
static outcome crown(tuning *self) {
    settings *keys = &self->call->settings;
    report *done = &self->call->report;
    done->scores = self->scores;
    done->model = self->best;
    done->rounds = self->rounds;
    done->winner = self->winner;
    self->scores = (history){0};
    log_text(LOG_NORMAL, "tried %lld combinations on %s folds", (long long)self->trials,
             settings_text_or_default(keys, "nfold"));
    report_log_best(done, keys);
    log_text(LOG_NORMAL, "the best:");
    /* A key's pick depends on the later lists alone, so each may end in its turn. */
    for (setting *item = keys->items; item < keys->items + keys->count; item++) {
        if (!item->is_list)
            continue;
        const grid_value value = grid_pick(keys, item, self->winner);
        if (is_column(item))
            log_text(LOG_NORMAL, " %s=%s", item->key, value.text);
        free(item->value);
        item->is_list = false;
        item->value = strdup(value.text);
        if (!item->value)
            return NO_MEMORY();
    }
    log_text(LOG_NORMAL, " num_round=%lld\n", (long long)report_chosen_round(done) + 1);
    return DONE;
}

static outcome try_all(tuning *self) {
    STEP(grid_check(&self->call->settings, self->call->params, &self->trials));
    STEP(folds_prepare(self->call));
    self->work = bar_start("tried", self->trials);
    self->work.counted = true;
    for (; self->trial < self->trials; self->trial++)
        STEP(run_trial(self));
    return crown(self);
}

outcome run_tune(job *call) {
    tuning self = {.call = call, .winner = -1};
    self.table = open_memstream(&call->report.trials, &self.table_size);
    if (!self.table)
        return NO_MEMORY();
    outcome result = try_all(&self);
    if (fclose(self.table) != 0 && result == DONE)
        result = NO_MEMORY();
    history_free(&self.scores);
    return result;
}
