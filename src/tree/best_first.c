/* Best-first growth, with a look ahead. */
#include "tree/grower.h"

void best_first_allocate(best_first *self, arena *memory) {
    self->queue.heap = ARENA_ARRAY(memory, waiting_leaf, (int64_t)self->most_splits + 1);
    self->preview.heap = ARENA_ARRAY(memory, waiting_leaf, (int64_t)self->most_splits + 1);
    self->taken = ARENA_ARRAY(memory, int32_t, self->most_splits);
    self->chosen = ARENA_ARRAY(memory, int32_t, self->most_splits);
}

static bool comes_before(waiting_leaf a, waiting_leaf b) {
    return outranks(a.gain, (uint64_t)a.number, b.gain, (uint64_t)b.number);
}

static void enqueue(const best_first *self, leaf_queue *queue, const growing_tree *grown,
                    int32_t node, int32_t number) {
    if (!grown->nodes[node].splits)
        return;
    waiting_leaf leaf = {self->by_gain ? node_gain(&grown->state->rules, &grown->nodes[node]) : 0,
                         number, node};
    int32_t at = queue->count++;
    for (; at > 0 && comes_before(leaf, queue->heap[(at - 1) / 2]); at = (at - 1) / 2)
        queue->heap[at] = queue->heap[(at - 1) / 2];
    queue->heap[at] = leaf;
}

/* Splits the best leaf and returns it. Its children join the queue if they are known. */
static int32_t take_best(const best_first *self, leaf_queue *queue, const growing_tree *grown) {
    int32_t node = queue->heap[0].node, at = 0;
    waiting_leaf moved = queue->heap[--queue->count];
    for (int32_t child = 1; child < queue->count; at = child, child = 2 * child + 1) {
        child +=
            child + 1 < queue->count && comes_before(queue->heap[child + 1], queue->heap[child]);
        if (!comes_before(queue->heap[child], moved))
            break;
        queue->heap[at] = queue->heap[child];
    }
    queue->heap[at] = moved;
    for (int32_t side = 0, left = grown->nodes[node].left; left && side < 2; side++)
        enqueue(self, queue, grown, left + side, 2 * queue->splits + 1 + side);
    queue->splits++;
    return node;
}

static bool has_turn(const best_first *self, const leaf_queue *queue) {
    return queue->count > 0 && queue->splits < self->most_splits;
}

/* Whether the best leaf's children are unknown, and could be split in their turn. */
static bool needs_children(const best_first *self, const leaf_queue *queue,
                           const growing_tree *grown) {
    const growing_node *node = &grown->nodes[queue->heap[0].node];
    return !node->left && node->depth + 1 != self->max_depth &&
           queue->splits + 1 < self->most_splits;
}

/* Plays the queue on as if the unknown children were worthless. The first choice is certain, and
 * the others are limited so that the certain ones to come still fit. Those by gain may be wasted,
 * so they take only part of that room: without any, each further leaf would need its own step. */
static int32_t look_ahead(best_first *self, const growing_tree *grown) {
    enum { RISKED_SHARE = 4 };
    leaf_queue *preview = &self->preview;
    *preview = (leaf_queue){preview->heap, self->queue.count, self->queue.splits};
    memcpy(preview->heap, self->queue.heap, (size_t)preview->count * sizeof *preview->heap);
    int32_t remaining = self->most_splits - preview->splits, count = 0;
    int32_t expanded = grown->state->node_count / 2;
    int32_t spare =
        EXPANSIONS_PER_SPLIT * self->most_splits - expanded - self->deferred - remaining;
    const int32_t others = self->by_gain ? spare / RISKED_SHARE : spare;
    while (has_turn(self, preview) && count <= others) {
        bool needed = needs_children(self, preview, grown);
        int32_t node = take_best(self, preview, grown);
        if (needed)
            self->chosen[count++] = node;
    }
    return count;
}

void best_first_start(best_first *self, const growing_tree *grown) {
    self->queue.count = self->queue.splits = self->deferred = 0;
    enqueue(self, &self->queue, grown, 0, 0);
}

int32_t best_first_choose(best_first *self, const growing_tree *grown, bool *last) {
    leaf_queue *queue = &self->queue;
    while (has_turn(self, queue) && !needs_children(self, queue, grown)) {
        int32_t node = take_best(self, queue, grown);
        self->taken[queue->splits - 1] = node;
        self->deferred += !grown->nodes[node].left;
    }
    *last = !has_turn(self, queue);
    if (!*last)
        return look_ahead(self, grown);
    int32_t count = 0;
    for (int32_t i = 0; i < queue->splits; i++)
        if (!grown->nodes[self->taken[i]].left)
            self->chosen[count++] = self->taken[i];
    return count;
}

bool best_first_prune(const best_first *self, const growing_tree *grown) {
    growing_node *nodes = grown->nodes;
    int32_t count = grown->state->node_count;
    for (int32_t id = 0; id < count; id++)
        nodes[id].splits = false;
    for (int32_t i = 0; i < self->queue.splits; i++)
        nodes[self->taken[i]].splits = true;
    for (int32_t id = 1; id < count; id++)
        if (!nodes[nodes[id].parent].splits)
            nodes[id].value = nodes[nodes[id].parent].value;
    return count > 2 * self->queue.splits + 1;
}
