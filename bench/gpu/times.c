/* Times whole trainings, binning and prediction. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "bench.h"

enum { FULL_ROUNDS = 500 };

/* A target holds only for the sizes that it was set for. */
static void print_target(double target, bool applies) {
    if (applies && target > 0 && options.scale == 1)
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
    print_target(target, applies);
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
    warm_up(options.device);
    printf("%-10s %9s x %-5s %5s %6s %8s %8s %7s  %s\n", "shape", "rows", "cols", "depth", "rounds",
           "bin s", "boost s", "target", "model");
    for_each_workload(time_depths);
    if (is_chosen(&shapes[0]))
        time_the_rest();
}
