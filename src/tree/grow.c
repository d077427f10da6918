/* The growth loop. A tree grows in steps that each end with work queued, so that the trees on other
 * streams can take theirs before it waits for that. */
#include "tree/grower.h"

/* An asynchronous backend isn't asked how many nodes a level has while assuming the most is cheap:
 * up to this many nodes unless a full tree fits the pool, and this many bytes summed over ranks. */
enum { MOST_ASSUMED_NODES = 2048, MOST_ASSUMED_BYTES = 32 << 20, MOST_SPARSE_BYTES = 4 << 20 };

int32_t grow_least_nodes(const training_job *job) {
    enum { DEPTH_12 = 8191 };
    return job->limits_leaves ? job->most_nodes : min_i32(job->most_nodes, DEPTH_12);
}

gbt_status grow_agree(training_job *job) {
    typedef struct terms {
        int32_t most_nodes, slots, streams, batch_jobs, sums, queued, paged;
    } terms;
    const int32_t ranks = comm_size(job->comm);
    terms own = {job->most_nodes,    job->slots,  job->streams,      summing_batch_jobs(job),
                 (int32_t)job->sums, job->queued, job->page_rows > 0},
          *all = ALLOCATE(terms, ranks);
    if (!all)
        return OUT_OF_MEMORY();
    gbt_status status =
        comm_allgather(job->comm, &own, all, sizeof own, "sizing the histogram pool");
    for (int32_t rank = 0; status == GBT_OK && rank < ranks; rank++) {
        job->most_nodes = min_i32(job->most_nodes, all[rank].most_nodes);
        job->slots = min_i32(job->slots, all[rank].slots);
        job->batch_jobs = max_i32(job->batch_jobs, all[rank].batch_jobs);
        job->streams = min_i32(job->streams, all[rank].streams);
        job->any_pages |= all[rank].paged;
        job->queued &= all[rank].queued;
        if (all[rank].sums != own.sums)
            job->sums = SUMS_ALLREDUCE;
    }
    memory_free(all);
    return status;
}

static bool can_subtract(const training_job *job, const level *next) {
    return next->slots_used + next->nodes / 2 <= job->slots && takes_path(PATH_SUBTRACTION);
}

static gbt_status check_state(const tree_stream *self) {
    if (self->state.not_finite)
        return FAIL(GBT_ERROR_DATA, "a gradient overflowed the range of a float; scale the labels "
                                    "or weights down, or lower eta");
    if (self->state.overgrown)
        return FAIL(GBT_ERROR_MEMORY,
                    "a tree outgrew the %d nodes that there is memory for; lower max_depth, set "
                    "max_leaves, raise min_child_weight, or allow more memory",
                    self->job->most_nodes);
    if (self->state.listed > self->device->tree.list_room)
        return FAIL(
            GBT_ERROR_MEMORY,
            "a tree's splits list over %d categories; lower max_cat_threshold, or set max_depth",
            self->device->tree.list_room);
    return GBT_OK;
}

static gbt_status read_state(tree_stream *self) {
    backend *device = self->device;
    return device->ops->read(device, &self->state, device->tree.state, sizeof self->state);
}

/* What the host needs next: the nodes that it hasn't seen, or all of a complete tree. */
static tree_part wanted_part(const tree_stream *self) {
    const level *newest = &self->newest;
    if (newest->nodes > 0)
        return (tree_part){self->seen, newest->end - self->seen, 0};
    const int64_t listed = (int64_t)newest->end * self->job->list_size;
    return (tree_part){0, newest->end, (int32_t)min_i64(listed, self->device->tree.list_room)};
}

static gbt_status post_tree(const tree_stream *self) {
    const queue_ops *queue = self->device->ops->queue;
    return queue ? queue->post_tree(self->device, wanted_part(self)) : GBT_OK;
}

/* Brings that part into the copy: what was posted, and then the rest. */
static gbt_status receive_tree(tree_stream *self, bool complete) {
    backend *device = self->device;
    const backend_ops *ops = device->ops;
    const growing_tree *copy = &self->copy;
    tree_part arrived = {complete ? 0 : self->seen, 0, 0};
    TRY(ops->queue ? ops->queue->receive_tree(device, copy, &arrived) : read_state(self));
    TRY(check_state(self));
    const int32_t next = arrived.first_node + arrived.nodes;
    if (next < self->state.node_count)
        TRY(ops->read(device, copy->nodes + next, device->tree.nodes + next,
                      (size_t)(self->state.node_count - next) * sizeof(growing_node)));
    if (!complete || arrived.listed == self->state.listed)
        return GBT_OK;
    return ops->read(device, copy->lists + arrived.listed, device->tree.lists + arrived.listed,
                     (size_t)(self->state.listed - arrived.listed) * sizeof(int32_t));
}

