/* Searches sparse features by column, in jobs with `sparse_by_columns`.
 *
 * Their histograms would be large and mostly empty. Instead, one pass over a feature's entries adds
 * up its bins for all of a batch's nodes, in the thread's cache, and only the nodes that it reached
 * are searched. Nothing is kept for subtraction. */
#include "cpu/histogram/packed.h"

enum { CODE_BITS = 8, PASS_NODES = 1024, TAG_SHIFT = 20, RUN_ENTRIES = 512, TASKS_PER_THREAD = 64 };

/* A row's tag is its node's place among those of the pass; the rows of all other nodes share the
 * tag after theirs. Few hessians reach up to these bits, so one fetch gives nearly every row's pair
 * and its tag. */
static const uint64_t TAG_BITS = (uint64_t)(2 * PASS_NODES - 1) << TAG_SHIFT;

typedef struct column_search {
    int32_t chunks;         /* of rows, that are turned into columns side by side */
    int32_t *column_of_bin; /* [sparse bins] */
    int64_t *ends;          /* [chunks][columns]: of each chunk's entries in each column */
    uint32_t *entries;      /* column after column, ascending: a row above CODE_BITS of code */

    uint64_t *tagged; /* [rows]: the narrow pair, or just the mark of a large one; and the tag */
    int32_t node_count;
    int32_t nodes[PASS_NODES];
    uint64_t scores[PASS_NODES]; /* the bits of a score that each has reached */
} column_search;

typedef struct column_entries {
    const uint32_t *first, *end;
} column_entries;

static int64_t sparse_feature_count(const bin_layout *layout) {
    return layout->feature_count - layout->tiled_features;
}

