/* Finds the margins that trees add to a set, and scores margins. */
#include "boost/automatic/automatic.h"

#include "boost/validate/validate.h"

typedef struct adding {
    const model *trees;
    const params *settings;
    float *margins; /* of the worker's own rows */
} adding;

static gbt_status add_window(void *context, int64_t first, feature_rows rows) {
    const adding *self = context;
    const int64_t count = rows.count * self->trees->outputs;
    float *margins = self->margins + first * self->trees->outputs;
    float *before = memory_copy(margins, count, sizeof *margins);
    const gbt_status status =
        before ? predict_all_rounds_from(self->trees, self->settings, rows, before, margins)
               : OUT_OF_MEMORY();
    memory_free(before);
    return status;
}

gbt_status add_margins(const automatic_job *job, const model *trees, const table *rows,
                       float *margins) {
    params settings = job->settings;
    settings.missing_given = false; /* the rows have been through that rule */
    const int64_t own = table_own_rows(rows), row_bytes = trees->outputs * (int64_t)sizeof(float);
    adding work = {trees, &settings, margins + rows->rows_before * trees->outputs};
    TRY(table_windows(rows, 0, own, parallel_threads(settings.nthread), add_window, &work));
    if (!settings.cluster)
        return GBT_OK;
    gathered all;
    const gbt_status status =
        comm_gather_parts(settings.cluster, work.margins, own * row_bytes, &all, "joining margins");
    if (status == GBT_OK)
        memcpy(margins, all.bytes, (size_t)(rows->rows * row_bytes));
    gathered_free(&all);
    return status;
}

float *first_margins(const automatic_job *job, const table *rows, arena *memory) {
    const int32_t outputs = job->start.outputs;
    float *margins = ARENA_ARRAY(memory, float, rows->rows *outputs);
    for (int64_t at = 0; margins && at < rows->rows * outputs; at++)
        margins[at] =
            rows->base_margins ? rows->base_margins[at] : job->whole.base_margins[at % outputs];
    return margins;
}

/* They are the base margins of a model without trees, whose one feature is never read. */
gbt_status score_margins(const automatic_job *job, const table *rows, const float *margins,
                         const metric *asked, double *score) {
    const model bare = {.schema.features = 1,
                        .objective = job->start.objective,
                        .outputs = job->start.outputs,
                        .base_scores = job->start.base_scores,
                        .loss = job->start.loss,
                        .parallel_trees = 1};
    const table scored = {.rows = rows->rows,
                          .values = (float *)margins,
                          .labels = rows->labels,
                          .label_columns = rows->label_columns,
                          .weights = rows->weights,
                          .base_margins = (float *)margins,
                          .margin_columns = bare.outputs,
                          .queries = rows->queries,
                          .query_start = rows->query_start,
                          .schema = bare.schema};
    params settings;
    params_init(&settings);
    settings.nthread = job->settings.nthread;
    settings.cpu_level = job->settings.cpu_level;
    settings.eval_metric = (metric_list){1, {*asked}};
    params_merge_loss(&settings, bare.objective, &settings.loss);
    gbt_evaluation result = {0};
    TRY(evaluate(&bare, &settings, &scored, &result));
    *score = result.scores[0].value;
    return GBT_OK;
}
