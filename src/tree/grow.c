/* The growth loop. */
#include "tree/grow.h"

#include "tree/harvest.h"

/* An asynchronous backend isn't asked how many nodes a level has while assuming the most is cheap:
 * up to this many nodes, and this many bytes sent to other ranks. */
enum { MOST_ASSUMED_NODES = 2048, MOST_ASSUMED_BYTES = 4 << 20 };

void grow_update_rules(training_job *job, const params *settings) {
    job->rules = (split_rules){.eta = settings->eta,
                               .gamma = settings->gamma,
                               .lambda = fmin(settings->lambda, FLT_MAX),
                               .alpha = settings->alpha,
                               .min_child_weight = settings->min_child_weight,
                               .max_delta_step = settings->max_delta_step,
                               .max_cat_to_onehot = settings->max_cat_to_onehot,
                               .max_cat_threshold = settings->max_cat_threshold};
}

gbt_status grow_configure(training_job *job, const params *settings, const schema *columns,
                          arena *memory) {
    (void)columns, (void)memory;
    grow_update_rules(job, settings);
    job->max_depth = settings->max_depth;
    int64_t rows = job->loss.sets[0].total_rows; /* every leaf has one */
    int64_t full_leaves = (int64_t)1 << (job->max_depth ? min_i32(job->max_depth, 32) : 32);
    job->most_nodes = (int32_t)min_i64(2 * min_i64(full_leaves, rows) - 1, INT32_MAX);
    job->widest_level = (int32_t)min_i64(full_leaves / 2, rows);
    job->list_size = min_i32(job->layout->most_levels, max_i32(settings->max_cat_threshold, 1));
    job->most_slots = min_i32(job->widest_level, settings->max_cached_hist_node);
    return GBT_OK;
}

gbt_status grow_agree_on_pool(const training_job *job, backend *device) {
    int32_t ranks = comm_size(job->comm), *slots = ALLOCATE(int32_t, ranks);
    if (!slots)
        return OUT_OF_MEMORY();
    gbt_status status = comm_allgather(job->comm, &device->slots, slots, sizeof *slots,
                                       "sizing the histogram pool");
    for (int32_t rank = 0; status == GBT_OK && rank < ranks; rank++)
        device->slots = min_i32(device->slots, slots[rank]);
    memory_free(slots);
    return status;
}

/* The newest level, as the host knows it. */
typedef struct level {
    int32_t nodes; /* or a bound on them */
    bool subtract;
    int64_t slots_used; /* by the levels so far; above the pool's size once any were overwritten */
} level;

static bool can_subtract(const backend *device, const level *next) {
    return next->slots_used + next->nodes / 2 <= device->slots;
}

/* A level that fits the pool is one batch. Any other is built node by node, a poolful at a time. */
static gbt_status search_level(const training_job *job, backend *device, level *newest) {
    int32_t jobs = newest->subtract ? newest->nodes / 2 : newest->nodes;
    int64_t bins = job->layout->total_bins;
    histogram_batch batch = {.first_slot = newest->subtract ? (int32_t)newest->slots_used : 0,
                             .subtract = newest->subtract};
    for (; batch.first_job < jobs; batch.first_job += batch.jobs) {
        batch.jobs = min_i32(jobs - batch.first_job, device->slots);
        TRY(device->ops->build_histograms(device, &batch));
        TRY(comm_allreduce(job->comm, (int64_t *)(device->pool + batch.first_slot * bins),
                           2 * bins * batch.jobs, "summing histograms"));
        TRY(device->ops->find_splits(device, &batch));
    }
    newest->slots_used = batch.first_slot + jobs;
    return device->ops->expand_level(device);
}

static gbt_status size_next_level(const training_job *job, backend *device, level *next) {
    next->nodes = (int32_t)min_i64(2 * (int64_t)next->nodes, job->widest_level & ~1);
    int64_t bytes = (int64_t)sizeof(gradient_sum) * job->layout->total_bins * (next->nodes / 2);
    bool assume = device->ops->asynchronous && job->max_depth > 0 &&
                  next->nodes <= MOST_ASSUMED_NODES && can_subtract(device, next) &&
                  (comm_size(job->comm) == 1 || bytes <= MOST_ASSUMED_BYTES);
    if (!assume) {
        tree_state state;
        TRY(device->ops->read(device, &state, device->tree.state, sizeof state));
        next->nodes = state.node_count - state.level_start;
    }
    next->subtract = can_subtract(device, next);
    return GBT_OK;
}

gbt_status grow_tree(const training_job *job, backend *device, tree_request request, tree *result) {
    int32_t output = request.output;
    const backend_ops *ops = device->ops;
    *result = (tree){.output = output};
    TRY(ops->count_exponents(device, output));
    TRY(comm_allreduce(job->comm, device->census, CENSUS_WORDS, "scaling gradients"));
    TRY(ops->start_tree(device));
    TRY(comm_allreduce(job->comm, (int64_t *)&device->tree.nodes->total, 2, "summing gradients"));
    level newest = {.nodes = 1};
    for (int32_t depth = 1;; depth++) {
        TRY(search_level(job, device, &newest));
        if (depth == job->max_depth)
            break;
        TRY(size_next_level(job, device, &newest));
        if (newest.nodes == 0)
            break;
        TRY(ops->route_rows(device, newest.subtract));
    }
    TRY(ops->finish_tree(device));
    return harvest_tree(job->layout, device, result);
}
