/* Bins rows block by block: first into the columns, and from there into the tiles. */
#include "data/binned.h"

#include "data/columns.h"

enum {
    BLOCK_ROWS = 256,
    RUN_ROWS = 64,              /* that are turned into columns of floats at a time */
    RUN_STRIDE = RUN_ROWS + 16, /* of those columns, which spreads them over the cache's sets */
    BATCH_ENTRIES = 32,
};

typedef struct binning {
    const bin_layout *layout;
    bin_request request;
    bin_matrix *whole;
    code_tree *trees;    /* [tiled features]: of the narrow ones */
    float *runs;         /* sparse: [threads][tiled features][RUN_STRIDE] */
    feature_index used;  /* the layout's ids, for sparse rows */
    parallel_task *task; /* for each block of a window */
    feature_rows rows;   /* the window */
    bin_matrix matrix;   /* its view */
} binning;

/* Words are joined a column at a time, which vectorises, and only then spread over the rows. */
static void fill_tile(const bin_tile *tile, const uint8_t *const *columns, const bin_matrix *to,
                      int64_t first, int64_t count) {
    const int64_t words = tile->stride / 4;
    uint32_t joined[TILE_BYTES / 4][BLOCK_ROWS];
    for (int32_t word = 0; word < words; word++) {
        word_columns from;
        for (int i = 0; i < 4; i++)
            from.cells[i] = columns[lane_in_word(tile, word, i)];
        if (tile->cell_bytes == 1)
            for (int64_t i = 0; i < count; i++)
                joined[word][i] = tile_word(from, 1, first + i);
        else
            for (int64_t i = 0; i < count; i++)
                joined[word][i] = tile_word(from, tile->cell_bytes, first + i);
    }
    uint32_t *cells = (uint32_t *)tile_cells(to, tile) + first * words;
#pragma GCC unroll 4
    for (int64_t size = 1; size <= TILE_BYTES / 4; size *= 2) /* a constant in each copy */
        for (int64_t i = 0; size == words && i < count; i++)
            for (int64_t word = 0; word < size; word++)
                cells[i * size + word] = joined[word][i];
}

void bin_tile_fill(const bin_tile *tile, const uint8_t *const *columns, const bin_matrix *to,
                   int64_t first, int64_t end) {
    for (int64_t row = first; row < end; row += BLOCK_ROWS)
        fill_tile(tile, columns, to, row, min_i64(BLOCK_ROWS, end - row));
}

void bin_matrix_fill_tiles(const bin_layout *layout, const bin_matrix *from, const bin_matrix *to,
                           int64_t first, int64_t end) {
    for (const bin_tile *tile = layout->tiles; tile < layout->tiles + layout->tile_count; tile++) {
        const uint8_t *columns[TILE_BYTES] = {0};
        for (int32_t lane = 0; lane < tile->features; lane++)
            columns[lane] = column_cells(from, &layout->features[tile->first_feature + lane]);
        bin_tile_fill(tile, columns, to, first, end);
    }
}

/* Stores the codes of a tiled feature's values, from row `first` on. */
static void bin_run(const binning *self, int32_t f, const float *values, int64_t first,
                    int32_t count) {
    const binned_feature feature = self->layout->features[f];
    uint8_t *column = column_cells(&self->matrix, &feature);
    if (feature.cell_bytes == 1 && takes_path(PATH_CODE_TREES)) {
        self->request.coder(&self->trees[f], values, count, column + first);
        return;
    }
    const float *edges = self->layout->edges + feature.first_bin;
    for (int32_t i = 0; i < count; i++)
        store_code(column, feature.cell_bytes, first + i,
                   code_of_value(edges, feature.bins, values[i]));
}

static void bin_dense_block(void *context, int64_t block, int thread) {
    (void)thread;
    const binning *self = context;
    const bin_layout *layout = self->layout;
    const int64_t start = block * BLOCK_ROWS, end = min_i64(start + BLOCK_ROWS, self->rows.count);
    for (int64_t first = start; first < end; first += RUN_ROWS) {
        const int32_t count = (int32_t)min_i64(RUN_ROWS, end - first);
        for (int32_t place = 0; place < layout->feature_count; place += TURNED_COLUMNS) {
            alignas(64) float columns[TURNED_COLUMNS][RUN_STRIDE];
            const int32_t left = layout->feature_count - place;
            rows_to_columns(rows_slice(self->rows, first, count), layout->ids + place, left,
                            columns[0], RUN_STRIDE);
            for (int32_t c = 0; c < min_i32(left, TURNED_COLUMNS); c++)
                bin_run(self, layout->with_id[place + c], columns[c], first, count);
        }
    }
    bin_matrix_fill_tiles(layout, &self->matrix, &self->matrix, start, end);
}

