/* Jobs of several processes, under the launcher MPIRUN. */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/base.h"
#include "base/portable.h"
#include "support/support.h"

#define JOB(ranks) MPIRUN " -n " #ranks " "

static char output[1 << 16];

/* Returns the exit status. One that hangs is ended. */
static int run(const char *command) {
    char line[4096];
    (void)snprintf(line, sizeof line, "WORKER='" WORKER "'; timeout 120 %s >log 2>&1", command);
    int status = WEXITSTATUS(system(line)); // NOLINT(cert-env33-c, concurrency-mt-unsafe)
    char *text = read_text("log", NULL);
    (void)snprintf(output, sizeof output, "\n%s", text);
    free(text);
    ck_assert_msg(status != 124, "it hung: %.1000s", output);
    return status;
}

static void assert_said(const char *part, int times) {
    int found = 0;
    for (const char *at = output; (at = strstr(at, part)); at++)
        found++;
    ck_assert_msg(found == times, "\"%s\" comes %d times in: %.1500s", part, found, output);
}

START_TEST(every_plot_ends_as_it_should) {
    int status = run(JOB(3) "$WORKER plots");
    assert_said("\ncontent", 3);
    ck_assert_int_eq(status, 0);
}
END_TEST

START_TEST(a_stalled_process_is_named) {
    (void)run(JOB(3) "$WORKER stalls");
    assert_said("wrong", 0);
    ASSERT_CONTAINS(output, "\ncontent");
}
END_TEST

START_TEST(a_death_ends_the_job) {
    ck_assert_int_ne(run(JOB(3) "$WORKER dies"), 0);
}
END_TEST

START_TEST(a_process_that_never_leaves_holds_up_no_other) {
    (void)run(JOB(1) "$WORKER leaves : -n 1 $WORKER lingers");
    assert_said("\nleft", 1);
}
END_TEST

START_TEST(a_process_that_never_joins_ends_the_job) {
    (void)run(
        JOB(1) "$WORKER timeout=0.5 : -n 1 sh -c 'until grep -q timed log; do sleep 0.05; done'");
    assert_said("timed out after 0.5 seconds in the start of MPI", 1);
}
END_TEST

START_TEST(an_error_in_nccl_frees_the_other_processes) {
    ck_assert_int_eq(
        run(JOB(3) "env GBT_SIM_DYING_RANK=1 GBT_SIM_DYING_CALL=5 $WORKER device=cuda"), 0);
    assert_said("NCCL failed in", 3);
    assert_said("worker 1 failed: NCCL", 2);
}
END_TEST

START_TEST(each_process_gets_a_gpu) {
    static const struct {
        const char *command, *ending;
    } cases[] = {
        {JOB(2) "env GBT_SIM_DEVICES=1 $WORKER device=cuda", "trained"},
        {JOB(2) "$WORKER device=cuda:0", "use device=cuda, which"},
        {JOB(2) "$WORKER device=cuda:all", "one process on each machine"},
        {JOB(3) "env GBT_SIM_DEVICES=2 $WORKER device=cuda", "3 processes of the job and 2 GPUs"},
    };
    ck_assert_int_eq(run(cases[_i].command), 0);
    assert_said(cases[_i].ending, _i < 3 ? 2 : 3);
}
END_TEST

static int allowed_cpus(int *first) {
    cpu_set_t cpus;
    ck_assert_int_eq(sched_getaffinity(0, sizeof cpus, &cpus), 0);
    for (*first = 0; !CPU_ISSET(*first, &cpus);)
        ++*first;
    return CPU_COUNT(&cpus);
}

START_TEST(processes_divide_the_cpus) {
    int first, cores = min_i32(allowed_cpus(&first), quota_cores(""));
    char expected[64];
    (void)snprintf(expected, sizeof expected, " 2 here, %d threads: trained",
                   max_i32(1, cores / 2));
    ck_assert_int_eq(run(JOB(2) "env -u OMP_NUM_THREADS $WORKER seed=1"), 0);
    assert_said(expected, 2);
}
END_TEST

