/* Evaluation, as a training run that stops before its first round. */
#include "boost/validate/validate.h"

#include "boost/train/trainer.h"

_Static_assert(COUNT_OF((gbt_evaluation){0}.scores) >= MAX_METRICS &&
                   sizeof((gbt_evaluation){0}.scores[0].metric) >= METRIC_NAME_SIZE,
               "an evaluation has room for every metric");

/* Only what bears on a score; the result borrows from `given`. */
static params scoring_settings(const params *given) {
    params result;
    params_init(&result);
    result.num_round = 0;
    result.eval_train = true;
    result.eval_metric = given->eval_metric;
    result.loss = given->loss;
    result.missing = given->missing;
    result.missing_given = given->missing_given;
    memcpy(result.given, given->given, sizeof result.given);
    result.device = given->device;
    result.nthread = given->nthread;
    result.workers = given->workers;
    result.cpu_level = given->cpu_level;
    result.max_memory = given->max_memory;
    result.timeout = given->timeout;
    result.nccl_path = given->nccl_path;
    result.cluster = given->cluster;
    return result;
}

static gbt_status score(const model *used, const params *given, const table *data,
                        gbt_evaluation *result) {
    const params settings = scoring_settings(given);
    const train_request request = {
        .params = &settings, .data = data, .model_in = used, .evaluate_only = true};
    trainer run;
    gbt_status status = trainer_conclude(&run, trainer_open(&run, &request), "evaluating");
    for (int32_t i = 0; status == GBT_OK && i < run.score_count; result->count = ++i) {
        memcpy(result->scores[i].metric, run.scores[i].metric, strlen(run.scores[i].metric) + 1);
        result->scores[i].value = run.scores[i].value;
    }
    trainer_free(&run);
    return status;
}

gbt_status evaluate(const model *self, const params *settings, const table *data,
                    gbt_evaluation *result) {
    int32_t begin = settings->iteration_begin, end;
    TRY(params_iteration_end(settings, self->parallel_trees, model_rounds(self), &end));
    end = end ? end : model_served_rounds(self);
    if (begin == 0 && end == model_rounds(self))
        return score(self, settings, data, result);
    model used = {0};
    gbt_status status = model_slice(self, begin, end, 1, &used);
    if (status == GBT_OK)
        status = score(&used, settings, data, result);
    model_free(&used);
    return status;
}
