/* Searches a tree of cuts for 8 values at a time. */
#include "data/code_tree.h"

#ifdef __AVX2__
#include <immintrin.h>

enum { GROUP = 4, LANES = 8 }; /* vectors whose searches overlap */

/* pivots[node], for nodes of one level: by permutes, as gathers are slow on many processors. */
PORTABLE __m256 pivot_of(const float *pivots, __m256i node, int level) {
    const int vectors = level < 3 ? 1 : 1 << (level - 3);
    __m256 found[NARROW_CODES / 2 / LANES];
#pragma GCC unroll 16
    for (int v = 0; v < vectors; v++)
        found[v] = _mm256_permutevar8x32_ps(
            _mm256_load_ps(pivots + (level < 3 ? 0 : (1 << level) + LANES * v)), node);
#pragma GCC unroll 4
    for (int bit = 3; bit < level; bit++) {
        const __m256 set = _mm256_castsi256_ps(_mm256_slli_epi32(node, 31 - bit));
        const int halved = vectors >> (bit - 2);
#pragma GCC unroll 8
        for (int64_t v = 0; v < halved; v++)
            found[v] = _mm256_blendv_ps(found[2 * v], found[2 * v + 1], set);
    }
    return found[0];
}

static void code_group(const code_tree *self, const float *values, uint8_t *codes) {
    __m256 own[GROUP];
    __m256i nodes[GROUP];
    for (int64_t i = 0; i < GROUP; i++) {
        own[i] = _mm256_loadu_ps(values + LANES * i);
        nodes[i] = _mm256_set1_epi32(1);
    }
#pragma GCC unroll 8
    for (int level = 0; level < 8; level++)
        for (int i = 0; level < self->levels && i < GROUP; i++) {
            const __m256 right =
                _mm256_cmp_ps(own[i], pivot_of(self->pivots, nodes[i], level), _CMP_GE_OQ);
            nodes[i] = _mm256_sub_epi32(_mm256_add_epi32(nodes[i], nodes[i]), (__m256i)right);
        }
    for (int i = 0; i < GROUP; i++)
        nodes[i] = _mm256_blendv_epi8(nodes[i] ^ _mm256_set1_epi32(1 << self->levels),
                                      _mm256_set1_epi32(self->missing),
                                      (__m256i)_mm256_cmp_ps(own[i], own[i], _CMP_UNORD_Q));
    const __m256i mixed = _mm256_packus_epi16(_mm256_packus_epi32(nodes[0], nodes[1]),
                                              _mm256_packus_epi32(nodes[2], nodes[3]));
    _mm256_storeu_si256((void *)codes, _mm256_permutevar8x32_epi32(
                                           mixed, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
}

void code_values_avx2(const code_tree *self, const float *values, int32_t count, uint8_t *codes) {
    note_path(PATH_VECTOR_CODES);
    int32_t first = 0;
    for (; first + GROUP * LANES <= count; first += GROUP * LANES)
        code_group(self, values + first, codes + first);
    if (first < count)
        code_values(self, values + first, count - first, codes + first);
}
#endif
