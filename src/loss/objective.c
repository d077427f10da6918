/* The table of objectives. */
#include "loss/objective.h"

#include "base/maths.h"

const objective objectives[OBJECTIVE_COUNT] = {
    {OBJECTIVE_SQUARED_ERROR, "reg:squarederror", LABELS_REAL, "rmse", "regression to the mean"},
    {OBJECTIVE_LOGISTIC, "binary:logistic", LABELS_BINARY, "logloss",
     "two classes; predicts the probability of the positive one"},
    {OBJECTIVE_SOFTPROB, "multi:softprob", LABELS_CLASSES, "mlogloss",
     "several classes; predicts the probability of each"},
};

const objective *objective_find(const char *name) {
    for (int i = 0; i < OBJECTIVE_COUNT; i++)
        if (strcmp(objectives[i].name, name) == 0)
            return &objectives[i];
    return NULL;
}

float objective_base_margin(const objective *self, float base_score) {
    double score = base_score;
    return self->id == OBJECTIVE_LOGISTIC ? (float)portable_log(score / (1 - score)) : base_score;
}

bool objective_accepts_base_score(const objective *self, float base_score) {
    return self->id == OBJECTIVE_LOGISTIC ? base_score > 0 && base_score < 1 : isfinite(base_score);
}
