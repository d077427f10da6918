/* Checks a caller's dense, CSR or CSC matrix. */
#include <stdlib.h>

#include "api/caller.h"

#define WRONG(...) FAIL(GBT_ERROR_ARGUMENT, __VA_ARGS__)

static gbt_status check_strides(const gbt_matrix *given, strided *cells) {
    const int64_t size = cells->doubles ? sizeof(double) : sizeof(float);
    const int64_t down = given->row_stride, across = given->column_stride;
    if (down % size != 0 || across % size != 0 || (uintptr_t)cells->values % (size_t)size != 0)
        return WRONG("the values' address and strides must be multiples of their %lld bytes",
                     (long long)size);
    if (down == 0 && across == 0)
        return GBT_OK;
    if ((down == 0 && cells->rows > 1) || (across == 0 && cells->columns > 1))
        return WRONG("give both row_stride and column_stride, or neither");
    if (cells->rows > 1)
        cells->row_step = down / size;
    if (cells->columns > 1)
        cells->column_step = across / size;
    return GBT_OK;
}

static gbt_status check_dense(const gbt_matrix *given, const caller_memory *memory,
                              caller_matrix *self) {
    if (given->index || given->index64)
        return WRONG("a sparse matrix needs row_start or column_start as well as index");
    TRY(check_strides(given, &self->cells));
    self->entries = given->rows * given->columns;
    return self->entries > 0 ? caller_locate(memory, self->cells.values, &self->cells.where)
                             : GBT_OK;
}

static gbt_status check_offsets(const caller_matrix *self, int64_t lines, const char *line) {
    if (integer_at(self->start, 0) != 0)
        return WRONG("%s_start[0] must be 0", line);
    for (int64_t at = 0; at < lines; at++)
        if (integer_at(self->start, at + 1) < integer_at(self->start, at))
            return WRONG("%s_start falls after %s %lld", line, line, (long long)at);
    return GBT_OK;
}

static gbt_status check_indices(caller_matrix *self, int64_t lines, int64_t limit) {
    const integers start = self->start, indices = self->index;
    bool ordered = true;
    for (int64_t line = 0; line < lines; line++) {
        int64_t previous = -1;
        for (int64_t at = integer_at(start, line); at < integer_at(start, line + 1); at++) {
            int64_t index = integer_at(indices, at);
            if (index < 0 || index >= limit)
                return FAIL(GBT_ERROR_DATA, "%s %lld has the index %lld, outside the %lld %s",
                            self->by_column ? "column" : "row", (long long)line, (long long)index,
                            (long long)limit, self->by_column ? "rows" : "columns");
            ordered &= index > previous;
            previous = index;
        }
    }
    self->ordered = ordered;
    return GBT_OK;
}

static gbt_status check_sparse(const gbt_matrix *given, caller_memory *memory,
                               caller_matrix *self) {
    if (given->row_stride != 0 || given->column_stride != 0)
        return WRONG("a sparse matrix has no strides");
    const int64_t lines = self->by_column ? given->columns : given->rows;
    TRY(caller_fetch(memory, &self->start.items, lines + 1, self->start.wide ? 8 : 4));
    TRY(check_offsets(self, lines, self->by_column ? "column" : "row"));
    self->entries = integer_at(self->start, lines);
    if (!self->index.items && self->entries > 0)
        return WRONG("index is NULL");
    TRY(caller_fetch(memory, &self->index.items, self->entries, self->index.wide ? 8 : 4));
    TRY(caller_fetch(memory, &self->cells.values, self->entries, self->cells.doubles ? 8 : 4));
    return check_indices(self, lines, self->by_column ? given->rows : given->columns);
}

static integers either(const int64_t *wide, const int32_t *narrow) {
    return wide ? (integers){wide, true} : (integers){narrow, false};
}

