/* Kernels that test the simulator. Most make a mistake if `bug` is set. */
#ifndef GBT_SIM_CHECKS_KERNELS_H
#define GBT_SIM_CHECKS_KERNELS_H

#include "gpu/kernels/kernel.h"

enum { THREADS = 64, VALUES = 1024 };

typedef struct check_args {
    int *values; /* [VALUES] */
    bool bug;
} check_args;

/* What one thread got from each intrinsic. */
typedef struct lane_results {
    double down;
    int64_t up;
    float across;
    int picked, in_group, in_half;
    unsigned ballot, alike, bytes;
    int voters, any, all, leading_zeros;
} lane_results;

typedef struct intrinsics_args {
    lane_results *lanes;       /* [THREADS] */
    unsigned long long *total; /* [1] */
    int *extremes; /* [5]: the maximum, the union of bits, the minimum, and two counts */
} intrinsics_args;

/* Each thread makes `repeats` accesses, at its number times `stride`. */
typedef struct stride_args {
    int *values;
    int stride, repeats;
} stride_args;

DECLARE_KERNEL(read_global, stride_args);
DECLARE_KERNEL(copy_vectors, stride_args);
DECLARE_KERNEL(add_global, stride_args);
DECLARE_KERNEL(write_shared, stride_args); /* shared: int[VALUES] */
DECLARE_KERNEL(add_shared, stride_args);   /* likewise */
/* In each of the first `stride` blocks, one warp makes `repeats` shuffles before a barrier, and the
 * other as many after it. */
DECLARE_KERNEL(shuffle_in_turns, stride_args);

DECLARE_KERNEL(use_intrinsics, intrinsics_args);
DECLARE_KERNEL(record_order, check_args);
DECLARE_KERNEL(sum_by_shuffles, check_args);

DECLARE_KERNEL(increment, check_args);
DECLARE_KERNEL(count_threads, check_args);
DECLARE_KERNEL(count_blocks, check_args);
DECLARE_KERNEL(count_in_shared, check_args);
DECLARE_KERNEL(count_after_clearing, check_args);
DECLARE_KERNEL(reverse_block, check_args);
DECLARE_KERNEL(swap_lanes, check_args);
DECLARE_KERNEL(overwrite_after_reading, check_args);
DECLARE_KERNEL(write_bytes_apart, check_args);
DECLARE_KERNEL(skip_barrier, check_args);
DECLARE_KERNEL(split_barrier, check_args);
DECLARE_KERNEL(shuffle_half_warp, check_args);
DECLARE_KERNEL(overrun_global, check_args);
DECLARE_KERNEL(overrun_shared, check_args);
DECLARE_KERNEL(overrun_by_memset, check_args);
DECLARE_KERNEL(load_vector, check_args);

#endif
