/* Finds bundles among one rank's rows, and writes their tiles. */
#include "cpu/histogram/bundles.h"

#include "data/binned.h"

enum {
    TASK_ROWS = 8192,
    ROWS_PER_DEPARTURE = 200, /* that a lane less saves as much time on as a departure costs */
};

/* The members of a lane, and their codes in each of its combinations. */
typedef struct combinations {
    int32_t members, count;
    int32_t features[MOST_MEMBERS];
    uint8_t codes[MOST_MEMBERS][NARROW_CODES];
} combinations;

typedef struct bundler {
    const bin_layout *layout;
    const bin_matrix *matrix;
    int threads;
    bundled_tiles *result;
    int32_t lane_count;
    const uint8_t **lane_cells; /* [lanes][rows] */
    arena scratch;

    combinations open, trial; /* the bundle that is taking members, and it with one more */
    const uint8_t *cells;     /* the open one's */
    uint8_t *combined;        /* the same, once it has two members */
    const uint8_t *joining;   /* the cells of the one more */
    uint8_t pairs[MOST_MEMBER_CODES][NARROW_CODES]; /* whether one occurs; then its new code */
} bundler;

static void for_rows(bundler *self, parallel_task *run) {
    parallel_for(self->threads, divide_up(self->matrix->rows, TASK_ROWS), run, self);
}

static int64_t task_end(const bundler *self, int64_t task) {
    return min_i64((task + 1) * TASK_ROWS, self->matrix->rows);
}

static void mark_pairs(void *context, int64_t task, int thread) {
    (void)thread;
    bundler *self = context;
    const uint8_t *cells = self->cells, *joining = self->joining;
    for (int64_t row = task * TASK_ROWS, end = task_end(self, task); row < end; row++) {
        uint8_t *pair = &self->pairs[joining[row]][cells[row]];
        if (!__atomic_load_n(pair, __ATOMIC_RELAXED))
            __atomic_store_n(pair, 1, __ATOMIC_RELAXED);
    }
}

static void recode_rows(void *context, int64_t task, int thread) {
    (void)thread;
    const bundler *self = context;
    const uint8_t *cells = self->cells, *joining = self->joining;
    uint8_t *combined = self->combined;
    for (int64_t row = task * TASK_ROWS, end = task_end(self, task); row < end; row++)
        combined[row] = self->pairs[joining[row]][cells[row]];
}

/* The code that a member has in most of the combinations. `departures` grows by the others. */
static uint8_t usual_code(const combinations *of, int32_t member, int32_t *departures) {
    int32_t counts[NARROW_CODES] = {0};
    uint8_t usual = 0;
    for (int32_t c = 0; c < of->count; c++) {
        const uint8_t code = of->codes[member][c];
        counts[code]++;
        usual = counts[code] > counts[usual] ? code : usual;
    }
    *departures += of->count - counts[usual];
    return usual;
}

/* Fills `trial`, and says whether it fits a byte and pays. */
static bool try_joining(bundler *self, int32_t f) {
    const binned_feature *feature = &self->layout->features[f];
    const combinations *open = &self->open;
    combinations *trial = &self->trial;
    if (open->members == 0 || open->members == MOST_MEMBERS)
        return false;
    self->joining = column_cells(self->matrix, feature);
    memset(self->pairs, 0, ((size_t)feature->bins + 1) * sizeof *self->pairs);
    for_rows(self, mark_pairs);
    trial->members = open->members + 1;
    trial->count = 0;
    memcpy(trial->features, open->features, sizeof trial->features);
    trial->features[open->members] = f;
    for (int32_t code = 0; code <= feature->bins; code++)
        for (int32_t old = 0; old < open->count; old++) {
            if (!self->pairs[code][old])
                continue;
            if (trial->count == NARROW_CODES)
                return false;
            for (int32_t m = 0; m < open->members; m++)
                trial->codes[m][trial->count] = open->codes[m][old];
            trial->codes[open->members][trial->count] = (uint8_t)code;
            self->pairs[code][old] = (uint8_t)trial->count++;
        }
    int32_t departures = 0;
    for (int32_t m = 0; m < trial->members; m++)
        (void)usual_code(trial, m, &departures);
    return (int64_t)departures * ROWS_PER_DEPARTURE <= open->members * self->matrix->rows;
}

static void add_lane(bundler *self, const uint8_t *cells, tile_lane lane) {
    self->lane_cells[self->lane_count] = cells;
    self->result->lanes[self->lane_count++] = lane;
}

static int32_t bin_of(const bundler *self, int32_t member, uint8_t code) {
    const binned_feature *feature = &self->layout->features[self->open.features[member]];
    return code < feature->bins ? feature->first_bin + code : -1;
}

static gbt_status close_bundle(bundler *self) {
    const combinations *open = &self->open;
    if (open->members == 1)
        add_lane(self, self->cells, (tile_lane){.feature = open->features[0]});
    if (open->members <= 1)
        return GBT_OK;
    uint8_t usual[MOST_MEMBERS];
    int32_t count = 0;
    for (int32_t m = 0; m < open->members; m++)
        usual[m] = usual_code(open, m, &count);
    bundle *made = ARENA_ARRAY(&self->result->memory, bundle, 1);
    departure *departures = ARENA_ARRAY(&self->result->memory, departure, count);
    if (self->result->memory.failed)
        return OUT_OF_MEMORY();
    *made = (bundle){.members = open->members, .codes = open->count, .departures = departures};
    for (int32_t m = 0; m < open->members; m++) {
        made->features[m] = open->features[m];
        self->result->is_member[open->features[m]] = true;
        made->usual_bins[m] = bin_of(self, m, usual[m]);
        for (int32_t c = 0; c < open->count; c++)
            if (open->codes[m][c] != usual[m])
                *departures++ = (departure){c, bin_of(self, m, open->codes[m][c])};
        made->departure_ends[m] = (int32_t)(departures - made->departures);
    }
    add_lane(self, self->cells, (tile_lane){.bundle = made});
    return GBT_OK;
}

