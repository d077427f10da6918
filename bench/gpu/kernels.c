/* Prints where a training's time goes, and what share of the memory's bandwidth it uses. */
#include <stdlib.h>
#include <string.h>

#include "api/handles.h"
#include "bench.h"
#include "gpu/runtime/tuning.h"
#include "launches.h"

/* The bytes that growing trees must move if every one is used: no padding, and no part of a sector
 * that is fetched for its neighbour's sake. */
typedef struct needed_bytes {
    double histogram, route, search, rows;
} needed_bytes;

enum { PAIR = 8, ROW_ID = 4, NODE_ID = 4, BIN = 16, MARGIN = 4, LABEL = 4, ENTRY = 4 };

/* `reached` has the rows at each leaf, and receives those at the other nodes. */
static void add_tree(needed_bytes *sum, const shape *kind, const tree *grown, int depth,
                     double *reached) {
    const double histogram = BIN * (double)most_bins(kind);
    const double row = (double)(kind->entries ? ENTRY * kind->entries : kind->columns);
    int *depths = allocate(grown->node_count, sizeof(int));
    for (int32_t n = 0; n < grown->node_count; n++)
        if (grown->nodes[n].left)
            depths[grown->nodes[n].left] = depths[grown->nodes[n].left + 1] = depths[n] + 1;
    for (int32_t n = grown->node_count - 1; n >= 0; n--) {
        const int32_t left = grown->nodes[n].left;
        if (!left)
            continue;
        reached[n] = reached[left] + reached[left + 1];
        if (depths[left] == depth)
            continue;
        const double built =
            reached[left + (grown->nodes[left + 1].cover < grown->nodes[left].cover)];
        sum->route += reached[n] * (1 + 2 * NODE_ID) + built * ROW_ID;
        sum->histogram += built * (row + PAIR + ROW_ID) + histogram;
        sum->search += 3 * histogram; /* reads the built one and the parent, and writes the other */
    }
    sum->histogram += reached[0] * (row + PAIR) + histogram;
    sum->search += histogram;
    sum->rows += reached[0] * (3 * MARGIN + LABEL + PAIR + 2 * NODE_ID);
    free(depths);
}

/* The rows of each node are estimated from the first few thousand. */
static needed_bytes traffic_of(const workload *work, const gbt_model *trained, int depth) {
    const model *trees = &trained->model;
    gbt_matrix some = work->arrays.features;
    some.rows = min_i64(some.rows, 20000);
    float *leaves = allocate(some.rows * trees->tree_count, sizeof(float));
    gbt_params *keys;
    check(gbt_params_create(&keys));
    check(gbt_params_set(keys, "output", "leaf"));
    check(gbt_predict(trained, keys, &some, leaves, some.rows * trees->tree_count));
    needed_bytes sum = {0};
    for (int64_t t = 0; t < trees->tree_count; t++) {
        double *reached = allocate(trees->trees[t].node_count, sizeof(double));
        for (int64_t row = 0; row < some.rows; row++)
            reached[(int32_t)leaves[row * trees->tree_count + t]] +=
                (double)work->arrays.features.rows / (double)some.rows;
        add_tree(&sum, work->kind, &trees->trees[t], depth, reached);
        free(reached);
    }
    gbt_params_free(keys);
    free(leaves);
    return sum;
}

/* In bytes a second. Memory moves twice in a cycle of its clock. */
static double peak_bandwidth(void) {
    int kilohertz, bits;
    check_cuda(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrMemoryClockRate, 0));
    check_cuda(cudaDeviceGetAttribute(&bits, cudaDevAttrGlobalMemoryBusWidth, 0));
    return 2e3 * kilohertz * bits / 8;
}

static void print_bandwidth(double bytes, double seconds) {
    if (bytes > 0)
        printf(" %10.2f %8.1f %7.1f%%", 1e-6 * bytes, 1e-9 * bytes / seconds,
               100 * bytes / seconds / peak_bandwidth());
    printf("\n");
}

static double bytes_of(const char *kernel, const needed_bytes *moved) {
    return strcmp(kernel, "histogram_kernel") == 0 ? moved->histogram
           : strcmp(kernel, "route_kernel") == 0   ? moved->route
           : strcmp(kernel, "search_kernel") == 0  ? moved->search
                                                   : 0;
}

/* Events slow the host down, so the whole is timed in a run without them. */
static void profile(const workload *work, int depth) {
    const training_plan plan = {.rounds = rounds_or(20), .depth = depth};
    const timed_run plain = time_training(work, plan);
    const gpu_tuning usual = gpu_tuning_override;
    gpu_tuning_override.trees_at_once = 1; /* kernels that overlap would be timed twice */
    launches_start();
    const timed_run run = train_timed(work, plan);
    const kernel_time *kernels = launches_stop();
    gpu_tuning_override = usual;
    const needed_bytes moved = traffic_of(work, run.model, depth);
    gbt_model_free(run.model);
    printf("\n%s, depth %d, %ld rounds\n", work->kind->name, depth, run.rounds);
    printf("%-26s %8s %10s %10s %10s %8s %8s\n", "kernel", "launches", "ms in all", "us each", "MB",
           "GB/s", "of peak");
    for (const kernel_time *each = kernels; each->launches; each++) {
        printf("%-26s %8ld %10.3f %10.1f", each->name, each->launches, 1e3 * each->seconds,
               1e6 * each->seconds / (double)each->launches);
        print_bandwidth(bytes_of(each->name, &moved), each->seconds);
    }
    const double seconds = plain.round_seconds * (double)run.rounds;
    printf("%-26s %8s %10.3f %10s", "boosting, by the clock", "", 1e3 * seconds, "");
    print_bandwidth(moved.histogram + moved.route + moved.search + moved.rows, seconds);
}

static void profile_depths(const workload *work) {
    for (int d = 0; d < options.depth_count; d++)
        profile(work, options.depths[d]);
}

void print_kernels(void) {
    warm_up(options.device);
    printf("The peak of cuda:0 is %.0f GB/s. MB counts only the bytes that the trees need.\n",
           1e-9 * peak_bandwidth());
    for_each_workload(profile_depths);
}
