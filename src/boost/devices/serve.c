/* Lays the trees out, brings the rows to the devices that predict, and shares them among ranks. */
#include "boost/devices/devices.h"

#include <stdatomic.h>

#include "data/missing.h"
#include "gpu/backend.h"
#include "predict/shap/explainer.h"

struct model_layout {
    forest trees;
    float *intercepts;
};

void model_layout_free(model_layout *self) {
    if (self) {
        forest_free(&self->trees);
        memory_free(self->intercepts);
    }
    memory_free(self);
}

typedef struct serving {
    const predict_request *request;
    schema columns; /* the model's, with the rule for missing values that is in force */
    rank_plan plan;
    prediction_job whole, window; /* all rows, and those at hand */

    model_layout *own_layout; /* if this call's isn't kept */
    forest range;             /* borrows from the kept one */
    explainer paths;
    float *staged; /* the result, on its way to a GPU that didn't compute it */
} serving;

static gbt_status lay_out(const model *self, const tree *trees, int64_t count,
                          model_layout **made) {
    *made = ALLOCATE_ZEROED(model_layout, 1);
    if (!*made || !((*made)->intercepts = model_base_margins(self)))
        return OUT_OF_MEMORY();
    return forest_build(&(*made)->trees, trees, count, NULL);
}

/* Threads that come first at the same time each make one, and all but one throw theirs away. */
static gbt_status find_kept_layout(serving *self, model_layout **kept) {
    const predict_request *request = self->request;
    const model *trained = request->model;
    *kept = atomic_load(request->layout);
    if (*kept)
        return GBT_OK;
    TRY(lay_out(trained, trained->trees, trained->tree_count, &self->own_layout));
    if (atomic_compare_exchange_strong(request->layout, kept, self->own_layout)) {
        *kept = self->own_layout;
        self->own_layout = NULL;
    }
    return GBT_OK;
}

/* SHAP's cost grows with the features of a layout, so some of the trees get one of their own. */
static gbt_status prepare(serving *self, wanted_output asked) {
    const predict_request *request = self->request;
    const model *trained = request->model;
    const tree *trees = asked.trees ? trained->trees + asked.first_tree : NULL;
    const bool explains = asked.output == OUTPUT_SHAP || asked.output == OUTPUT_INTERACTIONS;
    model_layout *layout;
    if (request->layout && (!explains || asked.trees == trained->tree_count)) {
        TRY(find_kept_layout(self, &layout));
        self->range = layout->trees;
        self->range.flat.trees += asked.first_tree;
        self->range.flat.tree_count = (int32_t)asked.trees;
    } else {
        TRY(lay_out(trained, trees, asked.trees, &self->own_layout));
        layout = self->own_layout;
        self->range = layout->trees;
    }
    if (!request->base_margins)
        self->whole.start = (start_margins){layout->intercepts, 0};
    if (!explains)
        return GBT_OK;
    self->whole.shap = &self->paths.trees;
    return explainer_build(&self->paths, &self->range, trees,
                           (shap_layout){trained->outputs, trained->schema.features,
                                         request->compact, asked.output == OUTPUT_INTERACTIONS});
}

/* Makes `rows`, which begin at the job's row `first`, all that it has. */
PORTABLE void narrow(prediction_job *job, int64_t first, feature_rows rows) {
    job->rows = rows;
    job->resident = strided_slice(job->resident, first, rows.count);
    job->start.margins += first * job->start.stride;
    job->result += first * job->floats;
}

/* A rank's rows are a contiguous run of the window's. */
static gbt_status predict_share(void *context, communicator *comm) {
    const serving *self = context;
    const int32_t rank = worker_rank(comm), ranks = worker_count(comm);
    prediction_job own = self->window;
    const int64_t first = share_start(own.rows.count, ranks, rank);
    const int64_t count = share_start(own.rows.count, ranks, rank + 1) - first;
    if (ranks > 1)
        narrow(&own, first, rows_slice(own.rows, first, count));
    own.place = place_rank(&self->plan, rank);
    return count > 0 ? self->plan.ops->prediction->predict(&own) : GBT_OK;
}

