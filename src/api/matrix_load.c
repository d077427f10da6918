/* Converts a run of a matrix's rows to feature_rows. */
#include <stdlib.h>

#include "api/caller.h"

/* Columns that lie far apart are read a tile of rows at a time, so that no cache line is wasted. */
static void load_dense(strided cells, float *restrict values) {
    enum { TILE_ROWS = 64 };
    const int64_t width = cells.columns;
    if (cells.column_step == 1) {
        for (int64_t row = 0; row < cells.rows; row++)
            for (int64_t c = 0; c < width; c++)
                values[row * width + c] = strided_value(&cells, row * cells.row_step + c);
        return;
    }
    for (int64_t first = 0; first < cells.rows; first += TILE_ROWS)
        for (int64_t c = 0; c < width; c++)
            for (int64_t row = first; row < min_i64(first + TILE_ROWS, cells.rows); row++)
                values[row * width + c] =
                    strided_value(&cells, row * cells.row_step + c * cells.column_step);
}

static void derive_dense(strided cells, const schema *columns, float *values) {
    for (int64_t row = 0; row < cells.rows; row++, values += columns->features)
        for (int32_t c = 0, f = 0; c < cells.columns; c++, f = schema_next_input(columns, f))
            (void)schema_derive(columns, f,
                                cell_at(&cells, row * cells.row_step + c * cells.column_step),
                                values + f);
}

PORTABLE float entry_value(const caller_matrix *self, int64_t at, int32_t column) {
    float value = strided_value(&self->cells, at);
    if (self->deriving)
        (void)schema_derive(self->deriving, column, cell_at(&self->cells, at), &value);
    return value;
}

static gbt_status refuse_twice(int64_t row, int32_t column) {
    return FAIL(GBT_ERROR_DATA, "row %lld has the index %d twice; keep one of them", (long long)row,
                column);
}

typedef struct entry {
    int32_t column;
    float value;
} entry;

static int compare_entries(const void *a, const void *b) {
    return ((const entry *)a)->column - ((const entry *)b)->column;
}

static gbt_status sort_row(row_buffer *buffer, int64_t row, int64_t first_row, entry **scratch,
                           int64_t *capacity) {
    int64_t first = buffer->row_start[row], count = buffer->row_start[row + 1] - first, sorted = 1;
    int32_t *index = buffer->index + first;
    while (sorted < count && index[sorted - 1] < index[sorted])
        sorted++;
    if (sorted >= count)
        return GBT_OK;
    TRY(memory_reserve(scratch, capacity, count, sizeof(entry)));
    entry *entries = *scratch;
    for (int64_t i = 0; i < count; i++)
        entries[i] = (entry){index[i], buffer->values[first + i]};
    qsort(entries, (size_t)count, sizeof *entries, compare_entries);
    for (int64_t i = 0; i < count; i++) {
        index[i] = entries[i].column;
        buffer->values[first + i] = entries[i].value;
        if (i > 0 && index[i] == index[i - 1])
            return refuse_twice(first_row + row, index[i]);
    }
    return GBT_OK;
}

static gbt_status load_csr(caller_matrix self, int64_t first, int64_t count, row_buffer *buffer) {
    const int64_t from = integer_at(self.start, first);
    const int64_t entries = integer_at(self.start, first + count) - from;
    TRY(row_buffer_reserve(buffer, count, entries, true));
    for (int64_t row = 0; row <= count; row++)
        buffer->row_start[row] = integer_at(self.start, first + row) - from;
    for (int64_t at = 0; at < entries; at++)
        buffer->index[at] = (int32_t)integer_at(self.index, from + at);
    for (int64_t at = 0; at < entries; at++)
        buffer->values[at] = entry_value(&self, from + at, buffer->index[at]);
    gbt_status status = GBT_OK;
    entry *scratch = NULL;
    int64_t capacity = 0;
    for (int64_t row = 0; !self.ordered && status == GBT_OK && row < count; row++)
        status = sort_row(buffer, row, first, &scratch, &capacity);
    memory_free(scratch);
    return status;
}

/* The first of a column's entries that isn't above `row`. */
static int64_t first_entry_from(const caller_matrix *self, int32_t column, int64_t row) {
    int64_t low = integer_at(self->start, column), high = integer_at(self->start, column + 1);
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (integer_at(self->index, middle) < row)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Advances row_start[row + 1] for each entry of the rows; when `placing`, after storing it there.
 */
PORTABLE void scatter_columns(caller_matrix self, int64_t first, int64_t count, row_buffer *buffer,
                              bool placing) {
    for (int32_t column = 0; column < self.cells.columns; column++) {
        const int64_t end = integer_at(self.start, column + 1);
        for (int64_t at = first_entry_from(&self, column, first), row;
             at < end && (row = integer_at(self.index, at) - first) < count; at++) {
            int64_t place = buffer->row_start[row + 1]++;
            if (placing) {
                buffer->index[place] = column;
                buffer->values[place] = entry_value(&self, at, column);
            }
        }
    }
}

/* Columns that aren't ordered can be loaded only whole. */
static gbt_status load_csc(const caller_matrix *self, int64_t first, int64_t count,
                           row_buffer *buffer) {
    TRY(RESERVE(buffer->row_start, buffer->start_room, count + 1));
    int64_t *start = memset(buffer->row_start, 0, (size_t)(count + 1) * sizeof *start), entries = 0;
    scatter_columns(*self, first, count, buffer, false);
    for (int64_t row = 0; row < count; row++) {
        int64_t length = start[row + 1];
        start[row + 1] = entries;
        entries += length;
    }
    TRY(row_buffer_reserve(buffer, count, entries, true));
    scatter_columns(*self, first, count, buffer, true);
    for (int64_t row = 0; !self->ordered && row < count; row++)
        for (int64_t at = start[row] + 1; at < start[row + 1]; at++)
            if (buffer->index[at] == buffer->index[at - 1])
                return refuse_twice(first + row, buffer->index[at]);
    return GBT_OK;
}

gbt_status matrix_load(const caller_matrix *self, int64_t first, int64_t count, row_buffer *buffer,
                       feature_rows *rows) {
    const int32_t width = matrix_features(self);
    if (!self->start.items) {
        TRY(row_buffer_reserve(buffer, count, count * width, false));
        const strided cells = strided_slice(self->cells, first, count);
        if (self->deriving)
            derive_dense(cells, self->deriving, buffer->values);
        else
            load_dense(cells, buffer->values);
        *rows = (feature_rows){count, width, buffer->values, NULL, NULL};
        return GBT_OK;
    }
    TRY(self->by_column ? load_csc(self, first, count, buffer)
                        : load_csr(*self, first, count, buffer));
    *rows = (feature_rows){count, width, buffer->values, buffer->row_start, buffer->index};
    return GBT_OK;
}
