/* A row source whose blocks are the chunks of a reading, parsed again on demand. */
#ifndef GBT_IO_SOURCE_CHUNK_SOURCE_H
#define GBT_IO_SOURCE_CHUNK_SOURCE_H

#include "io/reading.h"

/* One chunk to parse. Its text was found faultless, but the file may have changed since. */
typedef struct reload {
    span text;         /* padded and writable */
    const chunk *part; /* with its rows and entries */
    row_buffer *rows;  /* has room for those rows, and for an entry for each mark */
    char **scratch;    /* the thread's, for RESERVE */
    int64_t *scratch_bytes;
    bool intact; /* to be set if the text gave just those rows */
} reload;

/* The first worker of what a format keeps for this. */
typedef struct reloader {
    gbt_status (*parse)(const struct reloader *self, reload *job);
    void (*free)(struct reloader *self);
    bool sparse;
} reloader;

/* Gives the joined result its source, which takes over the shards and, even after a failure,
 * `format`. */
gbt_status chunk_source_attach(reading *self, reloader *format);

#endif
