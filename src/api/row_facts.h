/* Checks and copies what a caller says about its rows: labels, weights, base margins, queries. */
#ifndef GBT_API_ROW_FACTS_H
#define GBT_API_ROW_FACTS_H

#include "api/handles.h"

/* `result` has its rows already. The caller frees it, whether or not this succeeds. */
gbt_status row_facts_copy(const gbt_arrays *arrays, table *result);

/* Whether every one of [rows][columns] values is finite and at least `low`. */
gbt_status row_facts_check(const float *values, int64_t rows, int64_t columns, const char *what,
                           float low);

#endif
