/* Histograms in no more bits than their sums need, such that adding the ranks' words adds their
 * bins.
 *
 * A window is a string of bits with two fields for each bin: the gradient in two's complement, and
 * then the hessian. Negative gradients carry out of their field, into spare bits that follow it. A
 * hessian's sum fits its own. The string is cut into words that have spare bits too, so a field can
 * lie across two words. */
#ifndef GBT_GPU_KERNELS_PACKED_SUMS_H
#define GBT_GPU_KERNELS_PACKED_SUMS_H

#include "tree/gradient_units.h"

typedef struct sum_packing {
    int32_t g_bits, h_bits; /* the first with its sign */
    int32_t bin_bits;       /* those and the spare ones */
    int32_t word_bits;      /* of the string in each word */
} sum_packing;

/* For sums over `ranks` whose sizes fit so many bits. With 0, or where little would be saved, each
 * field is a word, as in the windows of CPU ranks. */
PORTABLE sum_packing packing_for(int32_t ranks, int32_t g_bits, int32_t h_bits) {
    const int32_t spare = bits_for(max_i32(ranks - 1, 1));
    const sum_packing plain = {64, 64, 128, 64};
    const sum_packing packed = {g_bits + 1, h_bits, h_bits + g_bits + 1 + spare, 64 - spare};
    const bool fits = max_i32(h_bits, g_bits + 1 + spare) <= packed.word_bits;
    return g_bits > 0 && fits && 4 * packed.bin_bits <= 7 * packed.word_bits ? packed : plain;
}

PORTABLE int64_t packed_words(sum_packing packing, int32_t bins) {
    return divide_up((int64_t)bins * packing.bin_bits, packing.word_bits);
}

/* `count` is from 1 to 64. */
PORTABLE uint64_t low_bits(uint64_t value, int32_t count) {
    return value & ~(uint64_t)0 >> (64 - count);
}

/* The part of a field that lies in a word, if it begins `at` so many bits after that. */
PORTABLE uint64_t field_in_word(int64_t value, int32_t bits, int32_t at) {
    const uint64_t field = low_bits((uint64_t)value, bits);
    return at >= 64 || at <= -64 ? 0 : at >= 0 ? field << at : field >> -at;
}

/* One word of the window of `count` bins, which zeros follow. */
PORTABLE uint64_t pack_word(sum_packing packing, const gradient_sum *bins, int32_t count,
                            int64_t word) {
    const int64_t start = word * packing.word_bits;
    int64_t bin = start / packing.bin_bits;
    uint64_t packed = 0;
    for (int32_t at = (int32_t)(bin * packing.bin_bits - start);
         at < packing.word_bits && bin < count; at += packing.bin_bits, bin++) {
        const gradient_sum sum = bins[bin];
        packed |= field_in_word(sum.g, packing.g_bits, at) |
                  field_in_word(sum.h, packing.h_bits, at + packing.bin_bits - packing.h_bits);
    }
    return low_bits(packed, packing.word_bits);
}

/* What a field's first part carries out of its word is in that word's spare bits. */
PORTABLE uint64_t field_of_sums(sum_packing packing, const uint64_t *words, int64_t start,
                                int32_t bits) {
    const uint64_t *first = words + start / packing.word_bits;
    const int32_t at = (int32_t)(start % packing.word_bits), in_first = packing.word_bits - at;
    return low_bits((*first >> at) + (in_first < bits ? first[1] << in_first : 0), bits);
}

/* A bin of the sum of the ranks' windows. */
PORTABLE gradient_sum unpack_bin(sum_packing packing, const uint64_t *words, int32_t bin) {
    const int64_t start = (int64_t)bin * packing.bin_bits;
    const uint64_t g = field_of_sums(packing, words, start, packing.g_bits);
    const uint64_t h =
        field_of_sums(packing, words, start + packing.bin_bits - packing.h_bits, packing.h_bits);
    const gradient_sum sum = {(int64_t)(g << (64 - packing.g_bits)) >> (64 - packing.g_bits),
                              (int64_t)h};
    return sum;
}

#endif
