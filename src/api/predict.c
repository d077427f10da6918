/* The public functions that predict. */
#include "api/caller.h"
#include "boost/train/run.h"

_Static_assert((int)GBT_MOST_SHAP_FEATURES == (int)MOST_SHAP_FEATURES, "one limit for SHAP");

/* The layout is the one part of a model's handle that changes. */
static predict_request request_for(const gbt_model *booster, const gbt_params *options,
                                   float *result) {
    return (predict_request){.model = &booster->model,
                             .layout = &((gbt_model *)booster)->layout,
                             .settings = settings_of(options),
                             .result = result};
}

static gbt_status predict_into(const predict_request *request, bool sparse, int64_t capacity) {
    const model *self = request->model;
    const feature_rows *rows = &request->rows;
    int64_t floats;
    if (request->compact)
        floats = self->outputs * ((int64_t)request->compact->count + 1);
    else
        TRY(prediction_width(self, request->settings, &floats));
    if (!sparse && rows->width != self->schema.features)
        return FAIL(GBT_ERROR_DATA, "the rows have %d features, and the model has %d", rows->width,
                    self->schema.features);
    if (capacity < 0 || (floats > 0 && rows->count > (request->result ? capacity / floats : 0)))
        return FAIL(GBT_ERROR_ARGUMENT, "the result has no room for %lld rows of %lld floats",
                    (long long)rows->count, (long long)floats);
    return rows->count > 0 && floats > 0 ? predict(request) : GBT_OK;
}

gbt_status gbt_prediction_size(const gbt_model *booster, const gbt_params *options,
                               int64_t *floats_per_row) {
    NOT_NULL(booster);
    NOT_NULL(floats_per_row);
    return prediction_width(&booster->model, settings_of(options), floats_per_row);
}

enum { STACK_ROWS = 64, STACK_VALUES = 2048 };

/* A small matrix is converted on the stack, and a larger one a window at a time. */
static gbt_status predict_converted(predict_request request, const caller_matrix *features,
                                    int64_t capacity) {
    const bool sparse = features->start.items;
    request.rows.width = matrix_features(features);
    if (request.rows.count <= STACK_ROWS &&
        (sparse ? features->entries : request.rows.count * request.rows.width) <= STACK_VALUES) {
        float values[STACK_VALUES];
        int64_t row_start[STACK_ROWS + 1];
        int32_t index[STACK_VALUES];
        row_buffer room = {.values = values,
                           .row_start = row_start,
                           .index = index,
                           .value_room = STACK_VALUES,
                           .start_room = STACK_ROWS + 1,
                           .index_room = STACK_VALUES};
        TRY(matrix_load(features, 0, request.rows.count, &room, &request.rows));
        return predict_into(&request, sparse, capacity);
    }
    table borrowed = {.rows = request.rows.count, .schema.features = request.rows.width};
    request.data = &borrowed;
    gbt_status status = matrix_source(features, &borrowed.source);
    if (status == GBT_OK)
        status = predict_into(&request, sparse, capacity);
    table_free(&borrowed);
    return status;
}

static gbt_status predict_matrix(predict_request *request, const gbt_matrix *given,
                                 caller_memory *memory, int64_t capacity) {
    caller_matrix features;
    TRY(matrix_check(given, memory, &features));
    if (request->model->schema.derives) {
        TRY(matrix_fetch(&features, memory));
        TRY(matrix_derive_by(&features, &request->model->schema));
    }
    const int32_t outputs = request->model->outputs;
    if (request->base_margins) {
        TRY(caller_fetch(memory, &request->base_margins, given->rows,
                         (size_t)outputs * sizeof(float)));
        TRY(row_facts_check(request->base_margins, given->rows, outputs, "base margin", -FLT_MAX));
    }
    TRY(caller_locate(memory, request->result, &request->result_place));
    if (!features.deriving)
        request->cells = features.cells;
    request->rows =
        (feature_rows){given->rows, features.cells.columns, features.cells.values, NULL, NULL};
    if (features.cells.where.on_gpu || matrix_in_place(&features, &request->rows))
        return predict_into(request, features.start.items, capacity);
    return predict_converted(*request, &features, capacity);
}

