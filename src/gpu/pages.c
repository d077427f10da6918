/* Cuts bins into pages, and streams those through a GPU. */
#include "gpu/state.h"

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

void gpu_pages_allocate(gpu_pages *self, const training_job *job, gpu *device, arena *host) {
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
    self->blocks = ARENA_ARRAY(host, bin_block, self->count);
    for (int i = 0; i < 2; i++)
        self->buffers[i].start = GPU_ARRAY(device, uint8_t, buffer_bytes(job));
    uint8_t *next[] = {GPU_ARRAY(device, uint8_t, job->kept_bytes),
                       gpu_allocate_pinned(device, bytes - kept_bytes, 1)};
    if (host->failed || device->allocation != GBT_OK)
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
    TRY(check(device, cudaStreamCreateWithFlags(&self->copies, cudaStreamNonBlocking)));
    for (page_buffer *buffer = self->buffers; buffer < self->buffers + 2; buffer++) {
        TRY(check(device, cudaEventCreateWithFlags(&buffer->filled, cudaEventDisableTiming)));
        TRY(check(device, cudaEventCreateWithFlags(&buffer->emptied, cudaEventDisableTiming)));
        /* A pool's memory is the buffer's only from this point of the stream on. */
        TRY(check(device, cudaEventRecord(buffer->emptied, device->stream)));
    }
    for (int64_t p = 0; p < self->count; p++)
        TRY(block_fill(job, &self->blocks[p], p < self->kept ? device : NULL));
    return GBT_OK;
}

void gpu_pages_close(const gpu_pages *self, const gpu *device) {
    if (!self->copies)
        return;
    (void)cudaStreamSynchronize(device->stream);
    (void)cudaStreamSynchronize(self->copies);
    for (const page_buffer *buffer = self->buffers; buffer < self->buffers + 2; buffer++) {
        if (buffer->filled)
            (void)cudaEventDestroy(buffer->filled);
        if (buffer->emptied)
            (void)cudaEventDestroy(buffer->emptied);
    }
    (void)cudaStreamDestroy(self->copies);
}

gbt_status gpu_for_pages(const gpu_pages *self, const gpu *device, page_work *work, void *context) {
    for (int64_t p = 0; p < self->kept; p++)
        TRY(work(context, &self->blocks[p], self->blocks[p].start));
    for (int64_t p = self->kept; p < self->count; p++) {
        const bin_block *page = &self->blocks[p];
        const page_buffer *buffer = &self->buffers[p % 2];
        TRY(check(device, cudaStreamWaitEvent(self->copies, buffer->emptied, 0)));
        TRY(check(device, cudaMemcpyAsync(buffer->start, page->start, (size_t)page->bytes,
                                          cudaMemcpyHostToDevice, self->copies)));
        TRY(check(device, cudaEventRecord(buffer->filled, self->copies)));
        TRY(check(device, cudaStreamWaitEvent(device->stream, buffer->filled, 0)));
        TRY(work(context, page, buffer->start));
        TRY(check(device, cudaEventRecord(buffer->emptied, device->stream)));
    }
    return GBT_OK;
}
