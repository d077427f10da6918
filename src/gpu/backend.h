/* The CUDA backend, and what it finds on this machine. */
#ifndef GBT_GPU_BACKEND_H
#define GBT_GPU_BACKEND_H

#include "data/strided.h"
#include "data/windows.h"
#include "tree/backend.h"

/* To be used only once gpu_count has succeeded. */
extern const backend_ops gpu_backend;

/* The number of GPUs, at least one; or a failure that says why there is none and what to do. */
gbt_status gpu_count(int32_t *count);

/* Appends a line on the driver, and one on each of `count` GPUs. */
gbt_status gpu_describe(int32_t count, string_list *lines);

/* Finds out where a caller's memory is. Unless it is plain host memory, waits for `stream`, a
 * cudaStream_t; NULL is the default stream of the memory's GPU. */
gbt_status gpu_locate(const void *memory, void *stream, residence *where);

/* Copies between the host and a GPU, and waits. */
gbt_status gpu_move(int32_t ordinal, void *to, const void *from, size_t bytes, bool to_device);

/* Brings a matrix on a GPU, which isn't empty, to the host a window of rows at a time. */
gbt_status gpu_windows(const strided *cells, window_visitor *visit, void *context);

#endif
