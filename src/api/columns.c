/* Checks and copies the names and kinds of a caller's columns. */
#include "api/columns.h"

#include <stdlib.h>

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

static gbt_status mark_categorical(const gbt_arrays *arrays, schema *result) {
    result->kinds = ALLOCATE_ZEROED(feature_kind, result->features);
    if (!result->kinds)
        return OUT_OF_MEMORY();
    for (int64_t i = 0; i < arrays->categorical_count; i++) {
        int32_t column = arrays->categorical[i];
        if (column < 0 || column >= result->features)
            return FAIL(GBT_ERROR_ARGUMENT, "the categorical column %d is outside the %d columns",
                        column, result->features);
        result->kinds[column].categorical = true;
    }
    return GBT_OK;
}

gbt_status columns_copy(const gbt_arrays *arrays, schema *result) {
    if (arrays->categorical_count < 0 || (arrays->categorical_count > 0 && !arrays->categorical))
        return FAIL(GBT_ERROR_ARGUMENT, "categorical doesn't hold categorical_count columns");
    result->features = (int32_t)arrays->features.columns;
    if (arrays->names)
        TRY(copy_names(arrays->names, result));
    return arrays->categorical_count > 0 ? mark_categorical(arrays, result) : GBT_OK;
}

gbt_status columns_check_codes(void *context, int64_t first, feature_rows rows) {
    const schema *columns = context;
    for (int64_t row = 0; columns->kinds && row < rows.count; row++)
        for (int64_t start = row_offset(&rows, row), at = start; at < row_offset(&rows, row + 1);
             at++) {
            int32_t column = rows.row_start ? rows.index[at] : (int32_t)(at - start);
            if (is_categorical(columns, column) && !can_be_category(rows.values[at]))
                return FAIL(
                    GBT_ERROR_DATA,
                    "row %lld, column %d: a category is a whole number from 0 to %d, or NaN",
                    (long long)(first + row), column, MAX_CATEGORIES - 1);
        }
    return GBT_OK;
}
