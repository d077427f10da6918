/* Formulas for both devices, with mistakes that show only in nvcc's build of them. */
#ifndef GBT_PTX_CHECKS_PLANTED_H
#define GBT_PTX_CHECKS_PLANTED_H

#include "base/maths.h"
#include "gpu/kernels/kernel.h"

typedef enum mistake { OVERLOAD, ROUGH_DIVISION, BITS_OF_NAN, MISTAKES } mistake;

typedef struct planted_args {
    uint64_t *result;
    float x;
    mistake which;
    bool bug;
} planted_args;

PORTABLE uint64_t planted_formula(const planted_args *args) {
    const float x = args->x;
    switch (args->which) {
    case OVERLOAD: /* C takes the root of a double, and C++ that of a float */
        /* NOLINTNEXTLINE(performance-type-promotion-in-math-fn) */
        return double_bits(args->bug ? sqrt(x) : sqrt((double)x));
    case ROUGH_DIVISION:
        return float_bits(args->bug ? ROUGH_QUOTIENT(7, x) : 7 / x);
    default: /* the CPU's NaN has other bits */
        return args->bug ? float_bits(sqrtf(-x)) : (uint64_t)(isnan(sqrtf(-x)) != 0);
    }
}

DECLARE_KERNEL(planted_kernel, planted_args);

#endif
