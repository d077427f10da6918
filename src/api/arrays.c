/* The public function that makes a dataset of arrays. */
#include <stdlib.h>

#include "api/matrix.h"
#include "api/row_facts.h"

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static gbt_status copy_names(const char *const *names, schema *result) {
    for (int32_t f = 0; f < result->features; f++) {
        if (!names[f])
            return FAIL(GBT_ERROR_ARGUMENT, "the name of column %d is NULL", f);
        TRY(string_list_add(&result->names, names[f], strlen(names[f])));
    }
    const char **sorted = memory_copy(names, result->features, sizeof *names);
    if (!sorted)
        return OUT_OF_MEMORY();
    qsort(sorted, (size_t)result->features, sizeof *sorted, compare_names);
    gbt_status status = GBT_OK;
    for (int32_t f = 1; f < result->features; f++)
        if (strcmp(sorted[f - 1], sorted[f]) == 0)
            status = FAIL(GBT_ERROR_DATA, "two columns are named '%s'", sorted[f]);
    memory_free(sorted);
    return status;
}

static gbt_status check_codes(const table *self, int64_t row) {
    int64_t first = self->row_start ? self->row_start[row] : row * self->schema.features;
    int64_t last = self->row_start ? self->row_start[row + 1] : first + self->schema.features;
    for (int64_t at = first; at < last; at++) {
        int32_t column = self->row_start ? self->index[at] : (int32_t)(at - first);
        float code = self->values[at];
        if (is_categorical(&self->schema, column) && !isnan(code) &&
            (code < 0 || code >= MAX_CATEGORIES || code != floorf(code)))
            return FAIL(GBT_ERROR_DATA,
                        "row %lld, column %d: a category is a whole number from 0 to %d, or NaN",
                        (long long)row, column, MAX_CATEGORIES - 1);
    }
    return GBT_OK;
}

static gbt_status mark_categorical(const gbt_arrays *arrays, table *result) {
    schema *columns = &result->schema;
    columns->kinds = ALLOCATE_ZEROED(feature_kind, columns->features);
    if (!columns->kinds)
        return OUT_OF_MEMORY();
    for (int64_t i = 0; i < arrays->categorical_count; i++) {
        int32_t column = arrays->categorical[i];
        if (column < 0 || column >= columns->features)
            return FAIL(GBT_ERROR_ARGUMENT, "the categorical column %d is outside the %d columns",
                        column, columns->features);
        columns->kinds[column].categorical = true;
    }
    for (int64_t row = 0; row < result->rows; row++)
        TRY(check_codes(result, row));
    return GBT_OK;
}

static gbt_status copy_arrays(const gbt_arrays *arrays, table *result) {
    bool ordered;
    TRY(matrix_check(&arrays->features, &ordered));
    TRY(matrix_copy(&arrays->features, result));
    TRY(row_facts_copy(arrays, result));
    if (arrays->names)
        TRY(copy_names(arrays->names, &result->schema));
    return arrays->categorical_count > 0 ? mark_categorical(arrays, result) : GBT_OK;
}

gbt_status gbt_dataset_create(const gbt_arrays *arrays, gbt_dataset **dataset) {
    CLEAR_RESULT(dataset);
    NOT_NULL(arrays);
    REQUIRE(arrays->categorical_count == 0 ||
                (arrays->categorical_count > 0 && arrays->categorical),
            "categorical doesn't hold categorical_count columns");
    gbt_dataset *made = ALLOCATE_ZEROED(gbt_dataset, 1);
    if (!made)
        return OUT_OF_MEMORY();
    return deliver_dataset(IN_DEFAULT_MODE(copy_arrays(arrays, &made->table)), made, dataset);
}
