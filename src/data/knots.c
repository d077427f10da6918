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

/* Of those that round to `plain`. */
static double lowest_cell(float plain) {
    const double halfway = ((double)plain + nextafterf(plain, -INFINITY)) / 2;
    return (float)halfway == plain ? halfway : nextafter(halfway, INFINITY);
}

double knots_threshold(const feature_kind *kind, float threshold) {
    const int32_t below = knots_up_to(kind, threshold); /* none, if it is NaN */
    if (below > 0 && knots_feature(kind, kind->knots[below - 1]) == threshold)
        return kind->knots[below - 1];
    const float plain = knots_remove(kind, threshold);
    return below < kind->knot_count && (float)kind->knots[below] == plain ? lowest_cell(plain)
                                                                          : plain;
}

float knots_move_threshold(const feature_kind *old, const feature_kind *kind, float threshold) {
    if (!isfinite(threshold))
        return threshold;
    const double cell = knots_threshold(old, threshold);
    const bool is_knot =
        knots_up_to(old, threshold) > knots_up_to(old, nextafterf(threshold, -INFINITY));
    return knots_feature(kind, is_knot ? cell : lowest_cell((float)cell));
}

bool knots_include(const schema *self, const schema *other) {
    const bool any = self->derives || other->derives;
    for (int32_t f = 0; any && f < min_i32(self->features, other->features); f++) {
        const feature_kind *more = feature_kind_of(self, f), *fewer = feature_kind_of(other, f);
        const bool plain = derivations[more->how].as_is && derivations[fewer->how].as_is;
        const bool refined = more->how == DERIVED_PRECISE && fewer->how == DERIVED_NUMBER;
        if (!plain && !refined && more->how != fewer->how)
            return false;
        for (int32_t i = 0; i < fewer->knot_count; i++)
            if (!more->knots ||
                more->knots[last_at_most_double(more->knots, more->knot_count, fewer->knots[i])] !=
                    fewer->knots[i])
                return false;
    }
    return true;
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

/* A column's sample, ascending. */
typedef struct sampled_column {
    const feature_kind *kind; /* with the knots that it has so far */
    const double *values;
    int64_t count;
} sampled_column;

/* Whether a value has the same feature as the one before it. */
static bool shares_feature(const sampled_column *self, int64_t at) {
    const double before = self->values[at - 1], own = self->values[at];
    return (float)before == (float)own &&
           (self->kind->knot_count == 0 ||
            knots_feature(self->kind, before) == knots_feature(self->kind, own));
}

/* Counts the values that differ from the commonest with their feature, where at least `crowd` share
 * one. */
static int64_t count_merged(const sampled_column *self, int64_t crowd) {
    int64_t merged = 0;
    for (int64_t first = 0, end = 0; first < self->count; first = end) {
        int64_t commonest = 1;
        for (int64_t alike = 1; ++end < self->count && shares_feature(self, end);) {
            alike = cells_differ(self->values[end - 1], self->values[end]) ? 1 : alike + 1;
            commonest = max_i64(commonest, alike);
        }
        merged += end - first >= crowd ? end - first - commonest : 0;
    }
    return merged;
}

static bool can_be_knot(const sampled_column *self, int64_t at) {
    return shares_feature(self, at) && cells_differ(self->values[at - 1], self->values[at]);
}

/* Of too many, it adds those on either side of evenly spaced rows. */
static gbt_status add_knots(const sampled_column *column, feature_kind *kind) {
    const double *values = column->values;
    int64_t candidates = 0;
    for (int64_t at = 1; at < column->count; at++)
        candidates += can_be_knot(column, at);
    const int64_t step = candidates > MOST_KNOTS ? divide_up(2 * column->count, MOST_KNOTS) : 1;
    int32_t count = kind->knot_count;
    double *knots = ALLOCATE(double, count + candidates);
    if (!knots)
        return OUT_OF_MEMORY();
    for (int32_t i = 0; i < count; i++)
        knots[i] = kind->knots[i];
    for (int64_t at = 1, before = 0, end = 1; at < column->count; before = at, at = end) {
        while (++end < column->count && values[end] == values[at])
            ;
        if (can_be_knot(column, at) && divide_up(before, step) < divide_up(end, step))
            knots[count++] = values[at];
    }
    qsort(knots, (size_t)count, sizeof *knots, compare_doubles);
    memory_free(kind->knots);
    kind->knots = knots;
    kind->knot_count = count;
    return GBT_OK;
}

/* A column gets knots if floats that would each fill a bin merge a sizeable group of its rows: with
 * all of MOST_SCREENED, one in 128. The screening looks for half such crowds, and any merged row.
 * Two rows that meet by chance count only in the smallest tables. */
static gbt_status judge_column(knot_search *self, int32_t feature, const double *values,
                               int64_t count) {
    enum { CROWD = 8, GROUP = 16, MOST_FOR_ONE_ROW = 16 };
    const int64_t rows = self->taken, screened = self->screened;
    const sampled_column column = {feature_kind_of(&self->found, feature), values, count};
    if (feature >= self->found.features ||
        (column.kind->how != DERIVED_NUMBER && column.kind->how != DERIVED_PRECISE))
        return GBT_OK;
    if (self->stage == KNOTS_SCREENING)
        return count_merged(&column, CROWD / 2 * rows / screened) > 0
                   ? column_list_add(&self->suspects, feature)
                   : GBT_OK;
    const int64_t least = max_i64(GROUP * rows / screened, rows > MOST_FOR_ONE_ROW ? 2 : 1);
    if (count_merged(&column, CROWD * rows / screened) < least)
        return GBT_OK;
    if (self->found.features > MAX_COLUMNS ||
        column.kind->knot_count > MAX_CATEGORIES - 2 * MOST_KNOTS)
        return FAIL(GBT_ERROR_DATA,
                    "feature %d has numbers near %.17g that 32-bit floats can't tell apart, and "
                    "the model is too large to; subtract a constant from them",
                    feature, values[count / 2]);
    self->added = true;
    TRY(schema_set_kind(&self->found, feature, DERIVED_PRECISE));
    return add_knots(&column, &self->found.kinds[feature]);
}

/* Sorts values that are in the order of their floats. */
static void finish_sorting(double *values, int64_t count) {
    for (int64_t first = 0, end = 0; first < count; first = end) {
        while (++end < count && (float)values[end] == (float)values[first])
            ;
        if (end - first > 1)
            qsort(values + first, (size_t)(end - first), sizeof *values, compare_doubles);
    }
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
        finish_sorting(values, end - first);
        TRY(judge_column(self, (int32_t)(order[first] >> 32), values, end - first));
    }
    return GBT_OK;
}

gbt_status knot_search_judge(knot_search *self, const byte_buffer *sample, int32_t features) {
    TRY(sample->status);
    const int64_t count = sample->size / (int64_t)sizeof(sampled_cell);
    uint64_t *order = ALLOCATE(uint64_t, 2 * count);
    double *values = ALLOCATE(double, count);
    self->found.features = max_i32(self->found.features, self->found.kinds ? 0 : features);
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
