/* The portable functions that only objectives and metrics use, against the C library's. */
#include "loss/ordered_rows.h"
#include "support/support.h"

static void assert_near(double found, double expected, double tolerance) {
    ck_assert_msg(fabs(found - expected) <= tolerance * fabs(expected), "%.17g, not %.17g", found,
                  expected);
}

START_TEST(functions_are_accurate) {
    uint64_t state = 1;
    for (int i = 0; i < 2000; i++) {
        const double u = draw_unit(&state), z = 30 * u * u, small = exp(-40 * u);
        assert_near(portable_exp_double(1400 * u - 700), exp(1400 * u - 700), 1e-15);
        assert_near(portable_log1p(small), log1p(small), 1e-15);
        assert_near(portable_log1p(-0.9 * small), log1p(-0.9 * small), 1e-15);
        assert_near(1 + portable_log_gamma(exp(2.9 * z)), 1 + lgamma(exp(2.9 * z)), 1e-12);
        assert_near(mills_ratio(z), erfc(z / M_SQRT2) * exp(z * z / 2) * sqrt(M_PI / 2), 1e-11);
        assert_near(softplus((float)(z - 15)), log1p(exp((double)(float)(z - 15))), 1e-6);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, functions_are_accurate);
}
