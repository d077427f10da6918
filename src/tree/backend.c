/* The buffers that both backends have for growing trees. */
#include "tree/backend.h"

#include "tree/grower.h"

/* The nodes at one depth list at most a category for each row. Unlimited trees get the room of very
 * deep ones. */
int32_t list_room_of(const training_job *job) {
    int64_t depths = job->max_depth > 0 ? job->max_depth : 256;
    return (int32_t)min_i64(
        min_i64((int64_t)job->most_nodes * job->list_size, depths * job->loss.sets[0].total_rows),
        INT32_MAX);
}

void backend_allocate(const training_job *job, backend_memory memory, backend *base) {
    base->tree = (growing_tree){.state = ROOM(memory, tree_state, 1),
                                .nodes = ROOM(memory, growing_node, job->most_nodes),
                                .lists = ROOM(memory, int32_t, list_room_of(job)),
                                .capacity = job->most_nodes,
                                .list_room = list_room_of(job)};
    base->exponents = ROOM(memory, int64_t, MAGNITUDE_CLASSES);
    base->chosen = ROOM(memory, int32_t, job->most_nodes / 2);
    base->pool.planes = histogram_planes_of(job);
    const int64_t bins = job->layout->total_bins - unpooled_bins(job);
    base->pool.sums =
        ROOM(memory, gradient_sum, unpooled_bins(job) + bins * job->slots * base->pool.planes);
    const int64_t leaves = most_refitted_leaves(job), rows = training_rows(job);
    if (leaves > 0)
        base->loss.scratch.refit = (refit_room){
            ROOM(memory, float, rows), ROOM(memory, float, rows),
            ROOM(memory, float, leaves *TRIALS), ROOM(memory, int64_t, leaves * TRIALS)};
    summing_allocate(job, memory, &base->shares);
}
