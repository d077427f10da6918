/* The public functions that train: all rounds at once, or one by one with a trainer. */
#include "api/caller.h"
#include "boost/automatic/automatic.h"
#include "boost/checkpoint/checkpoint.h"
#include "report/report.h"

/* Start from {0}, and don't move it. */
typedef struct caller_training {
    train_request request;   /* has its own list of validation sets, and their names */
    gbt_training given;      /* for its callbacks */
    gbt_history *history;    /* NULL unless gbt_train fills one */
    gbt_status recorded;     /* of adding the latest round to that */
    float_mode callers_mode; /* in which the callback runs */
    table_view *views;       /* [view_count]: of the training set, and then the others */
    int64_t view_count;
    arena memory;
} caller_training;

static void caller_training_free(caller_training *self) {
    for (int64_t i = 0; i < self->view_count; i++)
        table_view_free(&self->views[i]);
    arena_free(&self->memory);
}

static bool relay_round(void *context, int64_t round, const gbt_score *scores, int64_t count) {
    caller_training *self = context;
    if (self->history && (self->recorded = history_add(self->history, round, scores, NULL, count)))
        return false;
    float_mode_leave(self->callers_mode);
    bool proceed =
        !self->given.on_round || self->given.on_round(self->given.context, round, scores, count);
    self->callers_mode = float_mode_enter();
    return proceed;
}

static gbt_status relay_model(void *context, int32_t round, model *so_far, bool *proceed) {
    caller_training *self = context;
    model taken = *so_far;
    gbt_model *handle;
    *so_far = (model){0};
    TRY(deliver_model(GBT_OK, &taken, &handle));
    float_mode_leave(self->callers_mode);
    *proceed = self->given.on_model(self->given.context, round, handle);
    self->callers_mode = float_mode_enter();
    gbt_model_free(handle);
    return GBT_OK;
}

static void relay_note(void *context, const char *line) {
    caller_training *self = context;
    float_mode_leave(self->callers_mode);
    self->given.on_note(self->given.context, line);
    self->callers_mode = float_mode_enter();
}

static bool relay_progress(void *context, double done) {
    caller_training *self = context;
    float_mode_leave(self->callers_mode);
    const bool proceed = self->given.on_progress(self->given.context, done);
    self->callers_mode = float_mode_enter();
    return proceed;
}

static communicator *training_cluster(const gbt_training *training) {
    return training ? settings_of(training->params)->cluster : NULL;
}

static gbt_status training_translate(const gbt_training *training, caller_training *self) {
    if (!training || !training->data)
        return FAIL(GBT_ERROR_ARGUMENT, "training%s is NULL", training ? "->data" : "");
    int64_t sets = training->valid_count;
    if (sets < 0 || sets > INT16_MAX || (sets > 0 && !training->valid))
        return FAIL(GBT_ERROR_ARGUMENT, "valid doesn't hold valid_count sets");
    for (int64_t i = 0; i < sets; i++)
        if (!training->valid[i].name || !training->valid[i].data)
            return FAIL(GBT_ERROR_ARGUMENT, "a validation set lacks its name or its data");
    named_table *valid = ARENA_ARRAY(&self->memory, named_table, sets);
    self->views = ARENA_ZEROED(&self->memory, table_view, sets + 1);
    if (self->memory.failed)
        return OUT_OF_MEMORY();
    self->view_count = sets + 1;
    TRY(dataset_view_to_train(training->data,
                              training->model_in ? &training->model_in->model : NULL,
                              training_cluster(training), self->views));
    for (int64_t i = 0; i < sets; i++) {
        TRY(dataset_view(training->valid[i].data, &self->views->table.schema, &self->views[i + 1]));
        size_t size = strlen(training->valid[i].name) + 1;
        char *name = ARENA_ARRAY(&self->memory, char, (int64_t)size);
        if (name)
            memcpy(name, training->valid[i].name, size);
        valid[i] = (named_table){name, &self->views[i + 1].table};
    }
    self->given = *training;
    self->request =
        (train_request){.params = settings_of(training->params),
                        .data = &self->views->table,
                        .valid = valid,
                        .valid_count = (int32_t)sets,
                        .model_in = training->model_in ? &training->model_in->model : NULL,
                        .on_round = training->on_round || self->history ? relay_round : NULL,
                        .on_model = relay_model,
                        .model_period = training->on_model ? training->model_period : 0,
                        .on_note = training->on_note ? relay_note : NULL,
                        .on_progress = training->on_progress ? relay_progress : NULL,
                        .context = self,
                        .recovery = training->recovery};
    return self->memory.failed ? OUT_OF_MEMORY() : GBT_OK;
}

