/* Turns sparse rows into columns, and searches those. */
#include "cpu/sparse_columns.h"

#include "cpu/packed.h"
#include "data/columns.h"

enum {
    CODE_BITS = 8,
    MOST_SEATS = 1024,
    TASKS_PER_THREAD = 64,
    SEAT_SHIFT = 20,
    RUN_ENTRIES = 512
};

/* Few hessians reach up to these, so one fetch gives nearly every row's pair and its seat. */
static const uint64_t SEAT_BITS = (uint64_t)(2 * MOST_SEATS - 1) << SEAT_SHIFT;

/* A thread's bins of one feature: [seat][packed_length], packed or wide. Zero between uses. */
typedef struct seat_bins {
    void *sums;
    gradient_sum *counts;
    uint8_t *reached; /* [seats + 1] */
} seat_bins;

/* The nodes of one pass have a seat each, and all other rows share the seat after theirs. */
struct sparse_columns {
    int32_t chunks;         /* of rows, that are turned side by side */
    int32_t *column_of_bin; /* [sparse bins] */
    int64_t *ends;          /* [chunks][columns]: of each chunk's entries in each column */
    uint32_t *entries;      /* a row above CODE_BITS of code; by column, and then by row */
    uint64_t *seated; /* [rows]: its pair in narrow form, or just the mark of a large one, with
                         SEAT_BITS */
    int32_t seats;
    int32_t nodes[MOST_SEATS];
    uint64_t scores[MOST_SEATS]; /* the bits of a score that each has reached */
    seat_bins *bins;             /* [threads] */
};

static int64_t column_count(const bin_layout *layout) {
    return layout->feature_count - layout->tiled_features;
}

void sparse_columns_allocate(cpu_state *self) {
    const training_job *job = self->job;
    const bin_layout *layout = job->layout;
    if (!unpooled_bins(job))
        return;
    arena *memory = &self->memory;
    const int64_t rows = training_rows(job), *starts = job->matrix->row_start;
    const int64_t entries =
        starts ? starts[rows] - starts[0] : (int64_t)(layout->row_entries * (double)rows);
    const int32_t chunks = (int32_t)min_i64(self->threads, 1 + entries / 8 / column_count(layout));
    const int64_t seats = min_i64(MOST_SEATS, 2 * (int64_t)job->slots) + 1;
    struct sparse_columns made = {
        .chunks = chunks,
        .column_of_bin = ARENA_ARRAY(memory, int32_t, layout->sparse_bins),
        .ends = ARENA_ZEROED(memory, int64_t, chunks * column_count(layout)),
        .entries = ARENA_ARRAY(memory, uint32_t, entries),
        .seated = ARENA_ARRAY(memory, uint64_t, rows),
        .bins = ARENA_ARRAY(memory, seat_bins, self->threads)};
    for (int thread = 0; thread < self->threads; thread++) {
        seat_bins own = {ARENA_ZEROED(memory, gradient_sum, seats * NARROW_CODES), NULL,
                         ARENA_ZEROED(memory, uint8_t, seats)};
        if (histogram_planes_of(job) > 1)
            own.counts = ARENA_ZEROED(memory, gradient_sum, seats * NARROW_CODES);
        if (made.bins)
            made.bins[thread] = own;
    }
    self->columns = ARENA_ARRAY(memory, struct sparse_columns, 1);
    if (self->columns)
        *self->columns = made;
}

typedef struct turning {
    const cpu_state *self;
    bool placing; /* else counting */
} turning;

static void turn_rows(void *context, int64_t chunk, int thread) {
    (void)thread;
    const turning *pass = context;
    const struct sparse_columns *columns = pass->self->columns;
    const bin_matrix *matrix = pass->self->job->matrix;
    const bin_layout *layout = pass->self->job->layout;
    const binned_feature *sparse = layout->features + layout->tiled_features;
    int64_t *next = columns->ends + chunk * column_count(layout);
    const int64_t end = share_start(matrix->rows, columns->chunks, chunk + 1);
    for (int64_t row = share_start(matrix->rows, columns->chunks, chunk); row < end; row++)
        for (int64_t at = matrix->row_start[row]; at < matrix->row_start[row + 1]; at++) {
            const int32_t bin = matrix->entries[at], column = columns->column_of_bin[bin];
            const int64_t place = next[column]++;
            if (pass->placing)
                columns->entries[place] =
                    (uint32_t)row << CODE_BITS | (uint32_t)(bin - sparse[column].first_bin);
        }
}

