/* Sketches of columns, and the cuts that they give. */
#ifndef GBT_DATA_CUTS_H
#define GBT_DATA_CUTS_H

#include "data/table.h"

/* cuts.c: chooses each feature's bins. The result depends on the values, their weights and their
 * rows' order alone: not on threads, workers, or whether the rows are dense, sparse or made by a
 * source. */

typedef struct feature_cuts {
    int32_t id;
    int32_t bins : 31; /* for present values */
    bool categorical : 1;
    int64_t present; /* rows that have a value */
    float *edges;    /* [bins], ascending: each bin's lowest value, or its category's code */
} feature_cuts;

typedef struct table_cuts {
    int64_t rows; /* that they were made from */
    bool sparse;  /* as those rows were */
    int32_t max_bin;
    int32_t count;
    feature_cuts *features; /* by ascending id; a sparse table's unused ids are left out */
    arena memory;           /* has their edges */
} table_cuts;

struct table_sketch;

typedef struct cut_request {
    int32_t max_bin;
    int threads;
    int64_t max_memory;    /* bytes, or 0; wide rows may be read several times to stay within it */
    communicator *cluster; /* that `data` is joined with, or NULL */
    /* NULL, or what takes sketch_rows' place by reading the same rows in `resident`. */
    gbt_status (*note_rows)(struct table_sketch *sketch);
    row_shards resident;
    bool ignores_weights; /* other than zero */
} cut_request;

/* A numeric feature gets at most `max_bin` bins, one fewer if it has missing values. Every distinct
 * value gets its own if they fit, and every category always; otherwise the bins have about equal
 * weights. Rows of weight zero don't count. The caller frees `cuts` even after a failure. */
gbt_status cuts_build(const table *data, cut_request request, table_cuts *cuts);
void cuts_free(table_cuts *cuts);

/* column_sketch.c: what is learnt of one column's values, in any order and on any worker, to cut it
 * into bins.
 *
 * Every row has a sample key, which its position in the whole table and its weight decide. A
 * column's sample is its values whose sample key is below a bar, and the bar falls as their number
 * grows. So the sample doesn't depend on how rows arrive, and nobody has to know their number
 * beforehand. */

enum {
    ALL_SAMPLE_KEYS = 1 << 16,
    SAMPLED_BYTES = 2 * sizeof(uint32_t),
    SKETCH_BYTES = 512, /* about, for one with no values, and with the allocator's own */
};

/* The weights of all workers' rows. {0} if they are equal. */
typedef struct row_weights {
    const float *values;
    float mean;
} row_weights;

static inline uint16_t sample_key_of(row_weights weights, int64_t row) {
    return weights.values ? weighted_sample_key(row, weights.values[row], weights.mean)
                          : row_sample_key(row);
}

/* About how many values a sample has, unless it has them all. Heavy rows may double it. */
static inline int64_t sample_size_for(int32_t max_bin) {
    return max_i64(1 << 17, 16 * (int64_t)max_bin);
}

/* A hash set of values, as their float_order. */
typedef struct value_set {
    uint32_t *slots; /* [mask + 1], 0 where empty; NULL before the first value */
    uint32_t mask;
    int32_t count;
} value_set;

/* Writes the set's values, in no order. `orders` may be its own slots, which ends its use. */
void value_set_list(const value_set *set, uint32_t *orders);

/* Set the first five, and leave the rest zero. */
typedef struct column_sketch {
    int32_t id, max_bin;
    bool categorical;
    int64_t rows; /* of the whole table */
    const row_weights *weights;

    int64_t present;
    int32_t bar;
    uint32_t *sample;      /* [sampled]: float_order; some may be above the bar */
    uint32_t *sample_rows; /* [sampled]: in the whole table */
    int64_t sampled, sample_room;

    /* Kept once the sample lacks some values, for as long as each could have a bin. */
    value_set distinct;
    bool counts_distinct, too_many;
} column_sketch;

/* Says how many values the column has, with those that are yet to be noted. */
gbt_status sketch_expect(column_sketch *self, int64_t present);

/* Every value goes to the first of these. The second needs those whose sample key is below the bar,
 * and takes any others. NaN is missing. */
gbt_status sketch_count(column_sketch *self, const float *values, int64_t stride, int32_t count);
gbt_status sketch_sample(column_sketch *self, const float *values, const uint32_t *rows,
                         int32_t count);

/* Hands over to another worker what this one noted. Both expect all workers' values. */
void sketch_put(column_sketch *self, byte_buffer *out);
gbt_status sketch_take(column_sketch *self, byte_reader *in);

/* Ends the sketch. The caller frees `cuts->edges` in any case. */
gbt_status sketch_cut(column_sketch *self, feature_cuts *cuts);

/* The memory that it has taken. */
int64_t sketch_bytes(const column_sketch *self);

void sketch_free(column_sketch *self);

/* sketch.c: the sketches of a table's columns: feeding them rows, and pooling those of all workers.
 */

/* Set the first three, and leave the rest zero. */
typedef struct table_sketch {
    const table *data;
    cut_request request;
    row_weights weights;
    column_sketch *columns; /* [count], by ascending id */
    int32_t count;
} table_sketch;

/* NULL if it has none with this id. */
column_sketch *sketch_find_column(const table_sketch *self, int32_t id);

/* Starts on those of the ascending `ids` that are new. */
gbt_status sketch_add_columns(table_sketch *self, const int32_t *ids, int32_t count);

/* Notes the own rows of a dense table. The columns must be neighbours. */
gbt_status sketch_rows(table_sketch *self);

/* Leaves every host with what all have noted. They have the same columns. */
gbt_status sketch_pool(table_sketch *self);

/* Forgets the columns. */
void sketch_clear(table_sketch *self);

/* sparse_sketch.c: the columns of sparse rows. They can be millions, most with a value or two, so
 * only common ones get a sketch while the rows go by. The values of the others are just listed. */

/* Set the first two, and leave the rest zero. */
typedef struct sparse_sketch {
    table_sketch common;
    int64_t budget; /* bytes */

    int32_t first_id, end_id; /* the range of the latest pass; INT32_MAX is the end of the last */
    int32_t *ids;             /* [count], ascending: those in the range that any worker has */
    int32_t count;
    struct rare_run *runs; /* [run_count]: one for each window */
    int64_t run_count, run_room;
} sparse_sketch;

/* Collective. Goes through the rows, for as many of the next columns as fit the budget. */
gbt_status sparse_sketch_pass(sparse_sketch *self);

/* Moves what this worker noted of some neighbouring columns of that pass into their new sketches.
 */
gbt_status sparse_sketch_hand_over(sparse_sketch *self, table_sketch *batch);

/* Forgets the columns, but not how far the passes have come. */
void sparse_sketch_clear(sparse_sketch *self);

#endif
