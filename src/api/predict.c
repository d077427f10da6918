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

/* A list that is empty says nothing, and so agrees with any other. */
static bool lists_agree(const string_list *a, const string_list *b) {
    if (a->count == 0 || b->count == 0)
        return true;
    int64_t same = 0;
    while (same < min_i64(a->count, b->count) && strcmp(a->items[same], b->items[same]) == 0)
        same++;
    return same == a->count && same == b->count;
}

/* A file that was read to train on has its own order of columns and its own category codes. */
static bool means_the_same(const schema *rows, const schema *trained) {
    for (int32_t f = 0; rows->kinds && f < min_i32(rows->features, trained->features); f++)
        if (rows->kinds[f].categorical &&
            (!is_categorical(trained, f) ||
             !lists_agree(&rows->kinds[f].levels, &trained->kinds[f].levels)))
            return false;
    return lists_agree(&rows->names, &trained->names);
}

gbt_status gbt_predict_dataset(const gbt_model *booster, const gbt_params *options,
                               const gbt_dataset *dataset, float *result, int64_t capacity) {
    NOT_NULL(booster);
    NOT_NULL(dataset);
    if (!means_the_same(&dataset->table.schema, &booster->model.schema))
        return FAIL(GBT_ERROR_DATA, "the dataset's columns or categories differ from the model's; "
                                    "read a file with gbt_dataset_read_for");
    return predict_rows(&booster->model, options, table_rows(&dataset->table), result, capacity);
}