static gbt_status run(const gbt_training *training, model *result, gbt_training_summary *summary) {
    caller_training caller = {.callers_mode = float_mode_enter(),
                              .history = training ? training->history : NULL};
    gbt_history_free(caller.history);
    recovery_reset(training ? training->recovery : NULL);
    gbt_status status = training_translate(training, &caller);
    if (status == GBT_OK)
        status = (is_automatic(caller.request.params) ? train_automatically
                                                      : train)(&caller.request, result, summary);
    float_mode_leave(caller.callers_mode);
    caller_training_free(&caller);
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
    model made = {0};
    gbt_training_summary done = {0};
    gbt_status status = run(training, &made, &done);
    gbt_model *handle = status == GBT_OK ? ALLOCATE(gbt_model, 1) : NULL;
    status =
        comm_conclude(cluster, status == GBT_OK && !handle ? OUT_OF_MEMORY() : status, __func__);
    if (status != GBT_OK || !handle) {
        if (training && made.objective)
            recovery_keep(training->recovery, &made, (int32_t)done.rounds);
        model_free(&made);
        memory_free(handle);
        return status;
    }
    *handle = (gbt_model){.model = made};
    *booster = handle;
    if (summary)
        *summary = done;
    return GBT_OK;
}

struct gbt_trainer {
    caller_training caller;
    params settings;
    trainer loop;
};

static gbt_status open_trainer(gbt_trainer *self, const gbt_training *training, gbt_watch watch) {
    train_request *request = &self->caller.request;
    if (watch != GBT_WATCH_EVAL_METRIC && watch != GBT_WATCH_LOWER && watch != GBT_WATCH_HIGHER)
        return FAIL(GBT_ERROR_ARGUMENT, "gbt_trainer_create: watch isn't a gbt_watch");
    TRY(training_translate(training, &self->caller));
    if (request->params->checkpoint)
        return FAIL(GBT_ERROR_ARGUMENT,
                    "a trainer can't resume a checkpoint, which would lack the state of the "
                    "caller's loop; use gbt_train, or unset checkpoint and continue a saved model");
    TRY(check_rounds_given(request->params, "a trainer"));
    TRY(params_copy(request->params, &self->settings));
    request->params = &self->settings;
    request->custom_gradients = true;
    request->any_thread = true;
    request->custom_metric = watch != GBT_WATCH_EVAL_METRIC;
    request->custom_is_higher = watch == GBT_WATCH_HIGHER;
    return trainer_open(&self->loop, request);
}

gbt_status gbt_trainer_create(const gbt_training *training, gbt_watch watch, gbt_trainer **handle) {
    communicator *cluster = training_cluster(training);
    if (!handle)
        return comm_conclude(cluster, FAIL(GBT_ERROR_ARGUMENT, "%s: handle is NULL", __func__),
                             __func__);
    *handle = NULL;
    gbt_trainer *made = ALLOCATE_ZEROED(gbt_trainer, 1);
    gbt_status status =
        made ? IN_DEFAULT_MODE(open_trainer(made, training, watch)) : OUT_OF_MEMORY();
    status = comm_conclude(cluster, status, __func__);
    if (status == GBT_OK)
        *handle = made;
    else
        gbt_trainer_free(made);
    return status;
}

void gbt_trainer_free(gbt_trainer *handle) {
    if (!handle)
        return;
    float_mode saved = float_mode_enter();
    trainer_free(&handle->loop);
    params_free(&handle->settings);
    float_mode_leave(saved);
    caller_training_free(&handle->caller);
    memory_free(handle);
}

static int64_t count_margins(const trainer *loop, int32_t set) {
    return trainer_set_rows(loop, set) * loop->run.outputs;
}

/* All workers give gradients, or none. One without rows has no say, as its arrays may be NULL. */
static gbt_status agree_on_gradients(const trainer *loop, bool *given) {
    communicator *cluster = loop->run.request->params->cluster;
    const bool has_rows = trainer_set_rows(loop, 0) > 0;
    int64_t givers = has_rows && *given;
    if (!cluster)
        return GBT_OK;
    TRY(comm_allreduce(cluster, &givers, 1, "starting a round"));
    if (givers > 0 && has_rows && !*given)
        return FAIL(GBT_ERROR_ARGUMENT,
                    "other workers gave gradients; give them on all, or on none");
    *given = givers > 0;
    return GBT_OK;
}

