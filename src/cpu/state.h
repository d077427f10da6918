/* The CPU backend's own state, and the steps that its files contribute to the table. */
#ifndef GBT_CPU_STATE_H
#define GBT_CPU_STATE_H

#include <pthread.h>

#include "cpu/histogram/bundles.h"
#include "cpu/simd/loops.h"
#include "tree/backend.h"

enum {
    LOCKS = 64,
    TASK_ROWS = 4 * LOOP_ROWS,
    /* Narrow accumulators of one feature. The padding keeps equal codes of different features out
     * of each other's cache sets. */
    LANE_SLOTS = NARROW_CODES + 8,
    PREFETCH_ROWS = 64,
    /* Added between flushes. What this leaves of NARROW_ROWS is room for pairs that are large. */
    LISTED_ROWS = NARROW_ROWS / 8 * 7,
};

/* A node's rows within one block. */
typedef struct segment {
    uint32_t start, count;
} segment;

/* Rows are partitioned within blocks that fit the cache, each on its own, so that threads never
 * meet. A block's rows that are outside the tree's sample are a part of their own, which is routed
 * like any other but adds to no histogram. */
typedef struct partition {
    int32_t blocks, parts; /* part `blocks + b` has the rows that block b left out */
    int32_t pages;         /* runs of blocks whose bins are worked on together; 1 unless paging */
    int32_t nodes, block_rows; /* the latter at most */
    uint32_t *rows;            /* [rows], ascending within a node's segment */
    uint32_t *spare;           /* [the fewer of threads and blocks][rows of a block] */
    segment *segments;         /* [parts][nodes] */
    int32_t *sampled_rows;     /* [nodes] */
    uint64_t *order; /* [2][pairs]: of siblings; the parent, below the feature that it splits on */
} partition;

typedef struct thread_scratch {
    alignas(64) int64_t exponents[MAGNITUDE_CLASSES];
    exact_sum terms;         /* zero between passes */
    int64_t *trial_sums;     /* [up to OWN_LEAVES][TRIALS], likewise */
    gradient_pair *narrow;   /* [TILE_BYTES][LANE_SLOTS], zero between uses */
    gradient_sum *wide;      /* likewise, for large rows */
    uint32_t *rows;          /* [LISTED_ROWS + PREFETCH_ROWS] */
    uint32_t *large_rows;    /* [LISTED_ROWS] */
    int64_t *search;         /* [4 * the most bins of a feature] */
    uint32_t *present;       /* [2 * the most categories of a feature + 1] */
    feature_bins categories; /* [the most categories], zero between uses */
    uint8_t *listed;         /* [the most categories + 1], likewise */
    /* The bins of one sparse feature, for column_search.c. All are zero between uses. */
    feature_bins tagged; /* [tag][packed_length]; the sums may be packed */
    uint8_t *reached;    /* [tag] */
} thread_scratch;

typedef struct cpu_state {
    backend base;
    const training_job *job;
    const cpu_loops *loops;
    int threads;
    bool alone; /* the job has one rank */
    arena memory;
    thread_scratch *scratch; /* [threads] */
    pthread_mutex_t locks[LOCKS];

    tree_plan plan;             /* of the growing tree */
    const bin_layout *features; /* likewise */
    bin_matrix matrix;          /* the job's, or its sparse entries and the tiles of `features` */
    bundled_tiles bundled;      /* if it has tiles, they replace the narrow ones of `matrix` */
    struct column_search *columns; /* NULL if sparse features are in the pool */
    bool *features_read;  /* [feature of the whole layout]: by the pass over pages to come */
    int64_t disk_reads;   /* of the process, when a pass over pages last looked */
    gradient_pair *pairs; /* [rows] */
    gradient_pair *ones;  /* [rows] of one unit of hessian, if rows are counted */
    partition partition;
    pair_excess excess;    /* of the rank's rows; this and the next two are for packed.h */
    float *loads;          /* [nodes]: of all ranks' rows, once the node is settled */
    bool *packed;          /* [nodes] */
    int32_t *first_task;   /* [slots + 1]: of each job of a batch */
    int64_t *window_start; /* [slots]: likewise, among one rank's windows */
    int32_t search_groups;
    int32_t *group_start; /* [search_groups + 1]: features that are searched together */
} cpu_state;

static inline cpu_state *cpu_of(backend *base) {
    return (cpu_state *)base;
}

/* The tree's first so many features have their bins in the pool. */
static inline int32_t pooled_features(const cpu_state *self) {
    return self->columns ? self->features->tiled_features : self->features->feature_count;
}

static inline segment *node_segment(const partition *self, int32_t part, int32_t node) {
    return &self->segments[(int64_t)part * self->nodes + node];
}

