/* Checking and copying a caller's labels, weights, base margins and queries. */
#include "api/caller.h"

gbt_status row_facts_check(const float *values, int64_t rows, int64_t columns, const char *what,
                           float low) {
    for (int64_t at = 0; at < rows * columns; at++)
        if (!isfinite(values[at]) || values[at] < low)
            return FAIL(GBT_ERROR_DATA, "the %s of row %lld is %s", what, (long long)(at / columns),
                        isfinite(values[at]) ? "negative" : "not finite");
    return GBT_OK;
}

static gbt_status fetch_columns(caller_memory *memory, const float **values, int64_t rows,
                                const char *field, int64_t *columns) {
    int64_t cells;
    if (*values &&
        (*columns < 0 || *columns > INT32_MAX || __builtin_mul_overflow(*columns, rows, &cells)))
        return FAIL(GBT_ERROR_ARGUMENT, "%s can't be %lld", field, (long long)*columns);
    *columns = *values ? max_i64(*columns, 1) : 1;
    return caller_fetch(memory, values, rows * *columns, sizeof(float));
}

gbt_status row_facts_fetch(gbt_arrays *arrays, caller_memory *memory) {
    const int64_t rows = arrays->features.rows;
    if (arrays->query_count < 0 || arrays->query_count > rows ||
        (arrays->query_count > 0 && !arrays->query_sizes))
        return FAIL(GBT_ERROR_ARGUMENT, "query_sizes doesn't hold query_count sizes of the rows");
    TRY(fetch_columns(memory, &arrays->labels, rows, "label_columns", &arrays->label_columns));
    TRY(fetch_columns(memory, &arrays->base_margins, rows, "margin_columns",
                      &arrays->margin_columns));
    TRY(caller_fetch(memory, &arrays->weights, rows, sizeof(float)));
    return caller_fetch(memory, &arrays->query_sizes, arrays->query_count, sizeof(int64_t));
}

static gbt_status copy_checked(const float *source, int64_t rows, int32_t columns, const char *what,
                               float low, float **copy) {
    TRY(row_facts_check(source, rows, columns, what, low));
    *copy = memory_copy(source, rows * columns, sizeof(float));
    return *copy ? GBT_OK : OUT_OF_MEMORY();
}

/* Whether the objective allows an infinite upper bound is for training to say. */
static gbt_status copy_labels(const gbt_arrays *arrays, table *result) {
    const int32_t columns = result->label_columns = (int32_t)arrays->label_columns;
    result->labels = memory_allocate(result->rows * columns, sizeof(float));
    if (!result->labels)
        return OUT_OF_MEMORY();
    for (int64_t row = 0; row < result->rows; row++)
        for (int32_t column = 0; column < columns; column++) {
            float label = arrays->labels[row * columns + column];
            if (!isfinite(label) && !(columns == 2 && column == 1 && label > 0))
                return FAIL(GBT_ERROR_DATA, "the label of row %lld is not finite", (long long)row);
            result->labels[column * result->rows + row] = label;
        }
    return GBT_OK;
}

static gbt_status copy_queries(const gbt_arrays *arrays, table *result) {
    int64_t *start = result->query_start = ALLOCATE_ZEROED(int64_t, arrays->query_count + 1);
    if (!start)
        return OUT_OF_MEMORY();
    result->queries = arrays->query_count;
    for (int64_t query = 0; query < result->queries; query++) {
        int64_t size = arrays->query_sizes[query], left = result->rows - start[query];
        if (size < 1 || size > left)
            return FAIL(GBT_ERROR_DATA, "query %lld can't have %lld rows: %lld are left for it",
                        (long long)query, (long long)size, (long long)left);
        start[query + 1] = start[query] + size;
    }
    if (start[result->queries] != result->rows)
        return FAIL(GBT_ERROR_DATA, "the queries hold %lld rows, and the matrix has %lld",
                    (long long)start[result->queries], (long long)result->rows);
    return GBT_OK;
}

gbt_status row_facts_copy(const gbt_arrays *arrays, table *result) {
    if (arrays->labels)
        TRY(copy_labels(arrays, result));
    if (arrays->weights)
        TRY(copy_checked(arrays->weights, result->rows, 1, "weight", 0, &result->weights));
    if (arrays->base_margins) {
        result->margin_columns = (int32_t)arrays->margin_columns;
        TRY(copy_checked(arrays->base_margins, result->rows, result->margin_columns, "base margin",
                         -FLT_MAX, &result->base_margins));
    }
    return arrays->query_count != 0 ? copy_queries(arrays, result) : GBT_OK;
}