static gbt_status boost(trainer *loop, caller_gradients arrays, int64_t count) {
    bool given = arrays.gradients != NULL;
    if (given != (arrays.hessians != NULL))
        return FAIL(GBT_ERROR_ARGUMENT,
                    "gbt_trainer_boost: give both gradients and hessians, or neither");
    if (given && count != count_margins(loop, 0))
        return FAIL(GBT_ERROR_ARGUMENT, "there are %lld gradients, but %lld rows of %d outputs",
                    (long long)count, (long long)trainer_set_rows(loop, 0), loop->run.outputs);
    TRY(agree_on_gradients(loop, &given));
    TRY(trainer_boost(loop, given ? &arrays : NULL));
    TRY(trainer_share_stop(loop));
    const train_request *request = loop->run.request;
    return trainer_is_done(loop)
               ? trainer_explain_no_split(loop, request->on_note, request->context)
               : GBT_OK;
}

gbt_status gbt_trainer_boost(gbt_trainer *handle, const float *gradients, const float *hessians,
                             int64_t count) {
    NOT_NULL(handle);
    trainer *loop = &handle->loop;
    handle->caller.callers_mode = float_mode_enter();
    gbt_status status = trainer_conclude(
        loop, boost(loop, (caller_gradients){gradients, hessians}, count), __func__);
    float_mode_leave(handle->caller.callers_mode);
    return status;
}

static gbt_status give_margins(trainer *loop, const char *set, float *result, int64_t capacity) {
    const run_sets *sets = &loop->run.sets;
    int32_t index = set != NULL;
    while (set && index < sets->count && strcmp(sets->items[index].name, set) != 0)
        index++;
    if (index == sets->count)
        return FAIL(GBT_ERROR_ARGUMENT,
                    "no validation set is named \"%s\"; NULL is the training set", set);
    if (!result && count_margins(loop, index) > 0)
        return FAIL(GBT_ERROR_ARGUMENT, "gbt_trainer_margins: result is NULL");
    if (capacity < count_margins(loop, index))
        return FAIL(GBT_ERROR_ARGUMENT, "the result has no room for %lld rows of %d floats",
                    (long long)trainer_set_rows(loop, index), loop->run.outputs);
    return trainer_margins(loop, index, result);
}

/* The end of a public function that is `call` on every worker. */
#define CONCLUDED(handle, call) IN_DEFAULT_MODE(trainer_conclude(&(handle)->loop, call, __func__))

gbt_status gbt_trainer_margins(gbt_trainer *handle, const char *set, float *result,
                               int64_t capacity) {
    NOT_NULL(handle);
    return CONCLUDED(handle, give_margins(&handle->loop, set, result, capacity));
}

gbt_status gbt_trainer_note_score(gbt_trainer *handle, double score) {
    NOT_NULL(handle);
    return CONCLUDED(handle, trainer_note_score(&handle->loop, score));
}

gbt_status gbt_trainer_set(gbt_trainer *handle, const char *key, const char *value) {
    NOT_NULL(handle);
    return CONCLUDED(handle, key ? trainer_set(&handle->loop, &handle->settings, key, value)
                                 : FAIL(GBT_ERROR_ARGUMENT, "%s: key is NULL", __func__));
}

bool gbt_trainer_is_done(const gbt_trainer *handle) {
    return !handle || trainer_is_done(&handle->loop);
}

gbt_status gbt_trainer_describe(const gbt_trainer *handle, gbt_trainer_facts *facts) {
    NOT_NULL(handle);
    NOT_NULL(facts);
    const trainer *loop = &handle->loop;
    *facts = (gbt_trainer_facts){.outputs = loop->run.outputs,
                                 .rounds = model_rounds(&loop->grown),
                                 .scores = handle->loop.scores,
                                 .score_count = loop->score_count,
                                 .has_best = loop->best.exists,
                                 .best_iteration = loop->best.round,
                                 .best_score = loop->best.score};
    return GBT_OK;
}

gbt_status gbt_trainer_model(const gbt_trainer *handle, gbt_model **booster) {
    CLEAR_RESULT(booster);
    NOT_NULL(handle);
    model made = {0};
    return deliver_model(IN_DEFAULT_MODE(trainer_copy_model(&handle->loop, &made)), &made, booster);
}
