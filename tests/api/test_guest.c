/* The library in another's process: its allocator, its threads and its forks. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "api/allocator.h"
#include "api/forms.h"
#include "sim/control.h"

static const char *const loops[] = {
    "device=cuda",
    "device=cuda:all subsample=0.5 colsample_bynode=0.5 objective=reg:absoluteerror",
    "device=cuda booster=dart rate_drop=0.5 grow_policy=lossguide max_leaves=5 eval_metric=mae",
    "device=cuda objective=multi:softprob num_class=13 eval_metric=auc max_depth=1",
    "device=cuda page_rows=64",
};

START_TEST(rounds_allocate_no_device_memory) {
    const gbt_arrays arrays = form_of(0, 200, on_host);
    gbt_params *params = params_from("max_depth=3", loops[_i]);
    gbt_dataset *data;
    gbt_trainer *trainer;
    ASSERT_OK(gbt_dataset_borrow(&arrays, &data));
    install_allocator();
    sim.failing_allocation = INT32_MAX; /* counts down on any allocation, through the hook or not */
    ASSERT_OK(gbt_trainer_create(&(gbt_training){.params = params,
                                                 .data = data,
                                                 .valid = &(gbt_validation){"valid", data},
                                                 .valid_count = 1},
                                 GBT_WATCH_EVAL_METRIC, &trainer));
    const long long before = device_calls;
    for (int round = 0; round < 3; round++)
        ASSERT_OK(gbt_trainer_boost(trainer, NULL, NULL, 0));
    ck_assert(before > 0 && device_calls == before && sim.failing_allocation == INT32_MAX - before);
    ASSERT_OK(gbt_set_allocator(NULL)); /* its blocks still go back to it */
    gbt_trainer_free(trainer);
    ck_assert(!live_blocks && !live_bytes && !wrong_calls && !sim_live_allocations());
    gbt_dataset_free(data);
    gbt_params_free(params);
    forms_free();
}
END_TEST

static void *give_nothing(void *context, size_t bytes) {
    (void)context, (void)bytes;
    return NULL;
}

START_TEST(half_a_pair_of_functions_is_refused) {
    ck_assert(gbt_set_allocator(&(gbt_allocator){.allocate = give_nothing}) == GBT_ERROR_ARGUMENT);
    ck_assert(gbt_set_allocator(&(gbt_allocator){.pinned_allocate = give_nothing}) ==
              GBT_ERROR_ARGUMENT);
}
END_TEST

START_TEST(one_row_needs_no_memory_and_no_thread) {
    gbt_model *model = fit(form_of(0, 100, on_host), "nthread=1");
    gbt_params *params =
        params_from("nthread=4 workers=2 iteration_end=5", _i ? "output=leaf" : NULL);
    float result[5];
    install_allocator();
    const int threads = count_entries("/proc/self/task");
    for (int form = 0; form < FORMS; form++) {
        const gbt_arrays row = form_of(form, 1, on_host);
        calls = 0;
        ASSERT_OK(gbt_predict(model, params, &row.features, result, 5));
        /* The first call lays the trees out, and entries out of order are sorted. */
        ck_assert_int_eq(calls > 0, form == 0 || form == DENSE_FORMS + 2);
    }
    ck_assert_int_eq(count_entries("/proc/self/task"), threads);
    gbt_model_free(model);
    ck_assert_int_eq(live_blocks, 0);
    gbt_params_free(params);
    forms_free();
}
END_TEST

START_TEST(a_child_forked_after_training_predicts) {
    enum { ROWS = 5000 };
    static float expected[ROWS], got[ROWS];
    const gbt_arrays arrays = form_of(0, ROWS, on_host);
    gbt_model *model = fit(arrays, "nthread=3 num_round=2");
    gbt_params *alone = params_from("nthread=1", NULL), *team = params_from("nthread=3", NULL);
    ASSERT_OK(gbt_predict(model, alone, &arrays.features, expected, ROWS));
    pid_t child = fork();
    if (child == 0) {
        (void)signal(SIGALRM, SIG_DFL);
        alarm(60);
        _exit(gbt_predict(model, team, &arrays.features, got, ROWS) != GBT_OK ||
              memcmp((void *)got, (void *)expected, sizeof got) != 0);
    }
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
    gbt_params_free(alone);
    gbt_params_free(team);
    gbt_model_free(model);
    forms_free();
}
END_TEST

/* A trainer with one rank goes on. The threads of further ranks are missing in the child. */
START_TEST(a_child_can_use_and_free_a_trainer) {
    const gbt_arrays arrays = form_of(0, 200, on_host);
    gbt_params *params = params_from("nthread=2", _i ? "workers=2" : NULL);
    gbt_dataset *data;
    gbt_trainer *trainer;
    ASSERT_OK(gbt_dataset_borrow(&arrays, &data));
    ASSERT_OK(gbt_trainer_create(&(gbt_training){.params = params, .data = data},
                                 GBT_WATCH_EVAL_METRIC, &trainer));
    ASSERT_OK(gbt_trainer_boost(trainer, NULL, NULL, 0));
    pid_t child = fork();
    if (child == 0) {
        (void)signal(SIGALRM, SIG_DFL);
        alarm(60);
        const gbt_status boosted = _i < 2 ? gbt_trainer_boost(trainer, NULL, NULL, 0) : GBT_OK;
        gbt_trainer_free(trainer);
        _exit(boosted != (_i == 1 ? GBT_ERROR_ARGUMENT : GBT_OK));
    }
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
    ASSERT_OK(gbt_trainer_boost(trainer, NULL, NULL, 0));
    gbt_trainer_free(trainer);
    gbt_dataset_free(data);
    gbt_params_free(params);
    forms_free();
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_child_can_use_and_free_a_trainer, 0, 3);
    tcase_add_loop_test(tests, rounds_allocate_no_device_memory, 0, LENGTH(loops));
    tcase_add_test(tests, half_a_pair_of_functions_is_refused);
    tcase_add_loop_test(tests, one_row_needs_no_memory_and_no_thread, 0, 2);
    tcase_add_test(tests, a_child_forked_after_training_predicts);
}
