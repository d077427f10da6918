/* The kernels of objectives and metrics, and their arguments. All pointers are in device memory. */
#ifndef GBT_GPU_LOSS_KERNELS_H
#define GBT_GPU_LOSS_KERNELS_H

#include "base/exact_sum.h"
#include "gpu/kernel_sizes.h"
#include "loss/auc.h"

enum { RADIX = 256 };

/* metrics.cu */

typedef struct metric_args {
    scored_rows rows;
    metric_id which;
    auc_curve curve;
    ranked_rows ranked;
    int64_t first_row;
    exact_sum *sum;
} metric_args;

DECLARE_KERNEL(softmax_kernel, metric_args);
DECLARE_KERNEL(metric_kernel, metric_args);
DECLARE_KERNEL(list_scores_kernel, metric_args);
DECLARE_KERNEL(area_kernel, metric_args);

/* ranking.cu: each block is one warp, with an even share of the entries. */

typedef struct ranking_args {
    auc_curve curve;
    ranked_rows ranked;
    uint64_t *sorted; /* [count]: where a pass of the sort writes */
    int32_t shift;    /* of its digit */
    int32_t shares;
    int64_t *tallies; /* [RADIX][shares + 1] */
} ranking_args;

DECLARE_KERNEL(count_digits_kernel, ranking_args); /* shared: int32_t[RADIX] */
/* A block for each list of tallies, which become running sums. */
DECLARE_KERNEL(scan_tallies_kernel, ranking_args);
DECLARE_KERNEL(move_entries_kernel, ranking_args); /* shared: int32_t[RADIX] */
DECLARE_KERNEL(count_negatives_kernel, ranking_args);
DECLARE_KERNEL(sum_negatives_kernel, ranking_args);

/* clang-format off */
#define FOR_EACH_LOSS_KERNEL(X) \
    X(softmax_kernel) X(metric_kernel) X(list_scores_kernel) \
    X(area_kernel) X(count_digits_kernel) X(scan_tallies_kernel) \
    X(move_entries_kernel) X(count_negatives_kernel) X(sum_negatives_kernel)
/* clang-format on */

#endif
