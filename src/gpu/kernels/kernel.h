/* How kernels are declared and defined, so that nvcc and a C compiler both accept them.
 *
 * DECLARE_KERNEL(name, args_type);       in a header that host code and the .cu file both see
 * KERNEL(name, args_type, max_threads)   begins the definition; the one parameter is `args`
 * DEVICE                                 marks a helper that only kernels call
 * SHARED(type, name);                    points `name` at the block's dynamic shared memory, which
 *                                        is aligned to 16 bytes
 *
 * Host code passes (const void *)name to cudaLaunchKernel. The simulator supplies its own twins of
 * the last three when it compiles a .cu file as C. */
#ifndef GBT_GPU_KERNELS_KERNEL_H
#define GBT_GPU_KERNELS_KERNEL_H

#include "base/portable.h"

#ifdef __CUDACC__

/* Without __grid_constant__, passing &args to a helper would copy them into each thread's stack.
 * Without a minimum of one resident block, ptxas spills registers to fit more. */
#define DECLARE_KERNEL(name, args_type)                                                            \
    extern "C" __global__ void name(const __grid_constant__ args_type args)

#define KERNEL(name, args_type, max_threads)                                                       \
    extern "C" __global__ void __launch_bounds__(max_threads, 1)                                   \
        name(const __grid_constant__ args_type args)

#define DEVICE static inline __device__

extern __shared__ __align__(16) unsigned char dynamic_shared_memory[];
#define SHARED(type, name) type *name = (type *)dynamic_shared_memory

#else

#define DECLARE_KERNEL(name, args_type) void name(args_type args)

#endif

/* Of floats, within two units in the last place if the divisor is below 2^126. */
#ifdef __CUDA_ARCH__
#define ROUGH_QUOTIENT(dividend, divisor) __fdividef(dividend, divisor)
#else
#define ROUGH_QUOTIENT(dividend, divisor) ((dividend) / (divisor))
#endif

/* Sizes on which the host code and the .cu files agree. Others are in gpu/runtime/tuning.h. */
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
