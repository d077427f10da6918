/* Keeps scores. */
#include "history.h"

#include <stdlib.h>
#include <string.h>

static bool name_curves(history *self, const gbt_score *scores, int64_t count) {
    self->sets = calloc((size_t)count, sizeof *self->sets);
    self->metrics = calloc((size_t)count, sizeof *self->metrics);
    bool named = self->sets && self->metrics;
    for (; named && self->curves < count; self->curves++) {
        self->sets[self->curves] = strdup(scores[self->curves].set);
        self->metrics[self->curves] = strdup(scores[self->curves].metric);
        named = self->sets[self->curves] && self->metrics[self->curves];
    }
    return named;
}

static bool make_room(history *self) {
    if (self->rounds < self->capacity)
        return true;
    const int64_t capacity = 2 * self->capacity + 1;
    point *points = reallocarray(self->points, (size_t)(capacity * self->curves), sizeof *points);
    if (points) {
        self->points = points;
        self->capacity = capacity;
    }
    return points != NULL;
}

bool history_add(history *self, int64_t round, const gbt_score *scores, const double *deviations,
                 int64_t count) {
    if (count == 0)
        return true;
    if ((self->curves == 0 && !name_curves(self, scores, count)) || !make_room(self)) {
        history_free(self);
        return false;
    }
    self->first_round = round - self->rounds;
    self->has_deviations = deviations != NULL;
    for (int64_t i = 0; i < self->curves; i++)
        self->points[self->rounds * self->curves + i] =
            (point){scores[i].value, deviations ? deviations[i] : 0};
    self->rounds++;
    return true;
}

void history_free(history *self) {
    for (int64_t i = 0; i < self->curves; i++) {
        free(self->sets[i]);
        free(self->metrics[i]);
    }
    free(self->sets);
    free(self->metrics);
    free(self->points);
    *self = (history){0};
}
