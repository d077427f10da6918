/* The public functions that make a dataset of arrays. */
#include "api/columns.h"
#include "api/matrix.h"
#include "api/row_facts.h"

static gbt_status take_features(const caller_matrix *features, bool borrow, table *result) {
    if (!borrow) {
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
    borrow &= !features.cells.where.on_gpu && memory->copies.count == 0 &&
              (features.ordered || !features.by_column);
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
