/* A training that is stopped and resumed, anywhere, ends like one that never was. */
#include <stdio.h>

#include "trainer/bench.h"
#include "trainer/job.h"

enum { CASES = 80 };

/* Each worker gets a layout of its own. Workers whose GPUs would meet in NCCL can't share one. */
static void draw_layout(job *plan, uint64_t *state) {
    static const char *const shared[] = {"nthread=1", "nthread=2 page_rows=64", "workers=3"};
    static const char *const gpus[] = {"device=cuda:0", "device=cuda:1 page_rows=64",
                                       "device=cuda:2,3"};
    plan->size = draw_below(state, 2) ? 1 : 2 + (int)draw_below(state, 2);
    plan->seed = draw(state);
    plan->binned = draw_below(state, 3) == 0;
    const bool on_gpus = draw_below(state, 4) == 0;
    for (int rank = 0; rank < MOST_WORKERS; rank++)
        plan->workers[rank] =
            (worker){.keys = on_gpus ? gpus[plan->size > 1 ? rank % 3 : (int)(plan->seed % 3)]
                                     : PICK(state, shared)};
}

static gbt_model *earlier_model(const training_case *data) {
    gbt_params *params = params_from(data->keys, "num_round=2 early_stopping_rounds=0");
    gbt_model *model;
    ASSERT_OK(gbt_train(&(gbt_training){.params = params, .data = data->train.data}, &model, NULL));
    gbt_params_free(params);
    return model;
}

START_TEST(drawn_cases_resume_on_any_layout) {
    static const char *const extras[] = {"", "early_stopping_rounds=3",
                                         "valid_fraction=0.3 eval_train=1", "rate_drop=0.3"};
    training_case data;
    uint64_t state = (uint64_t)_i * 0x9E3779B97F4A7C15U;
    case_draw_any(&data, (uint64_t)_i, 150);
    const bool few = data.train.arrays.features.rows < 60; /* to hold out every class */
    char keys[KEYS_SIZE];
    const int length =
        snprintf(keys, sizeof keys, "num_round=6 %s", few ? "" : PICK(&state, extras));
    gbt_model *input = _i % 3 == 0 ? earlier_model(&data) : NULL;
    job plan = {.data = &data, .keys = keys, .model_in = input};
    job *unbroken = job_succeed(&plan);
    const int64_t rounds = unbroken->workers[0].summary.rounds;

    const bool automatic = _i % 2;
    gbt_recovery *recovery = NULL;
    if (automatic)
        ASSERT_OK(gbt_recovery_create("automatic", &recovery));
    (void)snprintf(keys + length, sizeof keys - (size_t)length,
                   automatic ? " checkpoint_seconds=0" : " checkpoint=saved");
    for (int64_t done = 0, stop = 0; stop <= rounds; done = stop) {
        stop = done + 1 + draw_below(&state, done ? 3 : 2);
        draw_layout(&plan, &state);
        plan.workers[plan.size - 1].stop_after = stop + (input ? 2 : 0);
        plan.workers[0].recovery = recovery;
        job *leg = job_succeed(&plan);
        /* The last round of a training gets no automatic checkpoint. */
        ck_assert_int_eq(leg->workers[plan.size - 1].summary.resumed_rounds,
                         automatic && done == rounds ? done - 1 : done);
        ck_assert_int_eq(leg->workers[0].summary.rounds, stop < rounds ? stop : rounds);
        if (stop >= rounds)
            assert_same_results(unbroken, leg);
        else
            job_free(leg);
    }
    job_free(unbroken);
    gbt_recovery_free(recovery);
    gbt_model_free(input);
    case_free(&data);
}

/* Asserts that the run with the folder resumes that many rounds, and ends like one without. */
static void assert_resumes(const char *keys, int64_t stop_after, int64_t resumed) {
    bench *rows_held = bench_create(true);
    const training_case data = {.train.arrays = rows_held->train.arrays,
                                .valid.arrays = rows_held->valid.arrays,
                                .keys = "rate_drop=0.3 eta=0.8 early_stopping_rounds=6 nthread=1"};
    job plan = {.data = &data, .keys = keys, .workers[0].stop_after = stop_after};
    job *unbroken = job_succeed(&plan);
    plan.workers[0].keys = "checkpoint=saved";
    job *saved = job_succeed(&plan);
    const worker *own = saved->workers;
    ck_assert_int_eq(own->summary.resumed_rounds, resumed < 0 ? own->summary.rounds : resumed);
    ck_assert_int_eq(strstr(own->notes, "resuming from saved after") != NULL, resumed != 0);
    assert_same_results(unbroken, saved);
    job_free(unbroken);
    bench_free(rows_held);
}

enum { ALL = -1 };

START_TEST(a_finished_run_repeats_itself_and_num_round_may_change) {
    assert_resumes("num_round=4", 0, 0);
    assert_resumes("num_round=4", 0, ALL);
    assert_resumes("num_round=6", 0, 4);
    assert_resumes("num_round=3", 0, ALL);
    assert_resumes("num_round=7", 0, 6);
}

START_TEST(a_run_that_stopped_early_stays_stopped) {
    assert_resumes("num_round=1000", 0, 0);
    assert_resumes("num_round=2000", 0, ALL);
}

START_TEST(the_callback_can_stop_a_replay) {
    assert_resumes("num_round=6", 4, 0);
    assert_resumes("num_round=6", 4, ALL);
    assert_resumes("num_round=6", 2, ALL);
    assert_resumes("num_round=6", 0, 4);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, drawn_cases_resume_on_any_layout, 0, CASES);
    tcase_add_test(tests, a_finished_run_repeats_itself_and_num_round_may_change);
    tcase_add_test(tests, a_run_that_stopped_early_stays_stopped);
    tcase_add_test(tests, the_callback_can_stop_a_replay);
}
