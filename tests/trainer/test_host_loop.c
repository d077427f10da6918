/* The trainer: a host's gradients, metric and changes between rounds. */
#include <pthread.h>
#include <unistd.h>

#include "sim/control.h"
#include "trainer/bench.h"

/* Squared error against the label, or with several outputs against its one-hot form. */
static void boost_by_hand(gbt_trainer *trainer, const rows *data) {
    gbt_trainer_facts facts;
    ASSERT_OK(gbt_trainer_describe(trainer, &facts));
    float margins[CELLS], gradients[CELLS], hessians[CELLS];
    ASSERT_OK(gbt_trainer_margins(trainer, NULL, margins, CELLS));
    for (int64_t at = 0; at < ROWS * facts.outputs; at++) {
        int64_t row = at / facts.outputs;
        float label = data->labels[row];
        if (facts.outputs > 1)
            label = (float)((int64_t)label == at % facts.outputs);
        hessians[at] = data->arrays.weights ? data->weights[row] : 1;
        gradients[at] = (margins[at] - label) * hessians[at];
    }
    ASSERT_OK(gbt_trainer_boost(trainer, gradients, hessians, ROWS * facts.outputs));
}

static gbt_model *train_by_hand(const bench *data, const char *keys, const char *layout) {
    gbt_trainer *trainer = bench_trainer(data, keys, layout, GBT_WATCH_EVAL_METRIC, NULL);
    while (!gbt_trainer_is_done(trainer))
        boost_by_hand(trainer, &data->train);
    gbt_model *model = model_so_far(trainer);
    gbt_trainer_free(trainer);
    return model;
}

START_TEST(host_gradients_reproduce_the_objective) {
    static const char *const recipes[] = {
        "num_round=4 max_depth=3", "num_round=20 max_depth=3 eta=1 early_stopping_rounds=1",
        "num_round=4 max_depth=2 rate_drop=0.5 num_parallel_tree=2 subsample=0.8"};
    bench *data = bench_create(_i % 2);
    for (int recipe = 0; recipe < LENGTH(recipes); recipe++)
        assert_same_models(train_by_hand(data, recipes[recipe], layouts[_i / 2]),
                           bench_train(data, recipes[recipe], layouts[0], NULL));
    ck_assert_int_eq(sim_live_allocations(), 0);
    bench_free(data);
}
END_TEST

START_TEST(several_outputs_keep_their_columns) {
    bench *data = bench_create(true);
    const char *keys = "objective=multi:softprob base_score=0 num_round=2 max_depth=4 eta=0.8";
    gbt_model *model = train_by_hand(data, keys, layouts[_i]);
    float classes[CELLS];
    predict_with(model, "output=class", data->train.data, classes);
    int right = 0;
    for (int row = 0; row < ROWS; row++)
        right += classes[row] == data->train.labels[row];
    ck_assert_int_gt(right, ROWS * 2 / 3);
    assert_same_models(model, train_by_hand(data, keys, layouts[0]));
    bench_free(data);
}
END_TEST

START_TEST(a_refused_call_changes_nothing) {
    bench *data = bench_create(false);
    gbt_trainer *trainer = bench_trainer(data, "workers=2", NULL, GBT_WATCH_EVAL_METRIC, NULL);
    float g[ROWS] = {[7] = NAN}, h[ROWS] = {[5] = INFINITY, [9] = -1};
    ASSERT_FAILS(gbt_trainer_boost(trainer, g, h, ROWS), GBT_ERROR_DATA, "hessian of row 5");
    h[5] = 0;
    ASSERT_FAILS(gbt_trainer_boost(trainer, g, h, ROWS), GBT_ERROR_DATA, "gradient of row 7");
    g[7] = 0;
    ASSERT_FAILS(gbt_trainer_boost(trainer, g, h, ROWS), GBT_ERROR_DATA, "9, output 0 is negative");
    ASSERT_FAILS(gbt_trainer_boost(trainer, g, h, 3), GBT_ERROR_ARGUMENT, "240 rows");
    ASSERT_FAILS(gbt_trainer_boost(trainer, g, NULL, ROWS), GBT_ERROR_ARGUMENT, "both");
    ASSERT_FAILS(gbt_trainer_margins(trainer, "x", g, ROWS), GBT_ERROR_ARGUMENT, "named \"x\"");
    ASSERT_FAILS(gbt_trainer_margins(trainer, NULL, g, 3), GBT_ERROR_ARGUMENT, "no room");
    ASSERT_FAILS(gbt_trainer_set(trainer, "max_depth", "2"), GBT_ERROR_ARGUMENT, "max_depth can't");
    ASSERT_FAILS(gbt_trainer_set(trainer, "eta", "-1"), GBT_ERROR_ARGUMENT, "eta can't be");
    ASSERT_FAILS(gbt_trainer_note_score(trainer, 1), GBT_ERROR_ARGUMENT, "custom metric");
    ASSERT_OK(gbt_trainer_boost(trainer, NULL, NULL, 0));
    assert_same_models(model_so_far(trainer), bench_train(data, "num_round=1", NULL, NULL));
    gbt_trainer_free(trainer);

    trainer = bench_trainer(data, "valid_fraction=0.2", NULL, GBT_WATCH_EVAL_METRIC, NULL);
    ASSERT_FAILS(gbt_trainer_margins(trainer, NULL, g, ROWS), GBT_ERROR_ARGUMENT, "valid_fraction");
    gbt_trainer_free(trainer);
    bench_free(data);
}
END_TEST

