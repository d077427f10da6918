/* The kernels of objectives and metrics, and their arguments. All pointers are in device memory. */
#ifndef GBT_GPU_KERNELS_LOSS_KERNELS_H
#define GBT_GPU_KERNELS_LOSS_KERNELS_H

#include "base/exact_sum.h"
#include "gpu/kernels/kernel.h"
#include "loss/passes.h"

enum { RADIX = 256 };

/* metrics.cu */

typedef struct pass_args {
    loss_pass pass;
    exact_sum *sum;
    bool by_warps;      /* an item has a warp; for the kinds that take warps */
    int64_t long_query; /* in one with more rows, each leading row's pairs have a warp */
} pass_args;

PORTABLE int32_t most_leading_rows(const loss_pass *pass) {
    return min_i32(leading_rows(&pass->settings), pass->order.queries.longest);
}

/* The warps that look for such a row. */
PORTABLE int64_t long_query_tasks(const pass_args *args) {
    const loss_pass *pass = &args->pass;
    if (pass->order.queries.longest <= args->long_query)
        return 0;
    return divide_up(pass->items, args->long_query) * most_leading_rows(pass);
}

#define DECLARE_PASS(unused, kind, name) DECLARE_KERNEL(name, pass_args);
FOR_EACH_PASS(DECLARE_PASS, )

enum { SHARED_LEAVES = 512 };

DECLARE_KERNEL(trials_kernel, trial_pass); /* shared: int64_t[up to SHARED_LEAVES][TRIALS] */

/* sorting.cu */

typedef struct sorting_args {
    int64_t count;
    uint64_t *entries, *sorted; /* [count]: what a pass of the sort reads, and where it writes */
    int32_t shift;              /* of its digit */
    int32_t shares;
    int64_t *digit_counts; /* [RADIX][shares + 1] */
} sorting_args;

/* Each block is one warp, with an even share of the entries. */
DECLARE_KERNEL(count_digits_kernel, sorting_args); /* shared: int32_t[RADIX] */
DECLARE_KERNEL(move_entries_kernel, sorting_args); /* shared: int32_t[RADIX] */
/* A block for each list of counts, which become running sums. */
DECLARE_KERNEL(scan_digit_counts_kernel, sorting_args);

/* Sorted runs begin at a query's start. Each `ways` neighbouring ones become one. */
typedef struct merging_args {
    int64_t count;
    query_index queries;
    const uint64_t *entries; /* [count] */
    uint64_t *merged;        /* [count] */
    int64_t run;             /* entries */
    int32_t ways;
} merging_args;

DECLARE_KERNEL(merge_runs_kernel, merging_args); /* a thread for each entry */

#endif
