/* What is learnt of one column's values, in any order and on any host, to cut it into bins.
 *
 * Every row has a sample key, which its position in the whole table decides. A column's sample is
 * its values whose sample key is below a bar, and the bar falls as their number grows. So the
 * sample doesn't depend on how rows arrive, and nobody has to know their number beforehand. */
#ifndef GBT_DATA_COLUMN_SKETCH_H
#define GBT_DATA_COLUMN_SKETCH_H

#include "base/bytes.h"
#include "base/maths.h"
#include "data/cuts.h"

enum { ALL_SAMPLE_KEYS = 1 << 16, SAMPLED_BYTES = sizeof(uint32_t) + sizeof(uint16_t) };

/* About how many values a sample has, unless it has them all. */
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

/* Set the first three, and leave the rest zero. */
typedef struct column_sketch {
    int32_t id, max_bin;
    bool categorical;

    int64_t present;
    int32_t bar;
    uint32_t *sample;      /* [sampled]: float_order; some may be above the bar */
    uint16_t *sample_keys; /* [sampled] */
    int64_t sampled, sample_room, sample_key_room;

    /* Kept once the sample lacks some values, for as long as each could have a bin. */
    value_set distinct;
    bool counts_distinct, too_many;
} column_sketch;

/* Says how many values the column has, with those that are yet to be noted. */
gbt_status sketch_expect(column_sketch *self, int64_t present);

/* Every value goes to the first of these. The second needs those whose sample key is below the bar,
 * and takes any others. NaN is missing. */
gbt_status sketch_count(column_sketch *self, const float *values, int64_t stride, int32_t count);
gbt_status sketch_sample(column_sketch *self, const float *values, const uint16_t *sample_keys,
                         int32_t count);

/* Hands over to another host what this one noted. Both expect all workers' values. */
void sketch_put(column_sketch *self, byte_buffer *out);
gbt_status sketch_take(column_sketch *self, byte_reader *in);

/* Ends the sketch of a table of `rows` rows. The caller frees `cuts->edges` in any case. */
gbt_status sketch_cut(column_sketch *self, int64_t rows, feature_cuts *cuts);

void sketch_free(column_sketch *self);

#endif
