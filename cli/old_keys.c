/* Translates the old spellings of keys and values. */
#include "old_keys.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool starts_with(const setting *item, const char *start) {
    return item && strncmp(item->value, start, strlen(start)) == 0;
}

/* Today's key beats its old spelling, unless only the old one is an argument. */
static bool gives_way(const settings *keys, const setting *old, const char *todays_key) {
    const setting *todays = settings_find(keys, todays_key);
    return todays && (is_argument(todays) || !is_argument(old));
}

/* The key, if it is given and isn't at its default of `neutral`. */
static setting *find_active(const settings *keys, const char *key, int64_t neutral) {
    return settings_number(keys, key) != neutral ? settings_find(keys, key) : NULL;
}

static void set_idle(setting *item, const char *why) {
    if (item)
        item->idle = why;
}

static outcome choose_gpus(settings *keys, const char *place) {
    const int64_t first = settings_number(keys, "gpu_id"), count = settings_number(keys, "n_gpus");
    char device[1024] = "cuda";
    size_t used = strlen(device);
    if (count < 0)
        return settings_add(keys, "device", "cuda:all", place);
    for (int64_t i = 0; (first >= 0 || count > 1) && i < (count ? count : 1); i++)
        used += (size_t)snprintf(device + used, sizeof device - used, "%c%lld", i ? ',' : ':',
                                 (long long)(first > 0 ? first + i : i));
    return settings_add(keys, "device", device, place);
}

static outcome translate_method(settings *keys) {
    static const char only_histograms[] =
        "gbt always uses histograms, which weigh every split of a column that has at most max_bin "
        "distinct values";
    setting *method = settings_find(keys, "tree_method"), *updater = settings_find(keys, "updater");
    if (method && (strcmp(method->value, "exact") == 0 || strcmp(method->value, "approx") == 0))
        method->idle = only_histograms;
    if (starts_with(updater, "grow_") && !strstr(updater->value, "refresh"))
        updater->idle = only_histograms;
    setting *gpu = starts_with(method, "gpu_")        ? method
                   : starts_with(updater, "grow_gpu") ? updater
                                                      : NULL;
    if (gpu && !gives_way(keys, gpu, "device")) {
        free(gpu->value);
        gpu->value = NULL;
        return choose_gpus(keys, gpu->place);
    }
    set_idle(gpu, "device= chooses where to run");
    set_idle(find_active(keys, "gpu_id", -1), "device=cuda:N chooses a GPU");
    set_idle(find_active(keys, "n_gpus", 0), "device=cuda:all uses every GPU");
    return DONE;
}

static outcome translate_prediction(settings *keys) {
    setting *limit = find_active(keys, "ntree_limit", 0);
    setting *margin = find_active(keys, "pred_margin", 0);
    if (limit && gives_way(keys, limit, "iteration_end") && settings_number(keys, "iteration_end"))
        limit->idle = "iteration_end chooses the rounds";
    if (margin && gives_way(keys, margin, "output"))
        margin->idle = "output= chooses what to predict";
    return margin && !margin->idle ? settings_add(keys, "output", "margin", margin->place) : DONE;
}

outcome translate_old_keys(settings *keys) {
    STEP(translate_method(keys));
    return translate_prediction(keys);
}

outcome apply_tree_limit(job *call) {
    const setting *limit = find_active(&call->settings, "ntree_limit", 0);
    const gbt_model_facts *model = &call->report.model;
    if (!limit || limit->idle)
        return DONE;
    const int64_t rounds = settings_number(&call->settings, "ntree_limit") / model->parallel_trees;
    if (rounds == 0)
        return COMPLAIN(WRONG_CALL, "%sntree_limit=%s is less than a round, which has %lld trees",
                        limit->place, limit->value, (long long)model->parallel_trees);
    char end[32];
    snprintf(end, sizeof end, "%lld", (long long)(rounds < model->rounds ? rounds : model->rounds));
    return checked(gbt_params_set(call->params, "iteration_end", end));
}
