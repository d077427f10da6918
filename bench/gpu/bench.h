/* What the parts of the GPU benchmark share. Every failure ends the program with a message. */
#ifndef GBT_BENCH_GPU_BENCH_H
#define GBT_BENCH_GPU_BENCH_H

#include <cuda_runtime_api.h>
#include <stdio.h>

#include "gbt/gbt.h"

enum { SHAPES = 8, DEPTHS = 2 };

typedef struct shape {
    const char *name, *objective;
    int64_t rows, columns;
    int classes;            /* or grades of relevance; 0 for regression */
    double targets[DEPTHS]; /* seconds for 500 rounds on an H100, at the default depths; or 0 */
    int64_t flags;          /* the last columns, of which each row has one set */
    int64_t categorical;    /* the last columns, with 10, 100, 1000 and more categories */
    int64_t entries;        /* of each row, if the rows are sparse */
    int64_t query_rows;
    const char *metric; /* or NULL; it is scored in every round, on a quarter as many other rows */
} shape;

extern const shape shapes[SHAPES];

/* A shape's generated rows, in host memory. */
typedef struct workload {
    const shape *kind;
    gbt_arrays arrays;
    gbt_dataset *data;  /* borrows them */
    gbt_dataset *valid; /* if the shape has a metric */
} workload;

/* Of all columns together, at the default max_bin. */
int64_t most_bins(const shape *kind);

workload workload_make(const shape *kind, double scale);
void workload_free(workload *self);

/* Makes the rows of each chosen shape in turn. */
void for_each_workload(void (*visit)(const workload *work));

typedef struct bench_options {
    double scale;   /* the share of each shape's rows */
    double seconds; /* after which a training stops early */
    int rounds;     /* 0 for each part's own number */
    int depths[DEPTHS], depth_count;
    int threads;         /* 0 for all */
    unsigned shapes;     /* a bit for each that is chosen */
    const char *xgboost; /* the path of libxgboost.so */
    const char *device;
    gbt_params *params; /* with the other keys */
} bench_options;

extern bench_options options;

bool is_chosen(const shape *kind);

static inline int rounds_or(int usual) {
    return options.rounds ? options.rounds : usual;
}

typedef struct training_plan {
    int rounds, depth;
    int leaves;              /* 0 to grow depth-wise */
    const gbt_dataset *data; /* NULL for the workload's own */
    const char *device;      /* NULL for the options' */
    int threads;             /* 0 for the options' */
    bool whole;              /* it doesn't stop early, as its model is to be compared */
} training_plan;

typedef struct timed_run {
    gbt_model *model; /* the caller's */
    int64_t rounds;
    double bin_seconds, boost_seconds;
    double round_seconds; /* the mean, without the first round if there are more */
    uint64_t hash;        /* of the model's file and all scores */
} timed_run;

timed_run train_timed(const workload *work, training_plan plan);
/* Likewise, but frees the model. */
timed_run time_training(const workload *work, training_plan plan);

/* The first training on a device pays for starting the driver and loading the kernels. */
void warm_up(const char *device);

int count_gpus(void);

void check(gbt_status status);
void check_cuda(cudaError_t error);
void *allocate(int64_t count, size_t size); /* zeroed */
_Noreturn void give_up(const char *reason);

/* The parts. Those that compare models give up if two differ. */
void describe_machine(void);
void compare_with_cpu(void);
void print_times(void);
void print_kernels(void);
void scale_gpus(void);
void scale_threads(void);
void sweep_sizes(void);
void race_xgboost(void);

#endif
