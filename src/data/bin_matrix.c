/* Bins rows block by block: first into the columns, and from there into the tiles. */
#include "data/bin_matrix.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "data/feature_index.h"

enum { BLOCK_ROWS = 256, ROW_PADDING = 64 };

typedef struct binning {
    const bin_layout *layout;
    feature_rows rows;
    bin_matrix *matrix;
    feature_index used; /* the layout's ids, for sparse rows */
} binning;

PORTABLE void store_code(uint8_t *cells, int cell_bytes, int64_t at, int32_t code) {
    if (cell_bytes == 1)
        cells[at] = (uint8_t)code;
    else if (cell_bytes == 2)
        ((uint16_t *)cells)[at] = (uint16_t)code;
    else
        ((int32_t *)cells)[at] = code;
}

/* Words are joined a column at a time, which vectorises, and only then spread over the rows. */
static void fill_tile(const bin_layout *layout, const bin_matrix *matrix, const bin_tile *tile,
                      int64_t first, int64_t count) {
    const int64_t words = tile->stride / 4;
    uint32_t joined[TILE_BYTES / 4][BLOCK_ROWS];
    for (int32_t word = 0; word < words; word++) {
        const word_columns from = columns_of_word(layout, matrix, tile, word);
        if (tile->cell_bytes == 1)
            for (int64_t i = 0; i < count; i++)
                joined[word][i] = tile_word(from, 1, first + i);
        else
            for (int64_t i = 0; i < count; i++)
                joined[word][i] = tile_word(from, tile->cell_bytes, first + i);
    }
    uint32_t *cells = (uint32_t *)tile_cells(matrix, tile) + first * words;
#pragma GCC unroll 4
    for (int64_t size = 1; size <= TILE_BYTES / 4; size *= 2) /* a constant in each copy */
        for (int64_t i = 0; size == words && i < count; i++)
            for (int64_t word = 0; word < size; word++)
                cells[i * size + word] = joined[word][i];
}

void bin_matrix_fill_tiles(const bin_layout *layout, const bin_matrix *matrix, int64_t first,
                           int64_t end) {
    for (int32_t t = 0; t < layout->tile_count; t++)
        for (int64_t row = first; row < end; row += BLOCK_ROWS)
            fill_tile(layout, matrix, &layout->tiles[t], row, min_i64(BLOCK_ROWS, end - row));
}

static void bin_dense_block(void *context, int64_t block, int thread) {
    (void)thread;
    const binning *self = context;
    int64_t first = block * BLOCK_ROWS, end = min_i64(first + BLOCK_ROWS, self->rows.count);
    for (int32_t f = 0; f < self->layout->feature_count; f++) {
        const binned_feature feature = self->layout->features[f];
        const float *edges = self->layout->edges + feature.first_bin;
        const float *values = self->rows.values + feature.id;
        uint8_t *column = column_cells(self->matrix, &feature);
        for (int64_t row = first, width = self->rows.width; row < end; row++)
            store_code(column, feature.cell_bytes, row,
                       code_of_value(edges, feature.bins, values[row * width]));
    }
    bin_matrix_fill_tiles(self->layout, self->matrix, first, end);
}

/* NULL if the entry is missing or its feature was left out. */
static const binned_feature *feature_of_entry(const binning *self, int64_t entry) {
    int32_t position = feature_position(&self->used, self->rows.index[entry]);
    if (position < 0 || isnan(self->rows.values[entry]))
        return NULL;
    return &self->layout->features[self->layout->with_id[position]];
}

static void count_sparse_block(void *context, int64_t block, int thread) {
    (void)thread;
    const binning *self = context;
    int64_t first = block * BLOCK_ROWS, end = min_i64(first + BLOCK_ROWS, self->rows.count);
    for (int64_t row = first; row < end; row++) {
        int64_t count = 0;
        for (int64_t e = self->rows.row_start[row]; e < self->rows.row_start[row + 1]; e++) {
            const binned_feature *feature = feature_of_entry(self, e);
            count += feature && feature->cell_bytes == 0;
        }
        self->matrix->row_start[row + 1] = count;
    }
}

static void bin_sparse_block(void *context, int64_t block, int thread) {
    (void)thread;
    const binning *self = context;
    const bin_layout *layout = self->layout;
    const bin_matrix *matrix = self->matrix;
    int64_t first = block * BLOCK_ROWS, end = min_i64(first + BLOCK_ROWS, self->rows.count);
    for (int32_t f = 0; f < layout->tiled_features; f++) {
        const binned_feature feature = layout->features[f];
        uint8_t *column = column_cells(matrix, &feature);
        for (int64_t row = first; row < end; row++)
            store_code(column, feature.cell_bytes, row, feature.bins);
    }
    int64_t next = matrix->row_start ? matrix->row_start[first] : 0;
    for (int64_t row = first; row < end; row++) {
        for (int64_t e = self->rows.row_start[row]; e < self->rows.row_start[row + 1]; e++) {
            const binned_feature *feature = feature_of_entry(self, e);
            if (!feature)
                continue;
            int32_t code = code_of_value(layout->edges + feature->first_bin, feature->bins,
                                         self->rows.values[e]);
            if (feature->cell_bytes)
                store_code(column_cells(matrix, feature), feature->cell_bytes, row, code);
            else
                matrix->entries[next++] = feature->first_bin + code;
        }
    }
    bin_matrix_fill_tiles(self->layout, self->matrix, first, end);
}

static gbt_status bin_sparse(binning *self, int64_t blocks, int threads) {
    bin_matrix *matrix = self->matrix;
    TRY(feature_index_build(&self->used, self->layout->ids, self->layout->feature_count));
    if (self->layout->tiled_features < self->layout->feature_count) {
        matrix->row_start = ALLOCATE_ZEROED(int64_t, matrix->rows + 1);
        if (!matrix->row_start)
            return OUT_OF_MEMORY();
        parallel_for(threads, blocks, count_sparse_block, self);
        for (int64_t row = 0; row < matrix->rows; row++)
            matrix->row_start[row + 1] += matrix->row_start[row];
        matrix->entries = ALLOCATE(int32_t, matrix->row_start[matrix->rows]);
        if (!matrix->entries)
            return OUT_OF_MEMORY();
    }
    parallel_for(threads, blocks, bin_sparse_block, self);
    return GBT_OK;
}

gbt_status bin_matrix_build(const bin_layout *layout, feature_rows rows, int threads,
                            bin_matrix *matrix) {
    int64_t padded_rows = divide_up(rows.count, ROW_PADDING) * ROW_PADDING;
    *matrix = (bin_matrix){.rows = rows.count,
                           .padded_rows = padded_rows,
                           .tiles = ALLOCATE(uint8_t, padded_rows * layout->tile_bytes),
                           .columns = ALLOCATE(uint8_t, padded_rows * layout->column_bytes)};
    if (!matrix->tiles || !matrix->columns)
        return OUT_OF_MEMORY();
    binning self = {.layout = layout, .rows = rows, .matrix = matrix};
    int64_t blocks = divide_up(rows.count, BLOCK_ROWS);
    if (!rows.row_start) {
        parallel_for(threads, blocks, bin_dense_block, &self);
        return GBT_OK;
    }
    gbt_status status = bin_sparse(&self, blocks, threads);
    feature_index_free(&self.used);
    return status;
}

void bin_matrix_free(bin_matrix *matrix) {
    memory_free(matrix->tiles);
    memory_free(matrix->columns);
    memory_free(matrix->row_start);
    memory_free(matrix->entries);
    *matrix = (bin_matrix){0};
}
