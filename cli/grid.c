/* Splits lists of values, and counts through their combinations. */
#include "grid.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

/* Those of the keys that shape a model whose one value may have commas, or is a list. */
static bool has_own_commas(const char *key) {
    return strstr(key, "_constraints") || strcmp(key, "base_score") == 0 ||
           strcmp(key, "quantile_alpha") == 0 || strcmp(key, "expectile_alpha") == 0;
}

/* These decide how labels are read, or how they are scored. */
static bool defines_the_task(const char *key) {
    return strcmp(key, "objective") == 0 || strcmp(key, "num_class") == 0;
}

/* The metric that the combinations are compared by; NULL for the objective's own. */
static const char *watched_metric(const settings *keys) {
    const char *last = NULL, *named = settings_text(keys, "early_stopping_metric");
    for (const setting *item = keys->items; item < keys->items + keys->count; item++)
        if (item->value && strcmp(item->key, "eval_metric") == 0)
            last = strrchr(item->value, ',') ? strrchr(item->value, ',') + 1 : item->value;
    return named ? named : last;
}

/* Some keys of the loss also change how it is measured, so that the loosest value would win. */
static outcome check_yardstick(const settings *keys, const setting *item) {
    static const struct {
        const char *key, *metrics, *steady; /* the second is a pattern of those that it changes */
    } yardsticks[] = {{"huber_slope", "*mphe*", "mae"},
                      {"tweedie_variance_power", "*tweedie-nloglik", "tweedie-nloglik@1.5"},
                      {"ndcg_exp_gain", "*ndcg*", "auc"},
                      {"lambdarank_num_pair_per_sample", "", "ndcg@10"},
                      {"lambdarank_pair_method", "", "ndcg@10"}};
    const char *metric = watched_metric(keys);
    for (size_t i = 0; i < sizeof yardsticks / sizeof *yardsticks; i++)
        if (strcmp(item->key, yardsticks[i].key) == 0 &&
            (!metric || fnmatch(yardsticks[i].metrics, metric, 0) == 0))
            return COMPLAIN(WRONG_CALL,
                            "%s%s changes the metric too, so the scores couldn't be compared; go "
                            "by one that it leaves alone, such as eval_metric=%s",
                            item->place, item->key, yardsticks[i].steady);
    return DONE;
}

outcome grid_mark(settings *keys) {
    for (setting *item = keys->items; item < keys->items + keys->count; item++) {
        gbt_key known;
        CALL(gbt_key_find(item->key, &known));
        item->is_list = item->value && strchr(item->value, ',') && shapes_model(&known) &&
                        !has_own_commas(item->key);
        if (item->is_list && defines_the_task(item->key))
            return COMPLAIN(WRONG_CALL, "%stune takes one %s, so that the scores are comparable",
                            item->place, item->key);
        if (item->is_list)
            STEP(check_yardstick(keys, item));
    }
    return DONE;
}

static int64_t count_values(const setting *item) {
    int64_t count = 1;
    for (const char *at = item->is_list ? item->value : ""; *at; at++)
        count += *at == ',';
    return count;
}

/* One that is too long comes out empty, which no key takes. */
static grid_value value_at(const setting *item, int64_t index) {
    const char *start = item->value;
    for (; index > 0; index--)
        start += strcspn(start, ",") + 1;
    start += strspn(start, " ");
    size_t length = strcspn(start, ",");
    while (length > 0 && start[length - 1] == ' ')
        length--;
    grid_value value = {""};
    if (length < sizeof value.text)
        memcpy(value.text, start, length);
    return value;
}

outcome grid_check(const settings *keys, gbt_params *params, int64_t *trials) {
    *trials = 1;
    for (const setting *item = keys->items; item < keys->items + keys->count; item++) {
        const int64_t count = count_values(item);
        if ((*trials *= count) > MOST_TRIALS)
            return COMPLAIN(WRONG_CALL, "tune tries at most %d combinations", MOST_TRIALS);
        for (int64_t i = 0; item->is_list && i < count; i++) {
            const grid_value value = value_at(item, i);
            if (gbt_params_set(params, item->key, value.text) != GBT_OK)
                return COMPLAIN(WRONG_CALL, "%s%s", item->place, gbt_last_error());
        }
    }
    if (*trials == 1)
        return COMPLAIN(WRONG_CALL,
                        "there is nothing to tune; list the values to try, as in max_depth=4,6,8");
    return DONE;
}

grid_value grid_pick(const settings *keys, const setting *item, int64_t trial) {
    for (const setting *later = item + 1; later < keys->items + keys->count; later++)
        trial /= count_values(later);
    return value_at(item, trial % count_values(item));
}
