/* The table of functions behind which the CPU and a GPU look alike. A backend holds one rank's rows
 * and arranges the shared formulas into loops or kernels. It decides nothing, and sums over ranks
 * are the caller's business: each step leaves its rank's part in one of the buffers below. */
#ifndef GBT_TREE_BACKEND_H
#define GBT_TREE_BACKEND_H

#include "base/exact_sum.h"
#include "loss/passes.h"
#include "predict/steps.h"
#include "tree/feature_scatter.h"

/* loss_steps.c: the part of the backend table that holds the data sets' margins, and computes
 * losses on them. */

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
    const time_place *times;  /* [total_rows] for Cox's likelihood, or NULL */
    const double *event_ends; /* [total_rows], with them */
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
    const corner *corners; /* [outputs], if the objective refits its leaves; else NULL */
    double weight,
        most_weight; /* of all ranks' training rows: the sum, and with corners the largest */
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
    /* Fills the sums of the pass's room. */
    gbt_status (*sum_trials)(struct backend *self, const trial_pass *pass);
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

/* backend.c */

/* Bytes that one rank takes, or may take. */
typedef struct footprint {
    int64_t host, device;
} footprint;

enum { MOST_STREAMS = 8 };

/* Everything here must outlive the backend, but for the matrix of one that has `own_memory`. */
typedef struct training_job {
    placement place;
    communicator *comm;
    loss_job loss;
    walk_limits walk;
    const bin_layout *layout;
    const int32_t *origins;   /* NULL, or by id: the feature whose interaction groups each has */
    const bin_matrix *matrix; /* of sets[0]; empty until it is time to load */
    /* NULL, or dense rows that a backend with `own_memory` bins as it loads; the matrix then stays
     * empty. The rank's own lie in `resident` too, if that is on a GPU. */
    const table *floats;
    strided resident;
    split_rules rules;
    constraints limits;
    bool samples_rows, samples_features; /* trees take part of the rows; part of the layout */
    bool limits_leaves;
    int32_t max_depth;       /* 0: no limit */
    int32_t tree_tile_bytes; /* the most that a row has in a tree's tiles */
    int32_t list_size;       /* the most categories that a split can list */
    int32_t most_slots;      /* histograms worth keeping */
    histogram_sums sums;
    bool sparse_by_columns; /* unless it pages, the CPU searches sparse features without the pool */
    bool queued;            /* every rank's backend is asynchronous */

    /* These are fitted to the memory. */
    int32_t most_nodes;   /* that a growing tree has room for */
    int32_t slots;        /* of the pool; at least 1 */
    int32_t streams;      /* trees that a backend with `queue` may grow side by side; at least 1 */
    bool any_pages;       /* on any rank */
    int32_t batch_jobs;   /* the most histograms that are built at once; 0 until the ranks agree */
    int64_t page_rows;    /* whose bins are worked on at a time; 0: all */
    int64_t kept_bytes;   /* of pages that stay in the backend's own memory */
    tree_store *finished; /* the rank's, which takes each tree that it has grown */

    struct grower *grower; /* the growth loop's own */
} training_job;

/* The first member of each backend's own state. The buffers are in the backend's memory. */
typedef struct backend {
    const struct backend_ops *ops;
    growing_tree tree;
    int64_t *exponents; /* [MAGNITUDE_CLASSES], which is more than EXPONENT_WORDS */
    histogram_pool pool;
    feature_scatter shares;
    int32_t *chosen; /* [most_nodes / 2]: room for an expansion */
    loss_buffers loss;
    /* NULL, or one on the same rows and margins, whose steps of growth run beside this one's. */
    struct backend *next_stream;
} backend;

/* Some nodes of a growing tree, and the start of its lists. */
typedef struct tree_part {
    int32_t first_node, nodes, listed;
} tree_part;

/* A part within these arrives whole. */
enum { MOST_POSTED_NODES = 8191, MOST_POSTED_CATEGORIES = 1 << 16 };

/* What keeps an asynchronous backend busy while the host waits. */
typedef struct queue_ops {
    /* Sends the host the tree's state and up to `part`, as they are after the earlier steps. */
    gbt_status (*post_tree)(backend *self, tree_part part);
    /* Waits for that, but not for later steps. Puts it in `copy`, and says how much `arrived`. */
    gbt_status (*receive_tree)(backend *self, const growing_tree *copy, tree_part *arrived);
    /* The later steps of the other streams follow the earlier ones of the first; and the reverse.
     */
    gbt_status (*fork_streams)(backend *first);
    gbt_status (*join_streams)(backend *first);
    /* Sums over ranks take their place among this stream's steps from here on. */
    void (*take_sums)(backend *self);
    /* Steps from `aside` to `back` follow the stream's earlier ones, and run beside its later ones
     * until `rejoin`. They are for a job of several ranks with one stream. */
    gbt_status (*aside)(backend *self);
    void (*back)(backend *self);
    gbt_status (*rejoin)(backend *self);
} queue_ops;