static gbt_status add_feature(bundler *self, int32_t f) {
    const binned_feature *feature = &self->layout->features[f];
    if (feature->bins >= MOST_MEMBER_CODES) {
        add_lane(self, column_cells(self->matrix, feature), (tile_lane){.feature = f});
        return GBT_OK;
    }
    if (try_joining(self, f)) {
        if (self->open.members == 1)
            self->combined = ARENA_ARRAY(&self->scratch, uint8_t, self->matrix->rows);
        if (!self->combined)
            return OUT_OF_MEMORY();
        for_rows(self, recode_rows);
        self->cells = self->combined;
        self->open = self->trial;
        return GBT_OK;
    }
    TRY(close_bundle(self));
    self->cells = column_cells(self->matrix, feature);
    self->open.members = 1;
    self->open.count = feature->bins + 1;
    self->open.features[0] = f;
    for (int32_t code = 0; code <= feature->bins; code++)
        self->open.codes[0][code] = (uint8_t)code;
    return GBT_OK;
}

static void fill_tiles(void *context, int64_t task, int thread) {
    (void)thread;
    const bundler *self = context;
    const bundled_tiles *result = self->result;
    for (const bin_tile *tile = result->tiles; tile < result->tiles + result->tile_count; tile++)
        bin_tile_fill(tile, self->lane_cells + tile->first_feature, &result->matrix,
                      task * TASK_ROWS, task_end(self, task));
}

static gbt_status make_bundles(bundler *self, int32_t narrow, bool in_place) {
    bundled_tiles *result = self->result;
    const bin_matrix *matrix = self->matrix;
    self->lane_cells = ARENA_ARRAY(&self->scratch, const uint8_t *, narrow);
    result->lanes = ARENA_ARRAY(&result->memory, tile_lane, narrow);
    result->is_member = ARENA_ZEROED(&result->memory, bool, narrow);
    result->tiles = ARENA_ARRAY(&result->memory, bin_tile, self->layout->narrow_tiles);
    if (self->scratch.failed || result->memory.failed)
        return OUT_OF_MEMORY();
    for (int32_t f = 0; f < narrow; f++)
        TRY(add_feature(self, f));
    TRY(close_bundle(self));
    /* New tiles cost memory, and a pass that a cache is meant to spare. */
    if (self->lane_count > (in_place ? narrow - 1 : narrow * 3 / 4))
        return GBT_OK;
    int32_t bytes = 0;
    for (int32_t first = 0; first < self->lane_count; first += TILE_BYTES) {
        bin_tile tile = {first, min_i32(TILE_BYTES, self->lane_count - first), 1, 4, bytes};
        while (tile.stride < tile.features)
            tile.stride *= 2;
        result->tiles[result->tile_count++] = tile;
        bytes += tile.stride;
    }
    const int64_t rows = padded(matrix->rows);
    result->matrix = (bin_matrix){
        .rows = matrix->rows,
        .padded_rows = rows,
        .tiles = in_place ? matrix->tiles : ARENA_ARRAY(&result->memory, uint8_t, rows * bytes)};
    if (!result->matrix.tiles)
        return OUT_OF_MEMORY();
    for_rows(self, fill_tiles);
    note_path(PATH_BUNDLES);
    return GBT_OK;
}

static int32_t count_candidates(const bin_layout *layout) {
    int32_t candidates = 0;
    for (int32_t f = 0; f < layout->tiled_features; f++)
        candidates += layout->features[f].bins < MOST_MEMBER_CODES;
    return candidates;
}

int32_t bundling_row_bytes(const bin_layout *layout) {
    return count_candidates(layout) / 2;
}

gbt_status bundle_tiles(const bin_layout *layout, const bin_matrix *matrix, int threads,
                        bundled_tiles *self) {
    const bool in_place = matrix->owned && !matrix->paged;
    const int32_t candidates = count_candidates(layout);
    int32_t narrow = 0;
    for (int32_t t = 0; t < layout->narrow_tiles; t++)
        narrow += layout->tiles[t].features;
    if (!path_is_on(PATH_BUNDLES) || candidates < 2 || (!in_place && 4 * (candidates - 1) < narrow))
        return GBT_OK;
    bundler *work = ALLOCATE(bundler, 1);
    if (!work)
        return OUT_OF_MEMORY();
    *work = (bundler){.layout = layout, .matrix = matrix, .threads = threads, .result = self};
    gbt_status status = make_bundles(work, narrow, in_place);
    arena_free(&work->scratch);
    memory_free(work);
    return status;
}

void spread_bundle(const bundle *self, const gradient_sum *sums, gradient_sum *bins) {
    gradient_sum total = {0, 0};
    for (int32_t c = 0; c < self->codes; c++)
        total = sum_plus(total, sums[c]);
    const departure *other = self->departures;
    for (int32_t m = 0; m < self->members; m++) {
        gradient_sum rest = total;
        for (; other < self->departures + self->departure_ends[m]; other++) {
            rest = sum_minus(rest, sums[other->combination]);
            if (other->bin >= 0)
                bins[other->bin] = sum_plus(bins[other->bin], sums[other->combination]);
        }
        if (self->usual_bins[m] >= 0)
            bins[self->usual_bins[m]] = sum_plus(bins[self->usual_bins[m]], rest);
    }
}
