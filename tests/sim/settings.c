/* The simulator's defaults, and the environment variables that replace them. */
#include <stdlib.h>

#include "base/portable.h"
#include "sim/control.h"
#include "sim/core.h"
#include "sim/counts.h"

sim_settings sim = {.devices = 4,
                    .multiprocessors = 2,
                    .memory = 1 << 30,
                    .nccl_version = 22809,
                    .patience_ms = 120000};

static const struct {
    const char *name;
    int64_t *value;
    int64_t most;
} variables[] = {
    {"GBT_SIM_DEVICES", &sim.devices, SIM_MAX_DEVICES},
    {"GBT_SIM_PROFILE", &sim.profile, SIM_PROFILES - 1},
    {"GBT_SIM_MULTIPROCESSORS", &sim.multiprocessors, 1024},
    {"GBT_SIM_COUNT", &sim.count, 1},
    {"GBT_SIM_NO_DRIVER", &sim.no_driver, 1},
    {"GBT_SIM_NO_PEER_ACCESS", &sim.no_peer_access, 1},
    {"GBT_SIM_MEMORY", &sim.memory, INT64_MAX},
    {"GBT_SIM_EAGER", &sim.eager, 1},
    {"GBT_SIM_EAGER_COPIES", &sim.eager_copies, 1},
    {"GBT_SIM_SEED", &sim.seed, INT64_MAX},
    {"GBT_SIM_FAILING_ALLOCATION", &sim.failing_allocation, INT64_MAX},
    {"GBT_SIM_DYING_CALL", &sim.dying_call, INT64_MAX},
    {"GBT_SIM_DYING_RANK", &sim.dying_rank, SIM_MAX_DEVICES - 1},
    {"GBT_SIM_DIES_SILENTLY", &sim.dies_silently, 1},
    {"GBT_SIM_NCCL_VERSION", &sim.nccl_version, INT32_MAX},
    {"GBT_SIM_PATIENCE_MS", &sim.patience_ms, INT32_MAX},
};

static void print_counts(void) {
    sim_print_counts(stderr);
}

__attribute__((constructor)) static void read_environment(void) {
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *text = getenv(variables[i].name);
        if (!text)
            continue;
        char *end;
        int64_t value = strtoll(text, &end, 10);
        if (end == text || *end || value < 0 || value > variables[i].most)
            sim_fault("%s=%s is not a whole number from 0 to %lld", variables[i].name, text,
                      (long long)variables[i].most);
        *variables[i].value = value;
    }
    if (sim.count)
        (void)atexit(print_counts);
}
