/* Cutting a file into chunks of whole lines, working on them in parallel, and joining their rows.
 */
#ifndef GBT_IO_CHUNKS_H
#define GBT_IO_CHUNKS_H

#include "io/reading.h"

/* Counts something in a part of a line or of many. It may look at the byte after `text`. */
typedef int64_t mark_counter(span text);

/* The first pass: cuts the file from `offset` on, where line `line` begins. */
gbt_status chunks_cut(reading *self, int64_t offset, int64_t line, mark_counter *count_marks);

/* Runs `run` on every chunk. Each thread meets its chunks in order. */
typedef gbt_status chunk_task(void *context, chunk *part, int thread);
gbt_status chunks_each(reading *self, chunk_task *run, void *context);

/* Gives the chunk's text, padded and scrubbed, in the thread's buffer, and marks the chunk as that
 * thread's and as empty. */
gbt_status chunk_load(reading *self, chunk *part, int thread, span *text);

/* What a file's rows have besides features. */
typedef struct row_shape {
    int64_t least_bytes; /* no row is shorter */
    int32_t labels, margins;
    bool weighted;
} row_shape;

/* Gives each chunk room for its rows, and allocates what the request doesn't skip of `shape`. */
gbt_status chunks_make_room(reading *self, row_shape shape);

/* The rows that were parsed, with any blank ones at the end of the file. */
int64_t chunks_rows(const reading *self);

/* Closes the gaps that chunks left in the result, and sets its row count, which is not zero. */
gbt_status chunks_join(reading *self);

#endif
