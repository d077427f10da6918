/* Searches a tree of cuts for 16 values at a time. */
#include "data/code_tree.h"

#ifdef __AVX512BW__
#include "data/lookup_avx512.h"

PORTABLE __m512 pivot_of(const float *pivots, __m512i node, int level) {
    if (level <= 5)
        return among_32(pivots + (level == 5 ? 32 : 0), node);
    return level == 6 ? among_64(pivots + 64, node) : among_128(pivots + 128, node);
}

void code_values_avx512(const code_tree *self, const float *values, int32_t count, uint8_t *codes) {
    enum { GROUP = 4, LANES = 16 }; /* vectors whose searches overlap */
    note_path(PATH_VECTOR_CODES);
    const __m512i one = _mm512_set1_epi32(1), first_leaf = _mm512_set1_epi32(1 << self->levels);
    for (int32_t first = 0; first < count; first += GROUP * LANES) {
        const uint64_t valid = _bzhi_u64(UINT64_MAX, (unsigned)min_i32(count - first, 64));
        __m512 own[GROUP];
        __m512i nodes[GROUP];
        for (int i = 0; i < GROUP; i++) {
            own[i] = _mm512_maskz_loadu_ps((__mmask16)(valid >> LANES * i),
                                           values + min_i32(first + LANES * i, count));
            nodes[i] = one;
        }
#pragma GCC unroll 8
        for (int level = 0; level < 8; level++)
            for (int i = 0; level < self->levels && i < GROUP; i++) {
                const __mmask16 right =
                    _mm512_cmp_ps_mask(own[i], pivot_of(self->pivots, nodes[i], level), _CMP_GE_OQ);
                const __m512i left = _mm512_add_epi32(nodes[i], nodes[i]);
                nodes[i] = _mm512_mask_add_epi32(left, right, left, one);
            }
        for (int i = 0; i < GROUP; i++) {
            const __m512i found = _mm512_mask_sub_epi32(
                _mm512_set1_epi32(self->missing), _mm512_cmp_ps_mask(own[i], own[i], _CMP_ORD_Q),
                nodes[i], first_leaf);
            _mm_mask_storeu_epi8(codes + min_i32(first + LANES * i, count),
                                 (__mmask16)(valid >> LANES * i), _mm512_cvtepi32_epi8(found));
        }
    }
}
#endif
