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

/* Another schema may need the digits that the dataset's floats lack. So a copy of doubles is kept
 * if they have knots, or are too few to tell. */
static gbt_status remember_cells(caller_matrix given, bool borrowed, gbt_dataset *made) {
    enum { FEW_VALUES = 1 << 22 };
    const table *own = &made->table;
    if (given.cells.where.on_gpu ||
        (!borrowed && given.cells.doubles && !given.deriving && given.entries > FEW_VALUES))
        return GBT_OK;
    if (!borrowed && given.cells.doubles)
        TRY(matrix_clone(&given, &made->memory));
    else if (!borrowed)
        given = (caller_matrix){
            packed_cells(own->values, own->rows, own->schema.features, (residence){0}),
            {own->row_start, true},
            {own->index, false},
            .ordered = true,
            .entries = given.entries};
    made->given = ARENA_ARRAY(&made->memory, caller_matrix, 1);
    if (!made->given)
        return OUT_OF_MEMORY();
    *made->given = given;
    return GBT_OK;
}

static gbt_status take_arrays(gbt_arrays arrays, bool borrow, caller_memory *memory,
                              gbt_dataset *made) {
    table *result = &made->table;
    caller_matrix features;
    TRY(matrix_check(&arrays.features, memory, &features));
    result->rows = arrays.features.rows;
    TRY(columns_copy(&arrays, &result->schema));
    made->of_doubles = features.cells.doubles;
    if (made->of_doubles) {
        TRY(matrix_find_knots(&features, result, NULL, &result->schema));
        if (result->schema.derives)
            TRY(matrix_fetch(&features, memory));
        TRY(matrix_derive_by(&features, &result->schema));
    }
    borrow &= memory->copies.count == 0 && (features.ordered || !features.by_column);
    TRY(take_features(&features, borrow, result));
    TRY(remember_cells(features, borrow, made));
    TRY(row_facts_fetch(&arrays, memory));
    return row_facts_copy(&arrays, result);
}

static gbt_status make_dataset(const gbt_arrays *arrays, bool borrow, gbt_dataset **dataset) {
    gbt_dataset *made = ALLOCATE_ZEROED(gbt_dataset, 1);
    if (!made)
        return OUT_OF_MEMORY();
    caller_memory memory = caller_memory_of(&arrays->features);
    gbt_status status = IN_DEFAULT_MODE(take_arrays(*arrays, borrow, &memory, made));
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
