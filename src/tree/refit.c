/* Gives a grown tree's leaves the weights that minimise the loss of their rows, for the losses
 * whose curvature is no guide to that (Friedman, "Greedy function approximation", 2001).
 *
 * The sum of a leaf's gradients rises with its weight, and is zero at the best one. Each pass over
 * the rows tries several weights for every leaf, and narrows down where that is. The trials are
 * spread evenly over the floats, not over the numbers, so the scale of the labels doesn't matter.
 * The sums are integers, so neither do the threads and ranks. */
#include "tree/grower.h"

/* Four passes find a weight within a tenth of itself, which is enough for a tree that takes only
 * part of the step. Eleven find the float. */
enum { ROUGH_PASSES = 4, EXACT_PASSES = 11 };

/* The floats between which a leaf's weight lies, by their float_order, and its sums at those. */
typedef struct bracket {
    uint32_t low, high;
    double low_sum, high_sum;
    double cover;
} bracket;

void refit_allocate(const training_job *job, arena *memory, refitting *self) {
    const int64_t leaves = most_refitted_leaves(job);
    *self = (refitting){.brackets = ARENA_ARRAY(memory, bracket, leaves),
                        .trials = ARENA_ARRAY(memory, float, leaves *TRIALS),
                        .sums = ARENA_ARRAY(memory, int64_t, leaves * TRIALS),
                        .nodes = ARENA_ARRAY(memory, refitted_node, leaves ? job->most_nodes : 0)};
}

/* A tree that is being refitted. */
typedef struct refit {
    const training_job *job;
    backend *device;
    const growing_tree *grown; /* the host's copy */
    const int32_t *splits;
    int32_t leaves;
    const refitting *room;
    loss_pass pass;
} refit;

static gbt_status pass_over_rows(refit *self, pass_kind kind) {
    self->pass.kind = kind;
    return self->device->ops->loss->run_pass(self->device, &self->pass);
}

/* Gives each leaf its number as its value, and adds the tree to margins of zero. A left child has
 * its parent's number, and so have the nodes that best-first growth has cut off. */
static gbt_status number_rows(refit *self) {
    growing_node *nodes = self->grown->nodes;
    const int32_t count = self->grown->state->node_count;
    for (int32_t id = 0; id < count; id++)
        nodes[id].value = 0;
    for (int32_t i = 1; i < self->leaves; i++)
        nodes[nodes[self->splits[i - 1]].left + 1].value = (float)i;
    for (int32_t id = 1; id < count; id++)
        if (nodes[id].value == 0)
            nodes[id].value = nodes[nodes[id].parent].value;
    backend *device = self->device;
    TRY(device->ops->write(device, device->tree.nodes, nodes, (size_t)count * sizeof *nodes));
    TRY(pass_over_rows(self, PASS_SET_MARGINS_ASIDE));
    return device->ops->add_leaves(device);
}

/* The first pass also tries both ends. */
static uint32_t trial_in(bracket range, bool first, uint64_t k) {
    const uint64_t width = range.high - range.low;
    return range.low +
           (uint32_t)(first ? width * k / (TRIALS - 1) : width * (k + 1) / (TRIALS + 1));
}

/* Where many weights are equally good, it keeps to the one nearest to zero. */
static bracket narrowed(bracket range, bool first, const int64_t *sums, double alpha) {
    bracket next = range;
    for (uint32_t k = 0; k < TRIALS; k++) {
        const uint32_t trial = trial_in(range, first, k);
        const bool negative = float_from_order(trial) < 0;
        const double sum = (double)sums[k] + (negative ? -alpha : alpha);
        if (sum > 0 || (sum == 0 && !negative))
            return (bracket){next.low, trial, next.low_sum, sum, range.cover};
        next.low = trial;
        next.low_sum = sum;
    }
    return next;
}

static gbt_status narrow_brackets(const refit *self, const trial_pass *pass, bool first) {
    backend *device = self->device;
    const refitting *room = self->room;
    const int64_t count = (int64_t)self->leaves * TRIALS;
    for (int64_t i = 0; i < count; i++)
        room->trials[i] =
            float_from_order(trial_in(room->brackets[i / TRIALS], first, (uint64_t)i % TRIALS));
    TRY(device->ops->write(device, pass->room.trials, room->trials, (size_t)count * sizeof(float)));
    TRY(device->ops->loss->sum_trials(device, pass));
    TRY(comm_allreduce(self->job->comm, pass->room.sums, count, "refitting leaves"));
    TRY(device->ops->read(device, room->sums, pass->room.sums, (size_t)count * sizeof(int64_t)));
    const double alpha = self->job->rules.alpha * pass->units / pass->loss.slope;
    for (int64_t leaf = 0; leaf < self->leaves; leaf++) {
        const int64_t *sums = room->sums + leaf * TRIALS;
        bracket *own = &room->brackets[leaf];
        if (first) /* from end to end, each row's term rises by twice its weight */
            own->cover = ((double)sums[TRIALS - 1] - (double)sums[0]) / (2 * pass->units);
        *own = narrowed(*own, first, sums, alpha);
    }
    return GBT_OK;
}

