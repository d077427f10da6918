/* Checks and copies the names and kinds of a caller's columns. */
#include "api/caller.h"

#include <stdlib.h>

#include "io/source/text.h"

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* `noun` and `plural` say what they name. */
static gbt_status copy_names(gbt_names names, const char *noun, const char *plural,
                             string_list *result) {
    for (int64_t i = 0; i < names.count; i++) {
        if (!names.items[i])
            return FAIL(GBT_ERROR_ARGUMENT, "the name of %s %lld is NULL", noun, (long long)i);
        TRY(string_list_add(result, names.items[i], strlen(names.items[i])));
    }
    const char **sorted = memory_copy(names.items, names.count, sizeof *sorted);
    if (!sorted)
        return OUT_OF_MEMORY();
    qsort(sorted, (size_t)names.count, sizeof *sorted, compare_names);
    gbt_status status = GBT_OK;
    for (int64_t i = 1; i < names.count; i++)
        if (strcmp(sorted[i - 1], sorted[i]) == 0)
            status = FAIL(GBT_ERROR_DATA, "two %s are named '%s'", plural, sorted[i]);
    memory_free(sorted);
    return status;
}

static gbt_status mark_categorical(const gbt_arrays *arrays, schema *result) {
    for (int64_t i = 0; i < arrays->categorical_count; i++) {
        int32_t column = arrays->categorical[i];
        if (column < 0 || column >= result->features)
            return FAIL(GBT_ERROR_ARGUMENT, "the categorical column %d is outside the %d columns",
                        column, result->features);
        TRY(schema_set_kind(result, column, DERIVED_CODE));
    }
    return GBT_OK;
}

gbt_status columns_copy(const gbt_arrays *arrays, schema *result) {
    if (arrays->categorical_count < 0 || (arrays->categorical_count > 0 && !arrays->categorical))
        return FAIL(GBT_ERROR_ARGUMENT, "categorical doesn't hold categorical_count columns");
    result->features = (int32_t)arrays->features.columns;
    if (arrays->names)
        TRY(copy_names((gbt_names){arrays->names, result->features}, "column", "columns",
                       &result->names));
    return arrays->categorical_count > 0 ? mark_categorical(arrays, result) : GBT_OK;
}

gbt_status columns_check_codes(void *context, int64_t first, feature_rows rows) {
    const schema *columns = context;
    for (int64_t row = 0; columns->kinds && row < rows.count; row++)
        for (int64_t start = row_offset(&rows, row), at = start; at < row_offset(&rows, row + 1);
             at++) {
            int32_t column = rows.row_start ? rows.index[at] : (int32_t)(at - start);
            if (!is_categorical(columns, column))
                continue;
            const int64_t named = columns->kinds[column].categories.count;
            if (!can_be_category(rows.values[at]) || (named && rows.values[at] >= (float)named))
                return FAIL(
                    GBT_ERROR_DATA,
                    "row %lld, column %d: a category is a whole number from 0 to %d, or NaN",
                    (long long)(first + row), column, (named ? (int)named : MAX_CATEGORIES) - 1);
        }
    return GBT_OK;
}

static gbt_status name_codes(gbt_names names, const char *noun, const char *plural,
                             string_list *result) {
    if (names.count < 0 || names.count > MAX_CATEGORIES || (names.count > 0 && !names.items))
        return FAIL(GBT_ERROR_ARGUMENT, "a list of %s must hold from 0 to %d names", plural,
                    MAX_CATEGORIES);
    if (names.count == 0)
        return GBT_OK;
    if (result->count > 0)
        return FAIL(GBT_ERROR_ARGUMENT, "the %s have names already", plural);
    TRY(copy_names(names, noun, plural, result));
    for (int64_t code = 0; code < names.count; code++)
        if (*find_invalid_text(span_of(result->items[code])))
            return FAIL(GBT_ERROR_DATA, "the name of %s %lld isn't UTF-8", noun, (long long)code);
    return GBT_OK;
}

static gbt_status name_categories(const table *data, const gbt_names *names, schema *named) {
    for (int32_t f = 0; f < named->features; f++) {
        if (names[f].count == 0)
            continue;
        if (!is_categorical(named, f))
            return FAIL(GBT_ERROR_ARGUMENT, "column %d has names, but isn't categorical", f);
        const gbt_status status =
            name_codes(names[f], "category", "categories", &named->kinds[f].categories);
        if (status != GBT_OK)
            return FAIL(status, "column %d: %s", f, failure_message());
    }
    return named->kinds
               ? table_windows(data, 0, data->rows, parallel_threads(0), columns_check_codes, named)
               : GBT_OK;
}

static gbt_status name_classes(const table *data, gbt_names names, schema *named) {
    if (names.count != 0 && (!data->labels || data->label_columns != 1))
        return FAIL(GBT_ERROR_ARGUMENT, "classes need a dataset with one column of labels");
    TRY(name_codes(names, "class", "classes", &named->classes));
    for (int64_t row = 0; names.count > 0 && row < data->rows; row++)
        if (!can_be_category(data->labels[row]) || data->labels[row] >= (float)names.count)
            return FAIL(GBT_ERROR_DATA, "the label of row %lld is none of the %lld classes' codes",
                        (long long)row, (long long)names.count);
    return GBT_OK;
}

gbt_status gbt_dataset_name_codes(gbt_dataset *dataset, const gbt_names *categories,
                                  const gbt_names *classes) {
    NOT_NULL(dataset);
    table *data = &dataset->table;
    REQUIRE(data->schema.layout.columns == 0, "a file or an Arrow table names its own codes");
    schema named;
    gbt_status status = schema_copy(&data->schema, &named);
    if (status == GBT_OK && categories)
        status = IN_DEFAULT_MODE(name_categories(data, categories, &named));
    if (status == GBT_OK && classes)
        status = IN_DEFAULT_MODE(name_classes(data, *classes, &named));
    schema_free(status == GBT_OK ? &data->schema : &named);
    if (status == GBT_OK)
        data->schema = named;
    return status;
}
