/* The loops of loops.h in plain C, for the compiler to vectorise. The including file names the
 * table by defining LOOPS_TABLE. */
#include "cpu/simd/loss_body.h"
#include "cpu/simd/packed_body.h"

static void count_magnitudes(const float *g, const float *h, int32_t count, int64_t *counts) {
    uint32_t classes[LOOP_ROWS];
    for (int32_t i = 0; i < count; i++)
        classes[i] = magnitude_class((gradient){g[i], h[i]});
    for (int32_t i = 0; i < count; i++)
        counts[classes[i]]++;
}

#ifdef __AVX2__
/* The random_unit of 32 rows. Compilers repack the halves of each product, at thrice the cost. Here
 * a row keeps a 64-bit lane, whose high half is never read. */
static void draw_units(uint32_t key, uint32_t first, float *units) {
    const __m256i factor = _mm256_set1_epi64x(PHILOX_2_FACTOR);
    __m256i a[8], b[8];
    for (uint32_t v = 0; v < 8; v++) {
        a[v] = _mm256_add_epi64(_mm256_set1_epi64x(first + v / 2 * 8 + v % 2),
                                _mm256_setr_epi64x(0, 2, 4, 6));
        b[v] = _mm256_setzero_si256();
    }
    for (uint32_t pass = 0; pass < PHILOX_ROUNDS; pass++)
        for (int v = 0; v < 8; v++) {
            const __m256i product = _mm256_mul_epu32(a[v], factor);
            a[v] = _mm256_shuffle_epi32(product, 0xF5) ^ b[v] ^
                   _mm256_set1_epi32((int32_t)(key + pass * PHILOX_KEY_STEP));
            b[v] = product;
        }
    for (int v = 0; v < 8; v += 2, units += 8) {
        const __m256i bits = _mm256_blend_epi32(a[v], _mm256_slli_epi64(a[v + 1], 32), 0xAA);
        _mm256_storeu_ps(units, _mm256_cvtepi32_ps(_mm256_srli_epi32(bits, 8)) * 0x1p-24F);
    }
}
#else
static void draw_units(uint32_t key, uint32_t first, float *units) {
    for (uint32_t i = 0; i < 32; i++)
        units[i] = random_unit(key, first + i);
}
#endif

static void sample_rows(const row_sampler *source, int64_t first_global_row, int32_t count,
                        float *restrict g, float *restrict h, uint8_t *restrict dropped) {
    const row_sampler sampler = *source;
    float draws[LOOP_ROWS];
    _Static_assert(LOOP_ROWS % 32 == 0, "the draws come 32 at a time");
    for (int32_t i = 0; i < count; i += 32)
        draw_units(sampler.key, (uint32_t)first_global_row + (uint32_t)i, draws + i);
    for (int32_t i = 0; i < count; i++) {
        gradient row = {g[i], h[i]};
        dropped[i] = !sample_by_draw(&sampler, draws[i], &row);
        g[i] = row.g;
        h[i] = row.h;
    }
}

/* Nearly all values share a few exponents. So the first few below the highest are counted by a
 * vector pass each, and only the stragglers one by one. */
static void count_exponents(const float *values, int32_t count, int64_t *counts) {
    enum { PASSES = 16 };
    uint8_t exponents[LOOP_ROWS], top = 0;
    int32_t zeros = 0, lowest = 0; /* the latter has the zeros and the denormals */
    for (int32_t i = 0; i < count; i++) {
        uint32_t exponent = exponent_of(values[i]);
        exponents[i] = (uint8_t)exponent;
        zeros += exponent == ZERO_EXPONENT;
        lowest += exponents[i] == 0;
    }
    counts[ZERO_EXPONENT] += zeros;
    counts[0] += lowest - zeros;
    for (int32_t i = 0; i < count; i++)
        top = exponents[i] > top ? exponents[i] : top;
    int32_t left = count - lowest, next = top;
    for (; next > top - PASSES && left > 0; next--) {
        uint16_t found = 0;
        for (int32_t i = 0; i < count; i++)
            found += exponents[i] == (uint8_t)next;
        counts[next] += found;
        left -= found;
    }
    for (int32_t i = 0; left > 0; i++) {
        if ((uint8_t)(exponents[i] - 1) < next) {
            counts[exponents[i]]++;
            left--;
        }
    }
}

