/* The public functions that read data files. */
#include "api/files.h"

#include "io/cache/cache.h"
#include "io/source/input.h"

static gbt_status read_rows(const read_request *request, gbt_dataset *made) {
    if (request->arrow || signature_of_file(request->path).kind != FILE_CACHE)
        return read_table(request, &made->table, &made->notes);
    TRY(cache_read(request, &made->table, &made->notes));
    bool is_batch = request->on_batch && made->table.rows > 0;
    return is_batch ? request->on_batch(request->context, &made->table) : GBT_OK;
}

static gbt_status fill(const read_request *request, gbt_dataset *made) {
    TRY(read_rows(request, made));
    made->objective = request_objective_of(request, &made->table.schema);
    made->classes = request->classes;
    return GBT_OK;
}

gbt_status read_dataset(const read_request *request, gbt_dataset **dataset) {
    gbt_dataset *made = ALLOCATE_ZEROED(gbt_dataset, 1);
    gbt_status status = made ? IN_DEFAULT_MODE(fill(request, made)) : OUT_OF_MEMORY();
    return deliver_dataset(comm_conclude(request->params->cluster, status, READING_STEP), made,
                           dataset);
}

gbt_status check_reading_call(const char *call, const gbt_params *options, bool complete,
                              const char *needs, gbt_dataset **dataset) {
    if (dataset)
        *dataset = NULL;
    if (dataset && complete)
        return GBT_OK;
    (void)comm_conclude(
        settings_of(options)->cluster,
        FAIL(GBT_ERROR_ARGUMENT, "%s: %s or the place for the result is NULL", call, needs), call);
    return GBT_ERROR_ARGUMENT;
}

gbt_status gbt_params_set_progress(gbt_params *options, gbt_progress_callback *on_progress,
                                   void *context) {
    NOT_NULL(options);
    options->progress = (listener){on_progress, context};
    return GBT_OK;
}

read_request training_request(const char *path, const gbt_params *handle) {
    const params *settings = settings_of(handle);
    return (read_request){.path = path,
                          .params = settings,
                          .objective = params_objective(settings),
                          .classes = settings->num_class,
                          .open_objective = !params_is_set(settings, "objective") &&
                                            !params_is_set(settings, "num_round"),
                          .progress = handle ? handle->progress : (listener){0}};
}

gbt_status gbt_dataset_read(const char *path, const gbt_params *options, gbt_dataset **dataset) {
    TRY(check_reading_call(__func__, options, path != NULL, "path", dataset));
    read_request request = training_request(path, options);
    return read_dataset(&request, dataset);
}

read_request like_request(const char *path, const gbt_params *options,
                          const gbt_dataset *training) {
    read_request request = training_request(path, options);
    request.like = &training->table.schema;
    if (training->objective) {
        request.objective = training->objective;
        request.classes = training->classes;
    }
    if (request.classes == 0)
        request.classes = (int32_t)request.like->classes.count;
    return request;
}

gbt_status gbt_dataset_read_like(const char *path, const gbt_params *options,
                                 const gbt_dataset *training, gbt_dataset **dataset) {
    TRY(check_reading_call(__func__, options, path && training, "path, training", dataset));
    read_request request = like_request(path, options, training);
    return read_dataset(&request, dataset);
}

read_request model_request(const char *path, const gbt_params *options, const gbt_model *booster,
                           bool labelled) {
    read_request request = training_request(path, options);
    request.like = &booster->model.schema;
    request.adds_knots = labelled;
    request.objective = labelled ? booster->model.objective : NULL;
    request.classes = booster->model.outputs;
    return request;
}

gbt_status gbt_dataset_read_for(const char *path, const gbt_params *options,
                                const gbt_model *booster, bool labelled, gbt_dataset **dataset) {
    TRY(check_reading_call(__func__, options, path && booster, "path, booster", dataset));
    read_request request = model_request(path, options, booster, labelled);
    return read_dataset(&request, dataset);
}

typedef struct batch_caller {
    gbt_batch_callback *on_batch;
    void *context;
    float_mode callers_mode;
} batch_caller;

static gbt_status give_batch(void *context, const table *rows) {
    batch_caller *self = context;
    const gbt_dataset batch = {.table = *rows};
    set_failure_message("the batch callback ended the reading"); /* unless a call in it fails */
    float_mode_leave(self->callers_mode);
    gbt_status status = self->on_batch(self->context, &batch);
    self->callers_mode = float_mode_enter();
    return status;
}

static gbt_status refuse_rows(const row_source *source, int64_t block, row_buffer *buffer,
                              feature_rows *rows) {
    (void)source, (void)block, (void)buffer, (void)rows;
    return FAIL(GBT_ERROR_ARGUMENT, "this dataset only sums up batches, and has no rows to use");
}

static void free_nothing(row_source *source) {
    (void)source;
}

gbt_status gbt_dataset_read_batches(const char *path, const gbt_params *options,
                                    const gbt_model *booster, gbt_batch_callback *on_batch,
                                    void *context, gbt_dataset **summary) {
    static const int64_t all_rows[] = {0, INT64_MAX};
    static row_source no_rows = {refuse_rows, free_nothing, .blocks = 1, .block_start = all_rows};
    TRY(check_reading_call(__func__, options, path && booster && on_batch,
                           "path, booster, on_batch", summary));
    batch_caller caller = {on_batch, context, float_mode_enter()};
    read_request request = model_request(path, options, booster, false);
    request.on_batch = give_batch;
    request.context = &caller;
    gbt_status status = read_dataset(&request, summary);
    float_mode_leave(caller.callers_mode);
    if (status == GBT_OK && !(*summary)->table.source)
        (*summary)->table.source = &no_rows;
    return status;
}

gbt_status gbt_data_files(const char *path, gbt_line_callback *on_file, void *context) {
    NOT_NULL(path);
    NOT_NULL(on_file);
    string_list files = {0};
    gbt_status status = path_list_inputs(path, &files);
    for (int64_t i = 0; i < files.count && status == GBT_OK; i++)
        on_file(context, files.items[i]);
    string_list_free(&files);
    return status;
}