/* Its index in the layout; -1 if the entry is missing or its feature was left out. */
static int32_t feature_of_entry(const binning *self, int64_t entry) {
    int32_t position = feature_position(&self->used, self->rows.index[entry]);
    return position < 0 || isnan(self->rows.values[entry]) ? -1 : self->layout->with_id[position];
}

static void count_sparse_block(void *context, int64_t block, int thread) {
    (void)thread;
    const binning *self = context;
    int64_t first = block * BLOCK_ROWS, end = min_i64(first + BLOCK_ROWS, self->rows.count);
    for (int64_t row = first; row < end; row++) {
        int64_t count = 0;
        for (int64_t e = self->rows.row_start[row]; e < self->rows.row_start[row + 1]; e++)
            count += feature_of_entry(self, e) >= self->layout->tiled_features;
        self->matrix.row_start[row + 1] = count;
    }
}

/* Entries whose searches overlap, as each step of one is likely to miss the cache. */
typedef struct entry_batch {
    int32_t bins[BATCH_ENTRIES], spans[BATCH_ENTRIES]; /* the bins where each may still be */
    float values[BATCH_ENTRIES];
    int32_t count, widest;
    int32_t *next; /* where they go */
} entry_batch;

static void finish_entries(entry_batch *batch, const float *edges) {
    for (int32_t span = batch->widest; span > 1; span -= span / 2)
        for (int32_t i = 0; i < batch->count; i++) {
            const int32_t half = batch->spans[i] / 2;
            batch->bins[i] += half & -(edges[batch->bins[i] + half] <= batch->values[i]);
            batch->spans[i] -= half;
        }
    for (int32_t i = 0; i < batch->count; i++)
        *batch->next++ = batch->bins[i];
    batch->count = batch->widest = 0;
}

static void add_entry(entry_batch *batch, const bin_layout *layout, int32_t f, float value) {
    batch->bins[batch->count] = layout->features[f].first_bin;
    batch->spans[batch->count] = layout->features[f].bins;
    batch->values[batch->count] = value;
    batch->widest = max_i32(batch->widest, layout->features[f].bins);
    if (++batch->count == BATCH_ENTRIES)
        finish_entries(batch, layout->edges);
}

static void bin_sparse_run(const binning *self, int64_t first, int32_t count, float *columns) {
    const bin_layout *layout = self->layout;
    const int32_t tiled = layout->tiled_features;
    for (int64_t at = 0; at < (int64_t)tiled * RUN_STRIDE; at++)
        columns[at] = NAN;
    const bin_matrix *matrix = &self->matrix;
    entry_batch batch = {.next =
                             matrix->entries ? matrix->entries + matrix->row_start[first] : NULL};
    for (int32_t i = 0; i < count; i++)
        for (int64_t e = self->rows.row_start[first + i]; e < self->rows.row_start[first + i + 1];
             e++) {
            const int32_t f = feature_of_entry(self, e);
            if (f >= tiled && batch.next)
                add_entry(&batch, layout, f, self->rows.values[e]);
            else if (f >= 0)
                columns[(int64_t)f * RUN_STRIDE + i] = self->rows.values[e];
        }
    if (batch.next)
        finish_entries(&batch, layout->edges);
    for (int32_t f = 0; f < tiled; f++)
        bin_run(self, f, columns + (int64_t)f * RUN_STRIDE, first, count);
}

static void bin_sparse_block(void *context, int64_t block, int thread) {
    const binning *self = context;
    int64_t first = block * BLOCK_ROWS, end = min_i64(first + BLOCK_ROWS, self->rows.count);
    float *columns = self->runs + (int64_t)thread * self->layout->tiled_features * RUN_STRIDE;
    for (int64_t row = first; row < end; row += RUN_ROWS)
        bin_sparse_run(self, row, (int32_t)min_i64(RUN_ROWS, end - row), columns);
    bin_matrix_fill_tiles(self->layout, &self->matrix, &self->matrix, first, end);
}

static gbt_status run_on_window(void *context, int64_t first, feature_rows rows) {
    binning *self = context;
    first -= self->request.first;
    self->rows = rows;
    self->matrix = bin_matrix_view(self->whole, first, first + rows.count);
    const bool fills = self->task != count_sparse_block;
    if (fills)
        bin_pages_advise(self->layout, &self->matrix, true, NULL, PAGES_ENTER);
    parallel_for(self->request.threads, divide_up(rows.count, BLOCK_ROWS), self->task, self);
    if (fills)
        bin_pages_advise(self->layout, &self->matrix, true, NULL, PAGES_LEAVE);
    return GBT_OK;
}

