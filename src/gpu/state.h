/* The CUDA backend's own state, and the steps that its files contribute to the table. */
#ifndef GBT_GPU_STATE_H
#define GBT_GPU_STATE_H

#include "gpu/kernels/growth_kernels.h"
#include "gpu/kernels/prediction_kernels.h"
#include "gpu/runtime/mailbox.h"
#include "gpu/runtime/port.h"

/* bin_block.c: rows of bins as they travel to a GPU: their columns, and then any offsets and sparse
 * entries, in one block. Tiles would double the bytes, so the GPU makes those itself. */

typedef struct bin_block {
    int64_t first, rows; /* of the job's matrix */
    int64_t first_entry; /* where their offsets begin */
    int64_t bytes;
    uint8_t *start;
} bin_block;

int64_t block_bytes(const bin_layout *layout, int64_t rows, int64_t entries);

/* Without its `start`. Its rows count as average ones while the matrix is empty. */
bin_block block_of_rows(const training_job *job, int64_t first, int64_t rows);

/* Fills a block that lies on `device`, or in host memory if that is NULL. A job with `floats` has
 * one block, on the device. */
gbt_status block_fill(const training_job *job, const bin_block *block, const gpu *device);

/* The rows of a block whose bytes lie at `start`, with room for their tiles at `tiles`. */
bin_matrix block_matrix(const bin_layout *layout, const bin_block *block, uint8_t *start,
                        uint8_t *tiles);

/* pages.c: the bins of a GPU that can't hold them all. As many pages as fit stay on it. The others
 * lie in pinned host memory, and a stream of their own copies each into one of two buffers while
 * the kernels work on the other. */

typedef struct page_buffer {
    uint8_t *start;
    cudaEvent_t filled, emptied;
} page_buffer;

/* Start from {0}. */
typedef struct gpu_pages {
    bin_block *blocks; /* [count], of which the first `kept` are on the device */
    int64_t count, kept;
    page_buffer buffers[2];
    cudaStream_t copies;
} gpu_pages;

/* Failures are noted in `device` and `host`. Without any, gpu_pages_fill comes next. */
void gpu_pages_allocate(gpu_pages *self, const training_job *job, gpu *device, arena *host);
gbt_status gpu_pages_fill(gpu_pages *self, const training_job *job, const gpu *device);

/* Comes before gpu_close. No collective may be pending. */
void gpu_pages_close(const gpu_pages *self, const gpu *device);

/* Queues kernels on the device's stream for a page, whose bytes they will find at `start`. */
typedef gbt_status page_work(void *context, const bin_block *page, uint8_t *start);
gbt_status gpu_for_pages(const gpu_pages *self, const gpu *device, page_work *work, void *context);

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
gbt_status gpu_route_rows(backend *base);
gbt_status gpu_add_leaves(backend *base);

/* searching.c */
void gpu_allocate_search(gpu_state *stream, gpu *device, arena *host);
gbt_status gpu_find_splits(backend *base, const histogram_batch *batch);
gbt_status gpu_move_windows(backend *base, const histogram_batch *batch, bool outward);
gbt_status gpu_accept_candidates(backend *base, const histogram_batch *batch);

/* scoring.c */
gbt_status gpu_allocate_loss(gpu_state *self);
extern const loss_ops gpu_loss_ops;

/* serving.c */
gbt_status gpu_allocate_walk(gpu_state *self);
extern const prediction_ops gpu_prediction_ops;

/* The lanes of a GPU's tiles. Neighbouring features with few codes share a byte, as the digits of
 * one number, the first feature's lowest: five one-hot columns cost a histogram what one feature
 * does. That follows from the layout alone, so it also serves pages and samples of features. */

/* Makes `lanes` a layout whose features are the lanes of `tree`'s tiled features. A lane has the
 * bins of all its members, and they run from its `index` in `tree` to that of the next entry.
 * `lanes` has room for the tree's tiles, and for one more than its tiled features. */
void plan_tile_lanes(const bin_layout *own, bin_layout *lanes);

/* binning.c: bins a rank's dense rows on its GPU. */

/* Fills the columns of `matrix`, on `owner`, from the job's floats, and waits. The little memory
 * that it takes meanwhile is given back. */
gbt_status gpu_bin_rows(const training_job *job, const gpu *owner, bin_matrix matrix);

/* explaining.c: the memory and the launches of SHAP on a GPU. */

/* Fills all of `args` but what its task says of the flat trees and of the rows. It takes up to
 * `bytes` of scratch, for batches of up to `rows`. Test device->allocation afterwards. */
gbt_status gpu_prepare_explaining(gpu *device, const prediction_job *job, int64_t rows,
                                  int64_t bytes, explain_args *args);

/* Queues the work on the task's rows, whose results have `floats` each. */
gbt_status gpu_explain(const gpu *device, explain_args args, int64_t floats);

#endif