START_TEST(a_changed_key_acts_as_in_a_continued_model) {
    static const char *const changes[][3] = {{"learning_rate", "0.05", "eta=0.05"},
                                             {"lambda", "30", "lambda=30"},
                                             {"alpha", "2", "alpha=2"},
                                             {"gamma", "3", "gamma=3"},
                                             {"min_child_weight", "40", "min_child_weight=40"},
                                             {"max_delta_step", "0.1", "max_delta_step=0.1"}};
    const char *keys = "num_round=1 max_depth=3";
    bench *data = bench_create(false);
    gbt_trainer *trainer =
        bench_trainer(data, keys, layouts[1 + _i % 2], GBT_WATCH_EVAL_METRIC, NULL);
    ASSERT_OK(gbt_trainer_boost(trainer, NULL, NULL, 0));
    gbt_model *first = model_so_far(trainer);
    ASSERT_OK(gbt_trainer_set(trainer, changes[_i / 2][0], changes[_i / 2][1]));
    ck_assert(gbt_trainer_is_done(trainer));
    ASSERT_OK(gbt_trainer_set(trainer, "num_round", "2"));
    ck_assert(!gbt_trainer_is_done(trainer));
    ASSERT_OK(gbt_trainer_boost(trainer, NULL, NULL, 0));
    assert_same_models(model_so_far(trainer), bench_train(data, keys, changes[_i / 2][2], first));
    gbt_model_free(first);
    gbt_trainer_free(trainer);
    bench_free(data);
}
END_TEST

START_TEST(a_continued_poisson_model_keeps_its_step) {
    bench *data = bench_create(false);
    const char *keys = "objective=count:poisson base_score=0.01 num_round=1";
    gbt_model *first = bench_train(data, keys, NULL, NULL);
    gbt_trainer *trainer = bench_trainer(data, "eta=1", NULL, GBT_WATCH_EVAL_METRIC, first);
    ASSERT_OK(gbt_trainer_set(trainer, "eta", NULL));
    ASSERT_FAILS(gbt_trainer_set(trainer, "max_delta_step", "1"), GBT_ERROR_ARGUMENT, "poisson");
    ASSERT_OK(gbt_trainer_boost(trainer, NULL, NULL, 0));
    assert_same_models(model_so_far(trainer), bench_train(data, keys, "num_round=2", NULL));
    gbt_model_free(first);
    gbt_trainer_free(trainer);
    bench_free(data);
}
END_TEST

START_TEST(a_custom_metric_drives_early_stopping) {
    static const double scores[] = {5, 3, 2, 2, 4, 1};
    const double sign = _i ? -1 : 1;
    bench *data = bench_create(false);
    gbt_trainer *trainer = bench_trainer(data, "early_stopping_rounds=2", NULL,
                                         _i ? GBT_WATCH_HIGHER : GBT_WATCH_LOWER, NULL);
    ASSERT_FAILS(gbt_trainer_note_score(trainer, 1), GBT_ERROR_ARGUMENT, "no round");
    for (int round = 0; round < LENGTH(scores) && !gbt_trainer_is_done(trainer); round++) {
        ASSERT_OK(gbt_trainer_boost(trainer, NULL, NULL, 0));
        ASSERT_FAILS(gbt_trainer_note_score(trainer, NAN), GBT_ERROR_DATA, "not finite");
        ASSERT_OK(gbt_trainer_note_score(trainer, sign * scores[round]));
    }
    ASSERT_FAILS(gbt_trainer_note_score(trainer, 0), GBT_ERROR_ARGUMENT, "already");
    gbt_trainer_facts facts;
    ASSERT_OK(gbt_trainer_describe(trainer, &facts));
    ck_assert(facts.rounds == 5 && facts.best_iteration == 2 && facts.score_count == 1);
    ck_assert_str_eq(facts.scores[0].set, "held");
    gbt_model *model = model_so_far(trainer);
    ck_assert(facts_of(model).rounds == 3 && facts_of(model).best_score == sign * 2);
    gbt_model_free(model);
    gbt_trainer_free(trainer);
    bench_free(data);
}
END_TEST

