/* An input's lines, and the earliest fault that anyone has found in them. */
#ifndef GBT_IO_SOURCE_INPUT_H
#define GBT_IO_SOURCE_INPUT_H

#include <pthread.h>
#include <stdatomic.h>

#include "io/source/shards.h"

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

#endif
