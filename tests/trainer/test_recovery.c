/* A recovery has a training's finished rounds while it runs and after it has failed. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "trainer/bench.h"

static bench *rows_held;
static gbt_recovery *recovery;

static void set_up(void) {
    rows_held = bench_create(false);
    ASSERT_OK(gbt_recovery_create("automatic", &recovery));
}

static void tear_down(void) {
    gbt_recovery_free(recovery);
    bench_free(rows_held);
}

static gbt_status try_training(const gbt_params *params, gbt_round_callback *on_round) {
    gbt_model *model;
    const gbt_status status = gbt_train(&(gbt_training){.params = params,
                                                        .data = rows_held->train.data,
                                                        .valid = &rows_held->held,
                                                        .valid_count = 1,
                                                        .on_round = on_round,
                                                        .recovery = recovery},
                                        &model, NULL);
    gbt_model_free(model);
    return status;
}

static void train_with(const char *keys, gbt_round_callback *on_round) {
    gbt_params *params = params_from(keys, NULL);
    ASSERT_OK(try_training(params, on_round));
    gbt_params_free(params);
}

static gbt_recovery_facts recovery_facts(void) {
    gbt_recovery_facts facts;
    ASSERT_OK(gbt_recovery_describe(recovery, &facts));
    return facts;
}

static void assert_is_model_of(const char *path, const char *keys, int64_t rounds) {
    char limit[32];
    (void)snprintf(limit, sizeof limit, "num_round=%d", (int)rounds);
    char *saved = read_text(path, NULL),
         *expected = take_json(bench_train(rows_held, keys, limit, NULL));
    ck_assert_msg(strcmp(saved, expected) == 0, "another model of %s with %s", limit, keys);
    free(saved);
    free(expected);
}

static const char *const trainings[] = {
    "max_depth=2 nthread=1", "max_depth=2 workers=2 one_drop=1 early_stopping_rounds=1000000",
    "max_depth=2 nthread=1 eta=2 early_stopping_rounds=1000000"};

static atomic_bool is_saved;

static void *save_from_another_thread(void *rounds) {
    while (recovery_facts().rounds < 5)
        usleep(100);
    ASSERT_OK(gbt_recovery_save(recovery, "so_far", rounds));
    is_saved = true;
    return NULL;
}

static bool until_saved(void *context, int64_t round, const gbt_score *scores, int64_t count) {
    (void)context, (void)round, (void)scores, (void)count;
    return !is_saved;
}

START_TEST(another_thread_saves_whole_rounds) {
    int64_t rounds;
    pthread_t thread;
    gbt_params *params = params_from(trainings[_i], "num_round=1000000");
    ck_assert_int_eq(pthread_create(&thread, NULL, save_from_another_thread, &rounds), 0);
    ASSERT_OK(try_training(params, until_saved));
    ck_assert_int_eq(pthread_join(thread, NULL), 0);
    assert_is_model_of("so_far", trainings[_i], rounds);
    ASSERT_FAILS(gbt_recovery_save(recovery, "so_far", &rounds), GBT_ERROR_ARGUMENT, "no round");
    ck_assert_int_ne(access("automatic", F_OK), 0);
    gbt_params_free(params);
}

static atomic_long blocks_left;
static int64_t rounds_seen;

static void *ration(void *context, size_t bytes) {
    (void)context;
    void *block = NULL;
    return blocks_left-- != 0 && posix_memalign(&block, 64, bytes) == 0 ? block : NULL;
}

static void give_back(void *context, void *block, size_t bytes) {
    (void)context, (void)bytes;
    free(block);
}

static bool count_round(void *context, int64_t round, const gbt_score *scores, int64_t count) {
    (void)context, (void)scores, (void)count;
    rounds_seen = round + 1;
    return true;
}

START_TEST(a_failure_at_any_point_leaves_the_finished_rounds) {
    const char *keys = _i ? "max_depth=2 nthread=1 one_drop=1" : trainings[0];
    gbt_params *params = params_from(keys, "num_round=3");
    int kept = 0;
    for (long granted = 0;; granted++) {
        rounds_seen = 0;
        blocks_left = granted;
        ASSERT_OK(gbt_set_allocator(&(gbt_allocator){.allocate = ration, .free = give_back}));
        const gbt_status status = try_training(params, count_round);
        ASSERT_OK(gbt_set_allocator(NULL));
        if (status == GBT_OK)
            break;
        ck_assert_int_eq(recovery_facts().rounds, rounds_seen);
        if (rounds_seen == 0)
            continue;
        ASSERT_OK(gbt_recovery_save(recovery, "so_far", &(int64_t){0}));
        assert_is_model_of("so_far", keys, rounds_seen);
        kept |= 1 << rounds_seen;
    }
    ck_assert_int_eq(kept, 1 << 1 | 1 << 2 | 1 << 3);
    gbt_params_free(params);
}

static void assert_removal_leaves(const char *folder, bool stays) {
    ASSERT_OK(gbt_recovery_remove_checkpoints(recovery));
    ck_assert_int_eq(access(folder, F_OK) == 0, stays);
}

START_TEST(only_automatic_checkpoints_that_the_model_covers_are_removed) {
    train_with("num_round=5 checkpoint=named", NULL);
    assert_removal_leaves("named/gbt-00000005.checkpoint", true);
    train_with("num_round=5 checkpoint_seconds=0", NULL);
    ck_assert_int_eq(recovery_facts().checkpoint_rounds, 4);
    char *folder = strdup(recovery_facts().checkpoint);
    train_with("num_round=5 checkpoint_seconds=0 eta=0.9", NULL);
    assert_removal_leaves(folder, true);
    train_with("num_round=3", NULL);
    assert_removal_leaves(folder, true);
    train_with("num_round=5", NULL);
    assert_removal_leaves("automatic", false);
    free(folder);
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, another_thread_saves_whole_rounds, 0, LENGTH(trainings));
    tcase_add_loop_test(tests, a_failure_at_any_point_leaves_the_finished_rounds, 0, 2);
    tcase_add_test(tests, only_automatic_checkpoints_that_the_model_covers_are_removed);
}
