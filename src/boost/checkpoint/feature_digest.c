/* Digests each rank's rows, and sums the digests. */
#include "boost/checkpoint/checkpoint.h"

#include <stdio.h>

#include "data/binned.h"

enum { BLOCK_ROWS = 1024, WINDOW_BYTES = 16 << 20 };

/* The finaliser of SplitMix64 (Steele, Lea and Flood, 2014). Checkpoints depend on it. */
static uint64_t scramble(uint64_t x) {
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9U;
    x = (x ^ x >> 27) * 0x94D049BB133111EBU;
    return x ^ x >> 31;
}

/* Features have their ids, and margins negative ones. Both zeros are one value. */
static uint64_t cell_key(int32_t id, float value) {
    return scramble(~((uint64_t)(uint32_t)id << 32 | float_bits(value + 0.0F)));
}

typedef struct digesting {
    const uint64_t *bin_keys; /* [total_bins] */
    uint64_t *sums;           /* [sets], and then the number of ranks that failed to bin */
    char *reason;             /* [MESSAGE_SIZE]: why the first of this worker's did */
    const rank *own;
    int32_t set;
    int64_t first, end;       /* the window of the rank's rows that is being digested */
    const bin_matrix *matrix; /* of that, in the training set */
} digesting;

static void add_bins(const digesting *self, int64_t first, int64_t count, uint64_t *rows) {
    const bin_layout *layout = self->own->job.layout;
    const bin_matrix *matrix = self->matrix;
    for (int32_t f = 0; f < layout->tiled_features; f++) {
        const binned_feature feature = layout->features[f];
        const uint8_t *cells = column_cells(matrix, &feature);
        const uint64_t *keys = self->bin_keys + feature.first_bin;
        for (int64_t i = 0; i < count; i++) {
            const int32_t code = code_in_cells(cells, feature.cell_bytes, first + i);
            rows[i] += code < feature.bins ? keys[code] : 0;
        }
    }
    for (int64_t i = 0; matrix->row_start && i < count; i++)
        for (int64_t at = matrix->row_start[first + i]; at < matrix->row_start[first + i + 1]; at++)
            rows[i] += self->bin_keys[matrix->entries[at]];
}

/* A category that training never saw has no bin, so categories stand for themselves. */
static uint64_t value_key(const digesting *self, const binned_feature *feature, float value) {
    if (isnan(value))
        return 0;
    if (feature->categorical)
        return cell_key(feature->id, value);
    const float *edges = self->own->job.layout->edges + feature->first_bin;
    return self->bin_keys[feature->first_bin + code_of_value(edges, feature->bins, value)];
}

static void add_values(const digesting *self, feature_rows given, uint64_t *rows) {
    const bin_layout *layout = self->own->job.layout;
    for (int32_t f = 0; !given.row_start && f < layout->feature_count; f++)
        for (int64_t i = 0; i < given.count; i++)
            rows[i] +=
                value_key(self, &layout->features[f], row_value(&given, i, layout->features[f].id));
    for (int64_t i = 0; given.row_start && i < given.count; i++)
        for (int64_t at = given.row_start[i]; at < given.row_start[i + 1]; at++) {
            const int32_t f = bin_layout_find(layout, given.index[at]);
            rows[i] += f < 0 ? 0 : value_key(self, &layout->features[f], given.values[at]);
        }
}

static void digest_block(void *context, int64_t block, int thread) {
    (void)thread;
    const digesting *self = context;
    const loss_job *job = &self->own->job.loss;
    const shard *part = &job->sets[self->set];
    const int64_t first = self->first + block * BLOCK_ROWS,
                  count = min_i64(BLOCK_ROWS, self->end - first);
    const float *margins = self->own->run->request->model_in ? part->margins : NULL;
    uint64_t rows[BLOCK_ROWS] = {0}, sum = 0;
    if (self->set == 0)
        add_bins(self, first - self->first, count, rows);
    else
        add_values(self, rows_slice(part->rows, first, count), rows);
    for (int64_t i = 0, row = part->first_row + first; i < count; i++, row++) {
        for (int32_t k = 0; margins && k < job->outputs; k++)
            rows[i] += cell_key(-1 - k, margins[row * job->outputs + k]);
        if (!part->weights || part->weights[row] > 0) /* the others have no true bins */
            sum += scramble(rows[i] + scramble((uint64_t)row));
    }
    __atomic_fetch_add(&self->sums[self->set], sum, __ATOMIC_RELAXED);
}