static gbt_status predict_window(void *context, int64_t first, feature_rows rows) {
    serving *self = context;
    self->window = self->whole;
    narrow(&self->window, first - self->request->first, rows);
    if (self->plan.ranks == 1 || rows.count == 1)
        return predict_share(self, NULL);
    return run_ranks(self->plan.ranks, self->request->settings->timeout, predict_share, self);
}

typedef struct shifted_window {
    serving *owner;
    int64_t first;
} shifted_window;

static gbt_status predict_shifted(void *context, int64_t first, feature_rows rows) {
    const shifted_window *self = context;
    return predict_window(self->owner, self->first + first, rows);
}

/* Rows are copied, a part at a time, only if some number in them stands for a missing value. */
static gbt_status predict_hiding_missing(void *context, int64_t first, feature_rows rows) {
    serving *self = context;
    const int threads = parallel_threads(self->request->settings->nthread);
    table held = {.rows = rows.count,
                  .values = (float *)rows.values,
                  .row_start = (int64_t *)rows.row_start,
                  .index = (int32_t *)rows.index,
                  .schema.features = rows.width};
    arena memory = {0};
    gbt_status status = table_hide_missing(&held, &self->columns, threads, &memory);
    if (status == GBT_OK)
        status = table_windows(&held, 0, rows.count, threads, predict_shifted,
                               &(shifted_window){self, first});
    arena_free(&memory);
    return status;
}

static bool computes_there(const rank_plan *plan, residence where) {
    return where.on_gpu && plan->gpus == 1 && place_rank(plan, 0).ordinal == where.ordinal;
}

static gbt_status predict_windows(serving *self) {
    const predict_request *request = self->request;
    const bool hides = has_missing_rule(&self->columns);
    window_visitor *visit = hides ? predict_hiding_missing : predict_window;
    if (request->data) {
        TRY(missing_check_bins(request->data, &self->columns));
        return table_windows(request->data, request->first, request->first + request->rows.count,
                             parallel_threads(request->settings->nthread), visit, self);
    }
    if (!hides && computes_there(&self->plan, request->cells.where))
        self->whole.resident = request->cells;
    else if (request->cells.where.on_gpu)
        return gpu_windows(&request->cells, visit, self);
    return visit(self, request->first, request->rows);
}

static gbt_status fill_result(serving *self) {
    const predict_request *request = self->request;
    self->whole.resident_result = computes_there(&self->plan, request->result_place);
    if (!request->result_place.on_gpu || self->whole.resident_result)
        return predict_windows(self);
    const int64_t floats = request->rows.count * self->whole.floats;
    self->whole.result = self->staged = ALLOCATE(float, floats);
    if (!self->staged)
        return OUT_OF_MEMORY();
    TRY(predict_windows(self));
    return gpu_move(request->result_place.ordinal, request->result, self->staged,
                    (size_t)floats * sizeof(float), true);
}

gbt_status serve(const predict_request *request, wanted_output asked) {
    const model *trained = request->model;
    serving self = {.request = request,
                    .columns = params_schema(request->settings, &trained->schema),
                    .whole = {.forest = &self.range,
                              .objective = model_predictor(trained)->id,
                              .outputs = trained->outputs,
                              .output = asked.output,
                              .start = {request->base_margins, trained->outputs},
                              .floats = asked.floats,
                              .result = request->result}};
    TRY(plan_ranks(request->settings, &self.plan));
    if (request->rows.count == 0 || asked.floats == 0)
        return GBT_OK;
    gbt_status status = prepare(&self, asked);
    if (status == GBT_OK)
        status = fill_result(&self);
    model_layout_free(self.own_layout);
    arena_free(&self.paths.memory);
    memory_free(self.staged);
    return status;
}
