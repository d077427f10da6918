/* The GPU benchmark's command line. docs/internals/gpu-testing.md describes its parts. */
#include <stdlib.h>
#include <string.h>

#include "base/portable.h"
#include "bench.h"
#include "gpu/runtime/tuning.h"

static const char usage[] =
    "usage: gbt-bench PART [KEY=VALUE ...]\n"
    "parts:\n"
    "  machine  describes the machine, and fails if it has no GPU\n"
    "  same     compares a few rounds with the CPU's\n"
    "  times    times training, binning and prediction, beside their targets\n"
    "  kernels  times each kernel, and gives the share of memory bandwidth\n"
    "  gpus     times training on 1, 2, 4 and all GPUs\n"
    "  threads  times training on the CPU, from one thread to all\n"
    "  sweep    tries every value of each size in the tuning table\n"
    "  race     times XGBoost too; needs xgboost=PATH/libxgboost.so\n"
    "keys:\n"
    "  shape=tall,regression,wide,one-hot,ranking,sparse,categories,validated\n"
    "  scale=SHARE_OF_THE_ROWS  max_depth=N  num_round=N  seconds=LIMIT_OF_EACH_TRAINING\n"
    "  any size of the tuning table  any other key of gbt";

static const struct {
    const char *name;
    void (*run)(void);
} parts[] = {{"machine", describe_machine}, {"same", compare_with_cpu}, {"times", print_times},
             {"kernels", print_kernels},    {"gpus", scale_gpus},       {"threads", scale_threads},
             {"sweep", sweep_sizes},        {"race", race_xgboost}};

bench_options options = {.scale = 1,
                         .seconds = 60,
                         .depths = {6, 10},
                         .depth_count = DEPTHS,
                         .shapes = (1U << SHAPES) - 1,
                         .device = "cuda"};

void give_up(const char *reason) {
    (void)fprintf(stderr, "gbt-bench: %s\n", reason);
    exit(EXIT_FAILURE);
}

void check(gbt_status status) {
    if (status != GBT_OK)
        give_up(gbt_last_error());
}

void check_cuda(cudaError_t error) {
    if (error != cudaSuccess)
        give_up(cudaGetErrorString(error));
}

void *allocate(int64_t count, size_t size) {
    void *block = calloc((size_t)count, size);
    if (!block)
        give_up("out of memory; lower scale");
    return block;
}

bool is_chosen(const shape *kind) {
    return options.shapes >> (kind - shapes) & 1;
}

static void choose_shapes(char *names) {
    options.shapes = 0;
    while (names) {
        const char *name = strsep(&names, ",");
        int kind = 0;
        while (kind < SHAPES && strcmp(name, shapes[kind].name) != 0)
            kind++;
        if (kind == SHAPES)
            give_up(usage);
        options.shapes |= 1U << kind;
    }
}

static double number(const char *key, const char *text, double least, double most) {
    char *end, reason[200];
    const double value = strtod(text, &end);
    (void)snprintf(reason, sizeof reason, "%s takes a number from %g to %g", key, least, most);
    if (end == text || *end || !(value >= least && value <= most))
        give_up(reason);
    return value;
}

static bool set_size(const char *key, const char *text) {
    for (const tuned_size *size = tuned_sizes; size < tuned_sizes + TUNED_SIZES; size++) {
        if (strcmp(key, size->name) != 0)
            continue;
        const int value = (int)number(key, text, size->least, size->most);
        if (value % size->least != 0 || __builtin_popcount((unsigned)(value / size->least)) != 1)
            give_up("a size is its least value, doubled any number of times");
        *tuned_field(&gpu_tuning_override, size) = value;
        return true;
    }
    return false;
}

static void set_option(const char *key, char *value) {
    if (strcmp(key, "scale") == 0) {
        options.scale = number(key, value, 1e-9, 100);
    } else if (strcmp(key, "seconds") == 0) {
        options.seconds = number(key, value, 1e-3, 1e6);
    } else if (strcmp(key, "num_round") == 0) {
        options.rounds = (int)number(key, value, 1, 1e6);
    } else if (strcmp(key, "max_depth") == 0) {
        options.depths[0] = (int)number(key, value, 1, 30);
        options.depth_count = 1;
    } else if (strcmp(key, "shape") == 0) {
        choose_shapes(value);
    } else if (strcmp(key, "nthread") == 0) {
        options.threads = (int)number(key, value, 0, 4096);
    } else if (strcmp(key, "xgboost") == 0) {
        options.xgboost = value;
    } else if (strcmp(key, "device") == 0) {
        options.device = value;
    } else if (!set_size(key, value)) {
        check(gbt_params_set(options.params, key, value));
    }
}

int main(int argc, char **argv) {
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    check(gbt_params_create(&options.params));
    check(gbt_params_set(options.params, "eta", "0.1"));
    for (int i = 2; i < argc; i++) {
        char *value = strchr(argv[i], '=');
        if (!value)
            give_up(usage);
        *value = '\0';
        set_option(argv[i], value + 1);
    }
    size_t part = 0;
    while (part < COUNT_OF(parts) && (argc < 2 || strcmp(argv[1], parts[part].name) != 0))
        part++;
    if (part == COUNT_OF(parts))
        give_up(usage);
    parts[part].run();
    gbt_params_free(options.params);
    return 0;
}
