/* Regression to quantiles and expectiles, with a margin for each alpha. */
#ifndef GBT_LOSS_OBJECTIVES_QUANTILES_H
#define GBT_LOSS_OBJECTIVES_QUANTILES_H

#include "loss/formulas.h"

/* The corner of the pinball loss is rounded off on the scale of the errors' spread. The hessian is
 * that of the parabola which touches the loss from above. */
PORTABLE gradient quantile_gradient(row_point at) {
    const double error = point_error(at), spread = at.spread;
    const float alpha = at.settings->quantile_alpha.values[at.output];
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

/* For a single expectile. */
PORTABLE gradient expectile_gradient(row_point at) {
    const float alpha = at.settings->expectile_alpha.values[at.output];
    return weighted(gradient_of(at.margin - at.label, 1), expectile_tilt(point_error(at), alpha));
}

/* A margin moves its own expectile and all above it. `values` are the row's [outputs] expectiles.
 * The hessian leaves out the curvature of softplus, which could make it negative. */
PORTABLE gradient stacked_gradient(const scored_rows *rows, int64_t row, int32_t output,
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

#endif
