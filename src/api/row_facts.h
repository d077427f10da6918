/* Checks and copies what a caller says about its rows: labels, weights, base margins, queries. */
#ifndef GBT_API_ROW_FACTS_H
#define GBT_API_ROW_FACTS_H

#include "api/caller_memory.h"

/* Checks the numbers of label and margin columns, and makes them at least 1. Then brings the
 * arrays that are on a GPU to the host. The features have been checked. */
gbt_status row_facts_fetch(gbt_arrays *arrays, caller_memory *memory);

/* After row_facts_fetch. `result` has its rows. The caller frees it, whether or not this succeeds.
 */
gbt_status row_facts_copy(const gbt_arrays *arrays, table *result);

/* Whether every one of [rows][columns] values is finite and at least `low`. */
gbt_status row_facts_check(const float *values, int64_t rows, int64_t columns, const char *what,
                           float low);

#endif
