/* Counts what a round of boosting costs on the simulator. */
#ifndef GBT_TESTS_TREE_COST_H
#define GBT_TESTS_TREE_COST_H

#include "gbt/gbt.h"
#include "sim/counts.h"

/* Uniform features, and binary labels that follow all of them; for free_rows. */
gbt_arrays draw_rows(int64_t rows, int64_t columns);
void free_rows(gbt_arrays arrays);

/* Cuts such rows into queries of `size`, the last perhaps shorter. */
void add_queries(gbt_arrays *arrays, int64_t size);

/* Makes their first column `count` categories, equally common and in no order, and draws labels
 * that follow those too. */
void add_categories(gbt_arrays *arrays, int32_t count);

/* Trains two rounds on the simulator, which counts from the end of the first. `read` is called at
 * the end of the second. Rows in queries are the validation set too. */
gbt_status count_round(const gbt_arrays *arrays, gbt_params *keys, void (*read)(void));

#endif
