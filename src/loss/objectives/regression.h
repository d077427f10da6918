/* Regression to the mean, of the labels or of their logarithms. */
#ifndef GBT_LOSS_OBJECTIVES_REGRESSION_H
#define GBT_LOSS_OBJECTIVES_REGRESSION_H

#include "loss/formulas.h"

PORTABLE gradient squared_error_gradient(row_point at) {
    return gradient_of(at.margin - at.label, 1);
}

/* log(1 + value) needs a value above this. */
#define LEAST_LOG_ARGUMENT (-1 + 1e-6F)

/* The hessian is that of the parabola whose minimum is at the label. The loss's own is negative
 * where the margin is far too high, and far too large where it is too low. */
PORTABLE gradient squared_log_gradient(row_point at) {
    const double value = at_least(at.margin, LEAST_LOG_ARGUMENT), slope = 1 / (1 + value);
    const double g = (portable_log1p(value) - portable_log1p(at.label)) * slope;
    const double error = point_error(at);
    const double h = fabs(error) * slope > 1e-6 ? g / error : slope * slope;
    return gradient_of((float)g, at_least((float)h, FLT_MIN));
}

#endif