/* lambda shrinks it as it would the mean of the squared error. */
static double weight_in(bracket range, double lambda) {
    const double low = float_from_order(range.low), high = float_from_order(range.high);
    if (range.cover == 0 || (low < FLT_MIN && high > -FLT_MIN))
        return 0;
    const double share = range.low_sum / double_at_most(range.low_sum - range.high_sum, -DBL_MIN);
    return (low + (high - low) * double_at_most(double_at_least(share, 0), 1)) * range.cover /
           (range.cover + lambda);
}

static double within(weight_bounds bounds, double weight) {
    return double_at_most(double_at_least(weight, bounds.low), bounds.high);
}

/* A node that is split gets the mean weight of its children. Then bounds go down the tree, as they
 * do while it grows. */
static void weigh_nodes(const refit *self) {
    const growing_node *grown = self->grown->nodes;
    refitted_node *nodes = self->room->nodes;
    for (int32_t id = 0; id < self->grown->state->node_count; id++) {
        const bracket found = self->room->brackets[(int32_t)grown[id].value];
        nodes[id].weight = weight_in(found, self->grown->state->rules.lambda);
        nodes[id].cover = double_at_least(found.cover, FLT_MIN);
    }
    for (int32_t i = self->leaves - 2; i >= 0; i--) {
        refitted_node *node = &nodes[self->splits[i]],
                      *children = &nodes[grown[self->splits[i]].left];
        node->cover = children[0].cover + children[1].cover;
        node->weight =
            (children[0].cover * children[0].weight + children[1].cover * children[1].weight) /
            node->cover;
    }
    nodes->bounds = root_bounds(&self->job->rules);
    nodes->weight = within(nodes->bounds, nodes->weight);
    const int8_t *monotone = self->job->limits.monotone;
    for (int32_t i = 0; i < self->leaves - 1; i++) {
        const growing_node *parent = &grown[self->splits[i]];
        const weight_bounds bounds = nodes[self->splits[i]].bounds;
        refitted_node *children = &nodes[parent->left];
        const double middle =
            (within(bounds, children[0].weight) + within(bounds, children[1].weight)) / 2;
        for (int side = 0; side < 2; side++) {
            children[side].bounds =
                child_bounds(bounds, monotone ? monotone[parent->split.feature] : 0, side, middle);
            children[side].weight = within(children[side].bounds, children[side].weight);
        }
    }
}

/* Children come after their parents, so the last node to have a number is that leaf. */
static gbt_status add_values(refit *self) {
    growing_node *nodes = self->grown->nodes;
    const double eta = self->grown->state->rules.eta;
    for (int32_t i = 0; i < 2 * self->leaves - 1; i++) {
        const int32_t id = i == 0 ? 0 : nodes[self->splits[(i - 1) / 2]].left + (i - 1) % 2;
        const int32_t leaf = (int32_t)nodes[id].value;
        nodes[id].value = self->room->trials[leaf] =
            saturated_float(eta * self->room->nodes[id].weight);
    }
    TRY(self->device->ops->write(self->device, self->pass.scratch.refit.trials, self->room->trials,
                                 (size_t)self->leaves * sizeof(float)));
    return pass_over_rows(self, PASS_ADD_REFITTED);
}

gbt_status refit_leaves(const tree_stream *stream, round_request request, const int32_t *splits,
                        int32_t count) {
    const training_job *job = stream->job;
    backend *device = stream->device;
    const scored_rows *rows = device->loss.sets;
    const int32_t output = (int32_t)(stream->tree / request.parallel_trees);
    if (count >= 1 << FLT_MANT_DIG)
        return FAIL(GBT_ERROR_ARGUMENT, "a tree has too many leaves to refit; set max_leaves");
    refit self = {job,
                  device,
                  &stream->copy,
                  splits,
                  count + 1,
                  &job->grower->refit,
                  {.items = rows->count,
                   .rows = *rows,
                   .scratch = device->loss.scratch,
                   .output = output,
                   .begins_round = stream->tree % request.parallel_trees == 0}};
    TRY(number_rows(&self));
    const trial_pass pass = {device->loss.scratch.refit,
                             rows->count,
                             rows->margins + output * rows->count,
                             rows->weights,
                             self.leaves,
                             job->loss.corners[output],
                             fmin(0x1p60 / job->loss.weight, 0x1p49 / job->loss.most_weight)};
    for (int32_t leaf = 0; leaf < self.leaves; leaf++)
        self.room->brackets[leaf] =
            (bracket){float_order(-FLT_MAX), float_order(FLT_MAX), -1, 1, 0};
    for (int done = 0; done < (job->rules.eta > 0.5 ? EXACT_PASSES : ROUGH_PASSES); done++)
        TRY(narrow_brackets(&self, &pass, done == 0));
    weigh_nodes(&self);
    return add_values(&self);
}
