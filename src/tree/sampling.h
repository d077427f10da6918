/* Which rows and features a tree may learn from. Each answer is a pure function of a key and a
 * position, so any thread of any rank can ask. */
#ifndef GBT_TREE_SAMPLING_H
#define GBT_TREE_SAMPLING_H

#include "base/random.h"
#include "loss/formulas.h"

typedef struct row_sampler {
    bool active;
    uint32_t key;
    float share; /* uniform: of the rows */
    /* Gradient-based: a row's chance is its magnitude times this, at most 1. Else 0. */
    double chance_per_magnitude;
} row_sampler;

/* The score of Ibragimov and Gusev, "Minimal variance sampling" (2019), with XGBoost's weight. */
PORTABLE double gradient_magnitude(gradient row) {
    return sqrt((double)row.g * row.g + 0.1 * ((double)row.h * row.h));
}

/* Magnitudes are counted by a float's exponent and the three bits after it. */
enum { MAGNITUDE_SHIFT = 20, MAGNITUDE_CLASSES = 2048 };

PORTABLE uint32_t magnitude_class(gradient row) {
    double magnitude = gradient_magnitude(row);
    return float_bits((float)(magnitude < FLT_MAX ? magnitude : FLT_MAX)) >> MAGNITUDE_SHIFT;
}

/* Whether the row is in the sample. If not, `row` becomes zero. A gradient-based sample divides it
 * by its chance, which keeps the sums unbiased. `draw` is the row's random_unit. */
PORTABLE bool sample_by_draw(const row_sampler *sampler, float draw, gradient *row) {
    float chance = sampler->share, factor = 1;
    if (sampler->chance_per_magnitude > 0) {
        double wanted = gradient_magnitude(*row) * sampler->chance_per_magnitude;
        chance = (float)(wanted < 1 ? wanted : 1);
        factor = 1 / chance;
    }
    bool kept = draw < chance;
    row->g = kept ? row->g * factor : 0;
    row->h = kept ? row->h * factor : 0;
    return kept;
}

PORTABLE bool sample_row(const row_sampler *sampler, int64_t global_row, gradient *row) {
    return sample_by_draw(sampler, random_unit(sampler->key, (uint32_t)global_row), row);
}

/* Where `position` lands in the permutation of `count` items that `key` picks. So the items that
 * land below k are a sample of exactly k, and their places are positions for a nested sample.
 *
 * Adding, multiplying by an odd number and folding the high bits down each permute the numbers
 * below a power of two; repeating until the result is in range permutes those below `count`. The
 * last rotation gives every item the same chance, however small the count. */
PORTABLE int32_t shuffled(uint64_t key, int32_t position, int32_t count) {
    int bits = 1;
    while ((count - 1) >> bits)
        bits++;
    uint32_t place = (uint32_t)position;
    do {
        uint64_t state = key;
        for (int pass = 0; pass < 4; pass++) {
            state = state * 6364136223846793005U + 1442695040888963407U;
            place = (place + (uint32_t)(state >> 40)) * ((uint32_t)(state >> 20) | 1);
            place &= (1U << bits) - 1;
            place ^= place >> (bits + 1) / 2;
        }
    } while (place >= (uint32_t)count);
    return (int32_t)((place + (uint32_t)(key >> 33)) % (uint32_t)count);
}

/* How many features the tree has, and how many of them a level and a node get. */
typedef struct column_sampler {
    uint64_t key;
    int32_t in_tree, in_level, in_node;
} column_sampler;

#endif
