/* The public functions that take Arrow's tables. */
#include "api/files.h"

static const char name[] = "Arrow data";

static bool is_whole(const gbt_arrow *rows) {
    return rows && (rows->stream ? !rows->schema && !rows->array : rows->schema && rows->array);
}

static gbt_status read_batches(read_request request, const gbt_arrow *rows, gbt_dataset **dataset) {
    request.arrow = rows;
    return read_dataset(&request, dataset);
}

#define ROWS "rows (with a schema and an array, or a stream alone)"

gbt_status gbt_dataset_from_arrow(const gbt_arrow *rows, const gbt_params *options,
                                  gbt_dataset **dataset) {
    TRY(check_reading_call(__func__, options, is_whole(rows), ROWS, dataset));
    return read_batches(training_request(name, options), rows, dataset);
}

gbt_status gbt_dataset_from_arrow_like(const gbt_arrow *rows, const gbt_params *options,
                                       const gbt_dataset *training, gbt_dataset **dataset) {
    TRY(check_reading_call(__func__, options, is_whole(rows) && training, ROWS ", training",
                           dataset));
    return read_batches(like_request(name, options, training), rows, dataset);
}

gbt_status gbt_dataset_from_arrow_for(const gbt_arrow *rows, const gbt_params *options,
                                      const gbt_model *booster, bool labelled,
                                      gbt_dataset **dataset) {
    TRY(check_reading_call(__func__, options, is_whole(rows) && booster, ROWS ", booster",
                           dataset));
    return read_batches(model_request(name, options, booster, labelled), rows, dataset);
}

gbt_status gbt_predict_arrow(const gbt_model *booster, const gbt_params *options,
                             const struct ArrowSchema *type, const struct ArrowArray *array,
                             float *result, int64_t capacity) {
    NOT_NULL(booster);
    NOT_NULL(type);
    NOT_NULL(array);
    if (array->release && array->length == 0)
        return GBT_OK;
    gbt_params alone = {.values = *settings_of(options)}; /* prediction isn't collective */
    alone.values.cluster = NULL;
    gbt_dataset *view;
    TRY(read_batches(model_request(name, &alone, booster, false), &(gbt_arrow){type, array, NULL},
                     &view));
    gbt_status status = gbt_predict_dataset(booster, options, view, result, capacity);
    gbt_dataset_free(view);
    return status;
}
