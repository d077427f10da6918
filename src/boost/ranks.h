/* Turns `device`, `workers` and `nthread` into ranks. */
#ifndef GBT_BOOST_RANKS_H
#define GBT_BOOST_RANKS_H

#include "tree/backend.h"

typedef struct rank_plan {
    const params *settings;
    const backend_ops *ops;
    int32_t ranks;     /* this worker's */
    int32_t gpus;      /* in use; 0 on the CPU */
    int32_t first_gpu; /* what plain `cuda` stands for */
} rank_plan;

/* Fails, saying why, if a device or the CPU level can't be had. */
gbt_status plan_ranks(const params *settings, rank_plan *plan);

/* What run_worker needs to join these ranks with those of `settings->cluster`. */
worker_plan plan_worker(const rank_plan *plan);

/* `rank` is the local one. */
placement place_rank(const rank_plan *plan, int32_t rank);

/* The row of a joined table at which a local rank's shard starts. The shards are even, but for
 * being cut where a query ends. */
int64_t shard_start(const table *data, int32_t ranks, int32_t rank);

/* A rank's rows are a contiguous run of its worker's; `first` receives where it starts. */
feature_rows rows_of_rank(feature_rows all, const communicator *comm, int64_t *first);

#endif
