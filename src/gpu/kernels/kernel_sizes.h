/* Block sizes, on which the host code and the .cu files agree. gpu/runtime/tuning.h has the sizes
 * that depend on the device. */
#ifndef GBT_GPU_KERNELS_KERNEL_SIZES_H
#define GBT_GPU_KERNELS_KERNEL_SIZES_H

#include "gpu/kernels/kernel.h"

enum {
    WARP = 32,
    ROW_THREADS = 256,       /* kernels that take a row a thread, in a grid-stride loop */
    SCAN_THREADS = 256,      /* kernels in which one block scans a list */
    HISTOGRAM_THREADS = 768, /* at most, which allows each 80 registers; a multiple of 128 */
    ROUTE_THREADS = 1024,    /* at most, which allows each 64 */
    SEARCH_THREADS = 128,
    SEARCH_BLOCKS = 4, /* that the registers of a multiprocessor must have room for */
    ROUTE_ROWS_PER_THREAD = 8,
    ROWS_AT_ONCE = 4,          /* of a thread, whose loads are in flight together */
    ROUTE_SHARED_NODES = 4096, /* a level with more counts its rows in global memory */
    CLEARED_RUN = 512,         /* bins that a warp clears at a time */
};

/* Shared memory of the kernels that scan or reduce over a block. */
typedef struct scan_space {
    int64_t warp_sums[WARP];
} scan_space;

#endif
