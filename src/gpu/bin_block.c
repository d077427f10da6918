/* Packs rows of bins into a block. */
#include "gpu/state.h"

#include "data/binned.h"

int64_t block_bytes(const bin_layout *layout, int64_t rows, int64_t entries) {
    const int64_t sparse =
        (rows + 1) * (int64_t)sizeof(int64_t) + entries * (int64_t)sizeof(int32_t);
    return padded(rows) * layout->column_bytes + (has_sparse_features(layout) ? padded(sparse) : 0);
}

bin_block block_of_rows(const training_job *job, int64_t first, int64_t rows) {
    const int64_t *offsets = job->matrix->row_start;
    const int64_t entries = offsets ? offsets[first + rows] - offsets[first]
                                    : (int64_t)((double)rows * job->layout->row_entries);
    return (bin_block){first, rows, offsets ? offsets[first] : 0,
                       block_bytes(job->layout, rows, entries), NULL};
}

/* The offsets stay as they are, so `entries` is where the whole matrix's would begin. */
bin_matrix block_matrix(const bin_layout *layout, const bin_block *block, uint8_t *start,
                        uint8_t *tiles) {
    bin_matrix matrix = {.rows = block->rows, .padded_rows = padded(block->rows)};
    matrix.tiles = tiles;
    matrix.columns = start;
    if (has_sparse_features(layout)) {
        matrix.row_start = (int64_t *)(start + matrix.padded_rows * layout->column_bytes);
        matrix.entries = (int32_t *)(matrix.row_start + block->rows + 1) - block->first_entry;
    }
    return matrix;
}

static gbt_status put(const gpu *device, void *to, const void *from, int64_t count, size_t size) {
    if (device)
        return gpu_copy(device, to, from, (size_t)count * size, true);
    memcpy(to, from, (size_t)count * size);
    return GBT_OK;
}

gbt_status block_fill(const training_job *job, const bin_block *block, const gpu *device) {
    const bin_layout *layout = job->layout;
    const bin_matrix to = block_matrix(layout, block, block->start, NULL);
    if (device) /* tiles are made from whole words of the columns, with their padding */
        TRY(gpu_clear(device, block->start, (size_t)block->bytes));
    if (job->floats)
        return gpu_bin_rows(job, device, to);
    const bin_matrix from = bin_matrix_view(job->matrix, block->first, block->first + block->rows);
    for (const binned_feature *feature = layout->features;
         feature < layout->features + layout->tiled_features; feature++)
        TRY(put(device, column_cells(&to, feature), column_cells(&from, feature), from.rows,
                feature->cell_bytes));
    if (has_sparse_features(layout)) {
        TRY(put(device, to.row_start, from.row_start, from.rows + 1, sizeof(int64_t)));
        TRY(put(device, to.entries + block->first_entry, from.entries + block->first_entry,
                bin_matrix_entries(&from), sizeof(int32_t)));
    }
    bin_pages_advise(layout, &from, false, NULL, PAGES_RELEASE);
    return GBT_OK;
}
