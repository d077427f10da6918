/* The CUDA backend's own state, and the steps that its files contribute to the table. */
#ifndef GBT_GPU_STATE_H
#define GBT_GPU_STATE_H

#include "gpu/kernels/growth_kernels.h"
#include "gpu/kernels/prediction_kernels.h"
#include "gpu/kernels/search_kernels.h"
#include "gpu/runtime/device.h"
#include "gpu/runtime/port.h"
#include "tree/backend.h"

/* pages.c: the bins of a rank's rows, in one page if the GPU can hold them all. Else as many pages
 * as fit stay on it. The others lie in pinned host memory, and a stream of their own copies each
 * into one of two buffers while the kernels work on the other. */

/* A page has its rows' columns, and then any offsets and sparse entries. Tiles would double the
 * bytes, so the GPU makes those itself. */
typedef struct bin_block {
    int64_t first, rows; /* of the job's matrix */
    int64_t first_entry; /* where their offsets begin */
    int64_t bytes;
    uint8_t *start;
} bin_block;

/* The rows of a block, with room for their tiles at `tiles`. */
bin_matrix block_matrix(const bin_layout *layout, const bin_block *block, uint8_t *tiles);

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

/* Failures are noted in `device`. Without any, gpu_pages_fill comes next. */
void gpu_pages_allocate(gpu_pages *self, const training_job *job, gpu *device);
gbt_status gpu_pages_fill(gpu_pages *self, const training_job *job, const gpu *device);

/* Queues kernels on the device's stream for a page that will be there. */
typedef gbt_status page_work(void *context, const bin_block *page);
gbt_status gpu_for_pages(const gpu_pages *self, const gpu *device, page_work *work, void *context);

/* Pinned host memory through which trees leave a GPU, and small things reach it, in the order of
 * its stream and without the host waiting for that to run dry. */
typedef struct mailbox {
    growing_tree inbox; /* its nodes begin with the first that was posted */
    tree_part posted;
    cudaEvent_t arrived;
    /* They change places at each post. By then the one before has been received, so the stream has
     * read all that was sent before that. */
    uint8_t *outbox, *last_outbox;
    size_t outbox_bytes, sent; /* of each; of those, since the last post */
} mailbox;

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
    feature_rows *walked; /* [set_count]: the sets that add_trees walks, as kernels see them */
    flat_trees walked_trees;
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
    int32_t *job_rows; /* [slots], with pages */
    split *candidates;
    shortlists lists;
    int64_t *digit_counts; /* of the radix sort */
} gpu_state;

static inline gpu_state *gpu_of(backend *base) {
    return (gpu_state *)base;
}

backend_memory gpu_memory(gpu *device);

/* runtime/mailbox.c */
void mailbox_allocate(mailbox *self, const training_job *job, gpu *device);
gbt_status gpu_post_tree(backend *base, tree_part part);
gbt_status gpu_receive_tree(backend *base, const growing_tree *copy, tree_part *arrived);
/* Copies to the device in the order of its stream; small things without waiting. */
gbt_status gpu_send(gpu_state *self, void *to, const void *from, size_t bytes);

/* growth_memory.c */
void gpu_allocate_growth(gpu_state *self);
gbt_status gpu_load_bins(gpu_state *self);

/* runtime/streams.c */
extern const queue_ops gpu_queue_ops;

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
void gpu_allocate_search(gpu_state *stream, gpu *device);
gbt_status gpu_find_splits(backend *base, const histogram_batch *batch);
gbt_status gpu_move_windows(backend *base, const histogram_batch *batch, bool outward);
gbt_status gpu_accept_candidates(backend *base, const histogram_batch *batch);

/* scoring.c */
void gpu_allocate_loss(gpu_state *self);
extern const loss_ops gpu_loss_ops;

/* serving.c */
void gpu_allocate_walk(gpu_state *self);
extern const prediction_ops gpu_prediction_ops;

/* binning.c: bins a rank's dense rows on its GPU. */

/* Fills the columns of `matrix`, on `owner`, from the job's floats, and waits. The little memory
 * that it takes meanwhile is given back. */
gbt_status gpu_bin_rows(const training_job *job, const gpu *owner, bin_matrix matrix);

/* explaining.c: the memory and the launches of SHAP on a GPU. */

/* Fills all of `args` but what its task says of the flat trees and of the rows. It takes up to
 * `bytes` of scratch, for batches of up to `rows`. Test gpu_allocated afterwards. */
gbt_status gpu_prepare_explaining(gpu *device, const prediction_job *job, int64_t rows,
                                  int64_t bytes, explain_args *args);

/* Queues the work on the task's rows, whose results have `floats` each. */
gbt_status gpu_explain(const gpu *device, explain_args args, int64_t floats);

#endif
