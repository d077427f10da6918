/* Adding packed windows adds their bins. */
#include "gpu/kernels/packed_sums.h"
#include "support/support.h"

enum { MOST_BINS = 70, MOST_WORDS = 2 * MOST_BINS };

static int64_t draw_up_to(uint64_t *state, int64_t most) {
    const uint64_t bits = (uint64_t)draw_below(state, 1U << 31) << 31 | draw_below(state, 1U << 31);
    const unsigned kind = draw_below(state, 4);
    return kind == 0 ? 0 : kind == 1 ? most : (int64_t)(bits % (uint64_t)(most + 1));
}

/* Each rank takes a part of what the earlier ones left of the bounds, often all of it. In every
 * third bin all have -1, which carries the most. */
START_TEST(sums_up_to_their_bounds_are_exact) {
    static const int32_t sizes[] = {2, 3, 8, 9, 64, 1000};
    uint64_t state = (uint64_t)_i + 1;
    int packed = 0;
    for (int trial = 0; trial < 300; trial++) {
        const int32_t ranks = sizes[_i], bins = 1 + (int32_t)draw_below(&state, MOST_BINS);
        const int32_t g_bits = bits_for(ranks) + (int32_t)draw_below(&state, 52);
        const int32_t h_bits = 1 + (int32_t)draw_below(&state, 61);
        const sum_packing packing = packing_for(ranks, g_bits, h_bits);
        const int64_t words = packed_words(packing, bins);
        ck_assert_int_le(words, 2L * bins);
        packed += words < 2L * bins;
        uint64_t sent[MOST_WORDS] = {0};
        gradient_sum sums[MOST_BINS] = {{0}}, sizes_taken[MOST_BINS] = {{0}};
        for (int32_t rank = 0; rank < ranks; rank++) {
            gradient_sum own[MOST_BINS];
            for (int32_t b = 0; b < bins; b++) {
                const int64_t g =
                    b % 3 ? draw_up_to(&state, (1L << g_bits) - 1 - sizes_taken[b].g) : 1;
                const int64_t h = draw_up_to(&state, (1L << h_bits) - 1 - sizes_taken[b].h);
                own[b] = (gradient_sum){b % 3 == 0 || draw_below(&state, 2) ? -g : g, h};
                sizes_taken[b] = sum_plus(sizes_taken[b], (gradient_sum){g, h});
                sums[b] = sum_plus(sums[b], own[b]);
            }
            for (int64_t w = 0; w < words; w++)
                sent[w] += pack_word(packing, own, bins, w);
        }
        gradient_sum got[MOST_BINS] = {{0}};
        for (int32_t b = 0; b < bins; b++)
            got[b] = unpack_bin(packing, sent, b);
        ck_assert_mem_eq(got, sums, (size_t)bins * sizeof *got);
    }
    ck_assert_int_gt(packed, 100);
}
END_TEST

/* Rounding raises each of the many small values to a whole unit. */
START_TEST(the_exponents_bounds_the_sum_of_all_sizes) {
    uint64_t state = (uint64_t)_i + 1;
    static float values[4000];
    int64_t counts[EXPONENT_WORDS] = {0};
    const unsigned count = 1 + draw_below(&state, COUNT_OF(values)), range = 1U << _i;
    for (unsigned i = 0; i < count; i++) {
        values[i] =
            ldexpf(_i % 2 ? 0x1.fffffep0F : 1 + draw_unit(&state), -(int)draw_below(&state, range));
        counts[exponent_of(values[i])]++;
    }
    const gradient_scale scale = scale_of_exponents(counts, false, 0);
    int64_t sum = 0;
    for (unsigned i = 0; i < count; i++)
        sum += (int64_t)round_to_units(values[i], scale_of_power(scale.power));
    ck_assert_int_eq(sum >> scale.sum_bits, 0);
    ck_assert_int_gt(sum >> (scale.sum_bits - 3), 0);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, sums_up_to_their_bounds_are_exact, 0, 6);
    tcase_add_loop_test(tests, the_exponents_bounds_the_sum_of_all_sizes, 0, 7);
}
