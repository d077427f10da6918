/* Training, a host's loop and evaluation among the workers of a job. */
#include "trainer/bench.h"
#include "trainer/job.h"

static bench *rows_held;
static training_case data;

/* A regression, whose every seventh training row has weight zero. */
static void set_up(void) {
    rows_held = bench_create(true);
    data = (training_case){.train.arrays = rows_held->train.arrays,
                           .valid.arrays = rows_held->valid.arrays,
                           .keys = "num_round=5 max_depth=3 nthread=1"};
}

static void tear_down(void) {
    bench_free(rows_held);
}

START_TEST(the_summary_is_the_whole_jobs) {
    job *alone = job_succeed(&(job){.data = &data});
    job *three =
        job_succeed(&(job){.data = &data, .size = 3, .seed = 1, .workers[1].keys = "workers=2"});
    ck_assert_int_eq(alone->workers[0].summary.collective_calls, 0);
    for (int rank = 0; rank < 3; rank++) {
        const gbt_training_summary *summary = &three->workers[rank].summary;
        ck_assert_int_eq(summary->ranks, 4);
        ck_assert_int_eq(summary->train_rows, alone->workers[0].summary.train_rows);
        ck_assert_int_ge(summary->collective_calls, 5);
        ck_assert_int_gt(summary->collective_bytes, summary->collective_calls);
    }
    assert_same_results(alone, three);
    job_free(alone);
}

/* Fits twice the labels, so that the objective's own gradients would give another model. */
static gbt_status boost_own_rows(worker *self, gbt_trainer *trainer) {
    float g[ROWS], h[ROWS], *margins = self->rows ? g : NULL;
    gbt_status status = gbt_trainer_margins(trainer, NULL, margins, self->rows);
    for (int64_t row = 0; status == GBT_OK && row < self->rows; row++) {
        h[row] = rows_held->train.weights[self->first + row];
        g[row] = h[row] * (g[row] - 2 * rows_held->train.labels[self->first + row]);
    }
    return status != GBT_OK ? status
                            : gbt_trainer_boost(trainer, margins, margins ? h : NULL, self->rows);
}

static gbt_status own_loop(worker *self, gbt_model **model) {
    gbt_trainer *trainer;
    ASSERT_OK(gbt_trainer_create(&self->call, GBT_WATCH_LOWER, &trainer));
    for (int round = 0; !gbt_trainer_is_done(trainer); round++) {
        ASSERT_OK(boost_own_rows(self, trainer));
        ASSERT_OK(gbt_trainer_note_score(trainer, abs(round - 2)));
        ASSERT_OK(gbt_trainer_set(trainer, "eta", "0.5"));
    }
    *model = model_so_far(trainer);
    gbt_trainer_free(trainer);
    return GBT_OK;
}

START_TEST(each_worker_gives_gradients_for_its_own_rows) {
    job plan = {.data = &data,
                .keys = "num_round=9 early_stopping_rounds=2 rate_drop=0.4",
                .work = own_loop};
    job *alone = job_succeed(&plan);
    ck_assert_int_eq(alone->workers[0].rounds_seen, 5);
    int empty = 0;
    plan.size = 3;
    for (plan.seed = 0; plan.seed < 6; plan.seed++) {
        plan.workers[plan.seed % 3].keys = layouts[plan.seed % 3];
        job *shared = job_succeed(&plan);
        empty += !shared->workers[0].rows || !shared->workers[1].rows;
        assert_same_results(alone, shared);
    }
    ck_assert_int_gt(empty, 0);
    job_free(alone);
}

START_TEST(one_workers_callback_stops_all) {
    job plan = {.data = &data,
                .keys = "early_stopping_rounds=9",
                .work = _i ? own_loop : NULL,
                .workers[0].stop_after = 2};
    job *alone = job_succeed(&plan);
    ck_assert_int_eq(alone->workers[0].rounds_seen, 2);
    plan.size = 3;
    plan.workers[0].stop_after = 0;
    plan.workers[2].stop_after = 2;
    assert_same_results(alone, job_succeed(&plan));
    job_free(alone);
}

static const char *const faults[] = {"booster is NULL",
                                     "training->data is NULL",
                                     "watch isn't a gbt_watch",
                                     "folds->data is NULL",
                                     "dataset is NULL",
                                     "give both gradients and hessians",
                                     "other workers gave gradients",
                                     "no validation set is named",
                                     "the score, which must be that of all workers' rows, differs",
                                     "eta differs from worker 0's",
                                     "the key differs from worker 0's"};