/* The level after the newest, if that is full and all its nodes split. */
static level next_full_level(const tree_stream *self) {
    const int32_t most_nodes = self->job->most_nodes;
    level next = self->newest;
    next.nodes = (int32_t)min_i64(2 * (int64_t)next.nodes, (most_nodes / 2 + 1) & ~1);
    next.end = (int32_t)min_i64((int64_t)next.end + next.nodes, most_nodes);
    return next;
}

static bool may_assume(const tree_stream *self, level next) {
    const training_job *job = self->job;
    const int64_t bytes = next.nodes / 2 * histogram_bytes(job, self->device->pool.bins);
    const bool all_fits =
        job->max_depth > 0 && job->max_depth < 32 && (1L << job->max_depth) / 2 <= job->slots;
    return job->queued && can_subtract(job, &next) &&
           (all_fits || next.nodes <= MOST_ASSUMED_NODES) &&
           (comm_size(job->comm) == 1 ||
            bytes <= (self->sparse ? MOST_SPARSE_BYTES : MOST_ASSUMED_BYTES));
}

/* Under a limit on leaves, the host picks the nodes to expand. But while there is room for full
 * levels it would pick them all, and needn't wait to see them. */
static bool host_chooses(const tree_stream *self) {
    if (!self->job->limits_leaves)
        return false;
    const level next = next_full_level(self);
    return self->seen > 0 || self->newest.nodes > self->order.most_splits / 2 ||
           next.depth + 1 == self->job->max_depth || !may_assume(self, next);
}

static gbt_status sum_aside(const tree_stream *self, const histogram_batch *batch) {
    const queue_ops *queue = self->device->ops->queue;
    TRY(queue->aside(self->device));
    const gbt_status status = sum_and_search(self->job, self->device, batch);
    queue->back(self->device);
    return status;
}

/* A level that doesn't fit the pool is built node by node. Its batches take the same slots again,
 * and so do those of the last level, as nothing is derived from them, unless they overlap. */
static gbt_status search_level(tree_stream *self) {
    const training_job *job = self->job;
    backend *device = self->device;
    level *newest = &self->newest;
    const int32_t jobs = newest->subtract ? newest->nodes / 2 : newest->nodes;
    const int32_t first_slot = newest->subtract ? (int32_t)newest->slots_used : 0;
    const int32_t overlaps = jobs <= job->slots ? summing_overlaps(job, device, jobs) : 1;
    const bool last = !job->limits_leaves && newest->depth + 1 == job->max_depth;
    const bool kept = jobs <= job->slots && (!last || overlaps > 1);
    const int32_t most_jobs =
        min_i32((int32_t)divide_up(jobs, overlaps), min_i32(job->batch_jobs, job->slots));
    histogram_batch batch = {.subtract = newest->subtract};
    for (; batch.first_job < jobs; batch.first_job += batch.jobs) {
        batch.jobs = min_i32(jobs - batch.first_job, most_jobs);
        batch.first_slot = first_slot + (kept ? batch.first_job : 0);
        TRY(device->ops->build_histograms(device, &batch));
        TRY(overlaps > 1 ? sum_aside(self, &batch) : sum_and_search(job, device, &batch));
    }
    newest->slots_used = first_slot + jobs;
    if (overlaps > 1)
        TRY(device->ops->queue->rejoin(device));
    return host_chooses(self) ? post_tree(self) : GBT_OK;
}

static void note_level(tree_stream *self) {
    self->newest.nodes = self->state.node_count - self->state.level_start;
    self->newest.end = self->state.node_count;
}

/* Sums are packed once the host has seen the top of the tree. That is posted a level ahead, so the
 * device has work while the host waits for it. */
static gbt_status post_preview(tree_stream *self) {
    self->previewed = !self->job->limits_leaves && !self->device->shares.g_bits &&
                      self->newest.nodes > 0 && self->newest.depth + 2 != self->job->max_depth &&
                      summing_wants_bounds(self->job, self->device, self->newest.nodes);
    return self->previewed ? post_tree(self) : GBT_OK;
}

