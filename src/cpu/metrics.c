/* Metrics on the CPU. */
#include "base/sort.h"
#include "cpu/state.h"

static void merge_sums(cpu_state *self) {
    *self->base.sum = (exact_sum){0};
    for (thread_scratch *own = self->scratch; own < self->scratch + self->threads; own++) {
        exact_merge(self->base.sum, &own->sum);
        own->sum = (exact_sum){0};
    }
}

typedef struct scoring {
    int32_t set;
    metric_id metric;
    int32_t output;
} scoring;

static void add_terms(cpu_state *self, const void *context, int64_t first, int32_t count,
                      thread_scratch *scratch) {
    const scoring *pass = context;
    self->loops->add_metric(&self->sets[pass->set], pass->metric, first, count, &scratch->sum);
}

gbt_status cpu_sum_metric(backend *base, int32_t set, metric_id which) {
    cpu_state *self = cpu_of(base);
    for_row_runs(self, 0, self->sets[set].count, add_terms,
                 &(scoring){.set = set, .metric = which});
    merge_sums(self);
    return GBT_OK;
}

static void list_run(cpu_state *self, const void *context, int64_t first, int32_t count,
                     thread_scratch *scratch) {
    (void)scratch;
    const scoring *pass = context;
    const scored_rows rows = self->sets[pass->set];
    int64_t offset = self->job->sets[pass->set].first_row;
    for (int64_t row = first; row < first + count; row++)
        self->base.entries[offset + row] =
            auc_entry(row_prediction(&rows, row, pass->output), offset + row);
}

gbt_status cpu_list_scores(backend *base, int32_t set, int32_t output) {
    cpu_state *self = cpu_of(base);
    const shard *own = &self->job->sets[set];
    if (own->rows.count < own->total_rows)
        memset(base->entries, 0, (size_t)own->total_rows * sizeof *base->entries);
    for_row_runs(self, 0, own->rows.count, list_run, &(scoring){.set = set, .output = output});
    return GBT_OK;
}

typedef struct measuring {
    const auc_curve *curve;
    ranked_rows rows;
} measuring;

static void weigh_negatives(cpu_state *self, const void *context, int64_t first, int32_t count,
                            thread_scratch *scratch) {
    (void)self, (void)scratch;
    const measuring *pass = context;
    for (int64_t at = first; at < first + count; at++)
        pass->rows.negatives_before[at + 1] =
            negative_units(pass->curve, &pass->rows, (uint32_t)pass->rows.entries[at]);
}

static void add_area(cpu_state *self, const void *context, int64_t first, int32_t count,
                     thread_scratch *scratch) {
    (void)self;
    const measuring *pass = context;
    for (int64_t at = first; at < first + count; at++)
        exact_add(&scratch->sum, auc_term(pass->curve, &pass->rows, (int32_t)at));
}

gbt_status cpu_sum_area(backend *base, int32_t set, const auc_curve *curve) {
    cpu_state *self = cpu_of(base);
    const shard *own = &self->job->sets[set];
    int64_t *before = (int64_t *)self->sort_scratch;
    const measuring pass = {
        curve, {(int32_t)own->total_rows, own->labels, own->weights, base->entries, before}};
    sort_by_high_half(base->entries, self->sort_scratch, own->total_rows);
    for_row_runs(self, 0, own->total_rows, weigh_negatives, &pass);
    before[0] = 0;
    for (int64_t at = 0; at < own->total_rows; at++)
        before[at + 1] += before[at];
    for_row_runs(self, own->first_row, own->first_row + own->rows.count, add_area, &pass);
    merge_sums(self);
    return GBT_OK;
}
