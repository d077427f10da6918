/* Some of a table's rows, as a table. */
#ifndef GBT_DATA_SELECTION_H
#define GBT_DATA_SELECTION_H

#include "data/table.h"

/* Takes the rows whose mark equals `wanted`; a query that loses all its rows vanishes. Features
 * aren't copied, so `whole` must outlive `part`. The caller frees `part`, even after a failure. */
gbt_status table_select(const table *whole, const uint8_t *marks, uint8_t wanted, table *part);

/* Copies the rows with these numbers, of a table that isn't joined with others, in this order. The
 * caller frees `part`, even after a failure. */
gbt_status table_gather(const table *whole, const int64_t *rows, int64_t count, int threads,
                        table *part);

#endif
