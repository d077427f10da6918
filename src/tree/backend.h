/* The table of functions behind which the CPU and a GPU look alike. A backend holds one rank's rows
 * and arranges the shared formulas into loops or kernels. It decides nothing, and sums over ranks
 * are the caller's business: each step leaves its rank's part in one of the buffers below. */
#ifndef GBT_TREE_BACKEND_H
#define GBT_TREE_BACKEND_H

#include "base/exact_sum.h"
#include "collective/collective.h"
#include "loss/auc.h"
#include "params/params.h"
#include "tree/forest.h"
#include "tree/growing_tree.h"

/* Where one rank runs. */
typedef struct placement {
    int threads;
    cpu_level cpu_level;
    int32_t ordinal; /* of its GPU */
    int32_t sharers; /* ranks that use the same memory, itself included */
    const char *nccl_path;
} placement;

/* One rank's part of a data set, in host memory. */
typedef struct shard {
    feature_rows rows; /* the rank's own */
    int64_t first_row, total_rows;
    const float *labels, *weights; /* [total_rows]; weights may be NULL */
    const float *margins;          /* [total_rows][outputs] to start from, or NULL for the base */
    bool ranked;                   /* AUC will order its rows */
} shard;

/* Everything here must outlive the backend. */
typedef struct training_job {
    placement place;
    communicator *comm;
    objective_id objective;
    int32_t outputs;
    const float *base_margins; /* [outputs] */
    const shard *sets;         /* the training set, then the validation sets */
    int32_t set_count;
    const bin_layout *layout;
    const bin_matrix *matrix; /* of sets[0] */
    split_rules rules;
    int32_t max_depth;    /* 0: no limit */
    int32_t most_nodes;   /* that a tree can have */
    int32_t widest_level; /* the most nodes that a searched level can have */
    int32_t list_size;    /* the most categories that a split can list */
    int32_t most_slots;   /* histograms worth keeping */
} training_job;

typedef struct prediction_job {
    placement place;
    const forest *forest;
    objective_id objective;
    int32_t outputs;
    const float *base_margins; /* [outputs] */
    bool margins;              /* leave them untransformed */
    feature_rows rows;
    float *result; /* [rows.count][outputs] */
} prediction_job;

/* The first member of each backend's own state. The buffers are in the backend's memory. */
typedef struct backend {
    const struct backend_ops *ops;
    growing_tree tree;
    int64_t *census;    /* [CENSUS_WORDS] */
    gradient_sum *pool; /* [slots][total_bins] */
    int32_t slots;      /* at least 1 */
    exact_sum *sum;
    uint64_t *entries; /* [total_rows] of the largest ranked set */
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

    /* Computes what the gradients of a round's trees share. */
    gbt_status (*start_round)(backend *self);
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

    /* Adds the trees of one round to the margins of every validation set. */
    gbt_status (*add_round)(backend *self, const forest *round);
    /* Fills `sum` with the metric's terms. */
    gbt_status (*sum_metric)(backend *self, int32_t set, metric_id which);
    /* Fills the rank's part of `entries`, and zeroes the rest. */
    gbt_status (*list_scores)(backend *self, int32_t set, int32_t output);
    /* Sorts `entries`, and fills `sum` with the terms of the rank's share of them. */
    gbt_status (*sum_area)(backend *self, int32_t set, const auc_curve *curve);

    /* Stands alone: needs no open backend. */
    gbt_status (*predict)(const prediction_job *job);
} backend_ops;

/* Writes the [outputs][rows] margins that a shard starts from. */
void shard_initial_margins(const training_job *job, const shard *set, float *margins);

/* The rows of the largest ranked set; 0 if there is none. */
int64_t most_ranked_rows(const training_job *job);

/* The slots that a pool of about `budget` bytes should have. */
int32_t slots_within(const training_job *job, int64_t budget);

#endif
