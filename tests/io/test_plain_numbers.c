/* The fast path for short decimals against the general parser. */
#include <stdio.h>

#include "base/number.h"
#include "fixture.h"
#include "io/source/plain_number.h"

/* Says whether the fast path took `number`, having checked its result if it did. */
static bool is_taken(const char *number, char mark) {
    char padded[32 + TEXT_PADDING];
    size_t length = strlen(number);
    memset(padded, '7', sizeof padded); /* what follows must not matter */
    for (size_t i = 0; i < length; i++)
        padded[i] = number[i];
    float fast, general;
    if (!parse_plain((span){padded, padded + length}, mark, &fast))
        return false;
    if (parse_float(number, number + length, mark, &general) != number + length ||
        fast != general || !signbit(fast) != !signbit(general))
        ck_abort_msg("\"%s\" was read as %.9g", number, fast);
    return true;
}

START_TEST(plain_forms_are_taken_and_others_left) {
    const char *plain[] = {"0",
                           "-0",
                           "-0.0",
                           "7",
                           ".5",
                           "5.",
                           "-.5",
                           "16777217",
                           "0.1234567",
                           "9999999999999999",
                           "-0.12345678901234567"};
    const char *others[] = {"",
                            "-",
                            ".",
                            "-.",
                            "--1",
                            "1-",
                            "1..2",
                            "1.2.3",
                            "1,5",
                            "1e5",
                            "+1",
                            " 1",
                            "1 ",
                            "1\xB0",
                            "1.345678.9",
                            "12345678901234567",
                            "0.12345678901234567e5"};
    for (size_t i = 0; i < COUNT_OF(plain); i++)
        ck_assert_msg(is_taken(plain[i], '.'), "%s", plain[i]);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        ck_assert_msg(!is_taken(others[i], '.'), "%s", others[i]);
    ck_assert(is_taken("-1,5", ',') && !is_taken("1.5", ','));
}
END_TEST

START_TEST(random_decimals_are_exact) {
    enum { TRIALS = 500000 };
    uint64_t seed = 1;
    int taken = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        char text[32] = "-";
        uint32_t first = draw_below(&seed, 2), length = 2 + draw_below(&seed, 23);
        for (uint32_t i = 0; i < length; i++)
            text[first + i] = (char)('0' + draw_below(&seed, 10));
        if (draw_below(&seed, 4))
            text[first + draw_below(&seed, length)] = '.';
        taken += is_taken(text, '.');
        text[draw_below(&seed, length)] = (char)(1 + draw_below(&seed, 255));
        (void)is_taken(text, '.');
    }
    ck_assert_int_gt(taken, TRIALS / 2);
}
END_TEST

/* Rounding twice goes wrong only next to the point halfway between two floats. */
START_TEST(decimals_near_halfway_are_exact) {
    uint64_t seed = 2;
    int left = 0;
    for (int trial = 0; trial < 200000; trial++) {
        char text[32];
        float low = 1 + 8 * draw_unit(&seed);
        (void)snprintf(text, sizeof text, "%.*f", 14 + trial % 8,
                       ((double)low + nextafterf(low, 10)) / 2);
        left += !is_taken(text, '.');
    }
    ck_assert_int_gt(left, 0);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, plain_forms_are_taken_and_others_left);
    tcase_add_test(tests, random_decimals_are_exact);
    tcase_add_test(tests, decimals_near_halfway_are_exact);
}