/* Expands every node of the newest level that splits. */
static gbt_status expand_all(tree_stream *self) {
    const training_job *job = self->job;
    level *newest = &self->newest;
    if (self->previewed) {
        TRY(receive_tree(self, false));
        summing_bound(self->device, &self->copy);
        note_level(self);
    }
    TRY(self->device->ops->expand_nodes(self->device, (expansion){NULL, 0}));
    *newest = next_full_level(self);
    if (newest->depth + 1 == job->max_depth)
        newest->nodes = 0;
    const bool bounded = job->max_depth > 0 || job->limits_leaves;
    if (newest->nodes > 0 && !(bounded && may_assume(self, *newest))) {
        TRY(read_state(self));
        TRY(check_state(self));
        note_level(self);
    }
    return post_preview(self);
}

/* Expands the leaves, of any level, that best-first growth has come to. */
static gbt_status expand_best(tree_stream *self) {
    backend *device = self->device;
    level *newest = &self->newest;
    TRY(receive_tree(self, false));
    if (self->seen == 0)
        best_first_start(&self->order, &self->copy);
    self->seen = self->state.node_count;
    if (summing_wants_bounds(self->job, device, self->job->slots))
        summing_bound(device, &self->copy);
    bool last;
    int32_t count = best_first_choose(&self->order, &self->copy, &last);
    for (int32_t i = 0; i < count; i++)
        self->copy.nodes[self->order.chosen[i]].left = self->state.node_count + 2 * i;
    TRY(device->ops->write(device, device->chosen, self->order.chosen,
                           (size_t)count * sizeof(int32_t)));
    if (newest->depth > 0 && !newest->subtract)
        newest->slots_used = INT32_MAX; /* older leaves have lost their histograms */
    newest->nodes = last ? 0 : 2 * count;
    newest->end = min_i32(self->seen + 2 * count, self->job->most_nodes);
    return device->ops->expand_nodes(device, (expansion){device->chosen, count});
}

static gbt_status scale_gradients(const tree_stream *self, round_request request) {
    TRY(plan_tree(self->job, self->device, request, self->tree));
    TRY(self->device->ops->count_exponents(self->device));
    return comm_allreduce(self->job->comm, self->device->exponents, EXPONENT_WORDS,
                          "scaling gradients");
}

static const histogram_batch root_batch = {.jobs = 1};

/* This needs no other rank. */
static gbt_status build_root(const tree_stream *self) {
    TRY(self->device->ops->start_tree(self->device));
    return self->device->ops->build_histograms(self->device, &root_batch);
}

static gbt_status search_root(tree_stream *self) {
    backend *device = self->device;
    self->newest = (level){.nodes = 1, .end = 1, .slots_used = 1};
    self->seen = 0;
    TRY(comm_allreduce(self->job->comm, (int64_t *)&device->tree.nodes->total, STATS_WORDS,
                       "summing gradients"));
    return sum_and_search(self->job, device, &root_batch);
}

gbt_status grow_root(const training_job *job, backend *device, int32_t round, int32_t output,
                     tree_state *state, growing_node *root) {
    tree_stream self = {.job = job, .device = device, .tree = output};
    job->grower->ran_ahead = false;
    TRY(scale_gradients(&self, (round_request){round, 1, 1, false, job->loss.corners != NULL}));
    TRY(build_root(&self));
    TRY(search_root(&self));
    TRY(device->ops->read(device, state, device->tree.state, sizeof *state));
    return device->ops->read(device, root, device->tree.nodes, sizeof *root);
}

/* Whether the next round's root can be built before this round's only tree is waited for, which
 * keeps the device busy while the host turns round. That overwrites the tree, so all of it must
 * fit one post. */
static bool can_run_ahead(const tree_stream *self, round_request request) {
    const training_job *job = self->job;
    const tree_part part = wanted_part(self);
    return request.followed && job->queued && gradients_follow_margins(job) &&
           !job->limits_leaves && part.nodes <= MOST_POSTED_NODES &&
           part.listed <= MOST_POSTED_CATEGORIES;
}

/* The tree is posted behind the one sum that the root needs, so that none is pending once it has
 * arrived. Other jobs, and exchanges among workers, may then use the GPUs. */
static gbt_status run_ahead(const tree_stream *self, round_request request) {
    TRY(self->device->ops->add_leaves(self->device));
    request.round++;
    TRY(scale_gradients(self, request));
    TRY(post_tree(self));
    self->job->grower->ran_ahead = true;
    return build_root(self);
}

