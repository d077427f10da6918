/* Prints what one round on generated rows costs a simulated H100.
 *
 *     gpu-costs ROWS COLUMNS [KEY=VALUE ...] */
#include <stdlib.h>
#include <string.h>

#include "gpu/tree_cost.h"
#include "sim/control.h"

static void check(gbt_status status) {
    if (status != GBT_OK) {
        (void)fprintf(stderr, "gpu-costs: %s\n", gbt_last_error());
        exit(EXIT_FAILURE);
    }
}

static void print_counts(void) {
    sim_print_counts(stdout);
}

int main(int argc, char **argv) {
    const int64_t rows = argc > 2 ? strtoll(argv[1], NULL, 10) : 0;
    const int64_t columns = argc > 2 ? strtoll(argv[2], NULL, 10) : 0;
    if (rows < 1 || rows > INT32_MAX || columns < 1 || columns > INT32_MAX) {
        (void)fputs("usage: gpu-costs ROWS COLUMNS [KEY=VALUE ...]\n", stderr);
        return EXIT_FAILURE;
    }
    sim.profile = SIM_H100;
    gbt_params *keys;
    check(gbt_params_create(&keys));
    check(gbt_params_set(keys, "objective", "binary:logistic"));
    check(gbt_params_set(keys, "device", "cuda"));
    for (int i = 3; i < argc; i++) {
        char *value = argv[i];
        const char *key = strsep(&value, "=");
        check(gbt_params_set(keys, key, value ? value : ""));
    }
    const gbt_arrays arrays = draw_rows(rows, columns);
    check(count_round(&arrays, keys, print_counts));
    gbt_params_free(keys);
    free_rows(arrays);
    return EXIT_SUCCESS;
}
