/* Times whole trainings, binning and prediction, and compares models with the CPU's. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "bench.h"

enum { FULL_ROUNDS = 500 };

void compare_with_cpu(void) {
    int differences = 0;
    options.seconds = INFINITY; /* both must have the same rounds */
    for (const shape *kind = shapes; kind < shapes + SHAPES; kind++) {
        if (!is_chosen(kind))
            continue;
        workload work = workload_make(kind, options.scale);
        training_plan plan = {.rounds = rounds_or(2),
                              .depth = options.depths[options.depth_count - 1]};
        const timed_run own = time_training(&work, plan);
        plan.device = "cpu";
        const bool same = time_training(&work, plan).hash == own.hash;
        printf("%-10s depth %d, %d rounds: %s\n", kind->name, plan.depth, plan.rounds,
               same ? "the CPU's model" : "ANOTHER MODEL than the CPU's");
        differences += !same;
        workload_free(&work);
    }
    if (differences > 0)
        give_up("models differ");
}

/* A target holds only for the sizes that it was set for. */
static void print_target(double target, bool applies) {
    if (applies && options.scale == 1)
        printf(" %7.1f", target);
    else
        printf(" %7s", "-");
}

static void time_depths(const workload *work) {
    const gbt_matrix *rows = &work->arrays.features;
    for (int d = 0; d < options.depth_count; d++) {
        const timed_run run = time_training(
            work, (training_plan){.rounds = rounds_or(FULL_ROUNDS), .depth = options.depths[d]});
        printf("%-10s %9ld x %-5ld %5d %6ld %8.3f %8.3f", work->kind->name, rows->rows,
               rows->columns, options.depths[d], run.rounds, run.bin_seconds, run.boost_seconds);
        print_target(work->kind->targets[d],
                     options.depth_count == DEPTHS && run.rounds == FULL_ROUNDS);
        printf("  %016lx\n", run.hash);
    }
}

static void print_figure(const char *what, double value, double target, bool applies) {
    printf("%-58s %8.3f", what, value);
    print_target(target, applies && target > 0);
    printf("\n");
}

static void time_leaf_wise(const workload *work) {
    const int rounds = rounds_or(FULL_ROUNDS);
    const timed_run level = time_training(work, (training_plan){.rounds = rounds, .depth = 8});
    const timed_run leaf = time_training(work, (training_plan){.rounds = rounds, .leaves = 255});
    print_figure("a round at depth 8, ms", 1e3 * level.round_seconds, 0, false);
    print_figure("a round with 255 leaves, over one at depth 8",
                 leaf.round_seconds / level.round_seconds, 1.5, true);
}

static double time_prediction(const gbt_model *model, const gbt_matrix *rows, float *result) {
    const double started = clock_seconds();
    check(gbt_predict(model, options.params, rows, result, rows->rows));
    return clock_seconds() - started;
}

/* The first prediction also lays the trees out, so the one from device memory comes second. */
static void time_resident(const workload *work) {
    gbt_arrays resident = work->arrays;
    gbt_matrix *rows = &resident.features;
    const size_t column = (size_t)rows->rows * sizeof(float), all = column * (size_t)rows->columns;
    void *values, *result;
    float *expected = allocate(rows->rows, sizeof(float)),
          *fetched = allocate(rows->rows, sizeof(float));
    check_cuda(cudaMalloc(&values, all));
    check_cuda(cudaMalloc(&result, column));
    check_cuda(cudaMemcpyAsync(values, rows->values, all, cudaMemcpyHostToDevice, NULL));
    rows->values = values;
    rows->on_device = true;
    gbt_dataset *data;
    check(gbt_dataset_borrow(&resident, &data));
    const timed_run run = train_timed(work, (training_plan){.rounds = rounds_or(FULL_ROUNDS),
                                                            .depth = options.depths[0],
                                                            .data = data});
    print_figure("cuts and binning, from device memory, s", run.bin_seconds, 0, false);
    printf("prediction through %ld trees of depth %d:\n", run.rounds, options.depths[0]);
    print_figure("  from and to host memory, s",
                 time_prediction(run.model, &work->arrays.features, expected), 0, false);
    print_figure("  from and to device memory, s", time_prediction(run.model, rows, result), 0.1,
                 run.rounds == FULL_ROUNDS && options.depths[0] == 6);
    check_cuda(cudaMemcpyAsync(fetched, result, column, cudaMemcpyDeviceToHost, NULL));
    if (memcmp((void *)fetched, (void *)expected, column) != 0)
        give_up("the two predictions differ");
    gbt_model_free(run.model);
    gbt_dataset_free(data);
    check_cuda(cudaFree(values));
    check_cuda(cudaFree(result));
    free(expected);
    free(fetched);
}

static void time_the_rest(void) {
    workload work = workload_make(&shapes[0], options.scale);
    printf("\n%-58s %8s %7s\n", work.kind->name, "", "target");
    print_figure(
        "upload, cuts and binning, from host memory, s",
        time_training(&work, (training_plan){.rounds = 1, .depth = options.depths[0]}).bin_seconds,
        0.3, true);
    time_resident(&work);
    time_leaf_wise(&work);
    workload_free(&work);
}

void print_times(void) {
    printf("%-10s %9s x %-5s %5s %6s %8s %8s %7s  %s\n", "shape", "rows", "cols", "depth", "rounds",
           "bin s", "boost s", "target", "model");
    for (const shape *kind = shapes; kind < shapes + SHAPES; kind++) {
        if (!is_chosen(kind))
            continue;
        workload work = workload_make(kind, options.scale);
        time_depths(&work);
        workload_free(&work);
    }
    if (is_chosen(&shapes[0]))
        time_the_rest();
}
