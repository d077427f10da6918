/* A row source for rows that come only once: it holds them up to a limit, and keeps the rest in a
 * temporary file. */
#ifndef GBT_DATA_ROW_STORE_H
#define GBT_DATA_ROW_STORE_H

#include "data/row_source.h"

gbt_status row_store_create(bool sparse, int32_t width, int64_t most_held_bytes, row_source **made);

/* Copies the rows, which are of the store's kind and width. */
gbt_status row_store_append(row_source *store, feature_rows rows);

/* Ends the appending; only then does the source have all the rows. */
gbt_status row_store_finish(row_source *store);

#endif
