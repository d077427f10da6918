/* The part of the backend table that holds the data sets' margins, and computes losses on them. */
#ifndef GBT_TREE_LOSS_STEPS_H
#define GBT_TREE_LOSS_STEPS_H

#include "base/exact_sum.h"
#include "base/status.h"
#include "data/rows.h"
#include "loss/passes.h"

struct backend;

/* One rank's part of a data set, in host memory. */
typedef struct shard {
    feature_rows rows; /* the rank's own */
    int64_t first_row, total_rows;
    const float *labels; /* [label_columns][total_rows] */
    int32_t label_columns;
    const float *weights; /* [total_rows], or NULL */
    const float *margins; /* [total_rows][outputs] to start from, or NULL for the base */
    bool ranked;          /* a curve will order the rows of all ranks */
    query_index queries;
    const time_place *times;   /* [total_rows] for Cox's likelihood, or NULL */
    const int32_t *event_ends; /* [total_rows], with them */
} shard;

typedef struct loss_job {
    objective_id objective;
    int32_t outputs;
    const float *base_margins; /* [outputs] */
    const shard *sets;         /* the training set, then the validation sets */
    int32_t set_count;
    /* Keep the training gradients in sets[0].gradients for a whole round: they are costly, its
     * trees share them, or the host supplies them. */
    bool stored_gradients;
    loss_settings settings;
} loss_job;

typedef struct loss_buffers {
    scored_rows *sets; /* [set_count], in host memory; their arrays are in the backend's */
    set_order *orders; /* [set_count], likewise */
    loss_scratch scratch;
    exact_sum *sum;
} loss_buffers;

typedef struct loss_ops {
    /* Fills `sum` with the pass's terms, if it has any. */
    gbt_status (*run_pass)(struct backend *self, const loss_pass *pass);
    gbt_status (*clear_entries)(struct backend *self, int64_t count);
    /* Sorts the first `count` entries by their high half, keeping the order of ties. */
    gbt_status (*sort_entries)(struct backend *self, int64_t count);
    /* Likewise within each query of a set. */
    gbt_status (*sort_queries)(struct backend *self, int32_t set);
} loss_ops;

/* How a backend gets memory. Each function gives NULL after a failure, which the backend notes. */
typedef struct backend_memory {
    void *context;
    void *(*allocate)(void *context, int64_t count, size_t size);
    /* Host memory that stays as it is, made readable to the backend; NULL for NULL. */
    const void *(*share)(void *context, const void *items, int64_t count, size_t size);
} backend_memory;

#define ROOM(memory, type, count) ((type *)(memory).allocate((memory).context, count, sizeof(type)))

/* Fills `result`, with its host arrays in `host`. Asks for everything, even after a failure. */
void loss_buffers_build(const loss_job *job, backend_memory memory, arena *host,
                        loss_buffers *result);

/* The entries that the job's largest ordering needs. */
int64_t most_entries(const loss_job *job);

/* Sets the backend's [outputs][rows] `margins` to those that the shard starts from. */
gbt_status write_starting_margins(struct backend *device, const loss_job *job, const shard *set,
                                  float *margins);

#endif
