/* What lets one header serve both the C compiler and nvcc. */
#ifndef GBT_BASE_PORTABLE_H
#define GBT_BASE_PORTABLE_H

#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Marks logic that is written once and runs on both backends. */
#ifdef __CUDACC__
#define PORTABLE static inline __host__ __device__
#else
#define PORTABLE static inline __attribute__((always_inline))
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
