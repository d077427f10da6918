/* Logs reading, rounds and predicting. */
#include "log/log.h"

static void follow_reading(void *context, gbt_reading_stage stage, int64_t done, int64_t total) {
    static const char *const labels[] = {
        [GBT_UNPACKING] = "unpacking", [GBT_SCANNING] = "scanning", [GBT_PARSING] = "reading"};
    progress *self = context;
    if (!self->has_bars || self->predicting)
        return;
    if (done == 0)
        self->work = bar_start(total > 0 ? labels[stage] : "receiving", total);
    self->lines = stage == GBT_PARSING ? total : 0;
    bar_update(&self->work, done, "");
}

outcome progress_start(progress *self, bool xgboost_form, const gbt_history *scores,
                       gbt_params *params) {
    *self = (progress){.xgboost_form = xgboost_form,
                       .has_bars = !xgboost_form && bar_fits_log(),
                       .scores = scores};
    return checked(gbt_params_set_progress(params, follow_reading, self));
}

void progress_start_rounds(progress *self, int64_t rounds, int64_t patience) {
    self->work = bar_start("round", rounds);
    self->work.counted = true;
    self->work.may_stop = patience > 0;
    if (self->has_bars)
        log_status("binning, and training the first round");
}

static void print_scores(const progress *self, FILE *line) {
    const gbt_history *scores = self->scores;
    const gbt_point *latest = gbt_history_at(scores, scores->first_round + scores->rounds - 1);
    for (int64_t i = 0; i < scores->curves; i++) {
        fprintf(line, self->xgboost_form ? "\t%s-%s:%.17f" : "\t%s-%s:%.6g", scores->sets[i],
                scores->metrics[i], latest[i].value);
        if (scores->has_deviations)
            fprintf(line, "+%.6g", latest[i].deviation);
    }
}

static void log_round(const progress *self) {
    if (self->xgboost_form)
        log_clock(LOG_ALWAYS);
    FILE *line = log_stream(self->xgboost_form ? LOG_ALWAYS : LOG_NORMAL);
    if (!line)
        return;
    fprintf(line, "[%lld]", (long long)self->round);
    print_scores(self, line);
    fputc('\n', line);
}

void progress_round(progress *self, int64_t round) {
    self->round = round;
    if (!self->has_bars) {
        log_round(self);
        return;
    }
    char text[BUFSIZ] = "";
    FILE *tail = fmemopen(text, sizeof text - 1, "w");
    if (tail) {
        print_scores(self, tail);
        fclose(tail);
    }
    bar_update(&self->work, ++self->rounds, text);
}

void progress_end_rounds(const progress *self) {
    if (self->has_bars && self->scores->curves > 0)
        log_round(self);
}

void progress_log_best(const progress *self, double seconds, int64_t patience) {
    const gbt_history *scores = self->scores;
    const gbt_point *best = gbt_history_at(scores, scores->best_iteration);
    if (self->has_bars)
        log_text(LOG_NORMAL, " in %.2f s", seconds);
    log_text(LOG_NORMAL, "\n");
    if (!scores->has_best)
        return;
    log_text(LOG_NORMAL, "best_iteration %lld", (long long)scores->best_iteration);
    for (int64_t i = 0; best && i < scores->curves; i++)
        log_text(LOG_NORMAL, "%s%s-%s %.6g", i ? ", " : ": ", scores->sets[i], scores->metrics[i],
                 best[i].value);
    if (!best)
        log_text(LOG_NORMAL, ": %.6g, which no new round beat", scores->best_score);
    else if (!gbt_history_at(scores, scores->best_iteration + patience))
        log_text(LOG_NORMAL, "; the rounds ran out, so a higher num_round may do better");
    log_text(LOG_NORMAL, "\n");
}

void progress_predicted(progress *self, int64_t rows) {
    if (!self->predicting)
        self->work = bar_start("predicting", self->lines);
    self->predicting = true;
    if (self->has_bars && self->lines > 0)
        bar_update(&self->work, rows, "");
}
