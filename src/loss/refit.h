/* The work on the rows when a grown tree's leaves are refitted; tree/refit.c directs it. */
#ifndef GBT_LOSS_REFIT_H
#define GBT_LOSS_REFIT_H

#include "loss/objectives/quantiles.h"

enum { TRIALS = 8 }; /* the weights that one pass tries for each leaf */

/* In a backend's memory. Meanwhile, each row's margin holds the number of its leaf. */
typedef struct refit_room {
    float *margins; /* [rows]: set aside */
    float *errors;  /* [rows]: margin less label, as the round began */
    float *trials;  /* [leaves][TRIALS]; at last [leaves], their values */
    int64_t *sums;  /* [leaves][TRIALS]: of the gradients that the trials would leave */
} refit_room;

/* Plain data, which kernels take by value. */
typedef struct trial_pass {
    refit_room room;
    int64_t rows;
    const float *leaf_of, *weights; /* [rows]; the latter may be NULL */
    int32_t leaves;
    corner loss;
    double units; /* of the sums, for a row of weight 1 whose gradient is the loss's slope */
} trial_pass;

/* What a row adds to its leaf's sum for a trial. `units` is row_units, which is at most 2^49.
 * Adding the rounder leaves the integer in the low bits, which any vector unit can do. */
PORTABLE int64_t trial_term(corner loss, float error, float trial, float units) {
    const double rounder = 0x1.8p52, term = corner_side(loss, error + trial) * units;
    return (int64_t)(double_bits(term + rounder) - double_bits(rounder));
}

PORTABLE float row_units(const trial_pass *pass, int64_t row) {
    return (float)(pass->units * row_weight(pass->weights, row));
}

/* A quantile of few rows is a poor estimate, and more so in a tail. So lambda counts for
 * 1 / (alpha (1 - alpha)) rows, as it would beside the hessians of the logistic loss, up to 16. */
static inline double rows_per_lambda(corner loss) {
    return 4 / fmax(1 - (double)loss.tilt * loss.tilt, 0.25);
}

#endif
