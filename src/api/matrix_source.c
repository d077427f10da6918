/* Reads a whole matrix block by block: as a row source, for a visitor, or into a table. */
#include "api/caller.h"
#include "gpu/backend.h"

/* A block of CSC looks into every column, so it must have more entries than there are columns. */
static int64_t rows_per_block(const caller_matrix *self) {
    enum { LINE_VALUES = 16 };
    const strided *cells = &self->cells;
    if (self->by_column && !self->ordered)
        return max_i64(cells->rows, 1);
    const int64_t values = max_i64(BLOCK_VALUES, self->by_column ? 2 * (int64_t)cells->columns : 0);
    const int64_t each = self->entries / max_i64(cells->rows, 1) + 1;
    return max_i64(values / each, cells->column_step == 1 ? 1 : LINE_VALUES);
}

typedef struct borrowed_matrix {
    row_source base;
    caller_matrix given;
    int64_t block_start[];
} borrowed_matrix;

static gbt_status load(const row_source *base, int64_t block, row_buffer *buffer,
                       feature_rows *rows) {
    const int64_t *start = base->block_start + block;
    return matrix_load(&((const borrowed_matrix *)base)->given, start[0], start[1] - start[0],
                       buffer, rows);
}

static void free_source(row_source *base) {
    memory_free(base);
}

gbt_status matrix_source(const caller_matrix *self, row_source **made) {
    const int64_t step = rows_per_block(self), blocks = divide_up(self->cells.rows, step);
    borrowed_matrix *source =
        memory_allocate(blocks + 1 + (int64_t)(sizeof *source / sizeof(int64_t)), sizeof(int64_t));
    if (!source)
        return OUT_OF_MEMORY();
    source->base = (row_source){.load = load,
                                .free = free_source,
                                .sparse = self->start.items,
                                .blocks = blocks,
                                .block_start = source->block_start};
    source->given = *self;
    if (!self->start.items && !self->deriving && strided_is_packed(&self->cells))
        source->base.cells = self->cells;
    for (int64_t block = 0; block <= blocks; block++)
        source->block_start[block] = min_i64(block * step, self->cells.rows);
    *made = &source->base;
    return GBT_OK;
}

gbt_status matrix_windows(const caller_matrix *self, window_visitor *visit, void *context) {
    if (self->cells.where.on_gpu)
        return gpu_windows(&self->cells, visit, context);
    const int64_t step = rows_per_block(self), all = self->cells.rows;
    gbt_status status = GBT_OK;
    row_buffer buffer = {0};
    for (int64_t first = 0; status == GBT_OK && first < all; first += step) {
        feature_rows rows;
        status = matrix_load(self, first, min_i64(step, all - first), &buffer, &rows);
        if (status == GBT_OK)
            status = visit(context, first, rows);
    }
    row_buffer_free(&buffer);
    return status;
}

static gbt_status copy_window(void *context, int64_t first, feature_rows rows) {
    memcpy((float *)context + first * rows.width, rows.values,
           (size_t)(rows.count * rows.width) * sizeof(float));
    return GBT_OK;
}

gbt_status matrix_copy(const caller_matrix *self, table *result) {
    if (self->cells.where.on_gpu) {
        result->values = ALLOCATE(float, self->entries);
        return result->values ? matrix_windows(self, copy_window, result->values) : OUT_OF_MEMORY();
    }
    row_buffer all = {0};
    feature_rows rows;
    gbt_status status = matrix_load(self, 0, self->cells.rows, &all, &rows);
    result->values = all.values;
    result->row_start = all.row_start;
    result->index = all.index;
    return status;
}
