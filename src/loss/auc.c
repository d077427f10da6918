/* The totals that a ROC curve is measured against. */
#include "loss/auc.h"

#include "base/exact_sum.h"

auc_curve auc_curve_of(const ranked_rows *rows, int32_t output, bool of_classes) {
    auc_curve curve = {.output = output, .of_classes = of_classes};
    exact_sum positive = {0}, negative = {0};
    for (uint32_t row = 0; row < (uint32_t)rows->count; row++) {
        exact_add(&positive, positive_weight(&curve, rows, row));
        exact_add(&negative, negative_weight(&curve, rows, row));
    }
    curve.positive_weight = exact_value(&positive);
    int power;
    (void)frexp(exact_value(&negative), &power);
    curve.negative_scale = double_power_of_two(61 - power);
    for (uint32_t row = 0; row < (uint32_t)rows->count; row++)
        curve.negative_units += negative_units(&curve, rows, row);
    return curve;
}
