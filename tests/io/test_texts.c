/* The quick ways to check, look up and sort texts, against plain ones. */
#include <stdio.h>
#include <stdlib.h>
#include <utf8proc.h>

#include "base/base.h"
#include "fixture.h"
#include "io/columns/dictionary.h"
#include "support/paths.h"

static const char *plain_invalid_text(span text) {
    utf8proc_int32_t point;
    for (utf8proc_ssize_t length; text.begin < text.end; text.begin += length) {
        length = utf8proc_iterate((const uint8_t *)text.begin, text.end - text.begin, &point);
        if (length < 0 || point == 0)
            break;
    }
    return text.begin;
}

START_TEST(utf8_is_judged_alike) {
    enum { LENGTH = 1100, TRIALS = 20000 };
    static const int32_t points[] = {'a',    0x7F,   0x80,   0x7FF,   0x800,   0xFFF,   0xD000,
                                     0xD7FF, 0xE000, 0xFFFF, 0x10000, 0x3FFFF, 0x10FFFF};
    static const uint8_t bytes[] = {0,    'a',  0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC0,
                                    0xC1, 0xC2, 0xE0, 0xED, 0xF0, 0xF4, 0xF5, 0xFF};
    uint64_t seed = 1;
    int valid = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        uint8_t text[LENGTH + 4];
        const uint32_t rarity = trial % 4 ? 1 : 300;
        for (int64_t at = 0; at < LENGTH;)
            at += utf8proc_encode_char(
                points[draw_below(&seed, rarity) ? 0 : draw_below(&seed, COUNT_OF(points))],
                text + at);
        text[draw_below(&seed, LENGTH)] = bytes[draw_below(&seed, COUNT_OF(bytes))];
        const span whole = {(char *)text, (char *)text + draw_below(&seed, LENGTH)};
        const char *expected = plain_invalid_text(whole);
        if (find_invalid_text(whole) != expected)
            ck_abort_msg("trial %d", trial);
        valid += expected == whole.end;
    }
    ASSERT_RAN(PATH_UTF8_RUNS);
    ck_assert(valid > TRIALS / 10 && valid < TRIALS * 9 / 10);
}
END_TEST

START_TEST(ascii_has_the_normal_forms_that_are_assumed) {
    for (int c = 1; c < 0x80; c++) {
        char text[] = {(char)c, 'e', '\0'}, *composed, *folded;
        ck_assert_int_eq(text_normalise(span_of(text), TEXT_COMPOSED, &composed), GBT_OK);
        ck_assert_int_eq(text_normalise(span_of(text), TEXT_FOLDED, &folded), GBT_OK);
        ck_assert_str_eq(composed, text);
        text[0] = lower_case(text[0]);
        ck_assert_str_eq(folded, text);
        memory_free(composed);
        memory_free(folded);
    }
}
END_TEST

/* The texts are runs of one letter, with another at each place in turn. */
START_TEST(every_byte_of_a_term_counts) {
    enum { LONGEST = 70 };
    dictionary all = {0};
    for (int pass = 0; pass < 2; pass++) {
        int64_t number = 0;
        for (int length = 1; length <= LONGEST; length++)
            for (int odd = 0; odd <= length; odd++, number++) {
                char text[LONGEST + TEXT_PADDING], same[LONGEST];
                memset(text, 'a', sizeof text);
                memset(same, 'a', sizeof same);
                text[odd] = '\xE9';
                const span cell = {text, text + length};
                ck_assert_int_eq(dictionary_add(&all, cell, 1, 1, NULL), GBT_OK);
                ck_assert_ptr_eq(dictionary_find_padded(&all, cell), &all.terms[number]);
                if (length > LONGEST_SHORT_KEY) /* as if their hashes were the same */
                    ck_assert(long_texts_equal(cell, (span){same, same + length}) ==
                              (odd == length));
            }
        ck_assert_int_eq(all.count, number);
    }
    dictionary_free(&all);
}
END_TEST

START_TEST(strings_sort_as_by_strcmp) {
    enum { MOST = 3000, LONGEST = 90 };
    static char texts[MOST][LONGEST];
    static const char *strings[MOST];
    static uint64_t items[2 * MOST];
    static bool met[MOST];
    uint64_t seed = (uint64_t)_i;
    const int count = _i < 3 ? _i : (int)draw_below(&seed, MOST);
    for (int i = 0; i < count; i++) {
        const uint32_t shared = draw_below(&seed, 4) * 23, length = shared + draw_below(&seed, 9);
        for (uint32_t at = 0; at < length; at++)
            texts[i][at] = "a\1z\xC3"[at < shared ? 0 : draw_below(&seed, 4)];
        texts[i][length] = '\0';
        strings[i] = texts[i];
        items[i] = (uint64_t)i;
        met[i] = false;
    }
    sort_strings(strings, items, items + MOST, count);
    for (int i = 0; i < count; i++) {
        if (met[items[i]] || (i > 0 && strcmp(strings[items[i - 1]], strings[items[i]]) > 0))
            ck_abort_msg("item %d", i);
        met[items[i]] = true;
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, utf8_is_judged_alike);
    tcase_add_test(tests, ascii_has_the_normal_forms_that_are_assumed);
    tcase_add_test(tests, every_byte_of_a_term_counts);
    tcase_add_loop_test(tests, strings_sort_as_by_strcmp, 0, 8);
}
