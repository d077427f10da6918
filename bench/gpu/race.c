/* Trains XGBoost on the same rows and device, through the C API of its shared library. */
#include <dlfcn.h>
#include <string.h>

#include "base/clock.h"
#include "bench.h"

static struct {
    void (*version)(int *major, int *minor, int *patch);
    const char *(*last_error)(void);
    int (*make_matrix)(const char *array, const char *config, void **matrix);
    int (*set_info)(void *matrix, const char *field, const char *array);
    int (*free_matrix)(void *matrix);
    int (*make_booster)(void *const *matrices, uint64_t count, void **booster);
    int (*set)(void *booster, const char *key, const char *value);
    int (*boost)(void *booster, int round, void *matrix);
    int (*configuration)(void *booster, uint64_t *length, const char **json);
    int (*free_booster)(void *booster);
} xgboost;

static void load_xgboost(void) {
    if (!options.xgboost)
        give_up("the race needs xgboost=PATH/libxgboost.so");
    void *library = dlopen(options.xgboost, RTLD_NOW);
    if (!library)
        give_up(dlerror());
    const struct {
        void *place;
        const char *name;
    } symbols[] = {{&xgboost.version, "XGBoostVersion"},
                   {&xgboost.last_error, "XGBGetLastError"},
                   {&xgboost.make_matrix, "XGDMatrixCreateFromDense"},
                   {&xgboost.set_info, "XGDMatrixSetInfoFromInterface"},
                   {&xgboost.free_matrix, "XGDMatrixFree"},
                   {&xgboost.make_booster, "XGBoosterCreate"},
                   {&xgboost.set, "XGBoosterSetParam"},
                   {&xgboost.boost, "XGBoosterUpdateOneIter"},
                   {&xgboost.configuration, "XGBoosterSaveJsonConfig"},
                   {&xgboost.free_booster, "XGBoosterFree"}};
    for (size_t i = 0; i < sizeof symbols / sizeof symbols[0]; i++) {
        void *found = dlsym(library, symbols[i].name);
        if (!found)
            give_up(dlerror());
        memcpy(symbols[i].place, &found, sizeof found);
    }
}

static void check_xgboost(int status) {
    if (status != 0)
        give_up(xgboost.last_error());
}

typedef struct array_interface {
    char json[200];
} array_interface;

static array_interface describe(const float *values, int64_t rows, int64_t columns) {
    array_interface array;
    (void)snprintf(
        array.json, sizeof array.json,
        "{\"data\": [%lu, true], \"shape\": [%ld, %ld], \"typestr\": \"<f4\", \"version\": 3}",
        (uintptr_t)values, rows, columns);
    return array;
}

static void set_number(void *booster, const char *key, int value) {
    char text[16];
    (void)snprintf(text, sizeof text, "%d", value);
    check_xgboost(xgboost.set(booster, key, text));
}

/* Without a GPU, XGBoost warns and goes on with the CPU. */
static void check_device(void *booster) {
    uint64_t length;
    const char *json;
    check_xgboost(xgboost.configuration(booster, &length, &json));
    if (strcmp(options.device, "cpu") != 0 && !strstr(json, "\"device\":\"cuda"))
        give_up("this XGBoost didn't use the GPU");
}

/* Its first round makes the cuts and the bins, so only the others are timed. */
static timed_run time_xgboost(const shape *kind, void *matrix, training_plan plan) {
    void *booster;
    check_xgboost(xgboost.make_booster(&matrix, 1, &booster));
    check_xgboost(xgboost.set(booster, "device", options.device));
    check_xgboost(xgboost.set(booster, "tree_method", "hist"));
    check_xgboost(xgboost.set(booster, "objective", kind->objective));
    check_xgboost(xgboost.set(booster, "eta", "0.1"));
    set_number(booster, "max_depth", plan.depth);
    if (kind->classes > 2)
        set_number(booster, "num_class", kind->classes);
    check_xgboost(xgboost.boost(booster, 0, matrix));
    check_device(booster);
    const double started = clock_seconds();
    int rounds = 1;
    do
        check_xgboost(xgboost.boost(booster, rounds++, matrix));
    while (rounds < plan.rounds && clock_seconds() - started < options.seconds);
    const timed_run run = {.rounds = rounds,
                           .round_seconds = (clock_seconds() - started) / (rounds - 1)};
    check_xgboost(xgboost.free_booster(booster));
    return run;
}

static void race_on(const workload *work) {
    const gbt_matrix *rows = &work->arrays.features;
    void *matrix;
    if (work->kind->targets[0] == 0)
        give_up("the race is for shape=tall,regression,wide,one-hot");
    check_xgboost(xgboost.make_matrix(describe(rows->values, rows->rows, rows->columns).json,
                                      "{\"missing\": NaN, \"nthread\": 0}", &matrix));
    check_xgboost(
        xgboost.set_info(matrix, "label", describe(work->arrays.labels, rows->rows, 1).json));
    for (int d = 0; d < options.depth_count; d++) {
        training_plan plan = {.rounds = rounds_or(500), .depth = options.depths[d]};
        const timed_run peer = time_xgboost(work->kind, matrix, plan);
        plan.rounds = (int)peer.rounds;
        const timed_run own = time_training(work, plan);
        printf("%-10s %5d %6ld %10.3f %10.3f %7.2f\n", work->kind->name, plan.depth, own.rounds,
               1e3 * own.round_seconds, 1e3 * peer.round_seconds,
               peer.round_seconds / own.round_seconds);
    }
    check_xgboost(xgboost.free_matrix(matrix));
}

void race_xgboost(void) {
    int major, minor, patch;
    load_xgboost();
    warm_up(options.device);
    xgboost.version(&major, &minor, &patch);
    printf("Milliseconds a round, after the first, against XGBoost %d.%d.%d\n", major, minor,
           patch);
    printf("%-10s %5s %6s %10s %10s %7s\n", "shape", "depth", "rounds", "gbt", "XGBoost", "ratio");
    for_each_workload(race_on);
}
