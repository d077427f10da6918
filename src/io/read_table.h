/* Reads CSV files, libsvm files or Arrow's batches into a table. */
#ifndef GBT_IO_READ_TABLE_H
#define GBT_IO_READ_TABLE_H

#include "io/columns/request.h"

/* Fills `result` and appends lines to `notes` that say what was understood. The caller frees both,
 * whether or not this succeeds. With workers it is collective: `result` has this rank's rows, and
 * the schema, the notes and any GBT_ERROR_DATA are those of a single reader; a message may end in
 * the rank that met the fault. */
gbt_status read_table(const read_request *request, table *result, string_list *notes);

#endif
