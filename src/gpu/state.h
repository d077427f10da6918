/* The CUDA backend's own state, and the steps that its files contribute to the table. */
#ifndef GBT_GPU_STATE_H
#define GBT_GPU_STATE_H

#include "gpu/kernels.h"
#include "gpu/transfer.h"
#include "tree/backend.h"

typedef struct gpu_set {
    scored_rows rows;
    feature_rows features; /* of a validation set */
    ranked_rows ranked;    /* if AUC is measured on it */
} gpu_set;

/* The pointers in here are to device memory, but for `job` and `sets`. */
typedef struct gpu_state {
    backend base;
    const training_job *job;
    gpu device;
    gpu_set *sets; /* [set_count] */

    bin_layout layout;
    bin_matrix matrix;
    int32_t output; /* of the growing tree */
    bool subtract;  /* of the level that the rows are in */
    gradient_pair *pairs;
    int32_t *node_of_row, *row_lists, *rows_before, *list_start;
    node_rows *regions;
    int32_t search_warps; /* that keep the device busy */
    split *candidates;

    flat_trees round; /* room for one round's trees */
    int32_t sort_shares;
    uint64_t *sort_scratch; /* [ranked rows + 1]; after sorting, the negatives before each entry */
    int64_t *tallies;
} gpu_state;

static inline gpu_state *gpu_of(backend *base) {
    return (gpu_state *)base;
}

/* growth.c */
void gpu_allocate_growth(gpu_state *self);
gbt_status gpu_start_round(backend *base);
gbt_status gpu_count_exponents(backend *base, int32_t output);
gbt_status gpu_start_tree(backend *base);
gbt_status gpu_build_histograms(backend *base, const histogram_batch *batch);
gbt_status gpu_find_splits(backend *base, const histogram_batch *batch);
gbt_status gpu_expand_level(backend *base);
gbt_status gpu_route_rows(backend *base, bool subtract);
gbt_status gpu_finish_tree(backend *base);

/* scoring.c */
gbt_status gpu_allocate_sets(gpu_state *self);
gbt_status gpu_add_round(backend *base, const forest *round);
gbt_status gpu_sum_metric(backend *base, int32_t set, metric_id which);
gbt_status gpu_list_scores(backend *base, int32_t set, int32_t output);
gbt_status gpu_sum_area(backend *base, int32_t set, const auc_curve *curve);

/* serving.c */
gbt_status gpu_predict(const prediction_job *job);

#endif
