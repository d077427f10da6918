/* Plans the scores of a round, and refuses those that can't be had. */
#include "boost/train/run.h"

#include <stdio.h>

#include "loss/labels.h"

static gbt_status prepare_curves(const model *start, run_sets *sets, run_set *set,
                                 const metric *asked) {
    if (set->curves)
        return GBT_OK;
    set->curves = ARENA_ARRAY(&sets->memory, curve, start->outputs);
    if (!set->curves)
        return OUT_OF_MEMORY();
    bool defined = false;
    for (int32_t k = 0; k < start->outputs; k++) {
        set->curves[k] = curve_of(set->table, k, start->objective->labels == LABELS_CLASSES);
        defined |= curve_is_defined(&set->curves[k]);
    }
    if (!defined)
        return FAIL(GBT_ERROR_DATA,
                    "%s needs rows of two classes, and the set \"%s\" has only one; use a larger "
                    "set or another eval_metric",
                    asked->name, set->name);
    return GBT_OK;
}

static gbt_status prepare_queries(run_set *set, score_item *item) {
    const table *data = set->table;
    const metric *asked = item->metric;
    TRY(set_use_queries(set, asked->name));
    if (asked->id != METRIC_AUC && asked->id != METRIC_AUCPR) {
        item->divisor = set->query_weight;
        return GBT_OK;
    }
    exact_sum weight = {0};
    for (const int64_t *start = data->query_start; start < data->query_start + data->queries;
         start++)
        for (int64_t row = start[0] + 1; row < start[1]; row++)
            if (data->labels[row] != data->labels[row - 1]) {
                exact_add(&weight, row_weight(data->weights, row));
                break;
            }
    item->divisor = exact_value(&weight);
    if (item->divisor == 0)
        return FAIL(GBT_ERROR_DATA,
                    "%s needs a query whose labels differ, and the set \"%s\" has none; use "
                    "eval_metric=ndcg",
                    asked->name, set->name);
    return GBT_OK;
}

static gbt_status prepare_events(run_sets *sets, run_set *set, score_item *item) {
    for (int64_t row = 0; row < set->table->rows; row++)
        item->divisor += set->table->labels[row] > 0 ? row_weight(set->table->weights, row) : 0;
    if (item->divisor == 0)
        return FAIL(GBT_ERROR_DATA,
                    "cox-nloglik needs an event, and every time of the set \"%s\" is censored; an "
                    "event's label is positive",
                    set->name);
    return set_order_times(sets, set);
}

static score_scope scope_of(metric_id id, const objective *task, const table *data) {
    if (id == METRIC_AUC || id == METRIC_AUCPR)
        return data->queries > 0 && task->labels == LABELS_RELEVANCE ? OVER_QUERIES : OVER_CURVES;
    if (id == METRIC_NDCG || id == METRIC_MAP || id == METRIC_PRECISION)
        return OVER_QUERIES;
    return id == METRIC_COX ? OVER_EVENTS : OVER_ROWS;
}

static gbt_status prepare_item(const model *start, run_sets *sets, score_item *item) {
    run_set *set = &sets->items[item->set];
    char name[256];
    (void)snprintf(name, sizeof name, "the set \"%s\"", set->name);
    item->over = scope_of(item->metric->id, start->objective, set->table);
    TRY(check_metric_labels(item->metric, start->objective, item->over == OVER_QUERIES, set->table,
                            name));
    if (item->over == OVER_CURVES)
        return prepare_curves(start, sets, set, item->metric);
    if (item->over == OVER_QUERIES)
        return prepare_queries(set, item);
    return item->over == OVER_EVENTS ? prepare_events(sets, set, item) : GBT_OK;
}