static void *boost_once(void *trainer) {
    return gbt_trainer_boost(trainer, NULL, NULL, 0) == GBT_OK ? trainer : NULL;
}

START_TEST(a_host_may_rest_and_change_threads) {
    bench *data = bench_create(false);
    gbt_trainer *trainer =
        bench_trainer(data, "max_depth=1 timeout=2", _i ? "device=cuda:1,2" : "workers=2",
                      GBT_WATCH_EVAL_METRIC, NULL);
    ck_assert_ptr_nonnull(boost_once(trainer));
    usleep(2100000);
    pthread_t thread;
    void *boosted;
    ck_assert_int_eq(pthread_create(&thread, NULL, boost_once, trainer), 0);
    ck_assert_int_eq(pthread_join(thread, &boosted), 0);
    ck_assert_ptr_nonnull(boosted);
    assert_same_models(model_so_far(trainer),
                       bench_train(data, "max_depth=1 num_round=2", NULL, NULL));
    gbt_trainer_free(trainer);
    bench_free(data);
}
END_TEST

START_TEST(a_dead_gpu_leaves_the_earlier_rounds) {
    bench *data = bench_create(false);
    sim.dying_rank = _i;
    sim.dying_call = 20;
    const char *keys = "max_depth=2 one_drop=1";
    gbt_trainer *trainer =
        bench_trainer(data, keys, "device=cuda:0,1", GBT_WATCH_EVAL_METRIC, NULL);
    gbt_trainer *twin = bench_trainer(data, keys, NULL, GBT_WATCH_EVAL_METRIC, NULL);
    while (boost_once(trainer))
        ck_assert_ptr_nonnull(boost_once(twin));
    ck_assert(gbt_trainer_is_done(trainer) && sim_live_allocations() == 0);
    ASSERT_FAILS(gbt_trainer_boost(trainer, NULL, NULL, 0), GBT_ERROR_ARGUMENT, "has failed");
    gbt_model *model = model_so_far(trainer);
    ck_assert_int_gt(facts_of(model).rounds, 0);
    assert_same_models(model, model_so_far(twin));
    gbt_trainer_free(trainer);
    gbt_trainer_free(twin);
    bench_free(data);
}
END_TEST

static bool is_on_thread(void *thread, int64_t round, const gbt_score *scores, int64_t count) {
    (void)scores, (void)count;
    return pthread_equal(*(pthread_t *)thread, pthread_self()) && round < 2;
}

START_TEST(the_callback_runs_on_the_callers_thread) {
    bench *data = bench_create(false);
    pthread_t thread = pthread_self();
    gbt_model *model;
    ASSERT_OK(try_fit(data->train.arrays, layouts[_i],
                      (gbt_training){.on_round = is_on_thread, .context = &thread}, &model));
    ck_assert_int_eq(facts_of(model).rounds, 3);
    gbt_model_free(model);
    bench_free(data);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, host_gradients_reproduce_the_objective, 0, 2 * LAYOUTS);
    tcase_add_loop_test(tests, several_outputs_keep_their_columns, 1, LAYOUTS);
    tcase_add_test(tests, a_refused_call_changes_nothing);
    tcase_add_loop_test(tests, a_changed_key_acts_as_in_a_continued_model, 0, 12);
    tcase_add_test(tests, a_continued_poisson_model_keeps_its_step);
    tcase_add_loop_test(tests, a_custom_metric_drives_early_stopping, 0, 2);
    tcase_add_loop_test(tests, a_host_may_rest_and_change_threads, 0, 2);
    tcase_add_loop_test(tests, a_dead_gpu_leaves_the_earlier_rounds, 0, 2);
    tcase_add_loop_test(tests, the_callback_runs_on_the_callers_thread, 0, LAYOUTS);
}
