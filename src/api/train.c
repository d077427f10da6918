/* The public function that trains. */
#include "api/training.h"
#include "report/report.h"

static bool relay_round(void *context, int64_t round, const gbt_score *scores, int64_t count) {
    caller_training *self = context;
    if (self->history && (self->recorded = history_add(self->history, round, scores, NULL, count)))
        return false;
    float_mode_leave(self->callers_mode);
    bool proceed = !self->on_round || self->on_round(self->context, round, scores, count);
    self->callers_mode = float_mode_enter();
    return proceed;
}

static gbt_status relay_model(void *context, int32_t round, model *so_far, bool *proceed) {
    caller_training *self = context;
    gbt_model *handle = ALLOCATE_ZEROED(gbt_model, 1);
    if (!handle)
        return OUT_OF_MEMORY();
    handle->model = *so_far;
    *so_far = (model){0};
    float_mode_leave(self->callers_mode);
    *proceed = self->on_model(self->context, round, handle);
    self->callers_mode = float_mode_enter();
    gbt_model_free(handle);
    return GBT_OK;
}

static void relay_note(void *context, const char *line) {
    caller_training *self = context;
    float_mode_leave(self->callers_mode);
    self->on_note(self->context, line);
    self->callers_mode = float_mode_enter();
}

communicator *training_cluster(const gbt_training *training) {
    return training ? settings_of(training->params)->cluster : NULL;
}

static gbt_status check_training(const gbt_training *training) {
    if (!training || !training->data)
        return FAIL(GBT_ERROR_ARGUMENT, "training%s is NULL", training ? "->data" : "");
    int64_t sets = training->valid_count;
    if (sets < 0 || sets > INT16_MAX || (sets > 0 && !training->valid))
        return FAIL(GBT_ERROR_ARGUMENT, "valid doesn't hold valid_count sets");
    for (int64_t i = 0; i < sets; i++)
        if (!training->valid[i].name || !training->valid[i].data)
            return FAIL(GBT_ERROR_ARGUMENT, "a validation set lacks its name or its data");
    return GBT_OK;
}

gbt_status training_translate(const gbt_training *training, caller_training *self) {
    TRY(check_training(training));
    int64_t sets = training->valid_count;
    named_table *valid = ARENA_ARRAY(&self->memory, named_table, sets);
    for (int64_t i = 0; valid && i < sets; i++) {
        size_t size = strlen(training->valid[i].name) + 1;
        char *name = ARENA_ARRAY(&self->memory, char, (int64_t)size);
        if (name)
            memcpy(name, training->valid[i].name, size);
        valid[i] = (named_table){name, &training->valid[i].data->table};
    }
    self->on_round = training->on_round;
    self->on_model = training->on_model;
    self->on_note = training->on_note;
    self->context = training->context;
    self->request =
        (train_request){.params = settings_of(training->params),
                        .data = &training->data->table,
                        .valid = valid,
                        .valid_count = (int32_t)sets,
                        .model_in = training->model_in ? &training->model_in->model : NULL,
                        .on_round = training->on_round || self->history ? relay_round : NULL,
                        .on_model = relay_model,
                        .model_period = training->on_model ? training->model_period : 0,
                        .on_note = training->on_note ? relay_note : NULL,
                        .context = self};
    return self->memory.failed ? OUT_OF_MEMORY() : GBT_OK;
}

static gbt_status run(const gbt_training *training, model *result, gbt_training_summary *summary) {
    caller_training caller = {.callers_mode = float_mode_enter(),
                              .history = training ? training->history : NULL};
    gbt_history_free(caller.history);
    gbt_status status = training_translate(training, &caller);
    if (status == GBT_OK)
        status = train(&caller.request, result, summary);
    float_mode_leave(caller.callers_mode);
    arena_free(&caller.memory);
    if (caller.history)
        history_note_best(caller.history, result->stopped_early, result->best_iteration,
                          result->best_score);
    return caller.recorded == GBT_OK ? status : OUT_OF_MEMORY();
}

gbt_status gbt_train(const gbt_training *training, gbt_model **booster,
                     gbt_training_summary *summary) {
    communicator *cluster = training_cluster(training);
    if (!booster)
        return comm_conclude(cluster, FAIL(GBT_ERROR_ARGUMENT, "%s: booster is NULL", __func__),
                             __func__);
    *booster = NULL;
    gbt_model *made = ALLOCATE_ZEROED(gbt_model, 1);
    gbt_training_summary done = {0};
    gbt_status status = made ? run(training, &made->model, &done) : OUT_OF_MEMORY();
    TRY(deliver_model(comm_conclude(cluster, status, __func__), made, booster));
    if (summary)
        *summary = done;
    return GBT_OK;
}
