/* Scans padded text many bytes at a time, for records, cells, pairs and numbers. The loops have a
 * version for each instruction set. */
#ifndef GBT_IO_SOURCE_TEXT_LOOPS_H
#define GBT_IO_SOURCE_TEXT_LOOPS_H

#include "base/fast_paths.h"
#include "io/source/plain_number.h"

/* The first functions compare 64 bytes and give a bit for each, with the widest vectors that the
 * including file is compiled for. */
#ifdef __AVX2__
#include <immintrin.h>
#elif defined(__SSE2__)
#include <emmintrin.h>
#endif

#ifdef __AVX512BW__
PORTABLE uint64_t match_any(const char *at, char a, char b, char c) {
    const __m512i text = _mm512_loadu_si512(at);
    return _mm512_cmpeq_epi8_mask(text, _mm512_set1_epi8(a)) |
           _mm512_cmpeq_epi8_mask(text, _mm512_set1_epi8(b)) |
           _mm512_cmpeq_epi8_mask(text, _mm512_set1_epi8(c));
}

/* Bytes that aren't ASCII count as below. */
PORTABLE uint64_t match_below(const char *at, char limit) {
    return _mm512_cmplt_epi8_mask(_mm512_loadu_si512(at), _mm512_set1_epi8(limit));
}

/* Lists `at` plus the number of each set bit, and says how many they are. It may write up to 72. */
PORTABLE int list_places(const char *at, uint64_t bits, const char **places) {
    const __m512i steps = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    const __m512i base = _mm512_set1_epi64((intptr_t)at);
    const char **next = places;
#pragma GCC unroll 4
    for (int i = 0; i < 64; i += 16) {
        const __mmask16 own = (__mmask16)(bits >> i);
        const __m512i all = _mm512_add_epi32(steps, _mm512_set1_epi32(i));
        const __m512i found = _mm512_mask_compress_epi32(all, own, all);
        _mm512_storeu_si512(next, base + _mm512_cvtepu32_epi64(_mm512_castsi512_si256(found)));
        if (__builtin_popcount(own) > 8)
            _mm512_storeu_si512(next + 8,
                                base + _mm512_cvtepu32_epi64(_mm512_extracti64x4_epi64(found, 1)));
        next += __builtin_popcount(own);
    }
    return (int)(next - places);
}
#else
#ifdef __AVX2__
typedef signed char byte_vector __attribute__((vector_size(32)));
#else
typedef signed char byte_vector __attribute__((vector_size(16)));
#endif

/* One bit for each byte of a comparison's result. */
PORTABLE uint64_t gather_bits(byte_vector matches) {
#ifdef __AVX2__
    return (uint32_t)_mm256_movemask_epi8((__m256i)matches);
#elif defined(__SSE2__)
    return (uint64_t)_mm_movemask_epi8((__m128i)matches);
#else
    const uint64_t weights = UINT64_C(0x8040201008040201);
    const char *bytes = (const char *)&matches;
    return ((load_word(bytes) & weights) * EACH_BYTE(1) >> 56) |
           ((load_word(bytes + 8) & weights) * EACH_BYTE(1) >> 56 << 8);
#endif
}

PORTABLE uint64_t match_any(const char *at, char a, char b, char c) {
    uint64_t mask = 0;
    for (size_t i = 0; i < 64; i += sizeof(byte_vector)) {
        byte_vector bytes;
        memcpy(&bytes, at + i, sizeof bytes);
        mask |= gather_bits((byte_vector)((bytes == (signed char)a) | (bytes == (signed char)b) |
                                          (bytes == (signed char)c)))
                << i;
    }
    return mask;
}

PORTABLE uint64_t match_below(const char *at, char limit) {
    uint64_t mask = 0;
    for (size_t i = 0; i < 64; i += sizeof(byte_vector)) {
        byte_vector bytes;
        memcpy(&bytes, at + i, sizeof bytes);
        mask |= gather_bits((byte_vector)(bytes < (signed char)limit)) << i;
    }
    return mask;
}

