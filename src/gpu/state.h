/* The CUDA backend's own state, and the steps that its files contribute to the table. */
#ifndef GBT_GPU_STATE_H
#define GBT_GPU_STATE_H

#include "gpu/kernels/growth_kernels.h"
#include "gpu/pages.h"
#include "gpu/runtime/mailbox.h"
#include "gpu/runtime/port.h"

typedef enum exponents_content {
    EXPONENTS_STALE,
    EXPONENTS_ZERO,
    EXPONENTS_OF_MARGINS, /* the exponents of the gradients that the margins now give */
} exponents_content;

/* One tree's stream. Those after the first borrow its rows and its device, and have the
 * buffers of a tree for themselves. The pointers are to device memory, from `layout` on. */
typedef struct gpu_state {
    backend base;
    const training_job *job;
    gpu device;
    arena memory; /* on the host */
    struct gpu_loss *loss;
    struct gpu_walk *walk;
    bin_block bins; /* of all rows, or else: */
    gpu_pages pages;
    int32_t streams;
    cudaEvent_t reached; /* where other streams wait for this one */
    /* Of the first stream, if it is the only one among several ranks. It changes places with
     * device.stream while steps go aside. */
    cudaStream_t other_stream;
    bool has_steps_aside;
    gpu_link *link; /* all streams' */
    mailbox mail;
    exponents_content exponents;
    bool in_root;             /* the rows have yet to be routed */
    bin_layout planned_lanes; /* in host memory */
    int32_t narrow_end;       /* of the tree's bins in narrow tiles, which follow the sparse ones */

    tree_plan plan;           /* of the growing tree */
    bin_layout layout, lanes; /* likewise */
    binned_feature *all_features;
    uint8_t *tiles;       /* of all rows, or of a page */
    gradient_pair *pairs; /* likewise */
    row_places places;
    int32_t *job_rows;         /* [slots], with pages */
    struct gpu_search *search; /* on the host */
} gpu_state;

static inline gpu_state *gpu_of(backend *base) {
    return (gpu_state *)base;
}

backend_memory gpu_memory(gpu *device);

/* backend.c */
/* Copies to the device in the order of its stream; small things without waiting. */
gbt_status gpu_send(gpu_state *self, void *to, const void *from, size_t bytes);

/* growth_memory.c */
void gpu_allocate_growth(gpu_state *self);
gbt_status gpu_load_bins(gpu_state *self);

/* streams.c */
gbt_status gpu_open_streams(gpu_state *self);
void gpu_close_streams(gpu_state *self);
gbt_status gpu_fork_streams(backend *base);
gbt_status gpu_join_streams(backend *base);
void gpu_take_sums(backend *base);
gbt_status gpu_go_aside(backend *base);
void gpu_come_back(backend *base);
gbt_status gpu_rejoin(backend *base);

/* growth.c */
gbt_status gpu_adopt_features(gpu_state *self, const bin_layout *features);
gbt_status gpu_count_magnitudes(backend *base, int32_t output);
gbt_status gpu_adopt_plan(backend *base, const tree_plan *plan, const bin_layout *features);
gbt_status gpu_count_exponents(backend *base);
gbt_status gpu_start_tree(backend *base);
gbt_status gpu_build_histograms(backend *base, const histogram_batch *batch);
gbt_status gpu_expand_nodes(backend *base, expansion which);
gbt_status gpu_route_rows(backend *base, bool subtract);
gbt_status gpu_add_leaves(backend *base);

/* searching.c */
void gpu_allocate_search(gpu_state *stream, gpu *device, arena *host);
gbt_status gpu_find_splits(backend *base, const histogram_batch *batch);

/* sharing.c */
gbt_status gpu_move_windows(backend *base, const histogram_batch *batch, bool outward);
gbt_status gpu_accept_candidates(backend *base, const histogram_batch *batch);

/* scoring.c */
gbt_status gpu_allocate_loss(gpu_state *self);
extern const loss_ops gpu_loss_ops;

/* serving.c */
gbt_status gpu_allocate_walk(gpu_state *self);
extern const prediction_ops gpu_prediction_ops;

#endif
