/* Sweeping with AVX2. */
#include "cpu/sweep.h"

#ifdef __AVX2__
#include <immintrin.h>

typedef __m256i bytes;
typedef __m256i choice;

PORTABLE bytes load(const uint8_t *from) {
    return _mm256_load_si256((const void *)from);
}

PORTABLE bytes all_of(uint8_t byte) {
    return _mm256_set1_epi8((char)byte);
}

PORTABLE bytes in_each_lane(const uint8_t items[16]) {
    return _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)items));
}

PORTABLE bytes shuffle(bytes items, bytes at) {
    return _mm256_shuffle_epi8(items, at);
}

PORTABLE choice equal(bytes a, bytes b) {
    return _mm256_cmpeq_epi8(a, b);
}

PORTABLE choice and_reaches(choice where, bytes value, bytes cut) {
    return where & equal(_mm256_min_epu8(cut, value), cut);
}

PORTABLE choice and_has_bit(choice where, bytes item, bytes bit) {
    return where & equal(item & bit, bit);
}

PORTABLE bytes choose(choice where, bytes chosen, bytes other) {
    return _mm256_blendv_epi8(other, chosen, where);
}

#include "cpu/sweep_body.h"

static void add_leaves(const swept_tree *swept, const uint8_t *restrict exits, int32_t count,
                       float *restrict margins) {
    const float *leaves = swept->leaves;
    for (int32_t i = 0; i < count; i++)
        margins[i] += leaves[exits[i]];
}

const sweep_loops avx2_sweep_loops = {find_exits, add_leaves, code_values, 0.045, 5};
#else
const sweep_loops avx2_sweep_loops;
#endif
