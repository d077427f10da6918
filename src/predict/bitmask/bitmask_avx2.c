/* The bitmask predictor with AVX2. */
#include "predict/bitmask/bitmask.h"

#ifdef __AVX2__
#include <immintrin.h>

typedef __m256i bytes;
typedef uint32_t lane_bits;
typedef __m256 floats;

#define unpack_low _mm256_unpacklo_ps
#define unpack_high _mm256_unpackhi_ps
#define all_floats _mm256_set1_ps
#define shuffle _mm256_shuffle_epi8

PORTABLE floats load_fours(const float *from, int64_t step) {
    return _mm256_loadu2_m128(from + step, from);
}

PORTABLE floats node_inputs(const float *from, floats missing) {
    const floats values = _mm256_loadu_ps(from);
    return _mm256_blendv_ps(
        _mm256_min_ps(_mm256_max_ps(values, all_floats(-FLT_MAX)), all_floats(FLT_MAX)), missing,
        _mm256_cmp_ps(values, values, _CMP_UNORD_Q));
}

PORTABLE unsigned floats_reach(floats values, floats least) {
    return (unsigned)_mm256_movemask_ps(_mm256_cmp_ps(values, least, _CMP_GE_OQ));
}

PORTABLE bytes all_of(uint8_t byte) {
    return _mm256_set1_epi8((char)byte);
}

PORTABLE bytes in_each_lane(const uint8_t items[16]) {
    return _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)items));
}

PORTABLE lane_bits reaches(bytes value, bytes least) {
    return (lane_bits)_mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_min_epu8(least, value), least));
}

PORTABLE lane_bits has_bit(bytes item, bytes bit) {
    return (lane_bits)_mm256_movemask_epi8(_mm256_cmpeq_epi8(item & bit, bit));
}

PORTABLE bytes add_where(bytes sum, lane_bits where, bytes added) {
    const int64_t ones = 0x0101010101010101;
    const bytes bit = _mm256_set1_epi64x((int64_t)0x8040201008040201);
    const bytes spread = _mm256_shuffle_epi8(_mm256_set1_epi32((int32_t)where),
                                             _mm256_setr_epi64x(0, ones, 2 * ones, 3 * ones));
    return sum | (added & _mm256_cmpeq_epi8(spread & bit, bit));
}

#include "predict/bitmask/bitmask_body.h"

static void add_leaves(const bitmask_tree *masked, const uint8_t *restrict exits, int32_t count,
                       float *restrict margins) {
    const float *leaves = masked->leaves;
    for (int32_t i = 0; i < count; i++)
        margins[i] += leaves[exits[i]];
}

const bitmask_loops avx2_bitmask_loops = {
    turn, TILE, compare, make_masks, find_exits, add_leaves, write_rows, code_values_avx2, 4, 1};
#else
const bitmask_loops avx2_bitmask_loops;
#endif
