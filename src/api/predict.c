/* The public functions that predict. */
#include "boost/predict.h"
#include "api/matrix.h"

static gbt_status predict_rows(const model *self, const gbt_params *settings, feature_rows rows,
                               float *result, int64_t capacity) {
    if (!rows.row_start && rows.width != self->schema.features)
        return FAIL(GBT_ERROR_DATA, "the rows have %d features, and the model has %d", rows.width,
                    self->schema.features);
    if (capacity < 0 || rows.count > (result ? capacity / self->outputs : 0))
        return FAIL(GBT_ERROR_ARGUMENT, "the result has no room for %lld rows of %d floats",
                    (long long)rows.count, self->outputs);
    if (rows.count == 0)
        return GBT_OK;
    return IN_DEFAULT_MODE(predict(self, settings_of(settings), rows, result));
}

gbt_status gbt_predict(const gbt_model *booster, const gbt_params *options,
                       const gbt_matrix *features, float *result, int64_t capacity) {
    NOT_NULL(booster);
    NOT_NULL(features);
    bool ordered;
    TRY(matrix_check(features, &ordered));
    if (ordered) {
        feature_rows rows = {features->rows, (int32_t)features->columns, features->values,
                             features->row_start, features->index};
        return predict_rows(&booster->model, options, rows, result, capacity);
    }
    table sorted = {0};
    gbt_status status = IN_DEFAULT_MODE(matrix_copy(features, &sorted));
    if (status == GBT_OK)
        status = predict_rows(&booster->model, options, table_rows(&sorted), result, capacity);
    table_free(&sorted);
    return status;
}

gbt_status gbt_predict_dataset(const gbt_model *booster, const gbt_params *options,
                               const gbt_dataset *dataset, float *result, int64_t capacity) {
    NOT_NULL(booster);
    NOT_NULL(dataset);
    const char *difference = schema_difference(&dataset->table.schema, &booster->model.schema);
    if (difference)
        return FAIL(
            GBT_ERROR_DATA,
            "the dataset's %s differ from the model's; read a file with gbt_dataset_read_for",
            difference);
    return predict_rows(&booster->model, options, table_rows(&dataset->table), result, capacity);
}
