/* Classification: the logistic and hinge losses for two classes, and the softmax for several. */
#ifndef GBT_LOSS_OBJECTIVES_CLASSIFICATION_H
#define GBT_LOSS_OBJECTIVES_CLASSIFICATION_H

#include "loss/formulas.h"

PORTABLE gradient logistic_gradient(row_point at) {
    float p = sigmoid(at.margin);
    return gradient_of(p - at.label, at_least(p * (1 - p), LEAST_HESSIAN));
}

PORTABLE gradient hinge_gradient(row_point at) {
    float sign = 2 * at.label - 1;
    return gradient_of(at.margin * sign < 1 ? -sign : 0, at.margin * sign < 1 ? 1 : LEAST_HESSIAN);
}

/* The hessian is doubled, as in XGBoost, to make up for the cross terms that are left out. */
PORTABLE gradient softmax_gradient(row_point at) {
    float p = prediction(LINK_SOFTMAX, at.margin, at.classes);
    return gradient_of(p - (at.label == (float)at.output ? 1.0F : 0.0F),
                       at_least(2 * p * (1 - p), LEAST_HESSIAN));
}

#endif
