/* Metrics on the CPU. */
#include "base/sort.h"
#include "cpu/state.h"

struct cpu_loss {
    exact_sum *sums;        /* [threads] */
    uint64_t *sort_scratch; /* [ranked rows + 1]; after sorting, the negatives before each entry */
};

void cpu_allocate_loss(cpu_state *self) {
    const training_job *job = self->job;
    self->loss = ARENA_ZEROED(&self->memory, struct cpu_loss, 1);
    self->base.loss.sets = ARENA_ZEROED(&self->memory, scored_rows, job->loss.set_count);
    if (self->memory.failed)
        return;
    self->loss->sums = ARENA_ZEROED(&self->memory, exact_sum, self->threads);
    for (int32_t s = 0; s < job->loss.set_count; s++) {
        const shard *set = &job->loss.sets[s];
        int64_t rows = set->rows.count;
        self->base.loss.sets[s] =
            (scored_rows){.objective = job->loss.objective,
                          .outputs = job->loss.outputs,
                          .count = rows,
                          .margins = ARENA_ARRAY(&self->memory, float, rows * job->loss.outputs),
                          .labels = set->labels + set->first_row,
                          .weights = set->weights ? set->weights + set->first_row : NULL};
        if (!self->memory.failed)
            shard_initial_margins(&job->loss, set, self->base.loss.sets[s].margins);
    }
    if (job->loss.objective == OBJECTIVE_SOFTPROB)
        self->base.loss.sets[0].softmaxes = ARENA_ARRAY(&self->memory, softmax, job->matrix->rows);
    self->base.loss.entries = ARENA_ARRAY(&self->memory, uint64_t, most_ranked_rows(&job->loss));
    self->loss->sort_scratch =
        ARENA_ARRAY(&self->memory, uint64_t, most_ranked_rows(&job->loss) + 1);
    self->base.loss.sum = ARENA_ARRAY(&self->memory, exact_sum, 1);
}

static void find_softmaxes(cpu_state *self, const void *context, int64_t first, int32_t count,
                           thread_scratch *scratch) {
    (void)context, (void)scratch;
    const scored_rows rows = self->base.loss.sets[0];
    for (int64_t row = first; row < first + count; row++)
        rows.softmaxes[row] = row_softmax(&rows, row);
}

static gbt_status start_round(backend *base) {
    cpu_state *self = cpu_of(base);
    if (self->base.loss.sets[0].softmaxes)
        for_row_runs(self, 0, self->base.loss.sets[0].count, find_softmaxes, NULL);
    return GBT_OK;
}

static void merge_sums(cpu_state *self) {
    *self->base.loss.sum = (exact_sum){0};
    for (exact_sum *own = self->loss->sums; own < self->loss->sums + self->threads; own++) {
        exact_merge(self->base.loss.sum, own);
        *own = (exact_sum){0};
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
    self->loss_loops->add_metric(&self->base.loss.sets[pass->set], pass->metric, first, count,
                                 &self->loss->sums[scratch - self->scratch]);
}

static gbt_status sum_metric(backend *base, int32_t set, metric_id which) {
    cpu_state *self = cpu_of(base);
    for_row_runs(self, 0, self->base.loss.sets[set].count, add_terms,
                 &(scoring){.set = set, .metric = which});
    merge_sums(self);
    return GBT_OK;
}

static void list_run(cpu_state *self, const void *context, int64_t first, int32_t count,
                     thread_scratch *scratch) {
    (void)scratch;
    const scoring *pass = context;
    const scored_rows rows = self->base.loss.sets[pass->set];
    int64_t offset = self->job->loss.sets[pass->set].first_row;
    for (int64_t row = first; row < first + count; row++)
        self->base.loss.entries[offset + row] =
            auc_entry(row_prediction(&rows, row, pass->output), offset + row);
}

static gbt_status list_scores(backend *base, int32_t set, int32_t output) {
    cpu_state *self = cpu_of(base);
    const shard *own = &self->job->loss.sets[set];
    if (own->rows.count < own->total_rows)
        memset(base->loss.entries, 0, (size_t)own->total_rows * sizeof *base->loss.entries);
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
        exact_add(&self->loss->sums[scratch - self->scratch],
                  auc_term(pass->curve, &pass->rows, (int32_t)at));
}

static gbt_status sum_area(backend *base, int32_t set, const auc_curve *curve) {
    cpu_state *self = cpu_of(base);
    const shard *own = &self->job->loss.sets[set];
    int64_t *before = (int64_t *)self->loss->sort_scratch;
    const measuring pass = {
        curve, {(int32_t)own->total_rows, own->labels, own->weights, base->loss.entries, before}};
    sort_by_high_half(base->loss.entries, self->loss->sort_scratch, own->total_rows);
    for_row_runs(self, 0, own->total_rows, weigh_negatives, &pass);
    before[0] = 0;
    for (int64_t at = 0; at < own->total_rows; at++)
        before[at + 1] += before[at];
    for_row_runs(self, own->first_row, own->first_row + own->rows.count, add_area, &pass);
    merge_sums(self);
    return GBT_OK;
}

const loss_ops cpu_loss_ops = {start_round, sum_metric, list_scores, sum_area};
