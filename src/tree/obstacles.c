/* Finds what keeps a root from splitting, by searching it again under fewer rules. */
#include "tree/grower.h"

/* Those that users seldom set come first, so that of two explanations the other is given. */
typedef enum obstacle {
    LAMBDA,
    MIN_CHILD_WEIGHT,
    MAX_DELTA_STEP,
    MONOTONE,
    MIN_DATA_IN_LEAF,
    ALPHA,
    GAMMA,
    OBSTACLES
} obstacle;

enum { ALL_OBSTACLES = (1 << OBSTACLES) - 1 };

typedef struct trial {
    training_job *job;
    backend *device;
    int32_t round, output;
    double gain, hessian; /* of the root, in the latest search that split it */
    int64_t rows;         /* likewise */
} trial;

static double unless_lifted(double value, unsigned lifted, obstacle which) {
    return lifted >> which & 1 ? 0 : value;
}

/* `lifted` has a bit for each obstacle that this search is free of. */
static gbt_status try_without(trial *self, unsigned lifted, bool *splits) {
    const split_rules kept = self->job->rules;
    const int8_t **monotone = &self->device->tree.limits.monotone, *signs = *monotone;
    split_rules *rules = &self->job->rules;
    rules->lambda = unless_lifted(kept.lambda, lifted, LAMBDA);
    rules->min_child_weight = unless_lifted(kept.min_child_weight, lifted, MIN_CHILD_WEIGHT);
    rules->max_delta_step = unless_lifted(kept.max_delta_step, lifted, MAX_DELTA_STEP);
    rules->alpha = unless_lifted(kept.alpha, lifted, ALPHA);
    rules->gamma = unless_lifted(kept.gamma, lifted, GAMMA);
    if (lifted >> MIN_DATA_IN_LEAF & 1) /* rows are still counted, and every child has one */
        rules->min_data_in_leaf = min_i32(kept.min_data_in_leaf, 1);
    *monotone = lifted >> MONOTONE & 1 ? NULL : signs;
    growing_node root = {0};
    tree_state state;
    const gbt_status status =
        grow_root(self->job, self->device, self->round, self->output, &state, &root);
    *rules = kept;
    *monotone = signs;
    *splits = root.splits;
    if (root.splits) {
        self->gain = node_gain(&state.rules, &root);
        self->hessian = real_hessian(&state.rules, root.total.sum);
        self->rows = root.total.rows;
    }
    return status;
}

/* Leaves in `lifted` obstacles without which the root splits, and none that it can split with. */
static gbt_status find_obstacles(trial *self, unsigned *lifted) {
    bool splits = false;
    for (int32_t output = 0; !splits && output < self->job->loss.outputs; output++) {
        self->output = output;
        TRY(try_without(self, ALL_OBSTACLES, &splits));
    }
    *lifted = splits ? ALL_OBSTACLES : 0;
    for (int which = 0; *lifted && which < OBSTACLES; which++) {
        TRY(try_without(self, *lifted ^ 1U << which, &splits));
        *lifted ^= (unsigned)splits << which;
    }
    return GBT_OK;
}

static void describe(const trial *self, obstacle which, byte_buffer *text) {
    const split_rules *rules = &self->job->rules;
    switch (which) {
    case LAMBDA:
        buffer_format(text, "lambda=%g (the hessians of all rows add up to %.3g)", rules->lambda,
                      self->hessian);
        break;
    case MIN_CHILD_WEIGHT:
        buffer_format(text, "min_child_weight=%g (the hessians of all rows add up to %.3g)",
                      rules->min_child_weight, self->hessian);
        break;
    case MAX_DELTA_STEP:
        buffer_format(text, "max_delta_step=%g", rules->max_delta_step);
        break;
    case MONOTONE:
        buffer_format(text, "monotone_constraints");
        break;
    case MIN_DATA_IN_LEAF:
        buffer_format(text, "min_data_in_leaf=%d (there are %lld rows)", rules->min_data_in_leaf,
                      (long long)self->rows);
        break;
    case ALPHA:
        buffer_format(text, "alpha=%g", rules->alpha);
        break;
    default:
        buffer_format(text, "gamma=%g (the best gain is %.3g)", rules->gamma, self->gain);
    }
}

gbt_status grow_explain_no_split(training_job *job, backend *device, int32_t round,
                                 byte_buffer *text) {
    trial self = {.job = job, .device = device, .round = round};
    unsigned lifted = 0;
    if (job->layout->feature_count == 0) {
        buffer_add(text, "each feature has the same value in all rows");
        return GBT_OK;
    }
    if (job->limits_leaves && job->most_nodes == 1) {
        buffer_add(text, "max_leaves=1 allows no split");
        return GBT_OK;
    }
    TRY(find_obstacles(&self, &lifted));
    const column_sampler *columns = &job->grower->columns;
    if (!lifted && (job->samples_rows || columns->in_node < job->layout->feature_count))
        buffer_add(text, "no split lowered the loss on the sampled rows and features; raise "
                         "subsample or the colsample parameters");
    else if (!lifted)
        buffer_add(text, "no single split of any feature lowers the loss");
    for (int which = 0, named = 0; which < OBSTACLES; which++)
        if (lifted >> which & 1) {
            buffer_add(text, named++ ? " and " : "what prevented it is ");
            describe(&self, which, text);
        }
    return GBT_OK;
}