/* Each process is told that it is alone on its machine, as on a cluster. */
START_TEST(a_default_binding_is_undone) {
    int first, cpus = allowed_cpus(&first);
    char command[2048], expected[64];
    (void)snprintf(
        command, sizeof command,
        JOB(2) "env -u OMPI_MCA_hwloc_base_binding_policy -u OMPI_MCA_rmaps_base_mapping_policy "
               "OMPI_MCA_orte_bound_at_launch=1 OMPI_COMM_WORLD_LOCAL_SIZE=1 %s "
               "taskset -c %d $WORKER seed=1",
        _i ? "OMPI_MCA_hwloc_base_binding_policy=core" : "", first);
    ck_assert_int_eq(run(command), 0);
    (void)snprintf(expected, sizeof expected, " %d CPUs", _i ? 1 : cpus);
    assert_said(expected, 2);
}
END_TEST

/* A shell plays Open MPI 5's mpirun, whose options are only in its arguments. */
START_TEST(open_mpi_5s_binding_is_undone_unless_it_was_asked_for) {
    static const struct {
        const char *options, *variables;
        bool kept;
    } cases[] = {{"-n 1", "", false},
                 {"--map-by ppr:1:node", "", false},
                 {"--bind-to core", "", true},
                 {"--map-by node:PE=1", "", true},
                 {"--map-by=core", "", true},
                 {"-n 1 taskset 1", "", true},
                 {"-n 1", "PRTE_MCA_hwloc_default_binding_policy=core", true}};
    int first, cpus = allowed_cpus(&first);
    char command[2048], expected[64];
    write_text("script", WORKER " seed=1; true");
    (void)snprintf(command, sizeof command,
                   "sh -c 'PRTE_LAUNCHED=1 OMPI_COMM_WORLD_SIZE=1 OMPI_COMM_WORLD_LOCAL_SIZE=1 %s "
                   "taskset -c %d sh script; true' prterun %s",
                   cases[_i].variables, first, cases[_i].options);
    ck_assert_int_eq(run(command), 0);
    (void)snprintf(expected, sizeof expected, " %d CPUs", cases[_i].kept ? 1 : cpus);
    assert_said(expected, 1);
}
END_TEST

START_TEST(a_missing_plug_in_is_refused) {
    (void)run(JOB(2) "$WORKER mpi_path=.");
    assert_said("plug-in can't be loaded", 2);
    assert_said("trained", 0);
}
END_TEST

START_TEST(a_world_of_another_size_is_refused) {
    (void)run(JOB(2) "env OMPI_COMM_WORLD_SIZE=5 $WORKER mpi_path=" PLUGIN);
    assert_said("the job has 5 processes, but", 2);
    assert_said("trained", 0);
}
END_TEST

START_TEST(a_batch_script_is_no_rank) {
    ck_assert_int_eq(run("env SLURM_NTASKS=4 SLURM_PROCID=0 $WORKER mpi_path=."), 0);
    assert_said(": trained", 1);
    ck_assert_int_eq(run("env SLURM_NTASKS=4 SLURM_STEP_NUM_TASKS=4 $WORKER mpi_path=."), 0);
    assert_said("SLURM_STEP_NUM_TASKS says that this process is one of several", 1);
}
END_TEST

#define SLURM_SHELL "SLURM_STEP_NUM_TASKS=4 SLURM_PTY_PORT=1 SLURM_PROCID=0 "

/* Without a plug-in, only a process that is no rank can train. */
START_TEST(the_shell_of_srun_is_no_rank_but_what_it_launches_is) {
    static const struct {
        const char *command;
        bool is_rank;
    } cases[] = {
        {"env " SLURM_SHELL "$WORKER mpi_path=.", false},
        {"env " SLURM_SHELL "PMI_SIZE=4 PMIX_RANK=0 $WORKER mpi_path=.", false},
        {"env " SLURM_SHELL "sh -c 'SLURM_TASK_PID=$$ " WORKER " mpi_path=.; true' </dev/ptmx",
         false},
        {"env " SLURM_SHELL "sh -c 'SLURM_TASK_PID=$$ " WORKER " mpi_path=.; true' </dev/null",
         true},
        {"env " SLURM_SHELL "sh -c 'SLURM_TASK_PID=$$ exec " WORKER " mpi_path=.' </dev/ptmx",
         true},
        {"env " SLURM_SHELL "SLURM_PROCID=1 $WORKER mpi_path=.", true},
        {JOB(2) "env " SLURM_SHELL "$WORKER mpi_path=.", true},
    };
    (void)run(cases[_i].command);
    assert_said(": trained", !cases[_i].is_rank);
    ASSERT_CONTAINS(output, cases[_i].is_rank ? "one of several" : "1 here");
}
END_TEST