PORTABLE int list_places(const char *at, uint64_t bits, const char **places) {
    int count = 0;
#ifdef __AVX2__
    /* In runs, so that the loop's end is seldom a surprise. */
    count = __builtin_popcountll(bits);
    for (; bits; places += 6)
        for (int i = 0; i < 6; i++, bits &= bits - 1)
            places[i] = at + _tzcnt_u64(bits);
#else
    for (; bits; bits &= bits - 1)
        places[count++] = at + __builtin_ctzll(bits);
#endif
    return count;
}
#endif

PORTABLE uint64_t match_byte(const char *at, char byte) {
    return match_any(at, byte, byte, byte);
}

/* The splitter writes up to this many starts beyond those that it keeps. */
enum { SPARE_STARTS = 80 };

typedef struct csv_splitter {
    span rest;    /* padded and writable; empty or less when all is split */
    int64_t line; /* where `rest` begins */
    char separator;
    int64_t kept;        /* how many cells of a record can be looked at */
    const char **starts; /* [kept + SPARE_STARTS]: cell i is starts[i] to starts[i + 1] - 1 */
} csv_splitter;

typedef struct csv_record {
    span text;
    int64_t line, cells;
    int64_t stray_line; /* where a quote opens that has text after its close; 0 if none does */
    int64_t open_line;  /* where one opens that the text doesn't close; likewise */
} csv_record;

/* Takes the next record off `rest`. A quote that doesn't begin a cell is an ordinary character. */
csv_record csv_split(csv_splitter *self);

/* The next quote or line end of padded text. */
PORTABLE const char *find_quote(const char *at) {
    for (;; at += 64) {
        const uint64_t found = match_any(at, '\n', '\r', '"');
        if (found)
            return at + __builtin_ctzll(found);
    }
}

/* Cells are parsed in whole groups, so their arrays have room, and places in the text, for that. */
enum { CELL_GROUP = 8 };
enum { BATCH_RECORDS = 64, BATCH_CELLS = 1024 };

/* Cell i runs from begins[i] to the byte before nexts[i]. It may be empty, or end before it begins.
 */
typedef struct cell_list {
    const char *const *begins, *const *nexts;
    int64_t count;
} cell_list;

enum { MOST_PAIRS = 256, PAIR_ROOM = MOST_PAIRS + SPARE_STARTS };

/* Where the words of a line begin, and where something follows a colon. */
typedef struct entry_places {
    const char *words[PAIR_ROOM], *values[PAIR_ROOM];
} entry_places;

typedef struct text_loops {
    /* Takes up to BATCH_RECORDS records, until they have BATCH_CELLS. `starts` moves past those of
     * each record that has `kept` cells. Returns their number. */
    int32_t (*split_records)(csv_splitter *splitter, csv_record *records);

    /* Where the first record begins that doesn't do so before `until`, which lies in `text`. */
    const char *(*skip_records)(span text, const char *until, char separator);

    /* Gives what parse_float would, for nearly all cells that parse_plain takes and some with
     * exponents; else NaN. */
    void (*parse_numbers)(cell_list cells, char mark, float *numbers);

    /* XXH3, which wider vectors make faster. */
    uint64_t (*checksum)(const char *text, int64_t length);

    /* The rest are NULL where taking entries one by one is as fast. */

    /* Gives the value of one to eight digits, and -1 for any other cell. */
    void (*parse_indices)(cell_list cells, int32_t *indices);

    /* From the space at `at`, finds whole words up to the line's end, a comment or a tab, and stops
     * soon after MOST_PAIRS. Returns n, such that n values and n + 1 words are listed. */
    int64_t (*find_pairs)(const char *at, entry_places *found);
} text_loops;

extern const text_loops avx2_text_loops, avx512_text_loops;

/* The best that `level` and the processor allow. */
const text_loops *text_loops_for(cpu_level level);

/* Fills the group that follows `count` places. */
PORTABLE void pad_places(const char **places, int64_t count, const char *any) {
    for (int i = 0; i < CELL_GROUP; i++)
        places[count + i] = any;
}

#endif
