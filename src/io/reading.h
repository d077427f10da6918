/* The state of one call of read_table, and the steps that both formats share.
 *
 * Each rank takes a run of the input's bytes and reads it twice. The first pass cuts it into chunks
 * of whole records and bounds the rows in each, so that the second can parse every chunk straight
 * into its place in the result. The ranks then pool what they met, and each comes to the same
 * decisions. */
#ifndef GBT_IO_READING_H
#define GBT_IO_READING_H

#include "io/columns/cell.h"
#include "io/read_table.h"
#include "io/source/share.h"

typedef struct chunk {
    int64_t offset, bytes; /* in its shard's text */
    int64_t line, lines;   /* its first line, and how many it has */
    int64_t marks;         /* what the format's mark_counter found in it */

    int64_t first_row, row_room; /* its place in the result */
    int64_t first_entry;         /* likewise, in a sparse one */
    int64_t rows, entries;       /* how much of that place was filled */
    int64_t first_run, runs;     /* its part of its thread's query_runs */
    int thread;                  /* whose provisional codes its rows hold */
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
    alignas(64) byte_buffer buffer;
    number_reader numbers;
    dictionary labels;
    query_runs queries;
} worker;

/* A place at which a record begins. */
typedef struct text_position {
    int64_t offset, line;
} text_position;

/* A rank reads the records that begin in these bytes. */
typedef struct input_part {
    int32_t first, end; /* shards */
    int64_t from, to;   /* offsets in the first and the last of them; `to` may be INT64_MAX */
} input_part;

typedef struct reading {
    const read_request *request;
    const params *params;
    input_format format;          /* of the parameters, unless the path's suffix overrides it */
    bool format_given;            /* it wasn't found from the content */
    const char *keys[ROLE_COUNT]; /* likewise; NULL where none is given */
    table *result;
    string_list *notes;
    meter progress;

    input file;
    bool lent; /* the result's source owns the shards and the chunks */
    input_part part;
    /* The first lines of the first shard that has more than a header, padded and scrubbed; the same
     * for any chunk_bytes and on every rank. */
    span head;
    text_position head_start;
    bool either_mark; /* a comma may be a decimal mark */
    bool unlabelled;  /* libsvm lines begin with their pairs */

    int threads;
    worker *workers; /* [threads] */
    int64_t chunk_bytes;
    chunk *chunks; /* [chunk_count]; NULL until the part is cut */
    int64_t chunk_count;
    atomic_llong void_rows; /* of bare separators, at the ends of the shards that begin here */
    bool rehearsing;        /* batches are checked and counted, but not delivered */
    int64_t row_room;       /* the length of a label column until the chunks are joined */
    int64_t *lines;         /* [rows]: where each row's weight is written; kept only for ranking */

    /* Of the whole job, in rows. */
    int64_t *rank_start;  /* [ranks + 1] */
    int64_t *shard_start; /* [shards + 1], in the same block, as are the file's rank_lines */
    int64_t queries;
    int64_t *query_start; /* [queries + 1]; NULL if the rows aren't grouped */
    int32_t side_margins; /* how many a row has in side files */
} reading;

static inline bool reads_labels_of(const reading *self, label_kind kind) {
    return self->request->objective && self->request->objective->labels == kind;
}

static inline int64_t job_rows(const reading *self) {
    return self->rank_start[worker_count(self->params->cluster)];
}

static inline int64_t first_own_row(const reading *self) {
    return self->rank_start[worker_rank(self->params->cluster)];
}

/* Adds a line that names the file to the notes. */
#define NOTE(self, format, ...)                                                                    \
    string_list_format((self)->notes, "%s: " format, (self)->file.path, __VA_ARGS__)

/* Lists the shards of `path`, opens this rank's part of them, and sets the head, in `buffer`. */
gbt_status open_part(reading *self, const char *path, byte_buffer *buffer);

gbt_status read_csv(reading *self);
gbt_status read_libsvm(reading *self);

/* The format of a file with these first lines, or FORMAT_AUTO if they would suit either. */
input_format format_of(span head);

/* Whether only the whole of a libsvm file can tell if its lines have labels. */
bool libsvm_may_lack_labels(const reading *self);

#endif
