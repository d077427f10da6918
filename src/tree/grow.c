/* The growth loop. */
#include "tree/grower.h"
#include "tree/harvest.h"
#include "tree/summing.h"

/* An asynchronous backend isn't asked how many nodes a level has while assuming the most is cheap:
 * up to this many nodes, and this many bytes sent to other ranks. */
enum { MOST_ASSUMED_NODES = 2048, MOST_ASSUMED_BYTES = 4 << 20 };

int32_t grow_least_nodes(const training_job *job) {
    enum { DEPTH_12 = 8191 };
    return job->grower->limits_leaves ? job->most_nodes : min_i32(job->most_nodes, DEPTH_12);
}

gbt_status grow_agree(training_job *job) {
    typedef struct terms {
        int32_t most_nodes, slots, sums, queued;
    } terms;
    const int32_t ranks = comm_size(job->comm);
    terms own = {job->most_nodes, job->slots, (int32_t)job->sums, job->queued},
          *all = ALLOCATE(terms, ranks);
    if (!all)
        return OUT_OF_MEMORY();
    gbt_status status =
        comm_allgather(job->comm, &own, all, sizeof own, "sizing the histogram pool");
    for (int32_t rank = 0; status == GBT_OK && rank < ranks; rank++) {
        job->most_nodes = min_i32(job->most_nodes, all[rank].most_nodes);
        job->slots = min_i32(job->slots, all[rank].slots);
        job->queued &= all[rank].queued;
        if (all[rank].sums != own.sums)
            job->sums = SUMS_ALLREDUCE;
    }
    memory_free(all);
    return status;
}

/* The newest level, as the host knows it. */
typedef struct level {
    int32_t nodes; /* or a bound on them; 0 when the tree is complete */
    int32_t depth; /* the levels before it */
    bool subtract;
    int64_t slots_used; /* by the levels so far; above the pool's size once any were overwritten */
} level;

static bool can_subtract(const training_job *job, const level *next) {
    return next->slots_used + next->nodes / 2 <= job->slots;
}

/* A level that fits the pool is one batch. Any other is built node by node, a poolful at a time. */
static gbt_status search_level(const training_job *job, backend *device, level *newest) {
    int32_t jobs = newest->subtract ? newest->nodes / 2 : newest->nodes;
    histogram_batch batch = {.first_slot = newest->subtract ? (int32_t)newest->slots_used : 0,
                             .subtract = newest->subtract};
    for (; batch.first_job < jobs; batch.first_job += batch.jobs) {
        batch.jobs = min_i32(jobs - batch.first_job, job->slots);
        TRY(device->ops->build_histograms(device, &batch));
        TRY(sum_and_search(job, device, &batch));
    }
    newest->slots_used = batch.first_slot + jobs;
    return GBT_OK;
}

static gbt_status read_state(const training_job *job, backend *device) {
    tree_state *state = &job->grower->state;
    TRY(device->ops->read(device, state, device->tree.state, sizeof *state));
    if (state->not_finite)
        return FAIL(GBT_ERROR_DATA, "a gradient overflowed the range of a float; scale the labels "
                                    "or weights down, or lower eta");
    if (state->overgrown)
        return FAIL(GBT_ERROR_MEMORY,
                    "a tree outgrew the %d nodes that there is memory for; lower max_depth, set "
                    "max_leaves, raise min_child_weight, or allow more memory",
                    job->most_nodes);
    if (state->listed > device->tree.list_room)
        return FAIL(
            GBT_ERROR_MEMORY,
            "a tree's splits list over %d categories; lower max_cat_threshold, or set max_depth",
            device->tree.list_room);
    return GBT_OK;
}

static gbt_status read_nodes(const training_job *job, backend *device, int32_t first) {
    const growing_tree *copy = &job->grower->copy;
    return device->ops->read(device, copy->nodes + first, device->tree.nodes + first,
                             (size_t)(copy->state->node_count - first) * sizeof(growing_node));
}