typedef struct backend_ops {
    /* It copies what it needs from the columns of the matrix, which can go once it has loaded. */
    bool own_memory;

    /* Takes next to no memory, and gives the bytes of its own that are `unused`. Close a result
     * that isn't NULL, even after a failure. */
    gbt_status (*open)(const training_job *job, backend **result, int64_t *unused);
    /* What `load` would take for the job as it stands. It makes the same calls, on allocators that
     * only count. */
    footprint (*measure)(backend *self);
    /* Allocates all that training needs. The margins are left to write_starting_margins. */
    gbt_status (*load)(backend *self);
    /* Returns `outcome`, the rank's result so far, or else that of closing. */
    gbt_status (*close)(backend *self, gbt_status outcome);
    /* Copies from the backend's memory, once the earlier steps are done. */
    gbt_status (*read)(backend *self, void *to, const void *from, size_t bytes);
    /* Copies to it, likewise. */
    gbt_status (*write)(backend *self, void *to, const void *from, size_t bytes);

    /* Fills `exponents` with the magnitude classes of one output's gradients. */
    gbt_status (*count_magnitudes)(backend *self, int32_t output);
    /* Begins a tree on `features`: the job's layout, or a part of it that lasts until
     * the next tree of any stream begins. */
    gbt_status (*adopt_plan)(backend *self, const tree_plan *plan, const bin_layout *features);
    /* Fills `exponents` with the exponents of its sampled gradients. */
    gbt_status (*count_exponents)(backend *self);
    /* Plants the tree, rounds those gradients and sums them into the root's total. */
    gbt_status (*start_tree)(backend *self);
    /* Fills the batch's slots of `pool`. */
    gbt_status (*build_histograms)(backend *self, const histogram_batch *batch);
    /* Subtracts, searches and settles the batch's nodes. With `shares`, that is on the rank's own
     * features, and the splits and lists go to its candidates. */
    gbt_status (*find_splits)(backend *self, const histogram_batch *batch);
    /* Fills the windows of `shares` from the pool, or the pool from the rank's own window. */
    gbt_status (*move_windows)(backend *self, const histogram_batch *batch, bool outward);
    /* Applies accept_candidate to a whole batch. */
    gbt_status (*accept_candidates)(backend *self, const histogram_batch *batch);
    /* Expands those of the nodes that split, in order. */
    gbt_status (*expand_nodes)(backend *self, expansion which);
    /* Moves rows into the newest level. */
    gbt_status (*route_rows)(backend *self);
    /* In place of the last route_rows: adds each training row's leaf to its margin. */
    gbt_status (*add_leaves)(backend *self);

    const queue_ops *queue; /* NULL unless it is asynchronous, so that `read` stalls the device */
    const loss_ops *loss;
    const prediction_ops *prediction;
} backend_ops;

static inline int32_t histogram_planes_of(const training_job *job) {
    return job->rules.min_data_in_leaf > 0 ? 2 : 1;
}

static inline int64_t histogram_bytes(const training_job *job, int32_t bins) {
    return (int64_t)bins * histogram_planes_of(job) * (int64_t)sizeof(gradient_sum);
}

/* The first bins of every histogram, which aren't kept. Slots overlap by so many. */
static inline int32_t unpooled_bins(const training_job *job) {
    return job->sparse_by_columns && !job->page_rows ? job->layout->sparse_bins : 0;
}

static inline int64_t training_rows(const training_job *job) {
    return job->loss.sets[0].rows.count;
}

/* Whether a round has one tree, whose gradients follow row by row from the margins that the one
 * before left. Dropout, which walks trees on the training set, changes those in between. */
static inline bool gradients_follow_margins(const training_job *job) {
    return job->loss.outputs == 1 && !job->loss.stored_gradients && job->walk.first_set > 0;
}

static inline int32_t most_refitted_leaves(const training_job *job) {
    return job->loss.corners ? job->most_nodes / 2 + 1 : 0;
}

/* The most categories that a tree can list. */
int32_t list_room_of(const training_job *job);

/* Allocates the buffers of `base`, but for those of losses and the tree's constraints. */
void backend_allocate(const training_job *job, backend_memory memory, backend *base);

/* grow.c: the one growth loop: a tree by depth, on any backend and any number of ranks. */

/* Fills the job's rules and limits, with any arrays in `memory`. Its layout and training set must
 * be in place. `columns` gives the names that constraints may use. */
gbt_status grow_configure(training_job *job, const params *settings, const schema *columns,
                          arena *memory);

/* The fewest nodes that the job's `most_nodes` may be lowered to. A tree that outgrows them fails.
 */
int32_t grow_least_nodes(const training_job *job);

/* Gives the loop its own arrays, for `most_nodes` and `streams`. */
void grow_allocate(const training_job *job, arena *memory);

/* The features that a tree takes. */
int32_t grow_tree_features(const training_job *job);

/* The most slots that make a tree grow faster. */
int32_t grow_useful_slots(const training_job *job);

/* Takes over the keys that need no new memory: eta, the penalties and the least gain and weight. */
void grow_update_rules(training_job *job, const params *settings);

/* Lowers the job's nodes, slots and streams to the fewest that any rank has, and has all take the
 * same steps, whatever their devices. All call it before their backends load. */
gbt_status grow_agree(training_job *job);

typedef struct round_request {
    int32_t round;
    int32_t parallel_trees; /* of each output */
    double leaf_scale;      /* multiplies eta */
    /* The next round is likely to come. Where gradients_follow_margins, it may then be begun, so
     * the training margins must stay as this one leaves them. */
    bool followed;
    bool refits; /* the gradients are those of the job's corners */
} round_request;

/* Grows the [outputs][parallel_trees] trees of a round, and adds them to the training margins. All
 * ranks get the same trees. They start out empty, and the caller frees them even after a failure.
 */
gbt_status grow_round(const training_job *job, backend *device, round_request request, tree *trees);

/* obstacles.c: adds to `text` what keeps the roots of a round from splitting. All ranks call it,
 * with the gradients prepared as for grow_round. The margins stay as they are. */
gbt_status grow_explain_no_split(training_job *job, backend *device, int32_t round,
                                 byte_buffer *text);

#endif
