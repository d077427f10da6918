/* Runs series of loss passes, with the sums over ranks between them, for gradients and metrics. */
#include "boost/train/trainer.h"

/* One set on one rank. Each series fills in the fields of `pass` that its kinds need. */
typedef struct loss_runner {
    communicator *comm;
    backend *device;
    int32_t set;
    loss_pass pass;
} loss_runner;

static loss_runner runner_for(const rank *own, int32_t set) {
    return (loss_runner){own->job.comm,
                         own->device,
                         set,
                         {.rows = own->device->loss.sets[set],
                          .order = own->device->loss.orders[set],
                          .scratch = own->device->loss.scratch,
                          .settings = own->job.loss.settings}};
}

static gbt_status pass_over(loss_runner *self, pass_kind kind, int64_t items) {
    self->pass.kind = kind;
    self->pass.items = items;
    return self->device->ops->loss->run_pass(self->device, &self->pass);
}

static gbt_status pass_over_rows(loss_runner *self, pass_kind kind) {
    return pass_over(self, kind, self->pass.rows.count);
}

static gbt_status pass_over_queries(loss_runner *self, pass_kind kind) {
    return pass_over(self, kind, self->pass.order.queries.count);
}

/* The sum of the latest pass's terms over all ranks. */
static gbt_status collect_terms(const loss_runner *self, double *sum) {
    backend *device = self->device;
    exact_sum terms;
    TRY(comm_allreduce(self->comm, (int64_t *)device->loss.sum, EXACT_WORDS, "summing a loss"));
    TRY(device->ops->read(device, &terms, device->loss.sum, sizeof terms));
    *sum = exact_value(&terms);
    return GBT_OK;
}

/* Computes what the predictions of a row's outputs share. */
static gbt_status link_outputs(loss_runner *self) {
    if (self->pass.rows.softmaxes)
        return pass_over_rows(self, PASS_SOFTMAXES);
    return self->pass.scratch.values ? pass_over_rows(self, PASS_PREDICT) : GBT_OK;
}

/* Leaves the entries of each query in the order of their scores. */
static gbt_status order_queries(loss_runner *self) {
    TRY(pass_over_rows(self, PASS_LIST_SCORES));
    return self->device->ops->loss->sort_queries(self->device, self->set);
}

/* Each rank writes its own entries among zeros, so their sum is the whole list. */
static gbt_status gather_entries(loss_runner *self, pass_kind kind) {
    const int64_t total = self->pass.order.total_rows;
    if (self->pass.rows.count < total)
        TRY(self->device->ops->loss->clear_entries(self->device, total));
    TRY(pass_over_rows(self, kind));
    return comm_allreduce(self->comm, (int64_t *)self->pass.scratch.entries, total,
                          "gathering the scores of all rows");
}

/* Fills `items` by a pass over all entries, and turns them into running sums. */
static gbt_status fill_and_sum(loss_runner *self, pass_kind kind, sum_pair *items) {
    loss_pass *pass = &self->pass;
    const int64_t total = pass->order.total_rows;
    TRY(pass_over(self, kind, total));
    pass->summed = items;
    for (pass->stride = 1;; pass->stride *= SUM_RUN) {
        TRY(pass_over(self, PASS_SUM_RUNS, divide_up(total, pass->stride * SUM_RUN)));
        if (pass->stride * SUM_RUN >= total)
            break;
    }
    for (pass->stride /= SUM_RUN; pass->stride > 0; pass->stride /= SUM_RUN)
        TRY(pass_over(self, PASS_CARRY_RUNS, divide_up(total, pass->stride * SUM_RUN)));
    return GBT_OK;
}

/* Leaves the entries of all ranks in the order of their scores, and in `running` the positive and
 * negative weight up to each. */
static gbt_status trace_curve(loss_runner *self) {
    self->pass.first_entry = self->pass.order.first_row;
    TRY(gather_entries(self, PASS_LIST_SCORES));
    TRY(self->device->ops->loss->sort_entries(self->device, self->pass.order.total_rows));
    return fill_and_sum(self, PASS_WEIGH_SIDES, self->pass.scratch.running);
}

/* Leaves in `running` the hazard of all ranks' rows up to each place in time. With `for_gradients`,
 * also fills `events`. */
static gbt_status sum_risks(loss_runner *self, bool for_gradients) {
    TRY(gather_entries(self, PASS_PLACE_MARGINS));
    TRY(fill_and_sum(self, PASS_HAZARDS, self->pass.scratch.running));
    return for_gradients ? fill_and_sum(self, PASS_EVENTS, self->pass.scratch.events) : GBT_OK;
}

static gbt_status store_lambdas(loss_runner *runner, const training_run *run, int32_t round) {
    const run_set *set = &run->sets.items[0];
    loss_pass *pass = &runner->pass;
    pass->scale = (double)set->table->queries / set->query_weight;
    pass->pairs =
        (pair_source){(uint64_t)run->request->params->seed, (uint32_t)round, pass->order.first_row};
    TRY(order_queries(runner));
    TRY(pass_over_queries(runner, PASS_LIST_QUERIES));
    TRY(pass->settings.lambdarank_pair_method == PAIRS_TOPK
            ? pass_over_rows(runner, PASS_LEADING_PAIRS)
            : pass_over_queries(runner, PASS_RANDOM_PAIRS));
    return pass_over_queries(runner, PASS_FINISH_QUERIES);
}

