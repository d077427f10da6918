/* Tries each size of the tuning table by itself, and then the best of each together. */
#include <math.h>

#include "bench.h"
#include "gpu/runtime/device.h"

/* A shape at a depth: one column of the table. */
typedef struct trial {
    const workload *work;
    training_plan plan;
    timed_run usual;
} trial;

typedef struct sweep {
    workload works[SHAPES];
    gbt_dataset *bins[SHAPES];
    trial trials[SHAPES * DEPTHS];
    int work_count, trial_count;
    int differences;
} sweep;

/* Binned once, so that each of the many trainings starts at once. */
static void add_shape(sweep *self, const shape *kind) {
    workload *work = &self->works[self->work_count];
    gbt_dataset **bins = &self->bins[self->work_count++];
    *work = workload_make(kind, options.scale);
    check(gbt_dataset_bin(work->data, options.params, bins));
    for (int d = 0; d < options.depth_count; d++) {
        trial *added = &self->trials[self->trial_count++];
        *added =
            (trial){.work = work,
                    .plan = {.rounds = rounds_or(20), .depth = options.depths[d], .data = *bins}};
        added->usual = time_training(work, added->plan);
    }
}

static void print_heading(const sweep *self) {
    printf("%-29s", "depth");
    for (int t = 0; t < self->trial_count; t++)
        printf(" %4.4s %2d", self->trials[t].work->kind->name, self->trials[t].plan.depth);
    printf(" %7s\n%-29s", "mean", "ms a round, as it is");
    for (int t = 0; t < self->trial_count; t++)
        printf(" %7.3f", 1e3 * self->trials[t].usual.round_seconds);
    printf("\nThe other lines are times over those. A ! marks a model that changed.\n");
}

/* Prints a line for the present overrides, and returns the geometric mean of its ratios. */
static double try_sizes(sweep *self, const char *title) {
    double logs = 0;
    printf("%-29s", title);
    for (const trial *each = self->trials; each < self->trials + self->trial_count; each++) {
        const timed_run run = time_training(each->work, each->plan);
        const bool differs = run.rounds == each->usual.rounds && run.hash != each->usual.hash;
        const double ratio = run.round_seconds / each->usual.round_seconds;
        printf("%c%7.2f", differs ? '!' : ' ', ratio);
        self->differences += differs;
        logs += log(ratio);
    }
    const double mean = exp(logs / self->trial_count);
    printf(" %7.2f\n", mean);
    return mean;
}

/* Returns the best value; another than `usual` must gain more than noise would. */
static int sweep_size(sweep *self, const tuned_size *size, int usual) {
    int *field = tuned_field(&gpu_tuning_override, size), best = usual;
    const int given = *field;
    double least = 0.98;
    for (int value = size->least; value <= size->most; value *= 2) {
        if (value == usual)
            continue;
        char title[64];
        (void)snprintf(title, sizeof title, "%s=%d (now %d)", size->name, value, usual);
        *field = value;
        const double mean = try_sizes(self, title);
        best = mean < least ? value : best;
        least = fmin(least, mean);
    }
    *field = given;
    return best;
}

static gpu_tuning present_tuning(void) {
    gpu device;
    check(gpu_open(&device, 0));
    const gpu_tuning tuning = device.tuning;
    gpu_close(&device);
    return tuning;
}

void sweep_sizes(void) {
    sweep self = {0};
    warm_up(options.device);
    for (const shape *kind = shapes; kind < shapes + SHAPES; kind++)
        if (is_chosen(kind))
            add_shape(&self, kind);
    print_heading(&self);
    (void)try_sizes(&self, "as it is, again");
    gpu_tuning best = present_tuning();
    for (const tuned_size *size = tuned_sizes; size < tuned_sizes + TUNED_SIZES; size++)
        *tuned_field(&best, size) = sweep_size(&self, size, *tuned_field(&best, size));
    gpu_tuning_override = best;
    (void)try_sizes(&self, "the best of each");
    for (const tuned_size *size = tuned_sizes; size < tuned_sizes + TUNED_SIZES; size++)
        printf("%s=%d%c", size->name, *tuned_field(&best, size),
               size + 1 < tuned_sizes + TUNED_SIZES ? ' ' : '\n');
    for (int w = 0; w < self.work_count; w++) {
        gbt_dataset_free(self.bins[w]);
        workload_free(&self.works[w]);
    }
    if (self.differences > 0)
        give_up("a size changed a model");
}
