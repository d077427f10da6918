/* Every coder, against counting. */
#include <math.h>

#include "data/code_tree.h"
#include "support/paths.h"

START_TEST(codes_count_the_cuts_at_or_below) {
    enum { MOST = 150 };
    static const float extremes[] = {NAN, INFINITY, -INFINITY, -0.0F, FLT_MAX};
    uint64_t state = 1;
    for (int32_t count = 0; count < NARROW_CODES; count++) {
        float cuts[NARROW_CODES], values[MOST];
        for (int32_t c = 0; c < count; c++)
            cuts[c] = (float)(2 * c - count);
        const int32_t size = (int32_t)draw_below(&state, MOST);
        for (int32_t i = 0; i < size; i++)
            values[i] = i % 7 ? (float)draw_below(&state, 2 * count + 4) - (float)(count + 2)
                              : extremes[draw_below(&state, COUNT_OF(extremes))];
        code_tree search;
        code_tree_build(&search, cuts, count, 77);
        uint8_t codes[MOST] = {0};
        cpu_coder_for(CPU_AUTO)(&search, values, size, codes);
        for (int32_t i = 0; i < MOST; i++) {
            int32_t expected = i < size && isnan(values[i]) ? 77 : 0;
            for (int32_t c = 0; i < size && c < count; c++)
                expected += cuts[c] <= values[i];
            ck_assert_int_eq(codes[i], expected);
        }
    }
    if (cpu_best_level() > CPU_BASELINE)
        ASSERT_RAN_WITH(PATH_VECTOR_CODES, cpu_best_level());
    switch_path(PATH_VECTOR_CODES, false);
    ck_assert(cpu_coder_for(CPU_AUTO) == code_values);
}
END_TEST

void add_tests(TCase *tests) {
    enter_tested_cpu_level();
    tcase_add_test(tests, codes_count_the_cuts_at_or_below);
}