void sparse_columns_fill(cpu_state *self) {
    const struct sparse_columns *columns = self->columns;
    const bin_layout *layout = self->job->layout;
    const binned_feature *sparse = layout->features + layout->tiled_features;
    const int64_t count = column_count(layout);
    for (int32_t column = 0; column < count; column++)
        for (int32_t code = 0; code < sparse[column].bins; code++)
            columns->column_of_bin[sparse[column].first_bin + code] = column;
    parallel_for(self->threads, columns->chunks, turn_rows, &(turning){self, false});
    column_starts(columns->ends, columns->chunks, count);
    parallel_for(self->threads, columns->chunks, turn_rows, &(turning){self, true});
}

typedef struct column_entries {
    const uint32_t *first, *end;
} column_entries;

static column_entries entries_of(const cpu_state *self, const binned_feature *feature) {
    const struct sparse_columns *columns = self->columns;
    const int64_t column = feature->index - self->job->layout->tiled_features;
    const int64_t *ends = columns->ends + (columns->chunks - 1) * column_count(self->job->layout);
    return (column_entries){columns->entries + (column ? ends[column - 1] : 0),
                            columns->entries + ends[column]};
}

/* Walks the rows and the column together, as both ascend. */
void sparse_columns_sides(const cpu_state *self, int32_t node, const binned_feature *feature,
                          const uint32_t *rows, int32_t count, uint8_t *right) {
    column_entries own = entries_of(self, feature);
    memset(right, code_goes_right(&self->base.tree, node, feature, feature->bins), (size_t)count);
    own.first += last_at_most_u32(own.first, (int32_t)(own.end - own.first), rows[0] << CODE_BITS);
    for (int32_t i = 0; i < count && own.first < own.end;) {
        const uint32_t row = *own.first >> CODE_BITS;
        if (row == rows[i])
            right[i] = code_goes_right(&self->base.tree, node, feature, (uint8_t)*own.first);
        own.first += row <= rows[i];
        i += rows[i] <= row;
    }
}

static gradient_pair seatable(gradient_pair pair) {
    if (!pair_is_large(pair))
        return pair;
    const gradient_sum sum = pair_sum(pair);
    return excess_of(sum) < (1 << SEAT_SHIFT) - (1 << NARROW_BITS) ? narrow_pair(sum)
                                                                   : pair & ~SEAT_BITS;
}

static void seat_rows(void *context, int64_t block, int thread) {
    (void)thread;
    const cpu_state *self = context;
    const struct sparse_columns *columns = self->columns;
    uint64_t *seated = columns->seated;
    const gradient_pair *pairs = self->pairs;
    const int32_t seats = columns->seats;
    for (int64_t row = block_first_row(self, block), end = block_first_row(self, block + 1);
         row < end; row++)
        seated[row] = seatable(pairs[row]) | (uint64_t)seats << SEAT_SHIFT;
    for (int32_t seat = 0; seat < seats; seat++) {
        const segment own = *node_segment(&self->partition, (int32_t)block, columns->nodes[seat]);
        const uint32_t *rows = self->partition.rows + own.start;
        for (uint32_t i = 0; i < own.count; i++)
            seated[rows[i]] ^= (uint64_t)(seat ^ seats) << SEAT_SHIFT;
    }
}

/* Rows are fetched apart from the adding, which would make each fetch wait for the one before.
 * `packed` is a constant where this is inlined. */
PORTABLE void add_entries(const cpu_state *self, const uint32_t *entries, int64_t count,
                          int64_t length, seat_bins to, bool packed) {
    const volatile uint64_t *seated = self->columns->seated; /* as in compare_codes */
    uint64_t words[RUN_ENTRIES];
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++)
        words[i] = seated[entries[i] >> CODE_BITS];
    for (int64_t i = 0; i < count; i++) {
        const int64_t seat = (int64_t)((words[i] & SEAT_BITS) >> SEAT_SHIFT);
        const int64_t at = seat * length + (uint8_t)entries[i];
        gradient_pair pair = words[i] & ~SEAT_BITS;
        if (__builtin_expect(pair_is_large(pair), 0)) {
            pair = self->pairs[entries[i] >> CODE_BITS];
            pair = packed ? narrow_pair(pair_sum(pair)) : pair;
        }
        to.reached[seat] = 1;
        if (packed) {
            ((gradient_pair *)to.sums)[at] += pair;
            continue;
        }
        gradient_sum *sum = (gradient_sum *)to.sums + at;
        *sum = sum_plus(*sum, pair_sum(pair));
        if (to.counts)
            to.counts[at].h++;
    }
}