/* Unless it may have to be pruned or refitted, a complete tree is added to the margins while it
 * travels. */
static gbt_status grow_level(tree_stream *self, round_request request) {
    const bool limits_leaves = self->job->limits_leaves;
    level *newest = &self->newest;
    TRY(host_chooses(self) ? expand_best(self) : expand_all(self));
    if (newest->nodes == 0 && can_run_ahead(self, request))
        return run_ahead(self, request);
    if (newest->nodes == 0) {
        TRY(post_tree(self));
        return limits_leaves || request.refits ? GBT_OK
                                               : self->device->ops->add_leaves(self->device);
    }
    newest->depth++;
    newest->subtract = can_subtract(self->job, newest);
    TRY(self->device->ops->route_rows(self->device));
    return search_level(self);
}

typedef struct growing_round {
    round_request request;
    tree *trees;
    int64_t count;
    int64_t begun; /* the trees of the outputs that streams have taken */
    /* A rank without memory for one of them goes on to the round's end, as the others count on its
     * sums until then. */
    gbt_status kept;
} growing_round;

static gbt_status finish_tree(tree_stream *self, growing_round *round) {
    const training_job *job = self->job;
    backend *device = self->device;
    const growing_tree *copy = &self->copy;
    TRY(receive_tree(self, true));
    self->sparse = self->state.node_count < job->most_nodes / 4;
    int32_t count = self->state.node_count / 2, *splits = job->grower->splits;
    if (job->limits_leaves) {
        if (best_first_prune(&self->order, copy))
            TRY(device->ops->write(device, device->tree.nodes, copy->nodes,
                                   (size_t)self->state.node_count * sizeof(growing_node)));
        count = self->order.queue.splits;
        splits = self->order.taken;
    } else {
        for (int32_t i = 0; i < count; i++)
            splits[i] = copy->nodes[2 * i + 1].parent;
    }
    if (round->request.refits)
        TRY(refit_leaves(self, round->request, splits, count));
    else if (job->limits_leaves)
        TRY(device->ops->add_leaves(device));
    const refitted_node *refitted = round->request.refits ? job->grower->refit.nodes : NULL;
    tree *result = &round->trees[self->tree];
    if (round->kept == GBT_OK)
        round->kept = finalize_tree(job, copy, splits, count, refitted, result);
    if (round->kept == GBT_OK)
        round->kept = tree_store_keep(job->finished, result);
    return GBT_OK;
}

/* The trees of one output add to the same margins, so one stream grows them in their order. */
static gbt_status step_stream(tree_stream *self, growing_round *round) {
    const int32_t parallel = round->request.parallel_trees;
    if (self->device->ops->queue)
        self->device->ops->queue->take_sums(self->device);
    if (self->tree >= 0 && self->newest.nodes > 0)
        return grow_level(self, round->request);
    if (self->tree >= 0)
        TRY(finish_tree(self, round));
    if (++self->tree % parallel == 0) {
        self->tree = round->begun < round->count ? round->begun : -1;
        round->begun += parallel;
    }
    if (self->tree < 0)
        return GBT_OK;
    round->trees[self->tree].output = (int32_t)(self->tree / parallel);
    if (!self->job->grower->ran_ahead) {
        TRY(scale_gradients(self, round->request));
        TRY(build_root(self));
    }
    self->job->grower->ran_ahead = false;
    TRY(search_root(self));
    return host_chooses(self) ? post_tree(self) : GBT_OK;
}

gbt_status grow_round(const training_job *job, backend *device, round_request request,
                      tree *trees) {
    tree_stream *const streams = job->grower->streams, *end = streams;
    growing_round round = {request, trees,
                           .count = (int64_t)job->loss.outputs * request.parallel_trees};
    const bool forks = device->next_stream;
    for (backend *next = device; next; next = next->next_stream, end++) {
        end->job = job;
        end->device = next;
        end->tree = -1;
    }
    if (forks)
        TRY(device->ops->queue->fork_streams(device));
    for (bool busy = true; busy;) {
        busy = false;
        for (tree_stream *stream = end; stream > streams;) {
            stream--; /* the first comes last, so that nothing but the fork orders the others */
            TRY(step_stream(stream, &round));
            busy |= stream->tree >= 0;
        }
    }
    if (forks)
        TRY(device->ops->queue->join_streams(device));
    return round.kept;
}
