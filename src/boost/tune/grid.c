/* Splits lists of values, and counts through their combinations. */
#include <fnmatch.h>

#include "boost/tune/tune.h"

enum { MOST_COMBINATIONS = 100000 };

bool param_is_tunable(const param *key) {
    return param_shapes_model(key) && key->type != PARAM_TEXT && key->type != PARAM_ALPHAS &&
           key->type != PARAM_NUMBERS;
}

/* The metric that the combinations are compared by; NULL for the objective's own. */
static const char *watched_metric(const params *settings) {
    const metric_list *listed = &settings->eval_metric;
    if (settings->early_stopping_metric.name[0])
        return settings->early_stopping_metric.name;
    return listed->count > 0 ? listed->items[listed->count - 1].name : NULL;
}

/* Some keys of the loss also change how it is measured, so that the loosest value would win. */
static gbt_status check_comparable(const params *settings, const char *key) {
    static const struct {
        const char *key, *metrics, *steady; /* the second is a pattern of those that it changes */
    } yardsticks[] = {{"huber_slope", "*mphe*", "mae"},
                      {"tweedie_variance_power", "*tweedie-nloglik", "tweedie-nloglik@1.5"},
                      {"ndcg_exp_gain", "*ndcg*", "auc"},
                      {"lambdarank_num_pair_per_sample", "", "ndcg@10"},
                      {"lambdarank_pair_method", "", "ndcg@10"}};
    if (strcmp(key, "objective") == 0 || strcmp(key, "num_class") == 0)
        return FAIL(GBT_ERROR_ARGUMENT, "tune takes one %s, so that the scores are comparable",
                    key);
    const char *watched = watched_metric(settings);
    for (size_t i = 0; i < COUNT_OF(yardsticks); i++)
        if (strcmp(key, yardsticks[i].key) == 0 &&
            (!watched || fnmatch(yardsticks[i].metrics, watched, 0) == 0))
            return FAIL(GBT_ERROR_ARGUMENT,
                        "%s changes the metric too, so the scores couldn't be compared; go by one "
                        "that it leaves alone, such as eval_metric=%s",
                        key, yardsticks[i].steady);
    return GBT_OK;
}

static gbt_status add_axis(grid *self, gbt_candidates list) {
    if (!list.key || !list.values)
        return FAIL(GBT_ERROR_ARGUMENT, "a list to tune lacks its key or its values");
    grid_axis *axis = &self->axes[self->count++];
    TRY(param_find(list.key, &axis->key));
    const char *key = axis->key->name, *rest = list.values;
    if (!param_is_tunable(axis->key))
        return FAIL(GBT_ERROR_ARGUMENT,
                    "%s can't be tuned: only keys of the loss, the trees and the sampling can, "
                    "whose values have no commas",
                    key);
    for (const grid_axis *earlier = self->axes; earlier < axis; earlier++)
        if (earlier->key == axis->key)
            return FAIL(GBT_ERROR_ARGUMENT, "%s has two lists to tune; join them", key);
    TRY(check_comparable(&self->settings, key));
    do {
        size_t length;
        const char *value = take_item(&rest, ",", &length);
        TRY(string_list_add(&axis->values, value, length));
        TRY(params_set(&self->settings, key, axis->values.items[axis->values.count - 1]));
    } while (rest);
    if ((self->combinations *= axis->values.count) > MOST_COMBINATIONS)
        return FAIL(GBT_ERROR_ARGUMENT, "tune tries at most %d combinations", MOST_COMBINATIONS);
    return GBT_OK;
}

gbt_status grid_open(grid *self, const params *settings, const gbt_candidates *lists,
                     int64_t count) {
    if (count < 1 || !lists)
        return FAIL(GBT_ERROR_ARGUMENT,
                    "there is nothing to tune; list the values to try, as in max_depth=4,6,8");
    TRY(params_copy(settings, &self->settings));
    self->combinations = 1;
    self->axes = ALLOCATE_ZEROED(grid_axis, count);
    if (!self->axes)
        return OUT_OF_MEMORY();
    for (int64_t i = 0; i < count; i++)
        TRY(add_axis(self, lists[i]));
    return GBT_OK;
}

void grid_free(grid *self) {
    for (int64_t i = 0; i < self->count; i++)
        string_list_free(&self->axes[i].values);
    memory_free(self->axes);
    params_free(&self->settings);
}

gbt_status grid_choose(grid *self, int64_t combination, const char **values) {
    for (int64_t i = self->count - 1; i >= 0; i--) {
        const grid_axis *axis = &self->axes[i];
        values[i] = axis->values.items[combination % axis->values.count];
        combination /= axis->values.count;
        TRY(params_set(&self->settings, axis->key->name, values[i]));
    }
    return GBT_OK;
}
