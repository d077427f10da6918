/* What the two ways of planning a CSV file's columns share. */
#ifndef GBT_IO_CSV_PLAN_H
#define GBT_IO_CSV_PLAN_H

#include "io/csv.h"

/* Finds the column that the parameter `key` gives by name or index. If `optional`, one that the
 * file lacks is -1 and no error. */
gbt_status csv_find_column(const csv *self, const char *key, span name, bool optional,
                           int32_t *column);

/* Plans from the parameters alone: the columns other than the weights, the ignored ones and, if
 * `labelled`, the label become the fields, in order. */
gbt_status csv_plan_by_keys(csv *self, bool labelled);

/* Refuses the first column as the label if no key chose it and the header speaks against it. */
gbt_status csv_check_default_label(csv *self);

#endif
