/* Regression to medians, quantiles and expectiles, with a margin for each alpha. */
#ifndef GBT_LOSS_OBJECTIVES_QUANTILES_H
#define GBT_LOSS_OBJECTIVES_QUANTILES_H

#include "loss/formulas.h"

/* The slope of the pseudo-Huber loss over the error. */
PORTABLE double huber_damping(double error, double slope) {
    return slope / sqrt(slope * slope + error * error);
}

/* The gradient over the slope. */
PORTABLE float corner_side(corner loss, float error) {
    const float limit = loss.curved ? 0x1p30F : 1;
    const float widths = at_most(at_least(error * loss.sharpness, -limit), limit);
    return (loss.curved ? widths / sqrtf(1 + widths * widths) : widths) + loss.tilt;
}

/* These losses have no useful curvature, so the hessian serves only to choose splits. It is 1 for
 * rows with large values, and higher for smaller ones, which a step would carry further past their
 * labels. Trees thus part groups of unequal scale. An error that has overflowed gives a NaN. */
PORTABLE gradient corner_gradient(row_point at) {
    const float error = at.margin - at.label, size = fabsf(at.margin) + fabsf(at.label);
    const float h = at.corner.large / (size + 1 / at.corner.sharpness);
    return gradient_of(at.corner.slope * corner_side(at.corner, error) + (error - error),
                       at_most(at_least(h, 1), 0x1p20F));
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
 * The curvature of softplus counts by its size, or it could make the hessian negative. */
PORTABLE gradient stacked_gradient(const scored_rows *rows, int64_t row, int32_t output,
                                   const float *values, const alpha_list *alphas) {
    gradient sum = {0, 0};
    for (int32_t k = output; k < rows->outputs; k++) {
        float error = values[k] - rows->labels[row],
              tilt = expectile_tilt(error, alphas->values[k]);
        sum = gradient_of(sum.g + tilt * error, sum.h + tilt);
    }
    float pull = output == 0 ? 1 : sigmoid(row_margin(rows, row, output));
    const float h = pull * (sum.h * pull + fabsf(sum.g) * (1 - pull));
    return gradient_of(sum.g * pull, at_least(h, LEAST_HESSIAN));
}

#endif
