/* The public functions that cross-validate, tune and evaluate. */
#include "api/handles.h"
#include "boost/tune/tune.h"

typedef struct relay {
    const gbt_folds *folds;
    gbt_trial_callback *on_trial;
    float_mode callers_mode; /* in which the callbacks run */
} relay;

static bool relay_round(void *context, int64_t round, const gbt_score *means,
                        const double *deviations, int64_t count) {
    relay *self = context;
    float_mode_leave(self->callers_mode);
    bool proceed = self->folds->on_round(self->folds->context, round, means, deviations, count);
    self->callers_mode = float_mode_enter();
    return proceed;
}

static bool relay_trial(void *context, const gbt_trials *so_far) {
    relay *self = context;
    float_mode_leave(self->callers_mode);
    bool proceed = !self->on_trial || self->on_trial(self->folds->context, so_far);
    self->callers_mode = float_mode_enter();
    return proceed;
}

static void relay_note(void *context, const char *line) {
    relay *self = context;
    float_mode_leave(self->callers_mode);
    self->folds->on_note(self->folds->context, line);
    self->callers_mode = float_mode_enter();
}

static gbt_status translate_folds(relay *link, folds_request *request) {
    const gbt_folds *folds = link->folds;
    gbt_history_free(folds->history);
    if (!folds->data)
        return FAIL(GBT_ERROR_ARGUMENT, "folds->data is NULL");
    if (settings_of(folds->params)->checkpoint)
        return FAIL(GBT_ERROR_ARGUMENT,
                    "cross-validation saves no checkpoints; leave checkpoint out");
    *request = (folds_request){settings_of(folds->params),
                               &folds->data->table,
                               folds->on_round ? relay_round : NULL,
                               link,
                               folds->history,
                               folds->on_note ? relay_note : NULL};
    return GBT_OK;
}

gbt_status gbt_cross_validate(const gbt_folds *folds, gbt_folds_summary *summary) {
    NOT_NULL(folds);
    relay link = {.folds = folds, .callers_mode = float_mode_enter()};
    folds_request request;
    gbt_folds_summary unwanted;
    gbt_status status = translate_folds(&link, &request);
    if (status == GBT_OK)
        status = cross_validate(&request, summary ? summary : &unwanted);
    float_mode_leave(link.callers_mode);
    return comm_conclude(settings_of(folds->params)->cluster, status, __func__);
}

bool gbt_key_is_tunable(const char *key) {
    const param *entry;
    return key && param_find(key, &entry) == GBT_OK && param_is_tunable(entry);
}

static gbt_status open_search(const gbt_tuning *tuning, search **made) {
    *made = ALLOCATE_ZEROED(search, 1);
    if (!*made)
        return OUT_OF_MEMORY();
    return IN_DEFAULT_MODE(grid_open(&(*made)->space, settings_of(tuning->folds.params),
                                     tuning->lists, tuning->list_count));
}

gbt_status gbt_tuning_check(const gbt_tuning *tuning, int64_t *combinations) {
    NOT_NULL(tuning);
    NOT_NULL(combinations);
    search *made;
    const gbt_status status = open_search(tuning, &made);
    *combinations = status == GBT_OK ? made->space.combinations : 0;
    gbt_trials_free((gbt_trials *)made);
    return status;
}

gbt_status gbt_tune(const gbt_tuning *tuning, gbt_trials **trials) {
    CLEAR_RESULT(trials);
    NOT_NULL(tuning);
    relay link = {&tuning->folds, tuning->on_trial, float_mode_enter()};
    folds_request request;
    search *made = NULL;
    gbt_status status = translate_folds(&link, &request);
    if (status == GBT_OK)
        status = open_search(tuning, &made);
    if (status == GBT_OK)
        status = tune(made, request, relay_trial);
    float_mode_leave(link.callers_mode);
    status = comm_conclude(settings_of(tuning->folds.params)->cluster, status, __func__);
    if (status == GBT_OK)
        *trials = (gbt_trials *)made;
    else
        gbt_trials_free((gbt_trials *)made);
    return status;
}

void gbt_trials_free(gbt_trials *trials) {
    search *self = (search *)trials;
    if (!self)
        return;
    const float_mode saved = float_mode_enter();
    grid_free(&self->space);
    float_mode_leave(saved);
    arena_free(&self->memory);
    memory_free(self);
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
    table_view view;
    gbt_status status = dataset_view(dataset, &booster->model.schema, &view);
    if (status == GBT_OK)
        status = IN_DEFAULT_MODE(evaluate(&booster->model, settings, &view.table, result));
    table_view_free(&view);
    return comm_conclude(settings->cluster, status, __func__);
}