static gradient_sum round_gradients(const float *g, const float *h, int32_t count,
                                    const tree_state *state, gradient_pair *pairs,
                                    pair_excess *excess) {
    const unit_scale g_scale = state->g_scale, h_scale = state->h_scale;
    note_path(PATH_VECTOR_TRAINING);
    for (int32_t i = 0; i < count; i++)
        pairs[i] = pair_of((gradient){g[i], h[i]}, g_scale, h_scale);

    enum { RUN = 32 }; /* rows that are searched for large pairs only if they have one */
    gradient_sum sum = {0, 0};
    for (int32_t at = 0; at < count; at += RUN) {
        int32_t end = min_i32(at + RUN, count);
        gradient_pair added = 0, joined = 0;
        for (int32_t i = at; i < end; i++) {
            added += pairs[i];
            joined |= pairs[i];
        }
        if (!pair_is_large(joined)) {
            sum = sum_plus(sum, narrow_sum(added));
            continue;
        }
        for (int32_t i = at; i < end; i++) {
            sum = sum_plus(sum, pair_sum(pairs[i]));
            if (pair_is_large(pairs[i])) {
                const double own = (double)excess_of(pair_sum(pairs[i]));
                *excess = excess_plus(*excess, (pair_excess){own, own});
            }
        }
    }
    return sum;
}

/* `volatile` keeps the fetches plain, which is twice as fast as the compiler's vectors of them. */
static void compare_codes(byte_split codes, const uint8_t *column, const uint32_t *rows,
                          int32_t count, uint8_t *restrict right) {
    int64_t i = 0;
    for (; i + 8 <= count; i += 8) {
#pragma GCC unroll 8
        for (int k = 0; k < 8; k++)
            ((volatile uint8_t *)right)[i + k] = column[rows[i + k]];
    }
    for (; i < count; i++)
        ((volatile uint8_t *)right)[i] = column[rows[i]];
    const uint8_t first = (uint8_t)codes.first, span = (uint8_t)(codes.end - 1 - codes.first);
    for (int32_t at = 0; at < (count + 63) / 64 * 64; at++)
        right[at] = (uint8_t)(right[at] - first) <= span;
}

static row_ends place_rows(const uint32_t *rows, const uint8_t *right, int32_t count,
                           row_ends ends) {
    int32_t i = 0;
#ifdef __AVX512BW__
    for (; i < count; i += 16) {
        const int32_t taken = min_i32(count - i, 16);
        const __mmask16 rest = (__mmask16)_bzhi_u32(0xFFFF, (unsigned)taken);
        __m128i sides = _mm_maskz_loadu_epi8(rest, right + i);
        __m512i some = _mm512_maskz_loadu_epi32(rest, rows + i);
        __mmask16 rights = _mm_test_epi8_mask(sides, sides);
        _mm512_mask_storeu_epi32(ends.left, rest,
                                 _mm512_mask_compress_epi32(some, _knot_mask16(rights), some));
        _mm512_mask_storeu_epi32(ends.right, rest, _mm512_mask_compress_epi32(some, rights, some));
        ends.left += taken - __builtin_popcount(rights);
        ends.right += __builtin_popcount(rights);
    }
#else
    /* Each row is written to both sides, and only one moves on, so there is no branch. */
    for (; i < count; i++) {
        uint32_t row = rows[i];
        size_t side = right[i];
        *ends.left = row;
        *ends.right = row;
        ends.left += 1 - side;
        ends.right += side;
    }
#endif
    return ends;
}

static void widen(gradient_pair *restrict narrow, int32_t count, bool add,
                  gradient_sum *restrict bins) {
    for (int32_t b = 0; b < count; b++) {
        gradient_sum sum = narrow_sum(narrow[b]);
        bins[b].g = sum.g + (add ? bins[b].g : 0);
        bins[b].h = sum.h + (add ? bins[b].h : 0);
    }
    memset(narrow, 0, (size_t)count * sizeof *narrow); /* a byte more would take a slower path */
    narrow[count] = 0;
}

static void subtract(uint64_t *rest, const uint64_t *whole, const uint64_t *taken, int64_t count) {
    INDEPENDENT_ITERATIONS
    for (int64_t i = 0; i < count; i++)
        rest[i] = whole[i] - taken[i];
}

const cpu_loops LOOPS_TABLE = {
    .gradients = compute_gradients,
    .run_pass = run_pass,
    .sort_query = sort_query,
    .sum_trials = sum_trials,
    .count_magnitudes = count_magnitudes,
    .sample_rows = sample_rows,
    .count_exponents = count_exponents,
    .round_gradients = round_gradients,
    .compare_codes = compare_codes,
    .place_rows = place_rows,
    .widen = widen,
    .subtract = subtract,
    .search_thresholds = search_thresholds,
    .run_up = run_up,
    .search_packed = search_packed,
};
