/* Prepares a training run. */
#include "boost/run.h"

#include "base/parallel.h"
#include "boost/predict.h"
#include "data/bin_layout.h"
#include "loss/labels.h"

static gbt_status count_outputs(const params *settings, const table *data, int32_t *outputs) {
    const objective *task = params_objective(settings);
    *outputs = 1;
    if (task->labels != LABELS_CLASSES)
        return settings->num_class <= 1
                   ? GBT_OK
                   : FAIL(GBT_ERROR_ARGUMENT,
                          "num_class=%d doesn't fit objective=%s; leave it out, or use "
                          "objective=multi:softprob",
                          settings->num_class, task->name);
    int32_t named = (int32_t)data->schema.classes.count;
    *outputs = settings->num_class ? settings->num_class : named ? named : count_classes(data);
    if (named && named != *outputs)
        return FAIL(GBT_ERROR_DATA, "num_class=%d, but the labels name %d classes", *outputs,
                    named);
    if (*outputs < 2)
        return FAIL(GBT_ERROR_DATA, "%s needs at least two classes", task->name);
    return GBT_OK;
}

static gbt_status start_afresh(const train_request *request, model *result) {
    const params *settings = request->params;
    result->objective = params_objective(settings);
    result->loss = settings->loss;
    result->loss.max_delta_step = delta_step_for(settings, result->objective->id);
    result->parallel_trees = settings->num_parallel_tree;
    TRY(count_outputs(settings, request->data, &result->outputs));
    if (!isnan(settings->base_score) &&
        !objective_accepts_base_score(result->objective, (float)settings->base_score))
        return FAIL(GBT_ERROR_ARGUMENT, "base_score is outside what %s can predict%s",
                    result->objective->name,
                    result->objective->labels == LABELS_BINARY
                        ? "; it is a probability, above 0 and below 1"
                        : "");
    return schema_copy(&request->data->schema, &result->schema);
}

static gbt_status start_from_model(const train_request *request, model *result) {
    const params *settings = request->params;
    const model *earlier = request->model_in;
    if (settings->objective && settings->objective != earlier->objective)
        return FAIL(GBT_ERROR_ARGUMENT, "objective=%s, but the model to continue has %s",
                    settings->objective->name, earlier->objective->name);
    if (settings->num_class > 1 && settings->num_class != earlier->outputs)
        return FAIL(GBT_ERROR_ARGUMENT, "num_class=%d, but the model to continue has %d outputs",
                    settings->num_class, earlier->outputs);
    if (model_rounds(earlier) > INT32_MAX - settings->num_round)
        return FAIL(GBT_ERROR_ARGUMENT, "num_round takes the model past %d rounds", INT32_MAX);
    const schema *own = &request->data->schema, *known = &earlier->schema;
    for (int32_t f = 0; known->kinds && f < min_i32(own->features, known->features); f++)
        if (is_categorical(known, f) && !is_categorical(own, f))
            return FAIL(GBT_ERROR_DATA,
                        "feature %d is categorical in the model to continue, but not in the "
                        "training set",
                        f);
    TRY(model_copy(earlier, result));
    if (!request->data->row_start || own->features <= known->features)
        return GBT_OK;
    if (known->kinds || known->names.count > 0 || known->layout.columns > 0)
        return FAIL(GBT_ERROR_DATA,
                    "the training set has a feature %d, but the model to continue has %d columns",
                    own->features - 1, known->features);
    result->schema.features = own->features; /* sparse data may bring new features */
    return GBT_OK;
}

static gbt_status choose_base_scores(const training_run *run, model *result) {
    double given = run->request->params->base_score;
    result->base_scores = ALLOCATE(float, result->outputs);
    if (!result->base_scores)
        return OUT_OF_MEMORY();
    if (isnan(given))
        return estimate_base_scores(result->objective, result->outputs, run->sets.items[0].table,
                                    result->base_scores);
    for (int32_t k = 0; k < result->outputs; k++)
        result->base_scores[k] = (float)given;
    return GBT_OK;
}

static gbt_status predict_start(training_run *run) {
    for (run_set *set = run->sets.items; set < run->sets.items + run->sets.count; set++) {
        set->margins = ARENA_ARRAY(&run->sets.memory, float, set->table->rows * run->outputs);
        if (!set->margins)
            return OUT_OF_MEMORY();
        TRY(predict_all_rounds(run->result, run->request->params, table_rows(set->table),
                               set->margins));
    }
    return GBT_OK;
}

gbt_status run_prepare(training_run *run) {
    const train_request *request = run->request;
    const params *settings = request->params;
    model *result = run->result;
    TRY(plan_ranks(settings, &run->plan));
    TRY(request->model_in ? start_from_model(request, result) : start_afresh(request, result));
    run->objective = result->objective->id;
    run->outputs = result->outputs;
    run->first_round = model_rounds(result);
    TRY(sets_gather(request, result, &run->sets));
    TRY(plan_scores(settings, result, &run->sets, &run->scores));
    TRY(request->model_in ? predict_start(run) : choose_base_scores(run, result));
    run->base_margins = model_base_margins(result);
    if (!run->base_margins)
        return OUT_OF_MEMORY();
    return bin_layout_build(run->sets.items[0].table, settings->max_bin,
                            parallel_threads(settings->nthread), &run->layout);
}

void run_free(training_run *run) {
    bin_layout_free(&run->layout);
    memory_free(run->base_margins);
    sets_free(&run->sets);
}

gbt_status run_loss_job(const training_run *run, const communicator *comm, arena *memory,
                        loss_job *job) {
    shard *shards = ARENA_ARRAY(memory, shard, run->sets.count);
    if (!shards)
        return OUT_OF_MEMORY();
    for (int32_t s = 0; s < run->sets.count; s++) {
        const run_set *set = &run->sets.items[s];
        shards[s] = (shard){.total_rows = set->table->rows,
                            .labels = set->table->labels,
                            .weights = set->table->weights,
                            .margins = set->margins,
                            .ranked = set->curves != NULL};
        shards[s].rows = rows_of_rank(table_rows(set->table), comm, &shards[s].first_row);
    }
    *job =
        (loss_job){run->objective, run->outputs, run->base_margins, shards, run->sets.count, false};
    return GBT_OK;
}

gbt_status prepare_gradients(const training_job *job, backend *device, const training_run *run,
                             int32_t round) {
    (void)job, (void)run, (void)round;
    return device->ops->loss->start_round(device);
}
