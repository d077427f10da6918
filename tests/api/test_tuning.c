/* Tuning, alone and in a job. */
#include <pthread.h>

#include "support/fit.h"

#define KEYS "nfold=2 num_round=30 early_stopping_rounds=2 nthread=1 timeout=60"

static const gbt_candidates lists[] = {{"max_depth", "1, 3"}, {"learning_rate", "0,0.5,1"}};

static gbt_dataset *draw_rows(void) {
    const gbt_arrays arrays = draw_dense(200, 3);
    gbt_dataset *data;
    ASSERT_OK(gbt_dataset_create(&arrays, &data));
    free_dense(arrays);
    return data;
}

START_TEST(each_trial_is_a_cross_validation_and_the_best_keeps_its_history) {
    gbt_params *options = params_from(KEYS, NULL);
    gbt_dataset *data = draw_rows();
    gbt_history best = {0}, own = {0};
    const gbt_tuning tuning = {{options, data, .history = &best}, lists, 2, NULL};
    gbt_trials *trials;
    ASSERT_OK(gbt_tune(&tuning, &trials));
    ck_assert(trials->count == 6 && trials->best % 3 > 0 && !gbt_params_is_set(options, "eta"));
    ck_assert(!strcmp(trials->keys[1], "eta") && !strcmp(trials->metric, "rmse"));
    ck_assert(!strcmp(trials->items[4].values[0], "3") &&
              !strcmp(trials->items[4].values[1], "0.5"));
    for (int64_t t = 0; t < trials->count; t++) {
        const gbt_trial *trial = &trials->items[t];
        for (int k = 0; k < 2; k++)
            ASSERT_OK(gbt_params_set(options, trials->keys[k], trial->values[k]));
        gbt_folds_summary summary;
        ASSERT_OK(gbt_cross_validate(&(gbt_folds){options, data, .history = &own}, &summary));
        ck_assert(trial->rounds == summary.best_iteration + 1 && own.rounds == summary.rounds);
        ck_assert(trial->score.value == summary.best_score && own.best_score == summary.best_score);
        ck_assert(trial->score.deviation == summary.best_deviation);
        ck_assert(trial->score.value >= best.best_score);
        if (t == trials->best)
            ck_assert(best.rounds == own.rounds && trials->summary.rounds == own.rounds &&
                      best.best_score == own.best_score);
    }
    gbt_history_free(&best);
    gbt_history_free(&own);
    gbt_trials_free(trials);
    gbt_dataset_free(data);
    gbt_params_free(options);
}
END_TEST

static const struct {
    gbt_candidates second;
    const char *message;
} refusals[] = {
    {{"etta", "1"}, "did you mean 'eta'"},   {{"eta", "1,"}, "eta can't be ''"},
    {{"eta", NULL}, "lacks its key or its"}, {{"max_depth", "2"}, "two lists"},
    {{"nfold", "2,3"}, "can't be tuned"},    {{"base_score", "0,1"}, "can't be tuned"},
    {{"num_class", "2,3"}, "one num_class"}, {{"huber_slope", "1,2"}, "changes the metric"},
};

START_TEST(a_bad_list_is_refused_without_data) {
    gbt_tuning tuning = {.lists = (gbt_candidates[]){lists[0], refusals[_i].second},
                         .list_count = 1};
    int64_t combinations;
    gbt_trials *trials;
    ck_assert(!gbt_tuning_check(&tuning, &combinations) && combinations == 2);
    ck_assert(gbt_tune(&tuning, &trials) == GBT_ERROR_ARGUMENT && !trials);
    tuning.list_count = 2;
    ck_assert_int_eq(gbt_tuning_check(&tuning, &combinations), GBT_ERROR_ARGUMENT);
    ASSERT_CONTAINS(gbt_last_error(), refusals[_i].message);
}
END_TEST

typedef struct worker {
    gbt_comm *comm;
    int64_t rank, tried, odd_rank, odd_part;
} worker;

static bool rank_1_wants_two(void *context, const gbt_trials *so_far) {
    return ((const worker *)context)->rank == 0 || so_far->count < 2;
}

static void *run_worker(void *argument) {
    worker *self = argument;
    gbt_params *options = params_from(KEYS, NULL);
    gbt_dataset *data = draw_rows();
    const gbt_tuning tuning = {{options, data, .context = self}, lists, 2, rank_1_wants_two};
    gbt_trials *trials;
    ASSERT_OK(gbt_comm_compare(self->comm, self->rank ? "abcxe" : "abcde", (int64_t[]){3, 0, 1, 1},
                               4, &self->odd_rank, &self->odd_part));
    ASSERT_OK(gbt_params_set_comm(options, self->comm));
    ASSERT_OK(gbt_tune(&tuning, &trials));
    self->tried = trials->count;
    gbt_trials_free(trials);
    gbt_dataset_free(data);
    gbt_params_free(options);
    return NULL;
}

START_TEST(workers_compare_their_requests_and_one_stops_all) {
    gbt_comm *comms[2];
    ASSERT_OK(gbt_comm_create_threads(NULL, NULL, 2, comms));
    worker workers[] = {{.comm = comms[0]}, {.comm = comms[1], .rank = 1}};
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, run_worker, &workers[1]), 0);
    run_worker(&workers[0]);
    pthread_join(thread, NULL);
    for (int w = 0; w < 2; w++) {
        ck_assert(workers[w].tried == 2 && workers[w].odd_rank == 1 && workers[w].odd_part == 2);
        gbt_comm_free(comms[w]);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, each_trial_is_a_cross_validation_and_the_best_keeps_its_history);
    tcase_add_loop_test(tests, a_bad_list_is_refused_without_data, 0, LENGTH(refusals));
    tcase_add_test(tests, workers_compare_their_requests_and_one_stops_all);
}
