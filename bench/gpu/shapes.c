/* Generates rows in the shapes of four well-known data sets. */
#include <math.h>
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/parallel.h"
#include "base/portable.h"
#include "bench.h"

const shape shapes[SHAPES] = {
    {"tall", "binary:logistic", 10500000, 28, 0, 2, {0.9, 1.5}},
    {"regression", "reg:squarederror", 464000, 90, 0, 0, {0.2, 0.5}},
    {"wide", "binary:logistic", 400000, 2000, 0, 2, {1.6, 7}},
    {"one-hot", "multi:softprob", 465000, 54, 44, 7, {0.6, 1.3}},
};

enum { TASK_ROWS = 4096 };

typedef struct generating {
    const shape *kind;
    int64_t rows;
    float *values, *labels;
} generating;

/* In [-1, 1), as a function of its place. */
static float noise(int64_t place) {
    return (float)(XXH3_64bits(&place, sizeof place) >> 40) * 0x1p-23F - 1;
}

/* The label follows main effects and products of neighbouring columns, fading with their index. */
static void generate(void *context, int64_t task, int thread) {
    (void)thread;
    const generating *self = context;
    const shape *kind = self->kind;
    const int64_t numeric = kind->columns - kind->flags;
    for (int64_t row = task * TASK_ROWS; row < min_i64(self->rows, (task + 1) * TASK_ROWS); row++) {
        float *x = self->values + row * kind->columns, signal = noise(-1 - row);
        for (int64_t c = 0; c < numeric; c++)
            x[c] = noise(row * kind->columns + c);
        for (int64_t c = 1; c < numeric && c < 64; c++)
            signal += (c % 2 ? x[c] * x[c - 1] : fabsf(x[c]) - 0.5F) * 8 / (float)(4 + c);
        if (kind->flags) {
            float skewed = noise(row * kind->columns + numeric);
            int64_t flag = (int64_t)(skewed * skewed * (float)(kind->flags - 1));
            x[numeric + flag] = 1;
            signal += noise(flag);
        }
        self->labels[row] = kind->classes == 2 ? (float)(signal > 0)
                            : kind->classes    ? (float)((int)(signal + 64) % kind->classes)
                                               : signal;
    }
}

workload workload_make(const shape *kind, double scale) {
    const int64_t rows = llround(fmax((double)kind->rows * scale, 100));
    generating made = {kind, rows, allocate(rows * kind->columns, sizeof(float)),
                       allocate(rows, sizeof(float))};
    parallel_for(parallel_threads(0), divide_up(rows, TASK_ROWS), generate, &made);
    workload self = {
        .kind = kind,
        .arrays = {.features = {.rows = rows, .columns = kind->columns, .values = made.values},
                   .labels = made.labels}};
    check(gbt_dataset_borrow(&self.arrays, &self.data));
    return self;
}

void workload_free(workload *self) {
    gbt_dataset_free(self->data);
    free((void *)self->arrays.features.values);
    free((void *)self->arrays.labels);
}
