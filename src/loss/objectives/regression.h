/* Regression to the mean or the median: squared, logarithmic, pseudo-Huber and absolute errors. */
#ifndef GBT_LOSS_OBJECTIVES_REGRESSION_H
#define GBT_LOSS_OBJECTIVES_REGRESSION_H

#include "loss/formulas.h"

PORTABLE gradient squared_error_gradient(row_point at) {
    return gradient_of(at.margin - at.label, 1);
}

/* log(1 + value) needs a value above this. */
#define LEAST_LOG_ARGUMENT (-1 + 1e-6F)

PORTABLE gradient squared_log_gradient(row_point at) {
    double value = at_least(at.margin, LEAST_LOG_ARGUMENT), slope = 1 / (1 + value);
    double error = portable_log1p(value) - portable_log1p(at.label);
    return gradient_of((float)(error * slope),
                       at_least((float)((1 - error) * slope * slope), 1e-6F));
}

/* The slope of the pseudo-Huber loss over the error. */
PORTABLE double huber_damping(double error, double slope) {
    return slope / sqrt(slope * slope + error * error);
}

PORTABLE gradient pseudo_huber_gradient(row_point at) {
    double error = point_error(at), damping = huber_damping(error, at.settings->huber_slope);
    return gradient_of((float)(error * damping),
                       at_least((float)(damping * damping * damping), FLT_MIN));
}

/* A row's term of the spread of the errors, which is the square of the terms' weighted mean. The
 * absolute and quantile losses round their corner off on that scale. */
PORTABLE double spread_term(float margin, float label) {
    return sqrt(fabs((double)margin - label));
}

PORTABLE double spread_of(double mean_term) {
    return double_at_least(mean_term * mean_term, 1e-100);
}

/* The hessian is that of the parabola which touches the loss from above. */
PORTABLE gradient absolute_gradient(row_point at) {
    double error = point_error(at), damping = huber_damping(error, at.spread);
    return gradient_of((float)(error * damping), at_least((float)damping, FLT_MIN));
}

#endif