void cpu_allocate_columns(cpu_state *self) {
    const bin_layout *layout = self->job->layout;
    arena *memory = &self->memory;
    const int64_t rows = training_rows(self->job), *starts = self->job->matrix->row_start;
    const int64_t entries =
        starts ? starts[rows] - starts[0] : (int64_t)(layout->row_entries * (double)rows);
    const int32_t chunks =
        (int32_t)min_i64(self->threads, 1 + entries / 8 / sparse_feature_count(layout));
    const column_search made = {
        .chunks = chunks,
        .column_of_bin = ARENA_ARRAY(memory, int32_t, layout->sparse_bins),
        .ends = ARENA_ZEROED(memory, int64_t, chunks * sparse_feature_count(layout)),
        .entries = ARENA_ARRAY(memory, uint32_t, entries),
        .tagged = ARENA_ARRAY(memory, uint64_t, rows),
    };
    const int64_t tags = min_i64(PASS_NODES, 2 * (int64_t)self->job->slots) + 1;
    for (thread_scratch *own = self->scratch; own < self->scratch + self->threads; own++) {
        own->reached = ARENA_ZEROED(memory, uint8_t, tags);
        own->tagged.sums = ARENA_ZEROED(memory, gradient_sum, tags * NARROW_CODES);
        if (self->base.pool.planes > 1)
            own->tagged.counts = ARENA_ZEROED(memory, gradient_sum, tags * NARROW_CODES);
    }
    self->columns = ARENA_ARRAY(memory, column_search, 1);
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
    const column_search *columns = pass->self->columns;
    const bin_matrix *matrix = pass->self->job->matrix;
    const bin_layout *layout = pass->self->job->layout;
    const binned_feature *sparse = layout->features + layout->tiled_features;
    int64_t *next = columns->ends + chunk * sparse_feature_count(layout);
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

void cpu_fill_columns(cpu_state *self) {
    const column_search *columns = self->columns;
    const bin_layout *layout = self->job->layout;
    const binned_feature *sparse = layout->features + layout->tiled_features;
    const int64_t count = sparse_feature_count(layout);
    for (int32_t column = 0; column < count; column++)
        for (int32_t code = 0; code < sparse[column].bins; code++)
            columns->column_of_bin[sparse[column].first_bin + code] = column;
    parallel_for(self->threads, columns->chunks, turn_rows, &(turning){self, false});
    column_starts(columns->ends, columns->chunks, count);
    parallel_for(self->threads, columns->chunks, turn_rows, &(turning){self, true});
}

static column_entries sparse_column(const cpu_state *self, const binned_feature *feature) {
    const column_search *columns = self->columns;
    const int64_t column = feature->index - self->job->layout->tiled_features;
    const int64_t *ends =
        columns->ends + (columns->chunks - 1) * sparse_feature_count(self->job->layout);
    return (column_entries){columns->entries + (column ? ends[column - 1] : 0),
                            columns->entries + ends[column]};
}

/* Walks the rows and the column together, as both ascend. */
void cpu_route_by_column(const cpu_state *self, int32_t node, const binned_feature *feature,
                         const uint32_t *rows, int32_t count, uint8_t *right) {
    column_entries own = sparse_column(self, feature);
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

static gradient_pair without_tag_bits(gradient_pair pair) {
    if (!pair_is_large(pair))
        return pair;
    const gradient_sum sum = pair_sum(pair);
    return excess_of(sum) < (1 << TAG_SHIFT) - (1 << NARROW_BITS) ? narrow_pair(sum)
                                                                  : pair & ~TAG_BITS;
}

static void tag_rows(void *context, int64_t block, int thread) {
    (void)thread;
    const cpu_state *self = context;
    const column_search *pass = self->columns;
    uint64_t *tagged = pass->tagged;
    const gradient_pair *pairs = self->pairs;
    const int32_t node_count = pass->node_count;
    for (int64_t row = block_first_row(self, block), end = block_first_row(self, block + 1);
         row < end; row++)
        tagged[row] = without_tag_bits(pairs[row]) | (uint64_t)node_count << TAG_SHIFT;
    for (int32_t tag = 0; tag < node_count; tag++) {
        const segment own = *node_segment(&self->partition, (int32_t)block, pass->nodes[tag]);
        const uint32_t *rows = self->partition.rows + own.start;
        for (uint32_t i = 0; i < own.count; i++)
            tagged[rows[i]] ^= (uint64_t)(tag ^ node_count) << TAG_SHIFT;
    }
}

/* Rows are fetched apart from the adding, which would make each fetch wait for the one before.
 * `packed` is a constant where this is inlined. */
PORTABLE void add_entries(const cpu_state *self, const uint32_t *entries, int64_t count,
                          int64_t length, const thread_scratch *scratch, bool packed) {
    const feature_bins to = scratch->tagged;
    uint8_t *reached = scratch->reached;
    const volatile uint64_t *tagged = self->columns->tagged; /* as in compare_codes */
    uint64_t words[RUN_ENTRIES];
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++)
        words[i] = tagged[entries[i] >> CODE_BITS];
    for (int64_t i = 0; i < count; i++) {
        const int64_t tag = (int64_t)((words[i] & TAG_BITS) >> TAG_SHIFT);
        const int64_t at = tag * length + (uint8_t)entries[i];
        gradient_pair pair = words[i] & ~TAG_BITS;
        if (__builtin_expect(pair_is_large(pair), 0)) {
            pair = self->pairs[entries[i] >> CODE_BITS];
            pair = packed ? narrow_pair(pair_sum(pair)) : pair;
        }
        reached[tag] = 1;
        if (packed) {
            ((gradient_pair *)to.sums)[at] += pair;
            continue;
        }
        gradient_sum *sum = to.sums + at;
        *sum = sum_plus(*sum, pair_sum(pair));
        if (to.counts)
            to.counts[at].h++;
    }
}

/* Searches one node's bins, and clears them. The tag after the last has no search. */
static void search_node(cpu_state *self, int32_t tag, const binned_feature *feature, bool packed,
                        int thread) {
    column_search *pass = self->columns;
    const feature_bins *own = &self->scratch[thread].tagged;
    const int64_t length = packed_length(feature->bins), first = tag * length;
    const feature_bins wide = {own->sums + first, own->counts ? own->counts + first : NULL};
    alignas(64) gradient_pair sums[NARROW_CODES];
    if (packed)
        self->loops->run_up((gradient_pair *)own->sums + first, feature->bins, sums);
    split_search search;
    if (tag < pass->node_count &&
        begin_search(&self->base.tree, pass->nodes[tag], feature, &search)) {
        split best = {.score =
                          double_from_bits(__atomic_load_n(&pass->scores[tag], __ATOMIC_RELAXED)),
                      .feature_id = INT32_MAX}; /* which loses a tie */
        int64_t *scratch = self->scratch[thread].search;
        if (packed)
            self->loops->search_packed(&best, &search, (packed_bins){sums, NULL}, feature->bins,
                                       scratch);
        else
            self->loops->search_thresholds(&best, &search, wide, feature->bins, scratch);
        if (best.feature_id != INT32_MAX && best.score > 0) {
            cpu_propose(self, pass->nodes[tag], &best);
            __atomic_store_n(&pass->scores[tag], double_bits(best.score), __ATOMIC_RELAXED);
        }
    }
    if (!packed)
        memset(wide.sums, 0, (size_t)feature->bins * sizeof *wide.sums);
    if (wide.counts)
        memset(wide.counts, 0, (size_t)feature->bins * sizeof *wide.counts);
}

static void search_some(void *context, int64_t task, int thread) {
    cpu_state *self = context;
    const column_search *pass = self->columns;
    const bin_layout *layout = self->features;
    const thread_scratch *own = &self->scratch[thread];
    const int64_t count = sparse_feature_count(layout);
    const int64_t tasks = (int64_t)self->threads * TASKS_PER_THREAD;
    for (int64_t f = share_start(count, tasks, task); f < share_start(count, tasks, task + 1);
         f++) {
        const binned_feature *feature = &layout->features[layout->tiled_features + f];
        const column_entries column = sparse_column(self, feature);
        const uint32_t *first = column.first, *end = column.end;
        const bool packed = load_packs(packed_load(self, end - first)) && !own->tagged.counts;
        for (int64_t run; first < end; first += run) {
            run = min_i64(end - first, RUN_ENTRIES);
            if (packed)
                add_entries(self, first, run, packed_length(feature->bins), own, true);
            else
                add_entries(self, first, run, packed_length(feature->bins), own, false);
        }
        const uint8_t *past = own->reached + pass->node_count + 1;
        for (uint8_t *at = own->reached; (at = memchr(at, 1, (size_t)(past - at))); *at++ = 0)
            search_node(self, (int32_t)(at - own->reached), feature, packed, thread);
    }
}

void cpu_search_columns(cpu_state *self, const histogram_batch *batch) {
    column_search *pass = self->columns;
    const growing_tree *grown = &self->base.tree;
    note_path(PATH_COLUMN_SEARCH);
    for (int64_t index = 0; index < nodes_in_batch(batch);) {
        for (pass->node_count = 0; pass->node_count < PASS_NODES && index < nodes_in_batch(batch);
             index++) {
            const int32_t id = node_in_batch(grown, batch, index).id;
            pass->nodes[pass->node_count] = id;
            pass->scores[pass->node_count] = double_bits(grown->nodes[id].split.score);
            pass->node_count += self->partition.sampled_rows[id] > 1;
        }
        parallel_for(self->threads, self->partition.blocks, tag_rows, self);
        parallel_for(self->threads, (int64_t)self->threads * TASKS_PER_THREAD, search_some, self);
    }
}
