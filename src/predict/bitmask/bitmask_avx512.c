/* The bitmask predictor with AVX-512. */
#include "predict/bitmask/bitmask.h"

#ifdef __AVX512BW__
#include "data/lookup_avx512.h"

typedef __m512i bytes;
typedef uint64_t lane_bits;
typedef __m512 floats;

#define unpack_low _mm512_unpacklo_ps
#define unpack_high _mm512_unpackhi_ps
#define all_floats _mm512_set1_ps
#define shuffle _mm512_shuffle_epi8

PORTABLE floats load_fours(const float *from, int64_t step) {
    floats all = _mm512_castps128_ps512(_mm_loadu_ps(from));
    all = _mm512_insertf32x4(all, _mm_loadu_ps(from + step), 1);
    all = _mm512_insertf32x4(all, _mm_loadu_ps(from + 2 * step), 2);
    return _mm512_insertf32x4(all, _mm_loadu_ps(from + 3 * step), 3);
}

PORTABLE floats node_inputs(const float *from, floats missing) {
    const floats values = _mm512_loadu_ps(from);
    return _mm512_mask_min_ps(missing, _mm512_cmp_ps_mask(values, values, _CMP_ORD_Q),
                              _mm512_max_ps(values, all_floats(-FLT_MAX)), all_floats(FLT_MAX));
}

PORTABLE unsigned floats_reach(floats values, floats least) {
    return _mm512_cmp_ps_mask(values, least, _CMP_GE_OQ);
}

PORTABLE bytes all_of(uint8_t byte) {
    return _mm512_set1_epi8((char)byte);
}

PORTABLE bytes in_each_lane(const uint8_t items[16]) {
    return _mm512_broadcast_i32x4(_mm_loadu_si128((const void *)items));
}

PORTABLE lane_bits reaches(bytes value, bytes least) {
    return _mm512_cmple_epu8_mask(least, value);
}

PORTABLE lane_bits has_bit(bytes item, bytes bit) {
    return _mm512_test_epi8_mask(item, bit);
}

PORTABLE bytes add_where(bytes sum, lane_bits where, bytes added) {
    return _mm512_mask_add_epi8(sum, where, sum, added);
}

#include "predict/bitmask/bitmask_body.h"

static void add_leaves(const bitmask_tree *masked, const uint8_t *exits, int32_t count,
                       float *margins) {
    const float *leaves = masked->leaves;
    const int32_t size = masked->exit_count;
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

const bitmask_loops avx512_bitmask_loops = {turn,       TILE,       compare,    make_masks,
                                            find_exits, add_leaves, write_rows, code_values_avx512,
                                            2,          0.5};
#else
const bitmask_loops avx512_bitmask_loops;
#endif
