/* Counts and amounts, whose mean is the exponential of the margin: Poisson, gamma and Tweedie. */
#ifndef GBT_LOSS_OBJECTIVES_AMOUNTS_H
#define GBT_LOSS_OBJECTIVES_AMOUNTS_H

#include "loss/formulas.h"

/* The hessian is that of a margin a whole step higher, which keeps small counts from diverging. */
PORTABLE gradient poisson_gradient(row_point at) {
    const float step = (float)at.settings->max_delta_step;
    return gradient_of(portable_exp(at.margin) - at.label, portable_exp(at.margin + step));
}

PORTABLE gradient gamma_gradient(row_point at) {
    float ratio = at.label * portable_exp(-at.margin);
    return gradient_of(1 - ratio, ratio);
}

PORTABLE gradient tweedie_gradient(row_point at) {
    const float power = (float)at.settings->tweedie_variance_power;
    float seen = at.label * portable_exp((1 - power) * at.margin);
    float expected = portable_exp((2 - power) * at.margin);
    return gradient_of(expected - seen, (power - 1) * seen + (2 - power) * expected);
}

#endif
