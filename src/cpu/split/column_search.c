/* Searches sparse features by column.
 *
 * Their histograms would be large and mostly empty. Instead, one pass over a feature's entries adds
 * up its bins for all of a batch's nodes, in the thread's cache, and only the nodes that it reached
 * are searched. Nothing is kept for subtraction. */
#include "cpu/histogram/packed.h"
#include "cpu/split/sparse_columns.h"

enum { MOST_SEATS = 1024, SEAT_SHIFT = 20, RUN_ENTRIES = 512, TASKS_PER_THREAD = 64 };

/* Few hessians reach up to these, so one fetch gives nearly every row's pair and its seat. */
static const uint64_t SEAT_BITS = (uint64_t)(2 * MOST_SEATS - 1) << SEAT_SHIFT;

/* A thread's bins of one feature: [seat][packed_length], packed or wide. Zero between uses. */
typedef struct seat_bins {
    void *sums;
    gradient_sum *counts;
    uint8_t *reached; /* [seats + 1] */
} seat_bins;

/* The nodes of one pass have a seat each, and all other rows share the seat after theirs. */
struct seating {
    /* [rows]: the pair in narrow form, or just the mark of a large one; and SEAT_BITS. */
    uint64_t *seated;
    int32_t seats;
    int32_t nodes[MOST_SEATS];
    uint64_t scores[MOST_SEATS]; /* the bits of a score that each has reached */
    seat_bins *bins;             /* [threads] */
};

void cpu_allocate_column_search(cpu_state *self) {
    arena *memory = &self->memory;
    const int64_t seats = min_i64(MOST_SEATS, 2 * (int64_t)self->job->slots) + 1;
    uint64_t *seated = ARENA_ARRAY(memory, uint64_t, training_rows(self->job));
    seat_bins *bins = ARENA_ARRAY(memory, seat_bins, self->threads);
    for (int thread = 0; thread < self->threads; thread++) {
        seat_bins own = {ARENA_ZEROED(memory, gradient_sum, seats * NARROW_CODES), NULL,
                         ARENA_ZEROED(memory, uint8_t, seats)};
        if (histogram_planes_of(self->job) > 1)
            own.counts = ARENA_ZEROED(memory, gradient_sum, seats * NARROW_CODES);
        if (bins)
            bins[thread] = own;
    }
    self->seating = ARENA_ARRAY(memory, struct seating, 1);
    if (self->seating)
        *self->seating = (struct seating){.seated = seated, .bins = bins};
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
    const struct seating *pass = self->seating;
    uint64_t *seated = pass->seated;
    const gradient_pair *pairs = self->pairs;
    const int32_t seats = pass->seats;
    for (int64_t row = block_first_row(self, block), end = block_first_row(self, block + 1);
         row < end; row++)
        seated[row] = seatable(pairs[row]) | (uint64_t)seats << SEAT_SHIFT;
    for (int32_t seat = 0; seat < seats; seat++) {
        const segment own = *node_segment(&self->partition, (int32_t)block, pass->nodes[seat]);
        const uint32_t *rows = self->partition.rows + own.start;
        for (uint32_t i = 0; i < own.count; i++)
            seated[rows[i]] ^= (uint64_t)(seat ^ seats) << SEAT_SHIFT;
    }
}

/* Rows are fetched apart from the adding, which would make each fetch wait for the one before.
 * `packed` is a constant where this is inlined. */
PORTABLE void add_entries(const cpu_state *self, const uint32_t *entries, int64_t count,
                          int64_t length, seat_bins to, bool packed) {
    const volatile uint64_t *seated = self->seating->seated; /* as in compare_codes */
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

/* Searches one node's bins, and clears them. The seat after the last has no search. */
static void search_seat(cpu_state *self, int32_t seat, const binned_feature *feature, bool packed,
                        int thread) {
    struct seating *pass = self->seating;
    const seat_bins *own = &pass->bins[thread];
    const int64_t length = packed_length(feature->bins), first = seat * length;
    const feature_bins wide = {(gradient_sum *)own->sums + first,
                               own->counts ? own->counts + first : NULL};
    alignas(64) gradient_pair sums[NARROW_CODES];
    if (packed)
        self->loops->run_up((gradient_pair *)own->sums + first, feature->bins, sums);
    split_search search;
    if (seat < pass->seats && begin_search(&self->base.tree, pass->nodes[seat], feature, &search)) {
        split best = {.score =
                          double_from_bits(__atomic_load_n(&pass->scores[seat], __ATOMIC_RELAXED)),
                      .feature_id = INT32_MAX}; /* which loses a tie */
        int64_t *scratch = self->scratch[thread].search;
        if (packed)
            self->loops->search_packed(&best, &search, (packed_bins){sums, NULL}, feature->bins,
                                       scratch);
        else
            self->loops->search_thresholds(&best, &search, wide, feature->bins, scratch);
        if (best.feature_id != INT32_MAX && best.score > 0) {
            cpu_propose(self, pass->nodes[seat], &best);
            __atomic_store_n(&pass->scores[seat], double_bits(best.score), __ATOMIC_RELAXED);
        }
    }
    if (!packed)
        memset(wide.sums, 0, (size_t)feature->bins * sizeof *wide.sums);
    if (wide.counts)
        memset(wide.counts, 0, (size_t)feature->bins * sizeof *wide.counts);
}

static void search_some(void *context, int64_t task, int thread) {
    cpu_state *self = context;
    const struct seating *pass = self->seating;
    const bin_layout *layout = self->features;
    const seat_bins own = pass->bins[thread];
    const int64_t count = sparse_feature_count(layout);
    const int64_t tasks = (int64_t)self->threads * TASKS_PER_THREAD;
    for (int64_t f = share_start(count, tasks, task); f < share_start(count, tasks, task + 1);
         f++) {
        const binned_feature *feature = &layout->features[layout->tiled_features + f];
        const column_entries column = sparse_column(self, feature);
        const uint32_t *first = column.first, *end = column.end;
        const bool packed = load_packs(packed_load(self, end - first)) && !own.counts;
        for (int64_t run; first < end; first += run) {
            run = min_i64(end - first, RUN_ENTRIES);
            if (packed)
                add_entries(self, first, run, packed_length(feature->bins), own, true);
            else
                add_entries(self, first, run, packed_length(feature->bins), own, false);
        }
        const uint8_t *past = own.reached + pass->seats + 1;
        for (uint8_t *at = own.reached; (at = memchr(at, 1, (size_t)(past - at))); *at++ = 0)
            search_seat(self, (int32_t)(at - own.reached), feature, packed, thread);
    }
}

void cpu_search_columns(cpu_state *self, const histogram_batch *batch) {
    struct seating *pass = self->seating;
    const growing_tree *grown = &self->base.tree;
    for (int64_t index = 0; index < nodes_in_batch(batch);) {
        for (pass->seats = 0; pass->seats < MOST_SEATS && index < nodes_in_batch(batch); index++) {
            const int32_t id = node_in_batch(grown, batch, index).id;
            pass->nodes[pass->seats] = id;
            pass->scores[pass->seats] = double_bits(grown->nodes[id].split.score);
            pass->seats += self->partition.sampled_rows[id] > 1;
        }
        parallel_for(self->threads, self->partition.blocks, seat_rows, self);
        parallel_for(self->threads, (int64_t)self->threads * TASKS_PER_THREAD, search_some, self);
    }
}
