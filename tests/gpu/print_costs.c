/* Prints what one round on generated rows costs a simulated H100.
 *
 *     gpu-costs ROWS COLUMNS [queries=ROWS_OF_EACH] [categories=COUNT] [KEY=VALUE ...] */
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

static void take_word(char *word, gbt_arrays *arrays, gbt_params *keys) {
    const char *key = strsep(&word, "="), *value = word ? word : "";
    const int64_t count = strtoll(value, NULL, 10);
    if (strcmp(key, "queries") == 0 && count > 0 && !arrays->query_count) {
        add_queries(arrays, count);
        check(gbt_params_set(keys, "objective", "rank:ndcg"));
    } else if (strcmp(key, "categories") == 0 && count > 0 && count <= 1 << 20) {
        add_categories(arrays, (int32_t)count);
    } else {
        check(gbt_params_set(keys, key, value));
    }
}

int main(int argc, char **argv) {
    const int64_t rows = argc > 2 ? strtoll(argv[1], NULL, 10) : 0;
    const int64_t columns = argc > 2 ? strtoll(argv[2], NULL, 10) : 0;
    if (rows < 1 || rows > INT32_MAX || columns < 1 || columns > INT32_MAX) {
        (void)fputs("usage: gpu-costs ROWS COLUMNS [queries=ROWS_OF_EACH] [categories=COUNT] "
                    "[KEY=VALUE ...]\n",
                    stderr);
        return EXIT_FAILURE;
    }
    sim.profile = SIM_H100;
    gbt_arrays arrays = draw_rows(rows, columns);
    gbt_params *keys;
    check(gbt_params_create(&keys));
    check(gbt_params_set(keys, "objective", "binary:logistic"));
    check(gbt_params_set(keys, "device", "cuda"));
    for (int i = 3; i < argc; i++)
        take_word(argv[i], &arrays, keys);
    check(count_round(&arrays, keys, print_counts));
    gbt_params_free(keys);
    free_rows(arrays);
    return EXIT_SUCCESS;
}
