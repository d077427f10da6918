/* The binned cache: a table's bins in a file that is mapped. See docs/reference/formats.md. */
#ifndef GBT_IO_CACHE_CACHE_H
#define GBT_IO_CACHE_CACHE_H

#include "io/columns/request.h"

/* `binned` has bins, and is no part of a larger table. `origin` says how its rows were read, all
 * but `like`, and `notes` what was understood of them. A failure leaves an existing file as it was.
 */
gbt_status cache_write(const table *binned, const read_request *origin, const string_list *notes,
                       const char *path);

/* Like read_table. Of the bins, only the worker's own rows are read, to be checked. */
gbt_status cache_read(const read_request *request, table *result, string_list *notes);

#endif
