/* One thread's part of one strip of a histogram. A strip is a tile, or all sparse features. */
#ifndef GBT_CPU_HISTOGRAM_HISTOGRAM_TASK_H
#define GBT_CPU_HISTOGRAM_HISTOGRAM_TASK_H

#include "cpu/state.h"

typedef struct histogram_task {
    cpu_state *self;
    thread_scratch *scratch;
    int32_t node, part, parts;
    block_run blocks;
    bool cleared; /* its bins were cleared before the first page */
    const gradient_pair *pairs;
    gradient_sum *bins;
    const bin_tile *tile;    /* NULL for the sparse features */
    const bin_matrix *cells; /* that has the tile */
    const tile_lane *lanes;  /* the tile's, if it is a bundled one */
    int32_t plane;

    /* The rest starts at zero. */
    int32_t first_lane, end_lane;
    job_search *packing; /* NULL unless the job packs */
    /* The rows still to come: */
    int32_t block, end_block;
    uint32_t taken; /* from `block` */
} histogram_task;

/* Parts of a narrow tile take different rows, add them in the thread's narrow accumulators, and
 * widen those into the pool under the lock. If there are several, the bins must have been cleared.
 */
void build_by_rows(histogram_task *work, pthread_mutex_t *lock);

/* In a job that packs, they take different lanes instead. */
void build_by_lanes(histogram_task *work, const histogram_job *job);

/* Parts of other strips take different features. */
void build_by_features(histogram_task *work, const histogram_job *job);

void clear_features(const bin_layout *layout, int32_t first, int32_t end, gradient_sum *bins);

#endif