static gbt_status run_on_blocks(binning *self, parallel_task *task) {
    const bin_request request = self->request;
    self->task = task;
    return table_windows(request.data, request.first, request.end, request.threads, run_on_window,
                         self);
}

/* `array` is the address of one of the matrix's pointers. */
static gbt_status make_array(const bin_matrix *matrix, void *array, int64_t count, size_t size) {
    void *made = matrix->paged ? NULL : memory_allocate(count, size);
    if (matrix->paged)
        TRY(scratch_map(count * (int64_t)size, &made));
    memcpy(array, &made, sizeof made);
    return made ? GBT_OK : OUT_OF_MEMORY();
}

static gbt_status bin_sparse(binning *self) {
    bin_matrix *matrix = self->whole;
    self->runs =
        ALLOCATE(float, (int64_t)self->request.threads * self->layout->tiled_features * RUN_STRIDE);
    if (!self->runs)
        return OUT_OF_MEMORY();
    TRY(feature_index_build(&self->used, self->layout->ids, self->layout->feature_count));
    if (has_sparse_features(self->layout)) {
        TRY(make_array(matrix, &matrix->row_start, matrix->rows + 1, sizeof(int64_t)));
        TRY(run_on_blocks(self, count_sparse_block));
        matrix->row_start[0] = 0;
        for (int64_t row = 0; row < matrix->rows; row++)
            matrix->row_start[row + 1] += matrix->row_start[row];
        TRY(make_array(matrix, &matrix->entries, bin_matrix_entries(matrix), sizeof(int32_t)));
    }
    return run_on_blocks(self, bin_sparse_block);
}

gbt_status bin_matrix_build(const bin_layout *layout, bin_request request, bin_matrix *matrix) {
    const int64_t rows = request.end - request.first;
    *matrix = (bin_matrix){
        .rows = rows, .padded_rows = padded(rows), .paged = request.paged, .owned = true};
    TRY(make_array(matrix, &matrix->tiles, matrix->padded_rows, (size_t)layout->tile_bytes));
    bin_pages_prefer_huge(layout, matrix);
    TRY(make_array(matrix, &matrix->columns, matrix->padded_rows, (size_t)layout->column_bytes));
    if (layout->feature_count == 0)
        return GBT_OK;
    request.coder = request.coder ? request.coder : code_values;
    binning self = {.layout = layout,
                    .request = request,
                    .whole = matrix,
                    .trees = ALLOCATE(code_tree, layout->tiled_features)};
    if (!self.trees)
        return OUT_OF_MEMORY();
    for (int32_t f = 0; f < layout->tiled_features && layout->features[f].cell_bytes == 1; f++) {
        const binned_feature *feature = &layout->features[f];
        code_tree_build(&self.trees[f], layout->edges + feature->first_bin + 1, feature->bins - 1,
                        (uint8_t)feature->bins);
    }
    gbt_status status =
        table_is_sparse(request.data) ? bin_sparse(&self) : run_on_blocks(&self, bin_dense_block);
    feature_index_free(&self.used);
    memory_free(self.runs);
    memory_free(self.trees);
    return status;
}

void bin_matrix_free(bin_matrix *matrix) {
    if (matrix->owned) {
        memory_free(matrix->tiles);
        memory_free(matrix->columns);
        memory_free(matrix->row_start);
        memory_free(matrix->entries);
    }
    *matrix = (bin_matrix){0};
}

/* Sparse rows need an index of the features, which takes up to three numbers for each. */
int64_t bin_matrix_work_bytes(const bin_layout *layout, const table *data, int threads) {
    const int64_t numbers =
        (int64_t)threads * layout->tiled_features * RUN_STRIDE + 3L * layout->feature_count;
    return layout->tiled_features * (int64_t)sizeof(code_tree) +
           (table_is_sparse(data) ? numbers * (int64_t)sizeof(float) : 0);
}

int64_t bin_matrix_expected_bytes(const bin_layout *layout, int64_t rows) {
    const bool sparse = has_sparse_features(layout);
    return rows * (layout->tile_bytes + layout->column_bytes + sparse * (int64_t)sizeof(int64_t)) +
           (int64_t)((double)rows * layout->row_entries) * (int64_t)sizeof(int32_t);
}

bin_matrix bin_matrix_view(const bin_matrix *matrix, int64_t first, int64_t end) {
    bin_matrix view = *matrix;
    view.rows = end - first;
    view.first_row += first;
    view.row_start = matrix->row_start ? matrix->row_start + first : NULL;
    view.owned = false;
    return view;
}
