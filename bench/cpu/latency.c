/* Prints the seconds of a call that predicts a few rows on one thread, by an engine's fastest entry
 * point for them. The calls go through a file of floats, so that each has other rows.
 * usage: gbt-latency ROWS COLUMNS BATCH gbt|xgboost|lightgbm MODEL LIBRARY */
#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <gbt/gbt.h>

#include "base/clock.h"

enum { MOST_VALUES = 1 << 20, MOST_RESULTS = 1 << 16, TRIES = 4 };

static float all_rows[MOST_VALUES], rows[MOST_VALUES];
static int columns, batch;
static void *library;

#define NEED(condition) ((condition) ? (void)0 : fail(#condition))

static void fail(const char *condition) {
    fprintf(stderr, "gbt-latency: not so: %s\n", condition);
    exit(1);
}

static void *symbol(const char *name) {
    void *found = dlsym(library, name);
    if (!found)
        fail(dlerror());
    return found;
}

/* The peers' function of that name and those parameters. Each returns 0 for success. */
#define PEER(name, ...) ((int (*)(__VA_ARGS__))symbol(#name))

/* Evaluates `call`, which returns 0, on one batch after another in `rows`. */
#define PRINT_TIME(call)                                                                           \
    do {                                                                                           \
        double best = INFINITY;                                                                    \
        for (int try = 0; try < TRIES; try++) {                                                    \
            const double start = clock_seconds();                                                  \
            for (size_t at = 0, size = (size_t)batch * columns; at < batches; at++) {              \
                memcpy(rows, all_rows + at * size, size * sizeof(float));                          \
                NEED((call) == 0);                                                                 \
            }                                                                                      \
            best = fmin(best, clock_seconds() - start);                                            \
        }                                                                                          \
        printf("%g\n", best / (double)batches);                                                    \
    } while (0)

static void time_gbt(const char *path, size_t batches) {
    static float results[MOST_RESULTS];
    gbt_model *booster;
    gbt_params *options;
    NEED(gbt_model_load(path, &booster) == GBT_OK && gbt_params_create(&options) == GBT_OK);
    NEED(gbt_params_set(options, "nthread", "1") == GBT_OK);
    const gbt_matrix given = {.rows = batch, .columns = columns, .values = rows};
    PRINT_TIME(gbt_predict(booster, options, &given, results, MOST_RESULTS));
    gbt_params_free(options);
    gbt_model_free(booster);
}

/* In place, with one proxy matrix for all calls. */
static void time_xgboost(const char *path, size_t batches) {
    void *booster, *proxy;
    NEED(!PEER(XGBoosterCreate, void *, uint64_t, void **)(NULL, 0, &booster));
    NEED(!PEER(XGBoosterLoadModel, void *, const char *)(booster, path));
    NEED(!PEER(XGBoosterSetParam, void *, const char *, const char *)(booster, "nthread", "1"));
    NEED(!PEER(XGProxyDMatrixCreate, void **)(&proxy));
    char array[128];
    (void)snprintf(array, sizeof array,
                   "{\"data\":[%zu,true],\"shape\":[%d,%d],\"typestr\":\"<f4\",\"version\":3}",
                   (size_t)rows, batch, columns);
    const char *config = "{\"type\":0,\"iteration_begin\":0,\"iteration_end\":0,"
                         "\"strict_shape\":false,\"missing\":NaN}";
    int (*predict)(void *, const char *, const char *, void *, const uint64_t **, uint64_t *,
                   const float **) = symbol("XGBoosterPredictFromDense");
    const uint64_t *shape;
    uint64_t dimensions;
    const float *results;
    PRINT_TIME(predict(booster, array, config, proxy, &shape, &dimensions, &results));
}

/* Its zeros ask for floats, and for values from all rounds. */
static void time_lightgbm(const char *path, size_t batches) {
    static double results[MOST_RESULTS];
    void *booster, *fast;
    int rounds;
    int64_t count;
    NEED(!PEER(LGBM_BoosterCreateFromModelfile, const char *, int *, void **)(path, &rounds,
                                                                              &booster));
    NEED(!PEER(LGBM_BoosterPredictForMatSingleRowFastInit, void *, int, int, int, int, int32_t,
               const char *, void **)(booster, 0, 0, 0, 0, columns, "num_threads=1", &fast));
    int (*one)(void *, const void *, int64_t *, double *) =
        symbol("LGBM_BoosterPredictForMatSingleRowFast");
    int (*many)(void *, const void *, int, int32_t, int32_t, int, int, int, int, const char *,
                int64_t *, double *) = symbol("LGBM_BoosterPredictForMat");
    PRINT_TIME(batch == 1 ? one(fast, rows, &count, results)
                          : many(booster, rows, 0, batch, columns, 1, 0, 0, 0, "num_threads=1",
                                 &count, results));
}

int main(int argc, char **argv) {
    NEED(argc == 7);
    columns = (int)strtol(argv[2], NULL, 10);
    batch = (int)strtol(argv[3], NULL, 10);
    FILE *file = fopen(argv[1], "rbe");
    NEED(file && columns > 0 && batch > 0);
    const size_t batches = fread(all_rows, sizeof(float), MOST_VALUES, file) / columns / batch;
    NEED(fclose(file) == 0 && batches > 0);
    if (strcmp(argv[4], "gbt") == 0) {
        time_gbt(argv[5], batches);
        return 0;
    }
    library = dlopen(argv[6], RTLD_NOW);
    if (!library)
        fail(dlerror());
    (strcmp(argv[4], "xgboost") == 0 ? time_xgboost : time_lightgbm)(argv[5], batches);
    return 0;
}
