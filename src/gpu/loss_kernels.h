/* The kernels of objectives and metrics, and their arguments. All pointers are in device memory. */
#ifndef GBT_GPU_LOSS_KERNELS_H
#define GBT_GPU_LOSS_KERNELS_H

#include "base/exact_sum.h"
#include "gpu/kernel_sizes.h"
#include "loss/passes.h"

enum { RADIX = 256 };

/* metrics.cu */

typedef struct pass_args {
    loss_pass pass;
    exact_sum *sum;
} pass_args;

#define DECLARE_PASS(unused, kind, name) DECLARE_KERNEL(name, pass_args);
FOR_EACH_PASS(DECLARE_PASS, )

/* sorting.cu */

typedef struct sorting_args {
    int64_t count;
    uint64_t *entries, *sorted; /* [count]: what a pass of the sort reads, and where it writes */
    int32_t shift;              /* of its digit */
    int32_t shares;
    int64_t *tallies; /* [RADIX][shares + 1] */
    /* For sorting within queries. */
    const int32_t *query_of;
    uint64_t *unsorted, *restored; /* [count]: the entries as they came, and as they leave */
} sorting_args;

/* Each block is one warp, with an even share of the entries. */
DECLARE_KERNEL(count_digits_kernel, sorting_args); /* shared: int32_t[RADIX] */
DECLARE_KERNEL(move_entries_kernel, sorting_args); /* shared: int32_t[RADIX] */
/* A block for each list of tallies, which become running sums. */
DECLARE_KERNEL(scan_tallies_kernel, sorting_args);
/* A thread for each entry. */
DECLARE_KERNEL(keep_scores_kernel, sorting_args);
DECLARE_KERNEL(key_by_query_kernel, sorting_args);
DECLARE_KERNEL(restore_scores_kernel, sorting_args);

#define APPLY_TO_NAME(X, kind, name) X(name)

/* clang-format off */
#define FOR_EACH_LOSS_KERNEL(X) \
    FOR_EACH_PASS(APPLY_TO_NAME, X) \
    X(count_digits_kernel) X(scan_tallies_kernel) X(move_entries_kernel) \
    X(keep_scores_kernel) X(key_by_query_kernel) X(restore_scores_kernel)
/* clang-format on */

#endif
