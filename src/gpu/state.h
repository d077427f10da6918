/* The CUDA backend's own state, and the steps that its files contribute to the table. */
#ifndef GBT_GPU_STATE_H
#define GBT_GPU_STATE_H

#include "gpu/device.h"
#include "gpu/growth_kernels.h"
#include "tree/backend.h"

/* The pointers in here are to device memory, from `layout` on. */
typedef struct gpu_state {
    backend base;
    const training_job *job;
    gpu device;
    arena memory; /* on the host */
    struct gpu_loss *loss;
    struct gpu_walk *walk;

    tree_plan plan;    /* of the growing tree */
    bin_layout layout; /* likewise */
    binned_feature *all_features;
    bin_matrix matrix;
    gradient_pair *pairs;
    row_places places;
    int32_t *rows_before, *list_start;
    int32_t search_warps; /* that keep the device busy */
    split *candidates;
} gpu_state;

static inline gpu_state *gpu_of(backend *base) {
    return (gpu_state *)base;
}

/* growth.c */
void gpu_allocate_growth(gpu_state *self);
gbt_status gpu_count_magnitudes(backend *base, int32_t output);
gbt_status gpu_adopt_plan(backend *base, const tree_plan *plan, const bin_layout *features);
gbt_status gpu_count_exponents(backend *base);
gbt_status gpu_start_tree(backend *base);
gbt_status gpu_build_histograms(backend *base, const histogram_batch *batch);
gbt_status gpu_find_splits(backend *base, const histogram_batch *batch);
gbt_status gpu_expand_nodes(backend *base, expansion which);
gbt_status gpu_route_rows(backend *base, bool subtract);
gbt_status gpu_add_leaves(backend *base);

/* scoring.c */
gbt_status gpu_allocate_loss(gpu_state *self);
extern const loss_ops gpu_loss_ops;

/* serving.c */
gbt_status gpu_allocate_walk(gpu_state *self);
extern const prediction_ops gpu_prediction_ops;

#endif
