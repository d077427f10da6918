/* The CUDA backend, and what it finds on this machine. */
#ifndef GBT_GPU_BACKEND_H
#define GBT_GPU_BACKEND_H

#include "tree/backend.h"

/* To be used only once gpu_count has succeeded. */
extern const backend_ops gpu_backend;

/* The number of GPUs, at least one; or a failure that says why there is none and what to do. */
gbt_status gpu_count(int32_t *count);

/* Appends a line on the driver, and one on each of `count` GPUs. */
gbt_status gpu_describe(int32_t count, string_list *lines);

#endif
