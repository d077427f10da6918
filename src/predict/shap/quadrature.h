/* Gauss-Legendre rules on [0, 1]. One of n points integrates polynomials below degree 2n exactly.
 */
#ifndef GBT_PREDICT_SHAP_QUADRATURE_H
#define GBT_PREDICT_SHAP_QUADRATURE_H

#include "base/portable.h"

typedef struct quadrature_point {
    alignas(16) float t;
    float rest; /* 1 - t, which would lose digits if it were taken from t */
    float inverse_rest;
    float weight;
} quadrature_point;

/* Writes the rule of `count` points, with the same bits on every machine. */
void quadrature_rule(int32_t count, quadrature_point *points);

#endif
