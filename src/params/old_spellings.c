/* Restates the keys of XGBoost's former versions, and LightGBM's num_leaves, in those of today. */
#include "params/table.h"

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

#define IS(key, field) ((key)->offset == offsetof(params, field))

old_method old_method_of(const param *key, const char *text) {
    if (starts_with(text, IS(key, updater) ? "grow_gpu" : "gpu_"))
        return METHOD_GPU;
    const bool other = IS(key, updater) ? starts_with(text, "grow_") && !strstr(text, "refresh")
                                        : strcmp(text, "exact") == 0 || strcmp(text, "approx") == 0;
    return other ? METHOD_OTHER : METHOD_OURS;
}

static bool chooses_gpus(const params *self) {
    return (self->tree_method == METHOD_GPU || self->updater == METHOD_GPU) &&
           !params_is_set(self, "device");
}

static device_list chosen_gpus(const params *self) {
    const int32_t count = self->n_gpus < 0 ? 0 : max_i32(self->n_gpus, 1);
    device_list gpus = {.cuda = true,
                        .all = count == 0,
                        .numbered = count > 1 || (count == 1 && self->gpu_id >= 0),
                        .count = count};
    const int32_t first = min_i32(max_i32(self->gpu_id, 0), INT32_MAX - count);
    for (int32_t i = 0; i < count; i++)
        gpus.ordinals[i] = first + i;
    return gpus;
}

/* A depth that nobody chose mustn't keep a tree from the leaves that somebody did. */
static void apply_leaves(params *self) {
    enum { USUAL_DEPTH = 6 };
    if (!params_is_set(self, "max_leaves"))
        self->max_leaves = self->num_leaves;
    if (!params_is_set(self, "grow_policy"))
        self->grow_policy = self->num_leaves > 0 ? GROW_LOSSGUIDE : GROW_DEPTHWISE;
    const bool by_leaves = self->num_leaves > 0 || self->max_leaves > 1 << USUAL_DEPTH;
    if (!params_is_set(self, "max_depth"))
        self->max_depth = by_leaves ? 0 : USUAL_DEPTH;
    self->max_depth = max_i32(self->max_depth, 0);
}

void old_spellings_apply(params *self, const param *key) {
    const bool of_device =
        key->type == PARAM_METHOD || IS(key, gpu_id) || IS(key, n_gpus) || IS(key, device);
    if (of_device && !params_is_set(self, "device"))
        self->device = chooses_gpus(self) ? chosen_gpus(self) : (device_list){0};
    if ((IS(key, pred_margin) || IS(key, output)) && !params_is_set(self, "output"))
        self->output = self->pred_margin ? OUTPUT_MARGIN : OUTPUT_VALUE;
    if (IS(key, num_leaves) || IS(key, max_leaves) || IS(key, max_depth) || IS(key, grow_policy))
        apply_leaves(self);
}

gbt_status params_iteration_end(const params *self, int32_t parallel_trees, int32_t rounds,
                                int32_t *end) {
    *end = self->iteration_end;
    if (*end > 0 || self->ntree_limit == 0)
        return GBT_OK;
    if (self->ntree_limit < parallel_trees)
        return FAIL(GBT_ERROR_ARGUMENT, "ntree_limit=%d is less than a round, which has %d trees",
                    self->ntree_limit, parallel_trees);
    *end = min_i32(self->ntree_limit / parallel_trees, rounds);
    return GBT_OK;
}

const char *param_successor(const params *self, const param *key) {
    if (self->tree_method == METHOD_GPU ? IS(key, tree_method)
                                        : self->updater == METHOD_GPU && IS(key, updater))
        return "device";
    if (IS(key, pred_margin) && self->pred_margin)
        return "output";
    if (IS(key, num_leaves) && self->num_leaves > 0)
        return "max_leaves";
    return IS(key, ntree_limit) && self->ntree_limit > 0 ? "iteration_end" : NULL;
}

const char *param_notice(const params *self, const param *key) {
    const bool stands_for_another = param_successor(self, key) != NULL;
    if (!self->given[key - param_table])
        return NULL;
    if (IS(key, gpu_id) && self->gpu_id != -1 && !chooses_gpus(self))
        return "device=cuda:N chooses a GPU";
    if (IS(key, n_gpus) && self->n_gpus != 0 && !chooses_gpus(self))
        return "device=cuda:all uses every GPU";
    if (stands_for_another && IS(key, pred_margin))
        return params_is_set(self, "output") ? "output= chooses what to predict" : NULL;
    if (stands_for_another && IS(key, ntree_limit))
        return self->iteration_end > 0 ? "iteration_end chooses the rounds" : NULL;
    if (stands_for_another && IS(key, num_leaves))
        return NULL; /* it chooses the growth even where max_leaves overrides its number */
    if (stands_for_another)
        return chooses_gpus(self) ? NULL : "device= chooses where to run";
    if (key->type == PARAM_METHOD &&
        (IS(key, updater) ? self->updater : self->tree_method) != METHOD_OURS)
        return "gbt always uses histograms, which weigh every split of a column that has at most "
               "max_bin distinct values";
    return param_is_foreign(key) ? key->help : NULL;
}
