/* The public functions that read data files. */
#include "api/handles.h"
#include "io/read_table.h"

static gbt_status read_file(const read_request *request, gbt_dataset **dataset) {
    gbt_dataset *made = ALLOCATE_ZEROED(gbt_dataset, 1);
    if (!made)
        return OUT_OF_MEMORY();
    made->objective = request->objective;
    made->classes = request->classes;
    return deliver_dataset(IN_DEFAULT_MODE(read_table(request, &made->table, &made->notes)), made,
                           dataset);
}

static read_request training_request(const char *path, const gbt_params *handle) {
    const params *settings = settings_of(handle);
    return (read_request){.path = path,
                          .params = settings,
                          .objective = params_objective(settings),
                          .classes = settings->num_class};
}

gbt_status gbt_dataset_read(const char *path, const gbt_params *options, gbt_dataset **dataset) {
    CLEAR_RESULT(dataset);
    NOT_NULL(path);
    read_request request = training_request(path, options);
    return read_file(&request, dataset);
}

gbt_status gbt_dataset_read_like(const char *path, const gbt_params *options,
                                 const gbt_dataset *training, gbt_dataset **dataset) {
    CLEAR_RESULT(dataset);
    NOT_NULL(path);
    NOT_NULL(training);
    read_request request = training_request(path, options);
    request.like = &training->table.schema;
    if (training->objective) {
        request.objective = training->objective;
        request.classes = training->classes;
    }
    if (request.classes == 0)
        request.classes = (int32_t)request.like->classes.count;
    return read_file(&request, dataset);
}

gbt_status gbt_dataset_read_for(const char *path, const gbt_params *options,
                                const gbt_model *booster, bool labelled, gbt_dataset **dataset) {
    CLEAR_RESULT(dataset);
    NOT_NULL(path);
    NOT_NULL(booster);
    read_request request = {.path = path,
                            .params = settings_of(options),
                            .like = &booster->model.schema,
                            .objective = labelled ? booster->model.objective : NULL,
                            .classes = booster->model.outputs};
    return read_file(&request, dataset);
}

gbt_status gbt_dataset_read_batches(const char *path, const gbt_params *options,
                                    const gbt_model *booster, gbt_batch_callback *on_batch,
                                    void *context, gbt_dataset **summary) {
    CLEAR_RESULT(summary);
    NOT_NULL(on_batch);
    gbt_dataset *all;
    TRY(gbt_dataset_read_for(path, options, booster, false, &all));
    return deliver_dataset(on_batch(context, all), all, summary);
}

gbt_status gbt_data_files(const char *path, gbt_line_callback *on_file, void *context) {
    NOT_NULL(path);
    NOT_NULL(on_file);
    on_file(context, path);
    return GBT_OK;
}