static bool fits_model(const metric *asked, const model *start) {
    const objective *task = start->objective;
    if (asked->id == METRIC_COX)
        return task->id == OBJECTIVE_COX;
    if (asked->id == METRIC_LOGLOSS &&
        (task->link == LINK_SIGN || task->labels == LABELS_RELEVANCE || task->id == OBJECTIVE_COX))
        return false; /* these predict no probability */
    if (asked->id == METRIC_AUC || asked->id == METRIC_AUCPR)
        return metric_fits(asked, task->labels) && !objective_alphas(task, &start->loss);
    return metric_fits(asked, task->labels);
}

static gbt_status check_metric(const metric *asked, const model *start) {
    const objective *task = start->objective;
    if (!fits_model(asked, start))
        return FAIL(GBT_ERROR_ARGUMENT,
                    "eval_metric=%s doesn't fit objective=%s; use %s, or change the objective",
                    asked->name, task->name, task->default_metric);
    if (metric_kinds[asked->id].suffix == SUFFIX_TOP && start->outputs > 1)
        return FAIL(GBT_ERROR_ARGUMENT,
                    "eval_metric=%s ranks by one score, and the model has %d; use %s", asked->name,
                    start->outputs, task->default_metric);
    const alpha_list *alphas = metric_alphas(asked, &start->loss);
    if (alphas && alphas->count != 1 && alphas->count != start->outputs)
        return FAIL(GBT_ERROR_ARGUMENT,
                    "eval_metric=%s needs %s_alpha, with one value or one for each output, as in "
                    "%s_alpha=0.5",
                    asked->name, asked->name, asked->name);
    return GBT_OK;
}

static gbt_status choose_metrics(const params *settings, const model *start, metric_list *chosen) {
    *chosen = settings->eval_metric;
    if (chosen->count == 0 && !settings->disable_default_eval_metric)
        chosen->items[chosen->count++] = default_metric(start->objective, &start->loss);
    for (int32_t m = 0; m < chosen->count; m++)
        TRY(check_metric(&chosen->items[m], start));
    return GBT_OK;
}

static gbt_status choose_watched(const params *settings, const run_sets *sets, score_plan *plan) {
    const char *set = settings->early_stopping_set;
    const metric *wanted =
        settings->early_stopping_metric.name[0] ? &settings->early_stopping_metric : NULL;
    if (sets->count == 1)
        return FAIL(GBT_ERROR_ARGUMENT, "early_stopping_rounds needs a validation set; add "
                                        "'eval[NAME]=FILE' or valid_fraction=0.2");
    if (plan->count == 0)
        return FAIL(GBT_ERROR_ARGUMENT, "early_stopping_rounds needs a metric; set eval_metric, or "
                                        "leave disable_default_eval_metric out");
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
                    "early_stopping_metric=%s isn't measured; add it to eval_metric, or name one "
                    "that is, such as %s",
                    wanted->name, plan->items[0].metric->name);
    return FAIL(GBT_ERROR_ARGUMENT,
                "early_stopping_set=%s names no validation set; the last one is \"%s\"",
                set ? set : "", sets->items[sets->count - 1].name);
}

gbt_status plan_scores(const train_request *request, const model *start, run_sets *sets,
                       score_plan *plan) {
    const params *settings = request->params;
    metric_list *chosen = ARENA_ARRAY(&sets->memory, metric_list, 1);
    if (!chosen)
        return OUT_OF_MEMORY();
    TRY(choose_metrics(settings, start, chosen));
    *plan = (score_plan){
        .items = ARENA_ARRAY(&sets->memory, score_item, (int64_t)sets->count * chosen->count),
        .watched = -1};
    if (!plan->items)
        return OUT_OF_MEMORY();
    for (int32_t place = 1; place < sets->count + settings->eval_train; place++) {
        int32_t set = place % sets->count; /* the training set comes last */
        for (int32_t m = 0; m < chosen->count; m++) {
            score_item *item = &plan->items[plan->count++];
            *item = (score_item){.set = set, .metric = &chosen->items[m]};
            TRY(prepare_item(start, sets, item));
        }
    }
    bool watching = settings->early_stopping_rounds > 0 && !request->custom_metric;
    return watching ? choose_watched(settings, sets, plan) : GBT_OK;
}
