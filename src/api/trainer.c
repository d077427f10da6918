/* The public functions on trainers. */
#include "boost/train/trainer.h"
#include "api/training.h"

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
    arena_free(&handle->caller.memory);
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
    return trainer_share_stop(loop);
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

static gbt_status find_set(const run_sets *sets, const char *name, int32_t *set) {
    for (*set = 1; *set < sets->count; ++*set)
        if (strcmp(sets->items[*set].name, name) == 0)
            return GBT_OK;
    return FAIL(GBT_ERROR_ARGUMENT, "no validation set is named \"%s\"; NULL is the training set",
                name);
}

static gbt_status give_margins(trainer *loop, const char *set, float *result, int64_t capacity) {
    int32_t index = 0;
    if (set)
        TRY(find_set(&loop->run.sets, set, &index));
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
    gbt_model *made = ALLOCATE_ZEROED(gbt_model, 1);
    if (!made)
        return OUT_OF_MEMORY();
    return deliver_model(IN_DEFAULT_MODE(trainer_copy_model(&handle->loop, &made->model)), made,
                         booster);
}
