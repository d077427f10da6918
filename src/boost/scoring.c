/* Plans and measures the scores of a round. */
#include "boost/scoring.h"

static gbt_status prepare_curves(const model *start, run_sets *sets, run_set *set) {
    set->curves = ARENA_ARRAY(&sets->memory, auc_curve, start->outputs);
    if (!set->curves)
        return OUT_OF_MEMORY();
    const ranked_rows rows = {.count = (int32_t)set->table->rows,
                              .labels = set->table->labels,
                              .weights = set->table->weights};
    bool defined = false;
    for (int32_t k = 0; k < start->outputs; k++) {
        set->curves[k] = auc_curve_of(&rows, k, start->objective->labels == LABELS_CLASSES);
        defined |= auc_is_defined(&set->curves[k]);
    }
    if (!defined)
        return FAIL(GBT_ERROR_DATA,
                    "auc needs rows of two classes, and the set \"%s\" has only one; use a larger "
                    "set or another eval_metric",
                    set->name);
    return GBT_OK;
}

static gbt_status choose_metrics(const params *settings, const objective *task,
                                 metric_list *chosen) {
    *chosen = settings->eval_metric;
    if (chosen->count == 0)
        chosen->items[chosen->count++] = default_metric(task, &settings->loss);
    for (int32_t m = 0; m < chosen->count; m++)
        if (!metric_fits(&chosen->items[m], task->labels))
            return FAIL(GBT_ERROR_ARGUMENT,
                        "eval_metric=%s doesn't fit objective=%s; use %s, or change the objective",
                        chosen->items[m].name, task->name, task->default_metric);
    return GBT_OK;
}

static gbt_status choose_watched(const params *settings, const run_sets *sets, score_plan *plan) {
    const char *set = settings->early_stopping_set;
    const metric *wanted =
        settings->early_stopping_metric.name[0] ? &settings->early_stopping_metric : NULL;
    if (sets->count == 1)
        return FAIL(GBT_ERROR_ARGUMENT, "early_stopping_rounds needs a validation set; add "
                                        "eval[NAME]=FILE or valid_fraction=0.2");
    bool set_exists = false;
    for (int32_t i = 0; i < plan->count; i++) {
        const score_item *item = &plan->items[i];
        bool in_set = item->set > 0 && (!set || strcmp(set, sets->items[item->set].name) == 0);
        set_exists |= in_set;
        if (in_set && (!wanted || strcmp(wanted->name, item->metric->name) == 0))
            plan->watched = i;
    }
    if (plan->watched >= 0)
        return GBT_OK;
    if (set_exists && wanted)
        return FAIL(GBT_ERROR_ARGUMENT,
                    "early_stopping_metric=%s isn't measured; add it to eval_metric", wanted->name);
    return FAIL(GBT_ERROR_ARGUMENT,
                "early_stopping_set=%s names no validation set; the last one is \"%s\"",
                set ? set : "", sets->items[sets->count - 1].name);
}

gbt_status plan_scores(const params *settings, const model *start, run_sets *sets,
                       score_plan *plan) {
    metric_list *chosen = ARENA_ARRAY(&sets->memory, metric_list, 1);
    if (!chosen)
        return OUT_OF_MEMORY();
    TRY(choose_metrics(settings, start->objective, chosen));
    *plan = (score_plan){
        .items = ARENA_ARRAY(&sets->memory, score_item, (int64_t)sets->count * chosen->count),
        .watched = -1};
    if (!plan->items)
        return OUT_OF_MEMORY();
    for (int32_t place = 1; place < sets->count + settings->eval_train; place++) {
        int32_t set = place % sets->count; /* the training set comes last */
        for (int32_t m = 0; m < chosen->count; m++) {
            plan->items[plan->count++] = (score_item){set, &chosen->items[m]};
            if (chosen->items[m].id == METRIC_AUC)
                TRY(prepare_curves(start, sets, &sets->items[set]));
        }
    }
    return settings->early_stopping_rounds > 0 ? choose_watched(settings, sets, plan) : GBT_OK;
}

/* The backend's sum, over all ranks. */
static gbt_status collect_sum(const training_job *job, backend *device, double *value) {
    exact_sum sum;
    TRY(comm_allreduce(job->comm, (int64_t *)device->loss.sum, EXACT_WORDS, "summing a metric"));
    TRY(device->ops->read(device, &sum, device->loss.sum, sizeof sum));
    *value = exact_value(&sum);
    return GBT_OK;
}

/* With several classes, the mean of their areas, weighted by their rows. */
static gbt_status measure_auc(const training_job *job, backend *device, const run_set *set,
                              int32_t index, double *value) {
    double areas = 0, weight = 0;
    for (const auc_curve *curve = set->curves; curve < set->curves + job->loss.outputs; curve++) {
        if (!auc_is_defined(curve))
            continue;
        TRY(device->ops->loss->list_scores(device, index, curve->output));
        TRY(comm_allreduce(job->comm, (int64_t *)device->loss.entries, set->table->rows,
                           "gathering scores for AUC"));
        TRY(device->ops->loss->sum_area(device, index, curve));
        double terms, share = job->loss.outputs > 1 ? curve->positive_weight : 1;
        TRY(collect_sum(job, device, &terms));
        areas += share * auc_value(curve, terms);
        weight += share;
    }
    *value = areas / weight;
    return GBT_OK;
}

gbt_status measure(const training_job *job, backend *device, const run_sets *sets, score_item item,
                   double *value) {
    const run_set *set = &sets->items[item.set];
    if (item.metric->id == METRIC_AUC)
        return measure_auc(job, device, set, item.set, value);
    double terms;
    TRY(device->ops->loss->sum_metric(device, item.set, item.metric->id));
    TRY(collect_sum(job, device, &terms));
    *value = metric_value(item.metric->id, terms / set->weight);
    if (!isfinite(*value))
        return FAIL(
            GBT_ERROR_DATA,
            "%s-%s isn't finite, as predictions overflowed; scale the labels down or lower eta",
            set->name, item.metric->name);
    return GBT_OK;
}
