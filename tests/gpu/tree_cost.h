/* Counts what a round of boosting costs on the simulator. */
#ifndef GBT_TESTS_TREE_COST_H
#define GBT_TESTS_TREE_COST_H

#include "gbt/gbt.h"
#include "sim/counts.h"

/* Uniform features, and binary labels that follow all of them; for free_rows. */
gbt_arrays draw_rows(int64_t rows, int64_t columns);
void free_rows(gbt_arrays arrays);

/* Trains two rounds on the simulator, which counts from the end of the first. `read` is called at
 * the end of the second. */
gbt_status count_round(const gbt_arrays *arrays, gbt_params *keys, void (*read)(void));

#endif
