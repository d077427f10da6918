/* The folder of checkpoints: when files come and go, and what is made of damaged ones. */
#include <errno.h>
#include <glob.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "trainer/bench.h"
#include "trainer/job.h"

#define SAVED(round) "saved/gbt-0000000" #round ".checkpoint"

static bench *rows_held;
static training_case data;

static void set_up(void) {
    rows_held = bench_create(false);
    data = (training_case){.train.arrays = rows_held->train.arrays,
                           .valid.arrays = rows_held->valid.arrays,
                           .keys = "num_round=4 max_depth=2 checkpoint=saved nthread=1"};
}

static void tear_down(void) {
    bench_free(rows_held);
}

/* `expected` has the paths in order, each followed by a space. */
static void assert_files(const char *pattern, const char *expected) {
    char listed[TEXT_SIZE] = "";
    glob_t found = {0};
    (void)glob(pattern, 0, NULL, &found);
    for (size_t i = 0, length = 0; i < found.gl_pathc; i++)
        length +=
            (size_t)snprintf(listed + length, sizeof listed - length, "%s ", found.gl_pathv[i]);
    globfree(&found);
    ck_assert_str_eq(listed, expected);
}

START_TEST(the_first_workers_clock_and_folder_serve_all) {
    job plan = {.data = &data,
                .size = 2,
                .workers = {{.keys = "checkpoint_seconds=1e9"},
                            {.keys = "checkpoint_seconds=0 checkpoint=elsewhere"}}};
    job_free(job_succeed(&plan));
    assert_files("*/*", SAVED(4) " saved/gbt.lock ");
    plan.keys = "num_round=7";
    plan.workers[0].keys = "checkpoint_seconds=0";
    plan.workers[1].keys = "checkpoint_seconds=1e9 checkpoint=elsewhere";
    job_free(job_succeed(&plan));
    assert_files("*/*", SAVED(6) " " SAVED(7) " saved/gbt.lock ");
    assert_files("*", "saved ");
}

START_TEST(only_its_own_files_are_removed) {
    static const char *const others[] = {"saved/gbt-1.checkpoint", SAVED(1) ".kept",
                                         "saved/gbt--0000001.checkpoint", "saved/model.json"};
    ck_assert_int_eq(mkdir("saved", 0700), 0);
    for (int i = 0; i < LENGTH(others); i++)
        write_text(others[i], "mine");
    job_free(job_succeed(&(job){.data = &data, .keys = "checkpoint_seconds=0"}));
    for (int i = 0; i < LENGTH(others); i++)
        ck_assert_int_eq(remove(others[i]), 0);
    assert_files("saved/*", SAVED(3) " " SAVED(4) " saved/gbt.lock ");
}

static void forbid_rounds(worker *self, int64_t rounds) {
    ck_abort_msg("rank %d trained %d rounds", self->rank, (int)rounds);
}

START_TEST(the_folder_is_made_or_refused_before_training) {
    job_free(job_succeed(&(job){.data = &data, .keys = "checkpoint=a/b//c/"}));
    assert_files("a/b/c/*.checkpoint", "a/b/c/gbt-00000004.checkpoint ");
    write_text("saved", "mine");
    assert_job_fails(&(job){.data = &data, .size = 2, .after_round = forbid_rounds},
                     "can't keep checkpoints in saved: Not a directory");
}

static void start_a_second_job(worker *self, int64_t rounds) {
    (void)rounds;
    assert_job_fails(&(job){.data = self->job->data},
                     "another job is keeping its checkpoints in saved");
}

static bool lacks_flock;

/* Stands in for the C library's. */
int failing_flock(int descriptor, int operation) __asm__("flock");
int failing_flock(int descriptor, int operation) {
    errno = ENOSYS;
    return lacks_flock ? -1 : (int)syscall(SYS_flock, descriptor, operation);
}

START_TEST(two_jobs_cannot_share_a_folder) {
    lacks_flock = _i;
    job *first = job_succeed(&(job){.data = &data, .after_round = start_a_second_job});
    assert_same_results(first, job_succeed(&(job){.data = &data}));
    job_free(first);
}

START_TEST(a_damaged_checkpoint_gives_way_to_the_one_before) {
    job plan = {.data = &data, .keys = "checkpoint_seconds=0"};
    job *unbroken = job_succeed(&plan);
    size_t size;
    char *whole = read_text(SAVED(4), &size);
    uint64_t state = 1;
    for (size_t trial = 0; trial < 90; trial++) {
        const size_t at = trial < 60   ? trial / 2 * 2
                          : trial < 64 ? size + 59 - trial
                                       : draw_below(&state, (uint32_t)size);
        whole[at] ^= 1;
        write_bytes(SAVED(4), whole, trial % 2 ? size : at);
        whole[at] ^= 1;
        plan.size = trial % 10 ? 1 : 2;
        job *again = job_succeed(&plan);
        ck_assert_int_eq(again->workers[0].summary.resumed_rounds, 3);
        ck_assert_str_eq(again->workers[0].notes,
                         SAVED(4) " is damaged, so the checkpoint before it is used\n"
                                  "resuming from saved after 3 rounds\n");
        assert_same_results(unbroken, again);
    }
    free(whole);
    job_free(unbroken);
}

