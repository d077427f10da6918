/* No size of the tuning table changes a model, on the small or the large simulated device. */
#include <stdio.h>

#include "gpu/runtime/tuning.h"
#include "sim/control.h"
#include "support/fit.h"

/* Cases 0 and 1 take the least and the most of every size, and the others a mixture. */
START_TEST(any_sizes_give_the_same_bytes) {
    uint64_t state = (uint64_t)_i + 1;
    sim.profile = _i / 2 % 2;
    sim.multiprocessors = 1 + _i % 5;
    for (const tuned_size *size = tuned_sizes; size < tuned_sizes + TUNED_SIZES; size++) {
        int value = _i == 1 ? size->most : size->least;
        while (_i > 1 && value < size->most && draw_below(&state, 2))
            value *= 2;
        *tuned_field(&gpu_tuning_override, size) = value;
    }
    training_case drawn;
    case_draw(&drawn, 100 + (uint64_t)_i, 6000, 1);
    (void)snprintf(strchr(drawn.keys, '\0'), 64, " num_round=1");
    assert_same_outcomes(&drawn, (const char *[]){"device=cuda"}, 1);
    case_free(&drawn);
}
END_TEST

START_TEST(a_second_block_runs_where_its_planes_fit) {
    const gpu_tuning t4 = gpu_tuning_for(64 << 10), h100 = gpu_tuning_for(228 << 10);
    ck_assert_int_eq(t4.histogram_threads, 2 * h100.histogram_threads);
    gpu_tuning_override.histogram_threads = h100.histogram_threads;
    ck_assert_int_eq(gpu_tuning_for(64 << 10).histogram_threads, h100.histogram_threads);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, any_sizes_give_the_same_bytes, 0, 10);
    tcase_add_test(tests, a_second_block_runs_where_its_planes_fit);
}
