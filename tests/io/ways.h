/* The ways of reading an input, which must all come to the same. Fuzz targets use this too. */
#ifndef GBT_TESTS_IO_WAYS_H
#define GBT_TESTS_IO_WAYS_H

#include "base/base.h"
#include "io/read_table.h"

typedef struct way {
    int64_t chunk_bytes; /* 0: the default */
    int threads, ranks;
    bool frugal; /* labelled rows get a source, and others come in batches */
    cpu_level level;
} way;

/* All that a reading came to. */
typedef struct trace {
    gbt_status status;
    char said[MESSAGE_SIZE]; /* the notes, one a line, or else the failure without its rank */
    byte_buffer columns;     /* the schema */
    byte_buffer rows;        /* of all ranks, each with all that it has */
    bool at_odds;            /* the ranks differ in status, words or schema, or split a query */
} trace;

/* `keys` are key=value words, or "open" for an open objective; any other word asks for rows to
 * predict. Aborts at a wrong one. The caller frees `settings`. */
read_request request_of(const char *path, const char *keys, const schema *like, params *settings);

/* With one rank, `kept` may receive the table. */
void trace_reading(const read_request *request, way how, trace *result, table *kept);
void trace_free(trace *self);

/* What differs, in a word or two; NULL if nothing does. */
const char *trace_difference(const trace *a, const trace *b);

void join_texts(const string_list *list, const char *between, char text[MESSAGE_SIZE]);

#endif
