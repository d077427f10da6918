/* What lets one header serve both the C compiler and nvcc. */
#ifndef GBT_BASE_PORTABLE_H
#define GBT_BASE_PORTABLE_H

#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* PORTABLE marks logic that is written once and runs on both backends. ITEMS_AT_ONCE is how many
 * items one call of it should take: a run that vectorises, or a GPU thread's one. */
#ifdef __CUDACC__
#define PORTABLE static inline __host__ __device__
#define ITEMS_AT_ONCE(on_cpu) 1
#else
#define PORTABLE static inline __attribute__((always_inline))
#define ITEMS_AT_ONCE(on_cpu) (on_cpu)
#endif

/* Before a loop: no iteration reads what another writes, so it may be vectorised unchecked. */
#if defined(__CUDACC__) || defined(__clang__)
#define INDEPENDENT_ITERATIONS
#else
#define INDEPENDENT_ITERATIONS _Pragma("GCC ivdep")
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

PORTABLE int32_t min_i32(int32_t a, int32_t b) {
    return a < b ? a : b;
}
PORTABLE int32_t max_i32(int32_t a, int32_t b) {
    return a > b ? a : b;
}
PORTABLE int64_t min_i64(int64_t a, int64_t b) {
    return a < b ? a : b;
}
PORTABLE int64_t max_i64(int64_t a, int64_t b) {
    return a > b ? a : b;
}

PORTABLE int64_t divide_up(int64_t count, int64_t step) {
    return (count + step - 1) / step;
}

/* Where part `part` begins when `count` items are cut into `parts` runs of even length. */
PORTABLE int64_t share_start(int64_t count, int64_t parts, int64_t part) {
    return count / parts * part + count % parts * part / parts;
}

#endif
