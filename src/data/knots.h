/* Columns whose numbers a float would merge, such as the dates 20250311 and 20250312.
 *
 * Such a column has knots: those of its values that round to the same float as a lower one. A
 * cell's feature is its float, moved up by one float for each knot at or below the cell. That keeps
 * the order, which is all that a tree needs, and merges nothing that floats tell apart. */
#ifndef GBT_DATA_KNOTS_H
#define GBT_DATA_KNOTS_H

#include "data/table.h"

float knots_feature(const feature_kind *kind, double cell);

/* The float that a feature of any kind would be without knots. */
float knots_remove(const feature_kind *kind, float feature);

/* The cell at which a feature of any kind reaches `threshold`. */
double knots_threshold(const feature_kind *kind, float threshold);

/* The feature of the lowest cell that reaches `threshold` in `old`, whose knots `kind` has too. */
float knots_move_threshold(const feature_kind *old, const feature_kind *kind, float threshold);

/* Whether `self` differs from `other` in its derivations at most by having more knots. */
bool knots_include(const schema *self, const schema *other);

/* A table whose knots include those of `like`, with only those. The result borrows from both and
 * from `memory`, and is NULL if that ran out. */
const table *table_with_knots_of(const table *whole, const schema *like, arena *memory);

/* Whether two cells differ by more than arithmetic's errors, as 0.1 + 0.2 and 0.3 don't. */
bool cells_differ(double a, double b);

/* The search goes through the rows up to twice. It screens a few for suspect columns, and then
 * takes a larger sample of those, by the rows' positions in the whole table. */
typedef enum knot_stage { KNOTS_SCREENING, KNOTS_SAMPLING, KNOTS_SETTLED } knot_stage;

/* Start from {0}. */
typedef struct knot_search {
    knot_stage stage;
    int32_t bar;          /* rows whose sample key is below it are taken */
    int64_t screened;     /* about so many rows are screened in a table that has them */
    int64_t taken;        /* about so many are taken in this stage */
    column_list suspects; /* ascending features */
    schema found;         /* may start as a copy of a model's, whose knots are then added to */
    bool added;           /* it has new knots */
} knot_search;

/* A sample is a byte_buffer of these. */
typedef struct sampled_cell {
    double value;
    int64_t feature; /* negative for a cell that the search ignores */
} sampled_cell;

/* Starts a stage on about that many rows. `width` is 0 if they are sparse. */
void knot_search_aim(knot_search *self, int64_t rows, int32_t width);

static inline bool knot_search_takes(const knot_search *self, int64_t position) {
    return row_sample_key(position) < self->bar;
}

/* Adds a cell of a row that is taken, if the stage needs it. Thread-safe. */
void knot_search_note(const knot_search *self, int32_t feature, double value, byte_buffer *sample);

/* Ends a stage, given the cells of all threads and workers in any order. */
gbt_status knot_search_judge(knot_search *self, const byte_buffer *sample, int32_t features);

void knot_search_free(knot_search *self);

#endif
