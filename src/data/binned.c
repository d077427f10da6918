/* Bins a whole table, and serves bins as a source of rows. */
#include "data/binned.h"

#include <sys/mman.h>

#include "base/memory_limit.h"

static void decode_dense(const table_bins *self, int64_t first, int64_t count, float *values) {
    const bin_layout *layout = &self->layout;
    const int64_t width = self->width;
    for (int64_t i = 0; layout->feature_count < width && i < count * width; i++)
        values[i] = NAN;
    for (int32_t f = 0; f < layout->feature_count; f++) {
        const binned_feature feature = layout->features[f];
        const uint8_t *cells = column_cells(&self->matrix, &feature);
        for (int64_t i = 0; i < count; i++) {
            const int32_t code = code_in_cells(cells, feature.cell_bytes, first + i);
            values[i * width + feature.id] =
                code < feature.bins ? layout->edges[feature.first_bin + code] : NAN;
        }
    }
}

/* The sparse feature that a histogram bin belongs to. */
static const binned_feature *feature_of_bin(const bin_layout *layout, int32_t bin) {
    const binned_feature *found = layout->features + layout->tiled_features;
    for (int32_t count = layout->feature_count - layout->tiled_features; count > 1;
         count -= count / 2)
        found += found[count / 2].first_bin <= bin ? count / 2 : 0;
    return found;
}

/* Adds an entry to the row that has those from `first` to `*end`, keeping their order. */
static void insert_entry(row_buffer *to, int64_t first, int64_t *end, int32_t id, float value) {
    int64_t at = (*end)++;
    for (; at > first && to->index[at - 1] > id; at--) {
        to->index[at] = to->index[at - 1];
        to->values[at] = to->values[at - 1];
    }
    to->index[at] = id;
    to->values[at] = value;
}

/* Tiled features and sparse entries each come by id, unless cells have several sizes. */
static void decode_sparse_row(const table_bins *self, int64_t row, row_buffer *to, int64_t *end) {
    const bin_layout *layout = &self->layout;
    const bin_matrix *matrix = &self->matrix;
    const int64_t first = *end, last_entry = matrix->row_start ? matrix->row_start[row + 1] : 0;
    int64_t entry = matrix->row_start ? matrix->row_start[row] : 0;
    for (int32_t f = 0; f <= layout->tiled_features; f++) {
        const bool tiled = f < layout->tiled_features;
        for (; entry < last_entry; entry++) {
            const int32_t id = feature_of_bin(layout, matrix->entries[entry])->id;
            if (tiled && id > layout->features[f].id)
                break;
            insert_entry(to, first, end, id, layout->edges[matrix->entries[entry]]);
        }
        if (!tiled)
            return;
        const binned_feature feature = layout->features[f];
        const int32_t code = code_in_cells(column_cells(matrix, &feature), feature.cell_bytes, row);
        if (code < feature.bins)
            insert_entry(to, first, end, feature.id, layout->edges[feature.first_bin + code]);
    }
}

static gbt_status decode_block(const row_source *source, int64_t block, row_buffer *buffer,
                               feature_rows *rows) {
    const table_bins *self = (const table_bins *)source;
    const int64_t first = source->block_start[block], end = source->block_start[block + 1];
    const int64_t *entry_start = self->matrix.row_start, count = end - first;
    const int64_t entries = entry_start ? entry_start[end] - entry_start[first] : 0;
    const int64_t cells = count * (source->sparse ? self->layout.tiled_features : self->width);
    TRY(row_buffer_reserve(buffer, count, cells + entries, source->sparse));
    *rows = (feature_rows){count, self->width, buffer->values, buffer->row_start, buffer->index};
    if (!source->sparse) {
        decode_dense(self, first, count, buffer->values);
        return GBT_OK;
    }
    int64_t filled = buffer->row_start[0] = 0;
    for (int64_t i = 0; i < count; buffer->row_start[++i] = filled)
        decode_sparse_row(self, first + i, buffer, &filled);
    return GBT_OK;
}

static void advise_blocks(const row_source *source, int64_t first, int64_t end, bool before) {
    const table_bins *self = (const table_bins *)source;
    const bin_matrix rows =
        bin_matrix_view(&self->matrix, source->block_start[first], source->block_start[end]);
    if (memory_limit())
        bin_pages_advise(&self->layout, &rows, false, NULL, before ? PAGES_ENTER : PAGES_LEAVE);
}

static void free_bins(row_source *source) {
    table_bins *self = (table_bins *)source;
    cuts_free(&self->cuts);
    bin_layout_free(&self->layout);
    bin_matrix_free(&self->matrix);
    if (self->mapping)
        (void)munmap(self->mapping, self->mapped_bytes);
    arena_free(&self->memory);
    memory_free(self);
}

gbt_status table_bins_attach(table *self, table_bins **bins) {
    *bins = ALLOCATE(table_bins, 1);
    if (!*bins)
        return OUT_OF_MEMORY();
    **bins =
        (table_bins){.source = {.load = decode_block, .free = free_bins, .advise = advise_blocks}};
    self->source = &(*bins)->source;
    return GBT_OK;
}

gbt_status table_bins_ready(table_bins *self, int32_t features) {
    self->width = features;
    const int64_t rows = self->matrix.rows;
    const int64_t width = self->cuts.sparse ? self->layout.tiled_features : self->width;
    self->source.sparse = self->cuts.sparse;
    self->source.block_start =
        even_blocks(rows, rows * (width + 1) + bin_matrix_entries(&self->matrix), &self->memory,
                    &self->source.blocks);
    return self->source.block_start ? GBT_OK : OUT_OF_MEMORY();
}

const table_bins *table_bins_of(const table *self) {
    return self->source && self->source->load == decode_block ? (const table_bins *)self->source
                                                              : NULL;
}

gbt_status table_bin(const table *joined, cut_request request, value_coder *coder, table *result) {
    table_bins *bins;
    const int64_t rows = table_own_rows(joined);
    TRY(table_copy_annotations(joined, joined->rows_before, joined->rows_before + rows, result));
    TRY(table_bins_attach(result, &bins));
    TRY(cuts_build(joined, request, &bins->cuts));
    TRY(bin_layout_build(&bins->cuts, &bins->layout));
    /* Training needs memory too, so bins that would take much of it go to disk. */
    const bool paged = request.max_memory > 0 &&
                       bin_matrix_expected_bytes(&bins->layout, rows) > request.max_memory / 4;
    TRY(bin_matrix_build(&bins->layout,
                         (bin_request){joined, 0, rows, request.threads, paged, coder},
                         &bins->matrix));
    bins->is_part = rows < joined->rows;
    return table_bins_ready(bins, joined->schema.features);
}
