/* The gradients of the objectives whose loss is a sum over rows. */
#ifndef GBT_LOSS_ROW_GRADIENTS_H
#define GBT_LOSS_ROW_GRADIENTS_H

#include "loss/aft.h"

/* log(1 + value) needs a value above this. */
#define LEAST_LOG_ARGUMENT (-1 + 1e-6F)

PORTABLE gradient squared_log_gradient(float margin, float label) {
    double value = at_least(margin, LEAST_LOG_ARGUMENT), slope = 1 / (1 + value);
    double error = portable_log1p(value) - portable_log1p(label);
    return gradient_of((float)(error * slope),
                       at_least((float)((1 - error) * slope * slope), 1e-6F));
}

/* The slope of the pseudo-Huber loss over the error. */
PORTABLE double huber_damping(double error, double slope) {
    return slope / sqrt(slope * slope + error * error);
}

PORTABLE gradient pseudo_huber_gradient(double error, double slope) {
    double damping = huber_damping(error, slope);
    return gradient_of((float)(error * damping),
                       at_least((float)(damping * damping * damping), FLT_MIN));
}

/* A row's term of the spread of the errors, which is the square of the terms' weighted mean. The
 * absolute and quantile losses round their corner off on that scale. */
PORTABLE double spread_term(const scored_rows *rows, int64_t row, int32_t output) {
    return sqrt(fabs((double)row_margin(rows, row, output) - row_label(rows, row, output)));
}

PORTABLE double spread_of(double mean_term) {
    return double_at_least(mean_term * mean_term, 1e-100);
}

/* The hessian is that of the parabola which touches the loss from above, here and for quantiles. */
PORTABLE gradient absolute_gradient(double error, double spread) {
    double damping = huber_damping(error, spread);
    return gradient_of((float)(error * damping), at_least((float)damping, FLT_MIN));
}

PORTABLE gradient quantile_gradient(double error, double spread, float alpha) {
    float x = (float)double_at_most(fabs(error) * (1 / (0.04 * spread)), 1e6);
    float e = portable_exp(-2 * at_most(x, 20)), z = x * x;
    float series = 1 - z * (1.0F / 3 - z * (2.0F / 15 - z * (17.0F / 315)));
    float ratio = x < 0.125F ? series : (1 - e) / ((1 + e) * x); /* tanh(x) / x */
    double side = copysign(ratio * x, error);
    return gradient_of((float)(0.5 * spread * (side + 1 - 2 * (double)alpha)),
                       at_least(ratio, 3e-4F) * (1 / 0.08F));
}

PORTABLE float expectile_tilt(double error, float alpha) {
    return error >= 0 ? 1 - alpha : alpha;
}

/* A margin moves its own expectile and all above it. `values` are the row's [outputs] expectiles.
 * The hessian leaves out the curvature of softplus, which could make it negative. */
PORTABLE gradient expectile_gradient(const scored_rows *rows, int64_t row, int32_t output,
                                     const float *values, const alpha_list *alphas) {
    gradient sum = {0, 0};
    for (int32_t k = output; k < rows->outputs; k++) {
        float error = values[k] - rows->labels[row],
              tilt = expectile_tilt(error, alphas->values[k]);
        sum = gradient_of(sum.g + tilt * error, sum.h + tilt);
    }
    float pull = output == 0 ? 1 : sigmoid(row_margin(rows, row, output));
    return gradient_of(sum.g * pull, at_least(sum.h * pull * pull, LEAST_HESSIAN));
}

PORTABLE gradient hinge_gradient(float margin, float label) {
    float sign = 2 * label - 1;
    return gradient_of(margin * sign < 1 ? -sign : 0, margin * sign < 1 ? 1 : LEAST_HESSIAN);
}

/* The hessian is that of a margin one whole step higher, which keeps small counts from diverging.
 */
PORTABLE gradient poisson_gradient(float margin, float label, float step) {
    return gradient_of(portable_exp(margin) - label, portable_exp(margin + step));
}

PORTABLE gradient gamma_gradient(float margin, float label) {
    float ratio = label * portable_exp(-margin);
    return gradient_of(1 - ratio, ratio);
}

PORTABLE gradient tweedie_gradient(float margin, float label, float power) {
    float seen = label * portable_exp((1 - power) * margin);
    float expected = portable_exp((2 - power) * margin);
    return gradient_of(expected - seen, (power - 1) * seen + (2 - power) * expected);
}

/* The unweighted gradient of an objective that needs only one margin of the row; `spread` is that
 * output's. Classes, several expectiles and survival:aft have functions of their own. */
PORTABLE gradient pointwise_gradient(const scored_rows *rows, const loss_settings *settings,
                                     double spread, int64_t row, int32_t output) {
    float margin = row_margin(rows, row, output), label = row_label(rows, row, output);
    double error = (double)margin - label;
    switch (rows->objective) {
    case OBJECTIVE_SQUARED_LOG_ERROR:
        return squared_log_gradient(margin, label);
    case OBJECTIVE_PSEUDO_HUBER:
        return pseudo_huber_gradient(error, settings->huber_slope);
    case OBJECTIVE_ABSOLUTE_ERROR:
        return absolute_gradient(error, spread);
    case OBJECTIVE_QUANTILE:
        return quantile_gradient(error, spread, settings->quantile_alpha.values[output]);
    case OBJECTIVE_EXPECTILE:
        return weighted(gradient_of(margin - label, 1),
                        expectile_tilt(error, settings->expectile_alpha.values[output]));
    case OBJECTIVE_HINGE:
        return hinge_gradient(margin, label);
    case OBJECTIVE_POISSON:
        return poisson_gradient(margin, label, (float)settings->max_delta_step);
    case OBJECTIVE_GAMMA:
        return gamma_gradient(margin, label);
    case OBJECTIVE_TWEEDIE:
        return tweedie_gradient(margin, label, (float)settings->tweedie_variance_power);
    default:
        return canonical_gradient(rows->objective, margin, label);
    }
}

/* What scale_pos_weight makes of rows whose label is 1. */
PORTABLE float positive_weight(objective_id id, const loss_settings *settings) {
    return heeds_positive_weight(id) ? (float)settings->scale_pos_weight : 1;
}

PORTABLE float label_weight(float label, float positive) {
    return label == 1 ? positive : 1;
}

#endif
