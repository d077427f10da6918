/* The public functions that make a dataset of arrays. */
#include "api/caller.h"
#include "gpu/backend.h"

/* Only a wrong code brings the rows to the host, which finds its place for the message. */
static gbt_status check_codes_on_gpu(const caller_matrix *features, table *result) {
    bool valid = true;
    if (result->schema.kinds)
        TRY(gpu_check_codes(&result->source->cells, &result->schema, &valid));
    return valid ? GBT_OK : matrix_windows(features, columns_check_codes, &result->schema);
}

static gbt_status take_features(const caller_matrix *features, bool borrow, table *result) {
    const bool on_gpu = features->cells.where.on_gpu;
    if (on_gpu)
        TRY(gpu_adopt_rows(&features->cells, borrow, &result->source));
    if (result->source)
        return check_codes_on_gpu(features, result);
    if (!borrow || on_gpu) {
        TRY(matrix_copy(features, result));
        return columns_check_codes(&result->schema, 0, table_rows(result));
    }
    /* Reading rows that are out of order finds their repeated indices now, and not in training. */
    if (result->schema.kinds || !features->ordered)
        TRY(matrix_windows(features, columns_check_codes, &result->schema));
    return matrix_source(features, &result->source);
}

static gbt_status take_arrays(gbt_arrays arrays, bool borrow, caller_memory *memory,
                              table *result) {
    caller_matrix features;
    TRY(matrix_check(&arrays.features, memory, &features));
    borrow &= memory->copies.count == 0 && (features.ordered || !features.by_column);
    result->rows = arrays.features.rows;
    TRY(columns_copy(&arrays, &result->schema));
    TRY(take_features(&features, borrow, result));
    TRY(row_facts_fetch(&arrays, memory));
    return row_facts_copy(&arrays, result);
}

static gbt_status make_dataset(const gbt_arrays *arrays, bool borrow, gbt_dataset **dataset) {
    gbt_dataset *made = ALLOCATE_ZEROED(gbt_dataset, 1);
    if (!made)
        return OUT_OF_MEMORY();
    caller_memory memory = caller_memory_of(&arrays->features);
    gbt_status status = IN_DEFAULT_MODE(take_arrays(*arrays, borrow, &memory, &made->table));
    arena_free(&memory.copies);
    return deliver_dataset(status, made, dataset);
}

gbt_status gbt_dataset_create(const gbt_arrays *arrays, gbt_dataset **dataset) {
    CLEAR_RESULT(dataset);
    NOT_NULL(arrays);
    return make_dataset(arrays, false, dataset);
}

gbt_status gbt_dataset_borrow(const gbt_arrays *arrays, gbt_dataset **dataset) {
    CLEAR_RESULT(dataset);
    NOT_NULL(arrays);
    return make_dataset(arrays, true, dataset);
}
