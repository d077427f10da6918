/* The bins of a GPU that can't hold them all. As many pages as fit stay on it. The others lie in
 * pinned host memory, and a stream of their own copies each into one of two buffers while the
 * kernels work on the other. */
#ifndef GBT_GPU_PAGES_H
#define GBT_GPU_PAGES_H

#include "gpu/bin_block.h"

typedef struct page_buffer {
    uint8_t *start;
    cudaEvent_t filled, emptied;
} page_buffer;

/* Start from {0}. */
typedef struct gpu_pages {
    bin_block *blocks; /* [count], of which the first `kept` are on the device */
    int64_t count, kept;
    page_buffer buffers[2];
    cudaStream_t copies;
} gpu_pages;

/* Failures are noted in `device` and `host`. Without any, gpu_pages_fill comes next. */
void gpu_pages_allocate(gpu_pages *self, const training_job *job, gpu *device, arena *host);
gbt_status gpu_pages_fill(gpu_pages *self, const training_job *job, const gpu *device);

/* Comes before gpu_close. No collective may be pending. */
void gpu_pages_close(const gpu_pages *self, const gpu *device);

/* Queues kernels on the device's stream for a page, whose bytes they will find at `start`. */
typedef gbt_status page_work(void *context, const bin_block *page, uint8_t *start);
gbt_status gpu_for_pages(const gpu_pages *self, const gpu *device, page_work *work, void *context);

#endif
