/* The public functions that cross-validate and evaluate. */
#include <stdio.h>

#include "api/training.h"
#include "boost/validate/cross_validation.h"
#include "boost/validate/evaluate.h"

typedef struct relay {
    const gbt_folds *folds;
    float_mode callers_mode; /* in which its callback runs */
} relay;

static bool relay_round(void *context, int32_t round, const gbt_score *means,
                        const double *deviations, int32_t count) {
    relay *self = context;
    float_mode_leave(self->callers_mode);
    bool proceed = self->folds->on_round(self->folds->context, round, means, deviations, count);
    self->callers_mode = float_mode_enter();
    return proceed;
}

static gbt_status run_folds(const gbt_folds *folds, gbt_folds_summary *summary) {
    if (!folds->data)
        return FAIL(GBT_ERROR_ARGUMENT, "gbt_cross_validate: folds->data is NULL");
    if (settings_of(folds->params)->checkpoint)
        return FAIL(GBT_ERROR_ARGUMENT,
                    "cross-validation saves no checkpoints; leave checkpoint out");
    relay link = {folds, float_mode_enter()};
    const folds_request request = {settings_of(folds->params), &folds->data->table,
                                   folds->on_round ? relay_round : NULL, &link};
    folds_summary done;
    gbt_status status = cross_validate(&request, &done);
    float_mode_leave(link.callers_mode);
    if (status == GBT_OK && summary)
        *summary = (gbt_folds_summary){.rounds = done.rounds,
                                       .ranks = done.ranks,
                                       .has_best = done.best.exists,
                                       .best_iteration = done.best.round,
                                       .best_score = done.best.score,
                                       .best_deviation = done.best_deviation,
                                       .bin_seconds = done.bin_seconds,
                                       .boost_seconds = done.boost_seconds};
    return status;
}

gbt_status gbt_cross_validate(const gbt_folds *folds, gbt_folds_summary *summary) {
    NOT_NULL(folds);
    return comm_conclude(settings_of(folds->params)->cluster, run_folds(folds, summary), __func__);
}

_Static_assert(COUNT_OF((gbt_evaluation){0}.scores) >= MAX_METRICS &&
                   sizeof((gbt_evaluation){0}.scores[0].metric) >= METRIC_NAME_SIZE,
               "an evaluation has room for every metric");

static bool keep_scores(void *context, int32_t round, const gbt_score *scores, int32_t count) {
    (void)round;
    gbt_evaluation *result = context;
    result->count = count;
    for (int32_t i = 0; i < count; i++) {
        (void)snprintf(result->scores[i].metric, METRIC_NAME_SIZE, "%s", scores[i].metric);
        result->scores[i].value = scores[i].value;
    }
    return true;
}

gbt_status gbt_evaluate(const gbt_model *booster, const gbt_params *options,
                        const gbt_dataset *dataset, gbt_evaluation *result) {
    const params *settings = settings_of(options);
    const char *absent = !booster ? "booster" : !dataset ? "dataset" : !result ? "result" : NULL;
    if (absent)
        return comm_conclude(settings->cluster,
                             FAIL(GBT_ERROR_ARGUMENT, "%s: %s is NULL", __func__, absent),
                             __func__);
    *result = (gbt_evaluation){0};
    return comm_conclude(
        settings->cluster,
        IN_DEFAULT_MODE(evaluate(&booster->model, settings, &dataset->table, keep_scores, result)),
        __func__);
}
