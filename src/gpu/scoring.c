/* Keeps the data sets' margins on a GPU, and queues the kernels that score them. */
#include "gpu/loss_kernels.h"
#include "gpu/state.h"

struct gpu_loss {
    ranked_rows *ranked; /* [set_count], on the host */
    int32_t sort_shares;
    uint64_t *sort_scratch; /* [ranked rows + 1]; after sorting, the negatives before each entry */
    int64_t *tallies;
};

static gbt_status upload_margins(gpu_state *self, const shard *set, scored_rows *rows) {
    int64_t count = rows->count * rows->outputs;
    float *margins = ALLOCATE(float, count);
    if (!margins)
        return OUT_OF_MEMORY();
    shard_initial_margins(&self->job->loss, set, margins);
    rows->margins = GPU_COPY(&self->device, margins, count);
    memory_free(margins);
    return self->device.allocation;
}

static gbt_status upload_set(gpu_state *self, int32_t index) {
    gpu *device = &self->device;
    const shard *set = &self->job->loss.sets[index];
    /* AUC looks up the labels of other ranks' rows too. */
    int64_t first = set->ranked ? 0 : set->first_row;
    int64_t count = set->ranked ? set->total_rows : set->rows.count;
    const float *labels = GPU_COPY(device, set->labels + first, count);
    const float *weights = set->weights ? GPU_COPY(device, set->weights + first, count) : NULL;
    TRY(device->allocation);
    self->loss->ranked[index] =
        (ranked_rows){(int32_t)count, labels, weights, self->base.loss.entries,
                      (int64_t *)self->loss->sort_scratch};
    self->base.loss.sets[index] =
        (scored_rows){.objective = self->job->loss.objective,
                      .outputs = self->job->loss.outputs,
                      .count = set->rows.count,
                      .labels = labels + (set->first_row - first),
                      .weights = weights ? weights + (set->first_row - first) : NULL};
    TRY(upload_margins(self, set, &self->base.loss.sets[index]));
    return GBT_OK;
}

gbt_status gpu_allocate_loss(gpu_state *self) {
    enum { SHARES_PER_MULTIPROCESSOR = 16 };
    const training_job *job = self->job;
    gpu *device = &self->device;
    self->loss = ARENA_ZEROED(&self->memory, struct gpu_loss, 1);
    self->base.loss.sets = ARENA_ZEROED(&self->memory, scored_rows, job->loss.set_count);
    ranked_rows *sets = ARENA_ZEROED(&self->memory, ranked_rows, job->loss.set_count);
    if (self->memory.failed)
        return OUT_OF_MEMORY();
    self->loss->ranked = sets;
    int64_t ranked = most_ranked_rows(&job->loss);
    self->loss->sort_shares = ranked ? device->multiprocessors * SHARES_PER_MULTIPROCESSOR : 0;
    self->base.loss.sum = GPU_ARRAY(device, exact_sum, 1);
    self->base.loss.entries = GPU_ARRAY(device, uint64_t, ranked);
    self->loss->sort_scratch = GPU_ARRAY(device, uint64_t, ranked + 1);
    self->loss->tallies =
        GPU_ARRAY(device, int64_t, (int64_t)RADIX * (self->loss->sort_shares + 1));
    for (int32_t s = 0; s < job->loss.set_count; s++)
        TRY(upload_set(self, s));
    if (job->loss.objective == OBJECTIVE_SOFTPROB)
        self->base.loss.sets[0].softmaxes = GPU_ARRAY(device, softmax, job->matrix->rows);
    return device->allocation;
}

static metric_args metric_arguments(const gpu_state *self, int32_t set) {
    return (metric_args){.rows = self->base.loss.sets[set],
                         .ranked = self->loss->ranked[set],
                         .first_row = self->job->loss.sets[set].first_row,
                         .sum = self->base.loss.sum};
}

static gbt_status sum_metric(backend *base, int32_t set, metric_id which) {
    const gpu *device = &gpu_of(base)->device;
    metric_args args = metric_arguments(gpu_of(base), set);
    args.which = which;
    TRY(gpu_clear(device, base->loss.sum, sizeof(exact_sum)));
    return LAUNCH(device, metric_kernel, gpu_row_blocks(device, args.rows.count), ROW_THREADS, 0,
                  &args);
}

static gbt_status list_scores(backend *base, int32_t set, int32_t output) {
    const gpu *device = &gpu_of(base)->device;
    metric_args args = metric_arguments(gpu_of(base), set);
    args.curve.output = output;
    if (args.rows.count < args.ranked.count)
        TRY(gpu_clear(device, base->loss.entries, (size_t)args.ranked.count * sizeof(uint64_t)));
    return LAUNCH(device, list_scores_kernel, gpu_row_blocks(device, args.rows.count), ROW_THREADS,
                  0, &args);
}

/* Sorts the entries in four passes, there and back twice, and sums the negatives before each. */
static gbt_status rank_entries(const gpu_state *self, ranked_rows ranked, const auc_curve *curve) {
    enum { LEAST_SHARE = 512 };
    const gpu *device = &self->device;
    const size_t counters = RADIX * sizeof(int32_t);
    int32_t shares =
        (int32_t)min_i64(self->loss->sort_shares, divide_up(ranked.count, LEAST_SHARE));
    ranking_args args = {*curve, ranked, self->loss->sort_scratch, 0, shares, self->loss->tallies};
    for (args.shift = 32; args.shift < 64; args.shift += 8) {
        TRY(LAUNCH(device, count_digits_kernel, shares, WARP, counters, &args));
        TRY(LAUNCH(device, scan_tallies_kernel, RADIX, WARP, 0, &args));
        TRY(LAUNCH(device, move_entries_kernel, shares, WARP, counters, &args));
        uint64_t *emptied = args.ranked.entries;
        args.ranked.entries = args.sorted;
        args.sorted = emptied;
    }
    TRY(LAUNCH(device, count_negatives_kernel, shares, WARP, 0, &args));
    TRY(LAUNCH(device, scan_tallies_kernel, 1, WARP, 0, &args));
    return LAUNCH(device, sum_negatives_kernel, shares, WARP, 0, &args);
}

static gbt_status sum_area(backend *base, int32_t set, const auc_curve *curve) {
    const gpu *device = &gpu_of(base)->device;
    metric_args args = metric_arguments(gpu_of(base), set);
    args.curve = *curve;
    TRY(rank_entries(gpu_of(base), args.ranked, curve));
    TRY(gpu_clear(device, base->loss.sum, sizeof(exact_sum)));
    return LAUNCH(device, area_kernel, gpu_row_blocks(device, args.rows.count), ROW_THREADS, 0,
                  &args);
}

static gbt_status start_round(backend *base) {
    const gpu *device = &gpu_of(base)->device;
    const metric_args args = metric_arguments(gpu_of(base), 0);
    if (!args.rows.softmaxes)
        return GBT_OK;
    return LAUNCH(device, softmax_kernel, gpu_row_blocks(device, args.rows.count), ROW_THREADS, 0,
                  &args);
}

const loss_ops gpu_loss_ops = {start_round, sum_metric, list_scores, sum_area};
