/* Runs series of loss passes, and the sums over ranks between them. */
#include "boost/train/loss_runner.h"

loss_runner runner_for(const training_job *job, backend *device, int32_t set) {
    return (loss_runner){job->comm,
                         device,
                         set,
                         {.rows = device->loss.sets[set],
                          .order = device->loss.orders[set],
                          .scratch = device->loss.scratch,
                          .settings = job->loss.settings}};
}

static gbt_status pass_over(loss_runner *self, pass_kind kind, int64_t items) {
    self->pass.kind = kind;
    self->pass.items = items;
    return self->device->ops->loss->run_pass(self->device, &self->pass);
}

gbt_status pass_over_rows(loss_runner *self, pass_kind kind) {
    return pass_over(self, kind, self->pass.rows.count);
}

gbt_status pass_over_queries(loss_runner *self, pass_kind kind) {
    return pass_over(self, kind, self->pass.order.queries.count);
}

gbt_status collect_terms(const loss_runner *self, double *sum) {
    backend *device = self->device;
    exact_sum terms;
    TRY(comm_allreduce(self->comm, (int64_t *)device->loss.sum, EXACT_WORDS, "summing a loss"));
    TRY(device->ops->read(device, &terms, device->loss.sum, sizeof terms));
    *sum = exact_value(&terms);
    return GBT_OK;
}

gbt_status link_outputs(loss_runner *self) {
    if (self->pass.rows.softmaxes)
        return pass_over_rows(self, PASS_SOFTMAXES);
    return self->pass.scratch.values ? pass_over_rows(self, PASS_PREDICT) : GBT_OK;
}

gbt_status order_queries(loss_runner *self) {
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

gbt_status trace_curve(loss_runner *self) {
    self->pass.first_entry = self->pass.order.first_row;
    TRY(gather_entries(self, PASS_LIST_SCORES));
    TRY(self->device->ops->loss->sort_entries(self->device, self->pass.order.total_rows));
    return fill_and_sum(self, PASS_WEIGH_SIDES, self->pass.scratch.running);
}

gbt_status sum_risks(loss_runner *self, bool for_gradients) {
    TRY(gather_entries(self, PASS_PLACE_MARGINS));
    TRY(fill_and_sum(self, PASS_HAZARDS, self->pass.scratch.running));
    return for_gradients ? fill_and_sum(self, PASS_EVENTS, self->pass.scratch.events) : GBT_OK;
}
