/* Where the library's memory comes from. */
#ifndef GBT_MEMORY_H
#define GBT_MEMORY_H

#include <stddef.h>

#include "gbt/types.h"

GBT_BEGIN_C

/* For each kind of memory, set both the function that allocates and the one that frees, or leave
 * both NULL for the default. Several threads may call them at once. One that allocates is never
 * asked for 0 bytes, and returns NULL if it can't. One that frees gets the size, device and stream
 * that the block was allocated with. */
typedef struct gbt_allocator {
    void *context;

    /* Host memory, aligned to 64 bytes. The default is posix_memalign. */
    void *(*allocate)(void *context, size_t bytes);
    void (*free)(void *context, void *block, size_t bytes);

    /* GPU memory, aligned to 256 bytes. `stream` is a cudaStream_t, and the rules are those of
     * cudaMallocAsync: a new block need be usable only once the work that is queued on `stream` is
     * done, and a freed block may be reused only then. `device` is the calling thread's current
     * GPU. The default is cudaMalloc. */
    void *(*device_allocate)(void *context, size_t bytes, int device, void *stream);
    void (*device_free)(void *context, void *block, size_t bytes, int device, void *stream);
    /* Optional: the bytes that a pool has taken from CUDA and not handed out. gbt counts them as
     * free when it decides how much data to put on the GPU at once. */
    size_t (*device_spare)(void *context, int device);

    /* Page-locked host memory that any GPU can read. The default is cudaMallocHost. */
    void *(*pinned_allocate)(void *context, size_t bytes);
    void (*pinned_free)(void *context, void *block, size_t bytes);
} gbt_allocator;

/* Sets the allocator of the whole process, and copies the struct; NULL restores the defaults. No
 * other thread may be in a call to the library meanwhile. A block is always freed by the allocator
 * that gave it. So an allocator must keep working until you have freed every handle that was made
 * or used while it was set. */
gbt_status gbt_set_allocator(const gbt_allocator *allocator);

/* Holds the resident memory of the whole process to the `max_memory` of `options`, as the gbt
 * program does; NULL, or a `max_memory` of 0, lifts that. What the process has at the time of the
 * call counts, but not what the program itself allocates later. A call that would pass the limit
 * fails with GBT_ERROR_MEMORY. Give trainings the same `max_memory`, so that they plan for it. No
 * other thread may be in a call to the library meanwhile. */
void gbt_limit_process(const gbt_params *options);

GBT_END_C

#endif