gbt_status matrix_check(const gbt_matrix *given, caller_memory *memory, caller_matrix *self) {
    const int starts =
        !!given->row_start + !!given->row_start32 + !!given->column_start + !!given->column_start32;
    int64_t cells;
    if (given->rows < 0 || given->rows == INT64_MAX || given->columns < 0 ||
        given->columns > INT32_MAX ||
        (starts == 0 && __builtin_mul_overflow(given->rows, given->columns, &cells)))
        return WRONG("a matrix can't have %lld rows and %lld columns", (long long)given->rows,
                     (long long)given->columns);
    if (starts > 1 || (given->values && given->values64) || (given->index && given->index64))
        return WRONG("give the values, the offsets and the indices in only one form each");
    const bool by_column = given->column_start || given->column_start32;
    *self = (caller_matrix){.cells = {.values = given->values64 ? (const void *)given->values64
                                                                : (const void *)given->values,
                                      .doubles = given->values64,
                                      .rows = given->rows,
                                      .columns = (int32_t)given->columns,
                                      .row_step = given->columns,
                                      .column_step = 1},
                            .start = by_column ? either(given->column_start, given->column_start32)
                                               : either(given->row_start, given->row_start32),
                            .index = either(given->index64, given->index),
                            .by_column = by_column,
                            .ordered = true};
    TRY(starts ? check_sparse(given, memory, self) : check_dense(given, memory, self));
    return self->cells.values || self->entries == 0 ? GBT_OK : WRONG("values is NULL");
}

gbt_status matrix_derive_by(caller_matrix *self, const schema *columns) {
    self->deriving = columns->derives ? columns : NULL;
    if (self->start.items)
        return schema_check_sparse(columns);
    if (!columns->derives || self->cells.columns == schema_inputs(columns))
        return GBT_OK;
    return FAIL(GBT_ERROR_DATA, "the rows have %d columns, and the model takes %d",
                self->cells.columns, schema_inputs(columns));
}

gbt_status matrix_fetch(caller_matrix *self, caller_memory *memory) {
    strided *cells = &self->cells;
    if (!cells->where.on_gpu)
        return GBT_OK;
    const int64_t size = cells->doubles ? sizeof(double) : sizeof(float);
    const int64_t down = (cells->rows - 1) * cells->row_step;
    const int64_t across = (cells->columns - 1) * cells->column_step;
    const int64_t lowest = min_i64(down, 0) + min_i64(across, 0);
    const char *start = (const char *)cells->values + lowest * size;
    TRY(caller_fetch(memory, &start, llabs(down) + llabs(across) + 1, (size_t)size));
    cells->values = start - lowest * size;
    cells->where = (residence){0};
    return GBT_OK;
}

static const void *copy_into(arena *memory, const void *items, int64_t count, size_t size) {
    void *copy = arena_allocate(memory, count, size, false);
    return copy && count > 0 ? memcpy(copy, items, (size_t)count * size) : copy;
}

gbt_status matrix_clone(caller_matrix *self, arena *memory) {
    strided *cells = &self->cells;
    if (self->start.items) {
        const int64_t lines = self->by_column ? cells->columns : cells->rows;
        self->start.items =
            copy_into(memory, self->start.items, lines + 1, self->start.wide ? 8 : 4);
        self->index.items =
            copy_into(memory, self->index.items, self->entries, self->index.wide ? 8 : 4);
        cells->values = copy_into(memory, cells->values, self->entries, cells->doubles ? 8 : 4);
        return memory->failed ? OUT_OF_MEMORY() : GBT_OK;
    }
    double *values = ARENA_ARRAY(memory, double, self->entries);
    if (!values)
        return OUT_OF_MEMORY();
    for (int64_t row = 0; row < cells->rows; row++)
        for (int64_t c = 0; c < cells->columns; c++)
            values[row * cells->columns + c] =
                cell_at(cells, row * cells->row_step + c * cells->column_step);
    *cells = (strided){values, true, cells->rows, cells->columns, cells->columns, 1, {0}};
    return GBT_OK;
}

bool matrix_in_place(const caller_matrix *self, feature_rows *rows) {
    const strided *cells = &self->cells;
    if (self->deriving || cells->where.on_gpu || !strided_is_packed(cells) || !self->ordered ||
        self->by_column || (self->start.items && (!self->start.wide || self->index.wide)))
        return false;
    *rows = (feature_rows){cells->rows, cells->columns, cells->values, self->start.items,
                           self->index.items};
    return true;
}
