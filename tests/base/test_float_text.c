/* The quick way to write a float against the general one. */
#include "base/maths.h"
#include "base/number.h"
#include "support/paths.h"

/* Says whether the quick way took the value, having checked its text. */
static bool is_taken(float value) {
    char quick[NUMBER_TEXT_SIZE], general[NUMBER_TEXT_SIZE];
    switch_path(PATH_FLOAT_TEXT, false);
    const int length = format_float(value, general);
    const bool ran_anyway = path_ran(PATH_FLOAT_TEXT);
    switch_path(PATH_FLOAT_TEXT, true);
    if (ran_anyway || format_float(value, quick) != length || strcmp(quick, general) != 0)
        ck_abort_msg("%s wasn't written alike in both ways", general);
    return path_ran(PATH_FLOAT_TEXT);
}

START_TEST(floats_of_every_size_are_written_alike) {
    enum { STEP = 4093 };
    int64_t taken = 0;
    for (uint64_t bits = 0; bits <= UINT32_MAX; bits += STEP)
        taken += is_taken(float_from_bits((uint32_t)bits));
    ck_assert_int_gt(taken, (INT64_C(84) << 23) / STEP);
}
END_TEST

START_TEST(round_numbers_and_their_neighbours_are_written_alike) {
    for (int power = -26; power <= 16; power++)
        for (int32_t step = 0; step < 3; step++)
            ck_assert(
                is_taken(float_from_bits(float_bits(ldexpf(1, power)) + step - (power > -26))));
    int64_t taken = 0;
    for (int places = 0; places < 8; places++)
        for (int digits = -2000; digits <= 2000; digits++)
            taken += is_taken((float)(digits / pow(10, places)));
    ck_assert_int_eq(taken, 8 * INT64_C(4001));
    ck_assert(is_taken(-0.0F) && is_taken(1e4F) && !is_taken(1e5F) && !is_taken(NAN));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, floats_of_every_size_are_written_alike);
    tcase_add_test(tests, round_numbers_and_their_neighbours_are_written_alike);
}
