/* The tests' side of base/fast_paths.h. */
#include "support/paths.h"

#include <stdio.h>
#include <stdlib.h>

enum { EXIT_SKIPPED = 77 };

void switch_path(fast_path path, bool on) {
    __atomic_store_n(&path_states[path], on ? 0 : PATH_OFF, __ATOMIC_RELAXED);
}

static int record_of(fast_path path) {
    return __atomic_load_n(&path_states[path], __ATOMIC_RELAXED) & ~PATH_OFF;
}

bool path_ran(fast_path path) {
    return record_of(path) != 0;
}

bool path_ran_with(fast_path path, cpu_level level) {
    /* Where a packager's flags raise the baseline, its files are compiled as this one is. */
    const cpu_level compiled = level > COMPILED_CPU_LEVEL ? level : COMPILED_CPU_LEVEL;
    return record_of(path) == 1 << compiled;
}

/* The best that may be used, if the variable isn't set. */
static cpu_level level_in(const char *variable) {
    const char *name = getenv(variable);
    if (!name)
        return cpu_best_level();
    for (cpu_level level = CPU_BASELINE; level <= CPU_AVX512; level++)
        if (strcmp(name, cpu_level_name(level)) == 0)
            return level;
    fprintf(stderr, "%s is %s, but must be baseline, avx2 or avx512\n", variable, name);
    exit(EXIT_FAILURE);
}

void enter_tested_cpu_level(void) {
    cpu_level_limit = level_in("GBT_TEST_CPU_LIMIT");
    const cpu_level tested = level_in("GBT_TEST_CPU_LEVEL");
    if (tested > cpu_best_level()) {
        printf("skipped: this processor has %s, and not %s\n", cpu_level_name(cpu_best_level()),
               cpu_level_name(tested));
        exit(EXIT_SKIPPED);
    }
    cpu_level_limit = tested;
}
