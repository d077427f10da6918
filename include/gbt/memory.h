/* Where the library's memory comes from. */
#ifndef GBT_MEMORY_H
#define GBT_MEMORY_H

#include <stddef.h>

#include "gbt/types.h"

GBT_BEGIN_C

/* Give each pair of functions whole, or leave it NULL for the default. Several threads may call
 * them at once. One that allocates is never asked for 0 bytes, and returns NULL if it can't. One
 * that frees gets the size, device and stream that the block was allocated with. */
typedef struct gbt_allocator {
    void *context;

    /* Host memory, aligned to 64 bytes. The default is posix_memalign. */
    void *(*allocate)(void *context, size_t bytes);
    void (*free)(void *context, void *block, size_t bytes);

    /* GPU memory, aligned to 256 bytes, in the order of a cudaStream_t: a block need not be usable
     * before the work that is queued on `stream`, and may be reused after it. `device` is the
     * calling thread's current one. The default is cudaMalloc. */
    void *(*device_allocate)(void *context, size_t bytes, int device, void *stream);
    void (*device_free)(void *context, void *block, size_t bytes, int device, void *stream);
    /* Optional: the bytes that a pool has taken from CUDA and not handed out. They count as free
     * when gbt sizes its pages and batches. */
    size_t (*device_spare)(void *context, int device);

    /* Page-locked host memory that any GPU can read. The default is cudaMallocHost. */
    void *(*pinned_allocate)(void *context, size_t bytes);
    void (*pinned_free)(void *context, void *block, size_t bytes);
} gbt_allocator;

/* Copies `allocator` for the whole process; NULL restores the defaults. No other thread may be in
 * a call to the library meanwhile. A block goes back to the allocator that gave it, which must
 * work until the handles that were made or used under it are freed. */
gbt_status gbt_set_allocator(const gbt_allocator *allocator);

GBT_END_C

#endif