static void digest_window(digesting *work, int64_t first, int64_t end) {
    work->first = first;
    work->end = end;
    parallel_for(work->own->job.place.threads, divide_up(end - first, BLOCK_ROWS), digest_block,
                 work);
}

/* Where a GPU has the bins, the host has let go of them or never had them, and makes them again. */
static gbt_status digest_bins(digesting work) {
    const training_job *job = &work.own->job;
    bin_layout layout = *job->layout;
    layout.tile_count = layout.tile_bytes = 0;
    const int64_t rows = training_rows(job);
    const int64_t limit = work.own->run->sets.items[0].table->window_limit;
    const bool held = job->matrix->rows == rows;
    const int64_t step =
        held && !job->matrix->paged
            ? rows
            : divide_up(min_i64(limit ? divide_up(limit, 4) : INT64_MAX, WINDOW_BYTES),
                        1 + bin_matrix_expected_bytes(&layout, 1));
    bin_matrix window;
    work.matrix = &window;
    for (int64_t first = 0; first < rows; first += step) {
        const int64_t end = min_i64(first + step, rows);
        gbt_status status = GBT_OK;
        if (held)
            window = bin_matrix_view(job->matrix, first, end);
        else
            status = rank_bin_rows(work.own, &layout, first, end, false, &window);
        bin_pages_advise(&layout, &window, false, NULL, PAGES_ENTER);
        if (status == GBT_OK)
            digest_window(&work, first, end);
        bin_pages_advise(&layout, &window, false, NULL, PAGES_LEAVE);
        bin_matrix_free(&window);
        TRY(status);
    }
    return GBT_OK;
}

static gbt_status digest_rank(rank *own, void *context) {
    digesting work = *(const digesting *)context;
    const int32_t sets = own->job.loss.set_count;
    work.own = own;
    if (digest_bins(work) != GBT_OK &&
        __atomic_fetch_add(&work.sums[sets], 1, __ATOMIC_RELAXED) == 0)
        (void)snprintf(work.reason, MESSAGE_SIZE, "%s", failure_message());
    for (work.set = 1; work.set < sets; work.set++)
        digest_window(&work, 0, own->job.loss.sets[work.set].rows.count);
    return GBT_OK;
}

gbt_status digest_features(trainer *loop, arena *memory, uint64_t **digests) {
    const bin_layout *layout = &loop->run.layout;
    uint64_t *keys = ARENA_ARRAY(memory, uint64_t, layout->total_bins);
    const int32_t sets = loop->run.sets.count;
    uint64_t *sums = *digests = ARENA_ZEROED(memory, uint64_t, sets + 1);
    if (memory->failed)
        return OUT_OF_MEMORY();
    for (int32_t f = 0; f < layout->feature_count; f++) {
        const binned_feature *feature = &layout->features[f];
        for (int32_t bin = feature->first_bin; bin < feature->first_bin + feature->bins; bin++)
            keys[bin] = cell_key(feature->id, layout->edges[bin]);
    }
    char reason[MESSAGE_SIZE] = "another worker can't read its rows again";
    TRY(trainer_visit(loop, digest_rank,
                      &(digesting){.bin_keys = keys, .sums = sums, .reason = reason}));
    TRY(comm_allreduce(loop->run.request->params->cluster, (int64_t *)sums, sets + 1,
                       "fingerprinting the data"));
    return sums[sets] == 0 ? GBT_OK : FAIL(GBT_ERROR_DATA, "%s", reason);
}
