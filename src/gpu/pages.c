/* Packs bins into pages, and streams those through a GPU that can't hold them all. */
#include "data/binned.h"
#include "gpu/state.h"

static int64_t block_bytes(const bin_layout *layout, int64_t rows, int64_t entries) {
    const int64_t sparse =
        (rows + 1) * (int64_t)sizeof(int64_t) + entries * (int64_t)sizeof(int32_t);
    return padded(rows) * layout->column_bytes + (has_sparse_features(layout) ? padded(sparse) : 0);
}

/* Without its `start`. Its rows count as average ones while the matrix is empty. */
static bin_block block_of_rows(const training_job *job, int64_t first, int64_t rows) {
    const int64_t *offsets = job->matrix->row_start;
    const int64_t entries = offsets ? offsets[first + rows] - offsets[first]
                                    : (int64_t)((double)rows * job->layout->row_entries);
    return (bin_block){first, rows, offsets ? offsets[first] : 0,
                       block_bytes(job->layout, rows, entries), NULL};
}

/* The offsets stay as they are, so `entries` is where the whole matrix's would begin. */
bin_matrix block_matrix(const bin_layout *layout, const bin_block *block, uint8_t *tiles) {
    bin_matrix matrix = {.rows = block->rows, .padded_rows = padded(block->rows)};
    matrix.tiles = tiles;
    matrix.columns = block->start;
    if (has_sparse_features(layout)) {
        matrix.row_start = (int64_t *)(block->start + matrix.padded_rows * layout->column_bytes);
        matrix.entries = (int32_t *)(matrix.row_start + block->rows + 1) - block->first_entry;
    }
    return matrix;
}

typedef struct putting {
    const gpu *device; /* NULL for host memory */
    char *next;
} putting;

static gbt_status put_piece(void *context, const void *piece, int64_t bytes) {
    putting *self = context;
    char *to = self->next;
    self->next += bytes;
    if (self->device)
        return gpu_copy(self->device, to, piece, (size_t)bytes, true);
    memcpy(to, piece, (size_t)bytes);
    return GBT_OK;
}

static gbt_status put(const gpu *device, void *to, const bin_matrix *rows, const void *from,
                      int64_t count, size_t size) {
    return bin_pages_read(rows, from, count * (int64_t)size, put_piece, &(putting){device, to});
}

/* Fills a block that lies on `device`, or in host memory if that is NULL. A job with `floats` has
 * one block, on the device. */
static gbt_status block_fill(const training_job *job, const bin_block *block, const gpu *device) {
    const bin_layout *layout = job->layout;
    const bin_matrix to = block_matrix(layout, block, NULL);
    if (device) /* tiles are made from whole words of the columns, with their padding */
        TRY(gpu_clear(device, block->start, (size_t)block->bytes));
    if (job->floats)
        return gpu_bin_rows(job, device, to);
    const bin_matrix from = bin_matrix_view(job->matrix, block->first, block->first + block->rows);
    for (const binned_feature *feature = layout->features;
         feature < layout->features + layout->tiled_features; feature++)
        TRY(put(device, column_cells(&to, feature), &from, column_cells(&from, feature), from.rows,
                feature->cell_bytes));
    if (has_sparse_features(layout)) {
        TRY(put(device, to.row_start, &from, from.row_start, from.rows + 1, sizeof(int64_t)));
        TRY(put(device, to.entries + block->first_entry, &from, from.entries + block->first_entry,
                bin_matrix_entries(&from), sizeof(int32_t)));
    }
    return GBT_OK;
}

/* For somewhat more sparse entries than average rows have, and for any one row. */
static int64_t buffer_bytes(const training_job *job) {
    const bin_layout *layout = job->layout;
    return block_bytes(layout, job->page_rows,
                       max_i64((int64_t)(1.25 * (double)job->page_rows * layout->row_entries),
                               layout->feature_count - layout->tiled_features));
}

static bin_block page_from(const training_job *job, int64_t first) {
    bin_block page = block_of_rows(job, first, min_i64(job->page_rows, training_rows(job) - first));
    while (page.bytes > buffer_bytes(job))
        page = block_of_rows(job, first, page.rows * 3 / 4);
    return page;
}

void gpu_pages_allocate(gpu_pages *self, const training_job *job, gpu *device) {
    if (!job->page_rows) {
        bin_block all = block_of_rows(job, 0, training_rows(job));
        all.start = GPU_ARRAY(device, uint8_t, all.bytes);
        *self =
            (gpu_pages){.blocks = ARENA_ARRAY(&device->host, bin_block, 1), .count = 1, .kept = 1};
        if (self->blocks)
            *self->blocks = all;
        return;
    }
    int64_t bytes = 0, kept_bytes = 0;
    for (int64_t first = 0; first < training_rows(job); self->count++) {
        const bin_block page = page_from(job, first);
        first += page.rows;
        bytes += page.bytes;
        if (bytes <= job->kept_bytes) {
            self->kept++;
            kept_bytes = bytes;
        }
    }
    self->blocks = ARENA_ARRAY(&device->host, bin_block, self->count);
    for (int i = 0; i < 2; i++)
        self->buffers[i] = (page_buffer){GPU_ARRAY(device, uint8_t, buffer_bytes(job)),
                                         gpu_add_event(device), gpu_add_event(device)};
    self->copies = gpu_add_stream(device, 0);
    uint8_t *next[] = {GPU_ARRAY(device, uint8_t, job->kept_bytes),
                       PINNED_ARRAY(device, uint8_t, bytes - kept_bytes)};
    if (device->host.failed || device->allocation != GBT_OK)
        return;
    for (int64_t p = 0, first = 0; p < self->count; first += self->blocks[p++].rows) {
        self->blocks[p] = page_from(job, first);
        self->blocks[p].start = next[p >= self->kept];
        next[p >= self->kept] += self->blocks[p].bytes;
    }
}

static gbt_status check(const gpu *device, cudaError_t error) {
    return gpu_check(device, error, "streaming pages");
}

gbt_status gpu_pages_fill(gpu_pages *self, const training_job *job, const gpu *device) {
    /* A pool's memory is the buffer's only from this point of the stream on. */
    for (int i = 0; self->copies && i < 2; i++)
        TRY(check(device, cudaEventRecord(self->buffers[i].emptied, device->stream)));
    for (int64_t p = 0; p < self->count; p++)
        TRY(block_fill(job, &self->blocks[p], p < self->kept ? device : NULL));
    return GBT_OK;
}

gbt_status gpu_for_pages(const gpu_pages *self, const gpu *device, page_work *work, void *context) {
    for (int64_t p = 0; p < self->kept; p++)
        TRY(work(context, &self->blocks[p]));
    for (int64_t p = self->kept; p < self->count; p++) {
        bin_block page = self->blocks[p];
        const page_buffer *buffer = &self->buffers[p % 2];
        TRY(check(device, cudaStreamWaitEvent(self->copies, buffer->emptied, 0)));
        TRY(check(device, cudaMemcpyAsync(buffer->start, page.start, (size_t)page.bytes,
                                          cudaMemcpyHostToDevice, self->copies)));
        TRY(check(device, cudaEventRecord(buffer->filled, self->copies)));
        TRY(check(device, cudaStreamWaitEvent(device->stream, buffer->filled, 0)));
        page.start = buffer->start;
        TRY(work(context, &page));
        TRY(check(device, cudaEventRecord(buffer->emptied, device->stream)));
    }
    return GBT_OK;
}
