/* Checking and copying dense and CSR matrices. */
#include "api/matrix.h"

#include <stdlib.h>

#define WRONG(...) FAIL(GBT_ERROR_ARGUMENT, __VA_ARGS__)

static int64_t count_entries(const gbt_matrix *self) {
    return self->row_start ? self->row_start[self->rows] : self->rows * self->columns;
}

static gbt_status check_offsets(const gbt_matrix *self) {
    if (self->row_start[0] != 0)
        return WRONG("row_start[0] must be 0");
    for (int64_t row = 0; row < self->rows; row++)
        if (self->row_start[row + 1] < self->row_start[row])
            return WRONG("row_start falls after row %lld", (long long)row);
    return self->index || count_entries(self) == 0 ? GBT_OK : WRONG("index is NULL");
}

static gbt_status check_indices(const gbt_matrix *self, bool *ordered) {
    for (int64_t row = 0; row < self->rows; row++) {
        int32_t previous = -1;
        for (int64_t at = self->row_start[row]; at < self->row_start[row + 1]; at++) {
            int32_t column = self->index[at];
            if (column < 0 || column >= self->columns)
                return FAIL(GBT_ERROR_DATA, "row %lld has the index %d, outside the %lld columns",
                            (long long)row, column, (long long)self->columns);
            *ordered &= column > previous;
            previous = column;
        }
    }
    return GBT_OK;
}

gbt_status matrix_check(const gbt_matrix *self, bool *ordered) {
    int64_t cells;
    *ordered = true;
    if (self->rows < 0 || self->rows == INT64_MAX || self->columns < 0 ||
        self->columns > INT32_MAX ||
        (!self->row_start && __builtin_mul_overflow(self->rows, self->columns, &cells)))
        return WRONG("a matrix can't have %lld rows and %lld columns", (long long)self->rows,
                     (long long)self->columns);
    if (!self->row_start && self->index)
        return WRONG("a sparse matrix needs row_start as well as index");
    if (self->row_start)
        TRY(check_offsets(self));
    if (!self->values && count_entries(self) > 0)
        return WRONG("values is NULL");
    return self->row_start ? check_indices(self, ordered) : GBT_OK;
}

typedef struct entry {
    int32_t column;
    float value;
} entry;

static int compare_entries(const void *a, const void *b) {
    return ((const entry *)a)->column - ((const entry *)b)->column;
}

static gbt_status sort_row(table *self, int64_t row, entry **scratch, int64_t *capacity) {
    int64_t first = self->row_start[row], count = self->row_start[row + 1] - first, sorted = 1;
    int32_t *index = self->index + first;
    while (sorted < count && index[sorted - 1] < index[sorted])
        sorted++;
    if (sorted >= count)
        return GBT_OK;
    TRY(memory_reserve(scratch, capacity, count, sizeof(entry)));
    entry *entries = *scratch;
    for (int64_t i = 0; i < count; i++)
        entries[i] = (entry){index[i], self->values[first + i]};
    qsort(entries, (size_t)count, sizeof *entries, compare_entries);
    for (int64_t i = 0; i < count; i++) {
        index[i] = entries[i].column;
        self->values[first + i] = entries[i].value;
        if (i > 0 && index[i] == index[i - 1])
            return FAIL(GBT_ERROR_DATA, "row %lld has the index %d twice; keep one of them",
                        (long long)row, index[i]);
    }
    return GBT_OK;
}

gbt_status matrix_copy(const gbt_matrix *self, table *result) {
    int64_t entries = count_entries(self);
    result->rows = self->rows;
    result->schema.features = (int32_t)self->columns;
    result->values = ALLOCATE(float, entries);
    if (!result->values)
        return OUT_OF_MEMORY();
    for (int64_t i = 0; i < entries; i++)
        result->values[i] = clamp_finite(self->values[i]);
    if (!self->row_start)
        return GBT_OK;
    result->row_start = memory_copy(self->row_start, self->rows + 1, sizeof(int64_t));
    result->index = memory_copy(self->index, entries, sizeof(int32_t));
    gbt_status status = result->row_start && result->index ? GBT_OK : OUT_OF_MEMORY();
    entry *scratch = NULL;
    int64_t capacity = 0;
    for (int64_t row = 0; status == GBT_OK && row < self->rows; row++)
        status = sort_row(result, row, &scratch, &capacity);
    memory_free(scratch);
    return status;
}
