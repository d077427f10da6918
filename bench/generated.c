/* Times training and prediction on generated data, through the public API.
 *
 *     gbt-bench [scale=SHARE_OF_THE_ROWS] [KEY=VALUE ...]
 *
 * Each line ends with a hash of the model, which is the same on every device. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "gbt/gbt.h"

typedef struct shape {
    const char *name, *objective;
    int64_t rows, columns;
    int64_t flags; /* the last columns, of which each row has one set */
    int classes;
} shape;

static const shape shapes[] = {
    {"tall", "binary:logistic", 10500000, 28, 0, 2},
    {"regression", "reg:squarederror", 464000, 90, 0, 0},
    {"wide", "binary:logistic", 400000, 2000, 0, 2},
    {"one-hot", "multi:softprob", 465000, 54, 44, 7},
};

static void check(gbt_status status) {
    if (status != GBT_OK) {
        fprintf(stderr, "gbt-bench: %s\n", gbt_last_error());
        exit(1);
    }
}

static void *allocate(int64_t count, size_t size) {
    void *block = calloc((size_t)count, size);
    if (!block) {
        fprintf(stderr, "gbt-bench: out of memory; lower scale\n");
        exit(1);
    }
    return block;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* In [-1, 1), as a function of its place. */
static float noise(int64_t place) {
    return (float)(XXH3_64bits(&place, sizeof place) >> 40) * 0x1p-23F - 1;
}

/* The label follows main effects and products of neighbouring columns, fading with their index. */
static void generate(const shape *kind, int64_t rows, float *values, float *labels) {
    int64_t numeric = kind->columns - kind->flags;
    for (int64_t row = 0; row < rows; row++) {
        float *x = values + row * kind->columns, signal = noise(-1 - row);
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
        labels[row] = kind->classes ? (float)((int)(signal + 64) % kind->classes) : signal;
    }
}

static void time_training(const shape *kind, const gbt_matrix *rows, const gbt_training *training,
                          const char *depth) {
    gbt_model *model;
    gbt_training_summary summary;
    check(gbt_train(training, &model, &summary));
    int64_t count = rows->rows * (kind->classes > 2 ? kind->classes : 1), size;
    float *predictions = allocate(count, sizeof(float));
    double started = now();
    check(gbt_predict(model, training->params, rows, predictions, count));
    double predicting = now() - started;
    check(gbt_model_to_json(model, NULL, 0, &size));
    char *text = allocate(size, 1);
    check(gbt_model_to_json(model, text, size, &size));
    printf("%-10s %9lld x %-5lld %5s %6lld %8.3f %8.3f %8.3f  %016llx\n", kind->name,
           (long long)rows->rows, (long long)rows->columns, depth, (long long)summary.rounds,
           summary.bin_seconds, summary.boost_seconds, predicting,
           (unsigned long long)XXH3_64bits(text, (size_t)size));
    fflush(stdout);
    free(text);
    free(predictions);
    gbt_model_free(model);
}

static void time_shape(const shape *kind, double scale, gbt_params *params) {
    static const char *const depths[] = {"6", "10"};
    int64_t rows = llround(fmax((double)kind->rows * scale, 100));
    float *values = allocate(rows * kind->columns, sizeof(float));
    float *labels = allocate(rows, sizeof(float));
    generate(kind, rows, values, labels);
    const gbt_arrays arrays = {
        .features = {.rows = rows, .columns = kind->columns, .values = values}, .labels = labels};
    gbt_dataset *data;
    check(gbt_dataset_create(&arrays, &data));
    check(gbt_params_set(params, "objective", kind->objective));
    for (int d = 0; d < 2; d++) {
        check(gbt_params_set(params, "max_depth", depths[d]));
        time_training(kind, &arrays.features, &(gbt_training){.params = params, .data = data},
                      depths[d]);
    }
    gbt_dataset_free(data);
    free(values);
    free(labels);
}

int main(int argc, char **argv) {
    gbt_params *params;
    double scale = 1;
    check(gbt_params_create(&params));
    check(gbt_params_set(params, "num_round", "500"));
    check(gbt_params_set(params, "eta", "0.1"));
    for (int i = 1; i < argc; i++) {
        char *value = strchr(argv[i], '=');
        if (value)
            *value++ = '\0';
        if (value && strcmp(argv[i], "scale") == 0)
            scale = strtod(value, NULL);
        else if (value)
            check(gbt_params_set(params, argv[i], value));
        if (!value || !(scale > 0 && scale <= 100)) {
            fprintf(stderr, "usage: gbt-bench [scale=SHARE_OF_THE_ROWS] [KEY=VALUE ...]\n");
            return 2;
        }
    }
    printf("%-10s %9s x %-5s %5s %6s %8s %8s %8s  %s\n", "shape", "rows", "cols", "depth", "rounds",
           "bin s", "boost s", "pred. s", "model");
    for (size_t s = 0; s < sizeof shapes / sizeof shapes[0]; s++)
        time_shape(&shapes[s], scale, params);
    gbt_params_free(params);
    return 0;
}
