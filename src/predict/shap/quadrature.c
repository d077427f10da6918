/* Finds the roots of Legendre polynomials, with IEEE operations alone. */
#include "predict/shap/explainer.h"

#include <math.h>

/* For angles from 0 to pi. The C library's cosine may differ between machines. */
static double series_cosine(double angle) {
    double term = 1, sum = 1;
    for (int k = 2; k <= 30; k += 2) {
        term *= -angle * angle / (k * (k - 1));
        sum += term;
    }
    return sum;
}

typedef struct curve {
    double value, slope;
} curve;

/* By Bonnet's recurrence, for x strictly between -1 and 1. */
static curve legendre(int32_t degree, double x) {
    double lower = 1, value = x;
    for (int32_t k = 1; k < degree; k++) {
        double higher = ((2.0 * k + 1) * x * value - k * lower) / (k + 1);
        lower = value;
        value = higher;
    }
    return (curve){value, degree * (lower - x * value) / (1 - x * x)};
}

void quadrature_rule(int32_t count, quadrature_point *points) {
    enum { NEWTON_STEPS = 5 }; /* each doubles the digits, and the first guess has two */
    for (int32_t i = 0; i < count; i++) {
        double x = series_cosine(M_PI * (i + 0.75) / (count + 0.5));
        for (int step = 0; step < NEWTON_STEPS; step++) {
            curve here = legendre(count, x);
            x -= here.value / here.slope;
        }
        double slope = legendre(count, x).slope;
        points[i] = (quadrature_point){.t = (float)((1 - x) / 2),
                                       .rest = (float)((1 + x) / 2),
                                       .inverse_rest = (float)(2 / (1 + x)),
                                       .weight = (float)(1 / ((1 - x * x) * slope * slope))};
    }
}