/* Expands every node of the newest level that splits. */
static gbt_status expand_all(const training_job *job, backend *device, level *newest) {
    TRY(device->ops->expand_nodes(device, (expansion){NULL, 0}));
    bool last = newest->depth + 1 == job->max_depth;
    newest->nodes =
        last ? 0 : (int32_t)min_i64(2 * (int64_t)newest->nodes, (job->most_nodes / 2 + 1) & ~1);
    int64_t bytes = newest->nodes / 2 * histogram_bytes(job, device->pool.bins);
    if (last ||
        (job->queued && job->max_depth > 0 && newest->nodes <= MOST_ASSUMED_NODES &&
         can_subtract(job, newest) && (comm_size(job->comm) == 1 || bytes <= MOST_ASSUMED_BYTES)))
        return GBT_OK;
    TRY(read_state(job, device));
    newest->nodes = job->grower->state.node_count - job->grower->state.level_start;
    return GBT_OK;
}

/* Expands the leaves, of any level, that best-first growth has come to. */
static gbt_status expand_best(const training_job *job, backend *device, level *newest) {
    grower *self = job->grower;
    TRY(read_state(job, device));
    TRY(read_nodes(job, device, self->state.level_start));
    /* A step costs a GPU a pass over all rows, and the CPU only those of the expanded nodes. */
    self->order.foresight = job->queued || !self->order.by_gain ? 1 : 0.5;
    bool last;
    int32_t count = best_first_choose(&self->order, &self->copy, &last);
    for (int32_t i = 0; i < count; i++)
        self->copy.nodes[self->order.chosen[i]].left = self->state.node_count + 2 * i;
    TRY(device->ops->write(device, device->chosen, self->order.chosen,
                           (size_t)count * sizeof(int32_t)));
    if (newest->depth > 0 && !newest->subtract)
        newest->slots_used = INT32_MAX; /* older leaves have lost their histograms */
    newest->nodes = last ? 0 : 2 * count;
    return device->ops->expand_nodes(device, (expansion){device->chosen, count});
}

static gbt_status read_tree(const training_job *job, backend *device) {
    const growing_tree *copy = &job->grower->copy;
    TRY(read_state(job, device));
    TRY(read_nodes(job, device, 0));
    return device->ops->read(device, copy->lists, device->tree.lists,
                             (size_t)copy->state->listed * sizeof(int32_t));
}

static gbt_status finish_tree(const training_job *job, backend *device, tree *result) {
    grower *self = job->grower;
    const growing_tree *copy = &self->copy;
    TRY(read_tree(job, device));
    if (self->limits_leaves && best_first_prune(&self->order, copy))
        TRY(device->ops->write(device, device->tree.nodes, copy->nodes,
                               (size_t)self->state.node_count * sizeof(growing_node)));
    TRY(device->ops->add_leaves(device));
    if (self->limits_leaves)
        return harvest_tree(job->layout, copy, self->order.taken, self->order.queue.splits, result);
    int32_t count = self->state.node_count / 2;
    for (int32_t i = 0; i < count; i++)
        self->splits[i] = copy->nodes[2 * i + 1].parent;
    return harvest_tree(job->layout, copy, self->splits, count, result);
}

gbt_status grow_tree(const training_job *job, backend *device, tree_request request, tree *result) {
    const backend_ops *ops = device->ops;
    *result = (tree){.output = request.output};
    TRY(plan_tree(job, device, request));
    TRY(ops->count_exponents(device));
    TRY(comm_allreduce(job->comm, device->census, CENSUS_WORDS, "scaling gradients"));
    TRY(ops->start_tree(device));
    TRY(comm_allreduce(job->comm, (int64_t *)&device->tree.nodes->total, TALLY_WORDS,
                       "summing gradients"));
    for (level newest = {.nodes = 1};; newest.depth++) {
        TRY(search_level(job, device, &newest));
        TRY(job->grower->limits_leaves ? expand_best(job, device, &newest)
                                       : expand_all(job, device, &newest));
        if (newest.nodes == 0)
            return finish_tree(job, device, result);
        newest.subtract = can_subtract(job, &newest);
        TRY(ops->route_rows(device, newest.subtract));
    }
}
