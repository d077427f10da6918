/* Grouping a file's rows into queries. */
#ifndef GBT_IO_QUERIES_H
#define GBT_IO_QUERIES_H

#include "io/reading.h"

/* Records the query id of the row that `part` is about to gain. An empty id stands for none. */
gbt_status queries_note(worker *reader, chunk *part, span id, int64_t line);

/* Sets the result's queries from the ids in chunks that are yet to be joined, or reports a fault.
 */
gbt_status queries_finish(reading *self);

/* Makes sure that the rows of each query weigh the same: a ranking objective insists, and any other
 * does without the queries. `source` is the file that the reading's lines refer to. */
gbt_status queries_check_weights(reading *self, const char *source);

void query_runs_free(query_runs *self);

#endif
