/* The gradient of a row for any objective whose loss is a sum over rows. */
#ifndef GBT_LOSS_ROW_GRADIENTS_H
#define GBT_LOSS_ROW_GRADIENTS_H

#include "loss/objectives/amounts.h"
#include "loss/objectives/classification.h"
#include "loss/objectives/quantiles.h"
#include "loss/objectives/regression.h"

/* Stands in the rows of objectives that have passes of their own. */
PORTABLE gradient no_row_gradient(row_point at) {
    (void)at;
    return gradient_of(0, 0);
}

PORTABLE gradient pointwise_gradient(objective_id id, row_point at) {
#define GRADIENT_CASE(own, function, ...)                                                          \
    case own:                                                                                      \
        return function(at);
    switch (id) { FOR_EACH_OBJECTIVE(GRADIENT_CASE) } /* NOLINT(bugprone-branch-clone) */
    return no_row_gradient(at);
}

PORTABLE row_point point_of(float margin, float label, int32_t output) {
    const row_point at = {margin, label, output, {0, 0}, {0, 0, 0, 0, false}, 0, NULL};
    return at;
}

PORTABLE row_point point_in(const scored_rows *rows, int64_t row, int32_t output) {
    row_point at = point_of(row_margin(rows, row, output), row_label(rows, row, output), output);
    if (has_classes(rows->objective))
        at.classes = rows->softmaxes[row];
    return at;
}

/* `positive` is positive_weight. */
PORTABLE float label_weight(float label, float positive) {
    return label == 1 ? positive : 1;
}

/* The objectives whose gradient is so cheap that it is computed anew wherever it is needed, by the
 * functions below. That of any other is stored once a round. */
PORTABLE bool has_direct_gradient(objective_id id) {
    return id == OBJECTIVE_SQUARED_ERROR || id == OBJECTIVE_PROPORTION ||
           id == OBJECTIVE_LOGISTIC || id == OBJECTIVE_LOGIT_RAW || id == OBJECTIVE_SOFTPROB ||
           id == OBJECTIVE_SOFTMAX;
}

/* For those of them that have no classes. */
PORTABLE gradient canonical_gradient(objective_id id, float margin, float label) {
    const row_point at = point_of(margin, label, 0);
    return id == OBJECTIVE_SQUARED_ERROR ? squared_error_gradient(at) : logistic_gradient(at);
}

PORTABLE gradient direct_gradient(const scored_rows *rows, int64_t row, int32_t output) {
    const row_point at = point_in(rows, row, output);
    return has_classes(rows->objective) ? softmax_gradient(at)
                                        : canonical_gradient(rows->objective, at.margin, at.label);
}

/* The weighted gradient that the round's trees learn from. */
PORTABLE gradient row_gradient(const scored_rows *rows, int64_t row, int32_t output) {
    if (rows->gradients)
        return rows->gradients[output * rows->count + row];
    return weighted(direct_gradient(rows, row, output), row_weight(rows->weights, row));
}

#endif