typedef struct block_run {
    int32_t first, end;
} block_run;

static inline int64_t block_first_row(const cpu_state *self, int64_t block) {
    return share_start(training_rows(self->job), self->partition.blocks, block);
}

/* Room for the rows of one block, while `thread` works on it. */
static inline uint32_t *spare_rows(const cpu_state *self, int64_t block, int thread) {
    const partition *rows = &self->partition;
    return rows->spare + (rows->blocks < self->threads ? block : thread) * rows->block_rows;
}

/* Of the built node, and its sibling if that is derived. */
static inline int32_t rows_under_job(const cpu_state *self, const histogram_job *job) {
    const int32_t *rows = self->partition.sampled_rows;
    return rows[job->built] + (job->derived >= 0 ? rows[job->derived] : 0);
}

/* Has the threads take the items from `first` to `end`, which are mostly rows, so many at a time.
 * The loop gets them in runs of at most LOOP_ROWS. */
typedef void run_loop(cpu_state *self, const void *context, int64_t first, int32_t count,
                      thread_scratch *scratch);
void for_runs(cpu_state *self, int64_t first, int64_t end, int64_t task_items, run_loop *run,
              const void *context);

/* pages.c */
typedef void page_work(cpu_state *self, void *context, block_run blocks);
void cpu_allocate_pages(cpu_state *self);
/* Fills the tiles of a sample of features, for all blocks or for a page. */
void cpu_fill_tiles(cpu_state *self, block_run blocks);
/* For a pass that reads only `features_read`: pages are joined until each thread has some blocks,
 * or those features take as much as a whole page does. */
int32_t cpu_joined_pages(const cpu_state *self);

/* Goes through `pages` in order. The work reads the job's `tiles`, and `features_read`, which this
 * clears. */
void cpu_for_pages(cpu_state *self, int32_t pages, bool tiles, page_work *work, void *context);

/* gradients.c */
gbt_status cpu_count_magnitudes(backend *base, int32_t output);
gbt_status cpu_count_exponents(backend *base);
gbt_status cpu_start_tree(backend *base);

/* histogram.c */
gbt_status cpu_build_histograms(backend *base, const histogram_batch *batch);

/* search.c */
/* One task's search of some of a job's features, and the best splits that it knows of. */
typedef struct job_search {
    cpu_state *self;
    histogram_job job;
    const thread_scratch *scratch;
    split built, derived;
} job_search;

static inline int64_t claim_list(const growing_tree *grown, int32_t count) {
    return __atomic_fetch_add(&grown->state->listed, count, __ATOMIC_RELAXED);
}

void cpu_group_features(cpu_state *self);
/* Leaves both the node and `candidate` with the better of their splits. */
void cpu_propose(cpu_state *self, int32_t node, split *candidate);
job_search cpu_begin_search(cpu_state *self, const histogram_job *job,
                            const thread_scratch *scratch);
/* Proposes both of the task's splits. */
void cpu_share_splits(job_search *work);
gbt_status cpu_find_splits(backend *base, const histogram_batch *batch);
gbt_status cpu_expand_nodes(backend *base, expansion which);

/* column_search.c */
void cpu_allocate_columns(cpu_state *self);
void cpu_fill_columns(cpu_state *self);
/* Sets `right` for some rows of a node that splits on a sparse feature. They must ascend. */
void cpu_route_by_column(const cpu_state *self, int32_t node, const binned_feature *feature,
                         const uint32_t *rows, int32_t count, uint8_t *right);
/* Leaves in each of the batch's nodes the better of its split and its sparse features' best. */
void cpu_search_columns(cpu_state *self, const histogram_batch *batch);

/* scatter.c */
gbt_status cpu_move_windows(backend *base, const histogram_batch *batch, bool outward);
gbt_status cpu_accept_candidates(backend *base, const histogram_batch *batch);

/* categories.c; `pooled` has no sums where the feature bypasses the pool */
void cpu_expect_bypasses(cpu_state *self);
bool cpu_bypasses_pool(const cpu_state *self, const histogram_job *job,
                       const binned_feature *feature);
void cpu_search_runs(const cpu_state *self, int32_t node, const binned_feature *feature,
                     feature_bins pooled, const split_search *search, split *best,
                     const thread_scratch *scratch);
void cpu_list_categories(const cpu_state *self, int32_t id, const binned_feature *feature,
                         feature_bins pooled, int32_t *list, int32_t count,
                         const thread_scratch *scratch);

/* partition.c */
void cpu_allocate_partition(cpu_state *self);
gbt_status cpu_route_rows(backend *base);
gbt_status cpu_add_leaves(backend *base);

/* margins.c */
extern const loss_ops cpu_loss_ops;
extern const prediction_ops cpu_prediction_ops;

#endif
