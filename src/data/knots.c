/* Finds and applies knots. */
#include "data/knots.h"

#include <stdlib.h>

DEFINE_LAST_AT_MOST(last_at_most_double, double)

static uint32_t order_of(double cell) {
    return float_order(clamp_finite((float)cell));
}

float knots_feature(const feature_kind *kind, double cell) {
    if (isnan(cell))
        return NAN;
    const int32_t last = last_at_most_double(kind->knots, kind->knot_count, cell);
    const uint32_t order = order_of(cell), zero = float_order(0);
    uint32_t moved = order + (uint32_t)last + (kind->knots[last] <= cell);
    moved += order < zero && moved >= zero - 1; /* minus zero is no float of its own */
    return float_from_order((uint32_t)min_i64(moved, float_order(FLT_MAX)));
}

/* How many knots have features up to `feature`. */
static int32_t knots_up_to(const feature_kind *kind, float feature) {
    int32_t low = 0;
    for (int32_t high = kind->knot_count; low < high;) {
        const int32_t middle = (low + high) / 2;
        if (knots_feature(kind, kind->knots[middle]) <= feature)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

float knots_remove(const feature_kind *kind, float feature) {
    const int32_t below = isfinite(feature) ? knots_up_to(kind, feature) : 0;
    const uint32_t order = float_order(feature), zero = float_order(0);
    const uint32_t moved = order - (uint32_t)below;
    return below ? float_from_order(moved - (order >= zero && moved < zero)) : feature;
}

double knots_threshold(const feature_kind *kind, float threshold) {
    const int32_t below = knots_up_to(kind, threshold);
    if (below > 0 && knots_feature(kind, kind->knots[below - 1]) == threshold)
        return kind->knots[below - 1];
    const float plain = knots_remove(kind, threshold);
    if (below == kind->knot_count || (float)kind->knots[below] != plain)
        return plain;
    const double halfway = ((double)plain + nextafterf(plain, -INFINITY)) / 2;
    return (float)halfway == plain ? halfway : nextafter(halfway, INFINITY);
}

bool cells_differ(double a, double b) {
    return a != b && ((a == floor(a) && b == floor(b)) || fabs(a - b) > 0x1p-36 * fabs(a));
}

enum { MOST_SCREENED = 2048, SAMPLED_ROWS = 1 << 15, MOST_KNOTS = 4096 };

void knot_search_aim(knot_search *self, int64_t rows, int32_t width) {
    enum { SCREENED_CELLS = 1 << 19, LEAST_SCREENED = 64, KEYS = 1 << 16 };
    self->screened =
        min_i64(max_i64(SCREENED_CELLS / max_i32(width, 1), LEAST_SCREENED), MOST_SCREENED);
    const int64_t wanted = self->stage == KNOTS_SCREENING ? self->screened : SAMPLED_ROWS;
    self->bar = self->stage == KNOTS_SETTLED
                    ? 0
                    : (int32_t)min_i64(divide_up(wanted * KEYS, max_i64(rows, 1)), KEYS);
    self->taken = rows * self->bar / KEYS;
}

void knot_search_note(const knot_search *self, int32_t feature, double value, byte_buffer *sample) {
    const bool wanted = self->stage == KNOTS_SCREENING
                            ? fabs(value) >= 0x1p24 || value != floor(value)
                            : find_i32(self->suspects.items, self->suspects.count, feature) >= 0;
    if (wanted && fabs(value) <= FLT_MAX)
        put_items(sample, &(sampled_cell){value, feature}, 1, sizeof(sampled_cell));
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Sorts values that are in the order of their floats. Counts those that differ from the commonest
 * of their float, in the floats that have at least `crowd`. */
static int64_t count_merged(double *values, int64_t count, int64_t crowd) {
    int64_t merged = 0;
    for (int64_t first = 0, end = 0; first < count; first = end) {
        while (end < count && (float)values[end] == (float)values[first])
            end++;
        if (end - first > 1)
            qsort(values + first, (size_t)(end - first), sizeof *values, compare_doubles);
        int64_t commonest = 1;
        for (int64_t at = first + 1, alike = 1; at < end; at++) {
            alike = cells_differ(values[at - 1], values[at]) ? 1 : alike + 1;
            commonest = max_i64(commonest, alike);
        }
        merged += end - first >= crowd ? end - first - commonest : 0;
    }
    return merged;
}

static bool can_be_knot(const double *values, int64_t at) {
    return (float)values[at - 1] == (float)values[at] && cells_differ(values[at - 1], values[at]);
}

/* Of too many, it keeps those on either side of evenly spaced rows. */
static gbt_status choose_knots(const double *values, int64_t count, feature_kind *kind) {
    int64_t candidates = 0, room = 0;
    for (int64_t at = 1; at < count; at++)
        candidates += can_be_knot(values, at);
    const int64_t step = candidates > MOST_KNOTS ? divide_up(2 * count, MOST_KNOTS) : 1;
    for (int64_t at = 1, before = 0, end = 1; at < count; at = end) {
        while (++end < count && values[end] == values[at])
            ;
        if (can_be_knot(values, at) && divide_up(before, step) < divide_up(end, step)) {
            TRY(RESERVE(kind->knots, room, kind->knot_count + 1));
            kind->knots[kind->knot_count++] = values[at];
        }
        before = at;
    }
    return GBT_OK;
}

/* A column gets knots if floats that would each fill a bin merge a sizeable group of its rows: with
 * all of MOST_SCREENED, one in 128. The screening looks for half such crowds, and any merged row.
 * Two rows that meet by chance count only in the smallest tables. */
static gbt_status judge_column(knot_search *self, int32_t feature, double *values, int64_t count) {
    enum { CROWD = 8, GROUP = 16, MOST_FOR_ONE_ROW = 16 };
    const int64_t rows = self->taken, screened = self->screened;
    if (self->stage == KNOTS_SCREENING)
        return count_merged(values, count, CROWD / 2 * rows / screened) > 0
                   ? column_list_add(&self->suspects, feature)
                   : GBT_OK;
    const int64_t least = max_i64(GROUP * rows / screened, rows > MOST_FOR_ONE_ROW ? 2 : 1);
    if (count_merged(values, count, CROWD * rows / screened) < least)
        return GBT_OK;
    if (self->found.features > MAX_COLUMNS)
        return FAIL(GBT_ERROR_DATA,
                    "feature %d has numbers near %.17g that 32-bit floats can't tell apart; "
                    "subtract a constant from them, or have at most %d features",
                    feature, values[count / 2], MAX_COLUMNS);
    TRY(schema_set_kind(&self->found, feature, DERIVED_PRECISE));
    return choose_knots(values, count, &self->found.kinds[feature]);
}

static gbt_status judge_columns(knot_search *self, const sampled_cell *cells, int64_t all,
                                uint64_t *order, double *values) {
    int64_t count = 0;
    for (int64_t i = 0; i < all; i++)
        if (cells[i].feature >= 0)
            order[count++] = (uint64_t)order_of(cells[i].value) << 32 | (uint64_t)i;
    sort_by_high_half(order, order + count, count);
    for (int64_t i = 0; i < count; i++)
        order[i] = (uint64_t)cells[(uint32_t)order[i]].feature << 32 | (uint32_t)order[i];
    sort_by_high_half(order, order + count, count);
    for (int64_t first = 0, end = 0; first < count; first = end) {
        for (; end < count && order[end] >> 32 == order[first] >> 32; end++)
            values[end - first] = cells[(uint32_t)order[end]].value;
        TRY(judge_column(self, (int32_t)(order[first] >> 32), values, end - first));
    }
    return GBT_OK;
}

gbt_status knot_search_judge(knot_search *self, const byte_buffer *sample, int32_t features) {
    TRY(sample->status);
    const int64_t count = sample->size / (int64_t)sizeof(sampled_cell);
    uint64_t *order = ALLOCATE(uint64_t, 2 * count);
    double *values = ALLOCATE(double, count);
    self->found.features = features;
    const gbt_status status =
        order && values ? judge_columns(self, (const void *)sample->bytes, count, order, values)
                        : OUT_OF_MEMORY();
    memory_free(order);
    memory_free(values);
    const bool suspect = self->stage == KNOTS_SCREENING && self->suspects.count > 0;
    self->stage = suspect ? KNOTS_SAMPLING : KNOTS_SETTLED;
    self->bar = 0;
    return status;
}

void knot_search_free(knot_search *self) {
    column_list_free(&self->suspects);
    schema_free(&self->found);
}
