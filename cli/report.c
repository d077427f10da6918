/* Sums up the rounds in the log. */
#include "report.h"

#include <stdlib.h>
#include <string.h>

int64_t report_chosen_round(const report *self) {
    return self->model.has_best ? self->model.best_iteration : history_last_round(&self->scores);
}

static bool is_wanted(const char *name, const char *wanted) {
    return !wanted || strcmp(name, wanted) == 0;
}

int64_t report_watched_curve(const report *self, const settings *keys) {
    const history *scores = &self->scores;
    const char *metric = settings_text(keys, "early_stopping_metric");
    const char *set = scores->has_deviations ? NULL : settings_text(keys, "early_stopping_set");
    for (int64_t curve = scores->curves - 1; curve >= 0; curve--)
        if (is_wanted(scores->sets[curve], set) && is_wanted(scores->metrics[curve], metric) &&
            !(settings_number(keys, "eval_train") && strcmp(scores->sets[curve], "train") == 0))
            return curve;
    return -1;
}

void report_log_best(const report *self, const settings *keys) {
    const history *scores = &self->scores;
    const int64_t best = self->model.best_iteration;
    if (self->log.has_bars)
        log_text(LOG_NORMAL, " in %.2f s", self->seconds.bin + self->seconds.boost);
    log_text(LOG_NORMAL, "\n");
    if (!self->model.has_best)
        return;
    log_text(LOG_NORMAL, "best_iteration %lld", (long long)best);
    for (int64_t i = 0; history_has(scores, best) && i < scores->curves; i++)
        log_text(LOG_NORMAL, "%s%s-%s %.6g", i ? ", " : ": ", scores->sets[i], scores->metrics[i],
                 history_at(scores, i, best).value);
    if (!history_has(scores, best))
        log_text(LOG_NORMAL, ": %.6g, which no new round beat", self->model.best_score);
    else if (history_last_round(scores) - best < settings_number(keys, "early_stopping_rounds"))
        log_text(LOG_NORMAL, "; the rounds ran out, so a higher num_round may do better");
    log_text(LOG_NORMAL, "\n");
}

void report_free(report *self) {
    free(self->trials);
    history_free(&self->scores);
    feature_list_free(&self->importance);
}
