/* Compares the models and scores of one GPU, and of all, with the CPU's. */
#include "bench.h"

static int differences;

static void compare(const workload *work) {
    training_plan plan = {.rounds = rounds_or(2),
                          .depth = options.depths[options.depth_count - 1],
                          .device = "cpu",
                          .whole = true};
    const char *devices[] = {options.device, "cuda:all"};
    const int count = count_gpus() > 1 ? 2 : 1;
    const uint64_t expected = time_training(work, plan).hash;
    for (int d = 0; d < count; d++) {
        plan.device = devices[d];
        const bool same = time_training(work, plan).hash == expected;
        printf("%-10s depth %d, %d rounds, device=%s: %s\n", work->kind->name, plan.depth,
               plan.rounds, plan.device,
               same ? "the CPU's model" : "ANOTHER MODEL OR SCORE than the CPU's");
        differences += !same;
    }
}

void compare_with_cpu(void) {
    for_each_workload(compare);
    if (differences > 0)
        give_up("models or scores differ");
}
