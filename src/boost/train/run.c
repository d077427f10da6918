/* Prepares a training run. */
#include "boost/train/trainer.h"

#include "data/binned.h"
#include "data/knots.h"
#include "data/missing.h"
#include "loss/labels.h"

static gbt_status count_margins(const params *settings, const table *data, int32_t *outputs) {
    const objective *task = params_objective(settings);
    const alpha_list *alphas = objective_alphas(task, &settings->loss);
    if (settings->num_class > 1)
        return FAIL(GBT_ERROR_ARGUMENT,
                    "num_class=%d doesn't fit objective=%s; leave it out, or use "
                    "objective=multi:softprob",
                    settings->num_class, task->name);
    if (alphas && alphas->count == 0)
        return FAIL(GBT_ERROR_ARGUMENT, "objective=%s needs %s_alpha, as in %s_alpha=0.1,0.5,0.9",
                    task->name, task->default_metric, task->default_metric);
    *outputs = objective_margins(task, &settings->loss, 0,
                                 takes_several_targets(task) ? data->label_columns : 1);
    return GBT_OK;
}

static gbt_status count_outputs(const params *settings, const table *data, int32_t *outputs) {
    const objective *task = params_objective(settings);
    const int32_t named = (int32_t)data->schema.classes.count;
    if (named && task->labels != LABELS_CLASSES && (task->labels != LABELS_BINARY || named != 2))
        return FAIL(GBT_ERROR_DATA,
                    "the labels name %d classes, which %s can't predict; use objective=%s", named,
                    task->name, named == 2 ? "binary:logistic" : "multi:softprob");
    if (task->labels != LABELS_CLASSES)
        return count_margins(settings, data, outputs);
    *outputs = settings->num_class ? settings->num_class : named ? named : count_classes(data);
    if (named && named != *outputs)
        return FAIL(GBT_ERROR_DATA, "num_class=%d, but the labels name %d classes", *outputs,
                    named);
    if (*outputs < 2)
        return FAIL(GBT_ERROR_DATA, "%s needs at least two classes", task->name);
    return GBT_OK;
}

static gbt_status start_afresh(const train_request *request, const table *data, model *result) {
    const params *settings = request->params;
    result->objective = params_objective(settings);
    result->loss = settings->loss;
    result->loss.max_delta_step = delta_step_for(settings, result->objective->id);
    result->parallel_trees = settings->num_parallel_tree;
    TRY(count_outputs(settings, data, &result->outputs));
    if (!request->format_1)
        TRY(check_label_spread(result->objective, data));
    return schema_copy(&data->schema, &result->schema);
}

static gbt_status start_from_model(const train_request *request, const table *data, model *result) {
    const params *settings = request->params;
    const model *earlier = request->model_in;
    TRY(check_model_task(earlier, settings));
    if (model_rounds(earlier) > INT32_MAX - settings->num_round)
        return FAIL(GBT_ERROR_ARGUMENT, "num_round takes the model past %d rounds", INT32_MAX);
    const schema *own = &data->schema, *known = &earlier->schema;
    for (int32_t f = 0; known->kinds && f < min_i32(own->features, known->features); f++)
        if (is_categorical(known, f) && !is_categorical(own, f))
            return FAIL(GBT_ERROR_DATA,
                        "feature %d is categorical in the model to continue, but not in the "
                        "training set",
                        f);
    TRY(model_copy(earlier, result));
    if (own->derives && knots_include(own, known))
        TRY(model_take_knots(result, own));
    params_merge_loss(settings, result->objective, &result->loss); /* the model's, unless given */
    if (!table_is_sparse(data) || own->features <= known->features)
        return GBT_OK;
    if (known->kinds || known->names.count > 0 || known->layout.columns > 0)
        return FAIL(GBT_ERROR_DATA,
                    "the training set has a feature %d, but the model to continue has %d columns",
                    own->features - 1, known->features);
    result->schema.features = own->features; /* sparse data may bring new features */
    return GBT_OK;
}

/* Gives the model its rule for missing values, and shows all sets through it. A fold's rows have
 * been through it already, and the writer of a checkpoint of format 1 had none. */
