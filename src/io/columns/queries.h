/* Grouping a file's rows into queries. */
#ifndef GBT_IO_COLUMNS_QUERIES_H
#define GBT_IO_COLUMNS_QUERIES_H

#include "io/reading.h"

/* Records the query id of the row that `part` is about to gain. An empty id stands for none. */
gbt_status queries_note(worker *reader, chunk *part, span id, int64_t line);

/* Sets the job's queries from the ids in the chunks, or reports a fault. Collective. */
gbt_status queries_finish(reading *self);

/* Which of the job's queries has this one of its rows. */
int64_t query_of_row(const reading *self, int64_t row);

/* Makes sure that the rows of each of the result's queries weigh the same: a ranking objective
 * insists, and any other does without the queries. The reading's lines may be those of side files.
 * Collective. */
gbt_status queries_check_weights(reading *self, bool in_side_files);

void query_runs_free(query_runs *self);

#endif
