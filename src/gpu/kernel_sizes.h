/* Block sizes, on which the host code and the .cu files agree. */
#ifndef GBT_GPU_KERNEL_SIZES_H
#define GBT_GPU_KERNEL_SIZES_H

#include "gpu/kernel.h"

enum {
    WARP = 32,
    ROW_THREADS = 256,        /* kernels that take a row a thread, in a grid-stride loop */
    SCAN_THREADS = 256,       /* kernels in which one block scans a list */
    HISTOGRAM_THREADS = 1024, /* one block to a multiprocessor: most cards fit one set of planes */
    SEARCH_THREADS = 128,
    ROUTE_THREADS = 1024,
    ROUTE_ROWS_PER_THREAD = 8,
    ROUTE_SHARED_NODES = 4096, /* a level with more counts its rows in global memory */
};

/* Shared memory of the kernels that scan or reduce over a block. */
typedef struct scan_space {
    int64_t warp_sums[WARP];
} scan_space;

#endif