static gbt_status hide_missing(training_run *run) {
    const train_request *request = run->request;
    schema *columns = &run->result->schema;
    missing_rule rule = params_schema(request->params, columns).missing;
    rule.zeros &= !request->format_1;
    missing_rule_replace(&columns->missing, rule);
    for (int32_t place = 0; !request->layout && place <= request->valid_count; place++)
        TRY(table_hide_missing(&run->sets.given[place], columns,
                               parallel_threads(request->params->nthread), &run->sets.memory));
    return GBT_OK;
}

/* binary:logitraw starts where binary:logistic does, but its base score is a margin. */
static gbt_status estimate_start(const training_run *run, model *result) {
    const bool raw = result->objective->id == OBJECTIVE_LOGIT_RAW && !run->request->format_1;
    const objective *task = raw ? &objectives[OBJECTIVE_LOGISTIC] : result->objective;
    TRY(estimate_base_scores(task, &result->loss, result->outputs, run->sets.items[0].table,
                             parallel_threads(run->request->params->nthread), result->base_scores));
    for (int32_t k = 0; raw && k < result->outputs; k++)
        result->base_scores[k] = objective_base_margin(task, result->base_scores[k]);
    return GBT_OK;
}

static gbt_status choose_base_scores(const training_run *run, model *result) {
    const alpha_list *given = &run->request->params->base_score;
    const objective *task = result->objective;
    result->base_scores = ALLOCATE(float, result->outputs);
    if (!result->base_scores)
        return OUT_OF_MEMORY();
    if (given->count == 0)
        return estimate_start(run, result);
    if (given->count != 1 && given->count != result->outputs)
        return FAIL(
            GBT_ERROR_ARGUMENT,
            "base_score has %d numbers, and the model has %d outputs; give one, or one for each",
            given->count, result->outputs);
    for (int32_t k = 0; k < result->outputs; k++) {
        result->base_scores[k] = given->values[k % given->count];
        if (!objective_accepts_base_score(task, result->base_scores[k]))
            return FAIL(GBT_ERROR_ARGUMENT,
                        "base_score is outside what %s can predict; it must be above 0%s",
                        task->name, task->link == LINK_LOGIT ? " and below 1" : "");
    }
    return GBT_OK;
}

typedef struct starting {
    const training_run *run;
    const table *data;
    float *margins; /* [data->rows][outputs], of which the worker's own are written */
} starting;

static gbt_status predict_window(void *context, int64_t first, feature_rows rows) {
    const starting *self = context;
    const int64_t at = (self->data->rows_before + first) * self->run->outputs;
    const float *given = self->data->base_margins;
    return predict_all_rounds_from(self->run->result, self->run->request->params, rows,
                                   given ? given + at : NULL, self->margins + at);
}

static gbt_status predict_start(training_run *run) {
    const int threads = parallel_threads(run->request->params->nthread);
    for (run_set *set = run->sets.items; set < run->sets.items + run->sets.count; set++) {
        starting start = {run, set->table,
                          ARENA_ARRAY(&run->sets.memory, float, set->table->rows * run->outputs)};
        if (!start.margins)
            return OUT_OF_MEMORY();
        TRY(table_windows(set->table, 0, set->own.count, threads, predict_window, &start));
        set->margins = start.margins;
    }
    return GBT_OK;
}

/* Rows that are held out have a say in the cuts, as they would have in a binned cache. */
static gbt_status choose_layout(training_run *run) {
    const train_request *request = run->request;
    if (request->layout) {
        run->layout = *request->layout;
        return GBT_OK;
    }
    TRY(run_find_layout(run));
    for (int32_t v = 0; v < request->valid_count; v++)
        TRY(check_bins_validate(request->valid[v].table, request->valid[v].name, &run->layout));
    return GBT_OK;
}

