/* The CUDA backend's own state, and the steps that its files contribute to the table. */
#ifndef GBT_GPU_STATE_H
#define GBT_GPU_STATE_H

#include "gpu/growth_kernels.h"
#include "gpu/pages.h"

/* The pointers in here are to device memory, from `layout` on. */
typedef struct gpu_state {
    backend base;
    const training_job *job;
    gpu device;
    arena memory; /* on the host */
    struct gpu_loss *loss;
    struct gpu_walk *walk;
    bin_block bins; /* of all rows, or else: */
    gpu_pages pages;

    tree_plan plan;    /* of the growing tree */
    bin_layout layout; /* likewise */
    binned_feature *all_features;
    uint8_t *tiles;       /* of all rows, or of a page */
    gradient_pair *pairs; /* likewise */
    row_places places;
    int32_t *rows_before, *list_start;
    int32_t search_warps; /* that keep the device busy */
    split *candidates;
} gpu_state;

static inline gpu_state *gpu_of(backend *base) {
    return (gpu_state *)base;
}

backend_memory gpu_memory(gpu *device);

/* growth_memory.c */
void gpu_allocate_growth(gpu_state *self);
gbt_status gpu_load_bins(gpu_state *self);

/* growth.c */
gbt_status gpu_fill_tiles(const gpu_state *self, const bin_block *rows, uint8_t *start);
gbt_status gpu_count_magnitudes(backend *base, int32_t output);
gbt_status gpu_adopt_plan(backend *base, const tree_plan *plan, const bin_layout *features);
gbt_status gpu_count_exponents(backend *base);
gbt_status gpu_start_tree(backend *base);
gbt_status gpu_build_histograms(backend *base, const histogram_batch *batch);
gbt_status gpu_find_splits(backend *base, const histogram_batch *batch);
gbt_status gpu_move_windows(backend *base, const histogram_batch *batch, bool outward);
gbt_status gpu_accept_offers(backend *base, const histogram_batch *batch);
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
