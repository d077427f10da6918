/* Keeps the scores of every round. */
#include "report/report.h"

static gbt_status name_curves(gbt_history *self, const gbt_score *scores, int64_t count) {
    self->sets = ALLOCATE(char *, count);
    self->metrics = ALLOCATE(char *, count);
    bool named = self->sets && self->metrics;
    for (int64_t i = 0; named && i < count; i++, self->curves++) {
        self->sets[i] = string_copy(scores[i].set, strlen(scores[i].set));
        self->metrics[i] = string_copy(scores[i].metric, strlen(scores[i].metric));
        named = self->sets[i] && self->metrics[i];
    }
    return named ? GBT_OK : OUT_OF_MEMORY();
}

gbt_status history_add(gbt_history *self, int64_t round, const gbt_score *scores,
                       const double *deviations, int64_t count) {
    if (count == 0)
        return GBT_OK;
    gbt_status status = self->rounds == 0 ? name_curves(self, scores, count) : GBT_OK;
    if (status == GBT_OK)
        status = RESERVE(self->points, self->capacity, (self->rounds + 1) * count);
    if (status != GBT_OK && self->rounds == 0)
        history_free(self);
    TRY(status);
    for (int64_t i = 0; i < count; i++)
        self->points[self->rounds * count + i] =
            (gbt_point){scores[i].value, deviations ? deviations[i] : 0};
    self->first_round = round - self->rounds++;
    self->has_deviations = deviations != NULL;
    self->best_iteration = self->has_best ? self->best_iteration : round;
    return GBT_OK;
}

void history_note_best(gbt_history *self, bool has_best, int64_t round, double score) {
    if (!has_best)
        return;
    self->has_best = true;
    self->best_iteration = round;
    self->best_score = score;
}

void history_free(gbt_history *self) {
    for (int64_t i = 0; i < self->curves; i++) {
        memory_free(self->sets[i]);
        memory_free(self->metrics[i]);
    }
    memory_free(self->sets);
    memory_free(self->metrics);
    memory_free(self->points);
    *self = (gbt_history){0};
}

int64_t history_watched_curve(const gbt_history *self, const params *settings) {
    const char *name = settings->early_stopping_metric.name;
    const char *set = self->has_deviations ? NULL : settings->early_stopping_set;
    for (int64_t series = self->curves - 1; series >= 0; series--)
        if ((!set || strcmp(self->sets[series], set) == 0) &&
            (!name[0] || strcmp(self->metrics[series], name) == 0) &&
            !(settings->eval_train && strcmp(self->sets[series], "train") == 0))
            return series;
    return -1;
}
