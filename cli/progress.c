/* Logs reading, rounds and predicting. */
#include "progress.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

outcome progress_start(progress *self, const settings *keys, gbt_params *params) {
    *self = (progress){.xgboost_form = keys->xgboost_form,
                       .has_bars = !keys->xgboost_form && bar_fits_log()};
    return checked(gbt_params_set_progress(params, follow_reading, self));
}

void progress_start_rounds(progress *self, const settings *keys) {
    self->work = bar_start("round", settings_number(keys, "num_round"));
    self->work.counted = true;
    self->work.may_stop = settings_number(keys, "early_stopping_rounds") > 0;
    if (self->has_bars)
        log_status("binning, and training the first round");
}

static bool write_line(progress *self, int64_t round, const gbt_score *scores,
                       const double *deviations, int64_t count) {
    size_t size;
    free(self->line);
    self->line = NULL;
    FILE *line = open_memstream(&self->line, &size);
    if (!line)
        return false;
    fprintf(line, "[%lld]", (long long)round);
    for (int64_t i = 0; i < count; i++) {
        fprintf(line, self->xgboost_form ? "\t%s-%s:%.17f" : "\t%s-%s:%.6g", scores[i].set,
                scores[i].metric, scores[i].value);
        if (deviations)
            fprintf(line, "+%.6g", deviations[i]);
    }
    return fclose(line) == 0 && self->line;
}

bool progress_round(progress *self, int64_t round, const gbt_score *scores,
                    const double *deviations, int64_t count) {
    if (!write_line(self, round, scores, deviations, count))
        return false;
    if (self->xgboost_form)
        log_clock(LOG_ALWAYS);
    if (self->has_bars)
        bar_update(&self->work, ++self->rounds, strchrnul(self->line, '\t'));
    else
        log_text(self->xgboost_form ? LOG_ALWAYS : LOG_NORMAL, "%s\n", self->line);
    return true;
}

void progress_end_rounds(progress *self) {
    if (self->has_bars && self->line && strchr(self->line, '\t'))
        log_text(LOG_NORMAL, "%s\n", self->line);
    free(self->line);
    self->line = NULL;
}

void progress_predicted(progress *self, int64_t rows) {
    if (!self->predicting)
        self->work = bar_start("predicting", self->lines);
    self->predicting = true;
    if (self->has_bars && self->lines > 0)
        bar_update(&self->work, rows, "");
}