enum { TRAINER_FAULTS = 5 };
static int fault;

static gbt_status err_in_round(const worker *self, gbt_trainer *trainer, bool wrong) {
    static const float zeros[ROWS];
    float margins[ROWS];
    switch (fault - TRAINER_FAULTS) {
    case 0:
        return gbt_trainer_boost(trainer, zeros, wrong ? NULL : zeros, self->rows);
    case 1:
        return gbt_trainer_boost(trainer, wrong ? NULL : zeros, wrong ? NULL : zeros, self->rows);
    case 2:
        return gbt_trainer_margins(trainer, wrong ? "other" : "test", margins, ROWS);
    case 3:
        return gbt_trainer_note_score(trainer, wrong);
    case 4:
        return gbt_trainer_set(trainer, "eta", wrong ? "0.2" : "0.1");
    default:
        return gbt_trainer_set(trainer, wrong ? "gamma" : "eta", "0.1");
    }
}

static gbt_status err_in_loop(worker *self, bool wrong) {
    gbt_trainer *trainer;
    ck_assert_int_gt(self->rows, 0);
    ASSERT_OK(gbt_trainer_create(&self->call, GBT_WATCH_LOWER, &trainer));
    ASSERT_OK(gbt_trainer_boost(trainer, NULL, NULL, 0));
    const gbt_status status = err_in_round(self, trainer, wrong);
    ck_assert(gbt_trainer_is_done(trainer));
    gbt_model_free(model_so_far(trainer));
    gbt_trainer_free(trainer);
    return status;
}

/* Rank 1 makes a wrong call. */
static gbt_status err(worker *self, gbt_model **model) {
    const bool wrong = self->rank == 1;
    const gbt_dataset *rows_or_none = wrong ? NULL : self->call.data;
    switch (fault) {
    case 0:
        return gbt_train(&self->call, wrong ? NULL : model, NULL);
    case 1:
        self->call.data = rows_or_none;
        return gbt_train(&self->call, model, NULL);
    case 2:
        return gbt_trainer_create(&self->call, wrong ? 7 : GBT_WATCH_LOWER, &(gbt_trainer *){0});
    case 3:
        return gbt_cross_validate(&(gbt_folds){.params = self->call.params, .data = rows_or_none},
                                  NULL);
    case 4:
        ASSERT_OK(gbt_train(&self->call, model, NULL));
        return gbt_evaluate(*model, self->call.params, rows_or_none, &(gbt_evaluation){0});
    default:
        return err_in_loop(self, wrong);
    }
}

START_TEST(one_workers_wrong_call_fails_all) {
    fault = _i;
    job *failed = job_run(&(job){.data = &data,
                                 .keys = "early_stopping_rounds=9 workers=2",
                                 .size = 3,
                                 .seed = 1,
                                 .work = err});
    for (int rank = 0; rank < 3; rank++) {
        const worker *own = &failed->workers[rank];
        ck_assert_int_eq(own->status, rank == 1 ? GBT_ERROR_ARGUMENT : GBT_ERROR_COLLECTIVE);
        ASSERT_CONTAINS(own->message, faults[_i]);
        ASSERT_CONTAINS(own->message, rank == 1 ? "" : "worker 1 failed");
    }
    job_free(failed);
}

static gbt_status train_and_evaluate(worker *self, gbt_model **model) {
    gbt_evaluation result;
    ASSERT_OK(gbt_train(&self->call, model, NULL));
    ASSERT_OK(gbt_evaluate(*model, self->call.params, self->call.valid->data, &result));
    ck_assert(result.scores[0].value == self->scores[self->score_count - 1]);
    return GBT_OK;
}

START_TEST(evaluation_scores_all_workers_rows) {
    job_free(job_succeed(&(job){.data = &data, .size = 3, .seed = 1, .work = train_and_evaluate}));
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, the_summary_is_the_whole_jobs);
    tcase_add_test(tests, each_worker_gives_gradients_for_its_own_rows);
    tcase_add_loop_test(tests, one_workers_callback_stops_all, 0, 2);
    tcase_add_loop_test(tests, one_workers_wrong_call_fails_all, 0, LENGTH(faults));
    tcase_add_test(tests, evaluation_scores_all_workers_rows);
}
