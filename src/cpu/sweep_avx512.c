/* Sweeping with AVX-512. */
#include "cpu/coding.h"
#include "cpu/sweep.h"

#ifdef __AVX512BW__
#include "cpu/lookup_avx512.h"

typedef __m512i bytes;
typedef __mmask64 choice;

PORTABLE bytes load(const uint8_t *from) {
    return _mm512_load_si512(from);
}

PORTABLE bytes all_of(uint8_t byte) {
    return _mm512_set1_epi8((char)byte);
}

PORTABLE bytes in_each_lane(const uint8_t items[16]) {
    return _mm512_broadcast_i32x4(_mm_loadu_si128((const void *)items));
}

PORTABLE bytes shuffle(bytes items, bytes at) {
    return _mm512_shuffle_epi8(items, at);
}

PORTABLE choice equal(bytes a, bytes b) {
    return _mm512_cmpeq_epi8_mask(a, b);
}

PORTABLE choice and_reaches(choice where, bytes value, bytes cut) {
    return _mm512_mask_cmple_epu8_mask(where, cut, value);
}

PORTABLE choice and_has_bit(choice where, bytes item, bytes bit) {
    return _mm512_mask_test_epi8_mask(where, item, bit);
}

PORTABLE bytes choose(choice where, bytes chosen, bytes other) {
    return _mm512_mask_mov_epi8(other, where, chosen);
}

#include "cpu/sweep_body.h"

static void add_leaves(const swept_tree *swept, const uint8_t *exits, int32_t count,
                       float *margins) {
    const float *leaves = swept->leaves;
    const int32_t size = swept->exit_count;
    for (int32_t i = 0; i < count; i += 16) {
        const __mmask16 valid = (__mmask16)_bzhi_u32(0xFFFF, (unsigned)min_i32(count - i, 16));
        const __m512i at = _mm512_cvtepu8_epi32(_mm_loadu_si128((const void *)(exits + i)));
        const __m512 values = size <= 32    ? among_32(leaves, at)
                              : size <= 64  ? among_64(leaves, at)
                              : size <= 128 ? among_128(leaves, at)
                                            : among_256(leaves, at);
        _mm512_mask_storeu_ps(margins + i, valid,
                              _mm512_add_ps(_mm512_maskz_loadu_ps(valid, margins + i), values));
    }
}

const sweep_loops avx512_sweep_loops = {find_exits, add_leaves, code_values_avx512, 0.02, 1.5};
#else
const sweep_loops avx512_sweep_loops;
#endif
