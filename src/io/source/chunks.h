/* The second pass: parses chunks in parallel, and joins their rows. */
#ifndef GBT_IO_SOURCE_CHUNKS_H
#define GBT_IO_SOURCE_CHUNKS_H

#include "io/reading.h"

/* Runs `run` on every chunk. Each thread meets its chunks in order. */
typedef gbt_status chunk_task(void *context, chunk *part, int thread);
gbt_status chunks_each(reading *self, chunk_task *run, void *context);

/* Gives the chunk's text, padded and scrubbed, in the thread's buffer, and marks the chunk as that
 * thread's and as empty. */
gbt_status chunk_load(reading *self, chunk *part, int thread, span *text);

/* What a file's rows have. */
typedef struct row_shape {
    int64_t least_bytes; /* no row is shorter */
    int32_t labels, margins;
    bool weighted;
    bool sparse;      /* a chunk has at most as many entries as marks */
    int32_t features; /* if not sparse */
} row_shape;

/* Gives each chunk a place in the result for what the request doesn't skip of `shape`, and runs
 * `parse` on it; batches are delivered as they fill. The result's `values` are NULL if features
 * need only be checked. Collective: all ranks then have the same fault, and the job's counts. */
gbt_status chunks_parse(reading *self, row_shape shape, chunk_task *parse, void *context);

/* Closes the gaps that chunks left in the result, and sets its row count. Fails if the job has no
 * rows. */
gbt_status chunks_join(reading *self);

/* Whether the result's features are yet to be given a source. */
static inline bool needs_source(const reading *self) {
    return !self->result->values && !self->request->on_batch;
}

#endif
