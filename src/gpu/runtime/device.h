/* One GPU as a rank uses it: its stream, its memory and its launches. */
#ifndef GBT_GPU_RUNTIME_DEVICE_H
#define GBT_GPU_RUNTIME_DEVICE_H

#include <cuda_runtime_api.h>

#include "base/base.h"
#include "gpu/runtime/tuning.h"

typedef struct gpu_resource {
    enum { DEVICE_MEMORY, PINNED_MEMORY, GPU_EVENT, GPU_STREAM } kind;
    void *handle;
    size_t bytes;
} gpu_resource;

typedef struct gpu {
    int ordinal;
    int callers_ordinal; /* the thread's current device before; -1 if that needn't be restored */
    cudaStream_t stream;
    int multiprocessors;
    gpu_tuning tuning;
    gbt_allocator hooks;     /* as they were when it was opened */
    gpu_resource *resources; /* all that gpu_close gives back, with: */
    arena host;
    int64_t resource_count, resource_capacity;
    int64_t asked, asked_pinned; /* bytes, granted or not */
    gbt_status allocation;       /* the first failure to get a resource */
} gpu;

/* Each makes the device current on this thread; gpu_open also loads the kernels and makes the
 * stream. Close it even after a failure. */
gbt_status gpu_enter(gpu *self, int ordinal);
gbt_status gpu_open(gpu *self, int ordinal);
/* Waits for its streams, on which no collective may be pending, and frees all that it has. */
void gpu_close(gpu *self);

/* For a variable that is entered or opened at once, and closed when its block is left. */
#define SCOPED_GPU __attribute__((cleanup(gpu_close))) gpu

/* GBT_OK, or a failure that names the device and what it was `doing`. */
gbt_status gpu_check(const gpu *self, cudaError_t error, const char *doing);

/* What can still be allocated, with what the calling program's pool has to spare. */
gbt_status gpu_free_memory(const gpu *self, int64_t *bytes);

/* These give NULL after any failure; test gpu_allocated once, after the last. Device memory may
 * come in the order of self->stream, so another stream must wait for that one before using it. */
cudaEvent_t gpu_add_event(gpu *self);
cudaStream_t gpu_add_stream(gpu *self, int priority);
void *gpu_allocate(gpu *self, int64_t count, size_t size, bool pinned /* on the host */);
/* A copy of host memory, or NULL if `items` is. */
void *gpu_upload(gpu *self, const void *items, int64_t count, size_t size);

#define GPU_ARRAY(device, type, count) ((type *)gpu_allocate(device, count, sizeof(type), false))
#define PINNED_ARRAY(device, type, count) ((type *)gpu_allocate(device, count, sizeof(type), true))
#define GPU_COPY(device, items, count)                                                             \
    gpu_upload(device, items, count, sizeof(__typeof__(*(items))))

static inline gbt_status gpu_allocated(const gpu *self) {
    return self->host.failed ? OUT_OF_MEMORY() : self->allocation;
}

/* Waits for all that is queued. No collective may be pending on the stream. */
gbt_status gpu_finish(const gpu *self);
/* Copies after the queued work, and waits likewise. */
gbt_status gpu_copy(const gpu *self, void *to, const void *from, size_t bytes, bool to_device);
/* Doesn't wait. The host's side is pinned, and in use until the stream has got there. */
gbt_status gpu_queue_copy(const gpu *self, void *to, const void *from, size_t bytes,
                          bool to_device);
gbt_status gpu_clear(const gpu *self, void *memory, size_t bytes);

gbt_status gpu_launch(const gpu *self, const void *kernel, const char *name, int64_t blocks,
                      int threads, size_t shared_bytes, const void *args);

#define LAUNCH(device, kernel, blocks, threads, shared_bytes, args)                                \
    gpu_launch(device, (const void *)(kernel), "running " #kernel, blocks, threads, shared_bytes,  \
               args)

/* The blocks of a kernel that the device, which must be current, runs at once. */
int64_t gpu_resident_blocks(const gpu *self, const void *kernel, int threads, size_t shared_bytes);

/* For a grid-stride loop over `items`: blocks of ROW_THREADS, as many as have an item for each
 * thread and run at once, and at least one. */
gbt_status gpu_launch_over(const gpu *self, const void *kernel, const char *name, int64_t items,
                           size_t shared_bytes, const void *args);

#define LAUNCH_OVER(device, kernel, items, shared_bytes, args)                                     \
    gpu_launch_over(device, (const void *)(kernel), "running " #kernel, items, shared_bytes, args)

/* phase.c: names phases of the work for profilers, as NVTX ranges. Without a profiler they cost a
 * branch. */

/* Lasts until the enclosing block is left. */
#define PHASE(name) __attribute__((cleanup(phase_end), unused)) const int phase = phase_begin(name)

int phase_begin(const char *name);
void phase_end(const int *begun);

#endif