static gbt_status store_outputs(loss_runner *runner, const training_job *job,
                                const training_run *run) {
    const objective *task = &objectives[run->objective];
    loss_pass *pass = &runner->pass;
    pass->small_margin = run->scale.small_margin;
    pass->positive = positive_weight(task->id, &pass->settings);
    if (task->link != LINK_SORTED) /* whose margins learn apart, and unsorted */
        TRY(link_outputs(runner));
    for (; job->loss.stored_gradients && pass->output < run->outputs; pass->output++) {
        if (run->corners)
            pass->corner = run->corners[pass->output];
        TRY(pass_over_rows(runner, PASS_GRADIENTS));
    }
    return GBT_OK;
}

gbt_status prepare_gradients(const rank *self, int32_t round) {
    const training_run *run = self->run;
    loss_runner runner = runner_for(self, 0);
    switch (objectives[run->objective].gradients) {
    case GRADIENTS_OF_PAIRS:
        return store_lambdas(&runner, run, round);
    case GRADIENTS_OF_RISK_SETS:
        TRY(sum_risks(&runner, true));
        return pass_over_rows(&runner, PASS_COX_GRADIENTS);
    case GRADIENTS_OF_ROWS:
    case GRADIENTS_THEN_REFIT:
    case GRADIENTS_OF_INTERVALS:
        break;
    }
    return store_outputs(&runner, &self->job, run);
}

/* What a metric takes from the objective's settings. */
static double parameter_of(const metric *asked, const loss_settings *settings, int32_t output) {
    const alpha_list *alphas = metric_alphas(asked, settings);
    if (alphas)
        return alphas->values[min_i32(output, alphas->count - 1)];
    if (asked->id == METRIC_TWEEDIE && asked->parameter == 0)
        return settings->tweedie_variance_power;
    return asked->id == METRIC_MPHE ? settings->huber_slope : asked->parameter;
}

static gbt_status measure_rows(loss_runner *runner, const run_set *set, const metric *asked,
                               double *value) {
    loss_pass *pass = &runner->pass;
    const int32_t outputs = has_classes(pass->rows.objective) ? 1 : pass->rows.outputs;
    double mean = 0;
    for (; pass->output < outputs; pass->output++) {
        double terms;
        pass->asked.parameter = parameter_of(asked, &pass->settings, pass->output);
        TRY(pass_over_rows(runner, PASS_ROW_TERMS));
        TRY(collect_terms(runner, &terms));
        mean += terms / set->weight;
    }
    *value = metric_value(asked->id, mean / outputs);
    return GBT_OK;
}

/* The mean over the outputs that have rows on both sides. For auc a class counts by its rows. */
static gbt_status measure_curves(loss_runner *runner, const run_set *set, double *value) {
    loss_pass *pass = &runner->pass;
    double areas = 0, weight = 0;
    for (; pass->output < pass->rows.outputs; pass->output++) {
        pass->sides = set->curves[pass->output];
        if (!curve_is_defined(&pass->sides))
            continue;
        bool by_rows = pass->sides.of_classes && pass->asked.id == METRIC_AUC;
        double area, share = by_rows ? pass->sides.total.first : 1;
        TRY(trace_curve(runner));
        TRY(pass_over_rows(runner, PASS_AREA_TERMS));
        TRY(collect_terms(runner, &area));
        areas += share * area;
        weight += share;
    }
    *value = double_at_most(areas / weight, 1);
    return GBT_OK;
}

static gbt_status measure_item(loss_runner *runner, const run_set *set, score_item item,
                               double *value) {
    if (item.metric->id != METRIC_MERROR)
        TRY(link_outputs(runner));
    if (item.over == OVER_ROWS)
        return measure_rows(runner, set, item.metric, value);
    if (item.over == OVER_CURVES)
        return measure_curves(runner, set, value);
    TRY(item.over == OVER_EVENTS ? sum_risks(runner, false) : order_queries(runner));
    TRY(item.over == OVER_EVENTS ? pass_over_rows(runner, PASS_COX_TERMS)
                                 : pass_over_queries(runner, PASS_QUERY_TERMS));
    TRY(collect_terms(runner, value));
    *value /= item.divisor;
    return GBT_OK;
}

gbt_status rank_score(rank *self, void *unused) {
    (void)unused;
    const training_run *run = self->run;
    if (run->scores.count > 0)
        TRY(comm_confirm(self->job.comm, "scoring a round"));
    for (int32_t i = 0; i < run->scores.count; i++) {
        const score_item item = run->scores.items[i];
        const run_set *set = &run->sets.items[item.set];
        loss_runner runner = runner_for(self, item.set);
        runner.pass.asked = *item.metric;
        TRY(measure_item(&runner, set, item, &self->scores[i]));
        if (!isfinite(self->scores[i]))
            return FAIL(
                GBT_ERROR_DATA,
                "%s-%s isn't finite, as predictions overflowed; scale the labels down or lower eta",
                set->name, item.metric->name);
    }
    return GBT_OK;
}