/* Searches one node's bins, and clears them. A node may be past the seats, and have no search. */
static void search_seat(cpu_state *self, int32_t seat, const binned_feature *feature, bool packed,
                        int thread) {
    struct sparse_columns *columns = self->columns;
    const seat_bins *own = &columns->bins[thread];
    const int64_t length = packed_length(feature->bins), first = seat * length;
    const feature_bins wide = {(gradient_sum *)own->sums + first,
                               own->counts ? own->counts + first : NULL};
    alignas(64) gradient_pair sums[NARROW_CODES];
    if (packed)
        self->loops->run_up((gradient_pair *)own->sums + first, feature->bins, sums);
    split_search search;
    if (seat < columns->seats &&
        begin_search(&self->base.tree, columns->nodes[seat], feature, &search)) {
        split best = {
            .score = double_from_bits(__atomic_load_n(&columns->scores[seat], __ATOMIC_RELAXED)),
            .feature_id = INT32_MAX}; /* which loses a tie */
        int64_t *scratch = self->scratch[thread].search;
        if (packed)
            self->loops->search_packed(&best, &search, (packed_bins){sums, NULL}, feature->bins,
                                       scratch);
        else
            self->loops->search_thresholds(&best, &search, wide, feature->bins, scratch);
        if (best.feature_id != INT32_MAX && best.score > 0) {
            cpu_propose(self, columns->nodes[seat], &best);
            __atomic_store_n(&columns->scores[seat], double_bits(best.score), __ATOMIC_RELAXED);
        }
    }
    if (!packed)
        memset(wide.sums, 0, (size_t)feature->bins * sizeof *wide.sums);
    if (wide.counts)
        memset(wide.counts, 0, (size_t)feature->bins * sizeof *wide.counts);
}

static void search_columns(void *context, int64_t task, int thread) {
    cpu_state *self = context;
    const struct sparse_columns *columns = self->columns;
    const bin_layout *layout = self->features;
    const seat_bins own = columns->bins[thread];
    const int64_t count = column_count(layout);
    const int64_t tasks = (int64_t)self->threads * TASKS_PER_THREAD;
    for (int64_t f = share_start(count, tasks, task); f < share_start(count, tasks, task + 1);
         f++) {
        const binned_feature *feature = &layout->features[layout->tiled_features + f];
        const column_entries column = entries_of(self, feature);
        const uint32_t *first = column.first, *end = column.end;
        const bool packed = load_packs(packed_load(self, end - first)) && !own.counts;
        for (int64_t run; first < end; first += run) {
            run = min_i64(end - first, RUN_ENTRIES);
            if (packed)
                add_entries(self, first, run, packed_length(feature->bins), own, true);
            else
                add_entries(self, first, run, packed_length(feature->bins), own, false);
        }
        const uint8_t *past = own.reached + columns->seats + 1;
        for (uint8_t *at = own.reached; (at = memchr(at, 1, (size_t)(past - at))); *at++ = 0)
            search_seat(self, (int32_t)(at - own.reached), feature, packed, thread);
    }
}

void sparse_columns_search(cpu_state *self, const histogram_batch *batch) {
    struct sparse_columns *columns = self->columns;
    const growing_tree *grown = &self->base.tree;
    for (int64_t index = 0; index < nodes_in_batch(batch);) {
        for (columns->seats = 0; columns->seats < MOST_SEATS && index < nodes_in_batch(batch);
             index++) {
            const int32_t id = node_in_batch(grown, batch, index).id;
            columns->nodes[columns->seats] = id;
            columns->scores[columns->seats] = double_bits(grown->nodes[id].split.score);
            columns->seats += self->partition.sampled_rows[id] > 1;
        }
        parallel_for(self->threads, self->partition.blocks, seat_rows, self);
        parallel_for(self->threads, (int64_t)self->threads * TASKS_PER_THREAD, search_columns,
                     self);
    }
}