START_TEST(a_damaged_checkpoint_is_never_the_one_that_is_kept) {
    job_free(job_succeed(&(job){.data = &data, .keys = "checkpoint_seconds=0"}));
    write_text(SAVED(4), "");
    job_free(job_succeed(&(job){.data = &data, .keys = "num_round=6"}));
    assert_files("saved/*.checkpoint", SAVED(3) " " SAVED(6) " ");
}

START_TEST(with_none_whole_it_does_not_start_again) {
    job_free(job_succeed(&(job){.data = &data, .keys = "checkpoint_seconds=0"}));
    ck_assert(truncate(SAVED(3), 100) == 0 && truncate(SAVED(4), 0) == 0);
    assert_job_fails(&(job){.data = &data, .size = 2, .after_round = forbid_rounds},
                     SAVED(3) " is damaged, and there is no whole checkpoint beside it");
    assert_files("saved/*.checkpoint", SAVED(3) " " SAVED(4) " ");
}

static void block_the_third_file(worker *self, int64_t rounds) {
    if (self->rank == 0 && rounds == 3)
        ck_assert_int_eq(mkdir(SAVED(3), 0700), 0);
}

START_TEST(a_failed_save_ends_training_unless_that_is_complete) {
    job plan = {.data = &data,
                .keys = "checkpoint_seconds=0",
                .size = 2,
                .after_round = block_the_third_file};
    assert_job_fails(&plan, "can't write " SAVED(3));
    ck_assert_int_eq(rmdir(SAVED(3)), 0);
    plan.keys = "num_round=3";
    job *complete = job_succeed(&plan);
    ck_assert_int_eq(complete->workers[0].summary.resumed_rounds, 2);
    ASSERT_CONTAINS(complete->workers[0].notes, "its last checkpoint is not saved: can't write");
    job_free(complete);
}

START_TEST(trainers_and_folds_refuse_the_key) {
    gbt_params *params = params_from(data.keys, NULL);
    const gbt_dataset *train = rows_held->train.data;
    gbt_trainer *trainer;
    ASSERT_FAILS(gbt_trainer_create(&(gbt_training){.params = params, .data = train},
                                    GBT_WATCH_EVAL_METRIC, &trainer),
                 GBT_ERROR_ARGUMENT, "a trainer can't resume a checkpoint");
    ASSERT_FAILS(gbt_cross_validate(&(gbt_folds){.params = params, .data = train}, NULL),
                 GBT_ERROR_ARGUMENT, "cross-validation saves no checkpoints");
    assert_files("*", "");
    gbt_params_free(params);
}

static atomic_long blocks_held, blocks_left;

static void *ration(void *context, size_t bytes) {
    (void)context;
    void *block = NULL;
    if (blocks_left-- != 0 && posix_memalign(&block, 64, bytes) == 0)
        blocks_held++;
    return block;
}

static void give_back(void *context, void *block, size_t bytes) {
    (void)context;
    (void)bytes;
    blocks_held--;
    free(block);
}

START_TEST(running_out_of_memory_loses_and_leaks_nothing) {
    const char *keys = "max_depth=2 nthread=1 one_drop=1";
    gbt_model_free(bench_train(rows_held, keys, "num_round=2 checkpoint=saved", NULL));
    gbt_params *params = params_from(keys, "num_round=3 checkpoint=saved");
    const gbt_training call = {.params = params,
                               .data = rows_held->train.data,
                               .valid = &rows_held->held,
                               .valid_count = 1};
    gbt_model *model = NULL;
    gbt_training_summary summary = {0};
    ASSERT_OK(gbt_set_allocator(&(gbt_allocator){.allocate = ration, .free = give_back}));
    for (long granted = 0; !model; granted++) {
        ck_assert_int_eq(blocks_held, 0);
        blocks_left = granted;
        ck_assert_int_eq(gbt_train(&call, &model, &summary) == GBT_ERROR_MEMORY, !model);
    }
    ASSERT_OK(gbt_set_allocator(NULL));
    ck_assert_int_ge(summary.resumed_rounds, 2);
    assert_same_models(model, bench_train(rows_held, keys, "num_round=3", NULL));
    gbt_params_free(params);
}

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, the_first_workers_clock_and_folder_serve_all);
    tcase_add_test(tests, only_its_own_files_are_removed);
    tcase_add_test(tests, the_folder_is_made_or_refused_before_training);
    tcase_add_loop_test(tests, two_jobs_cannot_share_a_folder, 0, 2);
    tcase_add_test(tests, a_damaged_checkpoint_gives_way_to_the_one_before);
    tcase_add_test(tests, a_damaged_checkpoint_is_never_the_one_that_is_kept);
    tcase_add_test(tests, with_none_whole_it_does_not_start_again);
    tcase_add_test(tests, a_failed_save_ends_training_unless_that_is_complete);
    tcase_add_test(tests, trainers_and_folds_refuse_the_key);
    tcase_add_test(tests, running_out_of_memory_loses_and_leaks_nothing);
}