gbt_status gbt_predict(const gbt_model *booster, const gbt_params *options,
                       const gbt_matrix *features, float *result, int64_t capacity) {
    return gbt_predict_from(booster, options, features, NULL, result, capacity);
}

gbt_status gbt_predict_from(const gbt_model *booster, const gbt_params *options,
                            const gbt_matrix *features, const float *base_margins, float *result,
                            int64_t capacity) {
    NOT_NULL(booster);
    NOT_NULL(features);
    predict_request request = request_for(booster, options, result);
    request.base_margins = base_margins;
    caller_memory memory = caller_memory_of(features);
    gbt_status status = IN_DEFAULT_MODE(predict_matrix(&request, features, &memory, capacity));
    arena_free(&memory.copies);
    return status;
}

static gbt_status predict_table(predict_request request, const table *data, int64_t first,
                                int64_t rows, int64_t capacity) {
    const model *self = request.model;
    if (first < 0 || rows < 0 || rows > data->rows - first)
        return FAIL(GBT_ERROR_ARGUMENT, "a dataset of %lld rows has no %lld rows from row %lld on",
                    (long long)data->rows, (long long)rows, (long long)first);
    const char *difference = schema_difference(&data->schema, &self->schema);
    if (difference)
        return FAIL(
            GBT_ERROR_DATA,
            "the dataset's %s differ from the model's; read a file with gbt_dataset_read_for, "
            "and give arrays to gbt_dataset_borrow",
            difference);
    if (data->base_margins && data->margin_columns != self->outputs)
        return FAIL(GBT_ERROR_DATA,
                    "the rows have %d base margins each, and the model has %d outputs; give one "
                    "for each output",
                    data->margin_columns, self->outputs);
    TRY(check_bins_serve(data, self, true));
    request.rows = (feature_rows){.count = rows, .width = data->schema.features};
    request.data = data;
    request.first = first;
    request.base_margins = data->base_margins ? data->base_margins + first * self->outputs : NULL;
    return IN_DEFAULT_MODE(predict_into(&request, table_is_sparse(data), capacity));
}

static gbt_status predict_part(predict_request request, const gbt_dataset *dataset, int64_t first,
                               int64_t rows, int64_t capacity) {
    table_view view;
    gbt_status status = dataset_view(dataset, &request.model->schema, &view);
    if (status == GBT_OK)
        status = predict_table(request, &view.table, first, rows, capacity);
    table_view_free(&view);
    return status;
}

gbt_status gbt_predict_dataset(const gbt_model *booster, const gbt_params *options,
                               const gbt_dataset *dataset, float *result, int64_t capacity) {
    NOT_NULL(dataset);
    return gbt_predict_part(booster, options, dataset, 0, dataset->table.rows, result, capacity);
}

gbt_status gbt_predict_part(const gbt_model *booster, const gbt_params *options,
                            const gbt_dataset *dataset, int64_t first, int64_t rows, float *result,
                            int64_t capacity) {
    NOT_NULL(booster);
    NOT_NULL(dataset);
    return predict_part(request_for(booster, options, result), dataset, first, rows, capacity);
}

gbt_status gbt_predict_compact_shap(const gbt_model *booster, const gbt_params *options,
                                    const gbt_dataset *dataset, int64_t first, int64_t rows,
                                    float *result, int64_t capacity) {
    NOT_NULL(booster);
    NOT_NULL(dataset);
    feature_index used = {0};
    predict_request request = request_for(booster, options, result);
    request.compact = &used;
    gbt_status status = trees_used_features(booster->model.trees, booster->model.tree_count, &used);
    if (status == GBT_OK)
        status = predict_part(request, dataset, first, rows, capacity);
    feature_index_free(&used);
    return status;
}
