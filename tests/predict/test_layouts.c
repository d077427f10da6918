/* Every output has the same bits on any threads, ranks and simulated GPUs. */
#include <stdio.h>

#include "predict/drawn.h"
#include "sim/control.h"

static const char *const outputs[] = {"value", "margin", "class", "leaf", "shap", "interactions"};

/* Compares dense and sparse rows with one plain thread. */
static void assert_same_bits(const model *self, const drawn_rows *rows, const float *base_margins,
                             const char *output, const char *layout) {
    char keys[128];
    int64_t floats;
    (void)snprintf(keys, sizeof keys, "output=%s cpu_level=baseline", output);
    float *expected = predicted(self, keys, rows->dense, base_margins, &floats);
    (void)snprintf(keys, sizeof keys, "output=%s %s", output, layout);
    for (int sparse = 0; sparse < 2; sparse++) {
        float *got = predicted(self, keys, sparse ? rows->sparse : rows->dense, base_margins, NULL);
        ck_assert_msg(memcmp((const void *)got, (const void *)expected,
                             (size_t)(rows->dense.count * floats) * sizeof(float)) == 0,
                      "%s differs", keys);
        memory_free(got);
    }
    memory_free(expected);
}

START_TEST(all_layouts_agree) {
    const model_shape shapes[] = {{OBJECTIVE_LOGISTIC, 9, 1, 1, 4, 6, false},
                                  {OBJECTIVE_SOFTPROB, 5, 3, 2, 2, 3, false},
                                  {OBJECTIVE_SOFTMAX, 14, 2, 1, 1, 20, true},
                                  {OBJECTIVE_HINGE, 40, 2, 1, 2, 2, false}};
    /* With 7 rows, some ranks have too few for vectors, and with 2 some have none. */
    const int32_t counts[] = {131, 70, 7, 2};
    const char *layouts[] = {"nthread=3", "workers=3", "device=cuda", "device=cuda:all",
                             "device=cuda workers=2"};
    int which = _i / (int)COUNT_OF(outputs);
    model drawn = draw_model((uint64_t)_i, shapes[which]);
    drawn_rows rows = draw_rows((uint64_t)_i + 50, counts[which], shapes[which]);
    for (size_t l = 0; l < COUNT_OF(layouts); l++)
        assert_same_bits(&drawn, &rows, which % 2 ? rows.base_margins : NULL,
                         outputs[_i % COUNT_OF(outputs)], layouts[l]);
    arena_free(&rows.memory);
    model_free(&drawn);
}
END_TEST

static const model_shape small = {OBJECTIVE_SOFTPROB, 6, 2, 1, 2, 3, false};

/* So little memory that rows go in batches, and each SHAP thread takes several. */
START_TEST(a_small_gpu_works_in_batches) {
    sim.memory = 32 << 10;
    model drawn = draw_model(1, small);
    drawn_rows rows = draw_rows(2, 300, small);
    assert_same_bits(&drawn, &rows, rows.base_margins, outputs[_i], "device=cuda");
    arena_free(&rows.memory);
    model_free(&drawn);
}
END_TEST

START_TEST(any_failed_gpu_allocation_is_reported_and_leaks_nothing) {
    model drawn = draw_model(1, small);
    drawn_rows rows = draw_rows(2, 1, small);
    params settings = params_of("output=shap device=cuda");
    float result[2][7];
    int64_t failures = 0;
    for (gbt_status status = GBT_ERROR_MEMORY; status != GBT_OK; failures += status != GBT_OK) {
        sim.failing_allocation = failures + 1;
        status = predict_rows(&drawn, &settings, rows.sparse, NULL, result[0]);
        ck_assert(failures < 100 && sim_live_allocations() == 0);
    }
    ck_assert_int_gt(failures, 10);
    arena_free(&rows.memory);
    model_free(&drawn);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, all_layouts_agree, 0, 4 * COUNT_OF(outputs));
    tcase_add_loop_test(tests, a_small_gpu_works_in_batches, 0, COUNT_OF(outputs));
    tcase_add_test(tests, any_failed_gpu_allocation_is_reported_and_leaks_nothing);
}
