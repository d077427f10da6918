/* Counts and amounts, whose mean is the exponential of the margin: Poisson, gamma and Tweedie. */
#ifndef GBT_LOSS_OBJECTIVES_AMOUNTS_H
#define GBT_LOSS_OBJECTIVES_AMOUNTS_H

#include "loss/formulas.h"

/* The hessian is that of a margin a whole step higher, which keeps small counts from diverging.
 * Newton's step down is never above 1, however low the labels. So the further the mean lies above
 * the small labels, the more the label stands in for it, which changes nothing where they agree. */
PORTABLE gradient poisson_gradient(row_point at) {
    const float step = (float)at.settings->max_delta_step, mean = portable_exp(at.margin);
    const float distance = at.margin - at.small_margin;
    const float share = at_least(3 / at_least(distance, 3), 0.125F);
    return gradient_of(mean - at.label, share * portable_exp(at.margin + step) +
                                            (1 - share) * at.label * portable_exp(step));
}

/* The gradient is the difference of two terms, and the hessian lies between them. With too much of
 * either, it vanishes on one side of the label, where steps then overshoot or are refused. */
PORTABLE gradient gradient_between(float expected, float seen, float share_of_seen) {
    const float share = at_most(at_least(share_of_seen, 0.1F), 0.75F);
    return gradient_of(expected - seen, share * seen + (1 - share) * expected);
}

PORTABLE gradient gamma_gradient(row_point at) {
    return gradient_between(1, at.label * portable_exp(-at.margin), 1);
}

PORTABLE gradient tweedie_gradient(row_point at) {
    const float power = (float)at.settings->tweedie_variance_power;
    return gradient_between(portable_exp((2 - power) * at.margin),
                            at.label * portable_exp((1 - power) * at.margin), power - 1);
}

#endif
