/* Jobs whose workers are threads, on every kind of communicator, on the CPU and simulated GPUs. */
#include <pthread.h>

#include "collective/exchanges.h"
#include "collective/joints.h"
#include "collective/scenarios.h"
#include "sim/control.h"
#include "support/support.h"

enum { SIZE = 3 };

static const struct layout {
    joint kind;
    hardware where;
} layouts[] = {
    {BY_THREADS, ON_CPU},       {BY_CALLBACKS, ON_CPU},     {BY_THREADS_ON_A_TRANSPORT, ON_CPU},
    {BY_THREADS, ON_OWN_GPU},   {BY_CALLBACKS, ON_OWN_GPU}, {BY_NCCL, ON_OWN_GPU},
    {BY_THREADS, ON_PLAIN_CUDA}};

enum { LAYOUTS = sizeof layouts / sizeof *layouts };

static void assert_played(struct layout layout, int size, plot what, int64_t allocations) {
    const scenario scene = {what, layout.where, allocations};
    ck_assert_msg(run_workers(layout.kind, size, play, &scene), "plot %d, %d allocations", what,
                  (int)allocations);
    ck_assert_int_eq(sim_live_allocations(), 0);
}

START_TEST(exchanges_reach_every_rank) {
    ck_assert(run_workers((joint)_i, SIZE, check_exchanges, NULL));
}
END_TEST

START_TEST(every_plot_ends_as_it_should) {
    scenarios_prepare(true);
    for (plot what = 0; what < PLOTS_WITH_AN_END; what++)
        assert_played(layouts[_i], SIZE, what, 0);
}
END_TEST

START_TEST(memory_may_run_out_anywhere) {
    scenarios_prepare(false);
    int64_t allocations = -1;
    do {
        allocations += layouts[_i].where == ON_CPU ? 1 : 7;
        assert_played(layouts[_i], SIZE, RUNS_OUT_OF_MEMORY, allocations);
    } while (memory_ran_out());
    ck_assert_int_gt(allocations, 20);
}
END_TEST

START_TEST(a_stalled_worker_ends_the_job) {
    static const int chosen[] = {0, 1, 5};
    scenarios_prepare(false);
    assert_played(layouts[chosen[_i]], 2, STALLS, 0);
}
END_TEST

START_TEST(sixty_four_workers_give_the_same_bytes) {
    scenarios_prepare(false);
    assert_played(layouts[0], 64, TAKES_PART, 0);
}
END_TEST

static void *run_job(void *kind) {
    const scenario scene = {TAKES_PART, ON_OWN_GPU, 0};
    return run_workers(*(joint *)kind, SIZE, play, &scene) ? kind : NULL;
}

/* The simulator faults if one job allocates while the other's collective is under way. */
START_TEST(jobs_on_the_same_gpus_take_turns) {
    joint kinds[] = {BY_THREADS, BY_CALLBACKS, BY_THREADS};
    pthread_t jobs[3];
    scenarios_prepare(false);
    for (int i = 0; i < 3; i++)
        ck_assert_int_eq(pthread_create(&jobs[i], NULL, run_job, &kinds[i]), 0);
    for (int i = 0; i < 3; i++) {
        void *content;
        pthread_join(jobs[i], &content);
        ck_assert_ptr_nonnull(content);
    }
}
END_TEST

static bool leave_early(gbt_comm *comm, const void *context) {
    (void)context;
    gbt_comm_info me;
    if (gbt_comm_describe(comm, &me) == GBT_OK && me.rank == 1)
        return true;
    return gbt_comm_agree(comm, GBT_OK, NULL) == GBT_ERROR_COLLECTIVE &&
           strstr(gbt_last_error(), "worker 1") && strstr(gbt_last_error(), "its communicator");
}

START_TEST(a_worker_that_leaves_is_named) {
    ck_assert(run_workers(_i ? BY_NCCL : BY_THREADS, SIZE, leave_early, NULL));
}
END_TEST

START_TEST(wrong_arguments_are_refused) {
    gbt_comm *comm;
    const gbt_nccl_id id = {{0}};
    ck_assert_int_eq(gbt_comm_create_threads(NULL, NULL, 0, &comm), GBT_ERROR_ARGUMENT);
    ck_assert_int_eq(gbt_comm_create_callbacks(NULL, &(gbt_comm_callbacks){.size = 1}, &comm),
                     GBT_ERROR_ARGUMENT);
    ck_assert_int_eq(gbt_comm_create_nccl(NULL, &id, 2, 2, &comm), GBT_ERROR_ARGUMENT);
    ck_assert_int_eq(gbt_comm_create_nccl(NULL, &id, 0, 2, &comm), GBT_ERROR_ARGUMENT);
    ASSERT_CONTAINS(gbt_last_error(), "set device");
    ck_assert_int_eq(gbt_comm_create_mpi(NULL, NULL, &comm), GBT_ERROR_ARGUMENT);
    ck_assert_ptr_null(comm);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, exchanges_reach_every_rank, 0, JOINTS);
    tcase_add_loop_test(tests, every_plot_ends_as_it_should, 0, LAYOUTS);
    tcase_add_loop_test(tests, memory_may_run_out_anywhere, 0, LAYOUTS);
    tcase_add_loop_test(tests, a_stalled_worker_ends_the_job, 0, 3);
    tcase_add_test(tests, sixty_four_workers_give_the_same_bytes);
    tcase_add_test(tests, jobs_on_the_same_gpus_take_turns);
    tcase_add_loop_test(tests, a_worker_that_leaves_is_named, 0, 2);
    tcase_add_test(tests, wrong_arguments_are_refused);
}
