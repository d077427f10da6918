/* Shares rows among ranks for prediction. */
#include "boost/predict.h"

#include "boost/ranks.h"

typedef struct predicting {
    rank_plan plan;
    prediction_job whole;
} predicting;

static gbt_status predict_share(void *context, communicator *comm) {
    const predicting *self = context;
    prediction_job job = self->whole;
    int64_t first;
    job.place = place_rank(&self->plan, comm_rank(comm));
    job.rows = rows_of_rank(job.rows, comm, &first);
    job.result += first * job.outputs;
    return self->plan.ops->prediction->predict(&job);
}

static gbt_status predict_rounds(const model *self, int32_t rounds, bool margins,
                                 const params *settings, feature_rows rows, float *result) {
    predicting run;
    TRY(plan_ranks(settings, &run.plan));
    forest trees;
    float *base_margins = model_base_margins(self);
    gbt_status status = forest_build(&trees, self->trees, (int64_t)rounds * self->outputs);
    run.whole = (prediction_job){.forest = &trees,
                                 .objective = self->objective->id,
                                 .outputs = self->outputs,
                                 .base_margins = base_margins,
                                 .margins = margins,
                                 .rows = rows,
                                 .result = result};
    if (!base_margins)
        status = OUT_OF_MEMORY();
    if (status == GBT_OK && rows.count > 0)
        status = run_ranks(run.plan.ranks, settings->timeout, predict_share, &run);
    forest_free(&trees);
    memory_free(base_margins);
    return status;
}

gbt_status predict(const model *self, const params *settings, feature_rows rows, float *result) {
    return predict_rounds(self, model_served_rounds(self), settings->output == OUTPUT_MARGIN,
                          settings, rows, result);
}

gbt_status predict_all_rounds(const model *self, const params *settings, feature_rows rows,
                              float *margins) {
    return predict_rounds(self, model_rounds(self), true, settings, rows, margins);
}
