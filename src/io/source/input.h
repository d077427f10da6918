/* An input's lines and its earliest fault, what the ranks that read it tell each other, and each
 * rank's part of it. */
#ifndef GBT_IO_SOURCE_INPUT_H
#define GBT_IO_SOURCE_INPUT_H

#include "collective/collective.h"
#include "io/source/shards.h"
#include "params/params.h"

/* A line is known by its shard in the high bits and its number in the low ones, so that lines are
 * in order across shards, and can be counted without reading other shards. */
enum { LINE_BITS = 40 };

static inline int64_t first_line_of(int32_t shard_index) {
    return (int64_t)shard_index << LINE_BITS | 1;
}

static inline int32_t shard_of_line(int64_t line) {
    return (int32_t)(line >> LINE_BITS);
}

static inline long long line_number(int64_t line) {
    return line & ((INT64_C(1) << LINE_BITS) - 1);
}

/* Every function is thread-safe. */
typedef struct input {
    const char *path;     /* borrowed: the whole, as messages call it */
    const char *encoding; /* borrowed; NULL for UTF-8 */
    shard_set *shards;    /* NULL if the rows come from no file */
    /* [ranks]: the first line of each rank's part, or 0 if it has none; NULL until that is known.
     */
    const int64_t *rank_lines;
    int32_t ranks;

    pthread_mutex_t lock;
    atomic_llong fault_line; /* INT64_MAX if there is no fault */
    char fault[MESSAGE_SIZE];
} input;

void input_init(input *self, const char *path, const char *encoding);

/* The name of the file that has this line. */
const char *input_file_of(const input *self, int64_t line);

/* The arguments for "%s:%lld". */
#define PLACE(file, line) input_file_of(file, line), line_number(line)

/* "line 5", or among several files "line 5 of part-1.csv". */
typedef struct line_name {
    char text[288];
} line_name;

line_name input_line_name(const input *self, int64_t line);

/* Reads whole lines from `offset` on, enough to judge a format by if the shard has them, or else
 * the start of one that is too long. */
gbt_status input_read_lines(const input *self, int32_t which, int64_t offset, byte_buffer *buffer,
                            int64_t *length);

/* Makes whole lines that begin on `line` safe to parse, and gives them padded. Reports a line that
 * is too long, and ends the text before it. Reports the first NUL or invalid UTF-8, and overwrites
 * all of them. */
span input_scrub(input *self, char *bytes, int64_t length, int64_t line);

/* Likewise for the start of a shard, which loses its byte-order mark, and is empty if it is of a
 * kind other than text. */
span input_scrub_head(input *self, char *bytes, int64_t length, int32_t which);

/* Keeps this message if no earlier or equal line has one. Readers go on after a fault, because some
 * faults, such as text in a numeric column, show only when the whole file is known. */
void input_fault(input *self, int64_t line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Fails with the earliest fault, if there is one. Among several ranks it says whose line it is. */
gbt_status input_verdict(const input *self);

/* return INPUT_FAIL(file, line, "what, and how to mend it"); when reading can't go on. */
#define INPUT_FAIL(self, ...)                                                                      \
    (input_fault(self, __VA_ARGS__), (void)input_verdict(self), GBT_ERROR_DATA)

static inline gbt_status input_changed(const input *self, int64_t line) {
    return shard_changed(&self->shards->items[shard_of_line(line)]);
}

/* The functions that share are collective, and do little or nothing if `cluster` is NULL. */
#define READING_STEP "reading the data"

/* Each replaces `values` by their sums, or their least, over all ranks. */
gbt_status share_sums(communicator *cluster, int64_t *values, int64_t count);
gbt_status share_least(communicator *cluster, int64_t *values, int64_t count);

/* Sums the rows of the ranks before this one. */
gbt_status share_rows_before(communicator *cluster, int64_t own, int64_t *before);

/* Frees what this rank wrote, and calls `take` on each other rank's bytes, in order, until they are
 * used up. */
typedef gbt_status bytes_taker(void *context, byte_reader *bytes);
gbt_status share_bytes(communicator *cluster, byte_buffer *mine, bytes_taker *take, void *context);

/* Gives every rank the earliest fault. */
gbt_status share_fault(communicator *cluster, input *file);

/* Gives every rank the GBT_ERROR_DATA of the first that has one, and names it. Other failures are a
 * rank's own, and are returned at once. */
gbt_status share_refusal(communicator *cluster, gbt_status status);

/* A place at which a record begins. */
typedef struct text_position {
    int64_t offset, line;
} text_position;

typedef struct chunk {
    int64_t offset, bytes; /* in its shard's text */
    int64_t line, lines;   /* its first line, and how many it has */
    int64_t marks;         /* what the format's mark_counter found in it */
    uint64_t checksum;     /* of its bytes as they were parsed, if they will be parsed again */

    int64_t first_row, row_room;  /* its place in the result */
    int64_t position;             /* of its first row in the whole table, once it is parsed */
    int64_t first_entry;          /* likewise, in a sparse one */
    int64_t rows, entries;        /* how much of that place was filled */
    int64_t first_run, run_bytes; /* its part of its thread's record of query ids */
    int thread;                   /* whose provisional codes its rows hold */
} chunk;

/* What one rank reads of an input. Set the first five members, and the format if it is known. */
typedef struct input_part {
    input *file;
    const params *params;
    meter progress;
    int threads;
    int64_t chunk_bytes;
    input_format format;
    bool format_given; /* it wasn't found from the content */

    /* It has the records that begin in these bytes. */
    int32_t first, end; /* shards */
    int64_t from, to;   /* offsets in the first and the last of them; `to` may be INT64_MAX */

    /* The first lines of the first shard that has more than a header, padded and scrubbed; the same
     * for any chunk_bytes and on every rank. */
    span head;
    text_position head_start;
    byte_buffer head_text;

    byte_buffer *buffers; /* [threads] */
    chunk *chunks;        /* [chunk_count]; NULL until the part is cut */
    int64_t chunk_count;
    bool lent; /* the shards and the chunks have another owner */
} input_part;

/* Lists the shards of `path`, opens this rank's part of them, and sets the head and the format.
 * Collective. */
gbt_status part_open(input_part *self, const char *path);

/* Frees the file's shards too, unless they are lent. */
void part_free(input_part *self);

/* The format of a file with these first lines, or FORMAT_AUTO if they would suit either. */
input_format format_of(span head);

/* What cutting needs to know of a format. Any function may be NULL. */
typedef struct cut_rules {
    void *context;
    char separator; /* of cells that quotes may enclose, with line ends; NUL if there are none */
    text_position body; /* where the rows begin in the shard that has the head */
    /* Moves `body` from the start of another shard to its rows, given its first lines, which it may
     * rewrite. Reports a fault and gives false if it isn't like the head. */
    gbt_status (*find_body)(void *context, span head, text_position *body, bool *found);
    /* Counts something in whole lines. It may look at the byte after `text`. */
    int64_t (*count_marks)(span text);
} cut_rules;

/* Cuts the part into chunks of whole records, unless that is done. Collective. */
gbt_status part_cut(input_part *self, const cut_rules *rules);

#endif
