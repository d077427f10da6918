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
    feature_index used;  /* sparse rows: the layout's ids, */
    int32_t *feature_at; /* and the feature at each of their positions */
} binning;

PORTABLE void store_code(uint8_t *cells, int cell_bytes, int64_t at, int32_t code) {
    if (cell_bytes == 1)
        cells[at] = (uint8_t)code;
    else
        ((uint16_t *)cells)[at] = (uint16_t)code;
}

static void copy_columns_to_tiles(const binning *self, int64_t first, int64_t end) {
    const bin_layout *layout = self->layout;
    for (const bin_tile *tile = layout->tiles; tile < layout->tiles + layout->tile_count; tile++) {
        uint8_t *cells = tile_cells(self->matrix, tile);
        int64_t stride = tile->stride;
        memset(cells + first * stride, 0, (size_t)((end - first) * stride));
        for (int32_t lane = 0; lane < tile->features; lane++) {
            const binned_feature feature = layout->features[tile->first_feature + lane];
            const bin_matrix matrix = *self->matrix;
            for (int64_t row = first; row < end; row++)
                store_code(cells + row * stride, feature.cell_bytes, lane,
                           code_in_row(&matrix, &feature, row));
        }
    }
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
    copy_columns_to_tiles(self, first, end);
}

/* NULL if the entry is missing or its feature was left out. */
static const binned_feature *feature_of_entry(const binning *self, int64_t entry) {
    int32_t position = feature_position(&self->used, self->rows.index[entry]);
    if (position < 0 || isnan(self->rows.values[entry]))
        return NULL;
    return &self->layout->features[self->feature_at[position]];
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
    copy_columns_to_tiles(self, first, end);
}

static gbt_status index_features(binning *self) {
    const bin_layout *layout = self->layout;
    self->feature_at = ALLOCATE(int32_t, layout->feature_count);
    if (!self->feature_at)
        return OUT_OF_MEMORY();
    int32_t *ids = self->feature_at; /* borrowed until the index is built */
    for (int32_t f = 0; f < layout->feature_count; f++)
        ids[f] = layout->features[f].id;
    TRY(feature_index_build(&self->used, ids, layout->feature_count));
    for (int32_t f = 0; f < layout->feature_count; f++)
        self->feature_at[feature_position(&self->used, layout->features[f].id)] = f;
    return GBT_OK;
}

static gbt_status bin_sparse(binning *self, int64_t blocks, int threads) {
    bin_matrix *matrix = self->matrix;
    TRY(index_features(self));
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
    memory_free(self.feature_at);
    return status;
}

void bin_matrix_free(bin_matrix *matrix) {
    memory_free(matrix->tiles);
    memory_free(matrix->columns);
    memory_free(matrix->row_start);
    memory_free(matrix->entries);
    *matrix = (bin_matrix){0};
}
