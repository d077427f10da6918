/* The state of one call of read_table, and the steps that both formats share.
 *
 * A file is read twice. The first pass cuts it into chunks of whole lines and bounds the rows in
 * each, so that the second can parse every chunk straight into its place in the result. */
#ifndef GBT_IO_READING_H
#define GBT_IO_READING_H

#include "io/cell.h"
#include "io/dictionary.h"
#include "io/input.h"
#include "io/read_table.h"

typedef struct chunk {
    int64_t offset, bytes;
    int64_t line, lines; /* its first line, and how many it has */
    int64_t marks;       /* what the format's mark_counter found in it */

    int64_t first_row, row_room;   /* its place in the result */
    int64_t first_entry;           /* likewise, in a sparse one */
    int64_t rows, entries;         /* how much of that place was filled */
    int64_t solid_rows;            /* `rows`, less the blank ones at its end */
    int64_t blank_row, blank_line; /* its first blank row; the line is 0 if there is none */
    int64_t first_run, runs;       /* its part of its thread's query_runs */
    int thread;                    /* whose provisional codes its rows hold */
} chunk;

/* Rows of one chunk that follow one another with the same query id. */
typedef struct query_run {
    int64_t row, line;     /* of the first; the row counts from the chunk's start */
    int64_t id, id_length; /* a part of query_runs.ids */
} query_run;

typedef struct query_runs {
    query_run *items;
    int64_t count, capacity;
    char *ids;
    int64_t id_bytes, id_capacity;
} query_runs;

/* What belongs to one thread, which meets its chunks in the order of the file. */
typedef struct worker {
    alignas(64) text_buffer buffer;
    number_reader numbers;
    dictionary labels;
    query_runs queries;
} worker;

typedef struct reading {
    const read_request *request;
    const params *params;
    input_format format;          /* of the parameters, unless the path's suffix overrides it */
    const char *keys[ROLE_COUNT]; /* likewise; NULL where none is given */
    table *result;
    string_list *notes;

    input file;
    span head;        /* the first lines, padded and scrubbed; the same for any chunk_bytes */
    bool either_mark; /* a comma may be a decimal mark */

    int threads;
    worker *workers; /* [threads] */
    int64_t chunk_bytes;
    chunk *chunks; /* [chunk_count] */
    int64_t chunk_count;
    int64_t row_room; /* the length of a label column until the chunks are joined */
    int64_t *lines;   /* [rows]: where each row's weight is written; kept only for ranking */
} reading;

static inline bool reads_labels_of(const reading *self, label_kind kind) {
    return self->request->objective && self->request->objective->labels == kind;
}

/* Adds a line that names the file to the notes. */
#define NOTE(self, format, ...)                                                                    \
    string_list_format((self)->notes, "%s: " format, (self)->file.path, __VA_ARGS__)

/* read_table with chunks of about `chunk_bytes`, which changes no result. */
gbt_status read_table_in_chunks(const read_request *request, int64_t chunk_bytes, table *result,
                                string_list *notes);

gbt_status read_csv(reading *self);
gbt_status read_libsvm(reading *self);
bool looks_like_libsvm(span head);

/* Takes base margins, queries and weights from the files beside the data. */
gbt_status read_side_files(reading *self);

#endif
