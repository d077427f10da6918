/* The part of the backend table that holds the data sets' margins, and computes losses on them. */
#ifndef GBT_TREE_LOSS_STEPS_H
#define GBT_TREE_LOSS_STEPS_H

#include "base/exact_sum.h"
#include "base/status.h"
#include "data/rows.h"
#include "loss/auc.h"

struct backend;

/* One rank's part of a data set, in host memory. */
typedef struct shard {
    feature_rows rows; /* the rank's own */
    int64_t first_row, total_rows;
    const float *labels, *weights; /* [total_rows]; weights may be NULL */
    const float *margins;          /* [total_rows][outputs] to start from, or NULL for the base */
    bool ranked;                   /* AUC will order its rows */
} shard;

typedef struct loss_job {
    objective_id objective;
    int32_t outputs;
    const float *base_margins; /* [outputs] */
    const shard *sets;         /* the training set, then the validation sets */
    int32_t set_count;
    /* Keep the training gradients in sets[0].gradients for a whole round: its trees share them, or
     * the host supplies them. */
    bool stored_gradients;
} loss_job;

typedef struct loss_buffers {
    scored_rows *sets; /* [set_count], in host memory; their arrays are in the backend's */
    exact_sum *sum;
    uint64_t *entries; /* [total_rows] of the largest ranked set */
} loss_buffers;

typedef struct loss_ops {
    /* Computes what the gradients of a round's trees share. */
    gbt_status (*start_round)(struct backend *self);
    /* Fills `sum` with the metric's terms. */
    gbt_status (*sum_metric)(struct backend *self, int32_t set, metric_id which);
    /* Fills the rank's part of `entries`, and zeroes the rest. */
    gbt_status (*list_scores)(struct backend *self, int32_t set, int32_t output);
    /* Sorts `entries`, and fills `sum` with the terms of the rank's share of them. */
    gbt_status (*sum_area)(struct backend *self, int32_t set, const auc_curve *curve);
} loss_ops;

/* Writes the [outputs][rows] margins that a shard starts from. */
void shard_initial_margins(const loss_job *job, const shard *set, float *margins);

/* The rows of the largest ranked set; 0 if there is none. */
int64_t most_ranked_rows(const loss_job *job);

#endif
