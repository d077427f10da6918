/* Times the same training on 1, 2, 4 and more GPUs, or threads of the CPU. */
#include "base/base.h"
#include "base/portable.h"
#include "base/threads.h"
#include "bench.h"

enum { MOST_GPUS = 64 };

static int differences;

static timed_run time_on(const workload *work, training_plan plan, bool gpus, int count) {
    char device[sizeof "cuda:" + MOST_GPUS * sizeof "63"] = "cuda:0";
    for (int gpu = 1, used = sizeof "cuda:0" - 1; gpus && gpu < count; gpu++)
        used += snprintf(device + used, sizeof device - (size_t)used, ",%d", gpu);
    plan.device = gpus ? device : "cpu";
    plan.threads = gpus ? 0 : count;
    return time_training(work, plan);
}

/* The slowest comes first, and the others take as many rounds as it had time for. */
static void time_counts(const workload *work, training_plan plan, bool gpus, int all) {
    const timed_run one = time_on(work, plan, gpus, 1);
    plan.rounds = (int)one.rounds;
    plan.whole = true;
    for (int count = 1;; count = min_i32(2 * count, all)) {
        const timed_run run = count == 1 ? one : time_on(work, plan, gpus, count);
        printf("%-10s %5d %7d %6ld %8.3f %10.3f %8.2f%s\n", work->kind->name, plan.depth, count,
               run.rounds, run.bin_seconds, 1e3 * run.round_seconds,
               one.round_seconds / run.round_seconds,
               run.hash == one.hash ? "" : "  ANOTHER MODEL");
        differences += run.hash != one.hash;
        if (count == all)
            return;
    }
}

static void time_gpus(const workload *work) {
    for (int d = 0; d < options.depth_count; d++)
        time_counts(work, (training_plan){.rounds = rounds_or(100), .depth = options.depths[d]},
                    true, min_i32(count_gpus(), MOST_GPUS));
}

static void time_threads(const workload *work) {
    for (int d = 0; d < options.depth_count; d++)
        time_counts(work, (training_plan){.rounds = rounds_or(20), .depth = options.depths[d]},
                    false, parallel_threads(options.threads));
}

static void print_table(const char *counted, void (*print_rows)(const workload *work)) {
    printf("%-10s %5s %7s %6s %8s %10s %8s\n", "shape", "depth", counted, "rounds", "bin s",
           "ms a round", "speed-up");
    for_each_workload(print_rows);
    if (differences > 0)
        give_up("models differ");
}

void scale_gpus(void) {
    warm_up("cuda:all");
    print_table("GPUs", time_gpus);
}

void scale_threads(void) {
    threads_may_exceed_cpus = true;
    print_table("threads", time_threads);
}
