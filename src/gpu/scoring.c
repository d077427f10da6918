/* Keeps the data sets' margins on a GPU, and queues the kernels that score them. */
#include "gpu/state.h"

static gbt_status upload_margins(gpu_state *self, const shard *set, scored_rows *rows) {
    int64_t count = rows->count * rows->outputs;
    float *margins = ALLOCATE(float, count);
    if (!margins)
        return OUT_OF_MEMORY();
    shard_initial_margins(self->job, set, margins);
    rows->margins = GPU_COPY(&self->device, margins, count);
    memory_free(margins);
    return self->device.allocation;
}

static gbt_status upload_set(gpu_state *self, int32_t index) {
    gpu *device = &self->device;
    const shard *set = &self->job->sets[index];
    gpu_set *copy = &self->sets[index];
    /* AUC looks up the labels of other ranks' rows too. */
    int64_t first = set->ranked ? 0 : set->first_row;
    int64_t count = set->ranked ? set->total_rows : set->rows.count;
    const float *labels = GPU_COPY(device, set->labels + first, count);
    const float *weights = set->weights ? GPU_COPY(device, set->weights + first, count) : NULL;
    TRY(device->allocation);
    copy->ranked = (ranked_rows){(int32_t)count, labels, weights, self->base.entries,
                                 (int64_t *)self->sort_scratch};
    copy->rows = (scored_rows){.objective = self->job->objective,
                               .outputs = self->job->outputs,
                               .count = set->rows.count,
                               .labels = labels + (set->first_row - first),
                               .weights = weights ? weights + (set->first_row - first) : NULL};
    TRY(upload_margins(self, set, &copy->rows));
    if (index == 0)
        return GBT_OK;
    row_room room =
        room_for_rows(device, set->rows.row_start, set->rows.count,
                      row_offset(&set->rows, set->rows.count) - row_offset(&set->rows, 0));
    TRY(device->allocation);
    return send_rows(device, set->rows, room, &copy->features);
}

gbt_status gpu_allocate_sets(gpu_state *self) {
    enum { SHARES_PER_MULTIPROCESSOR = 16 };
    const training_job *job = self->job;
    gpu *device = &self->device;
    self->sets = ALLOCATE_ZEROED(gpu_set, job->set_count);
    if (!self->sets)
        return OUT_OF_MEMORY();
    int64_t ranked = most_ranked_rows(job);
    self->sort_shares = ranked ? device->multiprocessors * SHARES_PER_MULTIPROCESSOR : 0;
    self->base.sum = GPU_ARRAY(device, exact_sum, 1);
    self->base.entries = GPU_ARRAY(device, uint64_t, ranked);
    self->sort_scratch = GPU_ARRAY(device, uint64_t, ranked + 1);
    self->tallies = GPU_ARRAY(device, int64_t, (int64_t)RADIX * (self->sort_shares + 1));
    for (int32_t s = 0; s < job->set_count; s++)
        TRY(upload_set(self, s));
    if (job->objective == OBJECTIVE_SOFTPROB)
        self->sets[0].rows.softmaxes = GPU_ARRAY(device, softmax, job->matrix->rows);
    if (job->set_count > 1) {
        int64_t nodes = (int64_t)job->most_nodes * job->outputs;
        int64_t set_words = job->list_size ? max_i32(job->list_size, MOST_BIT_SET_WORDS) : 0;
        self->round = room_for_trees(device, job->outputs, nodes, 1 + nodes / 2 * set_words,
                                     job->layout->feature_count);
    }
    return device->allocation;
}

gbt_status gpu_add_round(backend *base, const forest *round) {
    gpu_state *self = gpu_of(base);
    TRY(comm_wait_device(self->job->comm, "waiting for the GPUs"));
    TRY(send_trees(&self->device, &round->flat, &self->round));
    for (const gpu_set *set = self->sets + 1; set < self->sets + self->job->set_count; set++) {
        const predict_args args = {
            .flat = self->round, .features = set->features, .rows = set->rows};
        TRY(LAUNCH(&self->device, predict_kernel, gpu_row_blocks(&self->device, set->rows.count),
                   ROW_THREADS, 0, &args));
    }
    return GBT_OK;
}

static metric_args metric_arguments(const gpu_state *self, int32_t set) {
    return (metric_args){.rows = self->sets[set].rows,
                         .ranked = self->sets[set].ranked,
                         .first_row = self->job->sets[set].first_row,
                         .sum = self->base.sum};
}

gbt_status gpu_sum_metric(backend *base, int32_t set, metric_id which) {
    const gpu *device = &gpu_of(base)->device;
    metric_args args = metric_arguments(gpu_of(base), set);
    args.which = which;
    TRY(gpu_clear(device, base->sum, sizeof(exact_sum)));
    return LAUNCH(device, metric_kernel, gpu_row_blocks(device, args.rows.count), ROW_THREADS, 0,
                  &args);
}

gbt_status gpu_list_scores(backend *base, int32_t set, int32_t output) {
    const gpu *device = &gpu_of(base)->device;
    metric_args args = metric_arguments(gpu_of(base), set);
    args.curve.output = output;
    if (args.rows.count < args.ranked.count)
        TRY(gpu_clear(device, base->entries, (size_t)args.ranked.count * sizeof(uint64_t)));
    return LAUNCH(device, list_scores_kernel, gpu_row_blocks(device, args.rows.count), ROW_THREADS,
                  0, &args);
}

/* Sorts the entries in four passes, there and back twice, and sums the negatives before each. */
static gbt_status rank_entries(const gpu_state *self, ranked_rows ranked, const auc_curve *curve) {
    enum { LEAST_SHARE = 512 };
    const gpu *device = &self->device;
    const size_t counters = RADIX * sizeof(int32_t);
    int32_t shares = (int32_t)min_i64(self->sort_shares, divide_up(ranked.count, LEAST_SHARE));
    ranking_args args = {*curve, ranked, self->sort_scratch, 0, shares, self->tallies};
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

gbt_status gpu_sum_area(backend *base, int32_t set, const auc_curve *curve) {
    const gpu *device = &gpu_of(base)->device;
    metric_args args = metric_arguments(gpu_of(base), set);
    args.curve = *curve;
    TRY(rank_entries(gpu_of(base), args.ranked, curve));
    TRY(gpu_clear(device, base->sum, sizeof(exact_sum)));
    return LAUNCH(device, area_kernel, gpu_row_blocks(device, args.rows.count), ROW_THREADS, 0,
                  &args);
}