START_TEST(the_processes_of_a_sweep_run_alone_on_a_share_of_the_cpus) {
    int first, cores = min_i32(allowed_cpus(&first), quota_cores(""));
    char expected[64];
    (void)snprintf(expected, sizeof expected, " 1 here, %d threads: trained",
                   max_i32(1, cores / 2));
    ck_assert_int_eq(run(JOB(2) "env -u OMP_NUM_THREADS $WORKER launcher=none mpi_path=."), 0);
    assert_said(expected, 2);
}
END_TEST

START_TEST(mpi_can_be_started_where_no_launcher_is_recognised) {
    ck_assert_int_eq(run(JOB(2) "env " SLURM_SHELL "OMPI_COMM_WORLD_SIZE=1 $WORKER launcher=mpi "
                                "mpi_path=" PLUGIN),
                     0);
    assert_said(" 2 here", 2);
}
END_TEST

/* MPI would end the process in each of these. */
START_TEST(a_launcher_out_of_reach_is_an_error) {
    static const char *const cases[][2] = {
        {"SLURM_STEP_NUM_TASKS=4", "--mpi=pmix"},
        {"PMI_SIZE=2 PMI_FD=99", "is closed"},
        {"PMIX_RANK=0 'PMIX_SERVER_URI2=1.0;tcp4://127.0.0.1:0'", "has ended"}};
    char command[1024];
    (void)snprintf(command, sizeof command, "env %s $WORKER mpi_path=" PLUGIN, cases[_i][0]);
    ck_assert_int_eq(run(command), 0);
    assert_said(cases[_i][1], 1);
}
END_TEST

START_TEST(a_ranks_second_command_is_not_aborted) {
    (void)run(JOB(2) "sh -c '" WORKER " seed=1; " WORKER " seed=2'");
    assert_said("\nOn ", 4);
}
END_TEST

START_TEST(the_demo_uses_its_own_communicator) {
    ck_assert_int_eq(run(JOB(2) DEMO), 0);
    assert_said("\n0.27 4.73\n", 1);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, every_plot_ends_as_it_should);
    tcase_add_test(tests, a_stalled_process_is_named);
    tcase_add_test(tests, a_death_ends_the_job);
    tcase_add_test(tests, a_process_that_never_leaves_holds_up_no_other);
    tcase_add_test(tests, a_process_that_never_joins_ends_the_job);
    tcase_add_test(tests, an_error_in_nccl_frees_the_other_processes);
    tcase_add_loop_test(tests, each_process_gets_a_gpu, 0, 4);
    tcase_add_test(tests, processes_divide_the_cpus);
    tcase_add_loop_test(tests, a_default_binding_is_undone, 0, 2);
    tcase_add_loop_test(tests, open_mpi_5s_binding_is_undone_unless_it_was_asked_for, 0, 7);
    tcase_add_test(tests, a_missing_plug_in_is_refused);
    tcase_add_test(tests, a_world_of_another_size_is_refused);
    tcase_add_test(tests, a_batch_script_is_no_rank);
    tcase_add_loop_test(tests, the_shell_of_srun_is_no_rank_but_what_it_launches_is, 0, 7);
    tcase_add_test(tests, the_processes_of_a_sweep_run_alone_on_a_share_of_the_cpus);
    tcase_add_test(tests, mpi_can_be_started_where_no_launcher_is_recognised);
    tcase_add_loop_test(tests, a_launcher_out_of_reach_is_an_error, 0, 3);
    tcase_add_test(tests, a_ranks_second_command_is_not_aborted);
    tcase_add_test(tests, the_demo_uses_its_own_communicator);
}
