/* The public functions that predict. */
#include "boost/predict.h"
#include "api/matrix.h"
#include "api/row_facts.h"

_Static_assert((int)GBT_MOST_SHAP_FEATURES == (int)MOST_SHAP_FEATURES, "one limit for SHAP");

/* Rows to predict, and the room for their results. */
typedef struct batch {
    feature_rows rows;
    const float *base_margins; /* [rows.count][outputs], or NULL */
    float *result;
    int64_t capacity;
} batch;

static gbt_status check_batch(const model *self, const batch *work, int64_t floats) {
    const feature_rows *rows = &work->rows;
    if (!rows->row_start && rows->width != self->schema.features)
        return FAIL(GBT_ERROR_DATA, "the rows have %d features, and the model has %d", rows->width,
                    self->schema.features);
    if (work->capacity < 0 ||
        (floats > 0 && rows->count > (work->result ? work->capacity / floats : 0)))
        return FAIL(GBT_ERROR_ARGUMENT, "the result has no room for %lld rows of %lld floats",
                    (long long)rows->count, (long long)floats);
    return GBT_OK;
}

static gbt_status predict_batch(const model *self, const gbt_params *options, const batch *work) {
    const params *settings = settings_of(options);
    int64_t floats;
    TRY(prediction_width(self, settings, &floats));
    TRY(check_batch(self, work, floats));
    if (work->rows.count == 0 || floats == 0)
        return GBT_OK;
    return IN_DEFAULT_MODE(
        predict_from(self, settings, work->rows, work->base_margins, work->result));
}

gbt_status gbt_prediction_size(const gbt_model *booster, const gbt_params *options,
                               int64_t *floats_per_row) {
    NOT_NULL(booster);
    NOT_NULL(floats_per_row);
    return prediction_width(&booster->model, settings_of(options), floats_per_row);
}

/* `work` has all but its rows. */
static gbt_status predict_matrix(const model *self, const gbt_params *options,
                                 const gbt_matrix *features, batch work) {
    bool ordered;
    TRY(matrix_check(features, &ordered));
    if (work.base_margins)
        TRY(row_facts_check(work.base_margins, features->rows, self->outputs, "base margin",
                            -FLT_MAX));
    work.rows = (feature_rows){features->rows, (int32_t)features->columns, features->values,
                               features->row_start, features->index};
    if (ordered)
        return predict_batch(self, options, &work);
    table sorted = {0};
    gbt_status status = matrix_copy(features, &sorted);
    work.rows = table_rows(&sorted);
    if (status == GBT_OK)
        status = predict_batch(self, options, &work);
    table_free(&sorted);
    return status;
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
    const batch work = {.base_margins = base_margins, .result = result, .capacity = capacity};
    return IN_DEFAULT_MODE(predict_matrix(&booster->model, options, features, work));
}

/* Gives `work` its rows and base margins. */
static gbt_status take_part(const model *self, const table *data, int64_t first, int64_t rows,
                            batch *work) {
    if (first < 0 || rows < 0 || rows > data->rows - first)
        return FAIL(GBT_ERROR_ARGUMENT, "a dataset of %lld rows has no %lld rows from row %lld on",
                    (long long)data->rows, (long long)rows, (long long)first);
    const char *difference = schema_difference(&data->schema, &self->schema);
    if (difference)
        return FAIL(
            GBT_ERROR_DATA,
            "the dataset's %s differ from the model's; read a file with gbt_dataset_read_for",
            difference);
    if (data->base_margins && data->margin_columns != self->outputs)
        return FAIL(GBT_ERROR_DATA,
                    "the rows have %d base margins each, and the model has %d outputs; give one "
                    "for each output",
                    data->margin_columns, self->outputs);
    work->rows = rows_slice(table_rows(data), first, rows);
    work->base_margins = data->base_margins ? data->base_margins + first * self->outputs : NULL;
    return GBT_OK;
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
    batch work = {.result = result, .capacity = capacity};
    TRY(take_part(&booster->model, &dataset->table, first, rows, &work));
    return predict_batch(&booster->model, options, &work);
}

gbt_status gbt_predict_compact_shap(const gbt_model *booster, const gbt_params *options,
                                    const gbt_dataset *dataset, int64_t first, int64_t rows,
                                    float *result, int64_t capacity) {
    NOT_NULL(booster);
    NOT_NULL(dataset);
    const model *self = &booster->model;
    batch work = {.result = result, .capacity = capacity};
    TRY(take_part(self, &dataset->table, first, rows, &work));
    feature_index used = {0};
    gbt_status status = trees_used_features(self->trees, self->tree_count, &used);
    if (status == GBT_OK)
        status = check_batch(self, &work, self->outputs * ((int64_t)used.count + 1));
    if (status == GBT_OK && rows > 0)
        status = IN_DEFAULT_MODE(predict_compact_shap(self, settings_of(options), &used, work.rows,
                                                      work.base_margins, result));
    feature_index_free(&used);
    return status;
}
