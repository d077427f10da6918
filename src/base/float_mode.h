/* Shields our arithmetic from a calling program's rounding, flush-to-zero and trap settings. */
#ifndef GBT_BASE_FLOAT_MODE_H
#define GBT_BASE_FLOAT_MODE_H

#if defined(__x86_64__)
#include <xmmintrin.h>

/* fegetenv also saves the x87 state, which we never use and which costs 30 times as much. */
typedef unsigned float_mode;

/* Puts this thread in IEEE's default mode, and returns the mode to restore. */
static inline float_mode float_mode_enter(void) {
    float_mode saved = _mm_getcsr();
    _mm_setcsr(_MM_MASK_MASK);
    return saved;
}

static inline void float_mode_leave(float_mode saved) {
    _mm_setcsr(saved);
}
#else
#include <fenv.h>

typedef fenv_t float_mode;

static inline float_mode float_mode_enter(void) {
    float_mode saved;
    fegetenv(&saved);
    fesetenv(FE_DFL_ENV);
    return saved;
}

static inline void float_mode_leave(float_mode saved) {
    fesetenv(&saved);
}
#endif

#endif
