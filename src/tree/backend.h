/* The table of functions behind which the CPU and a GPU look alike. A backend holds one rank's rows
 * and arranges the shared formulas into loops or kernels. It decides nothing, and sums over ranks
 * are the caller's business: each step leaves its rank's part in one of the buffers below. */
#ifndef GBT_TREE_BACKEND_H
#define GBT_TREE_BACKEND_H

#include "collective/collective.h"
#include "tree/growing_tree.h"
#include "tree/loss_steps.h"
#include "tree/prediction_steps.h"

/* Everything here must outlive the backend. */
typedef struct training_job {
    placement place;
    communicator *comm;
    loss_job loss;
    walk_limits walk;
    const bin_layout *layout;
    const bin_matrix *matrix; /* of sets[0] */
    split_rules rules;
    int32_t max_depth;    /* 0: no limit */
    int32_t most_nodes;   /* that a tree can have */
    int32_t widest_level; /* the most nodes that a searched level can have */
    int32_t list_size;    /* the most categories that a split can list */
    int32_t most_slots;   /* histograms worth keeping */
} training_job;

/* The first member of each backend's own state. The buffers are in the backend's memory. */
typedef struct backend {
    const struct backend_ops *ops;
    growing_tree tree;
    int64_t *census;    /* [CENSUS_WORDS] */
    gradient_sum *pool; /* [slots][total_bins] */
    int32_t slots;      /* at least 1 */
    loss_buffers loss;
} backend;

typedef struct backend_ops {
    /* Steps are queued, so that `read` stalls the device. */
    bool asynchronous;

    /* Allocates all that training needs. Close a result that isn't NULL, even after a failure. */
    gbt_status (*open)(const training_job *job, backend **result);
    /* Returns `outcome`, the rank's result so far, or else that of closing. */
    gbt_status (*close)(backend *self, gbt_status outcome);
    /* Copies from the backend's memory, once the earlier steps are done. */
    gbt_status (*read)(backend *self, void *to, const void *from, size_t bytes);
    /* Copies to it, likewise. */
    gbt_status (*write)(backend *self, void *to, const void *from, size_t bytes);

    /* Fills `census` from the gradients of one output. */
    gbt_status (*count_exponents)(backend *self, int32_t output);
    /* Plants the tree, rounds those gradients and sums them into the root's total. */
    gbt_status (*start_tree)(backend *self);
    /* Fills the batch's slots of `pool`. */
    gbt_status (*build_histograms)(backend *self, const histogram_batch *batch);
    /* Subtracts, searches and settles the batch's nodes. */
    gbt_status (*find_splits)(backend *self, const histogram_batch *batch);
    /* Expands the newest level's nodes that split. */
    gbt_status (*expand_level)(backend *self);
    /* Moves rows into the newest level, whose batches will have this `subtract`. */
    gbt_status (*route_rows)(backend *self, bool subtract);
    /* In place of the last route_rows: adds each training row's leaf to its margin. */
    gbt_status (*finish_tree)(backend *self);

    const loss_ops *loss;
    const prediction_ops *prediction;
} backend_ops;

/* The slots that a pool of about `budget` bytes should have. */
int32_t slots_within(const training_job *job, int64_t budget);

#endif