static gbt_status find_corners(training_run *run) {
    const model *grown = run->result;
    run->corners = ARENA_ARRAY(&run->sets.memory, corner, run->outputs);
    if (!run->corners)
        return OUT_OF_MEMORY();
    for (int32_t k = 0; k < run->outputs; k++)
        TRY(find_corner(grown->objective, &grown->loss, run->sets.items[0].table, k,
                        &run->corners[k]));
    return GBT_OK;
}

/* Finds out what the gradients need to know of the training set. */
static gbt_status prepare_objective(training_run *run) {
    const objective *task = run->result->objective;
    run_set *set = &run->sets.items[0];
    if (task->labels == LABELS_RELEVANCE)
        return set_use_queries(set, task->name);
    TRY(find_label_scale(task, &run->result->loss, set->table, &run->scale));
    if (task->gradients == GRADIENTS_THEN_REFIT)
        return find_corners(run);
    return task->id == OBJECTIVE_COX ? set_order_times(&run->sets, set) : GBT_OK;
}

/* Ranking divides the weights by their mean. */
static double penalty_scale_of(const run_set *set, const objective *task) {
    const double mean =
        task->labels == LABELS_RELEVANCE ? set->weight / (double)set->table->rows : 1;
    return fmin(1, weight_scale(set->table) / mean);
}

/* Poisson's step belongs to the model, whose objective the settings needn't name when it is
 * continued. The defaults of the penalties are one row's worth. */
params run_tree_settings(const training_run *run) {
    params settings = *run->request->params;
    if (run->objective == OBJECTIVE_POISSON)
        settings.max_delta_step = run->result->loss.max_delta_step;
    if (!params_is_set(&settings, "lambda"))
        settings.lambda *= run->penalty_scale * run->scale.hessian;
    if (!params_is_set(&settings, "min_child_weight"))
        settings.min_child_weight *= run->penalty_scale * run->scale.hessian;
    /* A row may then have a far higher hessian than that, and must not make a leaf by itself. */
    if (run->scale.hessian <= 1.0 / 64 && !params_is_set(&settings, "min_child_weight") &&
        !params_is_set(&settings, "min_data_in_leaf"))
        settings.min_data_in_leaf = (int32_t)min_i64(run->sets.items[0].table->rows / 100,
                                                     max_i64(run->scale.leaf_rows, 20));
    return settings;
}

gbt_status run_prepare(training_run *run) {
    const train_request *request = run->request;
    const params *settings = request->params;
    model *result = run->result;
    TRY(plan_ranks(settings, &run->plan));
    TRY(sets_join(request, &run->sets));
    for (int32_t place = 0; place <= request->valid_count; place++)
        run->sets.given[place].window_limit = window_limit_for(settings, run->plan.ranks);
    const table *data = run->sets.given;
    TRY(request->model_in ? start_from_model(request, data, result)
                          : start_afresh(request, data, result));
    TRY(hide_missing(run));
    run->objective = result->objective->id;
    run->outputs = result->outputs;
    run->first_round = model_rounds(result);
    run->scale.hessian = 1;
    TRY(sets_gather(request, result, &run->sets));
    if (!request->evaluate_only)
        TRY(prepare_objective(run));
    run->penalty_scale =
        request->evaluate_only ? 1 : penalty_scale_of(run->sets.items, result->objective);
    TRY(plan_scores(request, result, &run->sets, &run->scores));
    if (!request->model_in)
        TRY(choose_base_scores(run, result));
    else if (result->tree_count > 0 && !request->prepares_only)
        TRY(predict_start(run));
    run->base_margins = model_base_margins(result);
    if (!run->base_margins)
        return OUT_OF_MEMORY();
    if (request->evaluate_only || request->prepares_only)
        return GBT_OK;
    TRY(choose_layout(run));
    for (run_set *set = run->sets.items + !uses_dropout(settings);
         set < run->sets.items + run->sets.count; set++)
        TRY(table_hold(set->table, 0, set->own.count, parallel_threads(settings->nthread),
                       &set->room, &set->own));
    return GBT_OK;
}

void run_free(training_run *run) {
    gpu_input_free(&run->input);
    bin_layout_free(&run->own_layout);
    memory_free(run->base_margins);
    sets_free(&run->sets);
}
